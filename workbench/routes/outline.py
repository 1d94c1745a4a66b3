"""The open game's rules, as forms."""

from __future__ import annotations

from contextlib import suppress

from houserule import Error

from ..asking.inputs import character_named, characters_by_sheet, read_inputs
from ..asking.outlining import Forms
from ..asking.variables import described
from ..forms import as_tree
from ..messages import Reply, Request, Routes


def outline(request: Request) -> Reply:
    return Forms(request.game).outline()


def characters(request: Request) -> Reply:
    """The fields that some characters were given. `names` has each one's kind of sheet."""
    found = {}
    for name, sheet in request.texts("names").items():
        with suppress(Error):
            found[name] = as_tree(character_named(request.game, name, sheet).given)
    return {"fields": found}


def variables(request: Request) -> Reply:
    """It depends on the inputs, and is too slow for every keystroke, so it is asked apart."""
    game, ruleset = request.game, request.game.ruleset
    rule = request.game.rule(request.get("rule", str))
    inputs = read_inputs(game, ruleset, rule.name, request.texts("inputs"))
    of, given = (request.get(name, str, "").strip() or None for name in ("of", "given"))
    found = ruleset.variables(rule.name, inputs, of=of, given=given)
    return {"variables": list(described(rule, found, characters_by_sheet(game)))}


ROUTES: Routes = {"rules": outline, "variables": variables, "characters": characters}
