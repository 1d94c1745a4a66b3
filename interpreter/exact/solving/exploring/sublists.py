"""Tell which cases of a stage must give the same result, where a list only ever loses items.

A hand of cards or a row of tiles is always a *sublist* of the one it began as, so a *mask* of bits
can stand for it. Of [1, 2, 3, 4], the list [1, 3] is 0b0101. Then `without(tiles, shut)` clears
some bits, and the many cases that leave the same mask are worked out only once.

A *likeness* takes the cases' masks, and the codes of what else the stage reads. It gives columns
of codes in its `books`, whose rows are equal only where the results are, or None to give up. Its
`results` are those of the rows of values that these stand for.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import combinations, compress, zip_longest
from math import comb
from operator import or_
from typing import Any

import numpy as np

from houserule.exact.tables import Row
from houserule.runtime.meter import Meter, bytes_of_values

from ..graphs.numbering import Array, Codebook, Growing, RowNumbers

_LONGEST = 30
_NO_SUBLIST = -1
_TESTS_A_STEP = 8  # of masks, in the time that a sieve takes for one item
_ITEMS_A_STEP = 16  # arrays test more than these in the time that Python takes for one


class Sublists:
    """The masks of the lists in a book."""

    def __init__(self, book: Codebook, meter: Meter) -> None:
        self.book, self.meter, self.masks = book, meter, Growing()
        self.made: dict[Any, int] = {}  # from their masks, and not yet met in the book

    @cached_property
    def whole(self) -> tuple[Any, ...]:
        return max((one or () for one in self.book.values), key=len)[:_LONGEST]

    @cached_property
    def places(self) -> dict[Any, int]:
        """For each item, a mask of everywhere that the whole has it."""
        found = dict.fromkeys(self.whole, 0)
        for at, item in enumerate(self.whole):
            found[item] |= 1 << at
        return found

    @cached_property
    def book_of_masks(self) -> Codebook:
        """Each mask is its own code."""
        book = Codebook()
        book.values = range(1 << len(self.whole))  # type: ignore[assignment]
        return book

    def masks_of(self, codes: Array) -> Array | None:
        unseen = self.meter.paced(self.book.values[self.masks.size :], len(self.whole))
        self.masks.extend([self.made.pop(items, 0) or self._mask(items) for items in unseen])
        masks = self.masks.room.take(codes)
        return None if masks.min() == _NO_SUBLIST else masks

    def _mask(self, items: Sequence[Any] | None) -> int:
        places, mask, least = self.places, 0, 1
        for item in items or ():
            if not (later := places.get(item, 0) & -least):
                return _NO_SUBLIST
            bit = later & -later
            mask, least = mask + bit, bit + bit
        return mask


class Removal:
    """The likeness of `without`: what is left."""

    def __init__(self, lists: Sublists, removed: Codebook) -> None:
        self.lists, self.removed, self.books = lists, removed, [lists.book_of_masks]

    def __call__(self, masks: Array, others: list[Array]) -> list[Array] | None:
        if any(type(item) is tuple for item in self.lists.whole):
            return None  # a die that has no twin takes another's place
        (removed,), places_of = others, self.lists.places
        used = np.bincount(removed).nonzero()[0]
        rows = ([places_of.get(item, 0) for item in one] for one in self.removed.decode(used))
        places = np.zeros(used[-1] + 1, np.intp)
        for slot in zip_longest(*rows, fillvalue=0):
            self.lists.meter.spend(len(used) + len(masks) // _ITEMS_A_STEP)
            places[used] = slot
            twins = masks & places.take(removed)
            masks = masks ^ (twins & -twins)
        return [masks]

    def results(self, rows: list[Row]) -> list[Row]:
        lists, masks = self.lists, [mask for (mask,) in rows]
        bits = np.array(masks, np.intp)[:, None] >> np.arange(len(lists.whole)) & 1
        paced = lists.meter.paced(bits.tolist(), len(lists.whole))
        found = [tuple(compress(lists.whole, is_left)) for is_left in paced]
        lists.made.update(zip(found, masks, strict=True))
        return list(zip(found, strict=True))


class Passing:
    """The likeness of a sieve through a list, or through its choices of `size` items. What passes
    from a sublist is what passes from the whole and lies within its mask. So all that matters of
    the mask is the part that those cover.

    `sift` takes the whole, a mask for each of its items or choices, and the `others`. It gives the
    masks of those that pass, and each list that the sieve makes of them."""

    def __init__(
        self, lists: Sublists, size: int, others: list[Codebook], sift: Callable[..., Any]
    ) -> None:
        self.lists, self.size, self.sift = lists, size, sift
        self.others, self.meter, outcomes = RowNumbers(others), lists.meter, Codebook()
        self.books = [outcomes, lists.book_of_masks]
        self.sifted, self.covered, self.counts = outcomes.values, Growing(), Growing()

    @cached_property
    def _every_mask(self) -> tuple[int, ...]:
        bits = [1 << at for at in range(len(self.lists.whole))]
        return tuple(map(sum, combinations(bits, self.size)))

    def __call__(self, masks: Array, others: list[Array]) -> list[Array] | None:
        whole, numbers = self.lists.whole, self.others.number(others, len(masks))[0]
        items = np.array([comb(length, self.size) for length in range(len(whole) + 1)], np.int64)
        plain_work = items.take(np.bitwise_count(masks)).sum()
        unseen = self.others.size - len(self.sifted)
        if unseen * items[-1] > plain_work or items[-1] > self.meter.limits.items:
            return None
        for row in self.others.rows(len(self.sifted)):
            self.sifted.append(found := self.sift(whole, self._every_mask, *row))
            self.meter.keep(bytes_of_values(found), 0)
            self.covered.extend([reduce(or_, found[0], 0)])
            self.counts.extend([len(found[0])])
        if self.counts.room.take(numbers).sum() > _TESTS_A_STEP * (plain_work + len(masks)):
            return None
        return [numbers, masks & self.covered.room.take(numbers)]

    def results(self, rows: list[Row]) -> list[list[Any]]:
        found = []
        for (passed, *made), mask in rows:
            self.meter.spend(4 + len(passed) // 2)
            is_within = [one & mask == one for one in passed]
            found.append([tuple(compress(items, is_within)) for items in made])
        return found
