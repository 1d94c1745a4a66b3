"""Let each die that is counted roll its own die of the next pool.

In `count((count(40d6, >= 3))d6, 6)`, each of the forty dice goes on alone, and comes to 0 or 1. So
a chain of pools, as for hits, wounds and saves, is one total of like dice.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from houserule.dsl.syntax.dice_modifiers import REROLLED
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, needed, users
from houserule.ir.shapes import TRUE, made_by

from ..sweep.truths import kinds_in
from .editing import added, copied
from .orders import totals_of
from .shuffles import Uses

FEWEST_DICE = 12  # Fewer are as quickly counted a pool at a time.
_MOST_PARTS = 8
_Makers = dict[Atom, Statement]


def unchained(block: Block) -> list[Statement]:
    statements = block.statements
    for roll in block.statements:
        if roll.op == "roll" and made_by(roll.args[0], "checked_count") and is_die_by_die(roll):
            statements = _die_by_die(Block((), statements, block.results), roll) or statements
    return statements


def is_die_by_die(roll: Statement) -> bool:
    _, kind, modifiers = roll.args
    if not (isinstance(kind, Fixed) and isinstance(modifiers, Fixed)):
        return False
    return all(one.does.again == REROLLED for one in modifiers.value)


def _die_by_die(block: Block, roll: Statement) -> list[Statement] | None:
    uses = users(block)
    makers: _Makers = {target: one for one in block.statements for target in one.targets}
    check, readers = makers.get(roll.args[0]), _readers(roll, uses)
    if not (check and readers and uses[roll.args[0]] == [roll]):
        return None
    counts = _counts(check.args[0], makers, uses)
    if not counts or len(counts) > _MOST_PARTS:
        return None
    instead: dict[Statement, list[Statement]] = {one: [] for one in (check, roll, *readers)}
    parts: list[dict[Temp, Atom]] = []
    for count in counts:
        found, items, flag = instead[roll], count.args[0], Temp()
        if count.op == "sum":
            items = added(found, "each", items, blocks=[Block([flag], (), [flag, flag])])
        body: list[Statement] = []
        face = added(body, "sum", added(body, "roll", Fixed(1), *roll.args[1:]))
        body[0].site = roll.site
        dice = added(found, "each", items, blocks=[Block([Temp()], body, [TRUE, face])])
        parts.append({roll.targets[0]: dice})
    for one in (one for one in block.statements if one in readers):
        found, target = instead[one], one.targets[0]
        if one.op in ("sort", "same"):
            for renamed in parts:
                renamed[target] = renamed[one.reads[0]]
            continue
        found += [copied(one, renamed) for renamed in parts]
        if one.op != "each":
            reduce(partial(added, found, "add"), [renamed[target] for renamed in parts])
            found[-1].targets = [target]
    statements = [new for one in block.statements for new in instead.get(one, [one])]
    return needed(statements, block.results)


def _readers(roll: Statement, uses: Uses) -> list[Statement]:
    found = totals_of(roll, uses) or []
    return [] if any(one.fails for one in found) else found


def _counts(total: Atom, makers: _Makers, uses: Uses) -> Sequence[Statement]:
    """The counts of dice that add up to it, if nothing else reads them."""
    if not (one := makers.get(total)) or len(uses[total]) > 1:
        return ()
    if one.op == "add":
        left, right = (_counts(arg, makers, uses) for arg in one.args)
        return left and right and [*left, *right]
    if one.op == "mul" and len(one.reads) == 1:
        times = next((arg.value for arg in one.args if isinstance(arg, Fixed)), 0)
        is_few = type(times) is int and 0 < times <= _MOST_PARTS
        return [*_counts(one.reads[0], makers, uses)] * times if is_few else ()
    is_count = one.op == "size" or (one.op == "sum" and kinds_in(one.args[0], set()) == {bool})
    return [one] * (is_count and _is_large_roll(one.args[0], makers, uses))


def _is_large_roll(items: Atom, makers: _Makers, uses: Uses) -> bool:
    """Whether they come from many dice, of which only totals are read."""
    if not (one := makers.get(items)):
        return False
    if one.op == "roll":
        is_large = isinstance(one.args[0], Fixed) and one.args[0].value >= FEWEST_DICE
        return is_large and is_die_by_die(one) and bool(_readers(one, uses))
    return one.op in ("sort", "each") and _is_large_roll(one.args[0], makers, uses)
