"""Terms for what is read from each way to choose some items, as `choices` lists them.

`chosen(items, count, table)` holds a row of the table for each choice, in no order. A die that is
placed is in a choice or is not, so that list falls into two: the choices from the other dice, and
those of one item fewer with the table's rows for that face. Rolls that leave equal tables merge.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import combinations_with_replacement, product
from math import comb
from typing import Any

from houserule.runtime.primitives import PRIMITIVES

from .arranging import Arranger
from .list_terms import Entry
from .terms import MOST_OPTIONS, Term, Unsuited, is_a


class Chooser(Arranger):
    remembered = (*Arranger.remembered, "_with_face", "_among", "_pieces")

    def _on_choices(self, items: Any, count: Any) -> Any:
        if type(count) is not int:
            return self.by_cases(count, lambda plain: self.operation("choices", items, plain))
        if count < 1:
            return PRIMITIVES["choices"].function(self.meter, (), count)
        items = self.sorted_last(items)
        inner = items.args[0] if is_a(items, "backward") else items
        is_falling = inner.args[2] == (inner is items) if is_a(inner, "ranked") else None
        if self.is_in_order or Term in map(type, self.members(items)):
            raise Unsuited
        return self.node("choices", self.bag(items), count, is_falling)

    def choices(self, *_: Any) -> Any:
        """Dice are placed only in the lists that `bag` makes of these."""
        raise Unsuited

    def members(self, items: Any) -> frozenset[Any]:
        if is_a(items, "chosen"):
            return self.cells(items.args[2])
        if not is_a(items, "choices"):
            return super().members(items)
        inner, count, is_falling = items.args
        faces = sorted(self.items(inner), reverse=bool(is_falling))
        if is_falling is None and len(faces) ** min(count, 20) <= MOST_OPTIONS:
            return self.paid_for(frozenset(product(faces, repeat=count)), 150)
        if is_falling is None or comb(len(faces) + count - 1, count) > MOST_OPTIONS:
            raise Unsuited
        return self.paid_for(frozenset(combinations_with_replacement(faces, count)), 150)

    def lengths(self, items: Any) -> tuple[int, int]:
        if not (is_a(items, "choices") or is_a(items, "chosen")):
            return super().lengths(items)
        low, high = (comb(length, items.args[1]) for length in self.lengths(items.args[0]))
        return low * (items.op == "choices"), high

    def bag(self, items: Any) -> Any:
        if is_a(items, "choices"):
            return items if items.args[2] is None else self.bag(self.mapped(items, _kept))
        if not (is_a(items, "each") and is_a(choices := items.args[0], "choices")):
            return super().bag(items)
        rows, found = self.rows(items.args[1]), dict[Any, Entry]()
        for way in self.items(choices):
            row = rows.get(way, (False, None))
            if found.setdefault(tuple(sorted(way)), row) != row:
                raise Unsuited  # the order within a choice is read
        inner, count, _ = choices.args
        return self.chosen(inner, count, self.tabled(sorted(found.items())))

    def chosen(self, items: Any, count: int, table: Term) -> Any:
        plain, rest = self.known(items)
        pieces = [(count, table)]
        for face in plain:
            more = [(left - 1, self._with_face(own, face)) for left, own in pieces if left]
            pieces += [piece for piece in more if piece[1].args[0]]
            self.meter.spend(len(pieces))
        faces, most = self.items(rest), self.lengths(rest)[1]
        found = []
        for left, own in pieces:
            if not left:
                found.append(self.chained(list(self.rows(own).values()), ()))
            elif left <= most and (own := self._among(own, faces)).args[0]:
                found.append(self.node("chosen", rest, left, own))
        return reduce(self.union, found, ())

    def _with_face(self, table: Term, face: Any) -> Term:
        rows = [(way, row) for way, row in self.rows(table).items() if face in way]
        return self.tabled((way[: (at := way.index(face))] + way[at + 1 :], r) for way, r in rows)

    def _among(self, table: Term, faces: frozenset[Any]) -> Term:
        return self.tabled(row for row in self.rows(table).items() if faces.issuperset(row[0]))

    # Each piece is read alone, so that equal ones come together.

    def _pieces(self, items: Any) -> list[Any]:
        """The lists that are joined in one that holds choices, and otherwise none."""
        if is_a(items, "union"):
            halves = list(map(self._pieces, items.args))
            both = zip(halves, items.args, strict=True)
            return [one for pieces, half in both for one in pieces or [half]] * any(halves)
        return [items] * is_a(items, "chosen")

    def total(self, items: Any) -> Any:
        if is_a(items, "union") and (pieces := self._pieces(items)):
            return self.sum_of(list(map(self.total, pieces)))
        return super().total(items)

    def size(self, items: Any) -> Any:
        if is_a(items, "union") and (pieces := self._pieces(items)):
            return self.sum_of(list(map(self.size, pieces)))
        return super().size(items)

    def best(self, pick: Callable[..., Any], items: Any) -> Any:
        entries, rest = self.split(items)
        if is_a(rest, "union") and (pieces := self._pieces(rest)):
            pieces = [self.chained(entries, ()), *pieces]
            return self.extreme(pick, *(self.best(pick, one) for one in pieces))
        return super().best(pick, items)


def _kept(item: Any) -> Entry:
    return True, item
