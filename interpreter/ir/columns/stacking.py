"""Lay a list's slots end to end, as more lanes. What is done to each item is then done once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..graph import Fixed
from ..shapes import UNREACHED
from .choosing import recoded
from .kinds import Array, Coded, Column, Mask, Numbers, Slots, moved, numbers, ungapped, width


def _end_to_end(arrays: Sequence[Array], size: int, dtype: np.dtype) -> Array:
    found = np.empty((len(arrays), size), dtype)
    for row, array in zip(found, arrays, strict=True):
        row[:] = array
    return found.ravel()


def stacked_masks(masks: Sequence[Mask], size: int) -> Mask:
    return all(mask is True for mask in masks) or _end_to_end(masks, size, np.dtype(bool))


def stacked_numbers(found: Sequence[Numbers], size: int) -> Numbers:
    low, high = min(one.low for one in found), max(one.high for one in found)
    dtype = np.dtype(bool) if all(one.is_truth for one in found) else width(low, high)
    return Numbers(_end_to_end([one.array for one in found], size, dtype), low, high)


def stacked(columns: Sequence[Column], size: int) -> Column | None:
    """None unless they are of one kind."""
    first = next((one for one in columns if one is not UNREACHED), UNREACHED)
    columns = [first if one is UNREACHED else one for one in columns]
    kinds = set(map(type, columns))
    if kinds == {Fixed} and all(one is first for one in columns):
        return first
    if kinds == {Slots}:
        return _stacked_slots(columns, size)  # type: ignore[arg-type]
    held = [one for one in columns if type(one) is Coded]
    if kinds == {Coded} and all(one.values is held[0].values for one in held):
        return Coded(stacked_numbers([one.codes for one in held], size), held[0].values)
    if held and kinds <= {Coded, Fixed}:
        codes, values = recoded(columns, size)
        return Coded(stacked_numbers(codes, size), values)
    found = [n for one in columns if ungapped(one)[1] is True and (n := numbers(one))]
    if len(found) < len(columns) or len({one.is_truth for one in found}) > 1:
        return None
    return stacked_numbers(found, size)


def _stacked_slots(lists: Sequence[Slots], size: int) -> Slots | None:
    if len({len(one.items) for one in lists}) > 1:
        return None
    fields = zip(*(one.items for one in lists), strict=True)
    items = [item for field in fields if (item := stacked(field, size))]
    flags = [stacked_masks(own, size) for own in zip(*(one.flags for one in lists), strict=True)]
    is_packed = all(one.is_packed for one in lists)
    return Slots(items, flags, is_packed) if len(items) == len(flags) else None


def unstacked(columns: Sequence[Column], at: int, size: int) -> list[Column]:
    return moved(columns, lambda array: array[at * size : (at + 1) * size])
