"""The files that the workbench may touch. Every read and write goes through here.

A game may name files of a game's kinds in the folder and below it, but no hidden ones, and none by
a link that leads out. Outside the folder, it has only what the game that it was opened on named.
The page may read and replace the YAML files in the folder and what a game has named, and add files.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

import houserule
from houserule import DEFAULT_LIMITS, Error, Ruleset

from .documents import SUFFIXES, YAML, Document, bytes_of, encoded_like, text_of, version_of

LIMITS = DEFAULT_LIMITS
BUNDLED = "bundled:"
# What every system allows as the name of a file or a folder that is not hidden.
_PLAIN_NAME = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d) *(\.|$))(?![. ])[^<>:\"/\\|?*]{1,120}(?<![. ])", re.I
)
_RULESET = re.compile(
    r"^[\"']?(rules|extends|include|sheets|constants)[\"']? *:"
    r"|\A(?=.*?^title *:)(?=.*?^[ \t]+(steps|result|fields) *:)",
    re.I | re.M | re.S,
)
_OUT_OF_REACH = (
    "The workbench reads a game's files in its own folder, and no hidden ones. For another, "
    "save, and start `houserule serve` with this file's name."
)
_MOST_ENTRIES = 500  # that are looked at in one folder

Drafts = Mapping[str, str]
Marks = dict[str, tuple[int, int]]


class Loading(NamedTuple):
    """How a text loaded, and the user's files that it asked for on the way."""

    outcome: Ruleset | Error
    asked: tuple[Path, ...]

    def ruleset(self) -> Ruleset:
        if isinstance(self.outcome, Error):
            raise self.outcome.with_traceback(None)
        return self.outcome


@cache
def _bundled_files() -> dict[str, Path]:
    games = houserule.bundled()
    top = min((path.parent for path in games.values()), key=lambda one: len(one.parts))
    rest = (one for one in top.rglob("*") if one.suffix in SUFFIXES and one not in games.values())
    named = games | {one.relative_to(top).as_posix(): one for one in sorted(rest)}
    return {BUNDLED + name: path for name, path in named.items()}


@cache
def _bundled_keys() -> dict[Path, str]:
    return {_absolute(path): key for key, path in _bundled_files().items()}


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def _listed(path: Path, text: str, section: str) -> list[Path]:
    """The files that a ruleset names under `extends` or `include`."""
    with suppress(Error):
        root: object = houserule.parse_value(text, LIMITS) if section in text else None
        names = root.get(section, []) if isinstance(root, dict) else []
        names = names if isinstance(names, list) else [names]
        return [_absolute(path.parent / name) for name in names if isinstance(name, str)]
    return []


def is_ruleset(text: str) -> bool:
    """By its looks, so that one with a fault counts."""
    return bool(_RULESET.search(text))


def _text_if_any(path: Path) -> str:
    with suppress(Error):
        return text_of(bytes_of(path), path.name)
    return ""


def _marks(folder: Path) -> Marks:
    """The time and size of each game's file in a folder, and of each `NAME/NAME.yaml`."""
    marks = {}
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        visible = (one for one in entries if one.name[0] != ".")
        names = (f"{one.name}/{one.name}.yaml" if one.is_dir() else one.name for one in visible)
        for name in islice((one for one in names if one.lower().endswith(SUFFIXES)), _MOST_ENTRIES):
            with suppress(OSError):
                status = os.stat(folder / name)
                marks[name] = status.st_mtime_ns, status.st_size
    return marks


def taken(name: str) -> Error:
    return Error(f"There is already a file called {name}.", hint="Choose another name.")


class Workspace:
    """Knows each file by a key: `bundled:NAME`, or its path from the folder."""

    def __init__(self, ruleset: str | None, folder: Path) -> None:
        bundled = houserule.bundled()
        name = (ruleset or "").casefold().removeprefix("examples/")
        opened = folder / ruleset if ruleset and name not in bundled else None
        if opened and not os.path.isfile(opened):
            houserule.load(opened)  # It says what is wrong, and what may have been meant.
        self.folder = (opened.parent if opened else folder).resolve()
        self._named: dict[str, Path] = {}
        self._trusted: set[Path] = set()
        self._games: dict[str, None] = {}  # One that was listed stays so, whatever its faults.
        self._watched = {self.folder: _marks(self.folder)}
        self._changes = 0
        self._cached_load = lru_cache(maxsize=8)(self._load)
        self._is_loading = threading.Lock()  # Each edit brings several questions about one text.
        self._cached_scan = lru_cache(maxsize=1)(self._scan)
        if opened:
            self._open_file(self.folder / opened.name)
        # By default: the user's own work, or else the game with the most variants.
        game = max(bundled, key=lambda one: sum(other.startswith(one) for other in bundled))
        own = [*self._games] if opened else [BUNDLED + name] if name else self.listing()["own"]
        self.first = next(iter(own), BUNDLED + game)

    def _open_file(self, path: Path) -> None:
        """What it names is allowed wherever it is. One with a fault is opened, to be mended."""
        text = text_of(bytes_of(path), path.name)
        self._note(path)
        asked = self._ask_for(text, path, {}, lambda _: True).asked
        self._trusted = {path, *filter(os.path.exists, asked)}
        games = [path]
        for game in games:
            bases = _listed(game, _text_if_any(game), "extends")
            games += [one for one in bases if one in self._trusted and one not in games]
        self._games = dict.fromkeys(map(self.key_of, games))

    # Keys and guards

    def key_of(self, path: Path) -> str:
        path = _absolute(path)
        with suppress(ValueError):  # On Windows, there is no way from one drive to another.
            return _bundled_keys().get(path) or Path(os.path.relpath(path, self.folder)).as_posix()
        return path.as_posix()

    def path(self, key: str) -> Path:
        """Where a file is, or would be."""
        if found := _bundled_files().get(key):
            return found
        if key in self._named and self._may_read(self._named[key]):
            return self._named[key]
        is_plain = key.isprintable() and all(map(_PLAIN_NAME.fullmatch, key.split("/")))
        if not ((is_plain or key in self._games) and self._is_inside(self.folder / key)):
            hint = 'Leave out < > : " / \\ | ? and *, and end it in .yaml, .csv or .md.'
            raise Error(f"`{key:.80}` cannot be the name of a file here.", hint=hint)
        return self.folder / key

    def _is_inside(self, path: Path) -> bool:
        """The name is judged first, so that the disk is never asked about any other place."""

        def is_allowed(one: Path) -> bool:
            if self.folder not in one.parents or one.suffix.lower() not in SUFFIXES:
                return False
            return not any(part[0] == "." for part in one.relative_to(self.folder).parts)

        with suppress(OSError, ValueError):
            return is_allowed(_absolute(path)) and is_allowed(Path(os.path.realpath(path)))
        return False

    def _may_read(self, path: Path) -> bool:
        return _absolute(path) in self._trusted or self._is_inside(path)

    def _note(self, path: Path) -> None:
        self._named[self.key_of(path)] = path
        if path.parent not in self._watched:
            self._watched[path.parent] = _marks(path.parent)

    def _bytes(self, key: str) -> bytes | None:
        path = self.path(key)
        is_beside = path.parent == self.folder and path.suffix.lower() in YAML
        is_known = is_beside or key in self._named or key.startswith(BUNDLED)
        if not (is_known or key in self.listing()["own"]) and os.path.lexists(path):
            hint = "No game here names it, so it is left as it is."
            raise Error(f"There is already a file called {key}.", hint=hint)
        return bytes_of(path)

    def check_unused(self, key: str) -> None:
        if os.path.lexists(self.path(key)):
            raise taken(key)

    # What is there

    def stamp(self) -> str:
        """Changes when any file that could be read does."""
        for folder, before in list(self._watched.items()):
            if (marks := _marks(folder)) != before:
                self._watched[folder] = marks
                self._changes += 1
        return str(self._changes)

    def _scan(self, _stamp: str) -> tuple[list[str], dict[str, str]]:
        """The folder's games, and the texts of its other YAML files."""
        paths = {name: self.folder / name for name in sorted(self._watched[self.folder])}
        texts = {
            name: _text_if_any(path)
            for name, path in paths.items()
            if name.lower().endswith(YAML) and self._may_read(path)
        }
        found = [name for name, text in texts.items() if is_ruleset(text)]
        parts = {
            self.key_of(part)
            for name in found
            for part in _listed(paths[name], texts[name], "include")
            if part != paths[name]
        }
        self._games = self._games | dict.fromkeys(name for name in found if name not in parts)
        games = [key for key in self._games if os.path.isfile(self.folder / key)]
        others = texts.keys() - {*games, *parts}
        return games, {name: texts[name] for name in texts if name in others and "/" not in name}

    def listing(self) -> dict[str, list[str]]:
        bundled = houserule.bundled()
        examples = [name for name, path in bundled.items() if path.parent.name == "examples"]
        return {
            "own": self._cached_scan(self.stamp())[0],
            "games": [BUNDLED + name for name in bundled if name not in examples],
            "examples": [BUNDLED + name for name in examples],
        }

    def character_files(self, fields: set[str]) -> dict[str, Path]:
        """The files in the folder that are not rulesets, and that give one of these fields."""
        return {
            name: self.folder / name
            for name, text in self._cached_scan(self.stamp())[1].items()
            if fields & set(re.findall(r"^(\w+) *:", text.casefold(), re.M))
        }

    def character_file(self, name: str) -> Path:
        if name not in self._cached_scan(self.stamp())[1]:
            raise Error(f"There is no character file called `{name:.80}` beside the ruleset.")
        return self.folder / name

    @staticmethod
    def bundled_under(key: str) -> Iterator[str]:
        """The other files of a bundled game."""
        return (one for one in _bundled_files() if one.startswith(f"{key}/"))

    # Reading and writing

    def read(self, key: str) -> Document:
        data = self._bytes(key)
        return Document(key, text_of(data, key), version_of(data))

    def encoded(self, key: str, text: str) -> bytes:
        """What saving would write."""
        return encoded_like(text, self._bytes(key), self.path(key).name)

    def save(self, texts: Drafts, versions: Mapping[str, str | None]) -> list[Document]:
        """All or none. A version is what the editor started from, or None for a new file."""
        old = {key: self._bytes(key) for key in texts}
        new = {key: self.encoded(key, text) for key, text in texts.items()}
        for key, data in old.items():
            if versions.get(key) is None and data is not None:
                raise taken(key)
            if version_of(data) != versions.get(key):
                hint = "It was left as it is. Save your text as a copy, or load the newer one."
                raise Error(f"{key} has changed since it was opened.", hint=hint)
        paths = {key: self.path(key) for key in texts}
        for path in paths.values():
            with suppress(OSError):  # Writing the file reports it.
                path.parent.mkdir(parents=True, exist_ok=True)
        houserule.replace_files(
            {paths[key]: new[key] for key in texts}, {paths[key]: old[key] for key in texts}
        )
        for path in paths.values():
            self._note(path)
        self._changes += 1  # A file's time may be too coarse to tell.
        return [Document(key, text, version_of(new[key])) for key, text in texts.items()]

    # Loading

    def loading(self, key: str, text: str, drafts: Drafts) -> Loading:
        """Loads a text as if it were that file. Each draft stands in for the file of its key."""
        others = tuple(sorted((one, held) for one, held in drafts.items() if one != key))
        with self._is_loading:
            return self._cached_load(text, self.path(key), others, self.stamp())

    def loader(self, key: str, drafts: Drafts | None = None) -> Callable[[str], Ruleset]:
        return lambda text: self.loading(key, text, drafts or {}).ruleset()

    def options(self, key: str, drafts: Drafts) -> dict[str, Any]:
        """What `houserule.index` takes, to see the files as `loading` does."""
        where = {"path": self.path(key), "unsaved": self._unsaved(drafts)}
        return where | {"limits": LIMITS, "may_read": self._may_read}

    def _unsaved(self, drafts: Drafts) -> dict[Path, str]:
        unsaved = {}
        for key, text in drafts.items():
            with suppress(Error):  # The browser may have kept it from a visit to other files.
                unsaved[self.path(key)] = text
        return unsaved

    def _load(self, text: str, path: Path, drafts: tuple[tuple[str, str], ...], _: str) -> Loading:
        return self._ask_for(text, path, self._unsaved(dict(drafts)), self._may_read)

    def _ask_for(
        self, text: str, path: Path, unsaved: dict[Path, str], may_read: Callable[[Path], bool]
    ) -> Loading:
        asked: dict[Path, bool] = {}

        def note(named: Path) -> bool:
            if not may_read(named):
                # A misspelt ending, or a missing folder, deserves the usual message.
                return self._is_inside(Path(f"{named}.yaml")) and not os.path.lexists(named)
            # What is asked for after a missing file is only a guess at what was meant.
            if all(asked.values()):
                named = _absolute(named)
                asked[named] = named in unsaved or os.path.exists(named)
                self._note(named)
            return True

        try:
            loaded = houserule.loads(text, path=path, limits=LIMITS, may_read=note, unsaved=unsaved)
        except Error as error:
            error.problems = tuple(
                evolve(one, hint=one.hint or _OUT_OF_REACH)
                if "may be read here" in one.message
                else one
                for one in error.problems
            )
            return Loading(error, tuple(asked))
        return Loading(loaded, tuple(asked))
