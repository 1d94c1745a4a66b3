"""A designer's questions about questions.yaml, and the same sweeps scripted in icepool.

Each side imports its library before the clock starts, and only its own.
"""

from __future__ import annotations

import importlib
from fractions import Fraction
from pathlib import Path
from typing import Any

from measuring import Report, timed

DUEL = {
    "a": {"hp": 12, "bonus": 5, "armor": 15, "might": 3},
    "b": {"hp": 11, "bonus": 4, "armor": 14, "might": 2},
}
LEVELS, DIFFICULTIES, TARGET = range(1, 21), range(1, 51), Fraction(65, 100)


def ours(question: str) -> Report:
    import houserule

    for late in ("analysis.tuning", "analysis.weighing", "exact.trends"):
        importlib.import_module(f"houserule.{late}")
    importlib.import_module("resource")  # which the first question would import
    rules = houserule.load(Path(__file__).with_suffix(".yaml"))

    def weigh() -> Any:
        rows: Any = rules.weigh("duel", DUEL)
        return {row.name: [float(row.down), float(row.up)] for row in rows}

    def tune() -> Any:
        adjust, vary = {"difficulty": DIFFICULTIES}, {"level": LEVELS}
        found = rules.tune("test", adjust=adjust, to=TARGET, vary=vary)
        return [one.values["difficulty"] for one in found]

    answer, report = timed(weigh if question == "weigh" else tune)
    return report | {"answer": answer}


def theirs(question: str) -> Report:
    import icepool  # type: ignore[import-not-found]
    from icepool import d

    def chance(a: dict[str, int], b: dict[str, int]) -> Fraction:
        dealt, taken = (
            (d(20) + by["bonus"] >= at["armor"]).if_else(d(8) + by["might"], 0)
            for by, at in ((a, b), (b, a))
        )

        def after(ours: int, theirs: int, hit: int, hurt: int) -> tuple[int, int]:
            return (ours, 0) if hit >= theirs else (max(0, ours - hurt), theirs - hit)

        def turn(ours: int, theirs: int) -> Any:
            if not (ours and theirs):
                return ours, theirs
            return icepool.map(after, ours, theirs, dealt, taken)

        end = icepool.Die([(a["hp"], b["hp"])]).map(turn, star=True, repeat="inf")
        return Fraction(end.marginals[1].probability(0))

    def weigh() -> Any:
        base = chance(**DUEL)
        return {
            f"{who}.{field}": [
                float(chance(**DUEL | {who: sheet | {field: value + step}}) - base)
                for step in (-1, 1)
            ]
            for who, sheet in DUEL.items()
            for field, value in sheet.items()
        }

    def tune() -> Any:
        def nearest(total: Any) -> int:
            return min(DIFFICULTIES, key=lambda n: abs(total.probability(">=", n) - TARGET))

        return [nearest(d(20).highest(2) + d(4) + level) for level in LEVELS]

    answer, report = timed(weigh if question == "weigh" else tune)
    return report | {"answer": answer}


def whole_game() -> Report:
    """Compare a variant across the fantasy game, with loading counted."""
    import houserule

    found, report = timed(lambda: houserule.compare(*map(houserule.load, ("delve", "delve-grim"))))
    return report | {"answer": found.headline}
