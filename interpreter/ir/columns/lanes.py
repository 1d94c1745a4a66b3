"""Which lanes are at work, and what each has spent of its budgets."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ...dsl.source.limits import Limits
from ...runtime.run import LONG_GAME, NEVER_ENDS, Spent
from .kinds import LARGEST, Array, Column, Mask, Numbers, both

_BUDGETS = "work", "rounds", "dice"
_MOST_CELLS = 1 << 24


class Unsure(Exception):
    """Some lane may have passed a limit, and only a careful batch can tell."""


class Batch:
    """What all the lanes of one run share. At first it adds up the most that any lane spends at
    each step, which costs nothing. One that `is_careful` keeps an account for each lane."""

    def __init__(
        self, limits: Limits, size: int, chance: Any, check: Callable[[], None], is_careful: bool
    ) -> None:
        self.limits, self.chance, self.check, self.is_careful = limits, chance, check, is_careful
        self.size, self.shelves = size, dict[Any, Any]()
        self.largest = min(LARGEST, 10 ** min(limits.digits, 20) - 1)
        self.spent: dict[str, Any] = {
            name: np.zeros(size, np.int64) if is_careful else 0 for name in _BUDGETS
        }


class Numbering:
    """The numbers that some lanes have in their batch: these ones of the `outer` lanes, or all."""

    def __init__(self, size: int, outer: Numbering | None = None, index: Array = None) -> None:
        self.size, self.outer, self.index = size, outer, index
        self._cells: list[tuple[Array, Array]] = []

    @cached_property
    def ids(self) -> Array:
        if self.outer and self.outer.outer:
            return self.outer.ids.take(self.index)
        return self.index if self.outer else np.arange(self.size)

    def cells(self, rows: Numbers, length: int) -> Array:
        """Where each lane is in its own one of some rows of the batch. The last two are kept."""
        for array, found in self._cells:
            if array is rows.array:
                return found
        found = rows.array.astype(np.intp)
        found *= length
        found += self.ids
        self._cells = [(rows.array, found), *self._cells[:1]]
        return found


class Lanes:
    """Columns here have `size` lanes, of which `count` are `live`."""

    __slots__ = ("_index", "batch", "count", "live", "numbering", "size")

    def __init__(self, batch: Batch, numbering: Numbering, live: Mask = True) -> None:
        self.batch, self.numbering = batch, numbering
        self.size = size = numbering.size
        self.count = size * live if type(live) is bool else int(np.count_nonzero(live))
        self.live: Mask = True if self.count == size else live
        self._index: Array = None

    @property
    def ids(self) -> Array:
        return self.numbering.ids

    def where(self, mask: Mask) -> Lanes:
        if mask is True:
            return self
        return Lanes(self.batch, self.numbering, both(self.live, mask))

    def index(self) -> Array:
        """The numbers of the live lanes, or None if all are."""
        if self._index is None and self.live is not True:
            self._index = self.live.nonzero()[0]
        return self._index

    def narrowed(self) -> Lanes:
        """The live lanes alone."""
        if self.live is True:
            return self
        return Lanes(self.batch, Numbering(self.count, self.numbering, self.index()))

    def widened(self, array: Array) -> Array:
        """An array of the live lanes alone, as one of all lanes."""
        if self.live is True:
            return array
        wide = np.empty(self.size, array.dtype)
        wide.fill(array[0])
        wide[self.index()] = array
        return wide

    def fits(self, slots: int) -> bool:
        """Whether lists may be held as so many slots."""
        return slots <= self.batch.limits.items and slots * max(self.size, 256) <= _MOST_CELLS

    def charge(self, budget: str, most: int, each: Callable[[], Array] | None = None) -> None:
        """Every live lane spends `most`, or what `each` gives for it."""
        batch = self.batch
        limit = getattr(batch.limits, budget)
        if not batch.is_careful:
            batch.spent[budget] += most
            if batch.spent[budget] > limit:
                raise Unsure
            return
        spent = batch.spent[budget]
        spent[self.ids] += (each() if each else most) * np.asarray(self.live, np.int64)
        if spent[worst := spent.argmax()] > limit:
            is_long = batch.spent["rounds"][worst] > LONG_GAME or budget == "rounds"
            raise Spent(budget, NEVER_ENDS if is_long else "")


# Gives a primitive's result from the lanes and its arguments, or None if they are beyond it.
Form = Callable[..., Column | None]
FORMS: dict[str, Form] = {}


def form(function: Form) -> Form:
    """The array form of the primitive that has the function's name."""
    FORMS[function.__name__.lstrip("_")] = function
    return function
