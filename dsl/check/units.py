"""A ruleset as units, each one constant, scale, stacking, sheet or rule, and what each names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..core.index import Index, Unit, unit_of
from ..source.document import Node, Table, Text
from ..source.outline import Part
from ..source.spelling import NAME

Graph = Mapping[Unit, Iterable[Unit]]
SECTIONS = ("constants", "scales", "stacking", "sheets", "rules")
_WORD = re.compile(rf"({NAME.pattern})(\s*[(（])?")


def units_of(root: Part) -> dict[Unit, Part]:
    return {(kind, name): one for kind in SECTIONS for name, one in root.section(kind).items()}


def needs_of(index: Index, units: Iterable[Unit]) -> dict[Unit, set[Unit]]:
    found: dict[Unit, set[Unit]] = {unit: set() for unit in units}
    for use in index.own_uses():
        if (user := unit_of(use.user)) in found and (used := unit_of(use.name)) != user:
            found[user].add(used)
    return found


def reached_from(start: Iterable[Unit], graph: Graph) -> set[Unit]:
    found = list(start)
    seen = set(found)
    for unit in found:
        found += (new := set(graph.get(unit, ())) - seen)
        seen |= new
    return seen


def names_of(unit: Unit, part: Part) -> list[str]:
    return [unit[1], *(part.children if unit[0] == "scales" else ())]


def shape_of(scale: Part) -> Any:
    words = scale.children.items()
    columns = {name: None for _, word in words for name in word.children}
    return [(name, word.printed) for name, word in words], list(columns)


def words_of(part: Part) -> Iterator[str]:
    """One that is called is given again, with its bracket."""
    for layer in part.layers():
        if not layer.key.isidentifier():  # a row's condition, call or target
            yield from _words_in(layer.key)
        if not layer.children:
            yield from _words_in(layer.node)
    for name, inner in part.children.items():
        if len(part.path) > 2 or part.path[0] == "scales" or name not in ("about", "examples"):
            yield from words_of(inner)


def _words_in(node: Node) -> Iterator[str]:
    if isinstance(node, Text):
        for word, bracket in _WORD.findall(node):
            yield from (word, f"{word}(") if bracket else (word,)
        return
    for inner in (*node, *node.values()) if isinstance(node, Table) else node:
        yield from _words_in(inner)


def is_same(one: Part | None, other: Part | None) -> bool:
    """Whether they were made of the same spans of the same files."""
    if one is None or other is None or one is other:
        return one is other
    return (
        (one.node is other.node or (one.node.place, one.node) == (other.node.place, other.node))
        and (one.key.place is other.key.place or one.key.place == other.key.place)
        and (one.printed, one.is_data) == (other.printed, other.is_data)
        and list(one.children) == list(other.children)
        and is_same(one.previous, other.previous)
        and is_same(one.defaults, other.defaults)
        and all(map(is_same, one.children.values(), other.children.values()))
    )
