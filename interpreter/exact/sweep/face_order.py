"""The orders in which the general sweep can take the faces, and which faces it need not tell apart.

A die's own number gives one order. So does each table that is read from it, such as a card's rank
or its suit. Each is a *view*, and can be taken from either end. No answer depends on the choice.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from ..tables import Row, Weights, merged
from .heaps import Heap
from .list_terms import ListTerms
from .terms import Term

_MOST_VIEWS = 3
_FUNCTIONS = ("applied", "compared", "linear", "choice", "extreme")


def _rank(value: Any) -> Any:
    while type(value) is tuple and value:
        value = value[0]
    return value if hasattr(value, "numerator") else 0


class FaceOrder:
    """`faces` holds (heap, face). `sorts` has each heap's dice, in which faces that are read
    alike are one. `count` is how many orders there are to try.
    Where there is only a hand, `hand_lists` is what reads its cards, and `sized_sets` has its sets,
    if nothing is read from it but their sizes."""

    def __init__(self, terms: ListTerms, start: Term, heaps: Sequence[Heap], order: int) -> None:
        self.terms, self.count = terms, 2
        self.users: defaultdict[Term, list[Term]] = defaultdict(list)
        readers: list[list[Term]] = [[] for _ in heaps]
        unread = [start]
        while unread:
            user = unread.pop()
            for arg in dict.fromkeys(arg for arg in user.args if type(arg) is Term):
                unread += [arg] * (arg not in self.users)
                self.users[arg].append(user)
                if arg.op == "dice":
                    readers[arg.args[0]].append(user)
        self.has_sets = any(term.op == "sets" for term in self.users)
        decks: list[list[int]] = []  # hands from one deck take each face together
        for at, heap in enumerate(heaps):
            decks += [[]] * (not heap.is_dealt_next)
            decks[-1].append(at)
        found = []
        self.sorts: list[list[Weights]] = []
        self.nameless: dict[int, tuple[Term, list[Term]]] = {}
        for hands in decks:
            users, heap = [user for at in hands for user in readers[at]], heaps[hands[0]]
            names = self._names(heap, users)
            sorts = [merged((names[face], w) for face, w in one.items()) for one in heap.sorts]
            self.sorts += [sorts] * len(hands)
            # What waits for the other heaps has fewer forms if the small ones come first.
            size = max(map(sum, heap.counts or [()]))
            places = self._places(dict.fromkeys(names.values()), users, order)
            for number, (place, face) in enumerate(places):
                found += [((place, size, hands[0], number, at), (at, face)) for at in hands]
            if len(hands) == 1 and all(user.op == "each" for user in users):
                for user in filter(self._is_read_for_sizes, users):
                    self.nameless[hands[0]] = user.args[1], [u.args[1] for u in users if u != user]
        self.hand_lists = lists = readers[0] if len(heaps) == 1 and heaps[0].is_deck else []
        are_sized = all(one.op == "each" and self._is_read_for_sizes(one) for one in lists)
        self.sized_sets = [self.users[one][0] for one in lists if are_sized]
        self.faces = [face for _, face in sorted(found, key=lambda one: one[0])]

    def _tables(self, users: list[Term]) -> list[dict[Any, Any]]:
        """Those that are read from the dice, or from some of them."""
        tables = dict.fromkeys(one.args[1] for one in users if one.op == "each")
        found = list(map(self.terms.rows, tables))
        for items in (one for one in users if one.op == "each"):
            some = [one for one in self.users[items] if one.op in ("distinct", "without")]
            for rows in self._tables([user for one in some for user in self.users[one]]):
                first = self.terms.rows(items.args[1]).items()
                found.append({face: rows[item] for face, (_, item) in first if item in rows})
        return found

    def _names(self, heap: Heap, users: list[Term]) -> dict[Any, Any]:
        """For each face, the first that is read as it is."""
        if any(one.op != "each" for one in users):
            return {face: face for face in heap.faces}
        tables, alike = list(map(self._as_read, users)), dict[Any, Any]()
        return {f: alike.setdefault(tuple([rows.get(f) for rows in tables]), f) for f in heap.faces}

    def _as_read(self, items: Term) -> dict[Any, Any]:
        """A list's table. If the list is only read by place, just what is taken from each item."""
        terms, picks = self.terms, self.users[items]
        rows = terms.rows(items.args[1])
        if items.args[1].sources or any(one.op != "item" for one in picks):
            return rows

        def readings(term: Term) -> list[Term]:
            users = self.users[term]
            is_alone = all(
                one.op in _FUNCTIONS and {term} == {a for a in one.args if type(a) is Term}
                for one in users
            )
            return [last for one in users for last in readings(one)] if is_alone else [term]

        taken = [(one, readings(one)) for one in picks]
        if any(own == [one] for one, own in taken):
            return rows
        return {
            face: tuple([tuple(map(terms.substitution(one, item), own)) for one, own in taken])
            for face, (_, item) in rows.items()
        }

    def _places(self, faces: Collection[Any], users: list[Term], order: int) -> list[Row]:
        tables, is_read_whole = self._tables(users), any(one.op != "each" for one in users)
        own = {face: _rank(face) for face in faces}
        views = [{face: _rank(row[1]) for face, row in rows.items()} for rows in tables]
        views = [view for view in views if len(set(view.values())) > 2]
        views.sort(key=lambda view: -len(set(view.values())))
        if len(filters := [rows for rows in tables if len(rows) < len(faces)]) > 2:
            # Where each list has its own cards, as of one suit, finish a list before the next.
            by_list = {f: sum((f in one) << n for n, one in enumerate(filters)) for f in own}
            if len(set(by_list.values())) > 2:
                views.insert(sum(len(view) == len(faces) for view in views[:1]), by_list)
        views.insert(0 if is_read_whole else len(views), own)
        tests = [rows for rows in tables if {type(row[1]) for row in rows.values()} == {bool}]
        if len(tests) > 2:
            # Faces that are counted for one part of the formula come together.
            passes = {f: [rows.get(f) == (True, True) for rows in tests] for f in own}
            views.append({f: [*passes[f], True].index(True) for f in own})
        different: dict[Any, dict[Any, Any]] = {}
        for view in views:
            ranked = sorted(
                (view.get(face, rank), rank, at) for at, (face, rank) in enumerate(own.items())
            )
            different.setdefault(tuple([at for *_, at in ranked]), view)
        views = list(different.values())[:_MOST_VIEWS]
        self.count = max(self.count, 2 * len(views))
        view, sign = views[min(order // 2, len(views) - 1)], 1 if order % 2 else -1
        return [((sign * view.get(face, own[face]), sign * own[face]), face) for face in faces]

    def _is_read_for_sizes(self, items: Term) -> bool:
        """Whether the list only makes sets, of which only the sizes are read."""
        users = self.users[items]
        if len(users) != 1 or users[0].op != "sets" or items.args[1].sources:
            return False
        every = self.terms.items(users[0])
        for reader in self.users[users[0]]:
            if reader.op not in ("each", "size"):
                return False
            rows = self.terms.rows(reader.args[1]) if reader.op == "each" else {}
            if len({(one[0], rows.get(one)) for one in every}) > len({one[0] for one in every}):
                return False
        return True

    def tell_alike(self, at: int, dice: Any, sorts: list[Weights]) -> None:
        """If only the sizes of a hand's suits are read, two suits with the same cards to come can
        change names. Then 3 hearts and 1 club are one state with 1 heart and 3 clubs."""
        if at not in self.nameless or not dice or len(sorts) > 1:
            return
        table, others = self.nameless[at]
        if not others:
            return  # the faces come one set after another
        names, tables = self.terms.rows(table), list(map(self.terms.rows, others))
        cards: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
        for face, weight in sorts[0].items():
            if face in names:
                cards[names[face][1]][tuple([rows.get(face) for rows in tables])] += weight
        classes = defaultdict(list)
        for name, own in cards.items():
            classes[frozenset(own.items())].append(name)
        self.terms.alike[self.terms.each(dice, table)] = list(classes.values())
