"""Find what is read from the sizes of a pool's sets, or from its counts once they are sorted.

The 92,378 rolls of 10d10 have 42 lists of sizes, and none is known before its last die. So each
pool is reduced to its list before it meets another pool, and is not swept along with it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from houserule.ir.graph import Atom, Statement, Temp, users
from houserule.ir.shapes import is_fixed_as, made_by
from houserule.runtime.primitives.table import TEST

from .shuffles import Uses

Sizes = dict[Temp, frozenset[Atom]]  # for a value, the lists whose sizes are all that it needs
_MANY_MEETINGS = 3


def read_from_sizes(statements: Sequence[Statement]) -> Sizes:
    found: Sizes = {}
    for one in statements:
        if one.random or not one.reads:
            continue
        if all(read in found for read in one.reads):
            roots = frozenset[Atom]().union(*(found[read] for read in one.reads))
        elif _takes_sizes(one) or (one.op in ("sort", "arrange") and _are_counts(one.args[0])):
            roots = frozenset(one.args[:1])
        else:
            continue
        found.update(dict.fromkeys(one.targets, roots))
    return found


def met_by_others(statements: Sequence[Statement], sizes: Sizes) -> list[Temp]:
    """The values that are set against the sizes of another pool, whole or in many places."""
    meetings = Counter[Temp]()
    for one in statements:
        if len(roots := {sizes.get(read) for read in one.reads}) > 1 and None not in roots:
            is_whole = one.op in ("pairs", "without") or one.op in TEST
            meetings.update(dict.fromkeys(one.reads, _MANY_MEETINGS if is_whole else 1))
    return [value for value, count in meetings.items() if count >= _MANY_MEETINGS]


def read_almost_whole(sizes: Sizes, uses: Uses) -> set[Temp]:
    """Sorted counts of which half or more are picked. One list is less to carry than its items."""
    picks = {items: sum(use.op == "item" for use in uses[items]) for items in sizes if items.length}
    return {
        items for items, n in picks.items() if n > _MANY_MEETINGS and 2 * n >= (items.length or 0)
    }


def _takes_sizes(each: Statement) -> bool:
    if each.op != "each" or not made_by(each.args[0], "sets", "runs"):
        return False
    body = each.blocks[0]
    return all(
        use.op == "item" and is_fixed_as(use.args[1], 0) for use in users(body)[body.params[0]]
    )


def _items_of(items: Atom) -> list[Atom]:
    """The values that stand in a list: each of them, or one for all."""
    if args := made_by(items, "same", "sized", "compress"):
        return _items_of(args[0])
    if isinstance(items, Temp) and items.maker and items.maker.op == "each":
        return items.maker.blocks[0].results[1:]
    return made_by(items, "tuple")


def _are_counts(items: Atom) -> bool:
    def is_count(total: Atom) -> bool:
        flags = [flag for summed in made_by(total, "sum") for flag in _items_of(summed)]
        return bool(made_by(total, "size")) or any(made_by(flag, *TEST) for flag in flags)

    return bool(counts := _items_of(items)) and all(map(is_count, counts))
