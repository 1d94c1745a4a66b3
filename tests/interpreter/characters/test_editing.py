"""A character written over a text changes only what it has to."""

import pytest

import houserule

QUAD = houserule.load("quad")
TEXT = "# Ann\nname: Ann\nBody: 7  # strong\nmind: 6\nxp:  # nil\nweapon: {damage: 2}\nowner: 12\n"
ANN = QUAD.parse_character(TEXT)


def test_given_leaves_out_defaults_at_every_depth():
    assert ANN.given == {"name": "Ann", "body": 7, "mind": 6, "weapon": {"damage": 2}, "owner": 12}


@pytest.mark.parametrize(
    ("fields", "given_only", "text"),
    [
        (ANN.given, True, TEXT),
        (ANN.given | {"body": 8}, True, TEXT.replace("7", "8")),
        (ANN.given | {"xp": 2}, True, TEXT.replace("xp:", "xp: 2")),
        (ANN.given | {"weapon": {}}, True, TEXT.replace("damage: 2", "")),
        (dict(ANN) | {"body": 8}, False, TEXT.replace("7", "8") + "hp: 10\n"),
    ],
)
def test_a_default_follows_an_edit_but_not_an_update(fields, given_only, text):
    assert QUAD.character(fields).written_over(TEXT, given_only=given_only) == text


def test_a_text_that_does_not_fit_is_mended():
    assert ANN.written_over(TEXT.replace("7", "seven"), given_only=True).startswith(TEXT[:42])


def test_items_keep_their_comments():
    text = "body: 7\nmind: 6\nequipment:\n  - rope  # frayed\n  - lamp  # brass\n"
    after = QUAD.character(dict(QUAD.parse_character(text)) | {"equipment": ["lamp"]})
    assert after.written_over(text) == text.replace("  - rope  # frayed\n", "")


def test_a_habit_is_told_unless_it_takes_dice():
    rules = "rules:\n  r:\n    steps:\n      pick: {choose: [4, 4, 5, 6], habit: %s}\n"
    habits = [houserule.loads(rules % one).begin("r").choice.habit for one in ("5", "3 + 1d3")]
    assert habits == ["5", None]
