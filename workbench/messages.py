"""A question from the page, and its answer. HTTP or a Web Worker carries both, as JSON."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, TypeVar

from attrs import define, evolve

from houserule import Cancel, Error

from .folder.workspace import Workspace
from .opened import OpenGame

T = TypeVar("T")
Reply = dict[str, Any]
# Each is a module of `routes`, imported when it is first asked.
_AREAS = ("files", "editing", "outline", "odds", "balancing", "play", "book")
_MOST_PROBLEMS = 50


class Malformed(Exception):
    """The page itself never sends such a request."""


@define(slots=False)
class Request:
    workspace: Workspace
    body: object
    cancel: Cancel

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        value = self.body.get(name) if isinstance(self.body, dict) else None
        value = default if value is None else value
        if not isinstance(value, kind):
            raise Malformed(f"The request needs `{name}`.")
        return value

    def texts(self, name: str) -> dict[str, str]:
        texts = self.get(name, dict, {})
        if not all(isinstance(text, str) for text in texts.values()):
            raise Malformed(f"Each of `{name}` must be text.")
        return texts

    def within(self, name: str) -> Request:
        return evolve(self, body=self.get(name, dict, {}))

    @cached_property
    def game(self) -> OpenGame:
        return OpenGame(self.workspace, self.get("game", str), self.texts("drafts"))


Routes = dict[str, Callable[[Request], Reply]]


def answer(route: str, request: Request) -> Reply:
    """`route` is such as `files/read`. A fault in a ruleset is an ordinary answer."""
    area, _, name = route.partition("/")
    routes: Routes = import_module(f".routes.{area}", __package__).ROUTES if area in _AREAS else {}
    if name not in routes:
        raise Malformed("The workbench has no such question.")
    try:
        return routes[name](request)
    except Error as error:
        describe = vars(request)["game"].problem if "game" in vars(request) else OpenGame.unplaced
        return {"problems": list(map(describe, error.problems[:_MOST_PROBLEMS]))}
