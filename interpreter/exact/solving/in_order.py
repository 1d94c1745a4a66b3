"""Write a question out flat with every die and choice in the order of play.

A chooser knows the dice before the choice and none after, so here no roll is moved or added. The
block can also be played: it takes the same dice as the walker does.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from houserule.dsl.check.program import Query
from houserule.dsl.core.nodes import Each
from houserule.ir.builder import Arm, EachBody
from houserule.ir.flatten import Case
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, everything_in, prune
from houserule.ir.rewrites import apply
from houserule.ir.shapes import FALSE, Value
from houserule.ir.specialise import Specialiser
from houserule.runtime.meter import Meter

from ..plan.flattening import OddsBuilder
from ..plan.moving_readers import move_readers
from ..plan.pool_rewrites import ON_POOLS, is_pool

S = TypeVar("S", bound=Specialiser)
Change = Callable[[Statement], Iterable[Statement]]
DECIDE = ("decide",)
_FEW_ITEMS = 4


def holds(statement: Statement, ops: Collection[str]) -> bool:
    return any(one.op in ops for one in everything_in([statement]))


class _InOrder(OddsBuilder):
    def if_safe(self, work: Callable[[], list[Value]]) -> list[Value] | None:
        statements = self.arm.block.statements
        before = len(statements)
        values = super().if_safe(work)
        if any(one.random for one in statements[before:]):
            del statements[before:]
            return None
        return values

    def rewritten_each(self, each: Each, source: Value, body: EachBody) -> Value | None:
        """A known list that is sifted by something unknown is one stage, and not one an item."""
        if better := super().rewritten_each(each, source, body):
            return better
        if each.keep is None or type(source) is not Fixed or len(source.value) <= _FEW_ITEMS:
            return None
        with self.inside(self.new_arm()) as trial:
            keep = body(Fixed(source.value[0]))[0]
        if type(keep) is Fixed or any(one.random for one in trial.block.statements):
            return None
        return self.each(source, body, each.site)

    def _hoist(self, arm: Arm, is_wanted: Callable[[Statement], bool]) -> None:
        super()._hoist(arm, lambda one: not one.random and is_wanted(one))


def flatten_in_order(
    query: Query, case: Case, meter: Meter, width: int, kind: type[Specialiser] = Specialiser
) -> Block:
    """A block that gives the first `width` of (given, value, goal)."""
    return written_in_order(query, case, meter, width, kind)[0]


def written_in_order(
    query: Query, case: Case, meter: Meter, width: int, kind: Callable[..., S]
) -> tuple[Block, S]:
    (args, library), builder = case, _InOrder(meter)
    constants = {name: Fixed(value) for name, value in library.constants.items()}
    specialiser = kind(builder, library.functions, constants)
    answer = specialiser.call(query.body, [Fixed(arg) for arg in args])
    block = builder.arm.block
    block.results = [builder.atom(apply(builder, "item", [answer, Fixed(i)])) for i in range(width)]
    prune(block, keep_dice=True)
    move_readers(block)
    _read_pools_early(block)
    return rebuilt(block, _as_loop), specialiser


def rebuilt(block: Block, change: Change = lambda one: [one]) -> Block:
    """A copy with the same temporaries, in which each statement is what `change` makes of it."""
    statements: list[Statement] = []
    for one in block.statements:
        blocks = [rebuilt(inner, change) for inner in one.blocks]
        statements += change(Statement(one.op, one.args, one.targets, one.site, blocks))
    copy = Block(block.params, statements, block.results)
    copy.cost = block.cost
    return copy


def with_values(block: Block, values: Mapping[Atom, Atom]) -> Block:
    """A copy that reads these values in place of those temporaries."""

    def put(atoms: list[Atom]) -> list[Atom]:
        return [values.get(atom, atom) for atom in atoms]

    def change(one: Statement) -> list[Statement]:
        for inner in one.blocks:
            inner.results = put(inner.results)
        return [Statement(one.op, put(one.args), one.targets, one.site, one.blocks)]

    copy = rebuilt(block, change)
    copy.results = put(copy.results)
    return copy


def narrowed(block: Block, results: Sequence[Atom], change: Change = lambda one: [one]) -> Block:
    """A changed copy that works out only these results."""
    copy = rebuilt(block, change)
    copy.results = list(results)
    prune(copy, keep_dice=False)
    return copy


def _read_pools_early(block: Block) -> None:
    """Read a pool before the choice that follows it, so that its rolls need not be listed."""
    kept: list[Statement] = []
    for statement in block.statements:
        at = len(kept)
        is_reader = statement.op in ON_POOLS and not (statement.random or statement.fails)
        if is_reader and any(map(is_pool, statement.reads)):
            reads = set(statement.reads)
            while at and reads.isdisjoint(kept[at - 1].targets) and not _may_stop(kept[at - 1]):
                at -= 1
        kept.insert(at, statement)
        for inner in statement.blocks:
            _read_pools_early(inner)
    block.statements = kept


def _may_stop(statement: Statement) -> bool:
    return statement.op in ("fail", "refuse")


def _as_loop(each: Statement) -> list[Statement]:
    """An `each` with a choice or rounds in it, as a loop whose place and lists are its state."""
    if each.op != "each" or not holds(each, ("decide", "rounds")):
        return [each]
    inner, made = each.blocks[0], list[Statement]()

    def emit(op: str, *args: Atom) -> Temp:
        made.append(Statement(op, args, [Temp()], each.site))
        return made[-1].targets[0]

    at, *lists = (Temp() for _ in range(1 + len(each.targets)))
    for param, items in zip(inner.params, each.args, strict=True):
        made.append(Statement("item", [items, at], [param], each.site))
    made += inner.statements
    keep, *items_made = inner.results
    longer = [
        emit("pick", keep, so_far, emit("concat", so_far, emit("tuple", item)))
        for so_far, item in zip(lists, items_made, strict=True)
    ]
    size, following = Temp(), emit("add", at, Fixed(1))
    body = Block([at, *lists], made, [FALSE, following, *longer, *longer])
    body.results[0] = emit("eq", following, size)
    body.statements, body.cost = made, inner.cost
    nothing, has_any = [Fixed(())] * len(lists), Temp()
    loop = Statement("loop", [Fixed(0), *nothing], [Temp() for _ in lists], each.site, [body])
    arms = [Block((), (), nothing), Block((), [loop], loop.targets)]
    return [
        Statement("size", each.args[:1], [size]),
        Statement("gt", [size, Fixed(0)], [has_any]),
        Statement("branch", [has_any], each.targets, each.site, arms),
    ]
