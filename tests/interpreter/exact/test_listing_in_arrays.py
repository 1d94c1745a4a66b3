"""Listing rolls in arrays, on pools that are too small to need it, held to the brute force."""

import random
from fractions import Fraction
from itertools import count

import pytest
from brute_force import hold_to_brute_force
from generated_cards import card_rule, deck_rule, sale_rule, sequence_rule, shuffle_rule
from generated_pools import as_rule, cups_rule, mixed_rule, pool_rule, sizes_rule

import houserule
from houserule.exact import array_joins
from houserule.exact.lots import crossing
from houserule.exact.sweep import kernel, racing


def list_everything(monkeypatch, lanes):
    """Gives a counter of the parts that are gone through."""
    parts, add = count(), crossing.Crossing._add
    monkeypatch.setattr(crossing.Crossing, "_add", lambda *args: (next(parts), add(*args)))
    monkeypatch.setattr(crossing, "_FIRST_LANES", lanes)
    monkeypatch.setattr(kernel, "FEW_ROLLS", 0)
    monkeypatch.setattr(kernel, "_SECONDS_A_ROLL", 1)
    monkeypatch.setattr(array_joins, "_FEW_ROWS", 10)
    monkeypatch.setattr(array_joins, "_LEAST_CROSSING", 0)
    monkeypatch.setattr(array_joins, "_SECONDS_A_ROW", 1)
    monkeypatch.setattr(racing.Race, "_sweep_until", lambda *_: None)
    return parts


RULES = {pool_rule: 30, shuffle_rule: 30, mixed_rule: 16, sale_rule: 10}
RULES |= dict.fromkeys([card_rule, deck_rule, cups_rule, sizes_rule, sequence_rule], 6)


@pytest.mark.parametrize(("rule", "rules"), RULES.items())
def test_random_readings(monkeypatch, rule, rules):
    parts = list_everything(monkeypatch, lanes=7)
    for seed in range(rules):
        hold_to_brute_force(rule(random.Random(1000 + seed).choice))
    assert next(parts) > rules // 2


def odds_of(**steps):
    return houserule.loads(as_rule(steps)).odds("main")


def test_weights_too_large_for_a_machine_word_stay_exact(monkeypatch):
    steps = {"a": "70d2 + 3d3", "x": "count(unique(count(a, f) % 3 for f in 1..3))"}
    swept = odds_of(**steps)
    parts = list_everything(monkeypatch, lanes=50)
    assert dict(odds_of(**steps)) == dict(swept)
    assert next(parts) > 1


def test_a_pool_that_only_arrays_can_list():
    faces = odds_of(groups="sorted(sets(24d6), by=face)", x="groups[count(groups)].size")
    assert faces[24] == Fraction(6, 6**24)


def test_rounds_that_never_end_are_told_from_a_listing(monkeypatch):
    list_everything(monkeypatch, lanes=50)
    rules = houserule.loads(
        "rules:\n  main:\n    start: {hand: 3d3}\n    updates:\n      hand: without(hand, 1)\n"
        "    until: count(hand) < 3\n    result: sum(hand)\n",
        limits=houserule.Limits(work=2000),
    )
    with pytest.raises(houserule.Error, match=r"(?s)never ends.*8/27"):
        rules.odds("main")
