"""What a dot or an index reads from a value."""

from __future__ import annotations

from functools import partial

from ..source.errors import Error
from ..source.spelling import suggestion
from ..syntax.parser import Syntax
from . import members, unrolled
from .conversions import (
    as_list,
    changed,
    convert,
    converted,
    known,
    mismatch,
    present,
    settled,
    simplest,
    sized,
)
from .nodes import Bindings, Call, Const, Core, Each, Site, Typed, fresh, item, op
from .scope import Scope
from .types import (
    DICE,
    INT,
    NOTHING,
    NUMBER,
    RESULT,
    TEXT,
    Die,
    ListOf,
    MapOf,
    Member,
    Outcome,
    Pool,
    Scale,
    Sheet,
    Type,
    Whole,
    described,
)


def rolled_if_dice(scope: Scope, node: Syntax, value: Typed) -> Typed:
    """Reading `dice`, alone or in a list or a map, rolls them."""
    if not unrolled.holds_dice(value.type):
        return value
    scope.rolled(node)
    roll = partial(unrolled.rolled, site=scope.site(node))
    type = roll(Typed(Const(None), value.type)).type
    return changed(value, type, lambda core: roll(Typed(core, value.type)).core)


def _column(scope: Scope, scale: Scale, name: str, word: Core, as_dice: bool) -> Typed:
    """A column whose formulas roll can be read `as_dice` too, and so can one of whole numbers."""
    definitions = scope.definitions
    if as_dice:
        trial = scope.trying()
        value = definitions.column(scale, name, word, trial)
        if not trial.uses.rolls:
            if isinstance(value.type, Whole):
                return Typed(unrolled.flat(value.core), DICE)
        elif converted(value, DICE, Site(scope.text.place, scope.owner)):
            if dice := definitions.unrolled_column(scale, name, word):
                return dice
    return definitions.column(scale, name, word, scope)


def _of_dice(dice: Core, name: str, site: Site) -> Typed:
    if name == "dice":
        return Typed(op("tuple", item(dice, 0), Const(0)), DICE)
    if name == "bonus":
        return Typed(item(dice, 1), INT)
    if name == "text":
        return Typed(op("show", dice, Const(DICE), site=site), TEXT)
    return Typed(op("measure", dice, Const(name), site=site), NUMBER if name == "mean" else INT)


def read_field(
    scope: Scope, owner: Typed, token: Syntax, site: Site, as_dice: bool = False
) -> Typed:
    name, core = str(token), owner.core
    definitions = scope.definitions
    match owner.type:
        case Outcome(_, slots, private) if name in slots and name not in private:
            scope.used(token, *slots[name].path)
            value = Typed(item(core, list(slots).index(name)), known(slots[name].type))
            return present(value, name, site)
        case Outcome() if name == "result":
            return settled(owner)
        case Outcome(slots=slots) if name in fields_of(known(slots[RESULT].type)):
            return read_field(scope, settled(owner), token, site, as_dice)
        case Sheet(fields=fields) if name in fields:
            scope.used(token, *fields[name].path)
            return Typed(item(core, list(fields).index(name)), known(fields[name].type))
        case Sheet(fields=fields, derived=derived) as sheet if name in derived:
            scope.used(token, *derived[name].path)
            function, type = definitions.referring(site.place, definitions.derived, sheet, name)
            names = Bindings()
            held = names.name(core)
            args = tuple(item(held, list(fields).index(read)) for read in function.reads)
            return Typed(names.around(Call(function.name, args, site)), type)
        case Member(sheet, owners=owners) if name in sheet.fields:
            value = read_field(scope, members.entry(owner), token, site)
            return Typed(value.core, members.owned(value.type, owners))
        case Member():
            return read_field(scope, members.whole(owner, site), token, site)
        case Scale(columns=columns) as scale if name in columns:
            scope.used(token, "columns", scale.name, name)
            return definitions.referring(site.place, _column, scope, scale, name, core, as_dice)
        case Die() if name == "sides":
            return Typed(item(item(core, 1), 0), INT)
        case Die(Scale()):
            return read_field(scope, simplest(owner, site), token, site, as_dice)
        case ListOf() | Pool():
            items, inner = as_list(owner, site)
            element = fresh()
            body = read_field(scope, Typed(element, inner), token, site, as_dice)
            return sized(
                Typed(Each(element, items, None, body.core, site), ListOf(body.type)), site
            )
        case type if type == DICE and name in unrolled.FIELDS:
            return _of_dice(core, name, site)
        case type if type == NOTHING:
            return owner
    raise _no_field(scope, owner.type, token)


def fields_of(type: Type) -> list[str]:
    match type:
        case Outcome(slots=slots, private=private):
            public = [name for name in slots if name not in (*private, RESULT)]
            return public + fields_of(slots[RESULT].type or NOTHING)
        case Sheet(fields=fields, derived=derived):
            return [*fields, *derived]
        case Scale(columns=columns):
            return list(columns)
        case Die(face):
            return ["sides", *fields_of(face)]
        case Pool(face):
            return fields_of(Die(face))
        case ListOf(inner) | Member(inner):
            return fields_of(inner)
    return list(unrolled.FIELDS) if type == DICE else []


def _no_field(scope: Scope, type: Type, token: Syntax) -> Error:
    name = str(token)
    hint = suggestion(name, fields_of(type), "It has")
    match type:
        case Outcome(rule, private=private) if name in private:
            message = f"`{name}` is private to the rule `{rule}`, as all of `start` is."
            hint = "Make it the rule's `result`, or an input."
        case Outcome(rule):
            message = f"The rule `{rule}` has no step or input called `{name}`."
        case Scale(scale):
            message = f"The scale {scale} has no column called `{name}`."
        case _:
            message = f"This is {described(type)}, which has no field called `{name}`."
            if isinstance(type, MapOf):
                hint = f'Read a map with brackets: `["{name}"]`.'
    return scope.error(token, message, hint)


def key_type(owner: Typed) -> Type | None:
    """What is expected between the brackets."""
    type = settled(owner).type
    return type.key if isinstance(type, MapOf) else None


def as_key(key: Typed, wanted: Type, site: Site) -> Core:
    return simplest(key, site).core if wanted == NOTHING else convert(key, wanted, site, "a key")


def read_index(owner: Typed, index: Typed, site: Site, index_site: Site) -> Typed:
    owner = settled(owner)
    names = Bindings()
    if isinstance(owner.type, MapOf):
        held = names.name(owner.core)
        key = as_key(index, owner.type.key, index_site)
        at = op("key_position", item(held, 0), key, Const(owner.type.key), site=site)
        return Typed(names.around(op("item", item(held, 1), at)), owner.type.value)
    if not isinstance(owner.type, ListOf | Pool):
        raise mismatch(owner, "a list, a pool or a map", site, "`[...]`")
    items, inner = as_list(owner, site)
    held = names.name(items)
    number = convert(index, INT, index_site, "a position")
    if isinstance(number, Const) and number.value < 1:
        hint = "The first item is `[1]`, and the last is `[count(...)]`."
        raise Error("Lists count from 1.", index_site.place, hint)
    at = op("position", number, op("size", held), site=site)
    return Typed(names.around(op("item", held, at)), inner)
