"""The trees of a bundled file's formulas are cached, so that loading it needs no parser."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from weakref import WeakSet

from ..source.caches import keep, kept
from ..source.errors import Source
from . import parser
from .parser import Syntax, Word

_seen: WeakSet[Source] = WeakSet()


@contextmanager
def kept_trees(bundled: Collection[Source]) -> Iterator[None]:
    """Around the check of a ruleset that has these bundled files."""
    counts = {source: _taken_up(source) for source in bundled if source not in _seen}
    if not all(counts.values()):
        parser.check_lark()
    _seen.update(counts)
    held = len(parser.trees)
    yield
    # A copy may lack some trees, if a variant that replaces their formulas came first.
    for source, count in counts.items():
        if count and len(parser.trees) == held:
            continue
        # A formula that is not in the file may be a user's, and stays off the disk.
        text = " ".join(source.text.split())
        rows = [
            [plain, start, tree and _as_lists(tree)]
            for (plain, start), tree in parser.trees.copy().items()
            if " ".join(plain.split()) in text
        ]
        if len(rows) > count:
            keep(source, "trees", _grammar(), rows)


@cache
def _grammar() -> int:
    return zlib.crc32(parser.GRAMMAR.read_bytes())


def _taken_up(source: Source) -> int:
    """How many trees it had in the cache."""
    rows = kept(source, "trees", _grammar()) or ()
    for plain, start, tree in rows:
        parser.remember(plain, start, tree and _from_lists(tree))
    return len(rows)


def _as_lists(node: Any) -> list[Any]:
    if type(node) is Syntax:
        return [node.data, list(map(_as_lists, node.children))]
    return [node.type, str(node), node.start_pos, node.end_pos]


def _from_lists(row: list[Any]) -> Any:
    return Syntax(row[0], list(map(_from_lists, row[1]))) if len(row) == 2 else Word(*row)
