"""Terms for a list that is sorted by keys, as `by=` asks. Items that tie keep their order."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .list_order import is_list
from .list_terms import SUBLISTS, Entry
from .primitives import Primitives
from .terms import SUMS, Term, Unplaced, Unsuited, is_a
from .translation import by_first


class Arranger(Primitives):
    def _on_arrange(self, items: Any, keys: Any, is_falling: bool) -> Any:
        """Of a sorted list, this is a sort by each item's place among all that it might hold."""
        if type(items) is tuple or is_a(items, "ahead") or is_a(items, "record"):
            return self._arranged_by_place(items, keys, is_falling)
        rows = self.side_by_side(keys, items)
        if not self.is_ordered(rows):
            tied = by_first(self.items(self.ordered_items(rows)))
            ranked = self.ranked(self.bag(self._on_faces(rows)), (), is_falling)
            return self.mapped_by_value(ranked, lambda key: (True, self.either(tied[key])))
        is_backward = is_a(rows, "backward")
        rows = rows.args[0] if is_backward else rows
        ranked = rows.args[0] if is_a(rows, "each") else None
        while type(ranked) is Term and ranked.op in SUBLISTS and ranked.op != "backward":
            ranked = ranked.args[0]
        if type(ranked) is not Term or ranked.op != "ranked":
            return self.applied(
                self.function("arrange"), *map(self.listed, (items, keys)), is_falling
            )
        base, table = rows.args[0], self.rows(rows.args[1])
        order = sorted(table, reverse=ranked.args[2] != is_backward)
        if rows.args[1].sources:
            places = {item: at for at, item in enumerate(order)}

            def row(item: Any) -> Entry:
                there, both = table.get(item, (False, ()))
                return there, (self.item(both, 0), places.get(item, 0), self.item(both, 1))

            return self._by_keys(self.bag(base), row, is_falling)
        order.sort(key=lambda item: table[item][1][0], reverse=is_falling)
        places = {item: -at for at, item in enumerate(order)}
        numbered = self.mapped_by_value(
            self.bag(base), lambda item: (item in places, places.get(item))
        )
        ranked = self.ranked(numbered, (), True)
        return self.mapped_by_value(ranked, lambda place: (True, table[order[-place]][1][1]))

    def _arranged_by_place(self, items: Any, keys: Any, is_falling: bool) -> Any:
        (entries, rest), keyed = self.split(items), self.split(keys)[0]
        if rest or len(entries) != len(keyed):
            raise Unplaced(items.sources) if is_list(items) else Unsuited
        pairs = zip(entries, keyed, strict=True)
        if all(self._is_minus(key, item) for (_, item), (_, key) in pairs):
            found = self.operation("sort", items)  # items that tie are equal
            return self.backward(found) if is_falling else found
        return self._by_keys(
            tuple(range(len(entries))),
            lambda place: (entries[place][0], (keyed[place][1], place, entries[place][1])),
            is_falling,
        )

    def _is_minus(self, key: Any, item: Any) -> bool:
        is_number = type(item) is int or (type(item) is Term and item.op in SUMS)
        return is_number and key == self.linear(0, (-1,), item)

    def _by_keys(self, items: Any, row: Callable[[Any], Entry], is_falling: bool) -> Any:
        """`row` gives a key, which may wait on dice, a place that breaks ties, and the item."""

        def keyed(one: Any) -> Entry:
            there, (key, place, item) = row(one)
            if there and not (self.is_there(key) and self.is_there(item)):
                raise Unsuited  # a row with a gap cannot be compared
            return there, self.record(key, -place if is_falling else place, item)

        ranked = self.ranked(self.mapped_by_value(items, keyed), (), is_falling)
        return self.mapped(ranked, lambda one: (True, self.operation("item", one, 2)))
