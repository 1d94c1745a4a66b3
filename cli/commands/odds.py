"""`houserule odds`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import attrs
import click

from houserule import Grid, LimitError, Limits, Odds, Problem
from houserule.report.figures import in_floats_if_need_be

from .. import arguments
from ..arguments import Subject
from ..options import FLOATS_NOTE, Options, question_options, within_option
from ..reports import report
from ..terminal import Styled, progress, quoted, say

# The budgets that counting spends, and playing does not.
_COUNTING_LIMITS = ("rows", "states", "megabytes", "seconds")
_ADVICE = "Simulate it instead."


@click.command(cls=arguments.Command)
@arguments.subject_argument
@question_options
@within_option
def odds(words: Sequence[str], **options: Any) -> None:
    """Work out the exact odds of some dice or a rule.

    \b
    Examples:
      houserule odds 3d6 --at-least
      houserule odds "(n)d6kh2" --vary n=2..5
      houserule odds mine.yaml check skill=2 --of total --given success
      houserule odds mine.yaml check --vary skill=0..5 --plot check.png
      houserule odds mine.yaml fight --best
    """
    question = Options.checked(options)
    subject = arguments.subject(words, question.limits)
    answer = counted(subject, question, words)
    report(answer, question, question.title(words, subject), question.topic(subject))


def counted(subject: Subject, question: Options, words: Sequence[str]) -> Odds | Grid:
    """The exact answer. `words` name the subject on a command line."""
    if not subject.ruleset and question.play:
        arguments.misuse("Dice alone have no choices to play. Name a ruleset and one of its rules.")
    with _or_simulate(words, question), progress("Counting") as advance:
        call = ("vary", question.varied) if question.vary else ("odds",)
        ask = partial(subject.ask, *call, **question.asked, progress=advance)
        answer: Odds | Grid = in_floats_if_need_be(ask, question.within)
    if question.within is None and any(
        odds.within for odds in (answer.values() if isinstance(answer, Grid) else [answer])
    ):
        say(Styled(FLOATS_NOTE, "warning"), err=True)
    return answer


@contextmanager
def _or_simulate(words: Sequence[str], question: Options) -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        *others, last = error.problems
        if error.limit in _COUNTING_LIMITS or _ADVICE in last.hint:
            hint = last.hint.replace(f" {_ADVICE}", "").replace(_ADVICE, "").strip()
            hint += f"\nSimulate it instead:\n  {_simulation(words, question)}"
            error.problems = (*others, Problem(last.message, last.place, hint.strip()))
        raise


def _simulation(words: Sequence[str], question: Options) -> str:
    line = ["houserule", "simulate", *words]
    valued = {
        "--of": question.of,
        "--given": [question.given],
        "--goal": [question.goal],
        "--best-for": [question.best_for],
        "--vary": question.vary,
        "--plot": [question.plot],
        "--limit": [
            f"{name}={value}"
            for name, value in attrs.asdict(question.limits).items()
            if value != getattr(Limits(), name) and name not in _COUNTING_LIMITS
        ],
    }
    for option, values in valued.items():
        line += [word for value in values if value for word in (option, str(value))]
    flags = {
        "--best": question.best,
        "--at-least": question.at_least,
        "--at-most": question.at_most,
        "--json": question.as_json,
        "--csv": question.as_csv,
    }
    return " ".join(quoted(word.strip()) for word in line + [f for f in flags if flags[f]])
