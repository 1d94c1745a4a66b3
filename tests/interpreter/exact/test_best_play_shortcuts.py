"""The ways that only large games take give what the plain ways give."""

import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
import pytest

import houserule
from houserule.exact.solving import floats
from houserule.exact.solving.exploring import explorer as exploring
from houserule.exact.solving.exploring import formulas, in_bulk, sublists
from houserule.exact.solving.graphs import components, equations
from houserule.runtime.meter import Meter

TEXT = """
rules:
  tiles:
    start: {up: 1..6, points: 0}
    steps:
      roll: 2d4
      fits: pair for pair in choices(up, 2) if sum(pair) <= roll
      scores: sum(pair) * roll % 5 for pair in choices(up, 2) if sum(pair) > roll
      taken:
        when count(fits) > 0: {choose: fits}
    updates:
      points: points + sum(scores)
      when count(fits) > 0: {up: "without(up, taken)"}
    until: count(fits) == 0
    result: points + count(up)
    goal: most result
  walk:
    inputs: {trap: int}
    start: {x: 0, y: 0}
    steps:
      across: {choose: [true, false]}
      step: 1d4 - 2
      share: 100 // (x * 10 + y - trap)
    updates:
      x: if across then max(0, x + step) else x
      y: if across then y else max(0, y + step + (share > 3))
    until: x >= 6 or y >= 6
    result: x * y
    goal: most result
"""


def force_shortcuts(monkeypatch):
    for name in ("_MANY_CASES", "_LONG_LIST"):
        monkeypatch.setattr(in_bulk, name, 0)
    monkeypatch.setattr(exploring, "_ENOUGH_TO_TELL", 0)
    for name in ("_FEW_EDGES", "_VERY_FEW_EDGES"):
        monkeypatch.setattr(components, name, 0)
    monkeypatch.setattr(equations, "_SMALL_CORE", 2)


@pytest.mark.parametrize(("rule", "inputs"), [("tiles", {}), ("walk", {"trap": -1})])
def test_shortcuts_change_no_odds(monkeypatch, rule, inputs):
    plain = houserule.loads(TEXT).odds(rule, inputs, best=True)
    force_shortcuts(monkeypatch)
    assert dict(houserule.loads(TEXT).odds(rule, inputs, best=True)) == dict(plain)
    rough = houserule.loads(TEXT).odds(rule, inputs, best=True, within=1e-9)
    assert abs(Fraction(rough.mean) - plain.mean) <= rough.mean_error < 1e-7


HAND = """
rules:
  shed:
    start: {{hand: "{hand}", points: 0}}
    steps:
      roll: 1d4
      fits: pair for pair in choices(hand, 2) if sum(pair) % 4 < roll
      high: card * roll for card in hand if card > roll
      taken:
        when count(fits) > 0: {{choose: fits}}
    updates:
      points: points + sum(high)
      when count(fits) > 0: {{hand: "{left}"}}
    until: count(fits) == 0
    result: points + first(hand + [0])
    goal: most result
"""


@pytest.mark.parametrize(
    ("hand", "left", "are_sublists"),
    [
        ("1..6", "without(hand, taken)", True),
        ("[3, 1, 3, 2, 1, 3, 5]", "without(hand, taken)", True),
        ("[2, 1, 2, 4, 1, 2]", "without(hand, taken + [roll, 9])", True),
        ("[1, 2, 3, 4, 5]", "[roll] + without(hand, taken)", False),
    ],
)
def test_masks_stand_only_for_sublists(monkeypatch, hand, left, are_sublists):
    text = HAND.format(hand=hand, left=left)
    monkeypatch.setattr(in_bulk, "_MANY_CASES", 10**9)
    plain = dict(houserule.loads(text).odds("shed", best=True))
    force_shortcuts(monkeypatch)
    masks_of, found = sublists.Sublists.masks_of, []

    def watched(lists, codes):
        found.append(masks := masks_of(lists, codes))
        return masks

    monkeypatch.setattr(sublists.Sublists, "masks_of", watched)
    assert dict(houserule.loads(text).odds("shed", best=True)) == plain
    assert found
    assert all(masks is not None for masks in found) == are_sublists


@pytest.mark.parametrize("within", [1e-6, 1e-12])
@pytest.mark.parametrize("stalls", ["false", "roll == 3"])
def test_a_shortened_chain_keeps_each_chance_within_its_bound(stalls, within):
    rules = houserule.loads(f"""
rules:
  race:
    start: {{at: 0, falls: 0}}
    steps:
      roll: 1d4
      far: {{choose: [true, false]}}
      fell: far and 1d3 == 1
    updates:
      at: if fell then at // 2 else if {stalls} then at else at + roll + far * 2
      falls: falls + fell * roll
    until: at >= 9
    result: falls - at * 3
    goal: least result
""")
    exact, rough = (rules.odds("race", best=True, within=one) for one in (None, within))
    assert 0 < rough.within <= within
    assert len(rough) > 10
    bound = rough.within + rough.tail
    assert all(abs(chance - exact[value]) <= bound for value, chance in rough.items())


def test_components_of_any_size_are_solved_without_scipy(monkeypatch):
    rules = houserule.loads("""
rules:
  drift:
    start: {x: 0, y: 0}
    steps:
      bold: {choose: [true, false]}
      step: if bold then 1d6 - 3 else 1d3 - 2
      rises: 1d8
    updates:
      x: max(0, x + step) % (3 + y * 4)
      y: y + (rises > 6) + (rises == 8 and x > 2)
    until: y >= 5
    result: x
    goal: most result
""")
    exact = rules.odds("drift", best=True)
    monkeypatch.setattr(equations, "_SMALL_CORE", 4)
    monkeypatch.setattr(equations, "has_scipy", lambda: False)
    monkeypatch.setattr(equations, "_sparse", None)
    monkeypatch.setattr(floats, "_in_fractions", None)
    rough = rules.odds("drift", best=True, within=1e-9)
    assert abs(rough.mean - exact.mean) <= rough.mean_error < 1e-9
    assert all(abs(rough[value] - chance) <= rough.within for value, chance in exact.items())


def test_a_cut_in_one_part_of_a_batch_leaves_the_rest_in_place(monkeypatch):
    text = """
rules:
  dare:
    steps:
      seen: 1d6
      bold: {choose: [true, false]}
      wild: 1d4! % 3 + seen
      keep: {choose: [true, false]}
    result: if keep then wild > 4 else bold
    goal: least result
"""
    whole = houserule.loads(text).odds("dare", within=1e-9)
    monkeypatch.setattr(exploring, "parts", partial(exploring.parts, most=8))
    assert dict(houserule.loads(text).odds("dare", within=1e-9)) == pytest.approx(dict(whole))


def test_a_large_batch_goes_through_any_number_of_stages(monkeypatch):
    monkeypatch.setattr(exploring, "MOST_AT_ONCE", 8)
    steps = "".join(f"      s{at + 1}: (s{at} * 3 + s{at - 1}) % 7\n" for at in range(1, 300))
    start = "      s0: {choose: 1..3}\n      s1: 1d4\n"
    rules = houserule.loads(f"rules:\n  long:\n    steps:\n{start}{steps}    goal: most s300")
    sums = [
        sum(rules.roll("long", dice=[n], choices=[s]).value for n in range(1, 5)) for s in (1, 2, 3)
    ]
    assert rules.odds("long").mean == Fraction(max(sums), 4)


@pytest.mark.parametrize("within", [None, 1e-9])
def test_a_branch_with_no_work_in_it_selects_from_each_arm(within):
    rules = houserule.loads("""
scales:
  Door: [left, middle, right]
rules:
  doors:
    steps:
      a: 1d2
      b: 1d3
      c: 1d4
      door: {choose: Door}
      prize: {lookup: door, left: a, middle: b, right: c}
    goal: most prize
""")
    best = Counter(map(max, product((1, 2), (1, 2, 3), (1, 2, 3, 4))))
    expected = {prize: Fraction(ways, best.total()) for prize, ways in best.items()}
    assert dict(rules.odds("doors", within=within)) == pytest.approx(expected, abs=1e-9)


def test_a_goal_that_is_out_of_reach_has_one_certain_outcome():
    rules = houserule.loads(TEXT.replace("result: x * y", "result: x * y > 99"))
    assert dict(rules.odds("walk", {"trap": -1}, best=True)) == {False: 1}


def test_a_fault_among_many_cases_is_still_reported(monkeypatch):
    force_shortcuts(monkeypatch)
    with pytest.raises(houserule.Error, match="This can happen in play"):
        houserule.loads(TEXT).odds("walk", {"trap": 34}, best=True)


@pytest.mark.parametrize("size", [1, 5, 40, 400])
@pytest.mark.parametrize("entries_a_row", [0.5, 1, 4])
def test_links_and_hubs_solve_as_a_whole_matrix_does(size, entries_a_row):
    random = np.random.default_rng(size)
    rows, columns = random.integers(size, size=(2, int(size * entries_a_row)))
    shares, constants = 0.99 / np.bincount(rows)[rows], random.random(size)
    matrix = np.eye(size)
    np.subtract.at(matrix, (rows, columns), shares)
    meter, expected = Meter(houserule.Limits()), np.linalg.solve(matrix, constants)
    solve = equations.Equations(rows, columns, shares, np.zeros(size), meter).solver()
    for _ in range(4):  # in time it turns to an inverse
        assert solve(np.append(constants, 0)) == pytest.approx([*expected, 0], rel=1e-11)


def test_a_game_that_is_small_or_has_no_cycles_does_not_import_scipy():
    program = f"""import sys, houserule, houserule.exact.solving.graphs.components as components
houserule.loads({TEXT!r}).odds("walk", {{"trap": -1}}, best=True)
components._FEW_EDGES = 0
houserule.loads({TEXT!r}).odds("tiles", best=True)
sys.exit("scipy" in sys.modules)"""
    subprocess.run([sys.executable, "-c", program], check=True)


NUMBERS = """
rules:
  sums:
    start: {{n: {start}, is_odd: false, turn: 0}}
    steps:
      more: {{choose: 0..2}}
      roll: 1d3
      next: {formula}
    updates: {{n: next, is_odd: is_odd != (next > n), turn: turn + 1}}
    until: turn == 3
    result: next * 3 + (is_odd + (roll > 1))
    goal: most next
"""


@pytest.mark.parametrize(
    ("start", "formula"),
    [
        (0, "max(0, n + roll - more * 2)"),
        (4, "n - roll + more // 2"),  # in time it is negative
        (3, "(n + roll) * (more + 30)"),  # in time it is too large to be its own code
        (9, "n * 4000 * roll * 4000 * 4000 * 4000 * 4000 * 4000 % 4001 + more"),
        (1, '"if more > 0 then [7, 2][more] + n else [0, 5, 1][roll]"'),
        (7, "if more > 0 then n % more + roll else n // 2"),
        (5, "if more == 2 then n / 2 + roll else abs(n - roll * 3)"),
    ],
)
def test_numbers_that_are_their_own_codes_change_no_odds(monkeypatch, start, formula):
    text = NUMBERS.format(start=start, formula=formula)
    found = [dict(houserule.loads(text).odds("sums", within=one)) for one in (None, 1e-9)]
    truths = houserule.loads(text).odds("sums", of="is_odd", within=1e-9)
    assert {type(value) for value in truths} == {bool}
    monkeypatch.setattr(exploring, "_LITERAL_BITS", 0)
    monkeypatch.setattr(formulas, "_MOST_STAGES", 0)
    plain = dict(houserule.loads(text).odds("sums"))
    assert found[0] == plain
    assert found[1] == pytest.approx(plain, abs=1e-9)
