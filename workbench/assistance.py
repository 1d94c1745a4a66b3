"""What can be typed at a place in a game's text, and what the name there means."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import houserule
from houserule import Error, Index, Place

from .folder.workspace import Workspace
from .opened import OpenGame

NamePath = tuple[str, ...]

_ENTRY = re.compile(r"( *)(?:- +)?([^\s#].*?) *:(?: |$)")
_CHAIN = re.compile(r"(?:[^\W\d]\w*\.)+$")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_IN_A_COMMENT = re.compile(r"(^|\s)#")
_VALUES = ("inputs", "start", "steps", "do", "fields", "derived")
_KINDS = {"columns": "column", "do": "step", "start": "starting value", "derived": "derived field"}
_SECTIONS = Index.sections(())
_WORDS = ("if", "then", "else", "and", "or", "not", "true", "false", "original")
_TYPES = ("int", "number", "bool", "text", "list of", "map of")
_MOST_REPAIRS = 20
_MOST_OPTIONS = 2000
_LONGEST_LINE = 2000


def _is_stray(line: str) -> bool:
    """At the margin but no section, it would take in all that is below it."""
    return bool(re.match(r"(?!- )[^\s#]", line)) and line.partition(":")[0].lower() not in _SECTIONS


def _repaired(text: str, number: int, is_drastic: bool) -> str:
    """First a line keeps just its name, then nothing, and then the rest of its rule goes too."""
    lines = text.split("\n")
    at = max((at for at, line in enumerate(lines[:number]) if line.strip()), default=0)
    name = re.match(r" *\w+(?= *:|\s*$)", lines[at])
    head = f"{name[0]}:" if name and not is_drastic else ""
    lines[at] = "" if lines[at] == head else head
    while is_drastic and (at := at + 1) < len(lines) and not re.match(r" {0,2}\w", lines[at]):
        lines[at] = ""
    return "\n".join(lines)


@lru_cache(maxsize=2)
def _salvaged(
    workspace: Workspace, key: str, file: str, held: tuple[tuple[str, str], ...], _stamp: str
) -> Index | None:
    """The index of a game that does not load. A line that stops it being read is set aside."""
    drafts = dict(held)
    game = OpenGame(workspace, key, drafts)
    if re.search(r"(?m)^rules:", text := game.text(file)):  # It is no character's file.
        drafts[file] = "\n".join("" if _is_stray(line) else line for line in text.split("\n"))
    for tried in range(_MOST_REPAIRS):
        try:
            return houserule.index(game.text(key), **workspace.options(key, drafts))
        except Error as error:
            place = error.problems[-1].place
            if not (where := place and game.place(place)):
                break
            text = game.text(where["file"])
            drafts[where["file"]] = _repaired(text, where["line"], is_drastic=tried >= 6)
    return None


def _kind(path: NamePath) -> str:
    if path[0] == "scales" and len(path) == 3:
        return f"word of {path[1]}"
    section = path[2] if len(path) > 3 else path[0]
    return _KINDS.get(section, section.removesuffix("s"))


def _line_of(place: Place) -> str:
    start = place.start - place.column + 1
    return place.source.text[start : start + 200].partition("\n")[0].strip()


class Cursor:
    def __init__(self, game: OpenGame, file: str, line: int, column: int) -> None:
        self.game, self.file, self.line, self.column = game, file, line, max(1, column)
        *self._above, self._text = game.text(file).split("\n")[: max(1, line)]

    @cached_property
    def _index(self) -> Index | None:
        game = self.game
        with suppress(Error):
            return game.ruleset.index
        drafts = tuple(sorted(game.drafts.items()))
        return _salvaged(game.workspace, game.key, self.file, drafts, game.workspace.stamp())

    @cached_property
    def _names(self) -> list[NamePath]:
        return [path for path in self._index or () if path[-1].isidentifier()]

    @cached_property
    def _outer(self) -> NamePath:
        """The keys that this line is indented under. It need not be valid YAML."""
        keys, depth = [], min(self.column - 1, len(self._text) - len(self._text.lstrip(" ")))
        for line in reversed(self._above):
            entry = _ENTRY.match(line[:_LONGEST_LINE])
            if entry and len(entry[1]) < depth and not _is_stray(line):
                keys.append(entry[2] if entry[1] else entry[2].lower())
                depth = len(entry[1])
        return tuple(reversed(keys))

    # Which names can be meant

    def _members(self, owner: NamePath) -> list[NamePath]:
        if owner[:1] == ("scales",):
            return [path for path in self._names if path[:2] == ("columns", *owner[1:])]
        inside = (path for path in self._names if len(path) > 3 and path[:2] == owner)
        return [path for path in inside if path[2] in _VALUES]

    def _in_scope(self) -> list[NamePath]:
        """The nearest first."""
        own = self._members(self._outer[:2]) if self._outer[:1] != ("scales",) else []
        words = [path for path in self._names if path[0] == "scales" and len(path) == 3]
        return [*own, *(path for path in self._names if len(path) == 2), *words]

    def _fields(self, path: NamePath) -> list[NamePath]:
        """What may follow this name and a dot."""
        assert self._index is not None
        if path[0] == "scales" and len(path) == 2:
            return [one for one in self._names if one[:-1] == path]
        if path[0] == "scales":
            return self._members(path[:2])
        type = (self._index[path].type or "").rpartition(" ")[2]
        called = [path] if len(path) == 2 else [one.name for one in self._index.uses_within(path)]
        rules = [one for one in called if one[0] == "rules" and len(one) == 2]
        owners = [*rules[:1], ("sheets", type), ("scales", type)]
        return [one for owner in owners for one in self._members(owner) if one[2] != "start"]

    def _after(self, before: str) -> list[NamePath] | None:
        """The names that can follow this much of a line, if it ends in a dot."""
        if not before.endswith(".") or re.search(r"(\.|\b\d+)\.$", before):
            return None
        before, count = before[-_LONGEST_LINE:], 1
        while count:
            before, count = _BRACKETS.subn("", before)
        chain = _CHAIN.search(before[-200:])
        found = self._in_scope() if chain else []
        for word in chain[0].split(".")[:-1] if chain else ():
            path = next((one for one in found if one[-1] == word), None)
            found = self._fields(path) if path else []
        return found

    # Answers

    def _about(self, path: NamePath) -> str:
        assert self._index is not None
        is_whole = len(path) == 2 and path[0] in ("rules", "sheets")
        return self._index.about(path) if is_whole else _line_of(self._index[path].place)

    def _option(self, path: NamePath, ending: str = "") -> dict[str, Any]:
        assert self._index is not None
        detail = f"{_kind(path)} {self._index[path].type or ''}".strip()
        option = {"label": path[-1], "detail": detail, "about": self._about(path)}
        return option | {"apply": path[-1] + ending, "boost": len(path) > 3}

    def _options(self) -> Iterator[dict[str, Any]]:
        before, outer = self._text[: self.column - 1], self._outer
        entry = _ENTRY.match(before[:_LONGEST_LINE])
        key = entry[2] if entry else "".join(outer[-1:])
        if _IN_A_COMMENT.search(before) or key in ("title", "about", "include", "characters"):
            return
        is_message = entry and {*outer[2:3], key} & {"says", "refuse", "checks"}
        if is_message and before.count("{") <= before.count("}"):
            return
        is_in_formula = len(outer) > 3
        if key == "extends":
            yield from ({"label": name, "detail": "bundled"} for name in houserule.bundled())
        elif (fields := self._after(before)) is not None:
            yield from map(self._option, fields)
        elif not before.strip() and not is_in_formula and outer[2:] != ("updates",):
            colon = "" if ":" in self._text else ":"
            yield from ({"label": one, "apply": one + colon} for one in Index.sections(outer))
            inherited = (path for path in self._names if path[:-1] == outer and len(path) != 3)
            yield from (self._option(path, colon) for path in inherited)
        elif outer[2:] in (("inputs",), ("fields",)) and "=" not in before:
            yield from ({"label": name, "detail": "type"} for name in _TYPES)
            kinds = (path for path in self._names if path[:-1] in (("sheets",), ("scales",)))
            yield from map(self._option, kinds)
        else:
            yield from map(self._option, self._in_scope())
            yield from ({"label": word} for word in _WORDS)
            for one in houserule.builtins():
                yield {"label": one.name, "detail": one.signature, "about": one.about, "boost": -1}

    def completions(self) -> list[dict[str, Any]]:
        """As CodeMirror takes them, each label once."""
        found: dict[str, dict[str, Any]] = {}
        for option in islice(self._options(), _MOST_OPTIONS):
            found.setdefault(option["label"], option)
        return list(found.values())

    def _is_here(self, place: Place, word: re.Match[str]) -> bool:
        is_on_line = place.text == word[0] and (place.line, place.column - 1) == (
            self.line,
            word.start(),
        )
        return is_on_line and self.game.key_at(place) == self.file

    def _meant(self, word: re.Match[str]) -> NamePath | None:
        """As the checker read it. In a formula with a fault, it is the nearest of that name."""
        if (index := self._index) is None:
            return None
        alike = [path for path in self._names if path[-1] == word[0]]
        for path in alike:
            name = index[path]
            if any(
                self._is_here(one, word) for one in (name.place, *(use.place for use in name.uses))
            ):
                return path
        before = self._text[: word.start()]
        near = self._after(before)
        near = self._in_scope() if near is None else near
        is_prose = _IN_A_COMMENT.search(before) or re.match(r" *(title|about):", before)
        is_key = not before.strip() and self._text[word.end() :].startswith(":")
        return None if is_prose or is_key else next((one for one in near if one in alike), None)

    def description(self) -> dict[str, Any] | None:
        words = re.finditer(r"\w+", self._text)
        word = next((one for one in words if one.start() < self.column <= one.end() + 1), None)
        if not word:
            return None
        span = {"line": self.line, "column": word.start() + 1, "length": len(word[0])}
        if self._index is not None and (path := self._meant(word)):
            name = self._index[path]
            return {
                "signature": word[0] + (f": {name.type}" if name.type else ""),
                "kind": _kind(path),
                "about": self._about(path),
                "place": self.game.place(name.place),
                "span": span,
            }
        is_called = self._text[word.end() :].startswith("(")
        for one in houserule.builtins():
            if is_called and one.name == word[0]:
                about = {"signature": one.signature, "kind": "built-in", "about": one.about}
                return about | {"span": span}
        return None
