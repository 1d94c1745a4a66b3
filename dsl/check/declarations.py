"""Inputs and fields: their declared types, and their defaults."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from attrs import evolve

from ..core.conversions import convert, converted, joined, known
from ..core.nodes import Body, Branch, Call, Const, Core, Note, Site, Typed, fresh, op
from ..core.scope import Binding, Definitions, Scope, Uses
from ..core.types import (
    DICE,
    INT,
    NAMED_TYPES,
    TEXT,
    Function,
    ListOf,
    MapOf,
    Pool,
    Scale,
    Sheet,
    Slot,
    Type,
    Whole,
)
from ..core.unrolled import gathered
from ..formulas import clauses, lookups
from ..source.document import formula_text
from ..source.errors import Error
from ..source.outline import Part
from ..source.spelling import did_you_mean, nearest, suggestion
from ..syntax.parser import Syntax

_ELSEWHERE = {
    "integer": "int",
    "str": "text",
    "string": "text",
    "boolean": "bool",
    "float": "number",
    "list": "list of int",
    "map": "map of int",
}


def _declaration(scope: Scope, part: Part) -> tuple[Scope, Syntax | None, Syntax | None]:
    """The type and the default as written. A variant may give a default alone."""
    text = formula_text(part.node)
    if not text:
        raise Error(f"`{part.key}` needs a type.", part.key.place, f"Write `{part.key}: int`.")
    first = text.replace("=", " ").split()[0] if text.strip("= ") else ""
    is_type = first in _type_names(scope) or first in ("list", "map") or ".." in first
    if first == "dice" and part.previous and _dice_is_a_value(scope, part):
        is_type = False
    is_value = not (is_type or "=" in text) and (part.previous or not first[:1].isalpha())
    inner = scope.reading(text)
    default: Syntax | None
    if is_value or (first in ("true", "false") and "=" not in text):
        written, default = None, scope.parse(text).parts[0]
    else:
        tree = scope.parse(text, "declaration")
        written = None if isinstance(tree.children[0], str) else tree.parts[0]
        default = tree.parts[-1] if tree.tokens("EQUALS") else None
    if written is None and part.previous is None:
        type = "bool" if first in ("true", "false") else "int"
        hint = f"Write it like `{part.key}: {type} = {text.lstrip('= ')}`."
        if re.fullmatch(r"\d+ *[-–] *\d+", text):
            hint = f"For a range, write `{re.sub(r' *[-–] *', '..', text)}`."
        raise Error(f"`{part.key}` needs a type before its default.", text.place, hint)
    return inner, written, default


def _dice_is_a_value(scope: Scope, part: Part) -> bool:
    """In a variant, `keep: dice` gives a default if the ruleset has a value of that name."""
    found = scope.definitions
    if "dice" in found.scales or "dice" in found.sheet_parts:
        return False
    owner = (found.rule_parts if part.path[0] == "rules" else found.sheet_parts)[part.path[1]]
    beside = [name for kind in ("inputs", "fields", "derived") for name in owner.section(kind)]
    is_beside = "dice" in beside and part.key != "dice"
    return is_beside or "dice" in found.constant_parts or bool(found.scales_with("dice"))


def _type_names(scope: Scope) -> list[str]:
    return [*NAMED_TYPES, *scope.definitions.scales, *scope.definitions.sheet_parts]


def declared_slot(scope: Scope, part: Part) -> Slot:
    """The slot with its type. Its default is checked later, when other types are known."""
    slot = Slot(str(part.key), None, part.key.place, path=part.path)
    scope = evolve(scope, uses=Uses(part.path))

    def read() -> None:
        inner, written, default = _declaration(scope, part)
        if part.previous and not (written and default):
            inherited = declared_slot(scope, part.previous)
            slot.type, slot.default_text = inherited.type, inherited.default_text
        if default:
            slot.default_text = inner.written(default)
        if written:
            slot.type, inherited_type = None, slot.type
            slot.type = _type(inner, written)
            if not default and inherited_type and not joined(inherited_type, slot.type):
                slot.default_text = None  # the old default is of another kind altogether

    scope.definitions.attempt(read)
    scope.definitions.index.note_type(part.path, slot.type)
    if slot.type is None:
        slot.default_text = ""  # so that a call is not also blamed for leaving it out
    return slot


def _type(scope: Scope, node: Syntax) -> Type:
    parts = node.parts
    if node.data == "bounds":
        low, *high = (lookups.bound(scope, part) for part in parts)
        if high and high[0] < low:
            raise scope.error(node, "This range runs backwards.", f"Write `{high[0]}..{low}`.")
        return Whole(low, high[0] if high else None)
    name = str(node.children[0])
    if node.data == "named_type":
        return _named_type(scope, node, name)
    types = [_type(scope, part) for part in parts]
    if name == "map":
        key = types[0] if len(types) == 2 else TEXT
        if not (isinstance(key, Scale) or key in (TEXT, INT)):
            raise scope.error(parts[0], "This cannot be a key.", "Use `text`, `int` or a scale.")
        return MapOf(key, types[-1])
    if name == "list" and len(types) == 1:
        return ListOf(types[0])
    if name == "pool" and isinstance(types[0], Scale):
        return Pool(types[0])
    hint = "Write `list of TYPE`, `map of TYPE`, `map of KEY to TYPE` or `pool of SCALE`."
    raise scope.error(node.children[0], f"There is no type `{scope.written(node)}`.", hint)


def _named_type(scope: Scope, node: Syntax, name: str) -> Type:
    definitions = scope.definitions
    if name in definitions.scales:
        scope.used(node, "scales", name)
        return definitions.scales[name]
    if name in definitions.sheet_parts:
        scope.used(node, "sheets", name)
        return definitions.referring(scope.place(node), definitions.sheet, name)
    if name in NAMED_TYPES:
        return NAMED_TYPES[name]
    hint = suggestion(name, _type_names(scope), "The types are")
    if name in _ELSEWHERE:
        hint = did_you_mean(name, _ELSEWHERE[name])
    elif (scales := definitions.scales_with(name)) and not nearest(name, _type_names(scope)):
        hint = f"To make it the default, write `{scales[0].name} = {name}`."
    raise scope.error(node, f"There is no type called `{name}`.", hint)


def _default_of(scope: Scope, part: Part, type: Type) -> Core:
    def check(outer: Scope, part: Part) -> Typed:
        inner, _, default = _declaration(outer, part)
        if default is None:
            raise Error(f"`{part.key}` has no default to be the `original`.", part.key.place)
        value = inner.check(default, type)
        return Typed(convert(value, type, inner.site(default), f"`{part.key}`"), type)

    def layered(part: Part) -> Typed:
        if (previous := part.previous) is None:
            return check(scope, part)
        if _declaration(scope, part)[2] is None:
            return layered(previous)
        return clauses.with_original(scope, lambda: layered(previous), lambda s: check(s, part))

    return layered(part).core


def over_slots(
    definitions: Definitions,
    name: str,
    what: str,
    part: Part,
    given: Mapping[str, Slot],
    check: Callable[[Scope], Typed],
    sheet: Sheet | None = None,
) -> tuple[Function, Type]:
    """Define a function of whichever of the slots it turns out to read."""
    variables = {slot: fresh() for slot in given}

    def read(slot: str, scope: Scope) -> Typed:
        scope.uses.reads[slot] = None
        return Typed(variables[slot], known(given[slot].type))

    def derive(sheet: Sheet, slot: str, scope: Scope) -> Typed:
        function, type = definitions.derived(sheet, slot)
        args = tuple(read(field, scope).core for field in function.reads)
        return Typed(Call(function.name, args, Site(scope.text.place, scope.owner)), type)

    names: dict[str, Binding] = {slot: partial(read, slot) for slot in given}
    derived = sheet.derived if sheet else {}
    names |= {slot: partial(derive, sheet, slot) for slot in derived if sheet}
    scope = Scope(definitions, f"{what} `{name}`", part.key, names, Uses(part.path), repeated=True)
    scope.paths = {key: slot.path for key, slot in (*given.items(), *derived.items())}
    scope.waits = lambda other: other == part.key
    value = check(scope)
    check_rolls_nothing(scope, f"A {what.removeprefix('the ').removesuffix(' of')}")
    reads = tuple(scope.uses.reads)
    definitions.functions[f"{what} {name}"] = Body(
        tuple(variables[r] for r in reads), Note("silent", value.core)
    )
    return Function(f"{what} {name}", reads), value.type


def check_default(
    definitions: Definitions,
    owner: str,
    given: Mapping[str, Slot],
    part: Part,
    sheet: Sheet | None = None,
) -> bool:
    slot = given[part.key]

    def check() -> bool:
        type = known(slot.type)
        if slot.default_text is not None:
            function, _ = over_slots(
                definitions,
                f"{owner}.{slot.name}",
                "the default of",
                part,
                given,
                lambda scope: Typed(_default_of(scope, part, type), type),
                sheet,
            )
            parts = (definitions.sheet_parts if sheet else definitions.rule_parts)[owner]
            for read in function.reads:
                other = parts.section("fields" if sheet else "inputs")[read]
                definitions.referring(
                    part.node.place, check_default, definitions, owner, given, other, sheet
                )
            slot.default = function
        return True

    return definitions.settle(slot, slot.name, check)


def unrolled_column(definitions: Definitions, scale: Scale, name: str, word: Core) -> Typed | None:
    """A column that rolls, on its way to a place declared `dice`. None if it must be rolled."""
    part = definitions.scale_parts[scale.name]

    def check() -> list[Typed]:
        scope = Scope(definitions, f"the column `{scale.name}.{name}`", part.key, repeated=True)
        cells = [clauses.check_part(scope, w.children[name], DICE) for w in part.children.values()]
        cores = [converted(cell, DICE, Site(part.key.place, scope.owner)) for cell in cells]
        return [] if scope.uses.rolls else [Typed(core, DICE) for core in cores if core]

    cells = definitions.settle("unrolled column", f"{scale.name}.{name}", check)
    if len(cells) < len(scale.words):
        return None
    cores = tuple(cell.core for cell in cells)
    table = gathered(*cores)
    return Typed(op("item", table, word) if isinstance(table, Const) else Branch(word, cores), DICE)


def check_rolls_nothing(scope: Scope, what: str) -> None:
    if scope.uses.rolls:
        hint = "Roll them in a step of a rule."
        raise Error(f"{what} cannot roll dice.", scope.uses.rolls[0], hint)
