"""What a variant does to the odds."""

from fractions import Fraction
from threading import Event

import pytest

import houserule

BASE = """
constants:
  goal: 4
  doubled: 2 * goal
scales:
  Size: {small: 1, large: 3}
stacking:
  policy: highest
sheets:
  Hero:
    fields:
      hp: int = 5
    derived:
      vigour: hp + 1
rules:
  hit:
    inputs:
      bonus: int
    steps:
      roll: 1d6
      margin: roll - goal
      success: roll + bonus >= goal
    examples:
      - {given: {bonus: 9}, odds: {success: 1}}
      - {given: {bonus: 0}, odds: {success: 1/2}}
  twice:
    steps:
      both: hit(0) and hit(0)
  wound:
    inputs:
      hero: Hero = Hero()
    steps:
      harm: 1d2
    updates:
      hero.hp: hero.hp - harm
  lift:
    inputs:
      hero: Hero = Hero()
    steps:
      load: hero.vigour + large.value + policy([1, 2])
  aim:
    steps:
      mark: doubled
  untried:
    inputs:
      skill: int
    steps:
      good: skill > goal
"""


@pytest.fixture
def compared(tmp_path):
    (tmp_path / "base.yaml").write_text(BASE)

    def compare(change, **options):
        after = houserule.loads(f"extends: base.yaml\n{change}", path=tmp_path / "mine.yaml")
        return houserule.compare(houserule.load(tmp_path / "base.yaml"), after, **options)

    return compare


def moves(comparison):
    return [(one.rule, one.of, one.distance) for one in comparison.moved]


def test_rules_are_ranked_by_their_most_changed_example(compared):
    comparison = compared("constants: {goal: 5}")
    assert moves(comparison) == [
        ("aim", None, 1),
        ("untried", None, 1),
        ("hit", None, Fraction(1, 6)),
        ("twice", None, Fraction(1, 4) - Fraction(1, 9)),
    ]
    assert comparison.moved[2].inputs == {"bonus": "0"}
    assert comparison.moved[2].shifts == {False: Fraction(1, 6), True: Fraction(-1, 6)}
    assert (comparison.same, comparison.edited) == (("wound", "lift"), ())
    assert comparison.moved[1].inputs == {"skill": 5} and not comparison.unknown


@pytest.mark.parametrize(
    ("change", "moved", "edited"),
    [
        ("", [], ()),
        ("rules: {hit: {about: Other words.}}", [], ()),
        ("rules: {hit: {steps: {roll: 7 - 1d6}}}", [], ("hit",)),
        ("rules: {hit: {steps: {roll: 1d12}}}", [("twice", None), ("hit", None)], ("hit",)),
        ("rules: {hit: {steps: {margin: original + 1}}}", [("hit", "margin")], ("hit",)),
        ("rules: {wound: {updates: {hero.hp: 0}}}", [("wound", "hero.hp")], ("wound",)),
        ("scales: {Size: {large: 4}}", [("lift", None)], ()),
        ("stacking: {policy: all}", [("lift", None)], ()),
        ("sheets: {Hero: {derived: {vigour: original + 1}}}", [("lift", None)], ()),
        ("sheets: {Hero: {fields: {hp: = 6}}}", [("lift", None), ("wound", "hero.hp")], ()),
    ],
)
def test_every_kind_of_change_is_traced_to_the_rules_that_it_moves(compared, change, moved, edited):
    comparison = compared(change)
    assert [(one.rule, one.of) for one in comparison.moved] == moved
    assert comparison.edited == edited
    assert len(comparison.moved) + len(comparison.same) == 6


@pytest.mark.parametrize(
    "formula",
    [
        "1d6×crit",
        "crit×1d6",
        "1d6\u00a0*\u00a0crit",
        "ｃｒｉｔ * 1d6",
        "(crit)d6",
        '"x{crit}"',
        "1d6kh(crit - 2)",
    ],
)
def test_a_constant_is_traced_however_its_use_is_typed(formula):
    game = "constants:\n  crit: {}\nrules:\n  hit:\n    steps:\n      damage: {}\n"
    sides = (houserule.loads(game.format(crit, formula.replace("x{", "x {"))) for crit in (2, 3))
    comparison = houserule.compare(*sides)
    assert [one.rule for one in comparison.moved] == ["hit"]
    assert comparison.through == {"hit": ("crit",)}


def test_a_changed_constant_of_one_game_is_traced():
    game = houserule.loads(BASE)
    comparison = houserule.compare(game, game.with_constants({"goal": 5}))
    assert comparison.through == {
        "aim": ("doubled",),
        "untried": ("goal",),
        "hit": ("goal",),
        "twice": ("hit",),
    }


def test_the_headline_owns_up_to_rules_that_were_not_compared(compared):
    assert compared("").headline == "the odds move in 0 of 6 rules"
    assert compared("rules: {untried: {steps: {good: sum(200000d9) > 0}}}").headline == (
        "the odds move in 0 of 6 rules, and may move in 1 that could not be compared"
    )


def test_added_and_removed_rules_are_named(compared):
    comparison = compared("rules: {aim: removed, rest: {steps: {hours: 8}}}")
    assert (comparison.added, comparison.removed, comparison.moved) == (("rest",), ("aim",), ())


def test_a_new_refusal_is_the_largest_move(compared):
    (difference,) = compared("rules: {hit: {refuse: {when bonus > 5: Too easy.}}}").moved
    assert (difference.distance, difference.before[True]) == (1, 1)
    assert isinstance(difference.after, houserule.Error) and "Too easy" in str(difference.after)


def test_a_rule_too_large_to_count_is_simulated(compared):
    comparison = compared("rules: {aim: {steps: {mark: 1d1000000000}}}", trials=200)
    assert comparison.methods["aim"].name == "simulation"
    assert "aim" not in comparison.same and "lift" in comparison.same


def test_progress_and_cancelling(compared):
    reports, stop = [], Event()
    compared("constants: {goal: 5}", progress=lambda *at: reports.append(at))
    assert reports == [(done, 6) for done in range(1, 7)]
    with pytest.raises(houserule.Cancelled):
        compared("constants: {goal: 5}", cancel=stop, progress=lambda *_: stop.set())


def test_a_bundled_variant_moves_the_rules_that_call_its_edit():
    comparison = houserule.compare(houserule.load("quad"), houserule.load("quad-strict"))
    assert {one.rule for one in comparison.moved} >= {"attack", "volley", "fight", "duel"}
    assert comparison.edited == ("attack",) and not comparison.unknown


def test_changes_to_bundled_characters_are_reported():
    quad = houserule.load("quad")
    lean = houserule.compare(quad, houserule.load("quad-lean"))
    assert not lean.moved
    assert ("bob", "secondary_skills", True, None) in [
        (one.character, one.name, one.is_check, one.before) for one in lean.characters
    ]
    tough = houserule.compare(
        quad, houserule.loads("extends: quad\nconstants: {hit_point_bonus: 5}")
    )
    assert houserule.CharacterChange("bob", "max_hp", False, 10, 12) in tough.characters


def test_one_question_is_put_to_both_rulesets():
    games = houserule.load("quad"), houserule.load("quad-strict")
    inputs = {"attacker": "bob", "target": "bear"}
    question = {"of": "hit", "given": "attempt.roll >= 9"}
    difference = houserule.compare_rule(*games, "attack", inputs, **question)
    assert (difference.before[True], difference.after[True]) == (Fraction(2, 5), 0)
    assert difference.shifts == {False: Fraction(2, 5), True: Fraction(-2, 5)}
    assert difference.distance == Fraction(2, 5)
