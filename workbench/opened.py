"""The game that the page has open, with its unsaved edits."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from houserule import Character, Error, Place, Problem, RuleInfo, Ruleset

from . import variants
from .folder.workspace import BUNDLED, Loading, Workspace


def _start(place: Place) -> dict[str, int]:
    return {"line": place.line, "column": place.column}


def _end(place: Place) -> dict[str, int]:
    return _start(Place(place.source, place.end, place.end))


def _new_words(old: str, new: str) -> str:
    """Without those at either end that stay, so that two mends of a long formula look different."""
    before, after = old.split(), new.split()
    for end in (0, -1):
        while before and len(after) > 1 and before[end] == after[end]:
            del before[end], after[end]
    words = " ".join(after)
    return words if len(before) <= len(after) and re.search(r"\w", words) else new


class OpenGame:
    """`key` names its main file. Each of the `drafts` stands in for the file of that key."""

    def __init__(self, workspace: Workspace, key: str, drafts: Mapping[str, str]) -> None:
        self.workspace, self.key, self.drafts = workspace, key, drafts
        self._path, self._load = workspace.path(key), workspace.loader(key, drafts)

    def text(self, key: str) -> str:
        return self.drafts[key] if key in self.drafts else self.workspace.read(key).text

    @cached_property
    def _loading(self) -> Loading:
        return self.workspace.loading(self.key, self.text(self.key), self.drafts)

    @property
    def ruleset(self) -> Ruleset:
        return self._loading.ruleset()

    def files(self) -> list[str]:
        """Its main file, then those that it names, as far as it loads. One may be missing."""
        named = map(self.workspace.key_of, self._loading.asked)
        return list(dict.fromkeys([self.key, *self.workspace.bundled_under(self.key), *named]))

    def character_files(self) -> dict[str, Path]:
        """The files beside the game that look like its characters."""
        sheets = self.ruleset.sheets.values()
        fields = {name.casefold() for sheet in sheets for name in sheet.fields}
        return self.workspace.character_files(fields)

    def character(self, key: str, sheet: str | None = None) -> Character:
        """The character in a file beside the game."""
        if key in self.drafts:
            name = str(self.workspace.path(key))
            return self.ruleset.parse_character(self.drafts[key], sheet, name)
        return self.ruleset.character(self.workspace.character_file(key), sheet)

    def rule(self, name: str) -> RuleInfo:
        if name not in self.ruleset.rules:
            raise Error(f"There is no rule called `{name:.60}`.")
        return self.ruleset.rules[name]

    def sides(self) -> dict[str, Ruleset]:
        """The ruleset, after what it is compared with: its base, or else its text as saved."""
        *bases, own = (file for file in self.ruleset.files if not file.part_of)
        name = variants.short_name(own)
        with suppress(Error):  # A base need not be whole, and a saved text may have a fault.
            if bases:
                base = " + ".join(map(variants.short_name, bases))
                return {base: self._load(variants.extending(bases)), name: self.ruleset}
            saved = self.workspace.read(self.key)
            if saved.version and any(map(self._is_edited, self.files())):
                before = self.workspace.loader(self.key)(saved.text)
                return {"before your edit": before, "now": self.ruleset}
        return {name: self.ruleset}

    def _is_edited(self, key: str) -> bool:
        return key in self.drafts and self.drafts[key] != self.workspace.read(key).text

    def key_at(self, place: Place) -> str | None:
        """Messages call the user's files by their whole paths, and bundled ones by less."""
        name = place.file
        if os.path.isabs(name):
            return self.workspace.key_of(Path(name))
        if name.startswith("<"):
            return None
        return BUNDLED + (name if "/" in name else name.removesuffix(".yaml"))

    def place(self, place: Place) -> dict[str, Any] | None:
        """Where the editor can show it, if it can."""
        key = self.key_at(place)
        try:
            self.workspace.path(key or "")
        except Error:
            return None
        length = len(place.text.partition("\n")[0])
        return {"file": key, **_start(place), "length": length}

    def problem(self, problem: Problem) -> dict[str, Any]:
        where = problem.place and self.place(problem.place)
        if not where:
            return self.unplaced(problem)
        elsewhere = "" if where["file"] == self.key else where["file"].removeprefix(BUNDLED)
        mends = [
            where
            | _start(one.place)
            | {
                "end": _end(one.place),
                "text": one.text,
                "label": _new_words(one.place.text, one.text),
            }
            for one in problem.mends
        ]
        return self.unplaced(problem) | where | {"elsewhere": elsewhere, "mends": mends}

    @staticmethod
    def unplaced(problem: Problem) -> dict[str, Any]:
        place = problem.place
        elsewhere = str(place) if place and not place.file.startswith("<") else ""
        return {"message": problem.message, "hint": problem.hint, "elsewhere": elsewhere}
