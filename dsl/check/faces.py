"""What the check of a user can see of a rule or a sheet, and so when the user needs no new one.

Every caller sees the rule's *face*: its inputs, its result, what it changes, its choices and where
its outcome holds sheets. A step is seen only by those that read it. Say that a variant turns
`roll: 2d6` into `2d6 + 1`:

    attempt: check(aim)    # sees the face, which is the same: kept
    lucky: attempt.roll    # reads the step, which is no longer a pool: checked again

A sheet's face is its fields, and a derived field is seen only by those that read it.

Kept code goes on holding the old types, of which play reads only the faces. A kept `Rule` is
*relinked* to the new ones, so that whatever is checked later sees what it would in a whole check.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import attrs
from attrs import evolve

from ..core.nodes import ChoicePoint
from ..core.scope import Definitions, Rule
from ..core.types import (
    RESULT,
    ListOf,
    MapOf,
    Outcome,
    Scale,
    Sheet,
    Skippable,
    Slot,
    Type,
    holds,
    types_in,
)
from ..source.outline import NamePath


class Faces:
    """Compares the rules of a base with those of its variants."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        # Lists of calls are measured and compared by all that they hold, and a call that gives a
        # sheet has its whole type copied. Every step of these is a part of their face.
        outcomes = (rule.outcome for rule in rules)
        whole = [one for one in outcomes if one.is_listed or _has_sheets(one.slots[RESULT])]
        inner = (type for one in whole for type in types_in(one))
        self._seen_whole = {one.rule for one in inner if isinstance(one, Outcome)}
        self._sheets: WeakKeyDictionary[Sheet, object] = WeakKeyDictionary()

    def of_rule(self, rule: Rule) -> object:
        inputs = [(s.name, self.of(s.type), s.default, s.path) for s in rule.inputs.values()]
        choices = [(p.name, p.site.owner, p.seat and self.of(p.seat.type)) for p in rule.choices]
        return *inputs, *choices, rule.updated, rule.rewrites, rule.rolls, self.of(rule.outcome)

    def of(self, type: Any) -> object:
        """Equal for types that are alike even in what `==` leaves out, such as possible values."""
        if isinstance(type, tuple):
            return tuple(map(self.of, type))
        if isinstance(type, Outcome):
            seen = [
                self._of_step(type, at, slot)
                for at, slot in enumerate(type.slots.values())
                if at == 0 or type.rule in self._seen_whole or _has_sheets(slot)
            ]
            return type.rule, *seen, self.of(type.skippable)
        if isinstance(type, Sheet) and type.authored:
            return self._sheets.get(type) or self._of_sheet(type)
        if isinstance(type, Scale | Sheet) or not attrs.has(type.__class__):
            return type
        return type.__class__, self.of(attrs.astuple(type, recurse=False))

    def _of_sheet(self, sheet: Sheet) -> object:
        fields = sheet.fields.values()
        # A narration names a field after a default that reads another.
        texts = [one.default_text for one in fields if one.default and one.default.reads]
        face = sheet.name, *texts, *((one.name, self.of(one.type), one.default) for one in fields)
        inner = (one for one in types_in(sheet) if isinstance(one, Sheet))
        slots = (slot for one in inner for slot in one.fields.values())
        if all(one.default or one.default_text is None for one in slots):  # all are checked
            self._sheets[sheet] = face
        return face

    def _of_step(self, outcome: Outcome, at: int, slot: Slot) -> object:
        return at, slot.name, slot.path, slot.name in outcome.private, self.of(slot.type)

    def changed_parts(
        self, old: Outcome | Sheet, new: Outcome | Sheet
    ) -> Iterator[tuple[str, NamePath]]:
        """Each step or derived field that has come, gone or changed, and its old path if any."""
        before, after = map(self._parts, (old, new))
        slots = old.slots if isinstance(old, Outcome) else old.derived
        for name in before | after:
            if before.get(name) != after.get(name):
                yield name, slots[name].path if name in slots else ()

    def _parts(self, type: Outcome | Sheet) -> dict[str, object]:
        if isinstance(type, Sheet):
            return {name: (one.default, self.of(one.type)) for name, one in type.derived.items()}
        return {
            one.name: self._of_step(type, at, one) for at, one in enumerate(type.slots.values())
        }


def _has_sheets(slot: Slot) -> bool:
    return slot.type is not None and holds(slot.type, lambda one: isinstance(one, Sheet))


class Relinker:
    """Makes the `old` rules of a base refer to those of a variant's `definitions`."""

    def __init__(self, old: Mapping[str, Rule], definitions: Definitions) -> None:
        self._old, self._definitions = old, definitions
        self._copies: dict[Outcome | Sheet, Type] = {}

    def rule(self, rule: Rule, rechecked: Collection[str]) -> Rule:
        """`rechecked` names the rules under it that the variant checks again."""
        points: dict[ChoicePoint, ChoicePoint] = {}
        for name in rechecked:
            if before := self._old[name].choices:
                points |= zip(before, self._definitions.rule(name).choices, strict=False)
        choices = tuple(points.get(point, point) for point in rule.choices)
        outcome = self._copy(rule.outcome)
        assert isinstance(outcome, Outcome)
        inputs = rule.inputs | self._changed(rule.inputs)
        return evolve(rule, inputs=inputs, outcome=outcome, choices=choices)

    def _type(self, type: Type) -> Type:
        match type:
            case Outcome(name) if name in self._old and type is self._old[name].outcome:
                return self._definitions.rule(name).outcome
            case Sheet(name, authored=True):
                return self._definitions.sheet(name)
            case Outcome() | Sheet():
                if type not in self._copies:
                    self._copies[type] = self._copy(type)
                return self._copies[type]
            case ListOf(inner) | Skippable(inner):
                new = self._type(inner)
                return type if new is inner else type.__class__(new)
            case MapOf(key, inner):
                new = self._type(inner)
                return type if new is inner else MapOf(key, new)
        return type

    def _changed(self, slots: Mapping[str, Slot]) -> dict[str, Slot]:
        return {
            name: evolve(slot, type=new)
            for name, slot in slots.items()
            if slot.type and (new := self._type(slot.type)) is not slot.type
        }

    def _copy(self, type: Outcome | Sheet) -> Type:
        slots = type.slots if isinstance(type, Outcome) else type.fields
        if not (changed := self._changed(slots)):
            return type
        if isinstance(type, Outcome):
            return evolve(type, slots=slots | changed)
        return evolve(type, fields=slots | changed)
