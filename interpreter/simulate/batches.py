"""Play a chunk of trials at once, as columns."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..dsl.source.limits import Limits
from ..exact.plan.shuffles import is_order_unread
from ..ir.columns import Coded, Column, Evaluator, Numbers, for_columns, numbers
from ..ir.columns.distinct import counted
from ..ir.columns.kinds import Array, Slots, coded, settled, width
from ..ir.columns.lanes import FORMS, Lanes
from ..ir.graph import Block, Fixed, users
from ..runtime.run import Run
from .counting import Table
from .dice import DICE_FORMS
from .parts import replace_parts
from .randomness import Randomness

_MOST_FIELDS = 4
_FEW_ROWS = 48  # of which a byte settles most


class _Cells:
    """A random word of so many `octets` names a cell, and each row has as many cells as its chance
    fills. A word that names another cell is settled by what is left of the chances."""

    def __init__(self, chances: Array, fields: Sequence[Array], octets: int) -> None:
        self.octets, self.fields, cells = octets, fields, 1 << 8 * octets
        shares, rest = np.divmod(chances * cells, 1)
        self.filled, self.rest = min(cells, int(shares.sum())), rest.cumsum()
        self.has_rest = self.filled < cells
        self.cells = [np.resize(field.repeat(shares.astype(np.intp)), cells) for field in fields]
        self.finer = _Cells(rest / rest.sum(), fields, 2) if self.has_rest and octets == 1 else None

    def draw(self, chance: Randomness, size: int) -> list[Array]:
        words = Numbers(chance.words(size, self.octets), 0, len(self.cells[0]) - 1)
        drawn = list(map(words.look_up, self.cells))
        if self.has_rest and len(unsettled := (words.array >= self.filled).nonzero()[0]):
            for field, more in zip(drawn, self._settled(chance, len(unsettled)), strict=True):
                field[unsettled] = more
        return drawn

    def _settled(self, chance: Randomness, size: int) -> list[Array]:
        if self.finer:
            return self.finer.draw(chance, size)
        rows = self.rest.searchsorted(chance.fractions(size) * self.rest[-1], "right")
        return [field.take(rows, mode="clip") for field in self.fields]


class _Draw:
    """Draws rows of a table."""

    def __init__(self, table: Table) -> None:
        self.rows = [row for row, _ in table]
        chances = np.array([float(chance) for _, chance in table])
        self.bounds = chances.cumsum().tolist()
        codes = Numbers(np.arange(len(table), dtype=width(0, len(table))), 0, len(table) - 1)
        self.fields = list(zip(*self.rows, strict=True))
        # The cells hold each field if all are numbers, and otherwise the row's code.
        plain = [numbers(Coded(codes, field)) for field in self.fields if None not in field]
        held = [one for one in plain if one and one.array.ndim]
        self.is_plain = len(held) == len(self.fields) <= _MOST_FIELDS
        self.held = held if self.is_plain else [codes]
        arrays = [one.array for one in self.held]
        self.cells = _Cells(chances, arrays, 1 + (len(table) > _FEW_ROWS))

    def __call__(self, run: Run) -> Any:
        return self.rows[min(len(self.rows) - 1, bisect_right(self.bounds, run.random()))]

    def column(self, chance: Randomness, size: int) -> Column:
        pairs = zip(self.cells.draw(chance, size), self.held, strict=True)
        drawn = [Numbers(array, one.low, one.high) for array, one in pairs]
        if self.is_plain:
            return Slots(list(map(settled, drawn)))
        return Slots([coded(drawn[0], field) for field in self.fields])


def _sample(lanes: Lanes, draw: Fixed, dice: Fixed) -> Column:
    lanes.charge("dice", dice.value)
    return draw.value.column(lanes.batch.chance, lanes.size)  # type: ignore[no-any-return]


def _skip_sorting(block: Block) -> None:
    """Of rolls whose order nothing reads. What has no array form gains by it, in fewer rows."""
    uses = users(block)
    rolls = {one.targets[0] for one in block.statements if one.op == "roll"}
    for one in block.statements:
        for inner in one.blocks:
            _skip_sorting(inner)
        if one.op == "sort" and one.args[0] in rolls and is_order_unread(one.targets, uses):
            if all(use.blocks or use.op in FORMS for use in uses[one.targets[0]]):
                one.op = "same"


class Batches:
    """Takes over the block, with the `tables` that `parts.counted` found for it."""

    def __init__(self, block: Block, limits: Limits, tables: Mapping[int, Table]) -> None:
        replace_parts(block, {number: _Draw(table) for number, table in tables.items()})
        _skip_sorting(block)
        self.evaluator = Evaluator(for_columns(block), limits, {**DICE_FORMS, "sample": _sample})

    def count(self, seed: str, trials: int, check: Callable[[], None]) -> Counter[Any]:
        results = self.evaluator.run([], trials, partial(Randomness, seed), check)
        counts: Counter[Any] = Counter()
        for row, count in counted(results, trials):
            counts[row] += count
        return counts
