"""Turn statements that read dice into terms.

A *check* is a term for the number of the first failure, or for 0.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from typing import Any

from houserule.dsl.core.dice import Failure, window
from houserule.dsl.core.nodes import Site
from houserule.ir.codegen import compile_block, site_of
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp
from houserule.runtime.primitives import PRIMITIVES
from houserule.runtime.primitives.table import SCALAR, TEST
from houserule.runtime.run import Run, Spent

from ..tables import Pass
from .list_order import ListOrder, face_of, is_list
from .list_terms import Entry
from .terms import TIED, Term, Unordered, Unplaced, Unsuited, is_a

Values = dict[Temp, Any]
_FACTORS = {"add": (1, 1), "sub": (1, -1), "neg": (-1,), "number": (1,)}
_MOST_VALUES_TRIED = 60
_MOST_WRITTEN_OUT = 20
_FEW_FIELDS = 3
_MOST_LISTS_COMPARED = 4
_LET_THROUGH = ("present", "nonzero", "within", "sized", "same")


def by_first(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, list[Any]]:
    found: dict[Any, list[Any]] = {}
    for first, second in pairs:
        found.setdefault(first, []).append(second)
    return found


class Translator(ListOrder):
    """A method named `_on_` and a primitive gives the term for that primitive."""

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

    # Primitives

    def _on_tuple(self, *fields: Any) -> Any:
        return self.record(*fields)

    def _on_pick(self, at: Any, *arms: Any) -> Any:
        return self.choice(at, *arms)

    def _on_missing(self, term: Any) -> Any:
        return False if is_list(term) else self.missing(term)

    def _on_fold(self, term: Any) -> Any:
        """Only text is changed by it."""
        fold, options = self.function("fold"), self.options(term := self.listed(term))
        return term if options and all(fold(v) == v for v in options) else self.applied(fold, term)

    def _on_not(self, term: Any) -> Any:
        return self.choice(term, True, False)

    def _on_position(self, number: Any, _: Any) -> Any:
        return self.plus(-1, number)

    def _on_mul(self, left: Any, right: Any) -> Any:
        factor, term = (right, left) if type(left) is Term else (left, right)
        if type(factor) is Term or factor is None or not -1000 <= factor <= 1000:
            return self.applied(self.function("mul"), left, right)
        return self.linear(0, (factor,), term)

    def _on_abs(self, term: Any) -> Any:
        if is_a(term, "choice"):
            return self._in_each_arm(term, [term], partial(self.operation, "abs"))
        if (span := self.span(term)) and (span[0] >= 0 or span[1] <= 0):
            return self.linear(0, (1 if span[0] >= 0 else -1,), term)
        return self.applied(abs, term)

    def _on_larger(self, *rivals: Any) -> Any:
        return self._best_of(max, rivals)

    def _on_smaller(self, *rivals: Any) -> Any:
        return self._best_of(min, rivals)

    def _best_of(self, pick: Callable[..., Any], rivals: Sequence[Any]) -> Any:
        if not all(map(self._is_long, rivals)):
            return self.extreme(pick, *map(self.listed, rivals))
        test = partial(self.operation, "gt" if pick is max else "lt")
        return reduce(lambda held, rival: self.choice(test(rival, held), held, rival), rivals)

    def _on_sum(self, items: Any) -> Any:
        return self.total(self.bag(items))

    _on_exact_sum = _on_sum

    def _on_size(self, items: Any) -> Any:
        return self.size(self.bag(items))

    def _best_or(self, pick: Callable[..., Any], items: Any, default: Any) -> Any:
        if is_a(items, "record") and len(items.args) <= _MOST_LISTS_COMPARED:
            if all(map(self._is_long, items.args)):
                return self._best_of(pick, items.args)
        found = self.best(pick, self.bag(self.ordered_items(items)))
        if default is None and set(map(type, self.members(self.bag(items)))) == {bool}:
            default = pick is min if self.is_there(found) else None
        if default is None:
            return found
        if isinstance(default, int) and (span := self.span(found)):
            if pick(span[pick is min], default) == span[pick is min]:
                # With the default kept as a rival, it is settled once no die to come can beat that.
                found = self.extreme(pick, default, found)
                is_bare = is_a(found, "best") and span[pick is min] == default
                return self.node("extreme", pick, default, found) if is_bare else found
        return self.choice(self.missing(found), found, default)

    def _on_top(self, items: Any, default: Any) -> Any:
        return self._best_or(max, items, default)

    def _on_bottom(self, items: Any, default: Any) -> Any:
        return self._best_or(min, items, default)

    def _on_contains(self, items: Any, sought: Any) -> Any:
        matches = self.mapped(items, lambda item: (self.operation("eq", item, sought), True))
        return self.compared(operator.gt, self.operation("size", matches), 0)

    def _on_find(self, items: Any, sought: Any) -> Any:
        flags = self.mapped(
            self.ordered(items), lambda one: (True, self.operation("eq", one, sought))
        )
        place = self.plus(1, self.misses(flags))
        return self.choice(self._on_contains(items, sought), 0, place)

    def _lists_compared(self, op: str, left: Any, right: Any) -> Any:
        """The first pair that differs decides, and otherwise the lengths do."""

        def verdict(pair: Any) -> Entry:
            both = self.item(pair, 0), self.item(pair, 1)
            return self.operation("ne", *both), self.operation(op, *both)

        by_length = self.operation(op, self._on_size(left), self._on_size(right))
        return self.operation(
            "leading", self.mapped(self._on_pairs(left, right), verdict), by_length
        )

    def _fields_compared(self, op: str, left: Sequence[Any], right: Sequence[Any]) -> Any:
        """Field by field, so that a field is forgotten once it is found equal."""
        found = self.operation(op, len(left), len(right))
        for both in reversed(list(zip(left, right, strict=False))):
            verdict = op == "ne" if op in ("eq", "ne") else self.operation(op, *both)
            found = self.choice(self.operation("ne", *both), found, verdict)
        return found

    def _on_running(self, items: Any) -> Any:
        if not all(map(self.is_whole, self.members(items))):
            raise Unsuited
        return self.running(self.ordered(items), 0)

    def _on_sort(self, items: Any) -> Any:
        found = self.ranked(self.bag(self.ordered_items(items)), (), self.is_falling)
        return found if self.is_falling else self.backward(found)

    def _on_reverse(self, items: Any) -> Any:
        return self.backward(items)

    def _on_concat(self, left: Any, right: Any) -> Any:
        return self.joined(self.sorted_last(left), self.sorted_last(right))

    def _on_compress(self, items: Any, flags: Any) -> Any:
        if self.split(flags)[1] or self.split(items)[1]:
            pairs = self._on_pairs(self.ordered(items), self.ordered(flags))
            return self.mapped(pairs, lambda pair: (self.item(pair, 1), self.item(pair, 0)))
        rows = zip(self.split(flags)[0], self.split(items)[0], strict=True)
        return self.chained([(flag, item) for (_, flag), (_, item) in rows], ())

    def _on_flatten(self, lists: Any) -> Any:
        entries, rest = self.split(lists)
        if rest or any(there is not True for there, _ in entries):
            if any(len(one) != 1 for one in self.items(lists)):
                raise Unsuited
            return self._on_faces(lists)
        return reduce(partial(self.operation, "concat"), [item for _, item in entries], ())

    def _on_faces(self, dice: Any) -> Any:
        return self.mapped(dice, lambda die: (True, self.operation("item", die, 0)))

    def _on_face(self, die: Any) -> Any:
        return self.operation("item", die, 0)

    def _on_keep(self, items: Any, mode: str, count: Any) -> Any:
        return self.by_cases(
            count, partial(self._kept, self.sorted_last(self.ordered(items)), mode)
        )

    def _kept(self, items: Any, mode: str, count: int) -> Any:
        (low, high), count = self.lengths(items), max(0, count or 0)
        is_backward = is_a(items, "backward")
        inner, is_drop = items.args[0] if is_backward else items, mode.startswith("drop")
        if low == high:
            start, stop = window(mode, count, low)
            found = self.part(inner, *((low - stop, low - start) if is_backward else (start, stop)))
        elif "middle" in mode:
            raise Unsuited
        elif mode.endswith("highest") != is_backward or not count:
            found = self.part(inner, *((count, None) if is_drop else (0, count)))
        else:
            found = (self.but_last if is_drop else self.last)(inner, count)
        return self.backward(found) if is_backward else found

    def _on_leading(self, items: Any, default: Any) -> Any:
        has_any = self.compared(operator.gt, self.operation("size", items), 0)
        return self.choice(has_any, default, self.operation("item", items, 0))

    def _on_item(self, whole: Any, at: Any) -> Any:
        if type(at) is Term:
            return self.by_cases(at, partial(self.operation, "item", whole))
        if at is None or at < 0:
            return None
        if is_list(whole):
            if self.is_ordered(whole):
                return self._item_of_list(self.sorted_last(whole), at)
            placed = self.split(whole)[0][: at + 1]
            if len(placed) <= at or any(there is not True for there, _ in placed):
                raise Unplaced(whole.sources)
            return self.ordered(placed[at][1])
        if whole.op == "record":
            return self.item(whole, at)
        # The first field decides the order, so the other fields can be forgotten before sorting.
        if at == 0 and whole.op == "best":
            return self.best(whole.args[0], self._on_faces(whole.args[1]))
        if at == 0 and whole.op == "extreme":
            rivals = (self.operation("item", rival, 0) for rival in whole.args[1:])
            return self.extreme(whole.args[0], *rivals)
        items = whole.args[0]
        if whole.op == "item" and is_a(items.args[0] if is_a(items, "each") else items, "ranked"):
            fields = self.mapped(items, lambda one: (True, self.operation("item", one, at)))
            if is_a(presorted := self.sorted_last(fields), "ranked"):
                return self._item_of_list(presorted, whole.args[1])
        return self.applied(operator.getitem, whole, at)

    def _item_of_list(self, items: Term, at: int) -> Any:
        is_backward = items.op == "backward"
        inner = items.args[0] if is_backward else items
        if at == 0 and is_a(inner, "ranked"):
            return self.best(max if inner.args[2] != is_backward else min, self.bag(inner))
        if items.op == "each" and is_a(items.args[0], "ranked") and not at:
            ranked, table = items.args
            is_keyed = is_a(ranked.args[0], "ahead") or Term in map(type, self.members(ranked))
            if is_keyed and self.keeps_all(table, self.items(ranked)):
                return self.looked_up(self._item_of_list(ranked, at), table, 1)
        if not is_backward:
            return self.item(items, at)
        low, high = self.lengths(items)
        if low == high:
            return self.item(inner, low - 1 - at) if at < low else None
        return self.item(self.backward(self.last(inner, at + 1)), at)

    def _on_pairs(self, left: Any, right: Any) -> Any:
        left, right = self.sorted_last(left), self.sorted_last(right)
        lengths = [self.lengths(self.ordered(one)) for one in (left, right)]
        if any(low != high for low, high in lengths):
            return self.zipped(left, right, False)
        shorter = min(lengths)[0]
        if lengths[0] != lengths[1]:
            left, right = (self._kept(one, "highest", shorter) for one in (left, right))
        if is_a(left, "backward") and is_a(right, "backward"):
            return self.backward(self.zipped(left.args[0], right.args[0], True))
        return self.zipped(self._written_out(left), self._written_out(right), True)

    def _written_out(self, items: Any) -> Any:
        """A backward list waits for its last die. Item by item, each is known when it is placed."""
        if not is_a(items, "backward") or (length := self.lengths(items)[0]) > _MOST_WRITTEN_OUT:
            return items
        return self.chained([(True, self._item_of_list(items, at)) for at in range(length)], ())

    def _by_key(self, items: Any, keys: Any) -> dict[Any, Any]:
        """The item for each key, which must tell them apart."""
        if items is keys:
            return {item: item for item in self.items(items)}
        rows = self.items(self.side_by_side(keys, items))
        if len(found := dict(rows)) < len(rows):
            raise Unsuited
        return found

    def _on_unique(self, items: Any, keys: Any) -> Any:
        self._by_key(items, keys)
        return self._either_way(items, lambda inner: self.distinct(inner, frozenset()))

    def _on_without(self, items: Any, keys: Any, removed: Any) -> Any:
        dice = by_first((face_of(item), item) for item in self.items(items))
        if any(len(alike) > 1 for alike in dice.values()) and self._is_by_face(items):
            # Whichever of several sizes goes, the same faces are left.
            faces = self._on_faces(items)
            left = self._on_without(faces, faces, removed)
            return self.mapped(left, lambda face: (True, self.either(dice[face])))
        by_key = self._by_key(items, keys)
        by_face = {face_of(key): item for key, item in by_key.items()}
        if len(by_face) < len(by_key):
            raise Unsuited
        rows = [(key, by_face.get(face_of(key))) for key in self.items(removed)]
        table = self.tabled([(key, (item is not None, item)) for key, item in rows])
        taken = self.mapped(
            self.bag(removed),
            lambda key: (self.looked_up(key, table, 0), self.looked_up(key, table, 1)),
        )
        return self._either_way(items, lambda inner: self.without(inner, taken, ()))

    def _on_sets(self, faces: Any) -> Any:
        self.has_groups = True
        return self.ranked(self.sets(self.bag(faces), (), self.lengths(faces)[1]), (), True)

    def _on_runs(self, faces: Any) -> Any:
        self.has_groups = True
        runs = self.runs(self.bag(faces), frozenset(), self.lengths(faces)[1])
        return self.ranked(runs, (), True)
