"""The rows and columns that stand for some odds, in a table or in a chart."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from heapq import nlargest
from itertools import groupby, islice, pairwise, product
from math import floor, log10
from typing import Any, NamedTuple

from ..analysis.varying import Grid
from ..dsl.source.limits import DEFAULT_LIMITS, Limits
from ..runtime.chances import Chance
from ..runtime.results import Distribution, Estimate, Odds
from .figures import (
    about,
    chance_text,
    chance_with_margin,
    decimal,
    has_mean,
    has_short_fraction,
    is_yes_or_no,
    mean_text,
)
from .words import named, shown, written

NO_ODDS = "n/a"  # in a cell that is impossible or refused
_FEW_ROWS = 30
_MOST_ROWS = 100
_SMALL = 1 / 500
_NEGLIGIBLE = Fraction(1, 100)  # percent
_PREVIEW_ROWS = 200
# What a report takes to print, in seconds. A fraction's digits cost by the square of its length.
_SECONDS_A_CHANCE = 25e-6
_SECONDS_A_BIT, _SECONDS_A_BIT_SQUARED = 2e-8, 7e-12


class View(NamedTuple):
    """What a table or a chart shows."""

    cumulative: str = ""  # "at least" or "at most"
    full: bool = False
    fractions: bool = False
    limits: Limits = DEFAULT_LIMITS

    def can_list(self, several: Sequence[Distribution], rows: int | None, fractions: bool) -> bool:
        """Whether this many chances of each, or else all of them, can be printed in good time."""
        seconds = 0.0
        for odds in several:
            digits = odds.bits * (_SECONDS_A_BIT + odds.bits * _SECONDS_A_BIT_SQUARED)
            seconds += (rows or len(odds)) * (_SECONDS_A_CHANCE + digits * fractions)
        return seconds <= self.limits.seconds

    def must_list(self, several: Sequence[Distribution], rows: int | None, fractions: bool) -> None:
        """Refuse a report that is too long, before any of it is printed."""
        if not self.can_list(several, rows, fractions):
            count = sum(rows or len(odds) for odds in several)
            what = "fractions" if fractions else "chances"
            hint = (
                f"The odds were counted, but {count:,} {what} are too long to print. Ask for the "
                "plain report, or about a condition or a rounder number with --of."
            )
            raise self.limits.passed("seconds", hint=hint)


USUAL_VIEW = View()


def parts(outcome: Any, odds: Distribution) -> list[Any]:
    """The columns of an outcome: one for each formula of joint odds."""
    return list(outcome) if odds.labels and outcome is not None else [outcome]


def true_first(series: Collection[Distribution]) -> list[Any]:
    """Every outcome that any of them has, in order, but with true before false."""
    outcomes = Distribution.outcomes_of(series)
    return outcomes[::-1] if all(map(is_yes_or_no, series)) else outcomes


def chances_at(
    odds: Distribution, outcomes: list[Any], kept: Sequence[int], cumulative: str
) -> list[Chance]:
    """The chances of the outcomes at these rising positions. The others count towards totals."""
    if not cumulative or len(kept) == len(outcomes):
        return list(odds.chances(([outcomes[at]] for at in kept), cumulative))
    edges = [0, *(edge for at in kept for edge in (at, at + 1)), len(outcomes)]
    return list(odds.chances((outcomes[a:b] for a, b in pairwise(edges)), cumulative))[1::2]


class Row(NamedTuple):
    """One outcome, or several neighbours together, with its chance in each distribution."""

    labels: list[str]
    chances: list[Chance]


def rows_of(several: Sequence[Distribution], view: View) -> tuple[list[Row], bool]:
    """The rows of a chart, and whether some outcomes had to share a row."""
    outcomes = Distribution.outcomes_of(several)
    if len(outcomes) > _FEW_ROWS / 2 and not view.full and all(map(has_mean, several)):
        groups = _grouped(outcomes, several)
    else:
        # Setting two side by side takes their exact difference.
        view.must_list(several, len(outcomes), view.fractions or len(several) > 1)
        groups = [range(at, at + 1) for at in range(len(outcomes))]
    columns = [
        odds.chances((outcomes[one.start : one.stop] for one in groups), view.cumulative)
        for odds in several
    ]
    rows = []
    for group, *chances in zip(groups, *columns, strict=True):
        low, high = outcomes[group[0]], outcomes[group[-1]]
        if len(group) == 1 or view.cumulative:
            labels = list(
                map(named, parts(high if view.cumulative == "at most" else low, several[0]))
            )
        elif group.stop == len(outcomes) and max(map(float, chances)) < _SMALL:
            labels = [f"{written(low)} or more"]
        else:
            is_end = not group.start and max(map(float, chances)) < _SMALL
            labels = [
                f"{written(high)} or less" if is_end else f"{written(low)} to {written(high)}"
            ]
        rows.append(Row(labels, chances))
    return rows, len(groups) < len(outcomes)


def band_width(spread: int | Fraction, bands: int) -> int | Fraction:
    """The least round width of which so many bands cover the spread."""
    power = Fraction(10) ** floor(log10(spread.numerator) - log10(spread.denominator * bands))
    width = next(power * step for step in (1, 2, 5, 10, 20) if power * step * bands >= spread)
    return int(width) if width >= 1 else width  # whole numbers divide much faster


def _grouped(outcomes: list[Any], several: Sequence[Distribution]) -> list[range]:
    """The unlikely ends each become one row. If that is not enough, the middle is put in bands."""
    count = len(outcomes)
    start = bisect_left(outcomes, min(odds.percentile(_NEGLIGIBLE) for odds in several))
    last = max(odds.percentile(100 - _NEGLIGIBLE) for odds in several)
    beyond = count - bisect_right(outcomes, last)
    is_endless = any(isinstance(odds, Odds) and odds.tail for odds in several)
    if count <= 2 * _FEW_ROWS and not is_endless:
        start = beyond = 0
    stop = count - beyond
    if stop - start <= _MOST_ROWS:
        middle = [range(at, at + 1) for at in range(start, stop)]
    else:
        width = band_width(outcomes[stop - 1] - outcomes[start], _FEW_ROWS)
        runs = [list(run) for _, run in groupby(range(start, stop), lambda n: outcomes[n] // width)]
        middle = [range(run[0], run[-1] + 1) for run in runs]
        # A band that the ends cut short joins them.
        if start:
            start = middle.pop(0).stop
        if beyond and middle:
            stop = middle.pop().start
    return [group for group in (range(start), *middle, range(stop, count)) if group]


class Measure(NamedTuple):
    """One figure for each of several distributions: a statistic, or the chance of an outcome."""

    label: str
    is_chance: bool
    values: list[Any]  # each a Chance, a number, or None for a mean that is not known
    texts: list[str]


def _chance_measures(
    several: Sequence[Distribution],
    outcomes: list[Any],
    kept: Sequence[int],
    view: View,
    name: Callable[[Any], str],
    text: Callable[[Chance], str],
) -> Iterator[Measure]:
    columns = [chances_at(odds, outcomes, kept, view.cumulative) for odds in several]
    for at, *values in zip(kept, *columns, strict=True):
        label = f"{view.cumulative} {name(outcomes[at])}".strip()
        yield Measure(label, True, values, list(map(text, values)))


def measures(
    several: Sequence[Distribution], view: View, topic: str, most: int, paired: bool = False
) -> list[Measure]:
    """All that a table tells. Numbers with more than `most` outcomes are told by their mean alone.

    If they are `paired`, exact differences will be taken.
    """
    outcomes, found = Distribution.outcomes_of(several), []
    if all(map(has_mean, several)):
        texts = [mean_text(odds, view.fractions) for odds in several]
        found.append(Measure("mean", False, [odds.known_mean for odds in several], texts))
        if len(outcomes) > most and not (view.full or view.cumulative):
            return found
    view.must_list(several, len(outcomes), view.fractions or paired)
    text = partial(chance_with_margin, fraction=view.fractions)
    found += _chance_measures(several, outcomes, range(len(outcomes)), view, named, text)
    if all(map(is_yes_or_no, several)) and not view.cumulative:
        return [found[-1]._replace(label="true" if topic == "result" else topic)]
    return found


def chief_measures(
    cells: Sequence[Distribution], most: int, view: View = USUAL_VIEW, places: int = 2
) -> tuple[list[Measure], list[str]]:
    """The mean, or the chances of at most so many outcomes, with notes on what is left out."""
    is_truth = all(map(is_yes_or_no, cells))
    if not (is_truth or view.cumulative or view.full) and all(odds.is_numeric for odds in cells):
        name, notes = "mean", []
        values: list[Any] = [odds.known_mean for odds in cells]
        if None in values:
            name, notes = "median", ["The mean is not known, and may be infinite."]
            values = [odds.median for odds in cells]
        marks = (about(odds) * (name == "mean" and isinstance(odds, Odds)) for odds in cells)
        texts = [mark + decimal(one) for mark, one in zip(marks, values, strict=True)]
        return [Measure(name, False, values, texts)], notes
    outcomes, notes = Distribution.outcomes_of(cells), []
    kept = [int(view.cumulative != "at most")] if is_truth else list(range(len(outcomes)))
    if len(kept) > most:
        shares = (map(float, odds.chances(zip(outcomes))) for odds in cells)
        likelihood = list(map(sum, zip(*shares, strict=True)))
        if view.cumulative and all(map(has_mean, cells)):
            # Neighbouring totals draw much the same line, so they are taken from far apart.
            seen = [at for at in kept if likelihood[at] >= max(likelihood) / 50]
            kept = seen[:: -(-len(seen) // most)]
            notes.append(f"These are {len(kept)} of {len(outcomes):,} outcomes.")
        else:
            kept = sorted(nlargest(most, kept, key=likelihood.__getitem__))
            notes.append(f"These are the {most} likeliest of {len(outcomes):,} outcomes.")

    def text(chance: Chance) -> str:
        return chance_text(chance, view.fractions and has_short_fraction(chance), places)

    found = list(_chance_measures(cells, outcomes, kept, view, shown, text))
    is_one_chance = is_truth and not view.cumulative
    return [found[0]._replace(label="chance")] if is_one_chance else found, notes


def _estimated(odds: Distribution) -> str:
    return "≈ " if isinstance(odds, Estimate) else ""


def headlines(odds: Distribution) -> list[tuple[str, str]]:
    mark = _estimated(odds)
    if is_yes_or_no(odds):
        chance = odds.chance(True)
        return [("chance", mark + chance_text(chance, has_short_fraction(chance)))]
    if odds.is_numeric:
        return [
            ("mean", mean_text(odds)),
            ("median", mark + shown(odds.median)),
            ("middle 80%", f"{mark}{shown(odds.percentile(10))} to {shown(odds.percentile(90))}"),
        ]
    weights = [one.weight for one in odds.chances(zip(odds))]
    likeliest, ties = list(odds)[weights.index(max(weights))], weights.count(max(weights)) - 1
    others = f", tied with {ties:,} more" if ties else ""
    return [
        ("likeliest", f"{shown(likeliest):.40}{others}"),
        ("chance", mark + odds.chance(likeliest).percent()),
    ]


def distribution_table(series: Mapping[str, Distribution]) -> tuple[list[list[str]], int]:
    """The heading and the first rows, and how many rows there are in all."""
    outcomes = true_first(series.values())
    are_numbers = all(map(has_mean, series.values()))
    columns = [["outcome", *map(shown, outcomes[:_PREVIEW_ROWS])]]
    for name, odds in series.items():
        prefix = f"{name}: " if len(series) > 1 else ""
        for way in ("", "at least") if are_numbers else ("",):
            chances = islice(odds.chances(zip(outcomes), way), _PREVIEW_ROWS)
            texts = (
                _estimated(odds) + chance_text(one, not way and has_short_fraction(one))
                for one in chances
            )
            columns.append([prefix + (way or "chance"), *texts])
    return [list(row) for row in zip(*columns, strict=True)], len(outcomes)


def grid_table(series: Mapping[str, Grid]) -> tuple[list[list[str]], int]:
    """The heading and the first rows, and how many rows there are in all."""
    first = next(iter(series.values()))
    found = chief_measures([odds for grid in series.values() for odds in grid.values()], 12)[0]
    prefixes = [f"{name}: " * (len(series) > 1) for name in series]
    rows = [[*first.axes, *(prefix + one.label for prefix in prefixes for one in found)]]
    texts = [iter(one.texts) for one in found]
    columns = [
        grid.spread((_estimated(odds) + next(own) for odds in grid.values()), NO_ODDS)
        for grid in series.values()
        for own in texts
    ]
    cells = list(product(*first.axes.values()))
    for cell, *row in islice(zip(cells, *columns, strict=True), _PREVIEW_ROWS):
        rows.append([*map(shown, cell), *row])
    return rows, len(cells)
