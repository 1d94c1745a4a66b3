"""Rank what a rule reads by what one more or one less of it is worth."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, overload

from attrs import asdict, frozen

from ..dsl.core.types import BOOL, DICE, Scale
from ..dsl.source.errors import Error
from ..runtime.meter import stop_if_cancelled
from ..runtime.presenting import Result, to_data
from ..runtime.values import exported
from .game import Game, Inputs, Of
from .measuring.counting import has_rounds
from .measuring.figures import (
    Change,
    Effort,
    Method,
    change_in_figure,
    figure_of,
    is_chance,
    require_figure,
)
from .measuring.measurer import Measurer, Setup
from .settings import turned
from .variables import Leaf, leaves

_MOST_IDLE, _COST_OF_A_CHECK = 200, 10  # in cells


@frozen
class Weight:
    """The change in the figure for one less and for one more, or None where that is not allowed.

    A change that noise or rounding could account for is 0. Its interval holds the true change:
    for certain if it was counted, and with 99.9% confidence if it was simulated.
    """

    name: str
    value: Any
    down: Fraction | None
    up: Fraction | None
    lower: Any
    higher: Any
    down_interval: tuple[float, float] | None
    up_interval: tuple[float, float] | None

    @property
    def effect(self) -> Fraction:
        return max(abs(self.down or Fraction(0)), abs(self.up or Fraction(0)))

    def as_data(self) -> dict[str, Any]:
        changes = {"down": self.down, "up": self.up}
        numbers = {way: None if rise is None else float(rise) for way, rise in changes.items()}
        return {name: to_data(value) for name, value in asdict(self).items()} | numbers


@frozen
class Weighing(Result, Sequence[Weight]):
    """The largest effect first. `figure` is the chance or the mean as things stand.

    `left_out` has the cells that were not weighed, as their words do not seem to be in play.
    """

    rows: tuple[Weight, ...]
    figure: Fraction
    error: float
    is_chance: bool
    method: Method
    left_out: tuple[str, ...] = ()

    @overload
    def __getitem__(self, at: int) -> Weight: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Weight]: ...
    def __getitem__(self, at: int | slice) -> Weight | Sequence[Weight]:
        return self.rows[at]

    def __len__(self) -> int:
        return len(self.rows)

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each name."""
        rows = [one.as_data() for one in self]
        for row in rows:
            for way in ("down", "up"):
                row[f"{way}_low"], row[f"{way}_high"] = row.pop(f"{way}_interval") or (None, None)
        return rows

    def as_data(self) -> dict[str, Any]:
        return {
            "measure": "chance" if self.is_chance else "mean",
            "figure": float(self.figure),
            "error": self.error,
            "method": asdict(self.method),
            "rows": [one.as_data() for one in self],
            "left_out": [*self.left_out],
        }


def _neighbours(leaf: Leaf) -> tuple[Any, Any]:
    """One less and one more, as they would be typed. Dice have their bonus moved."""
    held, type = leaf.held, leaf.type

    def moved(step: int) -> Any:
        if type is None:
            return f"original {'+' if step > 0 else '-'} 1"
        if isinstance(type, Scale):
            return type.words[held + step] if 0 <= held + step < len(type.words) else None
        if type == BOOL:
            return not held if held == (step < 0) else None
        return exported((held[0], held[1] + step), DICE) if type == DICE else held + step

    return moved(-1), moved(1)


def _affordable(game: Game[Any], rule: str, found: Sequence[Leaf]) -> list[Leaf]:
    """A rule may come to a word that it was not given, so the cells of all are weighed if that is
    cheap. One in a column that rolls is not cheap, as the game is checked anew for it."""
    idle = [leaf for leaf in found if not leaf.in_play]
    cost = sum(1 if leaf.knob.type else _COST_OF_A_CHECK for leaf in idle)
    is_cheap = cost <= _MOST_IDLE and 2 * len(found) <= game.limits.cells
    if is_cheap and not has_rounds(game, rule):
        return [*found]
    return [leaf for leaf in found if leaf.in_play]


def weigh(
    game: Game[Any], rule: str, inputs: Inputs, of: Of, given: str | None, effort: Effort
) -> Weighing:
    measurer = Measurer(rule, of, given, game.limits, effort, share=3)
    require_figure(measurer.query(game).type, of)
    found = list(leaves(game, rule, inputs, of, given))
    weighed = _affordable(game, rule, found)
    if 2 * len(weighed) > game.limits.cells:
        raise game.limits.passed("cells", hint="The rule reads too many numbers to weigh them all.")

    def setup(leaf: Leaf, value: Any) -> Setup | Error:
        stop_if_cancelled(effort.cancel)
        try:
            if value is not None:
                return turned(game, rule, inputs, [(leaf.knob, value)])
        except Error as error:
            return error
        return Error("There is no such value.")

    moved = [setup(leaf, value) for leaf in weighed for value in _neighbours(leaf)]
    base, *others = measurer.answers([(game, inputs or {}), *moved])
    if isinstance(base, Error):
        raise base
    figure, error = figure_of(base.odds)
    changes: list[Change | None] = [
        change_in_figure(base, one) if not isinstance(one, Error) and one.odds.is_numeric else None
        for one in others
    ]
    rows = []
    for leaf, *ways in zip(weighed, changes[::2], changes[1::2], strict=True):
        down, up = (way and way.beyond_doubt for way in ways)
        steps = zip(_neighbours(leaf), ways, strict=True)
        lower, higher = (step if way else None for step, way in steps)
        below, above = (way and way.interval for way in ways)
        if leaf.in_play or down or up:
            rows.append(Weight(leaf.knob.name, leaf.value, down, up, lower, higher, below, above))
    rows.sort(key=lambda row: -row.effect)
    method = Method.of([one.odds for one in (base, *others) if not isinstance(one, Error)])
    left_out = [leaf.knob.name for leaf in found if len(weighed) < len(found) and not leaf.in_play]
    return Weighing(tuple(rows), figure, error, is_chance(base.odds), method, tuple(left_out))
