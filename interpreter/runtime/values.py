"""Values as a rule holds them (see `dsl.types`), as plain Python, and as text."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from copy import deepcopy
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias

from attrs import frozen

from ..dsl.core.types import (
    BOOL,
    DICE,
    JOINT,
    NUMBER,
    RESULT,
    TEXT,
    Die,
    ListOf,
    MapOf,
    Outcome,
    Pool,
    Scale,
    Sheet,
    Skippable,
    Type,
    Whole,
)
from ..dsl.core.unrolled import text_of
from ..dsl.source.spelling import folded_key

_ITEMS_SHOWN = 100
_BITS_SHOWN = 13_000  # Python refuses to print much more


class Keys:
    """A map's keys in order. Text keys are found in any letter case."""

    __slots__ = ("_hash", "positions", "written")

    def __init__(self, written: Iterable[Hashable]) -> None:
        self.written = tuple(written)
        self.positions = {folded_key(key): index for index, key in enumerate(self.written)}
        self._hash = hash(self.written)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Keys) and self.written == other.written

    def __lt__(self, other: Keys) -> bool:
        return self.written < other.written

    def __reduce__(self) -> tuple[Any, ...]:
        return Keys, (self.written,)


# An input's name, then each field, position or key on the way to a sheet in it.
Origin: TypeAlias = tuple[Hashable, ...]


class Unknown(dict[Any, Any]):
    """A sheet's last item: the fields that its ruleset does not know. They ride along untouched.

    So does its `origin`, once `with_origins` has given it one. A rule's `==` sees neither.
    """

    origin: Origin | None = None

    def __hash__(self) -> int:  # type: ignore[override]
        return len(self)


def with_origins(value: Any, type: Type | None, origin: Origin) -> Any:
    """The value with each sheet in it marked with where it is.

    Only what needs origins asks for them, so rolls do not pay, and odds take equal sheets for one.
    Python's `==` does not see them, so give marked values to the walker alone.
    """
    match type:
        case ListOf(inner):
            return tuple(with_origins(item, inner, (*origin, at)) for at, item in enumerate(value))
        case MapOf(key, inner):
            entries = zip(value[0].written, value[1], strict=True)
            marked = (with_origins(item, inner, (*origin, exported(k, key))) for k, item in entries)
            return value[0], tuple(marked)
        case Sheet(fields=fields, authored=True):
            unknown = Unknown(value[-1] or ())
            unknown.origin = origin
            slots = zip(fields.items(), value, strict=False)
            return (*(with_origins(v, s.type, (*origin, n)) for (n, s), v in slots), unknown)
    return value


@frozen(cache_hash=True)
class Identified:
    """The last item of a sheet while a rule with `do` tells it from others that are equal."""

    identity: str
    extras: Any


class FrozenMap(dict[Any, Any]):
    """A sheet or a map as an outcome, which must be usable as a key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenMap, (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("this mapping cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


def is_exported_as_held(type: Type) -> bool:
    """Whether `exported(value, type, frozen=True)` is the value itself."""
    if isinstance(type, ListOf):
        return is_exported_as_held(type.item)
    if isinstance(type, Sheet) and type.name == JOINT:
        return all(slot.type and is_exported_as_held(slot.type) for slot in type.fields.values())
    return isinstance(type, Whole) or type in (BOOL, TEXT)


def exported(value: Any, type: Type | None, frozen: bool = False) -> Any:
    """The value as plain Python. `frozen` makes it hashable: tuples in place of lists."""
    sequence = tuple if frozen else list
    match type:
        case Whole():
            return +value  # a count of odds may hold 1 as `True`, which is the same key
        case Scale(words=words):
            return words[value]
        case ListOf(inner):
            return sequence(exported(item, inner, frozen) for item in value)
        case Pool(face):
            return sequence(exported(die[0], face) for die in value)
        case Die(face):
            return exported(value[0], face)
        case Skippable(inner):
            return None if value is None else exported(value, inner, frozen)
        case Outcome(slots=slots):
            return None if value[0] is None else exported(value[0], slots[RESULT].type, frozen)
        case MapOf(key, inner):
            entries = zip(value[0].written, value[1], strict=True)
            plain = {exported(k, key): exported(v, inner, frozen) for k, v in entries}
            return FrozenMap(plain) if frozen else plain
        case Sheet(name, fields):
            items = [
                exported(v, s.type, frozen) for s, v in zip(fields.values(), value, strict=False)
            ]
            if name == JOINT:
                return tuple(items)
            plain = dict(zip(fields, items, strict=True))
            unknown = value[-1] if type.authored else None
            unknown = unknown.extras if isinstance(unknown, Identified) else unknown
            return FrozenMap(plain) if frozen else plain | deepcopy(dict(unknown or {}))
    if type == DICE:
        return text_of(value) if value[0] else value[1]
    if type == NUMBER and value.denominator == 1:
        return int(value)
    return bool(value) if type == BOOL else value


def shown_number(number: int | Fraction) -> str:
    if max(abs(number.numerator), number.denominator).bit_length() > _BITS_SHOWN:
        return "(a number too long to show)"
    return str(number)


def shown(value: Any, type: Type | None, in_text: bool = False) -> str:
    """The value as an explanation writes it or, `in_text`, as it reads in a sentence."""
    if isinstance(type, Whole):
        return str(+value) if value.bit_length() < _BITS_SHOWN else shown_number(value)
    match type:
        case Scale(words=words, printed=printed):
            return str((printed or words)[value])
        case ListOf(inner) | Pool(inner):
            inner = Die(inner) if isinstance(type, Pool) else inner
            if in_text:
                return ", ".join(shown(item, inner, True) for item in value)
            return f"[{_some(shown(item, inner) for item in value)}]"
        case Die(face):
            return shown(value[0], face)
        case Skippable(inner):
            return "skipped" if value is None else shown(value, inner, in_text)
        case Outcome(slots=slots):
            if value[0] is None:
                return "skipped"
            result = slots[RESULT].type
            if isinstance(result, Pool) and isinstance(result.face, Whole):
                return shown_number(sum(die[0] for die in value[0]))
            return shown(value[0], result, in_text)
        case MapOf(key, inner):
            entries = zip(value[0].written, value[1], strict=True)
            listed = _some(f"{shown(k, key, True)}: {shown(v, inner)}" for k, v in entries)
            return listed if in_text else f"{{{listed}}}"
        case Sheet(name, fields):
            held = dict(zip(fields, value, strict=False))
            if "name" in fields and fields["name"].type == TEXT and held["name"]:
                return str(held["name"])
            return f"{name}({_some(f'{n}={shown(held[n], s.type)}' for n, s in fields.items())})"
    if type == BOOL:
        return "true" if value else "false"
    if type == DICE:
        return text_of(value)
    if type == TEXT:
        return str(value) if in_text else f'"{value}"'
    return shown_number(value)


def _some(texts: Iterable[str]) -> str:
    kept: list[str] = []
    length = 0
    for text in texts:
        if len(kept) == _ITEMS_SHOWN or length > 20 * _ITEMS_SHOWN:
            kept.append("...")
            break
        kept.append(text)
        length += len(text)
    return ", ".join(kept)
