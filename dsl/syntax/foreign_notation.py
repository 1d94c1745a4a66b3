"""Notation from other dice tools and languages, and how each is written here."""

from __future__ import annotations

import re
from typing import Any

from ..source.document import Text
from ..source.errors import Error
from .offers import offer, replaced

_NAME = r"[^\W\d][\w.]{0,40}"
_N = r"\d{1,9}"
_DICE = rf"\b\d{{0,9}}[dD]{_N}"
_ROLL = r"(\d*[dD]\d(?:[^#]*[^#\s])?)"  # up to its comment
_REPEATS = "A number in front does not repeat a roll. The built-in `repeat` does."

# A pattern, a message, then templates or functions that rewrite what it matches.
# The first to touch the fault is taken.
_FOREIGN: list[tuple[Any, ...]] = [
    (r"\A\s*[/!.](roll|r|gmroll)\s+", "The chat command is not part of the roll.", ""),
    (r"\A\s*`+([^`]*)`+", "The backticks are not part of the roll.", r"\1"),
    (r"\[\[([^][]{1,80})\]\](?=[dD])", "A rolled count goes in parentheses.", r"(\1)"),
    (r"(?<=[dD])\[\[([^][]{1,80})\]\]", "Rolled sides go in parentheses.", r"(\1)"),
    (r'\A\s*output\s+(.*?)(?:\s+named\s+".*")?\s*\Z', "`output` is not part of the roll.", r"\1"),
    (rf"\b1 ?@ ?({_DICE})", "The built-in `highest` picks a die.", r"highest(\1)"),
    (
        rf"\b({_N}) ?@ ?({_DICE})",
        "The built-in `sorted` puts dice in order.",
        r"reversed(sorted(\2))[\1]",
    ),
    (r"[\w})] ?@ ?[\d(]", "The built-ins `highest` and `lowest` pick dice."),
    (
        rf"(?:\b(\d{{0,9}})[dD])?\[explode 1?([dD]{_N})\]",
        "The built-in `explode` does this. AnyDice stops at a depth of 2, unless told otherwise.",
        r"explode(\1\2, depth=2)",
        r"explode(\1\2)",
    ),
    (
        rf"(?<![dD])\[(highest|lowest) ({_N}) of ({_DICE})\]",
        "The built-ins `highest` and `lowest` keep dice.",
        r"\1(\3, \2)",
    ),
    (rf"(?<![dD])\[middle ({_N}) of ({_DICE})\]", "`km` keeps the middle.", r"\2km\1"),
    (r"(?<![dD])\[highest of (\w+) and (\w+)\]", "This is `max`.", r"max(\1, \2)"),
    (r"(?<![dD])\[lowest of (\w+) and (\w+)\]", "This is `min`.", r"min(\1, \2)"),
    (rf"(?<![dD])\[count ({_N}) in ({_DICE})\]", "This is `count`.", r"count(\2, \1)"),
    (
        rf"(?<![dD])\[count \{{([\d, ]{{1,80}})\}} in ({_DICE})\]",
        "This is `count`.",
        r"count(\2, in [\1])",
    ),
    (rf"({_DICE}) *- *({_N})?[Ll]\b", "`dl` drops the lowest dice.", r"\1dl\2"),
    (rf"({_DICE}) *- *({_N})?[Hh]\b", "`dh` drops the highest dice.", r"\1dh\2"),
    (r"!!p(?![hl])", "The extra rolls of `!p` already add to their die.", "!p"),
    (rf"(?<!\w)@(?:\{{(\w{{1,40}})\}}|({_NAME}))", "A name is written without `@`.", r"\1\2"),
    (r"\?\{(\w{1,40})[^{}]{0,200}\}", "A roll cannot ask a question. Name an input.", r"\1"),
    (
        r"\A(.{0,200}\d) +! *([^\W\d].*)",
        "A `!` on its own starts a comment in some tools, and explodes dice in others.",
        r"\1 # \2",
        r"\1!",
    ),
    (r"\b1?[dD]20\b(.{0,80}?) +adv\b", "Advantage is written as dice.", r"2d20kh1\1"),
    (r"\b1?[dD]20\b(.{0,80}?) +dis\b", "Disadvantage is written as dice.", r"2d20kl1\1"),
    (rf"\b({_N})(?: +[dD] *|[dD] +)(\d)", "Dice have no spaces.", r"\1d\2"),
    (rf"\b({_N})[wWtTдк]({_N})", "Dice are written with `d`.", r"\1d\2"),
    (
        rf"\b(\d{{0,9}}[dD])\[ *(-?{_N}) *(?:-|\.\.+) *(-?{_N}) *\]",
        "A range of faces goes in braces.",
        lambda found: "{}{{{}..{}}}".format(found[1], *sorted(map(int, found.group(2, 3)))),
    ),
    (rf"\b(\d{{0,9}}[dD])\[( *-?{_N}(?: *, *-?{_N})+ *)\]", "Faces go in braces.", r"\1{\2}"),
    (r"\b\d{0,9}[dD]\[", "Faces go in braces, and a number of sides in parentheses."),
    (rf"\b({_N})[dD] ?([^\W\dfF][\w.]{{0,40}})", "Sides by name go in parentheses.", r"\1d(\2)"),
    (rf"\b({_N})[dD](?![\w({{%])", "This die has no number of sides.", r"\1d6"),
    (rf"\^({_N})", "`^` means different things in different tools.", r"kh\1", r"**\1"),
    (r"\^", "A power is written with `**`.", "**"),
    (rf"\A\s*({_N})#{_ROLL}", _REPEATS, r"repeat(\2, \1)"),
    (rf"\A\s*({_N})\s*[xX]\s*{_ROLL}", _REPEATS, r"repeat(\2, \1)", r"\1 * \2"),
    (rf"\A\s*({_N})\s+{_ROLL}", _REPEATS, r"repeat(\2, \1)", r"\1 + \2"),
    (
        rf"(?<=\d)>=?({_N})f(?:(<)=?|=)?({_N})",
        "Successes are counted with `cs`, and failures taken off with `df`.",
        r"cs>=\1df\2=\3",
    ),
    (
        rf"\b((?:[2-9]|\d\d{{1,8}})[dD]\S{{1,20}}?cs[<>=]{{0,2}}{_N})cf(?:(<)=|=)?({_N})",
        "Failures are taken off a count with `df`.",
        r"\1df\2=\3",
    ),
    (
        rf"(?:cs[<>=]{{0,2}}{_N})?cf[<>=]{{0,2}}{_N}(?:cs[<>=]{{0,2}}{_N})?",
        "`cf` marks a fumble in some tools, and counts in others. To count, use `cs`.",
        "",
    ),
    (r"(?<=\d)s[ad]?\b", "Dice need no sorting.", ""),
    (r"(?<=\S)#", "A comment needs a space before its `#`.", " #"),
    (rf"(?<=\d)!=\s*({_N})", "`!=` right after dice can mean two things.", r"!\1", r" != \1"),
    (rf"(?<=\w)cs\s*([<>]?=|[<>])\s*({_NAME})", "A name goes in parentheses.", r"cs\1(\2)"),
    (rf"(?<=\d)(kh|kl|dh|dl) +({_NAME})", "A name goes in parentheses.", r"\1(\2)"),
    (
        rf"\b({_NAME}\([^()]{{0,80}}\))(?=[dD][\d(])|\b({_NAME}) +(?=[dD][\d(])",
        "A worked-out number of dice goes in parentheses.",
        r"(\1\2)",
    ),
    (r"(?<!\w)\(([^()]{0,200},[^()]{0,200})\)(?=[kdp])", "A group goes in braces.", r"{\1}"),
    (rf"\(({_DICE})\)(?=[kr!])", "A modifier goes right after its dice.", r"\1"),
    (r"(\[[^][]{0,80}\])([a-z!]{1,3}\d{0,9})", "A label comes after modifiers.", r"\2\1"),
    (rf"\b({_N})\(", "Multiplying is written with `*`.", r"\1*("),
    (r"=<", "The `=` comes second.", "<="),
    (r"=>", "The `=` comes second.", ">="),
    (r"<>|=/=|~=|!==", "`Not equal` is written `!=`.", "!="),
    (r"===", "Two `=` are enough.", "=="),
    (r" ?&&? ?", "Conditions are joined with words.", " and "),
    (r" ?\|\|? ?", "Conditions are joined with words.", " or "),
    (r"(?<![\w)])!(?=[\w(])", "The opposite of a condition is written with `not`.", "not "),
    (r"\bis not\b", "Values are compared with `!=`.", "!="),
    (r"\bis\b", "Values are compared with `==`.", "=="),
    (r"\belif\b", "A further condition is written `else if`.", "else if"),
    (r"(?<=[\w)]) [xX] (?=[\w(])", "Multiplying is written with `*`.", " * "),
    (rf"\b({_N}),(\d{{3}})\b", "Numbers are written without commas.", r"\1\2"),
    (rf"\b({_N}),({_N})\b", "A decimal is written with a point.", r"\1.\2"),
    (r"(?<![\w.])\.(?=\d)", "A decimal needs a figure before its point.", "0."),
    (rf"\b({_N})%(?!\s*[\w(])", "A percentage is written as a fraction.", r"(\1/100)"),
]
_AROUND = 400

_ROLL20, _AVRAE = r"\A\s*/(r|roll|gmroll)\s", r"\A\s*[!.]r(oll)?\s"
_ANYDICE = r"\A\s*output\s|\[(highest|lowest|middle|count|explode) "
# The mark of a tool, a spelling that loads here but means something else there, and what to write.
_READ_OTHERWISE = [
    (f"{_ANYDICE}|{_AVRAE}", r"[\w)\]] */(?!/)", "There `/` drops the fraction. Here `//` does."),
    (_ANYDICE, r"[dD]666?\b", "There a `d66` has 66 sides. Here that is `d(66)`."),
    (_AVRAE, r"[dD]%", "There `d%` is 0 to 90 in tens. Here that is `10 * (1d10 - 1)`."),
    (_AVRAE, r"\dk\d", "There `k3` keeps the 3s. Here that is `sum(n for n in 4d6 if n == 3)`."),
    (
        _ROLL20,
        rf"{_DICE}[<>]=?\d",
        "There a test right after dice counts them. Here `3d6cs<=2` counts, and `3d6 <= 12` tests.",
    ),
    (
        _ROLL20,
        r"(?:[2-9]|\d\d)[dD]\d+cs",
        "In Roll20 `cs` only marks a critical, so leave it out. Here and in Foundry it counts.",
    ),
]


def _differences(plain: str) -> str:
    """Taking away only the other tool's own words would leave a roll that means something else."""
    roll = plain.partition(" #")[0]
    found = [
        advice
        for tool, spelling, advice in _READ_OTHERWISE
        if re.search(tool, roll) and re.search(spelling, roll)
    ]
    return "\n".join(["This looks like a roll for another tool.", *found]) if found else ""


def recognised(text: Text, plain: str, at: int) -> Error | None:
    """The error, if the fault at this offset is how another tool writes something."""
    for pattern, message, *rewrites in _FOREIGN:
        for found in re.compile(pattern).finditer(plain, max(0, at - _AROUND), at + _AROUND):
            if found.start() <= at <= found.end():
                if differences := _differences(plain):
                    return Error(message, text.span(*found.span()), differences)
                pieces = (one(found) if callable(one) else found.expand(one) for one in rewrites)
                mended = replaced(plain, *found.span(), pieces)
                return Error(message, text.span(*found.span()), offer(mended))
    return None
