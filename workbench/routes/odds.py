"""Answer the page's questions about one text, as data fit for JSON."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from attrs import evolve

import houserule
from houserule import (
    Cancel,
    Cancelled,
    Error,
    Grid,
    Problem,
    RuleInfo,
    Ruleset,
    percent,
    stop_if_cancelled,
)
from houserule.report import charts, tables
from houserule.report.charts import Look
from houserule.report.differences import movement
from houserule.report.figures import any_estimate
from houserule.report.words import result_name, shown

from . import forms, variants
from .questions import Question, answer
from .workspace import Workspace

Reply = dict[str, Any]
_MOST_DICE = 60


class Session:
    """The text in the editor, which stands in for the file that `key` names."""

    def __init__(self, workspace: Workspace, key: str, text: str) -> None:
        self._workspace, self._key, self._text = workspace, key, text
        self._path, self._load = workspace.path(key), workspace.loader(key)

    @property
    def ruleset(self) -> Ruleset:
        return self._load(self._text)

    def is_here(self, file: str) -> bool:
        """Whether a message's file is the one in the editor."""
        bundled = f"{self._path.stem}.yaml" if self._key.startswith("bundled:") else None
        return file in (str(self._path), bundled)

    def problem(self, problem: Problem) -> Reply:
        return described(problem, bool(problem.place and self.is_here(problem.place.file)))

    def _rule(self, name: str) -> RuleInfo:
        if name not in self.ruleset.rules:
            raise Error(f"There is no rule called `{name:.60}`.")
        return self.ruleset.rules[name]

    def _sides(self) -> dict[str, Ruleset]:
        """The ruleset, after what it is compared with: its base, or else its text as saved."""
        *bases, own = (file for file in self.ruleset.files if not file.part_of)
        name = variants.short_name(own)
        with suppress(Error):  # A base need not be whole, and a saved text may have a fault.
            if bases:
                base = " + ".join(map(variants.short_name, bases))
                return {base: self._load(variants.extending(bases)), name: self.ruleset}
            saved = self._workspace.read(self._key)
            if saved.version and saved.text != self._text:
                return {"before your edit": self._load(saved.text), "now": self.ruleset}
        return {name: self.ruleset}

    def outline(self) -> Reply:
        sheets = self.ruleset.sheets.values()
        fields = {name.casefold() for sheet in sheets for name in sheet.fields}
        return forms.outline(self.ruleset, self._workspace.character_files(fields))

    def _inputs(self, ruleset: Ruleset, rule: str, typed: Mapping[str, str]) -> dict[str, Any]:
        """A blank leaves an input at its default, and a sheet may be a file's name."""

        def character(name: str, sheet: str | None) -> Any:
            if name.lower().endswith((".yaml", ".yml")):
                return ruleset.character(self._workspace.character_file(name), sheet)
            return name

        inputs: dict[str, Any] = {}
        for name, input in (ruleset.rules[rule].inputs if rule in ruleset.rules else {}).items():
            text = typed.get(name, "").strip()
            if not text and not (input.required and input.kind == "text"):
                continue
            inputs[name] = text
            if input.kind == "sheet" and ":" not in text:
                inputs[name] = character(text, input.sheet)
            elif input.kind == "list" and input.sheet and not {":", "{"} & set(text):
                names = filter(None, map(str.strip, text.strip("[]").split(",")))
                inputs[name] = [character(one, input.sheet) for one in names]
        return inputs

    def odds(self, question: Question, compare: bool, look: Look, cancel: Cancel) -> Reply:
        def put_to(ruleset: Ruleset) -> Question:
            return evolve(question, inputs=self._inputs(ruleset, question.rule, question.inputs))

        title = f"{question.rule}: {question.of or result_name(self._rule(question.rule).result)}"
        title += f", given {question.given}" if question.given else ""
        *bases, (name, ruleset) = self._sides().items()
        series: dict[str, Any] = {}
        notes: list[str] = []
        own = answer(ruleset, put_to(ruleset), cancel)
        if isinstance(own, Grid) and own.refused:
            own, notes = _without_refused(own)
            question = evolve(question, varied=own.axes)
        for base_name, base in bases if compare else ():
            try:
                series[base_name] = answer(base, put_to(base), cancel)
            except Cancelled:
                raise
            except Error as error:
                is_new = question.rule not in base.rules
                why = "It does not have this rule." if is_new else error.problems[0].message
                notes.append(f"“{base_name}” is not drawn. {why}")
        series[name + " (this file)" * (name in series)] = own
        stop_if_cancelled(cancel)
        return _presented(series, title, notes, look) | {"base": bases[0][0] if bases else None}

    def roll(self, rule: str, typed: Mapping[str, str]) -> Reply:
        result = result_name(self._rule(rule).result)
        roll = self.ruleset.roll(rule, self._inputs(self.ruleset, rule, typed))
        return {
            "title": f"{rule}: {result}",
            "value": shown(roll.value),
            "dice": list(map(str, roll.dice[:_MOST_DICE])),
            "diceLeftOut": max(0, len(roll.dice) - _MOST_DICE),
            "explanation": roll.narrate(limit=6000),
        }

    def examples(self, cancel: Cancel) -> Reply:
        results = self.ruleset.check(cancel=cancel)
        statuses = [result.status for result in results]
        return {
            "counts": {one: statuses.count(one) for one in ("passed", "changed", "failed")},
            "problems": [
                self.problem(Problem(problem.message, problem.place or result.place))
                for result in results
                if result.status == "failed"
                for problem in result.problems
            ],
        }

    def moves(self, cancel: Cancel) -> Reply:
        sides = self._sides()
        if len(sides) == 1:
            return {"moved": None}
        before, after = sides.values()
        found = houserule.compare(before, after, cancel=cancel)
        moved = [
            {
                "rule": one.rule,
                "of": one.of or "",
                "inputs": dict.fromkeys(after.rules[one.rule].inputs, "")
                | forms.typed_inputs(one.inputs),
                "movement": movement(one, after.rules[one.rule].result),
                "distance": float(one.distance),
                "share": percent(one.distance, 1),
                "edited": one.rule in found.edited,
            }
            for one in found.moved
        ]
        return {
            "moved": moved,
            "same": found.same,
            "added": found.added,
            "removed": found.removed,
            "unknown": list(found.unknown.items()),
        }

    def variant(self, name: str, rule: str) -> Reply:
        """It extends the file as it is on disk."""
        self._workspace.check_unused(name)
        reference = self._workspace.reference(self._key)
        base = self._load(self._workspace.read(self._key).text)
        return {"text": variants.starter(base, reference, rule, self._workspace.loader(name))}


def _without_refused(grid: Grid) -> tuple[Grid, list[str]]:
    """The grid of the values that have odds in some cell, and a note on the others."""
    cells = list(map(grid.at, grid))
    allowed = {name: tuple(dict.fromkeys(cell[name] for cell in cells)) for name in grid.axes}
    kept = list(product(*allowed.values()))
    keys = kept if len(allowed) > 1 else [value for (value,) in kept]
    odds = [grid.refused.get(key) or grid[key] for key in keys]
    why = next(iter(grid.refused.values())).problems[0].message
    return Grid(allowed, kept, odds), [
        f"The rule refuses {name} = {', '.join(map(shown, left)):.120}: not drawn. {why}"
        for name, values in grid.axes.items()
        if (left := [value for value in values if value not in allowed[name]])
    ]


def _presented(series: Mapping[str, Any], title: str, notes: list[str], look: Look) -> Reply:
    if all(isinstance(one, Grid) for one in series.values()):
        table, rows = tables.grid_table(series)
        cells, headlines = [odds for grid in series.values() for odds in grid.values()], []
    else:
        (table, rows), cells = tables.distribution_table(series), list(series.values())
        headlines = [(name, tables.headlines(odds)) for name, odds in series.items()]
    if is_estimate := any_estimate(cells):
        notes = [*notes, "This is too much work for exact odds, so it was simulated."]
    return {
        "chart": charts.svg_address(charts.chart(series, title, look)),
        "title": title,
        "estimate": is_estimate,
        "headlines": headlines,
        "table": table,
        "rowsLeftOut": rows - len(table) + 1,
        "notes": notes,
    }


def described(problem: Problem, is_here: bool = False) -> Reply:
    """A place in the editor has a line and columns. Any other is named in `elsewhere`."""
    place = problem.place
    reply: Reply = {"message": problem.message, "hint": problem.hint}
    if place and is_here:
        length = len(place.text.partition("\n")[0])
        return reply | {"line": place.line, "column": place.column, "length": length}
    return reply | {"elsewhere": str(place) if place and not place.file.startswith("<") else ""}
