"""A play that stops for each choice or for real dice, and can be stored and taken up again.

It keeps only the dice and picks so far. Each step plays the rule again from its start.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from random import SystemRandom
from typing import Any

from attrs import evolve, frozen

from .analysis.answering import Choice, asked
from .analysis.game import Game, Inputs
from .characters.stored import FROM_JSON, tagged, untagged
from .dsl.source.errors import Error
from .play.choosing import Moment, Pick
from .play.retelling import under_way
from .rolls import Roll
from .runtime.foreign import native
from .runtime.meter import Cancel
from .runtime.run import (
    DiceError,
    Face,
    Fault,
    Rng,
    Unrolled,
    described_die,
    listed_dice,
    random_source,
)
from .runtime.values import exported
from .runtime.watching import watched

_FORMAT = 1
_START_AGAIN = "Begin the play again."


class _Waiting(Exception):
    def __init__(self, moment: Moment) -> None:
        self.moment = moment


def _wait(picks: list[Pick], by_habit: bool, moment: Moment) -> Pick:
    """Nobody is asked where there is only one option: that is added to the picks."""
    if by_habit and moment.point.habit:
        picks.append(None)
        return None
    options = moment.value(moment.point.options)
    if any(option != options[0] for option in options):
        raise _Waiting(moment)
    picks.append(0)
    return 0


@frozen
class Past:
    """All that has been settled. Faces that follow from a `seed` are not kept."""

    rule: str
    args: Sequence[Any]
    seed: int | str | None
    faces: Sequence[Face] = ()
    picks: Sequence[Pick] = ()
    waits_for_dice: bool = False


class WantedDice:
    """Dice that a play waits for: `count` of one kind, each with so many `sides`.

    `purpose` says what they are for, as in "the step `roll` of the rule `check`".
    """

    def __init__(self, game: Game[Roll], past: Past, faces: list[Face], stop: Fault) -> None:
        assert isinstance(stop.failure, Unrolled) and stop.site
        self._player = game.player(past.rule)[0].after(past.picks)
        self._args, self._faces, self._stop = past.args, faces, stop
        self._kind = kind = stop.failure.kind
        self.count, self.sides = stop.failure.count, kind.sides
        self.purpose, self.place = stop.site.owner, stop.site.place

    def __repr__(self) -> str:
        return f"<WantedDice {self.prompt}>"

    @property
    def faces(self) -> Sequence[Face]:
        """Each different face that such a die can show."""
        _, faces, words = self._kind
        if not faces:
            return self._kind.shows
        return [words[face] if words else face for face in dict.fromkeys(faces)]

    @property
    def prompt(self) -> str:
        """What to roll, as in `Roll 2d6.`"""
        return f"Roll {described_die(self._kind, self.count)}.".replace("`", "")

    def explain(self) -> str:
        """The play so far."""
        return self._player.so_far(self._args, self._faces, self._stop)

    def narrate(self) -> str:
        """The play so far, in a player's words."""
        return self._player.story_so_far(self._args, self._faces)


class Playthrough:
    """A play as far as it can go. One of `choice`, `wanted` and `roll` is set. It never changes."""

    def __init__(
        self,
        game: Game[Roll],
        past: Past,
        rng: Rng | None,
        cancel: Cancel | None = None,
        by_habit: bool = False,
    ) -> None:
        random = None if past.waits_for_dice else random_source(past.seed, rng)
        run = watched(game.limits, past.faces, random, cancel)
        run.waits = past.waits_for_dice
        self.choice: Choice | None = None
        self.wanted: WantedDice | None = None
        self.roll: Roll | None = None
        player, picks = game.player(past.rule)[0].after(past.picks), list(past.picks)
        past = evolve(past, picks=picks)
        try:
            self.roll = asked(player, past.args, run, partial(_wait, picks, by_habit))
        except _Waiting as waiting:
            try:
                self.choice = Choice(game, past.rule, past.args, waiting.moment)
            except Fault as fault:
                raise fault.error(game.limits) from None
        except Fault as stop:
            self.wanted = WantedDice(game, past, run.faces, stop.with_traceback(None))
        self._game, self._rng, self._unread = game, rng, run.script[run.read :]
        self._faces = run.faces
        if past.seed is None:
            past = evolve(past, faces=run.faces + run.script[run.settled :])
        self._past = past

    def __repr__(self) -> str:
        return f"<Playthrough at {self.choice or self.wanted or self.roll!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if type(self._rng) is SystemRandom:  # it has no state, and so refuses to be pickled
            return _with_system_dice, (self._game, self._past)
        return Playthrough, (self._game, self._past, self._rng)

    def choose(self, option: Any, *, cancel: Cancel | None = None) -> Playthrough:
        """The play after this option, which may be given as text, or as `HABIT`."""
        if self.choice is None:
            raise self._out_of_turn("nothing to choose")
        picks = [*self._past.picks, self.choice._checked(option)]
        return Playthrough(self._game, evolve(self._past, picks=picks), self._rng, cancel)

    def rolled(self, faces: Iterable[Face | None], *, cancel: Cancel | None = None) -> Playthrough:
        """The play after the `wanted` dice show these faces. A die given as None is rolled."""
        if self.wanted is None:
            raise self._out_of_turn("nothing to roll")
        past = evolve(self._past, faces=[*self._past.faces, *listed_dice(faces)])
        play = Playthrough(self._game, past, None, cancel)
        if play._unread:
            spare = ", ".join(f"{face!s:.20}" for face in play._unread[:20])
            message = "Too many dice were given: a choice comes before the next roll."
            raise DiceError(message, hint=f"Left over: {spare}.")
        return play

    def finish(self, *, cancel: Cancel | None = None) -> Playthrough:
        """The play left to habits, with its dice rolled. It stops at a choice that has no habit."""
        past = evolve(self._past, waits_for_dice=False)
        return Playthrough(self._game, past, self._rng, cancel, by_habit=True)

    def under_way(self) -> list[tuple[str, dict[str, Any]]]:
        """Each rule that is begun and not over, outermost first, with its inputs as they stand."""
        player = self._game.player(self._past.rule)[0].after(self._past.picks)
        return under_way(player, self._past.args, self._faces)

    def _out_of_turn(self, lacking: str) -> Error:
        if self.roll is not None:
            return Error(f"This play is over, so there is {lacking}.", hint="Read its `roll`.")
        awaited, method = ("a choice", "choose") if self.choice else ("dice", "rolled")
        message = f"This play waits for {awaited}, so there is {lacking}."
        return Error(message, hint=f"Call `{method}`.")

    def as_data(self) -> dict[str, Any]:
        """What `Ruleset.resume` takes, fit for JSON. Keep it from the players."""
        past, rule = self._past, self._game.rule(self._past.rule)
        slots = zip(rule.inputs.items(), past.args, strict=True)
        inputs = {str(name): exported(arg, slot.type) for (name, slot), arg in slots}
        data = {
            "format": _FORMAT,
            "ruleset": _fingerprint(self._game),
            "rule": rule.name,
            # As text, these keep their order, their kinds of key and their figures in any store.
            "inputs": json.dumps(tagged(inputs)),
            "seed": json.dumps(past.seed),
            "dice": list(past.faces),
            "picks": list(past.picks),
            "waits_for_dice": past.waits_for_dice,
        }
        return data | {"checksum": _digest(data)}


def _with_system_dice(game: Game[Roll], past: Past) -> Playthrough:
    return Playthrough(game, past, SystemRandom())


def begun(
    game: Game[Roll],
    rule: str,
    inputs: Inputs,
    seed: int | str | None,
    dice: Iterable[Face | None] | None,
    rng: Rng | None,
    cancel: Cancel | None,
) -> Playthrough:
    args, _ = game.case(rule, inputs)
    waits = dice is not None and seed is None and rng is None
    faces = [] if dice is None else listed_dice(dice)
    for face in faces:  # some may be stored before their turn comes
        if not isinstance(face, int | str | None):
            raise DiceError(f"A face is a whole number or a word, not {face!r:.40}.")
    past = Past(rule, args, native(seed), faces, (), waits)
    return Playthrough(game, past, rng, cancel)


def resumed(
    game: Game[Roll], data: Mapping[str, Any], rng: Rng | None, cancel: Cancel | None
) -> Playthrough:
    if not isinstance(data, Mapping):
        hint = FROM_JSON if isinstance(data, str | bytes) else ""
        raise Error(f"`resume` takes what `as_data()` gave, not {data!r:.40}.", hint=hint)
    damaged = Error("This stored play is damaged.", hint=_START_AGAIN)
    try:
        if _digest({key: data[key] for key in data if key != "checksum"}) != data["checksum"]:
            raise damaged
        if data["format"] != _FORMAT:
            raise Error("This play was stored by another version of houserule.", hint=_START_AGAIN)
        if data["ruleset"] != _fingerprint(game):
            rule = game.program.rules.get(data["rule"])
            message = (
                f"This play was begun with another ruleset, or before {game.name} was changed."
            )
            hint = "Resume it with the ruleset as it was, or begin it again."
            raise Error(message, rule.site.place if rule else None, hint)
        inputs, seed = untagged(json.loads(data["inputs"])), json.loads(data["seed"])
        args = game.player(data["rule"])[1].bind(inputs)
        past = Past(data["rule"], args, seed, data["dice"], data["picks"], data["waits_for_dice"])
        return Playthrough(game, past, rng, cancel)
    except (LookupError, TypeError, ValueError, RecursionError, DiceError):
        raise damaged from None


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:32]


def _fingerprint(game: Game[Roll]) -> str:
    """Of the ruleset's texts, and of all that it took from table files or `with_constants`."""
    texts = [layer.source.text for layer in game.program.layers]
    scales = game.definitions.scale_parts.values()
    cells = [
        [word, {name: str(cell.node) for name, cell in part.children.items()}]
        for scale in scales
        for word, part in scale.children.items()
    ]
    constants = [repr(game.constant(name)) for name in game.definitions.constant_parts]
    return _digest([texts, cells, constants])
