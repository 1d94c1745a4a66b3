"""Ask a question's kernel for its table, and turn that into odds with a small, stated tail.

The *tail* is the chance that lies past the cuts. If it is too large, or a later cut would settle a
test, the question is asked again. A first pass cuts `1d6!` near 110, which leaves `1d6! > 200` open
by a *gap* of about 90. Later passes cut beyond 200, and the answer is exact.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from math import ceil, inf
from typing import Any

from ..dsl.check.program import Query
from ..dsl.core.types import NUMBER, Whole
from ..dsl.source.errors import Cancelled, Error
from ..ir.builder import TooBig
from ..ir.flatten import Case
from ..ir.graph import Block, Fixed, Statement, everything_in
from ..runtime.meter import Meter, TooLargeToCount, stop_if_cancelled
from ..runtime.results import Odds, Rest, percent
from ..runtime.run import Refused
from ..runtime.values import exported, is_exported_as_held
from .endless.growth import tail_sizes
from .endless.ranges import CAREFUL, CAREFUL_ORDER, Endless, endless_in, has_endless
from .plan import planning
from .plan.flattening import flatten_for_odds
from .tables import LOST, Kernel, Pass, Row, WeightTable

LARGEST_TAIL = Fraction(1, 10**12)
_FIRST_EPSILON = Fraction(1, 10**14)
_FIRST_HORIZON = 64
_USUAL_CUT = 200
_FARTHEST_CUT = 20_000
_MOST_PASSES = 12
_MOST_REFINEMENTS = 3
_FEW_TICKS = 10
_FEW_ROLLS = 12
_CLOSE_ENOUGH = 1e-3
_ROUGHEST = 1e100


def odds(query: Query, cases: Sequence[Case], meter: Meter) -> Iterator[Odds]:
    """The cases share one plan and its memos, unless knowing their inputs gives a better plan."""
    with within_limits(query, meter):
        block, rows = flatten_for_odds(query, cases, meter)
        question = Passes(
            query, block, meter, lambda: flatten_for_odds(query, cases, meter, True)[0]
        )
        if block.params and question.context.lists_dice:
            yield from (next(odds(query, [case], meter)) for case in cases)
        else:
            yield from map(question.answer, rows)


def odds_of_block(query: Query, block: Block, meter: Meter) -> Odds:
    return Passes(query, block, meter).answer(())


def odds_of_table(query: Query, block: Block, table: WeightTable, meter: Meter) -> Odds | None:
    """From a table of (given, value) that was found some other way."""
    context = Pass(meter, CAREFUL, _FIRST_EPSILON, 0, max(_FIRST_HORIZON, len(table.weights)))
    return _read(query, block, context, table, (), has_given=True)


def explodes(block: Block) -> bool:
    """Whether any dice have modifiers, which may roll them again without end."""
    return any(
        one.op == "modify"
        or (one.op == "roll" and (not isinstance(one.args[2], Fixed) or one.args[2].value))
        for one in everything_in(block.statements)
    )


def first_pass(block: Block, meter: Meter) -> Pass:
    meter.has_rounds = any(one.op == "rounds" for one in everything_in(block.statements))
    overrides = CAREFUL | CAREFUL_ORDER if explodes(block) else CAREFUL if meter.has_rounds else {}
    return Pass(meter, overrides, _FIRST_EPSILON, 0, _FIRST_HORIZON)


@contextmanager
def within_limits(query: Query, meter: Meter) -> Iterator[None]:
    meter.site = query.site
    stop_if_cancelled(meter.cancel)
    try:
        yield
    except TooBig:
        raise meter.passed("work") from None
    except RecursionError:
        raise meter.passed("depth") from None
    except MemoryError:
        raise meter.passed("megabytes", "The computer had less than that to give. ") from None


def _rolls_for_each_of_few(one: Statement) -> bool:
    items = one.args[0] if one.op == "each" and one.random else None
    return type(items) is Fixed and 1 < len(items.value) <= _FEW_ROLLS


class Passes:
    """If its first plan is too large, the block that `flatten_again` gives may have a better."""

    def __init__(
        self,
        query: Query,
        block: Block,
        meter: Meter,
        flatten_again: Callable[[], Block] | None = None,
    ) -> None:
        self.query, self.meter, self.flatten_again = query, meter, flatten_again
        given = block.results[0]
        self.has_given = not (isinstance(given, Fixed) and given.value)
        self.block = self._asked(block)
        self.may_fail = any(one.fails and not one.blocks for one in everything_in(block.statements))
        self.overrides = first_pass(block, meter).overrides
        self.is_first_plan = True
        self._plan(_FIRST_EPSILON, 0, _FIRST_HORIZON)

    def _asked(self, block: Block) -> Block:
        return Block(block.params, block.statements, block.results[not self.has_given :])

    def _plan(self, epsilon: Fraction, extra: int, horizon: int) -> None:
        self.meter.held = 0
        self.context = Pass(self.meter, self.overrides, epsilon, extra, horizon)
        self.context.is_first_plan = self.is_first_plan
        self.kernel: Kernel = planning.plan(self.context, self.block)

    def _table(self, args: Row) -> WeightTable:
        context, site = self.context, self.meter.site
        try:
            return self.kernel.table(args)
        except TooLargeToCount:
            is_pooled = any(map(_rolls_for_each_of_few, everything_in(self.block.statements)))
            if self.is_first_plan and self.flatten_again and is_pooled:
                self.block = self._asked(self.flatten_again())
            elif not context.has_second_plan:
                raise
        self.is_first_plan, self.meter.site, self.meter.table = False, site, {}
        self._plan(context.epsilon, context.extra, context.horizon)
        return self.kernel.table(args)

    def answer(self, args: Row) -> Odds:
        """Cut later still if the tail leaves the mean or the spread too rough."""
        started = self.meter.ticks
        odds = self._with_small_tail(args)
        for _ in range(_MOST_REFINEMENTS if odds.tail and odds.is_numeric else 0):
            roughness = _roughness(odds, self.meter.ticks - started < _FEW_TICKS)
            if not 1 < roughness < _ROUGHEST:
                break
            context, kernel = self.context, self.kernel
            try:
                epsilon = min(context.epsilon, odds.tail) / ceil(1000 * roughness)
                self._plan(epsilon, context.extra, 2 * context.horizon)
                odds = self._with_small_tail(args)
            except Cancelled:
                raise
            except Error:  # The rough answer stands, with its bound.
                self.context, self.kernel = context, kernel
                break
        return odds

    def _with_small_tail(self, args: Row) -> Odds:
        """Ask again with later cuts while that would settle a test, or the tail is too large."""
        last_gap = inf
        for _ in range(_MOST_PASSES):
            table, context = self._table(args), self.context
            if table.faults:
                self._refuse_faults(table)
            odds = _read(self.query, self.block, context, table, args, self.has_given)
            if odds is not None and not odds.tail:
                return odds
            if further := self._further(odds, last_gap):
                last_gap = context.gap
                self._plan(context.epsilon, context.extra + further, context.horizon)
            elif odds is None or odds.tail > LARGEST_TAIL:
                tail, last_gap = 1 if odds is None else odds.tail, 0
                tighter = 10 ** len(str(ceil(10 * tail / LARGEST_TAIL)))
                self._plan(context.epsilon / tighter, context.extra, 2 * context.horizon)
            else:
                return odds
        problem = "What is `given` did not happen in any roll that was followed."
        raise Error(
            problem if self.has_given and odds is None else "Too much of this goes on without end.",
            self.query.site.place,
            "Loosen the condition, give the explosions a `depth`, or simulate it instead.",
        )

    def _further(self, odds: Odds | None, last_gap: float) -> int:
        """How much later to cut, if at all. Two endless rolls that are compared leave a gap
        wherever they are cut, so it is followed only while it closes, or if it is a new one."""
        context = self.context
        gap, is_first = ceil(context.gap), last_gap == inf
        if is_first and context.is_hopeless:
            # The tail will stay. Still, no failure and no only answer should hide in it.
            is_worth_it = self.may_fail or odds is None or len(odds) == 1
        else:
            is_new = gap > 3 * (context.extra + _USUAL_CUT)
            is_worth_it = is_new or (gap < last_gap and not context.is_hopeless)
        further = gap if is_first else gap and 4 * gap + context.extra // 8
        return further if is_worth_it and context.extra + further <= _FARTHEST_CUT else 0

    def _refuse_faults(self, table: WeightTable) -> None:
        faults = self.context.faults
        sites = [site for site in table.faults if site != LOST]
        if sites:
            # A refusal most likely guards against whatever else went wrong.
            refusals = [site for site in sites if isinstance(faults[site].failure, Refused)]
            site = max(refusals or sites, key=table.faults.__getitem__)
            chance = Fraction(table.faults[site], table.total)
            raise faults[site].error(
                self.meter.limits, _how_often(chance, LOST not in table.faults)
            )


def _read(
    query: Query, block: Block, context: Pass, table: WeightTable, args: Row, has_given: bool
) -> Odds | None:
    """None if nothing short of the cut meets the condition."""
    lost = table.faults.get(LOST, 0)
    rows = table.weights.items()
    if has_given:
        outcomes = [(value, weight) for (holds, value), weight in rows if holds]
    else:
        outcomes = [(value, weight) for (value,), weight in rows]
    total = (sum(weight for _, weight in outcomes) + lost) if has_given else table.total
    if not total:
        raise Error("What is `given` can never happen.", hint="Loosen it, or change the inputs.")
    beyond: Any = None if lost else 0  # what the outcomes past the cut add to the mean
    ranges = []
    endless = [one for one in outcomes if has_endless(one[0])] if context.overrides else []
    if endless:
        outcomes = [one for one in outcomes if not has_endless(one[0])]
    for value, weight in endless:
        lost += weight
        has_mean = beyond is not None and type(value) is Endless and value.mean is not None
        if type(value) is Endless:
            ranges.append((value.low, value.high, weight))
        beyond = beyond + value.mean * weight if has_mean else None
        for number in endless_in(value):
            if number.width != inf:
                context.lose(number.width)
    if not outcomes:
        return None
    if context.has_swept and is_exported_as_held(query.type):
        paced = context.meter.paced(outcomes, 2)
        outcomes = [(v if v is None else exported(v, query.type, True), w) for v, w in paced]
    rest, tail = Rest(lost, beyond, ranges), lost and Fraction(lost, total)
    if tail and tail <= LARGEST_TAIL:
        rest = rest._replace(
            sizes=_sizes(query, block, context, args, tail, Fraction(total, table.total))
        )
    return Odds(outcomes, total, query.type, rest)


def _sizes(
    query: Query, block: Block, context: Pass, args: Row, tail: Fraction, given: Fraction
) -> tuple[float, float]:
    type = query.type
    if type == NUMBER or isinstance(type, Whole):
        followed = context.horizon + context.extra
        first, second = tail_sizes(context.meter, followed, block, args, tail, given)
        return (first, second) if first < _ROUGHEST else (inf, inf)
    return float(tail), float(tail)


def _roughness(odds: Odds, is_quick: bool) -> float:
    """How many times too large the bounds are. A mean should be good to the places that are
    printed and, if the question is quick, a standard deviation to a hundredth of itself."""
    roughness = 0.0
    if _CLOSE_ENOUGH < (error := odds.mean_error) < inf:
        roughness = error / max(_CLOSE_ENOUGH, abs(float(odds.mean)) / 10**6)
    if is_quick and _CLOSE_ENOUGH < (error := odds.stdev_error) < inf:
        ratio = error / max(_CLOSE_ENOUGH, odds.stdev / 100)
        roughness = max(roughness, ratio * ratio)
    return roughness


def _how_often(chance: Fraction, is_exact: bool) -> str:
    if chance == 1:
        return "This always happens."
    if is_exact and chance.denominator < 10**12:
        return f"This has a chance of {percent(chance)} ({chance})."
    rough = Decimal(chance.numerator) / Decimal(chance.denominator)
    return f"This has a chance of {percent(chance)} (about {rough:.3g})."
