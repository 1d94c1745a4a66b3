"""Change the values in a YAML text, and not one character more."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..dsl.core.types import NUMBER, ListOf, MapOf, Pool, Scale, Sheet, Type
from ..dsl.source.errors import Error
from ..dsl.source.spelling import folded_key, plain_name
from ..runtime.values import Origin
from .matching import Arranged, Lender, Source
from .rearranging import Entries
from .scalars import is_disguised
from .spans import LINE_END, REST_OF_LINE, Edit, Layout, Span

_PLAIN = re.compile(r"(?:[^\W\d][\w .'/()-]*|\d+d\d[\w +!-]*)(?<! )")  # words, or dice
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*")
_TRUTHS = [("false", "true"), ("no", "yes"), ("off", "on")]
_NOT_TEXT = {"null", "y", "n", *(word for pair in _TRUTHS for word in pair)}
_MOST_PLACES = 30
# Each pass puts one level of lists in order, or pins down a default or an alias that has moved.
_MOST_PASSES = 20


def comparable(value: Any) -> Any:
    """Neither the order nor the letter case of keys counts."""
    if isinstance(value, dict):
        return frozenset((folded_key(key), comparable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(comparable, value))
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def edited(text: str, present: Any, wanted: Any, type: Type, lend: Lender) -> str:
    """Bring a text that reads as `present` nearer to reading as `wanted`."""
    editor = _Editor(text, lend)
    pieces, at = [], 0
    for start, end, new in sorted(
        editor.edits(editor.root, present, wanted, type), key=lambda edit: edit[:2]
    ):
        pieces += [text[at:start], new]
        at = max(at, end)
    return "".join([*pieces, text[at:]])


def spliced(text: str, read: Callable[[str], Any], type: Type, wanted: Any, lend: Lender) -> str:
    """Edit until the text, read as any file is, gives exactly what is wanted."""
    for _ in range(_MOST_PASSES):
        if comparable(present := read(text)) == comparable(wanted):
            return text
        text = edited(text, present, wanted, type, lend)
    raise Error("Write it with one `field: value` on each line, and try again.")


def new_text(fields: dict[Any, Any]) -> str:
    """A file with one field on each line."""
    editor = _Editor("{}", lambda _: None)
    return "".join(f"{editor.entry(*pair)}\n" for pair in fields.items()) or "{}\n"


def item_text(text: str, path: Origin) -> str | None:
    """The item of a block list at the end of the path, with its comments, if it can stand alone."""
    layout = Layout(text)
    span = layout.root
    for step in path[:-1]:
        inner: dict[Any, Span] = dict(enumerate(span.children))
        if span.is_table:
            step = plain_name(str(step))
            inner = {plain_name(key.value): value for key, value in span.pairs}
        if step not in inner:
            return None
        span = inner[step]
    at = path[-1]
    if span.is_flow or not span.is_list or not isinstance(at, int):
        return None
    if any(one.event.anchor for one in span.children[at].everything()):
        return None
    return Entries(layout, span).lent(at)


class _Editor(Layout):
    def __init__(self, text: str, lend: Lender) -> None:
        super().__init__(text)
        self.lend = lend
        self.is_json = bool(re.match(r'[\s\[]*\{\s*"', text))

    def edits(self, span: Span, present: Any, wanted: Any, type: Type | None) -> Iterator[Edit]:
        if comparable(present) == comparable(wanted):
            return
        if span.is_table and isinstance(wanted, dict):
            yield from self._table(span, present, wanted, type)
        elif span.is_list and isinstance(wanted, list):
            yield from self._list(span, present, wanted, type)
        else:
            yield self._line_end(span, wanted) or self._replaced(span, wanted, type)

    def _line_end(self, span: Span, wanted: Any) -> Edit | None:
        """A block text gains or loses its last line end as it leaves or reaches the file's end."""
        header = _BLOCK_HEADER.match(self.text, span.start)
        if header and span.value == f"{wanted}\n" and not str(wanted).endswith("\n"):
            return *header.span(), header[0].replace("+", "") + "-"
        if header and wanted == f"{span.value}\n" and "-" not in header[0]:
            if not LINE_END.search(self.text, span.end):
                return len(self.text), len(self.text), self.newline
        return None

    def _replaced(self, span: Span, value: Any, type: Type | None) -> Edit:
        old, style = self.text[span.start : span.end], getattr(span.event, "style", None)
        if isinstance(value, dict | list):
            new = self._written(value)
        else:
            new = _respelled(value, span.value, type)
            if style == "'" and new.isprintable():
                new = "'" + new.replace("'", "''") + "'"
            elif style == '"':
                new = _quoted(new)
            elif isinstance(value, str):
                new = self._written(new)
        if style in ("|", ">") and (comment := re.match(r"\S+( +#[^\r\n]*)", old)):
            new += comment[1]
        if span.is_blank:
            has_mark = span.event.anchor or self.text[span.start - 1] in ":-"
            new = f" {new}" if has_mark else f": {new}"
        return span.start, span.end, new

    def _table(
        self, span: Span, present: dict[Any, Any], wanted: dict[Any, Any], type: Type | None
    ) -> Iterator[Edit]:
        """What comes through `<<` is overridden beside it, as the base may have other users."""
        own = [at for at, (key, _) in enumerate(span.pairs) if not key.is_merge]
        has_merge = len(own) < len(span.pairs)
        names: list[Any] = list(present)
        if isinstance(type, Sheet) or has_merge:
            known = type.fields if isinstance(type, Sheet) else present
            spellings = {plain_name(_respelled(name)): name for name in known}
            names = [comparable(self.resolved(span.pairs[at][0]).value) for at in own]
            names = [n if n in present else spellings.get(plain_name(n), n) for n in names]
        unwritten = {folded_key(name): name for name in wanted}
        gone = set(map(folded_key, present)) - set(unwritten) - set(map(folded_key, names))
        # The only way to lose a merged key is to write out the others, and drop the `<<`.
        is_unmerging = has_merge and bool(gone)
        kept = set() if is_unmerging else set(range(len(span.pairs))) - set(own)
        changes: list[Edit] = []
        for at, name in zip(own, names, strict=True):
            if folded_key(name) in unwritten:
                kept.add(at)
                new = wanted[unwritten.pop(folded_key(name))]
                value = span.pairs[at][1]
                changes += self.edits(value, present.get(name), new, _type_of(name, type))
        added = [
            self.entry(name, wanted[name])
            for name in unwritten.values()
            if is_unmerging
            or name not in present
            or comparable(present[name]) != comparable(wanted[name])
        ]
        # Dropping waits for a later pass, so that a block is never left empty in between.
        if added:
            changes.append(self._appended(span, added))
        if changes or len(kept) == len(span.pairs):
            yield from changes
        else:
            entries, order = Entries(self, span), sorted(kept)
            yield from entries.aliases_in_the_way(order) or entries.rearranged(order)

    def _list(
        self, span: Span, present: list[Any], wanted: list[Any], type: Type | None
    ) -> Iterator[Edit]:
        """One pass puts the items in order, and the next changes what is in them."""
        sources: list[Source] = [at if at < len(present) else None for at in range(len(wanted))]
        if isinstance(wanted, Arranged) and wanted.sources is not None:
            sources = wanted.sources
        if sources != list(range(len(present))):
            entries = Entries(self, span)
            if spelled_out := entries.aliases_in_the_way(sources):
                yield from spelled_out
                return
            order = [self._item(span, *pair) for pair in zip(sources, wanted, strict=True)]
            yield from entries.rearranged(order)
            if isinstance(wanted, Arranged):
                wanted.sources = None
            return
        if isinstance(type, Pool):
            # A pool is sorted as it is read, so `present` does not tell the file's order.
            present = [object() for _ in present]
        for item, old, new in zip(span.children, present, wanted, strict=True):
            yield from self.edits(item, old, new, type.item if isinstance(type, ListOf) else None)

    def _item(self, span: Span, source: Source, value: Any) -> int | str:
        if isinstance(source, int) and source < len(span.children):
            return source
        if isinstance(source, tuple) and not span.is_flow and (text := self.lend(source)):
            return text
        return ("" if span.is_flow else "- ") + self._written(value)

    def _appended(self, span: Span, added: list[str]) -> Edit:
        if not span.children:
            return span.start + 1, span.start + 1, ", ".join(added)
        first, end = span.children[0].start, span.children[-1].end
        gap = self.newline + " " * (first - self.line_start(first))
        if span.is_flow:
            gap = f",{gap}" if self.line_start(first) > span.start else ", "
        else:
            end = self.past(REST_OF_LINE, self.last if span is self.root else end)
        return end, end, "".join(gap + entry for entry in added)

    def entry(self, key: Any, value: Any) -> str:
        return f"{self._written(_respelled(key), key)}: {self._written(value)}"

    def _written(self, value: Any, meaning: Any = "") -> str:
        """A value on one line. `meaning` is the value that a key's text stands for."""
        if isinstance(value, dict):
            entries = (self.entry(key, item) for key, item in value.items())
            return f"{{{', '.join(entries)}}}"
        if isinstance(value, Arranged):
            value.sources = None
        if isinstance(value, list):
            return f"[{', '.join(map(self._written, value))}]"
        if not isinstance(value, str):
            text = _respelled(value)
            return _quoted(text) if self.is_json and "/" in text else text
        is_plain = _PLAIN.fullmatch(value) and value.casefold() not in _NOT_TEXT
        is_bare = (is_plain or not isinstance(meaning, str)) and not self.is_json
        return value if is_bare else _quoted(value)


def _type_of(name: Any, owner: Type | None) -> Type | None:
    if isinstance(owner, Sheet):
        return owner.fields[name].type if name in owner.fields else None
    return owner.value if isinstance(owner, MapOf) else None


def _respelled(value: Any, old: str = "", type: Type | None = None) -> str:
    """A value in the manner of the one that it replaces: `Yes` for `No`, `+3` for `+2`."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        text = next((pair for pair in _TRUTHS if old.casefold() in pair), _TRUTHS[0])[value]
    elif isinstance(type, Scale) and old not in type.words:
        text = value.replace("_", " " if " " in old or old.istitle() else "_") if old else value
    else:
        is_signed = old.startswith("+") and not isinstance(value, str) and value >= 0
        return "+" * is_signed + (
            number_text(value, old) if type == NUMBER or isinstance(value, Fraction) else str(value)
        )
    return text.upper() if old.isupper() else text.title() if old.istitle() else text


def number_text(number: int | Fraction, old: str = "") -> str:
    """A decimal with at least the old one's places, unless that was a fraction or none is exact."""
    least = len(found[1]) if (found := re.search(r"\.(\d+)$", old)) else 0
    for places in range(least, _MOST_PLACES * ("/" not in old)):
        if (scaled := number * 10**places).denominator == 1:
            text = f"{Decimal(f'{scaled}e-{places}'):f}"
            return str(number) if is_disguised(text) else text
    return str(number)


def _quoted(text: str) -> str:
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(one if one.isprintable() else f"\\U{ord(one):08x}" for one in escaped)
