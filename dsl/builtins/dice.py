"""Built-ins that roll, draw, or gather dice into a pool."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from attrs import evolve

from ..core.conversions import convert, mismatch, settled
from ..core.dice import Failure, checked_modifiers
from ..core.nodes import NONE, Bindings, Const, Core, Each, Note, Op, Typed, choose, item, op
from ..core.operators import ASCII_SIGNS
from ..core.scope import Scope
from ..core.types import INT, POOL, Die, ListOf, Pool, Scale, loosened
from ..core.unrolled import gathered
from ..syntax.parser import Syntax
from .arguments import Arguments, item_type
from .table import builtin


def now_or_later(scope: Scope, node: Syntax, check: Callable[..., Any], *args: Core) -> Core:
    """Run one of the checks in `core.dice` at load if its arguments are known, else at play."""
    values = [arg.value for arg in args if isinstance(arg, Const)]
    if len(values) < len(args):
        return scope.op(node, check.__name__, *args)
    try:
        return Const(check(*values))
    except Failure as failure:
        raise scope.error(node, failure.message, failure.hint) from None


def span_of(relation: str, number: Core, names: Bindings) -> Core:
    """The (low, high) of the faces that stand in this relation to the number."""
    step = {"<": -1, ">": 1}.get(relation, 0)
    if isinstance(number, Const):
        number = Const(number.value + step)
    else:
        number = names.name(op("add", number, Const(step)))
    return gathered(NONE if "<" in relation else number, NONE if ">" in relation else number)


def _pool(call: Arguments, value: Typed) -> Pool:
    if not isinstance(value.type, Pool):
        raise mismatch(value, "a pool of dice", call.scope.site(call.given["dice"]), call.name)
    call.scope.rolled(call.node)
    return Pool(value.type.face)


def _shown(call: Arguments, faces: Core, pool: Pool) -> Core:
    """Give dice that a built-in rolls a line of the explanation."""
    return Note("dice", faces, ListOf(pool.face), call.name.strip("`"))


def _die_by_die(call: Arguments, dice: Typed, change: Callable[[Typed], Core]) -> Core:
    return call.op("sort", evolve(call.each(dice, change), is_sorted=True))


@builtin("pool(items)", {"pool([2, 6]) + 1": "9"}, words=["{0} as one pool of dice"])
def _gather(call: Arguments) -> Typed:
    """One pool from a list of pools or dice, as in `pool(1d(size) for size in sizes)`. Numbers
    become dice with 0 sides."""
    value, site = call.operand("items")
    if not isinstance(value.type, ListOf):
        return Typed(convert(value, POOL, site, call.name), POOL)
    inner = settled(Typed(NONE, value.type.item)).type
    if not isinstance(inner, Pool):
        face = inner.face if isinstance(inner, Die) else inner
        type = Pool(face) if isinstance(face, Scale) else POOL
        return Typed(convert(value, type, site, call.name), type)
    match value.core:
        case Op("sized", (Each() as each,)):
            value = Typed(evolve(each, pooled=False, is_sorted=True), value.type)
    pools = convert(value, ListOf(inner), site)
    return Typed(call.op("sort", call.op("flatten", pools)), loosened(inner))


@builtin(
    "reroll(dice, test)",
    {"reroll(2d1, 1) + 1": "3"},
    words=["", "{0}, rerolling once each die that {1}"],
)
def _reroll(call: Arguments) -> Typed:
    """The pool after each die that passes the test is rolled once more. The new face stands."""
    dice = call.collection("dice")
    pool = _pool(call, dice)
    test = call.test("test", item_type(dice))

    def rerolled(die: Typed) -> Core:
        kind = item(die.core, 1)
        roll = _shown(call, call.op("roll", Const(1), call.op("rollable", kind), Const(())), pool)
        face = choose(test(die), call.op("sum", roll), item(die.core, 0))
        return call.op("tuple", face, kind)

    return call.done(_die_by_die(call, dice, rerolled), pool)


def _trigger(call: Arguments) -> Core:
    if "on" not in call:
        return NONE
    part = call.given["on"]
    signs = [sign.translate(ASCII_SIGNS) for sign in part.tokens("COMPARE", "NOT", "IN")]
    is_test = part.data == "test" or (len(signs) == 1 and call.scope.written(part.parts[0]) == "it")
    sign, part = (signs[0], part.parts[-1]) if is_test else ("==", part)
    if part.data == "range" and sign in ("==", "in"):
        return gathered(*(call.scope.check_as(p, INT) for p in part.parts))
    if sign not in ("==", "<", "<=", ">", ">="):
        raise call.misused("`on` takes a face, a range such as `5..6`, or a test such as `>= 5`.")
    return span_of(sign, call.scope.check_as(part, INT, "`on`"), call.held)


@builtin(
    "explode(dice, depth=, on=)",
    {"explode(2d1, depth=3) + 0": "8"},
    words=["{0}, adding another roll to a die each time it explodes"],
)
def _explode(call: Arguments) -> Typed:
    """The pool after each die that shows its top face, or passes `on`, is rolled again and added
    to itself: at most `depth` more times, or without limit."""
    value, site = call.operand("dice")
    if _pool(call, value) != POOL:
        raise mismatch(value, "dice with numbers on them", site, call.name)
    is_literal = call.given["dice"].data == "dice"
    match value.core:
        case Op(
            "tag", (Op("sort", (Note("dice", Op("roll", (count, kind, Const(())))) as note,)), _)
        ) if is_literal:
            count = call.held.name(count)
            roll = call.op("roll", count, kind, _compounding(call, kind, _explosion(call)))
            return call.done(call.op("tag", call.op("sort", evolve(note, value=roll)), kind), POOL)
    dice = Typed(call.held.name(value.core), POOL)
    explosion = call.held.name(_explosion(call))

    def exploded(die: Typed) -> Core:
        kind = item(die.core, 1)
        alone = Note("rolled", call.op("tuple", item(die.core, 0)))
        faces = call.op("modify", alone, kind, _compounding(call, kind, explosion))
        return call.op("tuple", call.op("sum", _shown(call, faces, POOL)), kind)

    return call.done(_die_by_die(call, dice, exploded), POOL)


def _explosion(call: Arguments) -> Core:
    depth = call.whole("depth") if "depth" in call else NONE
    return gathered(Const("!!"), gathered(_trigger(call)), depth)


def _compounding(call: Arguments, kind: Core, explosion: Core) -> Core:
    return now_or_later(call.scope, call.node, checked_modifiers, kind, gathered(explosion))


@builtin(
    "draw(items, count?)",
    {"draw([7, 7, 7], 2)": "[7, 7]"},
    "shuffle",
    words=["one of {0}, drawn at random", "{1} of {0}, drawn at random and not put back"],
)
def _draw(call: Arguments) -> Typed:
    """One item at random, or a list of `count` drawn without replacement. Each draw rolls a die
    with one side for each item left. `without` gives the rest of the deck."""
    items = call.collection("items", as_held=True)
    call.scope.rolled(call.node)
    inner = item_type(items)
    count = call.whole("count") if "count" in call else Const(1)
    drawn = call.op("draw", items.core, call.op("drawable", count, call.op("size", items.core)))
    value = call.done(drawn, ListOf(inner)) if "count" in call else call.done(item(drawn, 0), inner)
    return call.scope.hole(call.node, value)
