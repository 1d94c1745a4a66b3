"""The terms for primitives on numbers and lists. Any other waits until its arguments are known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from houserule.dsl.core.dice import face_of, window

from .list_order import is_list
from .list_terms import Entry
from .terms import Term, Unplaced, Unsuited, is_a
from .translation import Translator, by_first

_MOST_WRITTEN_OUT = 20
_MOST_LISTS_COMPARED = 4


class Primitives(Translator):
    def _on_tuple(self, *fields: Any) -> Any:
        return self.record(*fields)

    def _on_pick(self, at: Any, *arms: Any) -> Any:
        return self.choice(at, *arms)

    def _on_missing(self, term: Any) -> Any:
        return False if is_list(term) else self.missing(term)

    def _on_fold(self, term: Any) -> Any:
        """Only text is changed by it."""
        fold, options = self.function("fold"), self.options(term := self.listed(term))
        return term if options and all(fold(v) == v for v in options) else self.applied(fold, term)

    def _on_not(self, term: Any) -> Any:
        return self.choice(term, True, False)

    def _on_position(self, number: Any, _: Any) -> Any:
        return self.plus(-1, number)

    def _on_mul(self, left: Any, right: Any) -> Any:
        factor, term = (right, left) if type(left) is Term else (left, right)
        if type(factor) is Term or factor is None or not -1000 <= factor <= 1000:
            return self.applied(self.function("mul"), left, right)
        return self.linear(0, (factor,), term)

    def _on_abs(self, term: Any) -> Any:
        if is_a(term, "choice"):
            return self._in_each_arm(term, [term], partial(self.operation, "abs"))
        if (span := self.span(term)) and (span[0] >= 0 or span[1] <= 0):
            return self.linear(0, (1 if span[0] >= 0 else -1,), term)
        return self.applied(abs, term)

    def _on_larger(self, *rivals: Any) -> Any:
        return self._best_of(max, rivals)

    def _on_smaller(self, *rivals: Any) -> Any:
        return self._best_of(min, rivals)

    def _best_of(self, pick: Callable[..., Any], rivals: Sequence[Any]) -> Any:
        if not all(map(self._is_long, rivals)):
            return self.extreme(pick, *map(self.listed, rivals))
        test = partial(self.operation, "gt" if pick is max else "lt")
        return reduce(lambda held, rival: self.choice(test(rival, held), held, rival), rivals)

    def _on_sum(self, items: Any) -> Any:
        return self.total(self.bag(items))

    _on_exact_sum = _on_sum

    def _on_size(self, items: Any) -> Any:
        return self.size(self.bag(items))

    def _best_or(self, pick: Callable[..., Any], items: Any, default: Any) -> Any:
        if is_a(items, "record") and len(items.args) <= _MOST_LISTS_COMPARED:
            if all(map(self._is_long, items.args)):
                return self._best_of(pick, items.args)
        found = self.best(pick, self.bag(self.ordered_items(items)))
        if default is None and set(map(type, self.members(self.bag(items)))) == {bool}:
            default = pick is min if self.is_there(found) else None
        if default is None:
            return found
        if isinstance(default, int) and (span := self.span(found)):
            if pick(span[pick is min], default) == span[pick is min]:
                # With the default kept as a rival, it is settled once no die to come can beat that.
                found = self.extreme(pick, default, found)
                is_bare = is_a(found, "best") and span[pick is min] == default
                return self.node("extreme", pick, default, found) if is_bare else found
        return self.choice(self.missing(found), found, default)

    def _on_top(self, items: Any, default: Any) -> Any:
        return self._best_or(max, items, default)

    def _on_bottom(self, items: Any, default: Any) -> Any:
        return self._best_or(min, items, default)

    def _on_contains(self, items: Any, sought: Any) -> Any:
        matches = self.mapped(items, lambda item: (self.operation("eq", item, sought), True))
        return self.compared(operator.gt, self.operation("size", matches), 0)

    def _on_find(self, items: Any, sought: Any) -> Any:
        flags = self.mapped(
            self.ordered(items), lambda one: (True, self.operation("eq", one, sought))
        )
        place = self.plus(1, self.misses(flags))
        return self.choice(self._on_contains(items, sought), 0, place)

    def _on_running(self, items: Any) -> Any:
        if not all(map(self.is_whole, self.members(items))):
            raise Unsuited
        return self.running(self.ordered(items), 0)

    def _on_sort(self, items: Any) -> Any:
        found = self.ranked(self.bag(self.ordered_items(items)), (), self.is_falling)
        return found if self.is_falling else self.backward(found)

    def _on_reverse(self, items: Any) -> Any:
        return self.backward(items)

    def _on_concat(self, left: Any, right: Any) -> Any:
        return self.joined(self.sorted_last(left), self.sorted_last(right))

    def _on_compress(self, items: Any, flags: Any) -> Any:
        if self.split(flags)[1] or self.split(items)[1]:
            pairs = self._on_pairs(self.ordered(items), self.ordered(flags))
            return self.mapped(pairs, lambda pair: (self.item(pair, 1), self.item(pair, 0)))
        rows = zip(self.split(flags)[0], self.split(items)[0], strict=True)
        return self.chained([(flag, item) for (_, flag), (_, item) in rows], ())

    def _on_flatten(self, lists: Any) -> Any:
        entries, rest = self.split(lists)
        if rest or any(there is not True for there, _ in entries):
            if (lengths := set(map(len, self.items(lists)))) <= {1}:
                return self._on_faces(lists)
            if max(lengths) > _MOST_WRITTEN_OUT:
                raise Unsuited
            places = (partial(self._at_place, at) for at in range(max(lengths)))
            found = reduce(self.union, [self.mapped(self.bag(lists), at) for at in places], ())
            if self.is_ordered(found):
                raise Unsuited  # nothing would show that its order is lost
            return found
        return reduce(partial(self.operation, "concat"), [item for _, item in entries], ())

    def _at_place(self, at: int, items: Any) -> Entry:
        there = self.operation("gt", self.operation("size", items), at)
        return there, self.operation("item", items, at) if there else None

    def _on_faces(self, dice: Any) -> Any:
        return self.mapped(dice, lambda die: (True, self.operation("item", die, 0)))

    def _on_face(self, die: Any) -> Any:
        return self.operation("item", die, 0)

    def _on_keep(self, items: Any, mode: str, count: Any) -> Any:
        return self.by_cases(
            count, partial(self._kept, self.sorted_last(self.ordered(items)), mode)
        )

    def _kept(self, items: Any, mode: str, count: int) -> Any:
        (low, high), count = self.lengths(items), max(0, count or 0)
        is_backward = is_a(items, "backward")
        inner, is_drop = items.args[0] if is_backward else items, mode.startswith("drop")
        if low == high:
            start, stop = window(mode, count, low)
            found = self.part(inner, *((low - stop, low - start) if is_backward else (start, stop)))
        elif "middle" in mode:
            raise Unsuited
        elif mode.endswith("highest") != is_backward or not count:
            found = self.part(inner, *((count, None) if is_drop else (0, count)))
        else:
            found = (self.but_last if is_drop else self.last)(inner, count)
        return self.backward(found) if is_backward else found

    def _on_leading(self, items: Any, default: Any) -> Any:
        has_any = self.compared(operator.gt, self.operation("size", items), 0)
        return self.choice(has_any, default, self.operation("item", items, 0))

    def _on_item(self, whole: Any, at: Any) -> Any:
        if type(at) is Term:
            return self.by_cases(at, partial(self.operation, "item", whole))
        if at is None or at < 0:
            return None
        if is_list(whole):
            if self.is_ordered(whole):
                return self._item_of_list(self.sorted_last(whole), at)
            placed = self.split(whole)[0][: at + 1]
            if len(placed) <= at or any(there is not True for there, _ in placed):
                raise Unplaced(whole.sources)
            return self.ordered(placed[at][1])
        if whole.op == "record":
            return self.item(whole, at)
        # The first field decides the order, so the other fields can be forgotten before sorting.
        if at == 0 and whole.op == "best":
            return self.best(whole.args[0], self._on_faces(whole.args[1]))
        if at == 0 and whole.op == "extreme":
            rivals = (self.operation("item", rival, 0) for rival in whole.args[1:])
            return self.extreme(whole.args[0], *rivals)
        items = whole.args[0]
        if whole.op == "item" and is_a(items.args[0] if is_a(items, "each") else items, "ranked"):
            fields = self.mapped(items, lambda one: (True, self.operation("item", one, at)))
            if is_a(presorted := self.sorted_last(fields), "ranked"):
                return self._item_of_list(presorted, whole.args[1])
        return self.applied(operator.getitem, whole, at)

    def _item_of_list(self, items: Term, at: int) -> Any:
        is_backward = items.op == "backward"
        inner = items.args[0] if is_backward else items
        if at == 0 and is_a(inner, "ranked"):
            return self.best(max if inner.args[2] != is_backward else min, self.bag(inner))
        if items.op == "each" and is_a(items.args[0], "ranked") and not at:
            ranked, table = items.args
            is_keyed = is_a(ranked.args[0], "ahead") or Term in map(type, self.members(ranked))
            if is_keyed and self.keeps_all(table, self.items(ranked)):
                return self.looked_up(self._item_of_list(ranked, at), table, 1)
        if not is_backward:
            return self.item(items, at)
        low, high = self.lengths(items)
        if low == high:
            return self.item(inner, low - 1 - at) if at < low else None
        return self.item(self.backward(self.last(inner, at + 1)), at)

    def _on_pairs(self, left: Any, right: Any) -> Any:
        left, right = self.sorted_last(left), self.sorted_last(right)
        lengths = [self.lengths(self.ordered(one)) for one in (left, right)]
        if any(low != high for low, high in lengths):
            return self.zipped(left, right, False)
        shorter = min(lengths)[0]
        if lengths[0] != lengths[1]:
            left, right = (self._kept(one, "highest", shorter) for one in (left, right))
        if is_a(left, "backward") and is_a(right, "backward"):
            return self.backward(self.zipped(left.args[0], right.args[0], True))
        return self.zipped(self._written_out(left), self._written_out(right), True)

    def _written_out(self, items: Any) -> Any:
        """A backward list waits for its last die. Item by item, each is known when it is placed."""
        if not is_a(items, "backward") or (length := self.lengths(items)[0]) > _MOST_WRITTEN_OUT:
            return items
        return self.chained([(True, self._item_of_list(items, at)) for at in range(length)], ())

    def _by_key(self, items: Any, keys: Any) -> dict[Any, Any]:
        """The item for each key, which must tell them apart."""
        if items is keys:
            return {item: item for item in self.items(items)}
        rows = self.items(self.side_by_side(keys, items))
        if len(found := dict(rows)) < len(rows):
            raise Unsuited
        return found

    def _on_unique(self, items: Any, keys: Any) -> Any:
        self._by_key(items, keys)
        return self._either_way(items, lambda inner: self.distinct(inner, frozenset()))

    def _on_without(self, items: Any, keys: Any, removed: Any) -> Any:
        dice = by_first((face_of(item), item) for item in self.items(items))
        if any(len(alike) > 1 for alike in dice.values()) and self._is_by_face(items):
            # Whichever of several sizes goes, the same faces are left.
            faces = self._on_faces(items)
            left = self._on_without(faces, faces, removed)
            return self.mapped_by_value(left, lambda face: (True, self.either(dice[face])))
        by_key = self._by_key(items, keys)
        by_face = {face_of(key): item for key, item in by_key.items()}
        if len(by_face) < len(by_key):
            raise Unsuited
        rows = [(key, by_face.get(face_of(key))) for key in self.items(removed)]
        table = self.tabled([(key, (item is not None, item)) for key, item in rows])
        taken = self.mapped(
            self.bag(removed),
            lambda key: (self.looked_up(key, table, 0), self.looked_up(key, table, 1)),
        )
        return self._either_way(items, lambda inner: self.without(inner, taken, ()))

    def _on_sets(self, faces: Any) -> Any:
        self.has_groups = True
        return self.ranked(self.sets(self.bag(faces), (), self.lengths(faces)[1]), (), True)

    def _on_runs(self, faces: Any) -> Any:
        self.has_groups = True
        runs = self.runs(self.bag(faces), frozenset(), self.lengths(faces)[1])
        return self.ranked(runs, (), True)
