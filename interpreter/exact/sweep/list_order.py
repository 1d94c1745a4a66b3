"""Keep track of which lists have an order, and go through them.

Sorting is done in the direction of the sweep, and a list that is wanted the other way round is
`backward` of that. Whatever ignores order is given its list as a *bag*, with the sorting left out.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from houserule.dsl.core.dice import face_of

from .list_terms import LISTS, SUBLISTS, Entry, ListTerms
from .terms import Term, Unordered, Unsuited, attempt, is_a


def is_list(term: Any) -> bool:
    return type(term) is Term and term.op in LISTS


class ListOrder(ListTerms):
    remembered = (*ListTerms.remembered, "bag", "is_ordered")
    is_in_order = False  # whether dice come in the order in which they were rolled or drawn

    def bag(self, items: Any) -> Any:
        if not is_list(items):
            return items
        op, (first, *args) = items.op, items.args
        if op in ("ranked", "joined"):
            return self.union(self.bag(first), self.bag(args[0]))
        if op in ("each", "distinct", "without"):
            inner = self.bag(first)
            if op == "each" and self._is_plainly_mapped(inner):
                rows = self.rows(args[0])  # One table shows which faces are read alike.
                return self.mapped(inner, lambda item: rows.get(item, (False, None)))
            return getattr(self, op)(inner, *args)
        if op == "ahead":
            return self.ahead(first, args[0], self.bag(args[1]))
        return self.bag(first) if op == "backward" else items

    def _is_plainly_mapped(self, items: Any) -> bool:
        if is_a(items, "union"):
            return all(map(self._is_plainly_mapped, items.args))
        return is_a(items, "each") and not items.args[1].sources

    def is_ordered(self, term: Any) -> bool:
        if type(term) is not Term or term.op == "ranked":
            return True
        if term.op in ("dice", "union", "sets", "runs", "choices", "chosen"):
            return self.is_in_order and term.op == "dice"
        if term.op in ("each", "running", *SUBLISTS):
            return self.is_ordered(term.args[0]) and (
                term.op != "each" or self.is_ordered(term.args[1])
            )
        holds = ("ahead", "joined", "zipped", "choice", "record", "table")
        return term.op not in holds or all(map(self.is_ordered, term.args))

    def ordered(self, items: Any) -> Any:
        if not self.is_ordered(items):
            raise Unordered
        return items

    def listed(self, term: Any) -> Any:
        """A value that is needed whole. For all of a pool's dice, listing its rolls is quicker."""
        if self._holds_all_dice(self.bag(self.ordered(term))):
            raise Unsuited
        return self.sorted_last(term)

    def _holds_all_dice(self, items: Any) -> bool:
        if is_a(items, "each") and len(set(self.lengths(items))) == 1:
            return self._holds_all_dice(items.args[0])
        if is_a(items, "union"):
            return any(map(self._holds_all_dice, items.args))
        return is_a(items, "dice")

    def _is_sorted(self, items: Any) -> bool:
        if is_a(items, "each") and is_a(items.args[0], "ranked") and not items.args[1].sources:
            values = [row[1] for _, row in sorted(self.rows(items.args[1]).items())]
            return all(attempt(operator.le, *pair) for pair in pairwise(values))
        return is_a(items, "ranked")

    def sorted_last(self, items: Any) -> Any:
        """Filter, and map if that keeps the order, before sorting. Then less waits to be sorted."""
        if is_a(items, "backward"):
            return self.backward(self.sorted_last(items.args[0]))
        if not (is_a(items, "each") and is_a(items.args[0], "ranked")) or items.args[1].sources:
            return items
        (ranked, table), rows = items.args, self.rows(items.args[1])
        if self._is_sorted(items):
            return self.ranked(self.bag(items), (), ranked.args[2])
        if self.keeps_all(table, self.items(ranked)):
            return items
        kept = self.mapped_by_value(self.bag(ranked), lambda item: (item in rows, item))
        return self.each(self.ranked(kept, (), ranked.args[2]), table)

    def _either_way(self, items: Any, make: Callable[[Any], Any]) -> Any:
        """For what only cares which of several equal items comes first."""
        if is_a(items, "backward") and self._is_sorted(items.args[0]):
            return self.backward(make(items.args[0]))
        return make(items)

    def ordered_items(self, items: Any) -> Any:
        for member in self.members(items):
            self.ordered(member)
        return items

    def _is_by_face(self, items: Any) -> bool:
        """Whether dice that show the same face stand together."""
        if is_a(items, "each"):
            for key, (_, item) in self.rows(items.args[1]).items():
                if set(map(face_of, self.options(item) or [None])) != {face_of(key)}:
                    return False
        elif type(items) is not Term or items.op not in SUBLISTS:
            return is_a(items, "ranked")
        return self._is_by_face(items.args[0])

    # Going through a list

    def mapped(self, items: Any, make: Callable[[Any], Entry]) -> Any:
        if is_a(items, "backward"):
            return self.backward(self.mapped(items.args[0], make))
        if is_a(items, "union") or is_a(items, "joined"):
            return getattr(self, items.op)(*(self.mapped(one, make) for one in items.args))
        if type(items) is Term and items.op in ("item", "applied", "looked_up"):
            items = self.by_cases(items, lambda plain: plain or ())  # such as one roll of many
        if is_a(items, "choice"):
            return self._in_each_arm(items, [items], lambda arm: self.mapped(arm, make))

        def through(there: Any, item: Any) -> Entry:
            is_kept, value = make(item)
            return self.choice(there, False, is_kept if value is not None else False), value

        entries, rest = self.split(items)
        if is_a(rest, "each"):
            rows = self.rows(rest.args[1]).items()
            rest = self.each(rest.args[0], self.tabled([(k, through(*row)) for k, row in rows]))
        elif rest:
            rest = self.each(rest, self.tabled([(k, through(True, k)) for k in self.items(rest)]))
        return self.chained([through(*entry) for entry in entries], rest)

    def mapped_by_value(self, items: Any, make: Callable[[Any], Entry]) -> Any:
        """For a `make` that must know its item, where the items may still be terms."""
        if Term not in map(type, self.members(items)):
            return self.mapped(items, make)
        return self.each(items, self.tabled([(key, make(key)) for key in self.items(items)]))

    def side_by_side(self, *lists: Any) -> Any:
        """The rows of lists that were made in step with one another."""
        if all(is_a(one, "backward") for one in lists):
            return self.backward(self.side_by_side(*(one.args[0] for one in lists)))
        if Term not in map(type, lists):
            return tuple(zip(*(one or () for one in lists), strict=False))
        if len(ops := {getattr(one, "op", None) for one in lists}) == 1:
            if (op := ops.pop()) in ("union", "joined"):
                halves = zip(*(one.args for one in lists), strict=True)
                return getattr(self, op)(*(self.side_by_side(*half) for half in halves))
        base = next((one.args[0] for one in lists if is_a(one, "each")), lists[0])
        base = next((one for one in lists if not is_a(one, "each")), base)
        if not all(one is base or (is_a(one, "each") and one.args[0] is base) for one in lists):
            raise Unsuited

        def row(item: Any) -> Entry:
            found = [
                (True, item) if one is base else self.rows(one.args[1]).get(item, (False, None))
                for one in lists
            ]
            return found[0][0], self.record(*(value for _, value in found))

        return self.each(base, self.tabled([(item, row(item)) for item in self.items(base)]))

    def _in_each_arm(self, chosen: Term, args: Sequence[Any], make: Callable[..., Any]) -> Any:
        at, *arms = chosen.args

        def in_arm(number: int) -> list[Any]:
            return [
                a.args[1 + number] if is_a(a, "choice") and a.args[0] is at else a for a in args
            ]

        return self.choice(at, *(make(*in_arm(number)) for number in range(len(arms))))
