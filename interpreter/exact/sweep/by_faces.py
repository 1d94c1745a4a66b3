"""Sweep lists whose order is not read, by deciding how many of their dice show each face in turn.

A cell's key tells how many dice are left in every heap. The terms do not know that, so the work on
a state's terms is done once for all of its cells.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from functools import cache, partial
from itertools import accumulate, islice, pairwise
from math import lcm
from operator import mul
from typing import Any

from ..tables import Row, WeightTable, add_into
from .grids import Grid, by_patterns, grid_of
from .guesses import RULED_OUT
from .heaps import Stock
from .residuals import Layer, Start, Sweep
from .terms import Term

# For each count of the dice on a face: the cells that it leads to, its gain, and if more dice
# matter. The last stands for any higher count too.
Path = list[tuple[dict[int, int], int, int]]
Move = tuple[int, int, int]  # a place on a path, what it adds to a cell's key, and the ways to it

_BATCH = 50
_MANY_STATES = 1_000
_WORTHWHILE = 0.85
# At a place on a path, more dice matter, or they do not, or it is just as the place before.
_OPEN, _ENDS, _ENDS_ALIKE = range(3)


class ByFaces(Sweep):
    pause = patience = 0  # steps until states are narrowed again, and how many it was last time

    def _prepare(self) -> int:
        counts, self.length = (start.counts for start in self.starts), len(self.layout.faces)
        self.stocks = [
            Stock(sorts, heap.is_deck, max(map(sum, own)), self._charge)
            for sorts, heap, *own in zip(self.layout.sorts, self.heaps, *counts, strict=True)
        ]
        self.units = list(accumulate((stock.codes for stock in self.stocks), mul, initial=1))
        self.scale = lcm(self.chance.denominator, *(one.share.denominator for one in self.starts))
        return int(self.scale * self.chance)

    def _charge(self, ways: int) -> None:
        self.meter.spend(ways * (1 + self.size**2 // 20_000))
        self._hold(2 * ways * (100 + self.size))

    def _steps(self) -> Iterator[WeightTable | None]:
        (row, _, counts, share), *others = self.starts
        if not others and counts and (rows := by_patterns(self.layout, row, counts[0][0])):
            self.packed, scale = 0, int(share * self.scale)
            yield self._finished({row: {0: ways * scale} for row, ways in rows.items()})
        dice = [self._dice(at) for at in range(len(self.heaps))]
        if not others and counts and (grid := grid_of(self.layout, counts[0][0])):
            yield from self._by_ranks(grid, self.starts[0], dice[0])
        layer = self._first_layer(self._loosened(dice))
        for at, face in self.layout.faces:
            self.stocks[at].take(face)
            old, dice[at] = dice[at], self._dice(at)
            self.layout.tell_alike(at, dice[at], self.stocks[at].sorts)
            if old:
                following: Layer = {}
                paths = yield from self._paths(layer, following, old, face, dice[at])
                yield from self._placed(paths, following, at)
                self._drop_wrong_guesses(following, at, dice[at])
                layer = yield from self._narrowed(following, at, dice[at])
                self._done(layer, dice)
        yield self._finished(layer)

    def _by_ranks(self, grid: Grid, start: Start, dice: Any) -> Iterator[WeightTable | None]:
        """Place a whole rank at a time. What is read from suits waits until the end, and until
        then a cell's key is the hand's pattern by suit."""
        terms, (whole,), ((cards,),), row = self.terms, start.dice, start.counts, start.row
        suited = terms.dice(1, whole.args[1], cards, cards)
        for items in grid.by_suit:
            row = tuple(map(terms.substitution(items, terms.each(suited, items.args[1])), row))
        row = tuple(map(terms.substitution(whole, dice), row))
        self.size += grid.arrangements.bit_length() // 8 + 1
        layer = self._first_layer([(row, grid.empty, int(start.share * self.scale))])
        self.length, faces = len(grid.ranks) + 1, set(grid.ranks)
        for face, copies in grid.ranks.items():
            faces.remove(face)
            old, dice = dice, terms.dice(0, frozenset(faces), 0, cards)
            counts = range(1 + min(cards, copies))
            puts = [terms.substitution(old, terms.before([face] * n, dice)) for n in counts]
            room = sum(map(grid.ranks.__getitem__, faces))
            steps = [(put, partial(grid.grown, face, n, room)) for n, put in enumerate(puts)]
            layer = self._done((yield from self._spread(layer, steps)), [dice, suited])
        hands = [(terms.substitution(suited, hand), share) for hand, share in grid.hands()]
        layer = yield from self._spread(layer, hands)
        self.total *= grid.arrangements
        yield self._finished(layer)

    def _spread(
        self, layer: Layer, steps: list[tuple[Callable[[Any], Any], Any]]
    ) -> Generator[None, None, Layer]:
        """Each step moves a state, and tells where each of its cells goes."""
        moves, following = [], Layer()
        for state, cells in layer.items():
            for put, targets in steps:
                if ways := [(held, own) for key, held in cells.items() if (own := targets(key))]:
                    moves.append((*self._moved(put, 0, state)[:2], ways))
                    self._hold(200 + 70 * len(ways))
            yield None
        least = min(gain for _, gain, _ in moves)
        for state, gain, ways in moves:
            into, shift = following.setdefault(state, {}), (gain - least) * 8 * self.size
            for held, own in ways:
                add_into(into, own, held << shift)
            self._worked(3 * len(ways), held.bit_length() + shift >> 3, following)
        self._tidy(following, least)
        return following

    def _drop_wrong_guesses(self, layer: Layer, at: int, dice: Any) -> None:
        """Drop the cells that have too few dice left, or too many, to bear out their guess."""
        if not (self.terms.guesses and dice):
            return
        terms, stock, unit = self.terms, self.stocks[at], self.units[at]
        knowing = cache(lambda n: terms.substitution(dice, terms.dice(at, stock.faces, n, n)))
        is_wrong = cache(lambda check, code: knowing(stock.count(code))(check) == RULED_OUT)
        for state, cells in list(layer.items()):
            if type(check := state[0]) is Term and check.sources & dice.sources:
                self.meter.spend(len(cells))
                for left in [left for left in cells if is_wrong(check, left // unit % stock.codes)]:
                    del cells[left]
                if not cells:
                    del layer[state]
        self._tidy(layer, 0)

    def _narrowed(self, layer: Layer, at: int, dice: Any) -> Generator[None, None, Layer]:
        """Where states are many, tell each how few dice it has left. A hand with two cards to come
        and no three of a suit can then forget its suits. If little comes of it, wait a while."""
        self.pause -= 1
        if self.pause > 0 or len(layer) < _MANY_STATES or not dice:
            return layer
        terms, stock, unit = self.terms, self.stocks[at], self.units[at]
        count = cache(stock.count)

        @cache
        def knowing(most: int) -> Callable[[Any], Any]:
            there = terms.substitution(dice, few := terms.dice(at, stock.faces, 0, most))
            back = terms.substitution(few, dice) if few else there
            return lambda term: back(there(term))

        moved = []
        for state, cells in layer.items():
            most = max([count(left // unit % stock.codes) for left in cells])
            moved.append((*self._moved(knowing(most), 0, state)[:2], cells))
            yield None
        least = min(gain for _, gain, _ in moved)
        narrowed: Layer = {}
        for state, gain, cells in moved:
            into, shift = narrowed.setdefault(state, {}), (gain - least) * 8 * self.size
            for left, held in cells.items():
                into[left] = into.get(left, 0) + (held << shift)
            self._worked(len(cells), held.bit_length() + shift >> 3, narrowed)
        self._tidy(narrowed, least)
        if len(narrowed) > len(layer) * _WORTHWHILE:
            self.pause = self.patience = 2 * self.patience + 1
        return narrowed

    def _dice(self, at: int) -> Any:
        return self.terms.dice(at, self.stocks[at].faces, 0, self.stocks[at].base - 1)

    def _loosened(self, dice: list[Any]) -> Iterator[tuple[Row, int, int]]:
        """From here on, the cells and not the terms tell how many dice are left."""
        loosened = cache(self.terms.substitution)
        for row, whole, counts, share in self.starts:
            for old, new in zip(whole, dice, strict=True):
                row = tuple(map(loosened(old, new), row)) if old else row
            left = sum(map(mul, map(Stock.code, self.stocks, counts), self.units))
            yield row, left, int(share * self.scale)

    def _paths(
        self, layer: Layer, following: Layer, old: Term, face: Any, rest: Any
    ) -> Generator[None, None, list[tuple[dict[int, int], Path]]]:
        terms, at, bit = self.terms, old.args[0], old.sources
        stock, unit = self.stocks[at], self.units[at]
        put = cache(lambda count: terms.substitution(old, terms.before([face] * count, rest)))
        add_one = terms.substitution(old, terms.ahead(True, face, old))
        placed = cache(partial(self._moved, add_one, bit))
        most = cache(lambda code: (stock.ways(code, 0) or [(0,)])[-1][0])

        def ending(count: int, state: Row) -> tuple[dict[int, int], int, int]:
            after, gain, is_open = self._moved(put(count), bit, state)
            return following.setdefault(after, {}), gain, is_open

        closed, paths = cache(partial(ending, 0)), []
        for state, cells in layer.items():
            known = len(following)
            path, gained = [closed(state)], 0
            for count in range(1, 1 + max([most(left // unit % stock.codes) for left in cells])):
                # One die at a time, states soon repeat, but those of a set never do.
                if self.layout.has_sets:
                    path.append(ending(count, state))
                    continue
                state, gain, reads_more = placed(state)
                gained += gain
                into, gain, is_open = closed(state)
                path.append((into, gained + gain, is_open))
                if not reads_more:
                    break
            paths.append((cells, path))
            self._hold(100 * len(path) + 300 * (len(following) - known))
            yield None
        return paths

    def _placed(
        self, paths: list[tuple[dict[int, int], Path]], following: Layer, at: int
    ) -> Iterator[None]:
        """Share out the weights. Once a state reads no more of a heap, its other dice may fall
        anywhere, unless they are cards that another hand wants."""
        unit, codes, top = self.units[at], self.stocks[at].codes, self.units[-1]
        gains = {gain for _, path in paths for _, gain, _ in path}
        least, bits = min(gains), 8 * self.size
        growth = (max(gains) - least) * bits
        is_shared = any(heap.is_dealt_next for heap in self.heaps[at : at + 2])
        moves_for = self._mover(at)
        for cells, path in paths:
            targets: list[tuple[dict[int, int], int]] = []
            kinds, earlier = [], None
            for into, gain, is_open in path:
                shift = (gain - least) * bits
                if is_open or is_shared:
                    kinds.append(_OPEN)
                else:
                    is_alike = into is earlier and shift == targets[-1][1]
                    kinds.append(_ENDS_ALIKE if is_alike else _ENDS)
                earlier = into
                targets.append((into, shift))
            moves = moves_for(tuple(kinds))
            length = max(cells.values()).bit_length() + growth >> 3
            batches = iter(cells.items())
            for _ in range(0, len(cells), _BATCH):
                done = 0
                for left, held in islice(batches, _BATCH):
                    done += len(own := moves(left // unit % codes, left // top))
                    for count, change, share in own:
                        into, shift = targets[count]
                        key, weight = left + change, held * share
                        if shift:
                            weight <<= shift
                        into[key] = into[key] + weight if key in into else weight
                self._worked(done, length, following)
                yield None
        self._tidy(following, least)

    def _mover(self, at: int) -> Callable[[Row], Callable[[int, int], list[Move]]]:
        """From the kinds of the places on a path, the moves of a cell that has this code. A key's
        top digit counts the cards of this face that earlier hands have `taken`."""
        stock, unit, top = self.stocks[at], self.units[at], self.units[-1]
        is_followed = any(heap.is_dealt_next for heap in self.heaps[at + 1 : at + 2])

        @cache
        def going_on(code: int, taken: int) -> list[Move]:
            step, origin = top * is_followed, code * unit + (0 if is_followed else taken * top)
            ways = stock.ways(code, taken)
            return [(count, left * unit + count * step - origin, w) for count, left, w in ways]

        @cache
        def fewer(code: int) -> list[int]:
            """The ways for fewer than each count, with the other dice anywhere."""
            ended = [0] * (stock.base + 1)
            for count, left, ways in stock.ways(code, 0):
                ended[count + 1] += ways * anywhere(left)
            self._charge(len(ended))
            return list(accumulate(ended))

        @cache
        def moves_for(kinds: Row) -> Callable[[int, int], list[Move]]:
            starts = [count for count, kind in enumerate(kinds) if kind != _ENDS_ALIKE]
            spans = [one for one in pairwise([*starts, stock.base]) if kinds[one[0]] == _ENDS]
            last = len(kinds) - 1

            def moves(code: int, taken: int) -> list[Move]:
                found = []
                for move in going_on(code, taken) if _OPEN in kinds else ():
                    if move[0] <= last:
                        found += [move] * (kinds[move[0]] == _OPEN)
                    elif kinds[last] == _OPEN:
                        found.append((last, *move[1:]))
                    else:
                        break
                for first, stop in spans:
                    if ways := fewer(code)[stop] - fewer(code)[first]:
                        found.append((first, -code * unit, ways))
                self._hold(100 + len(found) * (40 + self.size))
                return found

            return cache(moves)

        anywhere = cache(stock.anywhere)
        return moves_for
