"""Narrow a list of sets that is read by place: to its best few, or else to their sizes."""

from __future__ import annotations

from math import inf

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, everything_in, temps
from houserule.ir.shapes import TRUE, made_by
from houserule.runtime.primitives.table import TEST

from .editing import added

_MOST_SETS = 3


def with_few_sets(block: Block) -> list[Statement]:
    found: list[Statement] = []
    for one in block.statements:
        is_suited = one.op == "sets" and reads_later_faces(block, one.targets[0])
        if is_suited and (depth := _depth(block, one.targets[0])) <= _MOST_SETS:
            every = added(found, "sets", *one.args)
            found[-1].site = one.site
            one = Statement("keep", [every, Fixed("highest"), Fixed(depth)], one.targets, one.site)
        elif one.op == "sets" and _are_many_sizes_picked(block, one.targets[0]):
            every = added(found, "sets", *one.args)
            body = Block([own := Temp()])
            size = added(body.statements, "item", own, Fixed(0))
            body.results = [TRUE, added(body.statements, "tuple", size)]
            one = Statement("each", [every], one.targets, one.site, [body])
        found.append(one)
    return found


def reads_later_faces(block: Block, sets: Temp) -> bool:
    """Whether more than its size is read from a set that is picked by place, after the first.
    If not, the sweep has fewer cases, since it forgets their faces."""
    statements = list(everything_in(block.statements))
    picks = [one for one in statements if one.op == "item" and one.args[0] is sets]
    later = {one.targets[0] for one in picks if _place(one) > 1}
    uses = [one for one in statements if not later.isdisjoint(one.args)]
    return any(one.op != "item" or _place(one) > 1 for one in uses)


def _are_many_sizes_picked(block: Block, sets: Temp) -> bool:
    """Whether several sets are picked by place, and nothing is read but sizes and their number."""
    statements = list(everything_in(block.statements))
    uses = [one for one in statements if sets in one.args]
    picked = {one.targets[0] for one in uses if one.op == "item"}
    fields = [one for one in statements if not picked.isdisjoint(one.args)]
    blocks = [block, *(inner for one in statements for inner in one.blocks)]
    return (
        len(picked) >= _MOST_SETS
        and all(one.op in ("item", "size") for one in uses)
        and all(one.op == "item" and _place(one) == 1 for one in fields)
        and all({sets, *picked}.isdisjoint(inner.results) for inner in blocks)
    )


def _place(item: Statement) -> float:
    number = made_by(item.args[1], "position")
    return _whole(number[0]) if number else 1 + _whole(item.args[1])


def _depth(block: Block, items: Temp) -> float:
    """How many of its first items settle all that is read from the list, or from its length."""
    statements = list(everything_in(block.statements))
    blocks = [block, *(inner for one in statements for inner in one.blocks)]

    def depth_of(value: Temp, is_length: bool) -> float:
        if any(value in inner.results for inner in blocks):
            return inf
        uses = [one for one in statements if value in one.args]
        return max((of_length(one) if is_length else of_list(one) for one in uses), default=0)

    def of_list(use: Statement) -> float:
        if use.op in ("size", "sized", "same"):
            return depth_of(use.targets[0], use.op == "size")
        return _place(use) if use.op == "item" else inf

    def of_length(use: Statement) -> float:
        if use.op == "position":
            return _whole(use.args[0]) or inf
        if use.op not in TEST or len(use.args) != 2 or len(temps(use.args)) > 1:
            return inf
        is_first = type(use.args[0]) is Temp
        is_reached = use.op in (("ge", "lt") if is_first else ("le", "gt"))
        return _whole(use.args[is_first]) + (not is_reached)

    return depth_of(items, False)


def _whole(number: Atom) -> float:
    is_known = type(number) is Fixed and type(number.value) is int and number.value >= 0
    return number.value if is_known else inf  # type: ignore[union-attr]
