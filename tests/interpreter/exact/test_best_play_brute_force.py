"""Best play against two brute forces that use the walker and nothing in `ir/` or `exact/`."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

import houserule
from houserule.exact.solving.exploring import stages
from houserule.runtime.run import Run


class Fork(Exception):
    """Play has come to a die or a choice that its script does not cover."""


class Scripted(Run):
    __slots__ = ("script",)

    def take(self, count, seat=None):
        position = next(self.script, None)
        if position is None:
            raise Fork(count, seat)
        return position

    def throw(self, count, kind):
        return [self.take(kind.sides) + 1 for _ in range(count)]

    def ask(self, moment):
        seat = moment.value(moment.point.seat.core)
        return self.take(len(moment.value(moment.point.options)), seat)


def walked(rules, rule, inputs, script):
    player, binder = rules._game.player(rule)
    run = Scripted(rules.limits)
    run.script = iter(script)
    return player.walk(binder.bind(inputs), run, run.ask)


def best_plays(rules, rule, inputs, aims, script=()):
    """The chance of each (result, other) under the best of all policies. A policy may take any
    option after any history, so each history is settled by itself, from the last back."""
    try:
        roll = walked(rules, rule, inputs, script)
    except Fork as fork:
        count, seat = fork.args
    else:
        return Counter({(roll.value, roll["other"]): Fraction(1)})
    futures = [best_plays(rules, rule, inputs, aims, (*script, at)) for at in range(count)]
    if seat is not None:
        return max(futures, key=lambda odds: aims[seat] * sum(v * p for (v, _), p in odds.items()))
    return Counter({outcome: p / count for outcome, p in sum(futures, Counter()).items()})


_ROLLS = [
    "1d2",
    "1d3",
    "highest(2d2)",
    "if {a} > 1 then 1d3 else 0",
    "count(2d2, >= {a})",
    "{{when {a} > 1: 2d2, otherwise: 1d2}}",
]
_CHOICES = [
    "{{choose: 1..3, by: {seat}}}",
    "{{choose: '[{a}, 2]', by: {seat}}}",
    "{{when {a} > 1: {{choose: 1..2, by: {seat}}}, otherwise: 1d2}}",
    "guess({seat})",
    "sum(pick({seat}) * n for n in 1..min(2, {a} + 0))",
    "twice({seat})",
]
_TERMS = ["({a} == {b})", "abs({a} - {b})", "({a} > {b})", "{a} + 0", "({a} + {b}) % 3"]
_CALLED = """
rules:
  pick:
    inputs: {seat: int}
    steps:
      taken: {choose: 1..2, by: seat}
  guess:
    inputs: {seat: int}
    steps:
      said: pick(seat)
      right: (said == 1d2) + said
  twice:
    inputs: {seat: int}
    start: {sum_so_far: 0}
    steps:
      said: pick(seat)
    updates:
      sum_so_far: sum_so_far + said
    until: round == 2 or said == 1d2
    result: sum_so_far
"""


def short_game(random):
    """A few dice and choices in any order, perhaps for two rounds, with a total that only grows."""
    loops = random.random() < 0.3
    kinds = [_ROLLS, _CHOICES] + [random.choice([_ROLLS, _CHOICES])] * (not loops)
    random.shuffle(kinds)
    names, steps = [], []

    def filled(template):
        a, b = random.sample(names, 2) if names[1:] else [*names, "2", "2"][:2]
        return template.format(a=a, b=b, seat=random.choice([1, 1, 2]))

    for number, kind in enumerate(kinds):
        steps.append(f"      s{number}: {filled(random.choice(kind[:4] if loops else kind))}")
        names.append(f"s{number}")
    score = " - ".join(f"({filled(random.choice(_TERMS))})" for _ in range(2))
    direction = random.choice(["most", "least"])
    lines = ["  game:", "    steps:", *steps, f"      other: {filled(random.choice(_TERMS))}"]
    if loops:
        lines += ["    start: {total: 1}", "    updates:", f"      total: total + {score}"]
        lines += [f"    until: round == 2 or {filled('{a} == 3')}"]
    lines += [f"    result: {'2 * total' if loops else score}", f"    goal: {direction} result"]
    aim = 1 if direction == "most" else -1
    return _CALLED + "\n".join([*lines, "    against: 2"]), {1: aim, 2: -aim}


def disagrees(seed, is_thorough=True):
    text, aims = short_game(Random(seed))
    rules = houserule.loads(text)
    joint, results = best_plays(rules, "game", {}, aims), Counter()
    for (value, _), chance in joint.items():
        results[value] += chance
    if dict(rules.odds("game", best=True)) != results:
        return text
    rough = rules.odds("game", best=True, within=1e-9)
    is_right = not is_thorough or (
        dict(rules.odds("game", best=True, of=["result", "other"])) == joint
        and abs(rough.mean - sum(v * p for v, p in results.items())) <= rough.mean_error < 1e-9
    )
    return None if is_right else text


SEEDS = range(60)


@pytest.mark.parametrize("seed", SEEDS)
def test_short_games_are_played_as_well_as_any_policy_can(seed):
    assert disagrees(seed) is None


def test_the_brute_force_notices_a_chooser_who_sees_a_later_die(monkeypatch):
    in_order = stages._Cutter.block

    def dice_first(cutter, block):
        block.statements.sort(key=lambda one: one.op != "roll" or bool(one.reads))
        in_order(cutter, block)

    monkeypatch.setattr(stages._Cutter, "block", dice_first)
    assert any(disagrees(seed, is_thorough=False) for seed in SEEDS)


_PLACES, _OPTIONS = 3, 2
_MAZE = """
constants:
  leads: {leads}
  costs: {costs}
rules:
  step:
    inputs: {{at: int}}
    steps:
      way: {{choose: 1..2, by: 1}}
      to: leads[at][way][1d2]
      other: costs[at][way]
    result: to
  maze:
    start: {{at: 1, total: 0}}
    steps:
      move: step(at)
    updates:
      at: move.to
      total: total + move.other
    until: at > 3
    result: total + 3 * (at == 4)
    goal: {direction} result
"""


def worth_of(moves):
    """The mean from place 1 by Gaussian elimination, or None if play may never end."""
    reached = [1]
    for place in reached:
        reached += [to for to in {to for to, _ in moves[place]} - {*reached} if to <= _PLACES]
    rows = []
    for place in reached:
        row = [Fraction(place == other) for other in (*reached, None)]
        for to, cost in moves[place]:
            row[-1] += Fraction(cost + 3 * (to == 4), 2)
            if to in reached:
                row[reached.index(to)] -= Fraction(1, 2)
        rows.append(row)
    for at, pivot in enumerate(rows):
        if not pivot[at]:
            return None
        for row in rows:
            if row is not pivot:
                row[:] = [a - b * row[at] / pivot[at] for a, b in zip(row, pivot, strict=True)]
    return rows[0][-1] / rows[0][0]


@pytest.mark.parametrize("seed", range(60))
def test_games_that_can_go_on_for_ever_are_played_as_well_as_any_policy_that_ends(seed):
    random, places = Random(seed), range(1, _PLACES + 1)
    best = random.choice([min, max])
    leads = [[random.choices([1, 1, 2, 2, 3, 3, 4, 5], k=2) for _ in "ab"] for _ in places]
    costs = [random.choices([0, 0, 0, 1, 2] if best is min else [0, 0, -1], k=2) for _ in places]
    direction = "least" if best is min else "most"
    rules = houserule.loads(_MAZE.format(leads=leads, costs=costs, direction=direction))

    def moves(at, way):
        rolls = (walked(rules, "step", {"at": at}, (way, face)) for face in range(2))
        return [(roll.value, roll["other"]) for roll in rolls]

    worths = [
        worth_of({at: moves(at, way) for at, way in zip(places, policy, strict=True)})
        for policy in product(range(_OPTIONS), repeat=_PLACES)
    ]
    if not (worths := [worth for worth in worths if worth is not None]):
        with pytest.raises(houserule.Error, match="never ends"):
            rules.odds("maze")
        return
    assert rules.odds("maze").mean == best(worths)
    rough = rules.odds("maze", within=1e-9)
    assert abs(rough.mean - best(worths)) <= rough.mean_error < 1e-8
