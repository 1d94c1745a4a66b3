"""The types of values, and how each is held while a rule runs.

Types are erased: a scale word is its position, a sheet is a tuple of its fields, a map is
(keys, values), a die is (face, kind), and a pool is a tuple of dice, highest first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from attrs import Factory, define, field, frozen

from ..source.errors import Place


@frozen
class Plain:
    name: str


@frozen
class Whole:
    """A whole number. `possible` holds its values where they are known, to check lookups."""

    low: int | None = None
    high: int | None = None
    possible: frozenset[int] | None = field(default=None, eq=False)


@define(eq=False)
class Scale:
    name: str
    words: tuple[str, ...]
    columns: tuple[str, ...]
    printed: tuple[str, ...] = ()  # each word as it is shown, where that differs for any


@frozen
class Function:
    """A formula in the program's table of functions. Its arguments are the slots that it reads."""

    name: str
    reads: tuple[str, ...]


@define(eq=False)
class Slot:
    """An input, a field or a step. Its type is None if its definition is faulty."""

    name: str
    type: Type | None
    place: Place | None = None
    default: Function | None = None
    default_text: str | None = None
    path: tuple[str, ...] = ()  # in the index


@define(eq=False)
class Sheet:
    """A record. An author's sheet has one more item, for the fields that it does not know."""

    name: str
    fields: dict[str, Slot]
    derived: dict[str, Slot] = Factory(dict)
    authored: bool = True


@define(eq=False)
class Outcome:
    """What a call gives: its result, its inputs after their updates, then its steps.

    If the result is a step that may be skipped, that step is `skippable`. It `is_listed` once a
    formula has put it in a list or a map.
    """

    rule: str
    slots: dict[str, Slot]
    private: frozenset[str] = frozenset()
    skippable: Slot | None = None
    result_text: str = ""
    is_listed: bool = False


@frozen
class Member:
    """A sheet held as its position in a roster, where it has the type `entry`. See `members`.

    `roster` is the id of that variable, and `owners` the inputs or `start` values it may be from.
    """

    sheet: Sheet
    entry: Sheet = field(eq=False)
    roster: int
    owners: frozenset[str]


@frozen
class ListOf:
    item: Type


@frozen
class MapOf:
    key: Type
    value: Type


@frozen
class Die:
    face: Type


@frozen
class Pool:
    face: Type
    possible: frozenset[int] | None = field(default=None, eq=False)


@frozen
class Skippable:
    """A `when` step with no `otherwise`: None if it was skipped."""

    value: Type


Type: TypeAlias = (
    Plain | Whole | Scale | Sheet | Member | Outcome | ListOf | MapOf | Die | Pool | Skippable
)

INT = Whole()
NUMBER = Plain("number")
BOOL = Plain("bool")
TEXT = Plain("text")
DICE = Plain("dice")  # see `unrolled`
AS_HELD = Plain("as held")  # only ever expected: any value, with the `dice` that it holds unrolled
NOTHING = Plain("nothing")  # the items of an empty list
POOL = Pool(INT)
RESULT = "(result)"  # no author can write this name, so a step may be called `result`
JOINT = "(joint)"  # the record of several things that one question asks about

NAMED_TYPES: dict[str, Type] = {
    "int": INT,
    "number": NUMBER,
    "bool": BOOL,
    "text": TEXT,
    "pool": POOL,
    "dice": DICE,
}


def record(name: str, **fields: Type) -> Sheet:
    """The type of something that a built-in makes."""
    return Sheet(name, {key: Slot(key, type) for key, type in fields.items()}, authored=False)


def parts_of(type: Type) -> list[Type]:
    """The types that a value of this type holds directly."""
    match type:
        case ListOf(item) | Skippable(item):
            return [item]
        case MapOf(key, value):
            return [key, value]
        case Sheet(fields=slots) | Outcome(slots=slots):
            return [slot.type for slot in slots.values() if slot.type]
    return []


def types_in(type: Type) -> Iterator[Type]:
    """The type, and each one within it."""
    unread, seen = [type], set()
    while unread:
        if id(type := unread.pop()) not in seen:
            yield type
            seen.add(id(type))
            unread += parts_of(type)


def holds(type: Type, test: Callable[[Type], bool]) -> bool:
    """Whether the type, or any within it, passes the test."""
    return any(map(test, types_in(type)))


def loosened(type: Type) -> Type:
    """The type without what is known about one particular value."""
    match type:
        case Whole():
            return INT
        case Pool(face):
            return Pool(face)
        case ListOf(item):
            return ListOf(loosened(item))
        case MapOf(key, value):
            return MapOf(loosened(key), loosened(value))
    return type


def spelled(type: Type) -> str:
    """The type as it is written in a ruleset."""
    match type:
        case Whole(low, high):
            return "int" if low is None else f"{low}..{'' if high is None else high}"
        case Plain(name) | Scale(name) | Sheet(name):
            return name
        case ListOf(item):
            return f"list of {spelled(item)}"
        case MapOf(key, value):
            keys = "" if key in (TEXT, NOTHING) else f"{spelled(key)} to "
            return f"map of {keys}{spelled(value)}"
        case Pool():
            return "pool"
        case Die(inner) | Skippable(inner) | Member(inner):
            return spelled(inner)
        case Outcome(slots=slots):
            return spelled(slots[RESULT].type or NOTHING)


_DESCRIBED = {
    "number": "a number",
    "bool": "true or false",
    "text": "text",
    "dice": "dice",
    "nothing": "nothing",
}


def described(type: Type) -> str:
    """The type as it is called in a message."""
    match type:
        case Whole(None, None):
            return "a whole number"
        case Whole(low, high):
            return f"a whole number from {low} {'up' if high is None else f'to {high}'}"
        case Plain(name):
            return _DESCRIBED[name]
        case Scale(name):
            return f"a word of the scale {name}"
        case Sheet(name, authored=authored):
            article = "an" if name[0] in "AEIOUaeiou" else "a"
            return f"{article} {name}{' sheet' * authored}"
        case ListOf(item) if item == NOTHING:
            return "an empty list"
        case Pool(Scale(name)):
            return f"a pool of {name} dice"
        case Pool():
            return "a pool of dice"
        case Die(inner) | Skippable(inner) | Member(inner):
            return described(inner)
        case Outcome(slots=slots):
            return described(slots[RESULT].type or NOTHING)
    return f"a {spelled(type)}"


def filling_order(slots: Mapping[str, Slot], missing: Iterable[str]) -> list[tuple[str, Function]]:
    """The defaults of the missing slots, each after those that it reads."""
    waiting = dict.fromkeys(missing)

    def fill(name: str) -> Iterator[tuple[str, Function]]:
        if name in waiting and (default := slots[name].default):
            del waiting[name]
            for read in default.reads:
                yield from fill(read)
            yield name, default

    return [step for name in list(waiting) for step in fill(name)]
