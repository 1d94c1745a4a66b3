"""Tell truth values from numbers again after a sweep.

To Python, `(True,)` and `(1,)` are one key, so terms that are shared can swap them. That changes no
chance, but it would change how an outcome is written. The statements tell which one is meant.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from houserule.ir.graph import Atom, Fixed, Temp
from houserule.runtime.primitives.table import TEST

_NUMBERS = {"add", "sub", "mul", "neg", "number", "abs", "floordiv", "mod", "sum", "size", "find"}
_NUMBERS |= {"roll", "modify", "sets", "runs", "running"}
_LIKE_FIRST = {"top", "bottom", "leading", "item", "larger", "smaller", "same", "present", "sized"}
_LIKE_FIRST |= {"sort", "reverse", "arrange", "keep", "unique", "without", "compress", "draw"}


def kinds_in(atom: Atom, seen: set[Atom]) -> set[Any]:
    """`bool` and `int` for what the value holds at any depth, and None for what is not known."""
    if isinstance(atom, Fixed):
        return _kinds_of(atom.value)
    if atom in seen:
        return set()
    seen.add(atom)
    if not (maker := atom.maker) or atom not in maker.targets:
        return {None}
    if maker.op in TEST or maker.op == "contains":
        return {bool}
    if maker.op in _NUMBERS:
        return {int}
    at = maker.targets.index(atom) - len(maker.targets)
    parts: list[Fixed | Temp] = [block.results[at] for block in maker.blocks]
    if maker.op in _LIKE_FIRST:
        parts = maker.args[:1]
    elif maker.op in ("tuple", "concat", "pairs", "pick"):
        parts = maker.args[maker.op == "pick" :]
    return {kind for part in parts for kind in kinds_in(part, seen)} if parts else {None}


def _kinds_of(value: Any) -> set[Any]:
    if type(value) is tuple:
        return {kind for item in value for kind in _kinds_of(item)}
    return {type(value)} if isinstance(value, int) else set()


def restored(value: Any, kinds: set[Any]) -> Any:
    if type(value) is tuple:
        return tuple([restored(item, kinds) for item in value])
    if type(value) is Fraction and value.denominator == 1:
        value = value.numerator
    if isinstance(value, int) and kinds in ({bool}, {int}):
        return bool(value) if bool in kinds else int(value)
    return value
