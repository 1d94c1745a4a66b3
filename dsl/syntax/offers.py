"""Hints that rewrite a formula. A rewrite is shown only once it is known to load.

Whoever finds a fault proposes whole formulas in an `Offer`, and `vetted` loads each of them. One
that is refused with an offer of its own gives way to that offer, so `/r 4d6r1` leads to `4d6ro1`
and `4d6rr1`. One that is refused for any other reason is left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from attrs import evolve

from ..source.document import Text
from ..source.errors import Error, Problem, advice
from ..source.spelling import listed

_MOST_LOADS = 40  # for all the problems of one error
LONGEST = 400  # characters of a formula that is worth loading again


class Offer(str):
    """Reads as the advice that stands if no rewrite loads. `rewrites` are keyed by their lead."""

    rewrites: Mapping[str, list[str]]


class Rewrite(str):
    """A whole formula, which would stand for the `original`."""

    original: str = ""

    @classmethod
    def of(cls, original: str, text: str) -> Rewrite:
        rewrite = cls(text.strip())
        rewrite.original = original.strip()
        return rewrite


def offer(rewrites: Iterable[str] | Mapping[str, list[str]], otherwise: str = "") -> Offer:
    hint = Offer(otherwise or "docs/notation.md lists the ways to write dice.")
    hint.rewrites = rewrites if isinstance(rewrites, Mapping) else {"Write": list(rewrites)}
    return hint


def replaced(text: str, start: int, end: int, pieces: Iterable[str]) -> list[str]:
    """The text with each piece in place of a span, unless that would run two numbers together."""
    head, tail = text[:start], text[end:]

    def joins(left: str, right: str) -> bool:
        return left[-1:].isdigit() and right[:1].isdigit()

    return [
        Rewrite.of(text, head + piece + tail)
        for piece in pieces
        if joins(head, piece + tail) <= joins(head, text[start:])
        if joins(head + piece, tail) <= joins(text[:end], tail)
    ]


def vetted(problems: Iterable[Problem], load: Callable[[Text], object]) -> list[Problem]:
    """The problems with each offer put into words. `load` raises an Error for a faulty formula."""
    known: dict[str, list[str]] = {}

    def working(rewrite: str) -> list[str]:
        if rewrite in known or len(known) >= _MOST_LOADS or len(rewrite) > LONGEST:
            return known.get(rewrite, [])
        known[rewrite] = []
        try:
            load(Text.alone(rewrite, ""))
            known[rewrite] = [rewrite]
        except Error as error:
            hint = error.problems[0].hint
            further = hint.rewrites.values() if isinstance(hint, Offer) else ()
            known[rewrite] = [found for some in further for one in some for found in working(one)]
        return known[rewrite]

    def worded(hint: Offer) -> str:
        lines = [
            f"{lead} {listed(found, 'or')}."
            for lead, some in hint.rewrites.items()
            if (found := dict.fromkeys(found for one in some for found in working(one)))
        ]
        rewrites = (one for some in hint.rewrites.values() for one in some)
        swaps = dict.fromkeys(
            (one.original, found)
            for one in rewrites
            if isinstance(one, Rewrite)
            for found in working(one)
        )
        return advice("\n".join(lines) or hint, *swaps)

    return [evolve(p, hint=worded(p.hint)) if isinstance(p.hint, Offer) else p for p in problems]
