"""Simulation as columns, held to exact odds and to play on rules that are written at random."""

import gc
import sys
import weakref
from math import log, sqrt
from random import Random
from statistics import fmean
from subprocess import check_output

import numpy as np
import pytest
from brute_force import frozen
from generated_rules import Writer
from places import ROOT, TESTS

import houserule
from houserule.ir.columns import shelves
from houserule.ir.columns.kinds import Numbers, taken
from houserule.simulate import parts, sampler, whole
from houserule.simulate.randomness import Randomness

TRIALS = 30_000


@pytest.fixture(params=["arrays", "tables", "whole"])
def columns(request, monkeypatch):
    """However small, a simulation is played in bulk: with nothing counted, its parts, or all."""
    monkeypatch.setattr(sampler, "_WORK_WORTH_NUMPY", 0)
    counted, work = parts.counted, 10**8 * (request.param == "tables")
    if request.param != "whole":
        monkeypatch.setattr(whole, "as_whole", lambda *_: None)
    monkeypatch.setattr(parts, "counted", lambda b, limits, _, site: counted(b, limits, work, site))


def misfit(counts, chances):
    """How many standard deviations the counts lie from the chances, by a G-test in which rare
    outcomes are taken together. An outcome that cannot happen is infinitely far."""
    trials, cells, rare = sum(counts.values()), [], [0, 0.0]
    if not set(counts) <= set(chances):
        return float("inf")
    for outcome, chance in chances.items():
        cell = counts.get(outcome, 0), float(chance) * trials
        if cell[1] >= 10:
            cells.append(cell)
        else:
            rare = [rare[0] + cell[0], rare[1] + cell[1]]
    cells += [rare] * (rare[1] > 0)
    score = 2 * sum(seen * log(seen / expected) for seen, expected in cells if seen)
    freedom = max(1, len(cells) - 1)
    return (abs(score / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom))


def hold_to_odds(seed):
    text, asked = Writer(Random(seed).choice, endless=seed % 3 == 0).ruleset()
    rules = houserule.loads(text, limits=houserule.Limits(rows=30_000, states=2_000))
    try:
        odds = rules.odds("main", of=asked)
    except houserule.LimitError:
        return
    except houserule.Error as error:
        if "always happens" in str(error):
            with pytest.raises(houserule.Error):
                rules.simulate("main", of=asked, trials=TRIALS, seed=seed)
        return
    estimate = rules.simulate("main", of=asked, trials=TRIALS, seed=seed)
    assert misfit(estimate.counts, odds) < 4.5, text


@pytest.mark.parametrize("seed", range(40))
def test_random_rules_agree_with_exact_odds(columns, seed):
    hold_to_odds(seed)


@pytest.mark.parametrize(
    "text",
    [
        *["4d6kh3", "3d6!", "2d6!!kh1", "2d6!p", "3d4rr1", "3d6ro<=2min2", "3d6xo", "3d6u", "1d66"],
        *["1d1000", "1d3000 // 100", "1d256", "1d128", "1d85", "(1d4)d(1d8)", "(1d3)d(2 + 1d3)!"],
        *["1d(1d3 * 1000) // 500", "sum(highest((20 + 1d50)d4, 3))", "draw(1..4, 1d3)", "3d4!kl2"],
        *["1d6 * 10 ** 17 * 1d6", "1d6 * 100 * 1d6 * 1000", "(1d6 - 4) // 1d3 + (1d9 - 5) % 1d4"],
        *["1d6 / 1d4", "sorted([1d3, 1d3, 1d3], by=it % 2)", "lowest([1d4, 1d4, 1d4], by=it // 2)"],
        *["count((2 + 1d6)d6, >= 5)", "first((1 + 1d3)d6)", "1d40 * 40 + 1d40", "1d41"],
    ],
)
def test_each_way_to_roll_agrees_with_exact_odds(columns, text):
    estimate = houserule.simulate(text, trials=TRIALS, seed=1)
    assert misfit(estimate.counts, houserule.odds(text)) < 4


@pytest.mark.parametrize("text", ["1d20", "4d6kh3", "1d(1d6 + 10)"])
def test_a_slight_bias_is_caught(columns, monkeypatch, text):
    def measured():
        estimate = houserule.simulate(text, trials=2_000_000, seed=1)
        return misfit(estimate.counts, houserule.odds(text))

    def biased(self, size, octets):
        """One word in 250 is replaced."""
        words = fair(self, size, octets).copy()
        words[249::250] = 1 << 8 * octets - 6
        return words

    def leaning(self, a, b):
        return beta(self, a, b * 1.004)

    assert measured() < 4
    fair, beta = Randomness.words, Random.betavariate
    monkeypatch.setattr(Random, "betavariate", leaning)
    monkeypatch.setattr(Randomness, "words", biased)
    assert measured() > 4.5


@pytest.mark.parametrize(
    ("source", "rule", "inputs", "of", "rolls"),
    [
        (ROOT / "benchmarks/turns.yaml", "melee", {"good": 3, "bad": 3}, None, 300),
        ("delve", "fight", {"party": "ysol, maud", "enemies": "tunnel_hound"}, "round", 60),
    ],
)
def test_fights_agree_with_play(source, rule, inputs, of, rolls):
    rules = houserule.load(source)
    estimate = rules.simulate(rule, inputs, of=of, trials=3000, seed=1)
    plays = [rules.roll(rule, inputs, seed=seed) for seed in range(rolls)]
    played = [roll[of] if of else roll.value for roll in plays]
    assert abs(fmean(played) - estimate.mean) < 4 * estimate.stdev / sqrt(rolls)


# Other ways to write parts of the fight in `cases/lanes.yaml`.
FIGHT_PARTS = {
    "lowest(foes, by=hp)": [
        *["highest(foes, by=it.hp + dice[2] % 2)", "first(foes)", "foes[count(foes)]"],
        *["foes[1 + dice[1] % count(foes)]", "lowest(foes, by=count(it.marks))"],
    ],
    "then foes else": ["then lowest(foes, 2, by=hp) else", "then reversed(foes) else"],
    "without(order, actor)": ["without(units, actor)", "(u for u in order if u != actor)"],
    "for actor in order": ["for actor in units", "for actor in sorted(units, by=hp)"],
    "other.marks[if other.hp > 4 then Mark.burnt else Mark.dazed]: power": [
        *["other.charges: other.charges + [power]", 'other.name: "{other.name}{power}"'],
        *["other.guard: other.guard + count(unique(other.charges))", "other.speed: other.hp // 2"],
    ],
}


def random_fight(seed):
    text, choose = (TESTS / "cases/lanes.yaml").read_text(), Random(seed).choice
    for part, others in FIGHT_PARTS.items():
        text = text.replace(part, choose([part, *others]))
    return text


def hold_to_play(text, seed):
    """Asked for its dice too, a simulation can be checked trial by trial."""
    rules = houserule.loads(text)
    estimate = rules.simulate("dealt", of=["dice", "result"], trials=1500, seed=seed)
    assert len(estimate) > 1000
    for dice, result in list(estimate)[::40]:
        assert frozen(result) == frozen(rules.roll("dealt", dice=dice, seed=1).value), text


@pytest.mark.parametrize("seed", range(5))
def test_random_fights_give_what_play_gives_in_every_lane(monkeypatch, seed):
    monkeypatch.setattr(sampler, "_WORK_WORTH_NUMPY", 0)
    hold_to_play(random_fight(seed), seed)


@pytest.mark.parametrize("seed", range(8, 11))
def test_so_do_fights_that_are_kept_on_shelves(monkeypatch, seed):
    """That takes more creatures, and a die in each turn. This one changes nothing."""
    stocks, stock = [], shelves._Stock
    monkeypatch.setattr(shelves, "_Stock", lambda *args: stocks.append(args) or stock(*args))
    monkeypatch.setattr(sampler, "_WORK_WORTH_NUMPY", 0)
    text = random_fight(seed).replace("actor.hp > 0", "actor.hp * 1d2 > 0")
    hold_to_play(text.replace('Unit("d"', 'Unit("e", 11, 2), Unit("f", 6, 1, 2), Unit("d"'), seed)
    assert stocks


def hold_drawn_to_play(seed):
    text = random_fight(seed).replace("dice[6] > 2", "1d3 == 1 and draw(foes).hp > 5")
    rules = houserule.loads(text.replace("result: units", "result: sum(units.hp)"))
    estimate = rules.simulate("dealt", trials=2000, seed=seed)
    played = [rules.roll("dealt", seed=seed).value for seed in range(60)]
    assert abs(fmean(played) - estimate.mean) < 4 * estimate.stdev / sqrt(60)


@pytest.mark.parametrize("seed", range(5, 8))
def test_random_fights_with_draws_agree_with_play(monkeypatch, seed):
    monkeypatch.setattr(sampler, "_WORK_WORTH_NUMPY", 0)
    hold_drawn_to_play(seed)


RARE = """
rules:
  divide:
    result: if 1d2 == 1 then 12 // (1d5000 - 1) else 0
  guarded:
    steps:
      die: 1d6
    result: if die > 1 then 12 // (die - 1) + [1, 2, 3, 4, 5][die - 1] else 0
  cornered:
    steps:
      left: n for n in 1..3 if 1d2 == 1
    result: if count(left) > 0 then draw(left) + left[1] else 0
  wait:
    until: 1d8 == 1
    result: round
  twice:
    result: wait() + wait()
  grow:
    start:
      size: 1
    updates:
      size: size * 1d9
    until: 1d4 == 1
    result: size
  flood:
    result: if 1d5000 == 1 then sum((1d2 + 500)d6) else 0
  stuck:
    start:
      is_free: 1d500 > 1
    until: is_free
    result: round
"""


@pytest.mark.parametrize(
    ("rule", "limits", "said"),
    [
        ("divide", {}, "divides by zero"),
        ("stuck", {"rounds": 300}, "`rounds`"),
        ("stuck", {"work": 1000}, "`work`"),
        ("twice", {"rounds": 60}, "`rounds`"),
        ("grow", {"digits": 14}, "`digits`"),
        ("flood", {"dice": 100}, "`dice`"),
    ],
)
def test_a_rare_failure_is_met(columns, rule, limits, said):
    rules = houserule.loads(RARE, limits=houserule.Limits(**limits))
    with pytest.raises(houserule.Error, match=said):
        rules.simulate(rule, trials=100_000, seed=1)


@pytest.mark.parametrize("rule", ["guarded", "cornered"])
def test_a_lane_that_is_switched_off_cannot_fail(columns, rule):
    rules = houserule.loads(RARE)
    assert misfit(rules.simulate(rule, seed=1).counts, rules.odds(rule)) < 4


def test_a_limit_holds_for_each_trial_and_not_for_the_worst_of_each_step(columns):
    free = houserule.loads(RARE).simulate("twice", seed=1)
    tight = houserule.loads(RARE, limits=houserule.Limits(rounds=max(free)))
    assert tight.simulate("twice", seed=1) == free


def test_numbers_never_overflow(columns):
    sizes = houserule.loads(RARE).simulate("grow", seed=1)
    assert max(sizes) > 2**64
    for size in sizes:
        assert size > 0 and (2 * 3 * 5 * 7) ** 200 % size == 0


@pytest.mark.parametrize("steps", range(7))
@pytest.mark.parametrize("values", [[False, True], [-128, -1, 0, 1, 5, 127]])
def test_each_quick_way_to_look_up_gives_what_indexing_gives(values, steps):
    chance = np.random.default_rng(steps)
    table = np.resize(chance.permutation(values), steps + 1).repeat(3)
    table = table.astype(bool if len(values) == 2 else np.int8)
    places = chance.integers(len(table), size=40_000, dtype=np.int8)
    found = Numbers(places, 0, len(table) - 1).look_up(table)
    assert found.dtype == table.dtype and found.tobytes() == table[places].tobytes()


def test_gathered_lanes_are_freed_without_the_collector():
    """Or memory grows with the trials, as arrays are too few to wake it."""
    lanes = np.arange(3)
    alive = weakref.ref(lanes)
    gc.disable()
    try:
        taken([Numbers(np.arange(5), 0, 4)], lanes)
        del lanes
        assert alive() is None
    finally:
        gc.enable()


def test_a_small_simulation_does_not_import_numpy():
    code = (
        "import houserule as h, sys; h.simulate('3d6', trials=5000); print('numpy' in sys.modules)"
    )
    assert check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("cards", [1, 3])
def test_a_deck_that_is_carried_from_round_to_round(cards):
    rules = houserule.loads(
        "constants:\n  jumps: '{2: 9, 5: 1}'\n"
        "rules:\n  main:\n    start:\n      deck: [1, 1, 2, 3, 3, 3, 4, 5, 7, 7, 8, 9]\n"
        f"      total: 0\n    steps:\n      hand: draw(deck, {cards})\n"
        "    updates:\n      deck: without(deck, hand)\n"
        "      total: 2 * total + get(jumps, hand[1], hand[1])\n"
        "    until: round == 2\n    result: total\n"
    )
    odds, estimate = rules.odds("main"), rules.simulate("main", trials=40_000, seed=1)
    assert set(estimate) == set(odds)
    assert abs(estimate.mean - odds.mean) < 4 * odds.stdev / 200
