"""The general sweep: place the dice a few at a time, and carry what is left of the formula.

That *residual* is a term, so rolls that leave the same work to do are one *state*, however the rule
spells it. With two of `a` on 6 and none of `b`, `count(a, > highest(b))` leaves 2 plus the same
count of the other dice. A number that is only added, like that 2, is kept out of the state: each
weight is a packed polynomial in it. A state has a *cell*, with a weight, for each way that the dice
may have been used up.

Which order of faces leaves the fewest states is hard to foresee, so the likely ones take turns.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import islice
from operator import or_
from typing import Any, NamedTuple

from ..polynomials import unpacked
from ..tables import Pass, Row, Weights, WeightTable, add_into
from .face_order import FaceOrder
from .guesses import RULED_OUT, Case, Guesser
from .heaps import Heap, rolls_of
from .racing import Sweeping
from .terms import SUMS, TIED, Term, Unplaced, Unsuited, is_a

Layer = dict[Row, dict[Any, int]]  # the cells of each state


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
_NOWHERE = (RULED_OUT,)


def swept(way: type[Sweep], context: Pass, problem: Problem) -> Sweeping:
    try:
        return (yield from _raced(context, partial(way, context, problem, True)))
    except _BadGuess:
        return (yield from _raced(context, partial(way, context, problem, False)))


class _BadGuess(Unsuited):
    """The guesses do not cover the rolls for which the value is not there."""


def _raced(context: Pass, in_order: Callable[[int], Sweep]) -> Sweeping:
    sweeps = [in_order(0)]
    try:
        while True:
            sweep = min(sweeps, key=Sweep.work_left)
            is_slow = min(sweep.effort, sweep.work_left() / 2) > _HEAD_START * len(sweeps)
            if is_slow and len(sweeps) < sweep.layout.count:
                sweeps.append(in_order(len(sweeps)))
            elif table := next(filter(None, islice(sweep.steps, _TURN)), None):
                return table
            yield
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


class Start(NamedTuple):
    """A residual, the dice that it reads, their counts, and the chance of one roll of those."""

    row: Row
    dice: list[Any]
    counts: list[Row]
    share: Fraction


class Sweep(ABC):
    is_in_order = False  # whether dice that are still to be placed have an order
    length: int  # its steps

    def __init__(self, context: Pass, problem: Problem, may_guess: bool, order: int) -> None:
        self.context, self.meter, self.heaps = context, context.meter, problem.heaps
        self.terms = terms = Guesser(context, not order % 2, may_guess)
        terms.is_in_order = self.is_in_order
        self.placings = self.held = self.base = self.seen = self.unseen = 0
        self.doubt = 4 if order else 1  # orders are often alike, and then the first should finish
        self.efforts = [0, 0, 0]  # as each step was done
        try:
            self.starts = list(self._starts(problem))
        except Unsuited as error:
            terms.forget()
            raise _BadGuess if terms.guesses and type(error) is Unsuited else error from None
        rows = [start.row for start in self.starts]
        every = terms.node("record", *(field for row in rows for field in row))
        self.layout = FaceOrder(terms, every, self.heaps, order)
        self.chance = sum(problem.chances)
        self.total = self._prepare()
        self.size = self.total.bit_length() // 8 + 1
        columns = enumerate(zip(*rows, strict=True))
        self.packed = next((at for at, column in columns if at and self._packs(column)), 0)
        self.steps = self._steps()

    @abstractmethod
    def _prepare(self) -> int:
        """Gives the weight of all the rolls."""

    @abstractmethod
    def _steps(self) -> Iterator[WeightTable | None]:
        """Gives None whenever another sweep may take a turn."""

    def _starts(self, problem: Problem) -> Iterator[Start]:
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
                yield Start(row, [term for term, _ in dice], counts, Fraction(chance, rolls))

    @property
    def effort(self) -> int:
        return self.terms.made + self.placings // _PLACINGS_A_TERM

    def work_left(self) -> float:
        """A guess from the last faces. What is spent counts too, in case the guess stays low."""
        lately = self.effort - self.efforts[-3]
        return (lately * (self.length + 3 - len(self.efforts)) / 2 + self.effort / 4) * self.doubt

    def _packs(self, column: Row) -> bool:
        is_sum = all(map(_is_sum, column)) and all(map(self.terms.is_whole, column))
        span = is_sum and self.terms.span_of_any(column)
        return bool(span and span[1] - span[0] <= _LONGEST_PACKED)

    def _first_layer(self, starts: Iterable[tuple[Row, Any, int]]) -> Layer:
        """From residuals, each with a cell's key and weight."""
        states = [(self._moved(lambda term: term, 0, row), key, w) for row, key, w in starts]
        self.base = min(gain for (_, gain, _), *_ in states)
        layer: Layer = {}
        for (state, gain, _), key, weight in states:
            shift = (gain - self.base) * 8 * self.size
            add_into(layer.setdefault(state, {}), {key: weight << shift}, 1)
        return layer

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

    def _worked(self, moves: int, length: int, following: Layer) -> None:
        """Charge for moving weights of about so many bytes."""
        self.meter.spend(moves * (1 + (length * (64 + self.size) >> 15)))
        self.placings += moves * (1 + (length >> 9))
        self.unseen += moves * (100 + length)
        if self.unseen > _MOST_UNSEEN_BYTES:
            self._hold(max(0, (size := _bytes(following)) - self.seen))
            self.seen, self.unseen = max(self.seen, size), 0

    def _done(self, layer: Layer, dice: list[Any]) -> Layer:
        self.efforts.append(self.effort)
        self.terms.keep_only([*(term for state in layer for term in state), *dice])
        return layer

    def _tidy(self, layer: Layer, least: int) -> None:
        """Drop the states that no roll reaches, and count the memory of the others. Their gains
        were counted from the `least`."""
        self.base += least
        for state in [state for state, cells in layer.items() if not cells or state is _NOWHERE]:
            del layer[state]
        if not layer:
            raise _BadGuess
        if least < 0:
            every = reduce(or_, (held for cells in layer.values() for held in cells.values()))
            slack = ((every & -every).bit_length() - 1) // (8 * self.size)
            self.base += slack
            for cells in layer.values() if slack else ():
                for left in cells:
                    cells[left] >>= slack * 8 * self.size
        self.meter.release(self.held)
        self.held = self.seen = self.unseen = 0
        self._hold(_bytes(layer))

    def _hold(self, size: int) -> None:
        self.held += size
        self.meter.keep(size, size >> 12)

    def _finished(self, layer: Layer) -> WeightTable:
        weights: Weights = {}
        faults: Weights = {}
        self.context.has_swept = True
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
