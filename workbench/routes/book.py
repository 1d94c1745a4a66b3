"""The open game as a rulebook."""

from __future__ import annotations

from ..book import rulebook
from ..messages import Reply, Request, Routes


def page(request: Request) -> Reply:
    written = rulebook(request.game.ruleset, request.cancel)
    return {"html": written.html, "leftOut": [{"message": one} for one in written.warnings]}


ROUTES: Routes = {"page": page}
