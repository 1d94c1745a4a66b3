"""The open game's rules, as forms."""

from __future__ import annotations

from contextlib import suppress

from houserule import Error

from ..forms import Forms
from ..inputs import as_tree, character_named
from ..messages import Reply, Request, Routes


def outline(request: Request) -> Reply:
    return Forms(request.workspace, request.game.ruleset).outline()


def characters(request: Request) -> Reply:
    """The fields that some characters were given. `names` has each one's kind of sheet."""
    ruleset, found = request.game.ruleset, {}
    for name, sheet in request.texts("names").items():
        with suppress(Error):
            found[name] = as_tree(character_named(request.workspace, ruleset, name, sheet).given)
    return {"fields": found}


ROUTES: Routes = {"rules": outline, "characters": characters}
