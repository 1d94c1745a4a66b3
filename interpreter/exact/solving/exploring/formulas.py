"""Work out short stages straight from their codes, where those are the numbers they stand for.

`score + pot >= 100` then takes two steps in arrays, and none of its cases is stored or looked up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from houserule.ir.graph import Atom, Fixed, Statement, Temp, temps
from houserule.runtime.primitives.table import ARRAY_FORMS, GUARDED, TEST

from ..graphs.numbering import WHOLE, Array, Codebook
from .stages import Stage

_MOST_STEPS = 6  # in one stage: more take longer than a look-up does
_MOST_STAGES = 8
_MOST_DIGITS = 9  # fit the 32 bits that a browser has
Working = tuple[str, Sequence[Atom], Temp]


class _Step(NamedTuple):
    function: Callable[..., Array]
    args: Sequence[Atom]
    target: Temp


class Formula:
    """Takes a batch from a stage to the `following` one, through all between that it can. Both
    arms of a branch are worked out, so it holds nothing that can fail or overflow."""

    def __init__(self, stage: Stage, books: Mapping[Temp, Codebook], digits: int) -> None:
        self.books, self.largest = books, 10 ** min(digits, _MOST_DIGITS)
        self.sizes: dict[Atom, int] = {}  # of what it makes
        self.steps: list[_Step] = []
        self.following = stage
        for _ in range(_MOST_STAGES):
            if not (steps := self._steps_of(self.following)):
                break
            self.steps += steps
            self.following = self.following.next[0]
        made = {step.target for step in self.steps}
        args = dict.fromkeys(arg for step in self.steps for arg in step.args if arg not in made)
        self.constants: dict[Atom, Any] = {a: a.value for a in args if isinstance(a, Fixed)}
        self.reads = [(temp, books[temp]) for temp in temps(args)]
        self.targets = [(temp, books[temp]) for temp in self.following.live if temp in made]

    def __call__(self, columns: Mapping[Temp, Array]) -> dict[Temp, Array] | None:
        """The codes that it makes, or None from the time that any is not its own number."""
        values = self.constants.copy()
        for temp, book in self.reads:
            if not book.is_literal:
                return None
            values[temp] = book.literally(columns[temp])
        for function, args, target in self.steps:
            values[target] = function(*map(values.__getitem__, args))
        made = {}
        for temp, book in self.targets:
            made[temp] = values[temp]
            if not book.admits(made[temp]):
                return None
        return made

    def _steps_of(self, stage: Stage) -> list[_Step]:
        if stage.kind == "select":
            width, (test, *results) = len(stage.targets), stage.args
            working: list[Working] = [
                ("pick", [test, *results[at::width]], one) for at, one in enumerate(stage.targets)
            ]
        else:
            working = list(_working(stage.statements)) if stage.kind == "work" else []
        steps = []
        for op, args, target in working[:_MOST_STEPS]:
            if step := self._step(op, args, target):
                steps.append(step)
            else:
                break
        return steps if len(steps) == len(working) else []

    def _step(self, op: str, args: Sequence[Atom], target: Temp) -> _Step | None:
        fixed, reads = [arg.value for arg in args if isinstance(arg, Fixed)], temps(args)
        if is_item := op == "item" and reads == args[1:] and type(fixed[0]) is tuple:
            fixed = list(fixed[0]) or [None]
        if not (reads and set(map(type, fixed)) <= WHOLE):
            return None
        if not all(temp in self.sizes or self.books[temp].is_literal for temp in reads):
            return None
        sizes = [self.sizes.get(temp, self.books[temp].most_literal) for temp in reads]
        sizes += map(abs, fixed)
        self.sizes[target] = sizes[0] * sizes[1] if op == "mul" else sum(sizes) + 1
        if max(self.sizes[target], *sizes) >= self.largest:
            return None
        if is_item:  # A place that is out of range belongs to an arm that is not taken.
            return _Step(partial(np.array(fixed).take, mode="wrap"), reads, target)
        function = _function(op, args)
        return _Step(function, args, target) if function else None


def _working(statements: Sequence[Statement]) -> Iterator[Working]:
    for one in statements:
        if one.op != "branch":
            yield one.op, one.args, one.targets[0] if one.targets else Temp()
            continue
        for arm in one.blocks:
            yield from _working(arm.statements)
        for at, target in enumerate(one.targets):
            yield "pick", [*one.args, *(arm.results[at] for arm in one.blocks)], target


def _function(op: str, args: Sequence[Atom]) -> Callable[..., Array] | None:
    if op == "pick" and len(args) == 3:
        return lambda test, otherwise, then: np.where(test, then, otherwise)
    is_safe = op not in GUARDED or (isinstance(args[-1], Fixed) and args[-1].value)
    if not (op in ARRAY_FORMS and is_safe):
        return None
    function: Callable[..., Array] = getattr(np, ARRAY_FORMS[op])
    is_any_kind = op in TEST or op in ("larger", "smaller")
    return function if is_any_kind else partial(function, dtype=np.intp)  # so True + True is 2
