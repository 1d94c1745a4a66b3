"""The edits that hints propose, as data."""

import pickle

import pytest

import houserule

GAME = """\
extends: quad
rules:
  toss:
    inputs:
      bonus: int = 0
      who: Character
    steps:
      roll: 4d6kh3 + max(bonus, who.body)
      even: (bonus)d6 + roll == 4 and true
      long: >-
        roll +
        bonus
"""


def mended(problem):
    return [
        one.place.source.text[: one.place.start] + one.text + one.place.source.text[one.place.end :]
        for one in problem.mends
    ]


def problem_of(text):
    with pytest.raises(houserule.Error) as caught:
        houserule.loads(text)
    return caught.value.problems[0]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("quad", "qaud"),
        ("rules", "Rules"),
        ("steps", "stpes"),
        ("Character", "Charcter"),
        ("int", "integer"),
        ("(bonus,", "(bonsu,"),
        ("max", "mxa"),
        ("who.body", "who.bdoy"),
        ("(bonus)d6", "bonusd6"),
        ("== 4", "= 4"),
        ("and", "adn"),
        ("roll: 4d6", "roll:4d6"),
        ("        bonus\n", "        bonsu\n"),
    ],
)
def test_a_mend_undoes_the_slip(right, wrong):
    problem = problem_of(GAME.replace(right, wrong, 1))
    assert GAME in mended(problem)


def test_each_reading_is_a_mend_that_loads_and_outlasts_a_pickle():
    problem = problem_of(GAME.replace("4d6kh3", "4d6r1"))
    formulas = [one.text for one in pickle.loads(pickle.dumps(problem)).mends]
    assert [one.split()[0] for one in formulas] == ["4d6ro1", "4d6rr1"]
    assert all("toss" in houserule.loads(text).rules for text in mended(problem))


def test_a_hint_without_an_edit_has_no_mend():
    assert problem_of(GAME.replace("who.body", "xyzzy")).mends == ()
