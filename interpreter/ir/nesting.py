"""Move work into the one arm that needs it, so that only the trials which take that arm do it.

A list of foes that is made for each fighter, and read under `when hp > 0 and count(foes) > 0`, is
then made only for those who stand.
"""

from __future__ import annotations

from collections import defaultdict

from .graph import Atom, Block, Statement, Temp, temps, users
from .shapes import is_fixed_as


def nest(block: Block) -> None:
    _thread(block)
    _sink(block)
    for one in block.statements:
        for inner in one.blocks:
            nest(inner)
        one.survey()


def _thread(block: Block) -> None:
    """`when a and b` becomes `when a`, with `when b` inside it."""
    readers, kept = users(block), list[Statement]()
    for one in block.statements:
        while kept and _is_gate(test := kept[-1], one) and len(readers[test.targets[0]]) == 1:
            skipped, arm = one.blocks[0], test.blocks[1]
            targets = [Temp() for _ in one.targets]
            arm.statements.append(Statement("branch", arm.results, targets, one.site, one.blocks))
            arm.results = [*targets]
            arms = [Block((), (), skipped.results), arm]
            one = Statement("branch", kept.pop().args, one.targets, one.site, arms)
        kept.append(one)
    block.statements = kept


def _is_gate(test: Statement, one: Statement) -> bool:
    """Whether the test is an `and` that only lets trials into the second arm of the other."""
    if not all(branch.op == "branch" and len(branch.blocks) == 2 for branch in (test, one)):
        return False
    if one.args != test.targets or test.blocks[0].statements or one.blocks[0].statements:
        return False
    return one.random and is_fixed_as(test.blocks[0].results[0], False)


def _sink(block: Block) -> None:
    # The arms that read each value, with the block itself for any other use.
    homes: defaultdict[Atom, set[Block]] = defaultdict(set)
    for result in temps(block.results):
        homes[result].add(block)
    kept = []
    for one in reversed(block.statements):
        wanted = {home for target in one.targets for home in homes[target]}
        is_free = not (one.random or one.fails)
        home = wanted.pop() if is_free and len(wanted) == 1 else block
        if home is block:
            kept.append(one)
        else:
            home.statements.insert(0, one)
        is_open = home is block and one.op == "branch" and one.random
        for read in temps(one.args) if is_open else one.reads:
            homes[read].add(home)
        for arm in one.blocks if is_open else ():
            for read in arm.reads():
                homes[read].add(arm)
    block.statements = kept[::-1]
