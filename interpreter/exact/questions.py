"""Choose how a question is answered: by kernels alone, or through a graph of its situations.

The graph is for choices, for floats, and for the exact means of tallies. It needs NumPy, and
SciPy if it is large. They are slow to import, so other questions never touch it.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ..dsl.check.goals import Manner, no_seat
from ..dsl.check.program import Query
from ..dsl.core.scope import Rule
from ..dsl.source.errors import Error, LimitError
from ..ir.flatten import Case
from ..ir.graph import Block, everything_in
from ..runtime.meter import Meter
from ..runtime.results import Odds
from . import answers
from .chains.clock import clock_of
from .sameness import form_of
from .solving.in_order import flatten_in_order, narrowed
from .solving.tallies import tallies_in

if TYPE_CHECKING:
    from ..runtime.strategies import Strategy
    from .solving.policy import Policy

_FINEST, _ROUGHEST = 1e-12, 0.01
_NO_CHOICES = Manner()


def odds(
    query: Query,
    cases: Sequence[Case],
    meter: Meter,
    manner: Manner = _NO_CHOICES,
    within: float | None = None,
) -> Iterator[Odds]:
    """With a goal, the query gives (given, value, goal). `within` allows floats."""
    _allow(within, meter)
    if not (manner.words or within):
        for case, found in zip(cases, answers.odds(query, cases, meter), strict=True):
            is_rough = meter.has_rounds and found.is_numeric and not found.mean_is_exact
            yield (is_rough and _with_exact_mean(query, case, meter)) or found
        return
    known: dict[Hashable, Odds] = {}  # by their flat forms, which cases often have in common
    for case in cases:
        with answers.within_limits(query, meter):
            if manner.goal:
                found = _with_best_play(query, case, meter, manner, within)
            else:
                block = flatten_in_order(query, case, meter, 2)
                block = narrowed(block, block.results)
                if (form := len(cases) > 1 and form_of(block)) not in known:
                    known[form] = _by_habit(query, case, block, meter, within)
                found = known[form]
        found.play = manner.words
        yield found


def solve(
    query: Query, case: Case, meter: Meter, manner: Manner, within: float | None = None
) -> Policy:
    from .solving.policy import Policy

    _allow(within, meter)
    with answers.within_limits(query, meter):
        return Policy(flatten_in_order(query, case, meter, 3), manner, within, meter)


def strategy(
    query: Query,
    case: Case,
    meter: Meter,
    manner: Manner,
    within: float | None = None,
    rules: Iterable[Rule] = (),
) -> Strategy:
    """The `rules` name their inputs, for the choices in the rules that they call."""
    from .solving.strategy import strategy_of

    _allow(within, meter)
    if not manner.goal:
        hint = "A step makes one with `choose:` and a list of options."
        raise Error("This rule has no choices, so there is no strategy.", query.site.place, hint)
    with answers.within_limits(query, meter):
        return strategy_of(query, case, meter, manner, within, rules)


def check_seat(query: Query, cases: Sequence[Case], meter: Meter, manner: Manner) -> None:
    """Refuse a seat that chooses in none of the cases, in which every choice is left open."""
    from .solving.seats import seats_without

    seats: set[Any] = set()
    for case in cases:
        with answers.within_limits(query, meter):
            found = seats_without(manner.play[1], flatten_in_order(query, case, meter, 3), meter)
        if found is None:
            return
        seats |= found - {None}
    if seats and manner.seat is not None:
        raise no_seat(manner.seat, [str(seat) for seat in sorted(seats)])


def _allow(within: object, meter: Meter) -> None:
    if within is not None and not (isinstance(within, float) and _FINEST <= within <= _ROUGHEST):
        raise Error(f"`within` is a number from 1e-12 to 0.01, such as 1e-9, not {within!r:.40}.")
    meter.in_floats = within is not None


def _with_best_play(
    query: Query, case: Case, meter: Meter, manner: Manner, within: float | None
) -> Odds:
    from .solving.outcomes import odds_of_goal

    policy = solve(query, case, meter, manner, within)
    return (
        odds_of_goal(query, policy, within, meter)
        or _through_graph(query, policy.block, meter, within)
        or answers.odds_of_block(query, policy.block, meter)
    )


def _by_habit(query: Query, case: Case, block: Block, meter: Meter, within: float | None) -> Odds:
    """Rounds are slow to write out, so their block is used as it is, with its dice in order."""
    if not any(one.op == "rounds" for one in everything_in(block.statements)):
        return next(answers.odds(query, [case], meter))
    return _through_graph(query, block, meter, within) or answers.odds_of_block(query, block, meter)


def _through_graph(query: Query, block: Block, meter: Meter, within: float | None) -> Odds | None:
    if not _needs_graph(block, within):
        return None
    from .solving.outcomes import odds_of_chain

    meter.held = 0
    return odds_of_chain(query, block, within, meter)


def _with_exact_mean(query: Query, case: Case, meter: Meter) -> Odds | None:
    """For a rule with no choices, if a tally is all that keeps kernels from its mean."""
    held = meter.held
    try:
        with answers.within_limits(query, meter):
            block = flatten_in_order(query, case, meter, 2)
            block = narrowed(block, block.results)
            if not _needs_graph(block, None) or answers.explodes(block):
                return None
            from .solving.outcomes import odds_of_chain

            return odds_of_chain(query, block, None, meter, deepest=128)
    except LimitError:  # The rough answer stands, with its bound.
        return None
    finally:
        meter.held = held


def _needs_graph(block: Block, within: float | None) -> bool:
    """Kernels keep an exact mean for a count of rounds, but for no other tally."""
    loops = [one for one in everything_in(block.statements) if one.op == "rounds"]
    clocks = {one.blocks[0].params[at] for one in loops if (at := clock_of(one)) is not None}
    return bool(loops and (within or tallies_in(block).keys() - clocks))
