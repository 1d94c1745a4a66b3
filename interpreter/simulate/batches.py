"""Play a chunk of trials at once, as columns."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..dsl.source.limits import Limits
from ..ir.columns import Coded, Column, Evaluator, Numbers, for_columns, numbers
from ..ir.columns.distinct import counted
from ..ir.columns.kinds import Slots, coded, settled, width
from ..ir.columns.lanes import Lanes
from ..ir.graph import Block, Fixed
from ..runtime.run import Run
from .counting import Table
from .dice import DICE_FORMS
from .parts import replace_parts
from .randomness import Randomness

_CELLS = 1 << 16
_MOST_FIELDS = 4


class _Draw:
    """Draws rows of a table. Each row has as many of the 65,536 cells as its chance fills. A word
    that names one of the few other cells is settled by what is left of the chances."""

    def __init__(self, table: Table) -> None:
        self.rows = [row for row, _ in table]
        chances = np.array([float(chance) for _, chance in table])
        self.bounds = chances.cumsum().tolist()
        shares, rest = np.divmod(chances * _CELLS, 1)
        self.filled, self.rest = min(_CELLS, int(shares.sum())), rest.cumsum()
        codes = Numbers(np.arange(len(table), dtype=width(0, len(table))), 0, len(table) - 1)
        self.fields = list(zip(*self.rows, strict=True))
        # The cells hold each field if all are numbers, and otherwise the row's code.
        plain = [numbers(Coded(codes, field)) for field in self.fields if None not in field]
        held = [one for one in plain if one and one.array.ndim]
        self.is_plain = len(held) == len(self.fields) <= _MOST_FIELDS
        self.held = held if self.is_plain else [codes]
        self.cells = [
            np.resize(one.array.repeat(shares.astype(np.intp)), _CELLS) for one in self.held
        ]

    def __call__(self, run: Run) -> Any:
        return self.rows[min(len(self.rows) - 1, bisect_right(self.bounds, run.random()))]

    def column(self, chance: Randomness, size: int) -> Column:
        words = chance.words(size, 2)
        unsettled = (words >= self.filled).nonzero()[0] if self.filled < _CELLS else np.arange(0)
        rows = self.rest.searchsorted(chance.fractions(len(unsettled)) * self.rest[-1], "right")
        index, drawn = words.astype(np.intp), []
        for one, cells in zip(self.held, self.cells, strict=True):
            found = cells.take(index)
            found[unsettled] = one.array.take(rows, mode="clip")
            drawn.append(Numbers(found, one.low, one.high))
        if self.is_plain:
            return Slots(list(map(settled, drawn)))
        return Slots([coded(drawn[0], field) for field in self.fields])


def _sample(lanes: Lanes, draw: Fixed, dice: Fixed) -> Column:
    lanes.charge("dice", dice.value)
    return draw.value.column(lanes.batch.chance, lanes.size)  # type: ignore[no-any-return]


class Batches:
    """Takes over the block, with the `tables` that `parts.counted` found for it."""

    def __init__(self, block: Block, limits: Limits, tables: Mapping[int, Table]) -> None:
        replace_parts(block, {number: _Draw(table) for number, table in tables.items()})
        self.evaluator = Evaluator(for_columns(block), limits, {**DICE_FORMS, "sample": _sample})

    def count(self, seed: str, trials: int, check: Callable[[], None]) -> Counter[Any]:
        results = self.evaluator.run([], trials, partial(Randomness, seed), check)
        counts: Counter[Any] = Counter()
        for row, count in counted(results, trials):
            counts[row] += count
        return counts
