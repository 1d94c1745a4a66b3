"""The answers to a question: exact odds, or an estimate from simulation."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from math import ceil, inf, lcm
from operator import itemgetter
from typing import Any

from ..dsl.core.types import (
    BOOL,
    JOINT,
    NUMBER,
    Scale,
    Sheet,
    Skippable,
    Type,
    Whole,
    described,
    holds,
)
from ..dsl.source.errors import Error
from .chances import Z95, Chance, wilson
from .chances import percent as percent
from .foreign import native, rows_array
from .presenting import Result
from .tails import Rest as Rest
from .tails import Rounding, TailReader, root
from .values import exported, is_exported_as_held

_ZERO = Fraction(0)
_FINEST = 10**1000


class Distribution(Result, Mapping[Any, Fraction]):
    """The chance of each outcome that has any, lowest first. True counts as 1, and scale words
    are in their scale's order. None, for a step that was skipped, comes before them all."""

    __slots__ = ("_is_unbounded", "_total", "_type", "_weights", "play")

    def __init__(self, weights: Iterable[tuple[Any, int]], total: int, type: Type) -> None:
        self._weights: dict[Any, int] = {}
        self.play = ""  # how choices were taken to be played, in words: empty if there are none
        if isinstance(type, Skippable):
            weights, type = list(weights), type.value
            if skipped := sum(weight for held, weight in weights if held is None):
                self._weights[None] = skipped
            weights = [row for row in weights if row[0] is not None]
        self._total, self._type = total, type
        self._is_unbounded = False  # whether rare outcomes grow too fast for a mean
        if is_exported_as_held(type):
            self._weights.update(
                _by_size(weights) if type == NUMBER else sorted(weights, key=itemgetter(0))
            )
            return
        order = _sheet_order if holds(type, _is_authored) else itemgetter(0)
        for held, weight in sorted(weights, key=order):
            outcome = exported(held, type, frozen=True)
            self._weights[outcome] = self._weights.get(outcome, 0) + weight

    def __getitem__(self, outcome: Any) -> Fraction:
        """An outcome that cannot happen has chance 0, but one of the wrong kind is a KeyError."""
        weight = self._weights.get(outcome)
        if weight is None and outcome is not None and self._rank(native(outcome)) is None:
            raise KeyError(outcome)
        return Fraction(weight or 0, self._total)

    def __contains__(self, outcome: object) -> bool:
        return outcome in self._weights

    def get(self, outcome: Any, default: Any = None) -> Any:
        return self[outcome] if outcome in self._weights else default

    def __iter__(self) -> Iterator[Any]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        return rows_array(self.records())

    def __repr__(self) -> str:
        shown = (f"{outcome!r}: {self.chance(outcome).percent()}" for outcome in list(self)[:12])
        return f"<{type(self).__name__} {', '.join(shown)}{', ...' * (len(self) > 12)}>"

    def chance(self, *outcomes: Any) -> Chance:
        """The chance of any of these outcomes, as a report shows it."""
        return next(self.chances([list(map(native, outcomes))]))

    def chances(self, rows: Iterable[Sequence[Any]], cumulative: str = "") -> Iterator[Chance]:
        """The chance of each row of a report, where a row holds one or more outcomes.

        An outcome of another kind, as when a variant changes what a rule gives, has none. With
        `cumulative` as `at least` or `at most`, the rows must hold every outcome, in order.
        """
        weights, total, is_truth = self._weights, self._total, self._type == BOOL
        is_sampled, in_tail = isinstance(self, Estimate), self._tail_reader(cumulative)
        is_rounded = isinstance(self, Odds) and self.within > 0
        running = sum(weights.values()) if cumulative == "at least" else 0
        for row in rows:
            own = [one for one in row if one is None or isinstance(one, bool) == is_truth]
            weight = sum([weights.get(one, 0) for one in own])
            if cumulative == "at least":
                weight, running = running, running - weight
            elif cumulative:
                weight = running = running + weight
            more, may_be_more = in_tail(own) if in_tail else (0, False)
            yield Chance(weight + more, total, may_be_more, is_sampled, is_rounded)

    def _tail_reader(self, cumulative: str) -> TailReader | None:
        return None

    @staticmethod
    def outcomes_of(several: Collection[Distribution]) -> list[Any]:
        """Every outcome of any of them, in order. True and false come as a pair."""
        skipped = [None] * any(None in odds for odds in several)
        if all(odds._type == BOOL for odds in several):
            return [*skipped, False, True]
        if len(several) == 1:
            return list(*several)
        keyed = {(isinstance(one, bool), one): one for odds in several for one in odds}
        found = [one for one in keyed.values() if one is not None]
        scales = [odds.scale for odds in several]
        if scale := next((one for one in reversed(scales) if set(one) >= set(found)), ()):
            found.sort(key=scale.index)
        elif not any(scales) and len(kinds := set(map(_kind, found))) == 1 and None not in kinds:
            found.sort()
        return skipped + found

    @property
    def bits(self) -> int:
        """How long the numbers in its fractions can be."""
        return self._total.bit_length()

    @property
    def is_numeric(self) -> bool:
        """Whether it has a mean: its outcomes are numbers, or true and false."""
        is_number = isinstance(self._type, Whole) or self._type in (NUMBER, BOOL)
        return is_number and None not in self._weights

    @property
    def labels(self) -> tuple[str, ...]:
        """For joint odds, what each part of an outcome is. Otherwise empty."""
        type = self._type
        is_joint = isinstance(type, Sheet) and type.name == JOINT
        return tuple(slot.name for slot in type.fields.values()) if is_joint else ()  # type: ignore[union-attr]

    @property
    def scale(self) -> tuple[str, ...]:
        """If the outcomes are scale words: all the words of that scale. Otherwise empty."""
        return self._type.words if isinstance(self._type, Scale) else ()

    def _rank(self, outcome: Any) -> Any:
        if self.scale:
            return self.scale.index(outcome) if outcome in self.scale else None
        is_number = isinstance(outcome, int | float | Fraction)
        if isinstance(self._type, Whole) or self._type in (NUMBER, BOOL):
            return outcome if is_number else None
        return outcome if isinstance(outcome, type(next(reversed(self._weights)))) else None

    def _moment(self, power: int) -> Any:
        if None in self._weights:
            hint = "Give the step an `otherwise`, or ask with `given`."
            raise Error("The step is sometimes skipped, so there is no mean.", hint=hint)
        if not self.is_numeric:
            hint = "Ask about a number or a condition with `of`."
            raise Error(f"Each outcome is {described(self._type)}, so there is no mean.", hint=hint)
        rows = self._weights.items()
        if self._type != NUMBER:
            return sum(outcome**power * weight for outcome, weight in rows)
        scale = self._denominator() or _FINEST
        unit = scale**power
        return Fraction(
            sum(unit * x.numerator**power // x.denominator**power * weight for x, weight in rows),
            unit,
        )

    def _denominator(self) -> int | None:
        """The one that the outcomes have in common, unless it is too long to work with."""
        common = 1
        for outcome in self._weights if self._type == NUMBER and self.is_numeric else ():
            if (common := lcm(common, outcome.denominator)) > _FINEST:
                return None
        return common

    def _require_bound(self, figure: str) -> None:
        if self.is_numeric and self._is_unbounded:
            raise Error(
                f"The {figure} is not known, and may be infinite: rare outcomes grow too fast.",
                hint="Cap the result with `min`, give explosions a `depth`, or use the median.",
            )

    @property
    def mean(self) -> Fraction:
        self._require_bound("mean")
        return Fraction(self._moment(1), sum(self._weights.values()))

    @property
    def variance(self) -> Fraction:
        self._require_bound("spread")
        listed = sum(self._weights.values())
        return max(
            _ZERO, Fraction(self._moment(2), listed) - Fraction(self._moment(1), listed) ** 2
        )

    @property
    def stdev(self) -> float:
        """The standard deviation."""
        return root(self.variance)

    @property
    def mean_error(self) -> float:
        """The most by which a tail can make `mean` wrong. Infinite if the mean is not known."""
        return inf if self._is_unbounded else 0.0

    @property
    def stdev_error(self) -> float:
        """The most by which a tail can make `stdev` wrong. Infinite if that is not known."""
        return inf if self._is_unbounded else 0.0

    @property
    def known_mean(self) -> Fraction | None:
        """`mean`, or None where that would be an error."""
        return self.mean if self.is_numeric and self.mean_error < inf else None

    @property
    def known_stdev(self) -> float | None:
        """`stdev`, or None where that would be an error."""
        return self.stdev if self.is_numeric and self.stdev_error < inf else None

    def percentile(self, percent: float | Fraction) -> Any:
        """The lowest outcome that is not passed at least this share of the time, from 0 to 100."""
        if not 0 <= percent <= 100:
            raise Error(f"A percentile is from 0 to 100, not {percent}.")
        wanted = ceil(Fraction(str(percent)) * self._total / 100)
        running = zip(self._weights, accumulate(self._weights.values()), strict=True)
        last = next(reversed(self._weights))
        return next((outcome for outcome, weight in running if weight >= wanted), last)

    @property
    def median(self) -> Any:
        return self.percentile(50)

    def _share(self, bound: Any, sign: int) -> Fraction:
        rank = self._rank(native(bound))
        if rank is None:
            raise Error(f"Each outcome is {described(self._type)}, which {bound!r:.40} is not.")
        ranked = ((self._rank(outcome), weight) for outcome, weight in self._weights.items())
        if sign > 0:
            return Fraction(
                sum(w for own, w in ranked if own is not None and own >= rank), self._total
            )
        return Fraction(sum(w for own, w in ranked if own is None or own <= rank), self._total)

    def at_least(self, outcome: Any) -> Fraction:
        return self._share(outcome, 1)

    def at_most(self, outcome: Any) -> Fraction:
        return self._share(outcome, -1)


def _kind(outcome: Any) -> type | None:
    """Outcomes of one kind sort as they stand. A word within a list may be of any scale."""
    if isinstance(outcome, tuple):
        return tuple if all(_kind(part) is Fraction for part in outcome) else None
    return (
        Fraction if isinstance(outcome, int | Fraction) else str if type(outcome) is str else None
    )


def _by_size(weights: Iterable[tuple[Any, int]]) -> list[tuple[Any, int]]:
    """Scaled this far, unequal fractions are unequal whole numbers, which sort much faster."""
    rows = list(weights)
    shift = 2 * max((number.denominator for number, _ in rows), default=1).bit_length()
    return sorted(rows, key=lambda row: (row[0].numerator << shift) // row[0].denominator)


def _is_authored(type: Type) -> bool:
    return isinstance(type, Sheet) and type.authored


def _sheet_order(value: Any) -> Any:
    """Leave out what has no order: the fields that the ruleset does not know."""
    if type(value) is tuple:
        return tuple(map(_sheet_order, value))
    return 0 if value is None or isinstance(value, dict) else value


class Odds(Distribution):
    """Exact odds. `tail` is the chance left out of an endless distribution: 0, or at most 1e-12.

    If they were worked out in floats, `within` is more than 0.
    """

    __slots__ = ("_rest", "_rounding")

    def __init__(
        self, weights: Iterable[tuple[Any, int]], total: int, type: Type, rest: Rest
    ) -> None:
        super().__init__(weights, total, type)
        self._rest, self._is_unbounded = rest, inf in rest.sizes
        self._rounding = Rounding()

    def rounded(self, rounding: Rounding) -> Odds:
        self._rounding = rounding
        return self

    @property
    def within(self) -> float:
        """A proven bound on how far floats have put off the chance of any outcomes: 0 if exact."""
        return self._rounding.bound

    def _span(self) -> float:
        return float(max(self._weights) - min(self._weights)) if self.is_numeric else 0.0

    @property
    def tail(self) -> Fraction:
        return Fraction(self._rest.weight, self._total) if self._rest.weight else _ZERO

    @property
    def mean_is_exact(self) -> bool:
        """If not, `mean` is from floats, leaves out the tail, or was rounded by up to 1e-1000."""
        return self._rest.moment is not None and self._denominator() is not None and not self.within

    @property
    def mean_error(self) -> float:
        if self._rounding.mean is not None:
            return self._rounding.mean_bound
        rounding = self.within and self.within * self._span()
        if self._rest.moment is not None:
            return rounding
        if self._is_unbounded:
            return inf
        return rounding + self._rest.errors(self.tail, super().mean, _ZERO)[0]

    @property
    def stdev_error(self) -> float:
        rounding = 0.0
        if self.within and self.is_numeric and not self._is_unbounded:
            square = Fraction(3 * self.within) * Fraction(self._span()) ** 2
            rounding = root(square**2 / max(square, self.variance)) if square else 0.0
        if self._is_unbounded or not self.tail:
            return rounding + super().stdev_error
        return rounding + self._rest.errors(self.tail, super().mean, super().variance)[1]

    @property
    def mean(self) -> Fraction:
        if self._rounding.mean is not None:
            return self._rounding.mean
        if self._rest.moment is not None:
            return Fraction(self._moment(1) + self._rest.moment, self._total)
        return super().mean

    def distance(self, other: Odds) -> Fraction:
        """The chance that must shift to other outcomes to turn these odds into the others.

        It is 0 if their tails or their rounding could account for it.
        """
        ours = theirs = (
            0  # each side's weight where ours is the likelier, less its weight elsewhere
        )
        for outcome in self._weights.keys() | other._weights.keys():
            one, two = self._weights.get(outcome, 0), other._weights.get(outcome, 0)
            if Chance(one, self._total).exceeds(Chance(two, other._total)):
                ours, theirs = ours + one, theirs + two
            else:
                ours, theirs = ours - one, theirs - two
        moved = (Fraction(ours, self._total) - Fraction(theirs, other._total)) / 2
        return moved if moved > self.tail + other.tail + self.within + other.within else _ZERO

    def _share(self, bound: Any, sign: int) -> Fraction:
        listed, ranges = super()._share(bound, sign), self._rest.ranges if self.is_numeric else ()
        past = sum(w for low, high, w in ranges if (low >= bound if sign > 0 else high <= bound))
        return listed + Fraction(past, self._total)

    def _tail_reader(self, cumulative: str) -> TailReader | None:
        return self._rest.reader(cumulative) if self._rest.weight else None


class Estimate(Distribution):
    """The share of trials that gave each outcome. The `seed` repeats them."""

    __slots__ = ("is_capped", "is_timed", "seed")

    def __init__(
        self, counts: Mapping[Any, int], type: Type, seed: int | str, is_unbounded: bool = False
    ) -> None:
        super().__init__(counts.items(), sum(counts.values()), type)
        self.seed, self._is_unbounded = seed, is_unbounded
        self.is_timed = False  # whether the clock stopped it, so that the seed may not repeat it
        self.is_capped = False  # whether the limit `trials` stopped it short of what was asked

    @property
    def trials(self) -> int:
        """How many trials counted: those in which `given` held."""
        return self._total

    @property
    def counts(self) -> dict[Any, int]:
        return dict(self._weights)

    def interval(self, outcome: Any) -> tuple[float, float]:
        """The 95% interval for the chance of an outcome."""
        return self.interval_around(self[outcome])

    def interval_around(self, chance: Fraction) -> tuple[float, float]:
        """The 95% Wilson interval for any estimated chance, such as `at_least(3)`."""
        return wilson(float(chance), self.trials)

    @property
    def mean_interval(self) -> tuple[float, float]:
        """The 95% interval for the mean, by the normal approximation."""
        margin = Z95 * root(self.variance / max(1, self.trials - 1))
        return float(self.mean) - margin, float(self.mean) + margin
