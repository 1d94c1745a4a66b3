"""Kinds of dice and their modifiers, with the checks that hold at load and at play alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from attrs import frozen

from ..syntax.dice_modifiers import MEANINGS, Meaning

Ranges: TypeAlias = tuple[tuple[int | None, int | None], ...]

MOST_FACES = 1_000


class Failure(Exception):
    """A fault in the values of a roll. Whoever catches it knows the place."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message, self.hint = message, hint


class Kind(NamedTuple):
    """A die. With no `faces` it shows 1 to `sides`; with `words` its faces stand for them."""

    sides: int
    faces: tuple[int, ...] = ()
    words: tuple[str, ...] = ()

    @property
    def shows(self) -> Sequence[int]:
        return self.faces or range(1, self.sides + 1)

    @property
    def top(self) -> int:
        return max(self.faces) if self.faces else self.sides

    def count_in(self, ranges: Ranges) -> int:
        """How many sides show a face in any of the ranges."""
        if self.faces:
            return sum(is_in(face, ranges) for face in self.faces)
        covered = reached = 0
        for low, high in sorted((low or 0, self.sides if h is None else h) for low, h in ranges):
            low, high = max(low, reached + 1), min(high, self.sides)
            if low <= high:
                covered, reached = covered + high - low + 1, high
        return covered


NO_KIND = Kind(0)  # of a number that stands in a pool but was never a die


def _digit_dice(places: int) -> Kind:
    faces = tuple(int("".join(digits)) for digits in product("123456", repeat=places))
    return Kind(len(faces), faces)


D66, D666 = _digit_dice(2), _digit_dice(3)


@frozen
class Faces:
    """A die as a deck. Rolling until all dice differ has the odds of drawing from it."""

    kind: Kind

    def __iter__(self) -> Iterator[int]:
        return iter(self.kind.shows)

    def __len__(self) -> int:
        return self.kind.sides


class Modifier(NamedTuple):
    """`number` is the floor or cap, or how often a die may be rolled again (None for no limit)."""

    action: str  # a spelling of it
    ranges: Ranges
    number: int | None

    @property
    def does(self) -> Meaning:
        return MEANINGS[self.action]


def is_in(face: Any, ranges: Ranges) -> bool:
    for low, high in ranges:
        if (low is None or face >= low) and (high is None or face <= high):
            return True
    return False


def checked_count(count: int | Fraction, written: str, die: str) -> int:
    if count < 0:
        raise Failure(f"{count} dice cannot be rolled.", f"Write `(max(0, {written})){die}`.")
    if count.denominator != 1:
        mended = written.replace("/", "//") if written.count("/") == 1 else f"floor({written})"
        raise Failure(f"{count} is not a whole number of dice.", f"Write `({mended}){die}`.")
    return int(count)


def checked_kind(sides: int | Fraction) -> Kind:
    if sides < 1 or sides.denominator != 1:
        raise Failure(f"A die cannot have {sides} sides.", "It needs a whole number, 1 or more.")
    return Kind(int(sides))


def kind_with_faces(faces: tuple[int, ...], words: tuple[str, ...]) -> Kind:
    if not 0 < len(faces) <= MOST_FACES:
        raise Failure(f"A die with its own faces has from 1 to {MOST_FACES:,} of them.")
    return Kind(len(faces), faces, words)


def different_faces(count: int, kind: Kind) -> Faces:
    if kind.sides > MOST_FACES:
        raise Failure(f"`u` takes dice of at most {MOST_FACES:,} sides.", "Use `draw` on a range.")
    if len(set(kind.shows)) < kind.sides:
        raise Failure("`u` needs a die with no face twice.", "To deal from a list, use `draw`.")
    if count > kind.sides:
        message = f"{count} dice cannot all differ, with only {kind.sides} faces."
        raise Failure(message, f"Roll at most {kind.sides}, or take out the `u`.")
    return Faces(kind)


def checked_modifiers(kind: Kind, written: Sequence[Any]) -> tuple[Modifier, ...]:
    """An explosion with no ranges gets the top face. One that would never stop is refused."""
    modifiers = []
    for spelling, ranges, number in written:
        does = MEANINGS[spelling]
        if does.explodes:
            if not kind.sides:
                raise Failure("This is a number that was never rolled, so it cannot explode.")
            ranges = tuple(span or (kind.top, kind.top) for span in ranges)
            if number is not None and number < 0:
                raise Failure(f"A die cannot explode {number} times.", "Use a depth of 0 or more.")
        if does.again and number is None and kind.count_in(ranges) == kind.sides:
            raise Failure(
                "This roll never stops: every face of the die is rolled again.",
                "Leave at least one face that stands.",
            )
        modifiers.append(Modifier(spelling, ranges, number))
    return tuple(modifiers)


def window(mode: str, count: int, size: int) -> tuple[int, int]:
    """The slice of `size` dice, highest first, that a keep or a drop leaves."""
    count = max(0, min(count, size))
    if mode == "highest":
        return 0, count
    if mode == "lowest":
        return size - count, size
    if mode == "drop lowest":
        return 0, size - count
    if mode == "drop highest":
        return count, size
    above = (size - count) // 2
    return above, above + count


def face_of(key: Any) -> Any:
    """Of a die that has its size with it. Any other value stays as it is."""
    return key[0] if type(key) is tuple and len(key) == 2 and type(key[1]) is Kind else key
