"""Choices as they are lowered, and what they are played for.

A choice branches on whether its seat follows its habit, which it reads from the constant `PLAY`.
That is known when a question is flattened, so one arm is left: the habit, which is ordinary core,
or the primitive `decide(options, seat, point)`, which gives a position in the options, from 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, get_args

from attrs import fields_dict, frozen

from ..source.document import Text
from .nodes import (
    FALSE,
    TRUE,
    Branch,
    Call,
    ChoicePoint,
    Const,
    Constant,
    Core,
    Note,
    Var,
    item,
    op,
)

PLAY = "(play)"  # no author can write this name
HABITS, BEST = (0, None), (1, None)
CHOSEN, BY_HABIT = "chosen", "chosen by habit"  # what an explanation says of the step


# All that a node holds, but for those that hold no core.
_PARTS = {
    kind: attrgetter(*(name for name, one in fields_dict(kind).items() if "Core" in str(one.type)))
    for kind in get_args(Core)
    if kind not in (Const, Var, Constant)
}


def best_for(seat: Any) -> tuple[int, Any]:
    """The value of `PLAY` by which only this seat leaves its habits."""
    return 2, seat


def follows_habit(seat: Core) -> Core:
    play = Constant(PLAY)
    return Branch(item(play, 0), (TRUE, FALSE, op("ne", seat, item(play, 1))))


@frozen
class Goal:
    """`most` or `least` of a formula over a rule's steps."""

    is_most: bool
    formula: Text

    def __str__(self) -> str:
        return f"{'most' if self.is_most else 'least'} {' '.join(self.formula.split())}"


def choices_in(
    cores: Iterable[Core], in_call: Callable[[str], Iterable[ChoicePoint]]
) -> tuple[ChoicePoint, ...]:
    """Each choice that these can reach. `in_call` gives those of a function."""
    found: dict[ChoicePoint, None] = {}
    unread: list[Any] = [tuple(cores)]
    seen: set[Core] = set()
    while unread:
        core = unread.pop()
        if type(core) is tuple:
            unread += reversed(core)
        elif (parts := _PARTS.get(type(core))) and core not in seen:
            seen.add(core)
            if type(core) is Note and core.point:
                found[core.point] = None
            elif type(core) is Call:
                found |= dict.fromkeys(in_call(core.function))
            unread.append(parts(core))
    return tuple(found)
