"""YAML's complaints, put into a player's words."""

from __future__ import annotations

import re

from attrs import evolve

from .errors import Place, Problem, Source, advice

_ENTRY = re.compile(r" *(?:- +)?(?P<key>[^:#]+?):(?: +(?P<value>.*?))? *$")
_UNSPACED = re.compile(r" *[\w .]+:(?=\S)")
_NO_SUCH_CHARACTER = re.compile(r"\\U(?!000|0010)[0-9a-fA-F]{8}")
_INNER_BLANKS = re.compile(r"(?<=\S)[ \t]+")  # here, a tab is as good as a space
_SPECIAL_STARTS = "{[>|*&@`%!,?"


def translate(error: Exception, source: Source) -> Problem:
    problem = _translated(error, evolve(source, text=_INNER_BLANKS.sub(_spaces, source.text)))
    return evolve(problem, place=problem.place and evolve(problem.place, source=source))


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _translated(error: Exception, source: Source) -> Problem:
    mark = getattr(error, "problem_mark", None)
    if not mark and (code := _NO_SUCH_CHARACTER.search(source.text)):
        return _backslash(Place(source, *code.span()))
    at = min(mark.index if mark else getattr(error, "position", 0), len(source.text))
    here = Place(source, at, at + 1)
    said = f"{getattr(error, 'context', '')} {getattr(error, 'problem', '')}"
    opened = getattr(error, "context_mark", None)
    start = Place(source, opened.index, opened.index + 1) if opened else here
    line = _line(here)

    if line.text.lstrip().startswith("```"):
        message = "This line of backticks is from a chat message or a page, not from the file."
        return Problem(message, _content(line), "Delete it, and the one at the other end.")
    if hasattr(error, "character"):
        return Problem("There is an invisible control character here.", here, "Delete it.")
    if here.text == "\t":
        return Problem(
            "There is a tab here, and YAML allows only spaces.",
            here,
            "Replace each tab with spaces, two for each level.",
        )
    if "quoted scalar" in said and "escape" not in said and "hexadecimal" not in said:
        return Problem("This quote is never closed.", start, f"Add the closing {start.text}.")
    if "escape" in said:
        return _backslash(here)
    if "flow" in said:
        return _in_brackets(start, here)
    if "simple key" in said:
        return _no_colon(_line(start))
    if "mapping values" in said:
        return _second_colon(here, line)
    entry = _ENTRY.match(line.text[:500])
    if entry and entry["value"] and at >= line.start + entry.start("value"):
        return needs_quotes(Place(source, line.start + entry.start("value"), line.end))
    if here.text and here.text in _SPECIAL_STARTS:
        return needs_quotes(here)
    return _misaligned(line)


def _backslash(place: Place) -> Problem:
    message = "Inside double quotes, a backslash starts a special code."
    return Problem(message, place, "Use single quotes around this text.")


def _line(place: Place) -> Place:
    """The whole line on which a place starts."""
    text = place.source.text
    end = text.find("\n", place.start)
    return Place(place.source, place.start - place.column + 1, len(text) if end < 0 else end)


def _content(line: Place) -> Place:
    return Place(line.source, line.end - len(line.text.lstrip()), line.end)


def _in_brackets(start: Place, here: Place) -> Problem:
    rest = start.source.text[start.start : _line(start).end]
    closer = {"[": "]", "{": "}"}.get(start.text)
    if closer and rest.count(start.text) > rest.count(closer):
        return Problem(f"This `{start.text}` is never closed.", start, f"Add the `{closer}`.")
    return Problem(
        "Inside `{...}` or `[...]`, YAML cannot tell where this entry ends.",
        here,
        "Add the missing comma, or put quotes around a formula that holds brackets or commas.",
    )


def _no_colon(line: Place) -> Problem:
    if unspaced := _UNSPACED.match(line.text):
        mended = f"{unspaced[0].strip()} {line.text[unspaced.end() :]}"
        hint = advice(f"Write `{mended}`.", (line.text.strip(), mended.strip()))
        return Problem("A colon needs a space after it.", _content(line), hint)
    return Problem(
        "This line has no colon.",
        _content(line),
        "Write it as `name: value`. If it continues the line above, indent it further.",
    )


def _second_colon(here: Place, line: Place) -> Problem:
    before = line.text[: here.start - line.start]
    if ": " not in before:
        above = here.source.text[: line.start].rstrip()
        previous = _line(Place(here.source, max(0, len(above) - 1), len(above)))
        if not _ENTRY.match(previous.text[:500]) and not previous.text.lstrip().startswith("#"):
            return _no_colon(previous)
        return _misaligned(line)
    if before.count("(") > before.count(")"):
        name = re.split(r"\W+", before)[-1]
        return Problem(
            "Inside a call, a name and its value are joined by `=`, not by a colon.",
            here,
            f"Write `{name}=` in place of `{name}:`.",
        )
    value = line.text.partition(": ")[2].strip()
    if value[:1] in ("“", "‘", "„"):
        return Problem(
            "Curly quotes do not protect the colon in this text.",
            here,
            'Retype them as straight quotes: "...".',
        )
    return Problem(
        "There is a second colon on this line.",
        here,
        advice(
            f"Start a new line for each `name: value`, or put quotes around it: {_quoted(value)}",
            (value, _quoted(value)),
        ),
    )


def _misaligned(line: Place) -> Problem:
    return Problem(
        "This line is not indented to match the lines around it.",
        _content(line),
        "Line it up with the entries that it belongs with, and check the line above it.",
    )


def _quoted(value: str) -> str:
    return "'" + value.replace("'", "''") + "'" if '"' in value else f'"{value}"'


def needs_quotes(place: Place) -> Problem:
    line = _line(place)
    value = place.source.text[place.start : line.end].partition(" #")[0].strip()
    marked = Place(place.source, place.start, place.start + len(value))
    if test := re.fullmatch(r">(=?) *(\d{1,9})(: .*)?", value):
        row = f"{int(test[2]) + (not test[1])}+"
        hint = f"As a row, write `{row}`." if test[3] else f"Write it like `roll {value}`."
        return Problem("This test has nothing on its left.", marked, hint)
    if place.start == _content(line).start and ": " in value:
        key, _, rest = value.rpartition(": ")
        mended = f"{_quoted(key)}: {rest}"
    else:
        mended = _quoted(value)
    return Problem(
        f"YAML gives a special meaning to the `{value[:1]}` at the start of this.",
        marked,
        advice(f"Put quotes around it: {mended}", (value, mended)),
    )


def tagged(place: Place) -> Problem:
    rest = place.source.text[place.start : _line(place).end].lstrip("! ")
    return Problem(
        "A value cannot start with `!`.",
        place,
        f"For the opposite of a condition, write `not {rest}`. For text, put quotes around it.",
    )


def cut_number(place: Place) -> Problem:
    return Problem(
        "Inside `{...}` or `[...]`, a comma ends an entry, so it cuts this number in two.",
        place,
        "Write numbers without commas, and decimals with a point. "
        "If these are two entries, put a space after the comma.",
    )


def nothing_to_merge(place: Place) -> Problem:
    return Problem(
        "`<<` copies in named entries, and this is not given any.",
        place,
        "Mark them with `&base` above, and write `<<: *base` or `<<: [*first, *second]`.",
    )


def duplicate(name: str, place: Place) -> Problem:
    return Problem(
        f"`{name}` is written twice here.", place, "Rename one of the two, or join them into one."
    )
