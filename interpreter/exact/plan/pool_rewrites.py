"""Turn a reading of a list into one that ignores its order, or takes it a part at a time.

Odds can count such a reading without listing the rolls. `6 in 10d6` becomes "the highest of
`die == 6` over the dice", which asks one thing of each die and has two outcomes.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeGuard

from houserule.dsl.core.dice import Kind
from houserule.dsl.core.nodes import Site
from houserule.ir import rewrites, shapes
from houserule.ir.builder import Builder, EachBody
from houserule.ir.graph import Fixed, Temp, everything_in
from houserule.ir.shapes import FALSE, TRUE, Cell, Columns, Switch, Value, in_parts, made_by
from houserule.runtime.primitives.table import MAKES_POOL, READS_POOL

from .deck_rewrites import dealt_from, is_hand, numbered
from .origins import dealt_before, is_drawn

POOL_MAKERS = {*MAKES_POOL, "each"}
ON_POOLS = POOL_MAKERS | READS_POOL
ANY_SIZE = Temp()  # of every die, in a question that reads no sizes
_ENDS = {"top": "highest", "bottom": "lowest"}
COMBINED_BY = {"sum": "add", "size": "add", "top": "larger", "bottom": "smaller"}


def is_pool(value: Value) -> bool:
    if isinstance(value, Switch):
        return any(map(is_pool, value.options))
    first = value.lists[0] if isinstance(value, Columns) else value
    return isinstance(first, Temp) and first.maker is not None and first.maker.op in POOL_MAKERS


def rewritten(b: Builder, name: str, args: Sequence[Value], site: Site | None) -> Value | None:
    def apply(name: str, *args: Value) -> Value:
        return rewrites.apply(b, name, args, site)

    items, *rest = args
    items = in_parts(items)
    halves, nested = made_by(items, "concat"), made_by(items, "flatten")
    if name == "faces":
        return each(b, items, lambda die: (TRUE, apply("face", die)), site) if nested else None
    if name == "flatten":
        return _singles(b, items, site)
    if name == "without":
        return _dropping(b, args, site) or dealt_from(b, args, site) or _by_faces(b, args, site)
    if name in ("top", "bottom") and _is_of_one_size(items) and shapes.length_of(items):
        best = apply(name, items.lists[0], Fixed(0))
        return shapes.filled(items.template, lambda _: best)
    if name == "item" and (forward := made_by(items, "reverse")) and is_drawn(forward[0]):
        length = shapes.length_of(forward[0]) or 0
        if type(at := rest[0]) is Fixed and at.value in range(length):
            return apply("item", forward[0], Fixed(length - 1 - at.value))
    if name == "item" and (ranked := made_by(items, "arrange")):
        # Only their places are ranked, and each pool is then read on its own.
        pools = shapes.few(in_parts(ranked[0])) or ()
        is_there = type(at := rest[0]) is Fixed and at.value in range(len(pools))
        if is_there and all(map(is_pool, pools)):
            places = b.emit("arrange", [Fixed(tuple(range(len(pools)))), *ranked[1:]], site)
            return shapes.switch(b.temp_of(apply("item", places, at)), pools)
    if name == "present":
        place = made_by(items.selector, "item") if type(items) is Switch else []
        is_ranked = place and any(type(own) is Fixed for own in made_by(place[0], "arrange")[:1])
        return items if is_ranked and type(place[1]) is Fixed and is_pool(items) else None
    if name == "pairs":
        return numbered(b, [items, *rest], site)
    if name == "repeat":
        if (faces := _set_among(b.atom(items), b.atom(rest[0]))) is None:
            return None
        return each(b, faces, lambda one: (apply("eq", one, items), one), site)
    is_total = name in ("sum", "size")
    if is_total or (name in ("top", "bottom") and shapes.is_fixed_as(rest[0], name == "bottom")):
        if halves and not is_total:
            return apply(COMBINED_BY[name], *(apply(name, half, *rest) for half in halves))
        if nested:
            parts = each(b, nested[0], lambda part: (TRUE, apply(name, part, *rest)), site)
            return apply("sum" if is_total else name, parts, *rest)
    if name == "size" and (unique := made_by(items, "unique")):
        if is_pool(unique[1]):
            return apply("size", apply("sets", unique[1]))
    if name == "size" and isinstance(items, Temp) and (hand := dealt_before(items)):
        return apply("sub", apply("size", hand.args[0]), hand.args[1])
    if name == "runs" and (unique := made_by(items, "unique")):
        return apply("runs", unique[0])
    if name == "fold" and is_hand(cards := shapes.few(items) or ()):
        return shapes.record([apply("fold", card) for card in cards])
    if not (is_pool(items) or nested):
        return None
    if name == "contains":
        key, known = (name, items, shapes.key_of(rest[0])), b.arm.known
        if key not in known:
            matches = each(b, items, lambda one: (TRUE, apply("eq", one, *rest)), site)
            known[key] = apply("top", matches, FALSE)
        return known[key]
    if name == "fold":
        return each(b, items, lambda one: (TRUE, apply("fold", one)), site)
    if name in ("sets", "runs"):
        return b.emit(name, [apply("sort", items)], site)
    return None


REWRITTEN = {*COMBINED_BY, "contains", "without", "fold", "sets", "runs", "repeat", "pairs", "item"}
REWRITTEN |= {"faces", "present", "flatten"}


def _singles(b: Builder, lists: Value, site: Site | None) -> Value | None:
    """Lists of one item each are just those items."""
    if halves := made_by(lists, "concat"):
        both = [found for half in halves if (found := _singles(b, in_parts(half), site))]
        return rewrites.apply(b, "concat", both, site) if len(both) == 2 else None
    if not (isinstance(lists, Temp) and (maker := lists.maker) and maker.op == "each"):
        return None
    if (
        not maker.random
        or shapes.length_of(maker.blocks[0].results[1 + maker.targets.index(lists)]) != 1
    ):
        return None
    return b.each(lists, lambda one: (TRUE, rewrites.apply(b, "item", [one, Fixed(0)])), site)


def _dropping(b: Builder, args: Sequence[Value], site: Site | None) -> Value | None:
    """A pool without its own lowest or highest dice is that pool with a drop."""
    pool, keys, removed = (b.atom(arg) for arg in args)
    if pool is not keys or not _is_falling(faces := _faces(pool)):
        return None

    def is_the_pool(items: Value) -> bool:
        return rewrites.unordered(items) is rewrites.unordered(faces)

    kept = made_by(rewrites.unordered(_faces(removed)), "keep")
    if kept and _is_falling(kept[0]) and is_the_pool(kept[0]) and kept[1].value in _ENDS.values():
        return rewrites.apply(b, "keep", [args[0], Fixed(f"drop {kept[1].value}"), kept[2]], site)
    for op, end in _ENDS.items():
        alone = made_by(removed, "tuple")
        if len(alone) == 1 and any(map(is_the_pool, made_by(alone[0], op)[:1])):
            return rewrites.apply(b, "keep", [args[0], Fixed(f"drop {end}"), Fixed(1)], site)
    return None


def _is_falling(items: Value) -> bool:
    """Whether it is a sorted list, or some of one."""
    if isinstance(items, Temp) and (args := made_by(items, "each")) and items.maker:
        body = items.maker.blocks[0]
        return len(args) == 1 and body.results[1:] == body.params and _is_falling(args[0])
    inner = made_by(items, "keep", "without", "sized")
    return _is_falling(inner[0]) if inner else bool(made_by(items, "sort"))


def is_kind(value: Value) -> bool:
    return value is ANY_SIZE or (type(value) is Fixed and type(value.value) is Kind)


def _is_of_one_size(pool: Value) -> TypeGuard[Columns]:
    if type(pool) is not Columns or len(pool.lists) > 1:
        return False
    parts = shapes.items_of(pool.template) or ()
    return len(parts) == 2 and type(parts[0]) is Cell and is_kind(parts[1])


def pools_of_each_size(dice: Value) -> list[Value]:
    """The pools that were joined to make a mixed one, if it is such."""
    pools = list(map(in_parts, rewrites.unordered_pieces(dice)))
    return pools if len(pools) > 1 and all(map(_is_of_one_size, pools)) else []


def _by_faces(b: Builder, args: Sequence[Value], site: Site | None) -> Value | None:
    """Dice of one size are taken from a pool by their faces alone."""
    pool, keys, removed = map(in_parts, args)
    if not _is_of_one_size(pool):
        return None
    if _is_of_one_size(keys):
        if not _is_falling(_faces(keys)):
            return None  # which of two equal faces goes would show
        keys, removed = _faces(keys), rewrites.apply(b, "faces", [removed], site)
    left = rewrites.apply(b, "without", [_faces(pool), keys, removed], site)
    return Columns([b.temp_of(left)], pool.template)


def _set_among(face: Value, size: Value) -> Value | None:
    """The list that has a set with this face and size, if they are those of one of its sets."""
    fields = [made_by(size, "item"), made_by(face, "item")]
    if not all(args and shapes.is_fixed_as(args[1], at) for at, args in enumerate(fields)):
        return None
    found = fields[0][0]
    if found is not fields[1][0]:
        return None
    while args := made_by(found, "present"):
        found = args[0]
    if not (args := made_by(found, "item", "leading", "top", "bottom")):
        return None
    if found.maker.op != "item" and not shapes.is_fixed_as(args[1], None):
        return None
    found = args[0]
    while args := made_by(found, "sort", "reverse", "keep", "arrange", "each"):
        if any(one.results[1:] != one.params for one in found.maker.blocks):
            return None
        found = args[0]
    return next(iter(made_by(found, "sets")), None)


def _faces(pool: Value) -> Value:
    parts = in_parts(pool)
    return parts.lists[0] if type(parts) is Columns and len(parts.lists) == 1 else pool


def each(b: Builder, source: Value, body: EachBody, site: Site | None) -> Value:
    """Go through lists that were joined before they are joined."""
    source = in_parts(source)
    halves = made_by(source, "concat")
    if halves and not all(map(is_pool, halves)):
        return rewrites.apply(b, "concat", [each(b, half, body, site) for half in halves], site)
    if nested := made_by(source, "flatten"):
        parts = each(b, nested[0], lambda part: (TRUE, b.atom(each(b, part, body, site))), site)
        return rewrites.apply(b, "flatten", [parts], site)
    return b.each(source, body, site)


def by_rank(b: Builder, count: int, body: EachBody, site: Site) -> Value | None:
    """`a[n] >= b[n] for n in 1..6` on sorted rolls, as one pass over them or over their pairs."""
    with b.inside(b.new_arm()) as trial:
        index = b.temp()
        trial.block.results = list(map(b.atom, body(index)))
    statements = list(everything_in(trial.block.statements))
    positions = [one for one in statements if index in one.args]
    places = [one.targets[0] for one in positions]
    reads = [one for one in statements if any(place in one.args for place in places)]
    lists = list(dict.fromkeys(one.args[0] for one in reads))
    blocks = [trial.block, *(block for one in statements for block in one.blocks)]
    if any(result in (index, *places) for block in blocks for result in block.results):
        return None
    if any(one.op != "position" for one in positions) or any(one.op != "item" for one in reads):
        return None
    lengths = [shapes.length_of(one) or 0 for one in lists]
    if not 0 < len(lists) <= 2 or not all(_is_sorted(one, b.arm.depth) for one in lists):
        return None
    if min(lengths) < count or (len(lists) == 2 and min(lengths) > count):
        return None

    def ranked(item: Value) -> tuple[Value, Value]:
        known, place = b.arm.known, b.temp()
        for position in positions:
            known["position", index, shapes.key_of(position.args[1])] = place
        for at, one in enumerate(lists):
            known["item", one, place] = b.atom(
                rewrites.apply(b, "item", [item, Fixed(at)]) if lists[1:] else item
            )
        return body(index)

    source = b.emit("pairs", lists, site, count) if lists[1:] else first(b, lists[0], count, site)
    return b.each(source, ranked, site)


def first(b: Builder, items: Value, count: int, site: Site) -> Value:
    if falling := made_by(items, "reverse"):
        lowest = rewrites.apply(b, "keep", [falling[0], Fixed("lowest"), Fixed(count)], site)
        return rewrites.apply(b, "reverse", [lowest], site)
    return rewrites.apply(b, "keep", [items, Fixed("highest"), Fixed(count)], site)


def _is_sorted(items: Value, depth: int) -> bool:
    if not isinstance(items, Temp) or items.depth > depth:
        return False
    if inner := made_by(items, "reverse", "keep"):
        return _is_sorted(inner[0], depth)
    return bool(made_by(items, "sort"))
