"""What a question's time is measured by: the processor's clock, or the work that is done."""

from __future__ import annotations

from time import thread_time

from ...dsl.source.limits import Limits
from ...runtime.meter import WORK_A_SECOND, WORK_BETWEEN_TICKS, Cancel, Meter

_WORK_TO_PLAN = 2_500
_SECONDS_TO_ARRAYS = 0.05


class Clock:
    def now(self) -> float:
        return thread_time()

    def spend(self, work: int) -> None:
        """Note work that no meter sees."""

    def meter(self, limits: Limits, cancel: Cancel | None, deadline: float) -> Meter:
        meter = Meter(limits, cancel)
        meter.deadline = deadline
        return meter


class WorkClock(Clock):
    """It moves only as work is charged, so what fits in its seconds is the same on any computer."""

    def __init__(self) -> None:
        self.work = 0
        self.running: Meter | None = None

    def _unticked(self) -> int:
        return WORK_BETWEEN_TICKS - self.running.work if self.running else 0

    def now(self) -> float:
        return (self.work + self._unticked()) / WORK_A_SECOND

    def spend(self, work: int) -> None:
        self.work += work

    def meter(self, limits: Limits, cancel: Cancel | None, deadline: float) -> Meter:
        self.spend(self._unticked() + _WORK_TO_PLAN)
        meter = self.running = _WorkMeter(limits, cancel)
        meter.clock, meter.latest, meter.deadline = self, meter.deadline, deadline
        return meter


class _WorkMeter(Meter):
    """The limit `seconds` still holds, by the processor's clock: it passes at `latest`."""

    __slots__ = ("clock", "latest")
    clock: WorkClock
    latest: float

    def now(self) -> float:
        return self.clock.now()

    def seconds_to_arrays(self) -> float:
        return _SECONDS_TO_ARRAYS

    def overspent(self) -> None:
        self.clock.spend(WORK_BETWEEN_TICKS - self.work)
        super().overspent()
        if thread_time() > self.latest:
            raise self.passed("seconds")
