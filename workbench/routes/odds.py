"""A rule's odds, one roll of it, its best play, and what an edit moves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import houserule
from houserule import Cancelled, Error, Grid, percent
from houserule.report import charts, tables
from houserule.report.differences import movement
from houserule.report.figures import any_estimate, in_floats_if_need_be
from houserule.report.strategies import lines_of, loss_text, worth_of
from houserule.report.words import result_name, shown, spoken

from .. import forms
from ..asking.asked import in_the_forms_words, look_of, put_to, title_of
from ..asking.sharpening import Stage
from ..messages import Reply, Request, Routes

_MOST_DICE = 60
_MOST_ROWS = 300
_MOST_GAPS = 6


def _stage(request: Request) -> Stage:
    if not (told := request.within("next")).body:
        return Stage(request.cancel)
    return Stage(
        request.cancel, told.get("number", int), told.get("trials", int), told.get("tooLarge", list)
    )


def chart(request: Request) -> Reply:
    title, stage = title_of(request), _stage(request)
    *bases, (name, ruleset) = request.game.sides().items()
    name += " (this file)" * any(name == other for other, _ in bases)
    own = stage.answer(name, *put_to(request, ruleset))
    series: dict[str, Any] = {}
    notes = list(_gaps(own)) if isinstance(own, Grid) else []
    for base_name, base in bases if request.get("compare", bool, True) else ():
        try:
            series[base_name] = stage.answer(base_name, *put_to(request, base))
        except Cancelled:
            raise
        except Error as error:
            is_new = request.get("rule", str) not in base.rules
            why = "It does not have this rule." if is_new else error.problems[0].message
            notes.append(f"“{base_name}” is not drawn. {why}")
    series[name] = own
    return _figures(series) | {
        "chart": charts.chart(series, title, look_of(request)),
        "title": title,
        "notes": notes,
        "base": bases[0][0] if bases else None,
        "next": stage.next(),
    }


def _gaps(grid: Grid) -> Iterator[str]:
    """The cells that have no odds, gathered by their reason."""
    cells: dict[str, list[str]] = {}
    for key, error in grid.refused.items():
        at = " and ".join(f"{name} {shown(value)}" for name, value in grid.at(key).items())
        cells.setdefault(error.problems[0].message, []).append(at)
    for why, found in list(cells.items())[:_MOST_GAPS]:
        more = f" and {len(found) - _MOST_GAPS} more" * (len(found) > _MOST_GAPS)
        yield f"Not drawn: {', '.join(found[:_MOST_GAPS])}{more}. {why}"


def _figures(series: Mapping[str, Any]) -> Reply:
    if all(isinstance(one, Grid) for one in series.values()):
        table, rows = tables.grid_table(series)
        cells, headlines = [odds for grid in series.values() for odds in grid.values()], []
    else:
        (table, rows), cells = tables.distribution_table(series), list(series.values())
        headlines = [(name, tables.headlines(odds)) for name, odds in series.items()]
    is_bounded = any(getattr(odds, "within", 0) for odds in cells)
    return {
        "standing": "estimate" if any_estimate(cells) else "bounded" if is_bounded else "exact",
        "headlines": headlines,
        "table": table,
        "rowsLeftOut": rows - len(table) + 1,
    }


def roll(request: Request) -> Reply:
    rule = request.game.rule(request.get("rule", str))
    ruleset, question = put_to(request, request.game.ruleset)
    played = ruleset.roll(rule.name, question.inputs, best=question.best, cancel=request.cancel)
    return {
        "title": spoken(result_name(rule.result)),
        "value": shown(played.value),
        "dice": list(map(str, played.dice[:_MOST_DICE])),
        "diceLeftOut": max(0, len(played.dice) - _MOST_DICE),
        "story": played.narrate(limit=6000),
    }


def strategy(request: Request) -> Reply:
    ruleset, question = put_to(request, request.game.ruleset)
    ask = partial(ruleset.strategy, question.rule, question.inputs, best=question.best)
    found = in_floats_if_need_be(partial(ask, cancel=request.cancel))
    notes = [f"With {found.play}, the {' is '.join(worth_of(found))}."]
    notes += [loss_text(found, habit) for habit in found.habits]
    if any(len(row.take) > 1 for table in found.tables for row in table.rows):
        notes.append("Where a row has several options, more than its columns decides.")
    if found.within:
        notes.append(f"Each figure is within {found.within * 1.05:.2g} of the true one.")
    return {
        "notes": notes,
        "tables": [
            {
                "rows": [[*map(spoken, (*one.names, one.choice))], *lines_of(one)[:_MOST_ROWS]],
                "rowsLeftOut": len(one.rows) - _MOST_ROWS,
            }
            for one in found.tables
        ],
    }


def moves(request: Request) -> Reply:
    sides = request.game.sides()
    if len(sides) == 1:
        return {"moved": None}
    before, after = sides.values()
    found = houserule.compare(before, after, cancel=request.cancel)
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
            "isSimulated": bool(one.pairs),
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


ROUTES: Routes = {
    route.__name__: in_the_forms_words(route) for route in (chart, roll, strategy, moves)
}
