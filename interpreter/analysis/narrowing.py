"""Search the settings of `tune` for the closest to its target.

A *line* is the settings that differ only in the value of one range. Where the figure is proven to
move one way along each line, a few of its places show the closest. Otherwise every setting is
tried, the smallest first, since those cost least. If that would take too long, each line is
searched as if its figure moved one way, and the search is not `is_proven`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from heapq import merge
from itertools import islice, product
from math import inf, prod
from operator import ge, le
from time import thread_time
from typing import Any, NamedTuple

from ..dsl.source.errors import Cancelled, Error
from ..runtime.meter import TooLargeToCount, stop_if_cancelled
from .game import Game, Inputs
from .measuring.figures import EXACT, SIMULATION, Method, figure_of
from .measuring.measurer import Measurer, Setup
from .settings import Knob, turned
from .varying import size_of

_SHORT_RANGE = 8
_FEW_SETTINGS = 500  # which are all tried, so that all can be listed
_FEW_TO_SIMULATE = 64
_FIRST_BATCH, _LARGEST_BATCH = 8, 5_000
_A_MOMENT = 0.02  # seconds
_PACE_SHARE = 16  # the pace is judged after one part in so many of the time
_USUAL_STEPS = 8  # along a line
_MOST_GUESSES, _LONGEST_STEP = 24, 3  # times the stretch that has been seen
_RUNNERS_UP = 4  # on either side
_UNSEEN = 5e-5  # a miss too small to print, which is not worth a costlier setting
_DEFAULTS = ("inputs",), ("fields",)

Key = tuple[Any, ...]  # a value for each varied name, and then for each adjusted one
Figure = tuple[Fraction, float]  # and how far off it may be
Point = tuple[int, Figure]  # a place on a line
Measured = Callable[[int], Figure | None]  # None for a place that is refused


class _Line(NamedTuple):
    before: Key
    values: range
    after: Key

    def key(self, place: int) -> Key:
        return *self.before, self.values[place], *self.after


class _Stop(Exception):
    """This way of searching cannot go on."""


class Search:
    def __init__(
        self,
        game: Game[Any],
        inputs: Inputs,
        knobs: list[Knob],
        measurer: Measurer,
        target: Fraction,
    ) -> None:
        self.game, self.rule, self.inputs, self.knobs = game, measurer.rule, inputs, knobs
        self.measurer, self.target, self.limits = measurer, target, game.limits
        self.figures: dict[Key, Figure | Error] = {}
        self.methods: dict[Key, Method] = {}
        self.is_proven = True
        self.tell = measurer.effort.tell

    def run(self, axes: list[Sequence[Any]], varied: int) -> None:
        """The first axes are `varied`, and each of their cells needs a closest setting."""
        total = prod(map(size_of, axes))
        long = [
            at
            for at in sorted(range(varied, len(axes)), key=lambda at: -size_of(axes[at]))
            if isinstance(axes[at], range)
            and size_of(axes[at]) > _SHORT_RANGE
            and total // size_of(axes[at]) <= self.limits.cells
        ]
        for at in long if varied or total > _FEW_SETTINGS else ():
            with suppress(_Stop):
                self._search_with_proof(_lines(axes, at), self.knobs[at])
                return
        if long and total > _FEW_TO_SIMULATE:
            lines = _lines(axes, long[0])
            keys = (line.key(at) for at in _smallest_first(lines[0].values) for line in lines)
            if self._tried_all(keys, total):
                return
            if self.figures or len(lines) == 1 or total > _FEW_SETTINGS:
                self._search_without_proof(lines)
            else:  # none can be counted, and one simulation of all is quicker than many
                self.measurer.effort = self.measurer.effort._replace(progress=self.tell)
                self._try(list(product(*axes)))
        elif total <= self.limits.cells:
            self.figures.clear()  # so that all have one method
            self._try(list(product(*axes)))
        elif total > self.limits.rows:
            raise self._too_many("rows", total)
        elif not self._tried_all(product(*axes), total):
            raise self._too_many("seconds", total)

    def _too_many(self, limit: str, total: int) -> Error:
        hint = f"Each of {total:,} settings would have to be tried. Give fewer values."
        if sound := {key: one for key, one in self.figures.items() if not isinstance(one, Error)}:
            best = min(sound, key=lambda key: abs(sound[key][0] - self.target))
            told = " ".join(f"{k.name}={value}" for k, value in zip(self.knobs, best, strict=True))
            hint += f"\nOf the first {len(self.figures):,}, the closest is {told}."
        return self.limits.passed(limit, hint=hint)

    def _setup(self, key: Key) -> Setup | Error:
        stop_if_cancelled(self.measurer.effort.cancel)
        try:
            return turned(self.game, self.rule, self.inputs, [*zip(self.knobs, key, strict=True)])
        except Error as error:
            return error

    def _try(self, keys: Sequence[Key]) -> None:
        if not (keys := [key for key in keys if key not in self.figures]):
            return
        answers = self.measurer.answers(list(map(self._setup, keys)))
        method = Method.of([one.odds for one in answers if not isinstance(one, Error)])
        for key, one in zip(keys, answers, strict=True):
            self.figures[key] = one if isinstance(one, Error) else figure_of(one.odds)
            self.methods[key] = method

    def _counted(self, keys: Sequence[Key]) -> bool:
        """Try them, unless that takes a rougher method."""
        measurer = self.measurer
        measurer.may_round = measurer.may_simulate = False
        try:
            self._try(keys)
        except TooLargeToCount:
            return False
        finally:
            measurer.may_round = measurer.may_simulate = True
        return True

    def _tried_all(self, keys: Iterator[Key], total: int) -> bool:
        """It gives up as soon as its pace shows that there is not the time."""
        measurer, size, done = self.measurer, _FIRST_BATCH, 0
        first = thread_time()
        measurer.effort = measurer.effort._replace(progress=None)  # it sees only one batch
        measurer.deadline = first + measurer.seconds
        while batch := list(islice(keys, size)):
            started = thread_time()
            if not self._counted(batch):
                return False
            now, done = thread_time(), done + len(batch)
            is_slow = total - done > (measurer.deadline - now) * len(batch) / (now - started + 1e-9)
            if done < total and is_slow and now - first > measurer.seconds / _PACE_SHARE:
                return False
            self.tell(done, total)
            size = min(_LARGEST_BATCH, size * (8 if now - started < _A_MOMENT else 2))
        return True

    def _search_with_proof(self, lines: list[_Line], knob: Knob) -> None:
        """One plan serves every setting. It stops if any is refused, or its figure is not exact."""
        from ..exact.trends import slope_of

        game, measurer, values = self.game, self.measurer, lines[0].values
        manner, last = game.manner(self.rule, measurer.effort.solving), size_of(values) - 1
        # It must reach the rule as it is, and not also through a default or another constant.
        users = (use.user for use in game.index[knob.defined].uses)
        is_relayed = any(u[0] in ("constants", "columns") or u[2:3] in _DEFAULTS for u in users)
        if measurer.method != EXACT or manner.goal or is_relayed:
            raise _Stop

        exactly = Method(play=manner.words)

        def case(key: Key) -> Any:
            if isinstance(setup := self._setup(key), Error) or setup[0].program is not game.program:
                raise _Stop
            args, library = setup[0].case(self.rule, setup[1])
            return args, library.assuming(manner.play)

        def figure(number: int, place: int) -> Fraction:
            assert slope
            if (found := self.figures.get(key := lines[number].key(place))) is None:
                if (odds := slope.odds(number, values[place])) is not None:
                    self.figures[key], self.methods[key] = figure_of(odds), exactly
                elif not self._counted([key]):
                    raise _Stop
                found = self.figures[key]
            if isinstance(found, Error) or found[1] > 1e-9:
                raise _Stop
            return found[0]

        try:
            ends = [case(line.key(end)) for line in lines for end in (0, last)]
            slope = slope_of(measurer.query(game), ends, (values[0], values[-1]), measurer.meter())
            if slope is None:
                raise _Stop
            best = [next(_smallest_first(values))]
            for number in range(len(lines)):
                step = best[-1] - best[-2] if number > 1 else 0
                guess, rises = min(last, max(0, best[-1] + step)), slope.rises == (values.step > 0)
                best.append(closest(partial(figure, number), rises, self.target, guess, last))
                self.tell(number + 1, len(lines))
            for place in _around(best[-1], last) if len(lines) == 1 else ():
                figure(0, place)
        except Cancelled:
            raise
        except Error:  # trying every setting will meet it again, and knows what to do about it
            raise _Stop from None

    def _search_without_proof(self, lines: list[_Line]) -> None:
        """Any method may be used. When its time is up, the closest so far stands."""
        measurer, values, started = self.measurer, lines[0].values, thread_time()
        self.is_proven, last = False, size_of(values) - 1
        measurer.seconds /= 4
        measurer.deadline = started + measurer.seconds
        measurer.seconds_of_trials /= _USUAL_STEPS * len(lines)

        def measured(line: _Line, place: int) -> Figure | None:
            if (key := line.key(place)) not in self.figures:
                if self.figures and thread_time() > started + 2 * self.limits.seconds:
                    raise _Stop
                self._try([key])
                self.tell(len(self.figures), None)
            return None if isinstance(found := self.figures[key], Error) else found

        def figure(line: _Line, start: int, rises: bool, place: int) -> Fraction | float:
            """The search turns back from a setting that is refused."""
            if not (found := measured(line, place)):
                return inf if (place > start) == rises else -inf
            return self.target if abs(found[0] - self.target) < _UNSEEN else found[0]

        best = next(_smallest_first(values))
        for line in lines:
            try:
                if ends := _two_unlike(partial(measured, line), best, last):
                    (start, (old, _)), (other, (new, _)) = ends
                    rises = (new > old) == (other > start)
                    best = _homed_in(partial(measured, line), ends, self.target, last)
                    if measurer.method != SIMULATION:  # in which neighbours differ by luck
                        known = partial(figure, line, start, rises)
                        best = closest(known, rises, self.target, best, last)
            except _Stop:
                return
        if len(lines) == 1:
            self._try_runners_up([lines[0].key(place) for place in _around(best, last)])

    def _try_runners_up(self, keys: Sequence[Key]) -> None:
        """Beside a winner that was counted, an estimate would not be listed."""
        if self.measurer.method == SIMULATION:
            self._try(keys)
            return
        self.measurer.deadline = thread_time() + self.measurer.seconds
        for key in keys:
            if not self._counted([key]):
                return


def _lines(axes: list[Sequence[Any]], at: int) -> list[_Line]:
    values = axes[at]
    assert isinstance(values, range)
    return [_Line(one[:at], values, one[at:]) for one in product(*axes[:at], *axes[at + 1 :])]


def _smallest_first(values: range) -> Iterator[int]:
    """The places of the values, from that nearest to 0 outwards."""
    size = size_of(values)
    middle = min(size, max(0, -(values.start // values.step)))
    return merge(range(middle, size), range(middle - 1, -1, -1), key=lambda at: abs(values[at]))


def _around(place: int, last: int) -> list[int]:
    """The nearest first."""
    places = range(max(0, place - _RUNNERS_UP), min(last, place + _RUNNERS_UP) + 1)
    return sorted(places, key=lambda other: abs(other - place))


def _two_unlike(measured: Measured, start: int, last: int) -> tuple[Point, Point] | None:
    """The places nearest to `start` whose figures differ beyond doubt."""
    steps = [0, *(sign * 4**n for n in range(1, last.bit_length() // 2 + 2) for sign in (1, -1))]
    first: Point | None = None
    for place in dict.fromkeys(min(last, max(0, start + step)) for step in steps):
        if found := measured(place):
            _, (figure, error) = first = first or (place, found)
            if abs(found[0] - figure) > found[1] + error:
                return first, (place, found)
    return None


def _homed_in(measured: Measured, ends: tuple[Point, Point], target: Fraction, last: int) -> int:
    """A good guess, by straight lines through two points: the closest on either side of the
    target, or else the two closest. No step is long, since far settings may be costly."""
    misses = {place: float(figure - target) for place, (figure, _) in ends}
    for _ in range(_MOST_GUESSES):
        best, *others = sorted(misses, key=lambda place: abs(misses[place]))
        other = next((one for one in others if misses[one] * misses[best] < 0), others[0])
        if abs(misses[best]) < _UNSEEN or misses[best] == misses[other]:
            break
        reach = _LONGEST_STEP * (max(misses) - min(misses))
        step = misses[best] * (other - best) / (misses[best] - misses[other])
        place = min(last, max(0, best + round(min(reach, max(-reach, step)))))
        if place in misses or not (found := measured(place)):
            break
        misses[place] = float(found[0] - target)
        if abs(misses[place]) < found[1] / 2:
            break
    return min(misses, key=lambda place: abs(misses[place]))


def closest(
    figure: Callable[[int], Any], rises: bool, target: Fraction, guess: int, last: int
) -> int:
    """The first place from 0 to `last` whose figure is closest, if that moves only one way."""

    reaches = ge if rises else le
    past = _first(lambda place: reaches(figure(place), target), guess, last)
    if past == 0:
        return 0
    short = figure(past - 1)
    if past <= last and not reaches(short + figure(past), target + target):
        return past
    return _first(lambda place: reaches(figure(place), short), past - 2, past - 2)


def _first(holds: Callable[[int], bool], guess: int, last: int) -> int:
    """The place from which a test holds, or `last + 1`. Its steps double, and then halve."""
    low, high, step, place = -1, last + 1, 1, guess
    while high - low > 1:
        low, high = (low, place) if holds(place) else (place, high)
        if low < 0:
            place = max(0, high - step)
        elif high > last:
            place = min(last, low + step)
        else:
            place = (low + high) // 2
        step *= 2
    return high
