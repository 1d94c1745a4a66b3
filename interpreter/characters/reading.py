"""Hold inputs and character files to their types. They come as plain Python or as YAML nodes."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from ..dsl.check.definitions import Checker
from ..dsl.core.dice import NO_KIND
from ..dsl.core.nodes import Body
from ..dsl.core.scope import Scope
from ..dsl.core.types import (
    BOOL,
    DICE,
    NUMBER,
    TEXT,
    ListOf,
    MapOf,
    Pool,
    Scale,
    Sheet,
    Slot,
    Type,
    Whole,
    described,
    filling_order,
    spelled,
)
from ..dsl.formulas.dice_values import written_dice
from ..dsl.source.document import Items, Node, Table, Text, read_plain_document, source_of
from ..dsl.source.errors import MOST_PROBLEMS, Error, LimitError, Place, Problem
from ..dsl.source.limits import Allowance, Limits
from ..dsl.source.outline import Part
from ..dsl.source.spelling import did_you_mean, folded_key, listed, nearest, plain_name, suggestion
from ..dsl.syntax.parser import TYPOGRAPHY
from ..play.walker import Walker
from ..runtime.foreign import native
from ..runtime.library import Library
from ..runtime.run import Fault, Run
from ..runtime.values import Keys, Unknown
from .amending import Amendments
from .scalars import blank_if_null, carried, check_nesting, is_disguised, number_hint, number_in
from .stored import is_stored, refuse_unread, stored_fields

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Checked:
    """A value that was already held to `_type`, and what it was read from.

    Its defaults hold only for the constants of `_library`. `_reread` is its value under the
    latest other library, so that a run of rolls there reads it once.
    """

    __slots__ = ("_held", "_library", "_reread", "_source", "_type")
    _held: Any
    _library: Library
    _reread: tuple[Library, Any]
    _source: Any
    _type: Type


def parse_value(text: str, limits: Limits, name: str = "<input>") -> Node:
    """A value as it is typed in YAML."""
    allowance, source = Allowance(limits), source_of(text, name)
    allowance.spend("bytes", len(text), Place(source, 0, 0))
    return read_plain_document(source, allowance)


def snapshot(value: Any) -> Any:
    """A copy that the caller's later changes cannot reach."""
    if isinstance(value, Checked | Table | Items):
        return value
    if isinstance(value := native(value), Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    return [snapshot(item) for item in value] if isinstance(value, list) else value


def _place(*values: Any) -> Place | None:
    return next((value.place for value in values if isinstance(value, Text | Items | Table)), None)


def _quoted(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "a map" if isinstance(value, Mapping) else "a list"
    if value is None or value == "":
        return "nothing"
    is_huge = (
        isinstance(value, int | Fraction) and abs(value.numerator) * value.denominator > 10**60
    )
    return "a huge number" if is_huge else f"`{value!s:.60}`"


def _as_typed(number: Any) -> str:
    return str(number).translate(TYPOGRAPHY).strip() if isinstance(number, str | float) else ""


class Reader:
    """Reads the values of one request. `character` finds a bundled character by its name."""

    def __init__(
        self, library: Library, limits: Limits, character: Callable[[str, Sheet], Any]
    ) -> None:
        self.library, self.limits, self.character = library, limits, character
        self.items = 0
        self._sheets_open = 0
        self._dice_read: dict[str, Any] = {}

    def read(self, value: Any, type: Type, what: str) -> Any:
        """`what` names the value in a message."""
        value = native(value)
        if isinstance(value, Checked):
            if value._type is type:
                return self._under_own_constants(value, what)
            if isinstance(value._type, Sheet) and value._type.name != spelled(type):
                message = f"{what} needs {described(type)}, but is given {described(value._type)}."
                raise Error(message[0].upper() + message[1:])
            return self.read(value._source, type, what)
        self._count(1, value)
        match type:
            case Whole(low, high):
                number = self._number(value, type, what)
                if number.denominator == 1 and (low is None or low <= number):
                    if high is None or number <= high:
                        return int(number)
                raise self._wrong(value, type, what, number_hint(_as_typed(value)))
            case Scale():
                return self._word(value, type, what)
            case Sheet():
                return self._sheet(value, type, what)
            case ListOf(inner):
                return self._list(value, inner, what)
            case Pool(face):
                faces = sorted(self._list(value, face, what), reverse=True)
                return tuple((one, NO_KIND) for one in faces)
            case MapOf():
                return self._map(value, type, what)
            case _ if type == NUMBER:
                return self._number(value, type, what)
            case _ if type == DICE:
                return self._dice(value, what)
            case _ if type == BOOL:
                if isinstance(value, int | float) and value in (0, 1):  # as databases keep them
                    return bool(value)
                if isinstance(value, str) and value.strip().casefold() in _TRUTHS:
                    return _TRUTHS[value.strip().casefold()]
            case _ if type == TEXT and isinstance(value, str):
                if len(value) > self.limits.text:
                    raise self.limits.passed("text", _place(value))
                return unicodedata.normalize("NFC", str(value))
        raise self._wrong(value, type, what)

    def _under_own_constants(self, value: Checked, what: str) -> Any:
        if value._library is self.library:
            return value._held
        library, held = value._reread
        if library is not self.library:
            held = self.read(value._source, value._type, what)
            value._reread = self.library, held
        return held

    def _count(self, items: int, value: Any) -> None:
        self.items += items
        if self.items > self.limits.items:
            raise self.limits.passed("items", _place(value))

    def _wrong(self, value: Any, type: Type, what: str, hint: str = "") -> Error:
        message = f"{what} needs {described(type)}, but is given {_quoted(value)}."
        return Error(message[0].upper() + message[1:], _place(value), hint)

    def _number(self, value: Any, type: Type, what: str) -> int | Fraction:
        number, written = value, _as_typed(value)
        if written:
            if len(written) > self.limits.digits:
                raise self.limits.passed("digits", _place(value))
            # Outside a sheet, `36/36` is a fair way to write a chance.
            if (self._sheets_open or type != NUMBER) and is_disguised(written):
                message = f"{what} is given `{written}`, which can be read in two ways."
                raise Error(message[0].upper() + message[1:], _place(value), number_hint(written))
            number = number_in(written)
        elif isinstance(value, Decimal) and value.is_finite():
            if abs(value.adjusted()) > self.limits.digits:
                raise self.limits.passed("digits")
            number = Fraction(value)
        if isinstance(number, bool) or not isinstance(number, int | Fraction):
            raise self._wrong(value, type, what, number_hint(written))
        if max(abs(number.numerator), number.denominator).bit_length() > 3.32 * self.limits.digits:
            raise self.limits.passed("digits", _place(value))
        return int(number) if number.denominator == 1 else number

    def _dice(self, value: Any, what: str) -> Any:
        written = _as_typed(value)
        if not isinstance(value, str) or not written or number_in(written) is not None:
            number = self._number(value, DICE, what)
            if number.denominator != 1:
                raise self._wrong(value, DICE, what, "Write dice, or a whole number.")
            return (), number
        text = value if isinstance(value, Text) else Text.alone(value, "<input>")
        self._count(len(text) >> 2, value)
        if text not in self._dice_read:
            core = written_dice(self._nameless, text)
            self._dice_read[text] = self._worked_out(Body((), core), ())
        return self._dice_read[text]

    @cached_property
    def _nameless(self) -> Scope:
        """Where nothing has a name."""
        empty = Text.alone("", "")
        return Scope(Checker(Part(empty, empty), Allowance(self.limits), []), "these dice", empty)

    def _word(self, value: Any, scale: Scale, what: str) -> int:
        if not isinstance(value, str):
            raise self._wrong(value, scale, what, f"Its words are {listed(scale.words)}.")
        if value in scale.words:
            return scale.words.index(value)
        name = plain_name(unicodedata.normalize("NFC", value))
        for position, word in enumerate(scale.words):
            if plain_name(word) == name:
                return position
        for position, word in enumerate(scale.printed):
            if plain_name(word) == name:
                return position
        raise self._wrong(value, scale, what, suggestion(value, scale.words, "Its words are"))

    def unfolded(self, value: Any, type: Type) -> Any:
        """A list, map or sheet may come as one line of text, with or without its brackets."""
        if not isinstance(value, str):
            return value
        if isinstance(type, Sheet) and value.strip() and ":" not in value and value != "{}":
            return self.character(value, type)
        brackets = "[]" if isinstance(type, ListOf) else "{}"
        if isinstance(value, Text) and value and (brackets == "{}" or "," not in value):
            return [value] if brackets == "[]" else value
        text = value.strip()
        return parse_value(
            text if text.startswith(brackets[0]) else text.join(brackets), self.limits
        )

    def _all(self, reads: Iterable[Callable[[], Any]]) -> list[Any]:
        """Read on after a fault, so that all of them come at once."""
        values: list[Any] = []
        problems: list[Problem] = []
        for read in reads:
            try:
                values.append(read())
            except LimitError:
                raise
            except Error as error:
                problems += error.problems
                if len(problems) > MOST_PROBLEMS:
                    break
        if problems:
            raise Error.of(problems)
        return values

    def _list(self, value: Any, inner: Type, what: str) -> tuple[Any, ...]:
        items = self.unfolded(value, ListOf(inner))
        if not isinstance(items, list | tuple | range):
            raise self._wrong(value, ListOf(inner), what, "Write it like `[first, second]`.")
        each = f"each item of {what}"
        reads = (partial(self.read, blank_if_null(item, inner), inner, each) for item in items)
        return tuple(self._all(reads))

    def _map(self, value: Any, type: MapOf, what: str) -> tuple[Keys, tuple[Any, ...]]:
        entries = self.unfolded(value, type)
        if not isinstance(entries, Mapping):
            raise self._wrong(value, type, what, "Write it like `{first: 1, second: 2}`.")
        keys = self._all(
            partial(self.read, key, type.key, f"each key of {what}") for key in entries
        )
        seen = set()
        for key, written in zip(keys, entries, strict=True):
            if folded_key(key) in seen:
                message = f"{_quoted(written)} is in {what} twice: letter case does not count."
                raise Error(message, _place(written), "Remove one of the two.")
            seen.add(folded_key(key))
        reads = (
            partial(
                self.read, blank_if_null(item, type.value), type.value, f"{_quoted(key)} in {what}"
            )
            for key, item in entries.items()
        )
        return Keys(keys), tuple(self._all(reads))

    def _sheet(self, value: Any, sheet: Sheet, what: str) -> tuple[Any, ...]:
        value = self.unfolded(value, sheet)
        if isinstance(value, Checked):
            return self.read(value, sheet, what)  # type: ignore[no-any-return]
        refuse_unread(value)
        if is_stored(value):
            value = stored_fields(value)
        if not isinstance(value, Mapping):
            raise self._wrong(value, sheet, what, f"Its fields are {listed(sheet.fields)}.")
        given, unknown = self._matched(value, sheet.fields)
        _check_indented(value, sheet, unknown)
        self._all(partial(self._check_unknown, key, sheet, given) for key in unknown)
        self._sheets_open += 1
        try:
            fields = self.slots(sheet.fields, given, "field", what, value)
        finally:
            self._sheets_open -= 1
        kept = {str(k) if isinstance(k, Text) else k: carried(item) for k, item in unknown.items()}
        if kept:
            check_nesting(kept, self.limits, self.limits.depth)
        return (*fields, Unknown(kept) if kept else None)

    def _matched(
        self, values: Mapping[Any, Any], slots: Mapping[str, Slot]
    ) -> tuple[dict[str, Any], dict[Any, Any]]:
        """The values by the names of their slots, in any letter case, and those of no slot."""
        given, unknown = {}, {}
        for key, value in values.items():
            name, value = str(key), native(value)
            if name not in slots:
                self._count(4 * len(slots), key)  # for matching it, and perhaps guessing at it
                plain = plain_name(unicodedata.normalize("NFC", name))
                name = next((slot for slot in slots if plain_name(slot) == plain), "")
            if name in given:
                message = f"`{name}` is given twice: letter case does not count."
                raise Error(message, _place(key), "Remove one of the two.")
            if name:
                given[name] = value
            else:
                unknown[key] = value
        return given, unknown

    def _check_unknown(self, key: Any, sheet: Sheet, given: Mapping[str, Any]) -> None:
        """An unknown field is kept, unless it would leave a known one at its default."""
        name = plain_name(str(key))
        if name in map(plain_name, sheet.derived):
            message = f"`{key}` is worked out by the ruleset, so a file cannot set it."
            raise Error(message, _place(key), "Remove it.")
        absent = [field for field in sheet.fields if field not in given]
        glued = next((f for f in absent if re.match(rf"{re.escape(f)}:\S", str(key))), None)
        if glued:
            raise Error("A colon needs a space after it.", _place(key), f"Write `{glued}: ...`.")
        if len(name) < 3:  # `gp` is no slip for `hp`
            absent = [field for field in absent if sorted(field) == sorted(name)]
        meant = nearest(str(key), absent) or next((f for f in absent if _stands_for(name, f)), None)
        if meant:
            raise Error(
                f"The sheet {sheet.name} has no field `{key}`.",
                _place(key),
                did_you_mean(key, meant, f"To keep `{key}` as a note, give `{meant}` as well."),
            )

    def inputs(self, rule: str, slots: Mapping[str, Slot], values: Mapping[str, Any]) -> list[Any]:
        if not isinstance(values := native(values), Mapping):
            raise Error(f"The inputs of `{rule}` are a mapping from name to value.")
        given, unknown = self._matched(values, slots)
        for key in unknown:
            hint = suggestion(str(key), slots, "Its inputs are") or "It has none."
            raise Error(f"The rule `{rule}` has no input called `{key}`.", _place(key), hint)
        return self.slots(slots, given, "input", f"the rule `{rule}`", values)

    def slots(
        self, slots: Mapping[str, Slot], given: dict[str, Any], noun: str, owner: str, whole: Any
    ) -> list[Any]:
        given = {name: value for name, value in given.items() if not is_blank(value, slots[name])}
        amended = {n: v for n, v in given.items() if type(v) is Amendments and slots[n].default}

        def read(name: str) -> Any:
            type = slots[name].type
            assert type
            return self.read(blank_if_null(given[name], type), type, f"the {noun} `{name}`")

        def check_complete() -> None:
            if lacking := [n for n in slots if n not in given and slots[n].default is None]:
                kinds = (f"`{name}` is {described(slots[name].type or TEXT)}" for name in lacking)
                message = f"{owner[0].upper()}{owner[1:]} also needs {listed(lacking)}."
                raise Error(message, _place(whole), f"{'; '.join(kinds)}.")

        whole_values = [name for name in given if name not in amended]
        *values, _ = self._all([*(partial(read, name) for name in whole_values), check_complete])
        held = dict(zip(whole_values, values, strict=True))
        for name, default in filling_order(slots, [name for name in slots if name not in held]):
            held[name] = self.call(default.name, [held[read] for read in default.reads])
            if name in amended:
                given[name] = amended[name].over(held[name], slots[name].type, self.call)
                held[name] = read(name)
        return [held[name] for name in slots]

    def call(self, function: str, args: Sequence[Any]) -> Any:
        """Work out a default, a derived field or a check. One request's share one budget."""
        return self._worked_out(self.library.functions[function], args)

    def _worked_out(self, body: Body, args: Sequence[Any]) -> Any:
        try:
            return self._walker.call(body, args)
        except Fault as fault:
            raise fault.error(self.limits) from None

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self.library, Run(self.limits))


def _stands_for(key: str, field: str) -> bool:
    """As `hit_points` and `hitpoints` do for `hp`, `dmg` for `damage`, or `xp_total` for `xp`."""
    words, field = key.split("_"), plain_name(field)
    if len(words) > 1:
        return field in ("".join(word[:1] for word in words), words[0])
    short, long = (field, key) if len(field) == 2 and len(key) > 8 else (key, field)
    letters = iter(long)
    return len(key) > 2 and key[0] == field[0] and all(letter in letters for letter in short)


def _check_indented(value: Mapping[Any, Any], sheet: Sheet, unknown: Mapping[Any, Any]) -> None:
    for (key, inner), (following, _) in pairwise(value.items()):
        slot = sheet.fields.get(plain_name(str(key)))
        if (
            slot
            and isinstance(slot.type, Sheet | MapOf)
            and native(inner) == ""
            and following in unknown
        ):
            message = f"`{key}` is empty, and `{following}` is not a field."
            hint = f"If it is part of `{key}`, indent it. If not, write `{key}: {{}}`."
            raise Error(message, _place(following), hint)


def is_blank(value: Any, slot: Slot) -> bool:
    """A field that is named but left empty has its default."""
    if not isinstance(value, Text):
        return value is None and slot.default is not None
    return slot.default is not None and not value.style and not blank_if_null(value, slot.type)
