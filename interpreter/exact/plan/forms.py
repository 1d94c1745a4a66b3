"""Tell when statements do the same thing to different values."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from houserule.ir.graph import Atom, Statement, Temp


def _constant(value: Any) -> Any:
    """Equal for values that are the same all the way down. 1 and true are not."""
    return type(value), tuple(map(_constant, value)) if isinstance(value, tuple) else value


def form_of(statement: Statement, numbers: dict[Temp, int]) -> Hashable:
    """Equal for statements that differ only in which temporaries they use."""

    def named(atoms: Sequence[Atom]) -> Hashable:
        return tuple(
            numbers.setdefault(one, len(numbers)) if isinstance(one, Temp) else _constant(one.value)
            for one in atoms
        )

    blocks = tuple(
        (named(b.params), *(form_of(one, numbers) for one in b.statements), named(b.results))
        for b in statement.blocks
    )
    op = statement if statement.op == "pool" else statement.op
    site = statement.site if statement.fails else None
    return op, site, named(statement.args), blocks, named(statement.targets)
