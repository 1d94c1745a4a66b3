"""Arithmetic, comparison and membership on values that are already checked."""

from __future__ import annotations

import operator
from collections.abc import Callable

from ..source.errors import Error
from .conversions import (
    MOST_POSSIBLE,
    as_list,
    as_number,
    convert,
    folded,
    joined,
    mismatch,
    possible_values,
    reported,
    settled,
    simplest,
    sized,
)
from .fields import as_key
from .nodes import Bindings, Const, Core, Op, Operand, Site, Typed, choose, item, op
from .types import (
    BOOL,
    DICE,
    INT,
    NUMBER,
    TEXT,
    Die,
    ListOf,
    MapOf,
    Member,
    Pool,
    Scale,
    Sheet,
    Type,
    Whole,
    described,
    holds,
)

_ARITHMETIC = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
}
_TRACKED: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
ASCII_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})


def arithmetic(sign: str, left: Operand, right: Operand, site: Site, independent: bool) -> Typed:
    """With `independent` operands, every pair of their possible values can occur."""
    if sign == "+" and (together := _joined_up(left, right, site)):
        return together
    a, b = as_number(*left, f"`{sign}`"), as_number(*right, f"`{sign}`")
    divisor = op("nonzero", b.core, site=site) if sign in ("/", "//", "%") else b.core
    name = _ARITHMETIC[sign]
    if sign == "**":
        divisor = convert(b, INT, right[1], "a power")
        if a.type == NUMBER or right[1].place.text.startswith("-"):
            return Typed(op("exact_pow", a.core, divisor, site=site), NUMBER)
    core = op(name, a.core, divisor, site=site)
    if sign == "/" or (NUMBER in (a.type, b.type) and sign != "//"):
        return Typed(op("bounded", core, site=site), NUMBER)
    ours, theirs = possible_values(a.type), possible_values(b.type)
    if independent and sign in _TRACKED and ours and theirs:
        small = max(map(abs, ours | theirs)) < 10**9
        if small and len(ours) * len(theirs) <= MOST_POSSIBLE:
            values = frozenset(_TRACKED[sign](x, y) for x in ours for y in theirs)
            return Typed(core, Whole(possible=values))
    return Typed(core, INT)


def _joined_up(left: Operand, right: Operand, site: Site) -> Typed | None:
    """`+` on pools, lists, maps and text."""
    a, b = settled(left[0]), settled(right[0])
    if a.type == TEXT and b.type == TEXT:
        return Typed(op("text", a.core, b.core, site=site), TEXT)
    if isinstance(a.type, Pool) and a.type == b.type and isinstance(b.type, Pool):
        ours, theirs = a.type.possible, b.type.possible
        rolled_here = isinstance(b.core, Op) and b.core.name == "tag"
        totals = None
        if rolled_here and ours and theirs and len(ours) * len(theirs) <= MOST_POSSIBLE:
            totals = frozenset(x + y for x in ours for y in theirs)
        both = op("concat", a.core, b.core, site=site)
        return Typed(op("sort", both, site=site), Pool(a.type.face, totals))
    if isinstance(a.type, MapOf) and isinstance(b.type, MapOf):
        type = common_type(left, right)
        maps = convert(a, type, left[1]), convert(b, type, right[1])
        return sized(Typed(op("merged", *maps, site=site), type), site)
    if (isinstance(a.type, ListOf) and isinstance(b.type, ListOf | Pool)) or (
        isinstance(a.type, Pool) and isinstance(b.type, ListOf)
    ):
        type = common_type(left, right)
        lists = convert(a, type, left[1]), convert(b, type, right[1])
        return sized(Typed(op("concat", *lists, site=site), type), site)
    return None


def common_type(left: Operand, right: Operand) -> Type:
    type = joined(left[0].type, right[0].type)
    if type is None:
        ours = settled(left[0]).type
        if isinstance(ours, Scale | Sheet | ListOf) and not isinstance(
            settled(right[0]).type, Scale | Sheet | ListOf
        ):
            left, right = right, left
        wanted = simplest(*left).type
        raise mismatch(right[0], described(wanted), right[1], "the other side", wanted)
    return type


def comparable(value: Typed, site: Site) -> Typed:
    """The value in a form that has an order."""
    value = reported(value, site)

    def has_no_order(type: Type) -> bool:
        is_authored = isinstance(type, Sheet) and type.authored
        return isinstance(type, MapOf | Member) or is_authored or type == DICE

    if holds(value.type, has_no_order):
        raise Error(
            f"This is {described(value.type)}, which has no order.",
            site.place,
            "Compare one of its fields. `highest`, `lowest` and `sorted` take `by=FIELD`.",
        )
    return Typed(folded(value, site), value.type)


def compare(sign: str, left: Operand, right: Operand, site: Site) -> Core:
    name = _COMPARISONS[sign.translate(ASCII_SIGNS)]
    is_list = any(isinstance(settled(side).type, ListOf) for side, _ in (left, right))
    if not is_list:
        left, right = (simplest(*left), left[1]), (simplest(*right), right[1])
    type = common_type(left, right)
    sides = [Typed(convert(value, type, at), type) for value, at in (left, right)]
    if name in ("eq", "ne"):
        cores = [folded(reported(side, site), site) for side in sides]
    else:
        cores = [comparable(side, site).core for side in sides]
    if isinstance(type, ListOf | MapOf | Sheet):
        cores[0] = op("sized", cores[0], site=site)
    return op(name, *cores, site=site)


def element_type(container: Typed) -> Type | None:
    match settled(container).type:
        case ListOf(Die(inner)) | ListOf(inner) | Pool(inner) | MapOf(inner):
            return inner
    return None


def contains(member: Operand, container: Operand, site: Site) -> Core:
    value, whole = simplest(*member), settled(container[0])
    names = Bindings()
    if isinstance(whole.type, MapOf):
        key = names.name(as_key(value, whole.type.key, member[1]))
        return names.around(op("has_key", item(whole.core, 0), key, site=site))
    if isinstance(whole.core, Op) and whole.core.name == "range" and value.type != NUMBER:
        kind = element_type(whole)
        if isinstance(kind, Scale) and isinstance(value.type, Whole):  # a `position`, from 1
            value = Typed(op("sub", value.core, Const(1), site=site), kind)
        sought = convert(value, kind if isinstance(kind, Scale) else INT, member[1])
        number, low, high = map(names.name, (sought, *whole.core.args))
        below = op("le", number, high, site=site)
        return names.around(choose(op("le", low, number, site=site), below, Const(False)))
    items, sought = searchable(container, (value, member[1]), site)
    sought = names.name(sought)
    return names.around(op("contains", items, sought, site=site))


def searchable(container: Operand, member: Operand, site: Site) -> tuple[Core, Core]:
    """A list and a value to look for in it, in the forms in which they are compared."""
    items, inner = as_list(*container, "`in`")
    listed = reported(Typed(items, ListOf(inner)), site)
    assert isinstance(listed.type, ListOf)
    value = reported(*member)
    type = joined(listed.type.item, value.type)
    if type is None:
        wanted = listed.type.item
        raise mismatch(value, described(wanted), member[1], "this list", wanted)
    listed = Typed(convert(listed, ListOf(type), site), ListOf(type))
    return folded(listed, site), folded(Typed(convert(value, type, site), type), site)


def negated(core: Core) -> Typed:
    return Typed(op("not", core), BOOL)
