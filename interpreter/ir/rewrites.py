"""Apply a primitive to values whose shapes are known, doing now whatever can be done now."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from ..dsl.core import dice
from ..dsl.core.nodes import Site
from ..dsl.syntax.dice_modifiers import EXPLODED
from ..runtime.primitives.table import FAILS, GUARDED
from . import shapes
from .builder import Builder
from .graph import Fixed, Temp
from .shapes import (
    FALSE,
    NONE,
    TRUE,
    UNREACHED,
    Cell,
    Columns,
    Maybe,
    Record,
    Switch,
    Value,
    in_parts,
    made_by,
)

Rewrite = Callable[..., Value | None]
_REWRITES: dict[str, Rewrite] = {}


def rewrite(function: Rewrite) -> Rewrite:
    _REWRITES[function.__name__.lstrip("_")] = function
    return function


def apply(b: Builder, name: str, args: Sequence[Value], site: Site | None = None) -> Value:
    b.exert()
    if name != "tuple" and UNREACHED in args:
        return UNREACHED
    if (known := b.folded(name, args)) is not None:
        return known
    if any(type(arg) is Switch for arg in args) and (split := _per_option(b, name, args, site)):
        return split
    if (result := b.rewritten(name, args, site)) is not None:
        return result
    if name in _REWRITES and (result := _REWRITES[name](b, site, *args)) is not None:
        return result
    return b.emit(name, args, site)


def _per_option(b: Builder, name: str, args: Sequence[Value], site: Site | None) -> Value | None:
    chosen = next(arg for arg in args if type(arg) is Switch)
    selector = chosen.selector

    def option(index: int) -> list[Value]:
        return [
            a.options[index] if type(a) is Switch and a.selector is selector else a for a in args
        ]

    cases = [option(index) for index in range(len(chosen.options))]
    is_field = (
        name == "item" and type(args[1]) is Fixed and all(map(shapes.items_of, chosen.options))
    )
    is_field = is_field and len({shapes.length_of(one) for one in chosen.options}) == 1
    if is_field or b.splits(name, chosen):
        return shapes.switch(selector, [apply(b, name, case, site) for case in cases])
    if name in FAILS or name in GUARDED or name == "tuple":
        return None
    results = []
    for case in cases:
        if (result := b.folded(name, case)) is None:
            return None
        results.append(result)
    return shapes.switch(selector, results)


def unordered(value: Value) -> Value:
    while ordered := made_by(value := in_parts(value), "sort", "reverse"):
        value = ordered[0]
    return value


def chained(b: Builder, name: str, site: Site, values: Sequence[Value]) -> Value:
    return reduce(lambda left, right: apply(b, name, [left, right], site), values)


def _pieces(items: Value, seen_as: Callable[[Value], Value]) -> list[Value]:
    """The lists that were joined one after another. There may be too many to recurse over."""
    pieces: list[Value] = []
    while halves := made_by(seen_as(items), "concat"):
        items = halves[0]
        pieces.append(halves[1])
    return [items, *reversed(pieces)]


def unordered_pieces(items: Value) -> list[Value]:
    return _pieces(items, unordered)


@rewrite
def _tuple(b: Builder, site: Site, *items: Value) -> Value:
    return Record(items)


@rewrite
def _item(b: Builder, site: Site, whole: Value, index: Value) -> Value | None:
    whole = in_parts(whole)
    if type(whole) is Columns:
        lists = whole.lists
        return shapes.filled(whole.template, lambda at: apply(b, "item", [lists[at], index]))
    if type(index) is Fixed:
        return whole.items[index.value] if type(whole) is Record else None
    options = shapes.few(whole)
    if options and (type(whole) is Record or shapes.items_of(options[0])):
        return shapes.switch(b.temp_of(index), options)
    return None


@rewrite
def _put(b: Builder, site: Site, whole: Value, index: Value, new: Value) -> Value | None:
    whole = in_parts(whole)
    items = _fields(b, whole)
    if items is None:
        return None
    if type(index) is Fixed:
        return Record([*items[: index.value], new, *items[index.value + 1 :]])
    at = b.atom(index)
    return Record([_replaced(b, at, position, old, new) for position, old in enumerate(items)])


def _fields(b: Builder, value: Value) -> Sequence[Value] | None:
    if type(value) is not Switch:
        return value.items if type(value) is Record else shapes.few(value)
    lengths = {len(items) if (items := shapes.few(one)) else 0 for one in value.options}
    if len(lengths) > 1 or 0 in lengths:
        return None
    return [apply(b, "item", [value, Fixed(index)]) for index in range(lengths.pop())]


def _replaced(b: Builder, at: Value, position: int, old: Value, new: Value) -> Value:
    """`new` if `at` is this position, else `old`. Fields that it would not change stay."""
    b.exert()
    if type(new) is Switch and new.selector is at:
        new = new.options[position]
    if shapes.same(old, new):
        return old
    old_items, new_items = _fields(b, old), _fields(b, new)
    if old_items and new_items and len(old_items) == len(new_items):
        pairs = zip(old_items, new_items, strict=True)
        return Record([_replaced(b, at, position, *pair) for pair in pairs])
    return b.emit("pick", [b.emit("eq", [at, Fixed(position)]), old, new])


@rewrite
def _size(b: Builder, site: Site, items: Value) -> Value:
    items = unordered(items)
    if (length := shapes.length_of(items)) is not None:
        return Fixed(length)
    if filtered := made_by(items, "compress"):
        return apply(b, "sum", filtered[1:], site)
    return b.emit("size", [items.lists[0] if type(items) is Columns else items], site)


@rewrite
def _position(b: Builder, site: Site, number: Value, size: Value) -> Value | None:
    """Any dice at all make a first set and a first run, so those need not be counted."""
    counted = made_by(size, "size")
    if type(number) is Fixed and counted and number.value == 1:
        if faces := made_by(counted[0], "sets", "runs"):
            size = apply(b, "size", faces, site)
    return b.folded("position", [number, size]) or b.emit("position", [number, size], site)


@rewrite
def _sized(b: Builder, site: Site, value: Value) -> Value | None:
    if type(value) is Record:
        return Record(value.items, measured=site)
    if type(value) is Columns:
        return Columns(value.lists, value.template, site)
    return b.emit("sized", [value], site, shapes.length_of(value))


@rewrite
def _tag(b: Builder, site: Site, faces: Value, kind: Value) -> Value:
    if (items := shapes.few(faces)) is not None:
        return Record([Record([face, kind]) for face in items])
    return Columns([b.temp_of(faces)], Record([Cell(0), b.atom(kind)]))


@rewrite
def _faces(b: Builder, site: Site, pool: Value) -> Value:
    pool = in_parts(pool)
    if made_by(pool, "concat"):
        faces = [apply(b, "faces", [piece], site) for piece in _pieces(pool, in_parts)]
        return chained(b, "concat", site, faces)
    if made_by(pool, "sort") and made_by(unordered(pool), "concat"):
        faces = [apply(b, "faces", [piece], site) for piece in unordered_pieces(pool)]
        return apply(b, "sort", [chained(b, "concat", site, faces)], site)
    if type(pool) is Temp and pool.maker and (args := made_by(pool, "sort", "keep")):
        return apply(b, pool.maker.op, [apply(b, "faces", args[:1], site), *args[1:]], site)
    if (items := shapes.few(pool)) is not None:
        return shapes.record([apply(b, "face", [die]) for die in items])
    return b.each(pool, lambda die: (TRUE, apply(b, "face", [die])), site)


@rewrite
def _face(b: Builder, site: Site, die: Value) -> Value:
    if type(die) is Temp and die.maker and (args := made_by(die, "top", "bottom")):
        if type(args[1]) is Fixed and args[1].value is not None:
            faces = apply(b, "faces", args[:1], die.maker.site)
            return apply(b, die.maker.op, [faces, Fixed(args[1].value[0])], die.maker.site)
    return apply(b, "item", [die, Fixed(0)])


def _on_one_column(
    b: Builder, name: str, site: Site, items: Value, *rest: Value, length: int | None
) -> Value:
    """Where only one field varies, ordering the list is ordering that field."""
    if type(items) is Columns and len(cells := shapes.cells_in(items.template)) == 1:
        if name == "sort" and shapes.has_switch(items.template):
            return b.emit(name, [items, *rest], site, length)
        column = apply(b, name, [items.lists[cells[0]], *rest], site)
        template = shapes.filled(items.template, lambda _: Cell(0))
        return Columns([b.temp_of(column)], template, items.measured)
    return b.emit(name, [items, *rest], site, length)


@rewrite
def _sort(b: Builder, site: Site, items: Value) -> Value:
    items, length = unordered(items), shapes.length_of(items)
    if length is not None and length < 2:
        return items
    return _on_one_column(b, "sort", site, items, length=length)


@rewrite
def _arrange(b: Builder, site: Site, items: Value, *order: Value) -> Value:
    return b.emit("arrange", [items, *order], site, shapes.length_of(items))


@rewrite
def _reverse(b: Builder, site: Site, items: Value) -> Value:
    if type(items) is Record:
        return Record(items.items[::-1], measured=items.measured)
    if again := made_by(items, "reverse"):
        return again[0]  # type: ignore[no-any-return]
    return _on_one_column(b, "reverse", site, items, length=shapes.length_of(items))


@rewrite
def _keep(b: Builder, site: Site, items: Value, mode: Fixed, count: Value) -> Value:
    length = shapes.length_of(items)
    if length is None or type(count) is not Fixed:
        return _on_one_column(b, "keep", site, items, mode, count, length=None)
    start, stop = dice.window(mode.value, count.value, length)
    if stop - start == length:
        return items
    if type(items) is Record:
        return shapes.record(items.items[start:stop])
    unsorted = unordered(items) if made_by(items, "sort") else None
    if type(unsorted) is Record and stop - start == 1 and (start == 0 or stop == length):
        return Record([apply(b, "top" if start == 0 else "bottom", [unsorted, NONE], site)])
    return _on_one_column(b, "keep", site, items, mode, count, length=stop - start)


@rewrite
def _concat(b: Builder, site: Site, left: Value, right: Value) -> Value:
    lengths = shapes.length_of(left), shapes.length_of(right)
    if 0 in lengths:
        return right if lengths[0] == 0 else left
    if (ours := shapes.few(left)) is not None and (theirs := shapes.few(right)) is not None:
        return Record([*ours, *theirs])
    if (
        type(left) is Columns
        and type(right) is Columns
        and len(left.lists) == len(right.lists) == 1
    ):
        if shapes.same(left.template, right.template):
            both = apply(b, "concat", [left.lists[0], right.lists[0]], site)
            return Columns([b.temp_of(both)], left.template, left.measured)
    length = None if None in lengths else sum(filter(None, lengths))
    return b.emit("concat", [left, right], site, length)


@rewrite
def _flatten(b: Builder, site: Site, lists: Value) -> Value | None:
    if (items := shapes.few(lists)) is None:
        return None
    return chained(b, "concat", site, [Fixed(()), *items])


@rewrite
def _pairs(b: Builder, site: Site, left: Value, right: Value) -> Value | None:
    if (ours := shapes.few(left)) is None or (theirs := shapes.few(right)) is None:
        return None
    return Record([Record(pair) for pair in zip(ours, theirs, strict=False)])


@rewrite
def _sum(b: Builder, site: Site, items: Value) -> Value:
    items = unordered(items)
    if made_by(items, "concat"):
        sums = [apply(b, "sum", [piece], site) for piece in unordered_pieces(items)]
        return chained(b, "add", site, sums)
    if filtered := made_by(items, "compress"):
        values, flags = (shapes.items_of(in_parts(arg)) or () for arg in filtered)
        kept = zip(flags, values, strict=True)
        items = Record([apply(b, "pick", [flag, Fixed(0), value]) for flag, value in kept])
    if (terms := shapes.few(items)) is None:
        return b.emit("sum", [items], site)
    if len(terms) < 2:
        return apply(b, "number", terms, site) if terms else Fixed(0)
    return chained(b, "add", site, terms)


def _extreme(name: str, pick: str) -> Rewrite:
    def extreme(b: Builder, site: Site, items: Value, default: Value) -> Value:
        items = unordered(items)
        if (options := shapes.few(items)) and all(map(shapes.is_atom, options)):
            return chained(b, pick, site, options)
        return _or_default(b, name, site, items, default)

    return extreme


def _or_default(b: Builder, name: str, site: Site, items: Value, default: Value) -> Temp:
    result = b.emit(name, [items, default], site)
    result.nullable = shapes.same(default, NONE) and not shapes.length_of(items)
    return result


_REWRITES.update(top=_extreme("top", "larger"), bottom=_extreme("bottom", "smaller"))


@rewrite
def _leading(b: Builder, site: Site, items: Value, default: Value) -> Value:
    if shapes.length_of(items):
        return apply(b, "item", [items, Fixed(0)])
    if (filtered := made_by(items, "compress")) and type(default) is Fixed:
        values, flags = (shapes.items_of(in_parts(arg)) or () for arg in filtered)
        found: Value = default
        for value, flag in zip(values[::-1], flags[::-1], strict=True):
            found = apply(b, "pick", [flag, found, value])
        if type(found) is Temp and found.maker and found.maker.op == "pick":
            found.nullable = default.value is None
        return found
    return _or_default(b, "leading", site, items, default)


@rewrite
def _pick(b: Builder, site: Site, selector: Value, *options: Value) -> Value | None:
    return options[selector.value] if type(selector) is Fixed else None


@rewrite
def _present(b: Builder, site: Site, value: Value, *message: Value) -> Value | None:
    if type(value) is Maybe:
        return _after(b, b.emit("present", [value.flag, *message], site), value.value)
    is_sure = type(value) is Temp and not value.nullable and not made_by(value, "item", "pick")
    return value if is_sure or isinstance(value, Record | Columns) else None


def _after(b: Builder, check: Temp, value: Value) -> Value:
    """Parts that are None in a skipped step must not be used before the check."""
    if type(value) is Record:
        return Record([_after(b, check, item) for item in value.items], measured=value.measured)
    if type(value) is Columns:
        return Columns([b.emit("after", [check, one]) for one in value.lists], value.template)
    if type(value) is Temp and value.nullable:
        return b.emit("after", [check, value], length=value.length)
    return value


@rewrite
def _missing(b: Builder, site: Site, value: Value) -> Value | None:
    if type(value) is Maybe:
        return b.emit("missing", [value.flag])
    return FALSE if isinstance(value, Record | Columns) else None


@rewrite
def _add(b: Builder, site: Site, left: Value, right: Value) -> Value | None:
    """Gather known terms, so that `x + 2 - 3` is one operation."""
    if type(left) is Fixed:
        left, right = right, left
    if type(right) is not Fixed:
        return None
    if (inner := made_by(left, "add")) and type(inner[1]) is Fixed:
        left, right = inner[0], Fixed(inner[1].value + right.value)
    if right.value == 0 and made_by(left, "add", "sub", "mul", "sum", "die"):
        return left
    return b.emit("add", [left, right], site)


@rewrite
def _sub(b: Builder, site: Site, left: Value, right: Value) -> Value | None:
    return _add(b, site, left, Fixed(-right.value)) if type(right) is Fixed else None


@rewrite
def _within(b: Builder, site: Site, value: Value, low: Fixed, high: Fixed) -> Value | None:
    floors = [arg.value for arg in made_by(value, "larger") if type(arg) is Fixed]
    return value if high.value is None and floors and floors[0] >= low.value else None


@rewrite
def _number(b: Builder, site: Site, value: Value) -> Value | None:
    return value if made_by(value, "die") else None


@rewrite
def _roll(b: Builder, site: Site, count: Value, kind: Value, modifiers: Value) -> Value:
    if type(count) is not Fixed or type(modifiers) is not Fixed:
        return b.emit("roll", [count, kind, modifiers], site)
    if count.value == 0:
        return Fixed(())
    grows = any(one.does.again == EXPLODED for one in modifiers.value)
    return b.emit("roll", [count, kind, modifiers], site, None if grows else count.value)


@rewrite
def _draw(b: Builder, site: Site, items: Value, count: Value) -> Value:
    return b.emit("draw", [items, count], site, count.value if type(count) is Fixed else None)
