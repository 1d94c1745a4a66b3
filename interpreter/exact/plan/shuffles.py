"""Tell whether shuffling a list could change any result, by following it into all that it makes.

A value's *mask* has a bit for each depth at which it may be shuffled. The choices from a shuffled
hand have 0b11: they come in any order, and so do the cards of each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from houserule.dsl.core.dice import face_of
from houserule.ir.graph import LOOPS, Atom, Block, Fixed, Statement, Temp, users
from houserule.ir.shapes import is_fixed_as, key_of, made_by

Uses = dict[Atom, list[Statement]]
Leaving = Callable[[int, int], bool]  # whether a block's result at this place may have this mask

_BLIND = ("sort", "sum", "exact_sum", "top", "bottom", "sets", "runs", "contains")
_PASSING = ("concat", "sized", "same", "reverse", "present", "after", "pick")
_COMMUTING = ("eq", "ne", "add", "mul", "larger", "smaller")
_TWO = int, 2
_PLACES = ((int, 1), _TWO), (_TWO, _TWO)  # the arguments of `position`
_DEEPEST = 1 << 6


def is_order_unread(lists: Sequence[Temp], uses: Uses, mask: int = 1) -> bool:
    """Of lists that were made in step."""
    return _Follower().is_blind(lists, mask, uses, _never)


def _never(*_: int) -> bool:
    return False


class _Follower:
    def __init__(self) -> None:
        self.seen, self.inner = set[Hashable](), dict[Block, Uses]()
        self.starts: dict[Atom, Atom] = {}  # of what a loop carries

    def _holds_no_dice(self, items: Atom) -> bool:
        if isinstance(items, Fixed):
            return bool(items.value) and all(face_of(one) is one for one in items.value)
        sources = (
            [self.starts[items]] if items in self.starts else made_by(items, "draw", "without")
        )
        return any(map(self._holds_no_dice, sources[:1]))

    def is_blind(self, values: Sequence[Temp], mask: int, uses: Uses, leave: Leaving) -> bool:
        if not mask or (key := (*values, mask, id(uses))) in self.seen:
            return True
        self.seen.add(key)
        readers = dict.fromkeys(use for one in values for use in uses.get(one, ()))
        return mask < _DEEPEST and all(
            self._reads(use, values, mask, uses, leave) for use in readers
        )

    def _reads(
        self, use: Statement, values: Sequence[Temp], mask: int, uses: Uses, leave: Leaving
    ) -> bool:
        places = [at for at, arg in enumerate(use.args) if arg in values]
        if not use.targets and not use.blocks:
            return all(leave(at, mask) for at in places)
        if use.blocks:
            return self._within(use, values, mask, uses, leave)
        made = self._made(use, places, mask)
        return made is not None and self.is_blind(use.targets, made, uses, leave)

    def _made(self, use: Statement, places: list[int], mask: int) -> int | None:
        """The mask of its target, or None if it reads an order."""
        op, args, is_first = use.op, use.args, places == [0]
        if op == "size" or (op in _BLIND and is_first and mask == 1):
            return 0
        if op in _PASSING:
            return mask
        if op in ("tuple", "repeat"):
            return mask << 1
        if op == "flatten":
            return mask & 1 | mask >> 1
        if op == "choices":
            return (mask & 1) * 0b11 | mask >> 1 << 2
        if op in ("item", "compress") and is_first and not mask & 1:
            return mask >> (op == "item")
        if op == "without" and places == [2] and mask == 1:
            return 0
        # Of dice that differ only in size, `without` takes the first.
        if op == "unique" or (op == "without" and self._holds_no_dice(args[0])):
            return 1 if args[0] is args[1] and mask == 1 else None
        return None

    def _within(
        self, use: Statement, values: Sequence[Temp], mask: int, uses: Uses, leave: Leaving
    ) -> bool:
        body = use.blocks[0]
        if use.op in LOOPS:
            self.starts.update(zip(body.params, use.args, strict=True))
        inner = [self._users(block) for block in use.blocks]
        first = len(body.results) - len(use.targets)  # the result that is the first target

        def leaves(at: int, own: int) -> bool:
            if at >= first:
                depth = use.op == "each"
                return self.is_blind([use.targets[at - first]], own << depth, uses, leave)
            return use.op != "each" and self.is_blind([body.params[at - 1]], own, inner[0], leaves)

        if not all(self.is_blind(values, mask, own, leaves) for own in inner):
            return False
        given = [(at, arg) for at, arg in enumerate(use.args) if arg in values]
        if use.op != "each" or not given:
            return all(leaves(1 + at, mask) for at, _ in given)
        if mask & 1 and not (
            len(given) == len(use.args) and self.is_blind(use.targets, 1, uses, leave)
        ):
            return False
        if mask >> 1 == 1 and _is_symmetric(use):
            return True
        return all(self.is_blind([body.params[at]], mask >> 1, inner[0], leaves) for at, _ in given)

    def _users(self, block: Block) -> Uses:
        if block not in self.inner:
            self.inner[block] = users(block)
        return self.inner[block]


def _is_symmetric(each: Statement) -> bool:
    """Whether it goes through choices of two, and does the same when the two change places."""
    chosen, body = made_by(each.args[0], "choices"), each.blocks[0]
    if each.random or each.args[1:] or not (chosen and is_fixed_as(chosen[1], 2)):
        return False
    names: defaultdict[Hashable, object] = defaultdict(object)  # one for all that are equal
    return _form(body, body.params[0], 0, {}, names) == _form(body, body.params[0], 1, {}, names)


def _form(
    block: Block, pair: Temp, swap: int, known: dict[Atom, Any], names: Mapping[Hashable, object]
) -> Hashable:
    def named(atoms: Sequence[Atom]) -> tuple[Any, ...]:
        return tuple(
            [(pair, swap) if one is pair else known.get(one, key_of(one)) for one in atoms]
        )

    checks = []
    for one in block.statements:
        op, args = one.op, named(one.args)
        if op == "size" and one.args[0] is pair:
            found: Any = _TWO
        elif op == "position" and args in _PLACES:
            found = args
        elif op == "item" and one.args[0] is pair and args[1] in _PLACES:
            found = pair, "item", _PLACES.index(args[1]) ^ swap
        elif op == "abs" and (terms := made_by(one.args[0], "sub")):
            found = names["gap", frozenset(named(terms))]
        else:
            inner = [_form(own, pair, swap, known, names) for own in one.blocks]
            found = names[op, frozenset(args) if op in _COMMUTING else args, *inner]
        known.update((own, (found, at) if at else found) for at, own in enumerate(one.targets))
        checks += [found] * one.fails
    return frozenset(checks), named(block.results)
