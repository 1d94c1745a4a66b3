"""Make a roll whose size hangs on a mixed pool into one roll for each size.

`1d(lowest(roll).sides)` is one d6 or none, joined to one d8 or none, and so on. The sweep can
follow a number of dice that hangs on others, where it could not follow their size.
"""

from __future__ import annotations

from houserule.dsl.core.dice import Kind
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, everything_in
from houserule.ir.shapes import is_fixed_as, made_by

from .editing import added, copied, joined, rewritten
from .shuffles import Uses, is_order_unread

_SOME_OF_FIRST = ("sort", "keep", "sized", "same", "reverse", "without", "unique", "arrange")
_ONE_OF_FIRST = ("top", "bottom", "leading", "item")


def by_size(one: Statement, uses: Uses) -> list[Statement] | None:
    """Statements that make the same lists, and in which each roll has a known size."""
    found: list[Statement] = []
    if one.op == "roll":
        parts = _rolled(one, found)
    elif one.op == "each" and one.random and len(one.args) == 1:
        parts = _rerolled(one, found)
    else:
        return None
    if not parts or not is_order_unread(one.targets, uses):
        return None
    for whole, own in zip(one.targets, zip(*parts, strict=True), strict=True):
        joined(found, "concat", own, whole)
    return found


def _kinds_in(dice: Atom) -> set[Kind | None]:
    """The kinds of the dice in a list, with None for any that is not known or cannot be rolled."""
    if halves := made_by(dice, "concat"):
        return _kinds_in(halves[0]) | _kinds_in(halves[1])
    if args := made_by(dice, *_SOME_OF_FIRST):
        return _kinds_in(args[0])
    if not (isinstance(dice, Temp) and (each := dice.maker) and each.op == "each"):
        return {None}
    body = each.blocks[0]
    die = body.results[1 + each.targets.index(dice)]
    if die in body.params:
        return _kinds_in(each.args[body.params.index(die)])
    kind = fields[1] if len(fields := made_by(die, "tuple")) == 2 else None
    if isinstance(kind, Fixed) and type(kind.value) is Kind:
        return {kind.value if kind.value == Kind(kind.value.sides) and kind.value.sides else None}
    return {None}


def _sizes(dice: Atom) -> list[Kind]:
    kinds = _kinds_in(dice)
    return [] if None in kinds else sorted(filter(None, kinds))


def _field_of(atom: Atom, at: int) -> Atom | None:
    args = made_by(atom, "item")
    return args[0] if args and is_fixed_as(args[1], at) else None


def _rolled(roll: Statement, found: list[Statement]) -> list[list[Atom]]:
    """Where there is no die to take a size from, the check of that size fails."""
    count, kind, modifiers = roll.args
    sides = made_by(kind, "checked_kind")
    die = sides and (own := _field_of(sides[0], 0)) and _field_of(own, 1)
    while die and (args := made_by(die, "present")):
        die = args[0]
    if not (die and (args := made_by(die, *_ONE_OF_FIRST)) and is_fixed_as(count, 1)):
        return []
    if not made_by(die, "item") and not (isinstance(args[1], Fixed) and _has_no_size(args[1])):
        return []
    parts: list[list[Atom]] = []
    for size in _sizes(args[0]):
        dice = added(found, "number", added(found, "eq", sides[0], Fixed(size.sides)))
        parts.append([added(found, "roll", dice, Fixed(size), modifiers)])
        found[-1].site = roll.site
    return parts


def _has_no_size(default: Fixed) -> bool:
    return default.value is None or not default.value[1].sides


def _rerolled(each: Statement, found: list[Statement]) -> list[list[Atom]]:
    body = each.blocks[0]
    checks = [one for one in everything_in(body.statements) if one.op == "rollable"]
    checks = [one for one in checks if _field_of(one.args[0], 1) is body.params[0]]
    kinds = {temp for one in checks for temp in (*one.reads, *one.targets)}

    def unless_known(one: Statement) -> list[Statement] | None:
        return None if kinds.isdisjoint(one.targets) else [Statement("tuple", (), [Temp()])]

    known = Statement(
        "each", [own := Temp()], each.targets, each.site, [rewritten(body, unless_known)]
    )
    parts: list[list[Atom]] = []
    for size in _sizes(each.args[0]) if checks else ():
        die, test = Temp(), list[Statement]()
        is_own = added(test, "eq", added(test, "item", die, Fixed(1)), Fixed(size))
        dice = added(found, "each", *each.args, blocks=[Block([die], test, [is_own, die])])
        found.append(copied(known, dict.fromkeys(kinds, Fixed(size)) | {own: dice}))
        parts.append([*found[-1].targets])
    return parts
