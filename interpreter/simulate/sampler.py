"""Play a question's trials in one of four ways, which a few trials are first played to choose.

Most are played as columns, or drawn from the odds of the whole rule if those are quick to count. A
small simulation is compiled, which starts sooner. A rule that is too large to write out, or that
comes near a limit, is left to play itself, whose charges are exact.
"""

from __future__ import annotations

import pickle
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from random import Random
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from ..dsl.check.program import Query
from ..dsl.core.dice import Failure, Kind
from ..dsl.source.errors import Error, LimitError
from ..dsl.source.limits import Limits
from ..ir.builder import TooBig
from ..ir.codegen import compile_block, site_of
from ..ir.flatten import Case, ForSimulation, flatten_question
from ..ir.graph import LOOPS, Block, everything_in
from ..ir.shapes import length_of
from ..runtime.meter import bytes_of_newest
from ..runtime.primitives import check_numbers
from ..runtime.run import Fault, Run, Spent

if TYPE_CHECKING:
    from .batches import Batches
    from .counting import Table
    from .whole import Whole

# A class of `Player`.
MakePlayer = Callable[..., Any]

# Changing any of these changes the answer that a seed gives.
FIRST_TRIALS = 16
_CHUNK_ONE_BY_ONE, _CHUNK_OF_WHOLE = 1024, 1 << 24
_FEWEST_LANES, _MOST_LANES = 256, 1 << 19
_MOST_ITEMS = 1 << 21  # in the longest list of all the lanes together
_LONG_RULE = 1000  # statements, whose cost in Python is better shared among more lanes
_STATES_AN_ITEM = 8
_MAKE_OBJECTS = "div", "pow", "text", "show", "join"
_ITEMS_FOR_OBJECTS = 8  # each lane may have a fraction or a text of its own
_ITEMS_A_MEGABYTE = 1 << 14
_WORK_WORTH_NUMPY = 500_000
_NEAR = 4  # a trial that takes one part in so many of a budget is near its limit

_SECONDS_BETWEEN_CHECKS = 0.01
_IN_A_TRIAL = "This happened in one of the trials."


class Method(NamedTuple):
    """How the trials after the first few are played, and how many make a chunk."""

    chunk: int = _CHUNK_ONE_BY_ONE
    is_walked: bool = False
    tables: dict[int, Table] | None = None  # if they are played as columns
    whole: Whole | None = None


class _FewDice(ForSimulation):
    """A pool stays whole, for odds to count."""

    most_dice = 2


class _Watched(Run):
    """Notes the longest list."""

    __slots__ = ("longest",)
    longest: int

    def reserve(self, items: int) -> None:
        super().reserve(items)
        self.longest = max(self.longest, items)

    def throw(self, count: int, kind: Kind) -> list[int]:
        self.longest = max(self.longest, count)
        return super().throw(count, kind)


class Sampler:
    """A question that comes already `written` out, as a pickled block, is never walked."""

    def __init__(
        self, query: Query, case: Case, limits: Limits, player: MakePlayer, written: bytes | None
    ) -> None:
        self.query, self.args, self.limits, self.written = query, case[0], limits, written
        self.player = player(query, case[1], limits, None)
        self.block: Block | None = None
        self.trial: Callable[[Run], Any] | None = None
        self.method = Method()
        with suppress(TooBig, RecursionError):
            if written:
                block = pickle.loads(written)
            else:
                block, _ = flatten_question(query, [case], _FewDice(Run(limits)))
            price(block)
            self.trial, self.block = compile_block(block, records=True), block
        if written and not self.block:
            raise limits.passed("depth", query.site.place)

    def begin(
        self, seed: str, trials: int, expected: int, check: Callable[[], None]
    ) -> Counter[Any]:
        """Play the first trials, and choose the `method` for so many more as are `expected`."""
        run = _Watched(self.limits, Random(seed).random)
        run.longest, spent = 1, list[int]()
        counts = self._one_by_one(run, trials, check, spent)
        longest = max(run.longest, bytes_of_newest(counts, 1) // 32)
        lanes = self._lanes(longest)
        is_walked = not self.block or (not self.written and self._is_near_a_limit(seed))
        self.method = Method(min(lanes, _CHUNK_ONE_BY_ONE), is_walked)
        if self.block and not is_walked and min(lanes, expected // 2) >= _FEWEST_LANES:
            work = expected * (self.block.cost + 4 + sum(spent) // trials)
            if work >= _WORK_WORTH_NUMPY:
                self.method = self._in_bulk(self.block, lanes, work)
        return counts

    def _in_bulk(self, block: Block, lanes: int, work: int) -> Method:
        from .whole import as_whole

        if whole := as_whole(block, self.limits, work, self.query.site):
            return Method(_CHUNK_OF_WHOLE, whole=whole)
        from .parts import counted

        return Method(lanes, tables=counted(block, self.limits, work, self.query.site))

    def _lanes(self, longest: int) -> int:
        """How many trials fit in memory at once, if they have lists of about this length."""
        statements = list(everything_in(self.block.statements if self.block else ()))
        lists = [arg for one in statements if one.op == "each" for arg in one.args]
        state = max((len(one.args) for one in statements if one.op in LOOPS), default=0)
        objects = _ITEMS_FOR_OBJECTS * any(one.op in _MAKE_OBJECTS for one in statements)
        items = (
            max(longest, objects, *(length_of(one) or 0 for one in lists), 1)
            + state // _STATES_AN_ITEM
        )
        room = _MOST_ITEMS * (1 + (len(statements) > _LONG_RULE))
        room = min(room, self.limits.megabytes * _ITEMS_A_MEGABYTE)
        return max(1, min(int(room // items), _MOST_LANES))

    def _is_near_a_limit(self, seed: str) -> bool:
        """Only a walk counts work as play does, and dice that nothing reads."""
        limits, run = self.limits, Run(self.limits, Random(seed).random)
        try:
            self.player.walk(self.args, run)
        except LimitError as error:
            if error.limit in ("work", "dice"):
                return True
        except Error:  # this was no trial, and the trials fail by their own dice
            pass
        return _NEAR * max(1 - run.work / limits.work, len(run.faces) / limits.dice) > 1

    @cached_property
    def _batches(self) -> Batches:
        from .batches import Batches

        assert self.block and self.method.tables is not None
        return Batches(self.block, self.limits, self.method.tables)

    def count(self, seed: str, trials: int, check: Callable[[], None]) -> Counter[Any]:
        """How often each (given, value) comes up in one chunk."""
        if self.method.whole:
            return self._checked(self.method.whole.count(seed, trials))
        if self.method.tables is None:
            return self._one_by_one(Run(self.limits, Random(seed).random), trials, check)
        try:
            return self._checked(self._batches.count(seed, trials, check))
        except Fault as fault:
            raise fault.error(self.limits, _IN_A_TRIAL) from None

    def _one_by_one(
        self, run: Run, trials: int, check: Callable[[], None], spent: list[int] | None = None
    ) -> Counter[Any]:
        trial = None if self.method.is_walked else self.trial
        limits, faces, rows, batch = self.limits, run.faces, list[Any](), 1
        work, rounds, dice = limits.work, limits.rounds, limits.dice
        while len(rows) < trials:
            check()
            started = monotonic()
            try:
                for _ in range(min(batch, trials - len(rows))):
                    run.work, run.rounds = work, rounds
                    rows.append(trial(run) if trial else self.player.walk(self.args, run)._held)
                    if len(faces) > dice:
                        raise Spent("dice")
                    if spent is not None:
                        spent.append(work - run.work + 2 * len(faces))
                    faces.clear()
            except Failure as failure:
                site = site_of(failure) or self.query.site
                raise Fault(failure, site).error(limits, _IN_A_TRIAL) from None
            if monotonic() - started < _SECONDS_BETWEEN_CHECKS:
                batch *= 8
        return self._checked(Counter(rows))

    def _checked(self, counts: Counter[Any]) -> Counter[Any]:
        run = Run(self.limits)
        try:
            for _, value in counts:
                run.work = self.limits.work
                check_numbers(run, value)
        except Spent as spent:
            raise Fault(spent, self.query.site).error(self.limits, _IN_A_TRIAL) from None
        return counts


def price(block: Block) -> None:
    """Charge a block for a usual way through it, and not for every arm of its branches."""
    block.cost = len(block.statements)
    for statement in block.statements:
        for inner in statement.blocks:
            price(inner)
        if statement.op == "branch":
            block.cost += sum(arm.cost for arm in statement.blocks) // len(statement.blocks)
