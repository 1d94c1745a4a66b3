"""Read the tables of a CSV, TSV or Markdown file."""

from __future__ import annotations

from ..errors import Error, Place, Source
from ..limits import Allowance
from .grid import Grid
from .kinds import NOTE_SUFFIXES
from .spreadsheets import read_spreadsheet


def read_grids(source: Source, allowance: Allowance) -> list[Grid]:
    """Every table and list. The source's name tells its kind."""
    if source.name.casefold().endswith(NOTE_SUFFIXES):
        from .notes import read_note  # markdown-it takes a while to import

        return read_note(source, allowance)
    return read_spreadsheet(source, allowance)


def read_grid(source: Source, allowance: Allowance) -> Grid:
    """The one table of a file that must have exactly one."""
    grids = [grid for grid in read_grids(source, allowance) if grid.header]
    if not grids:
        hint = "A table has a header that names its columns, and then a row on each line."
        raise Error("There is no table in this file.", Place(source, 0, 0), hint)
    if len(grids) > 1:
        hint = "Give each table a file of its own."
        raise Error("This is a second table, where only one is wanted.", grids[1].place, hint)
    return grids[0]
