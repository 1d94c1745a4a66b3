"""What matters most in a rule, and the numbers that make it meet a target."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from attrs import evolve

from houserule import Distribution, Error, parse_value
from houserule.report import balancing
from houserule.report.figures import is_yes_or_no
from houserule.report.words import result_name, spoken, written

from ..asking.asked import in_the_forms_words, look_of, put_to, title_of
from ..asking.inputs import read_inputs
from ..asking.sharpening import Stage
from ..messages import Reply, Request, Routes

_MOST_OUTCOMES = 40
_SETTINGS_SHOWN = 6


def measures(request: Request) -> Reply:
    """The chances or the mean that can stand for what is asked about, with their formulas."""
    rule = request.game.rule(request.get("rule", str))
    ruleset, question = put_to(request, request.game.ruleset)
    odds = Stage(request.cancel).answer("", ruleset, evolve(question, varied={}))
    assert isinstance(odds, Distribution)
    name = question.of or result_name(rule.result)
    if not (found := list(_measures(odds, question.of or "result", spoken(name)))):
        hint = "Choose a step or a formula in “Odds of” that is a number or a condition."
        raise Error(f"`{name}` has no chance or mean to balance.", hint=hint)
    return {"measures": found}


def _measures(odds: Distribution, of: str, name: str) -> Iterator[dict[str, Any]]:
    if odds.is_numeric:
        is_chance = is_yes_or_no(odds)
        label = f"the chance of {name}" if is_chance else f"the mean {name}"
        yield {"of": of, "label": label, "isChance": is_chance}
        return
    of = of if of.replace(".", "_").isidentifier() else f"({of})"
    for outcome in [one for one in odds if isinstance(one, str)][:_MOST_OUTCOMES]:
        text = json.dumps(outcome.replace("{", "{{").replace("}", "}}"), ensure_ascii=False)
        yield {
            "of": f"{of} == {outcome if odds.scale else text}",
            "label": f"the chance that {name} is {spoken(outcome)}",
            "isChance": True,
        }


def weigh(request: Request) -> Reply:
    ruleset, question = put_to(request, request.game.ruleset)
    found = ruleset.weigh(question.rule, question.inputs, **question.options, cancel=request.cancel)
    title, moving = title_of(request), [row.name for row in found if row.effect]
    return {
        "figure": balancing.figure_text(found.figure, found.is_chance, found.error),
        "chart": balancing.weighing_chart(found, title, look_of(request)) if moving else None,
        "title": title,
        "names": moving,
        "table": balancing.weighing_table(found),
        "notes": balancing.weighing_notes(found),
    }


def tune(request: Request) -> Reply:
    ruleset, question = put_to(request, request.game.ruleset)
    found = ruleset.tune(
        question.rule,
        question.inputs,
        adjust=request.texts("adjust"),
        to=request.get("to", str),
        vary=question.varied or None,
        **question.options,
        cancel=request.cancel,
    )
    table = balancing.tuning_table(found, _SETTINGS_SHOWN)
    return {
        "table": table,
        "settings": [
            {name: written(value) for name, value in (*one.at.items(), *one.values.items())}
            for one in found[: len(table) - 1]
        ],
        "notes": balancing.tuning_notes(found),
    }


def keep(request: Request) -> Reply:
    """The files of a house rule in which the form's sliders are set. None is written."""
    game, workspace, rule = request.game, request.workspace, request.get("rule", str)
    stems = (f"balanced-{number}".removesuffix("-1") for number in count(1))
    stem = next(
        one
        for one in stems
        if f"{one}.yaml" not in game.drafts
        and not any((workspace.folder / name).exists() for name in (one, f"{one}.yaml"))
    )
    inputs = read_inputs(game, game.ruleset, rule, request.texts("inputs"))
    path = workspace.folder / f"{stem}.yaml"
    files = game.ruleset.variant_files(rule, inputs, request.texts("settings"), path)
    # Without its first line, the command line will not take it for a file that it may replace.
    texts = {
        one.relative_to(workspace.folder).as_posix(): data.decode().partition("\n")[2]
        for one, data in files.items()
    }
    # If only a character changes, the main file does no more than name it.
    sections = parse_value(texts[path.name], game.ruleset.limits)
    is_bare = set(sections) <= {"title", "extends", "characters"}
    shown = next((key for key in texts if is_bare and key != path.name), path.name)
    return {"game": path.name, "texts": texts, "shown": shown}


ROUTES: Routes = {
    route.__name__: in_the_forms_words(route) for route in (measures, weigh, tune, keep)
}
