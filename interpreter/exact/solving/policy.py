"""Solve a question's choices for its goal, and follow the play that is found."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import inf, isnan
from typing import Any, NamedTuple

import numpy as np

from houserule.dsl.check.goals import Manner
from houserule.dsl.core.dice import Failure
from houserule.dsl.core.nodes import Site
from houserule.dsl.source.errors import Error
from houserule.ir.codegen import compile_block
from houserule.ir.graph import Block, Fixed, Statement, Temp
from houserule.runtime.meter import Meter
from houserule.runtime.run import Replay

from ..answers import first_pass
from ..endless.ranges import Endless
from ..tables import Row
from .exactly import NoFiniteBest, solve_exactly
from .exploring.explorer import Explorer
from .exploring.stages import Stage, stages_of
from .floats import solve_in_floats
from .graphs.graph import LEAST, MOST, GameGraph
from .graphs.numbering import Array
from .in_order import DECIDE, narrowed, rebuilt
from .proof import Worths
from .tallies import tallies_in

_FLOATS_FIT = 10  # times as many situations as fractions do
_DEEPEST = 5_000  # rounds that the shortest way to any situation can take
_ROUGH = 1e-6  # enough to rule out most options before fractions weigh the rest


class Solution(NamedTuple):
    """`mean` is exact if its `bound` is 0."""

    mean: Fraction
    bound: float
    worths: Worths


def explorer_of(
    block: Block, meter: Meter, is_exact: bool, aim_of: Callable[[Any], int] = lambda _: MOST
) -> tuple[Explorer, set[Temp]]:
    """An explorer whose earnings add to the block's last result, and what carries its tallies."""
    tallies = tallies_in(block)
    opened = ("decide", "rounds") if tallies or not is_exact else DECIDE
    most = meter.limits.states * (1 if is_exact else _FLOATS_FIT)
    stages = stages_of(block, tallies, opened)
    tabulated = [one for stage in stages if stage.kind == "roll" for one in stage.statements]
    context = first_pass(Block((), tabulated), meter)
    meter.has_rounds |= any(stage.kind == "round" for stage in stages)
    explorer = Explorer(stages, context, aim_of, most)
    return explorer, {temp for tally in tallies.values() for temp in tally.carriers}


def _number(value: Any) -> Any:
    """An endless roll counts as its mean or, failing that, as the last value before its cut."""
    if type(value) is not Endless:
        return value or 0
    return next(
        one for one in (value.mean, value.low, value.high, 0) if one not in (None, inf, -inf)
    )


def solution_of(graph: GameGraph, within: float | None, meter: Meter, site: Site) -> Solution:
    """Best play for the last part of the answers, in fractions unless `within` is given."""
    payoffs = [_number(answer and answer[-1]) for answer in graph.answers]
    amounts, graph.amounts, meter.site = graph.amounts, list(map(_number, graph.amounts)), site
    try:
        worths = solve_in_floats(graph, payoffs, within or _ROUGH, meter)
        if isnan(worths.values[0]):
            raise never_ends(site)
        if within:
            return Solution(Fraction(worths.values[0]), worths.bound, worths)
        contenders, nodes, edges = graph.along(_may_be_best(graph, worths))
        mean, positions = solve_exactly(contenders, payoffs, meter)
    finally:
        graph.amounts = amounts
    choosers = contenders.aim.nonzero()[0]
    taken = edges[contenders.first[choosers] + positions[choosers]]
    worths.positions[nodes[choosers]] = taken - graph.first[nodes[choosers]]
    return Solution(mean, 0.0, worths)


def never_ends(site: Site) -> Error:
    hint = "There is a chance that its `until` can no longer come true, however it is played."
    return Error("This rule never ends.", site.place, hint)


def worths_of(graph: GameGraph, worths: Worths, edges: Array) -> Array:
    earned = np.array(list(map(_number, graph.amounts)), float)
    found: Array = worths.values[graph.target[edges]]
    return found if graph.earns is None else found + earned[graph.earns[edges]]


def _may_be_best(graph: GameGraph, worths: Worths) -> Array:
    choosers, is_open = graph.aim.nonzero()[0], np.ones(len(graph.target), bool)
    edges, best = graph.edges_of(choosers), worths.values[choosers].repeat(graph.sizes[choosers])
    is_open[edges] = abs(worths_of(graph, worths, edges) - best) <= 4 * worths.bound
    return is_open


class Positions(dict[Row, int]):
    """The option that is taken for each row. One that was never met lies past a cut."""

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)

    def __missing__(self, row: Row) -> int:
        return 0


class _Reached(Exception):
    pass


class Policy:
    """Best play for the last result of a block that gives (given, value, goal)."""

    def __init__(
        self,
        whole: Block,
        manner: Manner,
        within: float | None,
        meter: Meter,
        named: Collection[Temp] = (),
    ) -> None:
        """Situations are told apart by what bears on the goal, and by whatever is `named`."""
        assert manner.goal
        self.whole, self.limits = whole, meter.limits
        aim, against = MOST if manner.goal.is_most else LEAST, manner.against
        site = Site(manner.goal.formula.place, "the goal")
        self.of_goal = block_of_goal(whole, named)
        self.explorer, self.carriers = explorer_of(
            self.of_goal,
            meter,
            within is None,
            lambda seat: -aim if against is not None and seat == against else aim,
        )
        rounds = 0
        while self.explorer.advance():
            if (rounds := rounds + 1) >= min(meter.limits.rounds, _DEEPEST):
                raise Error(
                    f"After {rounds:,} rounds, this still comes to situations that are new.",
                    site.place,
                    "Best play needs an end to them. Cap whatever keeps growing, or stop at a "
                    "limit, such as `pot >= 100`.",
                )
        self.graph, self.numbers = self.explorer.graph(is_last=True)
        try:
            self.solution = solution_of(self.graph, within, meter, site)
        except NoFiniteBest:
            raise Error(
                f"There is no finite best for `{manner.goal}`: playing on always does better.",
                site.place,
                "Cap it with `min` or `max`, or give `until` a last round.",
            ) from None
        self.choices = {s.targets[0]: s for s in self.explorer.stages if s.kind == "decide"}
        self.tables: dict[Stage, dict[Row, int]] = {}

    def nodes_of(self, stage: Stage) -> Array:
        return self.numbers[self.explorer.nodes[stage].array]

    def rows_of(self, stage: Stage, temps: Sequence[Temp]) -> list[Row]:
        """What these hold in each situation of a stage."""
        if (known := self.explorer.situations.get(stage)) is None:
            return []
        at = [stage.live.index(temp) for temp in temps]
        columns = [known.books[i].decode(known.columns[i].array) for i in at]
        return list(zip(*columns, strict=True)) if at else [()] * known.size

    def key(self, stage: Stage) -> list[Temp]:
        """A tally adds the same to every option, so play does not look at it."""
        return [temp for temp in stage.live if temp not in self.carriers]

    def _table(self, stage: Stage, values: Array) -> Positions:
        return Positions(zip(self.rows_of(stage, self.key(stage)), values.tolist(), strict=True))

    def _rewritten(
        self, look_up: Callable[[Stage, Temp], Statement], one: Statement
    ) -> list[Statement]:
        if one.op != "decide":
            return [one]
        stage, row = self.choices[one.targets[0]], Temp()
        return [Statement("tuple", self.key(stage), [row]), look_up(stage, row)]

    @cached_property
    def block(self) -> Block:
        """Gives (given, value), with a look-up in place of each choice."""

        def look_up(stage: Stage, row: Temp) -> Statement:
            table = self._table(stage, self.solution.worths.positions[self.nodes_of(stage)])
            return Statement("item", [Fixed(table), row], stage.targets)

        return narrowed(self.whole, self.whole.results[:2], partial(self._rewritten, look_up))

    @cached_property
    def _replay(self) -> Callable[..., Any]:
        def look_up(stage: Stage, row: Temp) -> Statement:
            return Statement("decide", [row, Fixed(None), Fixed(stage)], stage.targets)

        return compile_block(rebuilt(self.whole, partial(self._rewritten, look_up)))

    def advice(
        self, faces: Collection[Any], positions: Iterable[int]
    ) -> tuple[int, list[float | None]]:
        """At the choice that follows these dice and choices: the best position, and the mean of the
        goal after each option, which is None if the game may then never end."""
        past = iter(positions)

        class Asking(Replay):
            def decide(self, row: Any, seat: Any, stage: Any) -> int:
                if (position := next(past, None)) is None:
                    raise _Reached(stage, row)
                return position

        try:
            self._replay(Asking(self.limits, list(faces)))
        except _Reached as reached:
            return self._advice(*reached.args)
        except Failure:
            pass  # play itself will report it
        return 0, []

    def _advice(self, stage: Stage, row: Row) -> tuple[int, list[float | None]]:
        if stage not in self.tables:
            self.tables[stage] = self._table(stage, self.nodes_of(stage))
        if (node := self.tables[stage].get(row)) is None:
            return 0, []
        worths = self.solution.worths
        found = worths_of(self.graph, worths, self.graph.edges_of(np.array([node]))).tolist()
        return int(worths.positions[node]), [None if isnan(one) else one for one in found]


def block_of_goal(whole: Block, named: Collection[Temp] = ()) -> Block:
    return narrowed(whole, whole.results[2:], partial(_bare, named))


def _bare(named: Collection[Temp], one: Statement) -> list[Statement]:
    """A choice without the other names, which are there only for a table of strategy."""
    if one.op != "decide":
        return [one]
    args = [*one.args[:3], *(arg for arg in one.args[3:] if arg in named)]
    return [Statement(one.op, args, one.targets, one.site)]
