"""The odds of a rule with `until`, as a Markov chain: a graph whose edges have chances.

Its nodes are the *states*, the values of whatever rounds change, and its *ends* are the outcomes.
If a round takes 1d2 from 2 hit points until none are left, state 2 leads to state 1 or to an end,
each half of the time. `_Explorer` finds the graph, and `absorption` the chance of each end.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, TypeVar

from houserule.dsl.core.dice import Failure
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, temps

from ..endless.ranges import Endless, Undecided, between
from ..polynomials import Spread
from ..tables import (
    LOST,
    Kernel,
    Pass,
    Row,
    Weights,
    WeightTable,
    add_into,
    merged,
    picker,
    reduced,
)
from .absorption import Graph, absorb, advance, components
from .clock import clock_of
from .totals import Gains, total_in, totalled

Nodes = dict[Row, int]
Explorer = TypeVar("Explorer", bound="_Explorer")

_NEVER_ENDS = Failure("This rule never ends.", "Its `until` can no longer come true.")
_ROUNDS_A_HORIZON = 8


def _stages(
    statements: list[Statement], state: Sequence[Temp], results: Sequence[Atom]
) -> list[list[Statement]]:
    """Cut a round where an old value of the state is no longer needed.

    If two fighters strike in turn, m and n blows then make m + n edges, instead of m * n.
    """
    stages = []
    while cut := _first_stage(statements, set(state), results):
        stage, statements = cut
        stages.append(stage)
        made = {*state, *(target for one in stage for target in one.targets)}
        state = [read for read in Block((), statements, results).reads() if read in made]
    return [*stages, statements]


def _first_stage(
    statements: list[Statement], state: set[Temp], results: Sequence[Atom]
) -> tuple[list[Statement], list[Statement]] | None:
    cones: dict[Temp, frozenset[Statement]] = {}  # the random statements behind each value
    meetings = []  # those behind each statement at which the dice meet the state
    for one in statements:
        cone = frozenset([one] * one.random).union(*(cones.get(read, ()) for read in one.reads))
        cones.update(dict.fromkeys(one.targets, cone))
        meetings += [cone] * any(read in state for read in one.reads)
    allowed: set[Statement] = set()
    for cone in sorted(filter(None, dict.fromkeys(meetings)), key=len):
        allowed |= cone
        now, later = [], []
        blocked: set[Temp] = set()
        for one in statements:
            if (one.random and one not in allowed) or not blocked.isdisjoint(one.reads):
                later.append(one)
                blocked.update(one.targets)
            else:
                now.append(one)
        if not state.issubset(Block((), later, results).reads()):
            if any(one.random for one in now) and any(one.random for one in later):
                return _put_off(now, later, state, results)
    return None


def _put_off(
    now: list[Statement], later: list[Statement], state: set[Temp], results: Sequence[Atom]
) -> tuple[list[Statement], list[Statement]]:
    """What follows from values that pass to the next stage anyway is worked out there, once for
    each state and not for each way of reaching it."""
    passing = set(Block((), later, results).reads())
    dropped = state - passing
    wanted: set[Temp] = set()
    staying = set()
    for one in now:
        if one.random or one.fails or not dropped.isdisjoint(one.reads):
            dropped.update(target for target in one.targets if target not in passing)
            staying.add(one)
    for one in reversed(now):
        if one in staying or not wanted.isdisjoint(one.targets):
            wanted.update(one.reads)
            staying.add(one)
    moved = [one for one in now if one not in staying]
    return [one for one in now if one in staying], moved + later


class Chain(Kernel):
    """`fuse` and `plan` are the planner's, for the statements of a round."""

    def __init__(
        self,
        context: Pass,
        statement: Statement,
        inputs: Sequence[Temp],
        fuse: Callable[[Pass, Block], list[Statement]],
        plan: Callable[..., Kernel],
    ) -> None:
        super().__init__(context, statement.site)
        body = statement.blocks[0]
        state, start = list(body.params), list(statement.args)
        done, *results = body.results
        following, outcome = results[: len(state)], results[len(state) :]
        statements = body.statements
        self.clock: list[bool] = []
        if (at := clock_of(statement)) is not None:
            # It stays out of the state. If it is asked for, the chain is stepped through.
            clock, first, advanced = state.pop(at), start.pop(at), following.pop(at)
            self.clock = [atom is clock for atom in outcome] if clock in outcome else []
            self.before_first = first.value - 1 if isinstance(first, Fixed) else 0
            statements = [one for one in statements if advanced not in one.targets]
            outcome = [atom for atom in outcome if atom is not clock]
        results = [done, *following, *outcome]
        raised = set() if self.clock else total_in(statements, state, [done, *following])
        statements = fuse(context, Block((), statements, results))
        # The places of a running total: in the state, and in what each stage gives.
        self.totals = [[at for at, one in enumerate(state) if one in raised]] if raised else []
        self.start, self.size = picker(start, inputs), len(state)
        self.mixable = set(temps(start)) - set(body.reads())
        self.stages: list[tuple[Kernel, Any]] = []
        stages, live = _stages(statements, state, results), state
        for index, stage in enumerate(stages):
            rest = [one for later in stages[index + 1 :] for one in later]
            after: Sequence[Atom] = results
            if rest:
                after = [temp for temp in Block((), rest, results).reads() if temp not in inputs]
            params = Block((), stage, after).reads()
            kernel = plan(context, params, stage, after)
            self.stages.append((kernel, picker(params, [*inputs, *live])))
            live = temps(after)
            if self.totals:
                self.totals.append([at for at, one in enumerate(after) if one in raised])

    def work_out(self, args: Row) -> WeightTable:
        return self.mixed({args: 1})

    def mixed(self, cases: Mapping[Row, int]) -> WeightTable:
        self.meter.site = self.site
        if self.totals:
            with suppress(_NotATotal):
                return self._totalled(cases)
            self.totals = []
        explorer, blocks, has_cycle = self._explored(_Explorer, cases)
        ends, total = (
            self._timed(explorer, blocks, has_cycle)
            if self.clock
            else absorb(explorer.graph, blocks, {0: 1}, self.meter)[:2]
        )
        weights: Weights = {}
        faults: Weights = {}
        for end, weight in ends.items():
            node, round = end if self.clock else (end, 0)
            is_fault, key = explorer.ends[~node] if node is not None else (True, self._never_ends())
            if self.clock and not is_fault:
                rest, round = iter(key), round + self.before_first
                key = tuple(round if is_clock else next(rest) for is_clock in self.clock)
            into = faults if is_fault else weights
            into[key] = into.get(key, 0) + weight
        return reduced(weights, total, faults)

    def _explored(
        self, explore: Callable[..., Explorer], cases: Mapping[Row, int]
    ) -> tuple[Explorer, list[list[int]], bool]:
        """With the graph's blocks, and whether it has a cycle."""
        horizon = self.context.horizon
        while True:
            explorer = explore(self, cases, horizon)
            blocks = components(explorer.graph, self.meter)
            has_cycle = any(len(b) > 1 or b[0] in explorer.graph.edges[b[0]] for b in blocks)
            if has_cycle or (True, LOST) in explorer.end_nodes or not explorer.has_cut:
                return explorer, blocks, has_cycle
            horizon *= 4  # with no cycle it ends, so nothing needs cutting

    def _totalled(self, cases: Mapping[Row, int]) -> WeightTable:
        explorer, blocks, has_cycle = self._explored(_GainExplorer, cases)
        if has_cycle or explorer.has_cut:
            raise _NotATotal
        order = [node for (node,) in blocks]
        spreads, total = totalled(explorer.graph, explorer.gains, order, self.meter)
        places = [at - 1 - self.size for at in self.totals[-1] if at > self.size]
        weights: Weights = {}
        faults: Weights = {}
        for node, spread in spreads.items():
            is_fault, key = explorer.ends[~node]
            if is_fault:
                faults[key] = sum(spread.values())
                continue
            self.meter.table = weights
            for gain, weight in self.meter.paced(spread.items(), 4):
                row = _raised(key, places, gain)
                weights[row] = weights.get(row, 0) + weight
        return reduced(weights, total, faults)

    def _never_ends(self) -> Any:
        return self.context.key_of(_NEVER_ENDS, self.site)

    def _timed(
        self, explorer: _Explorer, blocks: list[list[int]], has_cycle: bool
    ) -> tuple[Weights, int]:
        """Play round by round until little is left, then settle the rest with its mean round."""
        graph, meter, context = explorer.graph, self.meter, self.context
        outcome, total, _ = absorb(graph, blocks, {0: 1}, meter)
        if None in outcome:
            return {(end, 0): weight for end, weight in outcome.items()}, total
        mass, total, round, extra = graph.edges[0], graph.totals[0], 0, context.extra
        recorded: list[tuple[int, Weights, int]] = []
        epsilon, rows = context.epsilon, 0
        while mass and extra >= 0:
            round += 1
            for _ in self.stages:
                mass, ended, scale = advance(graph, mass, meter)
                total *= scale
                recorded.append((round, ended, scale))
                meter.hold(ended)
                rows += len(ended)
            meter.expect(rows, total.bit_length() // 7)
            is_little = sum(mass.values()) * epsilon.denominator <= total * epsilon.numerator
            extra -= has_cycle and (is_little or round >= _ROUNDS_A_HORIZON * context.horizon)
        rest, scale, visits = absorb(graph, blocks, mass, meter, explorer.rounds.values())
        spans, span_scale, _ = absorb(graph, blocks, visits, meter)
        ends: Weights = {}
        grown = scale
        for when, ended, growth in reversed(recorded):
            meter.spend(len(ended) * (1 + (total.bit_length() >> 10) ** 2))
            for node, weight in ended.items():
                ends[node, when] = ends.get((node, when), 0) + weight * grown
            grown *= growth
        for node, weight in rest.items():
            mean = round + Fraction(spans[node], span_scale * weight)
            ends[node, between(round + 1, inf, mean)] = weight
        return ends, total * scale


class _Explorer:
    """Finds every state that can be reached, round by round. Node 0 leads to those at the
    start, and an end is a negative node.

    Past the `horizon`, a number that outgrows all its earlier values is taken for endless.
    """

    def __init__(self, chain: Chain, cases: Mapping[Row, int], horizon: int) -> None:
        self.chain, self.context, self.meter = chain, chain.context, chain.meter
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


class _NotATotal(Exception):
    """It must be a part of the state after all."""


class _GainExplorer(_Explorer):
    """Its rows hold a running total of 0, and `gains` has what was taken from them."""

    def __init__(self, chain: Chain, cases: Mapping[Row, int], horizon: int) -> None:
        self.gains: Gains = {}
        super().__init__(chain, cases, horizon)

    def _link(
        self, step: int, node: int, weights: Weights, find: Callable[[Row], int], known: Nodes
    ) -> None:
        places, spreads = self.chain.totals[step], dict[Row, Spread]()
        if places[0:1] == []:
            raise _NotATotal
        for row, weight in self.meter.paced(weights.items(), 4):
            if any(type(row[at]) is not int for at in places):
                raise _NotATotal
            spreads.setdefault(_raised(row, places, -row[places[0]]), {})[row[places[0]]] = weight
        super()._link(
            step, node, {row: sum(own.values()) for row, own in spreads.items()}, find, known
        )
        gains = self.gains[node] = {}
        for row, spread in spreads.items():
            add_into(gains.setdefault(known[row], {}), spread, 1)
        self.meter.keep(100 * len(weights), 0)


def _raised(row: Row, places: Sequence[int], by: int) -> Row:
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
