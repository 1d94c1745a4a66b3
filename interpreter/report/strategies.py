"""A strategy in words."""

from __future__ import annotations

from typing import Any

from ..runtime.strategies import HabitLoss, Strategy, StrategyTable
from .balancing import figure_text
from .words import written

_SIDES = {"": "", "for": " by the side that plays for the goal", "against": " by the other side"}


def span_text(low: Any, high: Any) -> str:
    if low is None:
        return "any" if high is None else f"{written(high)} or less"
    if high is None:
        return f"{written(low)} or more"
    return written(low) if low == high else f"{written(low)} to {written(high)}"


def lines_of(table: StrategyTable) -> list[list[str]]:
    """For each row, a span for each of the table's names, and then what to take."""
    return [
        [*(span_text(*row.when.get(n, (None, None))) for n in table.names), " or ".join(row.take)]
        for row in table.rows
    ]


def loss_text(strategy: Strategy, habit: HabitLoss) -> str:
    start = f"The habit of `{habit.choice}`{_SIDES[habit.side]}"
    if habit.mean is None or habit.loss is None:
        return f"{start} may fail, or never end the game."
    if abs(habit.loss) <= 2 * strategy.within:
        return f"{start} loses nothing."
    loss, then = (figure_text(one, strategy.is_chance) for one in (habit.loss, habit.mean))
    return f"{start} loses {loss}: the {_measure(strategy)} is then {then}."


def worth_of(strategy: Strategy) -> tuple[str, str]:
    """What best play is measured by, such as "mean of `gained`", and its figure."""
    figure = "~" * bool(strategy.within) + figure_text(strategy.mean, strategy.is_chance)
    return f"{_measure(strategy)} of `{strategy.goal.partition(' ')[2]}`", figure


def _measure(strategy: Strategy) -> str:
    return "chance" if strategy.is_chance else "mean"
