"""The report of everything that a variant changes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import houserule
from houserule import CharacterChange, Comparison, Difference, Error, Ruleset, percent
from houserule.report.balancing import assigned, interval_text
from houserule.report.data import as_data
from houserule.report.differences import movements, topic_of
from houserule.report.words import named, written

from .arguments import misuse
from .options import Options
from .terminal import Styled, change, paragraph, progress, quoted, say, say_csv, say_json, table

_OUTCOMES_SHOWN = 3
_INDENT = "    "
INTERVALS = "Brackets hold the 99.9% interval of a change."


def report_comparison(before: Ruleset, after: Ruleset, question: Options) -> None:
    if question.best_for:
        misuse("Name a rule after the two rulesets, to play one of its seats.")
    with progress("Comparing") as advance:
        found = houserule.compare(
            before, after, **question.play, **question.fall_back, progress=advance
        )
    if question.as_json:
        lists = ("same", "added", "removed", "edited", "unknown", "methods")
        moved = [_as_data(one, after, found) for one in found.moved]
        data: dict[str, Any] = {"before": before.name, "after": after.name, "moved": moved}
        data["best"] = bool(question.play)
        data["characters"] = found.characters
        say_json(data | {name: getattr(found, name) for name in lists})
    elif question.as_csv:
        rows: list[list[Any]] = [
            [
                one.rule,
                "moved",
                float(one.distance),
                topic_of(one, after.rules[one.rule].result),
                assigned(one.typed),
            ]
            for one in found.moved
        ]
        for status in ("same", "added", "removed", "unknown"):
            distance = 0 if status == "same" else None
            rows += [[rule, status, distance, None, None] for rule in getattr(found, status)]
        heading = ["rule", "status", "distance", "of", "inputs", "edited"]
        say_csv(heading, ([*row, row[0] in found.edited] for row in rows))
    else:
        _say(before, after, found, question)


def _say(before: Ruleset, after: Ruleset, found: Comparison, question: Options) -> None:
    play = "with best play, " * bool(question.play)
    say(Styled(f"{before.name} -> {after.name}: {play}{found.headline}", "strong"))
    for rank, one in enumerate(found.moved, 1):
        cause = f"only through {', '.join(found.through[one.rule])}"
        say()
        say(
            f"{rank}.".ljust(len(_INDENT)),
            Styled(one.rule, "name"),
            " moves by about " if one.pairs else " moves by ",
            Styled(percent(one.distance), "strong"),
            " (edited)" if one.rule in found.edited else f" ({cause})",
        )
        if one.inputs:
            paragraph(f"with {_inputs(one)}", _INDENT, "faint")
        _say_difference(one, topic_of(one, after.rules[one.rule].result), question)
    if found.characters:
        say()
        say(Styled("Bundled characters", "strong"))
        rows = ((Styled(one.character, "name"), _told(one)) for one in found.characters)
        table(rows, indent=_INDENT)
    say()
    for lead, names in (
        ("Added", found.added),
        ("Removed", found.removed),
        (
            "The same on all that was tried",
            [one for one in found.same if one not in found.untouched],
        ),
        ("The same", found.untouched),
    ):
        if names:
            paragraph(f"{lead}: {', '.join(names)}.")
    if question.play:
        paragraph("This assumes best play in each rule that has a goal.", style="warning")
    sides = (odds for one in found.moved for odds in (one.before, one.after))
    for play in dict.fromkeys(
        odds.play for odds in sides if not isinstance(odds, Error) and odds.play
    ):
        paragraph(f"Choices are played by {play}.", style="faint")
    if rounded := {name: one.within for name, one in found.methods.items() if one.within}:
        bound = question.within or max(rounded.values()) * 1.05
        paragraph(
            f"Chances are from floats, within {bound:.2g}, in: {', '.join(rounded)}.",
            style="warning",
        )
    for name, method in found.methods.items():
        if method.trials:
            paragraph(f"{name}: {method.words} {INTERVALS}", style="warning")
    for name, reason in found.unknown.items():
        paragraph(f"Not compared: {name}. {reason}", style="warning")
    if found.moved:
        note = "A rule moves by the chance that shifts to other outcomes, on the inputs shown."
        paragraph(note, style="faint")
    elif not found.unknown and (edits := _edits(before, after)):
        paragraph(f"No odds that were tried are moved by the edits to: {', '.join(edits)}.")


def _told(one: CharacterChange) -> str:
    if not one.is_check:
        return f"{one.name} {written(one.before, True)} -> {written(one.after, True)}"
    if one.after is None:
        return f"now passes {one.name}"
    return f"{'now' if one.before is None else 'still'} fails {one.name}: {one.after}"


def _edits(before: Ruleset, after: Ruleset) -> list[str]:
    shared = {file.name for file in before.files}
    own = (one for one in after.changes if one.definition.place.file not in shared)
    return list(dict.fromkeys(".".join(one.path[:2]) for one in own))


def _say_difference(one: Difference, topic: str, question: Options) -> None:
    before, after = one.before, one.after
    if isinstance(before, Error) or isinstance(after, Error):
        for when, side in (("before", before), ("after", after)):
            told = side.problems[0].message if isinstance(side, Error) else "It plays."
            paragraph(f"{when}: {told}", _INDENT)
        return
    if len(before) == len(after) == 1:
        paragraph(f"{topic} is always {named(*after)}, and was {named(*before)}", _INDENT)
        return
    found = movements(one, topic, None if question.full else _OUTCOMES_SHOWN, question.fractions)
    lines: Iterable[list[Any]] = (
        [it.label, it.before, "->", it.after, change(it.rise, it.is_chance)]
        + ([f"[{interval_text(it.interval, it.is_chance)}]"] if it.interval else [])
        for it in found
    )
    table(lines, "<>", indent=_INDENT)


def _inputs(one: Difference) -> str:
    """As they would be typed in a shell."""
    return " ".join(quoted(assigned({name: value})) for name, value in one.typed.items())


def _as_data(one: Difference, after: Ruleset, found: Comparison) -> dict[str, Any]:
    sides = {
        when: {"error": str(side)} if isinstance(side, Error) else as_data(side)
        for when, side in (("before", one.before), ("after", one.after))
    }
    return {
        "rule": one.rule,
        "distance": one.distance,
        "method": one.method,
        "changes": one.records(),
        "edited": one.rule in found.edited,
        "through": found.through[one.rule],
        "inputs": one.inputs,
        "of": topic_of(one, after.rules[one.rule].result),
    } | sides
