"""What one written value means: a number, nothing, or whatever YAML takes it for."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..dsl.core.types import TEXT, ListOf, Scale, Type
from ..dsl.source.document import Items, Table, Text
from ..dsl.source.limits import Limits

_DECIMAL = r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"[-+]?({_DECIMAL}|\d+/0*[1-9]\d*)")
_OUT_OF = re.compile(r"([-+]?\d+) */ *(\d+)")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([., _'])\d{3}(\1\d{3})*")
_CARRIED_NUMBER = re.compile(rf"[-+]?(?!0\d){_DECIMAL}", re.ASCII)
_CARRIED_WORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in {"null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_LONGEST_CARRIED_NUMBER = 300


def number_in(written: str) -> Fraction | None:
    return Fraction(written) if _NUMBER.fullmatch(written) else None


def is_disguised(written: str) -> bool:
    """Whether it comes to a whole number, but is spelt as another: `10/10`, `1.000`."""
    number = number_in(written)
    is_whole = number is not None and number.denominator == 1
    return is_whole and bool(_OUT_OF.fullmatch(written) or _THOUSANDS.fullmatch(written))


def number_hint(written: str) -> str:
    """Why this is not plainly one number, and what to write."""
    if pair := _OUT_OF.fullmatch(written):
        return (
            f"`{written}` could be a fraction, or {pair[1]} out of {pair[2]}. "
            f"Write one number, such as `{pair[1]}`."
        )
    if grouped := _THOUSANDS.fullmatch(written):
        whole = written.replace(grouped[1], "")
        if grouped[1] not in ".," or grouped[2]:
            return f"Write it with no separators: `{whole}`."
        small = written.replace(",", ".").rstrip("0").rstrip(".")
        return (
            f"The `{grouped[1]}` could mark thousands or decimals. "
            f"Write `{whole}`, or else `{small}`."
        )
    if re.fullmatch(r"[-+]?[\d.,]*\d,\d[\d.,]*", written):
        return "Write numbers without commas, and decimals with a point."
    return ""


def blank_if_null(value: Any, type: Type | None) -> Any:
    """YAML's `null` is the same as nothing written. `Null` can be a name, and a word is a word."""
    if not isinstance(value, Text) or value.style or _CARRIED_WORDS.get(value, 0) is not None:
        return value
    single = type.item if isinstance(type, ListOf) else type
    if isinstance(single, Scale) and "null" in map(str.casefold, single.words):
        return value
    return value if single == TEXT and value[:1] == "N" else Text.at("", value.place)


def carried(value: Any) -> Any:
    """A value that no ruleset gives a type to, as YAML 1.2 types it.

    It stays text where a number would lose something, as with `007` and `1.000`.
    """
    if isinstance(value, Table):
        return {_carried_key(key): carried(item) for key, item in value.items()}
    if isinstance(value, Items):
        return [carried(item) for item in value]
    if not isinstance(value, Text):
        return value
    if value.style or len(value) > _LONGEST_CARRIED_NUMBER:
        return str(value)
    if not _CARRIED_NUMBER.fullmatch(value) or is_disguised(value):
        return _CARRIED_WORDS.get(value, str(value))
    if value.lstrip("+-").isdigit():
        return int(value)
    return float(value) if Decimal(repr(float(value))) == Decimal(value) else str(value)


def check_nesting(value: Any, limits: Limits, levels: int) -> None:
    """A carried value is copied and stored by recursion, and a program's may even hold itself."""
    if isinstance(value, dict | list | tuple):
        if levels < 0:
            raise limits.passed("depth")
        for item in value.values() if isinstance(value, dict) else value:
            check_nesting(item, limits, levels - 1)


def _carried_key(key: Text) -> int | str:
    """Python takes `1`, `1.0` and `true` for one key, so only the first is typed."""
    number = carried(key)
    return number if type(number) is int and str(number) == key else str(key)
