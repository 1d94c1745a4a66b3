"""The flat form of a rule that is compiled, and from which its odds are planned.

Each temporary is made once, by one statement. An operation is a primitive, or one of:

- `branch`: its argument picks a block, whose results become the targets.
- `each`: its block takes an item of each argument, and gives (keep, *items of the targets).
- `loop`: its block takes the state, at first the arguments, and gives (done, *state, *targets).
- `rounds`: a loop that may never end, which odds must solve even if it rolls no dice.
- `die`: one die of the kind given.
- `sample`: what its first argument, a function of the run, draws from a table of odds.
- `load`, `store`: read and change a place on a shelf. See `shelving`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from ..dsl.core.nodes import Site
from ..runtime.primitives.table import FAILS, PRIMITIVES, RANDOM

LOOPS = ("loop", "rounds")


class Fixed:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


class Temp:
    """`depth` is that of its block. `length` is known for some lists, and `parts` is the shape
    (see `shapes`) from which some values were put together."""

    __slots__ = ("depth", "length", "maker", "nullable", "parts")

    def __init__(self, depth: int = 0, length: int | None = None) -> None:
        self.depth, self.length = depth, length
        self.maker: Statement | None = None
        self.nullable = False
        self.parts: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy can be run, but does not know how it was made, which may be a very long story."""
        return Temp, (self.depth, self.length)


Atom: TypeAlias = Fixed | Temp


class Block:
    """`cost` is about the work that walking its own statements would be charged."""

    __slots__ = ("cost", "params", "results", "statements")

    def __init__(
        self,
        params: Iterable[Temp] = (),
        statements: Iterable[Statement] = (),
        results: Iterable[Atom] = (),
    ) -> None:
        self.params, self.statements, self.results = list(params), list(statements), list(results)
        self.cost = 0

    def reads(self) -> list[Temp]:
        """The temporaries from outside that it uses."""
        made = {*self.params, *(target for one in self.statements for target in one.targets)}
        used = [read for one in self.statements for read in one.reads] + temps(self.results)
        return [read for read in dict.fromkeys(used) if read not in made]


class Statement:
    """`reads` includes what its blocks read from outside."""

    __slots__ = ("args", "blocks", "fails", "op", "random", "reads", "site", "targets")

    def __init__(
        self,
        op: str,
        args: Iterable[Atom],
        targets: Iterable[Temp],
        site: Site | None = None,
        blocks: Sequence[Block] = (),
    ) -> None:
        self.op, self.args, self.targets = op, list(args), list(targets)
        self.site, self.blocks = site, blocks
        self.survey()

    def survey(self) -> None:
        """Work out `reads`, `random` and `fails` from its present parts."""
        self.reads = temps(self.args)
        if self.blocks:
            inner = [one for block in self.blocks for one in block.statements]
            self.reads += [read for block in self.blocks for read in block.reads()]
            self.random: bool = self.op == "rounds" or any(one.random for one in inner)
            self.fails: bool = self.op == "rounds" or any(one.fails for one in inner)
        elif self.op in PRIMITIVES:
            self.random, self.fails = self.op in RANDOM, self.op in FAILS
        else:
            self.random, self.fails = True, self.op == "store"  # so that it is never dropped


def temps(atoms: Iterable[Atom]) -> list[Temp]:
    return [atom for atom in atoms if type(atom) is Temp]


def everything_in(statements: Iterable[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        for block in statement.blocks:
            yield from everything_in(block.statements)


def needed(
    statements: Sequence[Statement], results: Iterable[Atom], spare: Container[Temp] = ()
) -> list[Statement]:
    """The statements that the results need or that can fail, left as they are. Those that make a
    `spare` value have their failures found elsewhere."""
    live, kept = set(temps(results)), []
    for statement in reversed(statements):
        is_check = statement.fails and not any(one in spare for one in statement.targets)
        if is_check or not live.isdisjoint(statement.targets):
            live.update(statement.reads)
            kept.append(statement)
    return kept[::-1]


def users(block: Block) -> defaultdict[Atom, list[Statement]]:
    """The statements that read each value. The block's results count as one more."""
    found: defaultdict[Atom, list[Statement]] = defaultdict(list)
    for statement in (*block.statements, Statement("tuple", block.results, ())):
        for read in statement.reads:
            found[read].append(statement)
    return found


def prune(block: Block, keep_dice: bool) -> None:
    """Drop what no result needs. What can fail stays, and so do dice if their order matters."""
    live = set(temps(block.results))
    kept = []
    for statement in reversed(block.statements):
        if (
            statement.fails
            or (keep_dice and statement.random)
            or not live.isdisjoint(statement.targets)
        ):
            if statement.blocks:
                _narrow(statement, [target in live for target in statement.targets], keep_dice)
            live.update(statement.reads)
            kept.append(statement)
    block.statements = kept[::-1]


def _where(items: Sequence[Any], wanted: Sequence[bool]) -> list[Any]:
    return [item for item, is_wanted in zip(items, wanted, strict=True) if is_wanted]


def _narrow(statement: Statement, wanted: list[bool], keep_dice: bool) -> None:
    statement.targets = _where(statement.targets, wanted)
    block = statement.blocks[0]
    if statement.op == "branch":
        for arm in statement.blocks:
            arm.results = _where(arm.results, wanted)
    elif statement.op == "each":
        block.results = _where(block.results, [True, *wanted])
    else:
        carried = _carried(block, wanted, keep_dice)
        block.results = _where(block.results, [True, *carried, *wanted])
        block.params, statement.args = (
            _where(block.params, carried),
            _where(statement.args, carried),
        )
    for inner in statement.blocks:
        prune(inner, keep_dice)
    if statement.op == "each":
        read = set(Block((), block.statements, block.results).reads())
        used = [param in read for param in block.params]
        used[0] |= not any(used)
        block.params, statement.args = _where(block.params, used), _where(statement.args, used)
    statement.survey()


def _carried(body: Block, wanted: list[bool], keep_dice: bool) -> list[bool]:
    """Which parts of a loop's state bear on its wanted targets, or on when it ends."""
    size = len(body.params)
    carried = [False] * size
    while True:
        live = set(temps(_where(body.results, [True, *carried, *wanted])))
        _mark(body.statements, live, keep_dice)
        found = [param in live for param in body.params]
        if found == carried:
            return carried
        carried = found


def _mark(statements: list[Statement], live: set[Temp], keep_dice: bool) -> None:
    """Add to `live` what it needs, without changing any statement."""
    for statement in reversed(statements):
        wanted = [target in live for target in statement.targets]
        if not (statement.fails or (keep_dice and statement.random) or any(wanted)):
            continue
        if statement.op != "branch":
            live.update(statement.reads)
            continue
        live.update(temps(statement.args))
        for arm in statement.blocks:
            live.update(temps(_where(arm.results, wanted)))
            _mark(arm.statements, live, keep_dice)
