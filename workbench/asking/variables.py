"""What a question can vary or slide, with values to try around each one's own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from houserule import RuleInfo, Variable
from houserule.report.words import written

_TRIED = 8
_FEW = 13
_SIDES = (4, 6, 8, 10, 12)
_GROUPS = {"constant": "Constants", "cell": "Scales"}


def _within(one: Variable, number: Any) -> Any:
    number = number if one.low is None else max(number, one.low)
    return number if one.high is None else min(number, one.high)


def _listed(values: Iterable[Any]) -> str:
    return ", ".join(dict.fromkeys(map(written, values)))


def _to_try(one: Variable) -> str:
    value = one.value
    if one.kind in ("word", "bool"):
        at = one.choices.index(value) if value in one.choices else 0
        start = max(0, min(at - _FEW // 2, len(one.choices) - _FEW))
        return _listed(one.choices[start : start + _FEW] or (False, True))
    if isinstance(value, str):  # dice
        other = (re.sub(r"(?<=d)\d+", str(sides), value, count=1) for sides in _SIDES)
        return _listed(
            f'"{dice}"' if re.search(r"[,:\[{]", dice) else dice for dice in [*other, value]
        )
    if value.denominator > 1:
        return _listed(value * Fraction(quarters, 4) for quarters in range(1, _TRIED + 1))
    if one.low is not None and one.high is not None and one.high - one.low < _FEW:
        return f"{one.low}..{one.high}"
    if (step := abs(value) // 10) > 2:
        return _listed(_within(one, value + step * at) for at in range(-4, 5))
    low = _within(one, max(value - 4, 0) if value > 0 else value - 4)
    high = _within(one, low + _TRIED - 1)
    return f"{_within(one, high - _TRIED + 1)}..{high}"


def _slider(one: Variable) -> dict[str, int]:
    if one.kind not in ("int", "number"):
        return {}
    middle = round(one.value)
    reach = max(6, abs(middle)) if one.value.denominator == 1 else abs(middle) + 1
    low = 0 if one.value > 0 and (one.low or 0) >= 0 else middle - reach
    return {"low": _within(one, low), "high": _within(one, middle + reach)}


def described(
    rule: RuleInfo, variables: Iterable[Variable], characters: dict[str, list[str]]
) -> Iterator[dict[str, Any]]:
    for name, input in rule.inputs.items():
        own = [one for one in characters.get(input.sheet or "", ()) if "." not in one]
        if input.kind == "sheet" and len(own) > 1:
            yield {"name": name, "group": "Inputs", "values": _listed(own[:_TRIED]), "value": ""}
    for one in variables:
        whole = re.split(r"[.\[]", one.name)[0]
        group = _GROUPS.get(one.source) or ("Inputs" if whole == one.name else f"Parts of {whole}")
        named = {"name": one.name, "group": group, "value": written(one.value)}
        yield named | {"values": _to_try(one)} | _slider(one)
