"""Calls of rules, sheets, stacking policies and built-ins."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..builtins import BUILTINS
from ..builtins.arguments import Arguments, match_arguments
from ..core import members
from ..core.conversions import convert, known, settled, sized
from ..core.nodes import NONE, Bindings, Call, Core, Note, Site, Typed, item, op
from ..core.scope import Scope
from ..core.types import Member, Sheet, Slot, Type, filling_order
from ..source.errors import Broken
from ..source.spelling import did_you_mean, listed, nearest
from ..syntax.parser import Syntax
from . import rerolls, stacking


def check_call(scope: Scope, node: Syntax, expected: Type | None) -> Typed:
    name, definitions = str(node.children[0]), scope.definitions
    place = scope.place(node.children[0])
    if name in definitions.rule_parts:
        # A rule hides a built-in of its name, except from itself.
        if name not in BUILTINS or not definitions.is_checking("rule", name):
            scope.used(node.children[0], "rules", name)
            return _rule(scope, node, name)
    if name in definitions.sheet_parts:
        scope.used(node.children[0], "sheets", name)
        return _sheet(scope, node, definitions.referring(place, definitions.sheet, name))
    if name in definitions.stacking_parts:
        scope.used(node.children[0], "stacking", name)
        return stacking.apply(scope, node, stacking.policy(definitions, name))
    if name in BUILTINS:
        builtin = BUILTINS[name]
        return builtin.lower(Arguments(scope, node, builtin.signature, expected))
    known_names = [
        *definitions.rule_parts,
        *definitions.sheet_parts,
        *definitions.stacking_parts,
        *BUILTINS,
    ]
    alike = (own for own, builtin in BUILTINS.items() if name in builtin.elsewhere)
    meant = next(alike, None) or nearest(name, known_names)
    hint = "`houserule show --builtins` lists the built-ins."
    hint = did_you_mean(name, meant) if meant else hint
    if name in scope.names or name in definitions.constant_parts:
        hint = f"`{name}` is a value. To multiply it, write `{name} * (...)`."
    raise scope.error(node.children[0], f"There is no rule or built-in called `{name}`.", hint)


def _rule(scope: Scope, node: Syntax, name: str) -> Typed:
    definitions = scope.definitions
    rule = definitions.referring(scope.place(node.children[0]), rerolls.callee, scope, name)
    scope.uses.calls = max(scope.uses.calls, rule.calls)
    if rule.rolls:
        scope.rolled(node)
    names = Bindings()
    given, written = _given(scope, node, node.parts, rule.inputs, names)
    args = _completed(scope, node, rule.inputs, given, names)
    site, outcome = scope.site(node), rule.outcome
    call: Core = Note("call", Call(rule.name, args, site), outcome, scope.written(node))
    if scope.after_call:
        call = scope.after_call(scope, rule, written, call)
    return scope.hole(node, Typed(names.around(call), outcome))


def _sheet(scope: Scope, node: Syntax, sheet: Sheet) -> Typed:
    names, parts, site = Bindings(), node.parts, scope.site(node)
    copied: dict[str, Core] = {}
    unknown_fields: Core = NONE
    if parts and _is_copy_of(scope, parts[0], sheet):
        original = scope.check(parts[0], sheet)
        value = Typed(convert(original, sheet, scope.site(parts[0])), sheet)
        if scope.after_call or members.has_members(original.type):
            value = members.anonymous(
                value, site, lambda one: isinstance(one, Sheet) and one.authored
            )
        base = names.name(value.core)
        copied = {name: item(base, index) for index, name in enumerate(sheet.fields)}
        unknown_fields, parts = item(base, len(sheet.fields)), parts[1:]
        if unnamed := [part for part in parts if part.data != "named"]:
            message = "After the sheet to copy, each change needs its field's name."
            raise scope.error(unnamed[0], message, f"Write it like `{next(iter(sheet.fields))}=1`.")
    given = copied | _given(scope, node, parts, sheet.fields, names)[0]
    for name in sheet.fields.keys() - given.keys():
        scope.definitions.referring(site.place, scope.definitions.field_default, sheet, name)
    fields = _completed(scope, node, sheet.fields, given, names)
    made = Note("new", op("tuple", *fields, unknown_fields))
    return sized(Typed(names.around(made), sheet), site)


def _is_copy_of(scope: Scope, part: Syntax, sheet: Sheet) -> bool:
    if part.data not in ("name", "field", "index"):
        return False
    first = next(iter(sheet.fields.values()), None)
    type = settled(scope.trying().check(part, first.type if first else None)).type
    return (type.sheet if isinstance(type, Member) else type) is sheet


def _given(
    scope: Scope, node: Syntax, parts: Sequence[Syntax], slots: Mapping[str, Slot], names: Bindings
) -> tuple[dict[str, Core], dict[str, tuple[Syntax, Typed]]]:
    """Each argument as its slot takes it, and as it was written."""
    matched = match_arguments(scope, node, parts, list(slots))
    written = {}

    def value(name: str) -> Core:
        type, part = known(slots[name].type), matched[name]
        scope.used(part, *slots[name].path)
        checked = scope.check(part, type)
        if members.has_members(checked.type):
            checked = Typed(names.name(checked.core), checked.type)
        core = names.name(convert(checked, type, scope.site(part), f"`{name}`"))
        is_kept = members.has_members(checked.type) or members.is_copy(checked.core)
        written[name] = part, checked if is_kept else Typed(core, type)
        return core

    return dict(zip(matched, scope.check_all(matched, value), strict=True)), written


def _completed(
    scope: Scope, node: Syntax, slots: Mapping[str, Slot], given: dict[str, Core], names: Bindings
) -> tuple[Core, ...]:
    missing = [name for name in slots if name not in given]
    if required := [name for name in missing if slots[name].default_text is None]:
        message = f"`{node.children[0]}` also needs {listed(required)}."
        raise scope.error(node, message, f"Add it to the call, as in `{required[0]}=...`.")
    if any(slots[name].default is None for name in missing):
        raise Broken
    site: Site = scope.site(node)
    for name, default in filling_order(slots, missing):
        args = tuple(given[read] for read in default.reads)
        given[name] = names.name(Call(default.name, args, site))
    return tuple(given[name] for name in slots)
