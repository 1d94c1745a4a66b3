"""A loaded ruleset: the object through which a program plays, counts and checks a game."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import catalogue
from .analysis.answering import Answers, Chooser, played
from .analysis.game import Game, Inputs, Of, Solving
from .catalogue import ChangeInfo, RuleInfo, SheetInfo, SourceFile
from .characters.cast import Character
from .characters.reading import parse_value, snapshot
from .dsl.check.doubts import doubts
from .dsl.core.index import Index
from .dsl.source.errors import Problem
from .dsl.source.limits import Limits
from .rolls import Roll, Roller
from .runtime.foreign import native
from .runtime.meter import Cancel, Meter, Progress
from .runtime.results import Estimate, Odds
from .runtime.run import Face, Rng, random_source, unseeded
from .runtime.strategies import Strategy
from .runtime.values import FrozenMap
from .runtime.watching import run_for

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .analysis.examples import ExampleResult
    from .analysis.tuning import Tuning
    from .analysis.variables import Variable
    from .analysis.varying import Grid, Groups, Varied
    from .analysis.weighing import Weighing
    from .playthroughs import Playthrough


class Ruleset:
    """A checked game. It never changes, so threads can share it. Get one from `load` or `loads`."""

    def __init__(self, game: Game[Roll]) -> None:
        self._game, self._cast = game, game.cast

    def __repr__(self) -> str:
        return f"<Ruleset {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Ruleset, (self._game,)

    # What it holds

    @property
    def limits(self) -> Limits:
        return self._game.limits

    @property
    def name(self) -> str:
        """Its bundled name, its path, or `<text>`."""
        return self._game.name

    @property
    def title(self) -> str:
        return self._game.program.outline.root.prose("title")

    @property
    def about(self) -> str:
        return self._game.program.outline.root.prose("about")

    @property
    def files(self) -> tuple[SourceFile, ...]:
        """Its bases, ancestors first, and then itself. Each comes after its own parts."""
        return tuple(map(catalogue.source_file, self._game.program.layers))

    @property
    def index(self) -> Index:
        """Each name by its path, with its place, its type and its uses."""
        return self._game.index

    @cached_property
    def rules(self) -> Mapping[str, RuleInfo]:
        found = self._game.program.rules.items()
        return FrozenMap({name: catalogue.rule_info(one, self.index) for name, one in found})

    @cached_property
    def sheets(self) -> Mapping[str, SheetInfo]:
        parts, found = self._game.definitions.sheet_parts, self._game.program.sheets
        return FrozenMap(
            {n: catalogue.sheet_info(s, parts[n], self.index) for n, s in found.items()}
        )

    @property
    def constants(self) -> dict[str, Any]:
        return {name: self._game.constant(name) for name in self._game.definitions.constant_parts}

    @property
    def scales(self) -> dict[str, dict[str, dict[str, str]]]:
        """Each scale's words in order, each with its columns as written."""
        return {
            name: {
                word: {
                    column: catalogue.definition(cell, self.index).text
                    for column, cell in part.children.items()
                }
                for word, part in scale.children.items()
            }
            for name, scale in self._game.definitions.scale_parts.items()
        }

    @property
    def printed(self) -> dict[str, dict[str, str]]:
        """Each scale's words as its spreadsheet prints them, for the scales that come from one."""
        return catalogue.printed_words(self._game.definitions.scale_parts)

    @property
    def warnings(self) -> tuple[Problem, ...]:
        """What is allowed, but is likely a mistake."""
        return tuple(doubts(self._game.program))

    @property
    def stacking(self) -> dict[str, str]:
        parts = self._game.definitions.stacking_parts
        return {name: catalogue.definition(part, self.index).text for name, part in parts.items()}

    @property
    def rulings(self) -> dict[str, str]:
        """Each `# Ruling:` comment, by the name that a variant overrides to change it."""
        from .rulings import rulings

        return dict(rulings(self._game.program.outline.root))

    @property
    def changes(self) -> tuple[ChangeInfo, ...]:
        """What the variants among its files add, replace and remove."""
        return tuple(
            catalogue.change_info(one, self.index) for one in self._game.program.outline.changes
        )

    # Characters

    @property
    def characters(self) -> dict[str, Path]:
        """The name and file of each character of this game. A row has its spreadsheet's."""
        return self._cast.bundled()

    def character(
        self, source: Mapping[str, Any] | str | os.PathLike[str], sheet: str | None = None
    ) -> Character:
        """Check a sheet once: a mapping, the name of one of the game's characters, or a `Path`.

        Text is never taken for a path. `sheet` names the kind of sheet, if it cannot be guessed.
        """
        return self._cast.character(source, sheet)

    def parse_character(
        self, text: str, sheet: str | None = None, name: str = "<text>"
    ) -> Character:
        """Check the text of a character file, such as an upload. `name` is for messages."""
        return self._cast.character(parse_value(text, self.limits, name), sheet)

    # Playing and counting

    def roll(
        self,
        rule: str,
        inputs: Inputs = None,
        *,
        seed: int | str | None = None,
        dice: Iterable[Face | None] | None = None,
        rng: Rng | None = None,
        choices: Iterable[Any] | None = None,
        chooser: Chooser | None = None,
        best: bool | str = False,
        best_for: str | int | None = None,
        cancel: Cancel | None = None,
    ) -> Roll:
        """Play a rule once.

        The dice come from `dice`, and then from `seed` or `rng` (anything with `random()`).
        Choices are taken from `choices`, and then from `chooser`, a function of a `Choice`. With
        neither, they follow habits, and one that has none is played for the rule's goal. `best` and
        `best_for`, as in `odds`, take the place of `chooser` for every seat or for one.
        """
        player, binder = self._game.players.get(rule) or self._game.player(rule)
        args = binder.bind(inputs)
        if (
            choices is not None
            or cancel is not None
            or chooser is not None
            or player.must_ask
            or best
            or best_for is not None
        ):
            asking = Solving(best, best_for), choices, chooser, cancel
            run = run_for(self.limits, seed, rng, dice, cancel)
            return Answers(self._game, rule, args, *asking).play(run)
        if dice is not None:
            return played(player, args, run_for(self.limits, seed, rng, dice, None))
        is_unseeded = seed is None and rng is None
        return player.play(args, unseeded if is_unseeded else random_source(seed, rng))

    def begin(
        self,
        rule: str,
        inputs: Inputs = None,
        *,
        seed: int | str | None = None,
        dice: Iterable[Face | None] | None = None,
        rng: Rng | None = None,
        cancel: Cancel | None = None,
    ) -> Playthrough:
        """Play a rule as far as its first choice between several options.

        The dice come from `dice`, and then from `seed` or `rng`. With `dice` alone, even `[]`, the
        play also stops whenever they run out, and its `wanted` says what to roll.
        """
        from .playthroughs import begun

        return begun(self._game, rule, inputs, seed, dice, rng, cancel)

    def resume(
        self, data: Mapping[str, Any], *, rng: Rng | None = None, cancel: Cancel | None = None
    ) -> Playthrough:
        """Take up a play from its `as_data()`, in this process or another."""
        from .playthroughs import resumed

        return resumed(self._game, data, rng, cancel)

    def odds(
        self,
        rule: str,
        inputs: Inputs = None,
        *,
        of: Of = None,
        given: str | None = None,
        best: bool | str = False,
        best_for: str | int | None = None,
        within: float | None = None,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Odds:
        """The exact odds of a rule's result, or `of` a formula over its steps.

        A list of formulas gives joint odds. With `given`, only plays that meet it count.

        Choices follow habits, and one with none is played for the rule's goal. `best` plays
        all for it, or for another such as "most damage". `best_for` does so for one seat.
        `within` allows floats, with an error that is proven to be no larger.
        """
        meter = Meter(self.limits, cancel, progress)
        return self._game.odds(rule, inputs, of, given, meter, Solving(best, best_for, within))

    def simulate(
        self,
        rule: str,
        inputs: Inputs = None,
        *,
        trials: int | None = None,
        precision: float | None = None,
        seconds: float | None = None,
        of: Of = None,
        given: str | None = None,
        best: bool | str = False,
        best_for: str | int | None = None,
        seed: int | str | None = None,
        executor: Executor | None = None,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Estimate:
        """Estimate what `odds` would give. A seed gives the same answer with any `executor`.

        It plays 100,000 `trials`, or until each 95% interval is at most `precision` wide, or for
        `seconds`: whichever of those given comes first.
        """
        from .executors import prepared
        from .simulate import trials as simulation

        executor = prepared(executor)
        game, solving, limits = self._game, Solving(best, best_for), self.limits
        query, case = game.question(rule, of, given), game.case(rule, inputs)
        manner, block = game.manner(rule, solving), None
        if manner.goal:
            block = game.solve(rule, query, case[0], Meter(limits, cancel, progress), solving).block
        running = native(trials), seed, executor, cancel, progress, Roller, precision, seconds
        estimate = simulation.simulate(query, case, limits, *running, block)
        estimate.play = manner.words
        return estimate

    def strategy(
        self,
        rule: str,
        inputs: Inputs = None,
        *,
        best: bool | str = True,
        best_for: str | int | None = None,
        within: float | None = None,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Strategy:
        """Best play as a table for each choice, and what each habit loses against it."""
        meter = Meter(self.limits, cancel, progress)
        return self._game.strategy(rule, inputs, meter, Solving(best or True, best_for, within))

    def with_constants(self, constants: Mapping[str, Any]) -> Ruleset:
        """The same game with other values for some constants."""
        return Ruleset(self._game.with_constants(constants))

    def settled(
        self, rule: str, inputs: Inputs, values: Mapping[str, Any]
    ) -> tuple[Ruleset, dict[str, Any]]:
        """The ruleset and inputs with `values` set: inputs, fields (`a.armor`) or constants."""
        from .analysis import settings

        game, changed = settings.settled(self._game, rule, native(inputs), native(values))
        return self if game is self._game else Ruleset(game), changed

    def vary(
        self,
        rule: str,
        inputs: Inputs,
        varied: Mapping[str, Iterable[Any]],
        *,
        of: Of = None,
        given: str | None = None,
        best: bool | str = False,
        best_for: str | int | None = None,
        within: float | None = None,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Grid:
        """The odds for each combination of values of some inputs, fields or constants."""
        meter, solving = Meter(self.limits, cancel, progress), Solving(best, best_for, within)
        from .analysis import varying

        return varying.vary(
            self._game, rule, native(inputs), snapshot(varied), of, given, meter, solving
        )

    @property
    def groups(self) -> Groups:
        """The names that `vary` takes for several values: scales, sheets, and character lists."""
        from .analysis import varying

        return varying.groups_of(self._game)

    def variables(
        self, rule: str, inputs: Inputs = None, *, of: Of = None, given: str | None = None
    ) -> list[Variable]:
        """The inputs, fields, constants and cells that a rule reads, as `vary` names them."""
        from .analysis.variables import variables

        return variables(self._game, rule, native(inputs), of, given)

    def tune(
        self,
        rule: str,
        inputs: Inputs = None,
        *,
        adjust: Varied,
        to: Any,
        vary: Varied | None = None,
        of: Of = None,
        given: str | None = None,
        best: bool | str = False,
        best_for: str | int | None = None,
        within: float | None = None,
        trials: int | None = None,
        seed: int | str | None = None,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Tuning:
        """The values of up to three names that bring a chance or a mean closest `to` a target.

        What cannot be counted goes on to floats, and then to `trials` played from `seed`.
        """
        from .analysis import tuning
        from .analysis.measuring import Effort

        effort = Effort(Solving(best, best_for, within), trials, seed, cancel, progress)
        return tuning.tune(self._game, rule, native(inputs), adjust, to, of, given, vary, effort)

    def weigh(
        self,
        rule: str,
        inputs: Inputs = None,
        *,
        of: Of = None,
        given: str | None = None,
        best: bool | str = False,
        best_for: str | int | None = None,
        within: float | None = None,
        trials: int | None = None,
        seed: int | str | None = None,
        cancel: Cancel | None = None,
        progress: Progress | None = None,
    ) -> Weighing:
        """What one less and one more of each thing that a rule reads do to a chance or a mean."""
        from .analysis import weighing
        from .analysis.measuring import Effort

        effort = Effort(Solving(best, best_for, within), trials, seed, cancel, progress)
        return weighing.weigh(self._game, rule, native(inputs), of, given, effort)

    def variant_files(
        self, rule: str, inputs: Inputs, values: Mapping[str, Any], path: str | os.PathLike[str]
    ) -> dict[Path, bytes]:
        """The files of a variant at `path` in which these `values` are set. None is written."""
        from .analysis import variants

        return variants.variant_files(self._game, rule, inputs, values, Path(path))

    def check(
        self, *, cancel: Cancel | None = None, progress: Progress | None = None
    ) -> list[ExampleResult]:
        """Read each of the game's characters, and run every example of every rule."""
        meter = Meter(self.limits, cancel, progress)
        self._cast.check(meter)
        from .analysis.examples import run_examples

        return run_examples(self._game, meter, lambda roll: roll.explain(limit=1500))
