"""Draw all of a chunk's trials at once, where the whole rule is one small table of odds.

A trial is then one random point on a line, on which each outcome has a stretch as long as its
chance. Only the number of points in each stretch matters, and finding that takes a few dozen draws
for each outcome, however many trials there are. It needs no NumPy.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from random import Random
from typing import Any

from ..dsl.core.nodes import Site
from ..dsl.source.limits import Limits
from ..exact.chains.clock import clock_of
from ..ir.graph import Block, Fixed, Statement, Temp, everything_in
from .counting import MOST_WORK, SHARE, is_countable, sure_dice, table_of

# The least work that counting gets, which is quicker than importing NumPy, and its share of the
# trials' work. Most rules with rounds are too large to count, so less is risked on one.
_BUDGET, _BUDGET_IF_ROUNDS = (32_000, SHARE), (16_000, 40 * SHARE)
_FEW_POINTS = 4


class Whole:
    def __init__(self, chances: dict[Any, float]) -> None:
        self.outcomes, self.bounds = list(chances), list(accumulate(chances.values()))[:-1]

    def count(self, seed: str, trials: int) -> Counter[Any]:
        """The middle one of some points has a beta distribution, and halves the others."""
        chance, bounds = Random(seed), self.bounds
        counts, spans = [0] * len(self.outcomes), [(0.0, 1.0, trials)]
        while spans:
            low, high, points = spans.pop()
            if (first := bisect_right(bounds, low)) == bisect_right(bounds, high):
                counts[first] += points
            elif points <= _FEW_POINTS:
                for _ in range(points):
                    counts[bisect_right(bounds, chance.uniform(low, high))] += 1
            else:
                below = points // 2
                middle = low + (high - low) * chance.betavariate(below + 1, points - below)
                counts[bisect_right(bounds, middle)] += 1
                spans += (low, middle, below), (middle, high, points - below - 1)
        return +Counter(dict(zip(self.outcomes, counts, strict=True)))


def as_whole(block: Block, limits: Limits, work: int, site: Site) -> Whole | None:
    """None if counting is dear beside the trials' `work`, or if a trial might meet a limit."""
    statements, lengths = [], []
    for one in block.statements:
        is_game = one.op == "rounds"
        if not all(map(is_countable, one.blocks[0].statements if is_game else [one])):
            return None
        statements.append(_timed(one) if is_game else one)
        lengths += statements[-1].targets[-1:] * is_game
    least, share = _BUDGET_IF_ROUNDS if lengths else _BUDGET
    allowed = min(MOST_WORK, max(least, work // share))
    table, _ = table_of(statements, [*block.results, *lengths], limits, allowed, site)
    if not table:
        return None
    rounds = max(sum(row[2:]) for row, _ in table)
    size = sum(1 + sure_dice(one) for one in everything_in(block.statements))
    if rounds > limits.rounds or rounds * size > min(limits.work, limits.dice):
        return None
    chances: dict[Any, float] = {}
    for row, chance in table:
        chances[row[:2]] = chances.get(row[:2], 0) + float(chance)
    return Whole(chances)


def _timed(loop: Statement) -> Statement:
    """The loop, with the number of its rounds as a last target."""
    body, size = loop.blocks[0], 1 + len(loop.args)
    args, params, steps, verdict = loop.args, body.params, body.statements, body.results[:size]
    at = clock_of(loop)
    if at is None or loop.args[at].value != 1:  # type: ignore[union-attr]
        at, params, args = len(args), [*params, Temp()], [*args, Fixed(1)]
        steps = [*steps, Statement("add", [params[at], Fixed(1)], [Temp()])]
        verdict += steps[-1].targets
    timed = Block(params, steps, [*verdict, *body.results[size:], params[at]])
    return Statement("rounds", args, [*loop.targets, Temp()], loop.site, [timed])
