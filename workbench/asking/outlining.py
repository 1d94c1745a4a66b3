"""Describe a ruleset's rules as forms, with values that make a first chart."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from houserule import Error, Input, RuleInfo, parse_value
from houserule.report.book import about_in_words
from houserule.report.words import plain_name

from ..forms import as_text, as_tree, typical_example
from ..opened import OpenGame
from .inputs import characters_by_sheet

Shape = dict[str, Any]
_BOUNDS = re.compile(r"(-?\d+)\.\.(-?\d+)?")
_MAP = re.compile(r"map of (?:(\S+) to )?(.+)")


class Forms:
    """A shape tells the page which control a value takes. It has a `kind`, and what that needs."""

    def __init__(self, game: OpenGame) -> None:
        ruleset = game.ruleset
        self.ruleset, self.constants = ruleset, ruleset.constants
        self.scales = {name: list(words) for name, words in ruleset.scales.items()}
        self.own_file = ruleset.files[-1].name
        self.characters = characters_by_sheet(game)

    def outline(self) -> dict[str, Any]:
        sheets = self.ruleset.sheets.items()
        return {
            "title": self.ruleset.title,
            "rules": [self._rule(rule) for rule in self.ruleset.rules.values()],
            "sheets": {name: self.slots(sheet.fields) for name, sheet in sheets},
            "characters": self.characters,
        }

    def slots(self, slots: Mapping[str, Input]) -> list[Shape]:
        """`default` is a formula, and `usual` its value if that is plain from the formula."""
        found = []
        for name, one in slots.items():
            shape = self.shape(one.type)
            usual = None if one.default in (None, *slots) else self._usual(one.default or "", shape)
            found.append(shape | {"name": name, "default": one.default, "usual": usual})
        return found

    def shape(self, type: str) -> Shape:
        if type.startswith("list of "):
            return {"kind": "list", "item": self.shape(type.removeprefix("list of "))}
        if map := _MAP.fullmatch(type):
            return {"kind": "map", "key": self.shape(map[1] or "text"), "item": self.shape(map[2])}
        if bounds := _BOUNDS.fullmatch(type):
            return {"kind": "int", "low": int(bounds[1]), "high": bounds[2] and int(bounds[2])}
        if type in self.scales:
            return {"kind": "word", "words": self.scales[type]}
        return {"kind": "sheet", "sheet": type} if type in self.ruleset.sheets else {"kind": type}

    def _usual(self, formula: str, shape: Shape) -> Any:
        if formula in self.constants:
            return as_tree(self.constants[formula])
        if shape["kind"] == "text":
            return formula[1:-1] if re.fullmatch(r'"[^"{\\]*"', formula) else None
        value: Any = {"[]": [], "{}": {}}.get(formula, formula)
        if formula.startswith("[") and value:
            with suppress(Error):
                value = as_tree(parse_value(formula, self.ruleset.limits))
        return value if self._is_literal(value, shape) else None

    def _is_literal(self, value: Any, shape: Shape) -> bool:
        match shape["kind"], value:
            case "list", list():
                return all(self._is_literal(item, shape["item"]) for item in value)
            case "map", dict():
                return not value
            case "sheet", str():
                return value in self.characters.get(shape["sheet"], ())
            case "word" | "bool", str():
                return value in shape.get("words", ("true", "false"))
            case "int" | "number" | "dice", str():
                return bool(re.fullmatch(r"-?\d+(\.\d+)?", value))
        return False

    def _guess(self, shape: Shape, depth: int = 5) -> Any:
        """Something to start from, for an input that no example gives."""
        match shape["kind"]:
            case "sheet" if self.characters.get(shape["sheet"]):
                return self.characters[shape["sheet"]][0]
            case "sheet" if depth:
                fields = self.slots(self.ruleset.sheets[shape["sheet"]].fields)
                required = (one for one in fields if one["default"] is None)
                return {one["name"]: self._guess(one, depth - 1) for one in required}
            case "int" | "number":
                low, high = shape.get("low"), shape.get("high")
                value = 3 if high is None else min(3, high)
                return value if low is None else max(value, low)
            case "word":
                return shape["words"][0]
        plain = {"bool": False, "list": [], "pool": [], "map": {}, "dice": "1d6"}
        return plain.get(shape["kind"], "")

    def _rule(self, rule: RuleInfo) -> dict[str, Any]:
        example = typical_example(rule)
        given = {plain_name(name): one for name, one in (example.given if example else {}).items()}
        inputs = self.slots(rule.inputs)
        for one in inputs:
            guess = self._guess(one) if one["default"] is None else ""
            one["suggested"] = as_text(given.get(plain_name(one["name"]), guess))
        places = [rule.place, *(one.place for parts in rule.sections.values() for one in parts)]
        own = self.own_file
        return {
            "name": rule.name,
            "about": about_in_words(self.ruleset.index, rule.name),
            "rolls": rule.rolls,
            "chooses": rule.chooses,
            "line": min((place.line for place in places if place.file == own), default=None),
            "result": rule.result,
            "steps": [*rule.steps, *(["round"] if "until" in rule.sections else [])],
            "goal": next((one.text for one in rule.sections.get("goal", ())), None),
            "updates": list(rule.updates),
            "inputs": inputs,
        }
