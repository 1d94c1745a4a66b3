"""List, read, save and start the workspace's files."""

from __future__ import annotations

from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import PurePosixPath

import attrs

import houserule
from houserule import Error

from .. import variants
from ..folder import new_games
from ..folder.documents import YAML, text_of
from ..folder.workspace import BUNDLED, is_ruleset
from ..messages import Malformed, Reply, Request, Routes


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
    title, load = new_games.title_of(name), workspace.loader(name, game.drafts)
    return {"text": variants.starter(base, reference, title, rule, load)}


def starters(_: Request) -> Reply:
    templates = new_games.templates().items()
    return {"starters": [{"name": name, **new_games.headings(path)} for name, path in templates]}


def _offered(request: Request, texts: dict[str, str]) -> Reply:
    for key in texts:
        request.workspace.check_unused(key)
    return {"key": next(iter(texts)), "texts": texts}


def start(request: Request) -> Reply:
    request.workspace.check_unused(name := request.get("name", str))
    if (table := request.get("table", str, "")) or request.get("starter", str) == "table":
        texts = new_games.from_table(name, table)
        return _offered(request, texts) | {"shown": list(texts)[-1]}
    return _offered(request, new_games.from_template(name, request.get("starter", str)))


def copy(request: Request) -> Reply:
    """The texts of the open bundled game, with its edits, as a game of the user's own."""
    workspace, game = request.workspace, request.game
    workspace.check_unused(name := request.get("name", str))

    def under(folder: str) -> dict[str, str]:
        keys = workspace.bundled_under(folder)
        return {key.removeprefix(f"{folder}/"): game.text(key) for key in keys}

    cast = under(game.key.replace(BUNDLED, f"{BUNDLED}characters/"))
    texts = new_games.from_bundled(name, game.text(game.key), under(game.key), cast)
    return _offered(request, texts)


def _file_name(key: str) -> str:
    name = key.removeprefix(BUNDLED)
    if name != key and name in houserule.bundled():
        path = houserule.bundled()[name]
        return f"{name}/{path.name}" if path.parent.name == name else path.name
    return name


def pack(request: Request) -> Reply:
    """One file as saving would write it, or several as a zip."""
    from ..folder.archives import zipped

    game, keys = request.game, request.get("keys", list)
    if not keys or not all(isinstance(key, str) for key in keys):
        raise Malformed("Each of `keys` must be text.")
    files = {_file_name(key): game.workspace.encoded(key, game.text(key)) for key in keys}
    first = PurePosixPath(next(iter(files)))
    if len(files) == 1:
        return {"name": first.name, "data": b64encode(*files.values()).decode()}
    if outside := [name for name in files if name.startswith("../")]:
        hint = "Download the files one at a time."
        raise Error(f"{outside[0]} is outside this folder, so a zip cannot hold it.", hint=hint)
    return {"name": f"{first.stem}.zip", "data": b64encode(zipped(files)).decode()}


def unpack(request: Request) -> Reply:
    """Uploads as texts. One that is in no zip stands for the open game's file of its name."""
    from ..folder.archives import unzipped

    workspace, game, texts = request.workspace, request.game, {}
    own = [key for key in game.files() if not key.startswith(BUNDLED)]
    places = {PurePosixPath(key).name: key for key in reversed(own)}
    for name, encoded in request.texts("uploads").items():
        try:
            files = unzipped(name, b64decode(encoded))
        except ValueError:
            raise Malformed("An upload must be in base 64.") from None
        for file, data in files.items():
            texts[places.get(file, file) if file == name else file] = text_of(data, file)
    if bundled := [key for key in texts if key.startswith(BUNDLED)]:
        raise Error(f"`{bundled[0]:.80}` cannot be the name of a file here.")
    here = {key: workspace.read(key) for key in texts}
    games = [key for key, text in texts.items() if key.lower().endswith(YAML) and is_ruleset(text)]
    games = [key for key in games if key not in own[1:]]
    named = "".join(texts[key] for key in games)
    return {
        "texts": texts,
        "fresh": [key for key, one in here.items() if not one.version],
        "differing": [key for key, one in here.items() if one.version and one.text != texts[key]],
        # No other file names the main one.
        "game": min(games, key=lambda key: PurePosixPath(key).name in named, default=None),
    }


ROUTES: Routes = {
    "list": listing,
    "read": read,
    "game": of_game,
    "save": save,
    "variant": variant,
    "starters": starters,
    "start": start,
    "copy": copy,
    "pack": pack,
    "unpack": unpack,
}
