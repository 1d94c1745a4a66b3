"""What is known of a ruleset while it is checked. Each thing is checked once, when first needed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import Any, ParamSpec, Self, TypeVar

from ..source.document import Text
from ..source.errors import MOST_PROBLEMS, Broken, Enough, Error, LimitError, Place, Problem
from ..source.limits import Allowance
from ..source.outline import NamePath, Part
from ..source.spelling import listed
from ..source.tables.grid import name_of
from ..syntax import parser
from ..syntax.mentions import mentions
from .index import Index
from .nodes import Body, Typed
from .types import Scale, Sheet, Slot

T = TypeVar("T")
P = ParamSpec("P")


class _Cycle(Exception):
    def __init__(self, chain: list[tuple[Hashable, str]]) -> None:
        self.chain = chain


class Ledger:
    """A fault is recorded once, and whatever depends on it is dropped in silence."""

    def __init__(self, root: Part, allowance: Allowance, problems: list[Problem]) -> None:
        self.allowance, self.limits, self.problems = allowance, allowance.limits, problems
        self.constant_parts = root.section("constants")
        self.scale_parts = root.section("scales")
        self.stacking_parts = root.section("stacking")
        self.sheet_parts = root.section("sheets")
        self.rule_parts = root.section("rules")
        self.index = Index(root)
        self.functions: dict[str, Body] = {}
        self.constants: dict[str, Typed] = {}  # each after those that it reads
        # Constants that stand for characters: each one's name, and the fault if there is none such.
        self.characters: dict[str, tuple[str, Problem]] = {}
        self.character_users: set[tuple[str, NamePath]] = set()  # by each of those constants
        self.may_name_characters = False
        self.scales = {name: _scale(part) for name, part in self.scale_parts.items()}
        self.guessed_at: set[str] = set()  # words whose reading rests on what names are near them
        self.settled: dict[tuple[Hashable, str], Any] = {}
        self._checking: dict[tuple[Hashable, str], None] = {}
        self._parsed: dict[tuple[str, str], parser.Syntax] = {}
        self._foreseen: dict[str, parser.Syntax | None] = {}
        self._foresight = Allowance(self.limits)

    def for_question(self) -> Self:
        """A view that checks further formulas without changing this one, which threads share."""
        view = copy(self)
        view.allowance, view.problems = Allowance(self.limits), []
        view._checking, view._parsed, view.guessed_at = {}, {}, set()
        view.may_name_characters = False
        return view

    def tidy(self) -> None:
        """Drop what only the checking itself needed."""
        kinds = str, Sheet, Slot
        self.settled = {key: one for key, one in self.settled.items() if isinstance(key[0], kinds)}
        self._parsed, self._foreseen = {}, {}

    def parse(self, text: Text, start: str) -> parser.Syntax:
        key = str(text), start
        if key in self._parsed:
            self.allowance.spend("terms", 1 + len(text) // 3, text.place)
        else:
            self._parsed[key] = parser.parse(text, start, self.allowance)
        return self._parsed[key]

    def mentions(self, part: Part, kind: str) -> list[str]:
        return mentions(part, kind, self._foresee)

    def _foresee(self, text: Text) -> parser.Syntax | None:
        """Parse what may prove to be prose, so on a budget of its own."""
        if text not in self._foreseen:
            self._foreseen[text] = None
            with suppress(Error):
                self._foreseen[text] = parser.parse(text, "formula", self._foresight, False)
        return self._foreseen[text]

    @cached_property
    def _scales_with(self) -> dict[str, list[Scale]]:
        found: dict[str, list[Scale]] = {}
        for scale in self.scales.values():
            for word in scale.words:
                found.setdefault(word, []).append(scale)
        return found

    def scales_with(self, word: str) -> list[Scale]:
        return self._scales_with.get(word, [])

    @cached_property
    def words_by_printed_name(self) -> dict[str, dict[Scale, int]]:
        """Where each word stands in each scale that has it, by the name that a cell gives it."""
        found: dict[str, dict[Scale, int]] = {}
        for scale in self.scales.values():
            for position, word in enumerate(scale.words):
                found.setdefault(name_of(word), {})[scale] = position
        return found

    def attempt(self, check: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        """Put a fault on record and carry on."""
        try:
            return check(*args, **kwargs)
        except LimitError:
            raise
        except Error as error:
            self.problems.extend(error.problems)
            if len(self.problems) > MOST_PROBLEMS:
                raise Enough from None
        except Broken:
            pass
        return None

    def is_checking(self, owner: Hashable, name: str) -> bool:
        return (owner, name) in self._checking

    def is_settled(self, owner: Hashable, name: str) -> bool:
        return (owner, name) in self.settled

    def settle(self, owner: Hashable, name: str, check: Callable[[], T]) -> T:
        key = owner, name
        if key in self._checking:
            chain = list(self._checking)
            raise _Cycle(chain[chain.index(key) :])
        if key not in self.settled:
            self._checking[key] = None
            try:
                self.settled[key] = self.attempt(check)
            finally:
                del self._checking[key]
        result: T | None = self.settled[key]
        if result is None:
            raise Broken
        return result

    def abandon(self, owner: Hashable, names: list[str]) -> None:
        """Treat these as faulty unless they are already checked."""
        for name in names:
            self.settled.setdefault((owner, name), None)

    def referring(self, place: Place, find: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Look something up on behalf of the name at `place`, which is to blame for a circle."""
        try:
            return find(*args, **kwargs)
        except _Cycle as cycle:
            raise _circular(cycle.chain, place) from None


def _scale(part: Part) -> Scale:
    columns = {name: None for word in part.children.values() for name in word.children}
    words = part.children.values()
    is_printed = any(word.printed for word in words)
    printed = tuple(word.printed or str(word.key) for word in words) if is_printed else ()
    return Scale(str(part.key), tuple(part.children), tuple(columns), printed)


def _circular(chain: list[tuple[Hashable, str]], place: Place) -> Error:
    called = [name for owner, name in chain if owner == "rule"]
    if chain[0][0] == "rule":
        through = f" through {listed(called[1:])}" if called[1:] else ""
        message = f"The rule `{called[0]}` calls itself{through}."
        return Error(
            message,
            place,
            "A rule can roll on itself only from a row of its own `lookup` or `table`.\n"
            "To repeat something, give the rule an `until`.",
        )
    names = list(dict.fromkeys(name for _, name in chain))
    if chain[0][0] == "sheet":
        return Error(f"The sheet `{names[0]}` would hold itself.", place, "Hold its name instead.")
    if len(names) == 1:
        hint = "Use another name. In a variant, `original` is the value being replaced."
        return Error(f"`{names[0]}` is worked out from itself.", place, hint)
    message = f"{listed(names)} wait for each other."
    return Error(message, place, "One of them must be worked out without the others.")
