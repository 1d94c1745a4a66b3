"""A character's fields through JSON and back, with the types that JSON lacks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any
from uuid import UUID

from ..dsl.source.document import Table
from ..dsl.source.errors import Error

FROM_JSON = "Read stored text with `json.loads` first."
_PARTS = {"sheet", "fields", "derived", "failed_checks", "typed"}
_SURELY_WHOLE = 2**53  # past this, many stores round a number


def _moment_as_text(moment: datetime) -> str:
    """With the name of its time zone, if that has one."""
    return f"{moment}[{key}]" if (key := getattr(moment.tzinfo, "key", None)) else str(moment)


def _moment(text: str) -> datetime:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    written, _, key = text.removesuffix("]").partition("[")
    moment = datetime.fromisoformat(written)
    with suppress(ZoneInfoNotFoundError):
        return moment.astimezone(ZoneInfo(key)) if key else moment
    return moment


_FROM_TEXT: dict[type, Callable[[str], Any]] = {
    int: int,
    float: float,
    Fraction: Fraction,
    Decimal: Decimal,
    date: date.fromisoformat,
    datetime: _moment,
    time: time.fromisoformat,
    timedelta: lambda text: timedelta(microseconds=int(text)),
    bytes: bytes.fromhex,
    UUID: UUID,
}
_AS_TEXT: dict[type, Callable[[Any], str]] = {
    bytes: bytes.hex,
    datetime: _moment_as_text,
    timedelta: lambda span: str(span // timedelta(microseconds=1)),
}
_COLLECTIONS = (list, tuple, set, frozenset)
_MAKERS: dict[str, Callable[[Any], Any]] = {
    kind.__name__: make for kind, make in _FROM_TEXT.items()
}


def typed_fields(fields: Mapping[Any, Any]) -> list[Any]:
    """Each field that JSON would change, as its name and value with their types."""
    changed = (pair for pair in fields.items() if not _is_json(dict([pair])))
    return [[tagged(name), tagged(value, str(name))] for name, value in changed]


def _is_json(value: Any) -> bool:
    if type(value) is dict:
        return all(type(key) is str and _is_json(item) for key, item in value.items())
    if type(value) is list:
        return all(map(_is_json, value))
    if type(value) in (int, float):
        return bool(abs(value) < _SURELY_WHOLE)
    return value is None or isinstance(value, str | bool)


def tagged(value: Any, field: str = "") -> Any:
    """As JSON that keeps every type and order. `field` is where it stands, for a message."""
    kind = type(value)
    if isinstance(value, Mapping):
        paths = (f"{field}.{key}" if field else str(key) for key in value)
        pairs = zip(value.items(), paths, strict=True)
        return {"dict": [[tagged(key, field), tagged(item, path)] for (key, item), path in pairs]}
    if kind in _COLLECTIONS:
        return {kind.__name__: [tagged(item, field) for item in value]}
    if _is_json(value):
        return value
    if kind in _FROM_TEXT:
        return {kind.__name__: _AS_TEXT.get(kind, str)(value)}
    where = f"The field `{field:.80}`" if field else "A field's name"
    message = f"{where} holds a value of the type {kind.__name__}, which cannot be stored."
    raise Error(message, hint="Give it as text or as a number.")


def untagged(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    ((tag, content),) = value.items()
    if tag == "dict":
        return {untagged(key): untagged(item) for key, item in content}
    for kind in _COLLECTIONS:
        if tag == kind.__name__:
            return kind(map(untagged, content))
    if tag == "Fraction" and "e" in content.casefold():
        raise ValueError(content)  # its exponent would be written out in full
    return _MAKERS[tag](content)


def is_stored(value: Any) -> bool:
    """Whether it is what a character's `as_data()` gave, and not the fields themselves."""
    return (
        type(value) is dict
        and type(value.get("fields")) is dict
        and _PARTS >= value.keys() >= {"sheet", "derived"}
    )


def refuse_unread(value: Any) -> None:
    """Read as YAML, a stored character's JSON would seem to have none of its fields."""
    if isinstance(value, Table) and is_stored({**value, "fields": {}}) and "fields" in value:
        raise Error("This is a stored character, not its fields.", value.place, FROM_JSON)


def stored_fields(data: Mapping[str, Any]) -> dict[Any, Any]:
    try:
        typed = {untagged(name): untagged(value) for name, value in data.get("typed", ())}
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError, RecursionError):
        raise Error("This stored character is damaged: its `typed` cannot be read.") from None
    names = {str(name).casefold(): name for name in typed if not isinstance(name, str)}
    named = ((names.get(str(key).casefold(), key), one) for key, one in data["fields"].items())
    return dict(named) | typed
