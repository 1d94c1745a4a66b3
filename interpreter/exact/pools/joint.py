"""The joint odds of everything that a rule reads from a pool.

Dice whose features have the same weights are a *group*. The first method that suits the readers
counts the groups: one of `counting`, `pairing`, `folding` or, last, a list of every roll. For the
sum and the highest of 2d2, the table is {(2, 1): 1, (3, 2): 2, (4, 2): 1}.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from math import lcm, prod
from time import thread_time
from typing import Any

from houserule.dsl.core.nodes import Site
from houserule.ir.graph import Block, Statement, Temp
from houserule.runtime.meter import Meter

from ..endless.ranges import Undecided
from ..kernels import Piece
from ..tables import Kernel, Pass, Row, Weights, WeightTable, merged, mixture, picker
from . import counting
from .explosions import Dice, Scenario, opened, with_one_open_face, without_endless
from .folding import Group, folded
from .pairing import pairings
from .readers import FOLDS, Fold, FoldPlan
from .sources import PoolDice

_MOST_BYTES_UNMIXED = 100 << 20
_MOST_FOLDED = 20_000  # ways for the groups to have dice left


class PoolKernel(Kernel):
    def __init__(
        self,
        context: Pass,
        site: Site | None,
        inputs: Sequence[Temp],
        sources: Sequence[tuple[Statement, Block]],
        plans: Sequence[FoldPlan],
        plan_block: Callable[[Pass, Block], Piece],
    ) -> None:
        super().__init__(context, site)
        self.sources = [PoolDice(context, one, block, inputs, plan_block) for one, block in sources]
        self.readers = [self._maker(plan, inputs) for plan in plans]
        self.settings = picker([read for plan in plans for read in plan.reads()], inputs)
        self.known_readers: dict[Row, list[Fold]] = {}
        self.rerolls = any(source.op == "each" for source in self.sources)
        self.known_counts: dict[Any, WeightTable] = {}
        context.lists_dice |= any(plan.reducer == "collect" for plan in plans)

    def _maker(self, plan: FoldPlan, inputs: Sequence[Temp]) -> Callable[[Row], Fold]:
        settings = picker(plan.settings, inputs)
        fold = FOLDS.get(plan.shape, Fold)
        if plan.mapper is None:
            return lambda args: fold(plan, settings(args), None)
        outer = plan.mapper.reads()
        block = Block([*plan.mapper.params, *outer], plan.mapper.statements, plan.mapper.results)
        function, pick = self.context.compile(block), picker(outer, inputs)

        def mapper(outer: Row, part: Any) -> Any:
            keep, value = function(part, *outer)
            return value if keep else None

        return lambda args: fold(plan, settings(args), partial(mapper, pick(args)))

    def work_out(self, args: Row) -> WeightTable:
        if (readers := self.known_readers.get(settings := self.settings(args))) is None:
            readers = self.known_readers[settings] = [make(args) for make in self.readers]
        parts = [cases for source in self.sources for cases in source.parts(args, readers)]
        self.meter.expect(20 * prod(map(len, parts)))
        # The last cases have the most dice, so one that is too large is refused at once.
        combined = list(product(*parts))
        outcomes: list[tuple[Fraction | int, WeightTable]] = []
        unmixed, started = 0, thread_time()
        for done, cases in enumerate(reversed(combined), 1):
            table = self._table(cases, readers)
            outcomes.append((prod(case.chance for case in cases), table))
            unmixed += len(table.weights) * (200 + table.total.bit_length() // 8)
            if unmixed > _MOST_BYTES_UNMIXED:
                # Work grows as the square of the dice, so the rest average a third of these.
                self.meter.afford((thread_time() - started) / done * (len(combined) - done) / 4)
                chance = sum(chance for chance, _ in outcomes)
                outcomes, unmixed = [(chance, mixed(outcomes, self.meter))], 0
        return mixed(outcomes[::-1], self.meter)

    def _table(self, cases: Sequence[Scenario], readers: list[Fold]) -> WeightTable:
        tables = [table for case in cases for table in case.tables]
        if any(reader.shape or reader.reducer != "sum" for reader in readers):
            tables = with_one_open_face(tables)
        try:
            table = self._counted(tables, readers)
        except Undecided as undecided:
            lost = self.context.key_of(undecided)
            table = self._counted(
                [(without_endless(t, lost), n, deck) for t, n, deck in tables], readers
            )
        for case in cases:
            if case.more:
                table = opened(self.context, table, readers, *case.more)
        return table

    def _counted(
        self, tables: list[tuple[WeightTable, int, bool]], readers: list[Fold]
    ) -> WeightTable:
        alike: dict[Any, Group] = {}
        sound, faulty = soundness(tables)
        for index, ((weights, _, _), count, is_deck) in enumerate(tables):
            key = frozenset(weights.items()), is_deck and index + 1
            alike[key] = Group(weights, count + (alike[key].count if key in alike else 0), is_deck)
        if not sound:
            return mixed(faulty, self.meter)
        groups = list(alike.values())
        # Different inputs often come to the same dice, as when all but the sixes are rerolled.
        dice = id(readers), frozenset((key, group.count) for key, group in alike.items())
        if (table := self.known_counts.get(dice)) is None:
            weights = _count(groups, readers, self.meter)
            table = WeightTable(weights, prod(group.total for group in groups))
            if self.rerolls:
                self.known_counts[dice] = table
                self.meter.hold(weights)
        return mixed([(sound, table), *faulty], self.meter) if faulty else table


def soundness(tables: Dice) -> tuple[Fraction | int, list[tuple[Fraction | int, WeightTable]]]:
    """The chance that no die fails, and each way to fail with its chance."""
    faulty: list[tuple[Fraction | int, WeightTable]] = []
    sound: Fraction | int = 1
    for (weights, total, faults), count, _ in tables:
        if faults:
            after = sound * Fraction(sum(weights.values()), total) ** count
            faulty.append((sound - after, WeightTable({}, sum(faults.values()), faults)))
            sound = after
    return sound, faulty


def _count(groups: list[Group], readers: list[Fold], meter: Meter) -> Weights:
    if not groups or not readers:
        row = tuple(reader.on_dice(meter, ()) for reader in readers)
        return {row: prod(group.total for group in groups)}
    for method in (
        counting.sums,
        counting.best_set,
        counting.best_sets,
        counting.presence,
        pairings,
        _group_by_group,
    ):
        if (weights := method(groups, readers, meter)) is not None:
            return weights
    is_listed = any(r.shape != "window" and (r.shape or r.reducer == "collect") for r in readers)
    return (not is_listed and folded(groups, readers, meter)) or counting.listing(
        groups, readers, meter
    )


def _group_by_group(groups: list[Group], readers: list[Fold], meter: Meter) -> Weights | None:
    """Totals and extremes of many large groups, which a fold would have to follow all at once."""
    if prod(group.count + 1 for group in groups) <= _MOST_FOLDED or len(groups) == 1:
        return None
    if any(reader.shape or reader.reducer == "collect" for reader in readers):
        return None
    bare = [Fold(reader.plan, [reader.empty], None) for reader in readers]
    weights: Weights = {tuple([reader.empty for reader in readers]): 1}
    for group in groups:
        own, earlier = _count([group], bare, meter).items(), weights.items()
        meter.expect(len(own) * len(earlier) // 8)
        weights = merged(
            (tuple(map(Fold.add, bare, row, more)), weight * share)
            for row, weight in meter.paced(earlier, 4 * len(own))
            for more, share in own
        )
    return merged((tuple(map(Fold.result, readers, row)), w) for row, w in weights.items())


def mixed(outcomes: Sequence[tuple[Fraction | int, WeightTable]], meter: Meter) -> WeightTable:
    if len(outcomes) == 1:
        return outcomes[0][1]
    scale = lcm(*(chance.denominator for chance, _ in outcomes))
    return mixture([(int(chance * scale), table) for chance, table in outcomes], meter)
