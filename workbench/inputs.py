"""Turn what a form holds into a rule's inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from houserule import Ruleset

from .workspace import Workspace


def read_inputs(
    workspace: Workspace, ruleset: Ruleset, rule: str, typed: Mapping[str, str]
) -> dict[str, Any]:
    """A blank leaves an input at its default, and a sheet may be a file's name."""

    def character(name: str, sheet: str | None) -> Any:
        if name.lower().endswith((".yaml", ".yml")):
            return ruleset.character(workspace.character_file(name), sheet)
        return name

    inputs: dict[str, Any] = {}
    for name, input in (ruleset.rules[rule].inputs if rule in ruleset.rules else {}).items():
        text = typed.get(name, "").strip()
        if not text and not (input.required and input.kind == "text"):
            continue
        inputs[name] = text
        if input.kind == "sheet" and ":" not in text:
            inputs[name] = character(text, input.sheet)
        elif input.kind == "list" and input.sheet and not {":", "{"} & set(text):
            names = filter(None, map(str.strip, text.strip("[]").split(",")))
            inputs[name] = [character(one, input.sheet) for one in names]
    return inputs
