"""A game as a graph in arrays. Node 0 is its start, and a node with no edges is an end.

A *component* is a set of nodes that can all reach each other. A *layer* is a set of components
none of which leads to another, so that all of them can be worked on at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from attrs import define, evolve, field

from houserule.runtime.meter import Meter

from .components import components_of
from .numbering import Array, firsts, parts, spans

CHANCE, MOST, LEAST = 0, 1, -1
_ONE = np.int32(1)  # `at` is quick only where the types are the same
_QUICK_TO_SCAN = 8_000
_MANY_EDGES = 2_000_000  # take far longer to go through than SciPy does to import


class Level(NamedTuple):
    """Nodes that are ready at the same time, and the targets of their edges."""

    nodes: Array
    targets: Array


class Layer(NamedTuple):
    """For each node, how many `edges` it has and where they start. `inner` is the place among
    `nodes` to which each edge leads, or -1 if it leaves the layer."""

    nodes: Array
    sizes: Array
    starts: Array
    edges: Array
    targets: Array
    inner: Array


@define(eq=False, slots=False)
class GameGraph:
    """A node's edges are those from its `first` to the next node's. An edge's `chance` is a place
    in `weights` and `totals`, and what it `earns` is a place in `amounts`, of which the first is 0.
    """

    first: Array
    aim: Array  # CHANCE, MOST or LEAST
    end: Array  # a place in `answers`, or -1
    target: Array
    chance: Array
    earns: Array | None
    weights: list[int]
    totals: list[int]
    amounts: list[Any]
    answers: list[tuple[Any, ...] | None]  # None is whatever lies past the cut of an endless roll
    component: Array = field(default=None, init=False)  # each node's, once there is an `order`
    _order: list[Level] = field(factory=list, init=False)
    _is_plain: bool | None = field(default=None, init=False)

    def __len__(self) -> int:
        return len(self.aim)

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.first)

    @cached_property
    def readers(self) -> Array:
        """How many edges lead to each node."""
        found = np.zeros(len(self), np.int32)
        for _, edges in parts(self.first):
            np.add.at(found, self.target[edges].astype(np.intp), _ONE)
        return found

    @cached_property
    def shares(self) -> Array:
        """Each chance as a float."""
        return np.array([w / t for w, t in zip(self.weights, self.totals, strict=True)])

    def edges_of(self, nodes: Array) -> Array:
        return spans(self.first.take(nodes), self.sizes.take(nodes))

    @cached_property
    def leaves(self) -> Array:
        """Whether each edge leaves its component."""
        return self.component.repeat(self.sizes) != self.component[self.target]

    def has_cycles(self, meter: Meter) -> bool:
        if len(self.target) <= _MANY_EDGES:
            return not self.is_plainly_without_cycles(meter)
        self.order(meter)
        return not self.leaves.all()

    def order(self, meter: Meter) -> list[Level]:
        """The nodes of each layer, by component, before those that it leads to."""
        if not (self.is_plainly_without_cycles(meter) or self._order):
            self._order = self._order_in_full(meter)
        return self._order

    def is_plainly_without_cycles(self, meter: Meter) -> bool:
        """Many games have none. Then each node is a component, and SciPy is not needed."""
        if self._is_plain is None:
            found = []
            if len(self.target) <= _MANY_EDGES:
                found = self._peeled(self.readers.copy(), meter)
            self._is_plain = sum(len(level.nodes) for level in found) == len(self)
            if self._is_plain:
                self._order, self.component = found, np.arange(len(self))
        return self._is_plain

    def levels_below(self, is_head: Array, meter: Meter) -> list[Level]:
        """The layers that there would be if nothing led to these nodes, without the ends, and each
        in order of aim. There are none if a cycle is left."""
        waiting = self.readers.copy()
        waiting[is_head], waiting[self.sizes == 0] = 0, -1
        found = self._peeled(
            waiting, meter, lambda at: at.take(self.aim.take(at).argsort(kind="stable"))
        )
        return found if waiting.max() < 0 else []

    def _order_in_full(self, meter: Meter) -> list[Level]:
        self.component = component = components_of(self.first, self.target, meter)
        members, counts = component.argsort(kind="stable"), np.bincount(component)
        waiting, starts = np.bincount(component, self.readers).astype(np.int32), firsts(counts)
        for nodes, edges in parts(self.first):
            own = component[nodes].repeat(self.sizes[nodes])
            inner = own.compress(own == component.take(self.target[edges]))
            np.subtract.at(waiting, inner.astype(np.intp), _ONE)

        def nodes_of(ready: Array) -> Array:
            return members.take(spans(starts.take(ready), counts.take(ready)))

        return self._peeled(waiting, meter, nodes_of, component.astype(np.intp).take)

    def _peeled(
        self,
        waiting: Array,
        meter: Meter,
        nodes_of: Callable[[Array], Array] = lambda components: components,
        component_of: Callable[[Array], Array] = lambda nodes: nodes.astype(np.intp),
    ) -> list[Level]:
        """Take away the components that nothing leads to, again and again. Each is `waiting` for
        so many edges from outside it."""
        ready, found = (waiting == 0).nonzero()[0], []
        waiting[ready] = -1
        while len(ready):
            targets = self.target.take(self.edges_of(nodes := nodes_of(ready)))
            found.append(Level(nodes, targets))
            meter.spend(200 + len(targets) // 8)
            np.subtract.at(waiting, reached := component_of(targets), _ONE)
            if len(waiting) < _QUICK_TO_SCAN + 4 * len(reached):
                waiting[ready := (waiting == 0).nonzero()[0]] = -1
                continue
            ready = reached[waiting.take(reached) == 0]
            waiting[ready] = marks = np.arange(-len(ready), 0, dtype=np.int32)  # one each stays
            ready = ready[waiting.take(ready) == marks]
        return found

    def layers(self, order: list[Level], meter: Meter) -> Iterator[Layer]:
        """Those layers, without their ends."""
        place = np.full(len(self), -1)
        for nodes, targets in order:
            sizes = self.sizes.take(nodes)
            if np.count_nonzero(sizes) < len(nodes):
                nodes, sizes = nodes[sizes > 0], sizes[sizes > 0]
            if len(nodes):
                edges, targets = spans(self.first.take(nodes), sizes), targets.astype(np.intp)
                meter.spend(400 + len(edges) // 4)
                place[nodes] = np.arange(len(nodes))
                inner = place.take(targets)
                place[nodes] = -1
                yield Layer(nodes, sizes, sizes.cumsum() - sizes, edges, targets, inner)

    def without_idle_nodes(self) -> tuple[GameGraph, Array]:
        """Pass over the nodes at which nothing happens, and give each node's new number. This
        graph's edges are used up."""
        first, sizes, target, earns = self.first, self.sizes, self.target, self.earns
        idle = ((sizes == 1) & (self.aim == CHANCE)).nonzero()[0][1:]
        idle = idle if earns is None else idle[earns.take(first.take(idle)) == 0]
        leads_to, is_kept = np.arange(len(self), dtype=np.int32), np.ones(len(self), bool)
        if not len(idle):
            return self, leads_to
        leads_to[idle], is_kept[idle] = target.take(first.take(idle)), False
        for _ in range(3):
            leads_to[idle] = leads_to.take(leads_to.take(idle))
        is_kept[leads_to.take(idle)] = True
        number, kept = is_kept.cumsum(dtype=np.int32) - 1, is_kept.nonzero()[0]
        renumbered, count = number.take(leads_to), 0
        for nodes, edges in parts(first):  # in place, since these are the largest arrays of all
            is_left = is_kept[nodes].repeat(sizes[nodes])
            to = slice(count, count := count + int(np.count_nonzero(is_left)))
            renumbered.take(target[edges][is_left], out=target[to], mode="clip")
            for array in (self.chance,) if earns is None else (self.chance, earns):
                array[to] = array[edges][is_left]
        shorter = evolve(
            self,
            first=firsts(sizes.take(kept)),
            aim=self.aim.take(kept),
            end=self.end.take(kept),
            target=target[:count],
            chance=self.chance[:count],
            earns=None if earns is None else earns[:count],
        )
        return shorter, number

    def with_edges(self, is_kept: Array) -> GameGraph:
        kept = is_kept.nonzero()[0]
        return evolve(
            self,
            first=kept.searchsorted(self.first),
            target=self.target.take(kept),
            chance=self.chance.take(kept),
            earns=None if self.earns is None else self.earns.take(kept),
        )

    def along(self, is_open: Array) -> tuple[GameGraph, Array, Array]:
        """What can be reached by these edges, and what its nodes and edges are here."""
        marks, new = np.full(len(self), -1), np.zeros(1, np.intp)
        while len(new):
            marks[new] = places = np.arange(len(new))  # one mark stays for each
            edges = self.edges_of(new[marks.take(new) == places])
            reached = self.target.take(edges[is_open.take(edges)])
            new = reached[marks.take(reached) < 0]
        nodes = (marks >= 0).nonzero()[0]
        marks[nodes], edges = np.arange(len(nodes)), self.edges_of(nodes)
        edges = edges[is_open.take(edges)]
        narrower = evolve(
            self,
            first=np.append(edges.searchsorted(self.first.take(nodes)), len(edges)),
            aim=self.aim.take(nodes),
            end=self.end.take(nodes),
            target=marks.take(self.target.take(edges)).astype(np.int32),
            chance=self.chance.take(edges),
            earns=None if self.earns is None else self.earns.take(edges),
        )
        return narrower, nodes, edges

    def played(self, positions: Array) -> GameGraph:
        """The chain that is left once each choice takes the option at its position."""
        is_open, choosers = (self.aim == CHANCE).repeat(self.sizes), self.aim.nonzero()[0]
        is_open[self.first[choosers] + positions[choosers]] = True
        chain = self.along(is_open)[0]
        return evolve(chain, aim=np.zeros_like(chain.aim))
