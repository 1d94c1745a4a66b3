"""What choices are played for: a rule's `goal` and `against`, and what a question says instead."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from ..core import choices
from ..core.choices import Goal
from ..core.conversions import as_number
from ..core.nodes import ChoicePoint, Let, Site, Typed, fresh, item, op
from ..core.scope import Rule
from ..core.types import BOOL, TEXT, Scale, described
from ..source.document import Node, Text
from ..source.errors import Error
from ..source.spelling import folded_key, plain_name, suggestion

_GOAL = re.compile(r"\s*(most|least)\b\s*(?=\S)")
_WRITE_A_GOAL = "Write `most` or `least` and then a formula, such as `most result`."


def read_goal(node: Node) -> Goal:
    if not isinstance(node, Text) or not (found := _GOAL.match(node)):
        raise Error("A goal starts with `most` or `least`.", node.place, _WRITE_A_GOAL)
    return Goal(found[1] == "most", node.part(found.end(), len(node)))


def read_seat(node: Node, points: Sequence[ChoicePoint]) -> Any:
    """A seat as `decide` is given it."""
    seats = [(point, point.seat.type) for point in points if point.seat]
    if not seats:
        hint = "Add `by: SEAT` beside each `choose`."
        raise Error("No choice here says who makes it.", node.place, hint)
    type = seats[0][1]
    for point, other in seats:
        if other != type:
            message = f"This is chosen by {described(other)}, and another by {described(type)}."
            raise Error(message, point.site.place, "Take every seat from one scale.")
    if not isinstance(node, Text):
        raise Error("This takes one seat.", node.place, "Write it as `by` gives it.")
    if type == TEXT:
        return folded_key(str(node))
    if isinstance(type, Scale) or type == BOOL:
        words = type.words if isinstance(type, Scale) else ("false", "true")
        word = plain_name(node.removeprefix(f"{type.name}.") if isinstance(type, Scale) else node)
        for position, one in enumerate(words):
            if plain_name(one) == word:
                return position
        raise no_seat(node, words)
    if not re.fullmatch(r"-?[0-9]{1,18}", node):
        raise no_seat(node, ())
    return int(node)


def no_seat(node: Text, seats: Sequence[str]) -> Error:
    """With no `seats` to list, they are whole numbers."""
    hint = suggestion(node, seats, "The seats are") or "The seats are whole numbers."
    return Error(f"There is no seat `{node:.60}`.", node.place, hint)


def read_against(node: Node, points: Sequence[ChoicePoint]) -> Any:
    for point in points:
        if not point.seat:
            message = f"With `against`, the choice `{point.name}` must say who makes it."
            raise Error(message, point.site.place, "Add `by: SEAT` beside `choose`.")
    return read_seat(node, points)


@frozen
class Manner:
    """How the choices of a question are played. `play` is the value of the constant `PLAY`.

    With no `goal`, habits settle every choice. `words` are for reports: empty with no choices.
    A `seat` was asked for as text or a number, so only the game in play shows if it has one such.
    """

    play: tuple[int, Any] = choices.HABITS
    goal: Goal | None = None
    against: Any = None
    words: str = ""
    seat: Text | None = None


def manner_of(rule: Rule, best: bool | str = False, best_for: object = None) -> Manner:
    if not isinstance(best, bool | str):
        raise Error(f"`best` is true, false or a goal, not {best!r:.40}.", hint=_WRITE_A_GOAL)
    goal = rule.goal
    if isinstance(best, str):
        goal = read_goal(best if isinstance(best, Text) else Text.alone(best, "<goal>"))
    if not rule.choices:
        return Manner()
    unchecked = None
    if best_for is not None:
        seat = best_for if isinstance(best_for, Text) else Text.alone(str(best_for), "<seat>")
        who = read_seat(seat, rule.choices)
        type = next(point.seat.type for point in rule.choices if point.seat)
        unchecked = None if isinstance(type, Scale) or type == BOOL else seat
        play, side = choices.best_for(who), "against" if who == rule.against else "for"
        words = f"best play by {seat} {side} {goal}, and habits for the others"
    elif best:
        play, words = choices.BEST, f"best play for {goal}"
    elif not rule.without_habit:
        return Manner(words="habits")
    elif goal is None:
        point = rule.without_habit[0]
        message = f"The choice `{point.name}` has no habit, and `{rule.name}` has no goal."
        hint = "Add `habit: ...` beside `choose`, or `goal: most ...` to the rule."
        raise Error(message, point.site.place, hint)
    else:
        play, words = choices.HABITS, f"best play for {goal}"
        if len(rule.without_habit) < len(rule.choices):
            words = f"habits, and {words} where there is none"
    if goal is None:
        hint = 'Add `goal: most ...` to it, or ask for one, such as "most result".'
        raise Error(f"`{rule.name}` has no goal to play for.", rule.site.place, hint)
    return Manner(play, goal, rule.against, words, unchecked)


def beside(question: Let, goal: Typed, site: Site) -> Let:
    """Two questions to one rule as one, which gives (given, value, the goal as a number).

    Each starts by naming what the rule gives, and here the rule is played only for the first.
    """
    assert isinstance(goal.core, Let)
    (played, *others), answer, worth = question.bindings, fresh(), fresh()
    shared = (goal.core.bindings[0][0], played[0]), *goal.core.bindings[1:]
    number = as_number(
        Typed(item(evolve(goal.core, bindings=shared), 1), goal.type), site, "a goal"
    )
    bindings = played, (worth, number.core), *others, (answer, question.body)
    return Let(bindings, op("tuple", item(answer, 0), item(answer, 1), worth))
