"""A YAML text as a row of plain events. Scanning is slow, so those of bundled files are cached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .caches import keep, kept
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
    if (rows := kept(source, "events", list(Event._fields))) is not None:
        return list(map(Event._make, rows))
    keep(source, "events", Event._fields, events := list(scanned(source)))
    return events
