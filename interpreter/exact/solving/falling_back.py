"""Worths in floats for a game that keeps falling back to a few situations, as pushing luck does.

Such a game has many layers, each with equations to solve. With those situations as its `Heads`, it
is solved all at once: only the heads are unknowns, and one *sweep* back through the rest then finds
the best options for their worths. For the `proof`, the whole game is one layer.
"""

from __future__ import annotations

import numpy as np

from houserule.runtime.meter import Meter

from .graphs.equations import most_unknowns, solved
from .graphs.graph import CHANCE, LEAST, MOST, GameGraph
from .graphs.heads import Heads, needed_heads
from .graphs.numbering import Array, spans
from .proof import NEARLY_BEST, TIE, Leeway, Worths, first_of, most_steps, proven, rounding_of

_NODES_A_HEAD = 8
_MOST_EDGES = 6_000_000
_BYTES_AN_EDGE = 48
_MOST_IMPROVEMENTS = 20
_LEAST_DEPTH = 32
_ROWS_A_COLUMN = 40
_BEST = {CHANCE: np.add, MOST: np.fmax, LEAST: np.fmin}  # these pass over NaN
_LONGEST = {CHANCE: np.add, MOST: np.maximum, LEAST: np.maximum}


def solve_at_once(
    graph: GameGraph, payoffs: Array, largest: float, leeway: Leeway, meter: Meter
) -> Worths | None:
    """Given the worth of each node that is an end. None leaves the game to be solved in layers."""
    if not (heads := _heads_of(graph, meter)):
        return None
    try:
        with np.errstate(all="ignore"):
            return _Game(heads, meter).solved(payoffs, largest, leeway)
    except (RuntimeError, IndexError):  # some policy never ends, or its worths are no numbers
        return None


def _heads_of(graph: GameGraph, meter: Meter) -> Heads | None:
    edges, room = len(graph.target), (meter.limits.megabytes << 20) - meter.held
    if edges > min(_MOST_EDGES, room // _BYTES_AN_EDGE) or graph.is_plainly_without_cycles(meter):
        return None
    most = min(most_unknowns(), len(graph) // _NODES_A_HEAD, edges // len(graph.amounts))
    often = 2 * graph.sizes.max()  # a node that is not fallen back to has about as many in as out
    while np.count_nonzero(graph.readers > often) > most:
        often *= 2
    is_head = needed_heads(graph) | (graph.readers > often)
    if np.count_nonzero(is_head) > most or not (levels := graph.levels_below(is_head, meter)):
        return None
    heads = Heads(graph, is_head, levels, meter)
    return heads if len(heads.heads) <= most else None


class _Game:
    """`gains` hold what each slot of a head earns, with the worth of an end. Play seldom goes far
    from the heads, so most sweeps take only the runs within a *depth*, and no option past that."""

    def __init__(self, heads: Heads, meter: Meter) -> None:
        self.heads, self.meter, self.choosers = heads, meter, heads.aim.nonzero()[0]
        self.counts = counts = heads.sizes.take(self.choosers)
        self.options = spans(heads.first.take(self.choosers), counts)
        self.starts, self.leads_to = counts.cumsum() - counts, heads.slots.take(self.options)
        self.values, self.depth = np.empty(heads.size), 0
        columns = np.minimum(np.arange(len(heads.heads)), len(heads.places))
        self.columns = np.tile(columns, len(heads.graph.amounts))  # each head's slot's unknown
        # Play that is quick to come to another head has small and well behaved equations.
        reached = np.concatenate([heads.owner, self.columns], dtype=np.int32).take(self.leads_to)
        leaves = reached != heads.owner.take(self.choosers).repeat(counts)
        leaves[self.starts + counts - 1] = True
        self.taken = self.options.take(first_of(leaves, self.starts))
        heads.shares[self.options] = 0
        heads.shares[self.taken] = 1

    def solved(self, payoffs: Array, largest: float, leeway: Leeway) -> Worths | None:
        heads, graph = self.heads, self.heads.graph
        gains = np.array(graph.amounts, float)[:, None] + payoffs.take(heads.heads)
        misses, steps = self._best(gains, largest)
        worths, values = payoffs.copy(), self.values
        worths[heads.nodes] = values[: len(heads.nodes)]
        losses = values.take(self.leads_to)
        losses -= values.take(self.choosers).repeat(self.counts)
        np.abs(losses, out=losses)
        size, rounding = float(max(largest, values.max(), -values.min())), rounding_of(heads.sizes)
        # An option that is not nearly best is led to an end, and so counts for no steps.
        heads.slots[self.options[losses > NEARLY_BEST * size]] = heads.size - 1
        most = self._most_steps(np.zeros_like(gains), steps, rounding)
        residual = float(abs(misses).max()) + rounding * size
        if not (found := proven(losses, self.starts, residual, most, size, leeway)):
            return None
        positions = np.zeros(len(graph), np.int32)
        positions[heads.nodes.take(self.choosers)] = found[0]
        return Worths(worths, positions, found[1])

    def _best(self, gains: Array, largest: float) -> tuple[Array, Array]:
        """Leave the best worths in `values`. Give how far each head's equation is off, and its
        mean number of steps. The other equations are off only by rounding."""
        for _ in range(_MOST_IMPROVEMENTS):
            worths, steps, flow = self._followed(gains)
            tie = TIE * max(largest, abs(worths).max())
            for depth in sorted({self.depth, len(self.heads.runs)}):
                misses = self._swept(gains, worths, depth, 0)
                if flow.take(self._improved(depth, tie, 0)).any():
                    break
            else:
                return misses, steps
        raise RuntimeError("two sides go round in circles")

    def _most_steps(self, gains: Array, steps: Array, rounding: float) -> float:
        depth = self.depth
        for _ in range(_MOST_IMPROVEMENTS):
            if (growth := self._swept(gains, steps, depth, 1).max()) < 0.5:
                # From any other node, each step leads to a later run, until one comes to a head.
                longest = steps.max() + len(self.heads.runs)
                return most_steps(np.append(steps, longest), max(growth, 0), rounding)
            if depth == len(self.heads.runs):
                self._improved(depth, 0.25 / depth, 1)
                steps = self._followed(gains)[1]
            depth = len(self.heads.runs)
        return np.inf

    def _followed(self, gains: Array) -> tuple[Array, Array, Array]:
        """Under the options taken: each head's worth and mean number of steps, and the flow."""
        heads, count = self.heads, len(self.heads.places)
        flow, depth = heads.flow()
        self.depth = min(len(heads.runs), max(_LEAST_DEPTH, depth + depth // 4))
        rows, slots, weights = heads.hops(reached := flow[: heads.runs[depth - 1].places.stop])
        constants = np.empty((count, 2))
        constants[:, 0] = np.bincount(rows, weights * gains.take(slots), count)
        constants[:, 1] = np.bincount(heads.owner[: len(reached)], reached, count)
        found = solved(rows, self.columns.take(slots), weights, constants, self.meter)
        return found[:, 0], found[:, 1], flow

    def _swept(self, gains: Array, worths: Array, depth: int, step: int) -> Array:
        """How much one sweep adds to the heads' worths. Counting a `step`, all play for most."""
        heads, values = self.heads, self.values
        runs, reached = heads.runs[:depth], values[len(heads.nodes) :].reshape(gains.shape)
        values[runs[-1].places.stop : len(heads.nodes)] = np.inf if step else np.nan
        reached[:] = gains
        reached[:, : len(worths)] += worths
        self.meter.spend(50 * depth + runs[-1].edges.stop // 8)
        reducers = _LONGEST if step else _BEST
        for aim, places, edges, _, slots, shares, width in reversed(runs):
            terms, found = values.take(slots), values[places]
            if aim == CHANCE:
                terms *= shares
            if 1 < width <= len(found) // _ROWS_A_COLUMN:  # `reduceat` is slow for short rows
                reducers[aim](terms[::width], terms[1::width], out=found)
                for column in range(2, width):
                    reducers[aim](found, terms[column::width], out=found)
            else:
                reducers[aim].reduceat(terms, heads.first[places] - edges.start, out=found)
            if step:
                found += step
        return values.take(heads.places) - worths

    def _improved(self, depth: int, tie: float, step: int) -> Array:
        """Switch to the options that the sweep found better, and give the places where it did."""
        heads, values = self.heads, self.values
        count = self.choosers.searchsorted(heads.runs[depth - 1].places.stop)
        best = values.take(self.choosers[:count])
        is_good = abs(values.take(heads.slots.take(self.taken[:count])) + step - best) <= tie
        worse = ((best == best) > is_good).nonzero()[0]
        counts, places = self.counts.take(worse), self.choosers.take(worse)
        options = spans(heads.first.take(places), counts)
        is_best = values.take(heads.slots.take(options)) + step == best.take(worse).repeat(counts)
        heads.shares[self.taken.take(worse)] = 0
        self.taken[worse] = taken = options.take(first_of(is_best, counts.cumsum() - counts))
        heads.shares[taken] = 1
        return places
