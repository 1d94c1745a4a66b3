"""Playing a rule or a dice string once, and the record of what happened."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Generic, Self, TypeVar

from ..dsl.check.program import Query
from ..dsl.core.dice import Failure
from ..dsl.core.scope import Rule
from ..dsl.core.types import RESULT, Outcome, Type, Whole
from ..dsl.source.errors import Error
from ..dsl.source.limits import Limits
from ..runtime.library import Library
from ..runtime.primitives import check_numbers
from ..runtime.run import Face, Fault, Replay, Run, Spent, TableDice, Unrolled
from ..runtime.values import exported
from .choosing import Ask, Choosing, Moment, Pick
from .tracing import Line, Size, Tracer
from .walker import Walker

# Compiling costs about as much as this many walks.
_WALKS_BEFORE_COMPILING = 12

P = TypeVar("P", bound="Play")


class Player(Generic[P]):
    """Plays one query. It is walked at first, and compiled once it is played often.

    It has no words of its own. A subclass names the `record` that it makes of a play, and gives
    the `details` of a fault. The player that a record holds has the `picks` that were made in it,
    or None if nobody was asked.
    """

    __slots__ = (
        "compiled",
        "library",
        "limits",
        "must_ask",
        "picks",
        "query",
        "rule",
        "type",
        "walks",
    )
    record: Callable[[Player[P], Sequence[Any], Any, list[Face]], P]

    def __init__(self, query: Query, library: Library, limits: Limits, rule: Rule | None) -> None:
        self.query, self.library, self.limits, self.rule = query, library, limits, rule
        self.type: Type | None = query.type
        if isinstance(query.type, Outcome):
            self.type = query.type.slots[RESULT].type
        self.compiled: Callable[..., Any] | None = None
        self.walks = 0
        self.must_ask = bool(rule and rule.without_habit)
        self.picks: Sequence[Pick] | None = None

    def after(self, picks: Sequence[Pick] | None) -> Self:
        """A player that makes these picks when it walks or traces."""
        player = type(self)(self.query, self.library, self.limits, self.rule)
        player.picks = picks
        return player

    def play(self, args: Sequence[Any], random: Callable[[], float]) -> P:
        run = Run(self.limits, random)
        if (compiled := self.compiled) is not None:
            try:
                held = compiled(run, *args)
                if len(run.faces) <= self.limits.dice:
                    return self.record(self, args, held, run.faces)
            except Failure:
                pass
            # Compiled code charges by estimate, and cannot tell how it came to fail.
            run = Replay(self.limits, run.faces, random)
        self.walks += 1
        if self.walks == _WALKS_BEFORE_COMPILING:
            slots = self.rule.inputs.values() if self.rule else ()
            types = [slot.type for slot in slots] or [None] * len(args)
            from ..ir import compile_for_play

            self.compiled = compile_for_play(self.query, types, self.library, self.limits)
        return self.walk(args, run)

    def play_with(self, args: Sequence[Any], dice: Iterable[Any]) -> P:
        run = TableDice(self.limits, dice)
        roll = self.walk(args, run)
        run.check_all_used()
        return roll

    def walk(self, args: Sequence[Any], run: Run, ask: Ask | None = None) -> P:
        if ask is None and self.picks is None:
            walker = Walker(self.library, run)
        else:
            walker = Choosing(self.library, run, self.picks or (), ask)
            self = self.after(walker.picks)
        try:
            held = walker.call(self.query.body, args)
            check_numbers(run, held)
        except Spent as spent:
            raise Fault(spent, self.query.site).error(self.limits) from None
        except Fault as fault:
            if isinstance(fault.failure, Unrolled):
                raise
            raise fault.error(self.limits, self.details(fault, args, run)) from None
        except RecursionError:
            raise self.limits.passed("depth", self.query.site.place) from None
        return self.record(self, args, held, run.faces)

    def details(self, fault: Fault, args: Sequence[Any], run: Run) -> str:
        raise NotImplementedError

    def so_far(self, args: Sequence[Any], faces: list[Face], stop: Fault) -> str:
        raise NotImplementedError

    def story_so_far(self, args: Sequence[Any], faces: list[Face]) -> str:
        raise NotImplementedError

    def trace(self, args: Sequence[Any], faces: list[Face], ending: Any, size: Size) -> Line:
        """Play again with notes. It must come to the same `ending`: a held value, or a fault."""
        has_failed = type(ending) is Fault
        run = (TableDice if has_failed else Replay)(self.limits, faces)
        top = Line("result", self.rule.name if self.rule else "", self.type)
        tracer = Tracer(self.library, run, top, size)
        if self.picks is not None:
            tracer.picks, tracer.ask = (
                list(self.picks),
                partial(_stop, ending) if has_failed else None,
            )
        try:
            held = tracer.call(self.query.body, args)
            agrees = held == ending and run.faces == faces
        except (Fault, RecursionError) as stop:
            if isinstance(stop, Fault) and not isinstance(stop.failure, Spent):
                agrees = has_failed and stop.site is ending.site
            else:  # notes take more work and stack than the play did, and may run out of either
                agrees, top.lines = len(run.faces) <= len(faces), [Line("gap")]
        if not agrees:
            raise Error(
                "This roll came out differently when it was played again to be explained.",
                self.query.site.place,
                "That is a fault in houserule. Please report it, with the rule and its dice.",
            )
        if not has_failed:
            top.value, top.is_done = ending[0] if self.rule else ending, True
        return top


def _stop(fault: Fault, _: Moment) -> Pick:
    """A play that failed with a choice left unmade must have stopped there."""
    raise fault


class Play:
    """What one play gave, as it is held and as plain Python."""

    __slots__ = ("_args", "_faces", "_held", "_player")

    def __init__(
        self, player: Player[Any], args: Sequence[Any], held: Any, faces: list[Face]
    ) -> None:
        self._player = player
        self._args = args
        self._held = held
        self._faces = faces

    @property
    def value(self) -> Any:
        """The result."""
        player = self._player
        held = self._held[0] if player.rule else self._held
        return held if type(player.type) is Whole else exported(held, player.type)

    @property
    def dice(self) -> list[Face]:
        """Every face in the order rolled. Given as `dice=`, they play the same roll again."""
        return list(self._faces)

    def _slots(self, names: Iterable[str]) -> dict[str, Any]:
        type = self._player.query.type
        assert isinstance(type, Outcome)
        held = dict(zip(type.slots, self._held, strict=True))
        return {n: exported(held[n], type.slots[n].type) for n in names if held[n] is not None}

    @property
    def steps(self) -> dict[str, Any]:
        """The value of each step that was not skipped, in the last round if there are rounds."""
        rule = self._player.rule
        return self._slots(rule.steps) if rule else {}

    @property
    def updates(self) -> dict[str, Any]:
        """Each input that the rule updates, whole, as it is afterwards."""
        rule = self._player.rule
        return self._slots(rule.updated) if rule else {}
