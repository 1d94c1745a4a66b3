"""Describe the dice of a region as sources, each with a block that tells what one die becomes.

Rolls that are only joined, or rerolled die by die, need no statements of their own: in
`reroll(3d6 + 1d8, 1)` the reroll goes into the blocks of both sources, which share one list.
"""

from __future__ import annotations

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp
from houserule.ir.shapes import TRUE, Value, made_by, same

from ..pools.sources import Source
from .shuffles import is_order_unread

_ONE = Fixed(1)
_Found = tuple[list[Source], list[Statement]]  # sources, and the statements that they stand for


def is_origin(statement: Statement) -> bool:
    return statement.random and statement.op in ("roll", "modify", "draw", "each")


def is_drawn(items: Value) -> bool:
    return bool(made_by(items, "draw")) or any(map(is_drawn, made_by(items, "each")))


def ignores_items(each: Statement) -> bool:
    """Whether it does the same for each item of its list, so that only their number matters."""
    body = each.blocks[0]
    return set(Block((), body.statements, body.results).reads()).isdisjoint(body.params)


def dealt_before(cards: Atom) -> Statement | None:
    """The draw that left these cards, if they are what is left of a deck."""
    if (args := made_by(cards, "without")) and same(args[0], args[1]):
        if (drawn := made_by(args[2], "draw")) and same(drawn[0], args[0]):
            return args[2].maker  # type: ignore[no-any-return]
    return None


def sources_of(own: list[Statement], uses: dict[Atom, list[Statement]]) -> _Found | None:
    """The sources, and the pure statements that are left. None if a roll depends on the others."""
    makers: dict[Atom, Statement] = {target: one for one in own for target in one.targets}

    def traced(one: Statement) -> _Found | None:
        """Follow a list back to its origins, if nothing else reads it on the way."""
        if is_origin(one) and makers.keys().isdisjoint(one.reads):
            die = Temp()
            body = one.blocks[0] if one.blocks else Block([die], (), [TRUE, die])
            return [Source(one, body, one.targets)], [one]
        if one.op == "roll" and makers.keys().isdisjoint(one.args[1:]):
            die, alone = Temp(), Statement("roll", [_ONE, *one.args[1:]], one.targets, one.site)
            return [Source(alone, Block([die], (), [TRUE, die]), one.targets, one.reads[0])], [one]
        if one.op not in ("sort", "sized", "same", "concat", "each"):
            return None
        if any(read in makers for block in one.blocks for read in block.reads()):
            return None
        sources: list[Source] = []
        used = [one]
        for args in [[arg] for arg in one.args] if one.op == "concat" else [one.args]:
            maker = makers.get(args[0])
            if not maker or maker.op == "draw" or maker.targets != args or maker in used:
                return None
            if any(uses[arg] != [one] for arg in args) or not (found := traced(maker)):
                return None
            sources, used = sources + found[0], used + found[1]
        if one.op == "concat" and any(source.length for source in sources):
            return None
        if one.blocks and any(source.die.results[0] is not TRUE for source in sources):
            return None
        return [s._replace(die=_then(s.die, one), lists=one.targets) for s in sources], used

    sources: list[Source] = []
    used: set[Statement] = set()
    instead: dict[Statement, list[Statement]] = {}
    for one in reversed(own):
        if one not in used and (one.random or one.op == "concat"):
            if found := traced(one):
                sources[:0] = found[0]
                used.update(found[1])
            elif one.op == "draw" and (dealt_before(one.args[0]) or one.args[0] not in makers):
                die, count = Temp(), one.reads[-1] if one.args[1] in makers else None
                roll = Statement("draw", [one.args[0], _ONE], one.targets, one.site)
                body = Block([die], (), [TRUE, die])
                sources.insert(0, Source(roll if count else one, body, one.targets, count))
                used.add(one)
            elif one.op == "each" and one.random and ignores_items(one):
                instead[one] = [Statement("size", one.args[:1], [count := Temp()])]
                body = Block([Temp()], one.blocks[0].statements, one.blocks[0].results)
                roll = Statement("each", [Fixed((0,))], one.targets, one.site, [body])
                sources.insert(0, Source(roll, body, one.targets, count))
            elif one.op == "rounds" and not any(own.random for own in one.blocks[0].statements):
                instead[one] = [Statement("loop", one.args, one.targets, one.site, one.blocks)]
            elif one.random:
                return None
    for at, source in enumerate(sources):
        if source.roll.op == "each" and not is_order_unread(source.lists, uses):
            sources[at] = source._replace(is_order_read=True)
    dealt = _in_dealing_order(sources)
    if dealt is None or any(read in makers for source in dealt for read in source.roll.reads):
        return None
    return dealt, [inner for one in own if one not in used for inner in instead.get(one, [one])]


def _then(die: Block, step: Statement) -> Block:
    if not step.blocks:
        return die
    inner = step.blocks[0]
    given = zip(die.results[1:], inner.params, strict=True)
    joints = [Statement("same", [value], [param]) for value, param in given]
    return Block(die.params, [*die.statements, *joints, *inner.statements], inner.results)


def _in_dealing_order(sources: list[Source]) -> list[Source] | None:
    """Each later hand comes right after the one before it, and draws from the whole deck."""
    found: list[Source] = []
    for source in sources:
        roll = source.roll
        earlier = dealt_before(roll.args[0]) if roll.op == "draw" else None
        places = [at for at, one in enumerate(found) if earlier and one.lists == earlier.targets]
        if not places:
            found.append(source)
            continue
        at = places[0]
        if found[at + 1 :] and found[at + 1].is_dealt_next:
            return None
        whole = Statement("draw", [found[at].roll.args[0], roll.args[1]], roll.targets, roll.site)
        found.insert(at + 1, source._replace(roll=whole, is_dealt_next=True))
    return found
