"""A sheet that has been read and checked once."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from ..dsl.check.program import Program
from ..dsl.core.types import Function, Sheet, described
from ..dsl.source.document import Items, Node, Table, Text, read_plain_document, read_source
from ..dsl.source.errors import MOST_PROBLEMS, Error, LimitError, Problem
from ..dsl.source.limits import Allowance, Limits
from ..dsl.source.spelling import plain_name, suggestion
from ..runtime.library import Library
from ..runtime.meter import Meter
from ..runtime.presenting import Result
from ..runtime.values import exported
from .company import Member, company_of, key_of, shipped_with
from .reading import Checked, Reader, snapshot
from .rosters import FileName
from .rows import Row
from .storage import await_saves, is_bundled
from .stored import FROM_JSON, is_stored, stored_fields

# A program's characters are found once, however many sets of constants it is played with.
_companies: WeakKeyDictionary[object, dict[str, Member]] = WeakKeyDictionary()
# Each file is parsed once for them too: with these limits and bytes, it holds these fields.
_parsed: WeakKeyDictionary[Member, tuple[Limits, bytes | None, Table]] = WeakKeyDictionary()


class Character(Checked, Result, Mapping[str, Any]):
    """A read-only sheet, with its defaults filled in. As an input it is not checked again.

    `path` is the file that it came from, if any, and `bundled` tells if that ships with houserule.
    A spreadsheet's row has no `path`.
    """

    __slots__ = ("_checks", "_member", "_reader", "path")
    _type: Sheet

    def __init__(
        self,
        source: Any,
        sheet: Sheet,
        checks: Mapping[str, Function],
        reader: Callable[[], Reader],
        path: Path | None = None,
        member: Member | None = None,
    ) -> None:
        first = reader()
        self._library, self._held = first.library, first.read(source, sheet, f"this {sheet.name}")
        self._reread = self._library, self._held
        self._source, self._type, self._checks, self._reader = source, sheet, checks, reader
        self.path, self._member = path, member

    @property
    def bundled(self) -> bool:
        return bool(self.path and is_bundled(self.path))

    @property
    def sheet(self) -> str:
        """The name of its kind of sheet."""
        return self._type.name

    @property
    def file_bytes(self) -> bytes | None:
        """What its file held when it was read."""
        return self._source.place.source.data if self.path else None

    def as_file(self) -> bytes:
        """The bytes of its file, or else of a new one with the fields that it was given."""
        from .splicing import new_text

        if (data := self.file_bytes) is not None:
            return data
        return new_text({k: v for k, v in self.given.items() if v not in (None, "")}).encode()

    @property
    def given(self) -> dict[str, Any]:
        """Its fields, but for those that were left to their defaults."""
        from .editing import as_given

        return as_given(self._plain(), self._source, self._type)  # type: ignore[no-any-return]

    def written_over(self, text: str, *, given_only: bool = False) -> str:
        """The text of a character file, changed to read as this one. Comments and layout stay.

        With `given_only` it holds just the `given` fields, so the others follow their defaults.
        """
        from .editing import written_over

        return written_over(text, self, self._reader, given_only)

    def __reduce__(self) -> tuple[Any, ...]:
        cast: Cast = self._reader.__self__  # type: ignore[attr-defined]
        name = next((n for n, one in cast.members.items() if one is self._member), None)
        return _made_again, (cast, self._source, self.sheet, self.path, name)

    def __getitem__(self, field: str) -> Any:
        slot = self._type.fields.get(field)
        if slot is None:
            return self._plain()[field]
        return exported(self._held[list(self._type.fields).index(field)], slot.type)

    def _plain(self) -> dict[str, Any]:
        return exported(self._held, self._type)  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._type.fields, *(self._held[-1] or ())])

    def __len__(self) -> int:
        return len(self._type.fields) + len(self._held[-1] or ())

    def __repr__(self) -> str:
        return f"<{self.sheet} {self._plain()!r}>"

    def _worked_out(self, reader: Reader, function: Function) -> Any:
        fields = dict(zip(self._type.fields, self._held, strict=False))
        return reader.call(function.name, [fields[read] for read in function.reads])

    @property
    def derived(self) -> dict[str, Any]:
        reader = self._reader()
        return {
            name: exported(self._worked_out(reader, slot.default), slot.type)
            for name, slot in self._type.derived.items()
            if slot.default
        }

    @property
    def failed_checks(self) -> dict[str, str]:
        """The message of each check that it fails. They never stop play."""
        reader = self._reader()
        messages = {name: self._worked_out(reader, check) for name, check in self._checks.items()}
        return {name: message for name, message in messages.items() if message is not None}


def _made_again(cast: Cast, source: Any, sheet: str, path: Path | None, name: str) -> Character:
    return cast._made(source, cast.program.sheets[sheet], path, cast.members.get(name))


class Cast:
    """Finds and checks the characters of one ruleset. It is pickled as a part of its `owner`."""

    def __init__(self, program: Program, library: Library, owner: object) -> None:
        self.owner = owner
        self.program, self.library, self.limits = program, library, program.definitions.limits
        if program.definitions not in _companies:
            _companies[program.definitions] = company_of(program.layers)
        self.members = _companies[program.definitions]
        self._read_member = lru_cache(maxsize=256)(self._member)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.owner, "cast")

    def reader(self) -> Reader:
        return Reader(self.library, self.limits, self.named)

    def bundled(self) -> dict[str, Path]:
        """The name and file of each of the game's characters."""
        return {name: member.path for name, member in self.members.items()}

    def check(self, meter: Meter) -> None:
        """Read them all. A variant is not held to a bundled game's, which it cannot mend."""
        problems: dict[Problem, None] = {}
        is_bundled = self.program.layers[-1].bundled
        for name, member in self.members.items():
            if member.folder and (is_bundled or not member.game):
                meter.overspent()
                try:
                    self.character(name, None)
                except LimitError:
                    raise
                except Error as error:
                    problems |= dict.fromkeys(error.problems)
            if len(problems) > MOST_PROBLEMS:
                break
        if problems:
            raise Error.of(list(problems))

    def character(self, source: Any, sheet: str | None) -> Character:
        if isinstance(source, Text | Items):
            raise _not_fields(source)
        if isinstance(source, str):
            if source.lstrip().startswith("{") or "\n" in source.strip():
                hint = f"For a character file's text, use `parse_character`. {FROM_JSON}"
                raise Error("`character` takes text only as a character's name.", hint=hint)
            return self._known(self._find(source, None), sheet, is_forced=True)
        if isinstance(source, os.PathLike):
            path, allowance = Path(source), Allowance(self.limits)
            await_saves(path)
            node = read_plain_document(read_source(path, str(path), allowance), allowance)
            return self._made(_fields(node), self._sheet(sheet, node), path)
        if isinstance(source, Character):
            sheet = sheet or (source.sheet if source.sheet in self.program.sheets else None)
            type = self._sheet(sheet, source._source)
            return self._made(source._source, type, source.path, source._member)
        try:
            source = snapshot(source)
        except RecursionError:
            raise self.limits.passed("depth") from None
        if is_stored(source):
            is_known = isinstance(source["sheet"], str) and source["sheet"] in self.program.sheets
            sheet, source = sheet or (source["sheet"] if is_known else None), stored_fields(source)
        return self._made(source, self._sheet(sheet, source))

    def named(self, name: str, sheet: Sheet) -> Character:
        """What a name stands for where this kind of sheet is wanted."""
        if isinstance(name, FileName):
            path, node = name.roster.file(name)
            return self._made(_fields(node), sheet, path)
        return self._known(self._find(name, sheet), sheet.name, is_forced=False)

    def _made(
        self, source: Any, type: Sheet, path: Path | None = None, member: Member | None = None
    ) -> Character:
        return Character(source, type, self.program.checks[type.name], self.reader, path, member)

    def _known(self, member: Member, sheet: str | None, is_forced: bool) -> Character:
        """A file that can be saved is checked again whenever its bytes have changed."""
        data = None if member.row or member.game else member.source().data
        return self._read_member(member, sheet, is_forced, data)

    def _member(
        self, member: Member, sheet: str | None, is_forced: bool, data: bytes | None
    ) -> Character:
        written = self._written(member, data)
        keys = written.header if isinstance(written, Row) else written
        type = self._sheet(sheet, keys)
        if not is_forced and type not in (likely := self._likeliest(keys)):
            who = written.cells[0] if isinstance(written, Row) else member.path.stem
            message = f"This needs {described(type)}, but `{who}` is {described(likely[0])}."
            raise Error(message)
        if isinstance(written, Row):
            return self._made(written.fields(type, self.limits), type, None, member)
        return self._made(written, type, member.path if member.is_on_disk else None, member)

    def _written(self, member: Member, data: bytes | None = None) -> Row | Table:
        """The `data` are the bytes that its file holds now, if it is one that can change."""
        if member.row:
            return member.row
        known = _parsed.get(member)
        if known and known[0] == self.limits and (member.game or known[1] == data):
            return known[2]
        allowance, path = Allowance(self.limits), member.path
        source = member.source() if member.folder else read_source(path, str(path), allowance)
        fields = _fields(read_plain_document(source, allowance))
        _parsed[member] = self.limits, source.data, fields
        return fields

    def _likeliest(self, keys: Any) -> list[Sheet]:
        """The sheets that share most fields with these."""
        plain = {plain_name(str(key)) for key in keys} if isinstance(keys, Mapping | list) else ()
        sheets = self.program.sheets.values()
        shared = [sum(plain_name(field) in plain for field in one.fields) for one in sheets]
        return [one for one, count in zip(sheets, shared, strict=True) if count == max(shared)]

    def _sheet(self, name: str | None, keys: Any) -> Sheet:
        sheets = self.program.sheets
        if not sheets:
            raise Error("This ruleset has no sheets, so it has no characters.")
        if name is None:
            return self._likeliest(keys)[-1]
        if name not in sheets:
            hint = suggestion(name, sheets, "The sheets are")
            raise Error(f"There is no sheet called `{name}`.", hint=hint)
        return sheets[name]

    def _find(self, name: str, sheet: Sheet | None) -> Member:
        """Another game's characters are found too, so that a copy of that game keeps them.

        That is only in a game with no `characters` of its own.
        """
        key = key_of(name)
        if key in self.members:
            return self.members[key]
        is_own = any(member.folder for member in self.members.values())
        if not is_own and key in shipped_with("*"):
            return shipped_with("*")[key]
        place = name.place if isinstance(name, Text) else None
        # Only so many names are tried, so those that start alike come first.
        names = sorted(self.members, key=lambda one: is_own and one[:2] != key[:2])
        kind = "" if is_own else "bundled "
        hint = suggestion(name, names, "Its characters are" if is_own else "The bundled ones are")
        if (
            sheet is None
            or is_own
            or any(sheet in self._likeliest(self._written(one)) for one in self.members.values())
        ):
            raise Error(f"There is no {kind}character called `{name:.60}`.", place, hint)
        required = (one for one, slot in sheet.fields.items() if slot.default is None)
        field = next(required, next(iter(sheet.fields), "field"))
        message = f"`{name:.60}` is one value, and {described(sheet)} has named fields."
        raise Error(message, place, f"Write it like `{{{field}: {name:.60}}}`.")


def _fields(node: Node) -> Table:
    if not isinstance(node, Table):
        raise _not_fields(node)
    return node


def _not_fields(node: Text | Items) -> Error:
    hint = "Write one `field: value` on each line, with a space after the colon."
    return Error("A character is made of named fields.", node.place, hint)
