"""The engine's terms: rows, tables, kernels and passes.

A *row* is a tuple of values. A *table* (`WeightTable`) gives each row a whole-number weight, and a
row's chance is its weight over the total: `1d4 > 1` is {(False,): 1, (True,): 3} out of 4. Rolls in
which the rule fails are its *faults*. A *kernel* is a function from a row of inputs to a table.
A roll with no end, such as `1d6!`, is *cut* at some depth, and a *pass* is one try with one cut.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from math import gcd, inf, lcm, log
from operator import itemgetter
from typing import Any, NamedTuple

from ..dsl.core.dice import Failure
from ..dsl.core.nodes import Site
from ..ir.codegen import compile_block, site_of
from ..ir.graph import Atom, Block, Fixed, Temp
from ..runtime.meter import Meter
from ..runtime.run import Fault, Spent
from .endless.ranges import Undecided

Row = tuple[Any, ...]
Weights = dict[Any, int]
LOST = "lost"  # the key under `faults` of chance that lies past a cut
_NO_FAULTS: Mapping[Any, int] = {}
_TRIAL_MEMO = 1_000  # a kernel that is never asked the same thing twice stops remembering


class WeightTable(NamedTuple):
    """`total` is the sum of `weights` and of `faults`, which are keyed by their site."""

    weights: Weights
    total: int
    faults: Mapping[Any, int] = _NO_FAULTS


def reduced(weights: Weights, total: int, faults: Mapping[Any, int] = _NO_FAULTS) -> WeightTable:
    common = gcd(total, *weights.values(), *faults.values())
    if common > 1:
        weights = {row: weight // common for row, weight in weights.items()}
        faults = {key: weight // common for key, weight in faults.items()}
    return WeightTable(weights, total // common, faults)


def add_into(into: Weights, weights: Mapping[Any, int], scale: int) -> None:
    get = into.get
    for key, weight in weights.items():
        into[key] = get(key, 0) + weight * scale


def merged(rows: Iterable[tuple[Any, int]]) -> Weights:
    """Equal rows become one, with the sum of their weights."""
    weights: Weights = {}
    for row, weight in rows:
        weights[row] = weights.get(row, 0) + weight
    return weights


def mixture(parts: Iterable[tuple[int, WeightTable]], meter: Meter) -> WeightTable:
    """One of the tables, chosen by weight."""
    parts = [part for part in parts if part[0]]
    if len(parts) == 1:
        return parts[0][1]
    scale = lcm(*{table.total for _, table in parts})
    weights: Weights = {}
    faults: Weights = {}
    meter.table = weights
    for weight, table in parts:
        share = weight * (scale // table.total)
        meter.spend(len(table.weights) * (1 + (scale.bit_length() >> 10)))
        add_into(weights, table.weights, share)
        add_into(faults, table.faults, share)
    return reduced(weights, scale * sum(weight for weight, _ in parts), faults)


def gathered(tables: Iterable[WeightTable], meter: Meter) -> list[WeightTable]:
    """Tables that nothing remembers take up memory while the rest of them are worked out."""
    found, size = [], 0
    try:
        for table in tables:
            found.append(table)
            size += meter.hold(table.weights)
    finally:
        meter.release(size)
    return found


def picker(wanted: Sequence[Atom], among: Sequence[Temp]) -> Callable[[Row], Row]:
    """From a row of `among`, the row of `wanted`, some of which may be fixed."""
    fixed = [atom for atom in wanted if isinstance(atom, Fixed)]
    positions = {key: index for index, key in enumerate([*among, *fixed])}
    indices, values = [positions[key] for key in wanted], tuple(atom.value for atom in fixed)
    alone = slice(indices[0], indices[0] + 1) if indices else slice(0)
    pick: Callable[[Row], Row] = itemgetter(*indices) if len(indices) > 1 else itemgetter(alone)
    return (lambda row: pick(row + values)) if fixed else pick


class Pass:
    """One attempt at a question, with endless rolls cut at one precision.

    A roll is cut where at most `epsilon` of its chance is left, and `extra` higher still.
    """

    def __init__(
        self,
        meter: Meter,
        overrides: Mapping[str, Callable[..., Any]],
        epsilon: Fraction,
        extra: int,
        horizon: int,
    ) -> None:
        self.meter, self.overrides = meter, overrides
        self.epsilon, self.extra, self.horizon = epsilon, extra, horizon
        self.faults: dict[Any, Fault] = {}
        self.gap: float = 0  # the most that a later cut would have settled
        self.is_hopeless = False  # something was undecided that no cut would settle
        self.lists_dice = self.has_swept = False
        # Many totals of dice that roll again are counted together, or if that fails, in stages.
        self.is_first_plan = self.has_second_plan = False
        self.shared: dict[object, Kernel] = {}  # by their form

    def compile(self, block: Block) -> Callable[..., Row]:
        return compile_block(block, run=self.meter, overrides=self.overrides)

    def depth(self, again: Fraction, chains: int) -> int:
        """After how many explosions, each with this chance, at most `epsilon` is left of chains."""
        rarity = log(again.denominator) - log(again.numerator)
        return int(log(max(1, chains) * self.epsilon.denominator) / rarity) + 1

    def lose(self, gap: float = inf) -> str:
        if gap == inf:
            self.is_hopeless = True
        else:
            self.gap = max(self.gap, gap)
        return LOST

    def key_of(self, error: Failure | Undecided, site: Site | None = None) -> Any:
        """Where the chance of a row that raised this is counted."""
        if isinstance(error, Undecided):
            return self.lose(error.gap)
        fault = Fault(error, site_of(error) or site)
        if isinstance(error, Spent):
            raise fault.error(self.meter.limits) from None
        self.faults.setdefault(fault.site, fault)
        return fault.site


class Kernel:
    """Gives the table of some temporaries for the values of others, and remembers it."""

    def __init__(self, context: Pass, site: Site | None) -> None:
        self.context, self.meter, self.site = context, context.meter, site
        self.memo: dict[Row, WeightTable] = {}
        self.is_asked_again = False
        self.mixable: Collection[Temp] = ()  # inputs over which `mixed` beats one call at a time

    def table(self, args: Row) -> WeightTable:
        found = self.memo.get(args)
        if found is not None:
            self.is_asked_again = True
            return found
        meter = self.meter
        outer, meter.site = meter.site, self.site or meter.site
        try:
            found = self.work_out(args)
        except (Failure, Undecided) as error:
            found = WeightTable({}, 1, {self.context.key_of(error, self.site): 1})
        if self.is_asked_again or len(self.memo) < _TRIAL_MEMO:
            self.memo[args] = found
            meter.hold(found.weights)
        meter.site = outer
        return found

    def tables_for(self, several: Sequence[Row]) -> list[WeightTable]:
        """The table for each of the arguments, all in memory at once."""
        first = [self.table(args) for args in several[:_TRIAL_MEMO]]
        rest = map(self.table, several[_TRIAL_MEMO:])
        return first + (list(rest) if self.is_asked_again else gathered(rest, self.meter))

    def mixed(self, cases: Mapping[Row, int]) -> WeightTable:
        """The table for arguments that are drawn by these weights, and differ only if mixable."""
        raise NotImplementedError

    def work_out(self, args: Row) -> WeightTable:
        raise NotImplementedError
