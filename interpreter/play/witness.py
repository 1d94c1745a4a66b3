"""Replay a roll, and note the value of every part of every formula, for a narration.

A trace fills in a formula's names. A narration must also know which side of an `if` was taken, and
what each item added to a sum. So the core is copied with a note around each piece that has a
`Wording`, and that copy is walked. What is noted is a tree of `Event`s.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from attrs import Factory, define, evolve

from ..dsl.core import nodes as c
from ..dsl.core.nodes import Body, Const, Core, Note, Var
from ..dsl.core.types import INT, ListOf, MapOf, Sheet, Type
from ..dsl.core.unrolled import text_of
from ..dsl.core.wording import WORDINGS, Wording
from ..runtime.library import Library
from ..runtime.run import Run
from .choosing import Choosing, Pick, Reached, stop
from .tracing import Tray, part_of, seen, tray_of
from .walker import Variables, Walker

_ROUNDS_KEPT = 50


@define(eq=False, weakref_slot=False)
class Event:
    """Something that was worked out, and the events `inside` it. Members are given as sheets.

    Its kind is the role of a note, or else `part` (of a formula), `item` (of a list that is gone
    through), `body` (of a function), `stack` (one term of a policy) or `gap` (what was not noted).
    """

    kind: str
    name: str = ""
    type: Type | None = None
    value: Any = None
    inside: list[Event] = Factory(list)
    wording: Wording | None = None
    tray: Tray | None = None
    # Of a `body` or a `stack`, its arguments. Of an `update`, each value from the whole down to
    # the part that is replaced. Of a `choice`, its options. Of a `part`, its value as it is held.
    given: Any = ()
    keys: Sequence[tuple[str, Any, Type]] = ()  # of a `turn`, `update` or `item`; a choice's seat
    is_chancy: bool = False  # whether it rolled dice or made a choice

    def walk(self, *, past: Sequence[str] = ()) -> Iterator[Event]:
        """Every event inside, in order, but none inside those of the kinds `past`."""
        unread = self.inside[::-1]
        while unread:
            yield (event := unread.pop())
            if event.kind not in past:
                unread += event.inside[::-1]


_NOTED: WeakKeyDictionary[Body, Body] = WeakKeyDictionary()


def noted(body: Body) -> Body:
    """The same function, with notes of the roles `part`, `item`, `stack` and `show`."""
    if (copy := _NOTED.get(body)) is None:
        copy = _NOTED[body] = evolve(body, core=_noted(body.core, False, {}))
    return copy


def _noted(core: Core, inside: bool, copies: dict[tuple[Core, bool], Core]) -> Core:
    """A variable is also read outside any formula, and there it stands for no words."""
    if (core, inside) in copies:
        return copies[core, inside]
    wording = WORDINGS.get(core) if inside or type(core) is not Var else None
    is_within = inside or bool(wording) or (type(core) is Note and core.role == "formula")

    def inner(part: Core) -> Core:
        return _noted(part, is_within, copies)

    copy = core
    match core:
        case c.Op(name, args):
            copy = evolve(core, args=tuple(map(inner, args)))
            copy = Note(name, copy) if name in ("stack", "show") else copy
        case c.Branch(selector, arms):
            copy = c.Branch(inner(selector), tuple(map(inner, arms)))
        case c.Let(bindings, body):
            copy = c.Let(tuple((name, inner(value)) for name, value in bindings), inner(body))
        case c.Each(item, source, keep, body):
            turn = Note("item", inner(body), before=item) if is_within else inner(body)
            copy = evolve(core, source=inner(source), keep=keep and inner(keep), body=turn)
        case c.Loop(_, start, body):
            copy = evolve(core, start=inner(start), body=inner(body))
        case c.Call(_, args):
            copy = evolve(core, args=tuple(map(inner, args)))
        case c.Note("hole", value) if wording:
            copy = inner(value)
            if isinstance(copy, Note) and (type(value) is Var or WORDINGS.get(value) is wording):
                copy = copy.value
        case c.Note(value=value) | c.Once(value=value):
            copy = evolve(core, value=inner(value))
    if wording:
        copy = Note("part", copy, wording.type, before=core)
    copies[core, inside] = copy
    return copy


class Witness(Choosing):
    """Once it has noted `room` events, the rest is worked out without notes."""

    __slots__ = ("event", "kept", "room")

    def __init__(self, library: Library, run: Run, picks: Sequence[Pick], room: int) -> None:
        super().__init__(library, run, picks)
        self.notes, self.room = _NOTES, room
        self.event = Event("body")
        self.kept: Sequence[int] = ()

    def _within(self, event: Event, work: Callable[..., Any], *args: Any) -> Any:
        outer, used = self.event, len(self.run.faces) + self.reached
        self.room -= 1
        if self.room > 0 or event.kind == "round":
            outer.inside.append(event)
        elif not outer.inside or outer.inside[-1].kind != "gap":
            outer.inside.append(Event("gap"))
        self.event = event
        value = event.value = work(*args)
        self.event, event.is_chancy = outer, len(self.run.faces) + self.reached > used
        return value

    def call(self, body: Body, args: Sequence[Any]) -> Any:
        return self._within(Event("body", given=args), super().call, noted(body), args)

    def unnoted(self, run: Run, body: Body, args: Sequence[Any]) -> Event:
        """The same play, as an event with only a gap in it."""
        value = Choosing(self.library, run, self.picks).call(body, args)
        return Event("body", value=value, inside=[Event("gap")], given=args)

    def until_asked(self, body: Body, args: Sequence[Any]) -> list[Event]:
        """Play up to the first choice with no pick. These events are then open, outermost first."""
        event, self.ask = self.event, stop
        with suppress(Reached):
            self.call(body, args)
        unfinished = []
        while event is not self.event and event.inside:
            unfinished.append(event := event.inside[-1])
        return unfinished

    def _aside(self, core: Core, variables: Variables) -> Any:
        return Walker(self.library, Run(self.run.limits)).value(core, variables)

    def _named(self, note: Note, variables: Variables) -> Any:
        event, type = Event(note.role, note.label), note.type
        if note.role == "call" and isinstance(note.value, c.Call):
            event.type = type = self.library.functions[note.value.function].outcome
        if note.keys:
            event.keys = [
                (name, *seen(self, self._aside(key, variables), key_type, variables))
                for name, key, key_type in note.keys
            ]
        value = self._within(event, self.value, note.value, variables)
        if event.kind != "row":
            event.value, event.type = seen(self, value, type, variables)
        if note.role == "update" and note.before:
            event.given = path = [self._aside(note.before, variables)]
            for kind, key in note.path:
                path.append(part_of(path[-1], kind, self._aside(key, variables)))
            if path[-1] is not None:
                path[-1] = seen(self, path[-1], note.type, variables)[0]
        return value

    def _part(self, note: Note, variables: Variables) -> Any:
        assert note.before
        event = Event("part", wording=WORDINGS[note.before])
        value = event.given = self._within(event, self.value, note.value, variables)
        event.value, event.type = seen(self, value, note.type, variables)
        if event.wording and event.wording.node.data == "dice" and note.type == ListOf(INT):
            event.value, event.type = sum(value), INT
        return value

    def _item(self, note: Note, variables: Variables) -> Any:
        """Its key is the item, whose type is that of the latest list here that holds it."""
        assert isinstance(note.before, Var)
        event, item = Event("item"), variables[note.before.id]
        for source in self.event.inside[:8][::-1]:
            kind = source.wording and source.wording.type
            if isinstance(kind, ListOf) and any(one is item for one in source.given[:200]):
                event.keys = [("", *seen(self, item, kind.item, variables))]
            elif isinstance(kind, MapOf) and not isinstance(kind.key, Sheet):
                key = item[0] if type(item) is tuple and len(item) == 2 else item
                if type(key) in (int, str) and key in source.given[0].written[:200]:
                    event.keys = [("", key, kind.key)]
            if event.keys:
                break
        return self._within(event, self.value, note.value, variables)

    def _stack(self, note: Note, variables: Variables) -> Any:
        assert isinstance(note.value, c.Op)
        args = [self.value(arg, variables) for arg in note.value.args]
        worked = evolve(note.value, args=tuple(map(Const, args)))
        return self._within(Event("stack", given=args), self.value, worked, variables)

    def _round(self, note: Note, variables: Variables) -> Any:
        event, room = Event("round"), self.room
        verdict = self._within(event, self.value, note.value, variables)
        event.value = verdict[1][0] - 1
        if not verdict[0] and (event.value > _ROUNDS_KEPT or self.room < room // 2):
            # A long fight keeps its opening and its last round.
            self.event.inside.pop()
            self.room = room
        return verdict

    def _dice(self, note: Note, variables: Variables) -> Any:
        run, event = self.run, Event("dice", note.label, note.type)
        outer, run.log = run.log, []
        value = self._within(event, self.value, note.value, variables)
        log, run.log = run.log, outer
        event.tray, event.given = tray_of(note, value, log, self.kept), len(log[0][1])
        return value

    def _roll(self, note: Note, variables: Variables) -> Any:
        assert note.before
        name = text_of(self._aside(note.before, variables))
        return self._within(Event("roll", name), self.value, note.value, variables)

    def _rolled(self, note: Note, variables: Variables) -> Any:
        value = self.value(note.value, variables)
        if self.run.log is not None:
            self.run.log.append(("rolled", value, None))
        return value

    def _kept(self, note: Note, variables: Variables) -> Any:
        self.kept = self.value(note.value, variables)
        return self.kept

    def _choice(self, note: Note, variables: Variables) -> Any:
        assert note.point
        is_picked = self.reached < len(self.picks) and self.picks[self.reached] is not None
        event = Event("choice" if is_picked else "habit", note.point.name)
        event.given = self._aside(note.point.options, variables)
        if seat := note.point.seat:
            event.keys = [("by", self._aside(seat.core, variables), seat.type)]
        value = self._within(event, super()._choice, note, variables)
        event.value, event.type = seen(self, value, note.point.type, variables)
        return value


_NOTES: dict[str, Callable[[Any, Any, Variables], Any]] = {
    **dict.fromkeys(("step", "update", "call", "when", "turn", "row", "formula"), Witness._named),
    "part": Witness._part,
    "item": Witness._item,
    "stack": Witness._stack,
    "round": Witness._round,
    "dice": Witness._dice,
    "roll": Witness._roll,
    "rolled": Witness._rolled,
    "kept": Witness._kept,
    "choice": Witness._choice,
}
