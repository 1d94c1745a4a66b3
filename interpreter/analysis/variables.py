"""What a rule reads that a designer can change: inputs and their parts, constants and cells."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from attrs import frozen

from ..dsl.core.types import BOOL, DICE, NUMBER, ListOf, MapOf, Scale, Sheet, Type, Whole
from ..dsl.source.document import Text
from ..dsl.source.errors import Error
from ..dsl.source.outline import NamePath
from ..runtime.values import exported
from .game import Game, Inputs, Of
from .settings import Knob, knob, read_by

_KINDS: dict[Type | None, str] = {BOOL: "bool", DICE: "dice", NUMBER: "number"}


@frozen
class Variable:
    """`name` is as `vary` takes it, and `source` is `input`, `constant` or `cell`. `kind` is `int`,
    which may have a `low` and a `high`, `word` with its `choices`, `number`, `bool` or `dice`."""

    name: str
    source: str
    value: Any
    kind: str
    choices: tuple[str, ...] = ()
    low: int | None = None
    high: int | None = None


class Leaf(NamedTuple):
    """A value as it is held. With no `type` it is a cell's formula, which rolls more than dice.

    A cell is `in_play` if an input, a constant or the rule has its word, or has none of its scale.
    """

    knob: Knob
    held: Any
    type: Type | None
    in_play: bool = True

    @property
    def value(self) -> Any:
        return exported(self.held, self.type) if self.type else self.held


def _kind(type: Type | None) -> str | None:
    return (
        "int"
        if isinstance(type, Whole)
        else "word"
        if isinstance(type, Scale)
        else _KINDS.get(type)
    )


def parts_of(name: str, held: Any, type: Type | None) -> Iterator[tuple[str, Any, Type | None]]:
    """A value, and then each part within it, by the names that `--vary` takes."""
    yield name, held, type
    if isinstance(type, Sheet) and type.authored:
        for (field, slot), part in zip(type.fields.items(), held, strict=False):
            yield from parts_of(f"{name}.{field}", part, slot.type)
    elif isinstance(type, ListOf):
        for at, part in enumerate(held, 1):
            yield from parts_of(f"{name}[{at}]", part, type.item)
    elif isinstance(type, MapOf):
        for key, part in zip(held[0].written, held[1], strict=True):
            word = str(exported(key, type.key))
            step = f".{word}" if word.isidentifier() else f'["{word}"]'
            yield from parts_of(name + step, part, type.value)


def leaves(game: Game[Any], rule: str, inputs: Inputs, of: Of, given: str | None) -> Iterator[Leaf]:
    known, constants, slots = game.definitions, game.library.constants, game.rule(rule).inputs
    (args, _), read = game.case(rule, inputs), read_by(game, rule, of, given)
    wholes = [(name, held, slots[name].type) for name, held in zip(slots, args, strict=True)]
    wholes += [
        (name, constants[name], known.constants[name].type)
        for name in known.constant_parts
        if ("constants", name) in read and name not in slots
    ]
    words: dict[str, set[int]] = {}
    for name, held, type in (part for whole in wholes for part in parts_of(*whole)):
        if isinstance(type, Scale):
            words.setdefault(type.name, set()).add(held)
        if isinstance(type, MapOf) and isinstance(type.key, Scale):
            words.setdefault(type.key.name, set()).update(held[0].written)
        if _kind(type) and (one := knob(game, rule, name)).defined in read:
            yield Leaf(one, held, one.type)
    for name, scale in known.scales.items():
        if name not in slots:
            yield from _cells(game, rule, scale, read, words.get(name))


def _cells(
    game: Game[Any], rule: str, scale: Scale, read: Collection[NamePath], words: set[int] | None
) -> Iterator[Leaf]:
    for column in (one for one in scale.columns if ("columns", scale.name, one) in read):
        values = game.library.constants.get(f"{scale.name}.{column}")
        for at, word in enumerate(scale.words):
            one = knob(game, rule, f"{scale.name}.{word}" + f".{column}" * (len(scale.columns) > 1))
            in_play = words is None or at in words or ("scales", scale.name, word) in read
            if values is None:
                yield Leaf(one, *_rolled(game, one), in_play)
            elif _kind(one.type):
                yield Leaf(one, values[at], one.type, in_play)


def _rolled(game: Game[Any], cell: Knob) -> tuple[Any, Type | None]:
    """A cell of a column that rolls: its dice or, if it is more than that, its formula."""
    scale, word, column = cell.path
    node = game.definitions.scale_parts[scale].children[word].children[column].node
    try:
        return game.cast.reader().read(node, DICE, cell.name), DICE
    except Error:
        return str(node) if isinstance(node, Text) else " ".join(node.place.text.split()), None


def variables(
    game: Game[Any], rule: str, inputs: Inputs, of: Of, given: str | None
) -> list[Variable]:
    found = []
    for leaf in leaves(game, rule, inputs, of, given):
        if leaf.in_play and (kind := _kind(type := leaf.type)):
            choices = type.words if isinstance(type, Scale) else ()
            ends = (type.low, type.high) if isinstance(type, Whole) else (None, None)
            found.append(Variable(leaf.knob.name, leaf.knob.kind, leaf.value, kind, choices, *ends))
    return found
