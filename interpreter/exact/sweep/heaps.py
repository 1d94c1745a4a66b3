"""The dice that the general sweep has still to place, and the ways in which they can show a face.

A *heap* is the dice of one list, which may be of several *sorts*, as in `3d6 + 2d8`. The formula
only hears how many of a heap show each face. How many of each sort are left is a *code*, a number
with a digit for each. A d8 that shows no 7 or 8 is a d6, so sorts that have become alike share one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from math import comb, gcd, prod
from typing import Any, NamedTuple

from ..tables import Weights, merged

# How many dice show the face, the code of the others, and the ways for that to happen.
Way = tuple[int, int, int]


class Heap(NamedTuple):
    """`counts` has the dice of each sort, for each case. It is None if the formula works them out.
    A deck is one sort, whose weights are its copies of each card."""

    sorts: list[Weights]
    counts: list[tuple[int, ...]] | None
    is_deck: bool = False
    is_dealt_next: bool = False  # from what the heap before it leaves of a deck

    @property
    def faces(self) -> dict[Any, None]:
        return {face: None for sort in self.sorts for face in sort}


def rolls_of(heaps: Sequence[Heap], counts: Sequence[Sequence[int]]) -> int:
    """The weight of all that so many dice of each heap can show."""
    total, dealt = 1, 0
    for heap, own in zip(heaps, counts, strict=True):
        weights = [sum(sort.values()) for sort in heap.sorts]
        if heap.is_deck:
            dealt *= heap.is_dealt_next
            total *= comb(max(0, weights[0] - dealt), own[0])
            dealt += own[0]
        else:
            total *= prod(map(pow, weights, own))
    return total


class Stock:
    """What is left of a heap of at most so many dice. `charge` hears of each list of ways."""

    def __init__(
        self, sorts: Sequence[Weights], is_deck: bool, most: int, charge: Callable[[int], None]
    ) -> None:
        self.sorts, self.is_deck, self.base = list(map(dict, sorts)), is_deck, most + 1
        self.codes, self.charge = self.base ** len(sorts), charge
        self.step: list[tuple[int, int, int, int]] = []
        self.ways = cache(self._ways)

    @property
    def faces(self) -> frozenset[Any]:
        return frozenset().union(*self.sorts)

    def code(self, counts: Sequence[int]) -> int:
        return int(sum(count * self.base**at for at, count in enumerate(counts)))

    def count(self, code: int) -> int:
        return code % self.base + self.count(code // self.base) if code else 0

    def take(self, face: Any) -> None:
        """Go on to this face. A sort's `step` is the face's weight, the most dice that can miss
        it, the factor that its other faces share, and the digit to which those dice go."""
        step, places = [], dict[Any, int]()
        for sort in self.sorts:
            weight, common = sort.pop(face, 0), 1 if self.is_deck else gcd(*sort.values()) or 1
            for other in sort if common > 1 else ():
                sort[other] //= common
            room = sum(sort.values()) if self.is_deck else self.base * bool(sort)
            key = len(self.sorts) > 1 and frozenset(sort.items())
            place = places.setdefault(key, len(places))
            step.append((weight, min(room, self.base), common, place))
        self.sorts = list({own[3]: s for own, s in zip(step, self.sorts, strict=True)}.values())
        self.weights = [sum(sort.values()) for sort in self.sorts]
        if step != self.step:  # One face of a fair die is like the next.
            self.step = step
            self.ways.cache_clear()

    def _ways(self, code: int, taken: int) -> list[Way]:
        """In order of the dice that show the face. Other hands have `taken` of its cards."""
        found: list[Way] = []
        for weight, room, common, place in self.step:
            code, dice = divmod(code, self.base)
            self.charge(max(1, len(found)) * (dice + 1 if weight else 1))
            own, ways, unit = [], 1, self.base**place
            for count in range(dice + 1):
                if dice - count <= room:
                    own.append((count, (dice - count) * unit, ways * common ** (dice - count)))
                factor = weight - taken - count if self.is_deck else (dice - count) * weight
                if (ways := ways * factor // (count + 1)) <= 0:
                    break
            if not own:
                return []
            if found:
                both = merged(((c + d, k + m), v * w) for c, k, v in found for d, m, w in own)
                own = sorted([(count, left, ways) for (count, left), ways in both.items()])
            found = own
        return found

    def anywhere(self, code: int) -> int:
        """The weight of these dice on all of the faces that are left."""
        if self.is_deck:
            return comb(self.weights[0], code)
        total = 1
        for weight in self.weights:
            code, dice = divmod(code, self.base)
            total *= weight**dice
        return total
