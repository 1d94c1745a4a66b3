"""Who makes the choices of a roll: a script, a caller's function, or the habits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import cached_property
from typing import Any, Generic

from attrs import evolve

from ..dsl.core.choices import follows_habit
from ..dsl.core.dice import Failure
from ..dsl.core.nodes import ChoicePoint
from ..dsl.core.types import ListOf
from ..dsl.source.errors import Error, LimitError
from ..play.choosing import Ask, Moment, Pick, Reached
from ..play.player import P, Play, Player
from ..play.retelling import choices_made, without_habits
from ..play.walker import Walker
from ..runtime.meter import Cancel
from ..runtime.naming import Names, marked
from ..runtime.run import Face, Fault, Replay, Run, TableDice
from ..runtime.values import exported
from .game import Game, Solving
from .options import Options


class Answer(StrEnum):
    """An answer that is not itself an option. It is text, so that JSON can hold it."""

    HABIT = "(habit)"

    def __repr__(self) -> str:
        return self.name


HABIT = Answer.HABIT


def _options(moment: Moment, names: Names) -> Options:
    point = moment.point
    assert isinstance(point.shown.type, ListOf)
    held, whole = moment.value(point.options), moment.value(point.shown.core)
    return Options(held, whole, point.shown.type.item, names)


def _no_dice() -> float:
    raise Reached


class Choice:
    """A choice that is waiting to be made. `name` is its step, and `by` its seat or None."""

    def __init__(self, game: Game[Any], rule: str, args: Sequence[Any], moment: Moment) -> None:
        self._game, self._rule, self._args = game, rule, args
        self._point = point = moment.point
        self._faces, self._picks = list(moment.walker.run.faces), list(moment.walker.picks)
        self._options = _options(moment, marked(game.rule(rule).inputs, args)[1])
        self._variables = dict(moment.variables)
        self.name, self.place = str(point.name), point.site.place
        self.has_habit = point.habit is not None
        self.by = exported(moment.value(point.seat.core), point.seat.type) if point.seat else None
        self.prompt: str = moment.value(point.prompt) if point.prompt else f"Choose `{self.name}`."

    def __repr__(self) -> str:
        return f"<Choice {self.name}>"

    @cached_property
    def options(self) -> list[Any]:
        """Each different option as plain Python."""
        return self._options.plain()

    @cached_property
    def labels(self) -> list[str]:
        """Each option as it is shown to a player."""
        return self._options.labels()

    @cached_property
    def habit(self) -> str | None:
        """The label of what its habit would pick, unless it has none, or that takes dice."""
        point, game = self._point, self._game
        walker = Walker(game.library, Replay(game.limits, [], _no_dice))
        with suppress(Reached, Fault, Failure, ValueError):
            if point.habit:
                held = walker.value(point.options, dict(self._variables))
                position = held.index(walker.value(point.habit, dict(self._variables)))
                return self.labels[self._options.positions.index(position)]
        return None

    def option(self, answer: Any) -> Any:
        """The option that an answer means, such as text that a player typed."""
        if (pick := self._checked(answer)) is None:
            return HABIT
        return self.options[self._options.positions.index(pick)]

    def worths(self, *, cancel: Cancel | None = None) -> list[float | None]:
        """For each option, the mean of the rule's goal if it is taken and all then play their best.

        It is None where the game might then never end.
        """
        _, found = _advice(
            self._game, self._rule, self._args, self._faces, self._picks, True, cancel
        )
        return [found[at] if at < len(found) else None for at in self._options.positions]

    def explain(self) -> str:
        """The play so far."""
        player = self._game.player(self._rule)[0].after(self._picks)
        return player.so_far(self._args, self._faces, Fault(Failure(""), self._point.site))

    def narrate(self) -> str:
        """The play so far, in a player's words."""
        player = self._game.player(self._rule)[0].after(self._picks)
        return player.story_so_far(self._args, self._faces)

    def _checked(self, answer: Any) -> Pick:
        try:
            return _pick(self._game, self._point, self._options, answer)
        except Failure as failure:
            raise Fault(failure, self._point.site).error(self._game.limits) from None


def _pick(game: Game[Any], point: ChoicePoint, options: Options, answer: Any) -> Pick:
    if not (isinstance(answer, str) and answer == HABIT):
        return options.meant_by(answer, game.cast.reader(), Run(game.limits))
    if not point.habit:
        raise Failure(f"The choice `{point.name}` has no habit to follow.", options.on_offer())
    return None


Chooser = Callable[[Choice], Any]


def played(player: Player[P], args: Sequence[Any], run: Run, ask: Ask | None = None) -> P:
    """Any dice that the run was given must all be used."""
    roll = player.walk(args, run, ask)
    if isinstance(run, TableDice):
        run.check_all_used()
    return roll


def asked(player: Player[P], args: Sequence[Any], run: Run, ask: Ask) -> P:
    """Whoever is asked sees which input each sheet is. The roll that is kept has no such marks."""
    assert player.rule
    given, names = marked(player.rule.inputs, args)
    if not (names.by_origin and player.rule.choices):
        return played(player, args, run, ask)
    picks = played(player, given, run, ask)._player.picks
    return player.after(picks).walk(args, Replay(player.limits, run.faces))


class Answers(Generic[P]):
    """Plays a rule on a `script` of choices, and after it by the `chooser`.

    With neither, or where `solving` asks for best play, it plays as a question would.
    """

    def __init__(
        self,
        game: Game[P],
        rule: str,
        args: Sequence[Any],
        solving: Solving,
        script: Iterable[Any] | None = None,
        chooser: Chooser | None = None,
        cancel: Cancel | None = None,
    ) -> None:
        if script is not None and (isinstance(script, str) or not isinstance(script, Iterable)):
            raise Error(f"The choices are a list, such as [True, 3], not {script!r:.40}.")
        if chooser is not None and not callable(chooser):
            raise Error(f"A chooser is a function of a choice, not {chooser!r:.40}.")
        self.game, self.rule, self.args, self.chooser = game, game.rule(rule), args, chooser
        self.solving, self.cancel = solving, cancel
        self.is_best = bool(solving.best) or solving.best_for is not None
        self.script, self.is_scripted, self.used = list(script or ()), script is not None, 0

    @cached_property
    def names(self) -> Names:
        return marked(self.rule.inputs, self.args)[1]

    def play(self, run: Run) -> P:
        if self.is_best:
            manner = self.game.manner(self.rule.name, self.solving)
            case = self.args, self.game.library
            self.game.check_seat(self.rule.name, manner, [case], self.cancel)
        play = asked if self.is_scripted or self.chooser else played
        roll = play(self.game.player(self.rule.name)[0], self.args, run, self._ask)
        if spare := self.script[self.used :]:
            message = f"Too many choices were given: {len(self.script)}, and only {self.used} made."
            place = getattr(spare[0], "place", None) or self.rule.site.place
            raise Error(message, place, f"Remove the last {len(spare)}.")
        return roll

    def _ask(self, moment: Moment) -> Pick:
        point = moment.point
        if self.used < len(self.script):
            answer = self.script[self.used]
            self.used += 1
            try:
                return _pick(self.game, point, _options(moment, self.names), answer)
            except Failure as failure:
                failure.message = f"Choice {self.used}: {failure.message}"
                written = evolve(point.site, place=getattr(answer, "place", point.site.place))
                raise Fault(failure, written) from None
        if self.is_best and self._is_played_best(moment):
            return self._best(moment)
        if self.chooser:
            choice = Choice(self.game, self.rule.name, self.args, moment)
            return _pick(self.game, point, choice._options, self.chooser(choice))
        if self.is_scripted and not self.is_best:
            message = f"Too few choices were given: {self.used}, and `{point.name}` needs another."
            raise Failure(message, _options(moment, self.names).on_offer())
        return None if point.habit else self._best(moment)

    def _is_played_best(self, moment: Moment) -> bool:
        """Whether `solving` hands this choice's seat to best play."""
        point, walker = moment.point, moment.walker
        assert point.decision
        play = self.game.manner(self.rule.name, self.solving).play
        assumed = Walker(walker.library.assuming(play), walker.run)
        return not assumed.value(follows_habit(point.decision.args[1]), moment.variables)

    def _best(self, moment: Moment) -> Pick:
        game, rule, walker = self.game, self.rule.name, moment.walker
        faces, picks = walker.run.faces, walker.picks
        walker.run.spend(len(faces) + len(picks))  # advice follows the play from its start
        try:
            if self.script or self.chooser:  # who may not keep to the habits
                return _advice(game, rule, self.args, faces, picks, self.solving.best, self.cancel)[
                    0
                ]
            decided = [pick for pick in picks if pick is not None]
            return game.policy(rule, self.args, self.solving, self.cancel).advice(faces, decided)[0]
        except LimitError as error:
            *others, last = error.problems
            hint = (
                f"{last.hint}\nThat was in finding the best play for `{moment.point.name}`. "
                "Give the choices with the roll, or follow a `habit` beside `choose`."
            )
            error.problems = (*others, evolve(last, hint=hint.strip()))
            raise


def _advice(
    game: Game[Any],
    rule: str,
    args: Sequence[Any],
    faces: list[Face],
    picks: Sequence[Pick],
    goal: bool | str,
    cancel: Cancel | None,
) -> tuple[int, Sequence[float | None]]:
    """The best position at the next choice and each one's worth, if all then play their best."""
    policy = game.policy(rule, args, Solving(goal or True), cancel)
    made = choices_made(game.player(rule)[0].after(picks), args, faces, is_over=False)
    if any(one.position < 0 for one in made):
        hint = "Give it a habit of its own."
        raise Error(
            "Best play cannot be found for a choice inside a habit.",
            made[-1].moment.point.site.place,
            hint,
        )
    return policy.advice(*without_habits(made, faces))


def answers_given(roll: Play) -> list[Any]:
    player = roll._player
    if not (player.rule and player.rule.choices):
        return []
    given, names = marked(player.rule.inputs, roll._args)
    return [
        HABIT if one.faces or one.inner else _options(one.moment, names).answer(one.position)
        for one in choices_made(player, given, roll._faces, is_over=True)
    ]
