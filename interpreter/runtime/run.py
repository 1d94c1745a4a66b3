"""One run of a rule: where its dice come from, and what is left of its budgets."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from math import floor
from random import Random
from typing import Any, Protocol

from ..dsl.core.dice import D66, D666, Failure, Kind
from ..dsl.core.nodes import ChoicePoint, Site
from ..dsl.source.errors import Error, Refusal, check_argument
from ..dsl.source.limits import Limits
from ..dsl.source.spelling import listed, plain_name
from .foreign import native, whole_if_exact

Face = int | str
LONG_GAME = 200  # rounds, after which a spent budget most likely means this:
NEVER_ENDS = "It looks as if this rule never ends: see that its `until` can come true."
_FIGURE = re.compile(r" *[-+]?[0-9]{1,20} *")
_D6, _PLACES = Kind(6), {D66: 2, D666: 3}

# Unseeded rolls share this generator, which nothing outside can seed, read or disturb.
_entropy = Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_entropy.seed)
unseeded = _entropy.random


class Rng(Protocol):
    def random(self) -> float: ...


class Spent(Failure):
    """A budget is used up. `message` is the name of its limit."""


class Refused(Failure):
    """A rule's `refuse` row holds."""


class WrongDice(Failure):
    """The dice that were given are not those that the rule rolls."""


class Unrolled(Failure):
    """The play waits for someone to roll `count` dice. It is no error."""

    def __init__(self, count: int, kind: Kind) -> None:
        super().__init__("")
        self.count, self.kind = count, kind


class DiceError(Error):
    """The dice that were given are too few, too many, or not on the dice that the rule rolls."""


class Fault(Exception):
    """A failure, and the operation at which it happened."""

    def __init__(self, failure: Failure, site: Site | None) -> None:
        self.failure, self.site = failure, site

    def error(self, limits: Limits, details: str = "") -> Error:
        failure, place = self.failure, self.site.place if self.site else None
        if isinstance(failure, Refused):
            return Refusal(failure.message, place, details)
        owner = f"In {self.site.owner}." if self.site and self.site.owner else ""
        hint = "\n".join(filter(None, [failure.hint, owner, details]))
        if isinstance(failure, Spent):
            return limits.passed(failure.message, place, hint)
        return (DiceError if isinstance(failure, WrongDice) else Error)(
            failure.message, place, hint
        )


class Run:
    """`faces` records every die. `log`, if it is a list, also hears what modifiers did."""

    __slots__ = ("faces", "limits", "log", "random", "rounds", "work")

    def __init__(self, limits: Limits, random: Callable[[], float] = unseeded) -> None:
        self.limits = limits
        self.random = random
        self.faces: list[Face] = []
        self.work = limits.work
        self.rounds = limits.rounds
        self.log: list[tuple[Any, ...]] | None = None

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            self.overspent()

    def overspent(self) -> None:
        raise Spent("work")

    def reserve(self, items: int) -> None:
        """Charge for a list before it is made."""
        if items > self.limits.items:
            raise Spent("items")
        self.spend(items >> 3)

    def decide(self, options: tuple[Any, ...], seat: Any, point: ChoicePoint) -> int:
        """The position of the option to take where no habit is followed."""
        hint = "Add `habit: ...` beside `choose`."
        raise Failure(f"The choice `{point.name}` has no habit, and nobody is there to ask.", hint)

    def throw(self, count: int, kind: Kind) -> list[int]:
        sides, shown, words = kind
        if len(self.faces) + count > self.limits.dice:
            raise Spent("dice")
        if sides > self.limits.sides:
            raise Spent("sides")
        random = self.random
        if shown:
            faces = [shown[floor(random() * sides)] for _ in range(count)]
        else:
            faces = [floor(random() * sides) + 1 for _ in range(count)]
        self.faces += [words[face] for face in faces] if words else faces
        return faces


class Replay(Run):
    """Takes faces that an earlier run recorded, and rolls on if they run out."""

    __slots__ = ("script",)

    def __init__(
        self, limits: Limits, script: list[Any], random: Callable[[], float] = unseeded
    ) -> None:
        Run.__init__(self, limits, random)
        self.script = script

    def throw(self, count: int, kind: Kind) -> list[int]:
        used = len(self.faces)
        if used + count > self.limits.dice:
            raise Spent("dice")
        taken = self.script[used : used + count]
        self.faces += taken
        if kind.words:
            taken = [kind.words.index(word) for word in taken]
        return taken if len(taken) == count else taken + Run.throw(self, count - len(taken), kind)


class TableDice(Replay):
    """Takes the dice that someone rolled at the table, and holds them to the dice of the rule.

    A die that is given as None is rolled. With a `random`, so are those after the last.
    Without, too few are an error, unless the run `waits` for more.
    """

    __slots__ = ("read", "rolls_on", "settled", "waits")

    def __init__(
        self, limits: Limits, script: Iterable[Any], random: Callable[[], float] | None = None
    ) -> None:
        super().__init__(limits, listed_dice(script), random or unseeded)
        self.rolls_on, self.waits = random is not None, False
        self.settled = 0  # how much of the script has gone into `faces`
        self.read = 0  # how much of the script is used: a d66 may take two of its dice

    def throw(self, count: int, kind: Kind) -> list[int]:
        if len(self.faces) + count > self.limits.dice:
            raise Spent("dice")
        faces: list[int] = []
        while len(faces) < count:
            if self.read == len(self.script):
                if not self.rolls_on:
                    raise self._too_few(count - len(faces), kind)
                faces += self._rolled(count - len(faces), kind)
                break
            is_digit = kind in _PLACES and len(str(self.script[self.read]).strip()) == 1
            faces.append(self._digits(_PLACES[kind]) if is_digit else self._next(kind))
        self.faces += [kind.words[face] for face in faces] if kind.words else faces
        self.settled = self.read
        return faces

    def _rolled(self, count: int, kind: Kind) -> list[int]:
        return Run(self.limits, self.random).throw(count, kind)

    def _digits(self, places: int) -> int:
        """A d66 or d666 that is given as its d6s, the highest place first."""
        digits = [self._next(_D6) for _ in self.script[self.read : self.read + places]]
        if len(digits) < places:
            raise self._too_few(places - len(digits), _D6)
        return int("".join(map(str, digits)))

    def _too_few(self, lacking: int, kind: Kind) -> Failure:
        if self.waits:
            return Unrolled(lacking, kind)
        return WrongDice(
            f"Too few dice were given: {len(self.script)}, and this needs {lacking} more.",
            f"Roll {lacking} more of {described_die(kind)}.",
        )

    def _next(self, kind: Kind) -> int:
        face = given = self.script[self.read]
        self.read += 1
        if given is None:
            return self._rolled(1, kind)[0]
        if kind.words:
            names = [plain_name(word) for word in kind.words]
            face = names.index(plain_name(str(given))) if plain_name(str(given)) in names else None
        elif isinstance(given, str) and _FIGURE.fullmatch(given):
            face = 100 if given == "00" and kind.sides == 100 else int(given)
        if type(face) is not int or face not in kind.shows:
            die = described_die(kind)
            raise WrongDice(
                f"Die {self.read} was given as {given!s:.40}, which is not on {die}.",
                "Give each die, not a total, in the order in which the rule rolls them.",
            )
        return face

    def check_all_used(self) -> None:
        if len(self.script) > self.read:
            spare = ", ".join(f"{face!s:.20}" for face in self.script[self.read :][:20])
            raise DiceError(
                f"Too many dice were given: {len(self.script)}, and only {self.read} rolled.",
                hint=f"Left over: {spare}.",
            )


def listed_dice(dice: Iterable[Any]) -> list[Any]:
    if isinstance(dice, str) or not isinstance(dice, Iterable):
        raise Error(f"The dice are a list of faces, such as [3, 4], not {dice!r:.40}.")
    return list(map(whole_if_exact, dice))


def described_die(kind: Kind, count: int = 1) -> str:
    if kind in _PLACES or not kind.faces:
        return f"{'a ' if count == 1 else count}d{kind.top}"
    shown = (kind.words[face] if kind.words else str(face) for face in dict.fromkeys(kind.faces))
    dice = "a die that shows" if count == 1 else f"{count} dice that show"
    return f"{dice} {listed(shown, 'or')}"


def random_source(seed: int | str | None, rng: Rng | None) -> Callable[[], float]:
    if rng is not None:
        if seed is not None:
            raise Error("Give only one of `seed` and `rng`.")
        check_argument("rng", rng, "random", "something with a `random()` method")
        return rng.random
    if seed is None:
        return unseeded
    seed = checked_seed(seed)
    # Random drops the sign of a number, and keeps that of text.
    return Random(hex(seed) if isinstance(seed, int) and seed < 0 else seed).random


def checked_seed(seed: int | str) -> int | str:
    if not isinstance(seed, int | str) and not isinstance(seed := native(seed), int):
        raise Error(f"A seed is a whole number or text, not {seed!r:.40}.")
    return seed.encode(errors="backslashreplace").decode() if isinstance(seed, str) else seed
