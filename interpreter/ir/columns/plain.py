"""Run a statement as plain Python: once for each distinct row that it reads, or if it rolls dice,
once for each lane. Every statement can be run so, which is what makes array forms optional."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any

import numpy as np

from ...dsl.core.dice import Failure
from ...dsl.source.limits import Limits
from ...runtime.primitives import PRIMITIVES, check_numbers
from ...runtime.run import Run
from ..codegen import compile_block
from ..graph import Block, Fixed, Statement, Temp
from ..shelving import shelves_in
from .distinct import distinct
from .kinds import (
    Coded,
    Column,
    Numbers,
    both,
    coded,
    constant,
    mask_of,
    rows_of,
    taken,
    width,
)
from .lanes import Lanes
from .shelves import rows_on
from .tabulating import STRETCH

Row = tuple[Any, ...]
_MOST_REMEMBERED = 400_000  # counted in work, which grows with the size of the values
_MOST_FAILING = 2_000
_ROWS_BETWEEN_CHECKS, _LONG_WORK = 64, 500
# What a primitive may raise for a value that a check before it keeps out of the live lanes.
_ON_UNUSED_VALUES = Failure, TypeError, LookupError, ArithmeticError, AttributeError, ValueError


class Plain:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.room = limits, _MOST_REMEMBERED
        self.worked = 0  # in all, which grows with the size of the values that it has made
        self.functions: dict[Statement, Callable[..., Row]] = {}
        self.failing: dict[Statement, set[Row]] = {}  # a failure's message is slow to write
        self.memos: dict[Statement, dict[Row, tuple[Row, int]]] = {}

    def _function(self, statement: Statement) -> Callable[..., Row]:
        """From a run and what the statement reads, to its targets."""
        if statement not in self.functions:
            self.functions[statement] = _function(statement)
        return self.functions[statement]

    def results(self, statement: Statement, rows: Sequence[Row], lanes: Lanes) -> list[Any]:
        """For each row, the targets and the work that they took."""
        memo, found = self.memos.setdefault(statement, {}), []
        run, budget = Run(self.limits), self.limits.work
        for at, row in enumerate(rows, 1):
            if (known := memo.get(row)) is None:
                run.work = budget
                known = self._function(statement)(run, *row), budget - run.work
                if self.room > 0:
                    self.room -= 4 + known[1]
                    memo[row] = known
                self.worked += known[1]
                if not at % _ROWS_BETWEEN_CHECKS or known[1] > _LONG_WORK:
                    lanes.batch.check()
            found.append(known)
        return found

    def by_codes(
        self,
        statement: Statement,
        reads: Sequence[Column],
        codes: Numbers | None,
        count: int,
        lanes: Lanes,
    ) -> list[Column] | None:
        """For columns that share their codes. None if it fails in a live lane."""
        held = [c.values if type(c) is Coded else repeat(c.value, count) for c in reads]  # type: ignore[union-attr]
        rows, codes = list(zip(*held, strict=False)) or [()], codes or constant(0)
        failing = self.failing.setdefault(statement, set())
        found: dict[Row, Any] = {}
        with suppress(*_ON_UNUSED_VALUES):
            sound = [row for row in rows if row not in failing] if failing else rows
            every = self.results(statement, sound, lanes)
            if len(every) == len(rows):
                return _columns(codes, every, lanes)
            found = dict(zip(sound, every, strict=True))
        for row in rows:
            if row not in found and row not in failing:
                try:
                    (found[row],) = self.results(statement, [row], lanes)
                except _ON_UNUSED_VALUES:
                    failing.add(row)
        fails = mask_of(coded(codes, [row not in found for row in rows]))
        if len(failing) > _MOST_FAILING:
            failing.clear()
        if not found or np.any(both(lanes.live, fails)):
            return None
        some = next(iter(found.values()))
        return _columns(codes, [found.get(row, some) for row in rows], lanes)

    def by_rows(self, statement: Statement, reads: Sequence[Column], lanes: Lanes) -> list[Column]:
        if statement.random:
            return self._by_lanes(statement, reads, lanes)
        codes, rows = distinct(reads, lanes.size, lanes.index())
        return _columns(codes, self.results(statement, rows, lanes), lanes)

    def _by_lanes(
        self, statement: Statement, reads: Sequence[Column], lanes: Lanes
    ) -> list[Column]:
        limits, function, chance = self.limits, self._function(statement), lanes.batch.chance
        run = Run(limits, chance.random) if chance else Run(limits)
        found, spent = list[Row](), []
        live = reads if lanes.live is True else taken(reads, lanes.index())
        with rows_on(shelves_in(statement), lanes.narrowed()) as shelves:
            for row in rows_of(live, lanes.count):
                for shelf, rows in shelves.items():
                    shelf.row = rows[len(found)]
                run.work, run.rounds = limits.work, limits.rounds
                found.append(function(run, *row))
                spent.append((limits.work - run.work, limits.rounds - run.rounds, len(run.faces)))
                run.faces.clear()
                if not len(found) % _ROWS_BETWEEN_CHECKS:
                    lanes.batch.check()
        for budget, each in zip(("work", "rounds", "dice"), np.array(spent).T, strict=True):
            lanes.charge(budget, int(each.max()), lambda each=each: lanes.widened(each))  # type: ignore[misc]
        order = np.arange(lanes.count, dtype=width(0, lanes.count))
        codes = Numbers(lanes.widened(order), 0, lanes.count - 1)
        return [coded(codes, values) for values in zip(*found, strict=True)]

    def check_digits(self, columns: Sequence[Column], lanes: Lanes) -> None:
        for column in columns:
            for row in distinct([column], lanes.size, lanes.index())[1]:
                check_numbers(Run(self.limits), row)


def _function(statement: Statement) -> Callable[..., Row]:
    if statement.op == STRETCH:
        whole = Block(statement.reads, statement.blocks[0].statements, statement.targets)
        return compile_block(whole, records=True)
    if statement.op not in PRIMITIVES:
        # A value that is read twice is passed twice, and only its first place has a name.
        first = {read: at for at, read in reversed(list(enumerate(statement.reads)))}
        params = [read if first[read] == at else Temp() for at, read in enumerate(statement.reads)]
        return compile_block(Block(params, [statement], statement.targets), records=True)
    function, metered, _, _ = PRIMITIVES[statement.op]

    def call(run: Run, *row: Any) -> Row:
        given = iter(row)
        args = [arg.value if type(arg) is Fixed else next(given) for arg in statement.args]
        return (function(run, *args) if metered else function(*args),)

    return call


def _columns(codes: Numbers, found: Sequence[tuple[Row, int]], lanes: Lanes) -> list[Column]:
    rows, work = zip(*found, strict=True)
    if most := max(work):
        lanes.charge("work", most, lambda: np.array(work).take(codes.index()))
    return [coded(codes, values) for values in zip(*rows, strict=True)]
