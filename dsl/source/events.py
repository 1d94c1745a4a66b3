"""A YAML text as a row of plain events. Scanning is slow, so those of bundled files are cached."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from .caches import cache_file
from .errors import Source

ALIAS, SCALAR, LIST, TABLE, END = "alias", "scalar", "list", "table", "end"
_KINDS = {
    "AliasEvent": ALIAS,
    "ScalarEvent": SCALAR,
    "SequenceStartEvent": LIST,
    "MappingStartEvent": TABLE,
    "SequenceEndEvent": END,
    "MappingEndEvent": END,
}


class Event(NamedTuple):
    kind: str
    start: int
    end: int
    anchor: str | None
    has_tag: bool
    is_flow: bool
    value: str
    style: str


class Unreadable(Exception):
    """It holds the scanner's complaint."""


def scanned(source: Source) -> Iterator[Event]:
    from ruamel.yaml.error import YAMLError

    from .scanning import yaml_events

    try:
        for event in yaml_events(source.text):
            if kind := _KINDS.get(type(event).__name__):
                yield Event(
                    kind,
                    event.start_mark.index,
                    event.end_mark.index,
                    getattr(event, "anchor", None),
                    getattr(event, "tag", None) is not None,
                    bool(getattr(event, "flow_style", False)),
                    getattr(event, "value", ""),
                    getattr(event, "style", "") or "",
                )
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        # The scanner lets the last three escape, for bad escapes and %YAML versions.
        raise Unreadable(error) from None


def cached(source: Source) -> Iterable[Event]:
    """A copy holds the text that it is for, and zlib's checksum tells if it is whole."""
    file = cache_file("-".join(PurePath(source.name).parts[-2:]) + ".events")
    if file is None:
        return scanned(source)
    with suppress(OSError, ValueError, TypeError, zlib.error):
        fields, text, rows = json.loads(zlib.decompress(file.read_bytes()))
        if (tuple(fields), text) == (Event._fields, source.text):
            return list(map(Event._make, rows))
    events = list(scanned(source))
    with suppress(OSError):
        file.write_bytes(zlib.compress(json.dumps([Event._fields, source.text, events]).encode()))
    return events
