"""Tables of odds in which inputs, fields, constants or cells take several values."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice, product
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, cast

from attrs import evolve

from ..characters.reading import Checked, parse_value
from ..characters.rosters import InputFile
from ..characters.rows import rows_of
from ..dsl.source.document import Items, Text, read_source
from ..dsl.source.errors import Error
from ..dsl.source.folders import YAML
from ..dsl.source.limits import Allowance, Limits
from ..dsl.source.tables.kinds import GRID_SUFFIXES
from ..runtime.foreign import rows_array
from ..runtime.meter import Meter
from ..runtime.presenting import Result
from ..runtime.results import Odds
from .game import Game, Inputs, Of, Solving
from .measuring.counting import each_answer
from .settings import Labelled, knob, turned
from .settings import settled as settled

_END = r"\s*([-+]?\d{1,18})\s*"
_RANGE = re.compile(rf"{_END}(?:\.\.|[-\u2013]|to){_END}", re.IGNORECASE)
_WHOLE = re.compile(r"[-+]?\d{1,18}")

T = TypeVar("T")
Groups = Mapping[str, Iterable[Any]]
Varied = Mapping[str, Any]


class Grid(Result, Mapping[Any, Odds]):
    """Odds by the value of one varied name, or by a tuple of the values of several.

    `axes` maps each name to its values. A cell that is impossible or refused has no odds, and
    its error is in `refused`.
    """

    def __init__(
        self,
        axes: dict[str, tuple[Any, ...]],
        cells: Sequence[tuple[Any, ...]],
        odds: Sequence[Odds | Error],
    ) -> None:
        self.axes = axes
        keys = [cell[0] for cell in cells] if len(axes) == 1 else cells
        found = dict(zip(keys, odds, strict=True))
        self._keys = list(found)
        self._odds = {key: one for key, one in found.items() if not isinstance(one, Error)}
        self.refused = {key: one for key, one in found.items() if isinstance(one, Error)}
        if found and not self._odds:
            raise blamed(next(iter(self.refused.values())), dict(zip(axes, cells[0], strict=True)))

    def at(self, key: Any) -> dict[str, Any]:
        """The value of each varied name in this cell."""
        return dict(zip(self.axes, key if len(self.axes) > 1 else [key], strict=True))

    def spread(self, items: Iterable[T], gap: T) -> list[T]:
        """One item for each cell with odds becomes one for every cell."""
        each = iter(items)
        return [gap if key in self.refused else next(each) for key in self._keys]

    def __repr__(self) -> str:
        return f"<Grid of {len(self):,} odds by {', '.join(self.axes)}>"

    def __getitem__(self, key: Any) -> Odds:
        return self._odds[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._odds)

    def __len__(self) -> int:
        return len(self._odds)

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        return rows_array(self.records())


def blamed(error: Error, values: Mapping[str, Any]) -> Error:
    """The error, saying in which cell it happened."""
    cell = ", ".join(f"{name}={value}" for name, value in values.items())
    *others, last = error.problems
    error.problems = (*others, evolve(last, hint=f"{last.hint}\nWith {cell}.".strip()))
    return error


def tabulated(
    axes: dict[str, tuple[Any, ...]],
    cells: Sequence[tuple[Any, ...]],
    answers: Iterable[Odds | Error],
) -> Grid:
    found: list[Odds | Error] = []
    try:
        for odds in answers:
            found.append(odds)
    except Error as error:
        raise blamed(error, dict(zip(axes, cells[len(found)], strict=True))) from None
    return Grid(axes, cells, found)


def groups_of(game: Game[Any]) -> Groups:
    """The names that stand for several values: each scale for its words, each of the game's
    folders and spreadsheets for its characters, and each sheet for the characters of its kind."""
    groups: dict[str, Any] = {}
    for name, member in game.cast.members.items():
        if member.folder:
            group = member.path.name if member.row else member.path.parent.name
            groups.setdefault(group, []).append(Labelled.of(name, name))
    groups |= {sheet: _Characters(game, sheet) for sheet in game.program.sheets}
    return groups | {name: scale.words for name, scale in game.definitions.scales.items()}


class _Characters(Iterable[Labelled]):
    """They are read only if they are asked for."""

    def __init__(self, game: Game[Any], sheet: str) -> None:
        self.cast, self.sheet = game.cast, sheet

    def __iter__(self) -> Iterator[Labelled]:
        names = (n for n in self.cast.members if self.cast.character(n, None).sheet == self.sheet)
        return (Labelled.of(name, name) for name in names)


def values_of(name: str, values: Any, limits: Limits, groups: Groups) -> Sequence[Any]:
    """Text is read as it is typed on a command line: `1..8`, `close, far`, or a group's name.
    A `Path` gives the characters in it, and a mapping names its values. A range stays a range."""
    if isinstance(values, str):
        values = _typed_values(name, values.strip(), limits, groups)
    elif isinstance(values, PathLike):
        values = _characters_in(Path(values), limits)
    elif isinstance(values, Mapping):
        values = [Labelled.of(str(label), value) for label, value in values.items()]
    if not isinstance(values, Iterable):
        raise Error(f"`{name}` needs several values to take, such as `1..8`.")
    if not isinstance(values, range):
        found = [_as_key(value) for value in islice(values, limits.rows + 1)]
        if not all(isinstance(value, Hashable) for value in found):
            hint = "Vary one of its fields, or give a mapping from a name to each value."
            raise Error(f"A value of `{name}` is a whole sheet or map.", hint=hint)
        values = tuple(dict.fromkeys(found))
    if not values:
        raise Error(
            f"`{name}` is given no values to take.", hint="Write them like `1..8` or `1,3,5`."
        )
    return cast(Sequence[Any], values)


def _as_key(value: Any) -> Any:
    if isinstance(value, Checked) and (path := getattr(value, "path", None)):
        return Labelled.of(path.name, value)
    return tuple(value) if isinstance(value, list) else value


def _typed_values(name: str, text: str, limits: Limits, groups: Groups) -> Iterable[Any]:
    if text in groups:
        return groups[text]
    if ends := _RANGE.fullmatch(text):
        low, high = map(int, ends.groups())
        if low > high:
            message = f"`{name}` is given no values to take: `{text}` is an empty range."
            raise Error(message, hint=f"Put the lower end first: `{high}..{low}`.")
        return range(low, high + 1)
    listed = parse_value(text if text.startswith("[") else f"[{text}]", limits)
    return [_typed(item) for item in listed] if isinstance(listed, Items) else []


def _typed(item: Any) -> Any:
    if isinstance(item, Text):
        return int(item) if _WHOLE.fullmatch(item) else str(item)
    return item.place.text


def _characters_in(path: Path, limits: Limits) -> list[Labelled]:
    if path.suffix.casefold() in GRID_SUFFIXES:
        allowance = Allowance(limits)
        rows = rows_of(read_source(path, str(path), allowance), allowance)
        found = [Labelled.of(str(name), row) for name, row in rows]
    else:
        whole = InputFile(path, limits=limits)
        if not whole.is_list:
            return [Labelled.of(path.stem, whole)]
        found = [Labelled.of(_label(one, at), one) for at, one in enumerate(whole._source, 1)]
    if twice := next((name for name, run in groupby(sorted(found)) if len([*run]) > 1), None):
        raise Error(f"{path} has two characters called `{twice}`.", hint="Rename one of them.")
    return found


def _label(item: Any, number: int) -> str:
    if isinstance(item, str):
        return Path(item).stem if item.casefold().endswith(YAML) else str(item)
    return str((isinstance(item, Mapping) and item.get("name")) or number)


def size_of(values: Sequence[Any]) -> int:
    """`len` refuses a range that is very long."""
    if isinstance(values, range):
        return (values[-1] - values[0]) // values.step + 1
    return len(values)


def combinations(
    varied: Varied, limits: Limits, groups: Groups | None = None
) -> tuple[dict[str, tuple[Any, ...]], list[tuple[Any, ...]]]:
    if not varied:
        raise Error(
            "Nothing is varied.", hint="Name an input, a field or a constant, with its values."
        )
    found = {name: values_of(name, given, limits, groups or {}) for name, given in varied.items()}
    if prod(map(size_of, found.values())) > limits.cells:
        raise limits.passed("cells")
    axes = {name: tuple(values) for name, values in found.items()}
    return axes, list(product(*axes.values()))


def vary(
    game: Game[Any],
    rule: str,
    inputs: Inputs,
    varied: Varied,
    of: Of,
    given: str | None,
    meter: Meter,
    solving: Solving,
) -> Grid:
    axes, cells = combinations(varied, game.limits, groups_of(game))
    knobs = [knob(game, rule, name) for name in axes]
    queries = {id(game.program): game.question(rule, of, given)}
    bound: list[tuple[Game[Any], Any] | Error] = []
    for cell in cells:
        try:
            changed, own = turned(game, rule, inputs, list(zip(knobs, cell, strict=True)))
            bound.append((changed, changed.case(rule, own)))
        except Error as error:
            bound.append(error)
        meter.spend(500)

    def answers() -> Iterator[Odds | Error]:
        possible = [one for one in bound if not isinstance(one, Error)]
        for key, run in groupby(possible, lambda one: id(one[0].program)):
            (first, *_), cases = zip(*run, strict=True)
            query = queries.get(key) or first.question(rule, of, given)
            yield from each_answer(first, rule, query, cases, meter, solving)

    found = answers()
    return tabulated(axes, cells, (one if isinstance(one, Error) else next(found) for one in bound))
