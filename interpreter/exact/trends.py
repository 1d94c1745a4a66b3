"""Prove that a question's figure moves only one way as one of its parameters rises.

Fix the dice, and follow each value's *trend* through the flat form: it stays, rises, falls, or may
do either. `1d20 + bonus >= difficulty` falls with `difficulty` whatever the die shows, and so its
chance falls too. Where a rising test picks between two values, their spans tell which is larger.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from ..dsl.check.program import Query
from ..ir.flatten import Case
from ..ir.graph import Atom, Block, Fixed, Statement, Temp
from ..runtime.meter import Meter
from ..runtime.results import Odds
from .answers import Passes, within_limits
from .plan.flattening import flatten_for_odds
from .tables import Row

Direction = int | None  # 0, 1 or -1, and None if it may move either way

_COMPARED = {"ge": 1, "gt": 1, "le": -1, "lt": -1}
_ROUNDED = ("floor", "ceil", "round")
_CHECKED = ("number", "within", "bounded", "nonzero")
_TESTS = ("eq", "ne", "not", *_COMPARED)


class _Trend(NamedTuple):
    """`low` and `high` bound a number, a truth value, or the total of some dice."""

    direction: Direction = 0
    low: Any = -inf
    high: Any = inf


class Slope:
    """Cases along which the mean of a question only `rises`, or only falls, with one number.
    They share one plan, in which that number is the parameter `at`."""

    def __init__(self, passes: Passes, rows: Sequence[Row], at: int, rises: bool) -> None:
        self.passes, self.rows, self.at, self.rises = passes, rows, at, rises

    def odds(self, case: int, number: int) -> Odds | None:
        """None where the case should have a plan of its own."""
        passes, row = self.passes, self.rows[case]
        if passes.context.lists_dice:
            return None
        with within_limits(passes.query, passes.meter):
            found = passes.answer((*row[: self.at], number, *row[self.at + 1 :]))
        return None if passes.meter.has_rounds and not found.mean_is_exact else found


def slope_of(
    query: Query, cases: Sequence[Case], ends: tuple[int, int], meter: Meter
) -> Slope | None:
    """The cases come in pairs, which must differ just in having a number at its two `ends`."""
    with within_limits(query, meter):
        block, rows = flatten_for_odds(query, cases, meter)
        columns = list(zip(*rows, strict=True))
        moving = [at for at, own in enumerate(columns) if own[::2] != own[1::2]]
        if len(moving) != 1 or columns[moving[0]] != ends * (len(cases) // 2):
            return None
        given, value = _results(block, {block.params[moving[0]]: _Trend(1)})
        if given.direction != 0 or value.direction is None:
            return None
        return Slope(Passes(query, block, meter), rows[::2], moving[0], value.direction >= 0)


def _results(block: Block, trends: dict[Temp, _Trend]) -> list[_Trend]:
    def of(atom: Atom) -> _Trend:
        if isinstance(atom, Temp):
            return trends.get(atom, _Trend())
        is_number = isinstance(atom.value, int | Fraction) and -1e100 < atom.value < 1e100
        return _Trend(0, atom.value, atom.value) if is_number else _Trend()

    for one in block.statements:
        args = list(map(of, one.args))
        if one.op == "branch":
            arms = zip(*(_results(arm, trends) for arm in one.blocks), strict=True)
            found = [_picked(args[0], list(values)) for values in arms]
        else:
            stays = all(of(read).direction == 0 for read in one.reads)
            trend = _primitive(one, args)
            found = [trend._replace(direction=0) if stays else trend] * len(one.targets)
        trends.update(zip(one.targets, found, strict=True))
    return list(map(of, block.results))


def _both(first: Direction, second: Direction) -> Direction:
    return None if first is None or second is None or first * second < 0 else first or second


def _turned(trend: _Trend) -> _Trend:
    return _Trend(trend.direction and -trend.direction, -trend.high, -trend.low)


def _sum(a: _Trend, b: _Trend) -> _Trend:
    return _Trend(_both(a.direction, b.direction), a.low + b.low, a.high + b.high)


def _picked(selector: _Trend, options: list[_Trend]) -> _Trend:
    direction = reduce(_both, (one.direction for one in options))
    if selector.direction != 0:
        pairs = list(pairwise(options))
        rises, falls = (
            all(a.high <= b.low for a, b in pairs),
            all(a.low >= b.high for a, b in pairs),
        )
        own = selector.direction if rises else _turned(selector).direction if falls else None
        direction = _both(direction, own)
    return _Trend(direction, min(one.low for one in options), max(one.high for one in options))


def _scaled(a: _Trend, by: _Trend) -> Direction:
    """How `a` moves a product."""
    if a.direction == 0 or by.low >= 0:
        return a.direction
    return _turned(a).direction if by.high <= 0 else None


def _primitive(statement: Statement, args: list[_Trend]) -> _Trend:
    op = statement.op
    if op == "add":
        return _sum(*args)
    if op == "sub":
        return _sum(args[0], _turned(args[1]))
    if op == "neg":
        return _turned(args[0])
    if op == "not":
        return _Trend(_turned(args[0]).direction, 0, 1)
    if op in _COMPARED:
        greater, less = args[:: _COMPARED[op]]
        return _Trend(_sum(greater, _turned(less)).direction, 0, 1)
    if op in ("larger", "smaller"):
        a, b = args
        pick = max if op == "larger" else min
        return _Trend(_both(a.direction, b.direction), pick(a.low, b.low), pick(a.high, b.high))
    if op == "mul":
        a, b = args
        return _Trend(_both(_scaled(a, b), _scaled(b, a)), 0 if min(a.low, b.low) >= 0 else -inf)
    if op in ("floordiv", "div") and args[1].direction == 0 and args[1].low > 0:
        return _Trend(args[0].direction, 0 if args[0].low >= 0 else -inf)
    if op in _ROUNDED:
        return _Trend(args[0].direction, 0 if args[0].low >= 0 else -inf)
    if op in _CHECKED:
        return args[0]
    if op == "pick":
        return _picked(args[0], args[1:])
    if op == "roll" and all(type(arg) is Fixed for arg in statement.args):
        count, kind, modifiers = (arg.value for arg in statement.args)  # type: ignore[union-attr]
        if not (modifiers or kind.faces or kind.words):
            return _Trend(0, count, count * kind.sides)
    if op == "sum" and (maker := getattr(statement.args[0], "maker", None)) and maker.op == "roll":
        return args[0]
    return _Trend(None, 0, 1) if op in _TESTS else _Trend(None)
