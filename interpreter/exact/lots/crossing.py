"""Run pure statements on every combination of some lots' rows, and add up the results' weights."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple, Protocol

import numpy as np

from houserule.dsl.core.dice import Failure
from houserule.ir.columns import Column, Evaluator, column_of, distinct, numbers
from houserule.ir.columns.kinds import Array, Coded, Slots, moved, rows_of, slots
from houserule.ir.graph import Block, Fixed, everything_in
from houserule.runtime.run import Fault, Spent

from ..tables import Pass, Row, Weights, add_into

_FIRST_LANES, _MOST_LANES, _MOST_CELLS = 1 << 11, 1 << 18, 1 << 23
_MOST_KEPT = 1 << 16  # rows
_FEW_VALUES = 200
_WORK_A_CHECK, _MOST_PLAIN_WORK = 1_000, 500_000
_BRISK = 0.02  # seconds for one part
_LUCKIEST = 0.6  # share of the time that a pace foretells


class Part(NamedTuple):
    columns: list[Column]
    weights: Array


class Lot(Protocol):
    """It has no more rows than `size`, each of about `cells` numbers. It has `held` some bytes."""

    size: int
    cells: int
    held: int

    def parts(self, lanes: Callable[[], int]) -> Iterator[Part]:
        """Each has about as many rows as `lanes` gives just then."""


def weight_type(total: int) -> Any:
    return np.int64 if total < 1 << 63 else object


def plainly(column: Column) -> Column:
    """Whole numbers have the quickest forms."""
    kinds = set(map(type, column.values)) if type(column) is Coded else None
    if kinds == {tuple} and len(column.values) > _FEW_VALUES and (items := slots(column)):  # type: ignore[union-attr]
        return Slots([*map(plainly, items.items)], items.flags, items.is_packed)
    return (kinds in ({int}, {bool}) and numbers(column)) or column


class Listed:
    """A table as a lot."""

    def __init__(self, weights: Weights) -> None:
        self.columns = [plainly(column_of(one)) for one in zip(*weights, strict=True)]
        self.weights = np.array(list(weights.values()), weight_type(sum(weights.values())))
        self.size, self.cells, self.held = len(weights), len(self.columns), 0

    def parts(self, lanes: Callable[[], int]) -> Iterator[Part]:
        start = 0
        while start < self.size:
            some = slice(start, start := start + lanes())
            yield Part(moved(self.columns, itemgetter(some)), self.weights[some])


def _crossed(lots: Sequence[Lot], lanes: Callable[[], int], kind: Any) -> Iterator[Part]:
    first, *others = lots
    if not others:
        yield from first.parts(lanes)
        return
    size = prod(lot.size for lot in others)
    kept = list(_crossed(others, lambda: size, kind)) if size <= _MOST_KEPT else None
    for outer in first.parts(lambda: max(1, lanes() // size)):
        for inner in kept or _crossed(others, lanes, kind):
            yield _paired(outer, inner, kind)


def _paired(outer: Part, inner: Part, kind: Any) -> Part:
    ours = moved(outer.columns, lambda array: array.repeat(len(inner.weights)))
    theirs = moved(inner.columns, lambda array: np.tile(array, len(outer.weights)))
    weights = np.multiply.outer(outer.weights.astype(kind), inner.weights.astype(kind))
    return Part(ours + theirs, weights.ravel())


class _TooPlain(Exception):
    """Most of the work has no array form, and its values for all lanes would fill the memory."""


class Crossing:
    """`block` takes the inputs, and then a row of each lot. `finish` is the same in plain Python,
    for the parts in which something fails, or if arrays gain nothing."""

    def __init__(self, context: Pass, block: Block, finish: Callable[..., Row]) -> None:
        self.context, self.meter, self.finish = context, context.meter, finish
        self.evaluator = Evaluator(block, context.meter.limits)
        self.has_loop = any(one.op == "loop" for one in everything_in(block.statements))
        self.lanes, self.started, self.is_plain = _FIRST_LANES, 0.0, False

    def weights(self, args: Row, lots: Sequence[Lot], total: int, faults: Weights) -> Weights:
        """Adds to `faults` too."""
        try:
            return self._gone_through(args, lots, total, faults)
        finally:
            self.meter.release(sum(lot.held for lot in lots))

    def _gone_through(self, args: Row, lots: Sequence[Lot], total: int, faults: Weights) -> Weights:
        meter, weights, kind = self.meter, Weights(), weight_type(total)
        left, pace = prod(lot.size for lot in lots), 1.0
        cells = 1 + sum(lot.cells for lot in lots)
        most = max(1, min(_MOST_LANES, _MOST_CELLS // cells))
        self.lanes = min(self.lanes, most)
        self.started = meter.now()
        for part in _crossed(lots, lambda: self.lanes, kind):
            shares = part.weights.astype(kind, copy=False)
            self._add([*map(Fixed, args), *part.columns], shares, weights, faults)
            meter.table = weights
            self._check(_WORK_A_CHECK + len(shares) * (4 + cells) // 40)
            taken, earlier, left = meter.now() - self.started, pace, left - len(shares)
            pace = taken / len(shares)
            # Parts grow while Python's share of the work shrinks, and only then tell the pace.
            if self.lanes < most and (taken < _BRISK or pace < earlier * 0.7):
                self.lanes = min(most, 4 * self.lanes)
            elif left > 0 and 2 * len(shares) > self.lanes:
                meter.afford(left * min(pace, earlier) * _LUCKIEST)
            self.started = meter.now()
        return weights

    def _check(self, work: int) -> None:
        started = self.meter.now()
        self.meter.spend(work)
        self.started += self.meter.now() - started  # a rival's time is not ours

    def _results(self, columns: list[Column], size: int) -> list[Column] | None:
        """None where the part is better gone through in plain Python."""
        plain, worked = self.evaluator.plain, self.evaluator.plain.worked

        def check() -> None:
            self._check(_WORK_A_CHECK)
            self.is_plain = plain.worked - worked > _MOST_PLAIN_WORK
            if self.is_plain:
                raise _TooPlain

        if self.is_plain:
            return None
        try:
            return self.evaluator.run(columns, size, check=check)
        except (Fault, _TooPlain) as error:
            if self.has_loop and isinstance(getattr(error, "failure", None), Spent):
                raise self.meter.passed("work") from None  # in Python it might never end
            return None

    def _add(self, columns: list[Column], shares: Array, weights: Weights, faults: Weights) -> None:
        size, get = len(shares), weights.get
        if (results := self._results(columns, size)) is not None:
            codes, rows = distinct(results, size)
            sums = np.zeros(len(rows), shares.dtype)
            np.add.at(sums, codes.index(), shares)
            for row, weight in zip(rows, sums.tolist(), strict=True):
                weights[row] = get(row, 0) + weight
            return
        paced = self.meter.paced(rows_of(columns, size), 8)
        for row, weight in zip(paced, shares.tolist(), strict=True):
            try:
                result = self.finish(*row)
            except Failure as failure:
                add_into(faults, {self.context.key_of(failure): weight}, 1)
            else:
                weights[result] = get(result, 0) + weight
