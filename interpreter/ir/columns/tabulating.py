"""Run many statements as one look-up, when what they read takes few values.

A creature's armor may take fifty statements, but follows from who it is and what ails it. Such a
`stretch` is run as plain Python once for each distinct row. What a value's range will be is not
known beforehand, so stretches are found as they are first run, and cut again when they outgrow it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from math import prod
from typing import Any

from ...runtime.primitives.table import ARRAY_FORMS, CHECKS_RANGE, GUARDED
from ..graph import LOOPS, Atom, Block, Fixed, Statement, Temp, everything_in, temps
from ..shapes import key_of
from .distinct import spans_of
from .kinds import Coded, Column, Patched, Slots

# Each is made once, so that it is compiled once.
Stretches = dict[tuple[tuple[Statement, ...], tuple[Temp, ...]], Statement]

STRETCH = "stretch"
MOST_ROWS = 1 << 14  # that the values which a new stretch reads could make
_LEAST_WORTH = 10
_QUICK = {*ARRAY_FORMS, *CHECKS_RANGE, "branch", "tuple", "same", "after", "pick", "missing"}


def _worth(statements: Sequence[Statement]) -> int:
    """About how much slower than arithmetic they are as columns."""
    return sum(
        _LEAST_WORTH
        if one.op in (*LOOPS, "each")
        else 2 * (one.op not in _QUICK) + max(0, len(one.blocks) - 2)
        for one in everything_in(statements)
    )


def _is_read_of_many(statement: Statement) -> bool:
    return statement.op == "pick" and len(statement.args) > 3 and len(statement.reads) > 1


def _stretch(group: Sequence[Statement], made: Sequence[Temp]) -> Statement:
    site = next((one.site for one in group if one.site), None)
    return Statement(STRETCH, (), made, site, [Block((), group, made)])


def _joined(
    groups: Sequence[tuple[bool, list[Statement]]], results: Sequence[Atom], known: Stretches
) -> Block:
    """A block of the groups, with a stretch for each marked one that is worth it."""
    wanted, statements = set(temps(results)), list[Statement]()
    for is_marked, group in reversed(groups):
        if is_marked and _worth(group) >= _LEAST_WORTH:
            made = [target for one in group for target in one.targets if target in wanted]
            key = tuple(group), tuple(made)
            group = [known.get(key) or known.setdefault(key, _stretch(*key))]
        statements += reversed(group)
        wanted.update(read for one in group for read in one.reads)
    return Block((), reversed(statements), results)


def with_stretches(block: Block) -> list[Statement]:
    """The block's statements, with a stretch for all that lies between one roll and the next."""
    runs = groupby(block.statements, lambda one: not one.random)
    return _joined([(is_pure, list(run)) for is_pure, run in runs], block.results, {}).statements


def cut(
    block: Block,
    values: Mapping[Atom, Column],
    most: int,
    run: Callable[[Statement], None],
    known: Stretches,
) -> Block:
    """The block of a stretch as shorter ones, each with at most so many rows. To find the ranges
    of the values, it is `run` on the way."""
    groups = []
    for is_marked, group in _groups(block.statements, values, most):
        groups.append((is_marked, group))
        for one in group:
            run(one)
    return _joined(groups, block.results, known)


def _groups(
    statements: Sequence[Statement], values: Mapping[Atom, Column], most: int
) -> Iterator[tuple[bool, list[Statement]]]:
    group: list[Statement] = []
    made: set[Temp] = set()
    spans: dict[Any, int] = {}

    def widened(one: Statement) -> dict[Any, int] | None:
        """The spans with the statement in the group, if it belongs there."""
        reads = [read for read in one.reads if read not in made]
        wider = spans | spans_of(values[read] for read in reads)
        # What is the same in every lane so far will hardly stay so.
        wider |= {read: 2 for read in reads if type(values[read]) is Fixed}
        is_quick = len(one.reads) > 1 if one.op == "pick" else not _worth([one])
        is_few = prod(wider.values()) <= most
        return wider if is_few and not (is_quick and len(wider) > len(spans)) else None

    def pays() -> bool:
        """Short work on lists of plain numbers is quicker as columns than finding its rows."""
        reads = [values[read] for read in Block((), group).reads()]
        is_plain = not any(type(read) in (Coded, Patched) for read in reads)
        is_listed = any(isinstance(read, Slots) for read in reads)
        return not (is_plain and is_listed and _worth(group) < 6 * _LEAST_WORTH)

    for one in statements:
        if (wider := widened(one)) is None and group:
            is_free = not (one.blocks or one.fails or one.op in GUARDED) and one.op in _QUICK
            if not (is_free and made.isdisjoint(one.reads)):
                yield pays(), group
                group, made, spans = [], set(), {}
                wider = widened(one)
        if wider is None:
            yield False, [one]
        else:
            group.append(one)
            made.update(one.targets)
            spans = wider
    yield pays(), group


def share_picks(block: Block) -> None:
    """Pick each value from many only once, and outside any statement that might be looked up."""
    _share(block, {}, set(), {}, None)


def _share(
    block: Block,
    known: dict[Any, Temp],
    sure: set[Any],
    renamed: dict[Atom, Atom],
    outside: tuple[list[Statement], dict[Any, Temp], set[Any], set[Temp]] | None,
) -> None:
    """`sure` are the selectors that are known to be in range. `outside` is where picks move to:
    its statements, what is known and sure there, and the values that it cannot see."""
    known, sure, kept = dict(known), set(sure), list[Statement]()
    unseen = outside[3] if outside else set()
    unseen.update(block.params)
    for one in block.statements:
        one.args = [renamed.get(arg, arg) for arg in one.args]
        for inner in one.blocks:
            _share(
                inner,
                known,
                sure,
                renamed,
                outside or (None if one.random else (kept, known, sure, set())),
            )
        one.survey()
        if one.op == "tuple" or _is_read_of_many(one):
            key, choice = (one.op, *map(key_of, one.args)), (one.args[0], len(one.args))
            if earlier := known.get(key) or (outside and outside[1].get(key)):
                renamed[one.targets[0]] = earlier
                continue
            known[key] = one.targets[0]
            if outside and unseen.isdisjoint(one.reads):
                if one.op == "pick" and choice in outside[2]:
                    outside[0].append(one)
                    outside[1][key] = one.targets[0]
                    continue
        if one.op == "pick":
            sure.add((one.args[0], len(one.args)))
        unseen.update(one.targets)
        kept.append(one)
    block.statements = kept
    block.results = [renamed.get(result, result) for result in block.results]
