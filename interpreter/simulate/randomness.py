"""Where a batch's random numbers come from. Nothing else in a batch makes any."""

from __future__ import annotations

from random import Random

import numpy as np

from ..ir.columns.kinds import Array

LARGEST_BOUND = 1 << 30
_LARGEST_PAIR = 1600
_MOST_AHEAD, _MOST_BOUNDS = 1 << 17, 16


class Randomness:
    """`random` is for the lanes that are played one by one. All else is made of `words`."""

    def __init__(self, seed: str) -> None:
        generator = Random(seed)
        self._raw = np.random.SFC64(generator.getrandbits(128)).random_raw
        self.random = generator.random
        self._spare: dict[int, Array] = {}

    def words(self, size: int, octets: int) -> Array:
        """Numbers of so many random bytes each."""
        raw = self._raw(-(size * octets // -8)).astype("<u8", copy=False)
        return raw.view(f"<u{octets}")[:size]

    def fractions(self, size: int) -> Array:
        return (self.words(size, 8) >> 11) * 2.0**-53

    def below(self, bound: int, size: int) -> Array:
        """Fair numbers from 0. Some are made ahead, as a few take nearly as long as thousands."""
        if bound == 1:
            return np.zeros(size, np.int8)
        spare = self._spare.pop(bound, ())
        if len(spare) < max(1, size):
            spare = self._fresh(bound, size * min(16, 1 + _MOST_AHEAD // (size + 1)))
        if len(self._spare) < _MOST_BOUNDS and len(spare) > size + 1:
            self._spare[bound] = spare[size:]
        return spare[:size]

    def _fresh(self, bound: int, size: int) -> Array:
        """A small die is a digit of a larger one, since a word is dearer than a division."""
        if (pair := bound * bound) > _LARGEST_PAIR:
            return self._by_words(bound, size)
        both = self._by_words(pair, (size + 1) // 2)
        first = both // bound
        both -= first * bound
        return np.concatenate((first, both), dtype=np.int8, casting="unsafe")

    def _by_words(self, bound: int, size: int) -> Array:
        """A word past the last whole multiple of the bound is drawn again."""
        octets = 1 if bound < 256 and 256 % bound <= 6 else 2 if bound <= _LARGEST_PAIR else 4
        found = self.words(size, octets) // ((1 << 8 * octets) // bound)
        if bound & bound - 1 and len(unfair := (found >= bound).nonzero()[0]):
            found[unfair] = self._by_words(bound, len(unfair))
        return found

    def below_each(self, bounds: Array, most: int) -> Array:
        """Likewise, with a bound for each lane, by Lemire's method."""
        octets = 2 if most <= 1 << 10 else 4
        product = self.words(len(bounds), octets) * bounds.astype(f"u{2 * octets}")
        found, rest = product >> 8 * octets, product.astype(f"u{octets}")
        suspect = (rest < most).nonzero()[0]
        if len(unfair := suspect[rest[suspect] < (1 << 8 * octets) % bounds[suspect].astype("i8")]):
            found[unfair] = self.below_each(bounds[unfair], most)
        return found
