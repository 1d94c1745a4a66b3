"""Check one rule, and lower it to one function."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, partial

from attrs import define

from ..core import members
from ..core.choices import PLAY, Goal, choices_in
from ..core.conversions import as_number, convert, known, settled, unless_skipped
from ..core.nodes import (
    NONE,
    TRUE,
    Body,
    ChoicePoint,
    Const,
    Core,
    Let,
    Loop,
    Note,
    Site,
    Typed,
    Var,
    choose,
    fresh,
    item,
    op,
)
from ..core.scope import Binding, Definitions, Rule, Scope, Uses, constantly
from ..core.types import BOOL, INT, RESULT, Outcome, Skippable, Slot, Type, loosened
from ..formulas import choices, clauses
from ..source.document import Text
from ..source.errors import Broken, Error
from ..source.ordering import earliest_first, needed_first
from ..source.outline import Part
from . import declarations, goals
from .rosters import Arrival, Rosters, outermost_sheets
from .rows import Frame, Rows
from .updates import lower_updates
from .variables import NeedsRoster, Steps, Widen
from .writes import Writes

ROUND = "round"
_MOST_WIDENINGS = 20


@define
class _Step:
    core: Core
    type: Type | None
    reads: Iterable[str]


def check_rule(definitions: Definitions, part: Part) -> Rule:
    scope = Scope(definitions, f"the rule `{part.key}`", part.key)
    inputs = {n: declarations.declared_slot(scope, p) for n, p in part.section("inputs").items()}
    types = {name: slot.type for name, slot in inputs.items() if slot.type}
    rosters = Rosters(str(part.key), types, Site(part.key.place, scope.owner))
    if "do" in part.children:
        rosters.kinds.update(sheet for type in types.values() for sheet in outermost_sheets(type))
    widened: dict[object, Type] = {}
    for _ in range(_MOST_WIDENINGS + len(part.node.place.text) // 20 * ("do" in part.children)):
        try:
            return _RuleChecker(definitions, part, inputs, rosters, widened).check()
        except Widen as widen:
            widened[widen.key] = widen.type
        except NeedsRoster as needs:
            rosters.kinds.update(needs.sheets)
            widened.clear()
    last = next(reversed(widened))
    message = f"The updates keep changing what kind of value `{getattr(last, 'key', last)}` is."
    raise Error(message, part.key.place, "Give it a value of the same kind in every round.")


class _RuleChecker:
    def __init__(
        self,
        definitions: Definitions,
        part: Part,
        inputs: dict[str, Slot],
        rosters: Rosters,
        widened: dict[object, Type],
    ) -> None:
        self.definitions, self.part, self.widened = definitions, part, widened
        self.inputs, self.rosters, self.frame = inputs, rosters, Frame()
        self.name = str(part.key)
        self.starts, self.steps = part.section("start"), part.section("steps")
        self.loops = "until" in part.children
        self.uses = Uses()
        self.mentions = cache(self._mentions)
        names = [*self.inputs, *self.starts, *self.steps, *[ROUND] * self.loops]
        self.variables = {name: fresh() for name in names}
        self.paths = {
            name: one.path
            for section in ("inputs", "start", "steps")
            for name, one in part.section(section).items()
        }
        self.params = {name: fresh() for name in self.inputs}
        self.entering = {
            name: rosters.joined(Typed(self.params[name], type), Arrival.ENTERS, frozenset([name]))
            for name, type in rosters.inputs.items()
        }
        for name, value in self.entering.items():
            if value.core is self.params[name]:
                self.params[name] = self.variables[name]
        self.changeable: dict[str, Typed] = {}
        self.writes = Writes(self.changeable, self.starts, rosters)
        self.before = self._bindings(self.variables)
        self.opening = {n: self.before[n] for n in (*self.inputs, *self.starts)}
        self._check_names_differ()

    def _check_names_differ(self) -> None:
        seen = {ROUND: "the number of the round"} if self.loops else {}
        for section, what in (
            ("inputs", "an input"),
            ("start", "a `start` value"),
            ("steps", "a step"),
        ):
            for name, part in self.part.section(section).items():
                if name in seen:
                    message = f"`{name}` is already {seen[name]} of this rule."
                    hint = "Choose another name. To change a value, use `updates`."
                    raise Error(message, part.key.place, hint)
                seen[name] = what

    def _bindings(self, variables: Mapping[str, Var]) -> dict[str, Binding]:
        def read(name: str, scope: Scope) -> Typed:
            scope.uses.reads[name] = None
            return Typed(variables[name], known(self._type(name)))

        return {name: partial(read, name) for name in variables}

    def _type(self, name: str) -> Type | None:
        if name in self.inputs:
            return self.entering[name].type if name in self.entering else None
        if name in self.frame.named:
            return self.frame.type_of(name)
        return self._step(name).type if name in self.steps or name in self.starts else INT

    def _scope(self, what: str, part: Part, names: Mapping[str, Binding]) -> Scope:
        owner, uses = f"{what} of the rule `{self.name}`", Uses(part.path)
        return Scope(self.definitions, owner, part.key, names, uses, self._waits, paths=self.paths)

    def _absorb(self, scope: Scope) -> None:
        self.uses.rolls += scope.uses.rolls
        self.uses.calls = max(self.uses.calls, scope.uses.calls)

    def _mentions(self, name: str) -> set[str]:
        part = self.steps.get(name) or self.starts.get(name)
        return self.variables.keys() & self.definitions.mentions(part, "name") if part else set()

    def _waits(self, name: str) -> bool:
        """Whether working out this name would need a step that is being checked."""
        unread, reached = [name], {name}
        while unread:
            if self.definitions.is_checking(self, current := unread.pop()):
                return True
            if not self.definitions.is_settled(self, current):
                self.definitions.allowance.spend(
                    "terms", current in self.steps, self.part.key.place
                )
                unread += self.mentions(current) - reached
                reached |= self.mentions(current)
        return False

    def _step(self, name: str) -> _Step:
        return self.definitions.settle(self, name, lambda: self._check_step(name))

    def _check_step(self, name: str) -> _Step:
        is_start = name in self.starts
        part = (self.starts if is_start else self.steps)[name]
        scope = self._scope(f"the step `{name}`", part, self.opening if is_start else self.before)
        value = clauses.check_part(scope, part)
        if is_start:
            site = Site(part.node.place, scope.owner)
            type = self.widened.get(name) or loosened(clauses.complete(value, part).type)
            value = Typed(convert(value, type, site), type)
        self._absorb(scope)
        self.definitions.index.note_type(part.path, value.type)
        noted = Typed(Note("step", value.core, value.type, name), value.type)
        could_grow, value = self.rosters.may_grow, self.rosters.joined(noted, Arrival.IS_NAMED)
        if is_start:
            self.writes.takes(name, value.type)
            value.type, self.rosters.may_grow = (
                members.owned(value.type, frozenset([name])),
                could_grow,
            )
        return _Step(value.core, value.type, scope.uses.reads)

    def _attempted(self, name: str) -> _Step:
        return self.definitions.attempt(self._step, name) or _Step(NONE, None, ())

    def _refusal(self, part: Part) -> _Step:
        scope = self._scope("a refusal", part, self.before)
        test = clauses.when_condition(scope, part.key)
        message = clauses.check_node(scope, part.node, None, as_text=True).core
        self._absorb(scope)
        refusal = op("refuse", message, site=Site(part.key.place, f"the rule `{self.name}`"))
        return _Step(choose(test, refusal, NONE), None, scope.uses.reads)

    def _choices(self, *cores: Core) -> tuple[ChoicePoint, ...]:
        definitions = self.definitions

        def in_call(name: str) -> Iterable[ChoicePoint]:
            if name in definitions.rule_parts:
                return definitions.rule(name).choices
            body = definitions.functions.get(name)
            return self._choices(body.core) if body and body.rolls else ()

        return choices_in(cores, in_call) if PLAY in definitions.constants else ()

    def _in_order(self, refusals: list[_Step], steps: Mapping[str, _Step], chooses: bool) -> Steps:
        """Each as early as written, once what it reads is there. Refusals stand first.

        A chooser must not see a die that is written below, so where there are choices a step does
        not wait: what it reads is brought forward.
        """
        if chooses:
            written = {name: position for position, name in enumerate(steps)}
            reads = {
                name: sorted(written.keys() & step.reads, key=written.__getitem__)
                for name, step in steps.items()
            }
            steps = {name: steps[name] for name in needed_first(steps, reads.__getitem__)}
            self._tell_choosers(steps)
        entries = [
            *((fresh(), one) for one in refusals),
            *((self.variables[n], s) for n, s in steps.items()),
        ]
        positions = {name: index for index, name in enumerate(steps, len(refusals))}
        needs = [[positions[read] for read in step.reads if read in steps] for _, step in entries]
        return [(entries[index][0], entries[index][1].core) for index in earliest_first(needs)]

    def _tell_choosers(self, in_order: Mapping[str, _Step]) -> None:
        """Each choice in a step learns the names that are worked out before it."""
        is_start = in_order.keys() <= self.starts.keys()
        names = [*self.inputs] if is_start else [*self.opening, *[ROUND] * self.loops]
        for name, step in in_order.items():
            for point in choices_in([step.core], lambda _: ()):
                self.definitions.allowance.spend("terms", len(names), point.site.place)
                types = {one: self.definitions.attempt(self._type, one) for one in names}
                choices.tell(point, {n: Typed(self.variables[n], t) for n, t in types.items() if t})
            names.append(name)

    def _closing(self, part: Part, names: Mapping[str, Binding], type: Type | None) -> Typed:
        """`until` or `result`, which see the updated values."""
        key = str(part.key)
        scope = self._scope(f"the `{key}`", part, names)
        value = clauses.complete(clauses.check_part(scope, part, type), part)
        if type:
            value = Typed(
                convert(value, type, Site(part.node.place, scope.owner), f"`{key}`"), type
            )
        self._absorb(scope)
        if isinstance(part.node, Text) and part.node in (*self.steps, *self.frame.named, ROUND):
            return Typed(Note("silent", value.core), value.type)
        return Typed(Note("step", value.core, value.type, key), value.type)

    def _default_result(self) -> Part | None:
        """The last step, or row that always runs, in the file that first defines the rule."""
        named = [one.part for name, one in self.frame.named.items() if name in self.frame.sure]
        parts = [*self.steps.values(), *named]
        return next(reversed(list(filter(self._is_from_first_file, parts)) or parts), None)

    def _is_from_first_file(self, part: Part) -> bool:
        return part.oldest.key.place.source is self.part.key.place.source

    def _result(self, names: Mapping[str, Binding]) -> tuple[Typed, str]:
        last = self._default_result()
        if written := self.part.children.get("result"):
            text = " ".join(written.node.place.text.split())
            if last and not self._is_from_first_file(written):
                # A variant's `original` is the result that the base left unsaid.
                written = written.over(Part(written.key, last.key))
            return self._closing(written, names, None), text
        if last is None:
            if not any(map(self.part.section, ("do", "updates", "refuse"))):
                hint = "Add `steps:`, and under it a line such as `roll: 2d6`."
                raise Error(f"The rule `{self.name}` has no steps.", self.part.key.place, hint)
            return Typed(TRUE, BOOL), "true"
        return Typed(self.variables[last.key], known(self._type(last.key))), str(last.key)

    def check(self) -> Rule:
        attempt, variables = self.definitions.attempt, self.variables
        for part in self.part.section("inputs").values():
            attempt(declarations.check_default, self.definitions, self.name, self.inputs, part)
        for name in needed_first(
            [*self.starts, *self.steps], lambda one: sorted(self.mentions(one))
        ):
            if name in self.starts or name in self.steps:
                self._attempted(name)
        starts = {name: self._attempted(name) for name in self.starts}
        steps = {name: self._attempted(name) for name in self.steps}
        refusals = [attempt(self._refusal, part) for part in self.part.section("refuse").values()]
        in_round = {*self.steps, ROUND}
        early = [one for one in refusals if one and in_round.isdisjoint(one.reads)]
        late = [one for one in refusals if one and not in_round.isdisjoint(one.reads)]

        types = {name: self._type(name) for name in self.inputs}
        types |= {name: step.type for name, step in (starts | steps).items()}
        self.changeable |= {n: Typed(variables[n], t) for n in self.opening if (t := types[n])}
        rows = Rows(self.writes, self.widened, self._absorb)
        with self.rosters.variables.watching() as changed:
            changes = self._changes(rows)
        cores = [step.core for step in (starts | steps).values()] + [core for _, core in changes]
        chooses = bool(self._choices(*cores))
        one_round = [*self._in_order(late, steps, chooses), *changes]
        types |= {name: self.frame.type_of(name) for name in self.frame.named}
        types |= {ROUND: INT} if self.loops else {}
        variables = {name: variables[name] for name in types}
        after = self._bindings(variables)

        entering = [
            (variables[n], v.core) for n, v in self.entering.items() if not isinstance(v.core, Var)
        ]
        body = [*entering, *self._in_order(early, starts, chooses)]
        if self.loops:
            until = attempt(self._closing, self.part.children["until"], after, BOOL)
            body += self._looped(one_round, until.core if until else TRUE, changed)
        else:
            body += one_round
        result, result_text = attempt(self._result, after) or (None, "")
        result, skippable = result and attempt(unless_skipped, result, settled), None
        if result and isinstance(result.type, Skippable):
            last = self.steps.get(result_text, self.part)
            skippable = Slot(result_text, result.type, last.key.place)
        attempt(rows.check_all_are_meant, self.definitions.index)

        values = {RESULT: result} | {n: t and Typed(variables[n], t) for n, t in types.items()}
        values = {name: value and self.rosters.released(value) for name, value in values.items()}
        slots = {
            n: Slot(n, v.type if v else None, path=self.paths.get(n, ())) for n, v in values.items()
        }
        if isinstance(type := slots[RESULT].type, Skippable):
            slots[RESULT].type = type.value
        self.definitions.index.note_type(self.part.path, slots[RESULT].type)
        held = op("tuple", *(value.core if value else NONE for value in values.values()))
        core, rolls = Let((*self.rosters.emptied(), *body), held), bool(self.uses.rolls)
        outcome = Outcome(self.name, slots, frozenset(self.starts), skippable, result_text)
        params = tuple(self.params.values())
        inputs = tuple((name, value) for name in self.inputs if (value := values[name]))
        self.definitions.functions[self.name] = Body(params, core, rolls, outcome, inputs)
        if self.uses.calls >= self.definitions.limits.calls:
            raise self.definitions.limits.passed("calls", self.part.key.place)
        points, against = self._choices(core), self.part.children.get("against")
        is_sound = not self.definitions.problems  # or a faulty choice may be missing
        return Rule(
            self.name,
            self.part,
            self.inputs,
            outcome,
            steps=tuple(name for name in types if name not in self.inputs),
            updated=tuple(filter(self.writes.changed().__contains__, self.inputs)),
            rewrites=frozenset(self.writes.rewrites),
            result_text=result_text,
            rolls=rolls,
            calls=self.uses.calls + 1,
            choices=points,
            goal=attempt(self._goal, after, result) if "goal" in self.part.children else None,
            against=attempt(goals.read_against, against.node, points)
            if against and points and is_sound
            else None,
        )

    def _goal(self, names: Mapping[str, Binding], result: Typed | None) -> Goal:
        """It is checked here, and lowered with each question that plays for it."""
        if result is None:
            raise Broken
        part = self.part.children["goal"]
        goal = goals.read_goal(part.node)
        scope = self._scope("the `goal`", part, {"result": constantly(result), **names})
        scope = scope.reading(goal.formula)
        as_number(*scope.operand(scope.parse(goal.formula).parts[0]), "a goal")
        return goal

    def _rows(self) -> list[Part]:
        """A step that a variant adds runs last, or else just before the first row that reads it."""
        rows = self.part.section("do")
        added = {name for name, row in rows.items() if not self._is_from_first_file(row)}
        added -= self.opening.keys()

        def needs(row: Part) -> list[str]:
            inner = [name for one in row.children.values() for name in needs(one)]
            return [
                name for name in self.definitions.mentions(row, "name") if name in added
            ] + inner

        order = needed_first(rows, lambda name: needs(rows[name])) if added else rows
        return [rows[name] for name in order]

    def _changes(self, rows: Rows) -> Steps:
        """`do`, and then `updates`, which read what it left."""
        if len(self.changeable) < len(self.opening):
            if "do" in self.part.children:
                raise Broken  # what reads its rows would be blamed for their absence
            return []
        scope = self._scope("the rows", self.part, self.before)
        steps, self.frame = rows.lower(scope, self._rows())
        for name, named in self.frame.named.items():
            self.variables[name], self.paths[name] = named.variable, named.part.path
        scope = self._scope("the updates", self.part, self._bindings(self.variables))
        parts = self.part.section("updates").values()
        steps += self.definitions.attempt(lower_updates, scope, parts, self.writes) or []
        self._absorb(scope)
        return steps

    def _looped(self, one_round: Steps, until: Core, changed: Iterable[Var]) -> Steps:
        state, outcome, clock = fresh(), fresh(), self.variables[ROUND]
        lasting = {self.variables[name]: value.type for name, value in self.changeable.items()}
        with self.rosters.variables.watching() as tidied:
            tidying = self.rosters.tidied(lasting) if self.rosters.may_grow else []
        carried = list(dict.fromkeys([*changed, *tidied, *self.rosters.found.values()]))
        leaving = [*carried, *(self.variables[n] for n in (*self.steps, *self.frame.named, ROUND))]
        entering = [(variable, item(state, i)) for i, variable in enumerate([clock, *carried])]
        done, left = fresh(), fresh()
        ending = [(done, until), (left, op("tuple", *leaving)), *tidying]
        verdict = op("tuple", done, op("tuple", op("add", clock, Const(1)), *carried), left)
        body = Note("round", Let((*entering, *one_round, *ending), verdict))
        site = Site(self.part.children["until"].key.place, f"the rule `{self.name}`")
        loop = Loop(state, op("tuple", Const(1), *carried), body, site, plays=True)
        return [(outcome, loop), *((v, item(outcome, i)) for i, v in enumerate(leaving))]
