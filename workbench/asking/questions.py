"""Put a question to a ruleset: exact odds if they are in reach, then floats, then a simulation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from attrs import field, frozen

from houserule import Cancel, Cancelled, Distribution, Error, Grid, LimitError, Ruleset
from houserule.report.figures import in_floats_if_need_be

Answer = Distribution | Grid
_USUAL_TRIALS = 10_000
_MOST_TRIALS_FOR_A_CONDITION = 300_000


@frozen
class Question:
    rule: str
    inputs: Mapping[str, Any]
    of: str | None = None
    given: str | None = None
    varied: Mapping[str, Sequence[Any]] = field(factory=dict)
    best: bool | str = False

    @property
    def options(self) -> dict[str, Any]:
        return {"of": self.of, "given": self.given, "best": self.best}

    def inputs_for(self, ruleset: Ruleset) -> dict[str, Any]:
        """A variant may have added inputs that its base does not know."""
        known = ruleset.rules[self.rule].inputs if self.rule in ruleset.rules else ()
        return {name: value for name, value in self.inputs.items() if name in known}


def answer(ruleset: Ruleset, question: Question, cancel: Cancel | None = None) -> Answer:
    found = counted(ruleset, question, cancel)
    return simulated(ruleset, question, _USUAL_TRIALS, cancel) if found is None else found


def counted(ruleset: Ruleset, question: Question, cancel: Cancel | None) -> Answer | None:
    """None if it is too large to count."""
    subject = question.rule, question.inputs_for(ruleset)
    ask: Callable[..., Answer] = partial(ruleset.odds, *subject)
    if question.varied:
        ask = partial(ruleset.vary, *subject, question.varied)
    try:
        return in_floats_if_need_be(partial(ask, **question.options, cancel=cancel))
    except LimitError:
        return None


def simulated(ruleset: Ruleset, question: Question, trials: int, cancel: Cancel | None) -> Answer:
    """A condition that never came up is given more trials."""
    while True:
        try:
            return _simulated(ruleset, question, trials, cancel)
        except (Cancelled, LimitError):
            raise
        except Error:
            if not question.given or trials >= _MOST_TRIALS_FOR_A_CONDITION:
                raise
            trials *= 10


def _simulated(ruleset: Ruleset, question: Question, trials: int, cancel: Cancel | None) -> Answer:
    rule, varied, inputs = question.rule, question.varied, question.inputs_for(ruleset)

    def estimate(cell: tuple[Any, ...]) -> Any:
        try:
            game, own = ruleset.settled(rule, inputs, dict(zip(varied, cell, strict=True)))
            # A fixed seed keeps the chart still until the rule itself changes.
            return game.simulate(
                rule, own, **question.options, trials=trials, seed=1, cancel=cancel
            )
        except Error as error:
            if isinstance(error, Cancelled) or not varied:
                raise
            return error

    cells = list(product(*varied.values()))
    estimates = list(map(estimate, cells))
    axes = {name: tuple(values) for name, values in varied.items()}
    return Grid(axes, cells, estimates) if varied else estimates[0]
