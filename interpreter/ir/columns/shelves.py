"""The array forms of `load` and `store`. See `ir.shelving`.

A shelf is one array for the whole batch, with a row for each place. It is changed
in place, only in the live lanes, and never gathered: lanes find it by their numbers in the batch.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..graph import Fixed
from ..shapes import UNREACHED
from ..shelving import Shelf
from .choosing import codes_of
from .kinds import (
    Array,
    Coded,
    Column,
    Numbers,
    both,
    coded,
    column_of,
    negated,
    numbers,
    settled,
    ungapped,
    values_of,
    width,
)
from .lanes import Lanes, Numbering, form

_MOST_VALUES = 1000
_MOST_RECALLED = 32


class Crowded(Exception):
    """A shelf was given too many different values that are not numbers."""


class _Stock:
    """What is on a shelf: numbers, or once there is a `book`, the codes of any values."""

    def __init__(self, cells: int, first: Column) -> None:
        found = _plain(first)
        self.book: dict[Any, int] | None = None if found else {}
        self.values: list[Any] = []
        self.low, self.high = (found.low, found.low) if found else (0, 0)
        self.is_truth = bool(found and found.is_truth)
        self.array: Array = np.full(cells, self.low, width(self.low, self.low))
        # What the last lanes to ask have loaded since the last store, by the places' array.
        self.loaded: dict[int, tuple[Numbers, Column]] = {}
        self.asker: Numbering | None = None

    def recall(self, lanes: Lanes, place: Numbers) -> Column | None:
        known = self.loaded.get(id(place.array)) if lanes.numbering is self.asker else None
        return known and known[1]

    def note(self, lanes: Lanes, place: Numbers, held: Array) -> Column:
        if lanes.numbering is not self.asker or len(self.loaded) > _MOST_RECALLED:
            self.asker, self.loaded = lanes.numbering, {}
        self.loaded[id(place.array)] = place, (column := self._column(held))
        return column

    def _column(self, held: Array) -> Column:
        found = Numbers(held.view(bool) if self.is_truth else held, self.low, self.high)
        found.is_tight = self.book is not None  # codes keep their range, as look-ups like
        return settled(found) if self.book is None else coded(found, self.values)

    def admitted(self, value: Column, lanes: Lanes) -> Array:
        """The value as it is held."""
        found = _plain(value) if self.book is None else None
        if not found or found.is_truth != self.is_truth:
            return self._encoded(value, lanes)
        if found.low < self.low or self.high < found.high:
            found.tighten()
            self._stretch(found.low, found.high)
        return found.cast(self.array.dtype)

    def _stretch(self, low: int, high: int) -> None:
        self.low, self.high = min(low, self.low), max(high, self.high)
        self.array = self.array.astype(width(self.low, self.high), copy=False)

    def _encoded(self, value: Column, lanes: Lanes) -> Array:
        if self.book is None:
            held, codes = np.unique(self.array, return_inverse=True)
            self.values = held.astype(bool if self.is_truth else np.int64).tolist()
            self.book = {one: code for code, one in enumerate(self.values)}
            self.array, self.low, self.high, self.is_truth = codes, 0, 0, False
            self._stretch(0, len(held))
            self.high -= 1
        book, (own, values) = self.book, codes_of(value, lanes.size, lanes.index)
        known = [book.get(one, -1) for one in values]
        found = numbers(coded(own, known))
        assert found
        if found.low >= 0:
            return found.cast(self.array.dtype)
        # Only what a live lane has gets a code, or values that no trial meets would multiply.
        if np.any(is_new := both(lanes.live, negated(found.exceeds(-1)))):
            new = np.broadcast_to(own.array, lanes.size)[np.broadcast_to(is_new, lanes.size)]
            for code in np.bincount(new).nonzero()[0].tolist():
                known[code] = book.setdefault(values[code], len(book))
            if len(book) > _MOST_VALUES:
                raise Crowded
            self.values = list(book)
            self._stretch(0, len(book) - 1)
            found = numbers(coded(own, known))
            assert found
        return found.cast(self.array.dtype)


def _plain(column: Column) -> Numbers | None:
    return numbers(column) if type(column) is Numbers or ungapped(column)[1] is True else None


@form
def _load(lanes: Lanes, shelf: Fixed, at: Column) -> Column:
    stock: _Stock = lanes.batch.shelves[shelf.value]
    place = numbers(at)
    assert place
    if known := stock.recall(lanes, place := place.clipped(0, shelf.value.size - 1)):
        return known
    array, cells = _cells(stock, place, lanes)
    return stock.note(lanes, place, array.take(cells, mode="wrap"))


def _cells(stock: _Stock, place: Numbers, lanes: Lanes) -> tuple[Array, Array]:
    if place.low == place.high:
        return stock.array[place.low * lanes.batch.size :], lanes.ids
    return stock.array, lanes.numbering.cells(place, lanes.batch.size)


@form
def _store(lanes: Lanes, shelf: Fixed, at: Column, value: Column) -> Column:
    size, place, shelves = shelf.value.size, numbers(at), lanes.batch.shelves
    assert place
    lanes = lanes.where(both(place.exceeds(-1), negated(place.exceeds(size - 1))))
    if value is UNREACHED or not lanes.count:
        return UNREACHED
    if (stock := shelves.get(shelf.value)) is None:
        stock = shelves[shelf.value] = _Stock(lanes.batch.size * size, value)
    if (old := stock.recall(lanes, place := place.clipped(0, size - 1))) is value:
        return UNREACHED
    had_book, held = stock.book is not None, stock.admitted(value, lanes)
    if type(old) is Coded and had_book:  # such values, as a creature's ills, seldom change
        lanes = lanes.where(held != old.codes.array)
    if not lanes.count:
        return UNREACHED
    stock.loaded = {}
    array, cells = _cells(stock, place, lanes)
    if (live := lanes.index()) is not None:
        cells, held = cells.take(live), held.take(live) if held.ndim else held
    array[cells] = held
    return UNREACHED


@contextmanager
def rows_on(shelves: set[Shelf], lanes: Lanes) -> Iterator[dict[Shelf, list[list[Any]]]]:
    """For each shelf, the row of each of these lanes, for plain Python to change."""

    def rows(shelf: Shelf) -> list[list[Any]]:
        places: Any = (_load(lanes, Fixed(shelf), Fixed(at)) for at in range(shelf.size))
        return list(map(list, zip(*(values_of(one, lanes.size) for one in places), strict=True)))

    found = {shelf: rows(shelf) for shelf in lanes.batch.shelves if shelf in shelves}
    for shelf in shelves - found.keys():
        found[shelf] = [[None] * shelf.size for _ in range(lanes.size)]
    yield found
    for shelf, own in found.items():
        for at, values in enumerate(zip(*own, strict=True)):
            column = column_of(values)
            is_used = shelf in lanes.batch.shelves or ungapped(column)[1] is not False
            _store(lanes, Fixed(shelf), Fixed(at), column if is_used else UNREACHED)
