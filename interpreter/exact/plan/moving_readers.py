"""Move the readers of a list to where it is rolled, inside a branch or a loop.

`sum(if hit then 8d6 else 4d6)` becomes `if hit then sum(8d6) else sum(4d6)`. Then only a total
leaves the branch, where otherwise every roll of the dice would.
"""

from __future__ import annotations

from houserule.ir.graph import LOOPS, Block, Statement, Temp
from houserule.ir.shapes import NONE, is_fixed_as

from .editing import copied
from .pool_rewrites import ON_POOLS

_ON_LISTS = ON_POOLS | {"sized"}
_MOST_ARMS = 30


def move_readers(block: Block) -> None:
    kept: list[Statement] = []
    made_at: dict[Temp, int] = {}
    for statement in block.statements:
        at = max((made_at.get(read, -1) for read in statement.reads), default=-1)
        if at >= 0 and _can_move(statement, kept[at]):
            _move_into(statement, kept[at])
        else:
            at = len(kept)
            kept.append(statement)
        made_at.update(dict.fromkeys(statement.targets, at))
    block.statements = kept
    for statement in kept:
        for inner in statement.blocks:
            move_readers(inner)
        statement.survey()


def _can_move(reader: Statement, maker: Statement) -> bool:
    is_reader = reader.op in _ON_LISTS and not (reader.random or reader.fails)
    is_maker = maker.random and maker.op in ("branch", *LOOPS) and len(maker.blocks) <= _MOST_ARMS
    is_direct = is_reader and reader.args[0] in maker.targets
    return is_direct and is_maker and not any(read.nullable for read in reader.reads)


def _move_into(reader: Statement, maker: Statement) -> None:
    for arm in maker.blocks:
        inside = dict(zip(maker.targets, arm.results[-len(maker.targets) :], strict=True))
        copy = copied(reader, inside)
        if is_fixed_as(copy.args[0], None):
            arm.results += [NONE] * len(copy.targets)  # this arm fails
        else:
            arm.statements.append(copy)
            arm.results += copy.targets
    maker.targets += reader.targets
