"""Find a ruleset's text, and the texts that it extends and includes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from importlib import import_module
from os.path import normpath
from pathlib import Path
from typing import Any

from attrs import Factory, evolve, frozen

from .document import Items, Node, Table, Text, read_document
from .errors import Error, Place, Problem, Source, followed
from .folders import YAML, Folder, size_limit
from .limits import Allowance
from .scales import spreadsheets_named
from .shelf import Shelf
from .spelling import NAME, did_you_mean, listed, nearest, suggestion
from .stores import DISK, Store, Texts
from .tables.grid import Grid
from .tables.kinds import TABLE_SUFFIXES, is_table_file

_SUFFIXES = (*YAML, *TABLE_SUFFIXES)
_HOW_TO_NAME = {
    "extends": ("a ruleset", "base.yaml", "first.yaml, second.yaml"),
    "include": ("a file", "combat.yaml", "combat.yaml, omens.md"),
    "characters": ("a folder or a file", "party", "party, monsters.csv"),
}


class Reading:
    """What a file parsed to, and what that cost. Rulesets that name the same file share it."""

    def __init__(self, source: Source, parsed: Any, costs: dict[str, int]) -> None:
        self.source, self.parsed, self.costs = source, parsed, costs

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(NAME.findall(self.source.text))


readings: Shelf[Reading] = Shelf(4)


@frozen(eq=False)
class Layer:
    """One file of a ruleset. `bundled` is its name if it ships with houserule.

    `main` is the file that includes it, directly or not, or else its own source. The files
    with one `main` share `lineage`, which is that file and its bases, and a count of their `words`.
    """

    reading: Reading
    root: Node
    path: Path | None
    bundled: str | None
    folder: Folder
    main: Source
    lineage: frozenset[Source]
    words: Counter[str]
    grids: dict[Place, Grid] = Factory(dict)  # by where a scale names each

    @property
    def source(self) -> Source:
        return self.reading.source

    def detached(self) -> Layer:
        """With no way to any other file."""
        nowhere = Folder(
            None, None, Allowance(self.folder.allowance.limits), bool, self.folder.shown
        )
        return evolve(self, folder=nowhere)

    @property
    def is_main(self) -> bool:
        return self.source is self.main

    @property
    def is_variant(self) -> bool:
        return len(self.lineage) > 1

    def named(self, section: str) -> list[Text]:
        """What it lists under `extends`, `include` or `characters`."""
        return list(_named(self.root, section))


@cache
def bundled_folder() -> Path:
    return Path(import_module("houserule.rulesets").__path__[0])


@cache
def bundled_rulesets() -> dict[str, Path]:
    """Games and their variants, then the examples."""
    folders = bundled_folder(), bundled_folder() / "examples"
    found = (sorted(_games_in(folder), key=lambda path: path.stem) for folder in folders)
    return {path.stem: path for paths in found for path in paths}


def _games_in(folder: Path) -> Iterator[Path]:
    """A game of several files has a folder of its name."""
    yield from folder.glob("*.yaml")
    yield from (path for path in folder.glob("*/*.yaml") if path.stem == path.parent.name)


def _bundled_name(name: str) -> str | None:
    plain = name.casefold().removeprefix("examples/")
    return plain if plain in bundled_rulesets() else None


class Layers:
    """Gathers the files of one ruleset, each once: ancestors first, and parts before the whole."""

    def __init__(self, allowance: Allowance, problems: list[Problem]) -> None:
        self.allowance, self.problems = allowance, problems
        self.may_read: Callable[[Path], bool] = lambda _: True
        self.found: list[Layer] = []
        # Each YAML file, with the `extends` or `include` that named it, and what it parsed to.
        self.named_at: dict[str, Place | None] = {}
        self.roots: dict[Source, Node] = {}
        self._read: set[Source] = set()
        self._open: list[Path | None] = []
        self._open_lineages: list[set[Source]] = []
        self._lineages: dict[Path, frozenset[Source]] = {}

    def add_named(
        self, name: str, folder: Path | None, place: Place | None = None, store: Store = DISK
    ) -> None:
        """Add a bundled ruleset, or a file relative to `folder`. No folder, no files."""
        if isinstance(store, Texts):
            self._add_held(name, folder or Path(), place, store)
        elif bundled := _bundled_name(name):
            self._add_file(bundled_rulesets()[bundled], f"{bundled}.yaml", place, DISK)
        elif folder is not None and (place is None or name.casefold().endswith(YAML)):
            if not self.may_read(folder / name):
                raise Error(f"`{name}` is not among the files that may be read here.", place)
            self.add_path(folder / name, place, store)
        elif name.casefold().endswith(_SUFFIXES):
            raise Error(
                f"This ruleset is not a file, so it cannot extend the file `{name}`.",
                place,
                "Extend a bundled ruleset, or copy what you need into this text.",
            )
        else:
            hint = suggestion(name, bundled_rulesets(), "The bundled rulesets are")
            hint = followed(hint, "A file of your own is named with its `.yaml`.")
            raise Error(f"There is no bundled ruleset called `{name}`.", place, hint)

    def _add_held(self, name: str, folder: Path, place: Place | None, store: Store) -> None:
        """A program's own text comes before a bundled ruleset of its name, unless it extends it."""
        path = Path(normpath(folder / name))
        bundled = _bundled_name(name)
        if store.is_file(path) and not (bundled and path in self._open):
            self._add_file(path, store.name_of(path), place, store)
        elif bundled:
            self.add_named(name, None, place)
        else:
            known = [*(one.name for one in store.listing(path.parent)), *bundled_rulesets()]
            meant = next((one for one in known if Path(one).stem == path.stem), None)
            hint = (
                did_you_mean(path.name, meant) if (meant := meant or nearest(name, known)) else ""
            )
            raise Error(f"There is no ruleset called `{name}`.", place, hint)

    def add_path(self, path: Path, place: Place | None = None, store: Store = DISK) -> None:
        try:
            if store.is_file(path):
                self._add_file(path, store.name_of(path), place, store)
                return
            nearby = [one.name for one in store.listing(path.parent) if one.match("*.y*ml*")]
        except (OSError, ValueError):
            nearby = []
        longer = [name for name in nearby if name.startswith(f"{path.name}.")]
        meant = longer[0] if longer else nearest(path.name, [*nearby, *bundled_rulesets()])
        hint = "`houserule show` lists the bundled ones."
        hint = did_you_mean(path.name, meant) if meant else hint
        raise Error(f"There is no file or bundled ruleset called `{path}`.", place, hint)

    def _add_file(self, path: Path, name: str, place: Place | None, store: Store) -> None:
        resolved = store.resolved(path)
        if resolved in self._open:
            raise Error(
                f"`{name}` ends up extending itself.", place, "Remove one of the `extends`."
            )
        if resolved not in self._lineages:
            self.allowance.spend("extends", 1, place)
            # Errors may quote a table that the user named, and any text that a program gave.
            if (place or size_limit(path) == "bytes") and not isinstance(store, Texts):
                self.named_at[name] = place
            self.add_source(store.read(path, name, self.allowance, size_limit(path)), path, store)
        if self._open_lineages:
            self._open_lineages[-1] |= self._lineages[resolved]

    def add_source(self, source: Source, path: Path | None, store: Store = DISK) -> None:
        is_held = isinstance(store, Texts)
        own = bundled_rulesets().get(path.stem) if path and not is_held else None
        bundled = own.stem if own and path and own.resolve() == path.resolve() else None
        reading = self._document(source, bool(bundled), is_shared=bool(self._open or bundled))
        source, root, resolved = reading.source, reading.parsed, path and store.resolved(path)
        self._open.append(resolved)
        self._open_lineages.append({source})
        here = own.parent if own and bundled else path and path.parent
        here = here or (Path() if is_held else None)
        shown = bundled_folder() if bundled else None
        folder = Folder(here, here, self.allowance, self.may_read, shown, store)
        for base in _named(root, "extends"):
            if base.casefold().endswith(TABLE_SUFFIXES):
                self.add_path(folder.find(base), base.place, store)
            else:
                self.add_named(base, here, base.place, store)
        self._open.pop()
        lineage = frozenset(self._open_lineages.pop())
        words = reading.words.copy() if any(_named(root, "include")) else reading.words
        main = Layer(reading, root, path, bundled, folder, source, lineage, words)
        if resolved:
            self._lineages[resolved] = lineage
        game = [main]
        for layer in game:
            if layer is not main:
                words.update(layer.reading.words)
            game += filter(None, (self._part(name, layer) for name in layer.named("include")))
            self.found += (self._spreadsheet(one, layer) for one in spreadsheets_named(layer.root))
        self.found += [*game[1:], main]

    def _spreadsheet(self, name: Text, whole: Layer) -> Layer:
        path = whole.folder.find(name)
        from .tables.reading import read_grid

        reading = self._shared(whole.folder.read(path, name.place), read_grid, is_grid=True)
        grid = whole.grids[name.place] = reading.parsed
        self.allowance.spend("table_cells", len(grid.header) * len(grid.rows), name.place)
        nothing = Text.at("", Place(reading.source, 0, 0))
        return evolve(whole, reading=reading, root=nothing, path=path, bundled=None)

    def _shared(
        self,
        source: Source,
        parse: Callable[[Source, Allowance], Any],
        is_shared: bool = True,
        is_grid: bool = False,
    ) -> Reading:
        """A file that one ruleset names twice is read twice, as each layer has its own source."""
        allowance = self.allowance
        key = source.name, source.text, source.data, allowance.limits, is_grid
        known = readings.get(key)
        if known and known.source not in self._read and allowance.affords(known.costs):
            for limit, cost in known.costs.items():
                allowance.spend(limit, cost, None)
            self._read.add(known.source)
            return known
        before, faults = dict(allowance.spent), len(self.problems)
        parsed = parse(source, allowance)
        costs = {limit: spent - before.get(limit, 0) for limit, spent in allowance.spent.items()}
        self._read.add(source)
        reading = Reading(source, parsed, costs)
        is_new = is_shared and not known and len(self.problems) == faults
        return readings.put(key, reading) if is_new else reading

    def _document(self, source: Source, is_bundled: bool, is_shared: bool = True) -> Reading:
        if is_table_file(source):
            # It is in the game's own folder, or the user named it, so errors may quote it.
            self.named_at.pop(source.name, None)
            from .tables.random_tables import read_random_tables

            return self._shared(source, read_random_tables, is_shared)
        if source.data and size_limit(Path(source.name)) != "bytes":
            self.allowance.spend("bytes", len(source.data), Place(source, 0, 0))
        read = partial(read_document, problems=self.problems, is_bundled=is_bundled)
        reading = self._shared(source, read, is_shared)
        self.roots[reading.source] = reading.parsed
        return reading

    def _part(self, name: Text, whole: Layer) -> Layer | None:
        """None if the file is in the ruleset already."""
        path = whole.folder.find(name)
        store, is_on_disk = whole.folder.store, whole.folder.is_on_disk
        if path.suffix.casefold() not in _SUFFIXES and (is_on_disk or not store.is_file(path)):
            hint = f"Name each file. Their names end in {listed(_SUFFIXES, 'or')}."
            raise Error(f"`{name}` cannot be a part of a ruleset.", name.place, hint)
        if store.resolved(path) in self._lineages:
            return None
        self._lineages[store.resolved(path)] = whole.lineage
        if is_on_disk and size_limit(path) == "bytes":
            self.named_at[whole.folder.name_of(path)] = name.place
        reading = self._document(whole.folder.read(path, name.place), bool(whole.folder.shown))
        root = reading.parsed
        for base in _named(root, "extends"):
            hint = f"Move it to {whole.main.name}, or name this file under `extends` there."
            raise Error("A file that is included cannot have `extends`.", base.place, hint)
        folder = whole.folder.beside(path)
        return evolve(whole, reading=reading, root=root, path=path, bundled=None, folder=folder)


def _named(root: Node, section: str) -> Iterator[Text]:
    named = root.find(section) if isinstance(root, Table) else None
    if named is None or (named == "" and section != "extends"):
        return
    for name in named if isinstance(named, Items) else [named]:
        if not isinstance(name, Text) or not name or ("," in name and not name.style):
            what, one, several = _HOW_TO_NAME[section]
            raise Error(
                f"`{section}` takes the name of {what}, or a list of names.",
                name.place,
                f"Write it like `{section}: {one}` or `{section}: [{several}]`.",
            )
        yield name
