"""One question about a pool, as a *fold*: a small state that is updated face by face.

`step` hears that so many dice show a face, `close` that no more will, and `finish` gives the
answer. For the sum of the highest two, the state is (dice passed, total). From (0, 0), one 6 gives
(1, 6), then three 4s give (2, 10), which is *settled*: no further die can change it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from houserule.dsl.core.dice import window
from houserule.ir.graph import Atom, Block, Temp, temps
from houserule.runtime.primitives import PRIMITIVES, run_from
from houserule.runtime.run import Run

from ..endless.ranges import larger, smaller


class FoldPlan(NamedTuple):
    """Take the features at `sides`, give them a `shape`, map each part, and reduce those.

    A shape is none, `window` (what some keeps and drops leave), `sets`, `runs`, or `pairs` of two
    sides. Sets and pairs may keep only the best few. `order` is 1 for highest first, and -1 for
    lowest first.
    """

    sides: tuple[int, ...]
    shape: str
    order: int
    windows: tuple[tuple[Atom, Atom], ...]
    mapper: Block | None
    reducer: str
    default: Atom

    @property
    def settings(self) -> list[Atom]:
        return [self.default, *(atom for one in self.windows for atom in one)]

    def reads(self) -> list[Temp]:
        return temps(self.settings) + (self.mapper.reads() if self.mapper else [])


def _extreme(pick: Callable[[Any, Any], Any]) -> Callable[[Any, Any, int], Any]:
    return lambda best, value, _: value if best is None else pick(best, value)


# The start of each reducer, and how it takes in `count` items that are `value`.
_REDUCERS: dict[str, tuple[Any, Callable[[Any, Any, int], Any]]] = {
    "sum": (0, lambda total, value, count: total + value * count),
    "top": (None, _extreme(larger)),
    "bottom": (None, _extreme(smaller)),
    "collect": ((), lambda items, value, count: items + (value,) * count),
}


class Fold:
    """A plan with its settings filled in. As a fold it serves for no shape; see its subclasses."""

    def __init__(
        self, plan: FoldPlan, settings: Sequence[Any], mapper: Callable[[Any], Any] | None
    ) -> None:
        self.sides, self.shape, self.order, _, _, self.reducer, _ = plan
        self.plan, self.side = plan, self.sides[0]
        self.default = settings[0]
        self.windows = list(zip(settings[1::2], settings[2::2], strict=True))
        self.mapper = mapper and cache(mapper)
        self.empty, self._add = _REDUCERS[self.reducer]
        if self.default is (self.reducer == "bottom") and self.reducer in ("top", "bottom"):
            self.empty = self.default  # `any` and `all`
        self.start: Any = self.empty

    def add(self, reduced: Any, part: Any, count: int = 1) -> Any:
        value = self.mapper(part) if self.mapper and count else part
        return reduced if value is None or not count else self._add(reduced, value, count)

    def result(self, reduced: Any) -> Any:
        if self.reducer == "collect":
            return tuple(sorted(reduced, reverse=self.order >= 0))
        return self.default if reduced is None else reduced

    def windowed(self) -> Fold:
        """The highest or lowest die as a window of one, which has no state until it is reached."""
        if self.shape or self.reducer not in ("top", "bottom") or self.empty is not None:
            return self
        end = "highest" if self.reducer == "top" else "lowest"
        return Window(self.plan._replace(shape="window"), (self.default, end, 1), None)

    def span(self, size: int) -> tuple[int, int]:
        """The positions, from the highest, that the windows leave of so many dice."""
        start, stop = 0, size
        for mode, count in self.windows:
            low, high = window(mode, count, stop - start)
            start, stop = start + low, start + high
        return start, stop

    def step(self, state: Any, face: Any, count: int) -> Any:
        return self.add(state, face, count)

    def close(self, state: Any, face: Any) -> Any:
        """No more dice show this face."""
        return state

    def is_settled(self, state: Any) -> bool:
        """Whether no further dice can change it."""
        return False

    def is_moved_by(self, face: Any) -> bool:
        adds_nothing = not self.shape and (
            face is self.empty or (self.empty == 0 and face is False)
        )
        return face is not None and not adds_nothing

    def finish(self, state: Any) -> Any:
        return self.result(state)

    def on_dice(self, run: Run, dice: Iterable[Sequence[Any]]) -> Any:
        """The answer for one roll, given the features of each die."""
        sides = [[die[side] for die in dice if die[side] is not None] for side in self.sides]
        parts: Sequence[Any] = sides[0]
        if self.shape == "window":
            parts = sorted(parts, reverse=True)
        elif self.shape == "pairs":
            parts = list(
                zip(*(sorted(side, reverse=self.order > 0) for side in sides), strict=False)
            )
        elif self.shape:
            parts = PRIMITIVES[self.shape].function(run, parts)
        parts = parts[slice(*self.span(len(parts)))]
        if self.reducer == "collect":
            return self.result(parts)
        reduced = self.empty
        for part in parts:
            reduced = self.add(reduced, part)
        return self.result(reduced)


class Idle(Fold):
    """Holds the place of a reader whose work is done some other way."""

    def __init__(self) -> None:
        self.side, self.start = 0, (0, False)

    def is_moved_by(self, face: Any) -> bool:
        return False

    def is_settled(self, state: Any) -> bool:
        return True

    def finish(self, state: Any) -> Any:
        return None


class Window(Fold):
    """Its state is how many dice it has passed, and what it has made of those in `first:stop`."""

    first = stop = 0

    def aim(self, first: int, stop: int) -> None:
        self.first, self.stop, self.start = first, stop, (0, self.empty)

    def step(self, state: Any, face: Any, count: int) -> Any:
        passed, reduced = state
        reached = min(self.stop, passed + count)
        return reached, self.add(reduced, face, max(0, reached - max(passed, self.first)))

    def is_settled(self, state: Any) -> bool:
        return bool(state[0] == self.stop)

    def finish(self, state: Any) -> Any:
        return self.result(state[1])


class Runs(Fold):
    """Its state is the run that is open, as (low, size), and what it has made of earlier runs."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.start = (None, 0, self.empty)

    def _ended(self, state: Any) -> Any:
        low, size, reduced = state
        return self.add(reduced, run_from(low, size)) if size else reduced

    def step(self, state: Any, face: Any, count: int) -> Any:
        low, size, reduced = state
        if not count or low == face:
            return state
        return (face, size + 1, reduced) if low == face + 1 else (face, 1, self._ended(state))

    def close(self, state: Any, face: Any) -> Any:
        return state if state[0] == face else (None, 0, self._ended(state))

    def finish(self, state: Any) -> Any:
        return self.result(self._ended(state))


FOLDS: dict[str, type[Fold]] = {"window": Window, "runs": Runs}
