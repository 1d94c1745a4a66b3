"""All that is read from some pools, as one statement, and whether `pools/` counts that quickly.

A *reader* reduces a list to one value, as `sum` and `highest` do. An *origin* is a statement that
rolls or draws. A *stream* is a list made from origins: it is never built, only described by what
each die becomes in it. Those values are the die's *features*, and are all that readers see.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from attrs import Factory, define

from houserule.dsl.syntax.dice_modifiers import EXPLODED
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, needed
from houserule.ir.shapes import NONE, TRUE, key_of
from houserule.runtime.primitives.table import TEST

from ..pools.pairing import asks_who_wins
from ..pools.readers import FoldPlan

_MOST_PLAIN, _FEW_DICE = 3, 20  # counts, with one more for few dice


@define(eq=False)
class Origin:
    """`body` takes one die, in `params`, to its features. It is counted after the origins that it
    `waits` for, and together with its `peers`, with which it shares a reader."""

    statement: Statement
    params: list[Temp]
    body: list[Statement] = Factory(list)
    waits: set[Origin] = Factory(set)
    peers: list[Origin] = Factory(lambda self: [self], takes_self=True)


# One origin's share of a list: (origin, whether a die is in the list, its value there).
Strand = tuple[Origin, Atom, Atom]


@define(eq=False)
class Stream:
    """A side is the strands of one list, and only pairs have two. `FoldPlan` explains `order` and
    `shape`. `mapper` takes each `item` of a shape, such as one set, to what the list holds."""

    sides: tuple[tuple[Strand, ...], ...]
    order: int = 0
    shape: str = ""
    windows: tuple[tuple[Atom, Atom], ...] = ()
    item: Temp = Factory(Temp)
    mapper: tuple[Statement, ...] = ()
    ranks: Stream | None = None  # the sorted stream from which this one was mapped
    strand: tuple[Atom, Atom] | None = None  # the mapper's results: (is it kept, its value)

    @property
    def sources(self) -> list[Origin]:
        return [strand[0] for side in self.sides for strand in side]


class Fused(Statement):
    """All the readers of some origins, as one random statement."""

    __slots__ = ("readers", "sources")

    def __init__(
        self, sources: list[Origin], readers: list[tuple[Stream, str, Atom, Temp]]
    ) -> None:
        sides = list(dict.fromkeys(side for stream, *_ in readers for side in stream.sides))
        self.sources = [(source.statement, _features(source, sides)) for source in sources]
        self.readers = [
            FoldPlan(
                tuple(map(sides.index, stream.sides)),
                stream.shape,
                stream.order,
                stream.windows,
                stream.strand
                and Block([stream.item], needed(stream.mapper, stream.strand), stream.strand),
                reducer,
                default,
            )
            for stream, reducer, default, _ in readers
        ]
        args = [read for first, block in self.sources for read in (*first.args, *block.reads())]
        args += [read for reader in self.readers for read in reader.reads()]
        site = next((source.statement.site for source in sources if source.statement.site), None)
        super().__init__("pool", args, [target for *_, target in readers], site)
        self.fails = any(one.fails for _, block in self.sources for one in block.statements)

    @property
    def counts(self) -> int | None:
        """How many counts its readers are worth, unless one of them needs the rolls listed. One
        that sees faces, and not only tests, has about as many values as two counts."""
        windows = [one for one in self.readers if one.shape == "window"]
        is_filtered = any(one.op == "pick" for _, die in self.sources for one in die.statements)
        is_listed = len({one.sides for one in windows}) > 1 or (is_filtered and len(windows) > 1)
        for one in self.readers:
            is_listed |= one.shape not in ("", "window") or one.reducer == "collect"
        wide = {side for _, die in self.sources for side in _wide_sides(die)}
        return None if is_listed else sum(1 + (one.sides[0] in wide) for one in self.readers)

    @property
    def is_plain(self) -> bool:
        """Whether the readers are of a family that `pools.joint` counts quickly."""
        shapes, rolls = {one.shape for one in self.readers}, [roll for roll, _ in self.sources]
        if all(roll.op == "roll" for roll in rolls):
            is_best_set = [(one.shape, one.reducer) for one in self.readers] == [("sets", "top")]
            is_one_side = len({one.sides for one in self.readers}) == 1
            if shapes == {"sets"} and any(one.windows for one in self.readers):
                modifiers = rolls[0].args[2]
                is_bare = isinstance(modifiers, Fixed) and not modifiers.value
                is_best_set = is_bare and all(one.windows for one in self.readers)
            if len(rolls) == 1 and is_one_side and (is_best_set or shapes == {"runs"}):
                return not _adds_dice(rolls[0], shapes == {"runs"})
            if len(rolls) == 2 and is_one_side and shapes == {"pairs"}:
                kept = {(r.order, *map(key_of, chain(*r.windows))) for r in self.readers}
                if len(kept) > 1 or any(map(_adds_dice, rolls)):
                    return False
                are_bare = not any(die.statements for _, die in self.sources)
                return are_bare and all(asks_who_wins(one.mapper) for one in self.readers)
        dice = sum(items.length or _FEW_DICE for roll in rolls for items in roll.targets[:1])
        if (counts := self.counts) is None or len(self.readers) == 1:
            return counts is not None
        if "window" in shapes and dice >= _FEW_DICE // 2:
            return False
        return len(self.readers) == 2 or counts <= _MOST_PLAIN + (dice < _FEW_DICE)


def _wide_sides(die: Block) -> list[int]:
    """The features in which more is left of a face than the answers to tests."""
    wide: set[Atom] = set(die.params)

    def follow(block: Block) -> list[bool]:
        for one in block.statements:
            if one.op == "branch":
                columns = zip(*map(follow, one.blocks), strict=True)
                wide.update(t for t, own in zip(one.targets, columns, strict=True) if any(own))
            elif one.op not in TEST and not wide.isdisjoint(one.reads):
                wide.update(one.targets)
        return [result in wide for result in block.results]

    return [side for side, is_wide in enumerate(follow(die)) if is_wide]


def _adds_dice(roll: Statement, is_once: bool = False) -> bool:
    """Runs of dice that explode without end are exact only where they are listed."""
    modifiers = roll.args[2].value if isinstance(roll.args[2], Fixed) else ()
    return any(one.does.again == EXPLODED and one.does.once >= is_once for one in modifiers)


def _features(source: Origin, sides: Sequence[tuple[Strand, ...]]) -> Block:
    """From one die to what it is in each side: None where it is not there."""
    body, features = list(source.body), []
    for side in sides:
        present, value = next(((p, v) for own, p, v in side if own is source), (TRUE, NONE))
        if present is not TRUE:
            body.append(Statement("pick", [present, NONE, value], [value := Temp()]))
        features.append(value)
    return Block(source.params, needed(body, features), features)
