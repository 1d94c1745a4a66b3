"""The one way to the files that a game names: its parts, its tables and its characters."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path, PureWindowsPath

from attrs import evolve, frozen

from .document import Text
from .errors import Error, Place, Source
from .limits import Allowance
from .spelling import did_you_mean, nearest
from .stores import DISK, Store, Texts
from .tables.kinds import TABLE_SUFFIXES

YAML = (".yaml", ".yml")
_STAY_INSIDE = "Move it into that folder or one below it, and name it from there: `data/gear.csv`."


def size_limit(path: Path) -> str:
    return "table_bytes" if path.suffix.casefold() in TABLE_SUFFIXES else "bytes"


@frozen
class Folder:
    """Names start `here`, and lead nowhere outside `top`, which is the game's own folder.

    A ruleset that is not a file has neither. Messages call a bundled file by its path from `shown`.
    """

    top: Path | None
    here: Path | None
    allowance: Allowance
    may_read: Callable[[Path], bool]
    shown: Path | None = None
    store: Store = DISK

    @property
    def is_on_disk(self) -> bool:
        return not isinstance(self.store, Texts)

    def beside(self, path: Path) -> Folder:
        """For the names in one of the game's files."""
        return evolve(self, here=path.parent)

    def find(self, name: Text) -> Path:
        """The file or folder that a ruleset names."""
        if self.here is None:
            message = f"This ruleset is not a file, so it cannot read `{name}`."
            raise Error(message, name.place, "Copy what you need into this text.")
        written = PureWindowsPath(name)  # which takes either slash
        if written.anchor or ".." in written.parts:
            raise Error(f"`{name}` is outside the game's own folder.", name.place, _STAY_INSIDE)
        path = self.here.joinpath(*written.parts)
        try:
            self._check_is_inside(path, name.place)
            if self.store.is_folder(path):
                return path
            self._check_may_read(path, name.place)
            if self.store.is_file(path):
                return path
            nearby = [one.name for one in self.store.listing(path.parent) if self.may_read(one)]
        except (OSError, ValueError, RuntimeError):  # the last is for a circle of links
            nearby = []
        longer = sorted(one for one in nearby if one.startswith(f"{path.name}."))
        meant = longer[0] if longer else nearest(path.name, nearby)
        hint = "A name starts from this file's folder."
        hint = did_you_mean(path.name, meant) if meant else hint
        raise Error(f"There is no file or folder called `{name}`.", name.place, hint)

    def files_in(self, folder: Path, suffixes: Collection[str]) -> list[Path]:
        """In order of name, without hidden files and folders."""
        found = (one for one in self.store.listing(folder) if one.suffix.casefold() in suffixes)
        return sorted(one for one in found if one.name[0] != "." and self.store.is_file(one))

    def read(self, path: Path, place: Place) -> Source:
        """A file that was found for the name at `place`. It counts against the loading limits."""
        self._check_is_inside(path, place)
        self._check_may_read(path, place)
        self.allowance.spend("files", 1, place)
        if not self.store.is_file(path):
            raise Error(f"`{path.name}` is a folder.", place, "Name a file in it.")
        return self.store.read(path, self.name_of(path), self.allowance, size_limit(path))

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.shown).as_posix() if self.shown else self.store.name_of(path)

    def _check_is_inside(self, path: Path, place: Place) -> None:
        resolved = self.store.resolved
        if not (self.top and resolved(path).is_relative_to(resolved(self.top))):
            message = f"`{path.name}` leads outside the game's own folder by a link."
            raise Error(message, place, _STAY_INSIDE)

    def _check_may_read(self, path: Path, place: Place) -> None:
        if not (self.shown or self.may_read(path)):
            raise Error(f"`{path.name}` is not among the files that may be read here.", place)
