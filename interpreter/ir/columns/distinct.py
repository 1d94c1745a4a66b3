"""Find the distinct rows of some columns, by reading each row as the digits of one number."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import Any

import numpy as np

from .kinds import (
    Array,
    Coded,
    Column,
    Gapped,
    Mask,
    Numbers,
    Patched,
    Slots,
    both,
    moved,
    rows_of,
    taken,
    truths,
    width,
)

_LARGEST_TABLE = 1 << 18
_LARGEST_KEY = 1 << 62


def _digits(columns: Iterable[Column], present: Mask = True) -> Iterator[tuple[Numbers, Mask]]:
    """The numbers that settle a row, each with the lanes in which it counts."""
    for column in columns:
        if type(column) is Numbers:
            yield column, present
        elif type(column) is Coded:
            yield column.codes, present
        elif type(column) is Gapped:
            yield truths(column.present), present
            yield from _digits([column.inner], both(present, column.present))
        elif type(column) is Patched:
            yield from _digits(column.parts(), present)
        elif isinstance(column, Slots):
            for item, flag in zip(column.items, column.flags, strict=True):
                if flag is not True:
                    yield truths(flag), present
                yield from _digits([item], both(present, flag))


def spans_of(columns: Iterable[Column]) -> dict[Any, int]:
    """How many values each array in the columns may take."""
    return {id(digit.array): digit.high - digit.low + 1 for digit, _ in _digits(columns)}


def tighten(columns: Iterable[Column]) -> None:
    """Bounds drift apart as a loop goes on, though the numbers do not."""
    for column in columns:
        if type(column) is Numbers:
            column.tighten()
        elif type(column) is Slots:
            tighten(column.items)


def most_rows(columns: Iterable[Column]) -> int:
    return prod(spans_of(columns).values())


def _keys(columns: Sequence[Column], size: int) -> tuple[Array, int]:
    """A number for each lane, equal only where the rows are, and a bound above them all."""
    keys: Array = np.zeros(size, np.int8)
    span, seen = 1, {}
    for digit, present in _digits(columns):
        if (id(digit.array), id(present)) in seen or (id(digit.array), id(True)) in seen:
            continue
        seen[id(digit.array), id(present)] = present
        if digit.high - digit.low > 8:
            digit.tighten()
        part, base = digit.shifted(-digit.low).array, digit.high - digit.low + 1
        if present is not True:
            part = part * present
        if span * base > _LARGEST_KEY:
            keys, span = np.unique(keys, return_inverse=True)[1], size
        if span * base > _LARGEST_KEY:
            part, base = np.unique(part, return_inverse=True)[1], size
        if span > 1:
            dtype = width(0, span * base)
            part = keys.astype(dtype, copy=False) * base + part.astype(dtype, copy=False)
        keys, span = part, span * base
    return keys, span


def distinct(
    columns: Sequence[Column], size: int, among: Array = None
) -> tuple[Numbers, list[tuple[Any, ...]]]:
    """A code for each lane, and the row that each code stands for. Two codes may have equal rows.
    If only the lanes numbered in `among` matter, the others get any code."""
    keys, span = _keys(columns, size)
    lanes = np.arange(size) if among is None else among
    if span <= min(_LARGEST_TABLE, 16 * size):
        keys, table = keys.astype(np.intp), np.full(span, -1)
        table[keys if among is None else keys.take(among)] = lanes
        used = (table >= 0).nonzero()[0]
        examples, renumbered = table.take(used), np.zeros(span, width(0, len(used)))
        renumbered[used] = np.arange(len(used))
        codes = renumbered.take(keys)
    else:
        used, inverse = np.unique(keys.take(lanes), return_inverse=True)
        examples, codes = np.empty(len(used), np.intp), np.zeros(size, width(0, len(used)))
        examples[inverse], codes[lanes] = lanes, inverse
    return Numbers(codes, 0, len(used) - 1), rows_of(taken(columns, examples), len(used))


def counted(columns: Sequence[Column], size: int) -> list[tuple[tuple[Any, ...], int]]:
    """Each row and how many lanes have it. A row may be listed twice."""
    varying = [column for column in columns if most_rows([column]) > 1]
    only = varying[0] if len(varying) == 1 else None
    digit = only.codes if type(only) is Coded else only
    if type(digit) is not Numbers or digit.high - digit.low > size:
        codes, rows = distinct(columns, size)
        return list(zip(rows, np.bincount(codes.array).tolist(), strict=True))
    if digit.is_truth:
        counts = np.array([size - (true := np.count_nonzero(digit.array)), true])[digit.low :]
    else:
        counts = np.bincount(digit.shifted(-digit.low).array)
    used = counts.nonzero()[0]
    shown = (used + digit.low).astype(digit.array.dtype)
    examples = moved(columns, lambda array: shown if array is digit.array else array[: len(used)])
    return list(zip(rows_of(examples, len(used)), counts.take(used).tolist(), strict=True))
