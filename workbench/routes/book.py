"""The open game as a rulebook."""

from __future__ import annotations

from typing import Any

from ..book import rulebook
from ..messages import Reply, Request, Routes


def page(request: Request) -> Reply:
    """The page draws the `charts`, each for the image whose address is its name."""
    charts: dict[str, Any] = {}

    def draw(chart: dict[str, Any]) -> str:
        charts[address := f"data:,{len(charts)}"] = chart
        return address

    written = rulebook(request.game.ruleset, request.cancel, draw=draw)
    return {"html": written.html, "charts": charts, "leftOut": written.warnings}


ROUTES: Routes = {"page": page}
