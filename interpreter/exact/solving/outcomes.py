"""The odds of a question from its graph. None leaves the question to the kernels."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from math import inf
from typing import Any

import numpy as np
from attrs import evolve

from houserule.dsl.check.program import Query
from houserule.dsl.core.types import BOOL
from houserule.ir.graph import Block, Fixed
from houserule.ir.shapes import made_by
from houserule.runtime.meter import Meter
from houserule.runtime.results import Odds
from houserule.runtime.tails import Rounding

from ..answers import LARGEST_TAIL, odds_of_table
from ..endless.ranges import between, has_endless
from ..tables import LOST, WeightTable
from .graphs.graph import GameGraph
from .policy import Policy, Solution, explorer_of, never_ends, solution_of
from .proof import EPSILON
from .spreading import Spread, can_spread_in_floats, spread_exactly, spread_in_floats
from .tallies import tallies_in

_FIRST_LOOK = 256  # rounds, after which it is seen whether what lies deeper is rare enough to cut


def odds_of_goal(query: Query, policy: Policy, within: float | None, meter: Meter) -> Odds | None:
    """If what is asked is the goal itself, the policy's own graph holds the answer."""
    given, value, goal = policy.whole.results
    is_goal = goal is value or made_by(goal, "number") == [value]
    if not (is_goal and isinstance(given, Fixed) and given.value):
        return None
    chain, (mean, bound, worths) = policy.graph, policy.solution
    pair = [row[0] for row in chain.answers if row and not has_endless(row)]
    is_pair = len(pair) == len(chain.answers) == 2 and chain.earns is None
    # A mean between the only two outcomes shows that both happen, and that is all they need.
    is_settled = is_pair and min(pair) + bound < mean < max(pair) - bound
    chain = evolve(chain) if is_settled else chain.played(worths.positions)
    kind = bool if query.type == BOOL else lambda number: number
    chain.answers = [row and (True, kind(row[0])) for row in chain.answers]
    return _odds(query, policy.of_goal, chain, policy.solution, within, meter)


def odds_of_chain(
    query: Query, block: Block, within: float | None, meter: Meter, deepest: int = 1024
) -> Odds | None:
    """For a block with no choices that gives (given, value). In fractions, one that still finds
    new situations after the `deepest` round is taken to have no end of them."""
    explorer, rounds, look = explorer_of(block, meter, within is None)[0], 0, _FIRST_LOOK
    while explorer.advance():
        rounds += 1
        if not within and rounds > deepest:
            return None
        if within and rounds == look and not tallies_in(block):
            look *= 4
            if odds := _odds(query, block, explorer.graph()[0], None, within, meter):
                return odds
    chain = explorer.graph(is_last=True)[0]
    if rounds >= _FIRST_LOOK:
        chain = chain.along(np.ones(len(chain.target), bool))[0]
    return _odds(query, block, chain, None, within, meter)


def _odds(
    query: Query,
    block: Block,
    chain: GameGraph,
    solution: Solution | None,
    within: float | None,
    meter: Meter,
) -> Odds | None:
    ends = chain.end[chain.end >= 0].tolist()
    answers: dict[int, Any] = {end: chain.answers[end] for end in ends}
    earns = chain.earns is not None and bool(chain.earns.any())
    is_cut = any(
        row is None or has_endless(row) for row in (*answers.values(), tuple(chain.amounts))
    )
    if (is_cut and (earns or not within)) or (within and not can_spread_in_floats(chain)):
        return None
    if solution is None:
        if chain.has_cycles(meter) and _has_a_trap(chain, meter):
            raise never_ends(query.site)
        solution = solution_of(chain, within, meter, query.site) if earns else None
    if solution and len(answers) == 2 and not (earns or is_cut):
        spread = _between(answers, solution)
    elif len(answers) == 1 and not earns:
        spread = Spread({(ends[0], 0): 1}, 1, bound=EPSILON if within else 0.0)
    else:
        spread = spread_in_floats(chain, within, meter) if within else spread_exactly(chain, meter)
    weights: Counter[Any] = Counter()
    for (end, earned), weight in spread.weights.items():
        row = answers[end]
        weights[(row[0], row[1] + earned) if earned else row] += weight
    if left := spread.total - weights.total():
        assert solution
        least, rest = spread.least + min(row[1] for row in answers.values()), None
        if not within:
            listed = sum(value * weight for (_, value), weight in weights.items())
            rest = (solution.mean * spread.total - listed) / left
        weights[True, between(least, inf, rest)] = left
    faults = {LOST: weights.pop(None)} if None in weights else {}
    bound = spread.bound
    if within:
        given = spread.total - sum(weight for (holds, _), weight in weights.items() if not holds)
        bound *= 1 if given in (0, spread.total) else 2 / max(given / spread.total, 1e-300)
    table = WeightTable(weights, spread.total, faults)
    odds = odds_of_table(query, block, table, meter)
    if odds is None or not within:
        return odds
    if bound > within or (is_cut and odds.tail > LARGEST_TAIL):
        return None
    if solution and not is_cut:
        return odds.rounded(Rounding(bound, solution.mean, solution.bound))
    return odds.rounded(Rounding(bound))


def _has_a_trap(chain: GameGraph, meter: Meter) -> bool:
    chain.order(meter)
    ways_out = chain.component.repeat(chain.sizes)[chain.leaves], chain.component[chain.end >= 0]
    return bool(len(np.unique(np.concatenate(ways_out))) <= chain.component.max())


def _between(answers: dict[int, Any], solution: Solution) -> Spread:
    """Two outcomes and their mean leave nothing to work out."""
    (low_end, (_, low)), (high_end, (_, high)) = sorted(answers.items(), key=lambda one: one[1])
    share = (solution.mean - low) / (high - low)
    if solution.bound:  # both can happen
        share = min(max(share, Fraction(1, 1 << 1074)), 1 - Fraction(1, 1 << 1074))
    weights = {(low_end, 0): share.denominator - share.numerator, (high_end, 0): share.numerator}
    return Spread(weights, share.denominator, bound=solution.bound / float(high - low))
