"""Results as plain data, for JSON and CSV."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import inf, isfinite
from typing import Any

import attrs

from ..analysis.comparison.differences import Difference
from ..analysis.examples import ExampleResult
from ..analysis.varying import Grid
from ..characters.cast import Character
from ..characters.saving import Saved
from ..characters.stored import typed_fields
from ..dsl.source.errors import Error, Place, Problem
from ..play.player import Play
from ..runtime.chances import Chance
from ..runtime.foreign import native
from ..runtime.presenting import Result
from ..runtime.results import Distribution, Estimate, Odds
from .figures import PERCENTILES, exactly
from .words import written


def for_json(value: Any) -> Any:
    """Anything that houserule gives, as `--json` prints it and as `json.dumps` accepts it.

    A fraction is text, such as "21/2", since a JSON number would round it.
    """
    if isinstance(value, float) and not isfinite(value):
        return str(value)
    if isinstance(value, str):
        return str.__str__(value)  # without what a subclass carries
    if value is None or isinstance(value, int | float):
        return value
    if attrs.has(type(value)) or isinstance(value, Result | Error | Play | Grid | Saved):
        value = _parts(value)
    if isinstance(value := native(value), Mapping):
        return {written(key): _inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_inner(item) for item in value]
    if isinstance(value, Fraction):
        return exactly(value)
    return for_json(value) if isinstance(value, int | float | None) else str(value)


def _inner(value: Any) -> Any:
    """Within something else, a character is only its fields."""
    return for_json(dict(value) if isinstance(value, Character) else value)


def _parts(value: Any) -> Mapping[str, Any]:
    match value:
        case Error() | Problem():
            return value.as_data()
        case Place():
            return {"file": value.file, "line": value.line}
        case Distribution():
            return as_data(value)
        case Grid():
            return grid_data(value)
        case Character():
            return _character_data(value)
        case Saved(name, path, changes):
            changed = {key: {"before": old, "after": new} for key, (old, new) in changes.items()}
            return {"input": name, "file": path, "changes": changed}
        case Difference(rule, inputs, of, before, after):
            data = {"rule": rule, "inputs": inputs, "of": of, "distance": value.distance}
            if isinstance(before, Odds) and isinstance(after, Odds):
                return data | pair_data(before, after, "")
            return data | {"before": before, "after": after}
        case ExampleResult(rule, about, place, status, problems):
            where = {"file": place.file, "line": place.line}
            return {"rule": rule, "about": about, **where, "status": status, "problems": problems}
    if isinstance(value, Play):
        roll: Any = value
        data = {name: getattr(roll, name) for name in ("value", "steps", "dice", "updates")}
        return data | {"narration": roll.narrate(), "explanation": roll.explanation()}
    if getattr(type(value), "as_data", Result.as_data) is not Result.as_data:
        return dict(value.as_data())
    return attrs.asdict(value, recurse=False)


def _character_data(character: Character) -> dict[str, Any]:
    fields = dict(character)
    data: dict[str, Any] = {"sheet": character.sheet, "fields": fields}
    for part in ("derived", "failed_checks"):
        try:
            data[part] = getattr(character, part)
        except Error:  # a formula that fails must not keep the fields from being stored
            data[part] = None
    return data | ({"typed": typed} if (typed := typed_fields(fields)) else {})


def grid_data(grid: Grid, cumulative: str = "", fractions: bool = True) -> dict[str, Any]:
    cells = [{"at": at} | as_data(odds, cumulative, fractions) for at, odds in cells_of(grid)]
    refused = [{"at": grid.at(k), "reason": e.problems[0].message} for k, e in grid.refused.items()]
    return {"vary": grid.axes, "cells": cells} | ({"refused": refused} if refused else {})


def cells_of(answer: Distribution | Grid) -> Iterator[tuple[dict[str, Any], Distribution]]:
    """Each distribution, with the values of the varied names for which it holds."""
    if not isinstance(answer, Grid):
        yield {}, answer
        return
    for key, odds in answer.items():
        yield dict(zip(answer.axes, key if len(answer.axes) > 1 else [key], strict=True)), odds


def outcome_records(
    odds: Distribution, cumulative: str, fractions: bool
) -> Iterator[dict[str, Any]]:
    totals = odds.chances(zip(odds), cumulative)
    for outcome, chance in zip(odds, odds.chances(zip(odds)), strict=True):
        record: dict[str, Any] = {"value": outcome, "probability": float(chance)}
        if chance.is_sampled:
            low, high = chance.interval
            record |= {"count": chance.weight, "low": low, "high": high}
        else:
            record["fraction"] = chance.fraction if fractions and not chance.is_rounded else None
        if cumulative:
            record[cumulative.replace(" ", "_")] = float(next(totals))
        yield record


def as_data(odds: Distribution, cumulative: str = "", fractions: bool = True) -> dict[str, Any]:
    data: dict[str, Any] = {"estimate": isinstance(odds, Estimate)}
    if odds.play:
        data["play"] = odds.play
    if odds.labels:
        data["labels"] = odds.labels
    data["outcomes"] = list(outcome_records(odds, cumulative, fractions))
    if odds.is_numeric:
        data |= {"mean": odds.known_mean, "stdev": odds.known_stdev, "median": odds.median}
        data["percentiles"] = {share: odds.percentile(share) for share in PERCENTILES}
    if isinstance(odds, Odds):
        data["tail"] = odds.tail
        if odds.within:
            data |= {"within": odds.within, "tail": float(odds.tail)}
            if odds.known_mean is not None:
                data["mean"] = float(odds.mean)
        if odds.is_numeric:
            data["mean_is_exact"] = odds.mean_is_exact
            errors = {"mean_error": odds.mean_error, "stdev_error": odds.stdev_error}
            data |= {name: error if error < inf else None for name, error in errors.items()}
    if isinstance(odds, Estimate):
        data |= {"trials": odds.trials, "seed": odds.seed}
        if odds.is_numeric:
            data |= {"mean_interval": None}
            if odds.known_mean is not None:
                data |= {"mean": float(odds.mean), "mean_interval": odds.mean_interval}
    return data


def side_by_side(
    before: Distribution, after: Distribution, cumulative: str
) -> list[tuple[Any, Chance, Chance]]:
    outcomes = Distribution.outcomes_of([before, after])
    old, new = (one.chances(zip(outcomes), cumulative) for one in (before, after))
    return list(zip(outcomes, old, new, strict=True))


def pair_data(before: Odds, after: Odds, cumulative: str) -> dict[str, Any]:
    number = float if before.within or after.within else Fraction
    return {
        "before": as_data(before, cumulative),
        "after": as_data(after, cumulative),
        "changes": [
            {"value": outcome, "change": number(now.rise_from(was))}
            for outcome, was, now in side_by_side(before, after, cumulative)
        ],
        "distance": number(before.distance(after)),
    }
