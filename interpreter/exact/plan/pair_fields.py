"""Pair off only the field that is read: `pairs(sets(a), sets(b))` becomes a pairing of sizes, where
nothing else is asked of a set. There are far fewer of those lists."""

from __future__ import annotations

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, everything_in, needed
from houserule.ir.shapes import TRUE, is_fixed_as, made_by

from .editing import added, rewritten


def with_narrow_pairs(block: Block) -> list[Statement]:
    statements = [new for one in block.statements for new in _narrowed(one) or [one]]
    is_changed = len(statements) > len(block.statements)
    return needed(statements, block.results) if is_changed else statements


def _narrowed(each: Statement) -> list[Statement]:
    if each.op != "each" or len(each.args) != 1 or not (sides := made_by(each.args[0], "pairs")):
        return []
    found: list[Statement] = []
    body, lists, fields = each.blocks[0], list[Atom](), set[Statement]()
    halves = _items_read(body, body.params) or []
    for at, side in enumerate(sides):
        own = [one.targets[0] for one in halves if is_fixed_as(one.args[1], at)]
        reads = _items_read(body, own) if made_by(side, "sets", "runs") else None
        if not reads or len({one.args[1].value for one in reads}) > 1:  # type: ignore[union-attr]
            lists.append(side)
            continue
        group, field = Temp(), Temp()
        picking = Block(
            [group], [Statement("item", [group, reads[0].args[1]], [field])], [TRUE, field]
        )
        lists.append(added(found, "each", side, blocks=[picking]))
        fields.update(reads)

    def as_it_is(one: Statement) -> list[Statement] | None:
        return [Statement("same", one.args[:1], one.targets)] if one in fields else None

    if fields:
        pairs, body = added(found, "pairs", *lists), rewritten(body, as_it_is)
        found.append(Statement("each", [pairs], each.targets, each.site, [body]))
    return found


def _items_read(body: Block, wholes: list[Temp]) -> list[Statement] | None:
    """The statements that read a known field of these, if nothing else reads them."""
    found, results = [], list(body.results)
    for one in everything_in(body.statements):
        results += [result for inner in one.blocks for result in inner.results]
        if any(arg in wholes for arg in one.args):
            if one.op != "item" or not isinstance(one.args[1], Fixed):
                return None
            found.append(one)
    return None if any(result in wholes for result in results) else found
