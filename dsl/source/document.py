"""YAML as text, lists and tables that know their place.

Every scalar stays text, so `no`, `010` and `1e3` mean what the grammar says, not what YAML guesses.
"""

from __future__ import annotations

import json
import re
import unicodedata
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from . import events, yaml_errors
from .errors import Error, Place, Problem, Source
from .events import Event
from .limits import Allowance

_MERGE_KEY = "<<"
_LEADING_FIGURES = re.compile(r"[-+]?[1-9]\d{0,2}")
_CURLY_QUOTED = re.compile("[“„][^“”„]*[”“]|‘[^‘]*’")


class Text(str):
    """A scalar. `style` is YAML's: empty when plain, else the quote or block mark."""

    place: Place
    style: str

    @classmethod
    def at(cls, value: str, place: Place, style: str = "") -> Text:
        text = cls(value)
        text.place, text.style = place, style
        return text

    @classmethod
    def alone(cls, value: str, name: str) -> Text:
        """Text that is a whole source, such as a dice string."""
        return cls.at(value, Place(Source(name, value), 0, len(value)))

    def __deepcopy__(self, _: object) -> Text:
        return self

    def span(self, start: int, end: int) -> Place:
        """The place in the file of `self[start:end]`."""
        place = self.place
        if place.end - place.start == len(self):
            return Place(place.source, place.start + start, place.start + end)
        offsets = self._offsets
        return Place(place.source, offsets[start], offsets[max(start, end - 1)] + 1)

    def part(self, start: int, end: int) -> Text:
        return Text.at(self[start:end], self.span(start, end))

    @cached_property
    def _offsets(self) -> list[int]:
        """Quotes, escapes and folded lines only add characters, so match the rest in order."""
        raw, at, end = self.place.source.text, self.place.start, self.place.end
        if self.style:
            at = raw.find("\n", at) + 1 if self.style in "|>" else at + 1
        offsets = []
        for letter in self:
            found = -1 if letter.isspace() else raw.find(letter, at, min(end, at + 200))
            offsets.append(max(at, found))
            at = max(at, found + 1)
        return [*offsets, at]


class Items(list["Node"]):
    place: Place
    flow: bool


class Table(dict[Text, "Node"]):
    place: Place
    flow: bool

    def find(self, name: str) -> Node | None:
        return self.get(name)  # type: ignore[call-overload,no-any-return]


Node: TypeAlias = Text | Items | Table


def source_of(text: str, name: str, data: bytes | None = None) -> Source:
    """Make equal what editors save differently: the mark, line ends and composed accents."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, unicodedata.normalize("NFC", text), data)


def read_source(path: Path, name: str, allowance: Allowance, limit: str = "bytes") -> Source:
    try:
        with path.open("rb") as file:
            data = file.read(int(getattr(allowance.limits, limit)) + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise Error(f"Cannot read {name}: {reason}.") from None
    allowance.spend(limit, len(data), Place(Source(name, ""), 0, 0))
    return decoded(data, name)


def decoded(data: bytes, name: str) -> Source:
    try:
        return source_of(data.decode(json.detect_encoding(data)), name, data)
    except UnicodeDecodeError as error:
        readable = Source(name, error.object.decode(error.encoding, "replace"))
        at = len(error.object[: error.start].decode(error.encoding, "replace"))
        raise Error(
            "This file is not saved as UTF-8, so this character cannot be read.",
            Place(readable, at, at + 1),
            "Choose Save As, and set the encoding to UTF-8. A spreadsheet calls that CSV UTF-8.",
        ) from None


def read_document(
    source: Source, allowance: Allowance, problems: list[Problem], is_bundled: bool = False
) -> Node:
    """Slips that leave the structure readable go to `problems`; any other is raised."""
    builder = _NodeBuilder(source, allowance, problems)
    try:
        for event in (events.cached if is_bundled else events.scanned)(source):
            builder.take(event)
    except events.Unreadable as error:
        raise Error.of([*problems, yaml_errors.translate(error.args[0], source)]) from None
    return builder.root


def read_plain_document(source: Source, allowance: Allowance) -> Node:
    """A character file or a typed-in value: any slip is raised."""
    problems: list[Problem] = []
    root = read_document(source, allowance, problems)
    if problems:
        raise Error.of(problems)
    return root


def _depth(node: Node) -> int:
    if isinstance(node, Text):
        return 0
    return 1 + max(map(_depth, node.values() if isinstance(node, Table) else node), default=0)


class _NodeBuilder:
    def __init__(self, source: Source, allowance: Allowance, problems: list[Problem]) -> None:
        self.source, self.allowance, self.problems = source, allowance, problems
        self.root: Node = Text.at("", Place(source, 0, 0))
        self.rooted = False
        self.count = 0
        self.open: list[tuple[Items, Event, int]] = []
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.written_to = 0  # where the latest node ends, or the alias that stands for it

    def take(self, event: Event) -> None:
        place = Place(self.source, event.start, event.end)
        if event.kind == events.ALIAS:
            if event.anchor is None or event.anchor not in self.anchors:
                raise Error.of([yaml_errors.needs_quotes(place)])
            node, size = self.anchors[event.anchor]
            self._count(size, place)
            if len(self.open) + _depth(node) > self.allowance.limits.depth:
                raise self.allowance.limits.passed("depth", place)
            self.written_to = place.end
            self._add(node)
        elif event.kind == events.END:
            self._end(place)
        else:
            self._begin(event, place)

    def _count(self, size: int, place: Place) -> None:
        self.count += size
        self.allowance.spend("nodes", size, place)

    def _begin(self, event: Event, place: Place) -> None:
        before = self.count
        self._count(1, place)
        if event.has_tag:
            raise Error.of([*self.problems, yaml_errors.tagged(place)])
        if event.kind == events.SCALAR:
            self._finish(self._scalar(event, place), event, before)
            return
        if len(self.open) >= self.allowance.limits.depth:
            raise self.allowance.limits.passed("depth", place)
        self.open.append((Items(), event, before))

    def _scalar(self, event: Event, place: Place) -> Text:
        value, style = event.value, event.style
        if style in ("|", ">") and not value:
            self.problems.append(yaml_errors.needs_quotes(place))
        if not style and _CURLY_QUOTED.fullmatch(value):
            value, style = value[1:-1], '"'
        if style == '"':
            # JSON escapes an emoji as the two halves that UTF-16 has for it.
            value = value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        return Text.at(value, place, style)

    def _end(self, end: Place) -> None:
        items, event, before = self.open.pop()
        node = self._table(items) if event.kind == events.TABLE else items
        node.flow = event.is_flow
        last = self.written_to if items and not node.flow else end.end
        if node.flow:
            self._check_commas(items, node)
        start = event.start
        node.place = Place(self.source, start, max(start, last))
        self._finish(node, event, before)

    def _check_commas(self, items: Items, node: Items | Table) -> None:
        """Inside brackets, YAML cuts `1,000` in two."""
        for first, rest in pairwise(items):
            if not (isinstance(first, Text) and isinstance(rest, Text) and rest.isdecimal()):
                continue
            whole = Place(self.source, first.place.start, rest.place.end)
            if rest.place.start != first.place.end + 1 or whole.text != f"{first},{rest}":
                continue
            if isinstance(node, Table):
                is_cut = first[-1:].isdecimal() and self.source.text[whole.end] != ":"
            else:
                is_cut = (
                    len(rest) == 3 and rest[0] == "0" and bool(_LEADING_FIGURES.fullmatch(first))
                )
            if is_cut:
                self.problems.append(yaml_errors.cut_number(whole))

    def _table(self, items: Items) -> Table:
        table, written = Table(), set()
        for key, value in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key, Text):
                raise Error.of([*self.problems, yaml_errors.needs_quotes(key.place)])
            if key in written:
                self.problems.append(yaml_errors.duplicate(key, key.place))
            elif key == _MERGE_KEY and not key.style:
                self._merge(table, key, value)
            elif value == "" and not value.place.text:
                table[key] = Text.at("", key.place)
            else:
                table[key] = value
            written.add(key)
        if _MERGE_KEY not in written:
            return table
        # An entry that replaces a merged one keeps that one's turn, but has its own key's place.
        own = {key: key for key in written}
        return Table({own.get(key, key): value for key, value in table.items()})

    def _merge(self, table: Table, key: Text, bases: Node) -> None:
        """The table's own entries win, and then those of the earlier base."""
        for base in bases if isinstance(bases, Items) else [bases]:
            if not isinstance(base, Table):
                raise Error.of([*self.problems, yaml_errors.nothing_to_merge(key.place)])
            for name, value in base.items():
                table.setdefault(name, value)

    def _finish(self, node: Node, event: Event, before: int) -> None:
        self.written_to = node.place.end
        if event.anchor:
            # A long scalar costs its length each time that it is used.
            size = self.count - before + (node.place.end - node.place.start) // 20
            self.anchors[event.anchor] = node, size
        self._add(node)

    def _add(self, node: Node) -> None:
        if self.open:
            self.open[-1][0].append(node)
        elif not self.rooted:
            self.root, self.rooted = node, True
        elif node:
            raise Error(
                "A line of `---` starts a second document here.",
                node.place,
                "Remove the `---`: a file holds one ruleset or one character.",
            )


def formula_text(node: Node) -> Text:
    """YAML takes `[a, f(b, c)]` for its own list, so go back to what was written."""
    if isinstance(node, Text):
        return node
    if not node.flow:
        raise Error("A formula is needed here.", node.place, "Write it on one line.")
    written = re.sub(r"(?<=\s)#[^\n\"']*\n", lambda found: " " * len(found[0]), node.place.text)
    return Text.at(written, node.place)


def spelling_of(node: Node) -> Any:
    """Equal for two nodes that say the same, whatever their layout and comments."""
    if isinstance(node, Text):
        return str(node), node.style in ("'", '"')
    if isinstance(node, Items):
        return list(map(spelling_of, node))
    return tuple((str(key), spelling_of(value)) for key, value in node.items())
