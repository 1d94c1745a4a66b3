"""What each name in a formula stands for, as the index knows it, and where the book tells of it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ...dsl.core.index import Index
from ...dsl.source.document import Text
from ...dsl.source.outline import NamePath, Part
from ...dsl.syntax.parser import TYPOGRAPHY, Syntax, Unparsed, tree_of
from ..words import spoken, type_in_words, written
from .blocks import Words, capital, joined, say, styled


def parsed(text: str, start: str = "formula") -> Syntax | None:
    try:
        return tree_of(text.translate(TYPOGRAPHY), start)
    except Unparsed:
        return None


def anchor(path: NamePath) -> str:
    """Of the entry that holds this name. A column is in its scale's table."""
    section = "scales" if path[0] == "columns" else path[0]
    return section if section in ("constants", "stacking") else f"{section}-{path[1]}"


def title_of(name: str) -> str:
    return capital(spoken(name))


class Glossary:
    def __init__(self, index: Index) -> None:
        self.index, self.root = index, index.root
        self._ending_at = {
            (use.place.file, use.place.end, use.name[-1]): use.name for use in index.uses_within()
        }

    def part(self, path: NamePath) -> Part:
        found = self.root
        for key in path:
            found = found.children[key]
        return found

    def meant(self, text: Text, node: Syntax) -> NamePath:
        """The definition that a name or a field stands for. A loop's own names have none."""
        if node.data not in ("name", "field"):
            return ()
        place = text.span(node.children[-1].start_pos, node.end_pos)
        return self._ending_at.get((place.file, place.end, str(node.children[-1])), ())

    def type_at(self, path: NamePath) -> str:
        return (self.index[path].type or "") if path in self.index else ""

    def link(self, *path: str) -> Words:
        return styled(title_of(path[1]), link=f"#{anchor(path)}")

    def word(self, scale: str, word: str) -> Words:
        part = self.root.section("scales")[scale].children.get(word)
        return styled((part and part.printed) or spoken(word), "word")

    def kind(self, type: str) -> Words:
        """A type in words, with a link to each scale or sheet in it."""
        homes = {name: one for one in ("scales", "sheets") for name in self.root.section(one)}
        text = type_in_words(type).replace("true or false", "yes or no")
        text = re.sub(r"^map of (.+?) to (?!-?\d)(.+)", r"\2 for each \1", text)
        pieces = re.split(r"(\w+)", re.sub(r"^map of (.+)", r"\1, by name", text))
        return joined((self.link(homes[x], x) if x in homes else styled(x) for x in pieces), "")

    def value(self, value: Any, type: str = "") -> Words:
        """A value as a sheet would show it. It may be as an example writes it, all in text."""
        named = re.findall(r"\w+", type)
        if isinstance(value, Mapping):
            sheet = next((one for one in named if one in self.root.section("sheets")), None)
            if sheet and not type.startswith("map "):
                return self._sheet(value, sheet)
            inner = re.sub(r"^map of (\w+ to )?", "", type)
            pairs = (
                say("{} {}", self.value(k, type), self._item(v, inner)) for k, v in value.items()
            )
            return joined(pairs) or say("none")
        if isinstance(value, list | tuple):
            return joined(self._item(x, type.removeprefix("list of ")) for x in value) or say(
                "none"
            )
        if isinstance(value, bool) or ("bool" in named and value in ("true", "false")):
            return say("yes" if value in (True, "true") else "no")
        if isinstance(value, str) and "text" not in named:
            scales = self.root.section("scales")
            for scale in named:
                if scale in scales and value in scales[scale].children:
                    return self.word(scale, value)
            if set(named) & set(self.root.section("sheets")):
                return styled(title_of(value))  # a character's name
        return styled(written(value) if isinstance(value, int | Fraction | None) else str(value))

    def _item(self, value: Any, type: str) -> Words:
        if isinstance(value, Mapping) and type in self.root.section("sheets"):
            return self._sheet(value, type, is_inner=True)
        words = self.value(value, type)
        is_bare = isinstance(value, list | tuple) or (isinstance(value, Mapping) and "map " in type)
        return say("({})", words) if is_bare else words

    def slot_type(self, sheet: str, name: str) -> str:
        types = (self.type_at(("sheets", sheet, one, name)) for one in ("fields", "derived"))
        return next(filter(None, types), "")

    def _sheet(self, fields: Mapping[str, Any], sheet: str, is_inner: bool = False) -> Words:
        said = joined(
            say("{} {}", spoken(key), self._item(value, self.slot_type(sheet, key)))
            for key, value in fields.items()
            if key != "name" and value not in ("", [], (), {})
        )
        if is_inner and said and not fields.get("name"):
            return say("({})", said)
        name = str(fields.get("name") or spoken(sheet))
        return say("{} ({})", name, said) if said else styled(name)
