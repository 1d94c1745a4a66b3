"""Help with the text: its examples, and what its names mean."""

from __future__ import annotations

from collections import Counter

from attrs import evolve

from houserule import delimiter_of

from ..assistance import Cursor
from ..messages import Reply, Request, Routes

_MOST_LISTED = 50


def review(request: Request) -> Reply:
    """What a text that loads may still have wrong."""
    game = request.game
    results = game.ruleset.check(cancel=request.cancel)
    failures = [
        evolve(problem, place=problem.place or result.place)
        for result in results
        if result.status == "failed"
        for problem in result.problems
    ]
    return {
        "counts": Counter(result.status for result in results),
        "failures": list(map(game.problem, failures[:_MOST_LISTED])),
        "warnings": list(map(game.problem, game.ruleset.warnings[:_MOST_LISTED])),
    }


def _cursor(request: Request) -> Cursor:
    where = request.get("file", str), request.get("line", int), request.get("column", int)
    return Cursor(request.game, *where)


def complete(request: Request) -> Reply:
    """The place is where the word being typed starts."""
    return {"options": _cursor(request).completions()}


def describe(request: Request) -> Reply:
    return {"name": _cursor(request).description()}


def delimiter(request: Request) -> Reply:
    return {"file": request.get("file", str), "delimiter": delimiter_of(request.get("text", str))}


ROUTES: Routes = {route.__name__: route for route in (review, complete, describe, delimiter)}
