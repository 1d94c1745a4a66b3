"""Go from fractions to floats to trials, as each proves too slow.

All the settings of one call share a method, so that their answers can be set against each other.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ...dsl.check.program import Query
from ...dsl.core.types import ListOf, Sheet
from ...dsl.source.errors import Error
from ...dsl.source.limits import Limits
from ...runtime.meter import Meter, TooLargeToCount, TooLongForFractions, stop_if_cancelled
from ...runtime.results import Odds
from ...runtime.run import checked_seed
from ..game import Game, Of, Solving
from .counting import Group, each_answer, has_rounds, in_time
from .figures import EXACT, FLOATS, SIMULATION, USUAL_BOUND, Answer, Effort

if TYPE_CHECKING:
    from ...ir import Case
    from .simulating import Simulator

_USUAL_TRIALS = 20_000
_FIRST_SHARE = 8  # among many settings, the first may take one part in so many of the time
_CROWD, _CROWD_SHARE = 4, 32
_WORK_TO_BIND = 1_000

Setup = tuple[Game[Any], Mapping[str, Any]]  # a game, and the inputs of its rule


class Measurer:
    """It keeps to the method that it has come down to. Fractions and floats each have a `share`
    of the limit `seconds` for all calls. The first simulation has `seconds_of_trials`."""

    def __init__(
        self, rule: str, of: Of, given: str | None, limits: Limits, effort: Effort, share: float = 1
    ) -> None:
        if effort.trials is not None:
            from ...simulate.stopping import Stopping

            Stopping(limits, effort.trials, None, None)  # refuses a wrong number before long work
        self.rule, self.of, self.given, self.limits, self.effort = rule, of, given, limits, effort
        self.seed = checked_seed(1 if effort.seed is None else effort.seed)
        self.method = EXACT if effort.solving.within is None else FLOATS
        self.seconds = limits.seconds * share
        self.deadline = effort.clock.now() + self.seconds
        self.may_round = self.may_simulate = True
        self.most_trials, self.seconds_of_trials = _USUAL_TRIALS, min(self.seconds, limits.seconds)
        self._queries: dict[int, tuple[Game[Any], Query]] = {}

    def query(self, game: Game[Any]) -> Query:
        key = id(game.program)
        if key not in self._queries:
            self._queries[key] = game, game.question(self.rule, self.of, self.given)
        return self._queries[key][1]

    def meter(self) -> Meter:
        return self.effort.clock.meter(self.limits, self.effort.cancel, self.deadline)

    def answers(self, setups: Sequence[Setup | Error]) -> list[Answer | Error]:
        """A setting that is impossible, refused or faulty has its error for an answer."""
        found, groups = self._bound(setups)
        while self.method != SIMULATION:
            try:
                found |= self._counted(groups)
                break
            except TooLargeToCount as error:
                if self.may_round and self.method == EXACT and type(error) is TooLongForFractions:
                    self.method, self.deadline = FLOATS, self.effort.clock.now() + self.seconds
                elif self.may_simulate and len(setups) <= self.limits.cells:
                    self.method = SIMULATION
                else:
                    raise
        else:
            found |= self._simulator.answers(groups, self.most_trials, self.seconds_of_trials)
        return [found[at] for at in range(len(setups))]

    @cached_property
    def _simulator(self) -> Simulator:
        from .simulating import Simulator  # which needs NumPy

        return Simulator(self.rule, self.limits, self.effort, self.seed)

    def _bound(self, setups: Sequence[Setup | Error]) -> tuple[dict[int, Any], list[Group]]:
        self.effort.clock.spend(_WORK_TO_BIND * len(setups))
        failed: dict[int, Any] = {}
        bound = []
        for at, setup in enumerate(setups):
            stop_if_cancelled(self.effort.cancel)
            try:
                if isinstance(setup, Error):
                    raise setup
                bound.append((at, setup[0], setup[0].case(self.rule, setup[1])))
            except Error as error:
                failed[at] = error.with_traceback(None)
        groups = []
        for _, run in groupby(bound, lambda one: id(one[1].program)):
            places, games, cases = map(list, zip(*run, strict=True))
            groups.append(Group(games[0], self.query(games[0]), places, cases))
        return failed, groups

    def _solving(self) -> Solving:
        solving = self.effort.solving
        within = (solving.within or USUAL_BOUND) if self.method == FLOATS else None
        return solving._replace(within=within)

    def _counted(self, groups: Sequence[Group]) -> dict[int, Answer | Error]:
        found: dict[int, Answer | Error] = {}
        total = sum(len(group.places) for group in groups)
        for group in groups:
            meter = self.meter()
            if not found:  # so that what will not fit is given up soon
                is_crowd = _is_crowd(group.game, self.rule, group.cases[0])
                share = _CROWD_SHARE if is_crowd else min(total, _FIRST_SHARE)
                meter.deadline = min(self.deadline, meter.now() + self.seconds / share)
            for at, odds in zip(group.places, self._odds(group, meter), strict=True):
                found[at] = Answer(odds) if isinstance(odds, Odds) else odds
                meter.deadline = self.deadline
                self.effort.tell(len(found), total)
        return found

    def _odds(self, group: Group, meter: Meter) -> Iterator[Odds | Error]:
        """Rounds are worth a look for cases that must have the same odds. The first case is
        counted before that, in case nothing can be."""
        from ...exact.sameness import twins

        game, query, _, cases = group

        def counted(some: Sequence[Case]) -> Iterator[Odds | Error]:
            answers = each_answer(game, self.rule, query, some, meter, self._solving())
            return in_time(answers, len(some), meter)

        is_many = len(cases) >= _FIRST_SHARE and has_rounds(game, self.rule)
        if not is_many or game.manner(self.rule, self.effort.solving).goal:
            yield from counted(cases)
            return
        found = [*counted(cases[:1])]
        yield found[0]
        same = twins(query, cases, meter)
        rest = counted([cases[at] for at in range(1, len(cases)) if same[at] == at])
        for at in range(1, len(cases)):
            found.append(next(rest) if same[at] == at else found[same[at]])
            yield found[at]


def _is_crowd(game: Game[Any], rule: str, case: Case) -> bool:
    """Whether many sheets play in rounds, which can seldom be counted."""
    found = game.rule(rule)
    types = (slot.type for slot in found.inputs.values())
    sheets = sum(
        len(held) if isinstance(type, ListOf) else 1
        for type, held in zip(types, case[0], strict=True)
        if isinstance(type.item if isinstance(type, ListOf) else type, Sheet)
    )
    return sheets >= _CROWD and has_rounds(game, rule)
