"""Write a rule out flat for the inputs at hand: calls inlined, known values worked out.

This walks the core as play does, but a value is either known (`Fixed`) or stands for what play will
find (`Temp`, or one of `shapes`). Work on known values is done now; other work leaves a statement.
With `bonus` known to be 3, `1d20 + (if bonus > 0 then bonus else 0)` leaves one roll and one `add`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from ..dsl.core import nodes as c
from ..dsl.core.types import Sheet, Type
from . import shapes
from .builder import Arm, Builder
from .graph import Fixed, Statement, Temp
from .rewrites import apply
from .shapes import FALSE, MOST_UNROLLED, TRUE, UNREACHED, Columns, Record, Switch, Value

Variables = dict[int, Value]


class Specialiser:
    def __init__(
        self, builder: Builder, functions: Mapping[str, c.Body], constants: Mapping[str, Value]
    ) -> None:
        self.b, self.functions, self.constants = builder, functions, constants
        self.cells: dict[int, None] = {}  # the variables that any arm may give a new value
        # The loops whose turns are too large to write out, and what each was last found to change.
        self.large: dict[int, Mask] = {}

    def call(self, body: c.Body, args: Sequence[Value]) -> Value:
        return self.value(body.core, {p.id: arg for p, arg in zip(body.params, args, strict=True)})

    def split(self, whole: Temp, type: Type | None) -> Value:
        """An input that is not known yet, with its sheets as their fields."""
        if not isinstance(type, Sheet) or not type.authored:
            return whole
        types = [*(slot.type for slot in type.fields.values()), None]
        fields = [self.b.emit("item", [whole, Fixed(index)]) for index in range(len(types))]
        return Record(list(map(self.split, fields, types)), whole)

    def value(self, core: c.Core, variables: Variables) -> Value:
        while type(core) is c.Note:
            if core.role == "cases" and type(core.value) is c.Let:
                return self._by_case(core.value, variables)
            core = core.value
        match core:
            case c.Var():
                return variables[core.id]
            case c.Const():
                return Fixed(core.value)
            case c.Op():
                result = apply(
                    self.b, core.name, [self.value(a, variables) for a in core.args], core.site
                )
                return UNREACHED if core.name in ("fail", "refuse") else result
            case c.Let():
                for variable, bound in core.bindings:
                    variables[variable.id] = self.value(bound, variables)
                    if variable.changes:
                        self.cells[variable.id] = None
                return self.value(core.body, variables)
            case c.Branch():
                arms = [partial(self.value, arm) for arm in core.arms]
                return self.branch(self.value(core.selector, variables), arms, variables)
            case c.Constant():
                return self.constants[core.name]
            case c.Call():
                return self._call(core, [self.value(arg, variables) for arg in core.args])
            case c.Each():
                source = self.value(core.source, variables)
                return self.b.over(core, source, partial(self._item, core, variables))
            case c.Loop():
                return self._loop(core, variables)
        assert isinstance(core, c.Once)
        return self._once(core, variables)

    def _by_case(self, let: c.Let, variables: Variables) -> Value:
        """If the value is one of a few known ones, write the body out for each of them."""
        ((variable, bound),) = let.bindings
        value = self.value(bound, variables)

        def case(known: Value, inner: Variables) -> Value:
            inner[variable.id] = known
            return self.value(let.body, inner)

        options = tuple(dict.fromkeys(_possible(value) or ()))
        if not 0 < len(options) <= MOST_UNROLLED:
            return case(value, variables)
        if type(value) is Switch and (known := shapes.known_options(value)):
            at = shapes.switch(value.selector, [Fixed(options.index(one)) for one in known])
        elif len(options) > 1:
            at = apply(self.b, "sub", [apply(self.b, "find", [Fixed(options), value]), Fixed(1)])
        else:
            at = Fixed(0)
        return self.branch(at, [partial(case, Fixed(one)) for one in options], variables)

    def _call(self, call: c.Call, args: list[Value]) -> Value:
        """A call that rolls no dice is written out once for the same arguments."""
        body = self.functions[call.function]
        self.b.exert()
        if body.rolls:
            return self.call(body, args)
        key = (call.function, *map(shapes.key_of, args))
        known = self.b.arm.known
        if key not in known:
            known[key, "args"] = Record(args)  # the key holds their ids, which must not be reused
            known[key] = self._call_pure(body, args)
        return known[key]

    def _call_pure(self, body: c.Body, args: list[Value]) -> Value:
        """If the arguments are one of a few known cases, work each case out now."""
        chosen = [arg for arg in args if type(arg) is not Fixed]
        first = chosen[0] if chosen else None
        if type(first) is Switch and all(
            type(one) is Switch and one.selector is first.selector and shapes.known_options(one)
            for one in chosen
        ):
            options = range(len(first.options))
            cases = [[a.options[i] if type(a) is Switch else a for a in args] for i in options]
            results = self.b.if_safe(lambda: [self.call(body, case) for case in cases])
            if results:
                return shapes.switch(first.selector, results)
        return self.call(body, args)

    def _once(self, once: c.Once, variables: Variables) -> Value:
        """A value that is worked out when first read: its cell holds None until then."""
        cell = once.cell.id
        self.cells[cell] = None
        held = variables[cell]

        def kept(_: Variables) -> Value:
            return apply(self.b, "present", [held, Fixed(""), Fixed("")])

        is_sure = type(held) is Temp and not held.nullable
        missing = FALSE if is_sure else apply(self.b, "missing", [held])
        variables[cell] = self.branch(missing, [kept, partial(self.value, once.value)], variables)
        return variables[cell]

    def branch(
        self, selector: Value, arms: Sequence[Callable[[Variables], Value]], variables: Variables
    ) -> Value:
        """Only the arm that is taken, if that is known. Otherwise every arm, each in a block."""
        b = self.b
        b.exert()
        if selector is UNREACHED:
            return UNREACHED
        if type(selector) is Fixed:
            return arms[selector.value](variables)  # type: ignore[no-any-return]
        chooser = b.temp_of(selector)
        built, values, scopes = [], [], []
        for arm in arms:
            scopes.append(dict(variables))
            with b.inside(b.new_arm()) as inner:
                values.append(arm(scopes[-1]))
            built.append(inner)
            b.arm.block.cost += inner.block.cost
            b.leave_arm(inner, values[-1])
        targets: list[Temp] = []
        is_outside = all(shapes.is_within(v, b.arm.depth) and v is not UNREACHED for v in values)
        rows = shapes.known_options(selector) if is_outside else None
        is_whole = not any(shapes.is_fixed_as(value, None) for value in values)
        if is_outside and is_whole and b.keeps_apart(values):
            result = shapes.switch(chooser, values)
        elif rows and isinstance(selector, Switch):
            result = shapes.switch(selector.selector, [values[row] for row in rows])
        else:
            result = b.merge(built, values, targets)
        for cell in self.cells:
            if cell in variables and any(scope[cell] is not variables[cell] for scope in scopes):
                variables[cell] = b.merge(built, [scope[cell] for scope in scopes], targets)
        b.add(
            Statement("branch", [chooser], targets, _site_in(built), [one.block for one in built])
        )
        return result

    def _item(self, each: c.Each, variables: Variables, item: Value) -> tuple[Value, Value]:
        variables[each.item.id] = item
        keep = self.value(each.keep, variables) if each.keep else TRUE
        arms = partial(_just, UNREACHED), partial(self.value, each.body)
        return keep, self.branch(keep, arms, variables)

    def _turn(self, loop: c.Loop, state: Value, variables: Variables) -> list[Value]:
        """One pass through the body: whether it is the last, the next state, and the outcome."""
        variables[loop.state.id] = state
        verdict = self.value(loop.body, variables)
        return [apply(self.b, "item", [verdict, Fixed(index)]) for index in range(3)]

    def _loop(self, loop: c.Loop, variables: Variables) -> Value:
        """Write small turns out one by one for as long as the loop is known to go on."""
        start = self.value(loop.start, variables)
        if loop.plays and (outcome := self._few_rounds(loop, start, variables)) is not None:
            return outcome
        for _ in range(0 if loop.plays or id(loop) in self.large else MOST_UNROLLED):
            effort, inner = self.b.effort, dict(variables)
            with self.b.inside(self.b.new_arm(deeper=0)) as trial:
                done, following, outcome = self._turn(loop, start, inner)
            if effort - self.b.effort > self.b.largest_unrolled and not shapes.same(done, TRUE):
                self.large[id(loop)] = widened(_first_guess(start), start, following)
                break
            self.b.adopt(trial)
            variables.update(inner)
            start = following
            if not shapes.same(done, FALSE):
                arms = partial(self._repeat, loop, start), partial(_just, outcome)
                return self.branch(done, arms, variables)
        return self._repeat(loop, start, variables)

    def _few_rounds(self, loop: c.Loop, state: Value, variables: Variables) -> Value | None:
        done: Value = FALSE
        inner = dict(variables)
        with self.b.inside(self.b.new_arm(deeper=0)) as trial:
            for _ in range(self.b.unrolled_rounds(state)):
                done, state, outcome = self._turn(loop, state, inner)
                if not shapes.same(done, FALSE):
                    break
        if not shapes.same(done, TRUE):
            return None
        self.b.adopt(trial)
        variables.update(inner)
        return outcome

    def _repeat(self, loop: c.Loop, start: Value, variables: Variables) -> Value:
        """A loop statement that carries only what changes. Guess that just the first part of the
        state does, build a turn, add each part that it changed, and go on until none is added."""
        b = self.b
        mask = self.large.get(id(loop), False)
        if not mask or not _fits(mask, start):
            mask = _first_guess(start)
        while True:
            with b.inside(b.new_arm()) as arm:
                state = varied(start, mask, arm.block.params, b.temp)
                done, following, outcome = self._turn(loop, state, dict(variables))
            wider = widened(mask, state, following)
            if wider == mask:
                break
            mask = wider
        if id(loop) in self.large:
            self.large[id(loop)] = mask
        with b.inside(arm):
            arm.block.results = [b.atom(part) for part in (done, *varying(following, mask))]
        b.leave_loop(arm)
        targets: list[Temp] = []
        result = b.merge([arm], [outcome], targets)
        args = [b.atom(part) for part in varying(start, mask)]
        b.add(Statement("rounds" if loop.plays else "loop", args, targets, loop.site, [arm.block]))
        return result


# Which parts of a value vary: all of it, none of it, item by item, or only a pool's faces.
Mask = bool | Literal["faces"] | list[Any]


def _items(value: Value) -> Sequence[Value] | None:
    return shapes.items_of(shapes.opened(shapes.in_parts(value)))


def _first_guess(state: Value) -> Mask:
    return [True, *[False] * ((shapes.length_of(state) or 1) - 1)]


def _fits(mask: Mask, value: Value) -> bool:
    if not isinstance(mask, list):
        return mask != "faces"
    items = _items(value)
    return items is not None and len(items) == len(mask) and all(map(_fits, mask, items))


def widened(mask: Mask, before: Value, after: Value) -> Mask:
    """The mask, with every part added that differs between the two values."""
    if mask is True or after is UNREACHED or (mask is False and shapes.same(before, after)):
        return mask
    if type(before) is Columns:
        after = shapes.in_parts(after)
        is_alike = type(after) is Columns and shapes.same(before.template, after.template)
        return "faces" if is_alike and len(before.lists) == 1 else True
    old, new = _items(before), _items(after)
    if old is None or new is None or len(old) != len(new) or len(old) > 4 * MOST_UNROLLED:
        return True
    masks = mask if isinstance(mask, list) else [False] * len(old)
    return [widened(*three) for three in zip(masks, old, new, strict=True)]


def varied(value: Value, mask: Mask, params: list[Temp], temp: Callable[[], Temp]) -> Value:
    """The value with a new parameter for each part that varies."""
    if mask is True:
        params.append(temp())
        return params[-1]
    if mask is False:
        return value
    if mask == "faces":
        assert isinstance(value, Columns)
        params.append(temp())
        return Columns(params[-1:], value.template)
    pairs = zip(_items(value) or (), mask, strict=True)
    return Record([varied(item, inner, params, temp) for item, inner in pairs])


def varying(value: Value, mask: Mask) -> list[Value]:
    """The parts that vary, in the order of the parameters that `varied` makes."""
    if isinstance(mask, bool):
        return [value] * mask
    if mask == "faces":
        value = shapes.in_parts(value)
        return [value.lists[0] if type(value) is Columns else UNREACHED]
    items = _items(value) or [UNREACHED] * len(mask)
    return [part for item, inner in zip(items, mask, strict=True) for part in varying(item, inner)]


def _possible(value: Value, depth: int = 6) -> list[Any] | None:
    """All that a value may be, if it is picked among known ones."""
    if type(value) is Fixed:
        return [] if value is UNREACHED or value.value is None else [value.value]
    choices: Sequence[Value] = ()
    if type(value) is Switch:
        choices = value.options
    elif picked := shapes.made_by(value, "pick"):
        choices = picked[1:]
    elif type(value) is Temp and value.maker and value.maker.op == "branch":
        at = value.maker.targets.index(value)
        choices = [block.results[at] for block in value.maker.blocks]
    elif depth and (read := shapes.made_by(value, "item")):
        wholes, index = _possible(read[0], depth - 1), read[1]
        if wholes is None or type(index) is not Fixed:
            return wholes and [part for whole in wholes for part in whole]
        return [whole[index.value] for whole in wholes if index.value < len(whole)]
    found: list[Any] = []
    for choice in choices if depth else ():
        if (some := _possible(choice, depth - 1)) is None or len(found) > 4 * MOST_UNROLLED:
            return None
        found += some
    return found or None


def _just(value: Value, _: Variables) -> Value:
    return value


def _site_in(arms: Sequence[Arm]) -> c.Site | None:
    return next((one.site for arm in arms for one in arm.block.statements if one.site), None)
