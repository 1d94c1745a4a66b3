"""Array forms that take a list's items together: its sets, runs, choices and running totals."""

from __future__ import annotations

from itertools import combinations
from math import comb

from ..graph import Fixed
from .arithmetic import calculate
from .choosing import blend_numbers
from .kinds import Column, Mask, Numbers, Slots, both, constant, negated, numbers, settled, width
from .lanes import FORMS, Lanes
from .lists import on_list, packed
from .stacking import stacked_numbers

_MOST_FACES, _MOST_MEETINGS = 128, 20_000


def _tallies(lanes: Lanes, items: Slots) -> dict[int, Numbers] | None:
    """How many items show each face, from the lowest up."""
    items = items.in_any_order()
    dice = [die for item in items.items if (die := numbers(item)) and not die.is_truth]
    if not dice or len(dice) < len(items.items):
        return None
    faces = range(min(die.low for die in dice), max(die.high for die in dice) + 1)
    if len(faces) > _MOST_FACES or len(faces) * len(dice) > _MOST_MEETINGS:
        return None
    absent = constant(faces[0] - 1)
    shown = [blend_numbers(*pair, absent) for pair in zip(items.flags, dice, strict=True)]
    table = stacked_numbers(shown, lanes.size).array.reshape(len(shown), lanes.size)
    counts = ((table == face).sum(0, width(0, len(dice))) for face in faces)
    return {face: Numbers(own, 0, len(dice)) for face, own in zip(faces, counts, strict=True)}


def _largest_first(lanes: Lanes, groups: list[Slots], flags: list[Mask]) -> Column | None:
    """From the lowest up. Of two with one size, the higher comes first."""
    flags = flags[::-1]
    sizes = Slots([one.items[0] for one in reversed(groups)], flags)
    return FORMS["arrange"](lanes, Slots(groups[::-1], flags), sizes, Fixed(True))


@on_list
def _sets(lanes: Lanes, items: Slots) -> Column | None:
    if not (tallies := _tallies(lanes, items)):
        return None
    found = []
    for face, size in tallies.items():
        if not (total := calculate("mul", size, constant(face))):
            return None
        found.append(Slots([settled(size), Fixed(face), settled(total)]))
    return _largest_first(lanes, found, [size.exceeds(0) for size in tallies.values()])


@on_list
def _runs(lanes: Lanes, items: Slots) -> Column | None:
    if not (tallies := _tallies(lanes, items)):
        return None
    shown: list[Mask] = [size.exceeds(0) for size in tallies.values()]
    found, size, total = [], constant(0), constant(0)
    for high, is_shown in zip(tallies, shown, strict=True):
        size = blend_numbers(is_shown, size.shifted(1), constant(0))
        total = blend_numbers(is_shown, total.shifted(high), constant(0))
        if not (low := calculate("sub", constant(high + 1), size)):
            return None
        found.append(Slots([settled(size), Fixed(high), settled(low), settled(total)]))
    return _largest_first(lanes, found, list(map(both, shown, map(negated, [*shown[1:], False]))))


@on_list
def _choices(lanes: Lanes, items: Slots, count: Column) -> Column | None:
    if type(count) is not Fixed or not 0 < count.value <= len((items := packed(items)).items) <= 64:
        return None
    if comb(len(items.items), count.value) * (count.value + 1) > lanes.batch.limits.items:
        return None
    if not lanes.fits(comb(len(items.items), count.value)):
        return None
    ways = list(combinations(range(len(items.items)), count.value))
    found = [Slots([items.items[at] for at in way]) for way in ways]
    return Slots(found, [items.flags[way[-1]] for way in ways])


@on_list
def _running(lanes: Lanes, items: Slots) -> Column | None:
    total, found = constant(0), []
    for item, flag in zip(items.items, items.flags, strict=True):
        if not (term := numbers(item)) or term.is_truth:
            return None
        term = blend_numbers(flag, term, constant(0))
        if not (added := calculate("add", total, term, largest=lanes.batch.largest)):
            return None
        found.append(settled(total := added))
    return Slots(found, items.flags, items.is_packed)
