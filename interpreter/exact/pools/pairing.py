"""Two pools, sorted and paired off, where only who wins each pair matters.

As the faces go by in order, a die that is placed before its partner has won. If two of our dice
show 6 and one of theirs does, the first pair is a tie and the second is ours, whatever comes next.
So the state is only how many dice each side has placed.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from math import comb
from typing import Any

from houserule.ir.graph import Atom, Block, everything_in
from houserule.runtime.meter import Meter
from houserule.runtime.primitives.table import TEST

from .. import polynomials
from ..tables import Row, Weights, add_into
from .folding import Group
from .readers import Fold

_TIE = 0  # otherwise the lead is 1 if the left die is met first, and -1 if the right is


def asks_who_wins(mapper: Block | None) -> bool:
    """Whether a pair's two dice are only compared with each other."""
    if mapper is None:
        return False
    pairs, dice = set[Atom](mapper.params), set[Atom]()
    for one in everything_in(mapper.statements):
        if not pairs.isdisjoint(one.args) and one.op in ("same", "item"):
            (pairs if one.op == "same" else dice).update(one.targets)
        elif not (one.op in TEST and dice.issuperset(one.args)):
            given = [*one.args, *(result for arm in one.blocks for result in arm.results)]
            if not (pairs | dice).isdisjoint(given):
                return False
    return (pairs | dice).isdisjoint(mapper.results)


def pairings(groups: Sequence[Group], readers: Sequence[Fold], meter: Meter) -> Weights | None:
    """None if these are not two plain pools, or if the faces of a pair matter."""
    first = readers[0]
    wanted = "pairs", first.sides, first.order, first.windows
    if any((r.shape, r.sides, r.order, r.windows) != wanted for r in readers):
        return None
    if len(groups) != 2 or any(group.is_deck for group in groups):
        return None
    ours, theirs = groups[::-1] if None in groups[0].by_side(first.sides[0]) else groups
    left, right = ours.by_side(first.sides[0]), theirs.by_side(first.sides[1])
    if None in left or None in right:
        return None
    if not all(asks_who_wins(reader.plan.mapper) for reader in readers):
        return None
    alike = [(face, face) for face in left.keys() & right][:1]
    samples = [(max(left), min(right)), (min(left), max(right)), *alike]
    examples = {((a > b) - (a < b)) * first.order: (a, b) for a, b in samples}
    scores = {lead: [r.add(r.empty, pair) for r in readers] for lead, pair in examples.items()}

    # Ties need no count of their own if they score as one side's wins do.
    like_a_tie = [lead for lead in (-1, 1) if scores.get(_TIE) in (None, scores.get(lead))]
    lead = -like_a_tie[0] if like_a_tie else 1
    sides = [(left, ours.count), (right, theirs.count)][::lead]
    faces = sorted({*left, *right}, reverse=first.order > 0)
    pairs = first.span(min(ours.count, theirs.count))[1]
    size = (ours.total * theirs.total).bit_length() // 8 + 1
    packed = _paired(sides, faces, pairs, size, not like_a_tie, meter)
    weights: Weights = {}
    for index, weight in enumerate(polynomials.unpacked(packed, size)):
        if weight:
            ties, wins = divmod(index, pairs + 1)
            counts = {lead: wins, _TIE: ties, -lead: pairs - wins - ties}
            add_into(weights, {tuple(_answer(r, examples, counts) for r in readers): weight}, 1)
    return weights


def _answer(reader: Fold, examples: dict[int, Row], counts: dict[int, int]) -> Any:
    reduced = reader.empty
    for lead, pair in examples.items():
        reduced = reader.add(reduced, pair, counts[lead])
    return reader.result(reduced)


def _paired(
    sides: list[tuple[Weights, int]],
    faces: list[Any],
    pairs: int,
    size: int,
    counts_ties: bool,
    meter: Meter,
) -> int:
    """A packed polynomial in the first side's wins and, if they count apart, in the ties."""
    win, tie = 8 * size, 8 * size * (pairs + 1) * counts_ties

    meter.expect((pairs + 1) ** 2, size * (1 + pairs // 2 * (1 + pairs // 4 * counts_ties)))

    def charge(terms: int, placed: int) -> None:
        meter.spend((1 + pairs - placed) * (2 + (terms.bit_length() >> 10)) * (1 + (size >> 9)))

    @cache
    def placings(side: int, at: int, placed: int) -> list[tuple[int, int]]:
        """How many dice may be placed after this face, with the ways. Once a side has a die in
        every pair, its others may show anything."""
        if placed == pairs:
            return [(pairs, 1)]
        die, left = sides[side][0], sides[side][1] - placed
        weight, below = die.get(faces[at], 0), sum(die.get(face, 0) for face in faces[at + 1 :])
        ways = [comb(left, count) * weight**count for count in range(pairs - placed)]
        short = reduce(lambda total, share: total * below + share, ways)
        ways.append((weight + below) ** left - short * below ** (left - len(ways) + 1))
        return [(now, w) for now, w in enumerate(ways, placed) if w and (below or now == pairs)]

    layer: Weights = {(0, 0): 1}
    for at in range(len(faces)):
        half: Weights = {}
        for (a, b), terms in layer.items():
            charge(terms, b)
            for now, share in placings(1, at, b):
                wins = max(0, min(now, a) - b)
                key = a, now, max(a, b) if counts_ties else 0
                half[key] = half.get(key, 0) + (terms * share << wins * win)
        layer, meter.table = {}, half
        for (a, b, waited), terms in half.items():
            charge(terms, a)
            for now, share in placings(0, at, a):
                ties = max(0, min(now, b) - waited)
                layer[now, b] = layer.get((now, b), 0) + (terms * share << ties * tie)
        placings.cache_clear()
    return int(layer[pairs, pairs])
