"""Formulas over dice that are not placed yet, kept in their simplest form.

A *term* is a plain value, or a `Term`: an operation that waits on some dice. Equal terms are one
object. Each method that makes one first works out all that it can, from the *options* that its
arguments have left. Once no die can show more than 4, `5 > highest(rest)` is made as plain `True`.

None stands for no value: the best of no items, or what is read past a check that has failed.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from itertools import product
from math import prod
from operator import getitem
from typing import Any, TypeVar

from houserule.runtime.meter import Meter

MOST_OPTIONS = 5_000
_MOST_TRIED = 150
_BYTES_A_TERM = 850
_BILL = 20_000
_ROOM = 20 << 20
TIED = 1  # the bit of `sources` that marks an `either`
SUMS = ("linear", "total", "size")

Held = TypeVar("Held", bound=Collection[Any])
Span = tuple[Any, Any] | None


class Unsuited(Exception):
    """The formula needs its dice in a way that terms cannot follow."""


class Unordered(Unsuited):
    """The order of a list is read, and the sweep does not follow it."""


class Unplaced(Unordered):
    """An item is read by its place in a list that has no order. `sources` is the list's."""

    def __init__(self, sources: int) -> None:
        self.sources = sources


class Term:
    """`op` names the method that makes it. `sources` has a bit for each group that it waits on."""

    __slots__ = ("args", "number", "op", "sources")
    op: str
    args: tuple[Any, ...]
    number: int
    sources: int


def is_a(term: Any, op: str) -> bool:
    return type(term) is Term and term.op == op


def attempt(function: Callable[..., Any], *args: Any) -> Any:
    """Terms are worked out on values that play would never let through, too."""
    try:
        return function(*args)
    except (TypeError, IndexError, ZeroDivisionError):
        return None


def _just_short(pick: Callable[..., Any], bar: Any) -> Any:
    """One value to stand for all that lose to the bar, if there is one."""
    if type(bar) is tuple:
        return bar[:-1] if pick is max else (*bar, 0)
    return attempt(operator.sub, bar, 1 if pick is max else -1)


def _as_sum(term: Term) -> tuple[Any, Any]:
    """Its constant, and what stands for the rest of it."""
    if term.op == "linear":
        return term.args[0], term.args[1:]
    return 0, ((1,), term) if term.op in SUMS else term


def _row(*fields: Any) -> tuple[Any, ...]:
    return fields


_number = operator.attrgetter("number")


class Terms:
    """Makes the terms that stand for single values. The methods in `remembered` are cached."""

    remembered: tuple[str, ...] = ("node", "options", "span", "is_whole", "compared", "_field")
    remembered += ("_results",)

    def __init__(self, meter: Meter) -> None:
        self.meter, self.made = meter, 0
        self.unpaid = self.held = self.kept = 0  # bytes
        self.revived: Term | None = None
        self.has_ties = False
        for name in self.remembered:
            setattr(self, name, lru_cache(None, typed=True)(getattr(self, name)))

    def node(self, op: str, *args: Any) -> Term:
        self.unpaid += _BYTES_A_TERM + 40 * len(args)
        if self.unpaid > _BILL:
            self.held += (size := self.unpaid)
            self.unpaid = 0
            self.meter.keep(size, size // 25)
        if self.revived:
            return self.revived
        term, sources = Term(), 0
        for arg in args:
            if type(arg) is Term:
                sources |= arg.sources
        term.number = self.made = self.made + 1
        term.op, term.args, term.sources = op, args, sources
        return term

    def paid_for(self, items: Held, size: int) -> Held:
        """A collection that is remembered, with so many bytes for each item."""
        self.unpaid += size * len(items)
        return items

    def forget(self) -> None:
        self.meter.release(self.held)
        self.held = 0
        for name in self.remembered:
            getattr(self, name).cache_clear()

    def keep_only(self, wanted: list[Any]) -> None:
        """Now and then, forget the terms that are no part of these."""
        if self.held < _ROOM + 2 * self.kept:
            return
        self.forget()
        seen = set()
        while wanted:
            if type(term := wanted.pop()) is Term and term not in seen:
                seen.add(term)
                wanted += term.args
                self.revived = term
                self.node(term.op, *term.args)
        self.revived, self.kept = None, self.held

    def substitution(self, old: Term, new: Any) -> Callable[[Any], Any]:
        """A function that puts `new` for the dice `old` in any term, and simplifies the result."""
        known, bit = {old: new}, old.sources

        def made_again(term: Term) -> Any:
            op, args = term.op, list[Any]()
            for arg in term.args:
                if type(arg) is Term and arg.sources & bit:
                    arg = known[arg] if arg in known else made_again(arg)
                    if op == "choice" and not args and type(arg) is not Term:
                        known[term] = found = changed(term.args[1 + (arg or 0)])
                        return found
                args.append(arg)
            known[term] = found = getattr(self, op)(*args)
            return found

        def changed(term: Any) -> Any:
            if type(term) is not Term or not term.sources & bit:
                return term
            return known[term] if term in known else made_again(term)

        return changed

    # What is known of a term

    def options(self, term: Any) -> Collection[Any] | None:
        """Every value that it may come to, if they are few enough to list."""
        if type(term) is not Term:
            return (term,)
        op, args = term.op, term.args
        if op == "choice":
            return self.any_of(args[1:])
        if op == "either":
            return args
        if op in ("compared", "missing"):
            return False, True
        if op in ("applied", "record"):
            function, args = (args[0], args[1:]) if op == "applied" else (_row, args)
            each = [self.options(arg) for arg in args]
            most = _MOST_TRIED if op == "applied" and function is not getitem else MOST_OPTIONS
            if None in each or prod(len(one or ()) for one in each) > most:
                return None
            return self._results(function, *each)
        if op == "extreme":
            found, span = self.any_of(args[1:]), self.span(term)
            if found is None or span is None or not self.is_there(term):
                return found
            return tuple([one for one in found if one is not None and span[0] <= one <= span[1]])
        if op in ("linear", "total") and self.is_whole(term) and (span := self.span(term)):
            return range(span[0], span[1] + 1) if span[1] - span[0] < MOST_OPTIONS else None
        return None

    def _results(self, function: Callable[..., Any], *each: Any) -> frozenset[Any]:
        """Many terms have arguments with the same options."""
        return self.paid_for(frozenset([attempt(function, *row) for row in product(*each)]), 100)

    def any_of(self, terms: Iterable[Any]) -> frozenset[Any] | None:
        found: set[Any] = set()
        for term in terms:
            if type(term) is not Term:
                found.add(term)
            elif (options := self.options(term)) is None:
                return None
            else:
                found.update(options)
        return self.paid_for(frozenset(found), 50)

    def span(self, term: Any) -> Span:
        """The least and the most that it can be, where it has a value."""
        if type(term) is not Term:
            return None if term is None else (term, term)
        op, args = term.op, term.args
        if op == "linear":
            low = high = args[0]
            for factor, part in zip(args[1], args[2:], strict=True):
                if not (span := self.span(part)):
                    return None
                low += factor * span[factor < 0]
                high += factor * span[factor > 0]
            return low, high
        if op == "choice":
            return self.span_of_any(args[1:])
        if op == "extreme":
            span, sure = self.span_of_any(args[1:]), list(filter(self.is_there, args[1:]))
            if not span or not sure:
                return span
            pick, ends = args[0], [self.span(one) or span for one in sure]
            held = pick(end[pick is min] for end in ends)
            return (held, span[1]) if pick is max else (span[0], held)
        values = [value for value in self.options(term) or () if value is not None]
        return (min(values), max(values)) if values else None

    def span_of_any(self, terms: Iterable[Any]) -> Span:
        ends: list[Any] = []
        for term in terms:
            if type(term) is Term:
                if not (span := self.span(term)):
                    return None
                ends += span
            elif term is not None:
                ends.append(term)
        return (min(ends), max(ends)) if ends else None

    def is_whole(self, term: Any) -> bool:
        if type(term) is not Term:
            return term is None or isinstance(term, int)
        if term.op == "linear":
            return all(map(self.is_whole, (term.args[0], *term.args[1], *term.args[2:])))
        if term.op in ("choice", "extreme"):
            return all(map(self.is_whole, term.args[1:]))
        options = self.options(term)
        return options is not None and all(one is None or isinstance(one, int) for one in options)

    def is_there(self, term: Any) -> bool:
        """Whether it surely has a value."""
        if type(term) is not Term:
            return term is not None
        if term.op in ("choice", "extreme"):
            return (all if term.op == "choice" else any)(map(self.is_there, term.args[1:]))
        if term.op in (*SUMS, "compared", "record"):
            return True
        options = self.options(term)
        return options is not None and None not in options

    def settled(self, term: Term) -> Any:
        """The term's value, if it has one option."""
        options = self.options(term)
        return next(iter(options)) if options is not None and len(options) == 1 else term

    # The terms

    def applied(self, function: Callable[..., Any], *args: Any) -> Any:
        if Term not in map(type, args):
            return attempt(function, *args)
        return self.settled(self.node("applied", function, *args))

    def either(self, values: Collection[Any]) -> Any:
        """One of these, which the sweep cannot tell apart, such as cards that tie. It is never
        placed, so only what they have in common can be read."""
        if len(values) == 1:
            return next(iter(values))
        term = self.node("either", *values)
        term.sources, self.has_ties = TIED, True
        return term

    def record(self, *fields: Any) -> Any:
        return self.node("record", *fields) if Term in map(type, fields) else fields

    def missing(self, term: Any) -> Any:
        if type(term) is not Term or self.is_there(term):
            return term is None
        return self.node("missing", term)

    def choice(self, at: Any, *arms: Any) -> Any:
        if type(at) is not Term:
            return arms[at or 0]
        first = arms[0]
        if arms.count(first) == len(arms):
            return first
        return self.node("choice", at, *arms)

    def by_cases(self, term: Any, make: Callable[[Any], Any]) -> Any:
        """What `make` gives for the value of the term, which it needs to know."""
        if type(term) is not Term:
            return make(term)
        options = self.options(term)
        if options is None or len(options) > _MOST_TRIED:
            raise Unsuited
        values = [one for one in options if one is not None]
        numbers = {value: at for at, value in enumerate(values)}
        return self.choice(self.applied(numbers.get, term), *map(make, values or [0]))

    def linear(self, constant: Any, factors: tuple[Any, ...], *parts: Any) -> Any:
        """The constant, plus each part times its factor."""
        if factors == (1,):
            return self.plus(constant, parts[0])
        summed: dict[Term, Any] = {}
        for factor, part in zip(factors, parts):  # noqa: B905 (this is the hottest loop)
            if type(part) is not Term:
                constant += factor * (part or 0)
            elif part.op == "linear":
                args = part.args
                constant += factor * args[0]
                for at, own in enumerate(args[1], 2):
                    summed[args[at]] = summed.get(args[at], 0) + factor * own
            else:
                summed[part] = summed.get(part, 0) + factor
        if self.has_ties:
            self._keep_ties_apart(parts)
        kept = [*filter(summed.get, summed)]
        if not kept:
            return constant
        if len(kept) == 1:
            if (factor := summed[kept[0]]) == 1:
                return self.plus(constant, kept[0])
            return self.node("linear", constant, (factor,), kept[0])
        kept.sort(key=_number)
        return self.node("linear", constant, tuple(map(summed.get, kept)), *kept)

    def plus(self, constant: Any, term: Any) -> Any:
        if type(term) is not Term:
            return constant + (term or 0)
        if term.op == "linear":
            args = term.args
            if len(args) > 3 or args[1] != (1,):
                return self.node("linear", constant + args[0], *args[1:]) if constant else term
            constant, term = constant + args[0], args[2]
        if not constant and term.op in SUMS:
            return term
        return self.node("linear", constant, (1,), term)

    def _keep_ties_apart(self, parts: Iterable[Any]) -> None:
        """One `either` may stand for two values, so it must not cancel itself."""
        every = [one for part in parts for one in (part.args if is_a(part, "linear") else [part])]
        tied = [one for one in every if type(one) is Term and one.sources & TIED]
        if len(set(tied)) < len(tied):
            raise Unplaced(-1)

    def sum_of(self, parts: Collection[Any]) -> Any:
        return self.linear(0, (1,) * len(parts), *parts)

    def compared(self, test: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        if type(left) is not Term and type(right) is not Term:
            return attempt(test, left, right)
        if type(right) is Term:
            if right.op in SUMS or (type(left) is Term and left.op in SUMS):
                return self.compared(test, self.linear(0, (1, -1), left, right), 0)
        elif left.op == "linear" and (constant := left.args[0]):
            return self.compared(test, self.plus(-constant, left), (right or 0) - constant)
        ours, theirs = self.span(left), self.span(right)
        if ours and theirs:
            if test not in (operator.eq, operator.ne):
                if (answer := test(ours[0], theirs[1])) == test(ours[1], theirs[0]):
                    return answer
            elif ours[1] < theirs[0] or theirs[1] < ours[0]:
                return test is operator.ne
            elif type(right) is not Term and left.op == "applied":
                if right not in (self.options(left) or [right]):
                    return test is operator.ne
            elif ours[0] == ours[1] == theirs[0] == theirs[1]:
                return test is operator.eq
        for held, other, sides in (left, right, 1), (right, left, -1):
            if (
                is_a(held, "extreme")
                and type(other) is not Term
                and None not in (held.args[1], other)
            ):
                if (split := self._unless_beaten(test, held, other, sides)) is not None:
                    return split
        left = self._short_of(left, right)
        return self.node("compared", test, left, self._short_of(right, left))

    def _unless_beaten(self, test: Callable[..., Any], best: Term, other: Any, sides: int) -> Any:
        """If any rival of a best so far would settle the test alike, all that matters is whether
        one comes. Then tests against many numbers are one term."""
        pick, held, *rivals = best.args
        if test in (operator.eq, operator.ne) or not (span := self.span_of_any(rivals)):
            return None
        low, high, alone = (
            attempt(test, *(pick(held, end), other)[::sides]) for end in (*span, held)
        )
        if low != high:
            return None
        return self.choice(self.missing(self.extreme(pick, None, *rivals)), low, alone)

    def _short_of(self, term: Any, other: Any) -> Any:
        """Of a best so far that falls short of the other side, it does not matter by how much."""
        if type(term) is not Term or term.op not in ("extreme", "best"):
            return term
        pick, held, *rivals = term.args if term.op == "extreme" else (term.args[0], None, term)
        if type(bar := other) is Term:
            bar = other.args[1] if other.op == "extreme" and other.args[0] is pick else None
        if bar is None or (held is not None and pick(held, bar) == held):
            return term
        short = _just_short(pick, bar)
        return term if short is None else self.node("extreme", pick, short, *rivals)

    def extreme(self, pick: Callable[..., Any], *rivals: Any) -> Any:
        """The `max` or `min` of those that have a value."""
        held, others = (None, rivals) if type(rivals[0]) is Term else (rivals[0], rivals[1:])
        plain, kept, weakest, sure = self._field(pick, *others)
        if plain is not None:
            held = plain if held is None else pick(held, plain)
        if held is not None:
            if weakest is not None and pick(held, weakest) == held:
                ends = [(one, self.span(one)) for one in kept]
                kept = [one for one, span in ends if not span or pick(held, *span) != held]
                sure = None if sure == held else sure  # a rival that only ties is gone
            if kept and sure is not None and pick(held, sure) == sure:
                held = None
        if not kept:
            return held
        if held is None and len(kept) == 1:
            return kept[0]
        return self.node("extreme", pick, held, *kept)

    def _field(self, pick: Callable[..., Any], *rivals: Any) -> tuple[Any, list[Term], Any, Any]:
        """Many states differ only in their best so far, and share this: the best plain rival, the
        others, the most that the weakest of those can reach, and the best that they surely do."""
        plain, waiting = [], dict[Any, Term]()
        for rival in rivals:
            is_nested = type(rival) is Term and rival.op == "extreme" and rival.args[0] is pick
            for one in rival.args[1:] if is_nested else (rival,):
                if type(one) is Term:
                    # Of sums that differ only by a constant, the same one always wins.
                    constant, form = _as_sum(one)
                    if pick(constant, _as_sum(waiting.setdefault(form, one))[0]) == constant:
                        waiting[form] = one
                elif one is not None:
                    plain.append(one)
        kept = self.paid_for(sorted(waiting.values(), key=_number), 100)
        ends = [(one, span) for one in kept if (span := self.span(one))]
        reached = [span[pick is max] for _, span in ends]
        sure = [span[pick is min] for one, span in ends if self.is_there(one)]
        weakest = (min if pick is max else max)(reached, default=None)
        return pick(plain, default=None), kept, weakest, pick(sure, default=None)
