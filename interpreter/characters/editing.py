"""Write a character over the text of a file, with no disk and no roll."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ..dsl.core.types import ListOf, MapOf, Sheet, Type
from ..dsl.source.errors import Error
from ..dsl.source.spelling import plain_name
from ..runtime.values import exported
from .matching import Matcher
from .reading import Checked, Reader, parse_value
from .scalars import carried
from .splicing import edited, new_text, spliced


def as_given(value: Any, written: Any, type: Type | None) -> Any:
    """An exported value, without the fields that were `written` nowhere and so have defaults."""
    written = written._source if isinstance(written, Checked) else written
    if isinstance(type, Sheet) and isinstance(written, Mapping):
        parts = {plain_name(str(key)): part for key, part in written.items()}
        return {
            name: as_given(part, parts[plain_name(name)], slot.type) if slot else part
            for name, part in value.items()
            if not (slot := type.fields.get(name)) or _is_given(parts.get(plain_name(name)))
        }
    if isinstance(type, MapOf) and isinstance(written, Mapping):
        pairs = zip(value.items(), written.values(), strict=True)
        return {key: as_given(part, one, type.value) for (key, part), one in pairs}
    if isinstance(type, ListOf) and isinstance(written, list | tuple):
        return [as_given(part, one, type.item) for part, one in zip(value, written, strict=True)]
    return value


def _is_given(written: Any) -> bool:
    return carried(written) not in (None, "") or bool(getattr(written, "style", ""))


def written_over(
    text: str, character: Checked, reader: Callable[[], Reader], given_only: bool
) -> str:
    type = character._type
    assert isinstance(type, Sheet)

    def read(text: str) -> tuple[Any, Any]:
        node = parse_value(text, reader().limits)
        return node, reader().read(node, type, "the file")

    def plain(source: Any, held: Any) -> Any:
        value = exported(held, type)
        return blanks(source) | as_given(value, source, type) if given_only else value

    def blanks(source: Any) -> dict[str, None]:
        """A field that is named but left empty stays so."""
        empty = {plain_name(str(key)) for key, one in source.items() if not _is_given(one)}
        return dict.fromkeys(name for name in type.fields if plain_name(name) in empty)

    whole = exported(character._held, type)
    given = as_given(whole, character._source, type)
    wanted = given if given_only else whole
    if not text.strip():
        return new_text(wanted)
    try:
        node, before = read(text)
    except Error:  # a text that does not fit the sheet is mended first
        present = carried(parse_value(text, reader().limits))
        text = edited(text, present, given, type, lambda _: None)
    else:
        if given_only:
            wanted = blanks(node) | wanted
        else:  # so that the items of lists move with their comments
            with suppress(Error):
                wanted = Matcher({}, set(), None).wanted(before, character._held, type, "", True)
    return spliced(text, lambda text: plain(*read(text)), type, wanted, lambda _: None)
