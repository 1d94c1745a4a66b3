"""Write a roll's updates back to the files that its inputs came from."""

from __future__ import annotations

import codecs
import json
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..dsl.core.conversions import known
from ..dsl.core.types import ListOf, MapOf, Outcome, Sheet, Type
from ..dsl.source.document import Items
from ..dsl.source.errors import Error, LimitError
from ..dsl.source.spelling import folded_key, plain_name
from ..play.player import Play
from ..runtime.run import Replay
from ..runtime.values import Origin, exported, with_origins
from .cast import Cast, Character
from .matching import Lender, Matcher, sheets_in, unclear
from .reading import Checked, parse_value
from .rosters import InputFile as InputFile
from .storage import UNTOUCHED, replace_files

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Saved(NamedTuple):
    """What changed in one input: each field, with its values before and after.

    `path` is the file that was written. It is None if the value came from no file.
    """

    input: str
    path: Path | None
    changes: Mapping[str, tuple[Any, Any]]

    @property
    def is_template(self) -> bool:
        """Whether the value came from a spreadsheet's row, which is never written."""
        return isinstance(self, _Template)


class _Template(Saved):
    __slots__ = ()


class _Ruleset(Protocol):
    _cast: Cast


class _Update(NamedTuple):
    """`before` and `after` are held values, whose sheets have their origins.

    An item that joins or leaves a list with no file is None on one side.
    """

    input: str
    origin: Origin
    file: Character | InputFile | None
    type: Type
    before: Any
    after: Any
    is_row: bool = False


def save(ruleset: _Ruleset, roll: Play, inputs: Mapping[str, Any]) -> list[Saved]:
    """Write `roll.updates` to the files among the `inputs` that it was played with.

    Only changed values are touched. Either every file is saved, or an `Error` says why none was.
    Read a character again before its next roll, since a file that has changed is refused.
    """
    cast = ruleset._cast
    matcher, whole_inputs = _replayed(roll)
    given = {plain_name(str(name)): value for name, value in inputs.items()}
    updates = [
        update
        for one in whole_inputs
        for update in _by_file(cast, matcher, one, given.get(plain_name(one.input)))
    ]
    _check_distinct(updates)
    for one in reversed(updates):  # a roster comes before the files that it names
        if one.file is not None and roll._player.library is cast.library:
            _check_is_as_played(cast, one.file, one)
    saved, contents, expected = [], {}, {}
    lend = partial(_lent, updates)
    for name, _, file, type, before, after, is_row in updates:
        old = None if before is None else exported(before, type)
        wanted = (
            (None if after is None else exported(after, type))
            if file is None
            else matcher.wanted(before, after, type, name, whole=True)
        )
        if changes := dict(_changes(old, wanted, "")):
            record = _Template if is_row else Saved
            saved.append(record(name, file.path if file is not None else None, changes))
            if file is not None and file.path:
                expected[file.path] = file.file_bytes
                contents[file.path] = _rewritten(cast, file, type, wanted, lend)
    replace_files(contents, expected)
    return saved


def _replayed(roll: Play) -> tuple[Matcher, list[_Update]]:
    """Play the same dice again with each sheet marked, to see where each one ends up."""
    player, rule = roll._player, roll._player.rule
    if rule is None or not rule.updated:
        return Matcher({}, set(), None), []
    types = {name: known(slot.type) for name, slot in rule.inputs.items()}
    before = {
        name: with_origins(arg, type, (name,))
        for (name, type), arg in zip(types.items(), roll._args, strict=True)
    }
    held = player.walk(list(before.values()), Replay(player.limits, roll._faces))._held
    assert isinstance(player.query.type, Outcome)
    after = dict(zip(player.query.type.slots, held, strict=True))
    old = {origin: one for n in types for origin, one in sheets_in(before[n], types[n])}
    kept = {origin for n in rule.updated for origin, _ in sheets_in(after[n], types[n])}
    updates = [_Update(n, (n,), None, types[n], before[n], after[n]) for n in rule.updated]
    return Matcher(old, kept, rule), updates


def _by_file(cast: Cast, matcher: Matcher, update: _Update, given: Any) -> Iterator[_Update]:
    """One update for each file in an input, and for each part of it that has no file."""
    name, origin, _, type, before, after, _ = update
    if isinstance(given, str) and _holds_sheets(type):
        given = cast.reader().unfolded(given, type)
    if isinstance(given, InputFile) and given.file_bytes is None:  # a folder
        given = given._source
    if isinstance(given, InputFile) and given.is_list and _is_roster(type):
        yield from _of_roster(cast, matcher, update._replace(file=given), given._source)
    elif isinstance(given, Character | InputFile) and given.path:
        if isinstance(given, Character) and given.bundled:
            game = given._member.game if given._member else given.path.parent.name
            who = given.path.stem
            raise Error(
                f"`{who}` is a bundled character, so it cannot be saved.",
                hint=f"Make your own with `houserule new {who}.yaml --copy {game}/{who}`, "
                f"and give `{who}.yaml` in place of `{who}`.",
            )
        yield from _of_sheet(cast, matcher, update._replace(file=given), given._source)
    elif isinstance(type, ListOf) and _holds_sheets(type) and _has_files(given):
        yield from _of_files(cast, matcher, update, given)
    elif isinstance(type, MapOf) and _holds_sheets(type) and _has_files(given):
        for one, written, old in zip(given.values(), before[0].written, before[1], strict=True):
            key, found = exported(written, type.key), after[0].positions.get(folded_key(written))
            new = old if found is None else after[1][found]
            part = _Update(f"{name}[{key}]", (*origin, key), None, type.value, old, new)
            yield from _by_file(cast, matcher, part, one)
    else:
        is_row = isinstance(given, Character) and given._member is not None
        yield update._replace(is_row=is_row)


def _check_is_as_played(cast: Cast, file: Character | InputFile, update: _Update) -> None:
    """A file that is found by name, or read again for a resumed roll, may have been edited."""
    present = cast.reader().read(file, update.type, "the file")
    if exported(present, update.type) != exported(update.before, update.type):
        hint = f"{UNTOUCHED} Try again, to start from what it holds now."
        raise Error(f"{file.path} has changed since it was read.", hint=hint)


def _item(update: _Update, at: int, before: Any, after: Any) -> _Update:
    assert isinstance(update.type, ListOf)
    name, origin = f"{update.input}[{at + 1}]", (*update.origin, at)
    return _Update(name, origin, None, update.type.item, before, after)


def _of_sheet(cast: Cast, matcher: Matcher, update: _Update, written: Any) -> Iterator[_Update]:
    """A field that names characters is a roster too."""
    sheet = update.type
    parts: list[_Update] = []
    if isinstance(sheet, Sheet) and isinstance(written, Mapping):
        nodes, after = {plain_name(str(key)): one for key, one in written.items()}, [*update.after]
        for at, (name, slot) in enumerate(sheet.fields.items()):
            node, type = nodes.get(plain_name(name)), known(slot.type)
            where = f"{update.input}.{name}", (*update.origin, name)
            field = _Update(*where, None, type, update.before[at], after[at])
            if _is_roster(type) and isinstance(node, Items):
                kept, *inner = _of_roster(cast, matcher, field, node)
                after[at], parts = kept.after, parts + inner
            elif isinstance(type, Sheet) and isinstance(node, str) and _is_own(cast, node, type):
                if getattr(after[at][-1], "origin", None) == field.origin:
                    parts += _by_file(cast, matcher, field, node)
                    after[at] = field.before
        update = update._replace(after=tuple(after))
    yield update
    yield from parts


def _is_own(cast: Cast, name: str, sheet: Type) -> bool:
    named = cast.reader().unfolded(name, sheet)
    return isinstance(named, Character) and not named.bundled


def _of_roster(cast: Cast, matcher: Matcher, update: _Update, items: Items) -> Iterator[_Update]:
    """An item that names a file or a row is saved there, and the roster keeps the name."""
    assert isinstance(update.type, ListOf)
    sheet, before, after = update.type.item, update.before, list(update.after)
    parts: list[_Update] = []
    positions, guessed = matcher.paired(before, after, sheet)
    for new, old in enumerate(positions):
        if old is None or not isinstance(name := items[old], str):
            continue
        if _is_own(cast, name, sheet):
            if new in guessed:
                raise unclear(update.input, sheet)
            parts += _by_file(cast, matcher, _item(update, old, before[old], after[new]), name)
            after[new] = before[old]
    yield update._replace(after=tuple(after))
    yield from parts


def _of_files(cast: Cast, matcher: Matcher, update: _Update, given: Any) -> Iterator[_Update]:
    """For a list that has no file itself. An item that joins it has nowhere to be saved."""
    assert isinstance(update.type, ListOf)
    name, type, before, after = update.input, update.type.item, update.before, update.after
    positions, guessed = matcher.paired(before, after, type)
    moved = dict(zip(positions, after, strict=True))
    joined = [at for at, old in enumerate(positions) if old is None]
    left = [at for at in range(len(before)) if at not in moved]
    # One newcomer can only be for the one place that is left.
    if matcher.may_replace and len(joined) == len(left) == 1:
        moved[left.pop()] = after[joined.pop()]
    parts = [
        list(_by_file(cast, matcher, _item(update, at, old, moved.get(at, old)), given[at]))
        for at, old in enumerate(before)
    ]
    has_file = [any(one.file is not None for one in part) for part in parts]
    if guessed and any(has_file):
        raise unclear(name, type)
    if any(has_file[at] for at in left) or any(matcher.is_moved(after[at], type) for at in joined):
        raise Error(
            f"The rule adds, drops or replaces items of `{name}`, so they do not match its files.",
            hint=f"{UNTOUCHED} Give one file that holds the list, or that names its files.",
        )
    for at, part in enumerate(parts):
        yield from [_item(update, at, before[at], None)] if at in left else part
    for at in joined:
        yield _item(update, at, None, after[at])


def _is_roster(type: Type) -> bool:
    return isinstance(type, ListOf) and isinstance(type.item, Sheet)


def _holds_sheets(type: Type) -> bool:
    if isinstance(type, ListOf | MapOf):
        return _holds_sheets(type.item if isinstance(type, ListOf) else type.value)
    return isinstance(type, Sheet)


def _has_files(given: Any) -> bool:
    """A row counts, and so does text, as the name of a character."""
    if isinstance(given, Character | InputFile):
        return given.path is not None or getattr(given, "_member", None) is not None
    parts = given.values() if isinstance(given, Mapping) else given or ()
    return any(
        isinstance(part, str) or (isinstance(part, Checked | list) and _has_files(part))
        for part in parts
    )


def _check_distinct(updates: list[_Update]) -> None:
    files = [(one.input, one.file.path) for one in updates if one.file is not None]
    for (first, one), (second, other) in combinations(files, 2):
        if one and other and one.exists() and other.exists() and one.samefile(other):
            raise Error(
                f"{one} is given for both `{first}` and `{second}`, and the rule updates both.",
                hint=f"{UNTOUCHED} Make a copy of it for one of them.",
            )


def _changes(before: Any, after: Any, field: str) -> Iterator[tuple[str, tuple[Any, Any]]]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _changes(before.get(key), after.get(key), f"{field}.{key}".lstrip("."))
    elif before != after:
        is_alike = isinstance(before, list) and len(before) == len(after or ())
        if is_alike and isinstance(before[0], dict):
            for at, (old, new) in enumerate(zip(before, after, strict=True), 1):
                yield from _changes(old, new, f"{field}[{at}]")
        else:
            yield field, (before, after)


def _decoded(file: Character | InputFile) -> tuple[bytes, str, str]:
    """Its byte order mark, its encoding and its text."""
    data = file.file_bytes or b""
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(mark) or json.detect_encoding(data)
    return mark, encoding, data[len(mark) :].decode(encoding)


def _lent(updates: list[_Update], origin: Origin) -> str | None:
    """How a list item is written in its file, for another list that it moves to."""
    from .splicing import item_text

    for one in updates:
        if one.file is not None and origin[: len(one.origin)] == one.origin:
            path = origin[len(one.origin) :]
            return item_text(_decoded(one.file)[2], path) if path else None
    return None


def _rewritten(
    cast: Cast, file: Character | InputFile, type: Type, wanted: Any, lend: Lender
) -> bytes:
    from .splicing import spliced

    mark, encoding, text = _decoded(file)

    def read(text: str) -> Any:
        node = parse_value(text, cast.limits, str(file.path))
        node = file._roster.marked(node) if isinstance(file, InputFile) else node
        return exported(cast.reader().read(node, type, "the file"), type)

    try:
        text = spliced(text, read, type, wanted, lend)
    except LimitError:
        raise
    except Error as error:
        raise Error(
            f"Cannot save {file.path}: it would not read back as the rule left it.",
            hint=f"{error.problems[0].message}\n{UNTOUCHED}",
        ) from None
    if len(data := mark + text.encode(encoding)) > cast.limits.bytes:
        raise cast.limits.passed("bytes")
    return data
