"""Play again to learn what a play does not keep: what its habits picked, and where it waits."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..dsl.core.nodes import Body, Note
from ..runtime.run import Face, Replay
from ..runtime.values import exported
from .choosing import Choosing, Moment, Reached, stop
from .player import Player
from .walker import Variables, Walker


class Made(NamedTuple):
    """A choice that was made. Its habit may have used `faces`, and made `inner` choices."""

    moment: Moment
    position: int
    faces: range
    inner: int


class _Listing(Choosing):
    __slots__ = ("made",)
    made: list[Made]

    def _choice(self, note: Note, variables: Variables) -> Any:
        assert note.point
        at, used = len(self.made), len(self.run.faces)
        moment = Moment(note.point, self, dict(variables))
        self.made.append(Made(moment, -1, range(0), 0))
        value = super()._choice(note, variables)
        position = moment.value(note.point.options).index(value)
        faces = range(used, len(self.run.faces))
        self.made[at] = Made(moment, position, faces, len(self.made) - at - 1)
        return value


def choices_made(
    player: Player[Any], args: Sequence[Any], faces: list[Face], is_over: bool
) -> list[Made]:
    """In the order reached. Unless the play `is_over`, it stands at a choice, which is left out."""
    run = replay(player, faces)
    walker = _Listing(player.library, run, player.picks or (), None if is_over else stop)
    walker.made = []
    with suppress(Reached):
        walker.call(player.query.body, args)
    return walker.made if is_over else walker.made[:-1]


class _Stacking(Choosing):
    __slots__ = ("calls",)
    calls: list[tuple[Body, Variables]]

    def call(self, body: Body, args: Sequence[Any]) -> Any:
        variables = {param.id: arg for param, arg in zip(body.params, args, strict=True)}
        self.calls.append((body, variables))
        value = self.value(body.core, variables)
        self.calls.pop()
        return value


def under_way(
    player: Player[Any], args: Sequence[Any], faces: list[Face]
) -> list[tuple[str, dict[str, Any]]]:
    """The rules that are unfinished when the picks or faces run out, with their inputs by then."""
    walker = _Stacking(player.library, replay(player, faces), player.picks or (), stop)
    walker.calls = []
    with suppress(Reached):
        walker.call(player.query.body, args)
    aside = Walker(player.library, walker.run)
    return [
        (
            str(body.outcome.rule),
            {str(n): exported(aside.value(v.core, variables), v.type) for n, v in body.inputs},
        )
        for body, variables in walker.calls
        if body.outcome
    ]


def _no_more_dice() -> float:
    raise Reached


def replay(player: Player[Any], faces: list[Face]) -> Replay:
    """It raises `Reached` if the faces run out."""
    run = Replay(player.limits, faces, _no_more_dice)
    run.work = 1 << 62  # the play was within its budget, and what is asked of it here is extra
    return run


def without_habits(made: Sequence[Made], faces: Sequence[Face]) -> tuple[list[Face], list[int]]:
    """The faces and positions of the same play, had each habit's pick simply been chosen."""
    positions, spent, at = [], set[int](), 0
    while at < len(made):
        positions.append(made[at].position)
        spent.update(made[at].faces)
        at += 1 + made[at].inner
    return [face for at, face in enumerate(faces) if at not in spent], positions
