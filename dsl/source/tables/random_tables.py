"""Turn a file of random tables into the document that its rules would have in YAML.

| d6  | Weather |        weather:
| 1-5 | Clear   |   is     steps:
| 6   | Gale    |            weather: {table: 1d6, 1-5: Clear, 6: Gale}
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import PurePath

from ..document import Items, Node, Table, Text
from ..errors import Error, Place, Source
from ..limits import Allowance
from . import columns, foundry
from .columns import DICE, Rolling
from .grid import Grid, name_of
from .layouts import has_rolls, separated
from .reading import read_grids

_AMOUNT = re.compile(rf"(?i)[-+]?(0|[1-9]\d{{0,17}})(\.\d\d?)?|(?!.*w){DICE}")
_INLINE_ROLL = re.compile(rf"(?i)\[\[(?:/\w+ )? ?({DICE}) ?(?:\[[\w ]*\])? ?(?:#[^\[\]]*)?\]\]")
_BLOCK_LINK = re.compile(r"\{\^([\w-]+)\}")
_TRUTHS = {"yes": "true", "no": "false", "true": "true", "false": "false"}
_NOT_NAMES = frozenset(
    [
        "if",
        "then",
        "else",
        "for",
        "in",
        "and",
        "or",
        "not",
        "true",
        "false",
        "original",
        "removed",
        "inputs",
        "refuse",
        "updates",
        "until",
        "examples",
    ]
)
_LONGEST_NAME = 70


def read_random_tables(source: Source, allowance: Allowance) -> Table:
    if source.name.casefold().endswith(".json"):
        grids = [foundry.read_export(source)]
    else:
        grids = [table for grid in read_grids(source, allowance) for table in separated(grid)]
    # Under a heading that has a table with dice, other tables and lists are remarks on it.
    rolled = {grid.title for grid in grids if _precedence(grid) == 2}
    counted = {grid.title for grid in grids if _precedence(grid) == 1}
    grids = [
        grid
        for grid in grids
        if grid.rows and _precedence(grid) >= (2 if grid.title in rolled else grid.title in counted)
    ]
    whole = Place(source, 0, 0)
    if not grids:
        hint = "Write a header such as `d6, Weather`, and under it rows such as `1-3, Clear`."
        raise Error("There is no table in this file.", whole, hint)
    for grid in grids:
        allowance.spend("table_cells", len(grid.rows) * len(grid.rows[0]), grid.place)
        allowance.spend("nodes", len(grid.rows) + 10 * len(grid.rows[0]), grid.place)
    names = _rule_names(grids, PurePath(source.name).stem)
    blocks = {grid.block_id: name for grid, name in zip(grids, names, strict=True)}
    rules = [(n, _Rule(grid, n, blocks).node()) for grid, n in zip(grids, names, strict=True)]
    return _table(whole, [("rules", _table(whole, rules))])


def _precedence(grid: Grid) -> int:
    if not grid.header:
        return int(grid.is_numbered)
    return 2 * (has_rolls(grid) or any(map(columns.names_weights, grid.header)))


def _rule_names(grids: list[Grid], file: str) -> list[Text]:
    """Tables that share a heading are told apart by the columns of their results."""
    sharing = Counter(grid.title for grid in grids)
    names: dict[str, Text] = {}
    for grid in grids:
        column = next(iter(grid.header[1:]), "")
        wishes: list[str | None]
        if len(grids) == 1:
            wishes = [grid.first_heading]
        else:
            wishes = [grid.title] if sharing[grid.title] == 1 else [column, grid.title]
        wanted = (name_of(columns.without_dice(wish)) for wish in wishes if wish)
        name = _free(next(filter(None, wanted), name_of(file) or "table"), names)
        names[name] = Text.at(name, (grid.title or grid).place)
    return list(names.values())


def _free(name: str, taken: Collection[str]) -> str:
    name = name[:_LONGEST_NAME] + "_" * (name in _NOT_NAMES)
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 2))
    return next(one for one in numbered if one not in taken) if name in taken else name


def _table(place: Place, entries: Iterable[tuple[str, Node]]) -> Table:
    table = Table()
    table.place, table.flow = place, False
    for key, value in entries:
        key = key if isinstance(key, Text) else Text.at(key, value.place)
        if key in table:
            hint = "Change one, so that each value has one row."
            raise Error(f"Two rows cover {key}.", key.place, hint)
        table[key] = value
    return table


class _Rule:
    """The first column of results gives the rule's result, and each column is a step."""

    def __init__(self, grid: Grid, name: str, blocks: dict[str, Text]) -> None:
        self.grid, self.name, self.blocks = grid, name, blocks
        ends = [cell.place.end for row in grid.rows for cell in row]
        text = grid.place.source.text
        start, end = text.rfind("\n", 0, grid.place.start) + 1, text.find("\n", max(ends))
        self.place = Place(grid.place.source, start, len(text) if end < 0 else end)

    def node(self) -> Table:
        grid = self.grid
        if not grid.header:
            return _table(
                self.place, [("steps", _table(self.place, [("entry", self._list(grid))]))]
            )
        rolling, used = self._rolling()
        inputs = [(name, Text.at("int = 0", name.place)) for name in rolling.inputs]
        found: dict[Text, list[Text]] = {}
        taken = {"roll", "row", *rolling.inputs}
        for at, heading in enumerate(grid.header):
            if at != used:
                wanted = name_of(columns.without_dice(heading))
                taken.add(name := _free("entry" if wanted in ("", "result") else wanted, taken))
                found[Text.at(name, heading.place)] = [self._text(row[at]) for row in grid.rows]
        if not any(map(any, found.values())):
            hint = "Add a column for them. Write two columns of dice as one, like `d66`."
            raise Error("This table has rolls, but no results.", grid.place, hint)
        sections: list[tuple[str, Node]] = [("inputs", _table(self.place, inputs))] * bool(inputs)
        sections.append(("steps", _table(self.place, self._steps(rolling, found))))
        return _table(self.place, sections + [("result", next(iter(found)))] * (len(found) > 1))

    def _rolling(self) -> tuple[Rolling, int | None]:
        """How a row is picked, and the column that says so."""
        header, rows = self.grid.header, self.grid.rows
        cells = [row[0] for row in rows]
        is_ranged = has_rolls(self.grid) and not (
            columns.names_weights(header[0]) and not any("-" in cell for cell in cells)
        )
        if is_ranged or (len(header) > 1 and columns.names_dice(header[0])):
            return columns.by_ranges(cells, header[0], self.grid), 0
        for at, heading in enumerate(header):
            weights = [row[at] for row in rows]
            if columns.names_weights(heading) and any(cell[:1].isdigit() for cell in weights):
                return columns.weighted(weights, heading), at
        rolling = columns.evenly(cells, header[0])
        if columns.names_dice(header[0]):
            rolling = columns.by_ranges(rolling.keys, header[0], self.grid)
        return rolling, None

    def _steps(self, rolling: Rolling, found: dict[Text, list[Text]]) -> list[tuple[str, Node]]:
        dice, keys = rolling.dice, rolling.keys
        if len(found) == 1:
            return [(name, self._column(dice, keys, cells, True)) for name, cells in found.items()]
        again = re.compile(rf"\{{[^{{}}]*\b{self.name} ?\(")
        if any(again.search(cell) for cells in found.values() for cell in cells):
            # A table that rolls on itself has its dice in one lookup, which gives the whole row.
            rows = [self._items(row) for row in zip(*found.values(), strict=True)]
            fields = [(name, Text.at(f"row[{n}]", name.place)) for n, name in enumerate(found, 1)]
            return [("row", self._rows("lookup", dice, keys, rows)), *fields]
        roll = Text.at("roll", dice.place)
        return [(roll, dice)] + [
            (name, self._column(roll, keys, cells, at == 0))
            for at, (name, cells) in enumerate(found.items())
        ]

    def _column(self, dice: Text, keys: list[Text], cells: list[Text], is_result: bool) -> Table:
        if not is_result and all(cell.lower() in _TRUTHS for cell in cells):
            truths = [Text.at(_TRUTHS[cell.lower()], cell.place) for cell in cells]
            return self._rows("lookup", dice, keys, truths)
        form = "lookup" if all(map(_AMOUNT.fullmatch, cells)) else "table"
        return self._rows(form, dice, keys, cells)

    def _rows(self, form: str, dice: Text, keys: list[Text], rows: Iterable[Node]) -> Table:
        keyed = [(key, row) for key, row in zip(keys, rows, strict=True) if key]
        return _table(self.place, [(form, dice), *keyed])

    def _items(self, cells: Iterable[Text]) -> Items:
        items = Items(_table(cell.place, [("text", cell)]) for cell in cells)
        items.place, items.flow = items[0].place, False
        return items

    def _list(self, grid: Grid, above: str = "") -> Table:
        """A list under an item is rolled next, and its result follows that item's words."""
        cells = [row[0] for row in grid.rows]
        rolling = columns.evenly(cells, Text.at("", grid.place))
        if all(printed := [columns.LISTED_ROLL.match(cell) for cell in cells]):
            rolls = [
                cell.part(*one.span(1)) for cell, one in zip(cells, printed, strict=True) if one
            ]
            rolling = columns.by_ranges(rolls, Text.at("", grid.place), grid)
            cells = [
                c.part(one.end(), len(c)) for c, one in zip(cells, printed, strict=True) if one
            ]
        elif grid.numbers and columns.names_dice(grid.title or "") and len(set(grid.numbers)) > 1:
            rolling = columns.by_ranges(grid.numbers, Text.at("", grid.place), grid)
        rows: list[Node] = []
        for at, cell in enumerate(map(self._text, cells)):
            words = Text.at(above + cell, cell.place)
            inner = grid.inner.get(at)
            rows.append(
                self._list(inner, f"{words.rstrip(':')}: " if words else "") if inner else words
            )
        return self._rows("table", rolling.dice, rolling.keys, rows)

    def _text(self, cell: Text) -> Text:
        """The cell, with a hole for each roll that is written in another program's way."""

        def call(link: re.Match[str]) -> str:
            if link[1] not in self.blocks:
                hint = "Roll a table of another file by its name, as in `{night_omen()}`."
                raise Error(f"No table in this note is marked `^{link[1]}`.", cell.place, hint)
            return f"{{{self.blocks[link[1]]}()}}"

        text = _BLOCK_LINK.sub(call, _INLINE_ROLL.sub(r"{\1}", cell))
        return cell if text == cell else Text.at(text, cell.place)
