"""Every roll of a deal, as a lot.

Its faces are cut in two. A roll with 3 of its 10 dice on the first half is any 3 there with any 7
on the second, and each half is listed in the same way. The halves are small, and are kept.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, product
from math import comb, prod
from operator import sub

import numpy as np

from houserule.ir.columns import Column, Numbers
from houserule.ir.columns.kinds import Array, Slots, coded, negated, width
from houserule.runtime.meter import Meter

from .crossing import Part, plainly, weight_type
from .deals import Deal

Counts = tuple[int, ...]
Faces = tuple[Counts, ...]  # their weights, so that halves which are alike are listed once


def _halves(faces: Faces) -> tuple[Faces, Faces]:
    return faces[: len(faces) // 2], faces[len(faces) // 2 :]


def _less(counts: Counts, taken: Counts) -> Counts:
    return tuple(map(sub, counts, taken))


class Rolls:
    """`sizes` are the counts of the groups as they are listed, which is as one if they are mixed.
    Codes have a row for each die, which holds the number of its face."""

    def __init__(self, deal: Deal, meter: Meter) -> None:
        self.deal, self.meter, self.kind = deal, meter, weight_type(deal.total)
        self.size, self.cells = deal.most_rolls, sum(deal.counts)
        self.code_type, self.held = width(0, len(deal.faces)), 0
        self.codes, self.weights = cache(self._codes), cache(self._weights)
        self.room, self.splits = cache(self._room), cache(self._splits)

    def parts(self, lanes: Callable[[], int]) -> Iterator[Part]:
        faces, counts = self.deal.weights, self.deal.counts
        if len(faces) == 1:
            yield from self._part([(self.codes(faces, counts), self.weights(faces, counts))])
            return
        pieces: list[tuple[Array, Array]] = []
        held = 0
        for split, shares in self._shares(faces, counts).items():
            upper, lower = self._sides(faces, self._sizes(counts), split)
            factors = self._factors(faces, counts, shares)
            row = column = 0
            while row < upper.shape[1]:
                room = max(1, lanes() - held)
                rows = slice(row, row + (1 if column else max(1, room // lower.shape[1])))
                columns = slice(column, column + room)
                codes = self._joined(upper[:, rows], lower[:, columns], self._sizes(counts), split)
                pieces.append((codes, (factors[0][rows] @ factors[1][:, columns]).ravel()))
                held += codes.shape[1]
                row, column = (
                    (rows.stop, 0) if columns.stop >= lower.shape[1] else (row, columns.stop)
                )
                if 4 * held >= 3 * lanes():
                    yield from self._part(pieces)
                    pieces, held = [], 0
        yield from self._part(pieces)

    def _part(self, pieces: Sequence[tuple[Array, Array]]) -> Iterator[Part]:
        if not pieces:
            return
        codes, weights = map(np.hstack, zip(*pieces, strict=True))
        if self.deal.is_mixed:  # not every face is on every die
            codes, weights = codes.compress(is_real := weights != 0, 1), weights[is_real]
        if len(weights):
            ends = pairwise(accumulate(self.deal.lengths, initial=0))
            yield Part([one for a, b in ends for one in self._lists(codes[a:b])], weights)

    def _lists(self, codes: Array) -> Iterator[Column]:
        faces = self.deal.faces
        dice = [Numbers(row, 0, len(faces) - 1) for row in codes]
        flags = [() not in faces or negated(die.equals(faces.index(()))) for die in dice]
        some = max(faces, key=len) or (0,) * self.deal.width
        for items in zip(*(face or some for face in faces), strict=True):
            yield Slots([plainly(coded(die, items)) for die in dice], flags)

    def _sizes(self, counts: Counts) -> Counts:
        return (sum(counts),) if self.deal.is_mixed else counts

    def _room(self, faces: Faces) -> Counts:
        """The most of each group that can show these faces."""
        columns = zip(self.deal.counts, zip(*faces, strict=True), strict=True)
        found = [min(n, sum(own)) if self.deal.is_deck else n * any(own) for n, own in columns]
        return tuple(found) if faces else (0,) * len(self.deal.counts)

    def _fits(self, faces: Faces, sizes: Counts) -> bool:
        if self.deal.is_deck:
            return sum(sizes) <= sum(own[0] for own in faces)
        return all(map(int.__le__, sizes, self._sizes(self.room(faces))))

    def _splits(self, faces: Faces, sizes: Counts) -> list[Counts]:
        """The ways to share the dice between the halves, by the sizes in the first."""
        first, second = _halves(faces)
        self.meter.spend(4 * prod(size + 1 for size in sizes))
        return [
            split
            for split in product(*(range(size + 1) for size in sizes))
            if self._fits(first, split) and self._fits(second, _less(sizes, split))
        ]

    def _shares(self, faces: Faces, counts: Counts) -> dict[Counts, list[Counts]]:
        """For each split, the counts of each group in the first half that come to it."""
        found = {split: [split] for split in self.splits(faces, self._sizes(counts))}
        if not self.deal.is_mixed:
            return found
        ends = zip(counts, *map(self.room, _halves(faces)), strict=True)
        shares: defaultdict[Counts, list[Counts]] = defaultdict(list)
        for share in product(*(range(max(0, n - b), min(n, a) + 1) for n, a, b in ends)):
            self.meter.spend(20)
            shares[sum(share),].append(share)
        return {split: shares[split] for split in found}

    def _sides(self, faces: Faces, sizes: Counts, split: Counts) -> tuple[Array, Array]:
        first, second = _halves(faces)
        return self.codes(first, split), self.codes(second, _less(sizes, split)) + len(first)

    def _joined(self, upper: Array, lower: Array, sizes: Counts, split: Counts) -> Array:
        found = np.empty((sum(sizes), upper.shape[1], lower.shape[1]), self.code_type)
        above = below = 0
        for size, own in zip(sizes, split, strict=True):
            start = above + below
            found[start : start + own] = upper[above : above + own, :, None]
            found[start + own : start + size] = lower[below : below + size - own, None, :]
            above, below = above + own, below + size - own
        return found.reshape(len(found), upper.shape[1] * lower.shape[1])

    def _codes(self, faces: Faces, sizes: Counts) -> Array:
        if len(faces) == 1 or not any(sizes):
            return np.zeros((sum(sizes), 1), self.code_type)
        pieces = []
        for split in self.splits(faces, sizes):
            upper, lower = self._sides(faces, sizes, split)
            self._hold(upper.shape[1] * lower.shape[1], 2 * sum(sizes) * self.code_type.itemsize)
            pieces.append(self._joined(upper, lower, sizes, split))
        return np.hstack(pieces)

    def _factors(self, faces: Faces, counts: Counts, shares: list[Counts]) -> tuple[Array, Array]:
        """Two matrices, whose product has the weight of each upper roll with each lower one."""
        first, second = _halves(faces)
        ways = [1 if self.deal.is_deck else prod(map(comb, counts, share)) for share in shares]
        upper = [self.weights(first, share) * own for share, own in zip(shares, ways, strict=True)]
        return np.array(upper).T, np.array([self.weights(second, _less(counts, s)) for s in shares])

    def _weights(self, faces: Faces, counts: Counts) -> Array:
        if not any(counts):
            return np.ones(1, self.kind)
        if len(faces) == 1:
            left = accumulate(counts, sub, initial=faces[0][0])
            ways = map(comb, left, counts) if self.deal.is_deck else map(pow, faces[0], counts)
            return np.array([prod(ways)], self.kind)
        pieces = []
        for split, shares in self._shares(faces, counts).items():
            upper, lower = self._sides(faces, self._sizes(counts), split)
            self._hold(size := upper.shape[1] * lower.shape[1], 60 if self.kind is object else 16)
            own = np.matmul(*self._factors(faces, counts, shares)) if shares else None
            pieces.append(np.zeros(size, self.kind) if own is None else own.ravel())
        return np.concatenate(pieces)

    def _hold(self, rolls: int, size: int) -> None:
        self.held += 300 + rolls * size
        self.meter.keep(300 + rolls * size, 30 + rolls // 64)
