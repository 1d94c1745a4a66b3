"""Where the chance in a game ends up once its choices are made, and with what earnings.

In fractions, a *stop* is a node on the way to which something is earned. Each stop's chance of
reaching each next one is found once, and chance then moves from stop to stop as a polynomial whose
powers are the earnings. In floats, chance moves through the layers once for each total earned.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import gcd, inf, lcm
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from flint import fmpz_poly

from houserule.runtime.meter import Meter

from ..chains.absorption import Graph, absorb, components
from .graphs.equations import Equations
from .graphs.graph import GameGraph
from .graphs.numbering import Array
from .proof import EPSILON

FLOAT_TOTAL = 1 << 1074  # every float is a whole number of these parts
_RAREST = 10**16
_RAREST_IN_FLOATS = 9e-13


class Spread(NamedTuple):
    """The weight of each (place in the answers, total earned). The rest of `total` is play that
    goes on, having earned `least` or more. The chances are off by at most `bound` in all."""

    weights: dict[tuple[int, Any], int]
    total: int
    least: Any = -inf
    bound: float = 0.0


def _in_units(amounts: Sequence[Any]) -> tuple[list[int], Any]:
    """Whole numbers, and the largest unit of which the amounts are those multiples."""
    common = lcm(*(amount.denominator for amount in amounts))
    whole = [int(amount * common) for amount in amounts]
    step = gcd(*whole) or 1
    return [one // step for one in whole], Fraction(step, common) if common > 1 else step


class _Hops:
    def __init__(self, chain: GameGraph, meter: Meter) -> None:
        self.chain, self.meter = chain, meter
        self.first, self.target = chain.first.tolist(), chain.target.tolist()
        self.chance, self.end = chain.chance.tolist(), chain.end.tolist()
        earns = np.zeros_like(chain.target) if chain.earns is None else chain.earns
        self.amounts, self.unit = _in_units(chain.amounts)
        self.earns = earns.tolist()
        self.stops = {*chain.target[earns != 0].tolist(), *(chain.end >= 0).nonzero()[0].tolist()}

    def hop(self, start: int) -> tuple[dict[tuple[int, int], int], int]:
        """The weight of each (next stop, units earned), and their total."""
        chain, graph = self.chain, Graph([], [])
        nodes, numbers, ends = [start], dict[int, int](), dict[tuple[int, int], int]()
        for node in nodes:
            edges: dict[int, int] = {}
            for edge in range(self.first[node], self.first[node + 1]):
                to = self.target[edge]
                if to in self.stops:
                    at = ends.setdefault((to, self.amounts[self.earns[edge]]), ~len(ends))
                elif (at := numbers.setdefault(to, len(nodes))) == len(nodes):
                    nodes.append(to)
                edges[at] = edges.get(at, 0) + chain.weights[self.chance[edge]]
            self.meter.spend(4 + len(edges))
            graph.edges.append(edges)
            graph.totals.append(sum(edges.values()))
        mass, total, _ = absorb(graph, components(graph, self.meter), {0: 1}, self.meter)
        common = gcd(total, *mass.values())
        return {key: mass[at] // common for key, at in ends.items()}, total // common


def spread_exactly(chain: GameGraph, meter: Meter) -> Spread:
    hops = _Hops(chain, meter)
    found = {stop: hops.hop(stop) for stop in (0, *hops.stops) if hops.end[stop] < 0}
    if len(found) == 1:
        weights, total = found[0]
        return Spread({(hops.end[to], n * hops.unit): w for (to, n), w in weights.items()}, total)
    onward = [n for weights, _ in found.values() for to, n in weights if hops.end[to] < 0]
    lowest = min(onward)
    moves: dict[int, list[tuple[int, int, Any]]] = {}  # (target, its power's offset, polynomial)
    for stop, (weights, _) in found.items():
        terms: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for (to, amount), weight in weights.items():
            terms[to][amount] = weight
        moves[stop] = []
        for to, by_amount in terms.items():
            low = lowest if hops.end[to] < 0 else min(by_amount)
            meter.expect(max(by_amount) - low, 8)
            powers = [by_amount.get(amount, 0) for amount in range(low, max(by_amount) + 1)]
            moves[stop].append((to, low, fmpz_poly(powers)))
    mass, total, offset = {0: fmpz_poly([1])}, 1, 0
    left, ended, may_repeat = 1, list[tuple[int, Counter[Any]]](), chain.has_cycles(meter)
    while mass and not (may_repeat and left * _RAREST <= total):
        scale = lcm(*{found[stop][1] for stop in mass})
        moved: dict[int, Any] = {}
        arrived: dict[tuple[int, int], Any] = {}
        for stop, held in mass.items():
            meter.spend(len(moves[stop]) * (4 + len(held)) * (1 + (total.bit_length() >> 11)))
            share = held * (scale // found[stop][1])
            for to, low, powers in moves[stop]:
                into, key = (moved, to) if hops.end[to] < 0 else (arrived, (hops.end[to], low))
                into[key] = into[key] + share * powers if key in into else share * powers  # type: ignore[index]
        ended.append((scale, Counter()))
        for (end, low), held in arrived.items():
            for power, weight in enumerate(held.coeffs(), offset + low):
                if weight:
                    ended[-1][1][end, power * hops.unit] += int(weight)
        meter.hold(ended[-1][1])
        mass, total, offset = moved, total * scale, offset + lowest
        left = left * scale - ended[-1][1].total()
    listed: Counter[Any] = Counter()
    grown = 1
    for scale, some in reversed(ended):
        meter.spend(len(some) * (1 + (total.bit_length() >> 10) ** 2))
        listed.update({key: weight * grown for key, weight in some.items()})
        grown *= scale
    return Spread(listed, total, offset * hops.unit if min(hops.amounts) >= 0 else -inf)


def can_spread_in_floats(chain: GameGraph) -> bool:
    """Totals are gone through in order, so earnings must all have one sign."""
    return bool(min(chain.amounts) >= 0 or max(chain.amounts) <= 0)


class _Flow:
    """Moves chance along the edges that earn nothing, and keeps count of its own error.

    Chance that is lost or made up at a node shifts the odds at the ends by no more than itself."""

    def __init__(self, chain: GameGraph, meter: Meter) -> None:
        self.bound, self.meter, self.steps = 0.0, meter, []
        self.last = (chain.sizes == 0).nonzero()[0]
        for layer in chain.layers(chain.order(meter), meter):
            shares = chain.shares[chain.chance[layer.edges]]
            sources = np.arange(len(layer.nodes)).repeat(layer.sizes)
            inside, solve = layer.inner >= 0, None
            if inside.any():
                component = chain.component[layer.nodes]
                entries = layer.inner[inside], sources[inside], shares[inside]
                solve = Equations(*entries, component, meter).solver()
            self.steps.append((layer.nodes, layer.targets, sources, shares, solve))

    def visits(self, mass: Array, is_once: bool) -> Array:
        """How often each node is visited, from this mass at each. `mass` is used up."""
        visits = np.zeros(len(mass))
        for at, (nodes, targets, sources, shares, solve) in enumerate(self.steps):
            if not np.count_nonzero(here := mass.take(nodes)):
                continue
            self.meter.spend(50 + len(shares) // 8)
            found = solve(np.append(here, 0).astype(float))[:-1].clip(0) if solve else here
            visits[nodes] = found
            np.add.at(mass, targets, found.astype(mass.dtype, copy=False).take(sources) * shares)
            if solve:
                self.bound += float(abs(mass[nodes] - found).sum())
            if is_once:
                self.steps[at] = (nodes, targets, sources, shares, None)  # frees its factors
        visits[self.last] = mass[self.last]
        return visits


def _rounding(chain: GameGraph, kind: Any) -> Array:
    """The part of the chance that comes to each node which floats of this kind may get wrong."""
    terms = np.bincount(chain.target, minlength=len(chain)) + 2
    return 2 * EPSILON + terms * float(np.finfo(kind).eps)


def _shortened(chain: GameGraph, kind: Any, meter: Meter) -> tuple[GameGraph, Array]:
    """A chain that is quicker to go through many times, and the `_rounding` at each of its nodes.

    Only *heads* are left: the start, the ends, the stops, and nodes that are on a cycle or can be
    reached from two heads. Any other node gets a fixed share of whatever its one head does."""
    assert chain.earns is not None
    free, size = chain.with_edges(chain.earns == 0), len(chain)
    is_head, head, share = chain.sizes == 0, np.arange(size), np.zeros(size, kind)
    is_head[0] = is_head[chain.target[chain.earns != 0]] = True
    lowest, highest = np.full(size, size), np.full(size, -1)
    for members, reached in free.order(meter):
        sizes, edges = free.sizes.take(members), free.edges_of(members)
        meter.spend(200 + len(edges) // 4)
        targets, component = reached.astype(np.intp), free.component.take(members)
        is_head[targets[free.component.take(targets) == component.repeat(sizes)]] = True
        is_head[members] = is_own = is_head[members] | (lowest[members] != highest[members])
        head[members] = np.where(is_own, members, lowest[members])
        share[members[is_own]] = 1
        more = share.take(members).repeat(sizes) * free.shares.take(free.chance.take(edges))
        np.add.at(share, targets, more)
        np.minimum.at(lowest, targets, heads := head.take(members).repeat(sizes))
        np.maximum.at(highest, targets, heads)
    share[is_head] = 1
    number, edges = is_head.cumsum() - 1, is_head.take(chain.target).nonzero()[0]
    sources = np.arange(size).repeat(chain.sizes).take(edges)
    count, kinds = int(number[-1]) + 1, len(chain.amounts)
    pairs = number[head[sources]].astype(np.int64) * count + number[chain.target[edges]]
    merged, into = np.unique(pairs * kinds + chain.earns[edges], return_inverse=True)
    shares = np.zeros(len(merged), kind)
    np.add.at(shares, into, share[sources] * chain.shares[chain.chance[edges]])
    rows, targets = (one.astype(np.intp) for one in np.divmod(merged // kinds, count))
    short = evolve(
        chain,
        first=rows.searchsorted(np.arange(count + 1)),
        aim=chain.aim[is_head],
        end=chain.end[is_head],
        target=targets.astype(np.int32),
        chance=np.arange(len(merged)),
        earns=(merged % kinds).astype(np.intp),
    )
    short.shares = shares.astype(float)
    on_the_way = np.bincount(head, ~is_head * share.astype(float) * _rounding(free, kind), size)
    in_merging = 2 * EPSILON + np.bincount(into) * float(np.finfo(kind).eps)
    lost = np.bincount(rows, short.shares * in_merging, count) + on_the_way[is_head]
    return short, _rounding(short, kind) + lost


def spread_in_floats(chain: GameGraph, within: float, meter: Meter) -> Spread:
    # Long floats keep the rounding of sums with many terms well below that of their terms.
    kind = np.longdouble if _rounding(chain, float).max() * 1000 > within else np.float64
    earns = chain.earns is not None and chain.earns.any()
    chain, rounding = _shortened(chain, kind, meter) if earns else (chain, _rounding(chain, kind))
    ends, sign = (chain.end >= 0).nonzero()[0], 1 if min(chain.amounts) >= 0 else -1
    is_free = np.ones(len(chain.target), bool) if chain.earns is None else chain.earns == 0
    free = chain.with_edges(is_free)
    free.shares = chain.shares
    flow, earning = _Flow(free, meter), (~is_free).nonzero()[0]
    whole, unit = _in_units([sign * amount for amount in chain.amounts])
    groups = []
    for code in np.unique(chain.earns[earning]).tolist() if chain.earns is not None else ():
        edges = earning[chain.earns[earning] == code]  # type: ignore[index]
        sources = chain.first.searchsorted(edges, "right") - 1
        groups.append(
            (whole[code], sources, chain.target[edges], chain.shares[chain.chance[edges]])
        )
    ahead: dict[int, list[tuple[Array, Array]]] = {0: [(np.zeros(1, np.intp), np.ones(1))]}
    weights: dict[tuple[int, Any], int] = {}
    coming, earned, may_repeat = Counter[int]({0: 1}), 0, chain.has_cycles(meter)
    while ahead and not (may_repeat and sum(coming.values()) <= _RAREST_IN_FLOATS):
        mass, earned = np.zeros(len(chain), kind), min(ahead)
        del coming[earned]
        for targets, more in ahead.pop(earned):
            np.add.at(mass, targets, more)
        visits = flow.visits(mass, not groups)
        flow.bound += float((mass * rounding).sum())
        for amount, sources, targets, shares in groups:
            if size := (more := visits[sources] * shares).sum():
                coming[earned + amount] += size
                ahead.setdefault(earned + amount, []).append((targets, more))
        meter.spend(100 + len(chain) // 8 + 10 * len(groups))
        arrived = ends if not groups else ends[mass[ends] > 0]
        for end, chance in zip(
            chain.end[arrived].tolist(), mass[arrived].astype(float).tolist(), strict=True
        ):
            top, bottom = chance.as_integer_ratio()
            weights[end, sign * earned * unit] = max(1, top * (FLOAT_TOTAL // bottom))
        meter.expect(len(weights), 400)
        if flow.bound > within:
            break
    going_on = float(sum(coming.values()))
    listed = sum(weights.values())
    total = listed + (max(1, int(Fraction(going_on) * FLOAT_TOTAL)) if ahead else 0)
    # The chances are scaled to add up to 1, which can double their error.
    return Spread(weights, total, earned * unit if sign > 0 else -inf, 2 * flow.bound + EPSILON)
