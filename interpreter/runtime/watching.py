"""A roll that takes some dice as given, or that can be cancelled."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from ..dsl.source.limits import Limits
from .meter import Cancel, check_watchers, stop_if_cancelled
from .run import Rng, Run, Spent, TableDice, random_source

_WORK_BETWEEN_LOOKS = 2_000


class _Watched(TableDice):
    """Its work is handed out a little at a time, with a look at `cancel` in between."""

    __slots__ = ("cancel", "work_left")

    def watch(self, cancel: Cancel) -> None:
        check_watchers(cancel)
        stop_if_cancelled(cancel)
        self.cancel, self.work_left, self.work = cancel, self.work, 0

    def overspent(self) -> None:
        stop_if_cancelled(self.cancel)
        left = self.work_left + self.work
        if left < 0:
            raise Spent("work")
        self.work = min(left, _WORK_BETWEEN_LOOKS)
        self.work_left = left - self.work


def run_for(
    limits: Limits,
    seed: int | str | None,
    rng: Rng | None,
    dice: Iterable[Any] | None,
    cancel: Cancel | None,
) -> Run:
    """The `dice` come first. If there is a `seed` or an `rng` too, that rolls the rest."""
    random = random_source(seed, rng)
    if dice is None and cancel is None:
        return Run(limits, random)
    rolls_on = dice is None or seed is not None or rng is not None
    return watched(limits, () if dice is None else dice, random if rolls_on else None, cancel)


def watched(
    limits: Limits, dice: Iterable[Any], random: Callable[[], float] | None, cancel: Cancel | None
) -> TableDice:
    if cancel is None:
        return TableDice(limits, dice, random)
    run = _Watched(limits, dice, random)
    run.watch(cancel)
    return run
