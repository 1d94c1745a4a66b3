"""Work out many new cases of a stage in arrays, where that beats going through them one by one.

Each way takes the codes of the stage's arguments, and gives those of its targets. Or it gives None,
and leaves the cases, with any fault in them, to plain Python.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from operator import itemgetter

import numpy as np

from houserule.dsl.core.dice import Failure
from houserule.exact.tables import Pass
from houserule.ir.columns import Evaluator, distinct, whole_numbers
from houserule.ir.columns.lanes import FORMS
from houserule.ir.graph import Block, Fixed, Statement, Temp, everything_in, temps
from houserule.runtime.run import Fault

from ..graphs.numbering import WHOLE, Array, Codebook, Growing, RowNumbers, firsts, parts, spans
from .sublists import Passing, Removal, Sublists

Books = Mapping[Temp, Codebook]
Way = Callable[[Sequence[Array]], list[Array] | None]

_MANY_CASES = 200
_LONG_LIST = 4


def is_sieve(statements: Sequence[Statement]) -> bool:
    """Whether they go through one list, or through its choices of so many items, and do so again
    whenever something else changes."""
    *makers, each = statements
    if each.op != "each" or each.random or each.fails or len(each.args) != 1:
        return False
    if makers:
        maker, *more = makers
        if more or maker.op != "choices" or maker.targets != each.args:
            return False
        if not (isinstance(size := maker.args[1], Fixed) and size.value >= 0):
            return False
    items, outside = statements[0].args[0], each.blocks[0].reads()
    return isinstance(items, Temp) and bool(outside) and {items, *each.args}.isdisjoint(outside)


def is_removal(statements: Sequence[Statement]) -> bool:
    """Whether they take the items of one list from another."""
    one, *more = statements
    is_plain = not more and one.op == "without" and one.args[0] is one.args[1]
    return is_plain and len(one.reads) == 3 and one.args[0] is not one.args[2]


class InBulk:
    def __init__(self, books: Books, context: Pass) -> None:
        self.books, self.context = books, context
        self.ways: dict[Statement, list[Way]] = {}
        self.sublists: dict[Temp, Sublists] = {}
        self.compiled = cache(context.compile)

    def results(self, block: Block, columns: Sequence[Array]) -> list[Array] | None:
        if self.context.overrides:  # arrays know nothing of endless rolls
            return None
        if not columns or (len(columns[0]) < _MANY_CASES and not _sifts_choices(block)):
            return None
        if (ways := self.ways.get(block.statements[0])) is None:
            ways = self.ways[block.statements[0]] = list(self._ways(block))
        try:
            return next((found for way in ways if (found := way(columns)) is not None), None)
        except Failure:
            ways.clear()
            return None

    def _ways(self, block: Block) -> Iterator[Way]:
        books, context, statements = self.books, self.context, block.statements
        if is_sieve(statements):
            (items, *size), each = statements[0].args, statements[-1]
            assert isinstance(items, Temp)
            others, lists = each.blocks[0].reads(), self._sublists(items)
            count = next((one.value for one in size if isinstance(one, Fixed)), 1)
            sift = context.compile(_sifting_masks(block, items, others))
            passing = Passing(lists, count, [books[temp] for temp in others], sift)
            yield _Alike(block, books, passing, [items, *others])
            sieve = cache(partial(_Sieve, block, books, context))  # which is seldom needed
            yield lambda columns: sieve()(columns)
        elif is_removal(statements):
            items, _, removed = statements[0].reads
            removal = Removal(self._sublists(items), books[removed])
            yield _Alike(block, books, removal, [items, removed])
        elif {one.op for one in everything_in(statements)} <= {"branch", *FORMS}:
            yield _Columns(block, books, context)

    def _sublists(self, temp: Temp) -> Sublists:
        return self.sublists.setdefault(temp, Sublists(self.books[temp], self.context.meter))


def _sifts_choices(block: Block) -> bool:
    """Then even a few cases are much work."""
    return len(block.statements) == 2 and is_sieve(block.statements)


def _sifting_masks(sieve: Block, items: Temp, others: list[Temp]) -> Block:
    *makers, each = sieve.statements
    inner, masks, mask, passed = each.blocks[0], Temp(), Temp(), Temp()
    body = Block([*inner.params, mask], inner.statements, [*inner.results, mask])
    body.cost = inner.cost
    sifting = Statement("each", [*each.args, masks], [*each.targets, passed], each.site, [body])
    return Block([items, masks, *others], [*makers, sifting], [passed, *sieve.results])


class _Alike:
    """Works out one case of each likeness. That `reads` a sublist, and then some others."""

    def __init__(
        self, block: Block, books: Books, likeness: Passing | Removal, reads: list[Temp]
    ) -> None:
        self.likeness, self.lists = likeness, likeness.lists
        self.at = list(map(block.params.index, reads))
        self.targets = [(books[temp], Growing()) for temp in temps(block.results)]
        self.known = RowNumbers(likeness.books)

    def __call__(self, columns: Sequence[Array]) -> list[Array] | None:
        (lists, *others), meter = (columns[at] for at in self.at), self.lists.meter
        masks = self.lists.masks_of(lists)
        if masks is None or (keys := self.likeness(masks, others)) is None:
            return None
        numbers, new = self.known.number(keys, len(masks))
        meter.keep(100 * len(new), len(masks) // 4)
        results = self.likeness.results(self.known.rows(self.known.size - len(new)))
        for (book, codes), made in zip(self.targets, zip(*results, strict=True), strict=False):
            codes.extend(book.encode(made))
        return [codes.room.take(numbers) for _, codes in self.targets]


class _Columns:
    """For cases that are many only as combinations of a few numbers, as those of `a + b` are."""

    def __init__(self, block: Block, books: Books, context: Pass) -> None:
        self.meter, self.evaluator = context.meter, Evaluator(block, context.meter.limits)
        self.reads = [(books[temp], Growing(np.int64), set[type]()) for temp in block.params]
        self.targets = [books[temp] for temp in temps(block.results)]

    def __call__(self, columns: Sequence[Array]) -> list[Array] | None:
        count, args = len(columns[0]), []
        try:
            for (book, numbers, types), codes in zip(self.reads, columns, strict=True):
                if types <= WHOLE:
                    types.update(map(type, unseen := book.values[numbers.size :]))
                if not types <= WHOLE:
                    return None  # lists take longer to lay out in columns than to go through
                numbers.extend(np.array(unseen, np.int64))
                array = numbers.room.take(codes)
                args.append(whole_numbers(array if int in types else array.astype(bool)))
            results = self.evaluator.run(args, count)
        except (Fault, OverflowError):
            return None
        self.meter.spend(count)
        found = []
        for book, result in zip(self.targets, results, strict=True):
            codes, rows = distinct([result], count)
            found.append(np.array(book.encode(map(itemgetter(0), rows))).take(codes.index()))
        return found


class _Sieve:
    """Lists share their items. So `way for way in ways if sum(way) == roll` is worked out once for
    each way and roll, however many lists have that way."""

    def __init__(self, block: Block, books: Books, context: Pass) -> None:
        (*makers, each), self.meter = block.statements, context.meter
        inner, outside = each.blocks[0], each.blocks[0].reads()
        source = block.statements[0].reads[0]
        self.at = [block.params.index(temp) for temp in (source, *outside)]
        self.lists, self.items = books[source], Codebook()
        self.items_of = context.compile(Block([source], makers, each.args))
        self.starts, self.sizes, self.contents = Growing(), Growing(), Growing()
        self.cases = RowNumbers([self.items, *(books[temp] for temp in outside)])
        made = dict(zip(each.targets, inner.results[1:], strict=True))
        targets = [temp for temp in each.targets if temp in block.results]
        results = [inner.results[0], *(made[temp] for temp in targets)]
        self.work = context.compile(Block([*inner.params, *outside], inner.statements, results))
        self.cost, self.is_kept = 4 + inner.cost, Growing(bool)
        self.targets = [(books[temp], list[object]()) for temp in targets]

    def __call__(self, columns: Sequence[Array]) -> list[Array] | None:
        lists, *others = (columns[at] for at in self.at)
        self._take_apart(
            [self.items_of(one or ())[0] for one in self.lists.values[self.sizes.size :]]
        )
        sizes = self.sizes.room.take(lists)
        # Where items are seldom met twice, this would only keep more.
        if sizes.sum(dtype=np.int64) < _LONG_LIST * max(len(lists), self.cases.size):
            return None
        found = [
            self._sifted(lists[part], sizes[part], [other[part] for other in others])
            for part, _ in parts(firsts(sizes))
        ]
        return list(map(np.concatenate, zip(*found, strict=True)))

    def _take_apart(self, lists: list[tuple[object, ...]]) -> None:
        sizes = np.fromiter(map(len, lists), np.intp)
        self.meter.keep(8 * (count := int(sizes.sum())), count // 2)
        self.starts.extend(self.contents.size + sizes.cumsum() - sizes)
        self.sizes.extend(sizes)
        self.contents.extend(self.items.encode(chain.from_iterable(lists)))

    def _sifted(self, lists: Array, sizes: Array, others: list[Array]) -> list[Array]:
        items = self.contents.room.take(spans(self.starts.room.take(lists), sizes))
        before, repeated = self.cases.size, (other.repeat(sizes) for other in others)
        numbers, new = self.cases.number([items, *repeated], len(items))
        self.meter.keep(100 * len(new), len(items) // 8)
        if len(new):
            rows = self.meter.paced(self.cases.rows(before), self.cost)
            is_kept, *made = zip(*(self.work(*row) for row in rows), strict=True)
            self.is_kept.extend(is_kept)
            for (_, values), more in zip(self.targets, made, strict=True):
                values += more
        kept = self.is_kept.room.take(numbers).nonzero()[0]
        cuts = kept.searchsorted(np.append(0, sizes.cumsum()))
        filled = np.diff(cuts).nonzero()[0]
        runs, found = list(map(slice, cuts[filled].tolist(), cuts[filled + 1].tolist())), []
        for book, values in self.targets:
            results = tuple(map(values.__getitem__, numbers.take(kept).tolist()))
            found.append(np.full(len(lists), book.encode([()])[0] if len(runs) < len(lists) else 0))
            found[-1][filled] = book.encode(map(results.__getitem__, runs))
        return found
