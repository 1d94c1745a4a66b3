"""The budgets of one long piece of work: odds, a table of them, a comparison or a check."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from sys import getrefcount, getsizeof, modules
from time import thread_time
from timeit import repeat
from typing import Any, Protocol, TypeVar

from ..dsl.core.nodes import Site
from ..dsl.source.errors import Cancelled, LimitError, check_argument
from ..dsl.source.limits import Limits
from .memory import within_cap
from .run import Run

T = TypeVar("T")

WORK_BETWEEN_TICKS = 20_000
WORK_A_SECOND = 2_500_000  # about what a laptop counts
_PACE = 500
_BYTES_A_ROW = 130
_FEW_ROWS = 64
_EASED_BY_FLOATS = ("states", "seconds", "megabytes")

# Called now and then with how much is done, and of how much if that is known.
Progress = Callable[[int, int | None], None]


class Cancel(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


def check_watchers(cancel: Cancel | None, progress: Progress | None = None) -> None:
    check_argument("cancel", cancel or None, "is_set", "something like a `threading.Event`")
    check_argument("progress", progress or None, "__call__", "a function of `done` and `total`")


def stop_if_cancelled(cancel: Cancel | None) -> None:
    if cancel and cancel.is_set():
        raise Cancelled("The work was cancelled.")


class TooLargeToCount(LimitError):
    """A limit was passed by counting the odds, and not by any one roll."""


class TooLongForFractions(TooLargeToCount):
    """A limit was passed in a rule with `until`, for which floats were not tried."""


class Meter(Run):
    """A run whose work never runs out. Instead, it looks at the clock and at its tables."""

    __slots__ = (
        "cancel",
        "deadline",
        "has_rounds",
        "held",
        "in_floats",
        "is_capped",
        "last_held",
        "progress",
        "rival",
        "site",
        "table",
        "ticks",
    )

    def __init__(
        self, limits: Limits, cancel: Cancel | None = None, progress: Progress | None = None
    ) -> None:
        check_watchers(cancel, progress)
        super().__init__(within_cap(limits))
        self.is_capped = self.limits.megabytes < limits.megabytes
        self.cancel, self.progress = cancel, progress
        self.deadline = thread_time() + limits.seconds
        self.work = WORK_BETWEEN_TICKS
        self.site: Site | None = None
        # Another way to do the work in hand. It hears how long this one foresees.
        self.rival: Callable[[float], None] | None = None
        self.table: dict[Any, Any] = {}
        self.last_held = self.table
        self.held = self.ticks = 0
        self.has_rounds = self.in_floats = False

    def passed(self, limit: str, reason: str = "") -> LimitError:
        site = self.site
        if limit == "megabytes" and self.is_capped:
            reason += "The system's cap on this process's memory leaves room for no more. "
        grew = f"It grew too large in {site.owner}. " if site and site.owner else ""
        may_fit = self.has_rounds and not self.in_floats and limit in _EASED_BY_FLOATS
        floats = "It may fit in floats, with `within=1e-9`. " * may_fit
        error = self.limits.passed(
            limit, site.place if site else None, f"{reason}{grew}{floats}Simulate it instead."
        )
        large = (TooLongForFractions if may_fit else TooLargeToCount)("")
        large.args, large.problems, large.limit = error.args, error.problems, limit
        return large

    def now(self) -> float:
        """The time, by the clock of its `deadline`."""
        return thread_time()

    def seconds_to_arrays(self) -> float:
        """About how long it would take before NumPy did any work."""
        return 0.004 if "numpy" in modules else 0.15

    def overspent(self) -> None:
        self.work = WORK_BETWEEN_TICKS
        self.ticks += 1
        stop_if_cancelled(self.cancel)
        if self.now() > self.deadline:
            raise self.passed("seconds")
        if self.table:
            self.expect(len(self.table), _bytes_a_row(self.table))
        if len(self.table) > _PACE:
            self.afford(_seconds_of_collisions(self.table))
        if self.progress:
            self.progress(self.ticks, None)
        if self.rival:
            self.rival(0)

    def paced(self, items: Collection[T], work: int) -> Iterable[T]:
        """Charge this much for each item. Many are charged for as they are gone through."""
        if len(items) > _PACE:
            return chain.from_iterable(self._batches(iter(items), work))
        self.spend(work * len(items))
        return items

    def _batches(self, items: Iterator[T], work: int) -> Iterator[list[T]]:
        while batch := list(islice(items, _PACE)):
            self.spend(work * len(batch))
            yield batch

    def expect(self, rows: int, size: int = 0) -> None:
        """Refuse a table before it is made."""
        if rows > self.limits.rows:
            raise self.passed("rows")
        if self.held + rows * size > self.limits.megabytes << 20:
            raise self.passed("megabytes")

    def afford(self, seconds: float) -> None:
        """Refuse work that cannot be interrupted, if it would outlast the time left."""
        if self.rival:
            self.rival(seconds)
        if seconds > 0.01 and self.now() + seconds > self.deadline:
            raise self.passed("seconds", "It was stopped early, since it would take longer. ")

    def hold(self, table: dict[Any, Any]) -> int:
        """Count a table that stays in memory, and give its bytes. One passed along counts once."""
        size = 400 if table is self.last_held else 400 + len(table) * _bytes_a_typical_row(table)
        self.last_held = table
        self.keep(size, 8 + len(table))
        return size

    def release(self, size: int) -> None:
        self.held -= size
        self.last_held = {}

    def keep(self, size: int, work: int) -> None:
        self.held += size
        if self.held > self.limits.megabytes << 20:
            raise self.passed("megabytes")
        self.spend(work)


def _bytes_a_row(table: dict[Any, Any]) -> int:
    """A guess from the last row."""
    for row, weight in reversed(table.items()):
        return _BYTES_A_ROW + _bytes(row, 3) + _bytes(weight, 0)
    return 0


def _bytes_a_typical_row(table: dict[Any, Any]) -> int:
    """The last row of a sum has the shortest weight, so a large table is sampled throughout.
    That counts for half, since the two halves of a sum often share their weights."""
    if len(table) < _FEW_ROWS:
        return _bytes_a_row(table)
    sample = list(islice(table.items(), len(table) // 8, None, len(table) // 4))
    typical = sum(_bytes(row, 3) + _bytes(weight, 0) for row, weight in sample) // len(sample)
    return max(_bytes_a_row(table), (_BYTES_A_ROW + typical) // 2)


def bytes_of_values(values: Sequence[Any]) -> int:
    """A guess at what these take up in a table, from a sample of them."""
    sample = values[:: 1 + len(values) // 8]
    return len(values) * (_BYTES_A_ROW + sum(_bytes(v, 3) for v in sample) // max(1, len(sample)))


def bytes_of_newest(table: dict[Any, Any], rows: int) -> int:
    """A guess at the size of the rows that were added last, from a sample of them."""
    sample = list(islice(reversed(table), 0, rows, 1 + rows // _FEW_ROWS))
    return rows * (_BYTES_A_ROW + sum(_bytes(row, 5) for row in sample) // max(1, len(sample)))


def _seconds_of_collisions(table: dict[Any, Any]) -> float:
    """Numbers can be chosen to share one hash. That slows each look-up in a table, and so each of
    the passes over it that cannot be interrupted."""
    row = next(reversed(table))
    hashing, finding = (
        min(repeat(partial(action, row), repeat=3, number=1)) for action in (hash, table.get)
    )
    return 20 * len(table) * (finding - 4 * hashing - 5e-6)


def _bytes(value: Any, depth: int) -> int:
    if type(value) is int:
        return 28 + value.bit_length() // 7 if not -6 < value < 257 else 0
    if type(value) is Fraction:
        return 48 + _bytes(value.numerator, 0) + _bytes(value.denominator, 0)
    if type(value) is not tuple:
        return getsizeof(value) if type(value) is str else 0
    size = 40 + 8 * len(value)
    if depth:
        for item in value[-7:]:
            # Rows often share a sheet, so each counts for its part. Three references are ours.
            holders = max(1, getrefcount(item) - 3) if type(item) is tuple else 1
            size += _bytes(item, depth - 1) * max(1, len(value) // 7) // holders
    return size
