"""Take apart a reroll whose test hangs on the whole pool, so that its new dice are independent.

`reroll(roll, < highest(roll))` is the dice that stand, joined to one new die for each of the
others. That loses where each new die went, so it is only done to a list whose order is not read.
"""

from __future__ import annotations

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp
from houserule.ir.shapes import FALSE, TRUE

from .editing import copied, joined
from .origins import ignores_items
from .shuffles import Uses, is_order_unread


def taken_apart(each: Statement, uses: Uses) -> list[Statement] | None:
    """Statements that make the same lists and in which no roll needs an item, if there are any."""
    if each.op != "each" or not each.random or each.fails or ignores_items(each):
        return None
    body = each.blocks[0]
    before: list[Statement] = []
    after: list[Statement] = []
    rolled, own = set[Temp](), set(body.params)
    for one in body.statements:
        is_late = one.random or not rolled.isdisjoint(one.reads)
        (after if is_late else before).append(one)
        (rolled if is_late else own).update(one.targets)
    keep, *values = body.results
    arms = [(keep, Block((), after, [TRUE, *values]))]
    if after and after[0].op == "branch":
        arms = []
        for at, arm in enumerate(after[0].blocks):
            before.append(Statement("eq", [*after[0].args, Fixed(at)], [is_taken := Temp()]))
            pairs = zip(arm.results, after[0].targets, strict=True)
            joints = [Statement("same", [result], [target]) for result, target in pairs]
            arms.append((is_taken, Block((), arm.statements + joints + after[1:], body.results)))
    elif not after or keep in rolled:
        return None
    found: list[Statement] = []

    def going_through(lists: list[Atom], block: Block) -> list[Atom]:
        targets = [Temp() for _ in block.results[1:]]
        found.append(copied(Statement("each", lists, targets, each.site, [block]), {}))
        return [*found[-1].targets]

    parts: list[list[Atom]] = []
    for flag, arm in arms:
        if not any(one.random for one in arm.statements):
            both = Statement("pick", [flag, FALSE, arm.results[0]], [Temp()])
            results = [*both.targets, *arm.results[1:]]
            block = Block(body.params, [*before, *arm.statements, both], results)
            parts.append(going_through(each.args, block))
            continue
        test = Statement("pick", [flag, FALSE, keep if keep in own else TRUE], [Temp()])
        fresh = Block([Temp()], arm.statements, [TRUE if keep in own else arm.results[0], *values])
        if not own.isdisjoint(fresh.reads()):
            return None
        marks = going_through(each.args, Block(body.params, [*before, test], [*test.targets, TRUE]))
        parts.append(going_through(marks, fresh))
    for at, whole in enumerate(each.targets):
        joined(found, "concat", [part[at] for part in parts], whole)
    return found if is_order_unread(each.targets, uses) else None
