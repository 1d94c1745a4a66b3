"""Let several ways to one table take turns, since how long a sweep takes is hard to foresee.

A sweep is a generator, which gives way now and then. Any other work is interrupted through its
meter, and may tell that how long it still needs. The sweep then has its share of that at once.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from math import inf
from typing import NamedTuple

from houserule.runtime.meter import Meter, TooLargeToCount

from ..tables import WeightTable
from .terms import Unsuited

Sweeping = Generator[None, None, WeightTable]
# An item past a failed check has no value, and cannot be put in order.
CANNOT_SWEEP = Unsuited, RecursionError, TypeError

_SHARE = 0.7
_HEAD_START = 0.025  # seconds


class Listing(NamedTuple):
    """It takes at least about so many `seconds`. If it `is_last`, nothing else is left to try."""

    seconds: float
    work_out: Callable[[], WeightTable]
    is_last: bool = False


class _Won(Exception):
    def __init__(self, race: Race, table: WeightTable, by_sweep: bool) -> None:
        self.race, self.table, self.by_sweep = race, table, by_sweep


def in_turns(meter: Meter, lateness: dict[Sweeping, float]) -> Sweeping:
    """Each sweep starts so many seconds late."""
    try:
        while lateness:
            sweep, started = min(lateness, key=lateness.__getitem__), meter.now()
            try:
                next(sweep)
                lateness[sweep] += meter.now() - started
                yield
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            except Unsuited:
                del lateness[sweep]
        raise Unsuited
    finally:
        for sweep in lateness:
            sweep.close()


class Form:
    """How the sweep has fared in one kernel's races, which may be very many. Its `lead` in seconds
    runs down until a listing is tried, and from then on follows from the last race."""

    lead, has_lost, is_tried = _HEAD_START, False, False

    def note(self, seconds: float, has_won: bool) -> None:
        self.has_lost = not has_won
        self.lead = 3 * seconds * has_won if self.is_tried else max(0, self.lead - seconds)


class Race:
    """Raises what stopped the sweep, if neither it nor a listing gives the table."""

    def __init__(self, meter: Meter, sweeping: Sweeping, form: Form) -> None:
        self.meter, self.sweeping, self.outer, self.form = meter, sweeping, meter.rival, form
        self.site, self.started, self.swept = meter.site, meter.now(), 0.0
        self.stop: Exception | None = None

    def against(self, listing: Listing | None) -> WeightTable:
        meter = self.meter
        try:
            meter.rival = self._take_turn
            refusal = self._listed(listing) if listing else None
            self._sweep_until(inf)
            raise (listing and listing.is_last and refusal) or self.stop or Unsuited
        except _Won as won:
            if won.race is not self:
                raise
            meter.site, meter.table = self.site, {}
            self.form.note(self.swept, won.by_sweep)
            return won.table
        finally:
            meter.rival = self.outer
            self.sweeping.close()

    def _listed(self, listing: Listing) -> TooLargeToCount:
        self._sweep_until(self.form.lead + _SHARE * listing.seconds * (not self.form.has_lost))
        self.form.is_tried = True
        try:
            raise _Won(self, listing.work_out(), by_sweep=False)
        except TooLargeToCount as refusal:
            self.meter.table = {}
            return refusal.with_traceback(None)  # which would keep its tables

    def _take_turn(self, foreseen: float) -> None:
        if self.outer:
            self.outer(foreseen)
        now = self.meter.now()
        spare = self.meter.deadline - now - foreseen
        share = _SHARE * (now - self.started - self.swept + foreseen)
        self._sweep_until(inf if spare < 0 else min(share, self.swept + spare / 2))

    def _sweep_until(self, seconds: float) -> None:
        """Until it has had so long in all."""
        if self.stop or self.swept >= seconds:
            return
        meter = self.meter
        others, started = (meter.rival, meter.site, meter.table), meter.now() - self.swept
        meter.rival, meter.site, meter.table = self.outer, self.site, {}
        try:
            while self.swept < seconds:
                next(self.sweeping)
                self.swept = meter.now() - started
        except StopIteration as end:
            self.swept = meter.now() - started
            raise _Won(self, end.value, by_sweep=True) from None
        except (*CANNOT_SWEEP, TooLargeToCount) as error:
            self.stop, self.swept = error.with_traceback(None), meter.now() - started
            if isinstance(error, TooLargeToCount) and error.limit == "seconds":
                raise
        meter.rival, meter.site, meter.table = others
