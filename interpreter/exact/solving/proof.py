"""The bound on worths in floats. They may be found in any way, and the proof comes afterwards.

Say that no equation of some nodes is off by more than r, rounding included, and that play stays
among them for a mean of at most w steps, whichever of the nearly best options are taken. Then each
worth is right to within r * w, besides the error of the nodes that they lead to.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .graphs.numbering import Array

EPSILON = float(np.finfo(float).eps)
TIE = 8 * EPSILON
NEARLY_BEST = 1e-6


class Worths(NamedTuple):
    """Each node's worth, NaN if it may never end, and the option to take there. Neither the best
    play nor this play is worth more than `bound` above or below that."""

    values: Array
    positions: Array
    bound: float


class Leeway(NamedTuple):
    """Rounding can make the first of equal options look worse, by the `error` of what they lead to.
    Taking it all the same may add `room` to the bound, as a part of the largest worth."""

    error: float
    room: float


def first_of(is_good: Array, starts: Array) -> Array:
    """The first good option of each chooser, given where the options of each start."""
    before = np.add.accumulate(is_good, dtype=np.int32).take(starts) - is_good.take(starts)
    return is_good.nonzero()[0].take(before)


def rounding_of(sizes: Array) -> float:
    """How far floats may get a step wrong, as a part of the largest worth, with so many edges."""
    return (int(sizes.max()) + 4) * EPSILON


def most_steps(steps: Array, growth: float, rounding: float) -> float:
    """A w, from `steps` that are at most `growth` less than 1 + P `steps` for any such option."""
    most = steps.max()
    slack = 1 - growth - rounding * most
    return float(most / slack) if slack > 0 and steps.min() >= 0 else np.inf


def proven(
    losses: Array, starts: Array, residual: float, steps: float, size: float, leeway: Leeway
) -> tuple[Array, float] | None:
    """Each chooser's position, and the bound, given what each option loses and the largest worth.
    None if an option that is not nearly best might yet be the best."""
    doubt = min(leeway.room * size / steps, 2 * (leeway.error + residual * steps))
    taken = first_of(losses <= max(TIE * size, doubt), starts)
    bound = (residual + float(losses.take(taken).max(initial=0))) * steps
    return (taken - starts, bound) if 2 * bound <= NEARLY_BEST * size else None
