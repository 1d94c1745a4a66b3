"""Tables of what a stretch gives, which fill as lanes come to their rows.

What the stretch reads is a few arrays of small numbers, its *digits*, and a *frame*: all else, such
as the known values and what each code stands for. A frame has a table with a side for each digit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from ..graph import Fixed
from ..shapes import UNREACHED
from .distinct import distinct
from .kinds import (
    Array,
    Coded,
    Column,
    Gapped,
    Mask,
    Numbers,
    Patched,
    Slots,
    both,
    coded,
    numbers,
    taken,
    truths,
    width,
)
from .lanes import Lanes

Result = tuple[tuple[Any, ...], int]  # the targets, and the work that they took

_MOST_CELLS = 1 << 18
_MOST_KEPT = 1 << 20  # cells, in all of one stretch's tables
_FEW_RESULTS = 16  # whose numbers serve as codes
_MOST_ROWS = 1000  # that are worked out for one stretch


class _Reading:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.digits: list[tuple[Numbers, Mask]] = []  # each with the lanes in which it counts
        self.places: dict[tuple[int, int], int] = {}
        self.lists: list[Sequence[Any]] = []
        self.frame = tuple([self._frame(column, True) for column in columns])

    def _digit(self, digit: Numbers, present: Mask) -> int:
        places, key = self.places, (id(digit.array), id(present))
        if (place := places.get((key[0], id(True)), places.get(key))) is None:
            place = places[key] = len(self.digits)
            self.digits.append((digit, present))
        return place

    def _frame(self, column: Column, present: Mask) -> Any:
        if type(column) is Fixed:
            return type(column.value), column.value
        if type(column) is Numbers:
            return column.is_truth, self._digit(column, present)
        if type(column) is Coded:
            self.lists.append(column.values)
            return self._digit(column.codes, present)
        if type(column) is Gapped:
            flag = self._digit(truths(column.present), present)
            return Gapped, flag, self._frame(column.inner, both(present, column.present))
        if type(column) is Patched:
            return Patched, *column.changes, *[self._frame(one, present) for one in column.parts()]
        assert isinstance(column, Slots)
        flags = [
            (flag is True and -1) or self._digit(truths(flag), present) for flag in column.flags
        ]
        pairs = zip(column.items, column.flags, strict=True)
        return Slots, *flags, *[self._frame(item, both(present, flag)) for item, flag in pairs]


class _Table:
    """A cell has the number of its result, or 0 if no lane has come to it."""

    def __init__(self, reading: _Reading) -> None:
        self.lists = reading.lists
        self.lows = [digit.low for digit, _ in reading.digits]
        self.cells: Array = np.zeros(1, np.int8)
        self.sides = [1] * len(self.lows)

    def fits(self, reading: _Reading) -> bool:
        """Whether its codes mean the same, and it has room for the digits or can be given that."""
        for at, (old, new) in enumerate(zip(self.lists, reading.lists, strict=True)):
            if old is not new:
                if old[: len(new)] != new[: len(old)]:
                    return False
                self.lists[at] = max(new, old, key=len)
        spans = zip(reading.digits, self.lows, self.sides, strict=True)
        if all(low <= digit.low and digit.high < low + side for (digit, _), low, side in spans):
            return True
        lacking = [
            (max(0, low - digit.low), max(0, digit.high + 1 - low - side))
            for (digit, _), low, side in zip(reading.digits, self.lows, self.sides, strict=True)
        ]
        sides = [side + sum(ends) for side, ends in zip(self.sides, lacking, strict=True)]
        if prod(sides) > _MOST_CELLS:
            return False
        lows = [low - ends[0] for low, ends in zip(self.lows, lacking, strict=True)]
        cells = np.zeros(sides, self.cells.dtype)
        kept = [
            slice(ends[0], ends[0] + side) for ends, side in zip(lacking, self.sides, strict=True)
        ]
        cells[tuple(kept)] = self.cells.reshape(self.sides)
        self.cells, self.lows, self.sides = cells.ravel(), lows, sides
        return True

    def keys(self, reading: _Reading) -> Numbers:
        dtype, keys = width(0, len(self.cells)), None
        for (digit, present), low, side in zip(reading.digits, self.lows, self.sides, strict=True):
            part = digit.shifted(-low).cast(dtype)
            if present is not True:
                part = part * present
            if keys is not None:
                keys = keys * dtype.type(side)
                keys += part
            else:
                keys = part
        return Numbers(keys, 0, len(self.cells) - 1)


class Lookup:
    """Results keep their numbers, and their values their codes, so later tables stay of use."""

    def __init__(
        self, work_out: Callable[[Sequence[tuple[Any, ...]], Lanes], list[Result]]
    ) -> None:
        self.work_out = work_out
        self.tables: dict[Any, _Table] = {}
        self.results: dict[Result, int] = {}
        self.targets: list[_Target] = []
        self.work: Array = np.zeros(0, np.int64)
        self.most_work = self.rows = 0

    def __call__(self, reads: Sequence[Column], lanes: Lanes) -> list[Column] | None:
        """None if there are too many rows."""
        reading = _Reading(reads)
        if not reading.digits:
            ((row, work),) = self.work_out(distinct(reads, 1)[1], lanes)
            lanes.charge("work", work)
            return list(map(Fixed, row))
        if not (table := self._table(reading)):
            return None
        keys = table.keys(reading)
        found = keys.look_up(table.cells)
        if not found.min() and len(new := both(lanes.live, found == 0).nonzero()[0]):
            if not self._fill(table, keys.array.take(new), taken(reads, new), lanes):
                return None
            found = keys.look_up(table.cells)
        numbered = Numbers(found, 0, len(self.results))
        if self.most_work:
            lanes.charge("work", self.most_work, lambda: numbered.look_up(self.work))
        return [target.column(numbered) for target in self.targets]

    def _table(self, reading: _Reading) -> _Table | None:
        table = self.tables.get(reading.frame)
        if table and table.fits(reading):
            return table
        table = _Table(reading)
        if len(reading.digits) > 18 or not table.fits(reading):
            return None
        if sum(256 + len(one.cells) for one in self.tables.values()) > _MOST_KEPT:
            self.tables.clear()
        self.tables[reading.frame] = table
        return table

    def _fill(self, table: _Table, keys: Array, reads: list[Column], lanes: Lanes) -> bool:
        codes, rows = distinct(reads, len(keys))
        self.rows += len(rows)
        if self.rows > _MOST_ROWS:
            return False
        results, before = self.results, len(self.results)
        found = [results.setdefault(one, len(results) + 1) for one in self.work_out(rows, lanes)]
        table.cells = table.cells.astype(width(0, len(results)), copy=False)
        table.cells[keys] = codes.look_up(np.array(found, table.cells.dtype))
        if new := list(results)[before:]:
            targets, work = zip(*new[: not before], *new, strict=True)  # 0 stands for the first
            self.work = np.append(self.work, work)
            self.most_work = max(self.most_work, *work)
            self.targets = self.targets or [_Target() for _ in targets[0]]
            for target, values in zip(self.targets, zip(*targets, strict=True), strict=True):
                target.extend(values)
        return True


class _Target:
    """What one target is in each result."""

    def __init__(self) -> None:
        self.book: dict[Any, int] = {}
        self.values: list[Any] = []
        self.codes: list[int] = []
        self.every: list[Any] = []
        self.table: Column = UNREACHED  # with a lane for each result

    def column(self, results: Numbers) -> Column:
        table = self.table
        if type(table) is Numbers:
            return Numbers(results.look_up(table.array), table.low, table.high)
        if type(table) is not Coded:
            return table
        if len(self.every) <= _FEW_RESULTS:
            return Coded(results, self.every)
        return Coded(Numbers(results.look_up(table.codes.array), 0, table.codes.high), table.values)

    def extend(self, values: Sequence[Any]) -> None:
        self.every = [*self.every, *values]
        book = self.book
        self.codes += [book.setdefault(value, len(book)) for value in values]
        if len(book) > len(self.values):
            self.values = list(book)
        codes = np.array(self.codes, width(0, len(book)))
        column = coded(Numbers(codes, 0, len(book) - 1), self.values)
        is_plain = type(column) is Coded and None not in book
        self.table = (is_plain and numbers(column)) or column
