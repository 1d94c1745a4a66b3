"""Numbers, chances and statistics as text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from fractions import Fraction
from math import inf
from typing import TypeVar

from ..runtime.chances import Chance
from ..runtime.meter import TooLongForFractions
from ..runtime.results import Distribution, Estimate, Odds

T = TypeVar("T")

PERCENTILES = (5, 25, 50, 75, 95)
USUAL_BOUND = 1e-9


def in_floats_if_need_be(ask: Callable[..., T], within: float | None = None) -> T:
    """Ask in fractions, and again with `within` if they are out of reach and floats could help."""
    if within is not None:
        return ask(within=within)
    try:
        return ask()
    except TooLongForFractions:
        pass  # and let go of all that the first try holds
    return ask(within=USUAL_BOUND)


def exactly(number: int | Fraction) -> str:
    """`str` refuses a number of more than 4,300 digits, but `Decimal` writes any."""
    top, bottom = Decimal(number.numerator), Decimal(number.denominator)
    return str(top) if bottom == 1 else f"{top}/{bottom}"


def decimal(number: Fraction | float) -> str:
    """Two places, or three figures for a number that two places would hide."""
    fraction = Fraction(number)
    near = Decimal(fraction.numerator) / fraction.denominator
    if near and not Decimal("0.1") <= abs(near) < 10**15:
        return f"{near:.3g}"
    return f"{near:.2f}".rstrip("0").rstrip(".")


def is_yes_or_no(odds: Distribution) -> bool:
    return isinstance(next(iter(odds)), bool)


def has_mean(odds: Distribution) -> bool:
    return odds.is_numeric and not is_yes_or_no(odds)


def about(odds: Distribution) -> str:
    """The mark of a mean that is not exact."""
    return "" if isinstance(odds, Odds) and odds.mean_is_exact else "~"


def stdev_text(odds: Distribution) -> str:
    stdev = odds.known_stdev
    return "not known" if stdev is None else "~" * bool(odds.stdev_error) + decimal(stdev)


def _with_fraction(text: str, number: Fraction, wanted: bool) -> str:
    return f"{text} ({exactly(number)})" if wanted and number.denominator > 1 else text


def mean_text(odds: Distribution, fraction: bool = False) -> str:
    mean, mark = odds.known_mean, about(odds)
    if mean is None:
        return "not known"
    if isinstance(odds, Estimate):
        return f"{mark}{decimal(mean)} +/-{decimal(odds.mean_interval[1] - float(mean))}"
    return _with_fraction(mark + decimal(mean), mean, fraction and not mark)


def chance_text(chance: Chance, fraction: bool = False, places: int = 2) -> str:
    text = chance.percent(places)
    return (
        _with_fraction(text, chance.fraction, True) if fraction and not chance.is_rounded else text
    )


def has_short_fraction(chance: Chance) -> bool:
    """Whether it is exact, and fits where room is scarce."""
    return chance.is_exact and float(chance) > 1e-6 and chance.fraction.denominator < 10**6


def chance_with_margin(chance: Chance, fraction: bool) -> str:
    if not chance.is_sampled:
        return chance_text(chance, fraction)
    if chance.weight in (0, chance.total):
        return chance.percent()
    margin = max(abs(end - float(chance)) for end in chance.interval)
    return f"{chance.percent()} +/-{max(0.01, margin * 100):.2f}"


def any_estimate(several: Iterable[Distribution]) -> bool:
    return any(isinstance(odds, Estimate) for odds in several)


def caveats(several: Collection[Distribution], spread: bool = False) -> list[str]:
    """What is not exact about them and their means, and perhaps about their `spread`."""
    plays = dict.fromkeys(odds.play for odds in several if odds.play)
    notes = [f"This assumes {', then '.join(plays)}."] * bool(plays)
    exact = [odds for odds in several if isinstance(odds, Odds)]
    has_rough_mean = any(has_mean(odds) and not odds.mean_is_exact for odds in exact)
    if within := max((odds.within for odds in exact), default=0):
        bound = f"{within * 1.05:.2g}"
        notes.append(
            f"This was worked out in floats. Each chance is within {bound} of the true one."
        )
    if tail := max((odds.tail for odds in exact), default=0):
        most = "at most " * (len(several) > 1)
        chance = f"{most}{decimal(tail)}"
        notes.append(f"The outcomes are endless. A tail with a chance of {chance} is left out.")
    if tail or within:
        numbers = [odds for odds in exact if has_mean(odds)]
        for figure, errors in (
            ("mean", [odds.mean_error for odds in numbers]),
            ("standard deviation", [odds.stdev_error for odds in numbers if spread]),
        ):
            if most_off := max((error for error in errors if error < inf), default=0):
                notes.append(
                    f"A {figure} marked ~ is within {most_off * 1.05:.2g} of the true one."
                )
            if inf in errors:
                notes.append(f"A {figure} that is not known may be infinite: the tail grows fast.")
    elif has_rough_mean:
        notes.append("A mean marked ~ is too long a fraction, and is rounded by up to 1e-1000.")
    if estimates := [odds for odds in several if isinstance(odds, Estimate)]:
        counts = sorted({one.trials for one in estimates})
        trials = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
        each = " each" * (len(estimates) > 1)
        noun = "trial" if trials == "1" else "trials"
        notes.append(f"This is an estimate from {trials} {noun}{each}.")
        if any(one.is_capped for one in estimates):
            notes[-1] += " The limit `trials` stopped it early."
    return notes
