"""Find the parts of a rule that read nothing but their own dice, and count each once.

A blow against a known armor is one: its d20, its tests and its damage dice become one draw from
the exact odds of the damage.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from math import prod
from typing import Any, NamedTuple

from ..dsl.core.nodes import Site
from ..dsl.source.limits import Limits
from ..ir.columns.lanes import FORMS
from ..ir.graph import Block, Fixed, Statement, Temp, everything_in, temps
from .counting import MOST_WORK, SHARE, Table, is_countable, sure_dice, table_of

_MOST_ROLLS = 10**9  # of the dice that are joined in one part
_SMALLEST_PART = 7
_POOLS = "roll", "draw", "sort", "arrange"
_SHARE_IF_SLOW = 20  # for a part of which some has no array form


class Part(NamedTuple):
    block: Block
    statements: list[Statement]
    outputs: list[Temp]


def _rolls(statement: Statement) -> int:
    """About how many ways its dice can fall. A pool is taken to be read for a total or the like."""
    if statement.op == "branch":
        ways = sum(prod(map(_rolls, arm.statements)) for arm in statement.blocks)
        return ways if statement.random else 1
    kinds = [arg.value for arg in statement.args if type(arg) is Fixed]
    if statement.op == "roll" and len(kinds) == 3 and kinds[2]:
        return 10**5  # it may have no end, and two such are slow to join
    return int(kinds[0].sides if statement.op == "die" else 100**statement.random)


def parts_of(block: Block) -> Iterator[Part]:
    groups: list[list[Statement]] = []
    group_of: dict[Temp, list[Statement]] = {}
    for one in block.statements:
        if is_countable(one) and all(read in group_of for read in one.reads):
            joined = {id(group_of[read]): group_of[read] for read in one.reads}
            group = [*(earlier for own in joined.values() for earlier in own), one]
            if len(joined) + one.random < 2 or prod(map(_rolls, group)) <= _MOST_ROLLS:
                groups = [*(other for other in groups if id(other) not in joined), group]
                group_of.update((target, group) for each in group for target in each.targets)
                continue
        for inner in one.blocks:
            yield from parts_of(inner)
    for group in groups:
        inside = set(group)
        wanted = {read for one in block.statements if one not in inside for read in one.reads}
        wanted.update(temps(block.results))
        outputs = [target for one in group for target in one.targets if target in wanted]
        size = sum(
            1 + 2 * (one.op == "die") + 6 * (one.op in ("roll", "draw"))
            for one in everything_in(group)
        )
        gives_pool = any(one.op in _POOLS and one.targets[0] in wanted for one in group)
        if outputs and size >= _SMALLEST_PART + len(outputs) and not gives_pool:
            yield Part(block, group, outputs)


def counted(block: Block, limits: Limits, work: int, site: Site) -> dict[int, Table]:
    """The odds of each part's outputs, by the part's number, if cheap beside the trials' `work`."""
    tables, left = {}, min(MOST_WORK, work // _SHARE_IF_SLOW)
    left_for_quick = work // SHARE
    for number, part in enumerate(parts_of(block)):
        inside = everything_in(part.statements)
        is_quick = all(one.blocks or one.random or one.op in FORMS for one in inside)
        if is_quick and set(part.statements) == set(block.statements):
            continue  # `whole` has tried it
        allowed = min(left, left_for_quick if is_quick else left)
        table, spent = table_of(part.statements, part.outputs, limits, allowed, site)
        if table:
            tables[number] = table
        left -= spent
        left_for_quick -= spent * is_quick
    return tables


def replace_parts(block: Block, draws: Mapping[int, Any]) -> None:
    """Put a `sample` statement, which gives a row of outputs, in place of each numbered part."""
    for number, (inner, statements, outputs) in enumerate(list(parts_of(block))):
        if number not in draws:
            continue
        row, inside = Temp(), set(statements)
        dice = sum(sure_dice(one) for one in statements)
        new = [Statement("sample", [Fixed(draws[number]), Fixed(dice)], [row])]
        new += [Statement("item", [row, Fixed(at)], [one]) for at, one in enumerate(outputs)]
        start = min(map(inner.statements.index, statements))
        inner.statements[start:] = new + [s for s in inner.statements[start:] if s not in inside]
