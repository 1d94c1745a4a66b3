"""Let the choices from a hand see only what is read of each card.

`sum(min(10, card.rank) for card in way)` for each way to choose three of 52 cards then goes through
the choices of ten values.
"""

from __future__ import annotations

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, everything_in, users
from houserule.ir.shapes import TRUE
from houserule.runtime.primitives.table import SCALAR

from .editing import added, copied, rewritten
from .origins import is_drawn


def with_narrow_choices(block: Block) -> list[Statement]:
    if not any(one.op == "choices" for one in block.statements):
        return block.statements
    uses, instead = users(block), dict[Statement, list[Statement]]()
    for one in block.statements:
        if one.op == "choices" and is_drawn(one.args[0]):
            each, *others = uses[one.targets[0]] or [one]
            if each.op == "each" and each.args == one.targets and not others:
                instead.update(_narrowed(one, each))
    return [new for one in block.statements for new in instead.get(one, [one])]


def _narrowed(choices: Statement, each: Statement) -> dict[Statement, list[Statement]]:
    body = each.blocks[0]
    way, statements = body.params[0], list(everything_in(body.statements))
    cards: dict[Atom, Temp] = {}  # the one card that each value follows from
    steps: list[Statement] = []
    needs: list[Atom] = [*body.results, *each.blocks[0].reads()]
    for one in statements:
        own = {cards.get(read) for read in one.reads}
        if one.op == "item" and one.args[0] is way:
            cards[one.targets[0]] = one.targets[0]
            needs.append(one.args[1])
        elif one.op == "each" and one.args == [way]:
            cards[one.blocks[0].params[0]] = one.blocks[0].params[0]
        elif len(own) == 1 and (card := own.pop()) and _is_simple(one):
            cards[one.targets[0]] = card
            steps.append(one)
        elif one.op != "size" or one.args != [way]:
            needs += one.args
        needs += [result for inner in one.blocks for result in inner.results]
    fields = [one for one in dict.fromkeys(needs) if one in cards]
    if way in needs or choices.targets[0] in needs or any(cards[one] is one for one in fields):
        return {}
    renamed: dict[Temp, Atom] = dict.fromkeys(cards.values(), card := Temp())
    reading = [copied(one, renamed) for one in steps]
    seen = added(reading, "tuple", *(renamed[one] for one in fields if isinstance(one, Temp)))
    found: list[Statement] = []
    hand = added(found, "each", choices.args[0], blocks=[Block([card], reading, [TRUE, seen])])
    found.append(Statement("choices", [hand, choices.args[1]], choices.targets, choices.site))

    def from_field(one: Statement) -> list[Statement] | None:
        if not one.targets or (target := one.targets[0]) not in fields:
            return None
        return [Statement("item", [cards[target], Fixed(fields.index(target))], [target])]

    blocks = [rewritten(body, from_field)]
    return {choices: found, each: [Statement("each", each.args, each.targets, each.site, blocks)]}


def _is_simple(one: Statement) -> bool:
    return not (one.fails or one.random or one.blocks) and (one.op in SCALAR or one.op == "item")
