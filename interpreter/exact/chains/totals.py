"""Keep a running total out of a chain's state, where rounds only add to it.

With `score: score + highest(roll)`, each state would come once for every score. Instead the chain
is explored with a score of 0, and each edge notes what it *gains*. If the chain has no cycle, the
odds of the score then follow it along the edges, by convolution.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import lcm

from houserule.ir.graph import Atom, Statement
from houserule.runtime.meter import Meter

from ..polynomials import Spread, convolved
from ..tables import add_into
from .absorption import Graph

Gains = dict[int, dict[int, Spread]]  # for each node and target, the weight of each gain


def raised_from(statements: Sequence[Statement], raised: set[Atom]) -> bool:
    """Add the values that are one of these plus something else. False if more is done to one."""
    for one in statements:
        if raised.isdisjoint(one.reads):
            continue
        are_raised = [arg in raised for arg in one.args]
        if one.op == "branch":
            if are_raised[0] or not all(raised_from(arm.statements, raised) for arm in one.blocks):
                return False
            options = list(zip(*(arm.results for arm in one.blocks), strict=True))
        elif one.op == "pick" and not are_raised[0]:
            options = [tuple(one.args[1:])]
        elif one.op in ("add", "sub", "same") and sum(are_raised) == 1:
            options = [(one.args[one.op == "add" and are_raised[1]],)]
            if options[0][0] not in raised:
                return False
        else:
            return False
        for target, own in zip(one.targets, options, strict=True):
            if raised.issuperset(own):
                raised.add(target)
            elif not raised.isdisjoint(own):
                return False
    return True


def total_in(
    statements: Sequence[Statement], state: Sequence[Atom], verdict: Sequence[Atom]
) -> set[Atom]:
    """A part of the state that only feeds itself, and all that is raised from it. The `verdict` is
    whether the rounds end, and the next state."""
    for at in reversed(range(len(state))):
        raised = {state[at]}
        if raised_from(statements, raised) and verdict[1 + at] is not state[at]:
            if [place for place, value in enumerate(verdict) if value in raised] == [1 + at]:
                return raised
    return set()


def totalled(
    graph: Graph, gains: Gains, order: Sequence[int], meter: Meter
) -> tuple[dict[int, Spread], int]:
    """The odds of the total at each end, and their denominator."""
    scales = {0: 1}
    for node in order:
        meter.spend(2 * len(graph.edges[node]))
        for target in graph.edges[node]:
            scales[target] = lcm(scales.get(target, 1), scales[node] * graph.totals[node])
    whole = lcm(*(scale for node, scale in scales.items() if node < 0))
    spreads: dict[int, Spread] = {0: {0: 1}}
    for node in order:
        spread, scale = spreads.pop(node), scales[node] * graph.totals[node]
        for target, weight in graph.edges[node].items():
            gain = gains[node].get(target) or {0: weight}  # a fault gains nothing
            share = (whole if target < 0 else scales[target]) // scale
            add_into(spreads.setdefault(target, {}), convolved(spread, gain, meter), share)
        meter.expect(len(spreads), len(spread) * (80 + scale.bit_length() // 8))
    return spreads, whole
