"""`houserule strategy`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from houserule import Limits
from houserule.report.figures import in_floats_if_need_be
from houserule.report.strategies import lines_of, loss_text, worth_of
from houserule.report.words import counted

from .. import arguments
from ..options import FLOATS_NOTE, play_options, playing, within_option
from ..terminal import Styled, paragraph, progress, say, say_json, table

_MOST_ROWS = 40


@click.command(cls=arguments.Command)
@arguments.subject_argument
@play_options
@within_option
@click.option("--full", is_flag=True, help="List every row, however many there are.")
@arguments.json_option
@arguments.limit_option
def strategy(
    words: Sequence[str],
    within: float | None,
    full: bool,
    as_json: bool,
    limits: Limits,
    **play: Any,
) -> None:
    """Show the best way to play a rule's choices, and what its habits lose.

    \b
    Examples:
      houserule strategy pig.yaml turn
      houserule strategy mine.yaml fight potions=2 --goal "most hp"
    """
    subject = arguments.subject(words, limits)
    if not subject.ruleset:
        arguments.misuse("Dice alone have no choices. Name a ruleset and one of its rules.")
    asked = playing(True, play["goal"], play["best_for"])
    with progress("Solving") as advance:
        found = in_floats_if_need_be(
            lambda **floats: subject.ask("strategy", **asked, **floats, progress=advance), within
        )
    if as_json:
        say_json(found)
        return
    paragraph(f"{' '.join(word.strip() for word in words)}: {found.play}", style="strong")
    for one in found.tables:
        lines = lines_of(one)
        say()
        table(lines if full else lines[:_MOST_ROWS], "<", [*one.names, one.choice])
        if len(lines) > _MOST_ROWS and not full:
            say(
                Styled(
                    f"{counted(len(lines) - _MOST_ROWS, 'more row')}. --full lists each.", "faint"
                )
            )
        if any(len(row.take) > 1 for row in one.rows):
            say(Styled("Where a row has several options, more than these names decides.", "faint"))
    say()
    measure, figure = worth_of(found)
    say(f"The {measure} is ", Styled(figure, "strong"), ".")
    for habit in found.habits:
        paragraph(loss_text(found, habit))
    if found.within:
        reason = "" if within else f"{FLOATS_NOTE} "
        say(
            Styled(
                f"{reason}Each figure is within {found.within * 1.05:.2g} of the true one.",
                "warning",
            )
        )
