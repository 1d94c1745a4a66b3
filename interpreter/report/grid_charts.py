"""Charts of odds over one or two varied names: lines, and heat maps."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

from ..analysis.varying import Grid
from ..dsl.source.errors import Error
from ..runtime.results import Distribution, Estimate
from .drawing import (
    LETTER,
    TEXT,
    TIP,
    USUAL_LOOK,
    Look,
    Spec,
    framed,
    legend_keys,
    measured,
    named,
    one_line,
    series_colour,
    tip,
)
from .figures import any_estimate, caveats
from .tables import USUAL_VIEW, Measure, View, chief_measures
from .words import shown

_MOST_LINES = 8


class Point(NamedTuple):
    value: float
    text: str
    interval: tuple[float, float]


def _points(measure: Measure, cells: Sequence[Distribution]) -> Iterator[Point]:
    for value, text, odds in zip(measure.values, measure.texts, cells, strict=True):
        if measure.is_chance:
            yield Point(float(value), text, value.interval)
        elif abs(value) > 10**300:
            raise Error("These numbers are too large to draw.", hint="Ask for a table instead.")
        elif isinstance(odds, Estimate) and measure.label == "mean":
            yield Point(float(value), text, odds.mean_interval)
        else:
            yield Point(float(value), text, (float(value), float(value)))


def grid_chart(
    series: Mapping[str, Grid], title: str, look: Look = USUAL_LOOK, view: View = USUAL_VIEW
) -> Spec:
    """A line chart of one varied name, or a heat map of two."""
    axes = next(iter(series.values())).axes
    if len(axes) > 2:
        raise Error("A chart can show only one or two varied names.", hint="Vary fewer of them.")
    cells = [odds for grid in series.values() for odds in grid.values()]
    measures, notes = chief_measures(
        cells, max(1, _MOST_LINES // len(series)), view, places=2 - len(axes)
    )
    if is_estimate := any_estimate(cells):
        title = f"{title} (estimate)" if title else ""
    lines = []
    for one in measures:
        points = _points(one, cells)
        for name, grid in series.items():
            key = ": ".join([name] * (len(series) > 1) + [one.label] * (len(measures) > 1))
            lines.append((key, {cell: next(points) for cell in grid}))
    what = measures[0].label
    if measures[0].is_chance and what != "chance":
        what = f"chance of {what}" if len(measures) == 1 else "chance"
    notes = caveats(cells) + notes
    if any(grid.refused for grid in series.values()):
        notes.append("What is impossible or refused is left out.")
    if len(axes) == 2:
        return _heat_maps(lines, axes, what, title, notes, look)
    return _lines(lines, axes, what, title, notes, look, is_estimate)


def _names(values: Sequence[Any], room: float) -> list[str]:
    return [one_line(shown(value), max(7, int(room / len(values) / LETTER))) for value in values]


def _spaced(names: Sequence[str], room: float, each: float = 0) -> list[int]:
    """The places to label, with as many left out as it takes for the rest to fit."""
    each = each or max(map(len, names)) * LETTER
    return list(range(0, len(names), max(1, ceil(each * len(names) / room))))


def _lines(
    lines: Sequence[tuple[str, Mapping[Any, Point]]],
    axes: Mapping[str, Sequence[Any]],
    what: str,
    title: str,
    notes: list[str],
    look: Look,
    is_estimate: bool,
) -> Spec:
    ((name, values),) = axes.items()
    is_chance = what.startswith("chance")
    notes += ["The bands are 95% intervals."] * is_estimate
    keys, room = legend_keys(look, [key for key, _ in lines if key]), look.across - 100
    # Numbers at uneven distances are drawn to scale; anything else goes in the order given.
    to_scale = all(type(value) is int and abs(value) < 10**15 for value in values)
    values = sorted(values) if to_scale else values
    names, label = _names(values, room), one_line(name, 40)
    if to_scale:
        scale = {"zero": False, "nice": False, "padding": 24}
        ticks = max(1, min(16, values[-1] - values[0], room // 60))
        x = measured("place", scale, title=label, format="d", tickMinStep=1, tickCount=ticks)
    else:
        x = named("place", "names", len(names), title=label, values=_spaced(names, room))
    points = [
        {"series": index, "place": value if to_scale else at, "value": line[value].value}
        | {
            "label": line[value].text,
            "tip": tip(key, f"{name} {shown(value)}", line[value].text),
            "low": line[value].interval[0],
            "high": line[value].interval[1],
        }
        for index, (key, line) in enumerate(lines)
        for at, value in enumerate(values)
        if value in line
    ]
    axis = {"title": one_line(what, 30), "grid": True, "tickCount": 5}
    y = measured("value", {"zero": is_chance}, format="~%" if is_chance else "~g", **axis)
    colour = {"color": series_colour(look, keys)}
    layers: list[Spec] = [
        {"mark": {"type": "line", "point": len(values) <= 40}, "encoding": colour},
        {"mark": {"type": "circle", "size": 600, "opacity": 0}, "encoding": TIP},
    ]
    if is_estimate:
        band = colour | {"y": y | {"field": "low"}, "y2": {"field": "high"}}
        layers.insert(0, {"mark": {"type": "area", "opacity": 0.25}, "encoding": band})
    if len(lines) == 1 and room / len(values) >= 46:
        mark = {"type": "text", "baseline": "bottom", "dy": -8, "fontSize": TEXT - 2}
        layers.append({"mark": mark, "encoding": {"text": {"field": "label"}}})
    body = {"height": look.plot_height - 20, "data": {"values": points}, "layer": layers}
    return framed(look, title, notes, body | {"encoding": {"x": x, "y": y}}, keys=keys, names=names)


def _heat_maps(
    lines: Sequence[tuple[str, Mapping[Any, Point]]],
    axes: Mapping[str, Sequence[Any]],
    what: str,
    title: str,
    notes: list[str],
    look: Look,
) -> Spec:
    (across, columns), (up, rows) = axes.items()
    points = [point for _, line in lines for point in line.values()]
    if margin := max(high - low for low, high in (one.interval for one in points)) / 2:
        within = f"{margin:.2g}" if what == "mean" else f"{margin * 100:.2g} points"
        notes.append(f"Each is within about {within}, with 95% confidence.")
    side_by_side = min(len(lines), 2 if look.width >= 6 else 1)
    left = [one_line(shown(value), 14) for value in rows]
    width = (look.across - 24) / side_by_side - 50 - max(map(len, left)) * LETTER
    height = max(
        (look.plot_height - 40) / ceil(len(lines) / side_by_side), min(290, 20 * len(rows))
    )
    size = min(
        TEXT - 2, width / len(columns) / max(4, *(len(p.text) for p in points)) / LETTER * TEXT
    )
    has_room = size >= 8.5 and height / len(rows) >= 16
    width -= 0 if has_room else 90 / side_by_side
    below, least, most = _names(columns, width), min(points), max(points)
    ends = {"values": [least.value, most.value], "labelExpr": "ends[datum.index ? 1 : 0]"}
    shade = {
        "field": "value",
        "type": "quantitative",
        "scale": {"domain": [least.value, most.value], "range": look.shades, "interpolate": "rgb"},
        "legend": None if has_room else ends | {"title": None},
    }
    is_deep = f"datum.value {'<=' if look.dark else '>'} {least.value / 3 + most.value / 1.5!r}"
    ink = {"condition": {"test": is_deep, "value": "#ffffff"}, "value": "#10131a"}
    layers = [
        {
            "mark": {"type": "rect", "stroke": look.paper if has_room else None},
            "encoding": {"fill": shade} | TIP,
        },
        {
            "mark": {"type": "text", "fontSize": size},
            "encoding": {"text": {"field": "label"}, "color": ink} | TIP,
        },
    ]
    x = named(
        "x", "columns", len(columns), title=one_line(across, 40), values=_spaced(below, width)
    )
    y = named("y", "rows", len(rows), title=one_line(up, 30), values=_spaced(left, height, 18))
    y["scale"]["reverse"] = True
    panels = [
        {
            "title": {"text": one_line(key, int(width / LETTER)), "fontSize": TEXT, "offset": 4},
            "width": width,
            "height": height,
            "data": {
                "values": [
                    {"x": i, "y": j, "value": line[a, b].value, "label": line[a, b].text}
                    | {"tip": tip(f"{across} {shown(a)}, {up} {shown(b)}", line[a, b].text)}
                    for i, a in enumerate(columns)
                    for j, b in enumerate(rows)
                    if (a, b) in line
                ]
            },
            "encoding": {"x": x, "y": y},
            "layer": layers[: 1 + has_room],
        }
        for key, line in lines
    ]
    body, notes = {"concat": panels, "columns": side_by_side}, [f"Each cell is the {what}.", *notes]
    return framed(look, title, notes, body, columns=below, rows=left, ends=[least.text, most.text])
