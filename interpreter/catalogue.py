"""What a ruleset holds, described for a program that lists it, or builds a form or a page."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from .dsl.builtins.table import BUILTINS
from .dsl.check.examples import examples_of
from .dsl.core.index import Index
from .dsl.core.scope import Rule
from .dsl.core.types import ListOf, MapOf, Pool, Scale, Sheet, Slot, Whole, spelled
from .dsl.source.document import Text
from .dsl.source.errors import Place
from .dsl.source.files import Layer
from .dsl.source.outline import Change, Part

_KINDS = {Whole: "int", Scale: "word", Sheet: "sheet", ListOf: "list", MapOf: "map", Pool: "pool"}


@frozen
class SourceFile:
    """One file of a ruleset. `name` is as messages give it, and `bundled` is its bundled name.

    A file that is included, or that holds a scale, is `part_of` the main file of that name.
    """

    name: str
    text: str
    path: Path | None
    bundled: str | None
    part_of: str | None = None


@frozen
class Definition:
    """One named thing as its author wrote it. `replaces` is what a variant put it in place of.

    If it `reads_original`, it builds on that. A `when`, `otherwise` or `for` of `do` has `rows`.
    """

    name: str
    text: str
    place: Place
    replaces: Definition | None = None
    reads_original: bool = False
    rows: tuple[Definition, ...] = ()


@frozen
class Input:
    """An input of a rule, or a field of a sheet.

    `type` and `default` are as written, and there is no default if it is `required`. `kind` is one
    of int, number, bool, text, word, sheet, list, map and pool. `choices` and `sheet` tell the
    scale's words or the sheet's name, also for the items of a list or a map.
    """

    name: str
    type: str
    kind: str
    required: bool
    default: str | None
    choices: tuple[str, ...]
    sheet: str | None
    low: int | None
    high: int | None
    definition: Definition


@frozen
class Example:
    """`given` can be passed as inputs. The rest is as written, with every value as text."""

    about: str
    given: Mapping[str, Any]
    parts: Mapping[str, Any]
    place: Place


@frozen
class RuleInfo:
    """`sections` maps inputs, refuse, start, steps, do, updates, until and so on to their parts.

    `steps` maps each step to its type, and `updates` names the inputs that the rule changes.
    """

    name: str
    about: str
    inputs: Mapping[str, Input]
    steps: Mapping[str, str]
    result: str
    result_type: str
    updates: tuple[str, ...]
    rolls: bool
    chooses: bool
    sections: Mapping[str, tuple[Definition, ...]]
    examples: tuple[Example, ...]
    place: Place


@frozen
class SheetInfo:
    name: str
    about: str
    fields: Mapping[str, Input]
    derived: Mapping[str, Definition]
    checks: Mapping[str, Definition]


@frozen
class ChangeInfo:
    """What a variant `added`, `replaced` or `removed`, at a path of section and part names."""

    action: str
    path: tuple[str, ...]
    definition: Definition


@frozen
class BuiltinInfo:
    name: str
    signature: str
    about: str
    examples: Mapping[str, str]


def builtins() -> list[BuiltinInfo]:
    """The built-in functions, for a manual or a help command."""
    return [
        BuiltinInfo(name, one.signature, one.about, dict(one.examples))
        for name, one in sorted(BUILTINS.items())
    ]


def source_file(layer: Layer) -> SourceFile:
    whole = None if layer.is_main else layer.main.name
    return SourceFile(layer.source.name, layer.source.text, layer.path, layer.bundled, whole)


def definition(part: Part, index: Index) -> Definition:
    node = part.node
    text = str(node).strip() if isinstance(node, Text) else node.place.text
    if not isinstance(node, Text):
        text = textwrap.dedent(" " * (node.place.column - 1) + text).strip()
    replaces = definition(part.previous, index) if part.previous else None
    rows = tuple(definitions(part.children, index).values()) if part.path[2:3] == ("do",) else ()
    is_built_on = index.reads_original(part)
    return Definition(str(part.key), text, part.key.place, replaces, is_built_on, rows)


def definitions(parts: Mapping[str, Part], index: Index) -> dict[str, Definition]:
    return {name: definition(part, index) for name, part in parts.items()}


def printed_words(scales: Mapping[str, Part]) -> dict[str, dict[str, str]]:
    return {
        name: {word: part.printed or word for word, part in scale.children.items()}
        for name, scale in scales.items()
        if scale.is_data
    }


def change_info(change: Change, index: Index) -> ChangeInfo:
    return ChangeInfo(change.action, tuple(map(str, change.path)), definition(change.part, index))


def _input(slot: Slot, part: Part, index: Index) -> Input:
    assert slot.type
    inner = slot.type
    while isinstance(inner, ListOf | MapOf):
        inner = inner.item if isinstance(inner, ListOf) else inner.value
    return Input(
        name=slot.name,
        type=spelled(slot.type),
        kind=_KINDS.get(type(slot.type)) or spelled(slot.type),
        required=slot.default is None,
        default=slot.default_text,
        choices=inner.words if isinstance(inner, Scale) else (),
        sheet=inner.name if isinstance(inner, Sheet) else None,
        low=inner.low if isinstance(inner, Whole) else None,
        high=inner.high if isinstance(inner, Whole) else None,
        definition=definition(part, index),
    )


def _inputs(slots: Mapping[str, Slot], parts: Mapping[str, Part], index: Index) -> dict[str, Input]:
    return {name: _input(slot, parts[name], index) for name, slot in slots.items()}


def _examples(rule: Part) -> Iterator[Example]:
    for example in examples_of(rule):
        given: Any = example.find("given") or {}
        parts = {str(key): value for key, value in example.items() if key not in ("about", "given")}
        about = str(example.find("about") or "")
        yield Example(about, given, parts, example.place)


def rule_info(rule: Rule, index: Index) -> RuleInfo:
    part, types = rule.part, {name: slot.type for name, slot in rule.outcome.slots.items()}
    sections = {
        name: tuple(definitions(part.section(name), index).values())
        for name in ("inputs", "refuse", "start", "steps", "do", "updates")
    }
    for name in ("until", "result", "goal", "against", "says"):
        sections[name] = (definition(part.children[name], index),) if name in part.children else ()
    return RuleInfo(
        name=rule.name,
        about=part.prose("about"),
        inputs=_inputs(rule.inputs, part.section("inputs"), index),
        steps={name: spelled(type) for name in rule.steps if (type := types[name])},
        result=rule.result_text,
        result_type=spelled(rule.outcome),
        updates=rule.updated,
        rolls=rule.rolls,
        chooses=bool(rule.choices),
        sections={name: found for name, found in sections.items() if found},
        examples=tuple(_examples(part)),
        place=part.key.place,
    )


def sheet_info(sheet: Sheet, part: Part, index: Index) -> SheetInfo:
    return SheetInfo(
        sheet.name,
        part.prose("about"),
        _inputs(sheet.fields, part.section("fields"), index),
        definitions(part.section("derived"), index),
        definitions(part.section("checks"), index),
    )
