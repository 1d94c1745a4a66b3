"""Budgets for loading, rolling, odds and simulation."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any

from attrs import Attribute, field, fields_dict, frozen

from .errors import Error, LimitError, Place

# Python refuses to print a longer number.
_PRINTABLE_DIGITS = 4000


def _plain(value: Any) -> Any:
    """NumPy's integers are no `int`s."""
    return int(value) if isinstance(value, Integral) else value


def _positive(_: object, attribute: Attribute[Any], value: object) -> None:
    if not isinstance(value, int | float) or not value > 0:
        raise Error(f"The limit `{attribute.name}` must be a number above 0, not {value!r}.")
    if attribute.name == "digits" and value > _PRINTABLE_DIGITS:
        raise Error(f"The limit `digits` can be at most {_PRINTABLE_DIGITS}.")


def _limit(default: float, counts: str) -> Any:
    return field(
        default=default, converter=_plain, validator=_positive, metadata={"counts": counts}
    )


@frozen(kw_only=True, cache_hash=True)
class Limits:
    """How much work a ruleset may ask for. Past any of these comes a `LimitError`."""

    bytes: int = _limit(400_000, "bytes in a ruleset with its bases, or in a character file")
    nodes: int = _limit(30_000, "YAML keys and values, with aliases written out")
    terms: int = _limit(40_000, "names, numbers and operators in formulas")
    depth: int = _limit(100, "levels of nesting, operators in a chain, or `when` rows in a step")
    calls: int = _limit(30, "rules that call one another in a chain")
    extends: int = _limit(20, "files in a ruleset with its bases")
    files: int = _limit(500, "parts, tables and character files that a ruleset names")
    table_bytes: int = _limit(2_000_000, "bytes in a ruleset's spreadsheets and table files")
    table_cells: int = _limit(120_000, "cells in a ruleset's spreadsheets and table files")

    dice: int = _limit(100_000, "dice in one roll")
    sides: int = _limit(1_000_000_000, "sides on a die")
    rounds: int = _limit(10_000, "rounds in one roll")
    work: int = _limit(1_000_000, "operations, calls and list items handled in one roll")
    items: int = _limit(100_000, "items in one value, nested ones included")
    digits: int = _limit(300, "digits in a number")
    text: int = _limit(20_000, "characters in a text or a dice string")
    explanation: int = _limit(100_000, "characters in an explanation")

    rows: int = _limit(1_000_000, "rows in one table of odds")
    states: int = _limit(
        200_000,
        "situations that a rule with `until` can pass through; ten times as many fit with `within`",
    )
    megabytes: int = _limit(400, "megabytes of odds or simulated outcomes held at once")
    seconds: float = _limit(8, "seconds of processor time for one question, table or check")
    cells: int = _limit(2_500, "cells in a table of varied odds")
    trials: int = _limit(100_000_000, "trials in one simulation")

    def passed(self, limit: str, place: Place | None = None, hint: str = "") -> LimitError:
        """The error to raise when the named budget is spent."""
        counts = fields_dict(Limits)[limit].metadata["counts"]
        message = f"This passes the limit `{limit}`: at most {getattr(self, limit):,} {counts}."
        error = LimitError(message, place, hint)
        error.limit = limit
        return error


DEFAULT_LIMITS = Limits()


def check_limits(limits: object) -> None:
    if not isinstance(limits, Limits):
        raise Error(f"`limits` takes a `houserule.Limits`, not {limits!r:.40}.")


class Stop(Exception):
    """Abandons a load. It is no `Error`, since a check notes those and carries on."""


class Allowance:
    """What is left of the loading budgets, which all the files of one ruleset share."""

    def __init__(self, limits: Limits, is_stopped: Callable[[], bool] | None = None) -> None:
        self.limits, self.is_stopped = limits, is_stopped
        self.spent: dict[str, int] = {}

    def copy(self) -> Allowance:
        other = Allowance(self.limits, self.is_stopped)
        other.spent = dict(self.spent)
        return other

    def affords(self, costs: dict[str, int]) -> bool:
        return all(
            self.spent.get(one, 0) + costs[one] <= getattr(self.limits, one) for one in costs
        )

    def spend(self, limit: str, amount: int, place: Place | None) -> None:
        if self.is_stopped and self.is_stopped():
            raise Stop
        spent = self.spent[limit] = self.spent.get(limit, 0) + amount
        if spent > getattr(self.limits, limit):
            raise self.limits.passed(limit, place)
