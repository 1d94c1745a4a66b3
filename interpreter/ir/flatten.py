"""Turn a query into a block of the flat form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..dsl.check.program import Query
from ..dsl.core.nodes import Site
from ..dsl.core.types import Type
from ..dsl.source.limits import Limits
from ..runtime.library import Library
from ..runtime.run import Run
from .builder import Builder, TooBig
from .codegen import compile_block
from .graph import Block, Fixed, prune
from .rewrites import apply
from .shapes import Record, Value
from .specialise import Mask, Specialiser, varied, widened

_EFFORT_FOR_PLAY = 20_000

# The arguments of a query, and the values of the ruleset's constants.
Case = tuple[Sequence[Any], Library]


class DieByDie(Builder):
    """For code that really rolls: a few plain dice are each a statement, and make no list."""

    most_dice = 12
    lists_positions = True

    def rewritten(self, name: str, args: Sequence[Value], site: Site | None) -> Value | None:
        if name == "roll" and len(known := [a.value for a in args if type(a) is Fixed]) == 3:
            count, kind, modifiers = known
            is_plain = not (modifiers or kind.words) and kind.sides <= self.run.limits.sides
            if is_plain and 0 < count <= self.most_dice:
                return Record([self.emit("die", args[1:2], site) for _ in range(count)])
        return None


class ForSimulation(DieByDie):
    largest_unrolled = 1000


def compile_for_play(
    query: Query, types: Sequence[Type | None], library: Library, limits: Limits
) -> Callable[..., Any] | None:
    """A function of a run and any inputs, or None if the query is better walked."""
    builder = DieByDie(Run(limits), _EFFORT_FOR_PLAY)
    constants = {name: Fixed(value) for name, value in library.constants.items()}
    specialiser, block = Specialiser(builder, library.functions, constants), builder.arm.block
    block.params = [builder.temp() for _ in types]
    try:
        args = list(map(specialiser.split, block.params, types))
        block.results = [builder.atom(specialiser.call(query.body, args))]
        prune(block, keep_dice=True)
        if 2 * block.cost > limits.work:
            return None  # near its budget, only the walker's exact charges will do
        return compile_block(block, records=True, packs=False)
    except (TooBig, RecursionError):
        return None


def flatten_question(
    query: Query, cases: Sequence[Case], builder: Builder
) -> tuple[Block, list[tuple[Any, ...]]]:
    """A block that gives (given, value), and its arguments for each case: the parts that differ."""
    library, count = cases[0][1], len(cases[0][0])
    rows = [(*args, *own.constants.values()) for args, own in cases]
    block = builder.arm.block
    known, differing = [], []
    for column in zip(*rows, strict=True):
        first, *others = map(Fixed, {id(value): value for value in column}.values())
        mask: Mask = False
        for other in others:
            mask = widened(mask, first, other)
        known.append(varied(first, mask, block.params, builder.temp))
        differing += _parts(column, mask)
    constants = dict(zip(library.constants, known[count:], strict=True))
    answer = Specialiser(builder, library.functions, constants).call(query.body, known[:count])
    block.results = [builder.atom(apply(builder, "item", [answer, Fixed(i)])) for i in (0, 1)]
    prune(block, keep_dice=False)
    return block, list(zip(*differing, strict=True)) or [()] * len(cases)


def _parts(values: Sequence[Any], mask: Mask) -> list[Sequence[Any]]:
    """For each part that varies, what it is in each of the values."""
    if not isinstance(mask, list):
        return [values] if mask else []
    items = zip(*values, strict=True)
    return [part for item, inner in zip(items, mask, strict=True) for part in _parts(item, inner)]
