"""Turn statements that read dice into terms.

A *check* is a term for the number of the first failure, or for 0.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from houserule.dsl.core.dice import Failure
from houserule.dsl.core.nodes import Site
from houserule.ir.codegen import compile_block, site_of
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp
from houserule.runtime.primitives import PRIMITIVES
from houserule.runtime.primitives.table import SCALAR, TEST
from houserule.runtime.run import Run, Spent

from ..tables import Pass
from .list_order import ListOrder, is_list
from .list_terms import Entry
from .terms import TIED, Term, Unordered, Unsuited, is_a

Values = dict[Temp, Any]
_FACTORS = {"add": (1, 1), "sub": (1, -1), "neg": (-1,), "number": (1,)}
_MOST_VALUES_TRIED = 60
_FEW_FIELDS = 3
_LET_THROUGH = ("present", "nonzero", "within", "sized", "same")


def by_first(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, list[Any]]:
    found: dict[Any, list[Any]] = {}
    for first, second in pairs:
        found.setdefault(first, []).append(second)
    return found


class Translator(ListOrder):
    """A subclass's method named `_on_` and a primitive gives the term for that primitive."""

    remembered = (*ListOrder.remembered, "function", "operation", "_played")

    def __init__(self, context: Pass, is_falling: bool) -> None:
        super().__init__(context.meter)
        self.context, self.is_falling = context, is_falling
        self.failures: list[tuple[Failure, Site | None]] = []
        self.numbered: dict[Any, int] = {}

    def block(self, block: Block, values: Values) -> tuple[Any, list[Any]]:
        """Its check and its results. `values` gains those of its temporaries."""
        self.meter.spend(4 * len(block.statements))
        checks = [self.step(statement, values) for statement in block.statements]
        return self._first(checks), self._read(block.results, values)

    def step(self, statement: Statement, values: Values) -> Any:
        try:
            check, results = self._translated(statement, values)
        except Unsuited as error:
            if isinstance(error, Unordered):
                raise
            check, results = self._as_a_whole(statement, values)
        values.update(zip(statement.targets, results, strict=True))
        return check

    def _translated(self, statement: Statement, values: Values) -> tuple[Any, list[Any]]:
        args = self._read(statement.args, values)
        if statement.op == "branch":
            return self._branch(statement, args[0], values)
        if statement.op == "each":
            return self._each(statement.blocks[0], args, values)
        if statement.blocks:
            raise Unsuited
        check = self._check(statement, args) if statement.fails else 0
        return check, [self.operation(statement.op, *args)]

    def _as_a_whole(self, statement: Statement, values: Values) -> tuple[Any, list[Any]]:
        """Any statement can wait until all that it reads is known, and then run as in play."""
        reads = [self.listed(values[read]) for read in dict.fromkeys(statement.reads)]
        outcome = self.applied(self._played(statement), *reads)
        check, *results = (
            self.applied(operator.getitem, outcome, at) for at in range(1 + len(statement.targets))
        )
        return check if statement.fails else 0, results

    def _played(self, statement: Statement) -> Callable[..., Any]:
        """From what it reads, to its check and its targets."""
        reads, limits = dict.fromkeys(statement.reads), self.meter.limits
        function = compile_block(Block(reads, [statement], statement.targets), records=True)

        @cache
        def outcome(*values: Any) -> tuple[Any, ...]:
            run = Run(limits)
            try:
                return 0, *function(run, *values)
            except Failure as error:
                return self._number(error, statement.site), *[None] * len(statement.targets)
            finally:
                self.meter.spend(10 + limits.work - run.work)

        return outcome

    def _number(self, error: Failure, site: Site | None) -> int:
        if isinstance(error, Spent):
            raise Unsuited from None
        if (key := (site := site_of(error) or site, error.message)) not in self.numbered:
            self.failures.append((error, site))
            self.numbered[key] = len(self.failures)
        return self.numbered[key]

    def _read(self, atoms: Sequence[Atom], values: Values) -> list[Any]:
        return [atom.value if isinstance(atom, Fixed) else values[atom] for atom in atoms]

    def _first(self, checks: Sequence[Any]) -> Any:
        found = 0
        for check in filter(None, reversed(checks)):
            found = (
                self.choice(self.compared(operator.ne, check, 0), found, check) if found else check
            )
        return found

    def _branch(self, statement: Statement, at: Any, values: Values) -> tuple[Any, list[Any]]:
        if type(at) is not Term:
            return self.block(statement.blocks[at or 0], values)
        checks, results = zip(*(self.block(arm, values) for arm in statement.blocks), strict=True)
        columns = zip(*results, strict=True)
        return self._unless_ruled_out(self.choice(at, *checks)), [
            self.choice(at, *column) for column in columns
        ]

    def _unless_ruled_out(self, check: Any) -> Any:
        """A branch often tests just what its arm would fail on, as that a list is not empty."""
        tested = check.args[0] if is_a(check, "choice") else check
        if is_a(tested, "compared") and type(value := tested.args[1]) is Term:
            options = self.options(value) if self.is_there(value) else None
            if options and len(options) <= _MOST_VALUES_TRIED:
                if not any(self.substitution(value, one)(check) for one in options):
                    return 0
        return check

    def _check(self, statement: Statement, args: list[Any]) -> Any:
        def failure(*values: Any) -> int:
            try:
                self._primitive(statement.op)(*values)
            except Failure as error:
                return self._number(error, statement.site)
            return 0

        if statement.op == "present":
            return self.choice(self.missing(args[0]), 0, self.applied(failure, None, *args[1:]))
        if statement.op == "position" and type(args[0]) is int and args[0] > 0:
            found = self.applied(failure, args[0], self.extreme(min, args[1], args[0] - 1))
            return self.choice(self.compared(operator.gt, *args), 0, found)
        return self.applied(failure, *map(self.listed, args))

    def _primitive(self, op: str) -> Callable[..., Any]:
        function, metered, _, _ = PRIMITIVES[op]
        return partial(function, self.meter) if metered else function

    def function(self, op: str) -> Callable[..., Any]:
        """The primitive, with no value where it fails."""
        primitive = self._primitive(op)

        def lenient(*args: Any) -> Any:
            try:
                return primitive(*args)
            except Spent:
                raise Unsuited from None
            except Failure:
                return None

        return lenient

    def operation(self, op: str, *args: Any) -> Any:
        if op == "after" or op in _LET_THROUGH:
            return args[op == "after"]
        if Term not in map(type, args):
            return self.applied(self.function(op), *args)
        if op in _FACTORS:
            return self.linear(0, _FACTORS[op], *args)
        if (op in SCALAR or op == "item") and (read := self._of_one_die(op, args)) is not None:
            return read
        if op in TEST and len(args) == 2:
            if args[0] is args[1] and self._is_long(args[0]) and not args[0].sources & TIED:
                return self.operation(op, 0, 0)
            for arg in args:
                if is_a(arg, "choice") and self._is_long(arg):
                    return self._in_each_arm(arg, args, partial(self.operation, op))
            if any(map(is_list, args)) and not any(is_a(arg, "choice") for arg in args):
                return self._lists_compared(op, *args)
            if all(type(arg) is tuple or is_a(arg, "record") for arg in args):
                return self._fields_compared(op, *(getattr(arg, "args", arg) for arg in args))
            return self.compared(PRIMITIVES[op].function, *map(self.listed, args))
        if not (method := getattr(self, f"_on_{op}", None)):
            return self.applied(self.function(op), *map(self.listed, args))
        for arg in args:
            if is_a(arg, "choice") and (self._holds_lists(arg) or (op, arg) == ("item", args[0])):
                if op not in ("pick", "tuple"):
                    return self._in_each_arm(arg, args, partial(self.operation, op))
        return method(*args)

    def _of_one_die(self, op: str, args: Sequence[Any]) -> Any:
        """What is read from a list of one goes into its table, to show which faces are alike."""
        term, *others = [arg for arg in args if type(arg) is Term]
        if others or term.op not in ("best", "item") or op == "mul":
            return None
        items = term.args[term.op == "best"]
        inner = items.args[0] if is_a(items, "each") and not items.args[1].sources else items
        if not is_a(inner, "dice") or self.lengths(items) != (1, 1) or self.is_in_order:
            return None

        def read(item: Any) -> Entry:
            return True, self.operation(op, *(item if arg is term else arg for arg in args))

        found = self.mapped(items, read)
        return self.item(found, 0) if self.lengths(found)[0] else None

    def _holds_lists(self, term: Any) -> bool:
        if is_a(term, "choice"):
            return any(map(self._holds_lists, term.args[1:]))
        return is_list(term) or is_a(term, "record") or type(term) is tuple

    def _is_long(self, term: Any) -> bool:
        """Whether it is a list that is better compared as it comes than kept until it is whole."""
        if is_a(term, "choice"):
            return any(map(self._is_long, term.args[1:]))
        return is_list(term) or (is_a(term, "record") and len(term.args) > _FEW_FIELDS)

    def _each(self, body: Block, lists: list[Any], values: Values) -> tuple[Any, list[Any]]:
        known: dict[Any, tuple[Any, list[Any]]] = {}

        def outcome(item: Any) -> tuple[Any, list[Any]]:
            if item not in known:
                fields = [self.item(item, at) for at in range(len(lists))] if lists[1:] else [item]
                values.update(zip(body.params, fields, strict=True))
                known[item] = self.block(body, values)
            return known[item]

        def column(at: int, item: Any) -> Entry:
            results = outcome(item)[1]
            if results[at] is None and results[0] and not outcome(item)[0]:
                raise Unsuited  # a skipped step as an item
            return results[0], results[at]

        items = self.side_by_side(*lists) if lists[1:] else lists[0]
        columns = [self.mapped(items, partial(column, at)) for at in range(1, len(body.results))]
        if not any(one.fails for one in body.statements):
            return 0, columns
        checks = self.mapped(items, lambda item: (outcome(item)[0] != 0, outcome(item)[0]))
        return self.extreme(max, 0, self.operation("top", checks, None)), columns

    def _lists_compared(self, op: str, left: Any, right: Any) -> Any:
        """The first pair that differs decides, and otherwise the lengths do."""

        def verdict(pair: Any) -> Entry:
            both = self.item(pair, 0), self.item(pair, 1)
            return self.operation("ne", *both), self.operation(op, *both)

        by_length = self.operation(op, self.operation("size", left), self.operation("size", right))
        return self.operation(
            "leading", self.mapped(self.operation("pairs", left, right), verdict), by_length
        )

    def _fields_compared(self, op: str, left: Sequence[Any], right: Sequence[Any]) -> Any:
        """Field by field, so that a field is forgotten once it is found equal."""
        found = self.operation(op, len(left), len(right))
        for both in reversed(list(zip(left, right, strict=False))):
            verdict = op == "ne" if op in ("eq", "ne") else self.operation(op, *both)
            found = self.choice(self.operation("ne", *both), found, verdict)
        return found
