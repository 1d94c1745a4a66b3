"""`houserule new`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

import houserule
from houserule import Error, Limits, Ruleset
from houserule.report.words import suggestion
from houserule.workbench.folder.new_games import from_template, scalar, templates, title_of

from .. import arguments
from ..terminal import Styled, quoted, say, table

_VARIANT = """\
# A variant says only what differs from its base. Every rule that uses a changed thing follows.
title: {title}
extends: {base}
"""
_CONSTANTS = """
# To change a constant, remove the # from these lines and give it a new value.
# constants:
"""
_RULES = """
rules:
  {rule}:
    steps:
      # `original` is what the base has here: {old}
      {step}: {new}
"""
_CHANGES_TRIED = 8


@click.command()
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option(
    "--extends",
    "base",
    metavar="RULESET",
    shell_complete=arguments.completer("rulesets"),
    help="Start a variant of this ruleset.",
)
@click.option(
    "--copy",
    metavar="GAME/CHARACTER",
    shell_complete=lambda _, __, typed: [
        one for one in copies() if one.startswith(typed.casefold())
    ],
    help="Copy a game's character, or a whole bundled ruleset.",
)
@click.option(
    "--template",
    metavar="NAME",
    shell_complete=lambda _, __, typed: [one for one in templates() if one.startswith(typed)],
    help=f"Start from a small game: {', '.join(templates())}.",
)
@arguments.limit_option
def new(
    path: Path, base: str | None, copy: str | None, template: str | None, limits: Limits
) -> None:
    """Start a ruleset, a variant or a character.

    It never overwrites a file. `houserule show` lists what there is to extend or copy.

    \b
    Examples:
      houserule new mine.yaml
      houserule new harder.yaml --extends mine.yaml
      houserule new hero.yaml --copy GAME/CHARACTER
    """
    arguments.only_one(extends=base, copy=copy, template=template)
    if path.name in ("", ".."):
        arguments.misuse("Name the file to write, such as mine.yaml.")
    if path.suffix.casefold() not in (".yaml", ".yml"):
        path = path.with_name(f"{path.name}.yaml")
    file, title = quoted(str(path)), title_of(path.name)
    steps = {f"check {file}": "find mistakes, and run the examples"}
    if copy:
        files = _copied(copy, path, limits)
        game = copy.rpartition("/")[0]
        steps = {f"sheet {quoted(game)} {file}": "see the character"} if game else steps
    elif base:
        files = {path: _variant(houserule.load(base, limits=limits), path, title).encode()}
        steps[f"compare {quoted(base)} {file}"] = "see what it does to the odds"
    else:
        texts = from_template(path.name, template or "tiny")
        files = {path.parent / name: text.encode() for name, text in texts.items()}
        if template:
            steps[f"show {file}"] = "list its rules and characters"
        else:
            steps[f"roll {file} check skill=1"] = "play its rule"
            steps[f"odds {file} check --vary skill=0..4"] = "see the odds"
    if clash := next((one for one in files if one != path and one.exists()), None):
        hint = f"Nothing was written. Copy it into a folder of its own: `{path.stem}/{path.name}`."
        raise houserule.Error(f"This game has a part {clash}, and that file exists.", hint=hint)
    for folder in {one.parent for one in files} if len(files) > 1 else ():
        with suppress(OSError):  # Writing the files reports it.
            folder.mkdir(parents=True, exist_ok=True)
    houserule.replace_files(files, dict.fromkeys(files))
    say(
        Styled(f"Wrote {path}{' and its parts' * (len(files) > 1)}.", "good"),
        " Edit it in any text editor, and then:",
    )
    table(([f"houserule {step}", Styled(why, "faint")] for step, why in steps.items()), indent="  ")


def copies() -> list[str]:
    """Everything bundled that can be copied, by the name that `--copy` takes."""
    names = list(houserule.bundled())
    for game, path in houserule.bundled().items():
        files = sorted(path.parent.glob(f"characters/{game}/*.yaml"))
        cast = houserule.load(game).characters if path.parent.name == game else ()
        names += (f"{game}/{name}" for name in (*(file.stem for file in files), *cast))
    return names


def _copied(name: str, path: Path, limits: Limits) -> dict[Path, bytes]:
    """A game in several files is copied with the rest of its folder."""
    game, _, character = name.rpartition("/")
    if original := houserule.bundled().get(name.casefold()):
        folder = original.parent
        rest = sorted(folder.rglob("*.*")) if folder.name == original.stem else ()
        places = {one: path.parent / one.relative_to(folder) for one in rest} | {original: path}
        if len(set(places.values())) < len(places):
            raise Error(f"The game has a part called `{path.name}`.", hint="Choose another name.")
        return {place: one.read_bytes() for one, place in places.items()}
    if game.casefold().endswith((".yaml", ".yml")) or name.casefold() in copies():
        return {path: houserule.load(game, limits=limits).character(character).as_file()}
    characters = [one for one in copies() if "/" in one]
    meant = [f"`{one}`" for one in characters if one.partition("/")[2] == character.casefold()]
    hint = f"Did you mean {' or '.join(meant)}?" if meant else suggestion(name, characters)
    raise Error(f"There is no bundled character or ruleset called `{name}`.", hint=hint)


def _variant(base: Ruleset, path: Path, title: str) -> str:
    own = base.files[-1]
    name = own.bundled or str(Path(own.name).resolve())
    if not own.bundled:
        with suppress(ValueError):  # On another drive, there is no relative path.
            name = Path(os.path.relpath(name, path.resolve().parent)).as_posix()
    text = _VARIANT.format(title=title, base=scalar(name))
    if numbers := [(key, value) for key, value in base.constants.items() if type(value) is int]:
        text += _CONSTANTS + "".join(f"#   {key}: {value}\n" for key, value in numbers[:3])
    for _, change in zip(range(_CHANGES_TRIED), _changes(base), strict=False):
        with suppress(Error):
            houserule.loads(text + change, limits=base.limits, path=path)
            return text + change
    return text


def _changes(base: Ruleset) -> Iterator[str]:
    """House rules to start from, those that add to a roll first."""
    found = []
    for rule in base.rules.values():
        for step in rule.sections.get("steps", ()):
            type, old = rule.steps.get(step.name, ""), " ".join(step.text.split())
            is_number = type in ("int", "number")
            rank = (not is_number, not rule.rolls, not (rule.examples or not rule.inputs))
            change = _RULES.format(
                rule=rule.name,
                step=step.name,
                old=old if len(old) < 50 else f"{old[:47]}...",
                new="original + 1" if is_number else "original",
            )
            found.append((rank, change))
    return (change for _, change in sorted(found, key=lambda one: one[0]))
