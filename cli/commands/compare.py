"""`houserule compare`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, cast

import click
from attrs import evolve

import houserule
from houserule import Difference, Distribution, Error, Grid, Limits, Method, Odds, percent
from houserule.report.balancing import figure_text, interval_text
from houserule.report.data import pair_data, side_by_side
from houserule.report.figures import chance_text, has_mean, is_yes_or_no, mean_text, stdev_text
from houserule.report.tables import measures, rows_of
from houserule.report.words import named as outcome_name
from houserule.report.words import written

from .. import arguments, reports
from ..arguments import Subject
from ..comparisons import INTERVALS, report_comparison
from ..names import named
from ..options import FLOATS_NOTE, Options, fall_back_options, question_options
from ..terminal import Piece, Styled, change, paragraph, progress, say, say_csv, say_json, table
from .odds import counted

Answer = Odds | Grid


@click.command(cls=arguments.Command)
@click.argument("before", shell_complete=arguments.completer("rulesets"))
@click.argument("after", shell_complete=arguments.completer("rulesets"))
@click.argument(
    "words", nargs=-1, metavar="[RULE [NAME=VALUE]...]", shell_complete=arguments.completer("rule")
)
@question_options
@fall_back_options
def compare(before: str, after: str, words: Sequence[str], **options: Any) -> None:
    """Show what a variant does to the odds.

    With a rule, its odds in both rulesets are set side by side. Without one, every rule is tried
    on its examples and on other inputs that reach the edit, and ranked by how far it moves. What
    is too large to count is simulated. BEFORE and AFTER can also be dice.

    \b
    Examples:
      houserule compare base.yaml mine.yaml
      houserule compare base.yaml mine.yaml check --vary skill=0..5
      houserule compare 3d6 4d6kh3
    """
    question = Options.checked(options)
    names, limits = [before.strip(), after.strip()], question.limits
    are_rulesets = [arguments.names_ruleset([name]) for name in names]
    if all(are_rulesets) and not words:
        if question.of or question.given or question.vary or question.plot or question.cumulative:
            arguments.misuse("Name a rule after the two rulesets, to ask about it or plot it.")
        old, new = (houserule.load(name, limits=limits) for name in names)
        report_comparison(old, new, question)
        return
    if all(are_rulesets):
        subjects = _rule_in_both(names, words, limits)
        cells = _of_rule(subjects, question)
    elif any(are_rulesets):
        houserule.load(names[are_rulesets.index(True)], limits=limits)
        arguments.misuse("Compare two rulesets or two dice strings, not one of each.")
    else:
        subjects = [arguments.subject([name, *words], limits) for name in names]
        pair = zip(subjects, names, strict=True)
        cells = _paired(*(counted(one, question, [name, *words]) for one, name in pair))
    title = question.title([f"{names[0]} -> {names[1]}{',' * bool(words)}", *words], subjects[1])
    report = _report_simulated if any(one.pairs for one in cells) else _report
    report(names, cells, question, title, question.topic(subjects[1]))
    labels = names if names[0] != names[1] else ["before", "after"]
    question.draw(dict(zip(labels, _sides(cells), strict=True)), title)


def _rule_in_both(names: Sequence[str], words: Sequence[str], limits: Limits) -> list[Subject]:
    """An input that only one side has is given only to that side."""
    rulesets = [houserule.load(name, limits=limits) for name in names]
    rules = [arguments.split_rule(ruleset, words) for ruleset in rulesets]
    subjects = []
    for ruleset, (rule, typed), (other, _) in zip(rulesets, rules, reversed(rules), strict=True):
        own = {
            key: text
            for key, text in typed.items()
            if named(key, rule.inputs) or not named(key, other.inputs)
        }
        subjects.append(arguments.rule_subject(ruleset, rule, own))
    return subjects


def _of_rule(subjects: Sequence[Subject], question: Options) -> list[Difference]:
    """A part that the command line sets is set on each side's own characters."""
    before, after = subjects
    assert before.origin and after.origin
    (old, old_inputs, old_set), (new, new_inputs, new_set) = before.origin, after.origin
    fixed = {
        name: [text] for name, text in (old_set | new_set).items() if name not in question.varied
    }
    if before.rule != after.rule:
        arguments.misuse(
            f"One has the rule `{before.rule}` and the other `{after.rule}`. Name one."
        )
    with progress("Comparing") as advance:
        options: dict[str, Any] = question.asked | question.fall_back | {"progress": advance}
        varied, inputs = fixed | question.varied, old_inputs | new_inputs
        found = houserule.compare_varied(old, new, after.rule, inputs, varied, **options)
    if question.within is None and any(one.method.within for one in found):
        say(Styled(FLOATS_NOTE, "warning"), err=True)
    return [evolve(one, at={n: v for n, v in one.at.items() if n not in fixed}) for one in found]


def _paired(before: Answer, after: Answer) -> list[Difference]:
    if not (isinstance(before, Grid) and isinstance(after, Grid)):
        return [Difference("", {}, None, cast(Odds, before), cast(Odds, after))]
    old, new = (dict[Any, Any]({**grid, **grid.refused}) for grid in (before, after))
    keys = [cell if len(cell) > 1 else cell[0] for cell in product(*before.axes.values())]
    return [Difference("", {}, None, old[key], new[key], at=before.at(key)) for key in keys]


def _sides(cells: Sequence[Difference]) -> list[Any]:
    """The odds before and after, as grids if anything is varied."""
    sides: list[Any] = [[one.before for one in cells], [one.after for one in cells]]
    if not cells[0].at:
        return [side[0] for side in sides]
    axes = {name: tuple(dict.fromkeys(one.at[name] for one in cells)) for name in cells[0].at}
    return [Grid(axes, [tuple(one.at.values()) for one in cells], side) for side in sides]


def _refusals(found: Sequence[Difference]) -> list[tuple[Mapping[str, Any], str]]:
    errors = ((one.at, one.after if isinstance(one.after, Error) else one.before) for one in found)
    return [(at, error.problems[0].message) for at, error in errors if isinstance(error, Error)]


def _refused_data(found: Sequence[Difference]) -> dict[str, Any]:
    refused = [{"at": at, "reason": why} for at, why in _refusals(found)]
    return {"refused": refused} if refused else {}


def _report_simulated(
    names: list[str], found: Sequence[Difference], question: Options, title: str, topic: str
) -> None:
    if question.cumulative:
        hint = 'Ask about one total with --of, such as "result >= 5".'
        raise Error(
            "This is simulated, and running totals are compared only if counted.", hint=hint
        )
    cells = [one for one in found if one.pairs]
    if question.as_json:
        data = {"cells": [one.as_data() for one in cells]} if question.vary else cells[0].as_data()
        say_json({"question": title} | data | _refused_data(found))
        return
    if question.as_csv:
        records = [record for one in cells for record in one.records()]
        say_csv([*records[0]], ([*record.values()] for record in records))
    else:
        paragraph(title, style="strong")
        say()
        lines = [line for one in cells for line in _simulated_lines(one, question.full)]
        table(lines, ">", [*cells[0].at, topic, *names, "change", ""])
        say()
        if not any(one.distance for one in cells):
            say("No change stands out from the noise.")
    reports.say_refusals(_refusals(found), question.as_csv)
    note = f"{cells[0].method.words} {INTERVALS} A ? marks one that holds 0."
    say(note, err=True) if question.as_csv else paragraph(note, style="warning")


def _simulated_lines(one: Difference, full: bool) -> Iterator[list[Piece]]:
    """The mean of numbers, and the chance of anything else."""
    before, after = one.sides
    rows, mean = [], one.mean_change
    if is_numbers := mean and has_mean(before):
        rows.append(("mean", before.mean, after.mean, mean, False))
    for outcome, rise in one.changes.items() if full or not is_numbers else ():
        if outcome is not False or not is_yes_or_no(before):
            old, new = (side.chance(outcome).fraction for side in one.sides)
            rows.append((outcome_name(outcome), old, new, rise, True))
    for label, old, new, moved, is_chance in rows:
        assert moved
        yield [
            *map(written, one.at.values()),
            label,
            *(f"~{figure_text(figure, is_chance)}" for figure in (old, new)),
            change(moved.rise, is_chance) if moved.beyond_doubt else "?",
            f"[{interval_text(moved.interval, is_chance)}]",
        ]


def _report(
    names: list[str], found: Sequence[Difference], question: Options, title: str, topic: str
) -> None:
    played = [one for one in found if len(one.sides) == 2]
    if not played:
        raise Error(f"No cell can be played on both sides. {_refusals(found)[0][1]}")
    places = [dict(one.at) for one in played]
    old, new = ([cast(Odds, one.sides[side]) for one in played] for side in (0, 1))
    cells = list(zip(places, old, new, strict=True))
    if question.as_json or question.as_csv:
        question.view.must_list([*old, *new], max(len(a) + len(b) for _, a, b in cells), True)
    if question.as_json:
        data = [pair_data(before, after, question.cumulative) for _, before, after in cells]
        if question.vary:
            data = [{"cells": [{"at": at} | one for at, one in zip(places, data, strict=True)]}]
        method = {"method": Method.of([*old, *new])}
        say_json({"question": title} | data[0] | method | _refused_data(found))
        return
    if question.as_csv:
        rows = [
            [
                *at.values(),
                "skipped" if outcome is None else outcome,
                float(was),
                float(now),
                float(now.rise_from(was)),
            ]
            for at, before, after in cells
            for outcome, was, now in side_by_side(before, after, question.cumulative)
        ]
        say_csv([*places[0], topic, *names, "change"], rows)
    elif question.vary:
        _say_varied(names, places, [*old, *new], question, title, topic)
    else:
        _say_pair(names, old[0], new[0], question, title, topic)
    reports.say_refusals(_refusals(found), question.as_csv)
    reports.say_caveats([*old, *new], err=question.as_csv)


def _moved(was: Fraction | float | None, now: Fraction | float | None) -> Piece:
    """The change in a figure, if both are known."""
    return "" if was is None or now is None else change(Fraction(now - was), False)


def _say_pair(
    names: list[str], before: Odds, after: Odds, question: Options, title: str, topic: str
) -> None:
    rows, is_grouped = rows_of([before, after], question.view)
    paragraph(title, style="strong")
    lines: list[list[Piece]] = [
        [
            ", ".join(labels),
            *(chance_text(one, question.fractions) for one in (was, now)),
            change(now.rise_from(was)),
        ]
        for labels, (was, now) in rows
    ]
    if is_numbers := has_mean(before) and has_mean(after):
        means = (mean_text(one, question.fractions) for one in (before, after))
        lines += [
            [""] * 4,
            ["mean", *means, _moved(before.known_mean, after.known_mean)],
            [
                "st. dev.",
                *map(stdev_text, (before, after)),
                _moved(before.known_stdev, after.known_stdev),
            ],
            [
                "median",
                *(written(one.median) for one in (before, after)),
                _moved(before.median, after.median),
            ],
        ]
    say()
    heading = [f"{topic} {question.cumulative}".strip(), *names, "change"]
    table(lines, ">" if is_numbers else "<>", heading)
    if is_grouped:
        reports.say_grouping()
    say()
    moved = before.distance(after)
    told = f"The odds move by {percent(moved)}: that much chance shifts to other outcomes."
    apart = ", apart from the tail" if before.tail or after.tail else ""
    apart = ", as far as floats can tell" if before.within or after.within else apart
    say(told if moved else f"The odds are the same{apart}.")


def _say_varied(
    names: list[str],
    places: list[dict[str, Any]],
    several: list[Distribution],
    question: Options,
    title: str,
    topic: str,
) -> None:
    count = len(places)
    found = measures(several, question.view, topic, 0, paired=True)
    paragraph(title, style="strong")
    for label, is_chance, values, texts in found:
        say()
        say(Styled(f"chance of {label}" if is_chance else label, "name"))
        lines: list[list[Piece]] = [
            [
                *map(written, at.values()),
                texts[n],
                texts[n + count],
                change(values[n + count].rise_from(values[n]))
                if is_chance
                else _moved(values[n], values[n + count]),
            ]
            for n, at in enumerate(places)
        ]
        table(lines, ">", [*places[0], *names, "change"])
