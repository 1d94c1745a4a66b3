"""Best play, floats and strategies in games whose answers are known."""

from fractions import Fraction
from threading import Event

import numpy as np
import pytest

import houserule
from houserule.exact.solving.graphs.numbering import Codebook, RowNumbers

TEXT = """
sheets:
  Fighter: {fields: {name: text, hp: int}}
rules:
  pig:
    start: {pot: 0}
    steps:
      die: 1d6
      held: if die == 1 then 0 else pot + die
      stop:
        when die == 1 or held >= 40: true
        otherwise: {choose: [true, false], habit: held >= 10}
    updates: {pot: held}
    until: stop
    result: held
    goal: most held
  race:
    inputs: {target: int}
    start: {score: 0, turns: 0}
    steps:
      bold: {choose: [false, true], habit: false}
      gain: if bold then (if 1d3 == 1 then 4 else 0) else 1d2 - 1
    updates: {score: score + gain, turns: turns + 1}
    until: score >= target
    result: turns
    goal: least turns
  season:
    start: {days: 0}
    steps:
      heat: race(4)
    updates: {days: days + 2 * heat}
    until: 1d3 == 1
    result: days
    goal: least days
  toil:
    start: {paid: 0}
    steps: {die: 1d4}
    updates: {paid: paid + die}
    until: die == 1
    result: paid
  hoard:
    start: {gold: 0}
    steps:
      more: {choose: [false, true]}
    updates: {gold: gold + more}
    until: not more
    result: gold
    goal: most gold
  standoff:
    start: {seat: 1}
    steps:
      acts: {choose: [false, true], by: seat}
    updates: {seat: 3 - seat}
    until: acts
    result: 1d4 == 1
    goal: most result
    against: 2
  reroll:
    steps:
      seen: 1d6!
      again: {choose: [false, true]}
    result: if again then 1d6! else seen
    goal: most result
  risky:
    steps:
      parts: {choose: 0..2}
    result: 6 // parts
    goal: most result
  wait:
    inputs: {sides: int}
    steps: {die: 1d(sides)}
    until: die == 1
    result: round
  drift:
    start: {at: 0}
    updates: {at: at + 1d4 - 2}
    until: at >= 5
    result: at
  walk:
    inputs: {edge: int}
    start: {at: 1}
    updates: {at: at + 2 * 1d2 - 3}
    until: at == 0 or at == edge
    result: at == edge
  trap:
    start: {at: 0}
    updates: {at: if at == 0 then 1d2 else at}
    until: at == 2
    result: at
  strike:
    inputs: {target: Fighter}
    updates:
      target.hp: max(0, target.hp - 1d2)
  brawl:
    inputs: {foes: list of Fighter}
    start:
      hurt: 0
    do:
      target:
        choose: foe for foe in foes if foe.hp > 0
      when true:
        - strike(target)
      hurt: hurt + count(foe for foe in foes if foe.hp > 0)
    until: all(foe.hp == 0 for foe in foes)
    result: hurt
    goal: least hurt
"""
FOES = {"foes": [{"name": "Ogre", "hp": 3}, {"name": "Rat", "hp": 1}]}
RULES = houserule.loads(TEXT)


def test_a_turn_of_pig_is_worth_what_is_published():
    odds = RULES.odds("pig", best=True)
    assert (round(float(odds.mean), 2), odds.play) == (8.14, "best play for most held")
    assert RULES.odds("pig").play == "habits"


def test_what_is_asked_does_not_change_play():
    held = RULES.odds("pig", best=True)
    assert RULES.odds("pig", best=True, of="held == 0")[True] == held[0]
    lucky = RULES.odds("pig", best=True, given="held > 0")
    assert lucky.mean == held.mean / (1 - held[0])
    rough = RULES.odds("pig", best=True, given="held > 0", within=1e-9)
    assert abs(rough.mean - lucky.mean) <= rough.mean_error < 1e-9


@pytest.mark.parametrize(("best", "mean"), [(False, 8), (True, 3)])
def test_a_tally_keeps_an_exact_mean(best, mean):
    odds = RULES.odds("race", {"target": 4}, best=best)
    assert (odds.mean, odds.mean_is_exact) == (mean, True)
    assert sum(odds.values()) + odds.tail == 1
    assert 0 < odds.tail <= 1e-12
    assert odds[4] == (Fraction(8, 81) if best else Fraction(1, 16))
    rough = RULES.odds("race", {"target": 4}, best=best, within=1e-9)
    assert max(abs(rough[n] - odds[n]) for n in range(1, 30)) <= rough.within


def test_a_tally_may_be_in_a_called_rule_or_in_one_with_no_choices():
    assert RULES.odds("season", best=True).mean == 3 * 2 * 3
    assert RULES.odds("toil").mean == 10


def test_two_sides_that_could_stall_still_end():
    assert RULES.odds("standoff").mean == Fraction(1, 4)


def test_endless_dice_can_be_chosen_between():
    assert (
        abs(RULES.odds("reroll").mean - Fraction(21, 5) * Fraction(4, 6) - Fraction(76, 30)) < 1e-9
    )


def test_a_target_is_chosen_in_do():
    assert RULES.odds("brawl", FOES).mean == Fraction(9, 4)


@pytest.mark.parametrize("within", [None, 1e-9])
@pytest.mark.parametrize(
    ("rule", "words"),
    [("hoard", "no finite best"), ("risky", "divides by zero"), ("trap", "never ends")],
)
def test_what_cannot_be_solved_is_an_error_with_its_place(rule, words, within):
    with pytest.raises(houserule.Error, match=words) as caught:
        RULES.odds(rule, within=within)
    assert caught.value.problems[0].place


@pytest.mark.parametrize("within", [0.0, 1.0, -1e-9, float("nan"), "1e-9", True])
def test_a_bound_must_be_a_small_number(within):
    with pytest.raises(houserule.Error, match="`within` is a number"):
        RULES.odds("pig", within=within)


def test_floats_answer_for_a_rule_that_seldom_ends():
    odds = RULES.odds("wait", {"sides": 400}, within=1e-9)
    assert abs(odds.mean - 400) <= odds.mean_error < 400e-9
    assert abs(odds.at_most(400) - 1 + Fraction(399, 400) ** 400) <= odds.within <= 1e-9


def test_floats_cut_a_rule_with_no_end_of_situations():
    rough, exact = RULES.odds("drift", within=1e-9), RULES.odds("drift")
    assert abs(rough[5] - exact[5]) <= rough.within + rough.tail + exact.tail < 1e-9


def test_the_bound_holds_for_a_long_walk():
    odds = RULES.odds("walk", {"edge": 200}, within=1e-9)
    assert abs(odds[True] - Fraction(1, 200)) <= odds.within <= 1e-9


def test_solving_obeys_the_limits_and_floats_fit_more():
    small = houserule.loads(TEXT, limits=houserule.Limits(states=20))
    with pytest.raises(houserule.LimitError, match="within=1e-9"):
        small.odds("pig", best=True)
    assert small.odds("pig", best=True, within=1e-9).within


def test_a_pot_with_no_cap_is_told_to_have_one():
    uncapped = houserule.loads(
        TEXT.replace(" or held >= 40", ""), limits=houserule.Limits(rounds=50)
    )
    with pytest.raises(houserule.Error, match="Cap whatever keeps growing"):
        uncapped.odds("pig", best=True)


def test_solving_shows_progress_and_can_be_cancelled():
    stop = Event()
    with pytest.raises(houserule.Cancelled):
        RULES.odds("race", {"target": 5000}, best=True, cancel=stop, progress=lambda *_: stop.set())


def test_a_strategy_merges_runs_and_prices_the_habit():
    strategy = RULES.strategy("pig")
    assert [(row.when, row.take) for row in strategy.tables[0].rows] == [
        ({"held": (None, 19)}, ("false",)),
        ({"held": (20, None)}, ("true",)),
    ]
    assert strategy.habits[0].loss == strategy.mean - RULES.odds("pig").mean > 0


def test_a_strategy_names_the_sheets_that_are_chosen():
    (table,) = RULES.strategy("brawl", FOES).tables
    assert {row.take for row in table.rows} == {("Rat",), ("Ogre",)}


@pytest.mark.parametrize("width", [2, 5, 12])
def test_rows_keep_their_numbers_as_their_keys_grow(width):
    random, books = np.random.default_rng(1), [Codebook() for _ in range(width)]
    numbers, seen = RowNumbers(books), {}
    for size in (2, 3, 9, 30, 30, 100, 100):
        for book in books:
            book.encode(range(size))
        rows = np.concatenate(
            [random.integers(size, size=(300, width))] * 2 + [np.eye(width, dtype=int)]
        )
        found, _ = numbers.number(list(rows.T), len(rows))
        for row, number in zip(map(tuple, rows.tolist()), found.tolist(), strict=True):
            assert seen.setdefault(row, number) == number
        assert numbers.rows() == sorted(seen, key=seen.get)
