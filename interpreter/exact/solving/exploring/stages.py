"""Cut a flat block into a list of stages, with jumps in place of its branches and loops.

A *situation* is a stage at which dice are rolled, a choice is made or a round starts, with the
values that are still *live* there. To keep situations few, whatever needs no dice is worked out as
early as it can be, and each roll is reduced to what is read of it. Nothing passes a choice.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from attrs import Factory, define

from houserule.dsl.core.nodes import Site
from houserule.exact.plan.pool_rewrites import POOL_MAKERS
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, temps, users

from ..in_order import holds, with_values
from ..tallies import Tally
from .in_bulk import is_removal, is_sieve

_FEW_READS = 2  # a branch that reads more has too many cases to be tabulated whole
_SIEVE = "sieve"


@define(eq=False)
class Stage:
    """What it is, by `kind`:

    - `work` and `roll`: its `statements` make its `targets` from its `args`, without or with dice.
    - `decide`: its statement's options and seat are its `args`, and the position is its target.
    - `round`: the start of one. Its argument, if it has one, was earned on the way there.
    - `move`: its `args` become its `targets`.
    - `select`: its first argument picks which run of the other `args` becomes its `targets`.
    - `split`: its argument picks one of the stages that are `next`.
    - `end`: its `args` are the answer.
    """

    kind: str
    args: Sequence[Atom] = ()
    targets: Sequence[Temp] = ()
    statements: list[Statement] = Factory(list)
    next: list[Stage] = Factory(list)
    live: list[Temp] = Factory(list)  # what it, or anything after it, reads
    implied: set[Temp] = Factory(set)  # those of them that follow from the others

    @cached_property
    def site(self) -> Site | None:
        return next((one.site for one in self.statements if one.site), None)

    @cached_property
    def block(self) -> Block:
        return Block(temps(self.args), self.statements, self.targets)


def stages_of(block: Block, tallies: Mapping[Temp, Tally], opened: Collection[str]) -> list[Stage]:
    """Whatever holds one of the `opened` operations is gone through stage by stage."""
    cutter = _Cutter(tallies, opened)
    cutter.block(block)
    cutter.add(Stage("end", block.results))
    stages, has_grown = cutter.stages, True
    while has_grown:
        has_grown = False
        for stage in reversed(stages):
            later = dict.fromkeys(temp for after in stage.next for temp in after.live)
            if stage.kind in ("work", "roll"):
                made = [target for one in stage.statements for target in one.targets]
                stage.targets = [temp for temp in made if temp in later]
            kept = [temp for temp in later if temp not in stage.targets]
            live = list(dict.fromkeys([*kept, *temps(stage.args)]))
            has_grown |= len(live) > len(stage.live)
            stage.live = live
    worked = [one for stage in stages if stage.kind == "work" for one in stage.statements]
    for stage in (one for one in stages if one.kind in ("roll", "decide")):
        known = set(stage.live)
        for one in worked:
            if known.issuperset(one.reads):
                known.update(one.targets)
                stage.implied.update(one.targets)
    return stages


class _Cutter:
    def __init__(self, tallies: Mapping[Temp, Tally], opened: Collection[str]) -> None:
        self.tallies, self.opened = tallies, opened
        self.stages = [Stage("move")]
        self.loose = self.stages[:]  # those that lead to whichever is added next

    def add(self, stage: Stage) -> Stage:
        for before in self.loose:
            before.next.append(stage)
        self.stages.append(stage)
        self.loose = [stage]
        return stage

    def block(self, block: Block) -> None:
        stretch: list[Statement] = []
        for one in _with_sieves_whole(block):
            if not holds(one, self.opened):
                stretch.append(one)
                continue
            self.stretch(stretch)
            stretch = []
            if one.op == "decide":
                self.add(Stage("decide", one.args, one.targets, [one]))
            elif one.op == "branch":
                self.branch(one)
            else:
                self.loop(one)
        self.stretch(stretch)

    def stretch(self, left: list[Statement]) -> None:
        """Statements with no choice among them, which may therefore come in any order."""
        while left:
            unmade = {target for one in left for target in one.targets}
            ready = (one for one in left if not one.random and unmade.isdisjoint(one.reads))
            first = next(ready, left[0])
            group = _with_readers(first, left) if first.random else [first]
            if group == [first] and first.op == "branch" and _is_wide(first):
                self.branch(first)
            elif first.op == "pick" and _is_wide(first):
                self.add(Stage("select", first.args, first.targets))
            else:
                if not (first.op == _SIEVE or is_sieve([first]) or is_removal([first])):
                    group = _with_followers(group, left)
                reads = Block((), group).reads()
                self.add(Stage("roll" if first.random else "work", reads, (), _opened(group)))
            left = [one for one in left if one not in group]

    def branch(self, statement: Statement) -> None:
        if not any(arm.statements for arm in statement.blocks):
            results = [result for arm in statement.blocks for result in arm.results]
            self.add(Stage("select", statement.args + results, statement.targets))
            return
        split, ends = self.add(Stage("split", statement.args)), []
        for arm in statement.blocks:
            self.loose = [split]
            self.block(arm)
            ends.append(self.add(Stage("move", arm.results, statement.targets)))
        self.loose = ends

    def loop(self, statement: Statement) -> None:
        body, size = statement.blocks[0], len(statement.args)
        zeros: dict[Atom, Atom] = {one: Fixed(0) for one in body.params if one in self.tallies}
        body, earned = (with_values(body, zeros), [Temp()]) if zeros else (body, [])
        self.enter(body.params, statement.args, earned)
        start = self.add(Stage("round", earned, (), [statement]))
        self.block(body)
        split = self.add(Stage("split", body.results[:1]))
        self.enter(body.params, body.results[1 : 1 + size], earned).next.append(start)
        self.loose = [split]
        self.add(Stage("move", body.results[1 + size :], statement.targets))

    def enter(self, params: list[Temp], values: Sequence[Atom], earned: list[Temp]) -> Stage:
        """Give a round its state. Each tally is cashed in, and starts from 0."""
        state, sums = dict(zip(params, values, strict=True)), list[Statement]()

        def emit(op: str, *args: Atom) -> Atom:
            sums.append(Statement(op, args, [Temp()]))
            return sums[-1].targets[0]

        for param in (one for one in params if one in self.tallies):
            share, slope = state.pop(param), self.tallies[param].slope
            share = share if slope == 1 else emit("mul", share, Fixed(slope))
            state[earned[0]] = emit("add", state[earned[0]], share) if earned[0] in state else share
        if sums:
            self.add(Stage("work", Block((), sums).reads(), (), sums))
        return self.add(Stage("move", list(state.values()), list(state)))


def _with_sieves_whole(block: Block) -> list[Statement]:
    """Choices that are listed only to be sifted become one statement with their sieve."""
    readers, sieves = users(block), dict[Statement, Statement | None]()
    for maker in (one for one in block.statements if one.op == "choices"):
        pair = [maker, *readers[maker.targets[0]]]
        if is_sieve(pair):
            each = pair[-1]
            whole = Statement(_SIEVE, (), each.targets, each.site, [Block((), pair)])
            sieves |= {maker: None, each: whole}
    return [kept for one in block.statements if (kept := sieves.get(one, one))]


def _opened(group: list[Statement]) -> list[Statement]:
    parts = (one.blocks[0].statements if one.op == _SIEVE else [one] for one in group)
    return [one for part in parts for one in part]


def _is_wide(branch: Statement) -> bool:
    return len(set(branch.reads)) > _FEW_READS


def _with_readers(roll: Statement, left: list[Statement]) -> list[Statement]:
    """A roll with all that reads its pool, and all that those need, so that it is never listed."""
    group = {roll}
    while True:
        size = len(group)
        pools = {
            target
            for one in group
            if one.op in (*POOL_MAKERS, "pairs", "sets", "runs", "sized")
            for target in one.targets
        }
        group.update(one for one in left if not pools.isdisjoint(one.reads))
        reads = {read for one in group for read in one.reads}
        group.update(one for one in left if not reads.isdisjoint(one.targets))
        if len(group) == size:
            return [one for one in left if one in group]


def _with_followers(group: list[Statement], left: list[Statement]) -> list[Statement]:
    """Add what reads nothing else. A roll takes only what follows from its own dice."""
    made = {target for one in group for target in one.targets}
    within, taken = made.union(Block((), group).reads()), set(group)
    rolls = any(one.random for one in group)
    for one in left:
        follows = not made.isdisjoint(one.reads) if rolls else not one.random
        if follows and one not in taken and within.issuperset(one.reads):
            if one.random:
                extra = _with_readers(one, [other for other in left if other not in taken])
                if not within.issuperset(Block((), extra).reads()):
                    continue
            for added in extra if one.random else [one]:
                taken.add(added)
                made.update(added.targets)
                within.update(added.targets)
    return [one for one in left if one in taken]
