"""Check a ruleset's constants, columns and sheets, and hand on its rules and formulas."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property

from ..core.conversions import check_type_size, reported
from ..core.index import Unit
from ..core.nodes import Body, Branch, Call, Constant, Core, Note, Site, Typed, fresh, op
from ..core.scope import Definitions, Rule, Scope, Uses
from ..core.types import TEXT, Function, Scale, Sheet, Skippable, Slot, Type, loosened
from ..formulas import clauses, expressions
from ..source.errors import Error, Problem
from ..source.outline import NamePath, Part
from ..syntax.parser import Syntax
from . import declarations, rules
from .columns import Oddity, check_column


class Checker(Definitions):
    # For a variant: see `sharing`.
    base: object = None
    kept: Collection[Unit] = ()
    relinked: Callable[[str], Rule | None] | None = None

    @cached_property
    def oddities(self) -> dict[NamePath, Oddity]:
        """For a spreadsheet's column, the cell that changes its type."""
        return {}

    def formula(self, scope: Scope, node: Syntax, expected: Type | None) -> Typed:
        return expressions.check(scope, node, expected)

    def constant(self, name: str) -> Typed:
        def check() -> Typed:
            part = self.constant_parts[name]
            scope = Scope(self, f"constant `{name}`", part.key, uses=Uses(part.path), repeated=True)
            scope.waits = lambda other: other == name
            value = clauses.complete(clauses.check_part(scope, part), part)
            declarations.check_rolls_nothing(scope, "A constant")
            value = reported(value, Site(part.node.place, scope.owner))
            self.constants[name] = value
            self.index.note_type(part.path, value.type)
            return Typed(Constant(name), loosened(value.type))

        return self.settle("constant", name, check)

    def column(self, scale: Scale, name: str, word: Core, scope: Scope) -> Typed:
        key = f"{scale.name}.{name}"
        type, rolls = self.settle("column", key, lambda: self._check_column(scale, name, key))
        if not rolls:
            return Typed(op("item", Constant(key), word), type)
        scope.uses.rolls.append(scope.text.place)
        return Typed(Call(key, (word,), Site(scope.text.place, scope.owner)), type)

    def _check_column(self, scale: Scale, name: str, key: str) -> tuple[Type, bool]:
        scope = Scope(self, f"the column `{key}`", self.scale_parts[scale.name].key, repeated=True)
        scope.uses.user = "columns", scale.name, name
        cores, type = check_column(scope, self.scale_parts[scale.name], name, self.oddities)
        self.index.note_type(scope.uses.user, type)
        if scope.uses.rolls:
            position = fresh()
            self.functions[key] = Body(
                (position,), Note("step", Branch(position, tuple(cores)), type, key), rolls=True
            )
        else:
            self.constants[key] = Typed(op("tuple", *cores), type)
        return loosened(type), bool(scope.uses.rolls)

    def unrolled_column(self, scale: Scale, name: str, word: Core) -> Typed | None:
        return declarations.unrolled_column(self, scale, name, word)

    def rule(self, name: str) -> Rule:
        def check() -> Rule:
            if self.relinked and ("rules", name) in self.kept and (rule := self.relinked(name)):
                return rule
            return rules.check_rule(self, self.rule_parts[name])

        return self.settle("rule", name, check)

    def sheet(self, name: str) -> Sheet:
        def check() -> Sheet:
            part = self.sheet_parts[name]
            scope = Scope(self, f"the sheet `{name}`", part.key)
            fields = {
                n: declarations.declared_slot(scope, p) for n, p in part.section("fields").items()
            }
            derived = {
                key: Slot(key, None, one.key.place, path=one.path)
                for key, one in part.section("derived").items()
            }
            for slot in derived.values():
                if slot.name in fields:
                    message = f"`{slot.name}` is both a field and derived."
                    raise Error(message, slot.place, "Remove one of the two.")
            sheet = Sheet(name, fields, derived)
            check_type_size(sheet, Site(part.key.place, scope.owner))
            return sheet

        return self.settle("sheet", name, check)

    def derived(self, sheet: Sheet, name: str) -> tuple[Function, Type]:
        part = self.sheet_parts[sheet.name].section("derived")[name]

        def value(scope: Scope) -> Typed:
            return reported(_whole_part(scope, part, None), Site(part.node.place, scope.owner))

        def check() -> tuple[Function, Type]:
            full = f"{sheet.name}.{name}"
            function, type = declarations.over_slots(
                self, full, "the derived field", part, sheet.fields, value, sheet
            )
            sheet.derived[name].default, sheet.derived[name].type = function, type
            self.index.note_type(part.path, type)
            return function, type

        return self.settle(sheet, name, check)

    def field_default(self, sheet: Sheet, name: str) -> None:
        part = self.sheet_parts[sheet.name].section("fields")[name]
        declarations.check_default(self, sheet.name, sheet.fields, part, sheet)

    def sheet_check(self, sheet: Sheet, part: Part) -> Function:
        """A function that gives the message of the first row that holds, or None."""

        def message(scope: Scope) -> Typed:
            value = clauses.check_node(scope, part.node, TEXT, top=True, as_text=True)
            if not isinstance(value.type, Skippable):
                hint = "Write `when CONDITION: message` on the next line, indented."
                raise Error("A check says when it fails.", part.node.place, hint)
            return value

        def check() -> tuple[Function, Type]:
            name, fields = f"{sheet.name}.{part.key}", sheet.fields
            return declarations.over_slots(self, name, "the check", part, fields, message, sheet)

        return self.settle(sheet, f"the check {part.key}", check)[0]

    def check_names_differ(self) -> None:
        for sections in (
            (self.rule_parts, self.stacking_parts, self.sheet_parts),
            (self.scale_parts, self.sheet_parts),
            (self.scale_parts, self.constant_parts),
        ):
            seen: set[str] = set()
            for name, part in (entry for section in sections for entry in section.items()):
                if name in seen:
                    message = f"Two different things are called `{name}`."
                    self.problems.append(Problem(message, part.key.place, "Rename one of them."))
                seen.add(name)
        for name, part in self.scale_parts.items():
            if not part.children:
                message = f"The scale `{name}` has no words."
                self.problems.append(Problem(message, part.key.place, "Write `[low, high]`."))
        for name, part in self.constant_parts.items():
            for scale in self.scales_with(name):
                message = f"`{name}` is both a constant and a word of {scale.name}."
                self.problems.append(Problem(message, part.key.place, "Rename one of them."))


def _whole_part(scope: Scope, part: Part, expected: Type | None) -> Typed:
    return clauses.complete(clauses.check_part(scope, part, expected), part)
