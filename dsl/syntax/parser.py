"""Parse text with `grammar.lark`."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from ..source.caches import cache_file
from ..source.document import Text
from ..source.errors import Error, Problem
from ..source.limits import Allowance, Limits
from . import parse_errors
from .offers import LONGEST, Offer, offer, replaced, vetted

if TYPE_CHECKING:
    from lark import Lark

GRAMMAR = Path(__file__).parents[2] / "grammar.lark"
STARTS = ["formula", "declaration", "repetition", "row", "stacking"]

# Each swap keeps the length, so offsets into the swapped text hold for the original.
TYPOGRAPHY = str.maketrans("−–—‐‑‒×✕∗·÷“”„‘’\u200b\ufeff", '------****/"""\'\'  ')
TYPOGRAPHY |= {full_width: full_width - 0xFEE0 for full_width in range(0xFF01, 0xFF5F)}
_TERM = re.compile(r"\w+|[^\w\s]")
_FIGURES_WITH_COMMAS = re.compile(r"(?<![\w.])\d+(?:,\d+\b)+")
TIGHT_COMMA = re.compile(r"\d[,，]\d{3}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")
_PADDED = re.compile(r",0\d\d\b")
_MOST_CHARACTERS_HELD = 50_000
trees: dict[tuple[str, str], Syntax | None] = {}  # None if it does not parse
_characters_held = 0


class Unparsed(Exception):
    """It holds the parser's complaint."""


class Word(str):
    """A token that does not come from the parser."""

    type: str
    start_pos: int
    end_pos: int

    def __new__(cls, type: str, text: str, start_pos: int, end_pos: int) -> Self:
        word = super().__new__(cls, text)
        word.type, word.start_pos, word.end_pos = type, start_pos, end_pos
        return word

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.type, str(self), self.start_pos, self.end_pos


class Syntax:
    """A node of the parse tree. It keeps every token, so it knows its span."""

    __slots__ = ("children", "data", "depth", "end_pos", "start_pos")

    def __init__(self, data: str, children: list[Any]) -> None:
        self.data = data
        self.children = children
        self.start_pos: int = children[0].start_pos
        self.end_pos: int = children[-1].end_pos
        depth = 0
        # Lark makes a helper node anew for each item of a list, and splices it into its parent.
        for child in children if data[0] != "_" else ():
            if type(child) is Syntax and child.depth > depth:
                depth = child.depth
        self.depth: int = depth + 1

    @property
    def parts(self) -> list[Syntax]:
        return [child for child in self.children if type(child) is Syntax]

    def tokens(self, *kinds: str) -> list[Any]:
        return [one for one in self.children if type(one) is not Syntax and one.type in kinds]

    def within(self, data: str) -> Iterator[Syntax]:
        for part in self.parts:
            yield from [part] if part.data == data else part.within(data)

    def mentions(self, name: str) -> bool:
        if self.data == "name":
            return bool(self.children[0] == name)
        return any(part.mentions(name) for part in self.parts)


def check_commas(text: Text, loads: Callable[[str], bool]) -> None:
    """Refuse a comma between two items that may be meant to mark thousands: `max(1,500, 2)`."""
    plain = text.translate(TYPOGRAPHY)
    numbers = {node.start_pos for node in tree_of(plain, "formula").within("number")}
    for found in _FIGURES_WITH_COMMAS.finditer(plain):
        start, end = found.span()
        is_whole_list = plain[start - 1 : start] in "([{" and plain[end : end + 1] in ")]}"
        is_doubtful = _THOUSANDS.fullmatch(found[0]) and not is_whole_list
        if start in numbers and (is_doubtful or _PADDED.search(found[0])):
            joined = re.sub(r",(?=\d{3}\b)", "", found[0])
            rewrites = replaced(text, start, end, [joined, found[0].replace(",", ", ")])
            if not _PADDED.search(found[0]) and len(text) <= LONGEST and not loads(rewrites[0]):
                continue  # as in `clamp(1d6,1,100)`, which needs all three
            message = "This comma could mark thousands, or come between two numbers."
            hint = offer(rewrites, "Take it out, or put a space after it.")
            raise Error(message, text.span(start, end), hint)


def check_lark() -> None:
    import lark

    if int(lark.__version__.partition(".")[0]) < 1:
        raise Error(
            "The package `lark-parser`, which `d20` installs, has overwritten `lark`.",
            hint="Mend it with:\npip uninstall lark-parser\npip install --force-reinstall lark",
        )


@cache
def _parser() -> Lark:
    check_lark()
    from lark import Lark

    shape = {"keep_all_tokens": True, "maybe_placeholders": False, "tree_class": Syntax}
    build = partial(Lark, GRAMMAR.read_text("utf-8"), parser="lalr", start=STARTS, **shape)
    # Lark's default cache is a pickle in the temp folder, where other users could plant one.
    if file := cache_file(f"grammar-{sys.implementation.cache_tag}.lark"):
        with suppress(OSError):
            return build(cache=str(file))
    return build()


def terminal(name: str) -> str:
    return _parser().get_terminal(name).pattern.to_regexp()


def tree_of(plain: str, start: str) -> Syntax:
    """Loading reads a formula twice: for the names that it needs, then to check it."""
    if (tree := trees.get((plain, start))) is None:
        try:
            tree = cast(Syntax, _parser().parse(plain, start=start))
        except Exception as error:
            from lark import UnexpectedInput

            if isinstance(error, UnexpectedInput):
                remember(plain, start, None)
                raise Unparsed(error) from None
            raise
        remember(plain, start, tree)
    return tree


def remember(plain: str, start: str, tree: Syntax | None) -> None:
    global _characters_held
    if (_characters_held := _characters_held + len(plain)) > _MOST_CHARACTERS_HELD:
        trees.clear()
        _characters_held = len(plain)
    trees[plain, start] = tree


def parse(text: Text, start: str, allowance: Allowance, explains: bool = True) -> Syntax:
    limits = allowance.limits
    if len(text) > limits.text:
        raise limits.passed("text", text.place)
    allowance.spend("terms", len(_TERM.findall(text)), text.place)
    plain = str(text) if text.isascii() else text.translate(TYPOGRAPHY)
    tree = trees.get((plain, start))
    if tree is None and (explains or (plain, start) not in trees):
        try:
            tree = tree_of(plain, start)
        except Unparsed as error:
            if explains:
                raise parse_errors.explain(error.args[0], text, plain, start) from None
    if tree is None:
        raise Error("This cannot be read.", text.place)
    if tree.depth > limits.depth:
        raise limits.passed("depth", text.place, "Split it into several steps.")
    return tree


def vetted_apart(
    problems: Iterable[Problem], limits: Limits, check: Callable[[Text, list[str]], object]
) -> list[Problem]:
    """Vet rewrites away from their ruleset. `check` takes the given names for whole numbers, so a
    fault is overlooked if it is in or around a name or a call, whose real type may mend it."""

    def load(rewrite: Text) -> None:
        tree = parse(rewrite, "formula", Allowance(limits))
        names, calls = list(tree.within("name")), tree.within("call")
        try:
            check(rewrite, [str(name.children[0]) for name in names])
        except Error as error:
            problem, unknown = error.problems[0], [*names, *calls]
            at = problem.place or rewrite.place
            is_overlooked = any(at.start <= n.end_pos and n.start_pos <= at.end for n in unknown)
            if isinstance(problem.hint, Offer) or not is_overlooked:
                raise

    return vetted(problems, load)
