"""Why a formula did not parse, in a player's words and with the likely mend."""

from __future__ import annotations

import re
from typing import Any

from ..source.document import Text
from ..source.errors import Error
from ..source.spelling import did_you_mean, listed, nearest
from .dice_modifiers import TAUGHT
from .foreign_notation import recognised
from .offers import offer, replaced

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_KEYWORDS = ["and", "or", "not", "if", "then", "else", "for", "in"]
_STACKING_WORDS = {
    "ALL": ["all"],
    "HIGHEST": ["highest"],
    "LOWEST": ["lowest"],
    "SIGN": ["positive", "negative"],
    "PER": ["per"],
    "PLUS_WORD": ["plus"],
    "EXTRA": ["extra"],
    "AND": ["and"],
    "AT_LEAST": ["at least"],
    "AT_MOST": ["at most"],
    "FIGURE": ["one", "two", "three"],
    "NAME": ["kind"],
}

_ON_DICE = re.compile(r"[dD][\dfF%][\w!<>=]*$|[dD][({].*[)}][\w!<>=]*$")
_MECHANICS = re.compile(r"(?<![^\W\d])[dD][\d%]|[-+*/] *\d|\b[a-zA-Z]{1,2}\d")


def explain(error: Any, text: Text, plain: str, start: str) -> Error:
    token = getattr(error, "token", None)
    ended = token is not None and token.type == "$END"
    at = len(plain.rstrip()) if ended else error.pos_in_stream
    first, last = (at, at) if ended else _word_at(plain, at)
    word = plain[first:last]
    if start == "stacking":
        expected = getattr(error, "accepts", None) or getattr(error, "allowed", ())
        message, hint = _stacking(word, expected)
    elif start == "row":
        message = f"`{text}` is not a row that a lookup can have."
        hint = "Write it like `7`, `7-9`, `10+`, `6 or less`, a scale word, or `otherwise`."
    elif start == "repetition":
        message, hint = "This repetition cannot be read.", "Write it like `for name in names`."
    elif start == "declaration" and "=" not in plain[:at]:
        message = f"`{text}` is not a type."
        hint = "Write it like `int`, `0..3`, `list of text`, or with a default: `int = 2`."
    else:
        return _formula(text, plain, at, first, last)
    return Error(message, text.span(first, last), hint)


def _word_at(plain: str, at: int) -> tuple[int, int]:
    """The run of letters, or else the figure or sign, at an offset."""
    first = at
    while plain[at].isalpha() and first and plain[first - 1].isalpha():
        first -= 1
    word = re.compile(r"\w+|.", re.DOTALL).match(plain, at)
    return first, word.end() if word else at


def _stacking(word: str, expected: Any) -> tuple[str, str]:
    words = [word for name, words in _STACKING_WORDS.items() if name in expected for word in words]
    message = f"A stacking phrase cannot have `{word}` here." if word else "This phrase is cut off."
    meant = nearest(word, words)
    return message, did_you_mean(word, meant) if meant else f"Next comes {listed(words, 'or')}."


def _formula(text: Text, plain: str, at: int, first: int, last: int) -> Error:
    if not plain.strip():
        return Error("There is no formula here.", text.place, "Write one, such as `2d6 + 1`.")
    if error := recognised(text, plain, at) or _unbalanced(text, plain):
        return error
    message, hint = _misplaced(plain, first, last)
    if text.style in ("'", '"'):
        hint += "\nIf this is text and not a formula, write `text: ...` on a line below its name."
    return Error(message, text.span(first, last), hint)


def _unbalanced(text: Text, plain: str) -> Error | None:
    opened: list[int] = []
    for found in re.finditer(r"\"[^\"]*\"|'[^']*'|[][(){}\"']", plain):
        mark, place = found[0], text.span(*found.span())
        if mark in _CLOSERS:
            opened.append(found.start())
        elif mark in ("'", '"'):
            return Error("This quote is never closed.", place, f"Add the closing {mark}.")
        elif len(mark) == 1:
            if not opened:
                return Error(f"This `{mark}` closes nothing.", place, "Remove it, or open it.")
            if _CLOSERS[plain[opened[-1]]] != mark:
                break
            opened.pop()
    if not opened:
        return None
    mark = plain[opened[-1]]
    hint = f"Add the `{_CLOSERS[mark]}`."
    if text.place.source.text[text.place.end : text.place.end + 1] == ",":
        hint = "Inside `{...}`, a comma ends the entry. Put quotes around the whole formula."
    return Error(f"This `{mark}` is never closed.", text.span(opened[-1], opened[-1] + 1), hint)


def _misplaced(plain: str, first: int, last: int) -> tuple[str, str]:
    word, before = plain[first:last], plain[:first].rstrip()
    ifs, thens, elses = (len(re.findall(rf"\b{key}\b", before)) for key in ("if", "then", "else"))
    shape = "Write `if CONDITION then VALUE else VALUE`."
    if word == "=":
        lead = "To test for equal, use `==`"
        mended = replaced(plain, first, last, ["=="])
        return "One `=` does not compare.", offer({f"{lead}:": mended}, f"{lead}.")
    if word[:1].isalpha() and _ON_DICE.search(plain[max(0, first - 60) : first]):
        return f"`{word}` is not a modifier of dice.", f"The modifiers are: {TAUGHT}."
    if word == "," and before:
        return "A comma does not belong here.", "A list goes in brackets, as in `[1d6, 1d8]`."
    if word.isalpha() and (meant := nearest(word, _KEYWORDS)) and word not in _KEYWORDS:
        return f"`{word}` does not belong here.", did_you_mean(word, meant)
    if word in ("if", "?", ":") or (ifs > thens and not re.search(r"\bfor\b", before)):
        return "This choice is not complete.", shape
    if re.search(r"([-+*/%<>=,.]|\b(and|or|not|in|then|else))$", before) or not before:
        if word in _KEYWORDS:
            return f"A value is missing before `{word}`.", f"`{word}` cannot be used as a name."
        where = f"after `{before.split()[-1]}`" if before else f"before `{word}`"
        return f"A value is missing {where}.", "Add a number, dice or a name there."
    if thens > elses and not word.isalnum():
        return "This `if` has no `else`.", shape
    if not word:
        return "This formula is cut off.", "Finish it."
    if word[0].isalnum() or word in "(\"'":
        if re.fullmatch(r"[^\W\d]+( +[^\W\d]+)+[.!]?", plain.strip()):
            hint = f'If it is text, put it in quotes: "{plain.strip()}". A name has no spaces.'
            return "These words are not a formula.", hint
        # A comment must not swallow part of a word, or of the roll.
        is_prose = (
            word[0].isalpha() and plain[first - 1].isspace() and not _MECHANICS.search(plain, first)
        )
        lead, comments = (
            "Add an operator such as `+`",
            replaced(plain, len(before), first, [" # "] * is_prose),
        )
        hint = offer({f"{lead}, or make the rest a comment:": comments}, f"{lead}.")
        return f"Something is missing before `{word}`.", hint
    return f"`{word}` means nothing here.", "Remove it, or put quotes around text."
