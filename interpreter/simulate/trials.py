"""Estimate odds by playing many times, in seeded chunks that any number of workers can share."""

from __future__ import annotations

import os
import pickle
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import islice
from math import ceil
from threading import get_ident
from typing import TYPE_CHECKING, Any

from ..dsl.check.program import Query
from ..dsl.source.errors import Error, LimitError
from ..dsl.source.limits import Limits
from ..ir.builder import TooBig
from ..ir.flatten import Case
from ..ir.graph import Block
from ..runtime.memory import within_cap
from ..runtime.meter import (
    Cancel,
    Meter,
    Progress,
    bytes_of_newest,
    check_watchers,
    stop_if_cancelled,
)
from ..runtime.results import Estimate
from ..runtime.run import checked_seed
from .sampler import FIRST_TRIALS, MakePlayer, Sampler
from .stopping import OutOfTime, Stopping

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Chunk = tuple[str, int]  # its seed, and how many trials

_CHUNKS_A_TASK = 8
_TASKS_IN_FLIGHT = 256
_FIRST_OPEN_CHUNK = 1024
_SECONDS_BETWEEN_CHECKS = 0.05
_REPEATS_MISSED = 20
_TOO_VARIED = "Too many outcomes differ. Ask about a total or a count, or use fewer trials."


class _Tally:
    """How often each outcome came up in a simulation of so many `trials`, within the limits."""

    def __init__(self, query: Query, limits: Limits, trials: int) -> None:
        self.place, self.limits, self.trials = query.site.place, within_cap(limits), trials
        self.counts: Counter[Any] = Counter()
        self.done = self.bytes = 0

    def add(self, outcomes: Counter[Any]) -> None:
        counts, limits, before = self.counts, self.limits, len(self.counts)
        counts.update(outcomes)
        self.done += outcomes.total()
        if (rows := len(counts)) == before:
            return
        self.bytes += bytes_of_newest(counts, rows - before)
        room = min(limits.rows, rows * limits.megabytes * 2**20 / self.bytes)
        # If the outcomes were few enough to fit, about rows² / (2 * room) would have come up twice.
        never_repeats = rows == self.done and rows**2 > 2 * room * _REPEATS_MISSED
        if rows > room or (never_repeats and self.trials > 1.2 * room):
            limit = "rows" if room == limits.rows else "megabytes"
            raise limits.passed(limit, self.place, _TOO_VARIED)


class _Job:
    """A question as it travels to a worker, which compiles it once."""

    def __init__(self, sampler: Sampler, case: Case, player: MakePlayer) -> None:
        question = sampler.query, case, sampler.limits, player, sampler.written
        self.payload = pickle.dumps((sampler.method, *question))

    def __call__(self, chunks: list[Chunk], trials: int) -> Counter[Any] | Error:
        """A fault is returned, as a cluster would log one that was raised."""
        sampler = _unpacked(self.payload, get_ident())
        tally = _Tally(sampler.query, sampler.limits, trials)
        try:
            for chunk in chunks:
                tally.add(sampler.count(*chunk, lambda: None))
        except Error as error:
            return error
        return tally.counts


@lru_cache(maxsize=32)
def _unpacked(payload: bytes, thread: int) -> Sampler:
    method, *question = pickle.loads(payload)
    sampler = Sampler(*question)
    sampler.method = method
    return sampler


def _chunks(seed: int | str, most: int, stopping: Stopping) -> Iterator[Chunk]:
    """After the first trials. If the end is open, they start small so as not to run far past it."""
    done = FIRST_TRIALS
    while (left := stopping.trials - done) > 0:
        if stopping.is_open:
            size = min(left, most, max(_FIRST_OPEN_CHUNK, done))
        else:  # all alike, as a short one would cost nearly as much as a full one
            size = ceil(left / ceil(left / most))
        yield f"{seed}/{done}", size
        done += size


def simulate(
    query: Query,
    case: Case,
    limits: Limits,
    trials: int | None,
    seed: int | str | None,
    executor: Executor | None,
    cancel: Cancel | None,
    progress: Progress | None,
    player: MakePlayer,
    precision: float | None = None,
    seconds: float | None = None,
    block: Block | None = None,
) -> Estimate:
    """A `block` that gives (given, value), as one for best play does, is played for the query."""
    check_watchers(cancel, progress)
    stopping = Stopping(limits, trials, precision, seconds)
    seed = int.from_bytes(os.urandom(4)) if seed is None else checked_seed(seed)
    planned = 0 if stopping.is_open else stopping.trials
    tally = _Tally(query, limits, planned)

    def check() -> None:
        stop_if_cancelled(cancel)
        stopping.check_time()

    def played() -> Generator[Counter[Any]]:
        sampler = Sampler(query, case, limits, player, pickle.dumps(block) if block else None)
        first = min(FIRST_TRIALS, stopping.trials)
        yield sampler.begin(
            f"{seed}/0", first, stopping.expected, partial(stop_if_cancelled, cancel)
        )
        chunks = _chunks(seed, sampler.method.chunk, stopping)
        if executor:
            size = max(1, min(_CHUNKS_A_TASK, planned // sampler.method.chunk // 32))
            job = _Job(sampler, case, player)
            yield from _shared_out(executor, job, chunks, size, planned, check)
        for chunk in chunks:
            check()
            yield sampler.count(*chunk, check)

    is_timed, is_enough = True, False
    with suppress(OutOfTime), closing(played()) as counts:
        for count in counts:
            tally.add(count)
            is_enough = stopping.is_enough(tally.counts, tally.done)
            if progress:
                progress(tally.done, planned or None)
            if is_enough:
                break
        is_timed = False
    met = {value: count for (holds, value), count in tally.counts.items() if holds}
    if not met:
        raise Error(f"What is `given` never happened in {tally.done:,} trials.", hint="Loosen it.")
    estimate = Estimate(met, query.type, seed)
    is_wild = estimate.is_numeric and not block and _has_outlier(estimate)
    if is_wild and _is_unbounded(query, case, limits):
        estimate = Estimate(met, query.type, seed, is_unbounded=True)
    estimate.is_timed = is_timed
    estimate.is_capped = stopping.ends_at_limit and not (is_timed or is_enough)
    return estimate


def _has_outlier(estimate: Estimate) -> bool:
    """Whether one trial makes a hundredth of the variance, as one does if that is infinite."""
    mean = estimate.mean
    farthest = max(max(estimate) - mean, mean - min(estimate))
    return bool(100 * farthest**2 > estimate.variance * estimate.trials)


def _is_unbounded(query: Query, case: Case, limits: Limits) -> bool:
    from ..exact.endless.growth import is_unbounded
    from ..exact.plan.flattening import flatten_for_odds

    meter = Meter(limits)
    with suppress(TooBig, RecursionError, LimitError):
        return is_unbounded(flatten_for_odds(query, [case], meter)[0], meter)
    return False


def _shared_out(
    executor: Executor,
    job: _Job,
    chunks: Iterator[Chunk],
    size: int,
    planned: int,
    check: Callable[[], None],
) -> Iterator[Counter[Any]]:
    """Results in the order of their chunks, so that the first fault is the same for any workers.
    With no `planned` number of trials, few tasks are sent ahead."""
    flying: deque[Future[Counter[Any] | Error]] = deque()
    landed = 0
    try:
        while True:
            most = _TASKS_IN_FLIGHT if planned else min(_TASKS_IN_FLIGHT, 4 + landed // 8)
            while len(flying) < most and (task := list(islice(chunks, size))):
                flying.append(executor.submit(job, task, planned))
            if not flying:
                return
            check()
            with suppress(TimeoutError):
                if isinstance(counts := flying[0].result(_SECONDS_BETWEEN_CHECKS), Error):
                    raise counts
                yield counts
                flying.popleft()
                landed += 1
    finally:
        for future in flying:
            _drop(future)


def _drop(future: Future[Any]) -> None:
    """Dask hands a cancelled future its result all the same, and logs the refusal."""
    from concurrent.futures import InvalidStateError

    def if_wanted(settle: Callable[[Any], None], outcome: Any) -> None:
        with suppress(InvalidStateError):
            settle(outcome)

    for name in ("set_result", "set_exception"):
        setattr(future, name, partial(if_wanted, getattr(future, name)))
    future.cancel()
