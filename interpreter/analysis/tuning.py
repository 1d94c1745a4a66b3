"""Find the values that bring a chance or a mean closest to a target."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import product
from math import prod
from time import thread_time
from typing import Any, overload

from attrs import asdict, frozen

from ..dsl.core.types import BOOL, Whole
from ..dsl.source.errors import Cancelled, Error
from ..runtime.meter import Meter, stop_if_cancelled
from ..runtime.presenting import Result, to_data
from .game import Game, Inputs, Of
from .measuring.figures import EXACT, Effort, Method, figure_of
from .measuring.measurer import Measurer, Setup
from .settings import Knob, knob, read_by, turned
from .varying import Varied, blamed, combinations, groups_of, size_of, values_of

_MOST_ADJUSTED = 3
_NEAR = Fraction(1, 20)
_FEW_SETTINGS = 500  # which are all tried, so that all can be listed
_PROBES = 8  # in one pass of a search
_BATCH = 5_000
_TARGET = re.compile(r"([-+]?(?:\d{1,100}/[1-9]\d{0,100}|\d{0,100}\.?\d{1,100})) *(%?)")

Key = tuple[Any, ...]  # a value for each varied name, and then for each adjusted one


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
    were `tried` than are `possible` only if the figure was proven to move one way.
    """

    settings: tuple[Setting, ...]
    target: Fraction
    is_chance: bool
    method: Method
    tried: int
    possible: int
    refused: tuple[tuple[Mapping[str, Any], str], ...]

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
            "settings": [one.as_data() for one in self],
            "refused": [{"values": to_data(at), "reason": why} for at, why in self.refused],
        }


def _target(to: Any, is_chance: bool) -> Fraction:
    is_number = isinstance(to, int | float | Fraction) and not isinstance(to, bool)
    text = str(Fraction(str(to))) if is_number and abs(to) < 1e100 else str(to).strip()
    if not (written := _TARGET.fullmatch(text)):
        raise Error(f"The target `{to!s:.40}` is not a figure.", hint="Write it like 65% or 3.5.")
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
    is_chance = measurer.query(game).type == BOOL
    read, options = read_by(game, rule, of, given), []
    for at, one in enumerate(knobs[len(axes) :], len(axes)):
        if any(other.path == one.path for other in knobs[:at]):
            raise Error(f"`{one.name}` is given values twice.", hint="Adjust it, or vary it.")
        if one.defined not in read:
            hint = "`weigh` lists what it does read."
            message = f"The rule `{rule}` never reads `{one.name}`, so no value of it can help."
            raise Error(message, hint=hint)
        options.append(_allowed(one, values_of(one.name, adjust[one.name], limits, groups)))
    search = _Search(game, rule, inputs, knobs, measurer, _target(to, is_chance))
    search.run([*axes.values(), *options], len(axes))
    return search.result(len(axes), cells, options, is_chance)


class _Search:
    def __init__(
        self,
        game: Game[Any],
        rule: str,
        inputs: Inputs,
        knobs: list[Knob],
        measurer: Measurer,
        target: Fraction,
    ) -> None:
        self.game, self.rule, self.inputs, self.knobs = game, rule, inputs, knobs
        self.measurer, self.target = measurer, target
        self.figures: dict[Key, tuple[Fraction, float] | Error] = {}
        self.method = Method()

    def _setup(self, key: Key) -> Setup | Error:
        stop_if_cancelled(self.measurer.effort.cancel)
        try:
            return turned(self.game, self.rule, self.inputs, [*zip(self.knobs, key, strict=True)])
        except Error as error:
            return error

    def _try(self, keys: Sequence[Key]) -> None:
        keys = [key for key in dict.fromkeys(keys) if key not in self.figures]
        answers = self.measurer.answers(list(map(self._setup, keys)))
        for key, one in zip(keys, answers, strict=True):
            self.figures[key] = one if isinstance(one, Error) else figure_of(one.odds)
        method = Method.of([one.odds for one in answers if not isinstance(one, Error)])
        self.method = max(method, self.method, key=lambda one: (one.trials, one.within, one.play))

    def run(self, axes: list[Sequence[Any]], varied: int) -> None:
        limits, total = self.game.limits, prod(map(size_of, axes))
        ranges = [at for at in range(varied, len(axes)) if isinstance(axes[at], range)]
        for at in sorted(ranges, key=lambda at: -size_of(axes[at])):
            size = size_of(axes[at])
            if (
                size > _PROBES
                and (varied or total > _FEW_SETTINGS)
                and total // size <= limits.cells
            ):
                lines = list(product(*axes[:at], *axes[at + 1 :]))
                if self._moves_one_way(lines, at, axes[at]) and self._narrow(lines, at, axes[at]):
                    return
        hint = (
            f"Each of {total:,} settings must be tried, as the figure may both rise and fall. "
            "Give fewer values."
        )
        if total > limits.rows:
            raise limits.passed("rows", hint=hint)
        self.figures.clear()
        keys, started = list(product(*axes)), thread_time()
        self.measurer.may_simulate = total <= limits.cells
        size = max(limits.cells, _BATCH)
        for done in range(0, total, size):
            if (thread_time() - started) * total > 1.5 * limits.seconds * done > 0:
                raise limits.passed("seconds", hint=hint)
            self._try(keys[done : done + size])

    def _moves_one_way(self, lines: list[Key], at: int, values: Sequence[int]) -> bool:
        """It must reach the rule as it is, and not also through a default or another constant."""
        from ..exact.answers import within_limits
        from ..exact.plan.flattening import flatten_for_odds
        from ..exact.trends import is_monotone

        game, one, measurer = self.game, self.knobs[at], self.measurer
        users = (use.user for use in game.index[one.defined].uses)
        if measurer.method != EXACT or game.manner(self.rule, measurer.effort.solving).goal:
            return False
        if any(user[0] in ("constants", "columns") or user[2:3] in _DEFAULTS for user in users):
            return False
        keys = [(*line[:at], end, *line[at:]) for line in lines for end in (values[0], values[-1])]
        setups = [one for one in map(self._setup, keys) if not isinstance(one, Error)]
        if len(setups) < len(keys) or any(own.program is not game.program for own, _ in setups):
            return False
        query, meter = measurer.query(game), Meter(game.limits, measurer.effort.cancel)
        with suppress(_Unproven), _unproven_if_faulty(), within_limits(query, meter):
            cases = [own.case(self.rule, inputs) for own, inputs in setups]
            block, rows = flatten_for_odds(query, cases, meter)
            columns = zip(block.params, zip(*rows, strict=True), strict=True)
            moving = [(param, own) for param, own in columns if own[::2] != own[1::2]]
            is_itself = len(moving) == 1 and moving[0][1] == tuple(key[at] for key in keys)
            return is_itself and is_monotone(block, moving[0][0])
        return False

    def _narrow(self, lines: list[Key], at: int, values: Sequence[int]) -> bool:
        """Close in on where each line crosses the target, and then on the first value that is as
        close. It gives up if any setting is refused, or has a figure that is not exact."""

        def key(line: Key, place: int) -> Key:
            return *line[:at], values[place], *line[at:]

        def figure(line: Key, place: int) -> Fraction:
            found = self.figures[key(line, place)]
            if isinstance(found, Error) or found[1] > 1e-9:
                raise _Unproven
            return found[0] * signs.get(line, 1)

        def first_reaching(wanted: Mapping[Key, Fraction]) -> dict[Key, int]:
            spans = {}
            for line in lines:
                places = sorted(seen[line])
                spans[line] = _around(places, [figure(line, p) >= wanted[line] for p in places])
            while open_spans := {line: s for line, s in spans.items() if s[1] - s[0] > 1}:
                count = 2 if len(lines) > _PROBES else _PROBES
                probes = {
                    line: sorted({low + (high - low) * n // count for n in range(count + 1)})
                    for line, (low, high) in open_spans.items()
                }
                self._try([key(line, place) for line in probes for place in probes[line]])
                for line, places in probes.items():
                    seen[line].update(places)
                    spans[line] = _around(places, [figure(line, p) >= wanted[line] for p in places])
            return {line: high for line, (_, high) in spans.items()}

        last, signs = size_of(values) - 1, dict[Key, int]()
        seen = {line: {0, last} for line in lines}
        self.measurer.may_simulate = False
        with suppress(_Unproven), _unproven_if_faulty():
            self._try([key(line, end) for line in lines for end in (0, last)])
            signs = {line: 1 if figure(line, 0) <= figure(line, last) else -1 for line in lines}
            targets = {line: self.target * signs[line] for line in lines}
            closest = {}
            for line, place in first_reaching(targets).items():
                either = [figure(line, max(0, place - 1)), figure(line, place)]
                closest[line] = min((abs(one - targets[line]), one) for one in either)[1]
            best = first_reaching(closest)
            if len(lines) == 1:  # the runners-up are listed too
                [(line, place)] = best.items()
                self._try([key(line, p) for p in range(place - 4, place + 5) if 0 <= p <= last])
            return True
        return False

    def result(
        self, varied: int, cells: list[Key], options: list[Sequence[Any]], is_chance: bool
    ) -> Tuning:
        names, target = [one.name for one in self.knobs], self.target
        near = _NEAR * (1 if is_chance else max(Fraction(1), abs(target)))
        by_cell: dict[Key, list[tuple[Any, ...]]] = {cell: [] for cell in cells}
        errors = {key: one for key, one in self.figures.items() if isinstance(one, Error)}
        for key, found in self.figures.items():
            if not isinstance(found, Error):
                miss = abs(found[0] - target)
                order = [own.index(v) for own, v in zip(options, key[varied:], strict=True)]
                by_cell[key[:varied]].append((float(miss), miss, order, key, *found))
        if not any(by_cell.values()):
            key, error = next(iter(errors.items()))
            raise blamed(error, dict(zip(names, key, strict=True)))

        def settings() -> Iterator[Setting]:
            for cell, rows in by_cell.items():
                at = dict(zip(names, cell, strict=False))
                for _, miss, _, key, figure, error in sorted(rows)[: 1 if varied else None]:
                    values = dict(zip(names[varied:], key[varied:], strict=True))
                    is_near = miss - error <= near
                    yield Setting(values, figure, figure - target, is_near, at, error)

        if varied:
            errors = {k[:varied]: e for k, e in errors.items() if not by_cell[k[:varied]]}
        refused = tuple(
            (dict(zip(names, key, strict=False)), error.problems[0].message)
            for key, error in errors.items()
        )
        possible = len(cells) * prod(map(size_of, options))
        counts = len(self.figures), possible
        return Tuning(tuple(settings()), target, is_chance, self.method, *counts, refused)


_DEFAULTS = ("inputs",), ("fields",)


class _Unproven(Exception):
    """The search cannot skip any setting."""


@contextmanager
def _unproven_if_faulty() -> Iterator[None]:
    """Trying every setting will meet the fault again, and knows what to do about it."""
    try:
        yield
    except Cancelled:
        raise
    except Error:
        raise _Unproven from None


def _around(places: list[int], reached: list[bool]) -> tuple[int, int]:
    """The last place that falls short and the first that does not, or else one end twice."""
    if True not in reached:
        return places[-1], places[-1]
    first = reached.index(True)
    return places[max(0, first - 1)], places[first]
