"""Find the graph of a chain: every state that its rounds can reach, and the edges between them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, Protocol

from ..endless.ranges import Endless, Undecided, between
from ..polynomials import Spread
from ..tables import Kernel, Pass, Row, Weights, add_into, merged
from .absorption import Graph
from .totals import Gains

Nodes = dict[Row, int]


class Rounds(Protocol):
    """`size` is that of a state. Each stage has a kernel and what picks its inputs. `totals` has
    the places of a running total: in the state, and in what each stage gives."""

    context: Pass
    size: int
    stages: list[tuple[Kernel, Callable[[Row], Row]]]
    totals: list[list[int]]

    @property
    def start(self) -> Callable[[Row], Row]: ...


class Explorer:
    """Finds every state that can be reached, round by round. Node 0 leads to those at the
    start, and an end is a negative node.

    Past the `horizon`, a number that outgrows all its earlier values is taken for endless.
    """

    def __init__(self, chain: Rounds, cases: Mapping[Row, int], horizon: int) -> None:
        self.chain, self.context, self.meter = chain, chain.context, chain.context.meter
        self.graph = Graph([{}], [sum(cases.values())])
        self.ends: list[tuple[bool, Any]] = []
        self.end_nodes: dict[tuple[bool, Any], int] = {}
        self.nodes: list[dict[Row, int]] = [{} for _ in chain.stages]
        self.rounds = self.nodes[0]
        self.verdicts: dict[Row, int] = {}
        self.caps: list[int] | None = None
        self.has_cut = False
        self.unexplored: list[tuple[int, Row]] = []
        starts = merged((chain.start(args), weight) for args, weight in cases.items())
        self._link(0, 0, starts, lambda row: self._node(0, row), self.rounds)
        args = next(iter(cases))
        depth = 0
        while self.unexplored:
            depth += 1
            if depth == horizon:
                seen = zip(*self.rounds, strict=True)
                self.caps = [max(horizon, *map(_size, one)) + self.context.extra for one in seen]
            for stage in range(len(chain.stages)):
                self._explore(stage, args)

    def _node(self, stage: int, row: Row) -> int:
        graph = self.graph
        node = self.nodes[stage][row] = len(graph.edges)
        if node >= self.meter.limits.states:
            raise self.meter.passed("states")
        graph.edges.append({})
        graph.totals.append(1)
        self.unexplored.append((node, row))
        return node

    def _end(self, is_fault: bool, key: Any) -> int:
        if (is_fault, key) not in self.end_nodes:
            self.end_nodes[is_fault, key] = ~len(self.ends)
            self.ends.append((is_fault, key))
        return self.end_nodes[is_fault, key]

    def _explore(self, stage: int, args: Row) -> None:
        kernel, pick = self.chain.stages[stage]
        is_last = stage + 1 == len(self.nodes)
        known = self.verdicts if is_last else self.nodes[stage + 1]
        find = self._verdict if is_last else partial(self._node, stage + 1)
        states, self.unexplored = self.unexplored, []
        for node, state in states:
            weights, self.graph.totals[node], faults = kernel.table(pick(args + state))
            self._link(stage + 1, node, weights, find, known)
            edges = self.graph.edges[node]
            for key, weight in faults.items():
                target = self._end(True, key)
                edges[target] = edges.get(target, 0) + weight
            self.meter.keep(300 + 60 * len(edges), len(edges))

    def _link(
        self, step: int, node: int, weights: Weights, find: Callable[[Row], int], known: Nodes
    ) -> None:
        """Edges to rows, which are those at the start or after so many stages."""
        edges = self.graph.edges[node]
        for row, weight in weights.items():
            target = known.get(row)
            if target is None:
                target = find(row)
            edges[target] = edges.get(target, 0) + weight

    def _verdict(self, row: Row) -> int:
        size = self.chain.size
        if row[0]:
            target = self._end(False, row[1 + size :])
        else:
            try:
                state = self._bounded(row[1 : 1 + size])
                target = self.rounds[state] if state in self.rounds else self._node(0, state)
            except Undecided as undecided:
                target = self._end(True, self.context.key_of(undecided))
        self.verdicts[row] = target
        return target

    def _bounded(self, state: Row) -> Row:
        if self.caps is None:
            if Endless not in map(type, state):
                return state
            return tuple(between(v.low, v.high) if type(v) is Endless else v for v in state)
        return tuple(map(self._capped, state, self.caps))

    def _capped(self, value: Any, cap: int) -> Any:
        if type(value) is Endless:
            if value.low > cap or value.high < -cap:
                return self._capped(value.low if value.low > cap else value.high, cap)
            raise Undecided
        if _size(value) <= cap:
            return value
        self.has_cut = True
        if type(value) is not int:
            raise Undecided
        return between(cap + 1, inf) if value > 0 else between(-inf, -cap - 1)


class NotATotal(Exception):
    """It must be a part of the state after all."""


class GainExplorer(Explorer):
    """Its rows hold a running total of 0, and `gains` has what was taken from them."""

    def __init__(self, chain: Rounds, cases: Mapping[Row, int], horizon: int) -> None:
        self.gains: Gains = {}
        super().__init__(chain, cases, horizon)

    def _link(
        self, step: int, node: int, weights: Weights, find: Callable[[Row], int], known: Nodes
    ) -> None:
        places, spreads = self.chain.totals[step], dict[Row, Spread]()
        if not places:
            raise NotATotal
        for row, weight in self.meter.paced(weights.items(), 4):
            if any(type(row[at]) is not int for at in places):
                raise NotATotal
            spreads.setdefault(raised_by(row, places, -row[places[0]]), {})[row[places[0]]] = weight
        super()._link(
            step, node, {row: sum(own.values()) for row, own in spreads.items()}, find, known
        )
        gains = self.gains[node] = {}
        for row, spread in spreads.items():
            if (target := known[row]) >= 0 or not self.ends[~target][0]:
                add_into(gains.setdefault(target, {}), spread, 1)
        self.meter.keep(100 * len(weights), 0)


def raised_by(row: Row, places: Sequence[int], by: int) -> Row:
    values = list(row)
    for at in places:
        values[at] += by
    return tuple(values)


def _size(value: Any) -> int:
    if type(value) is tuple:
        return len(value) + sum(map(_size, value))
    if type(value) is Fraction:
        return max(abs(value.numerator), value.denominator)
    return abs(value) if type(value) is int else len(value) if type(value) is str else 0
