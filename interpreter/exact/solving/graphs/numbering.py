"""Number values, and rows of such numbers, so that arrays can stand for many situations at once."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # NumPy's own types lose track of arrays at almost every operation

MOST_AT_ONCE = 1 << 15  # rows in a batch: more would not stay in the processor's cache
_COUNTING = np.arange(2 * MOST_AT_ONCE)
_MOST_DIRECT_BITS = 22
_MOST_BITS = 62
WHOLE = {int, bool}
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def spans(starts: Array, sizes: Array) -> Array:
    """The ranges that start here and are this long, end to end."""
    found = (starts - np.add.accumulate(sizes, dtype=np.intp) + sizes).repeat(sizes)
    found += _COUNTING[: len(found)] if len(found) <= len(_COUNTING) else np.arange(len(found))
    return found


def firsts(sizes: Array) -> Array:
    """Where each starts if they are put end to end, and where the last one ends."""
    first = np.zeros(len(sizes) + 1, np.intp)
    first[1:] = sizes
    return first.cumsum(out=first)


def parts(first: Array, most: int = MOST_AT_ONCE) -> list[tuple[slice, slice]]:
    """Given the `firsts` of some nodes' edges: runs of nodes with about the `most` edges, and
    those edges."""
    cuts = [0, len(first) - 1]
    if first[-1] > most:
        cuts += first.searchsorted(range(most, first[-1], most)).tolist()
    runs = itertools.pairwise(sorted(set(cuts)))
    return [(slice(low, high), slice(first.item(low), first.item(high))) for low, high in runs]


def narrowest(most: int) -> Any:
    """A type for codes up to this one."""
    return np.uint8 if most < 1 << 8 else np.uint16 if most < 1 << 16 else np.int32


class Growing:
    """An array that is added to. What it is lengthened by is 0."""

    def __init__(self, type: Any = np.intp) -> None:
        self.room, self.size = np.zeros(16, type), 0

    @property
    def array(self) -> Array:
        return self.room[: self.size]

    def extend(self, more: Any) -> None:
        start = self.size
        self.lengthen(len(more))
        self.room[start : self.size] = more

    def lengthen(self, count: int) -> None:
        if self.size + count > len(self.room):
            self._move(2 * (self.size + count), self.room.dtype)
        self.size += count

    def widen(self, most: int) -> None:
        """Make sure that it can hold such a number."""
        if most >> 8 * self.room.itemsize:
            self._move(len(self.room), narrowest(most))

    def _move(self, length: int, type: Any) -> None:
        room = np.zeros(length, type)
        room[: self.size] = self.array
        self.room = room


class Codebook:
    """Gives each value that a temporary takes a *code*, counting from 0.

    It is *literal* until it meets anything but a whole number from 0 to below `most_literal`. So
    long, each is its own code, and `values` has all the smaller ones too, whether met or not."""

    def __init__(self, most_literal: int = 0) -> None:
        self.codes: dict[Any, int] = defaultdict(itertools.count().__next__)
        self.values: list[Any] = []
        self.most_literal, self.is_literal, self.has_truths = most_literal, most_literal > 0, False

    def encode(self, values: Iterable[Any]) -> list[int]:
        if self.is_literal:
            if not (kinds := set(map(type, values := list(values)))):
                return []
            if kinds <= WHOLE and min(values) >= 0 and self.reaches(max(values), int not in kinds):
                return list(map(int, values))
            self.is_literal = False
            so_far = {value: code for code, value in enumerate(self.values)}
            self.codes = defaultdict(itertools.count(len(so_far)).__next__, so_far)
        codes, before = self.codes, len(self.codes)
        found = list(map(codes.__getitem__, values))
        self.values += reversed(list(itertools.islice(reversed(codes), len(codes) - before)))
        return found

    def reaches(self, most: int, are_truths: bool) -> bool:
        """Whether the numbers up to this one are their own codes. They become so if they can."""
        if not (self.is_literal and most < self.most_literal):
            return False
        if most >= len(self.values):
            self.has_truths = are_truths and (self.has_truths or not self.values)
            more = range(len(self.values), most + 1)
            self.values += map(bool, more) if self.has_truths else more
        return True

    def admits(self, numbers: Array) -> bool:
        """The same, for an array of truth values or of `intp`."""
        if numbers.dtype == bool:
            return self.reaches(1, True)
        unsigned = numbers.view(np.uintp)  # in which a negative number is too large
        return self.reaches(unsigned.item(unsigned.argmax()), False)

    def literally(self, codes: Array) -> Array:
        """The values of a literal book."""
        return codes.astype(bool if self.has_truths else np.intp, copy=False)

    def decode(self, codes: Array) -> list[Any]:
        return list(map(self.values.__getitem__, codes.tolist()))


class RowNumbers:
    """Numbers rows of codes, from 0. A row is packed into one key, which is its place in `slots`
    while keys are short, and is hashed to a place once they are long. A column that follows from
    the others need not be `keyed`."""

    def __init__(self, books: Sequence[Codebook], keyed: Sequence[bool] = ()) -> None:
        self.books, self.size = books, 0
        pairs = zip(books, keyed or [True] * len(books), strict=True)
        self.keyed = [book.values if is_keyed else () for book, is_keyed in pairs]
        self.columns = [Growing(np.uint8) for _ in books]
        self.widths = [0] * len(books)
        self.slots: Array = np.zeros(1, np.int32)  # each holds a row's number plus 1
        self.keys = Growing(np.int64)
        self.wide: dict[tuple[int, ...], int] = {}  # for rows that no key can hold

    def number(self, columns: Sequence[Array], count: int) -> tuple[Array, Array]:
        """Each row's number, and the place of one row for each number that is new."""
        widths = [(len(values) - 1).bit_length() if values else 0 for values in self.keyed]
        if sum(widths) > _MOST_BITS:
            numbers, new = self._one_by_one(columns)
        else:
            is_hashed = sum(widths) > _MOST_DIRECT_BITS
            if widths != self.widths or (is_hashed and 2 * self.size + count >= len(self.slots)):
                self._lay_out(widths, count)
            keys = self._packed(columns, count)
            numbers, new = self._probe(keys) if is_hashed else self._look_up(keys)
        if len(new):
            for kept, book, column in zip(self.columns, self.books, columns, strict=True):
                kept.widen(len(book.values))
                kept.extend(column.take(new))
        return numbers, new

    @property
    def bytes_a_row(self) -> int:
        return sum(column.room.itemsize for column in self.columns)

    def rows(self, first: int = 0) -> list[tuple[Any, ...]]:
        """The values of the rows from this number on."""
        pairs = zip(self.books, self.columns, strict=True)
        values = [book.decode(column.array[first:]) for book, column in pairs]
        return list(zip(*values, strict=True)) if values else [()] * (self.size - first)

    def _packed(self, columns: Sequence[Array], count: int) -> Array:
        parts = [pair for pair in zip(columns, self.widths, strict=True) if pair[1]]
        if not parts:
            return np.zeros(count, np.int64)
        keys = parts[0][0].astype(np.int64, copy=False)
        for column, width in parts[1:]:
            keys = keys << width
            keys |= column
        return keys

    def _lay_out(self, widths: list[int], count: int) -> None:
        self.widths = widths
        keys = self._packed([column.array for column in self.columns], self.size)
        if sum(widths) <= _MOST_DIRECT_BITS:
            self.slots = np.zeros(1 << sum(widths), np.int32)
            self.slots[keys] = np.arange(1, self.size + 1)
            return
        self.slots = np.zeros(2 << (2 * self.size + count).bit_length(), np.int32)
        self.keys = Growing(np.int64)
        self.keys.extend(np.concatenate([[-1], keys]))
        numbers, places = np.arange(1, self.size + 1), self._hashed(keys)
        while len(numbers):
            is_free = self.slots[places] == 0
            self.slots[places[is_free]] = numbers[is_free]
            left = self.slots[places] != numbers
            numbers, places = numbers[left], (places[left] + 1) & (len(self.slots) - 1)

    def _hashed(self, keys: Array) -> Array:
        shift = np.uint64(65 - len(self.slots).bit_length())
        return ((keys.view(np.uint64) * _SCATTER) >> shift).astype(np.intp)

    def _claim(self, places: Array, found: Array) -> Array:
        """Give each empty slot among these to one of its rows, and say which rows those are."""
        rows = (found == 0).nonzero()[0]
        if len(rows):
            slots, empty, marks = self.slots, places.take(rows), rows.astype(np.int32)
            slots[empty] = marks  # one mark stays for each
            new = rows.take((slots.take(empty) == marks).nonzero()[0])
            start, self.size = self.size + 1, self.size + len(new)
            slots[places.take(new)] = np.arange(start, self.size + 1, dtype=np.int32)
            slots.take(places, out=found, mode="clip")
            return new
        return rows

    def _look_up(self, keys: Array) -> tuple[Array, Array]:
        found = self.slots.take(places := keys.astype(np.intp, copy=False))
        new = self._claim(places, found)
        return np.subtract(found, 1, dtype=np.intp), new

    def _probe(self, keys: Array) -> tuple[Array, Array]:
        numbers, new = np.empty(len(keys), np.intp), []
        rows, places = np.arange(len(keys)), self._hashed(keys)
        while len(rows):
            found = self.slots.take(places)
            claimed = self._claim(places, found)
            self.keys.extend(keys[claimed])
            new.append(rows[claimed])
            numbers[rows] = found - 1
            left = (self.keys.room.take(found) != keys).nonzero()[0]
            rows, keys, places = rows[left], keys[left], (places[left] + 1) & (len(self.slots) - 1)
        return numbers, np.concatenate(new)

    def _one_by_one(self, columns: Sequence[Array]) -> tuple[Array, Array]:
        wide, before = self.wide, self.size
        if not wide:
            old = zip(*(column.array.tolist() for column in self.columns), strict=True)
            wide.update((row, number) for number, row in enumerate(old))
        rows = zip(*(column.tolist() for column in columns), strict=True)
        numbers = np.array([wide.setdefault(row, len(wide)) for row in rows])
        self.size = len(wide)
        distinct, places = np.unique(numbers, return_index=True)
        return numbers, places[distinct >= before]
