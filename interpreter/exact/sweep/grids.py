"""Hands from a deck that has each rank in each suit, where only the sizes of sets are read.

Which suit or rank is which then plays no part. A hand comes down to two *patterns*, such as 3, 1, 1
by suit and 2, 2, 1 by rank, and there are few pairs of those. No card need be placed.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product
from math import comb, prod
from operator import add

from houserule.runtime.meter import Meter
from houserule.runtime.primitives import set_of

from ..tables import Row, Weights, merged
from .face_order import FaceOrder
from .terms import Term

_MOST_WAYS_A_RANK = 300


def by_patterns(layout: FaceOrder, start: Row, cards: int) -> Weights | None:
    """The weight of each row that `start` comes to, or None if it does not read such a hand."""
    terms, sets = layout.terms, layout.sized_sets
    if len(sets) != 2:
        return None
    views = [(one, terms.rows(one.args[0].args[1])) for one in sets]
    deck = layout.sorts[0][0]
    if any(face not in rows for _, rows in views for face in deck):
        return None
    names = {one: list(terms.items(one.args[0])) for one in sets}
    by_suit, by_rank = sorted(sets, key=lambda one: len(names[one]))
    suits, ranks = len(names[by_suit]), len(names[by_rank])
    grid = merged((tuple(rows[f] for _, rows in views), weight) for f, weight in deck.items())
    copies, *uneven = set(grid.values())
    if uneven or len(grid) != suits * ranks or (copies + 1) ** suits > _MOST_WAYS_A_RANK:
        return None

    def read(row: Row, term: Term, pattern: Row) -> Row:
        found = [set_of(name, n) for name, n in zip(names[term], pattern, strict=False) if n]
        return tuple(map(terms.substitution(term, tuple(found)), row))

    # Rank patterns that the formula cannot tell apart are joined before the suits are read.
    with_ranks = cache(lambda pattern: read(start, by_rank, pattern))
    halves = merged(
        ((with_ranks(of_ranks), of_suits), ways)
        for of_ranks, of_suits, ways in _patterns(ranks, suits, copies, cards, terms.meter)
    )
    rows = merged((read(row, by_suit, pattern), ways) for (row, pattern), ways in halves.items())
    return None if any(Term in map(type, row) for row in rows) else rows


def _patterns(
    ranks: int, suits: int, copies: int, cards: int, meter: Meter
) -> Iterator[tuple[Row, Row, int]]:
    """Each pattern by rank and by suit, with its hands. Ranks are added from the largest set."""
    takings: list[list[tuple[Row, int]]] = [[] for _ in range(suits * copies + 1)]
    for taken in product(range(copies + 1), repeat=suits):
        takings[sum(taken)].append((taken, prod(comb(copies, count) for count in taken)))

    @cache
    def grown(held: Row, size: int) -> Weights:
        meter.keep(300 + 150 * len(takings[size]), 4 * len(takings[size]))
        return merged((tuple(sorted(map(add, held, one))), ways) for one, ways in takings[size])

    unfinished: list[tuple[Row, Weights, int]] = [((), {(0,) * suits: 1}, 1)]
    while unfinished:
        pattern, hands, namings = unfinished.pop()
        left, free = cards - sum(pattern), ranks - len(pattern)
        if not left:
            yield from ((pattern, held, ways * namings) for held, ways in hands.items())
        for size in range(min(left, pattern[-1] if pattern else suits * copies), 0, -1):
            if size * free < left:
                break
            meter.spend(2 * len(hands) * len(takings[size]))
            larger = merged(
                (after, ways * more)
                for held, ways in hands.items()
                for after, more in grown(held, size).items()
            )
            named = namings * free // (pattern.count(size) + 1)
            unfinished.append(((*pattern, size), larger, named))
