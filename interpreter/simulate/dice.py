"""The array forms of rolling and drawing. Tests hold them to play's own, in `primitives.dice`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..dsl.core.dice import Faces, Kind, Modifier, Ranges
from ..dsl.syntax.dice_modifiers import ADDED, EXPLODED
from ..ir.columns.arithmetic import calculate
from ..ir.columns.choosing import blend, blend_numbers
from ..ir.columns.distinct import distinct
from ..ir.columns.kinds import (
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
    negated,
    numbers,
    settled,
    slots,
    width,
)
from ..ir.columns.lanes import FORMS, Form, Lanes
from ..ir.columns.lists import first_of, item_of_sparse, size_of
from ..ir.graph import Fixed
from ..ir.shapes import UNREACHED
from .randomness import LARGEST_BOUND

_MOST_CASES = 32
_FEW_DRAWN = 4
_MOST_DRAWN = 24
_LONGEST_CHAIN = 24  # that is likely in a batch; a die that goes on longer is rolled lane by lane
_EXTREMES: dict[object, str] = {max: "larger", min: "smaller"}


def _is_usual(lanes: Lanes, kind: Kind) -> bool:
    is_small = max(map(abs, kind.faces), default=0) <= LARGEST_BOUND
    return is_small and 0 < kind.sides <= min(LARGEST_BOUND, lanes.batch.limits.sides)


def _thrown(lanes: Lanes, kind: Kind, size: int) -> Numbers:
    sides = lanes.batch.chance.below(kind.sides, size)
    if not kind.faces:
        return Numbers(sides.astype(width(1, kind.sides), copy=False) + 1, 1, kind.sides)
    low, high = min(kind.faces), max(kind.faces)
    return Numbers(np.array(kind.faces, width(low, high)).take(sides), low, high)


def _below(lanes: Lanes, bounds: Numbers) -> Numbers:
    bounds, chance = bounds.clipped(1, LARGEST_BOUND), lanes.batch.chance
    if bounds.low == bounds.high:
        found = chance.below(bounds.high, lanes.size)
    else:
        found = chance.below_each(bounds.array, bounds.high)
    return Numbers(found.astype(width(0, bounds.high)), 0, bounds.high - 1)


def _die(lanes: Lanes, kind: Fixed) -> Column | None:
    if not _is_usual(lanes, kind.value):
        return None
    lanes.charge("dice", 1)
    return settled(_thrown(lanes, kind.value, lanes.size))


def _wanted(lanes: Lanes, count: Column) -> Numbers | None:
    """The count in the live lanes, and no more in the others."""
    if (found := numbers(count)) and found.high - found.low > 2:
        found = blend_numbers(lanes.live, found, constant(0))
        found.tighten()
    return found and found.clipped(0, max(0, found.high))


def _by_case(
    lanes: Lanes, kind: Column, modifiers: Column, roll: Callable[..., Column | None]
) -> Column | None:
    """Roll for each kind of die, with its modifiers, in the lanes that have it."""
    if type(kind) is Fixed and type(modifiers) is Fixed:
        codes, cases = constant(0), [(kind.value, modifiers.value)]
    else:
        codes, cases = distinct([kind, modifiers], lanes.size, lanes.index())
    if len(cases) > _MOST_CASES or not all(_can_roll(lanes, *case) for case in cases):
        return None
    result: Column = UNREACHED
    for code, case in enumerate(cases):
        if not (own := roll(lanes.where(codes.equals(code)), *case)):
            return None
        result = blend(codes.equals(code), own, result)
    return result


def _can_roll(lanes: Lanes, kind: Kind, modifiers: Sequence[Modifier]) -> bool:
    def is_brief(one: Modifier) -> bool:
        if one.number is not None and abs(one.number) <= _LONGEST_CHAIN:
            return True
        if one.does.picks:
            return abs(one.number or 0) <= LARGEST_BOUND
        return 3 * kind.count_in(one.ranges) <= 2 * kind.sides

    return _is_usual(lanes, kind) and all(map(is_brief, modifiers))


def _roll(lanes: Lanes, count: Column, kind: Column, modifiers: Column) -> Column | None:
    wanted = _wanted(lanes, count)
    if not wanted or not lanes.fits(4 * wanted.high):
        return None

    def roll(own: Lanes, kind: Kind, modifiers: Sequence[Modifier]) -> Column | None:
        own.charge("dice", wanted.high, lambda: wanted.array)
        faces = [settled(_thrown(own, kind, own.size)) for _ in range(wanted.high)]
        return _modified(first_of(faces, wanted), own, kind, modifiers)

    is_plain = type(modifiers) is Fixed and not modifiers.value
    if is_plain and type(kind) is Coded:
        if all(one and not one.faces and _is_usual(lanes, one) for one in kind.values):
            sides = numbers(coded(kind.codes, [one.sides for one in kind.values]))
            assert sides
            lanes.charge("dice", wanted.high, lambda: wanted.array)
            faces = [settled(_below(lanes, sides).shifted(1)) for _ in range(wanted.high)]
            return first_of(faces, wanted)
    return _by_case(lanes, kind, modifiers, roll)


def _modify(lanes: Lanes, faces: Column, kind: Column, modifiers: Column) -> Column | None:
    if not (items := slots(faces)) or not all(map(numbers, items.items)):
        return None
    return _by_case(lanes, kind, modifiers, partial(_modified, items))


def _is_in(face: Numbers, ranges: Ranges) -> Mask:
    found: Mask = False
    for low, high in ranges:
        above = low is None or face.exceeds(low - 1)
        found = either(found, both(above, high is None or negated(face.exceeds(high))))
    return found


def _modified(dice: Slots, lanes: Lanes, kind: Kind, modifiers: Sequence[Modifier]) -> Slots:
    for modifier in modifiers:
        faces: list[Column] = []
        extras: list[tuple[Column, Mask]] = []
        for item, flag in zip(dice.items, dice.flags, strict=True):
            face = numbers(item)
            assert face
            if modifier.does.picks:
                face = calculate(_EXTREMES[modifier.does.picks], face, constant(modifier.number))
            else:
                again = lanes.where(both(flag, _is_in(face, modifier.ranges)))
                face = _again(again, face, kind, modifier, extras)
            assert face
            faces.append(settled(face))
        added, flags = zip(*extras, strict=True) if extras else ((), ())
        dice = Slots([*faces, *added], [*dice.flags, *flags], dice.is_packed and not extras)
    return dice


def _again(
    lanes: Lanes, face: Numbers, kind: Kind, modifier: Modifier, extras: list[tuple[Column, Mask]]
) -> Numbers:
    """What stands in place of a die that the live lanes roll again. `extras` gets what it adds."""
    if not lanes.count:
        return face
    (_, ranges, most), does, size = modifier, modifier.does, lanes.size
    going: Array = np.arange(size) if lanes.live is True else lanes.index()
    chain: list[tuple[Array, Numbers]] = []
    while len(going) and (most is None or len(chain) < most):
        new = _thrown(lanes, kind, len(going))
        lanes.charge("dice", 1, partial(np.bincount, going, minlength=size))
        chain.append((going, new.shifted(-does.penalty)))
        going = going[np.broadcast_to(_is_in(new, ranges), len(going))]
    if does.again == EXPLODED:
        for going, new in chain:
            shown, flag = np.full(size, new.array[0]), np.zeros(size, bool)
            shown[going], flag[going] = new.array, True
            extras.append((Numbers(shown, new.low, new.high), flag))
        return face
    low, high = face.low, face.high
    for _, new in chain:
        is_added = does.again == ADDED
        low = min(low, new.low + low * is_added)
        high = max(high, new.high + high * is_added)
    standing = np.full(size, face.array, width(low, high))
    for going, new in chain:
        standing[going] = standing[going] + new.array if does.again == ADDED else new.array
    return Numbers(standing, low, high)


def _draw(lanes: Lanes, deck: Column, count: Column) -> Column | None:
    if type(deck) is Fixed:
        deck = Fixed(tuple(deck.value)) if isinstance(deck.value, Faces) else deck
        size = constant(len(deck.value))
    elif cards := slots(deck):
        deck, size = cards, size_of(cards)
    else:
        return None
    wanted = _wanted(lanes, count)
    if not wanted or wanted.high > _MOST_DRAWN or size.high > lanes.batch.limits.sides:
        return None
    lanes.charge("dice", wanted.high, lambda: wanted.array)
    # Each card is drawn from those that are left, and then counted among them all.
    dtype, most = width(0, size.high + wanted.high), min(wanted.high, size.high)
    places = [_below(lanes, size.shifted(-taken)).cast(dtype) for taken in range(most)]
    for earlier in reversed(range(most)):
        for later in places[earlier + 1 :]:
            later += later >= places[earlier]
    is_sparse = type(deck) is Slots and not deck.is_packed and most <= _FEW_DRAWN
    pick = item_of_sparse if is_sparse else partial(FORMS["item"], lanes)
    drawn = [pick(deck, Numbers(at, 0, size.high + most)) for at in places]  # type: ignore[arg-type]
    return first_of([card or UNREACHED for card in drawn], wanted)


DICE_FORMS: dict[str, Form] = {"die": _die, "roll": _roll, "modify": _modify, "draw": _draw}
