"""A game that is solved at once, from its heads, is worth what it is when solved in layers."""

from contextlib import suppress
from random import Random
from threading import Event

import numpy as np
import pytest

import houserule
from houserule.exact.solving import falling_back, floats
from houserule.exact.solving.exactly import NoFiniteBest
from houserule.exact.solving.graphs import equations
from houserule.exact.solving.graphs.graph import CHANCE, LEAST, MOST, GameGraph
from houserule.exact.solving.graphs.heads import Heads, needed_heads
from houserule.exact.solving.graphs.numbering import firsts
from houserule.exact.solving.proof import Leeway, first_of
from houserule.runtime.meter import Meter

PUSH = """
rules:
  push:
    start: {{score: 0, pot: {pot}, turns: 1}}
    steps:
      roll: 1d4
      gained: if roll == 1 then 0 else pot + roll
      won: score + gained >= 24
      again:
        when roll == 1 or won: false
        otherwise: {{choose: [true, false]}}
    updates:
      pot: if again then gained else 0
      score: if again then score else score + gained
      turns: turns + (not again and not won)
    until: won
    result: turns
    goal: least turns
"""
_HEADS, _NODES, _PAYOFFS = 3, 14, [0, 1, 5]


def new_meter():
    return Meter(houserule.Limits())


@pytest.mark.parametrize("pot", [0, 3])  # a first turn unlike the rest makes more heads
def test_pushing_luck_needs_no_layers(monkeypatch, pot):
    rules = houserule.loads(PUSH.format(pot=pot))
    with monkeypatch.context() as patch:
        patch.setattr(floats, "solve_at_once", lambda *_: None)
        exact = rules.odds("push")
    monkeypatch.setattr(floats, "_System", None)
    monkeypatch.setattr(falling_back, "_LEAST_DEPTH", 2)
    monkeypatch.setattr(falling_back, "_ROWS_A_COLUMN", 1)
    rough = houserule.loads(PUSH.format(pot=pot)).odds("push", within=1e-9)
    assert abs(rough.mean - exact.mean) <= rough.mean_error < 1e-9


def test_solving_at_once_can_be_cancelled(monkeypatch):
    cancel, swept = Event(), falling_back._Game._swept

    def cancelling(game, *args):
        cancel.set()
        game.meter.work = 0
        return swept(game, *args)

    monkeypatch.setattr(falling_back._Game, "_swept", cancelling)
    monkeypatch.setattr(floats, "_Guesser", None)
    with pytest.raises(houserule.Cancelled):
        houserule.loads(PUSH.format(pot=0)).odds("push", within=1e-9, cancel=cancel)


WALKS = """
rules:
  walk:
    inputs: {first: int}
    start: {at: 13, way: 0}
    steps:
      how:
        when way == 0: {choose: "[first, 3 - first]"}
        otherwise: way
    updates:
      at: at + (if how == 1 then 2 * 1d2 - 3 else 1d3 - 2)
      way: how
    until: at == 0 or at == 40
    result: at == 40
    goal: most result
"""


@pytest.mark.parametrize("first", [1, 2])
def test_rounding_does_not_break_a_tie(first):
    """Both walks are fair, but floats come to their equal worths by different sums."""
    rules, inputs = houserule.loads(WALKS), {"first": first}
    assert list(rules.odds("walk", inputs, of="how", within=1e-9)) == [first]
    assert rules.roll("walk", inputs, seed=1).choices == [first]


def random_game(random):
    """Edges lead onward, or back to one of the first nodes. Ties and stalling are common."""
    aims = random.choices([CHANCE, *random.choice([[MOST], [LEAST], [MOST, LEAST]])], k=_NODES)
    sizes, count = random.choices([2, 3], k=_NODES), _NODES + len(_PAYOFFS)
    targets = [
        random.choice([*range(_HEADS), *range(node + 1, count)])
        for node, size in enumerate(sizes)
        for _ in range(size)
    ]
    chances = [(size - 1) * (aim == CHANCE) for aim, size in zip(aims, sizes, strict=True)]
    return GameGraph(
        first=firsts(np.array(sizes + [0] * len(_PAYOFFS))),
        aim=np.array(aims + [CHANCE] * len(_PAYOFFS), np.int8),
        end=np.array([-1] * _NODES + list(range(len(_PAYOFFS)))),
        target=np.array(targets, np.int32),
        chance=np.repeat(chances, sizes),
        earns=np.array([target < _HEADS and random.random() < 0.3 for target in targets], np.uint8),
        weights=[1, 1, 1],
        totals=[1, 2, 3],
        amounts=[0, random.choice([-1, 1])],
        answers=[(payoff,) for payoff in _PAYOFFS],
    )


def test_whatever_is_proven_of_a_random_game_is_what_fractions_find(monkeypatch):
    def first_nodes(graph, meter):
        is_head = needed_heads(graph) | (np.arange(len(graph)) < _HEADS)
        return Heads(graph, is_head, graph.levels_below(is_head, meter), meter)

    monkeypatch.setattr(falling_back, "_heads_of", first_nodes)
    monkeypatch.setattr(falling_back, "_LEAST_DEPTH", 1)
    monkeypatch.setattr(floats, "solve_at_once", lambda *_: None)
    monkeypatch.setattr(floats._System, "solved", lambda *_: None)
    payoffs, proven, endless = np.array([0.0] * _NODES + _PAYOFFS), 0, 0
    for seed in range(80):
        graph, exact, meter = random_game(Random(seed)), None, new_meter()
        found = falling_back.solve_at_once(graph, payoffs, 5.0, Leeway(0.0, 1e-10), meter)
        with suppress(NoFiniteBest):
            exact = floats.solve_in_floats(graph, _PAYOFFS, 1e-9, meter)
        endless += exact is None
        if found:
            proven += 1
            assert abs(found.values - exact.values).max() <= found.bound + exact.bound < 1e-9
            played = floats.solve_in_floats(graph.played(found.positions), _PAYOFFS, 1e-9, meter)
            assert abs(played.values[0] - exact.values[0]) <= found.bound + 2 * exact.bound
    assert proven > 20
    assert endless > 0


def test_a_layer_that_is_solved_directly_is_what_fractions_find(monkeypatch):
    directly, found, checked = floats._System._directly, [], 0

    def watched(system, largest):
        found.append(directly(system, largest))
        if found[-1]:  # its bound on steps is no less than that of best play
            nodes, options = np.ones(len(system.component)), np.ones(len(system.leads_to))
            counting = floats._Problem(np.append(nodes, 0), options, options)
            taken = first_of(found[-1][2] == 0, system.starts)
            assert system._values(taken, counting).max() <= found[-1][3]
        return found[-1]

    monkeypatch.setattr(floats, "solve_at_once", lambda *_: None)
    monkeypatch.setattr(floats._System, "_directly", watched)
    for seed in range(200):
        graph, found[:] = random_game(Random(seed)), []
        with suppress(NoFiniteBest):
            rough = floats.solve_in_floats(graph, _PAYOFFS, 1e-9, new_meter())
            if any(found):
                with monkeypatch.context() as patch:
                    patch.setattr(floats._System, "solved", lambda *_: None)
                    exact = floats.solve_in_floats(graph, _PAYOFFS, 1e-9, new_meter())
                assert rough.values == pytest.approx(
                    exact.values, 0, rough.bound + exact.bound, True
                )
                checked += 1
    assert checked > 10


@pytest.mark.parametrize("size", [1, 7, 20, 40])
def test_equations_are_solved_in_blocks_as_a_whole_matrix_is(monkeypatch, size):
    monkeypatch.setattr(equations, "_BLOCK", 6)
    monkeypatch.setattr(equations, "_MOST_DENSE", 20)
    random = np.random.default_rng(size)
    rows, columns = random.integers(size, size=3 * size), random.integers(size + 1, size=3 * size)
    shares, constants = 0.99 / np.bincount(rows)[rows], random.random((size, 2))
    matrix = np.eye(size, size + 1)
    np.subtract.at(matrix, (rows, columns), shares)
    found = equations.solved(rows, columns, shares, constants, new_meter())
    assert found == pytest.approx(np.linalg.solve(matrix[:, :-1], constants), rel=1e-11)
