"""Find the characters that a game knows by name. None is read as a sheet until it is asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from attrs import evolve, frozen

from ..dsl.source.document import Text
from ..dsl.source.errors import MOST_PROBLEMS, Error, Place, Problem, Source
from ..dsl.source.files import Layer, bundled_folder
from ..dsl.source.folders import YAML, Folder
from ..dsl.source.limits import Allowance
from ..dsl.source.tables.grid import name_of
from ..dsl.source.tables.kinds import GRID_SUFFIXES
from .rows import Row, rows_of
from .storage import await_saves

_FILE_SUFFIXES = (*YAML, ".json")


@frozen(eq=False)
class Member:
    """A file, or a `row` of one. `game` is the name of the bundled game that it ships with."""

    path: Path
    game: str | None
    place: Place | None = None
    folder: Folder | None = None
    row: Row | None = None

    @property
    def is_on_disk(self) -> bool:
        return self.folder is None or self.folder.is_on_disk

    def source(self) -> Source:
        """What its file holds at present, since a save may have changed it."""
        assert self.folder and self.place
        if self.is_on_disk:
            await_saves(self.path)
        afresh = evolve(self.folder, allowance=Allowance(self.folder.allowance.limits))
        return afresh.read(self.path, self.place)


def company_of(layers: Sequence[Layer]) -> dict[str, Member]:
    """A variant's characters replace those of its bases. Within one game, each name is one's."""
    found: dict[str, Member] = {}
    places: dict[tuple[Source, str], Place] = {}
    problems: list[Problem] = []
    own_files = {layer.path for layer in layers}
    games = {layer.main: layer.bundled for layer in layers if layer.bundled}
    for layer in layers:
        found |= shipped_with(layer.bundled) if layer.bundled else {}
        for entry in layer.named("characters"):
            for path in _files(layer.folder, entry):
                if path in own_files:
                    continue
                member = Member(path, games.get(layer.main), entry.place, layer.folder)
                for printed, row in _names_in(layer.folder, path, entry.place):
                    name = key_of(printed)
                    if (layer.main, name) in places:
                        problems.append(_twice(name, places[layer.main, name], printed.place))
                    places[layer.main, name] = printed.place
                    found[name] = evolve(member, row=row) if row else member
    if problems:
        raise Error.of(problems[:MOST_PROBLEMS])
    return found


def key_of(printed: str) -> str:
    """`Cave Troll` and `cave-troll` are `cave_troll`."""
    return name_of(printed).removeprefix("_") or str(printed)


@lru_cache(maxsize=64)
def shipped_with(game: str) -> dict[str, Member]:
    """The characters of a bundled game that is one file. `*` is any such game."""
    paths = sorted(bundled_folder().glob(f"characters/{game}/*.yaml"))
    return {path.stem: Member(path, path.parent.name) for path in paths}


def _files(folder: Folder, entry: Text) -> list[Path]:
    path = folder.find(entry)
    if folder.store.is_folder(path):
        files = folder.files_in(path, (*_FILE_SUFFIXES, ".csv", ".tsv"))
        if not (folder.shown or all(map(folder.may_read, files))):  # without telling what is in it
            raise Error(f"`{entry}` is not among the files that may be read here.", entry.place)
        return files
    if path.suffix.casefold() not in (*_FILE_SUFFIXES, *GRID_SUFFIXES):
        hint = "Name a folder, a YAML file, or a table saved as CSV, TSV or Markdown."
        raise Error(f"Characters cannot be read from `{entry}`.", entry.place, hint)
    return [path]


def _names_in(folder: Folder, path: Path, place: Place) -> Iterator[tuple[Text, Row | None]]:
    source = folder.read(path, place)
    if path.suffix.casefold() in GRID_SUFFIXES:
        yield from rows_of(source, folder.allowance)
    else:
        yield Text.at(path.stem, Place(source, 0, 0)), None


def _twice(name: str, first: Place, second: Place) -> Problem:
    hint = f"The other is at {first}. Rename one, or remove it."
    if str(first) == str(second):
        hint = "`characters` names this file twice. Remove one of the two."
    return Problem(f"There are two characters called `{name}`.", second, hint)
