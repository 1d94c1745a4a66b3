"""Hands from a deck that has each rank in each suit, where ranks and suits are read apart.

Which suit is which then plays no part in the deal. It is enough to follow a hand's *pattern*, such
as 3, 1, 1 by suit. If only the sizes of sets are read, so are the ranks, such as 2, 2, 1.
There are few pairs of those, and no card need be placed.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod
from operator import add
from typing import Any

from houserule.runtime.meter import Meter
from houserule.runtime.primitives import set_of

from ..tables import Row, Weights, merged
from .face_order import FaceOrder
from .terms import Term

_MOST_WAYS_A_RANK = 300
_MOST_HANDS_BY_SUIT = 2_000
FEWEST_CARDS = 24  # kinds of them, below which they are as quickly placed one by one


@cache
def _takings(suits: int, copies: int) -> list[list[tuple[Row, int]]]:
    """For each number of cards of one rank: how many come from each suit, and in how many ways."""
    found: list[list[tuple[Row, int]]] = [[] for _ in range(suits * copies + 1)]
    for taken in product(range(copies + 1), repeat=suits):
        found[sum(taken)].append((taken, prod(comb(copies, count) for count in taken)))
    return found


def _grown(meter: Meter, copies: int, held: Row, size: int) -> Weights:
    """The patterns by suit after so many cards of one more rank."""
    takings = _takings(len(held), copies)[size]
    meter.keep(300 + 150 * len(takings), 4 * len(takings))
    return merged((tuple(sorted(map(add, held, one))), ways) for one, ways in takings)


class Grid:
    """A face stands for each of the `suits`, and for each of the `ranks`, which tells its cards.
    The lists that are `by_suit` read no rank, and the others no suit. `jokers` are the ranks that
    have a suit of their own. A pattern leaves those out, and is followed by their number."""

    def __init__(
        self, meter: Meter, cards: int, by_suit: list[Term], suits: Row, ranks: Weights, jokers: Row
    ) -> None:
        self.cards, self.by_suit, self.suits = cards, by_suit, suits
        self.ranks, self.jokers = ranks, jokers
        self.arrangements = factorial(len(suits))
        self.empty = (0,) * len(suits), 0
        self._grown = cache(partial(_grown, meter))

    def grown(self, rank: Any, size: int, room: int, held: Row) -> Weights | None:
        """None unless the hand can take these, and be filled from the `room` cards after them."""
        pattern, jokers = held
        if not 0 <= self.cards - sum(pattern) - jokers - size <= room:
            return None
        if rank in self.jokers:
            return {(pattern, jokers + size): comb(self.ranks[rank], size)}
        larger = self._grown(self.ranks[rank] // len(self.suits), pattern, size)
        return {(after, jokers): ways for after, ways in larger.items()}

    def hands(self) -> Iterator[tuple[Row, Callable[[Row], Weights | None]]]:
        """The suits of each hand, and its share of a pattern's `arrangements`."""
        for jokers in range(1 + min(self.cards, sum(map(self.ranks.__getitem__, self.jokers)))):
            for hand in combinations_with_replacement(self.suits, self.cards - jokers):
                pattern = tuple(sorted(map(hand.count, self.suits)))
                share = prod(map(factorial, Counter(pattern).values()))
                yield hand + self.jokers[:1] * jokers, {(pattern, jokers): {0: share}}.get


def grid_of(layout: FaceOrder, cards: int) -> Grid | None:
    """How the formula's readings split a deck into ranks and suits, if they do."""
    terms, lists, deck = layout.terms, layout.hand_lists, layout.sorts[0][0]
    if len(deck) < FEWEST_CARDS or any(one.op != "each" or one.args[1].sources for one in lists):
        return None
    faces = [face for _, face in layout.faces]
    tables = {one: terms.rows(one.args[1]) for one in lists}

    def kinds(some: Iterable[Term]) -> dict[Any, Row]:
        return dict(
            zip(
                faces, zip(*(map(tables[one].get, faces) for one in some), strict=True), strict=True
            )
        )

    for by_suit in _tied_together({one: list(map(tables[one].get, faces)) for one in lists}):
        if len(by_suit) == len(lists):
            break
        suit_of, rank_of = kinds(by_suit), kinds(one for one in lists if one not in by_suit)
        rows: defaultdict[Row, Counter[Row]] = defaultdict(Counter)
        for face in faces:
            rows[rank_of[face]][suit_of[face]] += deck[face]
        suits, named = max(rows.values(), key=len), {rank: f for f, rank in rank_of.items()}
        jokers = {rank: row for rank, row in rows.items() if row.keys() != suits.keys()}
        own = {suit for row in jokers.values() for suit in row}
        copies = [set(row.values()) for rank, row in rows.items() if rank not in jokers]
        if len(own) > 1 or not own.isdisjoint(suits) or any(len(alike) > 1 for alike in copies):
            continue
        hands = comb(cards + len(suits) - 1, cards) * (1 + sum(map(Counter.total, jokers.values())))
        if 1 < len(suits) < len(rows) and hands <= _MOST_HANDS_BY_SUIT:
            if (max(map(max, copies)) + 1) ** len(suits) <= _MOST_WAYS_A_RANK:
                some = {suit: face for face, suit in suit_of.items() if suit in suits}
                ranks = {named[rank]: row.total() for rank, row in rows.items()}
                loose = tuple(map(named.get, jokers))
                return Grid(terms.meter, cards, by_suit, tuple(some.values()), ranks, loose)
    return None


def _tied_together(views: dict[Term, list[Any]]) -> Iterator[list[Term]]:
    """Groups of readings that tell something of each other. A card that one of them singles out
    may be a joker, and is left aside."""
    counted = [(view, Counter(view)) for view in views.values()]
    odd = {at for view, counts in counted for at, value in enumerate(view) if counts[value] == 1}
    views = {one: [v for at, v in enumerate(view) if at not in odd] for one, view in views.items()}

    def are_tied(ours: list[Any], theirs: list[Any]) -> bool:
        return len(set(zip(ours, theirs, strict=True))) < len(set(ours)) * len(set(theirs))

    left = list(views)
    while left:
        group = [left.pop()]
        for one in group:
            group += [other for other in left if are_tied(views[one], views[other])]
            left = [other for other in left if other not in group]
        yield group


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
    grown = cache(partial(_grown, meter, copies))
    unfinished: list[tuple[Row, Weights, int]] = [((), {(0,) * suits: 1}, 1)]
    while unfinished:
        pattern, hands, namings = unfinished.pop()
        left, free = cards - sum(pattern), ranks - len(pattern)
        if not left:
            yield from ((pattern, held, ways * namings) for held, ways in hands.items())
        for size in range(min(left, pattern[-1] if pattern else suits * copies), 0, -1):
            if size * free < left:
                break
            meter.spend(2 * len(hands) * len(_takings(suits, copies)[size]))
            larger = merged(
                (after, ways * more)
                for held, ways in hands.items()
                for after, more in grown(held, size).items()
            )
            named = namings * free // (pattern.count(size) + 1)
            unfinished.append(((*pattern, size), larger, named))
