"""Terms that are lists, and those that read one.

A die is placed by putting `ahead(True, face, dice)` for `dice`. Each method takes in what stands
ahead in its list, as far as the dice to come allow, so `total(ahead(True, 6, dice))` is made as
`6 + total(dice)`. What it cannot take in yet stays in the term, which is never wrong, only slower.

A function of an item is a `table`, with a row for each item that may still come: whether it is
kept, and what it becomes. Those are terms too, so a row may depend on the very dice it reads.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import product
from typing import Any

from houserule.runtime.meter import Meter
from houserule.runtime.primitives import PRIMITIVES, run_from, set_of

from .terms import MOST_OPTIONS, TIED, Span, Term, Terms, Unsuited, is_a

Entry = tuple[Any, Any]  # whether an item is there, and the item
_DROPPED = (False, None)
# Each of these holds some of the items of its first argument.
SUBLISTS = ("part", "last", "but_last", "distinct", "without", "backward")
LISTS = {"dice", "ahead", "each", "union", "joined", "ranked", "zipped", "sets", "runs", *SUBLISTS}
LISTS |= {"running", "choices", "chosen"}


def _by_hash(row: tuple[Any, Entry]) -> int:
    return hash(row[0])


def _line(points: dict[Any, Any]) -> tuple[int, int] | None:
    """The constant and the factor that give each value from its key, if they are whole."""
    if {*map(type, points), *map(type, points.values())} != {int}:
        return None
    (x, y), (other_x, other_y), *others = points.items()
    factor = (other_y - y) // (other_x - x)
    is_line = all(v - y == factor * (k - x) for k, v in ((other_x, other_y), *others))
    return (y - factor * x, factor) if is_line else None


class ListTerms(Terms):
    remembered = (*Terms.remembered, "members", "items", "lengths", "rows", "narrowed", "pairings")
    remembered += ("item", "looked_up", "part", "total", "best", "size", "groups", "zipped")
    remembered += ("each", "span_of_members", "values_of", "known", "keeps_all", "cells")
    remembered += ("_options_of",)

    def __init__(self, meter: Meter) -> None:
        super().__init__(meter)
        # For a list, the faces whose sets can change names.
        self.alike: dict[Term, list[list[Any]]] = {}
        self.has_groups = False  # sets or runs

    def dice(self, source: int, faces: frozenset[Any], fewest: int, most: int) -> Any:
        """The dice of a group that are still to be placed, in no order."""
        if not (faces and most):
            return ()
        term = self.node("dice", source, faces, fewest, most)
        term.sources = 2 << source
        return term

    # What is known of a list

    def split(self, items: Any) -> tuple[list[Entry], Any]:
        """What stands ahead in the list, and the rest of it."""
        entries = []
        while type(items) is Term and items.op == "ahead":
            entries.append(items.args[:2])
            items = items.args[2]
        if type(items) is Term and items.op != "record":
            return entries, items
        plain = items.args if type(items) is Term else items or ()
        return entries + [(True, item) for item in plain], ()

    def known(self, items: Any) -> tuple[list[Any], Any]:
        """The items that are known, wherever they stand, and the list of the others."""
        entries, rest = self.split(items)
        if not entries:
            return [], rest
        plain, waiting = [], []
        for there, item in entries:
            if there is True and type(item) is not Term:
                plain.append(item)
            else:
                waiting.append((there, item))
        return plain, self.chained(waiting, rest)

    def members(self, items: Any) -> frozenset[Any]:
        """The terms that its items may be."""
        if type(items) is not Term or items.op in ("ahead", "record"):
            entries, rest = self.split(items)
            ahead = frozenset([item for _, item in entries])
            return ahead | self.members(rest) if type(rest) is Term else ahead
        op, args = items.op, items.args
        if op == "dice":
            return args[1]  # type: ignore[no-any-return]
        if op == "each":
            return self.cells(args[1])
        if op in ("union", "joined"):
            return self.members(args[0]) | self.members(args[1])
        if op == "ranked":
            members = self.members(args[0])
            return members if members.issuperset(args[1]) else members.union(args[1])
        if op == "zipped":
            return self.pairings(self.items(args[0]), self.items(args[1]))
        if op in ("sets", "runs"):
            faces = self.items(args[0]).union(args[1] if op == "runs" else dict(args[1]))
            held = len(args[1]) if op == "runs" else max([0, *dict(args[1]).values()])
            return self.groups(op, faces, min(args[2], held + self.lengths(args[0])[1]))
        if op == "running":
            low, high = self.span_of_any((0, *self.items(args[0]))) or (0, 0)
            most = self.lengths(args[0])[1]
            if (high - low) * most > MOST_OPTIONS:
                raise Unsuited
            return frozenset(range(args[1] + low * most, args[1] + high * most + 1))
        if op not in SUBLISTS:
            raise Unsuited
        return self.members(args[0]) - args[1] if op == "distinct" else self.members(args[0])

    def items(self, items: Any) -> frozenset[Any]:
        """The values that its items may have."""
        return self.values_of(self.members(items))

    def values_of(self, members: frozenset[Any]) -> frozenset[Any]:
        found = self._options_of(members)
        if found is None or len(found) > MOST_OPTIONS:
            raise Unsuited
        return found - {None} if None in found else found

    def _options_of(self, members: frozenset[Any]) -> frozenset[Any] | None:
        return self.any_of(members) if Term in map(type, members) else members

    def reach(self, items: Any) -> Span:
        """The least and the most that its items may be."""
        return self.span_of_members(self.members(items))

    def span_of_members(self, members: frozenset[Any]) -> Span:
        return self.span_of_any(members)

    def pairings(self, left: frozenset[Any], right: frozenset[Any]) -> frozenset[Any]:
        if len(left) * len(right) > MOST_OPTIONS:
            raise Unsuited
        return self.paid_for(frozenset(product(left, right)), 110)

    def groups(self, op: str, faces: frozenset[Any], most: int) -> frozenset[Any]:
        """Every set or run that so many dice with these faces can make."""
        if len(faces) * min(most, most if op == "sets" else len(faces)) > MOST_OPTIONS:
            raise Unsuited
        if op == "sets":
            sets = frozenset(set_of(face, size + 1) for face in faces for size in range(most))
            return self.paid_for(sets, 150)
        return frozenset(
            run_from(low, size + 1)
            for _, high, first, _ in PRIMITIVES["runs"].function(self.meter, faces)
            for low in range(first, high + 1)
            for size in range(min(most, high - low + 1))
        )

    def lengths(self, items: Any) -> tuple[int, int]:
        """The fewest and the most items that it may have."""
        entries, rest = self.split(items)
        if entries or type(rest) is not Term:
            low, high = self.lengths(rest) if type(rest) is Term else (0, 0)
            return low + sum(there is True for there, _ in entries), high + len(entries)
        op, (first, *args) = rest.op, rest.args
        if op == "dice":
            return args[1], args[2]
        if op not in LISTS:
            raise Unsuited
        low, high = self.lengths(first)
        if op == "each":
            return low if low and self.keeps_all(args[0], self.items(first)) else 0, high
        if op in ("union", "joined", "ranked", "zipped"):
            fewest, most = self.lengths(args[0])
            both = min if op == "zipped" else operator.add
            return both(low, fewest), both(high, most)
        if op in ("part", "last", "but_last"):
            start, stop = args if op == "part" else (0, *args) if op == "last" else (*args, None)
            return len(range(low)[start:stop]), len(range(high)[start:stop])
        if op == "without":
            return max(0, low - self.lengths(args[0])[1] - len(args[1])), high
        if op == "distinct":
            return 0 if args[0] else min(low, 1), min(high, len(self.items(rest)))
        if op in ("sets", "runs"):
            return min(1, low + len(args[0])), min(high, len(self.items(first))) + len(args[0])
        return low, high

    def options(self, term: Any) -> Collection[Any] | None:
        if is_a(term, "item"):
            return self._options_of(self.members(term.args[0]))
        if is_a(term, "best"):
            found = self._options_of(self.members(term.args[1]))
            return found if found is None or self.lengths(term.args[1])[0] else found | {None}
        if is_a(term, "size"):
            low, high = self.lengths(term.args[0])
            return range(low, high + 1)
        if is_a(term, "misses"):
            return range(self.lengths(term.args[0])[1] + 1)
        if is_a(term, "looked_up"):
            return self.any_of(self._column(*term.args))
        return super().options(term)

    def span(self, term: Any) -> Span:
        if is_a(term, "best") or is_a(term, "item"):
            return self.reach(term.args[term.op == "best"])
        if is_a(term, "size"):
            return self.lengths(term.args[0])
        if not is_a(term, "total"):
            return super().span(term)
        span, lengths = self.reach(term.args[0]), self.lengths(term.args[0])
        return span and (min(span[0] * n for n in lengths), max(span[1] * n for n in lengths))

    def is_whole(self, term: Any) -> bool:
        if is_a(term, "total"):
            return all(map(self.is_whole, self.members(term.args[0])))
        return is_a(term, "size") or super().is_whole(term)

    # Tables

    def table(self, keys: tuple[Any, ...], *cells: Any) -> Term:
        return self.tabled(zip(keys, zip(cells[::2], cells[1::2], strict=True), strict=True))

    def tabled(self, rows: Iterable[tuple[Any, Entry]]) -> Term:
        kept = [(key, row) for key, row in rows if row[0]]
        cells = [cell for _, row in kept for cell in row]
        return self.node("table", tuple([key for key, _ in kept]), *cells)

    def rows(self, table: Term) -> dict[Any, Entry]:
        keys, *cells = table.args
        rows = zip(keys, zip(cells[::2], cells[1::2], strict=True), strict=True)
        return self.paid_for(dict(rows), 150)

    def keeps_all(self, table: Term, keys: frozenset[Any]) -> bool:
        rows = self.rows(table)
        return all(rows.get(key, _DROPPED)[0] is True for key in keys)

    def cells(self, table: Term) -> frozenset[Any]:
        return frozenset(table.args[2::2])

    def narrowed(self, table: Term, keys: frozenset[Any]) -> Term:
        rows = self.rows(table)
        if keys.issuperset(rows):
            return table
        return self.tabled([(key, row) for key, row in rows.items() if key in keys])

    def _column(self, item: Any, table: Term, column: int) -> list[Any]:
        rows, options = self.rows(table), self.options(item)
        if options is None:
            raise Unsuited
        if column:
            return [rows[key][1] for key in options if key in rows]
        return [rows.get(key, _DROPPED)[0] for key in options]

    def looked_up(self, item: Any, table: Term, column: int) -> Any:
        if type(item) is not Term:
            return self.rows(table).get(item, _DROPPED)[column]
        if len(cells := set(self._column(item, table, column))) < 2:
            return next(iter(cells), None)
        if table.sources or item.sources & TIED:
            return self.node("looked_up", item, table, column)
        rows, keys = self.rows(table), self.options(item) or ()
        waiting = [at for at, one in enumerate(item.args) if type(one) is Term]
        if item.op == "record" and len(waiting) == 1:
            item, rows = item.args[waiting[0]], {k[waiting[0]]: rows[k] for k in keys if k in rows}
        else:
            rows = {key: rows[key] for key in keys if key in rows}
        if column and (line := _line({key: row[1] for key, row in rows.items()})):
            return self.linear(line[0], line[1:], item)
        return self.node("looked_up", item, self.tabled(sorted(rows.items(), key=_by_hash)), column)

    # Lists

    def ahead(self, there: Any, item: Any, rest: Any) -> Any:
        if not there:
            return rest
        if type(there) is not Term and type(item) is not Term and type(rest) is not Term:
            return (item, *rest)
        return self.node("ahead", there if type(there) is Term else True, item, rest)

    def chained(self, entries: Sequence[Entry], rest: Any) -> Any:
        for there, item in reversed(entries):
            rest = self.ahead(there, item, rest)
        return rest

    def before(self, plain: Sequence[Any], rest: Any) -> Any:
        if type(rest) is not Term:
            return (*plain, *rest)
        for item in reversed(plain):
            rest = self.node("ahead", True, item, rest)
        return rest

    def each(self, items: Any, table: Term) -> Any:
        entries, rest = self.split(items)
        if rest:
            is_steady = self.has_groups and not table.sources and self._holds_back(rest)
            own = table if is_steady else self.narrowed(table, self.items(rest))
            rest = self.node("each", rest, own) if own.args[0] else ()
        for there, item in reversed(entries):
            if type(item) is Term:
                is_kept, item = self.looked_up(item, table, 0), self.looked_up(item, table, 1)
            else:
                is_kept, item = self.rows(table).get(item, _DROPPED)
            rest = self.ahead(self.choice(there, False, is_kept), item, rest)
        return rest

    def _holds_back(self, items: Any) -> bool:
        """Whether it sorts sets or runs. Each state then has its own items, and shares no table."""
        is_sorted = False
        while type(items) is Term and items.op in ("ranked", "each", *SUBLISTS):
            items, is_sorted = items.args[0], is_sorted or items.op == "ranked"
        return is_sorted and type(items) is Term and items.op in ("sets", "runs")

    def union(self, left: Any, right: Any) -> Any:
        """The items of both, in no order."""
        (ours, left), (theirs, right) = self.split(left), self.split(right)
        rest = self.node("union", left, right) if left and right else left or right
        return self.chained(ours + theirs, rest)

    def joined(self, left: Any, right: Any) -> Any:
        entries, left = self.split(left)
        rest = self.node("joined", left, right) if left and right else left or right or ()
        return self.chained(entries, rest)

    def backward(self, items: Any) -> Any:
        if is_a(items, "backward"):
            return items.args[0]
        entries, rest = self.split(items)
        return self.node("backward", items) if rest else self.chained(entries[::-1], ())

    def ranked(self, items: Any, held: tuple[Any, ...], is_falling: bool) -> Any:
        """Sorted, with `held`: items that wait until none to come can stand before them."""
        plain, rest = self.known(items)
        order = sorted([*held, *plain], reverse=is_falling)
        if not rest:
            return tuple(order)
        span, free = self.reach(rest) if order else None, 0
        if span:
            free = sum(one >= span[1] if is_falling else one <= span[0] for one in order)
        return self.before(order[:free], self.node("ranked", rest, tuple(order[free:]), is_falling))

    def _first_few(self, items: Any, count: int | None) -> Any:
        if is_a(items, "ranked") and count is not None and len(items.args[1]) > count:
            return self.node("ranked", items.args[0], items.args[1][:count], items.args[2])
        return items

    def part(self, items: Any, start: int, stop: int | None) -> Any:
        if type(items) is not Term or (stop is not None and stop <= start):
            return () if type(items) is Term else (items or ())[start:stop]
        if not start and stop is None:
            return items
        if items.op == "part":
            inner, first, end = items.args
            ends = [one for one in (end, stop and first + stop) if one is not None]
            return self.part(inner, first + start, min(ends, default=None))
        if items.op == "ahead" and items.args[0] is True:
            rest = self.part(items.args[2], max(0, start - 1), stop and stop - 1)
            return self.ahead(not start, items.args[1], rest)
        return self.node("part", self._first_few(items, stop), start, stop)

    def _spare(self, items: Any, count: int) -> tuple[list[Entry], Any]:
        """The first entries, after which at least so many items surely come, and the rest."""
        entries, rest = self.split(items)
        sure = [at for at, (there, _) in enumerate(entries) if there is True]
        cut = sure[-count] if len(sure) >= count else 0
        return entries[:cut], self.chained(entries[cut:], rest)

    def last(self, items: Any, count: int) -> Any:
        rest = self._spare(items, count)[1]
        return self.node("last", rest, count) if type(rest) is Term else rest

    def but_last(self, items: Any, count: int) -> Any:
        spare, rest = self._spare(items, count)
        return self.chained(spare, self.node("but_last", rest, count) if type(rest) is Term else ())

    def zipped(self, left: Any, right: Any, is_even: bool) -> Any:
        """Pairs. An item does not wait for its partner: that is a term, which is often enough."""
        if not left or not right:
            return ()
        for ours, theirs in (left, right), (right, left):
            if type(ours) is not Term or (ours.op == "ahead" and ours.args[0] is True):
                pair = self.record(self.item(left, 0), self.item(right, 0))
                there = is_even or self.compared(operator.gt, self.size(theirs), 0)
                rests = self.part(left, 1, None), self.part(right, 1, None)
                return self.ahead(there, pair, self.zipped(*rests, is_even))
        return self.node("zipped", left, right, is_even)

    def distinct(self, items: Any, seen: frozenset[Any]) -> Any:
        entries, rest = self.split(items)
        new: list[Any] = []
        while entries and entries[0][0] is True and type(item := entries[0][1]) is not Term:
            del entries[0]
            new += [item] * (item not in seen)
            seen |= {item}
        rest = self.chained(entries, rest)
        coming = self.items(rest)
        return self.before(
            new, () if coming <= seen else self.node("distinct", rest, seen & coming)
        )

    def without(self, items: Any, removed: Any, owed: tuple[Any, ...]) -> Any:
        """`owed` is what has been removed from items that are still to come."""
        plain, removed = self.known(removed)
        debts, threats = Counter([*owed, *plain]), self.items(removed)
        (entries, rest), free = self.split(items), []
        while entries and entries[0][0] is True and type(item := entries[0][1]) is not Term:
            if debts[item]:
                debts[item] -= 1
            elif item in threats:
                break
            else:
                free.append(item)
            del entries[0]
        rest = self.chained(entries, rest)
        owed = tuple(sorted(filter(self.items(rest).__contains__, debts.elements())))
        is_done = not rest or not (owed or removed)
        return self.before(free, rest if is_done else self.node("without", rest, removed, owed))

    def running(self, items: Any, total: int) -> Any:
        entries, rest = self.split(items)
        totals = [total]
        while entries and entries[0][0] is True and type(entries[0][1]) is not Term:
            totals.append(totals[-1] + (entries.pop(0)[1] or 0))
        rest = self.chained(entries, rest)
        return self.before(totals[1:], rest and self.node("running", rest, totals[-1]))

    def sets(self, faces: Any, held: tuple[tuple[Any, int], ...], most: int) -> Any:
        """In no order. `held` counts the faces that may come again."""
        plain, rest = self.known(faces)
        counts, coming = dict(held), self.items(rest)
        for face in plain:
            counts[face] = counts.get(face, 0) + 1
        done = [set_of(face, counts.pop(face)) for face in counts.keys() - coming]
        for names in self.alike.get(rest, ()):
            sizes = sorted([counts.pop(name) for name in names if name in counts])
            counts.update(zip(names, sizes, strict=False))
        held = tuple(sorted(counts.items()))
        return self.before(done, rest and self.node("sets", rest, held, most))

    def runs(self, faces: Any, held: frozenset[int], most: int) -> Any:
        """In no order. `held` is the faces of the runs that may grow."""
        plain, rest = self.known(faces)
        held, coming, done = held.union(plain), self.items(rest), []
        for run in PRIMITIVES["runs"].function(self.meter, held):
            if coming.isdisjoint(range(run[2] - 1, run[1] + 2)):
                done.append(run)
                held = held.difference(range(run[2], run[1] + 1))
        return self.before(done, rest and self.node("runs", rest, held, most))

    # Single values from lists

    def item(self, items: Any, at: int) -> Any:
        if type(items) is not Term or items.op == "record":
            plain = items.args if type(items) is Term else items or ()
            return plain[at] if at < len(plain) else None
        if items.op == "part":
            return self.item(items.args[0], at + items.args[1])
        if items.op != "ahead":
            return self.settled(self.node("item", self._first_few(items, at + 1), at))
        there, first, rest = items.args
        found = self.item(rest, at - 1) if at else first
        return found if there is True else self.choice(there, self.item(rest, at), found)

    def total(self, items: Any) -> Any:
        entries, rest = self.split(items)
        if not entries:
            return self.node("total", rest) if rest and self.reach(rest) != (0, 0) else 0
        parts = [self.choice(there, 0, item) for there, item in entries]
        if Term not in map(type, parts):
            return self.plus(sum(filter(None, parts)), self.total(rest))
        return self.sum_of([self.total(rest), *parts])

    def size(self, items: Any) -> Any:
        entries, rest = self.split(items)
        low, high = self.lengths(rest)
        waiting = low if low == high else self.node("size", rest)
        return self.sum_of([waiting, *(there for there, _ in entries)])

    def misses(self, flags: Any) -> Any:
        """How many are false before the first that is true."""
        entries, rest = self.split(flags)
        found = self.node("misses", rest) if rest else 0
        for there, flag in reversed(entries):
            found = self.choice(there, found, self.choice(flag, self.plus(1, found), 0))
        return found

    def best(self, pick: Callable[..., Any], items: Any) -> Any:
        entries, rest = self.split(items)
        rivals = [self.choice(there, None, item) for there, item in entries]
        return self.extreme(pick, *rivals, self.node("best", pick, rest) if rest else None)
