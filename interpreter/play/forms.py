"""Roll a string that was never seen, on forms that were checked for other strings.

A form is text with its numbers left open. The grammar's own tokens cut `(8d6 + 5) * 2` into the
forms `(_ + _) * _` and `_d_`. The parser and checker see each form once, with inputs in the gaps.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from ..dsl.check.program import Query, dice_string
from ..dsl.core.dice import Failure
from ..dsl.core.types import Type
from ..dsl.formulas.notation import NAMED_KINDS, suits_any_numbers
from ..dsl.source.document import Text
from ..dsl.source.errors import Error
from ..dsl.source.limits import DEFAULT_LIMITS
from ..dsl.syntax.parser import TIGHT_COMMA, Unparsed, terminal, tree_of
from ..runtime.library import NO_LIBRARY
from ..runtime.run import Fault, Run
from .walker import Walker

# Within these, a whole string passes no limit that its forms do not.
_LONGEST, _MOST_DICE = 150, 2_000
_NUMBER = r"(?<![0-9.])[0-9]{1,9}(?![0-9.])"
_NUMBER_IN_DICE = re.compile(rf"(?!(?:{'|'.join(NAMED_KINDS)})(?![0-9]))({_NUMBER})")


@cache
def _terms() -> re.Pattern[str]:
    return re.compile(rf"((?<![\w.}}]){terminal('DIE')}(?:{terminal('MODIFIER')})*|{_NUMBER})")


@lru_cache(maxsize=512)
def _form(pieces: tuple[str, ...], is_dice: bool) -> Query | None:
    names = [f"n{index}" for index in range(len(pieces) - 1)]
    text = "".join(map("{}({})".format, pieces, names)) + pieces[-1]
    with suppress(Unparsed, Error):
        tree = tree_of(text, "formula")
        # No gap is inside a label, and no dice are left to be rolled out of turn.
        if [len([*tree.within(kind)]) for kind in ("name", "dice")] == [len(names), is_dice]:
            if suits_any_numbers(tree):
                return dice_string(Text.alone(text, ""), names, DEFAULT_LIMITS)
    return None


@lru_cache(maxsize=512)
def _dice(pieces: tuple[str, ...]) -> Callable[..., int] | None:
    form, types = _form(pieces, True), [None] * (len(pieces) - 1)
    from ..ir import compile_for_play

    return compile_for_play(form, types, NO_LIBRARY, DEFAULT_LIMITS) if form else None


def rolled(text: str, run: Run) -> tuple[Any, Type] | None:
    """None if only a check of the whole text can tell. The dice thrown so far then stand."""
    text, terms = text.partition(" #")[0], _terms()
    if len(text) > _LONGEST or not text.isascii() or TIGHT_COMMA.search(text):
        return None
    parts, values = terms.split(text), []
    if not (outer := _form(tuple(parts[:: terms.groups + 1]), False)):
        return None
    try:
        for term in parts[1 :: terms.groups + 1]:
            if term.isdigit():
                values.append(int(term))
                continue
            cut = _NUMBER_IN_DICE.split(term)
            if not (dice := _dice(tuple(cut[::2]))):
                return None
            values.append(dice(run, *map(int, cut[1::2])))
        value = Walker(NO_LIBRARY, run).call(outer.body, values)
    except (Failure, Fault):
        return None
    return (value, outer.type) if len(run.faces) <= _MOST_DICE else None
