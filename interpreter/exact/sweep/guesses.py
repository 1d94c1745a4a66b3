"""Guess a value that only the whole roll settles, where each die is then set against it.

In `count(a, > sets(a)[1].face)`, no die could be counted before the last was placed. So the sweep
starts from one state for each face that the best set may have, and drops a state once its guess is
*ruled out*. Each roll bears out exactly one guess.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from houserule.ir.graph import Block, Statement, Temp, temps
from houserule.runtime.primitives.table import TEST

from ..tables import Pass
from .choosing import Chooser
from .list_order import is_list
from .terms import Term, Unsuited, is_a
from .translation import Values

RULED_OUT = -1  # as a check
_MOST_CASES = 400
_FEW_TESTS = 3
_FAR_PLACE = 3
_LATE = ("sets", "runs", "total")
# A check, the results, and for each heap the term for its dice and how many they are.
Case = tuple[Any, list[Any], list[tuple[Any, int]]]


class _Unguessed(Exception):
    """Translation starts again, once for each option of this term."""


def _argument(term: Term) -> Term | None:
    """The one term of which it is a function. Guesses at a total merge as its dice are placed,
    and those at half of it would not."""
    inner = [one for one in term.args if type(one) is Term]
    is_function = term.op in ("applied", "linear") and term.args[0] is not operator.getitem
    return inner[0] if is_function and len(inner) == 1 else None


def _innermost(term: Term) -> Term:
    return _innermost(inner) if (inner := _argument(term)) else term


class Guesser(Chooser):
    remembered = (*Chooser.remembered, "is_late", "largest")

    def __init__(self, context: Pass, is_falling: bool, may_guess: bool) -> None:
        super().__init__(context, is_falling)
        self.guesses: dict[Term, Any] = {}
        self.room = _MOST_CASES * may_guess
        self.is_eager = False  # to guess at a pool's far end too, as other dice would wait for it
        self.cases_left, self.guesses_used = _MOST_CASES, 0
        self.loops: dict[tuple[Any, ...], tuple[Any, list[Any]]] = {}
        self.tests: Counter[Term] = Counter()  # a `for` over a few faces comes written out

    def cases(self, formula: Callable[[], Case]) -> Iterator[Case]:
        guesses, room = self.guesses, self.room
        self.tests = Counter(dict.fromkeys(guesses, _FEW_TESTS))
        try:
            check, results, dice = formula()
        except _Unguessed as unguessed:
            options = self.options(term := unguessed.args[0]) or ()
            for value in options:
                self.guesses, self.room = guesses | {term: value}, room // len(options)
                yield from self.cases(formula)
        else:
            check, *results = map(self._as_guessed, (check, *results))
            for term, value in guesses.items():
                check = self.choice(self._bears_out(term, value), RULED_OUT, check)
            yield check, results, dice

    def step(self, statement: Statement, values: Values) -> Any:
        room = self.room
        if statement.op in ("each", "repeat", "without", "keep", "find"):
            values.update({read: self._guessed(values[read]) for read in self._asked(statement)})
            self.room = 0  # what is worked out for one item is not worth a guess
        elif statement.op in TEST and room:
            for read in statement.reads:
                if is_a(term := values[read], "applied") or is_a(term, "extreme"):
                    self.tests[term] += 1
                    values[read] = self._guessed(term) if self.tests[term] > _FEW_TESTS else term
        check = super().step(statement, values)
        self.room = room
        return check

    def _each(self, body: Block, lists: list[Any], values: Values) -> tuple[Any, list[Any]]:
        """Each guess translates the formula again, and most of its loops stay as they were."""
        key = body, *lists, *(values[read] for read in body.reads())
        if not (found := self.loops.get(key)):
            used, found = self.guesses_used, super()._each(body, lists, values)
            if used == self.guesses_used:
                self.loops[key] = found
        return found

    def _asked(self, statement: Statement) -> list[Temp]:
        if statement.op == "find":
            return temps(statement.args[1:])
        return statement.blocks[0].reads() if statement.blocks else statement.reads

    def _guessed(self, term: Any) -> Any:
        if type(term) is not Term or is_list(term):
            return term
        if term.op == "record":
            return self.record(*map(self._guessed, term.args))
        if term in self.guesses:
            self.guesses_used += 1
            return self.guesses[term]
        if (inner := _argument(term)) and (value := self._guessed(inner)) is not inner:
            return self.substitution(inner, value)(term)
        if self.room and self.is_late(term) and not self._holds_lists(term):
            if 0 < len(self.options(term) or ()) <= self.room:
                raise _Unguessed(term)
        return term

    def _as_guessed(self, term: Any) -> Any:
        for guessed, value in self.guesses.items():
            term = self.substitution(guessed, value)(term)
        return term

    def known_now(self, term: Any) -> Any:
        """A value without which the formula cannot go on, such as how many dice to roll."""
        if type(term := self._as_guessed(term)) is not Term:
            return term
        self.cases_left -= len(options := self.options(term := _innermost(term)) or ())
        if not options or self.cases_left < 0:
            raise Unsuited
        raise _Unguessed(term)

    def largest(self, count: Any) -> Any:
        """The most that a value which is `known_now` can be."""
        if type(count) is not Term:
            return count or 0
        options = self.options(inner := _innermost(count)) or ()
        return max([self.substitution(inner, one)(count) or 0 for one in options], default=0)

    def is_late(self, term: Any) -> bool:
        if type(term) is not Term:
            return False
        if self.is_eager and term.op == "best" and (term.args[0] is min) == self.is_falling:
            return True
        if term.op == "item" and is_a(term.args[0], "ranked") and term.args[1] >= _FAR_PLACE:
            return True
        return term.op in _LATE or any(map(self.is_late, term.args))

    def _bears_out(self, term: Term, value: Any) -> Any:
        """Of the field that is guessed, a best item need only keep which side of it that lies."""
        if term.op == "applied" and term.args[0] is operator.getitem and value is not None:
            _, whole, at = term.args
            if is_a(whole, "best") and type(at) is int and None not in self.members(whole.args[1]):

                def side(item: Any) -> Any:
                    return (*item[:at], (item[at] > value) - (item[at] < value))

                sides = self.mapped(whole.args[1], lambda one: (True, self.applied(side, one)))
                term, value = self.applied(operator.getitem, self.best(whole.args[0], sides), at), 0
        if value is None:
            return self.missing(term)
        return self.choice(self.missing(term), self.compared(operator.eq, term, value), False)
