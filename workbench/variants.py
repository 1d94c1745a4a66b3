"""Start a variant, find what it is a variant of, and say what it moves."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path

from houserule import Error, Ruleset, SourceFile

from .forms import typed

_DICE = re.compile(r"(?<![a-z_])d[\d%F({]")


def short_name(file: SourceFile) -> str:
    return file.bundled or Path(file.name).name


def extending(files: Sequence[SourceFile]) -> str:
    """The text of a ruleset that is these files and nothing more."""
    names = [file.bundled or str(file.path and file.path.absolute()) for file in files]
    return f"extends: {json.dumps(names, ensure_ascii=False)}\n"


def starter(
    base: Ruleset, reference: str, title: str, rule: str, load: Callable[[str], Ruleset]
) -> str:
    """A variant that repeats one step of a rule, and so changes nothing until that is edited."""
    head = f"title: {title}\nextends: {typed(reference, nested=True)}\n"
    sections = base.rules[rule].sections if rule in base.rules else {}
    section = "steps" if "steps" in sections else "do"
    steps = [one for one in sections.get(section, ()) if one.name.isidentifier() and not one.rows]
    if not steps:
        return head
    step = next((one for one in steps if _DICE.search(one.text)), steps[-1])
    head += (
        "\n# Say only what differs: the rest comes from the base.\n"
        "# Change the step below, or add another.\n"
        "# In a step, `original` is what it replaces.\n"
        f"rules:\n  {rule}:\n    {section}:\n"
    )
    others = ", ".join(one.name for one in steps if one is not step)
    foot = textwrap.fill(f"Its other steps: {others}", 54) + "\n" if others else ""
    foot = textwrap.indent(foot, "      # ")
    # A step that builds on `original` would apply twice if it were repeated.
    if not step.reads_original:
        for body in (f" {step.text}", "\n" + textwrap.indent(step.text, " " * 8)):
            try:
                load(text := f"{head}      {step.name}:{body}\n{foot}")
            except Error:
                continue
            return text
    return f"{head}      {step.name}: original\n{foot}"
