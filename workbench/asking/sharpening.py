"""Answer at once, and then better: rough odds first, more trials while the reader watches.

Each reply tells what to do next, and the page sends that back. So nothing is kept here.
"""

from __future__ import annotations

from contextlib import suppress
from time import monotonic
from typing import Any

from attrs import define, field, frozen

from houserule import Cancel, Cancelled, Estimate, Grid, Ruleset, stop_if_cancelled

from .questions import Answer, Question, counted, simulated

_SECONDS_TO_COUNT_AT_FIRST = 0.8
_STAGE_TO_COUNT = 2  # in full, once there is a fair estimate to look at meanwhile
_SECONDS_A_STAGE = 8
_FIRST_TRIALS, _ENOUGH_TRIALS, _MOST_TRIALS = 2_000, 500_000, 20_000_000
_MOST_GROWTH = 8


@frozen
class _Impatient:
    cancel: Cancel
    deadline: float

    def is_set(self) -> bool:
        return monotonic() > self.deadline or self.cancel.is_set()


@define
class Stage:
    """`too_large` names the sides of a comparison that earlier stages could not count."""

    cancel: Cancel
    number: int = 0
    trials: int = _FIRST_TRIALS
    too_large: list[str] = field(factory=list)
    _sampled: dict[str, int] = field(factory=dict, init=False)
    _seconds: float = field(default=0.0, init=False)

    def answer(self, side: str, ruleset: Ruleset, question: Question) -> Answer:
        if (found := self._counted(side, ruleset, question)) is not None:
            return found
        started = monotonic()
        found = simulated(ruleset, question, self.trials, self.cancel)
        self._seconds += monotonic() - started
        cells: Any = found.values() if isinstance(found, Grid) else [found]
        self._sampled[side] = min(one.trials for one in cells if isinstance(one, Estimate))
        return found

    def _counted(self, side: str, ruleset: Ruleset, question: Question) -> Answer | None:
        if self.number:
            is_worth_trying = side not in self.too_large or self.number == _STAGE_TO_COUNT
            return counted(ruleset, question, self.cancel) if is_worth_trying else None
        with suppress(Cancelled):
            deadline = monotonic() + _SECONDS_TO_COUNT_AT_FIRST
            return counted(ruleset, question, _Impatient(self.cancel, deadline))
        stop_if_cancelled(self.cancel)
        return None

    def next(self) -> dict[str, Any] | None:
        """What to ask for next, unless this is as good as it gets."""
        if not self._sampled:
            return None
        # The first stage's time is mostly compiling, which says little about the trials.
        affordable = _SECONDS_A_STAGE / max(self._seconds, 1e-3)
        growth = max(1 if self.number else 4, int(min(_MOST_GROWTH, affordable)))
        trials = min(self.trials * growth, _MOST_TRIALS)
        is_sharp = min(self._sampled.values()) >= _ENOUGH_TRIALS or trials == self.trials
        if is_sharp and self.number >= _STAGE_TO_COUNT:
            return None
        return {"number": self.number + 1, "trials": trials, "tooLarge": list(self._sampled)}
