"""Inputs that may reach an edit which no example reaches.

They start from the examples, or from plain values of each type, and change one part at a time,
then two, then several. Parts that take an edited word or character are changed first,
and next those that are read beside an edit.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from random import Random
from typing import Any, NamedTuple

from ...dsl.core.types import (
    BOOL,
    DICE,
    NUMBER,
    TEXT,
    ListOf,
    MapOf,
    Pool,
    Scale,
    Sheet,
    Type,
    Whole,
)
from ...dsl.source.errors import Error
from ...dsl.source.outline import NamePath
from ..game import Game
from ..settings import Knob, knob, read_by, turned
from ..variables import parts_of

_MOST_BASES, _MOST_VALUES, _MOST_PROBES = 6, 40, 400
_FIRST_VALUES = 6  # of a part that is read beside an edit
_STEPS = (1, -1, 2, -2, 3, -3, 5, -5, 10, -10, 20, 100)

Given = Mapping[str, Any]
Turn = tuple[Knob, Any]


class Probe(dict[str, Any]):
    """Inputs, and how they would be `typed`: a character's name, and then each part that is set."""

    typed: Given


class Clues(NamedTuple):
    """What the edits mention: words (with their scales), characters, and figures. `beside`
    has the names that are read together with them."""

    words: Collection[tuple[str, str]]
    characters: Collection[str]
    figures: Sequence[int]
    beside: Collection[NamePath]


class Probes:
    def __init__(self, game: Game[Any], rule: str, clues: Clues) -> None:
        self.game, self.rule, self.clues = game, rule, clues
        self.read = read_by(game, rule, None, None)
        self._cast: dict[str, list[str]] = {}

    def plain(self) -> Given:
        """A value for each input that needs one."""
        slots = self.game.rule(self.rule).inputs.items()
        return {name: self._plain(slot.type) for name, slot in slots if slot.default is None}

    def _plain(self, type: Type | None) -> Any:
        match type:
            case Whole(low, high):
                return (low + high) // 2 if None not in (low, high) else max(3, low or 0)  # type: ignore[operator]
            case Scale(words=words):
                return words[0]
            case Sheet(fields=fields):
                needed = {n: self._plain(s.type) for n, s in fields.items() if s.default is None}
                return next(iter(self._characters(type)), needed)
            case ListOf(item) | Pool(item):
                return [self._plain(item)]
            case MapOf():
                return {}
        return {BOOL: False, TEXT: "any", DICE: "1d6"}.get(type, 3)  # type: ignore[arg-type]

    def _characters(self, sheet: Sheet) -> list[str]:
        if sheet.name not in self._cast:
            names = sorted(self.game.cast.members, key=lambda n: n not in self.clues.characters)
            found = self._cast[sheet.name] = []
            for name in names[: 5 * _MOST_VALUES]:
                with suppress(Error):
                    self.game.cast.named(name, sheet)
                    found.append(name)
        return self._cast[sheet.name]

    def _others(self, held: Any, type: Type | None) -> Iterator[tuple[Any, bool]]:
        """Other values of the type, each with whether an edit mentions it."""
        match type:
            case Scale(name, words):
                marked = [(word, (name, word) in self.clues.words) for word in words]
                yield from sorted(marked, key=lambda pair: not pair[1])
            case Sheet():
                yield from ((n, n in self.clues.characters) for n in self._characters(type))
            case ListOf(item):
                yield from (([one], is_clue) for one, is_clue in self._others(1, item))
            case MapOf(Scale() as key, inner):
                yield from (({k: self._plain(inner)}, clue) for k, clue in self._others(0, key))
            case _ if type == BOOL:
                yield not held, False
            case _ if isinstance(type, Whole) or type == NUMBER:
                low, high = (type.low, type.high) if isinstance(type, Whole) else (None, None)
                mentioned = [one + step for one in self.clues.figures for step in (0, 1, -1)]
                found = [*mentioned[:18], low, high, 0, *(held + step for step in _STEPS)]
                for one in dict.fromkeys(one for one in found if one not in (None, held)):
                    if (low is None or low <= one) and (high is None or one <= high):
                        yield one, False

    def _turns(self, base: Given) -> tuple[list[Turn], list[Turn]]:
        """Those that an edit mentions, and the rest. The parts take turns, so that each is seen."""
        game, slots = self.game, self.game.rule(self.rule).inputs
        try:
            args, _ = game.case(self.rule, base)
        except Error:
            return [], []
        wholes = (parts_of(n, held, slots[n].type) for n, held in zip(slots, args, strict=True))
        by_part = [
            [((one, value), clue) for value, clue in islice(self._others(held, type), _MOST_VALUES)]
            for name, held, type in islice(chain.from_iterable(wholes), _MOST_PROBES)
            if (one := knob(game, self.rule, name)).defined in self.read
        ]
        near = [own for own in by_part if own and own[0][0][0].defined in self.clues.beside]
        first = _in_turn([own[:_FIRST_VALUES] for own in near])
        found = first + _in_turn([own[_FIRST_VALUES * (own in near) :] for own in by_part])
        return [turn for turn, clue in found if clue], [turn for turn, clue in found if not clue]

    def waves(self, bases: Sequence[Given]) -> Iterator[Iterator[Given]]:
        """The likeliest to matter come first."""
        turns = [(base, *self._turns(base)) for base in bases[:_MOST_BASES]]
        random = Random(0)

        def mixed(hinted: list[Turn], rest: list[Turn]) -> Iterator[list[Turn]]:
            for _ in range(_MOST_PROBES if rest else 0):
                some = random.sample(rest, min(len(rest), random.randint(2, 4)))
                yield some + random.sample(hinted, bool(hinted))

        def paired(hinted: list[Turn], rest: list[Turn]) -> Iterator[list[Turn]]:
            return islice(([other, one] for other in rest for one in hinted), _MOST_PROBES)

        for wave in (
            lambda hinted, _: ([one] for one in hinted),
            paired,
            lambda _, rest: ([one] for one in rest),
            mixed,
        ):
            own = [[(base, some) for some in wave(*lists)] for base, *lists in turns]
            yield self._inputs(_in_turn(own)[:_MOST_PROBES])

    def _inputs(self, probes: Sequence[tuple[Given, list[Turn]]]) -> Iterator[Given]:
        for base, turns in probes:
            try:
                _, inputs = turned(self.game, self.rule, base, turns)
            except Error:
                continue
            probe = Probe(inputs)
            probe.typed = _typed(base, turns)
            yield probe


def _typed(base: Given, turns: Sequence[Turn]) -> Given:
    """Each part that is set comes straight after its whole."""
    by_input = {name: {name: value} for name, value in base.items()}
    for one, value in sorted(turns, key=lambda turn: len(turn[0].path)):
        by_input.setdefault(one.path[0], {})[one.name] = value
    return {name: value for parts in by_input.values() for name, value in parts.items()}


def _in_turn(lists: Sequence[Sequence[Any]]) -> list[Any]:
    return [one for row in zip_longest(*lists) for one in row if one is not None]
