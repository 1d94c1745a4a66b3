"""Odds of rules with `until`, against answers known from the theory of random walks."""

import random
from fractions import Fraction

import pytest
from brute_force import hold_to_brute_force
from generated_pools import score_rule

import houserule

TINY = Fraction(1, 10**12)
RULES = houserule.loads("""
rules:
  wait:
    inputs:
      sides: int = 6
    start:
      total: 0
      seen: []
      tries: 0
    steps:
      roll: 1d(sides)
      turns: round + 1
    updates:
      total: total + roll
      seen: seen + [0]
      tries: tries + 1
    until: roll == 1
  ruin:
    inputs:
      purse: int
      goal: int
    steps:
      stake: 1d{-1, 1, 1}
    updates:
      purse: purse + stake
    until: purse == 0 or purse == goal
    result: purse == goal
  climb:
    inputs:
      height: int = 0
      goal: int = 3
    updates:
      height: height + 1d{-1, 1, 1, 1}
    until: height >= goal
    result: round
  march:
    inputs:
      miles: int = 0
    updates:
      miles: miles + 1d2
    until: miles >= 300
    result: round
  keep_threes:
    start:
      dice: 6d6
    updates:
      dice: reroll(dice, != 3)
    until: round == 2
    result: count(dice, 3)
  tennis:
    start: {a: 0, b: 0}
    steps: {won: 1d6 >= 3}
    updates: {a: a + won, b: b + 1 - won}
    until: abs(a - b) >= 2
    result: a > b
  soak:
    start: {hp: 3}
    updates:
      hp: max(0, hp - max(0, 1d4! - 1d4!))
    until: hp == 0
    result: round
  large_pool:
    steps: {roll: 30d10}
    until: roll >= 299
  seldom_stuck:
    start: {bar: 1d6!}
    steps: {roll: 1d6}
    until: roll == 6 and bar < 120
  stuck:
    start:
      target: 1d4
    steps:
      roll: 1d3
    until: roll == target
  late_trouble:
    steps:
      roll: 1d2
    refuse:
      when round == 200: Too long.
    until: roll == 1
  divide:
    steps:
      roll: 1d6
      unused: 6 / (roll - 1)
      fine: 1
""")


def test_the_mean_of_round_is_exact():
    odds = RULES.odds("wait", of="round")
    assert (odds.mean, odds.mean_is_exact) == (6, True)
    assert odds[3] == Fraction(25, 216)
    assert 0 < odds.tail <= TINY


def test_the_mean_of_a_step_that_follows_round_is_exact():
    odds = RULES.odds("wait", of="turns")
    assert (odds.mean, odds.mean_is_exact) == (7, True)


def test_the_mean_of_an_authors_own_counter_is_exact():
    odds = RULES.odds("wait", of="tries")
    assert (odds.mean, odds.mean_is_exact, odds[1]) == (6, True, Fraction(1, 6))


@pytest.mark.parametrize("rounds", [2, 400])
def test_round_compared_with_a_number_is_exact(rounds):
    odds = RULES.odds("wait", of=f"round > {rounds}")
    assert (odds[True], odds.tail) == (Fraction(5, 6) ** rounds, 0)


def test_an_endless_tally():
    assert RULES.odds("wait", {"sides": 2}, of="total > 500")[True] == Fraction(1, 2**250)
    odds = RULES.odds("wait", of="total")
    assert 0 < odds.tail <= TINY
    assert abs(odds.mean - 21) < 1e-9


def test_a_list_that_grows_without_end():
    odds = RULES.odds("wait", {"sides": 2}, of="count(seen)")
    assert (odds[3], odds.tail <= TINY) == (Fraction(1, 8), True)


@pytest.mark.parametrize("goal", [3, 8, 40])
def test_gamblers_ruin(goal):
    chance = (1 - Fraction(1, 2) ** 2) / (1 - Fraction(1, 2) ** goal)
    odds = RULES.odds("ruin", {"purse": 2, "goal": goal})
    assert (odds[True], odds.tail) == (chance, 0)


def test_a_walk_with_no_floor():
    odds = RULES.odds("climb")
    assert odds[3] == Fraction(27, 64)
    assert odds.tail <= TINY
    assert abs(odds.mean - 6) < 1e-8


def test_a_pool_that_is_rolled_at_the_start_and_carried_on():
    assert RULES.odds("keep_threes")[6] == (1 - Fraction(5, 6) ** 3) ** 6


def test_winning_by_two():
    odds = RULES.odds("tennis")
    assert Fraction(4, 5) - odds[True] <= odds.tail <= TINY


def test_an_endless_blow_against_an_endless_soak():
    odds = RULES.odds("soak")
    assert abs(odds[1] - houserule.odds("1d4! - 1d4! >= 3")[True]) <= TINY
    assert odds.tail <= TINY


def test_a_large_pool_that_is_read_after_the_last_round():
    assert dict(RULES.odds("large_pool")) == {299: Fraction(30, 31), 300: Fraction(1, 31)}


def test_a_bounded_question_about_a_long_wait():
    odds = RULES.odds("wait", {"sides": 1000}, of="round <= 100")
    assert (odds[False], odds.tail) == (Fraction(999, 1000) ** 100, 0)


def test_a_long_game_with_an_end_has_no_tail():
    odds = RULES.odds("march")
    assert (min(odds), max(odds), odds.tail) == (150, 300, 0)


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("stuck", ["never ends", "25.00% (1/4)", "`stuck`"]),
        ("seldom_stuck", ["never ends", "about 2.74e-16"]),
        ("late_trouble", ["Too long.", "<0.01%"]),
        ("divide", ["divides by zero", "step `unused`", "16.67% (1/6)"]),
    ],
)
def test_a_fault_with_any_chance_is_an_error(rule, words):
    with pytest.raises(houserule.Error) as caught:
        RULES.odds(rule)
    assert [word for word in words if word not in str(caught.value)] == []


def test_a_fault_in_a_table_names_its_cell():
    grid = RULES.vary("wait", {}, {"sides": [2, 1, 0]})
    assert (list(grid), list(grid.refused)) == ([2, 1], [0])
    with pytest.raises(houserule.Error, match="With sides=0"):
        RULES.vary("wait", {}, {"sides": [0]})


def test_a_start_value_may_be_a_call_whose_result_is_updated():
    rules = houserule.loads("""
        sheets: {Hero: {fields: {hp: int}}}
        rules:
          make: {result: Hero(1d2)}
          die: {result: 1d2}
          wear:
            start: {hero: make(), days: die()}
            updates: {hero.hp: hero.hp - 1, days: days + 1}
            until: hero.hp == 0
            result: days
    """)
    assert dict(rules.odds("wear")) == {2: Fraction(1, 4), 3: Fraction(1, 2), 4: Fraction(1, 4)}


def test_an_impossible_condition_is_an_error():
    with pytest.raises(houserule.Error, match="can never happen"):
        RULES.odds("wait", given="roll == 2")


def test_random_scores_over_a_few_rounds():
    for seed in range(30):
        hold_to_brute_force(score_rule(random.Random(seed).choice))


@pytest.mark.parametrize(
    ("start", "update", "rounds", "dice"),
    [("0", "held + 2d20", 30, "60d20"), ("12d4", "highest(held + 1d4, 12)", 3, "15d4kh12")],
    ids=["a score that only grows", "a few rounds over a large pool"],
)
def test_what_takes_no_states(start, update, rounds, dice):
    rules = houserule.loads(
        f"rules:\n  main:\n    start:\n      held: {start}\n    updates:\n      held: {update}\n"
        f"    until: round == {rounds}\n    result: held + 0\n",
        limits=houserule.Limits(states=100),
    )
    assert dict(rules.odds("main")) == dict(houserule.odds(dice))
