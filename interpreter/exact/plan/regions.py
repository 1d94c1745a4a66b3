"""Gather some pools, and all that is worked out from their dice, into one statement for the sweep.

A *region* starts as an origin and the statements that read its list. It takes in the pools that are
read along with it, whatever lies between its own statements, and what then follows from it alone.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from houserule.ir.graph import Block, Statement, Temp, everything_in, needed, users
from houserule.ir.shapes import made_by
from houserule.runtime.primitives.table import SCALAR, TEST

from ..chains.clock import deferred
from ..pools.sources import Source
from ..tables import Pass
from .best_sets import with_few_sets
from .chained_rolls import unchained
from .choice_fields import with_narrow_choices
from .fused import Fused
from .hands import dealt_as_hands
from .like_pools import regrouped, with_like_pools_joined
from .nested_pools import unnested
from .orders import sorted_before_choosing, totalled_apart, with_drops
from .origins import is_origin, sources_of
from .pair_fields import with_narrow_pairs
from .pure_branches import separated
from .rerolls import taken_apart
from .separate_rolls import pooled
from .set_sizes import met_by_others, read_almost_whole, read_from_sizes
from .shuffles import Uses
from .sizes import by_size
from .streams import fuse_plainly, in_order

_READERS = {"sum", "exact_sum", "size", "top", "bottom", "leading", "item", "contains", "find"}
_PLAIN = {"sort", "keep", "reverse", "each", "tuple", "sized", "concat", "sum", "top", "bottom"}
_MANY = 3
_TOTALS = ("sum", "size", "add", "sub", "branch")


class Region(Statement):
    """`whole` is its statements as they were, and `formula` those that roll nothing."""

    __slots__ = ("counts", "formula", "sources", "whole")

    def __init__(
        self,
        statements: list[Statement],
        outputs: list[Temp],
        sources: list[Source],
        pure: list[Statement],
    ) -> None:
        wanted = [*outputs, *filter(None, (source.length for source in sources))]
        self.whole = Block((), statements, outputs)
        self.formula = Block((), needed(pure, wanted), outputs)
        self.sources = sources
        self.counts: int | None = None
        site = next((one.site for one in statements if one.site), None)
        super().__init__("pool", self.whole.reads(), outputs, site)
        self.fails = any(one.fails for one in statements)

    def in_stages(self, are_totals_apart: bool) -> tuple[Region, list[Statement]] | None:
        """If some of its dice hang on others: a region for those others, and what that leaves."""
        early, later, made, late = list[Statement](), list[Statement](), set[Temp](), set[Temp]()
        if not (hanging := {source.roll.targets[0] for source in self.sources if source.length}):
            return None
        for one in (
            totalled_apart(self.whole, hanging) if are_totals_apart else self.whole.statements
        ):
            is_late = not late.isdisjoint(one.reads) or not hanging.isdisjoint(one.targets)
            is_late |= one.fails and any(other.fails for other in later)
            (later if is_late else early).append(one)
            (late if is_late else made).update(one.targets)
        passed = [one for one in Block((), later, self.whole.results).reads() if one in made]
        parts = sources_of(early, users(Block((), early, passed)))
        return (Region(early, passed, *parts), later) if parts else None


def fuse(context: Pass, block: Block) -> list[Statement]:
    """Pools that are read in more than a few plain ways go to the general sweep."""
    if not any(one.random for one in block.statements):
        return block.statements
    block = Block((), unnested(block), block.results)
    searches = sum(one.op == "sets" for one in block.statements)
    context.meter.spend(searches * len(block.statements))
    block.statements = with_like_pools_joined(block)
    block.statements = regrouped(block)
    block.statements = with_narrow_choices(block)
    block.statements = sorted_before_choosing(block)
    block.statements = with_drops(block)
    block.statements = with_few_sets(block)
    block.statements = unchained(block)
    block.statements = with_narrow_pairs(block)
    block.statements = dealt_as_hands(block)
    block.statements = list(deferred(pooled(block)))
    hard: dict[Statement, int | None] = {}
    while True:  # A region can make another pool hard, by giving and needing values at once.
        statements, unchanged = fuse_plainly(context, block), block.statements
        for origin, counts in _hard_origins(statements):
            if origin not in hard and origin in block.statements:
                hard[origin] = counts
                context.meter.spend(10 * len(block.statements))
                may_take_apart = counts is None or not context.is_first_plan
                if placed := gathered(block, {origin}, may_take_apart=may_take_apart):
                    block.statements = in_order(placed)
                elif not may_take_apart:
                    context.has_second_plan = True
        if block.statements is unchanged:
            break
    for region in statements:
        if isinstance(region, Region):
            own = [hard[one] for one in region.whole.statements if one in hard]
            region.counts = None if None in own else sum(filter(None, own))
    return statements


def _hard_origins(statements: list[Statement]) -> Iterator[tuple[Statement, int | None]]:
    for one in statements:
        if is_origin(one):
            yield one, None
        elif isinstance(one, Fused) and not one.is_plain:
            yield from ((origin, one.counts) for origin, _ in one.sources)


def gathered(
    block: Block, seeds: set[Statement], may_split: bool = True, may_take_apart: bool = True
) -> list[Statement] | None:
    """The block's statements, with a region around these, and not yet in order.

    None if other dice are rolled in the middle of it, or if it only lists some of its dice.
    """
    statements, uses, members = block.statements, users(block), set(seeds)
    makers = {target: one for one in statements for target in one.targets}
    places, lists = set(statements), set[Temp]()
    _find_lists(statements, lists)
    unfolded = [
        inner
        for one in statements
        for inner in (one.whole.statements if isinstance(one, Region) else [one])
    ]
    sizes = read_from_sizes(unfolded)
    lists.difference_update(met_by_others(unfolded, sizes))
    while True:
        unread = list(members)
        while unread:
            one = unread.pop()
            near = [makers[read] for read in one.reads if read in lists and read in makers]
            near += [use for target in one.targets if target in lists for use in uses[target]]
            unread += (new := places.intersection(near) - members)
            members |= new
        if not (between := _between(statements, members)):
            break
        members |= between
    met: dict[Statement, list[Statement]] = {
        one: one.whole.statements for one in members if isinstance(one, Region)
    }
    if met:
        opened = [inner for one in statements for inner in met.get(one, [one])]
        seeds = {one for one in seeds.union(*met.values()) if is_origin(one)}
        return gathered(Block((), opened, block.results), seeds)
    if may_split and any(one.random and one.op == "branch" for one in members):
        held = lists.intersection(target for one in members for target in one.targets)
        return gathered(Block((), separated(statements, held), block.results), seeds, False)
    _take_what_follows(statements, members, uses, read_almost_whole(sizes, uses))
    own = [one for one in statements if one in members]
    outputs = [t for one in own for t in one.targets if not members.issuperset(uses[t])]
    early = [output for output in outputs if output not in sizes]
    if len(early) >= _MANY and (partners := _partners(statements, members, early)):
        if together := gathered(block, seeds | partners):
            return together
    if not (parts := sources_of(own, uses)):
        for one in own if may_take_apart else ():
            apart = None if lists.isdisjoint(one.reads) else taken_apart(one, uses)
            if apart := apart or by_size(one, uses):
                opened = [new for old in statements for new in (apart if old is one else [old])]
                seeds = seeds - {one} | {new for new in apart if new.random}
                return gathered(Block((), opened, block.results), seeds, may_split)
        return None
    if not lists.isdisjoint(outputs) and _PLAIN.issuperset(one.op for one in parts[1]):
        return None
    region = Region(own, outputs, *parts)
    return [region if one is own[-1] else one for one in statements if one not in own[:-1]]


def _find_lists(statements: Iterable[Statement], lists: set[Temp]) -> None:
    """Add the lists that are made from dice."""
    for one in statements:
        if one.op == "branch":
            for arm in one.blocks:
                inner = set(lists)
                _find_lists([own for own in arm.statements if not own.random], inner)
                lists.update(t for t, r in zip(one.targets, arm.results, strict=True) if r in inner)
        elif is_origin(one) or (one.op not in _READERS and not lists.isdisjoint(one.reads)):
            if one.op not in SCALAR or one.op in ("pick", "after", "present"):
                lists.update(one.targets)


def _between(statements: Sequence[Statement], members: set[Statement]) -> set[Statement]:
    """The other statements that need some members, and that some members need."""
    following: set[Temp] = set()
    for one in statements:
        if one in members or not following.isdisjoint(one.reads):
            following.update(one.targets)
    found, wanted = set(), set[Temp]()
    for one in reversed(statements):
        if one in members or not wanted.isdisjoint(one.targets):
            wanted.update(one.reads)
            if one not in members and not following.isdisjoint(one.reads):
                found.add(one)
    return found


def _take_what_follows(
    statements: Sequence[Statement], members: set[Statement], uses: Uses, last: set[Temp]
) -> None:
    """What combines several of its values lets it forget them sooner. A function of one total is
    left outside, since the sweep carries a bare total at no cost, unless there are many.
    Nothing is taken that reads a `last` value."""
    made = {target: one for one in members for target in one.targets}
    given = {read for one in members for read in one.reads}
    rolled: set[Temp] = set()
    may_fail, taken = True, []
    for one in statements:
        is_ready = all(read in made or read in given or read not in rolled for read in one.reads)
        if one not in members and not made.keys().isdisjoint(one.reads):
            if is_ready and not one.random and last.isdisjoint(one.reads) and one.fails <= may_fail:
                taken.append(one)
                made.update(dict.fromkeys(one.targets, one))
            else:
                may_fail = may_fail and not one.fails
        if one.random or not rolled.isdisjoint(one.reads):
            rolled.update(one.targets)
    members.update(taken)

    def is_of_one_total(one: Statement) -> bool:
        own = {read for read in one.reads if read in made}
        if len(own) != 1:
            return False
        maker = made[own.pop()]
        return maker.op in _TOTALS or (maker in taken and is_of_one_total(maker))

    def is_last(one: Statement) -> bool:
        return one in members and all(members.isdisjoint(uses[target]) for target in one.targets)

    for one in reversed(taken):
        if one.op == "tuple" and is_last(one):
            members.remove(one)
    if sum(is_last(one) and is_of_one_total(one) for one in taken) < _MANY:
        for one in reversed(taken):
            if is_last(one) and (one.op == "tuple" or is_of_one_total(one)):
                members.remove(one)


def _partners(
    statements: Sequence[Statement], members: set[Statement], outputs: list[Temp]
) -> set[Statement]:
    """The pools that its many values are set against one by one, as in `a[n] > b[n]`, or as a
    list against another."""
    needs: dict[Temp, set[Any]] = {output: {output} for output in outputs}
    meetings: defaultdict[Statement, set[Temp]] = defaultdict(set)
    for one in statements:
        if one in members:
            continue
        found = set().union(*(needs.get(read, ()) for read in one.reads))
        ours = found.intersection(outputs)
        if one.random:
            is_pool = not ours and (is_origin(one) or isinstance(one, Region))
            found = {one} if is_pool else set()
        elif len(ours) < _MANY or _compares_lists(one):
            for partner in found - ours:
                meetings[partner] |= ours
        needs.update(dict.fromkeys(one.targets, found))
    return {partner for partner, met in meetings.items() if len(met) >= _MANY}


def _compares_lists(one: Statement) -> bool:
    return any(
        made_by(read, "tuple", "sized")
        for inner in everything_in([one])
        if inner.op in TEST or inner.op in ("larger", "smaller", "top", "bottom")
        for read in inner.reads
    )
