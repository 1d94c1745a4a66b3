"""Guess which name was meant."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from itertools import islice

from .errors import advice

NAME = re.compile(r"[^\W\d][\w\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e]*")
_CANDIDATES_TRIED = 400
_CANDIDATES_MEASURED = 6
_LONGEST_NAME = 30
_NAMES_LISTED = 12
_ALIKE = str.maketrans("_-’", "  '")
IF_NEW = "If it is new, give it a less similar name."
GUESS_COST = 40  # in terms of a formula, which take about as long to check


def plain_name(name: str) -> str:
    """The form in which `Very Hard`, `very-hard` and `very_hard` are the same."""
    return "_".join(name.casefold().replace("-", " ").replace("–", " ").replace("’", "'").split())


def nearest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that differs by letter case, or by at most a third of the letters."""
    wanted = plain_name(name[:_LONGEST_NAME])
    allowed, letters = min(len(wanted) - 1, max(1, len(wanted) // 3)), set(wanted)
    likely = {
        candidate: other
        for candidate in islice(candidates, _CANDIDATES_TRIED)
        if abs(len(candidate) - len(wanted)) <= allowed and candidate != name
        if len(letters.difference(other := plain_name(candidate))) <= allowed
    }
    likeliest = sorted(likely, key=lambda one: len(letters.symmetric_difference(likely[one])))
    distances = {one: _edits(wanted, likely[one]) for one in likeliest[:_CANDIDATES_MEASURED]}
    best = min(distances, key=distances.__getitem__, default=None)
    return best if best is not None and distances[best] <= allowed else None


def _edits(left: str, right: str) -> int:
    """Edit distance in which swapping two neighbours is one edit."""
    older: list[int] = []
    above = list(range(len(right) + 1))
    for i, letter in enumerate(left):
        row = [i + 1]
        for j, other in enumerate(right):
            cost = min(row[j] + 1, above[j + 1] + 1, above[j] + (letter != other))
            if i and j and letter == right[j - 1] and left[i - 1] == other:
                cost = min(cost, older[j - 1] + 1)
            row.append(cost)
        older, above = above, row
    return above[-1]


def listed(names: Iterable[str], joiner: str = "and") -> str:
    """`a`, `b` and `c`."""
    quoted = [f"`{name}`" for name in islice(names, _NAMES_LISTED + 1)]
    if len(quoted) > _NAMES_LISTED:
        quoted[-1] = "more"
    return f" {joiner} ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def did_you_mean(name: str, meant: str, more: str = "") -> str:
    return advice(f"Did you mean `{meant}`? {more}".strip(), (name, meant))


def suggestion(name: str, candidates: Iterable[str], lead: str = "The choices are") -> str:
    """A hint for an unknown name: the nearest candidate, or else all of them."""
    names = list(candidates)
    if meant := nearest(name, names):
        return did_you_mean(name, meant)
    return f"{lead} {listed(names)}." if names else ""


def folded_key(key: Hashable) -> Hashable:
    """Text is the same in any letter case, with hyphens or underscores for its spaces."""
    if not isinstance(key, str):
        return key
    key = key.casefold()
    return key if key.isalnum() else key.translate(_ALIKE)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."
