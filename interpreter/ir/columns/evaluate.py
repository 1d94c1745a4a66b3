"""Run a block over columns.

An arm of a branch runs in every lane, with those that do not take it switched off, unless so few
take it that gathering them is worth the cost. A loop gathers its lanes as they thin out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from ...dsl.core.dice import Failure
from ...dsl.source.limits import Limits
from ...runtime.run import Fault
from ..codegen import site_of
from ..fields import in_fields
from ..graph import LOOPS, Atom, Block, Fixed, Statement, Temp, everything_in, prune, temps
from ..nesting import nest
from ..shapes import UNREACHED
from ..shelving import with_shelves
from .arithmetic import updates_known_list
from .choosing import blend, choose
from .distinct import most_rows, spans_of, tighten
from .kinds import Coded, Column, Numbers, Slots, both, mask_of, moved, negated, numbers, taken
from .lanes import FORMS, Batch, Form, Lanes, Numbering, Unsure
from .lists import side_by_side
from .lookups import Lookup
from .ordering import Ordered, in_one_order
from .plain import Plain
from .shelves import Crowded
from .stacking import stacked, stacked_masks, unstacked
from .tabulating import MOST_ROWS, STRETCH, Stretches, cut, share_picks, with_stretches

Values = dict[Atom, Column]

_GATHERING = 8  # costs about as much as this many statements, for each column
_DENSE = 0.9
_FEW_CODES = 200
_FEW_ROWS = 512
_FEW_LANES = 24
_BYTES_A_LANE, _MOST_HEAP = 128, 30 << 20
_STACKED_LANES, _STACKED_CELLS, _FEWEST_STACKED = 1 << 18, 1 << 23, 5
_LANES_TO_CUT_BY = 2000
_TURNS_BETWEEN_CHECKS = 32
_LIGHT = "not", "eq", "ne", "lt", "le", "gt", "ge"
_BY_FORM = "tuple", "same", "after", "put"


def for_columns(block: Block) -> Block:
    """Takes over the block, and gives one that is quicker to run."""
    block = in_fields(block)
    nest(block)
    prune(block, keep_dice=False)
    share_picks(block)
    return block


class _Plan:
    """What is known of a block before it runs. `weight` is about how long it takes."""

    def __init__(self, block: Block, statements: Sequence[Statement]) -> None:
        self.reads = block.reads()
        self.weight = sum(
            20 if one.op in (*LOOPS, "each") else 10 if one.random and not one.blocks else 1
            for one in everything_in(block.statements)
        )
        inside = everything_in(block.statements)
        self.minds_order = any(one.random and one.op != "load" and not one.blocks for one in inside)
        # It is no slower for all lanes than for some, and cannot fail in any.
        self.is_light = len(block.statements) <= 3 and all(s.op in _LIGHT for s in block.statements)
        self.is_long = self.weight > 2000
        self.made = set(temps(block.results)).difference(self.reads)
        wanted: set[Atom] = {*self.reads, *block.results}
        self.steps: list[tuple[Statement, list[Temp]]] = []  # each with what it is last to need
        for one in reversed(statements):
            spent = [t for t in dict.fromkeys([*one.reads, *one.targets]) if t not in wanted]
            wanted.update(spent)
            self.steps.append((one, spent))
        self.steps.reverse()


class Evaluator:
    """`forms` adds operations, such as dice."""

    def __init__(self, block: Block, limits: Limits, forms: Mapping[str, Form] = {}) -> None:
        self.block, self.limits, self.forms = block, limits, {**FORMS, **forms}
        self.shelved = with_shelves(block)
        self.plans: dict[Block, _Plan] = {}
        self.tails: dict[Statement, Statement] = {}
        self.stretches: Stretches = {}
        self.plain = Plain(limits)
        self.is_careful, self.is_random = False, any(one.random for one in block.statements)
        # These bear on the order of a batch's dice, so they must not outlast it.
        self.cuts: dict[Statement, Block] = {}
        self.lookups: dict[Statement, Lookup] = {}

    def run(
        self,
        args: Sequence[Column],
        size: int,
        chance: Callable[[], Any] = lambda: None,
        check: Callable[[], None] = lambda: None,
    ) -> list[Column]:
        """The block's results. A failure in any lane raises a `Fault`.

        `chance` makes the source of randomness for the forms, the same each time it is called.
        `check` is called now and then, and may raise to stop the work."""
        # Once glibc has freed one large block, it keeps its heap between arrays, and each new
        # array is spared the faults of fresh pages.
        np.empty(min(_BYTES_A_LANE * size, _MOST_HEAP), np.int8)
        block = self.shelved or self.block
        while True:
            batch = Batch(self.limits, size, chance(), check, self.is_careful)
            values: Values = dict(zip(block.params, args, strict=True))
            try:
                return self._block(block, values, Lanes(batch, Numbering(size)))
            except Unsure:
                self.is_careful = True
            except Crowded:
                block = self.block
            finally:
                if self.is_random:
                    self.cuts.clear()
                    self.lookups.clear()

    def _plan(self, block: Block) -> _Plan:
        if block not in self.plans:
            self.plans[block] = _Plan(block, with_stretches(block))
        return self.plans[block]

    def _block(self, block: Block, values: Values, lanes: Lanes) -> list[Column]:
        plan = self._plan(block)
        for statement, spent in plan.steps:
            self._run(values, lanes, statement)
            for temp in spent:
                del values[temp]
        results = _read(block.results, values)
        for result in plan.made:
            del values[result]
        return results

    def _run(self, values: Values, lanes: Lanes, statement: Statement) -> None:
        try:
            if statement.blocks:
                op = statement.op
                run = self._branch if op == "branch" else self._stretch if op == STRETCH else None
                results = (run or self._repeated)(statement, values, lanes)
                values.update(zip(statement.targets, results, strict=True))
            else:
                values[statement.targets[0]] = self._primitive(statement, values, lanes)
        except Failure as failure:
            raise Fault(failure, site_of(failure) or statement.site) from None

    def _stretch(self, stretch: Statement, values: Values, lanes: Lanes) -> list[Column]:
        if stretch not in self.cuts:
            reads, most = _read(stretch.reads, values), MOST_ROWS
            tighten(reads)
            if lookup := self.lookups.get(stretch):
                if (found := lookup(reads, lanes)) is not None:
                    return found
                most = min(most, most_rows(reads) // 2)
            # The few lanes that it is cut by may not show why its look-up failed.
            while (block := self._cut(stretch, reads, lanes, most)).statements == [stretch]:
                if not lookup:
                    return self._stretch(stretch, values, lanes)
                most //= 2
            self.cuts[stretch], self.plans[block] = block, _Plan(block, block.statements)
        return self._block(self.cuts[stretch], values, lanes)

    def _cut(self, stretch: Statement, reads: list[Column], lanes: Lanes, most: int) -> Block:
        """Its ranges are found by running it for a few lanes, which are not charged for that."""
        index = np.arange(lanes.size) if lanes.live is True else lanes.index()
        index = index[:: 1 + lanes.count // _LANES_TO_CUT_BY]
        inner: Values = dict(zip(stretch.reads, taken(reads, index), strict=True))
        batch = Batch(self.limits, len(index), None, lanes.batch.check, lanes.batch.is_careful)
        run = partial(self._run, inner, Lanes(batch, Numbering(len(index))))
        block = cut(stretch.blocks[0], inner, most, run, self.stretches)
        for one in block.statements:
            if one.op == STRETCH:
                self.lookups.setdefault(one, Lookup(partial(self.plain.results, one)))
        return block

    def _primitive(self, statement: Statement, values: Values, lanes: Lanes) -> Column:
        args = _read(statement.args, values)
        if not statement.random and statement.op not in _BY_FORM:
            if found := self._by_codes(statement, args, values, lanes):
                return found[0]
        if (form := self.forms.get(statement.op)) and (result := form(lanes, *args)):
            return result
        reads = _read(statement.reads, values)
        if len(reads) == 1 and not statement.random and (view := _as_codes(reads[0])):
            if found := self.plain.by_codes(statement, [view], view.codes, len(view.values), lanes):
                return found[0]
        return self.plain.by_rows(statement, reads, lanes)[0]

    def _by_codes(
        self, statement: Statement, args: list[Column], values: Values, lanes: Lanes
    ) -> list[Column] | None:
        """If all that varies has the same few codes, no lane need be looked at."""
        codes, count = None, 1
        for arg in args:
            if type(arg) is Coded and codes in (None, arg.codes) and len(arg.values) <= _FEW_CODES:
                codes, count = arg.codes, len(arg.values)
            elif type(arg) is not Fixed:
                return None
        if statement.op == "pick" and (codes is None or updates_known_list(args[1:])):
            return None
        return self.plain.by_codes(statement, _read(statement.reads, values), codes, count, lanes)

    def _repeated(self, statement: Statement, values: Values, lanes: Lanes) -> list[Column]:
        found, reads = None, _read(statement.reads, values)
        if not statement.random:
            if (found := self._by_codes(statement, reads, values, lanes)) is not None:
                return found
        if statement.random or Ordered in map(type, reads) or most_rows(reads) > _FEW_ROWS:
            found = (self._each if statement.op == "each" else self._loop)(statement, values, lanes)
        return self.plain.by_rows(statement, reads, lanes) if found is None else found

    def _is_sparse(self, block: Block, lanes: Lanes) -> bool:
        if lanes.count > _DENSE * lanes.size:
            return False
        plan = self._plan(block)
        columns = len(plan.reads) + len(block.params) + len(block.results)
        saved = plan.weight * (lanes.size - lanes.count)
        return saved > _GATHERING * (columns * (lanes.count + 2000) + lanes.size)

    def _within(self, block: Block, values: Values, lanes: Lanes) -> list[Column]:
        """Run a block for only some lanes."""
        if not lanes.count:
            return [UNREACHED] * len(block.results)
        if not block.statements or not self._is_sparse(block, lanes):
            return self._block(block, values, lanes)
        names = [*self._plan(block).reads, *block.params]
        narrow: Values = dict(zip(names, taken(_read(names, values), lanes.index()), strict=True))
        # What is only passed through is at hand in full.
        wide = {narrow[name]: values[name] for name in names}
        results = self._block(block, narrow, lanes.narrowed())
        made = moved([UNREACHED if one in wide else one for one in results], lanes.widened)
        return [wide.get(one, column) for one, column in zip(results, made, strict=True)]

    def _branch(self, statement: Statement, values: Values, lanes: Lanes) -> list[Column]:
        selector = numbers(_read(statement.args, values)[0])
        assert selector
        arms = []
        for at, arm in enumerate(statement.blocks):
            if not arm.statements:
                arms.append(_read(arm.results, values))
            elif (plan := self._plan(arm)).is_light and _are_numbers(_read(plan.reads, values)):
                arms.append(self._block(arm, values, lanes))
            else:
                arms.append(self._within(arm, values, lanes.where(selector.equals(at))))
        return [choose(selector, options, lanes.live) for options in zip(*arms, strict=True)]

    def _each(self, statement: Statement, values: Values, lanes: Lanes) -> list[Column] | None:
        block, args = statement.blocks[0], _read(statement.args, values)
        unsorted = None if self._plan(block).minds_order else in_one_order(args)
        if not (lists := unsorted or side_by_side(args)):
            return None
        rows, flags, is_packed = [], [], lists[0].is_packed
        for flag, (keep, *results) in zip(
            lists[0].flags, self._turns(statement, lists, values, lanes), strict=True
        ):
            rows.append(results)
            flags.append(both(flag, mask_of(keep)))
            is_packed = is_packed and (flags[-1] is flag or keep is UNREACHED)
        made = [[row[at] for row in rows] for at in range(len(statement.targets))]
        if unsorted and isinstance(args[0], Ordered):
            return [args[0].like(items, flags) for items in made]
        return [Slots(items, flags, is_packed) for items in made]

    def _turns(
        self, each: Statement, lists: list[Slots], values: Values, lanes: Lanes
    ) -> Iterator[list[Column]]:
        """The results of its block for each slot."""
        block, count = each.blocks[0], len(lists[0].flags)
        cells = 1 + len(spans_of(_read(self._plan(block).reads, values)))
        together = min(_STACKED_LANES, _STACKED_CELLS // cells) // lanes.size
        if each.random or lanes.batch.is_careful or min(together, count) < _FEWEST_STACKED:
            together = 1
        for start in range(0, count, together):
            some = range(start, min(count, start + together))
            if len(some) > 1 and (found := self._stacked(block, lists, some, values, lanes)):
                yield from (unstacked(found, at, lanes.size) for at in range(len(some)))
                continue
            for slot in some:
                values.update(zip(block.params, (one.items[slot] for one in lists), strict=True))
                inner = lanes.where(lists[0].flags[slot])
                inner.charge("work", block.cost + 1)
                yield self._within(block, values, inner)
            lanes.batch.check()

    def _stacked(
        self, block: Block, lists: list[Slots], some: range, values: Values, lanes: Lanes
    ) -> list[Column] | None:
        found = (stacked(one.items[some.start : some.stop], lanes.size) for one in lists)
        if len(items := list(takewhile(bool, found))) < len(lists):
            return None
        names, size, outer = self._plan(block).reads, lanes.size * len(some), lanes.batch
        reads = moved(_read(names, values), lambda array: np.tile(array, len(some)))
        inner: Values = dict(zip([*block.params, *names], [*items, *reads], strict=True))  # type: ignore[list-item]
        live = stacked_masks([both(lanes.live, lists[0].flags[at]) for at in some], lanes.size)
        batch = Batch(self.limits, size, None, outer.check, is_careful=False)
        results = self._within(block, inner, Lanes(batch, Numbering(size), live))
        lanes.charge("work", len(some) * (batch.spent["work"] + block.cost + 1))
        outer.check()
        return results

    def _loop(self, statement: Statement, values: Values, lanes: Lanes) -> list[Column]:
        block = statement.blocks[0]
        plan, count = self._plan(block), len(block.params)
        state, reads = _read(statement.args, values), _read(plan.reads, values)
        ended: list[Column] = [UNREACHED] * len(statement.targets)
        gathered: list[tuple[Lanes, list[Column]]] = []
        turn = wasted = 0
        gathering = _GATHERING + 2 * (count + len(reads) + len(ended))
        while lanes.count:
            # Lanes are gathered once those that are switched off have cost as much as that does.
            wasted += plan.weight * (lanes.size - lanes.count)
            if wasted > gathering * (lanes.size + 2000) or lanes.count * 4 < lanes.size:
                wasted = 0
                gathered.append((lanes, ended))
                narrow = taken([*state, *reads], lanes.index())
                state, reads, lanes = narrow[:count], narrow[count:], lanes.narrowed()
                ended = [UNREACHED] * len(ended)
            inner: Values = dict(zip([*block.params, *plan.reads], [*state, *reads], strict=True))
            # A long body that plays rounds is mostly arms that any one lane skips.
            if lanes.count <= (
                _FEW_LANES * 10 if plan.is_long and statement.op == "rounds" else _FEW_LANES
            ):
                rest = self._tail(statement)
                inner.update(zip(rest.args, state, strict=True))
                results = self.plain.by_rows(rest, _read(rest.reads, inner), lanes)
                ended = [blend(lanes.live, *pair) for pair in zip(results, ended, strict=True)]
                break
            if statement.op == "rounds":
                lanes.charge("rounds", 1)
            lanes.charge("work", block.cost + 1)
            if plan.is_long:
                tighten(state)
            results = self._block(block, inner, lanes)
            done, state = mask_of(results[0]), results[1 : 1 + count]
            going = lanes.where(negated(done))
            if going.count < lanes.count:
                pairs = zip(results[1 + count :], ended, strict=True)
                ended = [blend(lanes.live, *pair) for pair in pairs]
            lanes, turn = going, turn + 1
            if turn % _TURNS_BETWEEN_CHECKS == 0 and lanes.count:
                self.plain.check_digits([one for one in state if type(one) is not Numbers], lanes)
            lanes.batch.check()
        for outer, earlier in reversed(gathered):
            pairs = zip(moved(ended, outer.widened), earlier, strict=True)
            ended = [blend(outer.live, *pair) for pair in pairs]
        return ended

    def _tail(self, loop: Statement) -> Statement:
        """The loop, from any state. The last few lanes are quicker one by one."""
        if loop not in self.tails:
            state = [Temp() for _ in loop.args]
            self.tails[loop] = Statement(loop.op, state, loop.targets, loop.site, loop.blocks)
        return self.tails[loop]


def _are_numbers(columns: Sequence[Column]) -> bool:
    return all(type(c) is Numbers or (type(c) is Fixed and type(c.value) is int) for c in columns)


def _as_codes(column: Column) -> Coded | None:
    if type(column) is not Numbers or column.is_truth:
        return None
    column.tighten()
    span = range(column.low, column.high + 1)
    return Coded(column.shifted(-span[0]), span) if len(span) <= _FEW_CODES else None


def _read(atoms: Sequence[Atom], values: Values) -> list[Column]:
    return list(map(values.get, atoms, atoms))  # type: ignore[arg-type]
