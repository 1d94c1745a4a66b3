"""Numbers that are known only to lie past the point where an endless roll was cut off.

Cut after two sixes, `1d6!` has the *range* "13 or more" with chance 1/36. A range flows through a
rule like any number: adding 2 gives "15 or more". A test that comes out the same all over it is
decided, which is why `1d6! >= 8` is exact. Any other raises `Undecided`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from math import inf
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from houserule.runtime.primitives import PRIMITIVES
from houserule.runtime.primitives.table import ON_RANGES, SCALAR, SEARCHES

_made: WeakValueDictionary[tuple[Any, ...], Endless] = WeakValueDictionary()


class Undecided(Exception):
    """`gap` is how much later the cut must come to settle it: infinite if no cut would."""

    def __init__(self, gap: float = inf) -> None:
        self.gap = gap


def between(low: Any, high: Any, mean: Fraction | None = None) -> Any:
    """Equal ranges are one object, so that tables merge them without calling `==`."""
    if low == high:
        return low
    return _made.setdefault((low, high, mean), Endless(low, high, mean))


def _ends(number: Any) -> tuple[Any, Any, Any]:
    return (number.low, number.high, number.mean) if type(number) is Endless else (number,) * 3


def _plus(left: Any, right: Any) -> Any:
    """Adding to an infinity would turn a huge whole number into a float."""
    return left if type(left) is float else right if type(right) is float else left + right


class Endless:
    """`mean`, if it is known, is the mean of the true values that this stands for."""

    __slots__ = ("__weakref__", "high", "low", "mean")

    def __init__(self, low: Any, high: Any, mean: Fraction | None) -> None:
        self.low, self.high, self.mean = low, high, mean

    def __hash__(self) -> int:
        return id(self) >> 4

    def __str__(self) -> str:
        return f"{self.high} or less" if self.low == -inf else f"{self.low} or more"

    def __add__(self, other: Any) -> Any:
        low, high, mean = _ends(other)
        mean = None if mean is None or self.mean is None else self.mean + mean
        return between(_plus(self.low, low), _plus(self.high, high), mean)

    __radd__ = __add__

    def __neg__(self) -> Any:
        return between(-self.high, -self.low, self.mean and -self.mean)

    def __pos__(self) -> Endless:
        return self

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def _through(self, rising: Callable[[Any], Any], is_linear: bool = False) -> Any:
        low, high = (end if type(end) is float else rising(end) for end in (self.low, self.high))
        return between(
            low, high, rising(self.mean) if is_linear and self.mean is not None else None
        )

    def __mul__(self, other: Any) -> Any:
        if type(other) is Endless:
            if self.low < 0 or other.low < 0:
                raise Undecided
            return between(self.low * other.low, inf)
        if other <= 0:
            return other and -(self * -other)
        return self._through(lambda end: end * other, is_linear=True)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        return self._unknown() if type(other) is Endless else self * (1 / Fraction(other))

    def __floordiv__(self, other: Any) -> Any:
        if type(other) is int and other > 0:  # without fractions, which are slow
            return self._through(lambda end: end // other)
        return math.floor(self / other)

    def __floor__(self) -> Any:
        return self._through(math.floor)

    def __ceil__(self) -> Any:
        return self._through(math.ceil)

    def __abs__(self) -> Any:
        return larger(larger(self, -self), 0)

    def _unknown(self, *_: Any) -> NoReturn:
        raise Undecided(self.width)

    def __pow__(self, power: int) -> Any:
        return self._through(lambda end: end**power) if self.low >= 0 < power else self._unknown()

    def __rtruediv__(self, other: Any) -> Any:
        if not (self > 0 or self < 0):
            self._unknown()
        ends = [0 if type(end) is float else other / Fraction(end) for end in (self.low, self.high)]
        return between(min(ends), max(ends))

    def __rfloordiv__(self, other: Any) -> Any:
        return math.floor(other / self)

    __mod__ = __rmod__ = __rpow__ = __index__ = __bool__ = _unknown
    numerator = denominator = property(_unknown)

    @property
    def width(self) -> float:
        return _plus(self.high, -self.low)  # type: ignore[no-any-return]

    def _is_below(self, other: Any, or_equal: bool) -> bool:
        low, high, _ = _ends(other)
        if self.high < low or (or_equal and self.high == low):
            return True
        if self.low > high or (not or_equal and self.low == high):
            return False
        overlaps = _plus(high, -self.low), _plus(self.high, -low)
        raise Undecided(max((overlap + 1 for overlap in overlaps if overlap != inf), default=inf))

    def __lt__(self, other: Any) -> bool:
        return self._is_below(other, False)

    def __le__(self, other: Any) -> bool:
        return self._is_below(other, True)

    def __gt__(self, other: Any) -> bool:
        return not self._is_below(other, True)

    def __ge__(self, other: Any) -> bool:
        return not self._is_below(other, False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Endless | int | Fraction) and not (self < other or self > other)


def _extreme(pick: Callable[..., Any]) -> Callable[[Any, Any], Any]:
    def extreme(left: Any, right: Any) -> Any:
        if type(left) is not Endless and type(right) is not Endless:
            return pick(left, right)
        ours, theirs = _ends(left), _ends(right)
        if ours[1] <= theirs[0] or theirs[1] <= ours[0]:
            return pick(left, right, key=lambda number: _ends(number)[:2])
        return between(pick(ours[0], theirs[0]), pick(ours[1], theirs[1]))

    return extreme


larger, smaller = _extreme(max), _extreme(min)


def has_endless(value: Any) -> bool:
    return type(value) is Endless or (type(value) is tuple and any(map(has_endless, value)))


def endless_in(value: Any) -> Iterable[Endless]:
    if type(value) is tuple:
        return [found for item in value for found in endless_in(item)]
    return [value] if type(value) is Endless else []


def _sort(run: Any, items: tuple[Any, ...]) -> Any:
    """The nth highest lies between the nth highest low end and the nth highest high end."""
    if not any(type(item) is Endless for item in items):
        return PRIMITIVES["sort"].function(run, items)
    lows, highs = (sorted((_ends(item)[end] for item in items), reverse=True) for end in (0, 1))
    return tuple(map(between, lows, highs))


def _reduced(name: str, pick: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def extreme(run: Any, items: tuple[Any, ...], default: Any) -> Any:
        if any(type(item) is Endless for item in items):
            return reduce(pick, items)
        return PRIMITIVES[name].function(run, items, default)

    return extreme


def _guarded(name: str) -> Callable[..., Any]:
    """Two equal ranges need not be equal numbers, though Python's containers would say so."""
    function, most = PRIMITIVES[name].function, name in SEARCHES

    def guarded(*args: Any) -> Any:
        if sum(map(has_endless, args)) > most:
            raise Undecided
        return function(*args)

    return guarded


def _show(run: Any, value: Any, type: Any) -> Any:
    for number in endless_in(value):
        raise Undecided(number.width)
    return PRIMITIVES["show"].function(run, value, type)


# What stands in for a primitive in a rule that may meet ranges.
CAREFUL = {name: _guarded(name) for name in PRIMITIVES.keys() - SCALAR - ON_RANGES}
CAREFUL["show"] = _show
# Slower than Python's own, so used only where two endless rolls can meet.
CAREFUL_ORDER: dict[str, Callable[..., Any]] = {
    "larger": larger,
    "smaller": smaller,
    "sort": _sort,
    "top": _reduced("top", larger),
    "bottom": _reduced("bottom", smaller),
}
