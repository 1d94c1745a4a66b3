"""Work out a short stage straight from its codes, where those are the numbers that they stand for.

`score + pot >= 100` then takes two steps in arrays, and none of its cases is stored or looked up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, temps
from houserule.runtime.primitives.table import ARRAY_FORMS, GUARDED, TEST

from ..graphs.numbering import WHOLE, Array, Codebook

_MOST_STEPS = 6  # more take longer than a look-up does
_MOST_DIGITS = 9  # fit the 32 bits that a browser has
Step = tuple[str, Sequence[Atom], Temp]


class Formula:
    """Both arms of a branch are worked out, so it holds nothing that can fail or overflow."""

    def __init__(self, block: Block, steps: list[Step], books: Mapping[Temp, Codebook]) -> None:
        self.reads = [(temp, books[temp]) for temp in block.params]
        self.targets = [(temp, books[temp]) for temp in temps(block.results)]
        self.steps = [(_function(op), args, target) for op, args, target in steps]
        args = (arg for step in steps for arg in step[1])
        self.constants: dict[Atom, Any] = {a: a.value for a in args if isinstance(a, Fixed)}

    def __call__(self, columns: Mapping[Temp, Array]) -> dict[Temp, Array] | None:
        """The codes of the targets, or None from the time that any is not its own number."""
        values = self.constants.copy()
        for temp, book in self.reads:
            if not book.is_literal:
                return None
            values[temp] = book.literally(columns[temp])
        for function, args, target in self.steps:
            values[target] = function(*map(values.__getitem__, args))
        made = {temp: values[temp] for temp, _ in self.targets}
        return made if all(book.admits(made[temp]) for temp, book in self.targets) else None


def formula_of(block: Block, books: Mapping[Temp, Codebook], digits: int) -> Formula | None:
    """None unless the block is a little arithmetic that stays within so many digits."""
    steps, largest = list(_steps(block.statements)), 10 ** min(digits, _MOST_DIGITS)
    sizes: dict[Atom, int] = {temp: books[temp].most_literal for temp in block.params}
    for op, args, target in steps[:_MOST_STEPS]:
        fixed: dict[Atom, Any] = {arg: arg.value for arg in args if isinstance(arg, Fixed)}
        is_safe = op not in GUARDED or fixed.get(args[-1])
        is_known = op in ARRAY_FORMS or (op == "pick" and len(args) == 3)
        if not (is_known and is_safe and temps(args) and set(map(type, fixed.values())) <= WHOLE):
            return None
        own = [abs(fixed[arg]) if isinstance(arg, Fixed) else sizes[arg] for arg in args]
        sizes[target] = own[0] * own[1] if op == "mul" else sum(own) + 1
        if max(sizes[target], *own) >= largest:
            return None
    return Formula(block, steps, books) if len(steps) <= _MOST_STEPS else None


def _steps(statements: Sequence[Statement]) -> Iterator[Step]:
    for one in statements:
        if one.op != "branch":
            yield one.op, one.args, one.targets[0] if one.targets else Temp()
            continue
        for arm in one.blocks:
            yield from _steps(arm.statements)
        for at, target in enumerate(one.targets):
            yield "pick", [*one.args, *(arm.results[at] for arm in one.blocks)], target


def _function(op: str) -> Callable[..., Array]:
    if op == "pick":
        return lambda test, otherwise, then: np.where(test, then, otherwise)
    function: Callable[..., Array] = getattr(np, ARRAY_FORMS[op])
    is_any_kind = op in TEST or op in ("larger", "smaller")
    return function if is_any_kind else partial(function, dtype=np.intp)  # so True + True is 2
