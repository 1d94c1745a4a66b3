"""Find the values that bring a chance or a mean closest to a target."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import starmap
from math import prod
from typing import Any, overload

from attrs import asdict, frozen

from ..dsl.core.types import BOOL, Whole
from ..dsl.source.errors import Error
from ..runtime.presenting import Result, to_data
from .game import Game, Inputs, Of
from .measuring.figures import SIMULATION, Effort, Method, require_figure
from .measuring.measurer import Measurer
from .narrowing import Key, Search
from .settings import Knob, knob, read_by
from .varying import Varied, blamed, combinations, groups_of, size_of, values_of

_MOST_ADJUSTED = 3
_NEAR = Fraction(1, 20)
_TARGET = re.compile(r"([-+]?(?:\d{1,100}/[1-9]\d{0,100}|\d{0,100}\.?\d{1,100})) *(%?)")


@frozen
class Setting:
    """`figure` is the chance or the mean with these `values`, where the varied names are `at`.

    `error` bounds how far off the figure is or, if it is simulated, gives its 95% interval.
    """

    values: Mapping[str, Any]
    figure: Fraction
    miss: Fraction
    is_near: bool
    at: Mapping[str, Any]
    error: float

    def as_data(self) -> dict[str, Any]:
        figures = {"figure": float(self.figure), "miss": float(self.miss), "error": self.error}
        return {
            "at": to_data(self.at),
            "values": to_data(self.values),
            "near": self.is_near,
        } | figures


@frozen
class Tuning(Result, Sequence[Setting]):
    """The settings that were tried, the closest first. With `vary`, the closest for each cell.

    `refused` has each setting that is impossible, or with `vary` each such cell, and why. Fewer
    may be `tried` than are `possible`. Then, unless it `is_proven`, an untried one may be closer.
    """

    settings: tuple[Setting, ...]
    target: Fraction
    is_chance: bool
    method: Method
    tried: int
    possible: int
    refused: tuple[tuple[Mapping[str, Any], str], ...]
    is_proven: bool = True

    @overload
    def __getitem__(self, at: int) -> Setting: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Setting]: ...
    def __getitem__(self, at: int | slice) -> Setting | Sequence[Setting]:
        return self.settings[at]

    def __len__(self) -> int:
        return len(self.settings)

    @property
    def is_near(self) -> bool:
        """Whether the closest may be within 5 points of a chance, or 5% of a mean, in each cell."""
        return all(one.is_near for one in (self if self[0].at else self[:1]))

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each setting."""
        rows = (one.as_data() for one in self)
        return [{**row.pop("at"), **row.pop("values"), **row} for row in rows]

    def as_data(self) -> dict[str, Any]:
        return {
            "target": float(self.target),
            "measure": "chance" if self.is_chance else "mean",
            "near": self.is_near,
            "method": asdict(self.method),
            "tried": self.tried,
            "possible": self.possible,
            "proven": self.is_proven,
            "settings": [one.as_data() for one in self],
            "refused": [{"values": to_data(at), "reason": why} for at, why in self.refused],
        }


def _target(to: Any, is_chance: bool) -> Fraction:
    is_number = isinstance(to, int | float | Fraction) and not isinstance(to, bool)
    text = str(Fraction(str(to))) if is_number and abs(to) < 1e100 else str(to).strip()
    if not (written := _TARGET.fullmatch(text)):
        hint = "Write it like 65% or 3.5. For the most or the least, aim beyond reach."
        raise Error(f"The target `{to!s:.40}` is not a figure.", hint=hint)
    target = Fraction(written[1]) / (100 if written[2] else 1)
    if written[2] and not is_chance:
        hint = 'Give a mean with no `%`, or ask about a condition with `of`, such as "result >= 5".'
        raise Error(f"The target {text} is a chance, but what is asked about is not.", hint=hint)
    if is_chance and not 0 <= target <= 1:
        hint = f"For a percentage, write {to}%." if 1 < target <= 100 and not written[2] else ""
        raise Error(f"A chance is from 0% to 100%, so it can never be {to}.", hint=hint)
    return target


def _allowed(one: Knob, values: Sequence[Any]) -> Sequence[Any]:
    """A range, less the part that the type rules out, unless that is all of it."""
    if not (isinstance(values, range) and values.step == 1 and isinstance(one.type, Whole)):
        return values
    low = values.start if one.type.low is None else max(values.start, one.type.low)
    stop = values.stop if one.type.high is None else min(values.stop, one.type.high + 1)
    return range(low, stop) or values[:1]


def tune(
    game: Game[Any],
    rule: str,
    inputs: Inputs,
    adjust: Varied,
    to: Any,
    of: Of,
    given: str | None,
    vary: Varied | None,
    effort: Effort,
) -> Tuning:
    if not isinstance(adjust, Mapping) or not 0 < len(adjust) <= _MOST_ADJUSTED:
        hint = "Name each input, field, constant or cell with its values, such as `skill=2..12`."
        raise Error("`tune` adjusts one, two or three names.", hint=hint)
    limits, groups = game.limits, groups_of(game)
    axes, cells = combinations(vary, limits, groups) if vary else ({}, [()])
    knobs = [knob(game, rule, name) for name in (*axes, *adjust)]
    measurer = Measurer(rule, of, given, limits, effort)
    require_figure(type := measurer.query(game).type, of)
    is_chance = type == BOOL
    read, options = read_by(game, rule, of, given), []
    for at, one in enumerate(knobs[len(axes) :], len(axes)):
        if any(other.path == one.path for other in knobs[:at]):
            raise Error(f"`{one.name}` is given values twice.", hint="Adjust it, or vary it.")
        if one.defined not in read:
            hint = "`weigh` lists what it does read."
            message = f"The rule `{rule}` never reads `{one.name}`, so no value of it can help."
            raise Error(message, hint=hint)
        options.append(_allowed(one, values_of(one.name, adjust[one.name], limits, groups)))
    search = Search(game, inputs, knobs, measurer, _target(to, is_chance))
    search.run([*axes.values(), *options], len(axes))
    return _ranked(search, len(axes), cells, options, is_chance)


def _ranked(
    search: Search, varied: int, cells: list[Key], options: list[Sequence[Any]], is_chance: bool
) -> Tuning:
    names, target, methods = [one.name for one in search.knobs], search.target, search.methods
    errors = {key: one for key, one in search.figures.items() if isinstance(one, Error)}
    figures = {key: one for key, one in search.figures.items() if not isinstance(one, Error)}
    if not figures:
        key, error = next(iter(errors.items()))
        raise blamed(error, dict(zip(names, key, strict=True)))
    is_mixed = len({methods[key].name for key in figures}) > 1
    by_cell: dict[Key, list[tuple[Any, ...]]] = {cell: [] for cell in cells}
    for key, (figure, margin) in figures.items():
        miss = figure - target
        # Luck must not put an estimate before a figure that was counted.
        far = abs(float(miss)) + margin * is_mixed
        order = list(map(_place, options, key[varied:]))
        by_cell[key[:varied]].append((far, -miss if miss.numerator < 0 else miss, order, key, miss))
    firsts = [min(rows) for rows in by_cell.values() if rows]
    name = max((methods[row[3]] for row in firsts), key=_roughness).name
    ranked = firsts if varied else sorted(by_cell[()])
    if is_mixed and not varied and name != SIMULATION:
        ranked = [row for row in ranked if methods[row[3]].name != SIMULATION]
    near = _NEAR * (1 if is_chance else max(Fraction(1), abs(target)))

    def setting(_: float, off: Fraction, __: Any, key: Key, miss: Fraction) -> Setting:
        figure, margin = figures[key]
        at = dict(zip(names, key[:varied], strict=False))
        values = dict(zip(names[varied:], key[varied:], strict=True))
        return Setting(values, figure, miss, (off - margin if margin else off) <= near, at, margin)

    if varied:
        blame, late = (
            {key[:varied]: one for key, one in errors.items()},
            search.limits.passed("seconds"),
        )
        errors = {cell: blame.get(cell, late) for cell, rows in by_cell.items() if not rows}
    refused = tuple(
        (dict(zip(names, key, strict=False)), error.problems[0].message)
        for key, error in errors.items()
    )
    method = max((methods[row[3]] for row in ranked), key=_roughness)
    tried, possible = len(search.figures), len(cells) * prod(map(size_of, options))
    settings, is_proven = tuple(starmap(setting, ranked)), search.is_proven or tried == possible
    return Tuning(settings, target, is_chance, method, tried, possible, refused, is_proven)


def _place(values: Sequence[Any], value: Any) -> int:
    return values.index(value)


def _roughness(method: Method) -> tuple[Any, ...]:
    return method.trials, method.within, method.play
