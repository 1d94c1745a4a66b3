"""Tell where a list's order is never read, and use the freedom that this gives.

`count(sum(way) == 15 for way in choices(hand, 3))` is the same for a hand in any order. So the hand
is sorted first, and its odds go through 2,002 sets of values, not 311,875,200 deals.
"""

from __future__ import annotations

from collections.abc import Sequence

from houserule.ir.graph import LOOPS, Atom, Block, Fixed, Statement, Temp, needed, users
from houserule.ir.shapes import made_by

from ..sweep.list_order import face_of

Uses = dict[Atom, list[Statement]]
_BLIND = ("sort", "sum", "exact_sum", "size", "top", "bottom", "sets", "runs")


def is_order_unread(
    lists: Sequence[Temp], uses: Uses, is_nested: bool = False, is_plain: bool = False
) -> bool:
    """Of lists that were made in step. If they are `nested`, nor is the order within an item.
    If they are `plain`, they hold no dice with sizes."""
    is_plain = is_plain or all(map(_holds_no_dice, lists))

    def is_blind(use: Statement) -> bool:
        if use.blocks:
            inside = (is_order_unread(lists, users(b), is_nested, is_plain) for b in use.blocks)
            if not all(inside):
                return False
            if set(use.args).isdisjoint(lists):
                return True
            body = use.blocks[0]
            if use.op in LOOPS:
                # What a turn hands to the next, in the list's own place, is read in the same way.
                at, *others = [at for at, arg in enumerate(use.args) if arg in lists]
                results = body.results[: 1 + at] + body.results[2 + at :]
                turn = users(Block((), body.statements, results))
                return not others and is_order_unread([body.params[at]], turn, is_nested, is_plain)
            if not set(use.args) <= set(lists):
                return False
            if is_nested and not is_order_unread(body.params, users(body)):
                return False
            return is_order_unread(use.targets, uses)
        if use.op in ("concat", "flatten", "sized", "same", "reverse"):
            return is_order_unread(use.targets, uses, is_nested and use.op != "flatten")
        if use.op in ("unique", "without") and not is_nested:
            if set(use.args[:2]).isdisjoint(lists):
                return True
            # Of dice that differ only in size, `without` takes the first.
            if use.args[0] is not use.args[1] or not (is_plain or use.op == "unique"):
                return False
            return is_order_unread(use.targets, uses, is_plain=is_plain)
        if use.op == "contains":
            return not is_nested and use.args[1] not in lists
        return use.op in (("size",) if is_nested else _BLIND)

    return all(is_blind(use) for one in lists for use in uses[one])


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


def _holds_no_dice(items: Atom) -> bool:
    if isinstance(items, Fixed):
        return type(items.value) is tuple and all(face_of(one) is one for one in items.value)
    return any(map(_holds_no_dice, made_by(items, "draw", "without")[:1]))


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
            if is_order_unread(one.targets, uses, True):
                if items not in in_order:
                    statements.append(
                        Statement("sort", [items], [in_order.setdefault(items, Temp())])
                    )
                one = Statement(one.op, [in_order[items], one.args[1]], one.targets, one.site)
        statements.append(one)
    return statements
