"""What each situation is worth under best play, in floats, with a proven bound.

Unless the game can be solved at once, its layers are solved from the last to the first: directly if
each choice can only come round to itself, or else by policy iteration. Where the `proof` of a layer
fails, as when a player could stall, or its bound is too large, the layer is solved in fractions.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from houserule.runtime.meter import Meter

from .exactly import solve_layer
from .falling_back import solve_at_once
from .graphs.equations import Equations, Solver
from .graphs.graph import GameGraph, Layer
from .graphs.numbering import Array
from .proof import (
    EPSILON,
    NEARLY_BEST,
    TIE,
    Leeway,
    Worths,
    first_of,
    most_steps,
    proven,
    rounding_of,
)

_Solution = tuple[Array, Array, Array, float]  # worths, their `_weighed`, and the most steps
_SWEEPS = 5
_OFTEN = 32  # a node is fallen back to if more than one in so many edges lead there
_MOST_ROLLS = 6  # on the way round to a chooser
_SELDOM = 1e-6  # an option that leaves less often may be a way to stall
_PLAIN_TURNS = 3  # most layers need no more improvements than these
_MOST_IMPROVEMENTS = 60
_MOST_FOR_TIES = 1e-10  # of the bound


def solve_in_floats(
    graph: GameGraph, payoffs: Sequence[Any], within: float, meter: Meter
) -> Worths:
    """The bound is at most `within` times the largest worth, or times 1 if that is more."""
    values, positions = np.zeros(len(graph)), np.zeros(len(graph), np.int32)
    ends, amounts = (graph.end >= 0).nonzero()[0], np.array(graph.amounts, float)
    values[ends] = np.array(payoffs, float)[graph.end[ends]]
    largest = max(float(abs(values[ends]).max(initial=1)), float(abs(amounts).max()))
    # The chances of two outcomes are read from the mean, so there it is their gap that counts.
    gap = 1.0 if amounts.any() or not len(ends) else float(np.ptp(values[ends])) / largest
    room = min(within / 16, _MOST_FOR_TIES) * gap
    if found := solve_at_once(graph, values, largest, Leeway(0.0, room), meter):
        size = _size(found.values, largest)
        if 4 * (bound := found.bound + 2 * EPSILON * size) <= within * size:
            return found._replace(bound=bound)
    bound, guesser, order = EPSILON * largest, _Guesser(), graph.order(meter)
    for layer in graph.layers(order[::-1], meter):
        gains = values.take(layer.targets)
        if graph.earns is not None:
            gains += amounts.take(graph.earns.take(layer.edges))
        leeway = Leeway(bound, room / len(order))
        found = _System(graph, layer, gains, meter).solved(largest, guesser, leeway)
        size = _size(found.values, largest) if found else largest
        if not (found and 4 * found.bound <= within * size - bound):
            found = _in_fractions(graph, layer, values, meter)
            size = _size(np.nan_to_num(found.values), largest)
        values[layer.nodes], positions[layer.nodes] = found.values, found.positions
        largest, bound = size, bound + found.bound + EPSILON * size
    return Worths(values, positions, bound)


def _in_fractions(graph: GameGraph, layer: Layer, values: Array, meter: Meter) -> Worths:
    known = values[layer.targets]
    meter.spend(8 * len(known))
    exact = [fmpq(*value.as_integer_ratio()) for value in np.nan_to_num(known).tolist()]
    gains = np.fromiter(exact, object)
    if graph.earns is not None:
        amounts = (fmpq(one.numerator, one.denominator) for one in graph.amounts)
        gains += np.fromiter(amounts, object)[graph.earns[layer.edges]]
    weights = np.array(graph.weights, object)
    tops, bottoms, positions = solve_layer(graph, layer, gains, weights, meter, np.isnan(known))
    rounded = [
        np.nan if top is None else int(top.numerator) / (int(top.denominator) * bottom)
        for top, bottom in zip(tops.tolist(), bottoms, strict=True)
    ]
    return Worths(np.array(rounded, float), positions, 0.0)


def _size(values: Array, largest: float) -> float:
    return max(largest, float(abs(values).max()))


class _Problem(NamedTuple):
    """What each roll gains from outside the layer, what each option does, and each side's sign."""

    constants: Array
    gains: Array
    signs: Array


class _Guesser:
    """Worths to start a layer from. A good guess saves time, and a bad one does no other harm.

    Each node gets the worst way out of its component, as the first chooser sees it, so that play is
    quick to leave and its equations are small. Where play keeps falling back to one node, much
    hangs on its worth. So while layers are alike, a guess is moved by the last one's miss there."""

    def __init__(self) -> None:
        self.watched, self.guessed, self.miss, self.shift = 0, 0.0, 0.0, 0.0

    def guess(self, system: _System) -> Array:
        component, sign = system.component, system.problem.signs[0]
        is_first, values = np.ones(len(component), bool), np.zeros(len(component) + 1)
        is_first[1:] = component[1:] != component[:-1]
        exits = np.where(system.layer.inner >= 0, np.inf, system.gains * sign)
        worst = np.minimum.reduceat(exits, system.layer.starts[is_first])
        worst[worst == np.inf] = 0
        self.watched = int((readers := system.equations.readers).argmax())
        self.shift *= readers[self.watched] * _OFTEN > len(system.equations.columns)
        values[:-1] = (worst * sign + self.shift).take(is_first.cumsum() - 1)
        self.guessed = values[self.watched] - self.shift
        return values

    def learn(self, values: Array) -> None:
        before, self.miss = self.miss, values[self.watched] - self.guessed
        self.shift = self.miss if abs(self.miss - before) < abs(self.miss) / 4 else 0.0


class _System:
    """The equations of a layer. One more unknown, the last, is always 0: it stands for outside."""

    def __init__(self, graph: GameGraph, layer: Layer, gains: Array, meter: Meter) -> None:
        self.layer, self.meter, self.component = layer, meter, graph.component.take(layer.nodes)
        aims, self.gains = graph.aim.take(layer.nodes), gains
        self.choosers = aims.nonzero()[0]
        counts, self.rounding = layer.sizes.take(self.choosers), rounding_of(layer.sizes)
        self.starts = counts.cumsum() - counts
        self.chooser_of = np.arange(len(counts)).repeat(counts)
        options = (layer.starts.take(self.choosers) - self.starts).take(self.chooser_of)
        options += np.arange(len(options))
        self.leads_to, is_inside = layer.inner.take(options), layer.inner >= 0
        signs = aims.take(self.choosers).astype(float).take(self.chooser_of)
        shares = graph.shares.take(graph.chance.take(layer.edges))
        constants = np.zeros(len(aims) + 1)
        np.add.reduceat(gains * shares, layer.starts, out=constants[:-1])
        constants[self.choosers] = 0
        self.problem = _Problem(constants, gains.take(options), signs)
        self.equations: Any = None
        if np.count_nonzero(is_inside):
            is_inside[options] = False
            inside, rows = is_inside.nonzero()[0], np.arange(len(aims)).repeat(layer.sizes)
            entries = rows.take(inside), layer.inner.take(inside), shares.take(inside)
            self.equations = Equations(*entries, self.component, meter)
        self.solver: tuple[Array, Solver] | None = None

    def solved(self, largest: float, guesser: _Guesser, leeway: Leeway) -> Worths | None:
        problem = self.problem
        if np.isnan(problem.constants.sum() + problem.gains.sum()):
            return None
        try:
            with np.errstate(all="ignore"):
                if not self.equations:
                    values, residual, steps = problem.constants, 0.0, 1.0
                    values[self.choosers], losses = self._weighed(values, problem)
                else:
                    solution = self._directly(largest) or self._iterated(largest, guesser)
                    values, best, losses, steps = solution
                    residual = float(abs(self._following(values, best, problem) - values).max())
        except (RuntimeError, IndexError):  # some policy never ends, or its worths are no numbers
            return None
        residual += self.rounding * (size := _size(values, largest))
        if not (found := proven(losses, self.starts, residual, steps, size, leeway)):
            return None
        positions = np.zeros(len(values) - 1, np.int32)
        positions[self.choosers] = found[0]
        return Worths(values[:-1], positions, found[1])

    def _directly(self, largest: float) -> _Solution | None:
        """If every cycle soon comes to its component's one chooser.
        An option is then worth what it gains on the way round, over its chance of leaving."""
        owners, step = self.component.take(self.choosers), self.equations.step
        if not len(owners) or np.count_nonzero(owners[1:] == owners[:-1]):
            return None
        (constants, gains, signs), arrived = self.problem, np.zeros(len(self.component) + 1)
        arrived[self.choosers] = 1
        gained, back, steps = constants.copy(), step(arrived, arrived), 1 - arrived
        going_on, steps[-1], rolls = steps, 0, 1
        while np.count_nonzero(going_on := step(going_on, 0)):
            if (rolls := rolls + 1) > _MOST_ROLLS:
                return None
            gained, back, steps = step(gained, constants), step(back, arrived), steps + going_on
        leaving = 1 - back.take(self.leads_to)
        if not leaving.min() > _SELDOM:
            return None
        worths = (gained.take(self.leads_to) + gains) / leaving * signs
        best, known = worths.take(self.starts), constants.copy()
        np.maximum.at(best, self.chooser_of, worths)
        known[self.choosers] = gained[self.choosers] = best * signs.take(self.starts)
        for _ in range(rolls):
            gained = step(gained, known)
        best, losses = self._weighed(gained, self.problem)
        rounds = (1 + steps.take(self.leads_to)) / leaving
        steps += back * rounds[losses <= NEARLY_BEST * _size(gained, largest)].max(initial=1)
        return gained, best, losses, most_steps(steps, 0, 4 * rolls * self.rounding)

    def _iterated(self, largest: float, guesser: _Guesser) -> _Solution:
        taken = self.choosers
        if len(taken):
            losses = self._swept(guesser.guess(self), 1 if guesser.shift else 2, self.problem)
            taken = first_of(losses == 0, self.starts)
        values, taken, best, losses = self._iterate(taken, TIE * largest, self.problem)
        if len(taken):
            guesser.learn(values)
        is_allowed = losses <= NEARLY_BEST * _size(values, largest)
        return values, best, losses, self._most_steps(taken, is_allowed)

    def _weighed(self, values: Array, problem: _Problem) -> tuple[Array, Array]:
        """Each chooser's worth given those of its targets, and what each option loses to that."""
        worths = values.take(self.leads_to)
        worths += problem.gains
        worths *= problem.signs
        best = worths.take(self.starts)
        np.maximum.at(best, self.chooser_of, worths)
        return best * problem.signs.take(self.starts), best.take(self.chooser_of) - worths

    def _following(self, values: Array, best: Array, problem: _Problem) -> Array:
        """Each node's worth given those of its targets."""
        following = self.equations.step(values, problem.constants)
        following[self.choosers] = best
        return following

    def _swept(self, values: Array, sweeps: int, problem: _Problem) -> Array:
        """What each option loses, after looking so many more rolls ahead. Uses up `values`."""
        for _ in range(sweeps):
            values[self.choosers] = best = self._weighed(values, problem)[0]
            values = self._following(values, best, problem)
        return self._weighed(values, problem)[1]

    def _iterate(
        self, taken: Array, tie: float, problem: _Problem
    ) -> tuple[Array, Array, Array, Array]:
        """The worths of the best options that are found, those options, and their `_weighed`."""
        for turn in range(_MOST_IMPROVEMENTS):
            values = self._values(taken, problem)
            best, losses = self._weighed(values, problem)
            is_worse = losses.take(taken) > tie
            if not np.count_nonzero(is_worse) or turn == _MOST_IMPROVEMENTS - 1:
                break
            # Two sides that switch together can go round in circles, so in time one goes first.
            is_late = turn > _MOST_IMPROVEMENTS // 6
            if is_late and (least := is_worse & (problem.signs.take(taken) < 0)).any():
                is_worse = least
            elif turn >= _PLAIN_TURNS and not is_late:  # steps are cheaper than solves
                losses = self._swept(values, _SWEEPS, problem)
                is_worse |= losses.take(taken) > tie
            taken = np.where(is_worse, first_of(losses == 0, self.starts), taken)
        return values, taken, best, losses

    def _values(self, taken: Array, problem: _Problem) -> Array:
        if self.solver is None or self.solver[0] is not taken:
            self.solver = taken, self.equations.solver(self.choosers, self.leads_to.take(taken))
        known = problem.constants.copy()
        known[self.choosers] = problem.gains.take(taken)
        return self.solver[1](known)

    def _most_steps(self, taken: Array, is_allowed: Array) -> float:
        """A w such that w >= 1 + P w for all the allowed options, by its largest entry."""
        ones, gains = np.ones(len(self.component) + 1), np.where(is_allowed, 1, -np.inf)
        ones[-1], gains[taken] = 0, 1
        problem = _Problem(ones, gains, np.ones(len(gains)))
        steps = self._values(taken, problem)
        for _ in range(_SWEEPS):
            following = self._following(steps, self._weighed(steps, problem)[0], problem)
            if (growth := (following - steps).max()) < 0.5:
                break
            steps = following
        else:
            steps, _, best, _ = self._iterate(taken, 0.5, problem)
            growth = (self._following(steps, best, problem) - steps).max()
        return most_steps(steps, growth, self.rounding)
