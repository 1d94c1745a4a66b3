"""CSV and TSV."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, islice

from ..document import Text
from ..errors import Error, Place, Source
from ..limits import Allowance
from .grid import Grid, squared, tidied

_LINE = re.compile(r".*\n|.+")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_NOT_A_ROW = re.compile(r'"?sep=.|#\s')
_LINES_SAMPLED = 40


def read_spreadsheet(source: Source, allowance: Allowance) -> list[Grid]:
    lines = _LINE.findall(source.text)
    rows = [row for row in _rows(source, lines, delimiter_of(source.text)) if any(row)]
    rows = [row for row in rows if not row[0].startswith("```")]  # pasted from a chat
    if not rows:
        return []
    filled = [0 if _NOT_A_ROW.match(row[0]) else sum(map(bool, row)) for row in rows]
    # Titles and remarks fill at most half of the width that the table usually does.
    usual = sorted(filled)[len(filled) // 2]
    start = next((at for at, count in enumerate(filled) if count > usual / 2), 0)
    grid = squared(rows[start:], allowance, "Put double quotes around a cell that holds a comma.")
    grid.title = next(filter(None, rows[start - 1])) if start else None
    return [grid]


def delimiter_of(text: str) -> str:
    """A spreadsheet's: the one that splits the most rows. Commas, which text has, lose a tie."""
    lines = (match[0] for match in _LINE.finditer(text) if match[0].strip())
    sample = list(islice(lines, _LINES_SAMPLED))
    split = dict.fromkeys("\t;,", 0)
    for mark in split:
        with suppress(csv.Error):
            split[mark] = sum(len(row) > 1 for row in csv.reader(sample, delimiter=mark))
    best = max(split, key=split.__getitem__)
    return best if split[best] > 1 or len(sample) == 1 else ","


def _rows(source: Source, lines: list[str], delimiter: str) -> Iterator[list[Text]]:
    """`csv` tells the cells but not their places, so each is followed through the text."""
    text, starts = source.text, [0, *accumulate(map(len, lines))]
    reader, at = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for values in reader:
            row = []
            for value in values:
                while text.startswith(" ", at):
                    at += 1
                end = at + len(value)
                if text.startswith('"', at):
                    value, end = _quoted(source, at, value)
                row.append(Text.at(tidied(value), Place(source, at, end)))
                at = end + 1
            yield row
            at = starts[reader.line_num]
    except csv.Error:
        hint = "Close its quotes, or shorten it."
        raise Error("A cell of this row is too long.", Place(source, at, at + 1), hint) from None


def _quoted(source: Source, start: int, value: str) -> tuple[str, int]:
    """The cell and its end. Where words follow the quotes, the quotes are part of it."""
    quoted = _QUOTED.match(source.text, start)
    after = value[len(quoted[0][1:-1].replace('""', '"')) :] if quoted else ""
    if not quoted or (after.strip() and "\n" in quoted[0]):
        hint = 'Add the closing `"`. A quote inside quotes is written twice.'
        raise Error("These quotes are never closed.", Place(source, start, start + 1), hint)
    return (quoted[0] + after if after.strip() else value), quoted.end() + len(after)
