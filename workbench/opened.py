"""The game that the page has open, with its unsaved edits."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from houserule import Error, Place, Problem, RuleInfo, Ruleset

from . import variants
from .workspace import Workspace


class OpenGame:
    """`key` names its main file. Each of the `drafts` stands in for the file of that key."""

    def __init__(self, workspace: Workspace, key: str, drafts: Mapping[str, str]) -> None:
        self.workspace, self.key, self.drafts = workspace, key, drafts
        self._path, self._load = workspace.path(key), workspace.loader(key)

    @cached_property
    def ruleset(self) -> Ruleset:
        text = self.drafts.get(self.key)
        return self._load(self.workspace.read(self.key).text if text is None else text)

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
            if saved.version and saved.text != self.drafts.get(self.key, saved.text):
                return {"before your edit": self._load(saved.text), "now": self.ruleset}
        return {name: self.ruleset}

    def place(self, place: Place) -> dict[str, Any] | None:
        """Where the editor can show it, if it can."""
        bundled = f"{self._path.stem}.yaml" if self.key.startswith("bundled:") else None
        if place.file not in (str(self._path), bundled):
            return None
        length = len(place.text.partition("\n")[0])
        return {"file": self.key, "line": place.line, "column": place.column, "length": length}

    def problem(self, problem: Problem) -> dict[str, Any]:
        where = problem.place and self.place(problem.place)
        return self.unplaced(problem) | (where | {"elsewhere": ""} if where else {})

    @staticmethod
    def unplaced(problem: Problem) -> dict[str, Any]:
        place = problem.place
        elsewhere = str(place) if place and not place.file.startswith("<") else ""
        return {"message": problem.message, "hint": problem.hint, "elsewhere": elsewhere}
