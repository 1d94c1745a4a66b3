"""One question, or all of them, put to two rulesets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .analysis.game import Inputs, Of, Solving
from .ruleset import Ruleset
from .runtime.meter import Cancel, Progress

if TYPE_CHECKING:
    from .analysis.comparison.differences import Difference
    from .analysis.comparison.whole import Comparison
    from .analysis.varying import Varied


def compare_rule(
    before: Ruleset,
    after: Ruleset,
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
) -> Difference:
    """The odds of one rule in two rulesets, side by side: counted, or else simulated."""
    from .analysis.comparison.differences import side_by_side
    from .analysis.measuring import Effort

    effort = Effort(Solving(best, best_for, within), trials, seed, cancel, progress)
    return side_by_side(before._game, after._game, rule, inputs, None, of, given, effort)[0]


def compare_varied(
    before: Ruleset,
    after: Ruleset,
    rule: str,
    inputs: Inputs,
    varied: Varied,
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
) -> list[Difference]:
    """What `compare_rule` gives, for each combination of the `varied` values."""
    from .analysis.comparison.differences import side_by_side
    from .analysis.measuring import Effort

    effort = Effort(Solving(best, best_for, within), trials, seed, cancel, progress)
    return side_by_side(before._game, after._game, rule, inputs, varied, of, given, effort)


def compare(
    before: Ruleset,
    after: Ruleset,
    *,
    best: bool = False,
    within: float | None = None,
    trials: int | None = None,
    seed: int | str | None = None,
    cancel: Cancel | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Everything that changes. Each rule is tried on its examples, and then on other inputs.

    A rule is measured by its result. If that stays the same, it is measured by what it updates,
    and then by its steps. With `best`, each rule that has a goal is played for it.
    """
    from .analysis.comparison.whole import compared
    from .analysis.measuring import Effort

    effort = Effort(Solving(best, within=within), trials, seed, cancel, progress)
    return compared(before._game, after._game, effort)
