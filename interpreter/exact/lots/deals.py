"""What there is to list of one pool, or of the hands from one deck."""

from __future__ import annotations

from itertools import accumulate
from math import comb, prod
from operator import sub
from typing import NamedTuple

from ..tables import Row


class Deal(NamedTuple):
    """Some *groups* of like dice or cards, with so many `counts`. Each of the `faces` is a die's
    item in each of `width` lists, or () where it is dropped. It has `weights`, one for each group.

    The groups of a mixed pool are listed as one, without regard to which die shows what. Others
    stay apart, so a list in order is groups of one. `lengths` cuts all that into pools or hands."""

    faces: tuple[Row, ...]
    weights: tuple[tuple[int, ...], ...]
    counts: tuple[int, ...]
    lengths: tuple[int, ...]
    width: int
    is_deck: bool
    is_mixed: bool

    @property
    def total(self) -> int:
        """The weight of all its rolls."""
        sums = [sum(own) for own in zip(*self.weights, strict=True)]
        if self.is_deck:
            return prod(map(comb, accumulate(self.counts, sub, initial=sums[0]), self.counts))
        return prod(map(pow, sums, self.counts))

    @property
    def most_rolls(self) -> int:
        if self.is_deck:
            caps = [own[0] for own in self.weights]
            return prod(_multisets(caps, count) for count in self.counts)
        columns = zip(self.counts, zip(*self.weights, strict=True), strict=True)
        apart = prod(comb(n + sum(map(bool, own)) - 1, n) for n, own in columns)
        if not self.is_mixed:
            return apart
        caps = [sum(n for n, w in zip(self.counts, own, strict=True) if w) for own in self.weights]
        return min(apart, _multisets(caps, sum(self.counts)))


def _multisets(caps: list[int], size: int) -> int:
    ways = [1] + [0] * size
    for cap in caps:
        sums = [0, *accumulate(ways)]
        ways = [sums[n + 1] - sums[max(0, n - cap)] for n in range(size + 1)]
    return ways[size]
