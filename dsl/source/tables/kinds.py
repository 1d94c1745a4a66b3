"""Which files hold tables. This much is known without importing their readers."""

from __future__ import annotations

from ..errors import Source

NOTE_SUFFIXES = (".md", ".markdown")
GRID_SUFFIXES = (".csv", ".tsv", *NOTE_SUFFIXES)
TABLE_SUFFIXES = (*GRID_SUFFIXES, ".json")


def is_table_file(source: Source) -> bool:
    if not (name := source.name.casefold()).endswith(".json"):
        return name.endswith(GRID_SUFFIXES)
    from .foundry import is_export

    return is_export(source)
