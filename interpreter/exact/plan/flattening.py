"""Write a question out flat in the way that suits odds.

Play must roll every die in order. Odds may roll more, or fewer, or in another order, as long as the
chances are the same. They use that to bring all that is read from a pool into the pool's own block:
in `if sum(roll) > 9 then highest(roll) else 0`, `highest(roll)` is *hoisted* out of its branch.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

from houserule.dsl.check.program import Query
from houserule.dsl.core.dice import NO_KIND
from houserule.dsl.core.nodes import Each, Site
from houserule.ir import rewrites, shapes
from houserule.ir.builder import Arm, Builder, EachBody
from houserule.ir.flatten import Case, flatten_question
from houserule.ir.graph import Block, Fixed, Statement, Temp, everything_in, prune
from houserule.ir.shapes import Columns, Record, Switch, Value
from houserule.runtime.meter import Meter
from houserule.runtime.primitives.table import CHEAP, RANDOM

from ..tables import Row
from . import pool_rewrites
from .deck_rewrites import is_hand, left_by
from .moving_readers import move_readers
from .pool_rewrites import ANY_SIZE, ON_POOLS, POOL_MAKERS, is_pool

_SPLIT = (ON_POOLS - RANDOM) | {"faces", "sized", "contains"}
_ON_LISTS = ON_POOLS | {"flatten"}
_FEW_ROUNDS, _LARGE_POOL = 8, 10
_STEPS_A_CHARGE, _WORK_A_STEP = 256, 20


def flatten_for_odds(
    query: Query, cases: Sequence[Case], meter: Meter, are_rolls_apart: bool = False
) -> tuple[Block, list[Row]]:
    """A `for` that rolls for each of a few items makes a pool, unless its `rolls are apart`."""
    block, rows = flatten_question(query, cases, builder := OddsBuilder(meter, are_rolls_apart))
    if len(builder.sizes) > 1 and any(map(_makes_die, everything_in(block.statements))):
        with suppress(_SizeIsRead):
            alike, rows = flatten_question(query, cases, _OneSize(meter, are_rolls_apart))
            block = block if ANY_SIZE in alike.reads() else alike
    if any(one.random and one.blocks for one in block.statements):
        move_readers(block)
        prune(block, keep_dice=False)
    return block, rows


def _is_field(statement: Statement) -> bool:
    return statement.op == "item" and type(statement.args[1]) is Fixed


def _makes_die(statement: Statement) -> bool:
    return statement.op == "tuple" and any(map(pool_rewrites.is_kind, statement.args))


class OddsBuilder(Builder):
    def __init__(self, run: Meter, are_rolls_apart: bool = False) -> None:
        super().__init__(run)
        self.are_rolls_apart = are_rolls_apart
        self.sizes: set[Hashable] = set()

    def exert(self) -> None:
        super().exert()
        if not self.effort % _STEPS_A_CHARGE:
            self.run.spend(_STEPS_A_CHARGE * _WORK_A_STEP)

    def rewritten(self, name: str, args: Sequence[Value], site: Site | None) -> Value | None:
        if name == "tag" and type(args[1]) is Fixed:
            self.sizes.add(args[1].value)
        is_known = name in pool_rewrites.REWRITTEN
        return pool_rewrites.rewritten(self, name, args, site) if is_known else None

    def rewritten_each(self, each: Each, source: Value, body: EachBody) -> Value | None:
        if type(source) is Switch and is_pool(source):
            if results := self.if_safe(lambda: [self.over(each, o, body) for o in source.options]):
                return shapes.switch(source.selector, results)
        if pools := pool_rewrites.pools_of_each_size(source):
            if not self._reads_size(body):
                faces = rewrites.apply(self, "faces", [source], each.site)
                return self.over(each, faces, lambda face: body(Record([face, Fixed(NO_KIND)])))
            if each.is_sorted:
                parts = [self.over(each, piece, body) for piece in pools]
                return rewrites.chained(self, "concat", each.site, parts)
        if type(source) is Fixed and not each.pooled:
            if (left := left_by(self, source, body, each.site)) is not None:
                return left
        items = shapes.few(source)
        is_plain = type(source) is Fixed and not (items and shapes.items_of(items[0]))
        count = len(source.value) if type(source) is Fixed and is_plain else 0
        if count > 2 and not each.pooled and shapes.same(source, Fixed(tuple(range(1, count + 1)))):
            if (ranked := pool_rewrites.by_rank(self, count, body, each.site)) is not None:
                return ranked
        if items and is_hand(items):
            with self.inside(self.new_arm()) as trial:
                self.each(self.atom(source), body, each.site)
            if not any(one.random or one.fails for one in trial.block.statements):
                return self.each(self.atom(source), body, each.site)
        if items is None or (each.pooled and count > 1 and not self.are_rolls_apart):
            return pool_rewrites.each(self, source, body, each.site)
        return None

    def _reads_size(self, body: EachBody) -> bool:
        with self.inside(self.new_arm()) as trial:
            die = Record([self.temp(), size := self.temp()])
            trial.block.results = list(map(self.atom, body(die)))
        return size in trial.block.reads()

    def unrolled_rounds(self, start: Value) -> int:
        """A large pool is too much for the states of a chain, and is swept once written out."""
        parts = [shapes.in_parts(part) for part in shapes.items_of(start) or ()]
        sizes = (shapes.length_of(one) or 0 for one in parts if type(one) in (Temp, Columns))
        return _FEW_ROUNDS if max(sizes, default=0) >= _LARGE_POOL else 0

    def splits(self, name: str, switch: Switch) -> bool:
        return name in _SPLIT and is_pool(switch)

    def keeps_apart(self, values: Sequence[Value]) -> bool:
        return any(map(is_pool, values))

    def leave_arm(self, arm: Arm, result: Value) -> None:
        """Cheap tests are hoisted too, so that each die is reduced before it meets the next."""
        gives_pool = is_pool(result)

        def is_wanted(one: Statement) -> bool:
            on_pool = one.op in ON_POOLS and any(map(is_pool, one.args))
            return one.op in CHEAP or on_pool or (gives_pool and one.op in POOL_MAKERS)

        self._hoist(arm, is_wanted)

    def leave_loop(self, arm: Arm) -> None:
        """A field is read outside too, so that the sweep need not guess at all of a record."""
        self._hoist(arm, lambda one: not one.random and (one.op in _ON_LISTS or _is_field(one)))

    def _hoist(self, arm: Arm, is_wanted: Callable[[Statement], bool]) -> None:
        """Move statements out of an inner block, if they cannot fail and need nothing in it."""
        staying = []
        for one in arm.block.statements:
            is_free = all(read.depth <= self.arm.depth and not read.nullable for read in one.reads)
            if is_free and not one.fails and is_wanted(one):
                self.add(one)
            else:
                staying.append(one)
        arm.block.statements = staying


class _SizeIsRead(Exception):
    pass


class _OneSize(OddsBuilder):
    """Where only faces are read, a pool of mixed sizes is one list of numbers, with far fewer
    rolls than if each die kept its size."""

    def rewritten(self, name: str, args: Sequence[Value], site: Site | None) -> Value | None:
        if name == "tag" and args[1] is not ANY_SIZE:
            return rewrites.apply(self, name, [args[0], ANY_SIZE], site)
        if name not in ("tag", "tuple") and ANY_SIZE in args:
            raise _SizeIsRead
        return super().rewritten(name, args, site)
