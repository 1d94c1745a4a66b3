"""The odds of a rule with `until`, as a Markov chain: a graph whose edges have chances.

Its nodes are the *states*, the values of whatever rounds change, and its *ends* are the outcomes.
If a round takes 1d2 from 2 hit points until none are left, state 2 leads to state 1 or to an end,
each half of the time. `exploring` finds the graph, and `absorption` the chance of each end.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import Any, TypeVar

from houserule.dsl.core.dice import Failure
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, temps

from ..endless.ranges import between
from ..tables import (
    LOST,
    Kernel,
    Pass,
    Row,
    Weights,
    WeightTable,
    picker,
    reduced,
)
from .absorption import absorb, advance, components
from .clock import clock_of
from .exploring import Explorer, GainExplorer, NotATotal, raised_by
from .stages import stages_of
from .totals import total_in, totalled

Some = TypeVar("Some", bound=Explorer)

_NEVER_ENDS = Failure("This rule never ends.", "Its `until` can no longer come true.")
_ROUNDS_A_HORIZON = 8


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
        self.totals = [[at for at, one in enumerate(state) if one in raised]] if raised else []
        self.start, self.size = picker(start, inputs), len(state)
        self.mixable = set(temps(start)) - set(body.reads())
        self.stages: list[tuple[Kernel, Callable[[Row], Row]]] = []
        stages, live = stages_of(statements, state, results), state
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
            with suppress(NotATotal):
                return self._totalled(cases)
            self.totals = []
        explorer, blocks, has_cycle = self._explored(Explorer, cases)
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
        self, explore: Callable[..., Some], cases: Mapping[Row, int]
    ) -> tuple[Some, list[list[int]], bool]:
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
        explorer, blocks, has_cycle = self._explored(GainExplorer, cases)
        if has_cycle or explorer.has_cut:
            raise NotATotal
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
                row = raised_by(key, places, gain)
                weights[row] = weights.get(row, 0) + weight
        return reduced(weights, total, faults)

    def _never_ends(self) -> Any:
        return self.context.key_of(_NEVER_ENDS, self.site)

    def _timed(
        self, explorer: Explorer, blocks: list[list[int]], has_cycle: bool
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
