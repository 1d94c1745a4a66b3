"""Places in a text, the problems found there, and the one exception that carries them."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterable
from typing import Any

from attrs import field, frozen

_QUOTED_WIDTH = 110
MOST_PROBLEMS = 50  # after these, checking stops
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)

# Pieces of a line may be escaped alone, so what could join up with a neighbour is escaped too.
_MARKUP = re.compile(r"[\\*_~`|\[\]]|<(?![ =\d])|(?<=:)/|(?<=www)\.|^[-+>#](?=[ #>]*[^\W\d])")
_KINDS = ("Error", "LimitError", "Refusal", "Cancelled", "DiceError")
_FENCE = "```\n{}\n```"


def printable(text: str) -> str:
    """Replace the characters that would steer a terminal instead of showing in it."""
    return text if text.isprintable() else _CONTROLS.sub("\ufffd", text)


def chat_safe(text: object) -> str:
    """Text on one line that a chat's Markdown shows as it is, and that mentions nobody."""
    marked = _MARKUP.sub(lambda found: f"\\{found[0]}", printable(str(text)))
    return marked.replace("@", "@\u200b").replace("\n", " ")


@frozen(eq=False)
class Source:
    """A text, the name by which messages call it, and the bytes of its file if it has one."""

    name: str
    text: str = field(repr=False)
    data: bytes | None = field(default=None, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        text = self.text.encode("utf-8", "surrogatepass")
        data = self.data is not None if self.data in (None, text) else self.data
        return _unpacked, (self.name, zlib.compress(text, 1), data)


def _unpacked(name: str, packed: bytes, data: bytes | bool) -> Source:
    """`data` is true where the file's bytes are just those of the text."""
    text = zlib.decompress(packed)
    kept = data if isinstance(data, bytes) else text if data else None
    return Source(name, text.decode("utf-8", "surrogatepass"), kept)


@frozen
class Place:
    """A span of a source, by character offsets. Lines and columns count from 1."""

    source: Source
    start: int
    end: int

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"

    def alone(self) -> Place:
        """The same place, in a source whose other lines are blank."""
        text, lines = self.source.text, self.line - 1
        first, last = self.start - self.column + 1, text.find("\n", self.end)
        kept = " " * (first - lines) + "\n" * lines + text[first : last if last >= 0 else None]
        return Place(Source(self.file, kept), self.start, self.end)

    def quote(self) -> str:
        """The source line, with carets under this span."""
        column = self.column - 1
        line = self.source.text[self.start - column :].partition("\n")[0].replace("\t", " ")
        if len(line) > _QUOTED_WIDTH:
            cut = max(0, column - _QUOTED_WIDTH // 2)
            line, column = line[cut : cut + _QUOTED_WIDTH], column - cut
        marked = line[column : column + self.end - self.start]
        carets = " " * _width(line[:column]) + "^" * max(1, _width(marked))
        number = str(self.line)
        return f"  {number} | {line}\n  {' ' * len(number)} | {carets}"


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


@frozen
class Mend:
    """An edit that a hint proposes: `text` goes where `place` is."""

    place: Place
    text: str


class Advice(str):
    """A hint with `swaps`: each is what is written at or around the fault, and what to write."""

    swaps: tuple[tuple[str, str], ...]


def advice(words: str, *swaps: tuple[str, str]) -> Advice:
    hint = Advice(words)
    hint.swaps = tuple((str(old), str(new)) for old, new in swaps)
    return hint


def followed(hint: str, line: str) -> str:
    """The hint with another line, and the same mends."""
    words = f"{hint}\n{line}"
    return advice(words, *hint.swaps) if isinstance(hint, Advice) else words


def _found_at(place: Place, written: str) -> Place | None:
    """Where this stands as whole words, if it touches the place just once."""
    text = place.source.text
    first, last = max(0, place.start - len(written)), place.end + len(written) + 1
    whole = re.compile(rf"(?<!\w){re.escape(written)}(?!\w)").finditer(text, first, last)
    spans = [one.span() for one in whole if one.start() <= place.end and one.end() >= place.start]
    return Place(place.source, *spans[0]) if written and len(spans) == 1 else None


@frozen
class Problem:
    """One fault: what is wrong, where, and how to mend it."""

    message: str
    place: Place | None = None
    hint: str = ""

    @property
    def mends(self) -> tuple[Mend, ...]:
        """The edits that the hint proposes, of which one may be made."""
        if not (self.place and isinstance(self.hint, Advice)):
            return ()
        found = ((_found_at(self.place, old), new) for old, new in self.hint.swaps)
        return tuple(Mend(place, new) for place, new in found if place)

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.message}" if self.place else self.message]
        if self.place:
            lines.append(self.place.quote())
        lines += [f"  {line}" for line in self.hint.splitlines()]
        return printable("\n".join(lines))

    def as_data(self) -> dict[str, Any]:
        place = {part: getattr(self.place, part, None) for part in ("file", "line", "column")}
        return place | {"message": self.message, "hint": self.hint}

    def __reduce__(self) -> tuple[Any, ...]:
        hint = self.hint if isinstance(self.hint, Advice) else str(self.hint)
        return Problem, (self.message, self.place and self.place.alone(), hint)


class Error(Exception):
    """Any fault in a ruleset, an input or a roll. `problems` holds each one as data."""

    def __init__(self, message: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(message)
        self.problems: tuple[Problem, ...] = (Problem(message, place, hint),)

    @staticmethod
    def of(problems: Iterable[Problem]) -> Error:
        error = Error("")
        error.problems = tuple(problems)
        return error

    def __str__(self) -> str:
        shown = [str(problem) for problem in self.problems[:MOST_PROBLEMS]]
        return "\n\n".join(shown + ["... and more."] * (len(self.problems) > MOST_PROBLEMS))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(repr(p.message) for p in self.problems[:3])})"

    def as_data(self) -> dict[str, Any]:
        """Its text, its class and its problems, fit for `json.dumps`."""
        kind = next(one for one in type(self).__mro__ if one.__name__ in _KINDS).__name__
        data = {"error": str(self), "kind": kind, "problems": [p.as_data() for p in self.problems]}
        return data | ({"limit": self.limit} if isinstance(self, LimitError) else {})

    def for_chat(self, limit: int = 2000) -> str:
        """Its text in a code block that it cannot close, which mentions nobody, and fits."""
        text = str(self).replace("`", "'").replace("@", "@\u200b")
        room = max(1, limit - len(_FENCE.format("")))
        return _FENCE.format(text if len(text) <= room else f"{text[: room - 1]}…")


class LimitError(Error):
    """A budget in `Limits` is spent. `limit` is the name of its field."""

    limit: str = ""


class Refusal(Error):
    """A rule's own `refuse` section turned the request down."""


class Cancelled(Error):
    """The host asked for long work to stop."""


def check_argument(name: str, value: object, method: str, wanted: str) -> None:
    """Unless it is None, a caller's argument must have this method."""
    if value is not None and not hasattr(value, method):
        raise Error(f"`{name}` takes {wanted}, not {value!r:.40}.")


class Broken(Exception):
    """Abandons a check whose fault is already on record, so that one slip gives one error."""


class Enough(Exception):
    """Abandons all checks, once there are more problems than anyone would read."""
