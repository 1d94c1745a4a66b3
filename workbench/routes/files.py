"""List, read, save and start the workspace's files."""

from __future__ import annotations

from contextlib import suppress

import attrs

from houserule import Error

from .. import variants
from ..messages import Reply, Request, Routes
from ..workspace import BUNDLED


def listing(request: Request) -> Reply:
    """Only the stamp, if the page has seen it."""
    workspace = request.workspace
    stamp = workspace.stamp()
    if stamp == request.get("stamp", str, ""):
        return {"stamp": stamp}
    where = {"folder": str(workspace.folder), "first": workspace.first}
    return {**workspace.listing(), **where, "stamp": stamp}


def read(request: Request) -> Reply:
    return attrs.asdict(request.workspace.read(request.get("key", str)))


def of_game(request: Request) -> Reply:
    """`own` are the files that make the game, and `beside` others that it can use."""
    game, beside = request.game, []
    with suppress(Error):
        layers = (one.path for one in game.ruleset.files if one.path)
        beside = [*game.character_files(), *map(request.workspace.key_of, layers)]
    files = game.files()
    missing = [k for k in files[1:] if k not in game.drafts and not game.workspace.path(k).exists()]
    own = [key for key in files if key not in missing]
    return {"own": own, "beside": [key for key in beside if key not in own], "missing": missing}


def save(request: Request) -> Reply:
    saved = request.workspace.save(request.texts("texts"), request.get("versions", dict, {}))
    return {"versions": {one.key: one.version for one in saved}}


def variant(request: Request) -> Reply:
    """A bundled game is extended as it ships, and the user's own with its drafts."""
    workspace, game, name = request.workspace, request.game, request.get("name", str)
    workspace.check_unused(name)
    is_bundled = game.key.startswith(BUNDLED)
    base = workspace.loader(game.key)(workspace.read(game.key).text) if is_bundled else game.ruleset
    reference, rule = game.key.removeprefix(BUNDLED), request.get("rule", str, "")
    return {"text": variants.starter(base, reference, rule, workspace.loader(name, game.drafts))}


ROUTES: Routes = {"list": listing, "read": read, "game": of_game, "save": save, "variant": variant}
