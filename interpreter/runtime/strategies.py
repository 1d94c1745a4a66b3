"""Best play as tables, in a rule's own names."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from attrs import frozen

from ..dsl.source.errors import Place
from .presenting import Result


@frozen
class StrategyRow:
    """`when` has the lowest and highest value of each name that matters, with None for no limit.

    `take` is the best option there, as text. If it holds several, the names do not settle which.
    """

    when: Mapping[str, tuple[Any, Any]]
    take: tuple[str, ...]


@frozen
class StrategyTable:
    """One choice. Each situation that can arise there fits just one row."""

    choice: str
    place: Place
    names: tuple[str, ...]
    rows: tuple[StrategyRow, ...]


@frozen
class HabitLoss:
    """The mean of the goal if only this habit is kept, and how much worse that is than best play.

    Both are None if the game may then never end. `side` is empty unless two sides play.
    """

    choice: str
    side: str
    mean: Fraction | None
    loss: Fraction | None


@frozen
class Strategy(Result):
    """`mean` is that of the goal under this `play`. Each mean is exact, or right `within` this."""

    play: str
    goal: str
    mean: Fraction
    within: float
    tables: tuple[StrategyTable, ...]
    habits: tuple[HabitLoss, ...]
    is_chance: bool = False  # the goal is a condition, so each mean is its chance
