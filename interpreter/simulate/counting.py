"""Ask the exact engine for the odds of some statements, within a budget of work.

The clock plays no part, so a seed always counts the same tables and gives the same answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import inf
from typing import Any

from attrs import evolve

from ..dsl.check.program import Query
from ..dsl.core import nodes as c
from ..dsl.core.types import TEXT
from ..dsl.source.errors import Cancelled, Error
from ..dsl.source.limits import Limits
from ..exact.answers import odds
from ..ir.graph import LOOPS, Atom, Fixed, Statement, Temp, everything_in
from ..runtime.library import NO_LIBRARY
from ..runtime.meter import WORK_A_SECOND, Meter

MOST_WORK = 2_000_000
SHARE = 500  # counting gets one in so many of the trials' work
_MOST_ROWS = 4_000
_WORK_A_STATEMENT = 200  # for planning, which the meter does not see

Table = list[tuple[tuple[Any, ...], Fraction]]


class _Allowance(Meter):
    """Runs out by work and never by the clock."""

    __slots__ = ()

    def __init__(self, limits: Limits, work: int) -> None:
        super().__init__(evolve(limits, rows=10 * _MOST_ROWS, megabytes=50))
        self.deadline, self.work = inf, work

    def now(self) -> float:
        return -self.work / WORK_A_SECOND

    def seconds_to_arrays(self) -> float:
        return inf

    def overspent(self) -> None:
        raise self.passed("work")


def is_countable(statement: Statement) -> bool:
    """Loops are not, as odds do not hold them to play's limits."""
    return all(
        one.op not in (*LOOPS, "decide") and (one.op != "each" or len(one.args) == 1)
        for one in everything_in([statement])
    )


def sure_dice(statement: Statement) -> int:
    count = statement.args[0] if statement.op == "roll" else None
    return int(count.value) if type(count) is Fixed else statement.op == "die"


def table_of(
    statements: Sequence[Statement],
    outputs: Sequence[Atom],
    limits: Limits,
    work: int,
    site: c.Site,
) -> tuple[Table | None, int]:
    """The odds of the outputs, and the work that was spent. There is no table if the statements
    can fail. If they have no end, it may leave out a tail of 1e-12."""
    planning = _WORK_A_STATEMENT * sum(1 for _ in everything_in(statements))
    if planning >= work:
        return None, 0
    meter, table = _Allowance(limits, work - planning), None
    body = c.op("tuple", c.TRUE, _core(statements, outputs, {}, site))
    # Text is held as it is, so with that type the rows come back untouched.
    query = Query(c.Body((), body, rolls=True), TEXT, site)
    try:
        found = next(odds(query, [((), NO_LIBRARY)], meter))
        table = list(found.items()) if len(found) <= _MOST_ROWS else None
    except Cancelled:
        raise
    except (Error, TypeError):  # a skipped step has no place in the order of rows
        pass
    return table, work - meter.work


def _core(
    statements: Sequence[Statement],
    results: Sequence[Atom],
    names: dict[Temp, c.Core],
    site: c.Site,
) -> c.Core:
    """The statements as core that gives a tuple, which odds can write out in their own way."""

    def read(atom: Atom) -> c.Core:
        return c.Const(atom.value) if isinstance(atom, Fixed) else names[atom]

    held = c.Bindings()
    for one in statements:
        args = list(map(read, one.args))
        made: list[c.Core]
        if one.op == "branch":
            arms = tuple(_core(arm.statements, arm.results, names, site) for arm in one.blocks)
            whole = held.name(c.Branch(args[0], arms))
            made = [c.item(whole, at) for at in range(len(one.targets))]
        elif one.op == "each":
            made = _lists(one, args[0], held, names, site)
        elif one.op in LOOPS:
            made = _loop(one, args, held, names, site)
        elif one.op == "die":
            made = [c.op("sum", c.op("roll", c.Const(1), *args, c.Const(()), site=site), site=site)]
        else:
            made = [c.op(one.op, *args, site=one.site)]
        names.update(zip(one.targets, map(held.name, made), strict=True))
    return held.around(c.op("tuple", *map(read, results)))


def _lists(
    each: Statement, source: c.Core, held: c.Bindings, names: dict[Temp, c.Core], site: c.Site
) -> list[c.Core]:
    (block,), item, turn, row = each.blocks, c.fresh(), c.fresh(), c.fresh()
    names[block.params[0]] = item
    body = _core(block.statements, block.results, names, site)
    keep = c.Let(((turn, body),), c.item(turn, 0))
    if len(each.targets) == 1:
        return [c.Each(item, source, keep, c.item(turn, 1), site, pooled=each.random)]
    rows = held.name(c.Each(item, source, keep, turn, site, pooled=each.random))
    return [c.Each(row, rows, None, c.item(row, at + 1), site) for at in range(len(each.targets))]


def _loop(
    loop: Statement,
    start: list[c.Core],
    held: c.Bindings,
    names: dict[Temp, c.Core],
    site: c.Site,
) -> list[c.Core]:
    (block,), state, turn, size = loop.blocks, c.fresh(), c.fresh(), len(start)
    names.update((param, c.item(state, at)) for at, param in enumerate(block.params))
    done, *rest = (c.item(turn, at) for at in range(len(block.results)))
    verdict = c.op("tuple", done, c.op("tuple", *rest[:size]), c.op("tuple", *rest[size:]))
    body = c.Let(((turn, _core(block.statements, block.results, names, site)),), verdict)
    outcome = held.name(c.Loop(state, c.op("tuple", *start), body, site, plays=True))
    return [c.item(outcome, at) for at in range(len(loop.targets))]
