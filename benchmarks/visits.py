"""A first visit to a static site, in headless Chromium: what it fetches, and how soon it rolls."""

from __future__ import annotations

import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from time import perf_counter

from keystrokes import QUIET
from measuring import Report


def measure(game: str) -> Report:
    """The host is on this machine, and compresses nothing. Each file is counted once.

    `cpu` is that of all the browser's processes together.
    """
    from playwright.sync_api import sync_playwright

    fetched: set[Path] = set()

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, format: str, *args: object) -> None:
            fetched.add(Path(self.translate_path(self.path)))

    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-c", "from houserule.cli import main; main()", "site", game]
        subprocess.run([*command, "-o", folder], check=True, capture_output=True)
        host = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        Thread(target=host.serve_forever, daemon=True).start()
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET.split())
        page, session = browser.new_page(), browser.new_browser_cdp_session()

        def used() -> dict[int, float]:
            processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
            return {one["id"]: one["cpuTime"] for one in processes}

        before, started = used(), perf_counter()
        page.goto(f"http://127.0.0.1:{host.server_port}/")
        page.frame_locator("iframe").locator("h1").wait_for()
        book = perf_counter() - started
        page.get_by_role("button", name="Odds", exact=True).click()
        page.get_by_role("button", name="Roll once").click()
        page.wait_for_selector("#rolled .outcome")
        wall = perf_counter() - started
        cpu = sum(seconds - before.get(process, 0) for process, seconds in used().items())
        size = sum(path.stat().st_size for path in list(fetched) if path.is_file())
    return {"cpu": cpu, "wall": wall, "book": book, "bytes": size}
