"""The characters at the table. The page keeps them, and sends them with each question.

Each is the text of its file, so a roll or an edit is spliced in and saving is only writing. A
character takes its seat when a roll first names it. Named twice, it brings a copy: `wolf 2`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

from houserule import Character, Definition, Error, Roll, parse_value
from houserule.report.words import plain_name, shown, spoken

from .asking.inputs import character_named, typed_values
from .asking.outlining import Forms, Shape
from .folder.workspace import BUNDLED
from .forms import as_text, as_tree
from .messages import Malformed, Request

Calls = list[tuple[str, dict[str, Any]]]  # as `Playthrough.under_way` gives them

# A field that no sheet has. It goes through the rule, to tell whose update each sheet is.
_SEAT = "#"
_COPY = re.compile(r"(.+) (\d{1,4})")
_WRITTEN_FIELD = re.compile(r"^[\s-]*\w+(?:\[[^\]\n]*\])?\.(\w+)\S*:", re.M)


def _unmarked(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _unmarked(item) for key, item in value.items() if key != _SEAT}
    return list(map(_unmarked, value)) if isinstance(value, list) else value


def _retyped(tree: Any, old: Any) -> Any:
    """A form holds only text. What it left alone gets its type back, notes above all."""
    if as_tree(old) == tree:
        return old
    if isinstance(tree, dict) and isinstance(old, dict):
        keys = {as_tree(key): key for key in old}
        return {keys.get(k, k): _retyped(v, old.get(keys.get(k, k))) for k, v in tree.items()}
    if isinstance(tree, list) and isinstance(old, list):
        alike = [next((one for one in old if as_tree(one) == item), None) for item in tree]
        return [_retyped(item, one) for item, one in zip(tree, alike, strict=True)]
    return tree


def _each_part(value: Any, shape: Shape, change: Any) -> Any:
    """A list or a map with `change(key, item, shape)` in place of each item."""
    if shape["kind"] == "list" and isinstance(value, list):
        return [change(at, item, shape["item"]) for at, item in enumerate(value)]
    if shape["kind"] == "map" and isinstance(value, Mapping):
        return {key: change(key, item, shape["item"]) for key, item in value.items()}
    return value


def _seated_in(value: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each marked sheet, and its seat."""
    if isinstance(value, Mapping) and _SEAT in value:
        yield value[_SEAT], value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _seated_in(item)


def _lines(parts: tuple[Definition, ...]) -> Iterator[str]:
    return (f"{part.name}:\n{part.text}" for part in parts)


class Table:
    """`sheets` has each seat's `text`, its kind of `sheet`, and the character that it is `from`.

    `files` has the `key`, `version` and `text` on disk of those that were seated from a file.
    """

    def __init__(self, request: Request) -> None:
        self.request, self.ruleset = request, request.game.ruleset
        self.sheets: dict[str, dict[str, Any]] = dict(request.get("sheets", dict, {}))
        self.files: dict[str, dict[str, Any] | None] = {}
        for seat in self.sheets.values():
            if not isinstance(seat, dict) or {type(seat.get(n)) for n in ("text", "sheet")} != {
                str
            }:
                raise Malformed("Each of `sheets` needs its `text` and its `sheet`.")

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.request.game)

    def character(self, id: str) -> Character:
        seat = self.sheets[id]
        return self.ruleset.parse_character(seat["text"], seat["sheet"], f"the sheet of {id}")

    # Taking a seat

    def seat(self, name: str, sheet: str | None) -> str:
        """The seat of one of the game's characters, or of a copy such as `wolf 2`."""
        id = next((one for one in (name, plain_name(name)) if one in self.sheets), None)
        if id is None:
            id = plain_name(name) if plain_name(name) in self.ruleset.characters else name
            self.reset(id, sheet)
        return id

    def reset(self, id: str, sheet: str | None) -> None:
        """Seat a character as the game has it."""
        copy = _COPY.fullmatch(id)
        name = self.sheets.get(id, {}).get("from") or (copy[1] if copy else id)
        character = character_named(self.request.game, name, sheet)
        data = character.as_file()
        text = re.sub("\r\n?", "\n", data.decode(json.detect_encoding(data)))
        self.sheets[id] = {"text": text, "sheet": character.sheet, "from": name}
        self.files[id] = None if copy else self._file(name)
        if copy:
            self._number(id, name.rpartition(".")[0] or name, copy[2])

    def _file(self, name: str) -> dict[str, Any] | None:
        """Only a file of the user's own, and not a spreadsheet, can be saved over."""
        workspace, path = self.request.workspace, self.ruleset.characters.get(name)
        key = workspace.key_of(path) if path else name
        if key.startswith(BUNDLED) or not key.lower().endswith((".yaml", ".yml", ".json")):
            return None
        file = workspace.read(key)
        return {"key": key, "version": file.version, "text": file.text}

    def another(self, id: str) -> str:
        first = copy[1] if (copy := _COPY.fullmatch(id)) else id
        number = next(n for n in count(2) if f"{first} {n}" not in self.sheets)
        new = f"{first} {number}"
        self.sheets[new], self.files[new] = dict(self.sheets[id]), None
        if self.sheets[id].get("from"):
            self.reset(new, self.sheets[id]["sheet"])
        else:
            self._number(new, first, str(number))
        return new

    def _number(self, id: str, first: str, number: str) -> None:
        """So that the story and the sheets call it the same."""
        given = self.character(id).given
        name = given.get("name") or spoken(first).title()
        slot = self.ruleset.sheets[self.sheets[id]["sheet"]].fields.get("name")
        if isinstance(name, str) and (slot is None or slot.kind == "text"):
            name = copy[1] if (copy := _COPY.fullmatch(name)) else name
            self._write(id, given | {"name": f"{name} {number}"}, given_only=True)

    def _written(self, id: str, fields: Mapping[str, Any], *, given_only: bool) -> str:
        seat = self.sheets[id]
        character = self.ruleset.character(fields, seat["sheet"])
        return character.written_over(seat["text"], given_only=given_only)

    def _write(self, id: str, fields: Mapping[str, Any], *, given_only: bool) -> None:
        text = self._written(id, fields, given_only=given_only)
        self.sheets[id] = self.sheets[id] | {"text": text}

    def add(self, fields: Mapping[str, Any], sheet: str, otherwise: str) -> str:
        character = self.ruleset.character(fields, sheet)
        stem = " ".join(re.findall(r"\w+", str(character.get("name") or "")))[:60] or otherwise
        taken = {plain_name(name) for name in (*self.sheets, *self.ruleset.characters)}
        names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
        id = next(name for name in names if plain_name(name) not in taken)
        self.sheets[id] = {"text": character.written_over("", given_only=True), "sheet": sheet}
        self.files[id] = None
        return id

    def edit(self, id: str, tree: Mapping[str, Any]) -> None:
        try:
            old = self.character(id).given
        except Error:
            old = {}
        self._write(id, _retyped(tree, old), given_only=True)

    # A roll

    def cast(self, rule: str, typed: Mapping[str, str]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The inputs with seats for their characters, and the same as the rule takes them."""
        updated, values = (
            self.request.game.rule(rule).updates,
            typed_values(self.ruleset, rule, typed),
        )
        changing: set[str] = set()  # no seat can take two updates
        for slot in self.forms.slots(self.ruleset.rules[rule].inputs):
            name = slot["name"]
            value = values.get(name, slot["usual"])
            if value is not None and self.ruleset.rules[rule].inputs[name].sheet:
                is_updated = name in updated
                used = changing if is_updated else set()
                values[name] = self._seated(value, slot, used, name if is_updated else "")
        shapes = self._shapes(rule)
        return values, {name: self._marked(value, shapes[name]) for name, value in values.items()}

    def _shapes(self, rule: str) -> dict[str, Shape]:
        return {n: self.forms.shape(one.type) for n, one in self.ruleset.rules[rule].inputs.items()}

    def _seated(self, value: Any, shape: Shape, used: set[str], updated: str) -> Any:
        if shape["kind"] != "sheet":
            return _each_part(
                value, shape, lambda _, one, its: self._seated(one, its, used, updated)
            )
        if isinstance(value, str) and value:
            id = first = self.seat(str(value), shape["sheet"])
            if id in used:
                copies = (
                    one for one in self.sheets if (c := _COPY.fullmatch(one)) and c[1] == first
                )
                id = next((one for one in copies if one not in used), "") or self.another(first)
        elif isinstance(value, Mapping) and updated:
            id = self.add(value, shape["sheet"], spoken(updated))
        else:
            return value
        used.add(id)
        return id

    def _marked(self, value: Any, shape: Shape) -> Any:
        if shape["kind"] == "sheet" and isinstance(value, str) and value in self.sheets:
            marked = self.character(value).given | {_SEAT: value}
            return self.ruleset.character(marked, self.sheets[value]["sheet"])
        return _each_part(value, shape, lambda _, *part: self._marked(*part))

    def apply(self, rule: str, roll: Roll, seats: Mapping[str, Any]) -> dict[str, str]:
        """Write the updates on the sheets. Gives what the form's updated inputs then hold."""
        shapes, updates = self._shapes(rule), roll.updates
        marks: set[str] = set()
        done: set[str] = set()

        def note(_: Any, value: Any, shape: Shape) -> None:
            if shape["kind"] == "sheet":
                marks.add(value.get(_SEAT))
            _each_part(value, shape, note)

        def settled(value: Any, shape: Shape, before: Any, name: str) -> Any:
            if shape["kind"] != "sheet":
                is_alike = isinstance(before, list | Mapping) and len(before) == len(value)
                old = dict(enumerate(before)) if isinstance(before, list) else before

                def part(key: Any, item: Any, shape: Shape) -> Any:
                    return settled(item, shape, old.get(key) if is_alike else None, name)

                return _each_part(value, shape, part)
            # A sheet that the rule made anew takes the place of one that it did not keep.
            id = value.get(_SEAT) or (isinstance(before, str) and before not in marks and before)
            if id in self.sheets and id not in done:
                self._write(id, _unmarked(value), given_only=False)
            else:
                id = self.add(_unmarked(value), shape["sheet"], spoken(name))
            done.add(id)
            return id

        for name, value in updates.items():
            note(name, value, shapes[name])
        return {
            name: as_text(settled(value, shapes[name], seats.get(name), name))
            for name, value in updates.items()
        }

    def standing(self, calls: Calls) -> dict[str, str]:
        """The text of each sheet in a paused play, as it would be if the play ended here."""
        # A rule hands its changes back only when it ends, so the innermost one knows best.
        latest = {
            id: fields
            for depth, (rule, inputs) in enumerate(calls)
            for name, value in inputs.items()
            if depth == 0 or name in self.ruleset.rules[rule].updates
            for id, fields in _seated_in(value)
            if id in self.sheets
        }
        texts = {id: self.sheets[id]["text"] for id in latest}
        for id, fields in latest.items():
            with suppress(Error):  # Midway, a sheet may hold what no file could.
                texts[id] = self._written(id, _unmarked(fields), given_only=False)
        return texts

    # Showing them

    def called(self, value: Any) -> str:
        """An input of a rule, with each seat by its character's name."""
        if isinstance(value, list):
            return ", ".join(map(self.called, value)) or "none"
        id = value.get(_SEAT) if isinstance(value, Mapping) else value
        if not isinstance(id, str) or id not in self.sheets:
            return spoken(shown(_unmarked(value)))
        name = self.character(id).get("name")
        return name if name and isinstance(name, str) else spoken(id)

    def concerned(self, calls: Calls) -> dict[str, Any]:
        """The inputs that are characters, of the innermost rule that has any."""
        casts = (
            {name: one for name, one in inputs.items() if any(_seated_in(one))}
            for _, inputs in reversed(calls)
        )
        return next(filter(None, casts), {})

    def changing_fields(self, rule: str | None = None) -> list[str]:
        """The fields that a rule, or any, can change: those that most rules change first."""
        rules = self.ruleset.rules
        reached = self.ruleset.index.reached(("rules", rule)) if rule else ()
        names = {path[1] for path in reached if path[0] == "rules"} if rule else rules
        found = [
            field
            for name, one in rules.items()
            if name in names
            for section in ("do", "updates")
            for field in _WRITTEN_FIELD.findall("\n".join(_lines(one.sections.get(section, ()))))
        ]
        return sorted(dict.fromkeys(found), key=lambda field: -found.count(field))

    def card(self, id: str, changing: list[str]) -> dict[str, Any]:
        """`fields` fills the form. `shown` adds what defaults give it. `vital` heads it."""
        try:
            character = self.character(id)
            given, derived, checks = character.given, character.derived, character.failed_checks
        except Error as error:
            problems = [{"message": one.message, "hint": one.hint} for one in error.problems[:5]]
            return {"fields": self._as_written(id), "problems": problems}
        moving = {name: character[name] for name in changing if type(character.get(name)) is int}
        # A count that starts from nothing tells less of how someone fares than a derived word does.
        slots = self.ruleset.sheets[character.sheet].fields
        vitals = [(n, v) for n, v in moving.items() if n in slots and slots[n].default != "0"]
        vitals += [(name, value) for name, value in derived.items() if isinstance(value, str)]
        telling = {n: v for n, v in character.items() if n in moving or (v and n in slots)}
        return {
            "fields": as_tree(given),
            "vital": as_tree(vitals[0]) if vitals else None,
            "shown": list(as_tree(telling | given).items()),
            "usual": {n: as_tree(v) for n, v in character.items() if n not in given},
            "derived": list(as_tree(derived).items()),
            "checks": list(checks.values()),
        }

    def _as_written(self, id: str) -> Any:
        try:
            tree = as_tree(parse_value(self.sheets[id]["text"], self.ruleset.limits))
        except Error:
            return {}
        return tree if isinstance(tree, dict) else {}
