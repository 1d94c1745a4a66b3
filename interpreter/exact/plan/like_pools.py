"""Join pools that a rule does not tell apart, as the sweep's work multiplies with each pool.

In `max(count(a, f) + count(b, f) for f in 1..6)`, a die counts the same in `a` and in `b`. So `a`
takes the dice of both, and the totals of `b` are 0.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, needed, users

from .editing import added, joined
from .forms import form_of
from .orders import totals_of
from .origins import is_origin
from .shuffles import Uses, is_order_unread
from .streams import in_order

_MANY_TOTALS, _MOST_JOINED = 4, 60
_SIGNS = {"add": (1, 1), "sub": (1, -1), "neg": (-1,), "same": (1,)}
_KEEP_DICE = ("sort", "same", "sized")


def with_like_pools_joined(block: Block) -> list[Statement]:
    rolls = [one for one in block.statements if one.op == "roll"]
    if not 1 < len(rolls) <= _MOST_JOINED:
        return block.statements
    uses = users(block)
    alike = defaultdict[Hashable, list[tuple[Statement, list[Statement]]]](list)
    rolled: set[Temp] = set()
    for one in block.statements:
        rolled.update(one.targets if one.random or not rolled.isdisjoint(one.reads) else ())
    for roll in rolls:
        readers = totals_of(roll, uses) or []
        # A pool that hangs on other dice may hang on those that it would join.
        needs = [*roll.reads, *(read for one in readers for read in one.reads[1:])]
        is_tame = rolled.isdisjoint(needs) and not any(one.random or one.fails for one in readers)
        if (
            is_tame
            and not roll.fails
            and sum(one.op in ("sum", "size") for one in readers) >= _MANY_TOTALS
        ):
            alike[_part_played(roll, readers, block.statements, uses)].append((roll, readers))
    instead: dict[Statement, list[Statement]] = {}
    for (first, _), *others in (group for group in alike.values() if group[1:]):
        dice = added(own := list[Statement](), "roll", *first.args)
        own[0].site, dice.length = first.site, first.targets[0].length
        joined(own, "concat", [dice, *(roll.targets[0] for roll, _ in others)], first.targets[0])
        instead[first] = own
        for one in (one for _, readers in others for one in readers if one.op in ("sum", "size")):
            instead[one] = [Statement("same", [Fixed(0)], one.targets)]
    found = [new for one in block.statements for new in instead.get(one, [one])]
    return needed(in_order(found), block.results) if instead else block.statements


def _part_played(
    roll: Statement, readers: list[Statement], statements: list[Statement], uses: Uses
) -> Hashable:
    """Equal for two pools if each sum that is read has the same totals of both, as often."""
    ways: dict[Atom, Hashable] = {roll.targets[0]: ()}
    shares: dict[Atom, Counter[Hashable]] = {}
    for one in readers:
        outer = [read for body in one.blocks for read in body.reads()]
        form = form_of(one, {read: at for at, read in enumerate(one.reads)})
        way = ways[one.args[0]] if one.op in _KEEP_DICE else (ways[one.args[0]], form, *outer)
        ways.update((target, (way, at)) for at, target in enumerate(one.targets))
        if one.op in ("sum", "size"):
            shares[one.targets[0]] = Counter([way])
    part = Counter[Hashable]()
    for one in statements:
        if factors := _factors(one, uses):
            total = Counter[Hashable]()
            for arg, factor in zip(one.args, factors, strict=True):
                total.update({way: factor * n for way, n in shares.get(arg, {}).items()})
            shares.update(dict.fromkeys(one.targets * bool(total), total))
    for value, share in shares.items():
        if not all(_factors(use, uses) for use in uses[value]):
            part.update({(value, way): n for way, n in share.items()})
    return frozenset(part.items())


def _factors(one: Statement, uses: Uses) -> tuple[int, ...]:
    """If it only adds its arguments up, how many times it takes each. A list stands for its sum."""
    if one.op == "mul" and len(one.reads) == 1:
        factor = next((arg.value for arg in one.args if type(arg) is Fixed), None)
        return (factor, factor) if type(factor) is int else ()
    if one.op in ("tuple", "sized") and one.targets and _is_only_summed(one.targets[0], uses):
        return (1,) * len(one.args)
    return (1,) if one.op == "sum" else _SIGNS.get(one.op, ())


def _is_only_summed(items: Temp, uses: Uses) -> bool:
    return all(
        use.op == "sum" or (use.op in ("same", "sized") and _is_only_summed(use.targets[0], uses))
        for use in uses[items]
    )


def regrouped(block: Block) -> list[Statement]:
    """In `a + b + c`, the pools that nothing else reads go first, where they make one list."""
    if not 1 < sum(one.op == "concat" for one in block.statements) <= _MOST_JOINED:
        return block.statements
    uses, found = users(block), list[Statement]()
    makers: dict[Atom, Statement] = {t: one for one in block.statements for t in one.targets}

    def parts(items: Atom) -> list[Atom]:
        one = makers.get(items)
        if one and len(uses[items]) == 1 and one.op in ("concat", *_KEEP_DICE):
            return [part for arg in one.args for part in parts(arg)]
        return [items]

    def is_shared(items: Atom) -> bool:
        if not (one := makers.get(items)) or len(uses[items]) > 1:
            return True
        return not is_origin(one) and (
            one.op not in ("each", *_KEEP_DICE) or is_shared(one.args[0])
        )

    for one in block.statements:
        own = [part for arg in one.args for part in parts(arg)] if one.op == "concat" else []
        order = sorted(own, key=is_shared)
        is_gain = order != own and not is_shared(order[1])
        if is_gain and is_order_unread(one.targets, uses):
            joined(found, "concat", order, one.targets[0])
        else:
            found.append(one)
    return needed(found, block.results)
