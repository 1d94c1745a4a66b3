"""A roll in a player's words.

The roll is replayed by a `Witness`. `scenes` lays out what it saw as rounds and calls, `lines`
picks the steps that mattered, and `sums` and `mentions` word their formulas. Here it is cut to fit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from ...dsl.core.types import Outcome
from ...dsl.source.errors import printable
from ...play.player import Player
from ...play.retelling import replay
from ...play.witness import Event, Witness
from ...runtime.naming import marked
from ...runtime.run import Face, Run
from ..explanation import Style, escaped
from .headlines import Played
from .scenes import Row, Scene
from .story import Story

_EVENTS_NOTED = 150_000


def narration(
    player: Player[Any],
    args: Sequence[Any],
    faces: list[Face],
    style: Style,
    limit: int,
    full: bool,
) -> str:
    rule, library = player.rule, player.library
    assert rule
    (given, names), body = marked(rule.inputs, args), library.functions[rule.name]
    witness = Witness(library, replay(player, faces), player.picks or (), _EVENTS_NOTED)
    try:
        witness.call(body, given)
        (event,) = witness.event.inside
    except RecursionError:  # notes take more stack than the play did
        event = witness.unnoted(replay(player, faces), body, given)
    top = Played(rule.outcome, event)
    story = Story(top, rule.updated, library, Run(player.limits), names, full)
    try:
        rows = Scene(story, top).rows(1)
    except RecursionError:
        rows = [Row(1, "...")]
    ending = [Row(1, line) for line in story.ending()]
    return _fitted(story.headline(top), rows, ending, style == "markdown", limit)


def story_so_far(player: Player[Any], args: Sequence[Any], faces: list[Face]) -> str:
    """Up to a choice or the last die: what each rule under way has finished, and no headline."""
    rule, library = player.rule, player.library
    assert rule
    given, names = marked(rule.inputs, args)
    witness = Witness(library, replay(player, faces), player.picks or (), _EVENTS_NOTED)
    rows: list[Row] = []
    try:
        unfinished = witness.until_asked(library.functions[rule.name], given)
        plays = list(_under_way(rule.outcome, unfinished))
        story = Story(plays[0], rule.updated, library, Run(player.limits), names, False)
        for played in plays:
            rows += Scene(story, played).rows(0)
    except RecursionError:
        rows = [Row(0, "...")]
    return "\n".join("  " * row.level + _plain(row.text + row.detail) for row in rows)


def _under_way(outcome: Outcome, unfinished: list[Event]) -> Iterator[Played]:
    """Closes the open rounds and turns, and drops the open steps."""
    for outer, event in pairwise([Event("call", type=outcome), *unfinished]):
        event.is_chancy = True
        if event.kind == "body" and isinstance(outer.type, Outcome):
            skipped = [None] * (len(outer.type.slots) - len(event.given) - 1)
            event.value = (None, *event.given, *skipped)
            yield Played(outer.type, event)
        elif event.kind == "round":
            event.value = 1 + max([0, *(e.value for e in outer.inside[:-1] if e.kind == "round")])
        elif event.kind != "turn" and outer.inside:
            outer.inside.pop()


def _plain(text: str) -> str:
    return printable(" ".join(text.split()))


def _fitted(
    headline: str, rows: list[Row], ending: list[Row], is_markdown: bool, limit: int
) -> str:
    """Detail goes first, then the middle, then the ending. The headline is cut last."""

    def safe(text: str) -> str:
        return escaped(_plain(text)) if is_markdown else _plain(text)

    def line(row: Row, has_detail: bool = False) -> str:
        lead = "  " * (row.level - 1) + "- " if is_markdown else "  " * row.level
        return lead + safe(row.text + row.detail * has_detail)

    def cuts() -> Iterator[list[str]]:
        yield [line(row, True) for row in rows]
        deepest = max((row.level for row in rows), default=1)
        for depth in range(deepest, min(deepest, 2) - 1, -1):
            yield [line(row) for row in rows if row.level <= depth]

    head = f"**{safe(headline)}**" if is_markdown else safe(headline)
    if len(head) > limit:
        head = safe(headline)
        return (
            head if len(head) <= limit else head[: max(0, limit - 3)].rstrip("\\") + "..."[:limit]
        )
    last = [line(row) for row in ending]
    for middle in cuts():
        if len(text := "\n".join([head, *middle, *last])) <= limit:
            return text
    gap = line(Row(1, "..."))
    room = limit - len(head) - len(gap) - 1
    last = last[len(last) - _fitting(last[::-1], room) :]
    room -= sum(len(one) + 1 for one in last)
    return "\n".join([head, *middle[: _fitting(middle, room)], *[gap] * (room >= 0), *last])


def _fitting(lines: list[str], room: int) -> int:
    return sum(size <= room for size in accumulate(len(line) + 1 for line in lines))
