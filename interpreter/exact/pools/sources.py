"""The dice of a pool, each as the odds of the features that its readers see.

If all that is read from 5d10 is how many show 8 or more, the pool is five dice that are each
{(False,): 7, (True,): 3}. Where explosions make the number of dice vary, each is a `Scenario`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import comb, lcm
from typing import Any, NamedTuple

from houserule.ir.graph import Block, Statement, Temp
from houserule.runtime.run import Spent

from ..endless.ranges import Undecided
from ..kernels import Piece
from ..tables import (
    LOST,
    Pass,
    Row,
    Weights,
    WeightTable,
    add_into,
    merged,
    mixture,
    picker,
    reduced,
)
from . import faces
from .explosions import Scenario, extra_dice
from .readers import Fold


class Source(NamedTuple):
    """`die` takes one die of the `roll` to (is it kept, *its item in each of the `lists`).
    If other dice of the formula settle its `length`, the roll is that of one die."""

    roll: Statement
    die: Block
    lists: Sequence[Temp]
    length: Temp | None = None
    is_dealt_next: bool = False  # from what the source before it leaves of a deck
    is_order_read: bool = False


class PoolDice:
    """A statement that rolls or draws, and the block that gives the features of one die."""

    def __init__(
        self,
        context: Pass,
        statement: Statement,
        block: Block,
        inputs: Sequence[Temp],
        plan: Callable[[Pass, Block], Piece],
    ) -> None:
        self.context, self.op = context, statement.op
        self.args = picker(statement.args, inputs)
        self.outer = picker(outer := block.reads(), inputs)
        self.is_identity = not block.statements
        self.rolls = any(one.random for one in block.statements)
        self.features: Callable[[Row], Any]
        if block.statements:
            kernel, used, _ = plan(context, block)
            pick = picker(used, [*block.params, *outer])
            self.features = lambda row: kernel.table(pick(row))
        else:
            self.features = picker(block.results, [*block.params, *outer])
        self.known: dict[Any, WeightTable] = {}

    def table(self, die: Weights, outer: Row) -> WeightTable:
        key = (*die.items(), outer)
        if key not in self.known:
            if self.is_identity:
                rows = ((self.features((face, *outer)), weight) for face, weight in die.items())
                self.known[key] = reduced(merged(rows), sum(die.values()))
            else:
                parts = [(weight, self.features((face, *outer))) for face, weight in die.items()]
                self.known[key] = mixture(parts, self.context.meter)
        return self.known[key]

    def _one(self, items: Row, outer: Row) -> WeightTable:
        found = self.features(items + outer)
        return WeightTable({found: 1}, 1) if self.is_identity else found

    def parts(self, args: Row, readers: Sequence[Fold]) -> Iterator[list[Scenario]]:
        """Independent parts of the source, each with its cases."""
        own, outer, context = self.args(args), self.outer(args), self.context
        if self.op == "each":
            tables = [self._one(items, outer) for items in zip(*own, strict=True)]
            alike = {id(table): table for table in tables}
            counts = Counter(map(id, tables))
            yield [Scenario(1, [(alike[key], count, False) for key, count in counts.items()])]
        elif self.op == "draw":
            cards = [self._one((card,), outer) for card in own[0]]
            if self.rolls:
                yield [Scenario(1, [(self._totals(cards, own[1]), 1, False)] if own[1] else [])]
                return
            deck = Counter(row for card in cards for row in card.weights)
            if deck.total() < len(own[0]):
                raise Undecided
            yield [Scenario(1, [(WeightTable(deck, len(own[0])), own[1], True)] if own[1] else [])]
        else:
            given, kind, modifiers = own
            if self.op == "roll" and given > context.meter.limits.dice:
                raise Spent("dice")
            starts: list[tuple[Weights, int]]
            if self.op == "roll":
                starts = [(faces.plain_die(context, kind), given)]
            else:
                starts = [({face: 1}, given.count(face)) for face in set(given)]
            is_summed = bool(modifiers) and self._is_only_summed(outer, readers)
            for first, count in starts:
                handfuls = faces.handfuls(context, first, count, kind, modifiers, is_summed)
                yield list(self._cases(handfuls, outer, readers))

    def _totals(self, cards: list[WeightTable], count: int) -> WeightTable:
        """A hand whose cards roll dice, as one die with the sums of their features."""
        scale, meter = lcm(*(card.total for card in cards)), self.context.meter
        hands: list[Weights] = [{None: 1}]  # by their size
        for seen, card in enumerate(cards):
            hands += [{}] * (seen < count)
            for size in range(len(hands) - 1, max(0, count - len(cards) + seen), -1):
                meter.table = larger = hands[size]
                for row, ways in card.weights.items():
                    meter.spend(len(hands[size - 1]) * (8 + count * scale.bit_length() // 512))
                    grown = ((_added(held, row), w) for held, w in hands[size - 1].items())
                    add_into(larger, merged(grown), ways * (scale // card.total))
        total = comb(len(cards), count) * scale**count
        keys = sorted({key for card in cards for key in card.faults}, key=lambda key: key == LOST)
        failed = total - sum(hands[count].values())
        return reduced(hands[count], total, dict.fromkeys(keys[:1] * bool(failed), failed))

    def _is_only_summed(self, outer: Row, readers: Sequence[Fold]) -> bool:
        if not self.is_identity or any(one.shape or one.reducer != "sum" for one in readers):
            return False
        face = object()
        return all(self.features((face, *outer))[one.side] in (face, None) for one in readers)

    def _cases(
        self, handfuls: list[faces.Handful], outer: Row, readers: Sequence[Fold]
    ) -> Iterator[Scenario]:
        total = sum(handful.weight for handful in handfuls)
        for weight, sorts, extras in handfuls:
            chance = Fraction(weight, total) if weight < total else 1
            tables = [(self.table(die, outer), count, False) for die, count in sorts]
            added = (
                extra_dice(self.context, self.table(extras.die, outer), extras, readers)
                if extras
                else [Scenario(1, [])]
            )
            for case in added:
                yield Scenario(chance * case.chance, tables + case.tables, case.more)


def _added(held: Row | None, row: Row) -> Row:
    pairs = zip(held or (0,) * len(row), row, strict=True)
    return tuple([total if gain is None else total + gain for total, gain in pairs])
