"""The general sweep: place the dice a face at a time, and carry what is left of the formula.

That *residual* is a term, so rolls that leave the same work to do are one state, however the rule
spells it. With two of `a` on 6 and none of `b`, `count(a, > highest(b))` leaves 2 plus the same
count of the other dice. A number that is only added, like that 2, is kept out of the state: each
weight is a packed polynomial in it.

Which order of faces leaves the fewest states is hard to foresee, so the likely ones take turns.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import accumulate, islice, pairwise
from math import lcm
from operator import mul, or_
from typing import Any, NamedTuple

from ..polynomials import unpacked
from ..tables import Pass, Row, Weights, WeightTable, add_into
from .face_order import FaceOrder
from .grids import by_patterns
from .guesses import RULED_OUT, Case, Guesser
from .heaps import Heap, Stock, rolls_of
from .terms import SUMS, TIED, Term, Unplaced, Unsuited, is_a

Layer = dict[Row, dict[int, int]]  # the weight of each residual, by the dice left in every heap
# For each count of the dice on a face: the cells that it leads to, its gain, and if more dice
# matter. The last stands for any higher count too.
Path = list[tuple[dict[int, int], int, int]]
Move = tuple[int, int, int]  # a place on a path, what it adds to a cell's key, and the ways to it


class Problem(NamedTuple):
    """Each case of the heaps has one of the `chances`. The formula is told how many dice they
    have in it, which is None for those that it works out."""

    heaps: Sequence[Heap]
    chances: Sequence[Fraction | int]
    formula: Callable[[Guesser, Sequence[int | None]], Case]


_HEAD_START = 2_000  # the terms that an order may take before the next one is tried
_TURN = 8
_MOST_UNSEEN_BYTES = 40 << 20
_LONGEST_PACKED = 2_000
_PLACINGS_A_TERM = 30
_BATCH = 50
# At a place on a path, more dice matter, or they do not, or it is just as the place before.
_OPEN, _ENDS, _ENDS_ALIKE = range(3)
_NOWHERE = (RULED_OUT,)


def swept(context: Pass, problem: Problem, effort: float) -> WeightTable:
    """Raises `Unsuited` if it takes more terms than `effort`."""
    try:
        return _raced(context, partial(_Sweep, context, problem, True), effort)
    except _BadGuess:
        return _raced(context, partial(_Sweep, context, problem, False), effort)


class _BadGuess(Unsuited):
    """The guesses do not cover the rolls for which the value is not there."""


def _raced(context: Pass, in_order: Callable[[int], _Sweep], effort: float) -> WeightTable:
    sweeps = [in_order(0)]
    try:
        while sum(one.effort for one in sweeps) < effort:
            sweep = min(sweeps, key=_Sweep.work_left)
            is_slow = min(sweep.effort, sweep.work_left() / 2) > _HEAD_START * len(sweeps)
            if is_slow and len(sweeps) < sweep.layout.count:
                sweeps.append(in_order(len(sweeps)))
            elif table := next(filter(None, islice(sweep.steps, _TURN)), None):
                return table
        raise Unsuited
    finally:
        for sweep in sweeps:
            sweep.terms.forget()
            context.meter.release(sweep.held)


def _is_sum(term: Any) -> bool:
    if is_a(term, "choice"):
        return all(map(_is_sum, term.args[1:]))
    return type(term) is int or (type(term) is Term and term.op in SUMS)


def _bytes(layer: Layer) -> int:
    return sum(
        400 + 100 * len(cells) + sum(map(int.bit_length, cells.values())) // 7
        for cells in layer.values()
    )


class _Sweep:
    def __init__(self, context: Pass, problem: Problem, may_guess: bool, order: int) -> None:
        self.context, self.meter, self.heaps = context, context.meter, problem.heaps
        self.terms = terms = Guesser(context, not order % 2, may_guess)
        self.placings = self.held = self.done = self.base = 0
        self.doubt = 4 if order else 1  # orders are often alike, and then the first should finish
        self.efforts = [0, 0, 0]  # as each face was done
        try:
            self.starts = list(self._starts(problem))
        except Unsuited as error:
            terms.forget()
            raise _BadGuess if terms.guesses and type(error) is Unsuited else error from None
        rows, _, counts, shares = zip(*self.starts, strict=True)
        every = terms.node("record", *(field for row in rows for field in row))
        self.layout = FaceOrder(terms, every, self.heaps, order)
        self.stocks = [
            Stock(sorts, heap.is_deck, max(map(sum, own)), self._charge)
            for sorts, heap, *own in zip(self.layout.sorts, self.heaps, *counts, strict=True)
        ]
        self.units = list(accumulate((stock.codes for stock in self.stocks), mul, initial=1))
        self.scale = lcm(*(one.denominator for one in (*shares, sum(problem.chances))))
        self.total = int(self.scale * sum(problem.chances))
        self.size = self.total.bit_length() // 8 + 1
        columns = enumerate(zip(*rows, strict=True))
        self.packed = next((at for at, column in columns if at and self._packs(column)), 0)
        self.steps = self._steps()

    def _starts(self, problem: Problem) -> Iterator[tuple[Row, list[Any], list[Row], Fraction]]:
        """Each residual with the dice that it reads, their counts, and the chance of one roll."""
        terms, heaps = self.terms, self.heaps

        @cache
        def cases(lengths: Row) -> list[Case]:
            terms.guesses, terms.room = {}, room
            return list(terms.cases(partial(problem.formula, terms, lengths)))

        room, terms.is_eager = terms.room, not all(heap.counts for heap in heaps)
        for at, chance in enumerate(problem.chances):
            given = [heap.counts[at] if heap.counts else () for heap in heaps]
            for check, results, dice in cases(tuple([sum(one) if one else None for one in given])):
                pairs = zip(given, dice, strict=True)
                counts = [one or (count,) for one, (_, count) in pairs]
                if not (rolls := rolls_of(heaps, counts)):
                    raise Unsuited
                self.meter.keep(0, 50 + rolls.bit_length() // 8)
                row = check, *map(terms.listed, results)
                yield row, [term for term, _ in dice], counts, Fraction(chance, rolls)

    def _charge(self, ways: int) -> None:
        self.meter.spend(ways * (1 + self.size**2 // 20_000))
        self._hold(2 * ways * (100 + self.size))

    @property
    def effort(self) -> int:
        return self.terms.made + self.placings // _PLACINGS_A_TERM

    def work_left(self) -> float:
        """A guess from the last faces. What is spent counts too, in case the guess stays low."""
        lately = self.effort - self.efforts[-3]
        return (lately * (len(self.layout.faces) - self.done) / 2 + self.effort / 4) * self.doubt

    def _packs(self, column: Row) -> bool:
        is_sum = all(map(_is_sum, column)) and all(map(self.terms.is_whole, column))
        span = is_sum and self.terms.span_of_any(column)
        return bool(span and span[1] - span[0] <= _LONGEST_PACKED)

    def _steps(self) -> Iterator[WeightTable | None]:
        terms, (row, _, counts, share), *others = self.terms, *self.starts
        if not others and counts and (rows := by_patterns(self.layout, row, counts[0][0])):
            self.packed, scale = 0, int(share * self.scale)
            yield self._finished({row: {0: ways * scale} for row, ways in rows.items()})
        dice = [self._dice(at) for at in range(len(self.heaps))]
        layer = self._first_layer(dice)
        for at, face in self.layout.faces:
            self.stocks[at].take(face)
            old, dice[at] = dice[at], self._dice(at)
            self.layout.tell_alike(at, dice[at], self.stocks[at].sorts)
            if old:
                following: Layer = {}
                paths = yield from self._paths(layer, following, old, face, dice[at])
                yield from self._placed(paths, following, at)
                layer = following
            self.done += 1
            self.efforts.append(self.effort)
            terms.keep_only([*(term for state in layer for term in state), *dice])
        yield self._finished(layer)

    def _dice(self, at: int) -> Any:
        return self.terms.dice(at, self.stocks[at].faces, 0, self.stocks[at].base - 1)

    def _first_layer(self, dice: list[Any]) -> Layer:
        """From here on, the cells and not the terms tell how many dice are left."""
        loosened, states = cache(self.terms.substitution), []
        for row, whole, counts, share in self.starts:
            for old, new in zip(whole, dice, strict=True):
                row = tuple(map(loosened(old, new), row)) if old else row
            left = sum(map(mul, map(Stock.code, self.stocks, counts), self.units))
            states.append((*self._moved(lambda term: term, 0, row)[:2], left, share))
        self.base = min(gain for _, gain, _, _ in states)
        layer: Layer = {}
        for state, gain, left, share in states:
            weight = int(share * self.scale) << (gain - self.base) * 8 * self.size
            add_into(layer.setdefault(state, {}), {left: weight}, 1)
        return layer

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
            yield None
        return paths

    def _moved(self, move: Callable[[Any], Any], bit: int, state: Row) -> tuple[Row, int, int]:
        """The next state less the number that it only adds, that number, and if it reads `bit`."""
        if (check := state[0] and move(state[0])) == RULED_OUT:
            return _NOWHERE, 0, 0
        fields, gain, sources = [check], 0, check.sources if type(check) is Term else 0
        for field in state[1:]:
            fields.append(field := move(field))
            if type(field) is Term:
                sources |= field.sources
        if sources == TIED:
            raise Unplaced(-1)
        if at := self.packed:
            if type(total := fields[at]) is not Term:
                gain, fields[at] = total or 0, 0
            elif total.op == "linear" and total.args[0]:
                gain, fields[at] = total.args[0], self.terms.plus(-total.args[0], total)
        return tuple(fields), int(gain), sources & bit

    def _placed(
        self, paths: list[tuple[dict[int, int], Path]], following: Layer, at: int
    ) -> Iterator[None]:
        """Share out the weights. Once a state reads no more of a heap, its other dice may fall
        anywhere, unless they are cards that another hand wants."""
        unit, codes, top = self.units[at], self.stocks[at].codes, self.units[-1]
        gains = {gain for _, path in paths for _, gain, _ in path}
        least, bits, seen, unseen = min(gains), 8 * self.size, 0, 0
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
                    earlier = None
                else:
                    kinds.append(
                        _ENDS_ALIKE if into is earlier and shift == targets[-1][1] else _ENDS
                    )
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
                self.meter.spend(done * (1 + (length * (64 + self.size) >> 15)))
                self.placings += done * (1 + (length >> 9))
                if (unseen := unseen + done * (100 + length)) > _MOST_UNSEEN_BYTES:
                    self._hold(max(0, (size := _bytes(following)) - seen))
                    seen, unseen = max(seen, size), 0
                yield None
        self.base += least
        self._tidy(following, least < 0)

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

    def _tidy(self, layer: Layer, has_slack: bool) -> None:
        """Drop the states that no roll reaches, and count the memory of the others."""
        for state in [state for state, cells in layer.items() if not cells or state is _NOWHERE]:
            del layer[state]
        if not layer:
            raise _BadGuess
        if has_slack:
            every = reduce(or_, (held for cells in layer.values() for held in cells.values()))
            slack = ((every & -every).bit_length() - 1) // (8 * self.size)
            self.base += slack
            for cells in layer.values() if slack else ():
                for left in cells:
                    cells[left] >>= slack * 8 * self.size
        self.meter.release(self.held)
        self.held = 0
        self._hold(_bytes(layer))

    def _hold(self, size: int) -> None:
        self.held += size
        self.meter.keep(size, size >> 12)

    def _finished(self, layer: Layer) -> WeightTable:
        weights: Weights = {}
        faults: Weights = {}
        for row, cells in layer.items():
            if Term in map(type, row):
                raise Unsuited
            at, terms = self.packed, unpacked(sum(cells.values()), self.size)
            self.meter.table = weights
            self.meter.spend(len(terms))
            if row[0]:
                key = self.context.key_of(*self.terms.failures[row[0] - 1])
                add_into(faults, {key: sum(terms)}, 1)
                continue
            for total, weight in enumerate(terms, self.base):
                if weight:
                    key = (*row[1:at], total, *row[at + 1 :]) if at else row[1:]
                    weights[key] = weights.get(key, 0) + weight
        if sum(weights.values()) + sum(faults.values()) != self.total:
            raise _BadGuess
        return WeightTable(weights, self.total, faults)
