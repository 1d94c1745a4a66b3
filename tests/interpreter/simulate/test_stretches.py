"""Look-ups and members that pass through calls give what exact odds give."""

from math import sqrt

import pytest

import houserule

RULES = """
scales:
  Ill: [cold, fear]
sheets:
  Unit:
    fields:
      hp: 0.. = 3
      armor: int = 0
      ills: map of Ill to int = {}
    derived:
      guard: armor - sum(turns for one, turns in ills)
rules:
  blast:
    inputs:
      targets: list of Unit
    do:
      for one in targets:
        when 1d3 > one.guard:
          one.hp: max(0, one.hp - 1)
          one.ills[if one.hp > 0 then cold else fear]: 1
  muster:
    inputs:
      targets: list of Unit
    do:
      targets: reversed(targets)
      targets[1]: Unit(hp=2, armor=3)
  raid:
    inputs:
      units: list of Unit = [Unit(armor=1), Unit(hp=1, armor=2), Unit(hp=2)]
      musters: bool = false
    do:
      - blast(one for one in units if one.hp >= 1d2)
      - when musters:
          - muster(units)
    until: round == 2
    result: sum(units.hp) + sum(units.guard)
  sparse:
    about: No trial divides by zero, though the ranges of the two numbers allow it.
    steps:
      a: 1d4
      b: a + 1d2
      total: sum(12 // (b - a) + n for n in 1..a)
"""


@pytest.mark.parametrize(
    ("rule", "inputs"), [("raid", {}), ("raid", {"musters": True}), ("sparse", {})]
)
def test_simulation_agrees_with_odds_and_play(rule, inputs):
    rules = houserule.loads(RULES)
    odds = rules.odds(rule, inputs)
    estimate = rules.simulate(rule, inputs, trials=200_000, seed=1)
    assert set(estimate) <= set(odds)
    assert abs(estimate.mean - odds.mean) < 4.5 * odds.stdev / sqrt(200_000)


def test_each_changed_field_flows_back_to_the_members_of_a_filtered_list():
    # The first and the last are picked. Only the last is hit: once in each round.
    roll = houserule.loads(RULES).roll("raid", dice=[1, 2, 1, 1, 1, 1, 2, 1, 1, 1])
    assert roll.value == (3 + 1 + 0) + (1 + 2 - 2)


def test_a_stretch_whose_look_up_fails_is_cut_until_it_runs(monkeypatch):
    rules = houserule.loads(RULES)
    looked_up = rules.simulate("raid", trials=5_000, seed=1)
    monkeypatch.setattr("houserule.ir.columns.lookups.Lookup.__call__", lambda *_: None)
    monkeypatch.setattr("houserule.ir.columns.evaluate.most_rows", lambda _: 1 << 60)
    found = houserule.loads(RULES).simulate("raid", trials=5_000, seed=1)
    assert dict(found) == dict(looked_up)
