"""A roll as a caller gets it: a play that can explain itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .analysis.answering import answers_given
from .analysis.game import reduced_player
from .dsl.source.errors import Error
from .dsl.source.spelling import suggestion
from .play.player import Play, Player
from .report import explanation
from .report.explanation import Style, Working
from .runtime.presenting import Result
from .runtime.run import Face, Fault, Run
from .runtime.values import exported


class Roll(Play, Result):
    """One play of a rule or a dice string. `roll["name"]` is the value of a step."""

    __slots__ = ()

    def __getitem__(self, name: str) -> Any:
        rule = self._player.rule
        known = (*rule.steps, *rule.updated) if rule else ()
        if name not in known:
            hint = suggestion(str(name), known, "It has")
            raise Error(f"This roll has no step called `{name}`.", hint=hint)
        for value in self._slots([name]).values():
            return value
        raise Error(f"The step `{name}` was skipped, because none of its `when` rows held.")

    def __contains__(self, name: object) -> bool:
        return name in self.steps or name in self.updates

    __iter__ = None  # __getitem__ alone would make a roll look like a sequence

    def __eq__(self, other: object) -> bool:
        """Whether the same rule or dice string, with the same inputs, went the same way."""
        if not isinstance(other, Roll):
            return NotImplemented
        return self._faces == other._faces and self._course() == other._course()

    def __hash__(self) -> int:
        return hash(tuple(self._faces))

    def _course(self) -> tuple[Any, ...]:
        rule, args = self._player.rule, self._args
        if rule is None:
            return self._player.query.site.place.text, list(args), self.value
        inputs = [exported(arg, s.type) for s, arg in zip(rule.inputs.values(), args, strict=True)]
        return rule.name, inputs, self.value, self.steps, self.updates, self.choices

    @property
    def choices(self) -> list[Any]:
        """What was chosen, in order. Given as `choices=` with the `dice`, they play it again.

        A habit that rolled dice of its own is listed as `HABIT`.
        """
        return answers_given(self)

    def explain(
        self, style: Style = "text", *, limit: int | None = None, full: bool = False
    ) -> str:
        """How the result came about, which is always on the last line.

        `style` is `text` or `markdown`. Detail is cut until it fits in `limit` characters.
        Each round is one line, unless `full`.
        """
        room = self._room(style, limit)
        return Working(self._player, self._args, self._faces, self._held).written(style, room, full)

    def narrate(
        self, style: Style = "text", *, limit: int | None = None, full: bool = False
    ) -> str:
        """What happened, in a player's words. The headline is always on the first line.

        `style` and `limit` are those of `explain`. In a fight, each action is one line, unless
        `full`. A dice string is told as `explain` tells it.
        """
        if not self._player.rule:
            return self.explain(style, limit=limit, full=full)
        from .report.narration import narration

        return narration(
            self._player, self._args, self._faces, style, self._room(style, limit), full
        )

    def _room(self, style: Style, limit: int | None) -> int:
        if style not in ("text", "markdown"):
            raise Error(f"There is no style `{style}`.", hint="Use `text` or `markdown`.")
        most = self._player.limits.explanation
        return most if limit is None else min(int(limit), most)

    def explanation(self) -> dict[str, Any]:
        """The explanation as data, fit for JSON: a tree of lines."""
        working = Working(self._player, self._args, self._faces, self._held)
        return working.as_data(working.top)

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        return f"<Roll {self.value!r}>"


class Roller(Player[Roll]):
    """A player whose plays and faults have words."""

    __slots__ = ()
    record = Roll

    def __reduce__(self) -> tuple[Any, ...]:
        return reduced_player(self)

    def details(self, fault: Fault, args: Sequence[Any], run: Run) -> str:
        return "\n".join(explanation.fault_details(self, fault, args, run))

    def so_far(self, args: Sequence[Any], faces: list[Face], stop: Fault) -> str:
        return Working(self, args, faces, stop).so_far()

    def story_so_far(self, args: Sequence[Any], faces: list[Face]) -> str:
        from .report.narration import story_so_far

        return story_so_far(self, args, faces)
