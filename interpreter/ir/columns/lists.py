"""Array forms on short lists, which are held as slots. Filtering a list only changes its flags."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial, wraps
from typing import Any

import numpy as np

from ...dsl.core.dice import window
from ..graph import Fixed
from .arithmetic import calculate, comparable
from .choosing import blend, blend_numbers, choose, is_same, without_idle_gaps
from .kinds import (
    Coded,
    Column,
    Gapped,
    Later,
    Mask,
    Numbers,
    Patched,
    Slots,
    both,
    coded,
    constant,
    either,
    mask_of,
    negated,
    now,
    numbers,
    patched,
    settled,
    slots,
    taken,
    truths,
    width,
)
from .lanes import FORMS, Form, Lanes, form
from .stacking import stacked

_FEW_SLOTS, _MOST_MEETINGS = 10, 1_000


def on_list(function: Form) -> Form:
    """A form whose first argument comes as slots."""

    @wraps(function)
    def given_slots(lanes: Lanes, items: Column, *rest: Column) -> Column | None:
        found = slots(items)
        return found and function(lanes, found, *rest)

    return form(given_slots)


def total(terms: Sequence[Numbers]) -> Numbers | None:
    found: Numbers | None = constant(0)
    for term in terms:
        found = found and calculate("add", found, term)
    return found


def size_of(items: Slots) -> Numbers:
    items = items.in_any_order()
    if items.size is None:
        unsure = [truths(flag) for flag in items.flags if flag is not True]
        most, least = len(items.flags), len(items.flags) - len(unsure)
        counts = sum((flag.cast(width(0, most)) for flag in unsure), width(0, most).type(least))
        items.size = Numbers(counts, least, most)
    return items.size


def first_of(items: Sequence[Column], size: Numbers) -> Slots:
    """So many of the items in each lane."""
    if size.high > _FEW_SLOTS:
        size.tighten()
    items = items[: max(0, size.high)]
    return Slots(items, [size.exceeds(at) for at in range(len(items))], is_packed=True)


def packed(items: Slots) -> Slots:
    if items.is_packed:
        return items
    if items.packed is None:
        size = size_of(items)
        size.tighten()
        lanes = len(size.array)
        # Row `n` gets the slot of each lane's item `n`.
        sources = np.zeros((size.high + 1, lanes), width(0, len(items.items)))
        if len(items.items) <= _FEW_SLOTS:
            seen = np.zeros(lanes, np.int8)
            for flag in items.flags[:-1]:
                seen += flag
                sources += seen <= np.arange(size.high + 1, dtype=np.int8)[:, None]
        else:
            cells = np.arange(lanes)
            for slot, flag in enumerate(items.flags):
                where = slice(None) if flag is True else flag.nonzero()[0]
                sources.reshape(-1)[cells[where]] = slot
                cells[where] += lanes
        last = len(items.items) - 1
        if last >= _FEW_SLOTS and (whole := stacked(items.items, lanes)):
            places = sources[:-1].astype(np.intp) * lanes + np.arange(lanes)
            moved = [taken([whole], row)[0] for row in places]
        else:
            moved = [choose(Numbers(row, 0, last), items.items) for row in sources[:-1]]
        items.packed = first_of(moved, size)
    return items.packed


def item_of_sparse(items: Slots, at: Numbers) -> Column:
    """For one item of a long list with gaps, counting up to it is far quicker than packing it."""
    dtype = width(0, max(at.high, len(items.flags)))
    before = at.cast(dtype) + np.zeros(len(size_of(items).array), dtype)
    slot = np.zeros_like(before)
    for flag in items.flags[:-1]:
        before -= flag if type(flag) is bool else flag.view(np.int8)
        slot += (before >= 0).view(np.int8)
    return choose(Numbers(slot, 0, len(items.flags) - 1), items.items)


def side_by_side(columns: Sequence[Column]) -> list[Slots] | None:
    """Lists of one length, with their items in the same slots."""
    found = [one for column in columns if (one := slots(column))]
    if len(found) < len(columns):
        return None
    if len({tuple(map(id, one.flags)) for one in found}) == 1:
        return found
    found = list(map(packed, found))
    flags = min((one.flags for one in found), key=len)
    return [Slots(one.items[: len(flags)], flags, is_packed=True) for one in found]


@on_list
def _size(lanes: Lanes, items: Slots) -> Column:
    return settled(size_of(items))


@form
def _item(lanes: Lanes, whole: Column, index: Column) -> Column | None:
    found = _item_of(whole, index)
    return found and without_idle_gaps(found, lanes.live)


def _item_of(whole: Column, index: Column) -> Column | None:
    if not (at := numbers(index)) or at.high < 0:
        return None
    if type(whole) is Fixed and type(whole.value) is tuple and whole.value:
        return coded(at.clipped(0, len(whole.value) - 1), whole.value)
    if type(whole) is Patched and at.low == at.high and at.low < len(whole.flags):
        return now(whole.held(at.low))
    items = slots(whole)
    return choose(at, options) if items and (options := packed(items).items) else None


@form
def _face(lanes: Lanes, die: Column) -> Column | None:
    return _item(lanes, die, Fixed(0))


@form
def _put(lanes: Lanes, whole: Column, index: Column, value: Column) -> Column | None:
    if type(index) is Fixed and (sheets := patched(whole)) and index.value < len(sheets.flags):
        changes = {at: field for at, field in sheets.changes.items() if at != index.value}
        usual = now(Patched(sheets.base, {}).held(index.value))
        if type(value) is Numbers or not is_same(lanes.live, value, usual):
            changes[index.value] = value
        return Patched(sheets.base, changes)
    if not (at := numbers(index)) or not (items := slots(whole)):
        return None
    items = packed(items)
    changed = [
        blend(at.equals(slot), value, item, lanes.live) for slot, item in enumerate(items.items)
    ]
    return Slots(changed, items.flags, is_packed=True)


@form
def _compress(lanes: Lanes, items: Column, kept: Column) -> Column | None:
    if not (found := side_by_side([items, kept])):
        return None
    return Slots(found[0].items, list(map(both, found[0].flags, map(mask_of, found[1].items))))


@on_list
def _sum(lanes: Lanes, items: Slots) -> Column | None:
    terms, items = [], items.in_any_order()
    for item, flag in zip(items.items, items.flags, strict=True):
        if not (term := numbers(item)):
            return None
        terms.append(blend_numbers(flag, term, constant(0)))
    found = total(terms)
    return found and settled(found)


FORMS["exact_sum"] = _sum


@on_list
def _concat(lanes: Lanes, left: Slots, other: Column) -> Column | None:
    if not (right := slots(other)) or not lanes.fits(len(left.items) + len(right.items)):
        return None
    is_packed = left.is_full and right.is_packed
    joined = Slots([*left.items, *right.items], [*left.flags, *right.flags], is_packed)
    # A list that grows in a loop must not keep a slot for each item that it might have had.
    return packed(joined) if len(joined.items) > 4 * _FEW_SLOTS else joined


@on_list
def _flatten(lanes: Lanes, lists: Slots) -> Column | None:
    items: list[Column] = []
    flags: list[Mask] = []
    for one, flag in zip(lists.items, lists.flags, strict=True):
        if not (inner := slots(one)):
            return None
        items += inner.items
        flags += map(partial(both, flag), inner.flags)
    return Slots(items, flags) if lanes.fits(len(items) + len(lists.items)) else None


@on_list
def _reverse(lanes: Lanes, items: Slots) -> Column:
    return Slots(items.items[::-1], items.flags[::-1])


@on_list
def _keep(lanes: Lanes, items: Slots, mode: Fixed, count: Column) -> Column | None:
    if not (wanted := numbers(count)):
        return None
    items = packed(items)
    base = len(items.items) + 1
    scaled = calculate("mul", wanted.clipped(0, base), constant(base))
    cases = scaled and calculate("add", scaled, size_of(items))
    if not cases or cases.high - cases.low > 4096:
        return None
    ends = [window(mode.value, *divmod(one, base)) for one in range(cases.low, cases.high + 1)]
    codes = cases.shifted(-cases.low)
    start, stop = (numbers(coded(codes, side)) for side in zip(*ends, strict=True))
    assert start and stop
    flags = [both(negated(start.exceeds(at)), stop.exceeds(at)) for at in range(base - 1)]
    return Slots(items.items, flags, is_packed=start.high == 0)


def leading(items: Slots, default: Column) -> Column:
    last = 1 if items.is_packed else None
    for item, flag in zip(items.items[:last][::-1], items.flags[:last][::-1], strict=True):
        default = blend(flag, item, default)
    return default


@on_list
def _pairs(lanes: Lanes, left: Slots, other: Column) -> Column | None:
    if not (right := slots(other)):
        return None
    left, right = packed(left), packed(right)
    items = [Slots(pair) for pair in zip(left.items, right.items, strict=False)]
    return Slots(items, list(map(both, left.flags, right.flags)), is_packed=True)


@on_list
def _tag(lanes: Lanes, faces: Slots, kind: Column) -> Column:
    return Slots([Slots([face, kind]) for face in faces.items], faces.flags, faces.is_packed)


@on_list
def _faces(lanes: Lanes, pool: Slots) -> Column | None:
    faces = [face for die in pool.items if (face := _face(lanes, die))]
    return Slots(faces, pool.flags, pool.is_packed) if len(faces) == len(pool.items) else None


def _same_numbers(left: Numbers, right: Numbers) -> Mask:
    if left.low == left.high:
        return right.equals(left.low)
    return left.equals(right.low) if right.low == right.high else left.array == right.array


def _matches(items: Slots, item: Column) -> list[Mask] | None:
    if not (keys := comparable([item, *items.items])):
        return None
    pairs = zip(keys[1:], items.flags, strict=True)
    return [both(flag, _same_numbers(keys[0], key)) for key, flag in pairs]


@on_list
def _contains(lanes: Lanes, items: Slots, item: Column) -> Column | None:
    if (matches := _matches(items.in_any_order(), item)) is None:
        return None
    found: Mask = False
    for match in matches:
        found = either(found, match)
    return settled(truths(found))


@on_list
def _find(lanes: Lanes, items: Slots, item: Column) -> Column | None:
    if (matches := _matches(packed(items), item)) is None:
        return None
    return leading(Slots([Fixed(at + 1) for at in range(len(matches))], matches), Fixed(0))


@form
def _apart(lanes: Lanes, ours: Column, theirs: Column, *_: Column) -> Column | None:
    if not (left := slots(ours)) or not (right := slots(theirs)):
        return None
    for item, flag in zip(right.items, right.flags, strict=True):
        matches = _matches(left, item)
        if matches is None or any(np.any(both(both(lanes.live, flag), one)) for one in matches):
            return None
    return Fixed(None)


@form
def _unique(lanes: Lanes, items: Column, by: Column) -> Column | None:
    found = side_by_side([items, by])
    if not found or not (keys := comparable(found[1].items)):
        return None
    flags: list[Mask] = []
    low = min(key.low for key in keys)
    if (span := max(key.high for key in keys) - low) < min(62, 4 * len(keys)):
        seen = np.zeros(lanes.size, dtype := width(0, 2 << span))  # a bit for each key
        for key, flag in zip(keys, found[0].flags, strict=True):
            bit = dtype.type(1) << key.shifted(-low).cast(dtype)
            flags.append(both(flag, seen & bit == 0))
            seen |= bit if flag is True else bit * flag
        return Slots(found[0].items, flags)
    if len(keys) > 4 * _FEW_SLOTS:
        return None
    for key, flag in zip(keys, found[0].flags, strict=True):
        for earlier, kept in zip(keys, flags, strict=False):
            flag = both(flag, negated(both(kept, _same_numbers(key, earlier))))
        flags.append(flag)
    return Slots(found[0].items, flags)


@form
def _without(lanes: Lanes, items: Column, by: Column, removed: Column) -> Column | None:
    """Dice are left to play's own rule, as one without a twin takes another's place."""
    found, gone = side_by_side([items, by]), slots(removed)
    if not found or not gone or len(gone.items) * len(found[0].items) > _MOST_MEETINGS:
        return None
    if any(map(slots, gone.items)) or not (keys := comparable([*gone.items, *found[1].items])):
        return None
    flags = list(found[0].flags)
    for key, is_left in zip(keys, gone.flags, strict=False):
        for at, own in enumerate(keys[len(gone.items) :]):
            stays = negated(both(both(is_left, flags[at]), _same_numbers(own, key)))
            flags[at], is_left = both(flags[at], stays), both(is_left, stays)
    return Slots(found[0].items, flags)


@form
def _range(lanes: Lanes, first: Column, last: Column) -> Column | None:
    low, high = numbers(first), numbers(last)
    if not low or not high or not (span := calculate("sub", high, low)):
        return None
    span.tighten()
    if span.high > 8 * _FEW_SLOTS or not lanes.fits(span.high + 1):
        return None
    return first_of([settled(low.shifted(at)) for at in range(span.high + 1)], span.shifted(1))


@form
def _repeat(lanes: Lanes, item: Column, times: Column) -> Column | None:
    size = numbers(times)
    if not size or size.high > 8 * _FEW_SLOTS or not lanes.fits(size.high):
        return None
    return first_of([item] * size.high, size)


def _most_items(value: Any) -> int:
    """No fewer than `sized` counts, in a column or a plain value."""
    if type(value) is Patched:
        return sum(map(_most_items, [value.base, *value.changes.values()]))
    if type(value) is Later:
        return max(_most_items(option.held(value.at)) for option in value.options)
    if isinstance(value, Slots):
        return len(items := value.in_any_order().items) + sum(map(_most_items, items))
    if type(value) is tuple:
        return _most_in_tuple(value)
    if type(value) is Coded:
        return max(map(_most_items, value.values))
    if type(value) in (Fixed, Gapped):
        return _most_items(value.value if type(value) is Fixed else value.inner)
    return len(value) >> 6 if type(value) is str else 0


@lru_cache(maxsize=256)
def _most_in_tuple(value: tuple[Any, ...]) -> int:
    return len(value) + sum(map(_most_items, value))


@form
def _sized(lanes: Lanes, value: Column) -> Column | None:
    return value if _most_items(value) <= lanes.batch.limits.items else None
