"""From a ruleset's files to a checked program, and from a question to a function on one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from attrs import evolve, frozen

from ..core.conversions import convert, known, reported, unless_skipped
from ..core.index import named_by
from ..core.nodes import (
    NONE,
    TRUE,
    Bindings,
    Body,
    Call,
    Note,
    Site,
    Typed,
    choose,
    fresh,
    item,
    op,
)
from ..core.scope import Rule, Scope, constantly
from ..core.types import (
    BOOL,
    INT,
    JOINT,
    RESULT,
    Function,
    Outcome,
    Sheet,
    Skippable,
    Slot,
    Type,
    described,
)
from ..formulas import stacking
from ..source.discretion import discreetly
from ..source.document import Text
from ..source.errors import Enough, Error, Place, Problem
from ..source.files import Layer, Layers
from ..source.limits import Allowance, Limits
from ..source.ordering import needed_first
from ..source.outline import SECTIONS, Outline, Part
from ..syntax import parser as syntax
from ..syntax.kept_trees import kept_trees
from . import examples, says, sharing
from .columns import misread
from .definitions import Checker

T = TypeVar("T")


@frozen
class Program:
    layers: list[Layer]
    outline: Outline
    definitions: Checker
    rules: dict[str, Rule]
    sheets: dict[str, Sheet]
    checks: dict[str, dict[str, Function]]

    def layer_at(self, place: Place) -> Layer:
        return next(layer for layer in self.layers if layer.source is place.source)

    def is_own(self, place: Place) -> bool:
        """Whether it is in the file that was loaded or in one of its parts, and not in a base."""
        return self.layer_at(place).main is self.layers[-1].main


@frozen
class Query:
    """A function of a rule's inputs, and the type of what it gives."""

    body: Body
    type: Type
    site: Site


@contextmanager
def shallow(limits: Limits, place: Place | None) -> Iterator[None]:
    """Depths that are each within their limits can add up to more than Python's stack holds."""
    try:
        yield
    except RecursionError:
        hint = "Too many steps, calls and brackets depend on one another here. Split them up."
        raise limits.passed("depth", place, hint) from None


def check_program(gather: Callable[[Layers], None], limits: Limits, whole: bool = True) -> Program:
    """Unless it must be `whole`, what is faulty is left out of the program."""
    problems: list[Problem] = []
    layers = Layers(Allowance(limits), problems)
    with discreetly(layers, SECTIONS):
        gather(layers)
        bundled = [layer.source for layer in layers.found if layer.folder.shown]
        if len(bundled) < len(layers.found):
            syntax.check_lark()
        with shallow(limits, Place(layers.found[-1].source, 0, 0)), kept_trees(bundled):
            base = None if problems else sharing.base_of(layers.found, layers.allowance, _program)
            ready = base.untouched(layers.found) if base else None
            outline = Outline(layers.found, layers.allowance, problems, ready)
            base = None if problems else base
            program = base and base.variant(layers.found, outline, _program)
            if program is None:
                checker = Checker(outline.root, layers.allowance, problems)
                program = _program(layers.found, outline, checker)
            definitions = program.definitions
            definitions.base = base
        if problems and whole:
            sources = [layer.source for layer in layers.found]
            told = [_with_oddity(problem, definitions) for problem in _vetted(problems, limits)]
            blamed = [_blamed(problem, program) for problem in told]
            raise Error.of(_in_order(blamed, lambda p: (sources.index(p.source), p.start)))
    return program


def _program(layers: list[Layer], outline: Outline, definitions: Checker) -> Program:
    definitions.may_name_characters = any(one.named("characters") for one in layers)
    program = Program(layers, outline, definitions, {}, {}, {})
    with suppress(Enough):
        _check_everything(program)
    definitions.tidy()
    return program


def _vetted(problems: Sequence[Problem], limits: Limits) -> list[Problem]:
    return syntax.vetted_apart(problems, limits, partial(dice_string, limits=limits))


def _with_oddity(problem: Problem, definitions: Checker) -> Problem:
    """If a formula fails on the type of a spreadsheet's column, name the row that gave it that."""
    if not (definitions.oddities and (place := problem.place)):
        return problem
    index, line = definitions.index, place.line
    here = (use for use in index.uses_within() if use.place.source is place.source)
    named = {use.name for use in here if use.place.line == line and use.name in index}
    named |= {path for path in definitions.oddities if index.is_written_at(path, place)}
    for path in (path for name in sorted(named) for path in index.reached(name)):
        oddity = definitions.oddities.get(path)
        if oddity and (path in named or described(oddity.type) in problem.message):
            odd = oddity.problem
            return evolve(
                problem, hint=f"{problem.hint}\n{odd.place}: {odd.message}\n{odd.hint}".strip()
            )
    return problem


def _blamed(problem: Problem, program: Program) -> Problem:
    """If a variant breaks a formula of its base, the place to mend is in the variant."""
    place, sources = problem.place, [layer.source for layer in program.layers]
    if place is None:
        return problem
    layer, line = program.layer_at(place), place.line
    later = sources[sources.index(layer.main) + 1 :]
    suspects = [
        change
        for change in reversed(program.outline.changes)
        if change.part.key.place.source in later
        if layer.folder.shown or change.action == "removed"
    ]
    uses = program.definitions.index.uses_within() if suspects else []
    beside = [use for use in uses if use.place.source is place.source and use.place.line == line]
    for near in ([use for use in beside if place.start <= use.place.start < place.end], beside):
        named = {use.name for use in near}
        for change in suspects:
            # What was removed is in no index, and is itself the fault.
            if named_by(change.path) in named or change.path[-1] == place.text:
                message = f"The base no longer works once `{change.path[-1]}` is {change.action}."
                hint = f"{place}: {problem.message}\nUndo this, or change what uses it as well."
                return Problem(message, change.part.key.place, hint)
    return problem


def _in_order(problems: list[Problem], key: Callable[[Place], tuple[int, int]]) -> list[Problem]:
    """One problem for each place, from the top down."""
    first = {key(problem.place): problem for problem in reversed(problems) if problem.place}
    return [first[at] for at in sorted(first)] or problems


def _check_everything(program: Program) -> None:
    definitions = program.definitions
    attempt = definitions.attempt
    definitions.check_names_differ()
    for name in definitions.constant_parts:
        attempt(definitions.constant, name)
    for name, scale in definitions.scales.items():
        part = definitions.scale_parts[name]
        scope = Scope(definitions, name, part.key)
        # A misspelt column also leaves the right one short, so stop at the first fault.
        given = Counter(key for word in part.children.values() for key in word.children)
        for column in sorted(scale.columns, key=given.__getitem__):
            if not attempt(definitions.column, scale, column, NONE, scope):
                definitions.abandon("column", [f"{name}.{other}" for other in scale.columns])
                break
    for name in definitions.stacking_parts:
        attempt(stacking.policy, definitions, name)
    for name, part in definitions.sheet_parts.items():
        if sheet := attempt(definitions.sheet, name):
            program.sheets[name] = sheet
            for field in sheet.derived:
                attempt(definitions.derived, sheet, field)
            for field in sheet.fields:
                attempt(definitions.field_default, sheet, field)
            checks = part.section("checks").items()
            found = {key: attempt(definitions.sheet_check, sheet, one) for key, one in checks}
            program.checks[name] = {key: check for key, check in found.items() if check}
    for name in needed_first(definitions.rule_parts, partial(_called_by, definitions)):
        attempt(definitions.rule, name)
    for name, part in definitions.rule_parts.items():
        if rule := attempt(definitions.rule, name):
            program.rules[name] = rule
            if ("rules", name) in definitions.kept:
                continue
            if said := part.children.get("says"):
                says.check_says(definitions, rule, not program.is_own(said.key.place))
        attempt(examples.check_shape, part)
    if not definitions.problems:
        definitions.problems += misread(definitions.oddities, definitions.index)


def _called_by(definitions: Checker, name: str) -> list[str]:
    if definitions.is_settled("rule", name) or ("rules", name) in definitions.kept:
        return []
    rule = definitions.rule_parts[name]
    parts = [one for section in ("start", "steps") for one in rule.section(section).values()]
    parts += [rule.children[key] for key in ("do", "updates", "result") if key in rule.children]
    called = [word for part in parts for word in definitions.mentions(part, "call")]
    return [word for word in called if word in definitions.rule_parts]


def _checked(definitions: Checker, place: Place, check: Callable[[], T]) -> T:
    result = None
    with shallow(definitions.limits, place), suppress(Enough):
        result = definitions.attempt(check)
    if result is None or definitions.problems:
        raise Error.of(dict.fromkeys(definitions.problems))
    return result


def _called(rule: Rule) -> tuple[Body, Bindings, dict[str, Typed]]:
    """The start of a function that plays the rule, and the value of each slot after it."""
    params, names = tuple(fresh() for _ in rule.inputs), Bindings()
    outcome = names.name(Call(rule.name, params, rule.site))
    slots = enumerate(rule.outcome.slots.items())
    values = {name: Typed(item(outcome, i), known(slot.type)) for i, (name, slot) in slots}
    if rule.outcome.skippable:
        values[RESULT].type = Skippable(values[RESULT].type)
    return Body(params, NONE, rule.rolls), names, values


def report(rule: Rule) -> Query:
    """What a roll hands back: the result, the steps, then the updated inputs."""
    body, names, values = _called(rule)
    as_given = partial(reported, site=rule.site)
    shown = {name: unless_skipped(values[name], as_given) for name in (RESULT, *rule.steps)}
    shown |= {name: values[name] for name in rule.updated}
    body.core = names.around(op("tuple", *(value.core for value in shown.values())))
    slots = {name: Slot(name, value.type) for name, value in shown.items()}
    return Query(body, Outcome(rule.name, slots), rule.site)


def question(
    definitions: Checker, rule: Rule, of: Text | Sequence[Text] | None, given: Text | None
) -> Query:
    """A function that gives (whether `given` holds, the value of `of`)."""
    body, names, values = _called(rule)
    try:
        return _asked(definitions.for_question(), body, names, values, of, given, rule.site)
    except Error as error:
        error.problems = tuple(_vetted(error.problems, definitions.limits))
        raise


def _asked(
    definitions: Checker,
    body: Body,
    names: Bindings,
    values: Mapping[str, Typed],
    of: Text | Sequence[Text] | None,
    given: Text | None,
    site: Site,
) -> Query:
    bound = {name: constantly(value) for name, value in values.items() if name != RESULT}
    bound.setdefault("result", constantly(values[RESULT]))

    def asked(text: Text, type: Type | None = None) -> Typed:
        scope = Scope(definitions, "the question", text, bound, repeated=True)
        tree, at = scope.parse(text).parts[0], Site(text.place, scope.owner)
        if tree.data == "list" and len(tree.parts) > 1 and type is None:
            return joint([text.part(part.start_pos, part.end_pos) for part in tree.parts])
        value = scope.check(tree, type)
        return Typed(convert(value, type, at, "`given`"), type) if type else reported(value, at)

    def joint(texts: Sequence[Text]) -> Typed:
        parts = [asked(text) for text in texts]
        slots = {str(index): Slot(str(texts[index]), part.type) for index, part in enumerate(parts)}
        type = Sheet(JOINT, slots, authored=False)
        return Typed(op("tuple", *(part.core for part in parts)), type)

    def check() -> Query:
        holds = names.name(asked(given, BOOL).core) if given is not None else TRUE
        if of is None:
            value = reported(values[RESULT], site)
        else:
            value = asked(of) if isinstance(of, Text) else joint(of)
        body.core = names.around(op("tuple", holds, choose(holds, value.core, NONE)))
        return Query(body, value.type, site)

    return _checked(definitions, site.place, check)


_EMPTY = Text.alone("", "")


def dice_string(
    text: Text,
    inputs: Sequence[str],
    limits: Limits,
    asking: tuple[Text | Sequence[Text] | None, Text | None] | None = None,
) -> Query:
    """A formula on its own, in which `inputs` name whole numbers. With `asking`, a question."""
    syntax.check_lark()
    definitions = Checker(Part(_EMPTY, _EMPTY), Allowance(limits), [])
    variables = {name: Typed(fresh(), INT) for name in inputs}
    site = Site(text.place, "")
    scope = Scope(definitions, "", text, {name: constantly(v) for name, v in variables.items()})
    value = _checked(definitions, text.place, lambda: scope.check(scope.parse(text)))
    body = Body(tuple(value.core for value in variables.values()), NONE)  # type: ignore[misc]
    if asking is None:
        value = reported(value, site)
        body.core = Note("formula", value.core, text=text)
        return Query(body, value.type, site)
    names = Bindings()
    values = {RESULT: Typed(names.name(value.core), value.type), **variables}
    return _asked(definitions, body, names, values, *asking, site)
