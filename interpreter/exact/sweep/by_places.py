"""Sweep lists whose order is read, from their first item to their last.

For the longest streak in twenty rolls, a state is the best streak so far and the one that is going
on. A cell's key tells what has been dealt from the decks, with a digit for each kind of card. It is
forgotten as soon as the state reads no more cards.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import perm
from typing import Any

from ..tables import WeightTable
from .residuals import Layer, Sweep
from .terms import Term


class ByPlaces(Sweep):
    """Each heap is so many dice of one sort, or so many cards."""

    is_in_order = True

    def _prepare(self) -> int:
        self.counts = [count for (count,) in self.starts[0].counts]
        self.layout.count, self.length = 1, sum(self.counts)
        self.cards = sum(2 << at for at, heap in enumerate(self.heaps) if heap.is_deck)
        # For each face of each heap: its weight, and the unit and the base of its digit.
        self.digits: list[list[tuple[int, int, int]]] = []
        total, unit, dealt = 1, 1, 0
        for heap, (die,), count in zip(self.heaps, self.layout.sorts, self.counts, strict=True):
            if heap.is_dealt_next:
                self.digits.append(self.digits[-1])
            else:
                self.digits.append([])
                for weight in die.values():
                    self.digits[-1].append((weight, unit, base := 1 + weight * heap.is_deck))
                    unit, dealt = unit * base, 0
            total *= (perm if heap.is_deck else pow)(sum(die.values()) - dealt, count)
            dealt += count * heap.is_deck
        return total

    def _steps(self) -> Iterator[WeightTable | None]:
        terms, dice = self.terms, list(self.starts[0].dice)
        layer = self._first_layer((start.row, 0, self.total) for start in self.starts)
        for place in range(max(self.counts)):
            for at, count in enumerate(self.counts):
                if place < count:
                    faces, left = frozenset(self.layout.sorts[at][0]), count - place - 1
                    old, dice[at] = dice[at], terms.dice(at, faces, left, left)
                    following: Layer = {}
                    yield from self._dealt(layer, following, old, dice[at])
                    layer = self._done(following, dice)
        yield self._finished(layer)

    def _dealt(self, layer: Layer, following: Layer, old: Term, rest: Any) -> Iterator[None]:
        """One more item of a list. A card that a state does not read stays in its deck, which
        changes no chance."""
        terms, at = self.terms, old.args[0]
        die, digits, is_deck = self.layout.sorts[at][0], self.digits[at], self.heaps[at].is_deck
        puts = [terms.substitution(old, terms.ahead(True, face, rest)) for face in die]
        paths = []
        for state, cells in layer.items():
            is_read = any(type(one) is Term and one.sources & old.sources for one in state)
            paths.append(
                (state, cells, [self._moved(put, self.cards, state) for put in puts * is_read])
            )
            yield None
        least = min([0, *(gain for *_, path in paths for _, gain, _ in path)])
        for state, cells, path in paths:
            for key, held in cells.items():
                moves = [(state, 0, key, held)]
                if path:
                    left = [copies - key // unit % base for copies, unit, base in digits]
                    share = held // sum(left)
                    moves = [
                        (after, gain, is_open and key + unit * is_deck, share * ways)
                        for (after, gain, is_open), ways, (_, unit, _) in zip(
                            path, left, digits, strict=True
                        )
                        if ways
                    ]
                for after, gain, dealt, weight in moves:
                    into = following.setdefault(after, {})
                    into[dealt] = into.get(dealt, 0) + (weight << (gain - least) * 8 * self.size)
                self._worked(4 * len(moves), held.bit_length() >> 3, following)
            yield None
        self._tidy(following, least)
