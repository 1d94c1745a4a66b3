"""One question put to two rulesets, and how their answers differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from operator import eq
from typing import Any

from attrs import Factory, asdict, evolve, frozen

from ...dsl.source.errors import Error
from ...runtime.foreign import native
from ...runtime.presenting import Result, to_data
from ...runtime.results import Distribution, Odds
from ..game import Game, Inputs, Of
from ..measuring.figures import Answer, Change, Effort, Method, Pairs, paired_change, pairs_of
from ..measuring.measurer import Measurer, Setup
from ..settings import settled
from ..varying import Varied, blamed, combinations, groups_of
from .probes import Given, Probe


@frozen
class Difference(Result):
    """One question put to two rulesets. A side that refuses or fails has an error for its odds.

    If both are simulated, `pairs` counts the outcomes that came from the same dice.
    """

    rule: str
    inputs: Mapping[str, Any]
    of: Of
    before: Distribution | Error
    after: Distribution | Error
    pairs: Pairs = Factory(dict)
    at: Mapping[str, Any] = Factory(dict)  # the values of the varied names

    @property
    def typed(self) -> Mapping[str, Any]:
        """The `inputs` as a command line takes them, such as `who=bob who.hp=2`."""
        return self.inputs.typed if isinstance(self.inputs, Probe) else self.inputs

    @property
    def sides(self) -> list[Distribution]:
        return [side for side in (self.before, self.after) if not isinstance(side, Error)]

    @property
    def method(self) -> Method:
        return Method.of(self.sides)

    @property
    def changes(self) -> dict[Any, Change]:
        """For each outcome of either side, how much its chance rises, and how far off that is."""
        outcomes = Distribution.outcomes_of(self.sides) if self.sides else []
        if self.pairs:
            among = len(outcomes) - (len(outcomes) == 2)
            return {one: paired_change(self.pairs, partial(eq, one), among) for one in outcomes}
        old, new = ({} if isinstance(one, Error) else one for one in (self.before, self.after))
        margin, never = 2 * self.method.within, Fraction(0)
        return {one: Change(new.get(one, never) - old.get(one, never), margin) for one in outcomes}

    @property
    def mean_change(self) -> Change | None:
        """None unless both sides have a mean."""
        if len(self.sides) < 2 or any(side.known_mean is None for side in self.sides):
            return None
        if self.pairs:
            return paired_change(self.pairs, lambda outcome: outcome)
        before, after = self.sides
        return Change(after.mean - before.mean, before.mean_error + after.mean_error)

    @property
    def shifts(self) -> dict[Any, Fraction]:
        """How much each outcome's chance rises. It is 0 where noise could account for it."""
        return {one: change.beyond_doubt for one, change in self.changes.items()}

    @property
    def distance(self) -> Fraction:
        """The share of plays that must change outcome to turn one side into the other: 0 to 1.

        If simulated, it counts only what is beyond doubt.
        """
        if isinstance(self.before, Odds) and isinstance(self.after, Odds):
            return self.before.distance(self.after)
        if not self.pairs:
            return Fraction(len(self.sides))
        shifts = self.shifts.values()
        seen = [sum(s for s in shifts if s > 0), -sum(s for s in shifts if s < 0)]
        if (mean := self.mean_change) and mean.beyond_doubt:
            # Many outcomes may each move too little to tell, while the totals above some one do.
            middle = self.sides[0].median
            above = paired_change(self.pairs, lambda outcome: outcome > middle).beyond_doubt
            outcomes = Distribution.outcomes_of(self.sides)
            seen += [abs(above), abs(mean.rise) / (outcomes[-1] - outcomes[0])]
        return Fraction(max(seen))

    def records(self) -> list[dict[str, Any]]:
        """A row for each outcome. A simulated `change` is 0 unless it is beyond doubt."""
        if not self.pairs:
            return Result.records(self)
        sides = {"before": self.before, "after": self.after}
        return [
            to_data({**self.at, "value": outcome})
            | {
                when: None if isinstance(side, Error) else float(side.chance(outcome))
                for when, side in sides.items()
            }
            | {"change": float(one.beyond_doubt), "low": one.interval[0], "high": one.interval[1]}
            for outcome, one in self.changes.items()
        ]

    def as_data(self) -> dict[str, Any]:
        data = Result.as_data(self) | {"at": to_data(self.at), "method": asdict(self.method)}
        if not self.pairs:
            return data
        mean = self.mean_change
        moved = mean and {"change": float(mean.beyond_doubt), "interval": [*mean.interval]}
        return data | {"changes": self.records(), "mean": moved}


def inputs_for(game: Game[Any], other: Game[Any], rule: str, inputs: Inputs) -> Given:
    """An input that only one side has is given only to that side."""
    ours, theirs = (side.rule(rule).inputs for side in (game, other))
    return {n: value for n, value in (inputs or {}).items() if n in ours or n not in theirs}


def differences(
    measurer: Measurer,
    cases: Sequence[Given],
    before: Sequence[Setup | Error],
    after: Sequence[Setup | Error],
) -> list[Difference]:
    answers, found = measurer.answers([*before, *after]), []
    for inputs, old, new in zip(cases, answers, answers[len(cases) :], strict=False):
        pairs = pairs_of(old, new) if isinstance(old, Answer) and isinstance(new, Answer) else {}
        was, now = (one.odds if isinstance(one, Answer) else one for one in (old, new))
        found.append(Difference(measurer.rule, inputs, measurer.of, was, now, pairs))
    return found


def side_by_side(
    before: Game[Any],
    after: Game[Any],
    rule: str,
    inputs: Inputs,
    varied: Varied | None,
    of: Of,
    given: str | None,
    effort: Effort,
) -> list[Difference]:
    """One rule in both, for each cell. It is an error if no cell can be played in both."""
    axes, cells = combinations(varied, after.limits, groups_of(after)) if varied else ({}, [()])
    places = [dict(zip(axes, cell, strict=True)) for cell in cells]

    def setups(game: Game[Any], other: Game[Any]) -> Iterator[Setup | Error]:
        for at in places:
            try:
                yield settled(game, rule, inputs_for(game, other, rule, inputs), at)
            except Error as error:
                yield error

    measurer = Measurer(rule, of, given, after.limits, effort, share=2)
    cases = [native(inputs) or {}] * len(cells)
    found = differences(measurer, cases, [*setups(before, after)], [*setups(after, before)])
    if not any(len(one.sides) == 2 for one in found):
        error = next(side for side in (found[0].before, found[0].after) if isinstance(side, Error))
        raise blamed(error, places[0]) if varied else error
    return [evolve(one, at=at) for one, at in zip(found, places, strict=True)]
