"""Find every situation of a game, taking all that are newly found through the stages together.

A stage is worked out in Python at most once for each row of its own arguments: a million situations
have only a few thousand cases of `damage(blow, armor)`. The rest is look-ups and sums in arrays.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import starmap
from operator import itemgetter
from typing import Any

import numpy as np

from houserule.dsl.core.dice import Failure
from houserule.exact.endless.ranges import Undecided
from houserule.exact.plan import planning
from houserule.exact.tables import LOST, Pass, Row
from houserule.ir.graph import Atom, Fixed, Temp, temps
from houserule.runtime.meter import bytes_of_values

from ..graphs.graph import CHANCE, GameGraph
from ..graphs.numbering import (
    MOST_AT_ONCE,
    Array,
    Codebook,
    Growing,
    RowNumbers,
    firsts,
    narrowest,
    parts,
    spans,
)
from .batches import Batch, Cases, joined
from .formulas import Formula
from .in_bulk import InBulk
from .stages import Stage

_BYTES_AN_EDGE, _BYTES_A_NODE = 14, 24
_PAST_THE_CUT = -1
_SITUATIONS = "roll", "decide", "round", "end"
_LITERAL_BITS, _KEY_BITS = 12, 48
_ENOUGH_TO_TELL = 500  # cases, none of them met twice, show that storing more would save nothing
_SAMPLED = 3  # of each lot of new values, to guess at their size
_FEW_COLUMNS = 8  # are quicker at full width, which is what look-ups take


class Explorer:
    """`aim_of` a seat is MOST or LEAST. At most `most` situations may start a round or a choice."""

    def __init__(
        self, stages: list[Stage], context: Pass, aim_of: Callable[[Any], int], most: int
    ) -> None:
        self.stages, self.context, self.meter = stages, context, context.meter
        self.aim_of, self.most = aim_of, most
        # A literal book has codes to spare, which must not make the keys of situations too long.
        widest = max(len(stage.live) for stage in stages if stage.kind in _SITUATIONS)
        most_literal = 1 << min(_LITERAL_BITS, _KEY_BITS // max(1, widest))
        self.books = defaultdict[Temp, Codebook](partial(Codebook, most_literal))
        self.formulas: dict[Stage, Formula | None] = {}
        self.in_bulk = InBulk(self.books, context)
        self.cases: dict[Any, Cases] = {}
        self.situations: dict[Stage, RowNumbers] = {}
        self.nodes: defaultdict[Stage, Growing] = defaultdict(lambda: Growing(np.int32))
        self.waiting: dict[Stage, list[Batch]] = {stage: [] for stage in stages}
        self.urgent: list[Stage] = []
        self.sizes, self.aim, self.ends = Growing(np.int32), Growing(np.int8), Growing()
        self.target, self.chance, self.earns = map(Growing, (np.int32, np.uint8, np.uint8))
        self.has_tallies = any(stage.kind == "round" and stage.args for stage in stages)
        self.weights, self.totals, self.amounts = [1], [1], Codebook()
        self.amounts.encode([0])
        self.answers: list[Row | None] = []
        self.cut_node: int | None = None
        self._add_nodes([1], 1)
        self.waiting[stages[0]].append(Batch(np.zeros(1, np.intp), {}))

    def advance(self) -> bool:
        """Go through the stages once, and say whether anything is left for another round."""
        for stage in self.stages:
            if self.waiting[stage]:
                self._take(stage)
                self._hurry()
        return any(self.waiting.values())

    def _take(self, stage: Stage) -> None:
        batches, self.waiting[stage] = self.waiting[stage], []
        meter, act = self.meter, getattr(self, f"_{stage.kind}")
        meter.site = stage.site or meter.site
        while batches:
            some = [batches.pop()]
            count = len(some[0].edges)
            while batches and count + len(batches[-1].edges) <= MOST_AT_ONCE:
                some.append(batches.pop())
                count += len(some[-1].edges)
            meter.spend(100 + count // 16)
            act(stage, joined(some, stage.live))

    def _send(self, stage: Stage, batch: Batch) -> None:
        """To save memory, a large batch goes on at once as far as the next situations, and waits
        there in narrow columns if it has many."""
        edges, columns = batch.edges, {temp: batch.columns[temp] for temp in stage.live}
        if len(edges) > MOST_AT_ONCE // 8:
            if stage.kind not in _SITUATIONS:
                self.urgent.append(stage)
            elif len(columns) > _FEW_COLUMNS:
                for temp, codes in columns.items():
                    columns[temp] = codes.astype(
                        narrowest(len(self.books[temp].values)), copy=False
                    )
        if len(edges):
            self.waiting[stage].append(Batch(edges, columns))

    def _hurry(self) -> None:
        site = self.meter.site
        while self.urgent:
            self._take(self.urgent.pop())
        self.meter.site = site

    def _cases(self, key: Any, args: Sequence[Atom], outputs: int) -> Cases:
        if key not in self.cases:
            self.cases[key] = Cases(list(dict.fromkeys(temps(args))), self.books, outputs)
        return self.cases[key]

    def _mapped(
        self, key: Any, atom: Atom, batch: Batch, change: Callable[[list[Any]], list[int]]
    ) -> Array:
        """A number for the value that an atom has in each row."""
        if isinstance(atom, Fixed):
            return np.array(change([atom.value])).repeat(len(batch.edges))
        (table,), values = self._cases(key, (), 1).outputs, self.books[atom].values
        if table.size < len(values):
            table.extend(change(values[table.size :]))
        return table.room.take(batch.columns[atom])

    def _recoded(self, atom: Atom, book: Codebook, batch: Batch) -> Array:
        if isinstance(atom, Temp) and (own := self.books[atom]).is_literal:
            if book.reaches(len(own.values) - 1, own.has_truths):
                return batch.columns[atom]
        return self._mapped((atom, book), atom, batch, book.encode)

    def _move(self, stage: Stage, batch: Batch) -> None:
        moved = zip(stage.args, stage.targets, strict=True)
        columns = {to: self._recoded(atom, self.books[to], batch) for atom, to in moved}
        self._send(stage.next[0], Batch(batch.edges, batch.columns | columns))

    def _arms(self, stage: Stage, batch: Batch, count: int) -> Array:
        """Which of so many arms the stage's first argument picks in each row."""
        if isinstance(picker := stage.args[0], Temp) and (book := self.books[picker]).is_literal:
            if len(book.values) <= count:
                return batch.columns[picker]

        def arm_of(value: int) -> int:
            try:
                return range(count)[value]
            except (Undecided, TypeError):  # an endless roll, or a value that never comes here
                return _PAST_THE_CUT

        return self._mapped(stage, picker, batch, lambda some: list(map(arm_of, some)))

    def _select(self, stage: Stage, batch: Batch) -> None:
        results, width, columns = stage.args[1:], len(stage.targets), dict(batch.columns)
        arms = self._arms(stage, batch, len(results) // width)
        for at, target in enumerate(stage.targets):
            codes, *others = (
                self._recoded(a, self.books[target], batch) for a in results[at::width]
            )
            for arm, other in enumerate(others, 1):
                codes = np.where(arms == arm, other, codes)
            columns[target] = codes
        self._send(stage.next[0], self._uncut(Batch(batch.edges, columns), arms == _PAST_THE_CUT))

    def _split(self, stage: Stage, batch: Batch) -> None:
        arms = self._arms(stage, batch, len(stage.next))
        left = len(arms)
        for arm, following in enumerate(stage.next):
            rows = (arms == arm).nonzero()[0]
            left -= len(rows)
            if len(rows) == len(arms):
                self._send(following, batch)
            elif len(rows):
                self._send(following, batch.at(rows, following.live))
        if left:
            self._uncut(batch, arms == _PAST_THE_CUT)

    def _by_formula(self, stage: Stage, batch: Batch) -> bool:
        if stage not in self.formulas:
            found = Formula(stage, self.books, self.meter.limits.digits)
            self.formulas[stage] = found if found.steps else None
        if (formula := self.formulas[stage]) and (made := formula(batch.columns)) is not None:
            self._send(formula.following, Batch(batch.edges, batch.columns | made))
            return True
        self.formulas[stage] = None
        return False

    def _work(self, stage: Stage, batch: Batch) -> None:
        if self._by_formula(stage, batch):
            return
        cases = self._cases(stage, stage.args, 1 + len(stage.targets))
        known = [len(self.books[target].values) for target in stage.targets]
        if cases.numbers.size > _ENOUGH_TO_TELL and not cases.has_repeats:
            columns = [batch.columns[read] for read in cases.reads]
            if (found := self.in_bulk.results(stage.block, columns)) is not None:
                self._charge(stage, known, 0)
                made = dict(zip(stage.targets, found, strict=True))
                self._send(stage.next[0], Batch(batch.edges, batch.columns | made))
                return
        numbers, first = cases.number(batch)
        if first is not None:
            columns = [column.array[first:] for column in cases.numbers.columns]
            if (found := self.in_bulk.results(stage.block, columns)) is None:
                self._record(stage, cases, self._one_by_one(stage, cases, first))
            else:
                self._keep(stage, cases, np.zeros(cases.numbers.size - first, bool), found, known)
        self._give(stage, cases, numbers, batch)

    def _one_by_one(self, stage: Stage, cases: Cases, first: int) -> list[Row | None]:
        work, results = self.in_bulk.compiled(stage.block), list[Row | None]()
        rows = iter(self.meter.paced(cases.numbers.rows(first), 4))
        while True:
            try:
                results.extend(starmap(work, rows))
                return results
            except (Failure, Undecided) as error:
                self._refuse(self.context.key_of(error, self.meter.site))
                results.append(None)

    def _record(self, stage: Stage, cases: Cases, results: list[Row | None]) -> None:
        books = [self.books[target] for target in stage.targets]
        known, cut = [len(book.values) for book in books], np.zeros(len(results), bool)
        rows = [row for row in results if row is not None]
        found: list[Array] = [
            book.encode(map(itemgetter(at), rows)) for at, book in enumerate(books)
        ]
        if len(rows) < len(results):
            cases.has_cut, cut = True, np.array([row is None for row in results])
            found = [np.array([0, *codes]).take((~cut).cumsum()) for codes in found]
        self._keep(stage, cases, cut, found, known)

    def _keep(
        self, stage: Stage, cases: Cases, cut: Array, found: list[Array], known: list[int]
    ) -> None:
        for output, column in zip(cases.outputs, [cut, *found], strict=False):
            output.extend(column)
        self._charge(stage, known, len(cut))

    def _charge(self, stage: Stage, known: list[int], count: int) -> None:
        """For so many cases, and for what each target's book has gained since it had `known`."""
        for target, before in zip(stage.targets, known, strict=True):
            new = self.books[target].values[before:]
            sample = new[:: -1 - len(new) // _SAMPLED]
            self.meter.keep(bytes_of_values(sample) * len(new) // len(sample) if new else 0, count)

    def _give(self, stage: Stage, cases: Cases, results: Array, batch: Batch) -> None:
        """Send a batch on with the targets that these results hold."""
        made = zip(stage.targets, cases.outputs[1:], strict=False)
        batch = Batch(batch.edges, batch.columns | {t: out.room.take(results) for t, out in made})
        if cases.has_cut:
            batch = self._uncut(batch, cases.outputs[0].room[results] == 1)
        self._send(stage.next[0], batch)

    def _refuse(self, fault: Any) -> None:
        if fault != LOST:
            raise self.context.faults[fault].error(self.meter.limits, "This can happen in play.")

    def _uncut(self, batch: Batch, is_cut: Array) -> Batch:
        """The rest of a batch, once these rows have been led to the end that is past the cut."""
        if not is_cut.any():
            return batch
        if self.cut_node is None:
            self.cut_node = self.sizes.size
            self._add_ends([None])
        self.target.room[batch.edges[is_cut]] = self.cut_node
        return batch.at((~is_cut).nonzero()[0], list(batch.columns))

    def _arrive(
        self, stage: Stage, batch: Batch, live: Sequence[Temp], is_counted: bool = True
    ) -> Batch:
        """End the edges at their situations. Those that are new must be made nodes at once."""
        if stage not in self.situations:
            self.situations[stage] = RowNumbers(
                [self.books[temp] for temp in live], [temp not in stage.implied for temp in live]
            )
        known, nodes = self.situations[stage], self.nodes[stage]
        numbers, new = known.number([batch.columns[temp] for temp in live], len(batch.edges))
        if is_counted and known.size > self.most:
            raise self.meter.passed("states")
        nodes.extend(np.arange(self.sizes.size, self.sizes.size + len(new)))
        self.meter.keep((_BYTES_A_NODE + known.bytes_a_row) * len(new), 0)
        self.target.room[batch.edges] = nodes.room.take(numbers)
        if len(live) <= _FEW_COLUMNS:
            return batch.at(new, live)
        kept = (column.array[known.size - len(new) :] for column in known.columns)
        return Batch(batch.edges.take(new), dict(zip(live, kept, strict=True)))

    def _add_nodes(self, sizes: Array, count: int, aim: Any = CHANCE) -> None:
        """With so many edges in all, each of which is certain and earns nothing."""
        self.meter.keep(_BYTES_AN_EDGE * count, 0)
        self.sizes.extend(sizes)
        self.aim.lengthen(len(sizes))
        self.aim.room[self.aim.size - len(sizes) : self.aim.size] = aim
        for array in (self.target, self.chance, self.earns)[: 2 + self.has_tallies]:
            array.lengthen(count)

    def _add_ends(self, answers: Sequence[Row | None]) -> None:
        self.ends.extend(range(self.sizes.size, self.sizes.size + len(answers)))
        self._add_nodes(np.zeros(len(answers), np.intp), 0)
        self.answers += answers

    def _end(self, stage: Stage, batch: Batch) -> None:
        new = self._arrive(stage, batch, stage.live)
        count = len(new.edges)
        values = [
            [a.value] * count if isinstance(a, Fixed) else self.books[a].decode(new.columns[a])
            for a in stage.args
        ]
        self._add_ends(list(zip(*values, strict=True)))

    def _round(self, stage: Stage, batch: Batch) -> None:
        for earned in stage.args:
            cases = self._cases(stage, [earned], 1)  # so that only what is earned is an amount
            (codes,), (numbers, first) = cases.outputs, cases.number(batch)
            if first is not None:
                codes.extend(self.amounts.encode(row[0] for row in cases.numbers.rows(first)))
                self.earns.widen(len(self.amounts.values))
            self.earns.room[batch.edges] = codes.room.take(numbers)
        if stage.next[0].kind == "roll":  # which tells situations apart in just the same way
            self._roll(stage.next[0], batch, is_counted=True)
            return
        new = self._arrive(stage, batch, stage.next[0].live)
        for _, branches in self._branches(stage, new, np.ones(len(new.edges), np.intp)):
            self._send(stage.next[0], branches)

    def _decide(self, stage: Stage, batch: Batch) -> None:
        new = self._arrive(stage, batch, stage.live)
        options, seat = stage.args[:2]
        sizes = self._mapped(
            (stage, "sizes"), options, new, lambda some: [len(x or ()) for x in some]
        )
        aims = self._mapped((stage, "aims"), seat, new, lambda some: list(map(self.aim_of, some)))
        positions = self.books[stage.targets[0]]  # each of which is its own code
        positions.encode(range(len(positions.values), sizes.max(initial=0)))
        for part, branches in self._branches(stage, new, sizes, aims):
            branches.columns[stage.targets[0]] = spans(0, sizes[part])
            self._send(stage.next[0], branches)

    def _branches(
        self, stage: Stage, new: Batch, sizes: Array, aims: Any = CHANCE
    ) -> Iterator[tuple[slice, Batch]]:
        """Give new situations a part at a time, with their edges. All their nodes are made first,
        since sending a part on can make another."""
        start, first = self.target.size, firsts(sizes)
        self._add_nodes(sizes, first.item(-1), aims)
        kept = [temp for temp in stage.next[0].live if temp in new.columns]
        for part, edges in parts(first):
            columns = {temp: new.columns[temp][part].repeat(sizes[part]) for temp in kept}
            yield part, Batch(np.arange(start + edges.start, start + edges.stop), columns)
            self._hurry()

    def _roll(self, stage: Stage, batch: Batch, is_counted: bool = False) -> None:
        new = self._arrive(stage, batch, stage.live, is_counted)
        if not len(new.edges):
            return
        cases = self._cases(stage, stage.args, 4 + len(stage.targets))
        numbers, unseen = cases.number(new)
        if unseen is not None:
            self._tabulate(stage, cases, cases.numbers.rows(unseen))
        chances, first, size = (output.room for output in cases.outputs[-3:])
        starts, sizes = first.take(numbers), size.take(numbers)
        for part, branches in self._branches(stage, new, sizes):
            results, edge = spans(starts[part], sizes[part]), branches.edges.item(0)
            self.chance.room[edge : edge + len(results)] = chances.take(results)
            self._give(stage, cases, results, branches)

    def _tabulate(self, stage: Stage, cases: Cases, unseen: list[Row]) -> None:
        table_of = cases.table_of = cases.table_of or planning.plan(self.context, stage.block).table
        chances, first, size = cases.outputs[-3:]
        results: list[Row | None] = []
        starts, before = [], len(self.weights)
        for args in unseen:
            weights, total, faults = table_of(args)
            for fault in faults:
                self._refuse(fault)
            starts.append(len(results))
            results += [*weights, *[None] * len(faults)]
            self.weights += [*weights.values(), *faults.values()]
            self.totals += [total] * (len(weights) + len(faults))
            self.meter.keep((60 + 8 * len(stage.targets)) * len(weights), len(weights))
        self.chance.widen(len(self.weights))
        first.extend(chances.size + np.array(starts))
        size.extend(np.diff([*starts, len(results)]))
        chances.extend(np.arange(before, len(self.weights)))
        self._record(stage, cases, results)

    def graph(self, is_last: bool = False) -> tuple[GameGraph, Array]:
        """The graph so far, with whatever still waits led past the cut, and each node's number in
        it."""
        for batches in self.waiting.values():
            for batch in batches:
                self._uncut(batch, np.ones(len(batch.edges), bool))
        end = np.full(self.sizes.size, -1, np.int32)
        end[self.ends.array] = np.arange(self.ends.size)
        target, chance, earns = (
            one.array if is_last else one.array.copy()
            for one in (self.target, self.chance, self.earns)
        )
        graph = GameGraph(
            *(firsts(self.sizes.array), self.aim.array, end, target, chance),
            earns if self.has_tallies else None,
            *(self.weights, self.totals, self.amounts.values, self.answers),
        )
        if is_last:
            self.cases, self.in_bulk = {}, InBulk(self.books, self.context)
            self.target, self.chance, self.earns = Growing(), Growing(), Growing()
        return graph.without_idle_nodes()
