"""Count many cases of one question, keeping the others where one is faulty."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ...dsl.check.program import Query
from ...dsl.source.errors import Cancelled, Error
from ...runtime.meter import Meter, TooLargeToCount
from ...runtime.results import Odds
from ..game import Game, Solving

if TYPE_CHECKING:
    from ...ir import Case

T = TypeVar("T")

_PACE_SHARE = 16  # the pace is judged after one part in so many of the time
_MARGIN = 1.25  # for a pace that may yet quicken


class Group(NamedTuple):
    """Neighbouring settings of one program, which share a plan."""

    game: Game[Any]
    query: Query
    places: list[int]
    cases: list[Case]


def has_rounds(game: Game[Any], rule: str) -> bool:
    reached = game.index.reached(("rules", game.rule(rule).name))
    return any(path[2:] == ("until",) for path in reached)


def each_answer(
    game: Game[Any], rule: str, query: Query, cases: Sequence[Case], meter: Meter, solving: Solving
) -> Iterator[Odds | Error]:
    """The odds of each case, or why it has none. Only work that is too large stops them all."""
    return despite_faults(lambda some: game.answers(rule, query, some, meter, solving), cases)


def despite_faults(
    ask: Callable[[Sequence[Case]], Iterator[Odds]], cases: Sequence[Case]
) -> Iterator[Odds | Error]:
    """Cases share a plan, which a fault ends. After one, they are asked in growing batches."""
    done, size = 0, len(cases)
    while done < len(cases):
        batch, first = cases[done : done + size], done
        try:
            for odds in ask(batch):
                done += 1
                yield odds
            size *= 8
        except (Cancelled, TooLargeToCount):
            raise
        except Error as error:
            # A fault before the first answer may be that of any case in the plan.
            if done > first or len(batch) == 1:
                done += 1
                yield error.with_traceback(None)
            size = 1


def in_time(items: Iterable[T], count: int, meter: Meter) -> Iterator[T]:
    """Give up as soon as the pace shows that `count` items would take too long.
    The first sets no pace, since the others share its work."""
    started = 0.0
    for done, item in enumerate(items):
        yield item
        now = meter.now()
        started = started if done else now
        spent, left = now - started, meter.deadline - now
        needed = spent / done * (count - done - 1) if done > 1 else 0
        if spent * _PACE_SHARE > left and needed > max(0, _MARGIN * left):
            raise meter.passed("seconds", "It was stopped early, since it would take longer. ")
