"""`houserule serve`."""

from __future__ import annotations

import gc
import logging
import secrets
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import click

import houserule

from ..outputs import web_extra
from ..terminal import say

# The browser keeps unsaved edits by address, so the same port is used whenever it is free.
_USUAL_PORT = 8266


@contextmanager
def _browser_at(address: str) -> Iterator[None]:
    """Every account can read a browser's arguments, so it is given a private file that leads on."""
    with TemporaryDirectory(prefix="houserule-", ignore_cleanup_errors=True) as folder:
        page = Path(folder, "workbench.html")
        page.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">'
            f'<a href="{address}">Open the workbench</a>',
            "utf-8",
        )
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield


@click.command()
@click.argument("ruleset", required=False)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"The port to use. By default {_USUAL_PORT}, or any free one if that is taken.",
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def serve(ruleset: str | None, port: int | None, no_browser: bool) -> None:
    """Edit a rule in your browser and watch its odds move.

    RULESET is a bundled name or a file. Without one, the page offers the bundled games and the
    rulesets in this folder. It answers only on this computer, and only at the secret address that
    it prints.
    """
    with web_extra("`houserule serve`"):
        from houserule.workbench.bundle import require_page
        from houserule.workbench.folder.workspace import Workspace
        from houserule.workbench.server import address_of, listen

    require_page()
    workspace, secret = Workspace(ruleset, Path()), secrets.token_hex(24)
    try:
        server = listen(workspace, _USUAL_PORT if port is None else port, secret)
    except OSError as error:
        if port is not None:
            reason = str(error.strerror).partition(" (")[0]
            hint = "Choose another with --port, or leave --port out."
            raise houserule.Error(f"Cannot use port {port}: {reason}.", hint=hint) from None
        server = listen(workspace, 0, secret)
    address = address_of(server, secret)
    say(f"The workbench is at {address}\nPress Ctrl+C to stop it.")
    logging.getLogger("waitress").setLevel(logging.ERROR)
    # For a quick chart: no collection walks the imported libraries again, and a new request
    # does not queue long behind the work that it cancels.
    gc.freeze()
    sys.setswitchinterval(0.001)
    with suppress(KeyboardInterrupt), nullcontext() if no_browser else _browser_at(address):
        server.run()
