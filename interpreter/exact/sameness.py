"""Tell that two cases have the same odds without counting either: their flat forms are equal."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import Any

from ..dsl.check.program import Query
from ..ir.flatten import Case
from ..ir.graph import Atom, Block, Fixed
from ..runtime.meter import Meter
from .answers import within_limits
from .plan.flattening import flatten_for_odds


def twins(query: Query, cases: Sequence[Case], meter: Meter) -> list[int]:
    """For each case, the first that differs from it only in what the question cannot read."""
    with within_limits(query, meter):
        block, rows = flatten_for_odds(query, cases, meter)
    read = set(Block((), block.statements, block.results).reads())
    is_read = [param in read for param in block.params]
    first: dict[Hashable, int] = {}
    return [first.setdefault((*compress(row, is_read),), at) for at, row in enumerate(rows)]


def fingerprint(query: Query, case: Case, meter: Meter) -> Hashable:
    with within_limits(query, meter):
        return form_of(flatten_for_odds(query, [case], meter)[0])


def form_of(block: Block) -> Hashable:
    numbers: dict[Atom, int] = {}

    def atom(one: Atom) -> Any:
        if isinstance(one, Fixed):
            return type(one.value), one.value
        return numbers.setdefault(one, len(numbers))

    def form(inner: Block) -> Hashable:
        statements = (
            (
                one.op,
                *(tuple(map(atom, atoms)) for atoms in (one.args, one.targets)),
                *((*map(atom, arm.params), form(arm)) for arm in one.blocks),
            )
            for one in inner.statements
        )
        return *statements, tuple(map(atom, inner.results))

    return form(block)
