"""Values as a form holds them.

An input is one text. A list, a map or a sheet is a tree whose leaves are texts, written as JSON,
which is YAML too. So no number is rounded on its way, and any YAML that was typed reads alike.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from houserule import Example, Input, RuleInfo
from houserule.report.words import written

_PLAIN = re.compile(r"[\w+-][\w +./-]*(?<! )")


def as_tree(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {written(key): as_tree(item) for key, item in value.items()}
    return list(map(as_tree, value)) if isinstance(value, list | tuple) else written(value)


def as_text(value: Any) -> str:
    tree = as_tree(value)
    return tree if isinstance(tree, str) else json.dumps(tree, ensure_ascii=False)


def typed(value: Any, *, nested: bool = False) -> str:
    """A value of an example, on one line that reads back as the same value."""
    if isinstance(value, Mapping):
        pairs = (f"{typed(k, nested=True)}: {typed(v, nested=True)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(typed(item, nested=True) for item in value)}]"
    is_plain = not nested or _PLAIN.fullmatch(value)
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def typed_inputs(inputs: Mapping[str, Any]) -> dict[str, str]:
    return {str(name): as_text(value) for name, value in inputs.items()}


def typical_example(rule: RuleInfo) -> Example | None:
    """The plainest one, since examples often show off a corner of the rule."""
    played = [example for example in rule.examples if "refused" not in example.parts]
    return min(
        played,
        key=lambda one: (
            len(one.given) + sum(isinstance(value, Mapping) for value in one.given.values()),
            not {"odds", "mean"} & set(one.parts),
        ),
        default=None,
    )


def span(input: Input | None, value: str) -> range:
    """Whole numbers around a value, within the bounds of an input."""
    middle = int(value) if re.fullmatch(r"[-+]?\d{1,9}", value) else 0
    least = None if input is None else input.low
    most = None if input is None else input.high
    if least is not None and most is not None and most - least < 13:
        return range(least, most + 1)
    low = max(middle - 4, (1 if middle > 0 else middle - 4) if least is None else least)
    return range(low, (low + 7 if most is None else min(low + 7, most)) + 1)
