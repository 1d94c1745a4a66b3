"""Gather a site's files: the page, the engine, the game, and answers to the first questions."""

from __future__ import annotations

import base64
import hashlib
import html
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from attrs import frozen

import houserule
from houserule import Error

from ..bundle import STATIC, require_page
from ..folder.workspace import LIMITS
from . import runtime
from .engine import engine_files, notices

# A browser runs no module from a `file:` address, so the page would be blank.
_IF_A_FILE = (
    'if (location.protocol === "file:") document.write("<p class=banner>This site needs a '
    "web host. To try it here, run <code>python -m http.server -b 127.0.0.1</code> in its folder, "
    'and open the address that this prints.</p>")'
)
_ITS_HASH = base64.b64encode(hashlib.sha256(_IF_A_FILE.encode()).digest()).decode()
# A static host sends no policy, so the page states its own.
_HEAD = (
    '<meta name="houserule-site" content="site.json">\n'
    '<meta http-equiv="Content-Security-Policy" content="default-src \'self\'; '
    "img-src 'self' data:; style-src 'self' 'unsafe-inline'; connect-src 'self' blob:; "
    f"script-src 'self' 'wasm-unsafe-eval' 'sha256-{_ITS_HASH}'; "
    "base-uri 'none'; form-action 'none'\">\n"
)
_NOT_IN_STATIC = ("index.html", "offline.js", "ahead.mjs", "sources.txt")


@frozen
class Site:
    """`published` names the author's files that are in it. `warnings` are the rulebook's."""

    files: dict[str, bytes]
    published: tuple[str, ...]
    warnings: tuple[str, ...]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _named_by(main: Path) -> dict[str, Path]:
    """Every file and folder that the game names, by its path from the game's folder."""
    named = {main}
    ruleset = houserule.load(main, limits=LIMITS)

    def note(path: Path) -> bool:
        named.add(path)
        return True

    houserule.loads(ruleset.files[-1].text, path=main, limits=LIMITS, may_read=note)
    shipped = Path(os.path.commonpath([*houserule.bundled().values()])).resolve()
    return {
        Path(os.path.relpath(path, main.parent)).as_posix(): path
        for path in sorted({*named, *ruleset.characters.values()})
        if path == main or (path.exists() and not _is_bundled(path, main, shipped))
    }


def _is_bundled(path: Path, main: Path, shipped: Path) -> bool:
    """Such a file is in the engine already, unless the game itself was opened from among them."""
    return path.resolve().is_relative_to(shipped) and not main.resolve().is_relative_to(shipped)


def game_folder(name: str | None) -> dict[str, Any]:
    """The game's folder as the worker makes it. No folder above it keeps its name."""
    named: dict[str, Path] = {}
    if name and (own := houserule.load(name, limits=LIMITS).files[-1]).path and not own.bundled:
        named, name = _named_by(Path(os.path.abspath(name))), Path(name).name
    depth = max((key.split("/").count("..") for key in named), default=0)
    return {
        "game": name,
        "folder": "/site/" + "above/" * depth + "game",
        "folders": [key for key, path in named.items() if path.is_dir()],
        "files": {
            key: base64.b64encode(path.read_bytes()).decode()
            for key, path in named.items()
            if path.is_file()
        },
    }


def _opening(site: dict[str, Any], engine: dict[str, Path], pyodide: Path) -> dict[str, Any]:
    """The engine itself answers, in Node, which also shows that the game loads in the site."""
    with TemporaryDirectory(prefix="houserule-") as scratch:
        job, result = Path(scratch, "job.json"), Path(scratch, "opening.json")
        job.write_text(json.dumps({"site": site, "engine": engine}, default=str))
        runtime.run_node(STATIC / "ahead.mjs", "open", pyodide, job, result)
        opening: dict[str, Any] = json.loads(result.read_bytes())
    if problems := opening.get("problems"):
        raise Error(
            f"The game does not load away from this computer. {problems[0]['message']}",
            hint="Name each of its files by the shortest path from the file that uses it.",
        )
    return opening


def build(game: str | None, say: runtime.Say) -> Site:
    require_page()
    site: dict[str, Any] = {**game_folder(game), "packages": list(runtime.WHEELS)}
    engine = engine_files(say)
    say("Writing the rulebook and the first chart.")
    site |= _opening(site, engine, runtime.pyodide(say))
    left_out = site.pop("leftOut")
    title = html.escape((game and site.get("title")) or "houserule")
    page = (STATIC / "index.html").read_text("utf-8")
    page = page.replace("</body>", f"<script>{_IF_A_FILE}</script>\n</body>")
    page = page.replace("<title>houserule", f"{_HEAD}<title>{title}")
    files = {
        "index.html": page.encode(),
        "offline.js": (STATIC / "offline.js").read_bytes(),  # It serves only what is below it.
        "engine/licences.txt": notices().encode(),
        **{
            f"static/{path.name}": path.read_bytes()
            for path in sorted(STATIC.iterdir())
            if path.name not in _NOT_IN_STATIC
        },
    }
    site["page"] = [name for name in files if not name.endswith(".txt")]
    site["engine"] = addresses = dict[str, str]()
    for name, path in engine.items():
        # A name changes when its file does, so a browser may keep the file for good.
        address = f"engine/{_digest(data := path.read_bytes())}-{name}"
        files[address], addresses[name] = data, address
    site["build"] = _digest(json.dumps([site, list(map(_digest, files.values()))]).encode())
    files["site.json"] = json.dumps(site, separators=(",", ":")).encode()
    return Site(files, tuple(site["files"]), tuple(left_out if game else ()))
