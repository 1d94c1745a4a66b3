"""The `houserule` command. A subcommand's module is imported only when it is run."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from houserule import Error
from houserule.report.words import suggestion

from .terminal import complain, say

_NAMES = (
    "roll",
    "odds",
    "compare",
    "tune",
    "weigh",
    "simulate",
    "strategy",
    "check",
    "sheet",
    "show",
    "new",
    "serve",
    "book",
    "site",
)
_INTERRUPTED = 130

# A command keeps nearly all that it makes until it ends, so a search for garbage seldom pays.
gc.set_threshold(50_000)
atexit.register(gc.freeze)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        command: click.Command = getattr(import_module(f".commands.{cmd_name}", __name__), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _NAMES and not ctx.resilient_parsing:
            hint = suggestion(args[0], _NAMES, "The commands are")
            ctx.fail(f"There is no command called {args[0]!r}. {hint}")
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        if "_HOUSERULE_COMPLETE" in os.environ:
            from click.shell_completion import add_completion_class

            from .completion import Bash

            add_completion_class(Bash)
        # On Windows, click would turn the `*` of `2d6 * 10` into the names of files.
        return super().main(*args, **{"windows_expand_args": False, **kwargs})

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Error as error:
            complain(error)
            ctx.exit(1)
        except KeyboardInterrupt:
            say("Stopped.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group("houserule", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="houserule", message="houserule %(version)s")
def main() -> None:
    """Play a tabletop game's rules, and see what a house rule does to its odds.

    \b
    Try:
      houserule roll "4d6kh3 + 2"
      houserule odds 3d6
      houserule show                    the games that come with houserule
      houserule new mine.yaml           a ruleset of your own to start from

    Each command has its own --help.
    """
