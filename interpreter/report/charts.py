"""Charts of odds as Vega-Lite descriptions, for `--plot`, the workbench and the book.

A description is plain data, fit for JSON, and holds its own figures. Anything that draws Vega-Lite
can show it. `signed` and `svg_address` draw it here, which needs the `web` extra.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from heapq import nlargest
from itertools import pairwise
from math import ceil
from typing import Any

from ..analysis.varying import Grid
from ..runtime.chances import Chance
from ..runtime.results import Distribution, Estimate
from .drawing import (
    LETTER,
    TEXT,
    TIP,
    USUAL_LOOK,
    Spec,
    framed,
    legend_keys,
    measured,
    named,
    one_line,
    rendered,
    series_colour,
    tip,
)
from .drawing import Look as Look
from .drawing import svg_address as svg_address
from .figures import (
    any_estimate,
    caveats,
    chance_text,
    chance_with_margin,
    decimal,
    has_mean,
    has_short_fraction,
)
from .grid_charts import grid_chart
from .tables import USUAL_VIEW, View, band_width, chances_at, true_first
from .words import shown

SIGNATURE = "houserule --plot"
Series = Mapping[str, Distribution]
_YES_OR_NO = {True: "yes", False: "no"}
_MOST_ROWS = 20
_MOST_COLUMNS = 40
_MOST_BINS = 300
_FULL = 10  # how many times as many rows or bins a full chart may have
_UNSEEN = 1e-4  # the share at either end of a long distribution that may be cut off


def chart(
    series: Mapping[str, Any], title: str, look: Look = USUAL_LOOK, view: View = USUAL_VIEW
) -> Spec:
    """The chart that suits them: each is a distribution, or each is a grid."""
    is_grid = isinstance(next(iter(series.values())), Grid)
    return (grid_chart if is_grid else distribution_chart)(series, title, look, view)


def distribution_chart(
    series: Series, title: str, look: Look = USUAL_LOOK, view: View = USUAL_VIEW
) -> Spec:
    """The chance of each outcome. With several series, their names make the legend."""
    outcomes = (Distribution.outcomes_of if view.cumulative else true_first)(series.values())
    notes = caveats(series.values())
    if any_estimate(series.values()):
        title = f"{title} (estimate)" if title else ""
    if view.cumulative:
        title = f"{title}, {view.cumulative}" if title else view.cumulative
    are_numbers = all(map(has_mean, series.values()))
    if are_numbers and len(outcomes) > 1 and max(map(abs, outcomes)) < 10**15:
        is_whole = all(outcome.denominator == 1 for outcome in outcomes)
        is_dense = is_whole and outcomes[-1] - outcomes[0] < _MOST_COLUMNS
        # Only rows have room for fractions.
        if (is_dense and not view.fractions) or len(outcomes) > _MOST_ROWS:
            return _histogram(series, outcomes, is_whole, title, notes, look, view)
    return _rows(series, outcomes, title, notes, look, view)


def _keys(series: Series, look: Look) -> list[str]:
    keys = [name + " (estimate)" * isinstance(odds, Estimate) for name, odds in series.items()]
    return legend_keys(look, keys) if len(series) > 1 else []


def _bars(
    series: Sequence[Sequence[Chance]],
    places: Mapping[int, str],
    keys: list[str],
    decimals: int,
    fractions: bool = False,
) -> list[Spec]:
    """A record for each bar. Its label stands at `high`, which is the end of its interval."""
    return [
        {
            "series": index,
            "place": place,
            "chance": float(share),
            "label": chance_text(share, fractions and has_short_fraction(share), decimals),
            "tip": tip(key, places[place], chance_with_margin(share, has_short_fraction(share))),
            "high": share.interval[1] if share.is_sampled else float(share),
            **({"low": share.interval[0]} if share.is_sampled else {}),
        }
        for index, (key, chances) in enumerate(zip(keys or [""], series, strict=True))
        for share, place in zip(chances, places, strict=True)
    ]


def _bar_layers(
    look: Look, keys: list[str], along: str, chance: Spec, label: Spec | None
) -> list[Spec]:
    """Bars that run `along` x or y, with their intervals and, if they have room, their labels."""
    whiskers = {
        "transform": [{"filter": "isValid(datum.low)"}],
        "mark": {"type": "rule", "color": look.ink, "strokeWidth": 1.5},
        "encoding": {along: chance | {"field": "low"}, f"{along}2": {"field": "high"}},
    }
    colour = series_colour(look, keys)
    layers: list[Spec] = [
        {"mark": "bar", "encoding": {along: chance | {"stack": None}, "color": colour} | TIP},
        whiskers,
    ]
    if label:
        text = {along: chance | {"field": "high"}, "text": {"field": "label"}}
        layers.append({"mark": {"type": "text", **label}, "encoding": text})
    return layers


def _with_whiskers(series: Series, notes: list[str]) -> list[str]:
    return notes + ["The thin lines are 95% intervals."] * any_estimate(series.values())


def _rows(
    series: Series, outcomes: list[Any], title: str, notes: list[str], look: Look, view: View
) -> Spec:
    most, kept = _MOST_ROWS * (_FULL if view.full else 1), set(range(len(outcomes)))
    if len(outcomes) > most:
        shares = (map(float, odds.chances(zip(outcomes))) for odds in series.values())
        highest = list(map(max, zip(*shares, strict=True)))
        kept = set(nlargest(most, range(len(outcomes)), key=highest.__getitem__))
        others = [one for at, one in enumerate(outcomes) if at not in kept]
        rest = (odds.chance(*others).percent() for odds in series.values())
        notes.append(
            f"These are the {most} likeliest of {len(outcomes):,} outcomes. "
            f"The rest come to {' and '.join(rest)}."
        )
    chances = [
        chances_at(odds, outcomes, sorted(kept), view.cumulative) for odds in series.values()
    ]
    outcomes = [outcomes[at] for at in sorted(kept)]
    if labels := next(iter(series.values())).labels:
        notes.insert(0, f"Each row is: {', '.join(labels)}.")
    said = [_YES_OR_NO[one] if isinstance(one, bool) else shown(one) for one in outcomes]
    names = [one_line(one, int(look.across * 0.42 / LETTER)) for one in said]
    keys = _keys(series, look)
    bars = _bars(chances, dict(enumerate(said)), keys, 2, view.fractions)
    reach = 1 if len(names) <= 2 else max(bar["high"] for bar in bars)
    chance = measured("chance", {"domain": [0, reach], "nice": False}) | {"axis": None}
    # A few bars keep a sensible thickness, and many make the chart taller.
    thinnest, thickest = 6 + 17 * len(series), 20 + 24 * len(series)
    body = {
        "height": len(names) * max(thinnest, min(thickest, look.plot_height // len(names))),
        "data": {"values": bars},
        "encoding": {
            "y": named("place", "names", len(names), labelColor=look.ink),
            "yOffset": {"field": "series"},
        },
        "layer": _bar_layers(look, keys, "x", chance, {"align": "left", "dx": 4}),
    }
    return framed(look, title, _with_whiskers(series, notes), body, keys=keys, names=names)


def _visible(odds: Distribution) -> tuple[Any, Any]:
    return odds.percentile(_UNSEEN * 100), odds.percentile(100 - _UNSEEN * 100)


def _span(outcomes: list[Any]) -> str:
    return " to ".join(dict.fromkeys(map(shown, (outcomes[0], outcomes[-1]))))


def _each(keys: list[str], shares: Sequence[Chance]) -> str:
    pairs = zip(keys or [""], shares, strict=True)
    return ", ".join(f"{key} {share.percent()}".strip() for key, share in pairs)


def _histogram(
    series: Series,
    outcomes: list[Any],
    is_whole: bool,
    title: str,
    notes: list[str],
    look: Look,
    view: View,
) -> Spec:
    low, high = outcomes[0], outcomes[-1]
    if not view.full and (high - low >= _MOST_COLUMNS or len(outcomes) > _MOST_COLUMNS):
        lows, highs = zip(*map(_visible, series.values()), strict=True)
        if min(lows) < max(highs) and (min(lows), max(highs)) != (low, high):
            low, high = min(lows), max(highs)
            notes.append(
                f"Outcomes beyond {shown(low)} to {shown(high)} are not drawn: at most 0.02%."
            )
    width: int | Fraction = 1
    bins = (_MOST_BINS if is_whole else _MOST_COLUMNS) * (_FULL if view.full else 1)
    if not is_whole or high - low > bins:
        width = band_width(high - low, bins)
        notes.append(f"Outcomes are grouped in ranges of {decimal(width)}.")
    are_bars = width == 1 and is_whole and high - low < _MOST_COLUMNS
    notes = _with_whiskers(series, notes) if are_bars else notes
    if not are_bars and any_estimate(series.values()):
        trials = min(odds.trials for odds in series.values() if isinstance(odds, Estimate))
        notes.append(f"Each height is within {98 / trials**0.5:.2g} points, with 95% confidence.")
    keys, room = _keys(series, look), look.across - 70
    chance = measured("chance", format="~%", grid=True, tickCount=5)
    digits = max(len(f"{float(end):,.0f}") for end in (low, high)) + 3 * (not is_whole)
    if are_bars:
        # Between two outcomes, the chance of at least so much does not drop to nothing.
        every = list(range(int(low), int(high) + 1))
        listed = sorted({*outcomes, *every}) if view.cumulative else outcomes
        kept = [at for at, one in enumerate(listed) if low <= one <= high]
        chances = [chances_at(odds, listed, kept, view.cumulative) for odds in series.values()]
        bars = _bars(chances, {int(listed[at]): shown(listed[at]) for at in kept}, keys, 1)
        label = {"baseline": "bottom", "dy": -3, "fontSize": TEXT - 2}
        has_room = room / len(every) / len(series) >= 40
        stride = ceil(len(every) * (digits + 1) * LETTER / room)
        axis = {"title": None, "labelAngle": 0, "format": ",", "values": every[::stride]}
        body = {
            "data": {"values": [bar for bar in bars if bar["high"]]},
            "encoding": {
                "x": {
                    "field": "place",
                    "type": "ordinal",
                    "scale": {"domain": every},
                    "axis": axis,
                },
                "xOffset": {"field": "series", "scale": {"domain": [*range(len(series))]}},
            },
            "layer": _bar_layers(look, keys, "y", chance, label if has_room else None),
        }
    else:
        first, count = low // width, high // width - low // width + 1
        edges = [float((first + at) * width) - 0.5 * is_whole for at in range(count + 1)]
        # The first and the last hold what is not drawn, which counts towards a running total.
        binned: list[list[Any]] = [[] for _ in range(count + 2)]
        for one in outcomes:
            binned[0 if one < low else -1 if one > high else one // width - first + 1].append(one)
        columns = [list(odds.chances(binned, view.cumulative))[1:-1] for odds in series.values()]
        steps = [
            {"series": index, "from": edge, "chance": height}
            for index, heights in enumerate(columns)
            for edge, height in zip(edges, [*map(float, heights), 0.0], strict=True)
        ]
        strips = [
            {"from": start, "to": end, "tip": tip(_span(held), _each(keys, shares))}
            for (start, end), held, *shares in zip(
                pairwise(edges), binned[1:-1], *columns, strict=True
            )
            if held
        ]
        ticks = max(2, min(10, int(room / ((digits + 3) * LETTER))))
        scale = {"domain": [edges[0], edges[-1]], "nice": False, "zero": False}
        area = {"type": "area", "interpolate": "step-after", "opacity": 0.45 / len(series)}
        x = measured("from", scale, tickCount=ticks, tickMinStep=int(is_whole), format=",.15~r")
        drawn = {"y": chance | {"stack": None}, "color": series_colour(look, keys)}
        body = {
            "data": {"values": steps},
            "encoding": {"x": x},
            "layer": [
                {"mark": area, "encoding": drawn},
                {"mark": {"type": "line", "interpolate": "step-after"}, "encoding": drawn},
                {
                    "data": {"values": strips},
                    "mark": {"type": "rect", "opacity": 0},
                    "encoding": {"x2": {"field": "to"}} | TIP,
                },
            ],
        }
    return framed(look, title, notes, body | {"height": look.plot_height}, keys=keys)


def signed(spec: Spec, format: str) -> bytes:
    """A `png` or an `svg` that can later be told from a picture that houserule did not draw."""
    return rendered(spec, format, SIGNATURE)
