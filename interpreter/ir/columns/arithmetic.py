"""Array forms on numbers. A primitive's own `bound` chooses the width of its result, and one that
might not fit is left to Python's whole numbers, so nothing overflows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import product, repeat
from math import ceil, floor
from typing import Any

import numpy as np

from ...dsl.core.dice import Failure
from ...runtime.primitives import PRIMITIVES
from ...runtime.primitives.bounds import Size, interval
from ...runtime.primitives.table import ARRAY_FORMS, CHECKS_RANGE, TEST
from ...runtime.run import Run
from ...runtime.values import Keys
from ..graph import Fixed
from .choosing import blend_numbers, choose, updated
from .distinct import distinct, most_rows
from .kinds import (
    BOOL,
    FEWEST_FIELDS,
    LARGEST,
    Coded,
    Column,
    Numbers,
    Patched,
    Slots,
    both,
    coded,
    constant,
    negated,
    numbers,
    settled,
    slots,
    truths,
    ungapped,
    width,
)
from .lanes import FORMS, Lanes, form

_ON_TRUTHS = "larger", "smaller", "not"
_DIVIDES = "floordiv", "mod"
_FEW_MAPS = 1 << 14


@lru_cache(maxsize=8192)
def _bounds(name: str, *spans: tuple[int, int]) -> tuple[int, int, int]:
    """The ends of the result, and the size of the largest number on the way to it."""
    found = PRIMITIVES[name].bound(*(Size(interval(*span)) for span in spans)).numbers
    low, high = floor(max(found.low, -2 * LARGEST)), ceil(min(found.high, 2 * LARGEST))
    return low, high, max(abs(end) for span in (*spans, (low, high)) for end in span)


def calculate(name: str, *args: Numbers, largest: int = LARGEST) -> Numbers | None:
    low, high, most = _bounds(name, *[(one.low, one.high) for one in args])
    dtype = width(0, most)
    if most > largest or dtype.itemsize > max([one.array.itemsize for one in args]):
        for one in args:
            one.tighten()
        low, high, most = _bounds(name, *[(one.low, one.high) for one in args])
        if most > largest:
            return None
        dtype = width(0, most)
    if name in _ON_TRUTHS and all(one.is_truth for one in args):
        dtype = BOOL
    arrays = [one.cast(dtype) for one in args]
    if name in _ON_TRUTHS and len(args) == 2 and arrays[0].ndim != arrays[1].ndim:
        # NumPy's extremes are quick only on two arrays.
        short, long = sorted(arrays, key=np.ndim)
        arrays = [long, np.full(len(long), short)]
    found = getattr(np, ARRAY_FORMS[name])(*arrays)
    return Numbers(found, low, high) if found.ndim else constant(found.item())


def _number(column: Column) -> Numbers | None:
    return column if type(column) is Numbers else numbers(column) if type(column) is Fixed else None


def _calculated(name: str, lanes: Lanes, *args: Column) -> Column | None:
    found: Any
    if len(args) == 2 and type(args[0]) is Numbers and (right := _number(args[1])):
        found = [args[0], right]
    elif name in TEST and len(args) == 2:
        found = comparable(args)
    else:
        found = [one for arg in args if (one := numbers(arg))]
    if not found or len(found) < len(args):
        return None
    if name == "eq" and found[1].low == found[1].high:
        return settled(truths(found[0].equals(found[1].low)))
    if name in _DIVIDES:  # a lane that is switched off may hold a zero
        found[1] = blend_numbers(found[1].equals(0), constant(1), found[1])
    result = calculate(name, *found, largest=lanes.batch.largest)
    return result and settled(result)


def comparable(columns: Sequence[Column]) -> list[Numbers] | None:
    """Numbers that compare with one another as the values do."""
    if any(type(one) is not Numbers and ungapped(one)[1] is not True for one in columns):
        return None
    if len(found := [n for column in columns if (n := numbers(column))]) == len(columns):
        return found
    if all(type(column) in (Fixed, Coded) for column in columns):
        return _ranked(columns)
    parts = [part.items for column in columns if (part := slots(column)) and part.is_full]
    if len(parts) < len(columns) or len(set(map(len, parts))) > 1:
        return None
    keys: list[Numbers] | None = [constant(0)] * len(columns)
    for field in zip(*parts, strict=True):
        digits = comparable(field)
        keys = keys and digits and _followed_by(keys, digits)
    return keys


def _ranked(columns: Sequence[Column]) -> list[Numbers] | None:
    held = [one.values if type(one) is Coded else [one.value] for one in columns]  # type: ignore[union-attr]
    try:
        ranks = {value: rank for rank, value in enumerate(sorted(set().union(*held)))}
    except TypeError:  # such as a sheet's unknown fields, which have no order
        return None
    found = [
        coded(one.codes if type(one) is Coded else constant(0), [ranks[value] for value in values])
        for one, values in zip(columns, held, strict=True)
    ]
    return [one for column in found if (one := numbers(column))]


def _followed_by(keys: Sequence[Numbers], digits: Sequence[Numbers]) -> list[Numbers] | None:
    """Numbers that compare by the keys, and then by the digits."""
    low = min(digit.low for digit in digits)
    base = max(digit.high for digit in digits) - low + 1
    found = []
    for key, digit in zip(keys, digits, strict=True):
        scaled = key if base == 1 else calculate("mul", key, constant(base))
        if not scaled or not (total := calculate("add", scaled, digit.shifted(-low))):
            return None
        found.append(total)
    return found


def _checked(name: str, lanes: Lanes, *args: Column) -> Column | None:
    """A check that holds at the ends of the live lanes' numbers holds in each lane."""
    first, function = numbers(args[0]), PRIMITIVES[name].function
    others = [numbers(arg) or arg for arg in args[1:]]
    if not first or not all(type(one) in (Numbers, Fixed) for one in others):
        return None
    ends = [(one.low, one.high) if type(one) is Numbers else (one.value,) for one in others]  # type: ignore[union-attr]
    run = [Run(lanes.batch.limits)] * PRIMITIVES[name].metered
    for is_last in False, True:
        if is_last and first.low < first.high:
            some = constant(int(first.array.item(np.argmax(lanes.live))))
            first = blend_numbers(lanes.live, first, some)
            first.tighten()
        try:
            moves = [function(*run, *at) - at[0] for at in product((first.low, first.high), *ends)]
        except Failure:
            continue
        return settled(first.shifted(moves[0]))
    return None


FORMS.update({name: partial(_calculated, name) for name in ARRAY_FORMS})
FORMS.update({name: partial(_checked, name) for name in CHECKS_RANGE})


@form
def _same(lanes: Lanes, value: Column) -> Column:
    return value


@form
def _after(lanes: Lanes, check: Column, value: Column) -> Column:
    return value


def _is_map(parts: Sequence[Column]) -> bool:
    """A map whose keys vary is lighter as one code than as slots."""
    return len(parts) == 2 and type(parts[0]) is Coded and type(parts[0].values[-1]) is Keys


@form
def _tuple(lanes: Lanes, *items: Column) -> Column:
    known = [item.value for item in items if type(item) is Fixed]
    if len(known) == len(items):
        return Fixed(tuple(known))
    if _is_map(items) and most_rows(items) <= _FEW_MAPS:
        return coded(*distinct(items, lanes.size, lanes.index()))
    if len(items) < FEWEST_FIELDS:
        return Slots(items)
    # Fields that follow from one set of codes, as those of a picked sheet do, stay together.
    shared = Counter(item.codes for item in items if type(item) is Coded).most_common(1)
    changes: dict[int, Any] = {}
    fields: list[Iterable[Any]] = []
    for at, item in enumerate(items):
        if type(item) is Coded and item.codes is shared[0][0]:
            fields.append(item.values)
        else:
            fields.append(repeat(item.value if type(item) is Fixed else None))
            changes |= {} if type(item) is Fixed else {at: item}
    if len(changes) > len(items) // 2:
        return Slots(items)
    rows = zip(*fields, strict=False)
    base: Any = coded(shared[0][0], list(rows)) if shared else Fixed(next(rows))
    return Patched(base, changes)


def updates_known_list(options: Sequence[Column]) -> bool:
    """Such a pick leaves the list known until a live lane changes it."""
    return len(options) == 2 and type(options[0]) is Fixed and type(options[0].value) is tuple


@form
def _pick(lanes: Lanes, selector: Column, *options: Column) -> Column | None:
    at = numbers(selector)
    if at and updates_known_list(options):
        chosen = both(lanes.live, at.equals(1))
        return updated(chosen, options[1], options[0]) if np.any(chosen) else options[0]
    return at and choose(at, options, lanes.live)


@form
def _missing(lanes: Lanes, value: Column) -> Column:
    return settled(truths(negated(ungapped(value)[1])))


@form
def _present(lanes: Lanes, value: Column, *_: Column) -> Column | None:
    inner, present = ungapped(value)
    return None if np.any(both(lanes.live, negated(present))) else inner


@form
def _nonzero(lanes: Lanes, value: Column) -> Column | None:
    found = numbers(value)
    return value if found and not np.any(both(lanes.live, found.equals(0))) else None
