"""How much the chance that odds leave out can add to a mean or a spread.

A tiny tail is not enough: the outcomes of `2 ** 1d6!` grow faster than their chances shrink. So the
rule is run once more on intervals, to find the largest result if no die explodes more than `depth`
times. For `1d6! * 1d6!` that is (6 * (depth + 1))², and the chance of going deeper is about
6^-depth. A few ever greater depths, each weighed by the chance of passing the last, give the bound.

It covers every roll that play could finish: those within the limits on `dice` and `rounds`.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import inf
from typing import Any

from houserule.dsl.source.limits import DEFAULT_LIMITS
from houserule.dsl.syntax.dice_modifiers import ADDED, MEANINGS
from houserule.ir.graph import LOOPS, Atom, Block, Fixed, Statement, everything_in
from houserule.runtime.meter import Meter
from houserule.runtime.primitives import PRIMITIVES
from houserule.runtime.primitives.bounds import (
    ANYTHING,
    ONE,
    ZERO,
    Interval,
    Size,
    any_of,
    either,
    interval,
    plus,
    size_of,
    times,
)

_FIRST_DEPTH = 32
_ROUNDS_A_HORIZON = 32  # four times as many as a pass follows
_SMALLEST = 1e-300
_MARGIN = 2  # for rounding in floats


def tail_sizes(
    meter: Meter, followed: int, block: Block, args: Sequence[Any], tail: Fraction, given: Fraction
) -> tuple[float, float]:
    """Bounds on what the tail adds to the means of |x| and x², for the block's last result.
    `given` is the chance of the condition, of which the tail is a share. `followed` is how far
    the odds went before they cut."""
    most_dice = max(meter.limits.dice, DEFAULT_LIMITS.dice)
    deepest = _Sizer(meter, most_dice, followed)
    largest = deepest.largest(block, args)
    if largest * largest == inf:
        return inf, inf
    first = second = 0.0
    depth, left = _FIRST_DEPTH, max(float(tail), _SMALLEST)
    while deepest.again and depth < most_dice and left * largest * largest > second:
        run = _Sizer(meter, depth, followed)
        most = run.largest(block, args)
        first, second = first + left * most, second + left * most * most
        left = min(left, most_dice * run.again**depth / max(float(given), _SMALLEST))
        depth *= 2
    return _MARGIN * (first + left * largest), _MARGIN * (second + left * largest * largest)


def is_unbounded(block: Block, meter: Meter) -> bool:
    """Whether the block is endless, and no bound is found on how fast its last result grows."""
    run = _Sizer(meter, DEFAULT_LIMITS.dice)
    largest = run.largest(block, ())
    has_rounds = any(one.op == "rounds" for one in everything_in(block.statements))
    return largest * largest == inf and (has_rounds or run.again > 0)


class _Sizer:
    """The size of every value, if no die explodes more than `depth` times."""

    def __init__(self, meter: Meter, depth: int, followed: int = 0) -> None:
        self.meter, self.depth, limits = meter, depth, meter.limits
        self.turns = {
            "rounds": max(limits.rounds, DEFAULT_LIMITS.rounds, _ROUNDS_A_HORIZON * followed),
            "loop": max(limits.work, DEFAULT_LIMITS.work),
        }
        self.again = 0.0  # the highest chance that any die has to explode
        self.sizes: dict[Atom, Size] = {}

    def largest(self, block: Block, args: Sequence[Any]) -> float:
        return self._results(block, list(map(size_of, args)))[-1].numbers.most

    def _size(self, atom: Atom) -> Size:
        if isinstance(atom, Fixed) and atom not in self.sizes:
            self.sizes[atom] = size_of(atom.value)
        return self.sizes[atom]

    def _results(self, block: Block, args: Sequence[Size]) -> list[Size]:
        self.sizes.update(zip(block.params, args, strict=True))
        self.meter.spend(10 * len(block.statements))
        for statement in block.statements:
            self.sizes.update(zip(statement.targets, self._targets(statement), strict=True))
        return list(map(self._size, block.results))

    def _targets(self, statement: Statement) -> list[Size]:
        op, args = statement.op, list(map(self._size, statement.args))
        if op == "branch":
            arms = [self._results(arm, ()) for arm in statement.blocks]
            return [any_of(*options) for options in zip(*arms, strict=True)]
        if op == "each":
            _, *items = self._results(statement.blocks[0], args)
            return [Size(item.numbers, either(item.length, args[0].length)) for item in items]
        if op in LOOPS:
            return self._loop(statement.blocks[0], args, self.turns[op])
        if op in ("roll", "modify"):
            return [self._dice(statement, *args)]
        return [PRIMITIVES[op].bound(*args)]

    def _dice(self, statement: Statement, first: Size, kind: Size, written: Size) -> Size:
        faces, count = kind.numbers, interval(0, max(0, first.numbers.high))
        if statement.op == "modify":
            faces, count = either(faces, first.numbers), first.length
        _, die, modifiers = statement.args
        explosions: list[tuple[str, int | None, float]] = []
        if isinstance(die, Fixed) and isinstance(modifiers, Fixed):
            for action, ranges, number in modifiers.value:
                if MEANINGS[action].explodes:
                    chance = die.value.count_in(ranges) / die.value.sides
                    explosions.append((action, number, chance))
                elif MEANINGS[action].picks:
                    faces = either(faces, size_of(number).numbers)
        elif (actions := _explosions_in(modifiers)) is None:
            return ANYTHING
        else:
            # At least one face stands, or the roll is refused.
            chance = 1 - 1 / max(1, kind.numbers.high, kind.length.high)
            explosions = [(action, None, chance) for action in actions]
            faces = either(faces, written.numbers)
        for action, number, chance in explosions:
            if MEANINGS[action].once:
                number = 1
            elif number is None:
                number, self.again = self.depth, max(self.again, chance)
            more = either(ZERO, size_of(number).numbers)
            new = plus(kind.numbers, interval(-MEANINGS[action].penalty, 0))
            if MEANINGS[action].again == ADDED:
                faces = plus(faces, times(more, new))
            else:
                faces, count = either(faces, new), times(count, plus(more, ONE))
        return Size(faces, count)

    def _loop(self, body: Block, start: list[Size], turns: int) -> list[Size]:
        """Suppose that what starts whole, or not negative, stays so, and check that on one turn.
        Then bound the parts of the state: first those that stay in a range, then those that grow
        by at most a fixed step in a turn, which reach at most `turns` such steps."""
        first = [part for size in start for part in size]
        names = [(body, at) for at in range(len(first))]
        supposed = [interval(0 if part.low >= 0 else -inf, inf, part.is_whole) for part in first]
        known: dict[int, Interval] = {}

        def results(unknown: list[Interval]) -> list[Size]:
            parts = [known.get(at, part) for at, part in enumerate(unknown)]
            return self._results(body, list(map(Size, parts[::2], parts[1::2])))

        while len(known) < len(first):
            named = zip(supposed, names, strict=True)
            found = results([one._replace(bases=frozenset([name]), slack=0) for one, name in named])
            after = [part for size in found[1 : 1 + len(start)] for part in size]
            checked = [
                interval(one.low if new.low >= 0 else -inf, inf, one.is_whole and new.is_whole)
                for one, new in zip(supposed, after, strict=True)
            ]
            if checked != supposed:
                supposed = checked
                continue
            steady = {at for at, part in enumerate(after) if at not in known and part.slack < inf}
            if ranged := [at for at in steady if after[at].most < inf]:
                known |= {at: either(first[at], after[at]) for at in ranged}
                continue
            while True:
                among = {names[at] for at in steady}
                if not (leaning := {at for at in steady if not after[at].bases <= among}):
                    break
                steady -= leaning
            if not steady:
                break
            most = max(first[at].most for at in steady)
            most += turns * max(after[at].slack for at in steady)
            for at in steady:
                known[at] = interval(max(supposed[at].low, -most), most, supposed[at].is_whole)
        return results(supposed)[1 + len(start) :]


def _explosions_in(modifiers: Atom) -> list[str] | None:
    """The explosions among modifiers that are put together in play, if they can be seen."""
    if isinstance(modifiers, Fixed):
        return [row[0] for row in modifiers.value if MEANINGS[row[0]].explodes]
    maker = modifiers.maker
    if maker and maker.op == "checked_modifiers":
        return _explosions_in(maker.args[1])
    if not maker or maker.op != "tuple":
        return None
    actions: list[Any] = []
    for row in maker.args:
        if isinstance(row, Fixed):
            actions.append(row.value[0])
        elif row.maker and row.maker.op == "tuple" and isinstance(row.maker.args[0], Fixed):
            actions.append(row.maker.args[0].value)
        else:
            return None
    return [action for action in actions if MEANINGS[action].explodes]
