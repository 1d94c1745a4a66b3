"""Collects statements into nested blocks, without working anything out twice."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf
from typing import Any

from ..dsl.core.dice import Failure
from ..dsl.core.nodes import Each, Site
from ..runtime.primitives import PRIMITIVES
from ..runtime.primitives.table import RANDOM
from ..runtime.run import Run, Spent
from . import shapes
from .graph import Atom, Block, Fixed, Statement, Temp
from .shapes import FALSE, NONE, TRUE, UNREACHED, Cell, Columns, Maybe, Record, Switch, Value

EachBody = Callable[[Value], tuple[Value, Value]]  # gives (keep, result) for an item
_LONGEST_SPLIT = 40


def _list_at(at: int, value: Columns) -> Temp:
    return value.lists[at]


class TooBig(Exception):
    """Written out in full, the rule is too large to be worth compiling."""


class Arm:
    """A block being built, and what is known inside it."""

    __slots__ = ("block", "depth", "known")

    def __init__(self, depth: int, known: ChainMap[Any, Value]) -> None:
        self.block, self.depth, self.known = Block(), depth, known


class Builder:
    """A subclass shapes the flat form for its own use through the first seven methods."""

    largest_unrolled = inf  # the effort of a loop's turn, past which none is written out
    lists_positions = False  # whether a list of picked sheets is held as where they were picked

    def __init__(self, run: Run, effort: int | None = None) -> None:
        self.run, self.effort = run, effort or run.limits.work // 4
        self.arm = Arm(0, ChainMap())

    def rewritten(self, name: str, args: Sequence[Value], site: Site | None) -> Value | None:
        """A better way to apply this primitive, tried before those in `rewrites`."""

    def rewritten_each(self, each: Each, source: Value, body: EachBody) -> Value | None:
        """A better way to go through this list."""

    def splits(self, name: str, switch: Switch) -> bool:
        """Whether to apply the primitive to every option, and pick among the results."""
        return False

    def keeps_apart(self, values: Sequence[Value]) -> bool:
        """Whether the values of a branch's arms should stay the options of a switch."""
        return False

    def unrolled_rounds(self, start: Value) -> int:
        """The most rounds from this start that are written out, if it is known that they end."""
        return 0

    def leave_arm(self, arm: Arm, result: Value) -> None:
        """One arm of a branch is complete."""

    def leave_loop(self, arm: Arm) -> None:
        """The body of a loop or of an `each` is complete."""

    def exert(self) -> None:
        self.effort -= 1
        self.arm.block.cost += 1
        if self.effort < 0:
            raise TooBig

    def new_arm(self, deeper: int = 1) -> Arm:
        return Arm(self.arm.depth + deeper, self.arm.known.new_child())

    @contextmanager
    def inside(self, arm: Arm) -> Iterator[Arm]:
        outer, self.arm = self.arm, arm
        try:
            yield arm
        finally:
            self.arm = outer

    def temp(self, length: int | None = None) -> Temp:
        return Temp(self.arm.depth, length)

    def add(self, statement: Statement) -> None:
        for target in statement.targets:
            target.maker, target.depth = statement, self.arm.depth
        self.arm.block.statements.append(statement)

    def adopt(self, trial: Arm) -> None:
        """Keep what was built on trial, in an arm that is no deeper than this one."""
        self.arm.block.statements += trial.block.statements
        self.arm.block.cost += trial.block.cost
        self.arm.known.update(trial.known.maps[0])

    def if_safe(self, work: Callable[[], list[Value]]) -> list[Value] | None:
        """Do work that play might not do, unless it could fail."""
        with self.inside(self.new_arm(deeper=0)) as trial:
            values = work()
        if any(statement.fails for statement in trial.block.statements):
            return None
        trial.known.clear()
        self.adopt(trial)
        return values

    def folded(self, name: str, args: Sequence[Value]) -> Fixed | None:
        """The result now, if the arguments are known and the operation does not fail on them."""
        function, metered, _, _ = PRIMITIVES[name]
        values = [arg.value for arg in args if type(arg) is Fixed]
        if name in RANDOM or len(values) < len(args) or UNREACHED in args:
            return None
        work = self.run.work
        try:
            return Fixed(function(self.run, *values) if metered else function(*values))
        except Failure as failure:
            if isinstance(failure, Spent) and failure.message == "work":
                raise TooBig from None
            return None
        except TypeError:
            if None not in values:
                raise
            return None  # One option of a switch is a missing value, and a test keeps it from here.
        finally:
            self.arm.block.cost += work - self.run.work

    def emit(
        self, name: str, args: Sequence[Value], site: Site | None = None, length: int | None = None
    ) -> Temp:
        atoms = [self.atom(arg) for arg in args]
        key = (name, *map(shapes.key_of, atoms))
        if isinstance(known := self.arm.known.get(key), Temp):
            return known
        target = self.temp(length)
        statement = Statement(name, atoms, [target], site)
        self.add(statement)
        if not statement.random:
            self.arm.known[key] = target
        return target

    def atom(self, value: Value) -> Atom:
        """The value in one piece."""
        if type(value) is Fixed or type(value) is Temp:
            return value
        if isinstance(known := self.arm.known.get(value), Temp):
            return known
        self.exert()
        whole = self._assembled(value)
        if isinstance(value, Record | Columns):
            if value.measured:
                whole = self.emit("sized", [whole], value.measured, whole.length)
            if whole.parts is None and whole.maker:
                whole.parts = value
        self.arm.known[value] = whole
        return whole

    def temp_of(self, value: Value) -> Temp:
        atom = self.atom(value)
        return (
            atom if type(atom) is Temp else self.emit("same", [atom], None, shapes.length_of(atom))
        )

    def _assembled(self, value: Value) -> Temp:
        match value:
            case Record():
                return value.whole or self.emit("tuple", value.items, length=len(value.items))
            case Switch():
                return self.emit("pick", [value.selector, *value.options])
            case Maybe():
                skipped = self.emit("missing", [value.flag])
                whole = self.emit("pick", [skipped, value.value, NONE])
                whole.nullable = True
                return whole
        assert isinstance(value, Columns)
        rows = self.each(value, lambda item: (TRUE, self.atom(item)), value.measured)
        assert isinstance(rows, Temp)
        return rows

    def over(self, each: Each, source: Value, body: EachBody) -> Value:
        """Go through a list: item by item if it is short, and otherwise with a statement."""
        if source is UNREACHED:
            return UNREACHED
        source = shapes.in_parts(source)
        if better := self.rewritten_each(each, source, body):
            return better
        if (items := shapes.few(source)) is None:
            return self.each(source, body, each.site)
        rows = [row for row in map(body, items) if not shapes.same(row[0], FALSE)]
        values = shapes.record([value for _, value in rows])
        if all(type(keep) is Fixed for keep, _ in rows):
            return values
        return self.emit("compress", [values, Record([keep for keep, _ in rows])], each.site)

    def each(self, source: Value, body: EachBody, site: Site | None) -> Value:
        """An `each` statement. It makes a list for each part of the result that varies."""
        lists: list[Atom]
        if isinstance(source, Columns):
            lists, template = list(source.lists), source.template
        else:
            lists, template = [self.atom(source)], Cell(0)
        made: list[Temp] = []
        targets: list[Temp] = []
        depth = self.arm.depth
        with self.inside(self.new_arm()) as arm:
            params = arm.block.params = [self.temp() for _ in lists]
            keep, result = body(shapes.filled(template, params.__getitem__))
            arm.block.results.append(self.atom(keep))
            keeps_all = shapes.same(keep, TRUE)

            def column(value: Value, forced: bool = False) -> Value:
                if not forced and shapes.is_within(value, depth):
                    return value
                if isinstance(value, Record) and not forced and not value.measured:
                    return Record([column(item) for item in value.items])
                if type(value) is Switch and not forced and self._is_of_sheets(value, depth):
                    return Switch(column(value.selector, forced=True), value.options)  # type: ignore[arg-type]
                passed = lists[params.index(value)] if keeps_all and value in params else None
                if not isinstance(passed, Temp):
                    passed = Temp(depth, shapes.length_of(lists[0]) if keeps_all else None)
                    arm.block.results.append(self.atom(value))
                    targets.append(passed)
                made.append(passed)
                return Cell(len(made) - 1)

            template = column(result, forced=shapes.is_within(result, depth))
        self.leave_loop(arm)
        self.add(Statement("each", lists, targets, site, [arm.block]))
        return shapes.columns(made, template)

    def _is_of_sheets(self, switch: Switch, depth: int) -> bool:
        return self.lists_positions and all(
            (shapes.length_of(one) or 0) > 2 and shapes.is_within(one, depth)
            for one in switch.options
        )

    def merge(
        self,
        arms: Sequence[Arm],
        values: Sequence[Value],
        targets: list[Temp],
        idle: Atom = UNREACHED,
    ) -> Value:
        """One value out here for a value in each arm. Only the parts that differ become targets."""
        self.exert()
        depth = self.arm.depth
        real = [value for value in values if value is not UNREACHED]
        if not real:
            return UNREACHED
        first = real[0]
        if all(shapes.same(first, other) for other in real[1:]) and shapes.is_within(first, depth):
            return first
        if any(type(v) is Record for v in real) and any(type(v) is Switch for v in real):
            # One arm changes a sheet that was picked from several, and the other leaves it.
            values = list(map(shapes.opened, values))
            real = [value for value in values if value is not UNREACHED]
            first = real[0]

        def merged(part: Callable[[Any], Value], idle: Atom = UNREACHED) -> Value:
            return self.merge(
                arms, [v if v is UNREACHED else part(v) for v in values], targets, idle
            )

        def is_none(value: Value) -> bool:
            return type(value) is Fixed and value.value is None

        if any(type(v) is Maybe or is_none(v) for v in real) and any(
            isinstance(v, Maybe | Record | Columns) for v in real
        ):
            flag = merged(lambda v: v.flag if type(v) is Maybe else NONE if is_none(v) else TRUE)
            value = merged(
                lambda v: v.value if type(v) is Maybe else UNREACHED if is_none(v) else v
            )
            assert isinstance(flag, Temp)
            return Maybe(flag, value)
        size = shapes.length_of(first)
        if size is not None and all(
            isinstance(v, Record | Fixed) and shapes.length_of(v) == size for v in real
        ):
            if size <= _LONGEST_SPLIT or any(type(v) is Record for v in real):
                parts = {id(v): shapes.items_of(v) or () for v in real}
                measured = next((v.measured for v in real if type(v) is Record), None)
                items = [merged(lambda v, i=i: parts[id(v)][i]) for i in range(size)]  # type: ignore[misc]
                return Record(items, measured=measured)
        if type(first) is Columns and shapes.is_within(first.template, depth):
            if all(type(v) is Columns and shapes.same(v.template, first.template) for v in real):
                # They may be put together before it is known whether they are wanted.
                picks = (partial(_list_at, at) for at in range(len(first.lists)))
                lists = [merged(pick, Fixed(())) for pick in picks]
                return Columns(lists, first.template, first.measured)  # type: ignore[arg-type]
        lengths = {shapes.length_of(value) for value in real}
        target = self.temp(lengths.pop() if len(lengths) == 1 else None)
        for arm, value in zip(arms, values, strict=True):
            with self.inside(arm):
                atom = idle if value is UNREACHED else self.atom(value)
            arm.block.results.append(atom)
            target.nullable |= is_none(value) or (type(atom) is Temp and atom.nullable)
        targets.append(target)
        return target
