"""The question on the page's form, which the odds and the balance both answer."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from attrs import evolve

from houserule import Error, Problem, Ruleset, combinations
from houserule.report.charts import Look
from houserule.report.words import result_name, spoken

from ..messages import Reply, Request
from .inputs import read_inputs
from .questions import Question

_PIXELS = 96  # in an inch
_CONTROLS = {"<of>": "Odds of", "<given>": "Only when", "<goal>": "Goal"}
_AS_ON_THE_PAGE = {
    "What is `given`": "What you ask in “Only when”",
    "with `given`": "with “Only when”",
    "`given`": "“Only when”",
    "with `of`": "in “Odds of”",
    "with --of": "in “Odds of”",
}


def _filled(request: Request, name: str) -> str | None:
    return request.get(name, str, "").strip() or None


def put_to(request: Request, ruleset: Ruleset) -> tuple[Ruleset, Question]:
    """The ruleset with the form's sliders set, and what is asked of it."""
    rule = request.get("rule", str)
    inputs = read_inputs(request.game, ruleset, rule, request.texts("inputs"))
    if settings := request.texts("settings"):
        ruleset, inputs = ruleset.settled(rule, inputs, settings)
    varied = {}
    if typed := request.texts("varied"):
        own = request.game.ruleset  # so that both sides of a comparison take the same values
        varied = combinations(typed, own.limits, own.groups)[0]
    best = request.get("best", bool, False) and (_filled(request, "goal") or True)
    of, given = _filled(request, "of"), _filled(request, "given")
    return ruleset, Question(rule, inputs, of, given, varied, best)


def title_of(request: Request) -> str:
    rule, given = request.game.rule(request.get("rule", str)), _filled(request, "given")
    of = _filled(request, "of") or "result"
    topic = result_name(rule.result) if of == "result" else of
    return spoken(f"{rule.name}: {topic}" + f", only when {given}" * bool(given))


def look_of(request: Request) -> Look:
    look = request.within("look")
    inches = min(max(look.get("width", int, 640), 280), 1400) / _PIXELS
    return Look(inches, min(max(inches * 0.62, 2.8), 4.2), look.get("dark", bool, False))


def _reworded(problem: Problem) -> Problem:
    message, hint = problem.message, problem.hint
    for ours, theirs in _AS_ON_THE_PAGE.items():
        message, hint = message.replace(ours, theirs), hint.replace(ours, theirs)
    control = problem.place and _CONTROLS.get(problem.place.file)
    if control and control not in message:
        message = f"In “{control}”: {message}"
    return evolve(problem, message=message, hint=hint)


def in_the_forms_words(route: Callable[[Request], Reply]) -> Callable[[Request], Reply]:
    """Its messages name the form's controls, and not the library's parameters."""

    @wraps(route)
    def reworded(request: Request) -> Reply:
        try:
            return route(request)
        except Error as error:
            error.problems = tuple(map(_reworded, error.problems))
            raise

    return reworded
