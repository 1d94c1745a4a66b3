"""Fold readers over a pool one face at a time, deciding how many dice show each.

A *layer* gives a weight to each pair of dice left and readers' state. Equal pairs merge, so the
work grows with the states and not with the rolls. For the highest of 3d6, face 6 settles the 91
rolls that show one, and the other 125 go on to face 5 as the one entry "3 dice left".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from math import comb, gcd, inf, prod
from typing import Any, NamedTuple

from houserule.runtime.meter import Meter

from ..endless.ranges import Endless, between
from ..polynomials import unpacked
from ..tables import Row, Weights, add_into, merged
from .readers import Fold, Idle, Window

_LONGEST_PACKED = 100_000


class Group(NamedTuple):
    """`count` dice whose features have these weights, or cards of which the deck has that many."""

    weights: Weights
    count: int  # type: ignore[assignment]
    is_deck: bool = False

    def outcomes(self, weight: int, count: int) -> int:
        """The weight of `count` dice that all fall among faces of this much weight."""
        return comb(weight, count) if self.is_deck else int(weight**count)

    def ways(self, weight: int, count: int, of: int) -> int:
        return comb(weight, count) if self.is_deck else comb(of, count) * int(weight**count)

    def by_side(self, side: int) -> Weights:
        """The weight of each value of one feature."""
        return merged((face[side], weight) for face, weight in self.weights.items())

    @property
    def total(self) -> int:
        return self.outcomes(sum(self.weights.values()), self.count)


Layer = dict[tuple[tuple[int, ...], Any], int]  # from (dice left in each group, state) to weight


def folded(groups: Sequence[Group], readers: Sequence[Fold], meter: Meter) -> Weights | None:
    """None if the readers cannot agree on an order for the faces."""
    windowed = [reader.windowed() for reader in readers]
    if (faces := _arranged(groups, windowed)) is not None:
        readers = windowed
    elif (faces := _arranged(groups, readers)) is None:
        return None
    fold = _PackedSum.of(groups, readers, faces) or _Folds(readers)
    layer: Layer = {(tuple(group.count for group in groups), fold.start): 1}
    groups = [group._replace(weights=dict(group.weights)) for group in groups]
    settled: Weights = {}
    for face in faces:
        for at, group in enumerate(groups):
            if face in group.weights:
                layer = _place(layer, groups, at, face, fold, settled, meter)
        if len(groups) > 1:
            layer = _regrouped(layer, groups)
    for (_, state), weight in layer.items():
        settled[state] = settled.get(state, 0) + weight
    return fold.finish(settled)


def _arranged(groups: Sequence[Group], readers: Sequence[Fold]) -> list[Row] | None:
    """The faces in the order in which windows fill soonest. Aims the windows to match."""
    faces = list(dict.fromkeys(face for group in groups for face in group.weights))
    spans = {}
    for reader in readers:
        if isinstance(reader, Window):
            there = [{face[reader.side] is not None for face in group.weights} for group in groups]
            size = sum(group.count for group, one in zip(groups, there, strict=True) if True in one)
            # With dice that may not be there, only a window at the starting end has fixed places.
            modes = {mode for mode, _ in reader.windows} if {True, False} in there else set()
            spans[reader] = (*reader.span(size), size, modes)
    may_fall = all(modes <= {"highest", "drop highest"} for *_, modes in spans.values())
    may_rise = all(modes <= {"lowest", "drop lowest"} for *_, modes in spans.values())
    rises_sooner = sum(size - start - stop for start, stop, size, _ in spans.values()) < 0
    is_falling = may_fall and not (may_rise and rises_sooner)
    if not (is_falling or may_rise):
        return None
    for reader, (start, stop, size, _) in spans.items():
        reader.aim(*((start, stop) if is_falling else (size - stop, size - start)))
    sides = list(dict.fromkeys(reader.side for reader in readers if reader.shape))
    if sides:
        lead = sides[0]
        ranked = [face for face in faces if face[lead] is not None]
        ranked.sort(key=lambda face: (face[lead],), reverse=is_falling)
        rest = [face for face in faces if face[lead] is None]
        if len(sides) > 1 and all(face[sides[1]] is not None for face in rest):
            rest.sort(key=lambda face: (face[sides[1]],), reverse=is_falling)
        faces = ranked + rest
    for side in sides[1:]:
        values = [(face[side],) for face in faces if face[side] is not None]
        if any(a < b if is_falling else a > b for a, b in pairwise(values)):
            return None
    return faces


class _Folds:
    """Several readers side by side. `step` gives the state, and how far to shift the weight."""

    def __init__(self, readers: Sequence[Fold]) -> None:
        self.readers = readers
        self.start: Any = tuple(reader.start for reader in readers)
        self.can_settle = all(isinstance(reader, Window | Idle) for reader in readers)
        self.moved_by = cache(
            lambda face: [(at, r) for at, r in enumerate(readers) if r.is_moved_by(face[r.side])]
        )

    def step(self, state: Any, face: Row, count: int) -> tuple[Any, int, bool]:
        if count:
            own = list(state)
            for at, reader in self.moved_by(face):
                own[at] = reader.step(own[at], face[reader.side], count)
            state = tuple(own)
        pairs = zip(self.readers, state, strict=True)
        return state, 0, self.can_settle and all(reader.is_settled(own) for reader, own in pairs)

    def finish(self, settled: Weights) -> Weights:
        return merged(
            (tuple([one.finish(own) for one, own in zip(self.readers, state, strict=True)]), weight)
            for state, weight in settled.items()
        )


class _PackedSum(_Folds):
    """One total is kept out of the state: each weight is a packed polynomial in that total.

    Its place in the state holds how many dice it has passed, and whether one was endless.
    """

    def __init__(
        self,
        readers: Sequence[Fold],
        at: int,
        span: tuple[int, int],
        gains: dict[Row, Any],
        size: int,
    ) -> None:
        super().__init__([*readers[:at], Idle(), *readers[at + 1 :]])
        self.at, (self.first, self.stop), self.size = at, span, size
        lows = [gain.low if type(gain) is Endless else gain for gain in gains.values()]
        # Counting from the first face's end keeps the early polynomials short.
        self.base, self.sign = (max(lows), -1) if lows[0] > lows[-1] else (min(lows), 1)
        self.shifts = {
            face: (abs(low - self.base) * size * 8, type(gain) is Endless)
            for (face, gain), low in zip(gains.items(), lows, strict=True)
        }
        self.is_alone = len(readers) == 1

    @classmethod
    def of(
        cls, groups: Sequence[Group], readers: Sequence[Fold], faces: list[Row]
    ) -> _Folds | None:
        for at, reader in enumerate(readers):
            if reader.reducer != "sum" or reader.shape not in ("", "window"):
                continue
            span = 0, sum(group.count for group in groups)
            if isinstance(reader, Window):
                span = reader.first, reader.stop
                if any(face[reader.side] is None for face in faces):
                    continue
            gains = {face: reader.add(0, face[reader.side]) for face in faces}
            lows = [g.low if type(g) is Endless and g.high == inf else g for g in gains.values()]
            if all(type(low) is int for low in lows):
                if (max(lows) - min(lows)) * (span[1] - span[0]) <= _LONGEST_PACKED:
                    size = prod(group.total for group in groups).bit_length() // 8 + 1
                    return cls(readers, at, span, gains, size)
        return None

    def step(self, state: Any, face: Row, count: int) -> tuple[Any, int, bool]:
        at = self.at
        (passed, is_open), (shift, opens) = state[at], self.shifts[face]
        reached = min(self.stop, passed + count)
        taken = max(0, reached - max(passed, self.first))
        own, is_full = (reached, is_open or (opens and taken > 0)), reached == self.stop
        if self.is_alone:
            return (own,), shift * taken, is_full
        state, _, others_are_settled = super().step(state, face, count)
        return (*state[:at], own, *state[at + 1 :]), shift * taken, is_full and others_are_settled

    def finish(self, settled: Weights) -> Weights:
        weights: Weights = {}
        base, at = self.base * (self.stop - self.first), self.at
        for state, polynomial in settled.items():
            answers = [reader.finish(own) for reader, own in zip(self.readers, state, strict=True)]
            for index, weight in enumerate(unpacked(polynomial, self.size)):
                if weight:
                    total = base + self.sign * index
                    answers[at] = between(total, inf) if state[at][1] else total
                    add_into(weights, {tuple(answers): weight}, 1)
        return weights


def _place(
    layer: Layer,
    groups: list[Group],
    at: int,
    face: Row,
    fold: _Folds,
    settled: Weights,
    meter: Meter,
) -> Layer:
    """Decide how many dice of one group show the face, which then leaves the group."""
    group = groups[at]
    lefts = [sum(one.weights.values()) for one in groups]
    weight = group.weights.pop(face)
    below = lefts[at] - weight
    step: Callable[[Any, Row, int], tuple[Any, int, bool]] = fold.step
    if len(groups) > 1:
        step = cache(step)
    following: Layer = {}
    meter.table = following
    for (left, state), held in layer.items():
        dice = left[at]
        used: list[tuple[int, int]] = []
        meter.spend(4 + dice * (1 + (dice * dice >> 14)))
        for count in range(0 if below else dice, dice + 1):
            after, shift, is_settled = step(state, face, count)
            if is_settled:
                # Whatever the rest of the dice show, the answer is the same.
                rest = group.outcomes(lefts[at], dice)
                rest -= sum([w * group.outcomes(below, dice - c) for c, w in used])
                for other, one in enumerate(groups):
                    rest *= one.outcomes(lefts[other], left[other]) if other != at else 1
                if rest:
                    settled[after] = settled.get(after, 0) + (held * rest << shift)
                break
            share = group.ways(weight, count, dice)
            if (bits := held.bit_length() + shift) > 2_000:
                meter.spend((bits >> 10) * (1 + (share.bit_length() >> 9)))
            used.append((count, share))
            if share:
                key = (*left[:at], dice - count, *left[at + 1 :]) if count else left, after
                following[key] = following.get(key, 0) + (held * share << shift)
    return following


def _regrouped(layer: Layer, groups: list[Group]) -> Layer:
    """A d8 that shows no 7 or 8 is a d6, so groups that have become alike become one."""
    targets: dict[Any, int] = {}
    moves = []
    kept: list[Group] = []
    for index, group in enumerate(groups):
        common = 1 if group.is_deck else gcd(*group.weights.values()) or 1
        weights = {face: weight // common for face, weight in group.weights.items()}
        key = index if group.is_deck else frozenset(weights.items())
        if key not in targets:
            targets[key] = len(kept)
            kept.append(group._replace(weights=weights))
        moves.append((targets[key], common))
    if len(kept) == len(groups):
        return layer
    groups[:] = kept
    regrouped: Layer = {}
    for (left, state), weight in layer.items():
        counts = [0] * len(kept)
        for dice, (target, common) in zip(left, moves, strict=True):
            counts[target] += dice
            weight *= common**dice
        add_into(regrouped, {(tuple(counts), state): weight}, 1)
    return regrouped
