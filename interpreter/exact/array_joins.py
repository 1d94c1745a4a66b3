"""Hand a join's rows to arrays where they are very many, or are all the rolls of a pool."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from math import prod
from typing import TYPE_CHECKING

from ..dsl.core.nodes import Site
from ..ir.graph import Statement, Temp, everything_in
from .endless.ranges import has_endless
from .kernels import Join, Piece
from .tables import Kernel, Pass, Row, Weights, WeightTable, reduced

if TYPE_CHECKING:
    from .lots.crossing import Crossing, Lot

_FEW_ROWS = 500
_SECONDS_A_ROW, _SECONDS_A_STATEMENT = 6e-7, 6e-8  # in plain Python
_LEAST_CROSSING = 8  # rows for each that is laid out in columns
_LEAST_GAIN = 3
_LEAST_A_LANE = 1e-8  # seconds, in arrays


class Dealt(Kernel):
    """Every roll of the `Deal` that it is given. The rows are left for a join to list."""

    def work_out(self, args: Row) -> WeightTable:
        return WeightTable({}, args[0].total)


class ArrayJoin(Join):
    """`dealt` has the lists whose every roll it goes through."""

    dealt: set[Temp]
    pieces: list[Piece]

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
        self.pieces, earlier = [], list[Statement]()
        for source in sources:
            # Rolls that are handed on whole are too many for a table, so they are listed here.
            if isinstance(inner := source.kernel, ArrayJoin) and inner.dealt & {*source.outputs}:
                self.pieces += inner.pieces
                earlier += inner.block.statements
            else:
                self.pieces.append(source)
        if draw and not sources:
            self.pieces, draw = [draw], None
        super().__init__(context, site, inputs, self.pieces, draw, [*earlier, *pure], outputs)
        self.dealt = {t for one in self.pieces if type(one.kernel) is Dealt for t in one.outputs}
        for one in self.block.statements if self.dealt else ():
            if one.op in ("sort", "reverse") and self.dealt.issuperset(one.reads):
                self.dealt.update(one.targets)

    def joined(
        self, args: Row, tables: list[WeightTable], total: int, faults: Weights
    ) -> WeightTable:
        if not (self.dealt or self._is_worth_it(args, tables)):
            return super().joined(args, tables, total, faults)
        if sum(faults.values()) == total:
            return WeightTable({}, total, faults)
        # Before NumPy is imported, which a hopeless listing need not pay for.
        pairs = zip(self.sources, tables, strict=True)
        sizes = (
            pick(args)[0].most_rolls if type(kernel) is Dealt else len(table.weights)
            for (kernel, pick), table in pairs
        )
        self.meter.afford(min(prod(sizes), 1 << 64) * _LEAST_A_LANE)
        weights = self._crossing.weights(args, self._lots(args, tables), total, faults)
        return reduced(weights, total, faults)

    def _is_worth_it(self, args: Row, tables: list[WeightTable]) -> bool:
        sizes = [len(table.weights) for table in tables]
        if self.draw or (rows := min(prod(sizes), 1 << 64)) <= _FEW_ROWS:
            return False
        ops = [one.op for one in everything_in(self.block.statements)]
        if rows < _LEAST_CROSSING * sum(sizes) and "each" not in ops:
            return False
        seconds = rows * (
            _SECONDS_A_ROW + (len(ops) + 20 * ops.count("each")) * _SECONDS_A_STATEMENT
        )
        if seconds < _LEAST_GAIN * self.meter.seconds_to_arrays():
            return False
        every = chain([args], *(table.weights for table in tables))
        return not (self.context.overrides and any(map(has_endless, every)))

    @cached_property
    def _crossing(self) -> Crossing:
        from .lots.crossing import Crossing

        return Crossing(self.context, self.block, lambda *row: self.finish(*row))

    def _lots(self, args: Row, tables: list[WeightTable]) -> list[Lot]:
        from .lots.crossing import Listed
        from .lots.rolls import Rolls

        return [
            Rolls(pick(args)[0], self.meter) if type(kernel) is Dealt else Listed(table.weights)
            for (kernel, pick), table in zip(self.sources, tables, strict=True)
        ]
