"""Take apart a list of pools, such as `5d6 for n in 1..6`, so that its rolls are never listed.

Each pool is rolled by statements of its own, as if it were a step. The flattened list is then those
pools joined, and a total of each pool's total is the total of that one large pool.
"""

from __future__ import annotations

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, needed, users
from houserule.ir.shapes import TRUE

from .chained_rolls import is_die_by_die
from .editing import added, copied, joined
from .orders import totals_of
from .origins import ignores_items
from .pool_rewrites import is_pool
from .shuffles import Uses, is_order_unread

_MOST_POOLS = 60
_MANY_TOTALS = 3
_ALIASES = ("sized", "same")


def unnested(block: Block) -> list[Statement]:
    if not any(one.random and _keeps_all(one) for one in block.statements):
        return block.statements
    uses, found = users(block), list[Statement]()
    rows: dict[Atom, list[Atom]] = {}  # the items of the lists that are written out
    flat: dict[Atom, Temp] = {}

    def flattened(pools: Atom) -> Temp:
        if pools not in flat:
            joined(found, "concat", rows[pools], flat.setdefault(pools, Temp()))
        return flat[pools]

    counted: set[Statement] = set()
    for one in block.statements:
        if one in counted:
            continue
        first = one.args[0] if one.args else None
        if scaled := _as_one_roll(one, uses, found):
            rows.update(_written_out(scaled, [one.args], found))
        elif _may_make_pools(one) and _is_read_across(one, uses):
            turns = zip(*(arg.value for arg in one.args), strict=True)  # type: ignore[union-attr]
            rows.update(_written_out(one, [list(map(Fixed, turn)) for turn in turns], found))
        elif first is None or first not in rows:
            found.append(one)
        elif one.op in _ALIASES:
            rows[one.targets[0]] = rows[first]
            found.append(one)
        elif one.op == "flatten":
            found.append(Statement("same", [flattened(first)], one.targets))
        elif (place := _place(one)) is not None and place in range(len(rows[first])):
            found.append(Statement("same", [rows[first][place]], one.targets))
        elif _is_read_as_one(one, uses):
            rows.update(_written_out(one, [[flattened(first)]], found))
        elif one.op == "each" and all(arg in rows for arg in one.args):
            columns = zip(*map(rows.__getitem__, one.args), strict=True)
            readers = [reader for target in one.targets for reader in _readers(target, uses)]
            if _keeps_all(one):
                rows.update(_written_out(one, list(map(list, columns)), found))
            elif all(reader.op == "size" for reader in readers):
                body = one.blocks[0]
                tests = Block(body.params, body.statements, [TRUE, body.results[0]])
                flags = Statement("each", one.args, [Temp()], one.site, [tests])
                [kept] = _written_out(flags, list(map(list, columns)), found).values()
                for reader in readers:
                    joined(found, "add", [Fixed(0), *kept], reader.targets[0])
                counted.update(readers)
            else:
                found.append(one)
        else:
            found.append(one)
    return needed(found, block.results)


def _keeps_all(each: Statement) -> bool:
    return each.op == "each" and each.blocks[0].results[0] is TRUE


def _may_make_pools(each: Statement) -> bool:
    return (
        each.random
        and _keeps_all(each)
        and all(type(arg) is Fixed and 0 < len(arg.value) <= _MOST_POOLS for arg in each.args)
    )


def _place(one: Statement) -> int | None:
    return one.args[1].value if one.op == "item" and type(one.args[1]) is Fixed else None


def _readers(items: Temp, uses: Uses) -> list[Statement]:
    return [
        reader
        for use in uses[items]
        for reader in (_readers(use.targets[0], uses) if use.op in _ALIASES else [use])
    ]


def _is_read_across(each: Statement, uses: Uses) -> bool:
    """Whether more is asked than a few things of each pool alone, which need no help."""
    pairs = zip(each.targets, each.blocks[0].results[1:], strict=True)
    readers = [one for pools, item in pairs if is_pool(item) for one in _readers(pools, uses)]
    is_whole = any(one.op == "flatten" or _place(one) is not None for one in readers)
    is_whole |= any(_keeps_all(one) and _is_read_across(one, uses) for one in readers)
    return is_whole or sum(_is_read_as_one(one, uses) for one in readers) >= _MANY_TOTALS


def _is_read_as_one(reader: Statement, uses: Uses) -> bool:
    """Whether it comes to the same if all of the dice are in one pool."""
    if not _keeps_all(reader) or len(reader.args) > 1 or reader.random or reader.fails:
        return reader.op == "flatten"
    body = reader.blocks[0]
    inside = totals_of(Statement("tuple", (), body.params), users(Block((), body.statements))) or []
    own = {target for one in body.statements for target in one.targets}
    if any(not own.isdisjoint(inner.reads()) for one in inside for inner in one.blocks):
        return False
    makers: dict[Atom, str] = {target: one.op for one in inside for target in one.targets}
    for one in body.statements:
        are_totals = [makers.get(arg) in ("sum", "size") for arg in one.args]
        is_scaled = one.op == "mul" and any(are_totals) and Fixed in map(type, one.args)
        if is_scaled or (one.op in ("add", "sub", "neg") and all(are_totals)):
            makers[one.targets[0]] = "sum"
    for target, result in zip(reader.targets, body.results[1:], strict=True):
        later = _readers(target, uses)
        if makers.get(result) in ("sum", "size"):
            if any(one.op != "sum" for one in later):
                return False
        elif result not in makers or not all(_is_read_as_one(one, uses) for one in later):
            return False
    return "sort" not in makers.values()


def _as_one_roll(each: Statement, uses: Uses, found: list[Statement]) -> Statement | None:
    """A rolled or large number of like rolls are one roll, if they are read as one, in no order."""
    if not (each.random and _keeps_all(each) and ignores_items(each)) or _may_make_pools(each):
        return None
    body = each.blocks[0]
    roll, *steps = body.statements
    if each.fails or roll.op != "roll" or roll.reads or not is_die_by_die(roll):
        return None
    made = {target for one in body.statements for target in one.targets}
    is_mapped = all(one.op == "sort" or (one.op == "each" and len(one.reads) == 1) for one in steps)
    readers = [one for target in each.targets for one in _readers(target, uses)]
    if not (is_mapped and made.issuperset(body.results[1:])) or any(one.random for one in steps):
        return None
    if not all(_is_read_as_one(one, uses) and _ignores_order(one, uses) for one in readers):
        return None
    count = added(found, "mul", added(found, "size", each.args[0]), roll.args[0])
    whole = Statement("roll", [count, *roll.args[1:]], roll.targets, roll.site)
    scaled = Block(body.params, [whole, *steps], body.results)
    return Statement("each", each.args, each.targets, each.site, [scaled])


def _ignores_order(reader: Statement, uses: Uses) -> bool:
    if reader.op == "flatten":
        return is_order_unread(reader.targets, uses)
    later = [one for target in reader.targets for one in _readers(target, uses)]
    return reader.op == "sum" or all(_ignores_order(one, uses) for one in later)


def _written_out(
    each: Statement, turns: list[list[Atom]], found: list[Statement]
) -> dict[Atom, list[Atom]]:
    """Add its body once for each turn, and then its lists. Gives the items of each list."""
    body, results = each.blocks[0], []
    for turn in turns:
        renamed = dict(zip(body.params, turn, strict=True))
        found += [copied(one, renamed) for one in body.statements]
        results.append([renamed.get(result, result) for result in body.results[1:]])  # type: ignore[arg-type]
    columns = dict[Atom, list[Atom]](
        zip(each.targets, map(list, zip(*results, strict=True)), strict=True)
    )
    for target in each.targets:
        found.append(Statement("same", [added(found, "tuple", *columns[target])], [target]))
    return columns
