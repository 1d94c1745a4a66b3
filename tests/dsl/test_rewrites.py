"""Pasted strings that could be misread, the rewrites that errors offer, and dice that differ."""

import re
from collections import Counter
from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import houserule

quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)
# What may be typed, and all that it can mean, in other words than the hint's where there are any.
MEANINGS = {
    "1@3d6": ["3d6kh1"],
    "2@3d6": ["3d6km1"],
    "1d[2-11]": ["(1d10+1)"],
    "1d[11-2]": ["(1d10+1)"],
    "3d4-L": ["3d4kh2"],
    "3d4 - 2h": ["3d4kl1"],
    "d[1,2,3]": ["1d3"],
    "2d[explode d4]": ["(explode(1d4, depth=2) + explode(1d4, depth=2))", "2d4!!"],
    "[highest 2 of 3d4]": ["3d4dl1"],
    "[count 4 in 3d4]": ["3d4cs=4"],
    "1dF!!p": ["1dF!p"],
    "10d10x3<5": [],
    "2 d20": ["2d20"],
    "2W10": ["2d10"],
    "3d4r1": ["3d{2..4}", "reroll(3d4, 1)"],
    "3d4r1^2": ["3d{2..4}kh2", "3d4ro1kh2", "3d{2..4}**2", "3d4ro1**2"],
    "3d4kh2u": ["3d4udl1"],
    "2d20kh1cs>19": ["2d20dl1", "count(2d20dl1, 20)"],
    "max(1,500, 1d6)": ["1500", "500"],
    "2d4cs>2cs>3": [],
    "[count {3,4} in 3d4]": ["3d4cs>=3"],
    "2d4r<2": ["2d4ro1", "2d{2..4}", "2d{3..4}"],
    "2d4 t3 f1": [],
}
PIECES = "1d6 3d6 2d20 4dF d 2 10 r1 r<3 e x3 ! !! p kh1 kl2 dl1 u cs>4 df1 f1 >3 <5 ^2 @ [ ] , ( )"


def offered(text):
    """The formulas that the error for this text tells its reader to write."""
    try:
        houserule.roll(text, seed=1)
    except houserule.Error as error:
        hints = "\n".join(problem.hint for problem in error.problems)
        lists = re.findall(r"(?m)(?:[Ww]rite|:) ((?:`[^`]+`(?:, | or )?)+)\.$", hints)
        return re.findall(r"`([^`]+)`", " ".join(lists))
    return None


def in_a_ruleset(formula):
    return houserule.loads(f"rules:\n  test:\n    steps:\n      value: >-\n        {formula}\n")


@pytest.mark.parametrize("around", ["{}", "/r {} + 1", "output 2*{} - 1d2", "{} # to hit"])
@pytest.mark.parametrize("typed", MEANINGS)
def test_a_rewrite_means_what_was_typed(typed, around):
    rewrites = offered(around.format(typed))
    plain = around.removeprefix("/r ").removeprefix("output ")
    meanings = [dict(houserule.odds(plain.format(meaning))) for meaning in MEANINGS[typed]]
    assert rewrites is not None
    assert bool(rewrites) == bool(meanings)
    for rewrite in rewrites:
        assert dict(houserule.odds(rewrite)) in meanings, rewrite


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("output 1d6/2", "`//`"),
        ("[highest 1 of 2d6]/2", "`//`"),
        ("output d66", "`d(66)`"),
        ("/r 3d6<=12", "counts them"),
        ("/r 5d10cs>7", "marks a critical"),
        ("!r 4d6k3", "keeps the 3s"),
        ("!r d%", "in tens"),
    ],
)
def test_no_rewrite_keeps_a_spelling_that_its_tool_reads_otherwise(text, advice):
    with pytest.raises(houserule.Error) as caught:
        houserule.roll(text)
    assert advice in caught.value.problems[0].hint and offered(text) == []


@quick
@given(
    st.sampled_from(["1d6", "3d6", "2d20", "4dF", "6 2d4", "/r 3d10"]),
    st.lists(st.sampled_from([*PIECES.split(), " ", "+", " fire"]), min_size=1, max_size=4),
)
def test_every_rewrite_loads(head, pieces):
    for rewrite in offered(head + "".join(pieces)) or ():
        houserule.roll(rewrite, seed=1)


@pytest.mark.parametrize("text", ["1d20 2d6", "1d20 fire + 3", "1d6!!q", "{1,2}@3d6"])
def test_no_rewrite_drops_part_of_the_roll(text):
    assert offered(text) == []


@pytest.mark.parametrize(
    ("text", "dice", "value"),
    [
        ("2d20kh1cs>19+5", [15, 3], 5),
        ("1d20cs>18", [19], 1),
        ("1d100cs>95", [96], 1),
        ("max(1,000, 5)", [], 5),
        ("min(1d6*1,500, 9)", [2], 2),
    ],
)
def test_what_is_doubtful_when_pasted_has_one_meaning_in_a_ruleset(text, dice, value):
    assert len(offered(text)) == 2
    assert in_a_ruleset(text).roll("test", dice=dice).value == value


@pytest.mark.parametrize(
    "text", ["clamp(1d6,1,100)", "d{100,200}", "1d6 # 1,000 gp", "1d6[1,000]", "1d10cs>=8"]
)
def test_what_has_one_reading_is_accepted(text):
    assert offered(text) is None


def test_a_seed_has_its_sign():
    faces = {seed: houserule.roll("20d20", seed=seed).dice for seed in (7, -7, "-7")}
    assert len(set(map(tuple, faces.values()))) == 3
    assert faces[7][:4] == [7, 4, 14, 2]
    plus, minus = (dict(houserule.simulate("1d100", trials=50, seed=seed)) for seed in (7, -7))
    assert plus != minus


@pytest.mark.parametrize(
    ("text", "dice", "value"),
    [
        ("1d66", [6, 3], 63),
        ("1d66", ["63"], 63),
        ("1d666", ["1", "2", "3"], 123),
        ("2d66 + 1d6", [6, 3, 21, 4], 88),
        ("1d(66)", [6], 6),
        ("3d6u", [4, 4, 2, 2, 5], 11),
        ("3d6ukh1", [6, 5, 4], 6),
    ],
)
def test_dice_from_the_table(text, dice, value):
    roll = houserule.roll(text, dice=dice)
    assert roll.value == houserule.roll(text, dice=roll.dice).value == value
    assert roll.explain().endswith(f"= {value}")


@pytest.mark.parametrize(
    ("dice", "says"),
    [([6], "1 more of a d6"), ([6, 7], "Die 2"), ([6, 3, 1], "Left over: 1"), ([67], "a d66")],
)
def test_wrong_dice_for_a_d66(dice, says):
    with pytest.raises(houserule.Error, match=says):
        houserule.roll("1d66", dice=dice)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("3d6u", sum),
        ("(n)d(n + 3)u", sum),
        ("3d6ukh1", max),
        ("3d6ucs>=5", lambda faces: sum(face >= 5 for face in faces)),
    ],
)
def test_different_faces(text, read):
    ways = Counter(map(read, permutations(range(1, 7), 3)))
    assert dict(houserule.odds(text, {"n": 3})) == {v: Fraction(n, 120) for v, n in ways.items()}
    estimate = houserule.simulate(text, {"n": 3}, trials=3000, seed=1)
    assert set(estimate) == set(ways)
    assert all(abs(estimate[value] - n / 120) < 0.04 for value, n in ways.items())
    # Enough rolls that the later ones are compiled.
    for seed in range(20):
        roll = houserule.roll(text, {"n": 3}, seed=seed)
        assert roll.value == read(set(roll.dice))


@pytest.mark.parametrize(
    "text", ["7d6u", "2d{1,1,2}u", "2d6u!", "2d6rr1u", "{1d6,1d8}u", "2d5000u"]
)
def test_faces_that_cannot_be_made_different(text):
    assert offered(text) == []
