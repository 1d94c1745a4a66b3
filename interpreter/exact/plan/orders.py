"""Use the freedom that a list gives where its order is never read.

`count(sum(way) == 15 for way in choices(hand, 3))` is the same for a hand in any order. So the hand
is sorted first, and its odds go through 2,002 sets of values, not 311,875,200 deals.
"""

from __future__ import annotations

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, needed, users
from houserule.ir.shapes import made_by

from .editing import copied
from .shuffles import Uses, is_order_unread


def totals_of(maker: Statement, uses: Uses) -> list[Statement] | None:
    """All that is made from its list, if that ends in totals to which each die adds its own."""
    found: list[Statement] = []
    for use in (use for target in maker.targets for use in uses[target]):
        is_list = use.op in ("sort", "same", "each")
        if use.args != maker.targets or not (is_list or use.op in ("sum", "size")):
            return None
        if any(not set(maker.targets).isdisjoint(body.reads()) for body in use.blocks):
            return None
        if (later := totals_of(use, uses) if is_list else []) is None:
            return None
        found += [use, *later]
    made = {target for one in found for target in one.targets}
    is_apart = all(made.isdisjoint(body.reads()) for one in found for body in one.blocks)
    return found if is_apart else None


def totalled_apart(block: Block, late: set[Temp]) -> list[Statement]:
    """Where a list that follows from the `late` ones is joined to another only for totals, each
    has its own totals. Then the other need not be kept until that one is rolled."""
    statements, late = list(block.statements), set(late)
    for one in statements:
        late.update(() if late.isdisjoint(one.reads) else one.targets)
    for join in reversed(block.statements):
        if join.op != "concat" or late.isdisjoint(join.reads) or late.issuperset(join.reads):
            continue
        readers = totals_of(join, users(Block((), statements, block.results)))
        if not readers or any(one.fails or one.random for one in readers):
            continue
        halves = [{join.targets[0]: half} for half in join.args]
        found = []
        for one in statements:
            if one in readers:
                found += [copied(one, half) for half in halves]
                if one.op in ("sum", "size"):
                    parts = [half[one.targets[0]] for half in halves]
                    found.append(Statement("add", parts, one.targets))
            elif one is not join:
                found.append(one)
        statements = found
    return statements


def with_drops(block: Block) -> list[Statement]:
    """A hand without its own best cards is the rest of that ranking, whichever way ties fell."""
    if not any(one.op == "without" for one in block.statements):
        return block.statements
    uses = users(block)

    def dropping(one: Statement) -> Statement:
        if one.op != "without" or one.args[0] is not one.args[1]:
            return one
        kept = made_by(one.args[2], "keep")
        if not kept or made_by(kept[0], "arrange")[:1] != one.args[:1]:
            return one
        if kept[1].value not in ("highest", "lowest") or not is_order_unread(one.targets, uses):
            return one
        args = [kept[0], Fixed(f"drop {kept[1].value}"), kept[2]]
        return Statement("keep", args, one.targets, one.site)

    return needed(list(map(dropping, block.statements)), block.results)


def sorted_before_choosing(block: Block) -> list[Statement]:
    if not any(one.op == "choices" for one in block.statements):
        return block.statements
    uses, statements, in_order = users(block), [], dict[Atom, Temp]()
    for one in block.statements:
        if one.op == "choices" and made_by(items := one.args[0], "each", "draw"):
            if is_order_unread(one.targets, uses, 0b11):
                if items not in in_order:
                    statements.append(
                        Statement("sort", [items], [in_order.setdefault(items, Temp())])
                    )
                one = Statement(one.op, [in_order[items], one.args[1]], one.targets, one.site)
        statements.append(one)
    return statements
