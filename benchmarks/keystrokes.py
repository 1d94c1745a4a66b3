"""The time from a key press in the workbench to the new chart, in headless Chromium."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import Report

# A game, a rule of it, and a line of that rule to whose end a number is added.
EDITS = {
    "quad check": "target: skill - difficulty.value",
    "quad attack": "target: skill - difficulty.value",
    "pdq task": "success: automatic or total >=",
    "homebrew skill_roll": "success: net >= needed",
}
_KEYS = "123456789"
QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update"
_STOPWATCH = """() => {
    window.lap = new Promise((done) => {
        let pressed;
        addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
        new MutationObserver((_, observer) => {
            if (!pressed) return;
            observer.disconnect();
            requestAnimationFrame(() => done(performance.now() - pressed));
        }).observe(document.querySelector("#odds .chart"), { childList: true });
    });
}"""


@contextmanager
def _served(game: str, folder: Path) -> Iterator[str]:
    command = [sys.executable, "-c", "from houserule.cli import main; main()", "serve", game]
    command += ["--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield re.findall(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def measure(name: str) -> Report:
    """Each key changes the bundled game's own text, so all of it is checked again."""
    from playwright.sync_api import sync_playwright

    game, rule = name.split()
    with (
        TemporaryDirectory() as folder,
        _served(game, Path(folder)) as address,
        sync_playwright() as playwright,
    ):
        chromium = shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET.split()).new_page()
        page.goto(address)
        page.select_option("#rule", rule)
        page.wait_for_selector("#odds[aria-busy=false] .chart svg")
        page.focus(".cm-content")
        page.keyboard.press("ControlOrMeta+f")
        page.keyboard.type(EDITS[name])
        for key in ("Enter", "Escape", "End"):
            page.keyboard.press(key)
        page.keyboard.insert_text(" + 0")
        laps = []
        for key in _KEYS:
            page.wait_for_timeout(1200)  # a reader's pause, in which the slower work starts
            page.keyboard.press("Shift+ArrowLeft")
            page.evaluate(_STOPWATCH)
            page.keyboard.press(key)
            laps.append(page.evaluate("window.lap") / 1000)
    return {"cpu": median(laps), "wall": median(laps), "slowest": max(laps)}
