"""Turn what a form holds into a rule's inputs."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from houserule import Character, Error, Input, Ruleset, parse_value

from ..opened import OpenGame

_FILES = (".yaml", ".yml")


def characters_by_sheet(game: OpenGame) -> dict[str, list[str]]:
    """The game's characters, after the files beside it that seem to be meant for it."""
    ruleset, own = game.ruleset, game.ruleset.characters
    found: dict[str, list[str]] = {}
    for name, path in game.character_files().items():
        if path not in own.values():
            with suppress(Error):
                character = game.character(name)
                fields, given = ruleset.sheets[character.sheet].fields, character.given.keys()
                known = [one for one in given - {"name"} if one in fields]
                if len(given - {"name"}) <= 3 * len(known):
                    found.setdefault(character.sheet, []).append(name)
    kinds = _kinds(tuple((name, *sheet.fields) for name, sheet in ruleset.sheets.items()))
    for name, path in own.items():
        with suppress(Error):
            # One row tells the kind of all in its spreadsheet. A draft may have no file yet.
            file = path, path.stat().st_mtime_ns if path.exists() else None
            kinds[file] = kinds.get(file) or ruleset.character(name).sheet
            found.setdefault(kinds[file], []).append(name)
    return found


@lru_cache(maxsize=8)
def _kinds(_sheets: object) -> dict[tuple[Path, int | None], str]:
    """Each file's kind of sheet, which holds while the sheets have the same fields."""
    return {}


def character_named(game: OpenGame, name: str, sheet: str | None) -> Character:
    is_file = name.lower().endswith(_FILES)
    return (game.character if is_file else game.ruleset.character)(str(name), sheet)


def unfolded(ruleset: Ruleset, input: Input, text: str) -> Any:
    """A list, map or sheet as a tree. It may be typed with or without brackets, or on lines."""
    if input.kind not in ("list", "pool", "map", "sheet"):
        return text
    if text not in ruleset.characters and text in ruleset.constants:
        return ruleset.constants[text]
    if input.kind == "sheet" and ":" not in text and not text.startswith("{"):
        return text
    brackets = "{}" if input.kind in ("map", "sheet") else "[]"
    if text.startswith(brackets[0]):
        return parse_value(text, ruleset.limits)
    lines = [line.rstrip(", ") for line in text.splitlines() if line.strip()]
    if len(lines) > 1 or text.startswith("- "):
        with suppress(Error):
            block = parse_value("\n".join(lines), ruleset.limits)
            if isinstance(block, Mapping if brackets == "{}" else list):
                return block
    return parse_value(", ".join(lines).join(brackets), ruleset.limits)


def typed_values(ruleset: Ruleset, rule: str, typed: Mapping[str, str]) -> dict[str, Any]:
    """A blank leaves an input at its default. Characters are still only names."""
    return {
        name: unfolded(ruleset, input, text)
        for name, input in (ruleset.rules[rule].inputs if rule in ruleset.rules else {}).items()
        if (text := typed.get(name, "").strip()) or (input.required and input.kind == "text")
    }


def read_inputs(
    game: OpenGame, ruleset: Ruleset, rule: str, typed: Mapping[str, str]
) -> dict[str, Any]:
    def with_files(value: Any, type: str, sheet: str) -> Any:
        inner = type.partition(" of ")[2]
        if inner and isinstance(value, list):
            return [with_files(item, inner, sheet) for item in value]
        if inner and isinstance(value, Mapping):
            return {key: with_files(item, inner, sheet) for key, item in value.items()}
        if isinstance(value, str) and value.lower().endswith(_FILES):
            return character_named(game, value, sheet)
        return str(value) if isinstance(value, str) else value

    inputs = typed_values(ruleset, rule, typed)
    for name, value in inputs.items():
        if sheet := (input := ruleset.rules[rule].inputs[name]).sheet:
            inputs[name] = with_files(value, input.type, sheet)
    return inputs
