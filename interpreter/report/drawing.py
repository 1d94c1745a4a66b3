"""What every chart's Vega-Lite description shares, and turning a description into a picture.

Users' text is only ever data or a title, never part of an expression. An axis or a legend of names
holds their places, 0, 1, 2 and so on, so two names that are cut to the same letters stay apart.
"""

from __future__ import annotations

import base64
import struct
import textwrap
import zlib
from collections.abc import Sequence
from typing import Any, TypeAlias

from attrs import frozen

from ..dsl.source.errors import Error, printable

Spec: TypeAlias = dict[str, Any]

TEXT = 13  # pixels
LETTER = 7.2  # pixels, on average
_PIXELS = 96  # in an inch
_VERSION = "5.20"
_PNG_HEADER = 33  # bytes, up to the end of its first chunk
_BY_DAY = ("#2f63c4", "#e8912d", "#1f9d7a", "#c2477f", "#7b5cc9", "#8a6d3b", "#49b0d6", "#777777")
_BY_NIGHT = ("#6f9ff2", "#f2ac57", "#4cc9a4", "#e57cab", "#a98ff0", "#c2a36b", "#7fd3f0", "#aaaaaa")


@frozen
class Look:
    """The size of a chart in inches, and whether it is for a dark page."""

    width: float = 8.0
    height: float = 4.5
    dark: bool = False

    @property
    def across(self) -> int:
        return round(self.width * _PIXELS)

    @property
    def plot_height(self) -> int:
        """What the title and the axis leave, in pixels."""
        return max(100, round(self.height * _PIXELS) - 80)

    @property
    def paper(self) -> str:
        return "#1c1f26" if self.dark else "#ffffff"

    @property
    def ink(self) -> str:
        return "#e7e9ee" if self.dark else "#1f2430"

    @property
    def faint(self) -> str:
        return "#a3aab8" if self.dark else "#5b6472"

    @property
    def ruling(self) -> str:
        return "#333945" if self.dark else "#e4e7ec"

    @property
    def colours(self) -> list[str]:
        """The first two stay apart for colour-blind readers, and in greyscale print."""
        return list(_BY_NIGHT if self.dark else _BY_DAY)

    @property
    def shades(self) -> list[str]:
        return ["#222d43", "#2f5cb0", "#c3d7fa"] if self.dark else ["#eef3fb", "#7ea6e6", "#173f8a"]


USUAL_LOOK = Look()


def one_line(text: str, most: int = 200) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= most else line[: most - 1] + "…"


def framed(look: Look, title: str, notes: Sequence[str], body: Spec, **names: list[str]) -> Spec:
    """A whole description. Each of `names` is a list that `named` can label places from."""
    letters = int((look.across - 24) / LETTER)
    heading = textwrap.wrap(one_line(title, 400), int(letters / 1.3), max_lines=2, placeholder=" …")
    lines = [line for note in notes for line in textwrap.wrap(one_line(note, 400), letters)]
    labels = {"labelFontSize": TEXT, "titleFontSize": TEXT, "titleFontWeight": "normal"}
    config = {
        "font": "Liberation Sans, Arial, Helvetica, sans-serif",  # these have the same widths
        "view": {"stroke": None},
        "axis": labels
        | {"domain": False, "ticks": False, "grid": False, "labelPadding": 6, "labelLimit": 0}
        | {"labelColor": look.faint, "titleColor": look.faint, "gridColor": look.ruling},
        "legend": labels | {"labelColor": look.ink, "labelLimit": 0, "symbolOpacity": 1},
        "title": {"anchor": "start", "color": look.ink, "fontSize": TEXT + 3, "offset": 12}
        | {"subtitleColor": look.faint, "subtitleFontSize": TEXT - 1},
        "text": {"color": look.ink, "fontSize": TEXT - 1},
    }
    fitted = {"width": look.across, "autosize": {"type": "fit-x", "contains": "padding"}}
    return {
        "$schema": f"https://vega.github.io/schema/vega-lite/v{_VERSION}.json",
        **({"title": {"text": heading or " ", "subtitle": lines}} if heading or lines else {}),
        "background": look.paper,
        "padding": 12,
        "params": [{"name": name, "value": value} for name, value in names.items()],
        **({} if "concat" in body else fitted),
        **body,
        "config": config,
    }


def named(field: str, names: str, count: int, **axis: Any) -> Spec:
    """The encoding of a field that holds places in the list called `names`."""
    axis = {"labelExpr": f"{names}[datum.value]", "labelAngle": 0, "title": None} | axis
    return {"field": field, "type": "ordinal", "scale": {"domain": [*range(count)]}, "axis": axis}


def measured(field: str, scale: Spec | None = None, **axis: Any) -> Spec:
    axis = {"title": None} | axis
    return {"field": field, "type": "quantitative", "scale": scale or {}, "axis": axis}


TIP: Spec = {"tooltip": {"field": "tip"}}


def tip(*parts: str) -> str:
    """What a pointer at a mark is told, for a record's field `tip`."""
    return ": ".join(one_line(part, 80) for part in parts if part)


def series_colour(look: Look, keys: Sequence[str]) -> Spec:
    """With `keys`, which the description must list under that name, there is a legend."""
    columns = max(1, int(look.across / LETTER) // (max(map(len, keys), default=0) + 8))
    legend = {"labelExpr": "keys[datum.value]", "orient": "top", "title": None, "columns": columns}
    return {
        "field": "series",
        "type": "nominal",
        "scale": {"range": look.colours},
        "legend": legend | {"symbolType": "square", "offset": 8} if keys else None,
    }


def legend_keys(look: Look, keys: Sequence[str]) -> list[str]:
    return [one_line(key, int(look.across / LETTER) - 10) for key in keys]


def rendered(spec: Spec, format: str, maker: str = "") -> bytes:
    """A `png`, or an `svg` that keeps its text as text. The `maker` is noted near its start."""
    try:
        import vl_convert
    except ModuleNotFoundError:
        message = "To draw a chart needs the `web` extra of houserule."
        raise Error(message, hint='Run `pip install "houserule[web]"`.') from None
    if format == "svg":
        svg = vl_convert.vegalite_to_svg(spec, _VERSION, allowed_base_urls=[])
        svg = svg.replace(">", f"><metadata>{maker}</metadata>", bool(maker))
        return f'<?xml version="1.0" encoding="utf-8"?>\n{svg}'.encode()
    png = vl_convert.vegalite_to_png(spec, _VERSION, scale=160 / _PIXELS, allowed_base_urls=[])
    note = f"tEXtSoftware\0{maker}".encode()
    chunk = struct.pack(">I", len(note) - 4) + note + struct.pack(">I", zlib.crc32(note))
    return png[:_PNG_HEADER] + chunk + png[_PNG_HEADER:]


def svg_address(spec: Spec) -> str:
    """The chart as the `src` of an image, in which nothing can run."""
    return "data:image/svg+xml;base64," + base64.b64encode(rendered(spec, "svg")).decode()
