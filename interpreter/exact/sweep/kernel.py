"""The odds of any formula over some pools: by the general sweep, or by listing a few rolls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import comb, prod
from typing import Any, NamedTuple

from houserule.dsl.core.nodes import Site
from houserule.ir.graph import Block, Temp
from houserule.ir.shapes import NONE

from ..endless.ranges import has_endless
from ..kernels import Piece
from ..pools.explosions import Dice, Scenario, without_endless
from ..pools.joint import mixed, soundness
from ..pools.readers import Fold, FoldPlan
from ..pools.sources import PoolDice, Source
from ..tables import Kernel, Pass, Row, Weights, WeightTable, merged
from .by_faces import ByFaces
from .by_places import ByPlaces
from .guesses import Case, Guesser
from .heaps import Heap
from .list_order import is_list
from .racing import CANNOT_SWEEP, Form, Listing, Race, Sweeping, in_turns
from .residuals import Problem, swept
from .terms import Unordered, Unplaced, Unsuited
from .truths import kinds_in, restored


class Part(NamedTuple):
    source: Source
    heap: Heap
    is_placed: bool = False  # one card, which stands next in its hand


class _Values(dict[Temp, Any]):
    """A list whose length is worked out is made by `deal` when it is first read."""

    deal: Callable[[Temp], None]

    def __missing__(self, temp: Temp) -> Any:
        self.deal(temp)
        return self[temp]


FEW_ROLLS = 300
_SECONDS_A_ROLL = 1e-5  # one by one
_MOST_WAITED_FOR = 50_000  # rolls
_LISTED_LATER = 10  # for each roll that is listed, the least that a roll which hangs on it adds
_FEW_PLACED, _MOST_PLACED = 4, 8
_PLACES_WAIT = 0.1  # seconds
_FEW_FORMS = 50
_FEW_ENDLESS_ROLLS = 100_000  # a list of those is exact more often
_EVERY_DIE = Fold(FoldPlan((1,), "", 0, (), None, "collect", NONE), [None], None)


class GeneralKernel(Kernel):
    """`formula` reads the sources' lists. `listing` makes a kernel that does without the sweep,
    and `counts` is how many totals that one keeps, if it lists no rolls. Where some dice hang on
    others, it counts them in stages, and `handed_on` gives what the first stage passes on."""

    def __init__(
        self,
        context: Pass,
        site: Site | None,
        inputs: Sequence[Temp],
        sources: Sequence[Source],
        formula: Block,
        handed_on: Block | None,
        listing: Callable[[], Kernel],
        lister: Callable[[Row, list[Part], Sequence[Fraction | int]], Listing | None],
        counts: int | None,
        plan_block: Callable[[Pass, Block], Piece],
    ) -> None:
        super().__init__(context, site)
        self.inputs, self.formula, self.counts = inputs, formula, counts
        self.sources, self.handed_on, self.listing = sources, handed_on, cache(listing)
        self.lister, self.form = lister, Form()
        self.dice = [PoolDice(context, one.roll, one.die, inputs, plan_block) for one in sources]
        context.lists_dice = True

    def work_out(self, args: Row) -> WeightTable:
        if not has_endless(args):
            with suppress(*CANNOT_SWEEP):
                return self._swept(args)
        return self.listing().table(args)

    def _swept(self, args: Row) -> WeightTable:
        parts = [
            (owner, cases)
            for owner, dice in enumerate(self.dice)
            for cases in dice.parts(args, [_EVERY_DIE])
        ]
        self.meter.expect(20 * prod(len(cases) for _, cases in parts))
        owners = [owner for owner, _ in parts]
        combined = list(product(*(cases for _, cases in parts)))[::-1]
        tables = [table for case in combined[0] for table in case.tables]
        is_endless = any(has_endless(face) for table, _, _ in tables for face in table.weights)
        if self.counts is not None and (is_endless or any(case.more for case in combined[0])):
            raise Unsuited  # totals of exploding dice have exact means there
        rolls = self._rolls([self.sources[owner] for owner in owners], combined[0])
        if rolls <= (_FEW_ENDLESS_ROLLS if is_endless else FEW_ROLLS):
            raise Unsuited
        rolls *= _LISTED_LATER if any(source.length for source in self.sources) else 1
        outcomes: list[tuple[Fraction | int, WeightTable]] = []
        sound_cases: list[tuple[Fraction | int, list[Dice]]] = []
        for cases in combined:
            chance, dice = prod(case.chance for case in cases), self._sound(owners, cases)
            sound, faulty = soundness([table for own in dice for table in own])
            if any(case.more for case in cases):
                sound, faulty = 0, [(1, WeightTable({}, 1, {self.context.lose(): 1}))]
            outcomes += [(chance * share, table) for share, table in faulty]
            sound_cases += [(chance * sound, dice)] * bool(sound)
        if not sound_cases:
            return mixed(outcomes, self.meter)
        chances, dice_by_case = zip(*sound_cases, strict=True)
        if self._is_better_in_stages(args, found := self._parts(dice_by_case)):
            raise Unsuited
        # A plain listing would leave another tail, and does not skip the rolls that fail.
        is_whole = not (outcomes or is_endless)
        listing = self._rival(args, found, chances, rolls if is_whole else None)
        table = Race(self.meter, self._either_way(args, found, chances), self.form).against(listing)
        table = mixed([*outcomes, (sum(chances), table)], self.meter)
        kinds = [kinds_in(result, set()) for result in self.formula.results]
        rows = self.meter.paced(table.weights.items(), 4)
        return table._replace(weights={tuple(map(restored, r, kinds)): w for r, w in rows})

    def _rival(
        self, args: Row, parts: list[Part], chances: Sequence[Fraction | int], rolls: int | None
    ) -> Listing | None:
        """The quicker way to list the rolls: in arrays or, if there are so many, one by one."""
        plainly = None
        if rolls and (rolls <= self.meter.limits.rows or self.handed_on):
            seconds = min(rolls, _MOST_WAITED_FOR) * _SECONDS_A_ROLL
            plainly = Listing(seconds, lambda: self.listing().table(args), is_last=True)
            if seconds < self.meter.seconds_to_arrays():
                return plainly
        in_arrays = self.lister(args, parts, chances)
        is_slower = plainly and in_arrays and in_arrays.seconds > (rolls or 0) * _SECONDS_A_ROLL
        return plainly if is_slower else in_arrays or plainly

    def _rolls(self, sources: list[Source], cases: Sequence[Scenario]) -> int:
        """About how many rows the other way would go through, before any dice that hang on them."""
        rolls, dice = 1, 0
        for source, case in zip(sources, cases, strict=True):
            for table, count, is_deck in [] if source.length else case.tables:
                faces, dice = max(1, len(table.weights)), dice + count
                sorted_rolls = comb(count + faces - 1, min(count, faces - 1, 40))
                is_in_order = is_deck or (source.is_order_read and self.counts is None)
                rolls *= faces ** min(count, 40) if is_in_order else sorted_rolls
        return rolls if self.counts is None else min(rolls, (dice + 1) ** self.counts)

    def _sound(self, owners: list[int], cases: Sequence[Scenario]) -> list[Dice]:
        """The dice of each source, in which a face that is only known as a range is a fault."""
        found: list[Dice] = [[] for _ in self.sources]
        self.meter.spend(100 * len(cases))
        for owner, case in zip(owners, cases, strict=True):
            for table, count, is_deck in case.tables:
                if any(map(has_endless, table.weights)):
                    table = without_endless(table, self.context.lose())
                found[owner].append((table, count, is_deck))
            is_one_die = case.chance == 1 and [count for _, count, _ in found[owner]] == [1]
            if self.sources[owner].length and not (is_one_die and not found[owner][0][0].faults):
                raise Unsuited
        return found

    def _parts(self, cases: Sequence[list[Dice]]) -> list[Part]:
        """A heap for each list, with the sorts of dice that it has in any of the cases."""
        sorts: dict[Row, dict[Any, tuple[Weights, list[int]]]] = {}
        parts: dict[Row, Part] = {}
        for at, source in enumerate(self.sources):
            own = sorts.setdefault(key := tuple(source.lists), {})
            for number, case in enumerate(cases):
                for table, count, _ in case[at]:
                    die = merged((r[1:] if r[0] else (), w) for r, w in table.weights.items())
                    if (name := frozenset(die.items())) not in own:
                        own[name] = die, [0] * len(cases)
                    own[name][1][number] += count
            if own:
                dice, columns = zip(*own.values(), strict=True)
                counts = None if source.length else list(zip(*columns, strict=True))
                is_next = source.is_dealt_next and tuple(self.sources[at - 1].lists) in parts
                if source.is_dealt_next and not is_next and self.sources[at - 1].is_dealt_next:
                    raise Unsuited  # an empty hand stands between two others
                is_deck = source.roll.op == "draw"
                parts[key] = Part(source, Heap(list(dice), counts, is_deck, is_next))
        return list(parts.values())

    def _is_better_in_stages(self, args: Row, parts: list[Part]) -> bool:
        """Whether the first roll hands on little to the later ones, such as dice of one face."""
        if not self.handed_on:
            return False
        terms = Guesser(self.context, True, True)
        terms.is_eager = True

        def forms(items: Any) -> int:
            if not is_list(terms.ordered(items)):
                return 1
            return comb(terms.lengths(items)[1] + (faces := len(terms.items(items))), faces)

        lengths = tuple([part.heap.counts and sum(part.heap.counts[0]) for part in parts])
        cases = terms.cases(partial(self._terms, self.handed_on, args, parts, terms, lengths))
        try:
            return all(forms(one) <= _FEW_FORMS for _, results, _ in cases for one in results)
        except Unsuited:
            return False
        finally:
            terms.forget()

    def _either_way(
        self, args: Row, parts: list[Part], chances: Sequence[Fraction | int]
    ) -> Sweeping:
        """Where many places are read, going by faces or by places may be far the quicker."""
        by_faces = partial(self._with_places, args, list(parts), chances)
        ways = {self._in_order(args, parts, chances): _PLACES_WAIT}
        try:
            return (yield from by_faces(_FEW_PLACED))
        except Unplaced:
            ways[by_faces(_MOST_PLACED)] = 0
        except Unordered:
            pass
        return (yield from in_turns(self.meter, ways))

    def _with_places(
        self,
        args: Row,
        parts: list[Part],
        chances: Sequence[Fraction | int],
        most: int,
    ) -> Sweeping:
        """A card that is read by its place is dealt as a hand of its own, as are those before."""
        while True:
            if sum(part.is_placed for part in parts) > most:
                raise Unplaced(0)
            heaps = [part.heap for part in parts]
            formula = partial(self._terms, self.formula, args, parts)
            try:
                problem = Problem(heaps, chances, formula)
                return (yield from swept(ByFaces, self.context, problem))
            except Unplaced as unplaced:
                for at, (source, heap, is_placed) in enumerate(parts):
                    if heap.is_deck and not is_placed and unplaced.sources & 2 << at:
                        if not heap.counts:
                            raise
                        cards = heap.counts[0][0]
                        first = heap._replace(counts=[(1,)] * len(chances))
                        rest = Heap(heap.sorts, [(cards - 1,)] * len(chances), True, True)
                        halves = [Part(source, first, True), Part(source, rest)]
                        parts[at : at + 1] = halves[:cards]
                        break
                else:
                    raise

    def _in_order(
        self, args: Row, parts: list[Part], chances: Sequence[Fraction | int]
    ) -> Sweeping:
        """Only for lists as they were rolled or drawn, in which each place is like any other."""
        for source, heap, _ in parts:
            is_as_rolled = list(source.lists) == source.roll.targets
            if not (is_as_rolled and heap.counts and len(heap.counts) == len(heap.sorts) == 1):
                raise Unsuited
        formula = partial(self._terms, self.formula, args, parts)
        problem = Problem([part.heap for part in parts], chances, formula)
        return (yield from swept(ByPlaces, self.context, problem))

    def _terms(
        self, formula: Block, args: Row, parts: list[Part], terms: Guesser, lengths: Row
    ) -> Case:
        values, dice = (
            _Values(zip(self.inputs, args, strict=True)),
            list[Any]([((), 0)] * len(parts)),
        )
        values.update((temp, ()) for one in self.sources if not one.length for temp in one.lists)

        def deal(at: int, count: int, fewest: int, most: int) -> None:
            source, heap, is_placed = parts[at]
            dice[at] = terms.dice(at, frozenset(heap.faces), fewest, most), count
            for column, temp in enumerate(source.lists):
                items = terms.mapped(dice[at][0], partial(_column, column))
                if is_placed:
                    items = terms.ahead(True, terms.item(items, 0), ())
                values[temp] = terms.union(values.get(temp, ()), items)

        def deal_late(temp: Temp) -> None:
            for at, (source, _, _) in enumerate(parts):
                if source.length and temp in source.lists:
                    # Every count is read alike, so that the states that it leads to can merge.
                    count = terms.known_now(term := values[source.length]) or 0
                    most = max(count, terms.largest(term))
                    if not 0 <= count <= most <= self.meter.limits.dice:
                        raise Unsuited
                    return deal(at, count, 0, most)
            raise Unsuited

        values.deal = deal_late
        for at, length in enumerate(lengths):
            if length is not None:
                deal(at, length, length, length)
        return *terms.block(formula, values), dice


def _column(at: int, die: Row) -> tuple[bool, Any]:
    if die and die[at] is None:
        raise Unsuited  # a skipped step as an item
    return bool(die), die[at] if die else None
