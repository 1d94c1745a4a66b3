"""What each situation is worth under best play, in fractions.

A component is solved by *policy iteration*: take options that end the game, find their values, let
one side switch wherever another option is strictly better, and repeat. Such a switch leads to play
without end only if that earns without limit, so stalling is never taken for best play.

Reducing long fractions is slow, so values are whole numbers over one growing denominator.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress, pairwise
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz

from houserule.runtime.meter import Meter

from .graphs.graph import CHANCE, LEAST, MOST, GameGraph, Layer
from .graphs.numbering import Array, spans

_ZERO, _ONE = fmpq(0), fmpq(1)
Equation = tuple[
    Any, Sequence[tuple[int, Any]]
]  # a constant, and (node, coefficient) for each term


class NoFiniteBest(Exception):
    """One side can gain as much as it likes by putting off the end."""


class _Node(NamedTuple):
    """A choice has an equation for each option, and a roll has one. None may never end."""

    aim: int
    options: list[Equation | None]


def solve_exactly(graph: GameGraph, payoffs: Sequence[Any], meter: Meter) -> tuple[Fraction, Array]:
    """The worth of the start, and the option to take at each node. Every option can end."""
    unit = lcm(*(number.denominator for number in (*payoffs, *graph.amounts)))
    amounts = _objects([fmpz(int(amount * unit)) for amount in graph.amounts])
    values, positions = np.full(len(graph), fmpz(0), object), np.zeros(len(graph), np.intp)
    ends = (graph.end >= 0).nonzero()[0]
    values[ends] = _objects([fmpz(int(payoff * unit)) for payoff in payoffs])[graph.end[ends]]
    weights = _objects(list(map(fmpz, graph.weights)))
    # A value is over the denominator of its time, and is brought up to date when it is next read.
    scales, written = [fmpz(1)], np.zeros(len(graph), np.intp)
    for layer in graph.layers(graph.order(meter)[::-1], meter):
        scale, read = scales[-1], np.unique(layer.targets[layer.inner < 0])
        times, time_of = np.unique(written[read], return_inverse=True)
        values[read] *= _objects([scale // scales[time] for time in times.tolist()])[time_of]
        written[read] = len(scales) - 1
        meter.spend(len(layer.edges) * (2 + (scale.bit_length() >> 10)))
        gains = values[layer.targets]
        if graph.earns is not None:
            earning = graph.earns[layer.edges].nonzero()[0]
            gains[earning] += amounts[graph.earns[layer.edges[earning]]] * scale
        tops, bottoms, positions[layer.nodes] = solve_layer(graph, layer, gains, weights, meter)
        divisors, growth = set(bottoms), fmpz(1)
        for divisor in divisors:
            growth = growth.lcm(divisor)
        factors = {divisor: growth // divisor for divisor in divisors}
        values[layer.nodes] = tops * _objects(list(map(factors.__getitem__, bottoms)))
        scales.append(scale * growth)
        written[layer.nodes] = len(scales) - 1
        meter.keep(len(tops) * (48 + scales[-1].bit_length() // 8), 0)
    return Fraction(int(values[0]), int(scales[written[0]]) * unit), positions


def _objects(items: list[Any]) -> Array:
    return np.fromiter(items, object, len(items))


def solve_layer(
    graph: GameGraph, layer: Layer, gains: Array, weights: Array, meter: Meter, trapped: Any = None
) -> tuple[Array, list[int], Array]:
    """Each node's worth as a top, None if it may never end, and a bottom; and its best position.
    An edge `gains` what it earns, and the worth of its target if that is outside the layer, unless
    that is `trapped`."""
    chances, aim = graph.chance[layer.edges], graph.aim[layer.nodes]
    tops = np.add.reduceat(gains * weights[chances], layer.starts)
    totals = list(map(graph.totals.__getitem__, chances[layer.starts].tolist()))
    # A node that only leads out of the layer needs no equations.
    is_tangled = layer.inner >= 0 if trapped is None else (layer.inner >= 0) | trapped
    is_alone = ~np.logical_or.reduceat(is_tangled, layer.starts)
    positions, choosers = np.zeros(len(tops), np.intp), (is_alone & (aim != CHANCE)).nonzero()[0]
    if len(choosers):
        first, counts = layer.starts[choosers], layer.sizes[choosers]
        positions[choosers] = _best(gains[spans(first, counts)], counts, aim[choosers])
        tops[choosers] = gains[first + positions[choosers]]
    if is_alone.all():
        return tops, totals, positions
    sums, aims, starts = tops.tolist(), aim.tolist(), [*layer.starts.tolist(), len(chances)]
    stuck = set() if trapped is None else set(trapped.nonzero()[0].tolist())
    inside = (layer.inner >= 0).nonzero()[0]
    inner, cuts = layer.inner[inside].tolist(), inside.searchsorted(starts).tolist()
    inner_weights, inner_edges = weights[chances[inside]].tolist(), inside.tolist()
    changes = np.diff(graph.component[layer.nodes], prepend=-1, append=-1).nonzero()[0]
    for low, high in compress(pairwise(changes.tolist()), (~is_alone[changes[:-1]]).tolist()):
        nodes = []
        for at in range(low, high):
            edges, terms = range(starts[at], starts[at + 1]), range(cuts[at], cuts[at + 1])
            options: list[Equation | None]
            if aims[at] == CHANCE:
                total = totals[at]
                shares = [(inner[i] - low, fmpq(inner_weights[i], total)) for i in terms]
                is_stuck = stuck and not stuck.isdisjoint(edges)
                options = [None if is_stuck else (fmpq(sums[at]) / total, shares)]
            else:
                leads = {inner_edges[i]: [(inner[i] - low, _ONE)] for i in terms}
                options = [
                    None if e in stuck else (fmpq(gains[e]), leads.get(e, ())) for e in edges
                ]
            nodes.append(_Node(aims[at], options))
        meter.spend(10 * len(nodes))
        worths, positions[low:high] = _Component(nodes, meter).solved(not stuck)
        sums[low:high] = [None if worth is None else worth.p for worth in worths]
        totals[low:high] = [1 if worth is None else int(worth.q) for worth in worths]
    return _objects(sums), totals, positions


def _best(worths: Array, counts: Array, aims: Array) -> Array:
    """The position of the first best in each run of so many worths."""
    starts, is_least = counts.cumsum() - counts, (aims == LEAST).repeat(counts)
    worths[is_least] = -worths[is_least]
    best = (worths == np.maximum.reduceat(worths, starts).repeat(counts)).nonzero()[0]
    return best[best.searchsorted(starts)] - starts


class _Component:
    def __init__(self, nodes: list[_Node], meter: Meter) -> None:
        self.nodes, self.meter = nodes, meter
        self.policy = [0] * len(nodes)

    def solved(self, is_plain: bool) -> tuple[list[Any], list[int]]:
        nodes = self.nodes
        if is_plain and all(len(node.options) == 1 for node in nodes):
            if any(_leaves(node.options[0]) for node in nodes):
                return self._values(), self.policy
        self._drop_the_endless()
        seen = set()
        while True:
            values = self._values()
            worths = [[_worth(option, values) for option in node.options] for node in nodes]
            side = next((aim for aim in (LEAST, MOST) if self._improve(aim, worths, values)), None)
            if side is None:
                break
            if self._end(self._options(-side)) or tuple(self.policy) in seen:
                raise NoFiniteBest
            seen.add(tuple(self.policy))
        ties = [
            [at for at, worth in enumerate(row) if worth is not None and worth == value]
            for row, value in zip(worths, values, strict=True)
        ]
        self.policy = [row[0] if row else 0 for row in ties]
        self._end(ties)
        return values, self.policy

    def _options(self, aim: int | None = None) -> list[list[int]]:
        return [
            [at for at, option in enumerate(node.options) if option and aim in (None, node.aim)]
            for node in self.nodes
        ]

    def _drop_the_endless(self) -> None:
        """Leave only options after which the game is sure to end, and take such options."""
        while stuck := self._end(self._options()):
            has_dropped = False
            for at, node in enumerate(self.nodes):
                for position, option in enumerate(node.options):
                    if option and (at in stuck or any(to in stuck for to, _ in option[1])):
                        node.options[position], has_dropped = None, True
            if not has_dropped:
                return

    def _end(self, allowed: list[list[int]]) -> set[int]:
        """Switch to allowed options, only where the policy would never leave the component.
        Give the nodes that it still cannot leave."""
        nodes, policy = self.nodes, self.policy
        sources: dict[int, list[tuple[int, int]]] = {at: [] for at in range(-1, len(nodes))}
        for at, node in enumerate(nodes):
            for position in dict.fromkeys([*allowed[at], policy[at]]):
                if option := node.options[position]:
                    self.meter.spend(4 + len(option[1]))
                    for to in [to for to, _ in option[1]] + [-1] * _leaves(option):
                        sources[to].append((at, position))
        stuck, freed, switches = set(range(len(nodes))), [-1], list[tuple[int, int]]()
        while freed or switches:
            if not freed:
                at, position = switches.pop()
                if at in stuck:
                    policy[at] = position
                    stuck.remove(at)
                    freed.append(at)
                continue
            for at, position in reversed(sources[freed.pop()]):
                if at in stuck and position == policy[at]:
                    stuck.remove(at)
                    freed.append(at)
                elif at in stuck:
                    switches.append((at, position))
        return stuck

    def _improve(self, aim: int, worths: list[list[Any]], values: list[Any]) -> bool:
        before = self.policy[:]
        for at, (node, row) in enumerate(zip(self.nodes, worths, strict=True)):
            if node.aim == aim and values[at] is not None:
                best = (max if aim == MOST else min)(one for one in row if one is not None)
                if best != values[at]:
                    self.policy[at] = row.index(best)
        return self.policy != before

    def _values(self) -> list[Any]:
        taken = zip(self.nodes, self.policy, strict=True)
        return _solve([node.options[position] for node, position in taken], self.meter)


def _leaves(option: Equation | None) -> bool:
    return option is not None and sum([share for _, share in option[1]], _ZERO) != _ONE


def _worth(option: Equation | None, values: list[Any]) -> Any:
    if option is None:
        return None
    total, terms = option
    for to, share in terms:
        total += share * values[to]
    return total


def _solve(equations: list[Equation | None], meter: Meter) -> list[Any]:
    """Every cycle passes through one of a few *knots*. With each node written in terms of those,
    only they need a system of equations."""
    order, knots = _depth_first(equations)
    values: list[Any] = [None] * len(equations)
    forms: dict[int, tuple[Any, dict[int, Any]]] = {}
    for at, (constant, terms) in order if knots else ():
        form: dict[int, Any] = {}
        for to, share in terms:
            if to in knots:
                form[to] = form.get(to, _ZERO) + share
                continue
            more, inner = forms[to]
            constant += share * more
            for knot, factor in inner.items():
                form[knot] = form.get(knot, _ZERO) + share * factor
        meter.spend(3 * len(terms) * (1 + len(form)))
        forms[at] = constant, form
    if len(knots) == 1:
        (knot,) = knots
        values[knot] = forms[knot][0] / (_ONE - forms[knot][1][knot])
    elif knots:
        size, constants = len(knots), [forms[knot][0] for knot in knots]
        # FLINT cannot be interrupted, so the time that it will take is checked beforehand.
        bits = max(share.q.bit_length() for knot in knots for share in forms[knot][1].values())
        meter.afford(size**3 * (bits + 2) / 4e9 + size**2 * constants[0].height_bits() / 2e9)
        meter.expect(size, 40 * size)
        matrix = fmpq_mat(size, size)
        for knot, row in knots.items():
            matrix[row, row] = 1
            for other, share in forms[knot][1].items():
                matrix[row, knots[other]] -= share
        for knot, value in zip(
            knots, matrix.solve(fmpq_mat(size, 1, constants)).entries(), strict=True
        ):
            values[knot] = value
    for at, equation in order:
        if at not in knots:
            values[at] = _worth(equation, values)
    return values


def _depth_first(
    equations: list[Equation | None],
) -> tuple[list[tuple[int, Equation]], dict[int, int]]:
    """The nodes, each after those that it reads unless they are knots, and the knots, numbered."""
    order: list[tuple[int, Equation]] = []
    knots: dict[int, int] = {}
    is_open: dict[int, bool] = {}
    path: list[tuple[int, Iterator[tuple[int, Any]]]] = [(-1, enumerate(equations))]
    while path:
        for to, _ in path[-1][1]:
            if to not in is_open and (equation := equations[to]):
                is_open[to] = True
                path.append((to, iter(equation[1])))
                break
            if is_open.get(to):
                knots.setdefault(to, len(knots))
        else:
            at = path.pop()[0]
            is_open[at] = False
            if at >= 0 and (equation := equations[at]):
                order.append((at, equation))
    return order, knots
