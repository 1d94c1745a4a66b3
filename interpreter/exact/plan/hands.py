"""Deal a list that is read by place as several *hands*, each of places that are read alike.

Any five places of a draw are as likely to hold some cards as any other five. So
`sets(cards[i] for i in 6..10)` is the sets of a hand of five, and no order need be followed. The
same holds for a list of like rolls.

A `for` over places comes written out. It is first rolled up again, as an `each` over a `places`
statement, which picks items from a list. Those statements then tell what the hands are.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, everything_in, users
from houserule.ir.shapes import NONE, TRUE, made_by

from .editing import added, copied, joined, rewritten
from .forms import form_of
from .origins import dealt_before, ignores_items
from .shuffles import is_order_unread

_READER_OF = {"add": "sum", "larger": "top", "smaller": "bottom"}
_MOST_SINGLES = 8
_LONGEST_CONE = 60
_Row = tuple[Atom, Atom]  # whether an item is kept, and the item


class _Cone(NamedTuple):
    """How a row follows from one place of some lists, as the body of an `each`."""

    place: int
    lists: list[Atom]
    body: Block
    form: Hashable


def dealt_as_hands(block: Block) -> list[Statement]:
    statements = block.statements
    for origin in block.statements:
        if length := _length(origin):
            whole = Block((), statements, block.results)
            origin = next((one for one in statements if one.targets == origin.targets), origin)
            statements = _Dealer(whole, origin, length).dealt() or statements
    return statements


def _keeps_all(each: Statement) -> bool:
    keep = each.blocks[0].results[0]
    return isinstance(keep, Fixed) and bool(keep.value)


def _length(one: Statement) -> int:
    """That of a list in which every order of the items is as likely, or else 0."""
    if one.op == "draw" and isinstance(one.args[1], Fixed):
        return int(one.args[1].value)
    if one.op == "each" and one.random and isinstance(one.args[0], Fixed):
        return len(one.args[0].value) * (_keeps_all(one) and ignores_items(one))
    return 0


class _Dealer:
    """`lists` has the origin's own, and those made from them item by item, with their makers."""

    def __init__(self, block: Block, origin: Statement, length: int) -> None:
        self.block, self.origin, self.length = block, origin, length
        self.lists: dict[Atom, Statement] = dict.fromkeys(origin.targets, origin)
        for one in block.statements:
            is_map = one.op == "each" and not one.random and _keeps_all(one)
            if (is_map or one.op == "sized") and all(arg in self.lists for arg in one.args):
                self.lists.update(dict.fromkeys(one.targets, one))
        self.makers: dict[Atom, Statement] = {}
        self.places: dict[Atom, frozenset[int]] = {}  # those that a value is worked out from
        self.uses: defaultdict[Atom, list[Statement]] = defaultdict(list)
        self.homes: dict[Atom, Block] = {}
        self.ordered: list[list[int]] = []  # places whose order is read
        self.moved: set[Temp] = set()  # into an `each` in their own block

    def dealt(self) -> list[Statement] | None:
        if not any(self._picked(one) for one in everything_in(self.block.statements)):
            return None
        self._survey(self.block)
        block = rewritten(self.block, self._rolled_up, self.moved)
        hands = self._hands(block)
        singles = sum(len(hand) == 1 for hand in hands)
        if singles == len(hands) or singles > _MOST_SINGLES:
            return None
        if not self._is_read_only_by_place(block):
            return None
        return self._in_hands(block, hands)

    def _hands(self, block: Block) -> list[list[int]]:
        """Where an order is read, a hand's places must also come one after another in it."""
        picks = [found for one in everything_in(block.statements) if (found := self._picked(one))]
        marks = [[int(place in one) for one in picks] for place in range(self.length)]
        for order in self.ordered:
            runs = [list(run) for _, run in groupby(order, lambda place: tuple(marks[place]))]
            for at, run in enumerate(runs):
                for place in run:
                    marks[place].append(at)
        alike = defaultdict(list)
        for place, own in enumerate(marks):
            alike[tuple(own)].append(place)
        return list(alike.values())

    def _picked(self, one: Statement) -> Sequence[int]:
        if one.op in ("item", "places") and one.args[0] in self.lists:
            if isinstance(at := one.args[1], Fixed):
                return at.value if one.op == "places" else [at.value] * (at.value < self.length)
        return ()

    def _survey(self, block: Block) -> None:
        for atom, found in users(block).items():
            self.uses[atom] += found
        for one in block.statements:
            for inner in one.blocks:
                self._survey(inner)
            places = frozenset(self._picked(one)).union(
                *(self.places.get(r, ()) for r in one.reads)
            )
            if places and self.lists.keys().isdisjoint(one.targets):
                self.places.update(dict.fromkeys(one.targets, places))
                self.makers.update(dict.fromkeys(one.targets, one))
                self.homes.update(dict.fromkeys(one.targets, block))

    # Rolling up

    def _rolled_up(self, one: Statement) -> list[Statement] | None:
        if not (one.targets and one.targets[0] in self.places and (rows := self._rows(one))):
            return None
        reads = [frozenset[int]().union(*(self.places.get(a, ()) for a in row)) for row in rows]
        readers = Counter(place for places in reads for place in places)
        groups = defaultdict(list)
        for row, places in zip(rows, reads, strict=True):
            own = [place for place in places if readers[place] == 1]
            cone = self._cone(row, own[0]) if len(own) == 1 else None
            groups[cone and cone.form].append((row, cone))
        is_ordered = one.op not in _READER_OF and not is_order_unread(one.targets, self.uses)
        order = [cone.place for group in groups.values() for _, cone in group if cone]
        if is_ordered and (len(groups) > 1 or len(order) < 3 or order != sorted(order)):
            return None
        self.ordered += [order] * is_ordered
        found: list[Statement] = []
        parts: list[Atom] = []
        others: list[_Row] = []
        for group in groups.values():
            if len(cones := [cone for _, cone in group if cone]) < 2:
                others += [row for row, _ in group]
                continue
            at, home = Fixed(tuple([cone.place for cone in cones])), self.homes[one.targets[0]]
            picked = [added(found, "places", whole, at) for whole in cones[0].lists]
            found.append(copied(Statement("each", picked, [Temp()], one.site, [cones[0].body]), {}))
            parts += found[-1].targets
            made = (t for cone in cones for step in cone.body.statements for t in step.targets)
            self.moved.update(target for target in made if self.homes[target] is home)
        if not parts:
            return None
        flags, items = [flag for flag, _ in others], [item for _, item in others]
        if one.op in _READER_OF:
            reader, default = _READER_OF[one.op], [NONE] * (one.op != "add")
            parts = [*(added(found, reader, part, *default) for part in parts), *items]
        elif others:
            parts.append(added(found, "tuple", *items))
            if one.op == "compress":
                parts[-1] = added(found, "compress", parts[-1], added(found, "tuple", *flags))
        joined(found, one.op if one.op in _READER_OF else "concat", parts, one.targets[0])
        return found

    def _rows(self, one: Statement) -> list[_Row]:
        """What the statement gathers."""
        if one.op in _READER_OF and any(use.op != one.op for use in self.uses[one.targets[0]]):
            return [(TRUE, item) for item in self._operands(one)]
        if one.op not in ("tuple", "compress"):
            return []
        if one.op == "tuple":
            return [(TRUE, item) for item in one.args]
        items, flags = (made_by(arg, "tuple") for arg in one.args)
        return list(zip(flags, items, strict=True)) if items and flags else []

    def _operands(self, one: Statement) -> Iterator[Atom]:
        """Those of a chain of additions, or the like. A part that is used twice stays whole."""
        unread, seen = list(one.args), set()
        while unread:
            maker = self.makers.get(atom := unread.pop())
            if maker and maker.op == one.op and atom not in seen:
                seen.add(atom)
                unread += maker.args
            else:
                yield atom

    def _cone(self, row: _Row, place: int) -> _Cone | None:
        picks: list[Statement] = []
        steps: dict[Statement, None] = {}

        def follows(atom: Atom) -> bool:
            one = self.makers.get(atom)
            if not one or place not in self.places[atom] or one in steps or one in picks:
                return True
            if self._picked(one):
                picks.append(one)
                return True
            is_plain = not one.random and all(map(follows, one.reads))
            steps[one] = None
            return is_plain and len(steps) <= _LONGEST_CONE

        if not all(map(follows, row)):
            return None
        body = Block([one.targets[0] for one in picks], steps, row)
        lists, outer = [one.args[0] for one in picks], body.reads()
        numbers = {read: at for at, read in enumerate(outer)}
        form = form_of(Statement("each", (), (), None, [body]), numbers)
        return _Cone(place, lists, body, (form, *lists, *outer))

    # Dealing

    def _is_read_only_by_place(self, block: Block) -> bool:
        """Or else as a whole, in no order."""

        def unplaced(one: Statement) -> list[Statement] | None:
            return [Statement("size", one.args[:1], one.targets)] if self._picked(one) else None

        return is_order_unread(self.origin.targets, users(rewritten(block, unplaced)))

    def _in_hands(self, block: Block, hands: list[list[int]]) -> list[Statement]:
        parts: defaultdict[Atom, list[Atom]] = defaultdict(list)
        origin, deck = self.origin, self.origin.args[0]

        def deal(one: Statement) -> list[Statement]:
            nonlocal deck
            found: list[Statement] = []
            for at, hand in enumerate(hands):
                if one.op == "draw":
                    made = [added(found, "draw", deck, Fixed(len(hand)))]
                    found[-1].site = one.site
                    deck = added(found, "without", deck, deck, *made)
                else:
                    is_origin = one.targets == origin.targets
                    args = [Fixed(tuple(hand)) if is_origin else parts[a][at] for a in one.args]
                    found.append(
                        copied(Statement(one.op, args, one.targets, one.site, one.blocks), {})
                    )
                    made = found[-1].targets
                for whole, part in zip(one.targets, made, strict=True):
                    part.length = len(hand)
                    parts[whole].append(part)
            for whole in one.targets:
                joined(found, "concat", parts[whole], whole)
            return found

        def change(one: Statement) -> list[Statement] | None:
            if one.targets and one.targets[0] in self.lists:
                return deal(one)
            if one.op == "draw" and (before := dealt_before(one.args[0])):
                if before.targets == origin.targets:
                    return [Statement("draw", [deck, one.args[1]], one.targets, one.site)]
            if not (places := self._picked(one)):
                return None
            pairs = zip(parts[one.args[0]], hands, strict=True)
            own = [part for part, hand in pairs if hand[0] in places]
            if one.op == "item":
                return [Statement("top", [*own, NONE], one.targets)]
            joined(found := list[Statement](), "concat", own, one.targets[0])
            return found

        return rewritten(block, change).statements
