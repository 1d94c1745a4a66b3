"""What a variant edits, and which rules rest on those edits."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache, cached_property
from operator import ne
from typing import Any

from ...dsl.source.document import spelling_of
from ...dsl.source.errors import Error
from ...dsl.source.outline import NamePath
from ..game import Game
from .probes import Clues


class Edits:
    """Which names mean something else in one ruleset than in another."""

    def __init__(self, before: Game[Any], after: Game[Any]) -> None:
        self.sides = before, after
        self.is_edited = cache(self._is_edited)

    def _is_edited(self, path: NamePath) -> bool:
        before, after = (side.index for side in self.sides)
        if path not in before or path not in after:
            return True
        return bool(before.written(path) != after.written(path)) or (
            path[0] == "constants" and ne(*(side.constant(path[1]) for side in self.sides))
        )

    def reached_from(self, path: NamePath) -> list[NamePath]:
        """The edits on which this name rests, in either ruleset."""
        indexes = [side.index for side in reversed(self.sides) if path in side.index]
        reached = dict.fromkeys(one for index in indexes for one in index.reached(path))
        return list(filter(self.is_edited, reached))

    def in_rule(self, name: str) -> bool:
        return any(path[:2] == ("rules", name) for path in self.reached_from(("rules", name)))

    def causes(self, rule: str) -> tuple[str, ...]:
        """The things that the rule itself names, and that rest on an edit."""
        uses = self.sides[1].index.uses_within(("rules", rule))
        named = dict.fromkeys(
            use.name[:2] if use.name[0] in ("rules", "scales") else use.name for use in uses
        )
        found = [one for one in named if one != ("rules", rule) and self.reached_from(one)]
        inner = {one[:2] for one in found if len(one) > 2}
        names = (
            one[1] if len(one) == 2 else f"{one[1]}.{one[-1]}" for one in found if one not in inner
        )
        return tuple(dict.fromkeys([*names, *self.characters_of(rule)]))

    @cached_property
    def characters(self) -> dict[str, str]:
        """The characters that are written differently, each with its kind of sheet."""
        (before, after), found = (side.cast for side in self.sides), {}
        for name, member in after.members.items():
            if name in before.members and before.members[name].path != member.path:
                with suppress(Error):
                    old, new = before.character(name, None), after.character(name, None)
                    if dict(old) != dict(new):
                        found[name] = new.sheet
        return found

    def characters_of(self, rule: str) -> list[str]:
        """The edited characters that the rule could be given, or could name."""
        reached = self.sides[1].index.reached(("rules", rule)) if self.characters else []
        return [name for name, sheet in self.characters.items() if ("sheets", sheet) in reached]

    def clues(self, rule: str) -> Clues:
        words, texts = set(), []
        for path in self.reached_from(("rules", rule)):
            if path[0] == "columns":
                old, new = (_cells(side, *path[1:]) for side in self.sides)
                words |= {(path[1], word) for word in new if old.get(word) != new[word]}
                continue
            for side in (side for side in self.sides if path in side.index):
                texts.append(str(side.index.written(path)))
                uses = (use.name for use in side.index.uses_within(path))
                words |= {name[1:] for name in uses if name[0] == "scales" and len(name) == 3}
        figures = map(int, re.findall(r"(?<![\w.])\d{1,9}\b", " ".join(texts)))
        return Clues(words, self.characters, list(dict.fromkeys(figures)), self._beside(rule))

    def _beside(self, rule: str) -> set[NamePath]:
        """What is read by the edits, and by the formulas that name them."""
        index = self.sides[1].index
        edits = [path for path in self.reached_from(("rules", rule)) if path in index]
        users = {use.user for path in edits for use in index[path].uses}
        near = users.intersection(index.reached(("rules", rule))).union(edits)
        reached = {one for path in near for one in index.reached(path)}
        return {use.name for use in index.uses_within() if use.user in reached}


def _cells(game: Game[Any], scale: str, column: str) -> dict[str, Any]:
    words = part.children if (part := game.definitions.scale_parts.get(scale)) else {}
    cells = {name: word.children.get(column) for name, word in words.items()}
    return {name: cell and spelling_of(cell.node) for name, cell in cells.items()}
