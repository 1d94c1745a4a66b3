"""What `tune` and `weigh` find, as rows of text, notes and Vega-Lite descriptions."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ..analysis.measuring.figures import SIMULATION
from ..analysis.tuning import Setting, Tuning
from ..analysis.weighing import Weighing, Weight
from ..runtime.chances import percent
from .drawing import (
    LETTER,
    TIP,
    USUAL_LOOK,
    Look,
    Spec,
    framed,
    measured,
    named,
    one_line,
    series_colour,
    tip,
)
from .figures import decimal
from .words import counted, listed, written

_MOST_DRAWN = 25
_MOST_NAMED = 30
_MOST_REFUSED = 5


def assigned(values: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={written(value, True)}" for name, value in values.items())


def figure_text(figure: Fraction | float, is_chance: bool, margin: float = 0) -> str:
    """A margin too small to show is left out."""
    text = percent(figure) if is_chance else decimal(figure)
    if is_chance and margin >= 5e-5:
        return f"{text} +/-{margin * 100:.2f}"
    return f"{text} +/-{decimal(margin)}" if margin >= 5e-3 and not is_chance else text


def rise_text(rise: Fraction | float, is_chance: bool) -> str:
    return f"{'+' if rise > 0 else '-'}{figure_text(max(rise, -rise), is_chance)}" if rise else "0"


def interval_text(ends: tuple[float, float], is_chance: bool) -> str:
    return " to ".join(rise_text(end, is_chance) for end in ends)


def tuning_table(found: Tuning, most: int | None = None) -> list[list[str]]:
    """The heading, and then the `most` closest settings, or the closest for every cell."""
    first, measure = found[0], "chance" if found.is_chance else "mean"
    return [[*first.at, *first.values, measure, "off by"]] + [
        [
            *map(written, (*one.at.values(), *one.values.values())),
            figure_text(one.figure, found.is_chance, one.error),
            rise_text(one.miss, found.is_chance),
        ]
        for one in found[: None if first.at else most]
    ]


def tuning_notes(found: Tuning) -> list[str]:
    best, notes = found[0], []
    target = figure_text(found.target, found.is_chance)
    if best.at and not found.is_near:
        far = [assigned(one.at) for one in found if not one.is_near]
        notes.append(f"No setting comes near {target} with {_some(far)}.")
    elif not found.is_near:
        closest = figure_text(best.figure, found.is_chance)
        notes.append(f"No setting comes near {target}: the closest gives {closest}.")
    if not best.at and len(found) > 1:
        if all(one.figure == best.figure for one in found):
            notes.append(f"With these inputs, {listed(best.values, 'or')} makes no difference.")
        elif found.method.name == SIMULATION and abs(found[1].miss) - abs(best.miss) < best.error:
            notes.append("The first two are too close to tell apart. More trials may settle it.")
    notes += [f"Not possible: {assigned(at)}. {why}" for at, why in found.refused[:_MOST_REFUSED]]
    if len(found.refused) > _MOST_REFUSED:
        notes.append(f"{len(found.refused) - _MOST_REFUSED:,} more are not possible.")
    if found.tried < found.possible:
        why = (
            "The figure moves only one way, so no other is closer."
            if found.is_proven
            else "The rest would take too long. One may be closer, if the figure rises and falls."
        )
        notes.append(f"{found.tried:,} of {found.possible:,} settings were tried. {why}")
    is_sampled = found.method.name == SIMULATION
    return [*notes, found.method.words + " +/- gives the 95% interval." * is_sampled]


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def weighing_table(found: Weighing, full: bool = False) -> list[list[str]]:
    """The heading, and then each row that has an effect or, if `full`, all of them."""

    def cell(row: Weight, rise: Fraction | None, to: Any, ends: Any) -> str:
        if rise is None:
            return "-"
        text = rise_text(rise, found.is_chance)
        if found.method.name == SIMULATION:
            text = f"{text if rise else '?'} [{interval_text(ends, found.is_chance)}]"
        is_plain = isinstance(row.value, int | Fraction) and isinstance(to, int | Fraction)
        return text if is_plain else f"({written(to)}) {text}"

    return [["name", "value", "one less", "one more"]] + [
        [
            row.name,
            written(row.value),
            cell(row, row.down, row.lower, row.down_interval),
            cell(row, row.up, row.higher, row.up_interval),
        ]
        for row in found
        if row.effect or full
    ]


def weighing_notes(found: Weighing, full: bool = False) -> list[str]:
    is_sampled, notes = found.method.name == SIMULATION, []
    if not found:
        notes.append("The rule reads no number, dice or scale word that could be moved.")
    if (fixed := [row.name for row in found if row.down is row.up is None]) and not full:
        notes.append(f"Cannot be moved: {_some(fixed)}.")
    if (
        idle := [row.name for row in found if not row.effect and row.name not in fixed]
    ) and not full:
        lead = "Too small to tell from noise" if is_sampled else "No effect here"
        names = ", ".join(idle) if len(idle) <= _MOST_NAMED else counted(len(idle), "more name")
        notes.append(f"{lead}: {names}.")
    if scales := [*dict.fromkeys(name.partition(".")[0] for name in found.left_out)]:
        notes.append(
            f"Not weighed: {counted(len(found.left_out), 'cell')} of {listed(scales, 'and')}, "
            "for words that neither the inputs nor the rule name."
        )
    told = " Brackets hold the 99.9% interval, and ? marks one that holds 0." * is_sampled
    return [*notes, found.method.words + told]


def _axis(is_chance: bool, signed: bool = False) -> dict[str, Any]:
    return {"format": "+" * signed + ("~%" if is_chance else "~g"), "grid": True, "tickCount": 6}


def _names(look: Look, names: list[str]) -> list[str]:
    return [one_line(name, int(look.across * 0.42 / LETTER)) for name in names]


def weighing_chart(found: Weighing, title: str, look: Look = USUAL_LOOK) -> Spec:
    """A bar to either side for each name, the largest effect on top."""
    moving = [row for row in found if row.effect]
    rows, notes = moving[:_MOST_DRAWN], [found.method.words]
    if len(rows) < len(found):
        notes.insert(0, f"These are the {len(rows)} largest effects of {len(found)}.")
    keys, names = ["one less", "one more"], _names(look, [row.name for row in rows])
    bars = [
        {"place": at, "series": side, "rise": float(rise), "low": ends[0], "high": ends[1]}
        | {"tip": tip(row.name, keys[side], rise_text(rise, found.is_chance))}
        for at, row in enumerate(rows)
        for side, (rise, ends) in enumerate(
            [(row.down, row.down_interval), (row.up, row.up_interval)]
        )
        if rise is not None and ends
    ]
    standing = figure_text(found.figure, found.is_chance)
    axis: Spec = _axis(found.is_chance, True) | {"orient": "top"}
    x = measured("rise", title=f"change from {standing}", **axis)
    colour = series_colour(look, keys)
    colour["scale"]["domain"] = [0, 1]
    layers = [{"mark": "bar", "encoding": {"x": x | {"stack": None}, "color": colour} | TIP}]
    if found.method.name == SIMULATION:
        layers.append(_whiskers(look, x))
    body = {
        "height": 28 * max(1, len(rows)),
        "data": {"values": bars},
        "encoding": {
            "y": named("place", "names", len(names), labelColor=look.ink),
            "yOffset": {"field": "series"},
        },
        "layer": layers,
    }
    return framed(look, title, notes, body, keys=keys, names=names)


def _whiskers(look: Look, x: Spec) -> Spec:
    encoding = {"x": x | {"field": "low"}, "x2": {"field": "high"}}
    return {"mark": {"type": "rule", "color": look.ink}, "encoding": encoding}


def _tip_of(one: Setting, is_chance: bool) -> str:
    return tip(
        assigned(one.at), assigned(one.values), figure_text(one.figure, is_chance, one.error)
    )


def tuning_chart(found: Tuning, title: str, look: Look = USUAL_LOOK) -> Spec:
    """The closest settings, or that of each cell, against a line at the target."""
    rows = found[: 4 * _MOST_DRAWN if found[0].at else _MOST_DRAWN]
    notes = [f"The line is the target, {figure_text(found.target, found.is_chance)}."]
    if len(rows) < len(found):
        notes.append(f"These are the first {len(rows)} of {len(found):,}.")
    names = _names(look, [": ".join(filter(None, map(assigned, (r.at, r.values)))) for r in rows])
    points = [
        {"place": at, "figure": figure, "low": figure - one.error, "high": figure + one.error}
        | {"label": figure_text(one.figure, found.is_chance), "tip": _tip_of(one, found.is_chance)}
        for at, one in enumerate(rows)
        for figure in [float(one.figure)]
    ]
    x = measured("figure", {"zero": False, "padding": 60}, **_axis(found.is_chance))
    y = named("place", "names", len(names), labelColor=look.ink)
    label = {"x": x | {"field": "high"}, "text": {"field": "label"}}
    marks = [
        _whiskers(look, x),
        {
            "mark": {"type": "circle", "size": 90, "color": look.colours[0]},
            "encoding": {"x": x} | TIP,
        },
        {"mark": {"type": "text", "align": "left", "dx": 9}, "encoding": label},
    ]
    target = {
        "data": {"values": [{"figure": float(found.target)}]},
        "mark": {"type": "rule", "color": look.colours[1], "strokeWidth": 2},
        "encoding": {"x": x},
    }
    layers = [target, {"data": {"values": points}, "encoding": {"y": y}, "layer": marks}]
    body = {"height": 22 * len(rows), "layer": layers}
    return framed(look, title, notes + tuning_notes(found), body, names=names)
