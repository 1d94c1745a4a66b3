"""Cut a graph at a few of its nodes, so that all the rest can be gone through in order.

The *heads* are the start, the ends, whatever is reached with earnings, enough nodes to cut every
cycle, and any node that two heads lead to. So each other node has one head, its *owner*, and gets
a fixed share of the chance that comes there.
"""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from houserule.runtime.meter import Meter

from .graph import GameGraph, Level
from .numbering import Array, firsts, parts, spans

_FEW_EDGES = 8_000  # are worked on in memory that is used again, which spares fresh pages


class Run(NamedTuple):
    """Places of one aim, none of which leads to another unless that is a head."""

    aim: int
    places: slice
    edges: slice
    sizes: Array
    slots: Array
    shares: Array
    width: int  # of the sizes, or 0 unless they are all the same


def needed_heads(graph: GameGraph) -> Array:
    """Whether each node is a head, whatever its cycles are."""
    is_head: Array = graph.sizes == 0
    is_head[0] = True
    if graph.earns is not None:
        is_head[graph.target.take((graph.earns != 0).nonzero()[0])] = True
    return is_head


class Heads:
    """Given the graph's `levels` below some heads. Each of those `nodes` has a *place*, in order.

    An edge leads to a *slot*. That is its target's place or, for a head, one past all the places:
    there is a row of such slots for each amount that can be earned, with one for each head."""

    def __init__(self, graph: GameGraph, is_head: Array, levels: list[Level], meter: Meter) -> None:
        self.graph, self.meter = graph, meter
        self.nodes = nodes = np.concatenate([level.nodes for level in levels])
        self.sizes, self.aim = graph.sizes.take(nodes), graph.aim.take(nodes)
        self.first = firsts(self.sizes)
        self.slots, self.shares = np.empty(self.first[-1], np.intp), np.empty(self.first[-1])
        changes = (self.aim[1:] != self.aim[:-1]).nonzero()[0] + 1
        cuts = sorted({0, *accumulate(len(level.nodes) for level in levels), *changes.tolist()})
        least, most = (one.reduceat(self.sizes, cuts[:-1]) for one in (np.minimum, np.maximum))
        self.runs = []
        for (low, high), width in zip(
            pairwise(cuts), (most * (least == most)).tolist(), strict=True
        ):
            places, edges = slice(low, high), slice(self.first.item(low), self.first.item(high))
            own = self.sizes[places], self.slots[edges], self.shares[edges]
            self.runs.append(Run(self.aim.item(low), places, edges, *own, width))
        self._lead_to(is_head := is_head.take(nodes), levels)
        owner = self._owners()
        is_own = owner == np.arange(len(nodes), dtype=np.int32)
        if np.count_nonzero(is_own > is_head):
            self._lead_to(is_own, levels)
        self.places = is_own.nonzero()[0]  # of the heads that are no ends
        counted = np.empty_like(owner)
        counted[self.places] = np.arange(len(self.places))
        self.owner = counted[owner]  # among those
        self.exits = self.sources = self.places[:0]  # edges to heads, as far as flow has come
        self.listed, self._flow = 0, np.empty(self.size)

    def _lead_to(self, is_head: Array, levels: list[Level]) -> None:
        """Fill in the edges, given which places are heads."""
        graph, nodes = self.graph, self.nodes
        self.heads = np.concatenate([nodes[is_head], (graph.sizes == 0).nonzero()[0]])
        slot_of, count = np.empty(len(graph), np.int32), len(self.heads)
        slot_of[nodes] = np.arange(len(nodes), dtype=np.int32)
        slot_of[self.heads] = len(nodes) + np.arange(count)
        self.size = len(nodes) + count * len(graph.amounts)
        np.concatenate([level.targets for level in levels], out=self.slots)
        for places, part in parts(self.first, _FEW_EDGES):
            edges = spans(graph.first.take(nodes[places]), self.sizes[places])
            self.meter.spend(len(edges) // 4)
            graph.shares.take(graph.chance.take(edges), out=self.shares[part], mode="clip")
            self.slots[part] = slot_of.take(self.slots[part])
            if graph.earns is not None:
                self.slots[part] += np.multiply(graph.earns.take(edges), count, dtype=np.intp)

    def _owners(self) -> Array:
        """The place of each place's owner, which is its own if two heads lead to it."""
        own = np.arange(len(self.nodes), dtype=np.int32)
        lowest, highest = (np.full(self.size, one, np.int32) for one in (self.size, -1))
        for _, places, _, sizes, slots, _, _ in self.runs:
            self.meter.spend(100 + len(slots) // 8)
            low = lowest[places]
            np.copyto(low, own[places], where=low != highest[places])
            np.minimum.at(lowest, slots, owners := low.repeat(sizes))
            np.maximum.at(highest, slots, owners)
        return lowest[: len(own)]

    def flow(self) -> tuple[Array, int]:
        """How much of its owner's chance comes to each place, and how many runs hold all that.
        The `shares` of a chooser's edges must say which it takes. The next call overwrites it."""
        flow, depth, look = self._flow, 0, 0
        flow.fill(0)
        flow[self.places], within = 1, flow[: len(self.nodes)]
        for at, (_, places, _, sizes, slots, shares, _) in enumerate(self.runs, 1):
            if np.count_nonzero(here := flow[places]):
                np.add.at(flow, slots, here.repeat(sizes) * shares)
                depth = at
            elif at > look:
                look = at + at // 4
                if not np.count_nonzero(within[places.stop :] != 0):
                    break
        self.meter.spend(50 * depth + self.runs[depth - 1].edges.stop // 8)
        return within, depth

    def hops(self, flow: Array) -> tuple[Array, Array, Array]:
        """For each edge by which chance comes to a head: its owner, its slot past the places, and
        its part of the owner's chance. `flow` may stop short where the rest is 0."""
        if (stop := self.first[len(flow)]) > self.listed:
            self.listed, self.exits = stop, (self.slots[:stop] >= len(self.nodes)).nonzero()[0]
            self.sources = np.arange(len(flow)).repeat(self.sizes[: len(flow)]).take(self.exits)
        count = self.exits.searchsorted(stop)
        weights = flow.take(self.sources[:count]) * self.shares.take(self.exits[:count])
        kept = (weights != 0).nonzero()[0]
        slots = self.slots.take(self.exits.take(kept)) - len(self.nodes)
        return self.owner.take(self.sources.take(kept)), slots, weights.take(kept)
