"""A loaded game: it binds inputs to a rule and puts questions to it. Analyses work on this."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from attrs import evolve

from ..characters.cast import Cast
from ..characters.company import key_of
from ..characters.inputs import Binder
from ..characters.reading import snapshot
from ..dsl.check import goals, program
from ..dsl.check.goals import Manner
from ..dsl.check.program import Program, Query
from ..dsl.core.choices import BEST, Goal
from ..dsl.core.nodes import Let, Site, Typed
from ..dsl.core.scope import Rule
from ..dsl.core.types import BOOL, Type, loosened
from ..dsl.source.document import Text
from ..dsl.source.errors import Error, Problem
from ..dsl.source.spelling import nearest, plain_name, suggestion
from ..play.player import P, Player
from ..play.walker import Walker
from ..runtime.library import Library
from ..runtime.meter import Cancel, Meter
from ..runtime.results import Odds
from ..runtime.run import Fault, Run
from ..runtime.strategies import Strategy
from ..runtime.values import exported

if TYPE_CHECKING:
    from ..exact.solving.policy import Policy
    from ..ir import Case

Inputs = Mapping[str, Any] | None
Of = str | Sequence[str] | None


_CLOSE_ENOUGH = 1e-9


class Solving(NamedTuple):
    """Which choices a question plays for the goal, and how close floats must come, if allowed."""

    best: bool | str = False
    best_for: object = None
    within: float | None = None


def as_text(value: Any, name: str) -> Text:
    if not isinstance(value, str):
        raise Error(f'A formula is text, such as "2d6 + 1", not {value!r:.40}.')
    return value if isinstance(value, Text) else Text.alone(value, name)


def as_asked(of: Of, given: str | None) -> tuple[Text | list[Text] | None, Text | None]:
    several = [as_text(one, "<of>") for one in of] if isinstance(of, list | tuple) else None
    if several is not None and len(several) < 2:
        of, several = next(iter(several), None), None
    asked = several or (None if of is None else as_text(of, "<of>"))
    return asked, None if given is None else as_text(given, "<given>")


class _OwnLibrary(Library):
    """Leads from a roll back to its game, which a simulation's workers have no need of."""

    __slots__ = ("game",)
    game: Game[Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return Library, (self.functions, self.constants)


def reduced_player(player: Player[Any]) -> tuple[Any, ...]:
    """A player is pickled as its game and its rule's name, without its compiled code."""
    assert isinstance(player.library, _OwnLibrary) and player.rule
    return _player_again, (player.library.game, str(player.rule.name), player.picks)


def _player_again(game: Game[P], rule: str, picks: Any) -> Player[P]:
    player = game.player(rule)[0]
    return player if picks is None else player.after(picks)


class Game(Generic[P]):
    """A checked program with values for its constants. Its rules are played by a `player_class`."""

    def __init__(
        self,
        checked: Program,
        player_class: type[Player[P]],
        overrides: Inputs = None,
        *,
        reduced: Callable[[Game[P]], tuple[Any, ...]],
    ):
        self._reduced = reduced
        self._pickled: tuple[Any, ...] | None = None
        self.program, self.definitions = checked, checked.definitions
        self.limits, self.index = checked.definitions.limits, checked.definitions.index
        self.name = checked.layers[-1].bundled or checked.layers[-1].source.name
        self.player_class, self.overrides = player_class, overrides or {}
        self.as_given: dict[str, Any] = {}  # what the overrides were read from
        self.players: dict[str, tuple[Player[P], Binder]] = {}
        self._last_solved: tuple[Any, Policy] | None = None
        self._last_seated: object = None
        values = dict.fromkeys(self.definitions.constants) | dict(self.overrides)
        self.library = _OwnLibrary(self.definitions.functions, values)
        self.library.game = self
        self.cast = Cast(checked, self.library, self)
        walker = Walker(self.library, Run(self.limits))
        with program.shallow(self.limits, None):
            try:
                for name, constant in self.definitions.constants.items():
                    if named := self.definitions.characters.get(name):
                        values[name] = self._character(*named, constant.type)
                    elif name not in self.overrides:
                        values[name] = walker.value(constant.core, {})
            except Fault as fault:
                raise fault.error(self.limits) from None

    def __reduce__(self) -> tuple[Any, ...]:
        self._pickled = self._pickled or self._reduced(self)
        return self._pickled

    def _character(self, name: str, if_unknown: Problem, sheet: Type) -> Any:
        """One that a formula names, as its file stands when the game is loaded."""
        if key_of(name) not in self.cast.members:
            meant = nearest(name, self.cast.members)
            hint = f"Did you mean `{meant}`?" if meant else if_unknown.hint
            raise Error(if_unknown.message, if_unknown.place, hint)
        return self.cast.reader().read(name, sheet, f"`{name}`")

    def constant(self, name: str) -> Any:
        return exported(self.library.constants[name], self.definitions.constants[name].type)

    def rule(self, name: str) -> Rule:
        rules = self.program.rules
        if not isinstance(name, str) or name not in rules:
            plain = plain_name(str(name))
            for rule in rules.values():
                if plain_name(rule.name) == plain:
                    return rule
            hint = suggestion(str(name), rules, "Its rules are")
            raise Error(f"{self.name} has no rule called `{name!s:.60}`.", hint=hint)
        return rules[name]

    def player(self, name: str) -> tuple[Player[P], Binder]:
        rule = self.rule(name)
        if rule.name not in self.players:
            player = self.player_class(program.report(rule), self.library, self.limits, rule)
            self.players[rule.name] = player, Binder(rule, self.cast.reader)
        return self.players[rule.name]

    def question(self, rule: str, of: Of, given: str | None) -> Query:
        return program.question(self.definitions, self.rule(rule), *as_asked(of, given))

    def with_goal(self, rule: str, query: Query, goal: Goal | None) -> Query:
        """A question that also gives the goal's value: (given, value, goal)."""
        if goal is None:
            return query
        worth, site = self.question(rule, goal.formula, None), Site(goal.formula.place, "the goal")
        assert isinstance(query.body.core, Let)
        core = goals.beside(query.body.core, Typed(worth.body.core, worth.type), site)
        return evolve(query, body=evolve(query.body, core=core))

    def case(self, rule: str, inputs: Inputs) -> Case:
        return self.player(rule)[1].bind(inputs), self.library

    def manner(self, rule: str, solving: Solving) -> Manner:
        return goals.manner_of(self.rule(rule), solving.best, solving.best_for)

    def check_seat(
        self, rule: str, manner: Manner, cases: Sequence[Case], cancel: Cancel | None
    ) -> None:
        """The last to pass is kept, as a run of rolls asks it again and again."""
        if manner.seat is None:
            return
        key = rule, manner.play, [(tuple(args), library) for args, library in cases]
        if key != self._last_seated:
            from .. import exact

            query = self.with_goal(rule, self.question(rule, "true", None), manner.goal)
            open_cases = [(args, library.assuming(BEST)) for args, library in cases]
            exact.check_seat(query, open_cases, Meter(self.limits, cancel), manner)
            self._last_seated = key

    def answers(
        self, rule: str, query: Query, cases: Sequence[Case], meter: Meter, solving: Solving
    ) -> Iterator[Odds]:
        from .. import exact  # which a roll does without

        manner = self.manner(rule, solving)
        self.check_seat(rule, manner, cases, meter.cancel)
        cases = [(args, library.assuming(manner.play)) for args, library in cases]
        return exact.odds(
            self.with_goal(rule, query, manner.goal), cases, meter, manner, solving.within
        )

    def odds(
        self, rule: str, inputs: Inputs, of: Of, given: str | None, meter: Meter, solving: Solving
    ) -> Odds:
        query = self.question(rule, of, given)
        return next(self.answers(rule, query, [self.case(rule, inputs)], meter, solving))

    def solve(
        self, rule: str, query: Query, args: Sequence[Any], meter: Meter, solving: Solving
    ) -> Policy:
        """Best play to follow with dice, which floats find as well as fractions, and far sooner."""
        from .. import exact

        manner = self.manner(rule, solving)
        self.check_seat(rule, manner, [(args, self.library)], meter.cancel)
        case = args, self.library.assuming(manner.play)
        return exact.solve(
            self.with_goal(rule, query, manner.goal), case, meter, manner, _CLOSE_ENOUGH
        )

    def strategy(self, rule: str, inputs: Inputs, meter: Meter, solving: Solving) -> Strategy:
        from .. import exact

        if not (found := self.rule(rule)).choices:
            hint = "A step with `choose` makes one."
            raise Error(f"The rule `{found.name}` has no choices.", found.site.place, hint)
        manner, (args, library) = self.manner(rule, solving), self.case(rule, inputs)
        query = self.with_goal(rule, self.question(rule, "true", None), manner.goal)
        self.check_seat(rule, manner, [(args, self.library)], meter.cancel)
        case = args, library.assuming(manner.play)
        best = exact.strategy(
            query, case, meter, manner, solving.within, self.program.rules.values()
        )
        assert manner.goal
        return evolve(best, is_chance=self.question(rule, manner.goal.formula, None).type == BOOL)

    def policy(
        self, rule: str, args: Sequence[Any], solving: Solving, cancel: Cancel | None
    ) -> Policy:
        """For play. The last one is kept, as a run of rolls needs it again and again."""
        key, last = (rule, tuple(args), solving), self._last_solved
        if not (last and last[0] == key):
            query, self._last_solved = self.question(rule, "true", None), None
            last = self._last_solved = (
                key,
                self.solve(rule, query, args, Meter(self.limits, cancel), solving),
            )
        return last[1]

    def with_constants(self, constants: Mapping[str, Any]) -> Game[P]:
        known = self.definitions
        for name in constants:
            if name not in known.constant_parts:
                hint = suggestion(name, known.constant_parts, "Its constants are")
                raise Error(f"{self.name} has no constant called `{name}`.", hint=hint)
        given, changed = self.as_given | snapshot(constants), self
        # One may be a sheet whose defaults follow another, so read until they agree.
        for _ in range(len(given) + 1):
            read = changed.cast.reader().read
            held = {
                name: read(value, loosened(known.constants[name].type), f"the constant `{name}`")
                for name, value in given.items()
            }
            held |= {name: one for name, one in self.overrides.items() if "." in name}  # columns
            if changed is not self and held == changed.overrides:
                break
            changed = Game(self.program, self.player_class, held, reduced=self._reduced)
        changed.as_given = given
        return changed
