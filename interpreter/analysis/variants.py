"""Write settings down as a variant of their game."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..dsl.core.types import TEXT, ListOf, MapOf, Scale, Sheet, Type
from ..dsl.source.errors import Error
from ..runtime.values import exported
from .game import Game, Inputs
from .settings import Knob, formula_of, knob, nested, turned
from .variables import parts_of

SIGNATURE = "# Written by houserule tune."


def variant_files(
    game: Game[Any], rule: str, inputs: Inputs, values: Mapping[str, Any], path: Path
) -> dict[Path, bytes]:
    """The variant, and a file beside it for each character that it changes.

    A constant and a cell are replaced, an input gets a new default, and a part of a character
    is changed on that character.
    """
    last, found = game.program.layers[-1], game.rule(rule)
    if not (last.bundled or last.path):
        raise Error("This ruleset is not a file, so no variant can extend it.")
    base = last.bundled or Path(os.path.relpath(last.path or "", path.parent)).as_posix()
    knobs = [(knob(game, rule, name), value) for name, value in values.items()]
    changed, own = turned(game, rule, inputs, knobs)
    old, new = _parts(game, rule, inputs), _parts(changed, rule, own)
    tree: dict[str, Any] = {"title": formula_of(path.stem), "extends": formula_of(base)}
    files, characters = {}, {}
    for one, value in knobs:
        root = one.path[0]
        if one.kind == "cell":
            scale, word, column = one.path
            _put(tree, ("scales", scale, word, column), formula_of(value))
        elif one.kind == "constant":
            type = game.definitions.constants[root].type
            _put(tree, ("constants", root), _written(changed.library.constants[root], type))
        elif owner := _character_with(game, old, one):
            characters[owner[0]] = owner[1]
        elif len(one.path) == 1 or root not in (inputs or {}):
            default = f"= {_formula(*new[root,])}"
            _put(tree, ("rules", found.name, "inputs", root), formula_of(default))
        else:
            raise Error(
                f"`{one.name}` is not part of the game or of one of its characters, so a variant "
                "cannot hold it.",
                hint=f"Set it to {value} where `{root}` is written, or add that to `characters`.",
            )
    for name, at in characters.items():
        if old[at] == new[at]:  # a copy would only hide later edits of the original
            continue
        if any(old[other] == old[at] and new.get(other) != new[at] for other in old):
            raise Error(
                f"`{name}` is given more than once, and a variant would change each of them.",
                hint="Copy the character under another name, and give the copy to one input.",
            )
        files[path.parent / path.stem / f"{name}.yaml"] = _sheet_file(changed, *new[at])
    if files:
        tree["characters"] = formula_of([f"{path.stem}/{file.name}" for file in files])
    return {path: f"{SIGNATURE}\n{''.join(nested(tree))}".encode(), **files}


def _put(tree: dict[str, Any], path: tuple[str, ...], text: str) -> None:
    for key in path[:-1]:
        tree = tree.setdefault(key, {})
    tree[path[-1]] = text


def _parts(game: Game[Any], rule: str, inputs: Inputs) -> dict[tuple[str, ...], Any]:
    """Each input, and each sheet within one, by its path."""
    slots, (args, _) = game.rule(rule).inputs, game.case(rule, inputs)
    return {
        knob(game, rule, name).path: (part, type)
        for root, held in zip(slots, args, strict=True)
        for name, part, type in parts_of(root, held, slots[root].type)
        if name == root or isinstance(type, Sheet)
    }


def _character_with(
    game: Game[Any], parts: Mapping[tuple[str, ...], Any], one: Knob
) -> tuple[str, tuple[str, ...]] | None:
    """The name of the game's character that the knob is part of, and where that stands."""
    for size in range(1, len(one.path)):
        held, type = parts.get(one.path[:size], (None, None))
        for name in game.cast.members if isinstance(type, Sheet) else ():
            with suppress(Error):
                if game.cast.named(name, type)._held == held:
                    return name, one.path[:size]
    return None


def _sheet_file(game: Game[Any], held: Any, sheet: Sheet) -> bytes:
    """Fields that have their defaults are left out, so that they go on following them."""
    from ..characters.splicing import new_text

    fields, parts = exported(held, sheet), dict(zip(sheet.fields, held, strict=False))
    call = game.cast.reader().call
    for name, slot in sheet.fields.items():
        if (default := slot.default) and call(
            default.name, [*map(parts.get, default.reads)]
        ) == parts[name]:
            del fields[name]
    return f"{SIGNATURE}\n{new_text(fields)}".encode()


def _written(held: Any, type: Type) -> str:
    return formula_of(_formula(held, type))


def _formula(held: Any, type: Type | None) -> str:
    """A formula that gives the value."""
    if isinstance(type, Sheet):
        slots = zip(type.fields.items(), held, strict=False)
        fields = (f"{name}={_formula(part, slot.type)}" for (name, slot), part in slots)
        return f"{type.name}({', '.join(fields)})"
    if isinstance(type, ListOf):
        return f"[{', '.join(_formula(part, type.item) for part in held)}]"
    if isinstance(type, MapOf):
        pairs = zip(held[0].written, held[1], strict=True)
        entries = (
            f"{_formula(key, type.key)}: {_formula(part, type.value)}" for key, part in pairs
        )
        return f"{{{', '.join(entries)}}}"
    value = exported(held, type)
    if isinstance(type, Scale):
        return f"{type.name}.{value}"
    if type == TEXT:
        return json.dumps(value.replace("{", "{{").replace("}", "}}"), ensure_ascii=False)
    return str(value).lower() if isinstance(value, bool) else str(value)
