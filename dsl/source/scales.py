"""A spreadsheet as a scale: its first column gives the words, and its header the columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .document import Node, Table, Text
from .errors import Error
from .spelling import listed, nearest
from .tables.grid import name_of
from .tables.kinds import GRID_SUFFIXES

FROM_FILE, BY_DEFAULT = "from file", "by default"
BLANKS = ("", "-", "--", "–", "—")  # how tables print a cell that has nothing


def spreadsheets_named(root: Node) -> Iterator[Text]:
    scales = root.find("scales") if isinstance(root, Table) else None
    return filter(None, map(spreadsheet_of, scales.values() if isinstance(scales, Table) else ()))


def spreadsheet_of(scale: Node) -> Text | None:
    """The file that a scale comes from, if any."""
    if isinstance(scale, Table):
        _check_keywords(scale)
    name = scale.find(FROM_FILE) if isinstance(scale, Table) else scale
    if isinstance(name, Text) and name.casefold().endswith(GRID_SUFFIXES):
        return name
    if name is None or (name is scale and not (isinstance(name, Text) and "." in name[1:-2])):
        return None
    hint = f"Save it as CSV. The name must end in {listed(GRID_SUFFIXES, 'or')}."
    raise Error("A scale can be read only from one spreadsheet or note.", name.place, hint)


def _check_keywords(scale: Table) -> None:
    for key, value in scale.items():
        is_file = isinstance(value, Text) and not value.style and value.endswith(GRID_SUFFIXES)
        meant = FROM_FILE if is_file else BY_DEFAULT if FROM_FILE in scale else key
        if key != meant and nearest(key, [meant]):
            raise Error(f"A scale has no `{key}`.", key.place, f"Write `{meant}`.")


def names_of(cells: Sequence[Text], what: str) -> list[Text]:
    """The name of each row or column, from the cell that heads it."""
    names: dict[str, Text] = {}
    where = f"The first {'column' if what == 'row' else 'row'} must hold the names."
    for cell in cells:
        name = name_of(cell)
        if not name:
            hint = f"Give it one with a letter or a figure, or remove the {what}. {where}"
            raise Error(f"This {what} has no name.", cell.place, hint)
        if name in names:
            message = f"Two {what}s are called `{name}`: this one, and at {names[name].place}."
            raise Error(message, cell.place, f"Rename or remove one of the two. {where}")
        names[name] = Text.at(name, cell.place)
    return list(names.values())
