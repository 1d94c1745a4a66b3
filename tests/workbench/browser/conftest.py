"""Headless Chromium, and a workbench for it to visit."""

import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from waitress import wasyncore

from houserule.workbench.folder.workspace import Workspace
from houserule.workbench.server import address_of, listen

CHROMIUM = shutil.which("chromium")
QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update"
PATIENCE = 30
GAME = """\
title: Coins
rules:
  toss:
    inputs:
      bonus: int = 0
    steps:
      roll: 1d6 + bonus
      win: roll > 3
"""


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed.")
    assert CHROMIUM, "Chromium must be installed where CI is set."
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET.split())


@pytest.fixture
def page(browser):
    """Any script error, blocked resource or request to another host fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    local = ("http://127.0.0.1:", "data:", "blob:", "file:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    found = list(faults)
    context.close()
    assert found == []


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.yaml").write_text(GAME)
    return tmp_path / "mine.yaml"


@pytest.fixture
def visit(page, mine):
    servers = []

    def visit(ruleset="mine.yaml"):
        servers.append(server := listen(Workspace(ruleset, mine.parent), 0, "sesame"))
        threading.Thread(target=server.run, daemon=True).start()
        page.goto(address_of(server, "sesame"))

    yield visit
    page.close()
    for server in servers:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda server=server: wasyncore.close_all(server._map))
