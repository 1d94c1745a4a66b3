"""The texts of a new game, by their paths: from a template, a pasted table or a bundled game."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import houserule
from houserule import Error
from houserule.report.words import suggestion

Texts = dict[str, str]
_ROLL = re.compile(r"(?i)^(\d*d(?:\d+|%)|\d+(?: ?[-–] ?\d+|\+)?):? +")


def scalar(text: str) -> str:
    """As YAML, which reads it back as the same text."""
    is_plain = re.fullmatch(r"[\w.][\w ./'-]*(?<! )", text) and text != "removed"
    return text if is_plain else json.dumps(houserule.printable(text), ensure_ascii=False)


def title_of(name: str) -> str:
    words = re.sub("[-_]", " ", PurePosixPath(name).stem)
    return scalar(words[:1].upper() + words[1:])


def templates() -> dict[str, Path]:
    """A template's characters are in the folder of its name."""
    paths = (Path(__file__).parents[1] / "starters").glob("*.yaml")
    return {path.stem: path for path in sorted(paths)}


def headings(template: Path) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(title|about): (.*)", template.read_text("utf-8")))


def _with_line(text: str, key: str, value: str) -> str:
    """Replace a section that is one line long, or add it before the first."""
    line = f"{key}: {value}"
    text, count = re.subn(rf"(?m)^{key}:.*", lambda _: line, text, count=1)
    return (
        text
        if count
        else re.sub(r"(?m)^(?!title|about)(?=\w)|\Z", lambda _: f"{line}\n", text, count=1)
    )


def _with_characters(name: str, text: str, characters: Mapping[str, str]) -> Texts:
    if not characters:
        return {name: text}
    folder = f"{PurePosixPath(name).stem}-characters"
    cast = {f"{folder}/{file}": held for file, held in characters.items()}
    return {name: _with_line(text, "characters", scalar(folder)), **cast}


def from_template(name: str, template: str) -> Texts:
    """The main file comes first, here and below."""
    if not (path := templates().get(template)):
        hint = suggestion(template, templates(), "The templates are")
        raise Error(f"There is no template called `{template:.60}`.", hint=hint)
    text = _with_line(path.read_text("utf-8"), "title", title_of(name))
    files = sorted(path.with_suffix("").glob("*.yaml"))
    return _with_characters(name, text, {one.name: one.read_text("utf-8") for one in files})


def _as_file(table: str) -> tuple[str, str]:
    """Rows of cells are kept as a spreadsheet, and lists and Markdown tables as a note."""
    lines = [line.strip() for line in table.split("\n") if line.strip()]
    if "\t" in table:
        return table, ".tsv"
    if re.search(r"(?m)^ *(\|? *:?-{3}|[-*+] |\d+[.)] )", table):
        return table, ".md"
    # Text that is copied from a book has only a space after each roll.
    if len(lines) > 1 and all(map(_ROLL.match, lines[1:])):
        return "\n".join(_ROLL.sub(r"\1\t", line) for line in lines), ".tsv"
    if all("," in line or ";" in line for line in lines):
        return table, ".csv"
    return "\n".join(f"- {line}" for line in lines), ".md"


def from_table(name: str, table: str) -> Texts:
    table, suffix = _as_file(table.strip("\n").replace("\r\n", "\n"))
    part = str(PurePosixPath(name).with_suffix(suffix))
    text = f"title: {title_of(name)}\ninclude: {scalar(part)}  # each table in it is a rule\n"
    texts = {name: text, part: f"{table}\n"}
    houserule.load(name, sources=texts)
    return texts


def from_bundled(name: str, text: str, parts: Mapping[str, str], cast: Mapping[str, str]) -> Texts:
    """A game with `parts` gets a folder of its own. Any other may have a `cast` of characters."""
    if not parts:
        return _with_characters(name, text, cast)
    if name.casefold() in map(str.casefold, parts):
        raise Error(f"The game has a part called `{name}`.", hint="Choose another name.")
    stem = PurePosixPath(name).stem
    return {f"{stem}/{path}": held for path, held in {f"{stem}.yaml": text, **parts}.items()}
