"""The open game's rules, as forms."""

from __future__ import annotations

from .. import forms
from ..messages import Reply, Request, Routes


def outline(request: Request) -> Reply:
    ruleset = request.game.ruleset
    fields = {name.casefold() for sheet in ruleset.sheets.values() for name in sheet.fields}
    return forms.outline(ruleset, request.workspace.character_files(fields))


ROUTES: Routes = {"rules": outline}
