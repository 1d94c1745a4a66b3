"""The kinds of column, and how each is seen as another.

A `Fixed` is the column that is the same in every lane. A lane that is switched off holds some value
of the right kind, within the column's bounds, so arrays need no care for it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from typing import Any, TypeAlias

import numpy as np

from ..graph import Fixed
from ..shapes import UNREACHED

Array: TypeAlias = Any  # of NumPy, with an item for each lane
Mask: TypeAlias = Any  # an array of truth values, or one `bool` for all lanes

LARGEST = 1 << 48  # bounds are worked out in floats, which are exact up to here and well beyond
_WIDTHS = [(1 << bits - 1, np.dtype(f"int{bits}")) for bits in (8, 16, 32, 64)]
_LONGEST_SPLIT = 64
_SHORT_TABLE, _FEW_STEPS, _LANES_A_STEP = 32, 4, 8000
FEWEST_FIELDS = 7
BOOL = np.dtype(bool)


@lru_cache(maxsize=4096)
def width(low: int, high: int) -> np.dtype[Any]:
    """The narrowest type that holds these."""
    for limit, dtype in _WIDTHS:
        if -limit <= low and high < limit:
            return dtype
    raise OverflowError


class Numbers:
    """Whole numbers or truth values, all from `low` to `high`."""

    __slots__ = ("_decoded", "_index", "_masks", "array", "high", "is_tight", "low")

    def __init__(self, array: Array, low: int, high: int) -> None:
        self.array, self.low, self.high = array, low, high
        self.is_tight = low == high
        self._index: Array = None
        self._decoded: dict[Any, Numbers | None] = {}
        self._masks: dict[int, Mask] = {}

    @property
    def is_truth(self) -> bool:
        return self.array.dtype is BOOL

    def cast(self, dtype: np.dtype[Any]) -> Array:
        array = self.array
        if array.dtype is dtype:
            return array
        if array.dtype is BOOL and dtype.itemsize == 1:
            return array.view(dtype)
        return array.astype(dtype, copy=False)

    def index(self) -> Array:
        if self._index is None:
            self._index = self.array.astype(np.intp)
        return self._index

    def look_up(self, table: Array) -> Array:
        """Each number as a position in the table. Bytes are translated twice as fast as taken,
        and a few comparisons are faster still."""
        array = self.array
        if not array.ndim or not array.itemsize == table.itemsize == 1:
            return table.take(self.index(), mode="wrap")
        held = table[:256].tobytes()
        if len(held) <= _SHORT_TABLE and (most := min(_FEW_STEPS, len(array) // _LANES_A_STEP)):
            steps = [(at, a ^ b) for at, (a, b) in enumerate(pairwise(held)) if a != b]
            if 0 < len(steps) <= most:
                return _stepped(array.view(np.uint8), held[0], steps).view(table.dtype)
        return np.frombuffer(bytearray(array.data).translate(held.ljust(256)), table.dtype)

    def equals(self, number: int) -> Mask:
        if not self.low <= number <= self.high or self.low == self.high:
            return self.low == number
        if self.is_truth and number:
            return self.array
        if number not in self._masks:
            self._masks[number] = ~self.array if self.is_truth else self.array == number
        return self._masks[number]

    def decoded(self, values: tuple[int, ...]) -> Numbers | None:
        """Each number as a position in the values."""
        key = type(values[0]), values
        if (found := self._decoded.get(key)) is None:
            if (found := _decoded(self, values)) is not self:
                self._decoded[key] = found
        return found

    def tested_by(self, mask: Mask) -> int | None:
        """The number for which `equals` gave this very mask."""
        return next((number for number, own in self._masks.items() if own is mask), None)

    def exceeds(self, number: int) -> Mask:
        return self.array > number if self.low <= number < self.high else self.low > number

    def tighten(self) -> None:
        if not self.is_tight:
            self.low, self.high, self.is_tight = int(self.array.min()), int(self.array.max()), True

    def clipped(self, low: int, high: int) -> Numbers:
        """For when only lanes that are switched off can lie outside."""
        if self.low < low or high < self.high:
            self.tighten()
        if low <= self.low and self.high <= high:
            return self
        dtype = width(min(low, self.low), max(high, self.high))
        ends = (min(max(end, low), high) for end in (self.low, self.high))
        return Numbers(self.cast(dtype).clip(dtype.type(low), dtype.type(high)), *ends)

    def shifted(self, by: int) -> Numbers:
        if not by:
            return self
        low, high = self.low + by, self.high + by
        dtype = width(min(low, self.low, by), max(high, self.high, by))
        return Numbers(self.cast(dtype) + dtype.type(by), low, high)


def _stepped(places: Array, first: int, steps: Sequence[tuple[int, int]]) -> Array:
    """Bytes that start as `first`, and in which some bits flip after each of some places."""
    found: Array = None
    for at, bits in steps:
        flips = (places > at).view(np.uint8)
        if bits > 1:
            flips *= bits
        found = flips if found is None else np.bitwise_xor(found, flips, found)
    return np.bitwise_xor(found, first, found) if first else found


class Coded:
    """Any values at all: each lane has `values[code]`. Columns often share their `codes`."""

    __slots__ = ("codes", "numbers", "slots", "values")

    def __init__(self, codes: Numbers, values: Sequence[Any]) -> None:
        self.codes, self.values = codes, values
        self.numbers: Numbers | None = None
        self.slots: Slots | None = None


class Slots:
    """Tuples: each lane has the items whose flags are set for it. If it `is_packed`, those come
    first, so an item's slot is its position."""

    def __init__(
        self, items: Sequence[Column], flags: Sequence[Mask] | None = None, is_packed: bool = False
    ) -> None:
        if flags is None:
            flags = [True] * len(items)
        elif any(flag is False for flag in flags):
            used = [flag is not False for flag in flags]
            items, flags = list(compress(items, used)), list(compress(flags, used))
        self.items, self.flags = items, flags
        self.is_full = all(flag is True for flag in flags)
        self.is_packed = is_packed or all(flag is True for flag in flags[:-1])
        self.size: Numbers | None = None
        self.packed: Slots | None = None

    def in_any_order(self) -> Slots:
        return self

    def moved(self, move: Callable[[Any], Any]) -> Slots:
        return Slots([*map(move, self.items)], [*map(move, self.flags)], self.is_packed)

    def blended(self, mask: Mask, other: Column) -> Column | None:
        """Itself in the lanes of the mask and the other elsewhere, if it has a quick way."""


class Later:
    """A field that is picked from several, and worked out only if it is read."""

    def __init__(
        self, selector: Numbers, options: Sequence[Patched], at: int, work: Callable[[], Column]
    ) -> None:
        self.selector, self.options, self.at, self.work = selector, options, at, work

    @cached_property
    def column(self) -> Column:
        return self.work()


def now(field: Column | Later) -> Column:
    return field.column if isinstance(field, Later) else field


class Patched(Slots):
    """Sheets: one of a few known ones in each lane, with `changes` to some fields. Picking among
    these moves only the fields that a rule changes, however many a sheet has."""

    is_full = is_packed = True
    size = packed = None

    def __init__(self, base: Fixed | Coded, changes: dict[int, Column | Later]) -> None:
        self.base, self.changes = base, changes
        self.flags = [True] * len(base.value if isinstance(base, Fixed) else base.values[0])

    def held(self, at: int) -> Column | Later:
        if at in self.changes:
            return self.changes[at]
        if isinstance(self.base, Fixed):
            return Fixed(self.base.value[at])
        return coded(self.base.codes, [value[at] for value in self.base.values])

    @cached_property
    def items(self) -> Sequence[Column]:  # type: ignore[override]
        return [now(self.held(at)) for at in range(len(self.flags))]

    def parts(self) -> list[Column]:
        return [self.base, *map(now, self.changes.values())]

    def moved(self, move: Callable[[Any], Any]) -> Slots:
        base, *fields = map(move, self.parts())
        return Patched(base, dict(zip(self.changes, fields, strict=True)))


def patched(column: Column) -> Patched | None:
    """The column as sheets, if it is of long tuples of one length."""
    if type(column) is Patched:
        return column
    if type(column) is not Fixed and type(column) is not Coded:
        return None
    values = [column.value] if isinstance(column, Fixed) else column.values
    is_alike = all(type(value) is tuple and len(value) == len(values[0]) for value in values)
    return Patched(column, {}) if is_alike and len(values[0]) >= FEWEST_FIELDS else None


class Gapped:
    """None in the lanes that are not `present`."""

    __slots__ = ("inner", "present")

    def __init__(self, inner: Column, present: Mask) -> None:
        self.inner, self.present = inner, present


Column: TypeAlias = Fixed | Numbers | Coded | Slots | Gapped


def both(a: Mask, b: Mask) -> Mask:
    if a is True or b is False or a is b:
        return b
    return a if b is True or a is False else a & b


def either(a: Mask, b: Mask) -> Mask:
    if a is False or b is True or a is b:
        return b
    return a if b is False or a is True else a | b


def negated(mask: Mask) -> Mask:
    return not mask if type(mask) is bool else ~mask


def truths(mask: Mask) -> Numbers:
    return constant(mask) if type(mask) is bool else Numbers(mask, 0, 1)


@lru_cache(maxsize=4096, typed=True)
def constant(value: int) -> Numbers:
    """Its array is a scalar, so it is for working with, and `settled` makes a column of it."""
    dtype = BOOL if type(value) is bool else width(value, value)
    return Numbers(dtype.type(value), int(value), int(value))


def settled(found: Numbers) -> Column:
    if found.array.ndim and found.low < found.high:
        return found
    return Fixed(found.array.item(0))


def whole_numbers(array: Array) -> Column:
    """The column of an array of whole numbers or truth values."""
    low, high = int(array.min()), int(array.max())
    if max(-low, high) > LARGEST:
        return column_of(array.tolist())
    narrow = array if array.dtype is BOOL else array.astype(width(low, high), copy=False)
    return settled(Numbers(narrow, low, high))


def column_of(values: Iterable[Any]) -> Column:
    """The column with these values, one for each lane."""
    known: dict[Any, int] = {}
    codes = np.array([known.setdefault(value, len(known)) for value in values])
    return coded(Numbers(codes.astype(width(0, len(known))), 0, len(known) - 1), list(known))


def coded(codes: Numbers, values: Sequence[Any]) -> Column:
    first = values[0]
    if codes.low == codes.high or (first == values[-1] and values.count(first) == len(values)):
        return Fixed(values[codes.low])
    return Coded(codes, values)


def numbers(column: Column) -> Numbers | None:
    """The column as whole numbers, if it is such. Lanes with None get any number."""
    if type(column) is Numbers:
        return column
    if type(column) is Fixed:
        value = column.value
        return constant(value) if isinstance(value, int) and abs(value) <= LARGEST else None
    if type(column) is Gapped:
        return numbers(column.inner)
    if type(column) is not Coded:
        return None
    if column.numbers is None and all(isinstance(v, int) or v is None for v in column.values):
        column.numbers = column.codes.decoded(tuple(_filled(column.values)))
    return column.numbers


def _decoded(codes: Numbers, values: Sequence[Any]) -> Numbers | None:
    low, high = int(min(values)), int(max(values))
    if max(-low, high) > LARGEST:
        return None
    if all(type(value) is bool for value in values):
        if values.count(True) > 1 and codes.array.ndim:
            return Numbers(codes.look_up(np.array(values)), 0, 1)
        mask: Mask = False
        for code in compress(range(len(values)), values):
            mask = either(mask, codes.equals(code))
        return truths(mask)
    if not codes.is_truth and list(values) == list(range(low, low + len(values))):
        return codes.shifted(low)
    return Numbers(codes.look_up(np.array(values, width(low, high))), low, high)


def _filled(values: Sequence[Any]) -> Sequence[Any]:
    if None not in values:
        return values
    some = next((value for value in values if value is not None), None)
    return [some if value is None else value for value in values]


def mask_of(column: Column) -> Mask:
    """Where a column of truth values is true."""
    if type(column) is Fixed:
        return bool(column.value)
    found = numbers(column)
    assert found
    return found.array if found.is_truth and found.low < found.high else found.exceeds(0)


def ungapped(column: Column) -> tuple[Column, Mask]:
    """The column with anything in place of None, and where it was not None."""
    if type(column) is Gapped:
        inner, present = ungapped(column.inner)
        return inner, both(column.present, present)
    if type(column) is Fixed and column.value is None:
        return UNREACHED, False
    if type(column) is Coded and None in column.values:
        present = coded(column.codes, [value is not None for value in column.values])
        return coded(column.codes, _filled(column.values)), mask_of(present)
    return column, True


def slots(column: Column) -> Slots | None:
    """The column as slots, if it is of tuples that are not too long."""
    if isinstance(column, Slots):
        return column
    if type(column) is Gapped:
        return slots(column.inner)
    if type(column) is Fixed and type(column.value) is tuple:
        is_short = len(column.value) <= 4 * _LONGEST_SPLIT
        return Slots([Fixed(item) for item in column.value]) if is_short else None
    if type(column) is not Coded:
        return None
    column.slots = column.slots or _split(column.codes, _filled(column.values))
    return column.slots


def _split(codes: Numbers, values: Sequence[Any]) -> Slots | None:
    if any(type(value) is not tuple or len(value) > _LONGEST_SPLIT for value in values):
        return None
    longest, least = max(values, key=len), min(map(len, values))
    items = [
        coded(codes, [(value if at < len(value) else longest)[at] for value in values])
        for at in range(len(longest))
    ]
    flags = [
        at < least or mask_of(coded(codes, [at < len(value) for value in values]))
        for at in range(len(longest))
    ]
    return Slots(items, flags, is_packed=True)


class _Mover:
    """Not a closure, which would refer to itself and keep its arrays until the collector came."""

    def __init__(self, move: Callable[[Array], Array]) -> None:
        self.move, self.done = move, dict[int, Any]()

    def moved(self, old: Any) -> Any:
        if type(old) is Fixed or type(old) is bool:
            return old
        if (new := self.done.get(id(old))) is not None:
            return new
        if type(old) is Numbers:
            new = Numbers(self.moved(old.array), old.low, old.high)
        elif type(old) is Coded:
            new = Coded(self.moved(old.codes), old.values)
        elif type(old) is Gapped:
            new = Gapped(self.moved(old.inner), self.moved(old.present))
        elif isinstance(old, Slots):
            new = old.moved(self.moved)
        else:
            new = self.move(old)
        self.done[id(old)] = new
        return new


def moved(columns: Iterable[Column], move: Callable[[Array], Array]) -> list[Column]:
    """The columns with their lanes rearranged. What they shared, they still share."""
    return list(map(_Mover(move).moved, columns))


def taken(columns: Iterable[Column], lanes: Array) -> list[Column]:
    """Only these lanes of the columns, in this order. A lane may be named twice."""
    return moved(columns, lambda array: array.take(lanes, mode="wrap"))


def values_of(column: Column, size: int) -> list[Any]:
    """The value in each lane, as play holds it."""
    if type(column) is Fixed:
        return [column.value] * size
    if type(column) is Numbers:
        return column.array.tolist()  # type: ignore[no-any-return]
    if type(column) is Coded:
        return list(map(column.values.__getitem__, column.codes.array.tolist()))
    if type(column) is Gapped:
        pairs = zip(values_of(column.inner, size), column.present.tolist(), strict=True)
        return [value if is_present else None for value, is_present in pairs]
    assert isinstance(column, Slots)
    rows = rows_of(column.items, size)
    if column.is_full:
        return rows
    flags = rows_of([settled(truths(flag)) for flag in column.flags], size)
    return list(map(tuple, map(compress, rows, flags)))


def rows_of(columns: Sequence[Column], size: int) -> list[tuple[Any, ...]]:
    return list(zip(*(values_of(column, size) for column in columns), strict=True)) or [()] * size
