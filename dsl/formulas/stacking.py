"""Stacking phrases, and what a call of one lowers to."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from attrs import frozen

from ..core.conversions import as_list, as_number, folded, simplest
from ..core.fields import fields_of, read_field
from ..core.nodes import NONE, Bindings, Const, Core, Each, Typed, choose, fresh, op
from ..core.scope import Definitions, Scope
from ..core.types import INT, NUMBER, TEXT, Scale
from ..source.document import formula_text
from ..syntax.parser import Syntax, Word

_FIGURES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
NO_KIND_NAMES = ("", "none", "untyped")


class StackingTerm(NamedTuple):
    """`kept` is None for `all`; `sign` is 1, -1, or 0 for either."""

    kept: int | None
    highest: bool
    sign: int
    extra: int


@frozen
class Policy:
    terms: tuple[tuple[StackingTerm, str | None], ...]
    limits: tuple[tuple[str, int], ...]


def policy(definitions: Definitions, name: str) -> Policy:
    def check() -> Policy:
        text = formula_text(definitions.stacking_parts[name].node)
        return _read(Scope(definitions, f"the stacking `{name}`", text))

    return definitions.settle("stacking", name, check)


def _read(scope: Scope) -> Policy:
    phrase = scope.parse(scope.text, "stacking")

    def figure(node: Syntax, default: int) -> int:
        for token in node.tokens("FIGURE"):
            if token in _FIGURES:
                return _FIGURES.index(token)
            return int(scope.figure(node, token))
        return default

    terms, limits = [], []
    for part in phrase.parts:
        if part.data == "stacking_limit":
            limits.append(("larger" if part.tokens("AT_LEAST") else "smaller", figure(part, 0)))
            continue
        options = {option.data: option for option in part.parts}
        term = StackingTerm(
            kept=None if part.tokens("ALL") else figure(part, 1),
            highest=not part.tokens("LOWEST"),
            sign=sum(1 if sign == "positive" else -1 for sign in part.tokens("SIGN")),
            extra=figure(options["stacking_extra"], 0) if "stacking_extra" in options else 0,
        )
        if term.kept is not None and term.kept < 0:
            raise scope.error(part, "This keeps fewer than none.", "Use a figure above 0.")
        group = options.get("stacking_group")
        terms.append((term, str(group.children[1]) if group else None))
    return Policy(tuple(terms), tuple(limits))


def apply(scope: Scope, node: Syntax, policy: Policy) -> Typed:
    site, name = scope.site(node), node.children[0]
    if len(node.parts) != 1 or node.parts[0].data in ("named", "test"):
        raise scope.error(node, f"`{name}` takes one list.", f"Write it like `{name}([-2, -4])`.")
    entries, entries_site = scope.operand(node.parts[0])
    items, inner = as_list(entries, entries_site, f"`{name}`")
    names, element = Bindings(), fresh()
    items = names.name(items)
    entry = Typed(element, inner)

    def field(name: str) -> Typed:
        start, end = node.parts[0].start_pos, node.parts[0].end_pos
        token = Word("NAME", name, start, end)
        return simplest(read_field(scope, entry, token, site), site)  # type: ignore[arg-type]

    is_plain = not fields_of(simplest(entry, site).type)
    value = as_number(entry if is_plain else field("value"), entries_site, f"`{name}`")
    values = names.name(Each(element, items, None, value.core, site))
    totals: list[Core] = []
    for term, group in policy.terms:
        kinds: Core = NONE
        if group:
            kind = NONE if is_plain else _kind(field(group), scope, node)
            kinds = Each(element, items, None, kind, site)
        totals.append(op("stack", values, kinds, Const(term), site=site))
    total = reduce(lambda left, right: op("add", left, right, site=site), totals)
    for pick, bound in policy.limits:
        total = op(pick, total, Const(bound), site=site)
    return scope.hole(node, Typed(names.around(total), NUMBER if value.type == NUMBER else INT))


def _kind(kind: Typed, scope: Scope, node: Syntax) -> Core:
    """The entry's kind, or None if it has none."""
    site, names = scope.site(node), Bindings()
    key = names.name(folded(kind, site))
    blanks: tuple[str | int, ...] = NO_KIND_NAMES if kind.type == TEXT else ()
    if isinstance(kind.type, Scale):
        blanks = tuple(i for i, word in enumerate(kind.type.words) if word in NO_KIND_NAMES)
    return names.around(choose(op("contains", Const(blanks), key, site=site), NONE, key))
