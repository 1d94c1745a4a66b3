"""Look for the inputs on which a rule differs most between two rulesets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, takewhile
from random import Random
from typing import Any

from ...dsl.check.examples import examples_of
from ...dsl.core.types import Sheet, spelled
from ...dsl.source.errors import Cancelled, Error, LimitError
from ...runtime.meter import TooLargeToCount, stop_if_cancelled
from ...runtime.run import Run
from ..game import Game, Of, Solving
from ..measuring.counting import has_rounds
from ..measuring.figures import SIMULATION, Effort, Method
from ..measuring.measurer import Measurer
from .differences import Difference, differences, inputs_for
from .edits import Edits
from .probes import Given, Probes

# Shares of the limit `seconds`, by a clock that counts work.
_FOR_AN_EXAMPLE, _FOR_PROBES, _FOR_PLAYS = 1 / 2, 1 / 30, 1 / 8
_FOR_FRACTIONS = 1 / 5  # of the time for an example
_PROBES_AT_ONCE = 50
_PLAYS_A_PROBE, _PLAYS_OF_ROUNDS = 3, 24
_MOST_SUSPECTS = 3
_TRIALS_OF_ROUNDS = 4_000
_WORK_TO_START_A_PLAY, _WALKING = 150, 2  # a walk's unit of work is that much slower


def _measures(before: Game[Any], after: Game[Any], name: str) -> list[list[str | None]]:
    old, new = before.rule(name), after.rule(name)
    updated = []
    for input in dict.fromkeys(old.updated + new.updated):
        types = [rule.inputs[input].type if input in rule.inputs else None for rule in (old, new)]
        if isinstance(types[0], Sheet) and isinstance(types[1], Sheet):
            updated += [f"{input}.{field}" for field in types[0].fields if field in types[1].fields]
        elif all(types):
            updated.append(input)
    return [[None], list(updated), [step for step in new.steps if step in old.steps]]


class RuleSearch:
    """Looks for inputs on which one rule differs: its examples, then probes, and last by
    simulating those that are too large to count."""

    def __init__(self, edits: Edits, rule: str, effort: Effort) -> None:
        self.edits, self.sides, self.rule = edits, edits.sides, rule
        if not all(side.rule(rule).goal for side in self.sides):  # it has only its habits
            effort = effort._replace(solving=Solving(within=effort.solving.within))
        self.effort, self.clock, self.limits = effort, effort.clock, self.sides[1].limits
        self.too_large: list[Given] = []
        self.differing: list[Given] = []
        self.has_rounds = any(has_rounds(side, rule) for side in self.sides)
        self.has_played = False
        self.method = Method()

    def largest(self) -> Difference | None:
        parts = (side.rule(self.rule).part for side in self.sides)
        given: list[Any] = [one.find("given") or {} for part in parts for one in examples_of(part)]
        probes = Probes(self.sides[1], self.rule, self.edits.clues(self.rule))
        examples, usual = list({repr(one): one for one in given}.values()), probes.plain()
        # A rule's defaults are its usual case, whatever its examples show.
        others = [usual] if not examples or not (usual or {} in examples) else []
        if self.has_rounds and any(side.rule(self.rule).choices for side in self.sides):
            return self._by_plays(examples + others, probes)
        found = self._by_any_measure(examples) or self._by_any_measure(others)
        bases = [one for one in examples + others if one not in self.too_large]
        return self._or_simulated(found or self._probed(probes, bases))

    def _by_plays(self, cases: Sequence[Given], probes: Probes) -> Difference | None:
        """Rounds with choices are the slowest to count, so plays pick the cases that are worth
        it, and the first to move is taken."""
        deadline = self.clock.now() + _FOR_PLAYS * self.limits.seconds
        waves = (islice(wave, _PROBES_AT_ONCE) for wave in probes.waves(cases))
        others = takewhile(lambda _: self.clock.now() < deadline, chain.from_iterable(waves))
        seen = (one for one in chain(cases, others) if self._seen_to_differ(one, _PLAYS_OF_ROUNDS))
        for inputs in chain(islice(seen, _MOST_SUSPECTS), cases):
            if (found := self._by_any_measure([inputs])) or self.too_large:
                return self._or_simulated(found)
        return self._or_simulated(None)

    def _or_simulated(self, found: Difference | None) -> Difference | None:
        for inputs in self.too_large[:_MOST_SUSPECTS]:
            found = found or self._moved_most([inputs], None, 1, may_simulate=True)
        if not (found or self.has_played):
            raise Error("Every input that was tried is refused or fails, in both.")
        return found

    def _moved_most(
        self, cases: Sequence[Given], of: Of, share: float, may_simulate: bool = False
    ) -> Difference | None:
        measurer = Measurer(self.rule, of, None, self.limits, self.effort, share)
        measurer.may_simulate = may_simulate
        measurer.method = SIMULATION if may_simulate else measurer.method
        if self.has_rounds:  # fractions that do not come quickly seldom come at all
            measurer.most_trials = _TRIALS_OF_ROUNDS
            measurer.deadline = self.clock.now() + _FOR_FRACTIONS * measurer.seconds
        before, after = self.sides
        setups = (
            [(game, inputs_for(game, other, self.rule, inputs)) for inputs in cases]
            for game, other in ((before, after), (after, before))
        )
        tried = differences(measurer, cases, *setups)
        for one in tried:
            if limit := next(
                (e for e in (one.before, one.after) if isinstance(e, LimitError)), None
            ):
                raise limit
            self.has_played |= bool(one.sides)
            self.method = max(self.method, one.method, key=lambda m: (m.trials, m.within))
        distances = [one.distance for one in tried]
        return tried[distances.index(max(distances))] if any(distances) else None

    def _may_differ(self, inputs: Given, of: Of) -> bool:
        """Rounds are slow to count, so they are first written out and compared as they stand."""
        if not self.has_rounds or self.effort.solving.best or inputs in self.differing:
            return True
        from ...exact.sameness import fingerprint

        prints: list[Any] = []
        for game, other in (self.sides, self.sides[::-1]):
            if game.manner(self.rule, self.effort.solving).goal:
                return True
            deadline = self.clock.now() + _FOR_AN_EXAMPLE * self.limits.seconds
            meter = self.clock.meter(self.limits, self.effort.cancel, deadline)
            try:
                query = game.question(self.rule, of, None)
                case = game.case(self.rule, inputs_for(game, other, self.rule, inputs))
                prints.append((spelled(query.type), getattr(query.type, "words", ())))
                prints.append(fingerprint(query, case, meter))
            except Cancelled:
                raise
            except Error:
                return True
        self.has_played |= (is_same := prints[:2] == prints[2:])
        return not is_same

    def _counted(self, cases: Sequence[Given], of: Of, share: float) -> Difference | None:
        """A case that is too large is put aside."""
        cases = [one for one in cases if one not in self.too_large and self._may_differ(one, of)]
        try:
            return self._moved_most(cases, of, share) if cases else None
        except LimitError as error:
            if isinstance(error, TooLargeToCount) and len(cases) == 1 and of is None:
                self.too_large += cases
            elif (
                len(cases) == 1
                and not isinstance(error, TooLargeToCount)
                and share == _FOR_AN_EXAMPLE
            ):
                raise
        return None

    def _by_any_measure(self, cases: Sequence[Given]) -> Difference | None:
        """In rounds, only the updates and steps that differ in a few plays are counted."""
        for measures in _measures(*self.sides, self.rule):
            found = []
            for inputs in cases:
                own: Sequence[str | None] = measures
                if self.has_rounds and None not in measures:
                    seen = self._seen_to_differ(inputs, _PLAYS_OF_ROUNDS)
                    own = [one for one in measures if one in seen][:_MOST_SUSPECTS]
                found += [self._counted([inputs], of, _FOR_AN_EXAMPLE) for of in own]
            if any(found):
                return max(filter(None, found), key=lambda one: one.distance)
        return None

    def _probed(self, probes: Probes, bases: Sequence[Given]) -> Difference | None:
        """Results are counted. A change in anything else is first looked for in a few plays."""
        waves = list(probes.waves(bases))
        deadline = self.clock.now() + _FOR_PROBES * self.limits.seconds * (1 + 2 * self.has_rounds)
        suspects: list[Given] = []
        size = 1 if self.has_rounds else _PROBES_AT_ONCE
        for left, wave in zip(range(len(waves), 0, -1), waves, strict=True):
            until, found = self.clock.now() + (deadline - self.clock.now()) / left, []
            while self.clock.now() < deadline and (cases := list(islice(wave, size))):
                found.append(self._counted(cases, None, _FOR_PROBES))
                if len(suspects) < _MOST_SUSPECTS and not any(found):
                    suspects += (c for c in cases if self._seen_to_differ(c, _PLAYS_A_PROBE))
                if self.clock.now() > until:
                    break
            if any(found):
                return max(filter(None, found), key=lambda one: one.distance)
        return self._by_any_measure(suspects[:_MOST_SUSPECTS])

    def _seen_to_differ(self, inputs: Given, count: int) -> set[str]:
        """The steps, updated inputs and their fields that differ in plays with the same dice."""
        shown: list[list[dict[str, Any]]] = []
        for game, other in (self.sides, self.sides[::-1]) if inputs not in self.too_large else ():
            stop_if_cancelled(self.effort.cancel)
            player, binder = game.player(self.rule)
            seeds = (Random(seed + len(repr(inputs)) * count) for seed in range(count))
            runs = [Run(self.limits, one.random) for one in seeds]
            try:
                args = binder.bind(inputs_for(game, other, self.rule, inputs))
                plays = [player.walk(args, run) for run in runs]
            except Error:
                return set()
            finally:
                walked = sum(self.limits.work - run.work for run in runs)
                self.clock.spend(_WORK_TO_START_A_PLAY * count + _WALKING * walked)
            shown.append([one.steps | dict(_with_fields(one.updates)) for one in plays])
        pairs = zip(*shown, strict=True)
        seen = {name for old, new in pairs for name in old | new if old.get(name) != new.get(name)}
        self.differing += [inputs] * bool(seen)
        return seen


def _with_fields(updates: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in updates.items():
        yield name, value
        if isinstance(value, Mapping):
            yield from ((f"{name}.{field}", part) for field, part in value.items())
