"""Play many settings with the same dice, for as many trials as their time allows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from time import thread_time
from typing import Any, NamedTuple

from ... import exact
from ...dsl.source.errors import Cancelled, Error
from ...dsl.source.limits import Limits
from ...runtime.meter import Meter
from ...runtime.results import Distribution, Estimate
from ...simulate.paired import Paired
from .counting import Group
from .figures import USUAL_BOUND, Answer, Effort

_FIRST_TRIALS, _FEWEST_TRIALS = 2_000, 200
_MOST_LANES = 1 << 16
_WALKED_AT_ONCE = 20
_TO_FIND_A_FAULT = 4  # trials


class _Team(NamedTuple):
    """Settings that are played together, and their places among all of them."""

    places: list[int]
    paired: Paired

    def only(self, positions: Sequence[int]) -> _Team:
        return _Team([self.places[at] for at in positions], self.paired.only(positions))

    def halves(self) -> list[_Team]:
        every = range(len(self.places))
        return [self.only(every[: len(every) // 2]), self.only(every[len(every) // 2 :])]


class _Sound(Exception):
    """No fault came as soon as it was expected."""


class Simulator:
    """Later calls play the trials of the first, so that all the answers have the same dice."""

    def __init__(self, rule: str, limits: Limits, effort: Effort, seed: int | str) -> None:
        self.rule, self.limits, self.effort, self.seed = rule, limits, effort, seed
        self.sizes: list[int] = []  # of the batches of trials

    def answers(
        self, groups: Sequence[Group], most: int, seconds: float
    ) -> dict[int, Answer | Error]:
        """Unless so many trials were asked for, it plays the `most`, or stops after `seconds`."""
        played: dict[int, list[Any]] = {at: [] for group in groups for at in group.places}
        wanted, deadline = sum(self.sizes) or self.effort.trials or most, thread_time() + seconds
        if wanted * len(played) > self.limits.trials:
            raise self.limits.passed("trials")
        teams = [team for group in groups for team in self._teams(group)]
        failed: dict[int, Error] = {}
        sizes: list[int] = []
        for size in self.sizes or self._sizes(teams, wanted, deadline):
            done, unplayed, teams = sum(sizes), teams, []
            for team in unplayed:
                seed, started = f"{self.seed}/{done}", thread_time()
                try:
                    rows = team.paired.play(
                        seed, size, lambda: self.effort.tell(sum(sizes), wanted)
                    )
                except Cancelled:
                    raise
                except Error as error:
                    faults = self._faults(team, error, seed, size, thread_time() - started)
                    sound = [at for at, place in enumerate(team.places) if place not in faults]
                    failed |= faults
                    unplayed += [team.only(sound)] * bool(sound) if faults else team.halves()
                    continue
                teams.append(team)
                for at, own in zip(team.places, rows, strict=True):
                    played[at] += own
            sizes.append(size)
            self.effort.tell(done + size, wanted)
        self.sizes = sizes if teams else self.sizes
        return {
            at: failed.get(at) or self._estimate(group, played[at])
            for group in groups
            for at in group.places
        }

    def _sizes(self, teams: Sequence[_Team], wanted: int, deadline: float) -> Iterator[int]:
        """The clock decides only how many of them there are."""
        lanes = max((len(team.places) for team in teams), default=1)
        most = max(_FEWEST_TRIALS, _MOST_LANES // lanes // 100 * 100)
        if any(team.paired.evaluator is None for team in teams):
            most = _WALKED_AT_ONCE
        done, size = 0, most if self.effort.trials else min(most, _FIRST_TRIALS)
        while True:
            started = thread_time()
            yield (size := min(size, wanted - done))
            done += size
            if done == wanted or (
                not self.effort.trials and 2 * thread_time() - started > deadline
            ):
                return

    def _faults(
        self, team: _Team, error: Error, seed: str, trials: int, seconds: float
    ) -> dict[int, Error]:
        """The settings to blame for an error that came after so many `seconds`, if they are soon
        found. Most faults show in the first few trials."""
        if len(team.places) == 1:
            return {team.places[0]: error}
        for some in dict.fromkeys([min(trials, _TO_FIND_A_FAULT), trials]):
            if found := self._faults_within(team, seed, some, 2 * seconds):
                return found
        return {}

    def _faults_within(
        self, team: _Team, seed: str, trials: int, seconds: float
    ) -> dict[int, Error]:
        started = thread_time()

        def check() -> None:
            self.effort.tell(0, None)
            if thread_time() - started > seconds:
                raise _Sound

        try:
            team.paired.play(seed, trials, check)
        except _Sound:
            return {}
        except Cancelled:
            raise
        except Error as error:
            if len(team.places) == 1:
                return {team.places[0]: error}
            seconds = 2 * (thread_time() - started)
            first, last = (self._faults_within(one, seed, trials, seconds) for one in team.halves())
            return first | last
        return {}

    def _teams(self, group: Group) -> Iterator[_Team]:
        game, query, places, cases = group
        if not (manner := game.manner(self.rule, self.effort.solving)).goal:
            yield _Team(places, Paired(query, cases, self.limits, game.player_class))
            return
        meter = Meter(self.limits, self.effort.cancel)
        game.check_seat(self.rule, manner, cases, self.effort.cancel)
        asked = game.with_goal(self.rule, query, manner.goal)
        for at, case in zip(places, cases, strict=True):
            assumed = case[0], case[1].assuming(manner.play)
            block = exact.solve(asked, assumed, meter, manner, USUAL_BOUND).block
            yield _Team([at], Paired(query, [case], self.limits, game.player_class, block))

    def _estimate(self, group: Group, rows: list[Any]) -> Answer | Error:
        met = {value: count for (holds, value), count in Counter(rows).items() if holds}
        if not met:
            return Error(f"What is `given` never happened in {len(rows):,} trials.")
        type = group.query.type
        estimate = Estimate(met, type, self.seed)
        estimate.play = group.game.manner(self.rule, self.effort.solving).words
        outcomes = {held: (*Distribution([(held, 1)], 1, type),) for held in met}
        return Answer(estimate, [outcomes[value] if holds else None for holds, value in rows])
