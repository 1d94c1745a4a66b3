"""When a simulation stops: after so many trials, at a precision, or after so many seconds."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from math import inf
from time import monotonic
from typing import Any

from ..dsl.source.errors import Error
from ..dsl.source.limits import Limits
from ..runtime.chances import Z95, wilson

_USUAL_TRIALS = 100_000
_TRIALS_A_SECOND = 100_000  # a guess, for choosing how to play them


class OutOfTime(Exception):
    """The `seconds` that were asked for are over, and the trials so far are the answer."""


def _is_between(value: Any, low: float, high: float) -> bool:
    return isinstance(value, int | float | Fraction) and value is not True and low < value < high


class Stopping:
    """Whichever comes first. `trials` is the most that will be played."""

    def __init__(
        self, limits: Limits, trials: int | None, precision: float | None, seconds: float | None
    ) -> None:
        if trials is not None and (type(trials) is not int or trials < 1):
            raise Error(f"The number of trials is a whole number above 0, not {trials!r:.40}.")
        if trials is not None and trials > limits.trials:
            raise limits.passed("trials")
        if precision is not None and not _is_between(precision, 0, 1):
            message = f"A precision is a number between 0 and 1, not {precision!r:.40}."
            raise Error(message, hint="For an interval that is 0.1% wide, give 0.001.")
        if seconds is not None and not _is_between(seconds, 0, 10**12):
            raise Error(f"The seconds are a number above 0, not {seconds!r:.40}.")
        self.limits, self.precision, self.seconds = limits, precision, seconds
        self.is_open = precision is not None or seconds is not None
        self.trials = trials or int(min(limits.trials, 10**18 if self.is_open else _USUAL_TRIALS))
        self.ends_at_limit = self.is_open and trials is None
        # With nothing else to stop it, falling short of the precision is an error.
        self.must_reach = self.ends_at_limit and seconds is None
        self.deadline = monotonic() + (seconds or (limits.seconds if self.must_reach else inf))
        self.expected = int(
            min(self.trials, self._needed(0.5), (seconds or inf) * _TRIALS_A_SECOND)
        )
        self.width = 1.0

    def _needed(self, share: float) -> float:
        """About how many trials give this chance an interval that is narrow enough."""
        if self.precision is None:
            return inf
        steps = Z95 / max(self.precision, 1e-100)
        return max(4 * share * (1 - share) * steps**2, Z95 * steps - Z95**2)

    def check_time(self) -> None:
        if monotonic() > self.deadline:
            if self.seconds:
                raise OutOfTime
            hint = f"The interval was still {self.width:.2%} wide. Ask for less, or give `seconds`."
            raise self.limits.passed("seconds", hint=hint)

    def is_enough(self, counts: Counter[Any], done: int) -> bool:
        """The widest interval of any set of outcomes is that of the chance nearest to a half."""
        if self.precision is None:
            return False
        met = [count for (holds, _), count in counts.items() if holds]
        if not met:
            return False
        low, high = wilson(max(0.5, max(met) / sum(met)), sum(met))
        self.width = high - low
        if self.width <= self.precision:
            return True
        fewest = self._needed(high) / wilson(sum(met) / done, done)[1]
        if self.must_reach and (done >= self.trials or fewest > 2 * self.trials):
            raise self.limits.passed("trials", hint="Ask for less precision.")
        return False
