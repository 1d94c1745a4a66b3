"""Plan to list every roll of a region's pools in arrays, which suits any formula.

Each pool is a *deal*, and is reduced to what is read of it before it meets the next, as any
independent values are. Faces that are read alike are listed as one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from typing import Any

from houserule.dsl.core.dice import Failure
from houserule.ir.graph import Block, Temp, users

from ..lots.deals import Deal
from ..pools.joint import mixed
from ..pools.sources import Source
from ..sweep.kernel import Part
from ..sweep.racing import Listing
from ..tables import Kernel, Pass, Row, WeightTable, merged
from .shuffles import is_order_unread
from .views import view_of

Lists = tuple[Temp, ...]

_SECONDS_A_DIE, _SECONDS_A_CASE = 1e-8, 2e-3
_MOST_IN_ORDER = 24


class Lister:
    """`plan` gives a kernel of the inputs and of a deal for each group of lists."""

    def __init__(
        self,
        context: Pass,
        inputs: Sequence[Temp],
        sources: Sequence[Source],
        formula: Block,
        plan: Callable[[Sequence[Lists]], Kernel],
    ) -> None:
        self.context, self.inputs, self.sources, self.formula = context, inputs, sources, formula
        self.plan, self.view = cache(plan), cache(self._view)
        self.is_in_order = cache(self._is_in_order)

    def __call__(
        self, args: Row, parts: list[Part], chances: Sequence[Fraction | int]
    ) -> Listing | None:
        if len(parts) < len({tuple(source.lists) for source in self.sources}):
            return None
        decks: list[list[Part]] = []
        for part in parts:
            if not part.heap.counts:
                return None
            if self.is_in_order(lists := tuple(part.source.lists)):
                is_plain = list(lists) == part.source.roll.targets and len(part.heap.sorts) == 1
                if not is_plain or max(map(sum, part.heap.counts)) > _MOST_IN_ORDER:
                    return None
            decks += [[]] * (not part.heap.is_dealt_next)
            decks[-1].append(part)
        names = [self._names(args, hands) for hands in decks]
        cases = [
            tuple([self._deal(*pair, case) for pair in zip(decks, names, strict=True)])
            for case in range(len(chances))
        ]
        dice = sum(one.most_rolls * (8 + sum(one.counts)) for one in set().union(*cases))
        seconds = self.context.meter.seconds_to_arrays() + min(dice, 1 << 64) * _SECONDS_A_DIE
        groups = tuple([tuple(t for hand in hands for t in hand.source.lists) for hands in decks])
        work_out = partial(self._table, groups, args, list(zip(chances, cases, strict=True)))
        return Listing(seconds + len(cases) * _SECONDS_A_CASE, work_out)

    def _table(
        self, lists: Sequence[Lists], args: Row, cases: list[tuple[Fraction | int, Row]]
    ) -> WeightTable:
        kernel = self.plan(lists)
        return mixed([(p, kernel.table(args + deals)) for p, deals in cases], self.context.meter)

    def _is_in_order(self, lists: Lists) -> bool:
        """The dice of a roll are sorted wherever their order is read."""
        is_rolled = any(
            one.roll.op in ("roll", "modify") and one.roll.targets == list(lists)
            for one in self.sources
        )
        return not (is_rolled or is_order_unread(lists, users(self.formula)))

    def _view(self, lists: Lists) -> Callable[..., Row] | None:
        view = view_of(lists, self.formula, self.inputs)
        return self.context.compile(view) if view else None

    def _names(self, args: Row, hands: list[Part]) -> dict[Row, Row]:
        """For each face, the first that is read as it is."""
        faces, views = hands[0].heap.faces, [self.view(tuple(one.source.lists)) for one in hands]
        alike: dict[Any, Row] = {}
        if None not in views:
            # A view may be of a branch that these inputs do not take.
            with suppress(Failure, TypeError, LookupError, ArithmeticError):
                seen = {f: f and tuple([view(*args, *f) for view in views if view]) for f in faces}
                return {face: alike.setdefault(key, face) for face, key in seen.items()}
        return {face: face for face in faces}

    def _deal(self, hands: list[Part], names: dict[Row, Row], case: int) -> Deal:
        heap, groups, lengths = hands[0].heap, [], []
        sorts = [merged((names[face], w) for face, w in one.items()) for one in heap.sorts]
        for source, own, _ in hands:
            counts = own.counts[case] if own.counts else ()
            lengths.append(sum(counts))
            for sort, count in zip(sorts, counts, strict=True):
                is_in_order = self.is_in_order(tuple(source.lists))
                groups += [(sort, 1)] * count if is_in_order else [(sort, count)] * bool(count)
        groups = groups or [(sorts[0], 0)]
        faces = tuple({face: None for sort, _ in groups for face in sort})
        weights = tuple([tuple([sort.get(face, 0) for sort, _ in groups]) for face in faces])
        counts, width = tuple([count for _, count in groups]), len(hands[0].source.lists)
        return Deal(faces, weights, counts, tuple(lengths), width, heap.is_deck, len(sorts) > 1)
