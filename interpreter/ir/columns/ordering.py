"""Array forms that put lists in order. A sorting network makes the same swaps in every lane."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial, reduce
from typing import Any

import numpy as np

from ..graph import Fixed
from ..shapes import same
from .arithmetic import calculate, comparable
from .choosing import blend, blend_masks, blend_numbers, choose, codes_of
from .kinds import (
    LARGEST,
    Array,
    Coded,
    Column,
    Mask,
    Numbers,
    Slots,
    both,
    coded,
    constant,
    either,
    mask_of,
    negated,
    numbers,
    settled,
    slots,
    truths,
    ungapped,
    width,
)
from .lanes import FORMS, Lanes, form
from .lists import first_of, leading, on_list, packed, side_by_side, size_of

_LARGEST_NETWORK = 64
_MOST_SPARSE = 16


@cache
def _swaps(size: int) -> list[tuple[int, int]]:
    """Batcher's merge exchange."""

    def swaps() -> Iterator[tuple[int, int]]:
        top = step = 1 << (size - 1).bit_length() >> 1
        while step:
            limit, bit, gap = top, 0, step
            while gap:
                yield from ((at, at + gap) for at in range(size - gap) if at & step == bit)
                limit, bit, gap = limit >> 1, step, limit - step
            step >>= 1

    return list(swaps())


def _arrays(keys: Sequence[Numbers], flags: Sequence[Mask], size: int) -> tuple[list[Array], int]:
    """The keys in one width. A slot that is not set is given the number below them all."""
    floor = constant(min(key.low for key in keys) - 1)
    dtype = width(floor.low, max(key.high for key in keys))
    arrays = [blend_numbers(*pair, floor).cast(dtype) for pair in zip(flags, keys, strict=True)]
    return [array if array.ndim else np.full(size, array) for array in arrays], floor.low


def _descending(arrays: list[Array]) -> list[Array]:
    if len(arrays) > _LARGEST_NETWORK:
        wide = np.stack(arrays, axis=1, dtype=np.promote_types(arrays[0].dtype, np.int32))
        wide.sort()
        return list(wide.T[::-1].astype(arrays[0].dtype, order="C"))
    for i, j in _swaps(len(arrays)):
        arrays[i], arrays[j] = np.maximum(arrays[i], arrays[j]), np.minimum(arrays[i], arrays[j])
    return arrays


class Ordered(Slots):
    """The source by its keys, highest first. Each key ends in bits that count down the slots.

    It is sorted only when an item past the first is wanted by its position. Until then its items
    stay in their slots, so going through an order of play reads each fighter where it is."""

    def __init__(self, source: Slots, keys: Sequence[Numbers]) -> None:
        self.source, self.keys = source, keys
        self.is_full, self.is_packed = source.is_full, True

    def like(self, items: Sequence[Column], flags: Sequence[Mask]) -> Slots:
        """Other items in the same order."""
        if any(flag is False for flag in flags):  # they keep their slots, which the keys name
            some = next(
                (item for item, on in zip(items, flags, strict=True) if on is not False), None
            )
            if some is None:
                return Slots([])
            never = np.zeros(self.lanes, bool)
            items = [
                some if flag is False else item for item, flag in zip(items, flags, strict=True)
            ]
            flags = [never if flag is False else flag for flag in flags]
        return Ordered(Slots(items, flags), self.keys)

    @property
    def lanes(self) -> int:
        return max(int(key.array.size) for key in self.keys)

    def in_any_order(self) -> Slots:
        return self.source

    def moved(self, move: Callable[[Any], Any]) -> Slots:
        return Ordered(
            move(self.source), [move(key) if key.array.ndim else key for key in self.keys]
        )

    def blended(self, mask: Mask, other: Column) -> Column | None:
        if not (theirs := self._among(other)):
            return None
        keys = list(map(partial(blend_numbers, mask), self.keys, theirs[1]))
        flags = list(map(partial(blend_masks, mask), self.source.flags, theirs[0]))
        return Ordered(self.source, keys).like(self.source.items, flags)

    def _among(self, other: Column) -> tuple[Sequence[Mask], Sequence[Numbers]] | None:
        """The other list's flags and keys, if it is made of the same known items."""
        items = self.source.items
        if type(other) is Ordered:
            is_alike = len(items) == len(other.keys) and all(map(same, items, other.source.items))  # type: ignore[arg-type]
            return (other.source.flags, other.keys) if is_alike else None
        if type(other) not in (Fixed, Coded) or any(type(item) is not Fixed for item in items):
            return None
        codes, lists = codes_of(other, self.lanes)
        found = _places(tuple(item.value for item in items), tuple(lists))  # type: ignore[union-attr]
        if not found:
            return None
        flags = [mask_of(coded(codes, own)) for own in found[0]]
        return flags, [key for own in found[1] if (key := numbers(coded(codes, own)))]

    def _item(self, key: Array) -> Column:
        most = _countdown(len(self.keys))[0]
        slot = (~key & key.dtype.type(most)).astype(width(0, most), copy=False)
        return choose(Numbers(slot, 0, most), self.source.items)

    @cached_property
    def _sorted(self) -> Slots:
        size, keys = size_of(self.source), _arrays(self.keys, self.source.flags, self.lanes)[0]
        return first_of([*map(self._item, _descending(keys)[: size.high])], size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sorted, name)

    def first(self, default: Column) -> Column:
        present = reduce(either, self.source.flags)
        keys = _arrays(self.keys, self.source.flags, self.lanes)[0]
        return blend(present, self._item(reduce(np.maximum, keys)), default)


def _countdown(slots: int) -> range:
    most = (1 << (slots - 1).bit_length()) - 1
    return range(most, most - slots, -1)


@lru_cache(maxsize=64)
def _places(items: tuple[Any, ...], lists: tuple[Any, ...]) -> tuple[list[Any], list[Any]] | None:
    """For each item, whether each list has it, and its key there."""
    if len(set(items)) < len(items):
        return None
    if any(type(one) is not tuple or len(set(one) & set(items)) < len(one) for one in lists):
        return None
    ends, keys = _countdown(len(items)), []
    for item, end in zip(items, ends, strict=True):
        ranks = [len(items) - one.index(item) if item in one else 0 for one in lists]
        # Where it is absent any key will do, and one key for all lanes costs nothing.
        keys.append([(rank or max(ranks)) * (ends[0] + 1) + end for rank in ranks])
    return [[item in one for one in lists] for item in items], keys


def in_one_order(columns: Sequence[Column]) -> list[Slots] | None:
    """The sources of lists that have the same keys and flags."""
    found = [one for one in columns if type(one) is Ordered]
    orders = {tuple(map(id, (*one.keys, *one.source.flags))) for one in found}
    return (
        [one.source for one in found] if len(found) == len(columns) and len(orders) == 1 else None
    )


def _ordered(lanes: Lanes, items: Column, by: Column, descending: bool) -> Slots | None:
    ties: Sequence[Numbers] | None = None
    if (found := in_one_order([items, by])) and type(items) is Ordered:
        ties = items.keys
    elif not (found := side_by_side([items, by])):
        return None
    if (count := len(found[0].items)) < 2:
        return found[0]
    if count > _LARGEST_NETWORK and Coded in map(type, found[0].items):
        return None  # each place would choose among all of their values
    if not (keys := comparable(found[1].items)):
        return None
    ties = ties or list(map(constant, _countdown(count)))
    keys = _followed(keys, ties, descending, lanes.size)
    if not keys and type(items) is Ordered and type(by) is Ordered:
        return _ordered(lanes, items._sorted, by._sorted, descending)
    return Ordered(found[0], keys) if keys else None


def _followed(
    keys: Sequence[Numbers], ties: Sequence[Numbers], descending: bool, size: int
) -> list[Numbers] | None:
    """Keys that order by these and then by the ties, whose last bits they keep."""
    unit = _countdown(len(ties))[0] + 1
    base = -((min(tie.low for tie in ties) - max(tie.high for tie in ties) - 1) // unit) * unit
    if max(max(-key.low, key.high) + 1 for key in keys) * base > LARGEST >> 8:
        for key in keys:
            key.tighten()
    step, found = base if descending else -base, []
    for key, tie in zip(keys, ties, strict=True):
        low, high = sorted((key.low * step, key.high * step))
        most = max(-low, high, base) + max(-tie.low, tie.high)
        if most > LARGEST:
            return None
        dtype = width(0, most)
        array = key.cast(dtype) * dtype.type(step) + tie.cast(dtype)
        found.append(Numbers(array, low + tie.low, high + tie.high))
    if not any(key.array.ndim for key in found):
        found[0] = Numbers(np.full(size, found[0].array), found[0].low, found[0].high)
    return found


@form
def _arrange(lanes: Lanes, items: Column, by: Column, descending: Column) -> Column | None:
    return _ordered(lanes, items, by, descending.value) if type(descending) is Fixed else None


def _plain(items: Slots) -> list[Numbers] | None:
    """The items, if all are columns of numbers and not of truth values."""
    is_long = len(items.items) > _MOST_SPARSE
    held = [(is_long and ungapped(one)[1] is True and numbers(one)) or one for one in items.items]
    found = [item for item in held if type(item) is Numbers and not item.is_truth]
    is_plain = found and len(found) == len(items.items)
    return found if is_plain and min(one.low for one in found) > -LARGEST else None


@on_list
def _sort(lanes: Lanes, items: Slots) -> Column | None:
    items = packed(items) if len(items.items) > _MOST_SPARSE else items
    if not (found := _plain(items)):
        return _ordered(lanes, items, items, descending=True)
    arrays, floor = _arrays(found, items.flags, lanes.size)
    low, high = floor + items.is_full, max(one.high for one in found)
    faces = [settled(Numbers(array, low, high)) for array in _descending(arrays)]
    return first_of(faces, size_of(items))


@on_list
def _leading(lanes: Lanes, items: Slots, default: Column) -> Column:
    return items.first(default) if type(items) is Ordered else leading(items, default)


def _extreme(name: str, lanes: Lanes, whole: Column, default: Column) -> Column | None:
    if not (items := slots(whole)):
        return None
    items = items.in_any_order()
    if items.items and all(type(one) is Numbers and one.is_truth for one in items.items):
        deciding = (
            mask_of(one) if name == "larger" else negated(mask_of(one)) for one in items.items
        )
        is_decided = reduce(either, map(both, items.flags, deciding))
        truth = settled(truths(is_decided if name == "larger" else negated(is_decided)))
        return blend(reduce(either, items.flags), truth, default)
    if not (found := _plain(items)):
        ordered = _ordered(lanes, items, items, descending=name == "larger")
        return ordered and _leading(lanes, ordered, default)
    ends = [end for one in found for end in (one.low, one.high)]
    best: Numbers | None = (worst := constant((min if name == "larger" else max)(ends)))
    for one, flag in zip(found, items.flags, strict=True):
        best = best and calculate(name, best, blend_numbers(flag, one, worst))
    return best and blend(reduce(either, items.flags), settled(best), default)


FORMS.update(top=partial(_extreme, "larger"), bottom=partial(_extreme, "smaller"))
