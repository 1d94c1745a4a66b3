"""What a bare name means."""

from __future__ import annotations

import re

from ..core.conversions import present, settled
from ..core.nodes import NONE, Const, Constant, Typed
from ..core.scope import Scope
from ..core.types import (
    BOOL,
    ListOf,
    Member,
    Scale,
    Sheet,
    Type,
)
from ..source.errors import Problem, advice
from ..source.spelling import did_you_mean, listed, nearest, suggestion
from ..syntax.foreign_notation import recognised
from ..syntax.parser import Syntax

_TRUTHS = {"true": True, "false": False}
_NAMED_DICE = re.compile(r"(\w+?)([dD]\d+)")
_SPECIAL_HINTS = {
    "original": "`original` is what a variant replaces, and the base has nothing of this name.",
    "round": "Only a rule with `until` has rounds.",
    "yes": "Write `true`.",
    "no": "Write `false`.",
}


def resolve(scope: Scope, node: Syntax, expected: Type | None) -> Typed:
    name = str(node.children[0])
    definitions = scope.definitions
    if name in _TRUTHS:
        return Typed(Const(_TRUTHS[name]), BOOL)
    if isinstance(expected, Scale) and name in expected.words:
        if not _is_variable_of(scope, name, expected):
            return _word(scope, node, expected, name)
    scales = definitions.scales_with(name)
    place = scope.place(node)
    if name in scope.names and not (scales and scope.waits(name)):
        scope.used(node, *(scope.uses.user if name == "original" else scope.paths.get(name, ())))
        value = definitions.referring(place, scope.names[name], scope)
        return scope.hole(node, present(value, name, scope.site(node)))
    if name in definitions.constant_parts:
        scope.used(node, "constants", name)
        return scope.hole(node, definitions.referring(place, definitions.constant, name))
    if name in definitions.scales:
        scope.used(node, "scales", name)
        scale = definitions.scales[name]
        return Typed(Const(tuple(range(len(scale.words)))), ListOf(scale))
    if len(scales) == 1:
        return _word(scope, node, scales[0], name)
    if scales:
        choices = listed((f"{scale.name}.{name}" for scale in scales), "or")
        raise scope.error(node, f"`{name}` is a word of several scales.", f"Write {choices}.")
    if len(name) == 1 and (foreign := recognised(scope.text, scope.text, node.start_pos)):
        raise foreign  # such as `4d6-L`
    error = scope.error(
        node, f"There is nothing called `{name}` here.", _hint(scope, name, expected)
    )
    sheet = expected.sheet if isinstance(expected, Member) else expected
    if isinstance(sheet, Sheet) and sheet.authored and definitions.may_name_characters:
        return _character(scope, name, sheet, error.problems[0])
    raise error


def _character(scope: Scope, name: str, sheet: Sheet, if_unknown: Problem) -> Typed:
    """A constant that is filled in once the game's characters can be read."""
    definitions, key = scope.definitions, f"{sheet.name} {name}"
    for field in sheet.fields:  # so that the constants which these read come first
        definitions.referring(scope.text.place, definitions.field_default, sheet, field)
    definitions.constants.setdefault(key, Typed(NONE, sheet))
    definitions.characters.setdefault(key, (name, if_unknown))
    if scope.uses.user:
        definitions.character_users.add((key, scope.uses.user))
    return Typed(Constant(key), sheet)


def _word(scope: Scope, node: Syntax, scale: Scale, name: str) -> Typed:
    scope.used(node, "scales", scale.name, name)
    return Typed(Const(scale.words.index(name)), scale)


def _is_variable_of(scope: Scope, name: str, scale: Scale) -> bool:
    if name not in scope.names or scope.waits(name):
        return False
    return settled(scope.names[name](scope.trying())).type is scale


def _hint(scope: Scope, name: str, expected: Type | None) -> str:
    definitions = scope.definitions
    if name in _SPECIAL_HINTS:
        return _SPECIAL_HINTS[name]
    if name in definitions.rule_parts:
        return f"`{name}` is a rule. Call it with parentheses: `{name}(...)`."
    if (dice := _NAMED_DICE.fullmatch(name)) and dice[1] in scope.names:
        rolled = f"({dice[1]}){dice[2]}"
        return advice(f"For that many dice, write `{rolled}`.", (name, rolled))
    words = [word for scale in definitions.scales.values() for word in scale.words]
    likely = list(expected.words) if isinstance(expected, Scale) else []
    others = [*scope.names, *definitions.constant_parts, *_TRUTHS, *words, *definitions.scales]
    if meant := nearest(name, likely + others):
        return did_you_mean(name, meant)
    if isinstance(expected, Scale):
        return f"The words of {expected.name} are {listed(likely)}."
    if scope.text.style in ("'", '"'):
        return (
            "This is read as a formula. If it is text, write `text: ...` on a line below its name."
        )
    known_here = f"The names here are {listed(scope.names)}. " if scope.names else ""
    return f'{known_here}Text goes in quotes: "{name}".'


def scale_word(scope: Scope, node: Syntax) -> Typed | None:
    """`Rank.good`, if that is what this field is."""
    owner, word = node.children[0], node.children[-1]
    name = owner.children[0] if owner.data == "name" else None
    if name in scope.names or name not in scope.definitions.scales:
        return None
    scale = scope.definitions.scales[name]
    if word in scale.columns and word not in scale.words:
        return None
    if word not in scale.words:
        hint = suggestion(word, scale.words, "Its words are")
        raise scope.error(word, f"The scale {scale.name} has no word `{word}`.", hint)
    return _word(scope, word, scale, str(word))
