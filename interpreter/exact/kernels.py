"""The ways in which tables combine: side by side, one after another, or one of several.

A kernel's *sources* are independent tables, so weights multiply. A *draw* is a roll that depends on
them, and *pure* statements roll nothing. `(1d4)d6 > 9` is a `Join` whose source is the d4, whose
draw is the sum of that many d6, and whose pure statement is the test.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import starmap
from math import lcm, prod
from typing import Any, NamedTuple

from ..dsl.core.dice import Failure
from ..dsl.core.nodes import Site
from ..ir.graph import Atom, Block, Statement, Temp
from ..runtime.primitives import PRIMITIVES
from .endless.ranges import Undecided
from .polynomials import convolved
from .tables import (
    Kernel,
    Pass,
    Row,
    Weights,
    WeightTable,
    add_into,
    gathered,
    merged,
    picker,
    reduced,
)

_FEW_ROWS = 500


class Piece(NamedTuple):
    """A kernel, with the temporaries that it takes and gives."""

    kernel: Kernel
    inputs: Sequence[Temp]
    outputs: Sequence[Temp]


class _Independent(Kernel):
    def __init__(
        self, context: Pass, site: Site | None, inputs: Sequence[Temp], sources: Sequence[Piece]
    ) -> None:
        super().__init__(context, site)
        self.sources = [(source.kernel, picker(source.inputs, inputs)) for source in sources]
        self.columns = [*inputs, *(temp for source in sources for temp in source.outputs)]

    def tables(self, args: Row) -> tuple[list[WeightTable], int, Weights]:
        """The sources' tables, with the total and the faults of their product."""
        if len(self.sources) == 1:
            ((kernel, pick),) = self.sources
            only = kernel.table(pick(args))
            return [only], only.total, {**only.faults}
        tables = [kernel.table(pick(args)) for kernel, pick in self.sources]
        total = alive = 1
        faults: Weights = {}
        for table in tables:
            if faults:
                faults = {key: weight * table.total for key, weight in faults.items()}
            if table.faults:
                add_into(faults, table.faults, alive)
            alive *= table.total - sum(table.faults.values())
            total *= table.total
        return tables, total, faults

    def rows(self, args: Row, tables: list[WeightTable]) -> list[tuple[Row, int]]:
        """Every combination of the tables' rows, each after `args`."""
        rows = [(args, 1)]
        for table in tables:
            if len(rows) > 1:
                self.meter.expect(
                    len(rows) * len(table.weights), 200 + table.total.bit_length() // 4
                )
            rows = [(row + more, w * v) for row, w in rows for more, v in table.weights.items()]
        return rows


class Join(_Independent):
    """Independent tables, then a draw that depends on them, then pure statements."""

    def __init__(
        self,
        context: Pass,
        site: Site | None,
        inputs: Sequence[Temp],
        sources: Sequence[Piece],
        draw: Piece | None,
        pure: Sequence[Statement],
        outputs: Sequence[Temp],
    ) -> None:
        super().__init__(context, site, inputs, sources)
        self.draw = draw and (draw.kernel, picker(draw.inputs, self.columns))
        columns = [*self.columns, *(draw.outputs if draw else ())]
        self.unmixed = None
        if draw and draw.kernel.mixable:
            used = {*inputs, *outputs, *(read for statement in pure for read in statement.reads)}
            apart = [one for one in self.columns if one in used or one not in draw.kernel.mixable]
            self.unmixed = picker(apart, self.columns) if apart != self.columns else None
        self.block = Block(columns, pure, outputs)

    @cached_property
    def finish(self) -> Callable[..., Row]:
        if self.block.statements:
            return self.context.compile(self.block)
        pick = picker(self.block.results, self.block.params)
        return lambda *row: pick(row)

    def work_out(self, args: Row) -> WeightTable:
        return self.joined(args, *self.tables(args))

    def joined(
        self, args: Row, tables: list[WeightTable], total: int, faults: Weights
    ) -> WeightTable:
        meter = self.meter
        if len(tables) == 1 and not self.draw and len(only := tables[0].weights) <= _FEW_ROWS:
            try:
                meter.spend(len(only) * (2 + (total.bit_length() >> 9)))
                results = starmap(partial(self.finish, *args), only)
                return reduced(merged(zip(results, only.values(), strict=True)), total, faults)
            except (Failure, Undecided):
                pass  # the general way counts each row that fails
        if self.draw:
            kernel, pick = self.draw
            rows, follows = self._drawn(kernel, pick, self.rows(args, tables))
            scale = lcm(*{table.total for table in follows})
            total, faults = total * scale, {key: weight * scale for key, weight in faults.items()}
            rows = [(r, w * (scale // t.total)) for (r, w), t in zip(rows, follows, strict=True)]
        else:
            rows = self.rows(args, tables[:-1])
            follows = [WeightTable(tables[-1].weights, 1)] * len(rows)
        if len(rows) > 1:
            meter.expect(sum([len(table.weights) for table in follows]) // 8)
        weights: Weights = {}
        finish, get, cost = self.finish, weights.get, 2 + (total.bit_length() >> 9)
        for (row, weight), follow in zip(rows, follows, strict=True):
            meter.table = weights
            if follow.faults:
                add_into(faults, follow.faults, weight)
            for more, share in meter.paced(follow.weights.items(), cost):
                try:
                    result = finish(*(row + more))
                except (Failure, Undecided) as error:
                    key = self.context.key_of(error)
                    faults[key] = faults.get(key, 0) + weight * share
                else:
                    weights[result] = get(result, 0) + weight * share
        return reduced(weights, total, faults)

    def _drawn(
        self, kernel: Kernel, pick: Callable[[Row], Row], rows: list[tuple[Row, int]]
    ) -> tuple[list[tuple[Row, int]], list[WeightTable]]:
        """Rows that differ only in where a fight starts share one pass through it."""
        if self.unmixed is None:
            return rows, kernel.tables_for([pick(row) for row, _ in rows])
        alike: dict[Row, tuple[Row, Weights]] = {}
        for row, weight in rows:
            alike.setdefault(self.unmixed(row), (row, {}))[1][pick(row)] = weight
        shared = [(row, sum(cases.values())) for row, cases in alike.values()]
        return shared, gathered((kernel.mixed(cases) for _, cases in alike.values()), self.meter)


class Arithmetic(_Independent):
    """The sum, difference or comparison of two independent numbers, by one convolution."""

    def __init__(
        self, context: Pass, inputs: Sequence[Temp], sources: Sequence[Piece], statement: Statement
    ) -> None:
        self.is_swapped = statement.args[0] not in sources[0].outputs
        super().__init__(context, statement.site, inputs, sources)
        self.op, self.function = statement.op, PRIMITIVES[statement.op].function

    def work_out(self, args: Row) -> WeightTable:
        tables, total, faults = self.tables(args)
        left, right = (table.weights for table in (tables[::-1] if self.is_swapped else tables))
        ours, theirs = (
            {v: w for (v,), w in side.items() if type(v) is int} for side in (left, right)
        )
        sign = 1 if self.op == "add" else -1
        sums = convolved(ours, {sign * v: w for v, w in theirs.items()}, self.meter)
        if self.op in ("add", "sub"):
            weights = {(value,): weight for value, weight in sums.items()}
        else:
            weights = merged(((self.function(gap, 0),), weight) for gap, weight in sums.items())
        others = [(row, weight) for row, weight in right.items() if type(row[0]) is not int]
        self.meter.expect(((len(left) - len(ours)) * len(right) + len(ours) * len(others)) // 8)
        for (value,), weight in left.items():
            partners = others if type(value) is int else right.items()
            self.meter.spend(8 * len(partners))
            for (other,), share in partners:
                try:
                    row = (self.function(value, other),)
                    weights[row] = weights.get(row, 0) + weight * share
                except Undecided as undecided:
                    add_into(faults, {self.context.key_of(undecided): share}, weight)
        return reduced(weights, total, faults)


class BlockKernel(_Independent):
    """A block: what follows from its parameters alone, then its independent clusters.

    `footholds` are clusters nested in those, innermost first. Asked in that order, each finds the
    one below it remembered, so a long chain of steps takes no more stack than a short one.
    """

    def __init__(
        self,
        context: Pass,
        params: Sequence[Temp],
        prefix: Sequence[Statement],
        calls: Sequence[Piece],
        results: Sequence[Atom],
        footholds: Sequence[Piece],
    ) -> None:
        made = [target for statement in prefix for target in statement.targets]
        needed = {*results, *(temp for call in calls for temp in call.inputs)}
        inputs = [temp for temp in (*params, *made) if temp in needed] if prefix else params
        super().__init__(context, None, inputs, calls)
        self.prefix = context.compile(Block(params, prefix, inputs)) if prefix else None
        self.is_passed_on = len(calls) == 1 and list(calls[0].outputs) == list(results)
        self.result = picker(results, self.columns)
        self.footholds = [(call.kernel, picker(call.inputs, inputs)) for call in footholds]

    def work_out(self, args: Row) -> WeightTable:
        if self.prefix:
            args = self.prefix(*args)
        for kernel, pick in self.footholds:
            kernel.table(pick(args))
        if self.is_passed_on:
            kernel, pick = self.sources[0]
            return kernel.table(pick(args))
        tables, total, faults = self.tables(args)
        result = self.result
        return WeightTable(
            {result(row): weight for row, weight in self.rows(args, tables)}, total, faults
        )


class Branches(Kernel):
    def __init__(
        self, context: Pass, statement: Statement, inputs: Sequence[Temp], arms: Sequence[Piece]
    ) -> None:
        super().__init__(context, statement.site)
        self.selector = picker(statement.args, inputs)
        self.arms = [(arm.kernel, picker(arm.inputs, inputs)) for arm in arms]

    def work_out(self, args: Row) -> WeightTable:
        kernel, pick = self.arms[self.selector(args)[0]]
        return kernel.table(pick(args))


class Sequenced(Kernel):
    """Rolls or draws whose order is read, so that every sequence must be listed."""

    def __init__(
        self, context: Pass, statement: Statement, inputs: Sequence[Temp], body: Piece | None
    ) -> None:
        super().__init__(context, statement.site)
        self.args, self.width = picker(statement.args, inputs), len(statement.targets)
        params = statement.blocks[0].params if body else ()
        self.body = body and (body.kernel, picker(body.inputs, [*inputs, *params]))

    def work_out(self, args: Row) -> WeightTable:
        if self.body is None:
            return self._drawn(*self.args(args))
        kernel, pick = self.body
        weights: Weights = {((),) * self.width: 1}
        faults: Weights = {}
        total = 1
        for items in zip(*self.args(args), strict=True):
            table = kernel.table(pick(args + items))
            self.meter.expect(len(weights) * len(table.weights))
            faults = {key: weight * table.total for key, weight in faults.items()}
            add_into(faults, table.faults, sum(weights.values()))
            total *= table.total
            longer: Weights = {}
            for lists, weight in weights.items():
                self.meter.table = longer
                self.meter.spend(len(table.weights) * (4 + sum(map(len, lists)) // 8))
                for (keep, *values), share in table.weights.items():
                    row = (
                        tuple([(*a, v) for a, v in zip(lists, values, strict=True)])
                        if keep
                        else lists
                    )
                    longer[row] = longer.get(row, 0) + weight * share
            weights = longer
        return reduced(weights, total, faults)

    def _drawn(self, items: tuple[Any, ...], count: int) -> WeightTable:
        deck = Counter(items)
        hands: Weights = {(): 1}
        for _ in range(count):
            self.meter.expect(len(hands) * len(deck), 150 + 8 * count)
            self.meter.spend(len(hands) * len(deck) * (1 + count // 8))
            hands = {
                (*hand, card): weight * left
                for hand, weight in hands.items()
                for card, copies in deck.items()
                if (left := copies - hand.count(card))
            }
        total = prod(range(len(items), len(items) - count, -1))
        return reduced({(hand,): weight for hand, weight in hands.items()}, total)
