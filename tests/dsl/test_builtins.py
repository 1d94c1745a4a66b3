"""The built-ins do what their own examples say, and the manual's table is made from them."""

import os
import re

import pytest
from places import ROOT

import houserule

PAGE = ROOT / "docs/built-ins.md"
BUILTINS = houserule.builtins()
EXAMPLES = [pair for builtin in BUILTINS for pair in builtin.examples.items()]
TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)


def table():
    rows = [("built-in", "gives", "example"), ("---",) * 3]
    for builtin in BUILTINS:
        examples = (f"`{formula}` is `{value}`" for formula, value in builtin.examples.items())
        rows.append((f"`{builtin.signature}`", builtin.about, "<br>".join(examples)))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


@pytest.mark.parametrize(("formula", "value"), EXAMPLES)
def test_an_example_gives_what_it_says(formula, value):
    roll = houserule.roll(formula, seed=1)
    assert roll.explain().endswith(f"= {value}")
    assert list(houserule.odds(f"({formula}) == {value}")) == [True]


@pytest.mark.parametrize("builtin", BUILTINS, ids=lambda builtin: builtin.name)
def test_it_is_described_and_shown_in_use(builtin):
    assert builtin.signature.startswith(f"{builtin.name}(")
    assert builtin.about.endswith(".")
    # One that needs a scale has no example of its own, so the page must run one.
    uses = builtin.examples or [TABLE.sub("", PAGE.read_text(encoding="utf-8"))]
    assert all(f"{builtin.name}(" in use for use in uses)


def test_the_manual_is_up_to_date():
    page = PAGE.read_text(encoding="utf-8")
    fresh, tables = TABLE.subn(lambda _: table(), page)
    assert tables == 1
    if os.environ.get("UPDATE_SNAPSHOTS"):
        PAGE.write_text(fresh, encoding="utf-8", newline="\n")
    else:
        assert page == fresh, "Run this test with UPDATE_SNAPSHOTS=1 to rewrite the table."


@pytest.mark.parametrize(
    ("text", "dice", "value"),
    [
        ("without(3d6, 1d4)", [5, 3, 2, 3], 7),
        ("without(3d6, highest(1d4))", [5, 3, 2, 3], 7),
        ("without(3d6, pool([3]))", [5, 3, 2], 7),
        ("without({1d4, 1d6, 1d8}, 1d4)", [1, 3, 5, 3], 6),
        ("without(1d4 + 1d8, 1d4).sides", [3, 3, 3], [8]),
        ("without(1d4 + 1d8, 1d8).sides", [3, 3, 3], [4]),
        ("without([3, 5], 2d6)", [3, 5], []),
        ("without([3, 5], 2d6)", [1, 2], [3, 5]),
        ("without([3, 5], sum(2d6))", [1, 2], [5]),
        ("without([[1, 2], [3]], [1, 2])", [], [[3]]),
    ],
)
def test_without_matches_dice_by_face_and_prefers_the_same_size(text, dice, value):
    assert houserule.roll(text, dice=dice).value == value


@pytest.mark.parametrize(
    "formula",
    [
        "count(p, in low..high)",
        "count(p, not in none..none) - count(p, top)",
        "count(x in low..high for x in p)",
        "count(position(x) in low..high for x in p)",
    ],
)
def test_a_range_of_words_holds_the_words_between_its_ends(formula):
    steps = f"p: 3d(Face)\n      ours: {formula}\n      same: ours == count(p, in [low, high])"
    text = f"scales:\n  Face: [none, low, high, top]\nrules:\n  r:\n    steps:\n      {steps}"
    assert dict(houserule.loads(text).odds("r")) == {True: 1}
