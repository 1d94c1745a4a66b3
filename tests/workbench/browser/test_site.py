"""A built site on a plain file server, in headless Chromium. The first run fetches Pyodide."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest
from gestures import append, press
from playwright.sync_api import expect

from houserule.workbench.site.building import game_folder

BASE = """\
title: Coins
sheets:
  Player: {fields: {luck: int = 0}}
characters: players
rules:
  toss:
    steps:
      win: 1d6 > 3
  bet:
    inputs: {who: Player = ann}
    steps:
      call: {choose: [1, 2], prompt: How many coins?}
      won: call + who.luck
  gift:
    inputs: {who: Player}
    steps:
      coins: 1d6 + who.luck
"""
GAME = """\
extends: ../base.yaml
rules:
  toss:
    steps:
      win: 1d6 > 3
"""
NO_ENGINE = "Worker = class { postMessage() {} }"


class Host(ThreadingHTTPServer):
    """Holds back the engine until it `may_start`, and hangs up while it `is_down`."""

    def __init__(self, folder):
        asked, may_start = self.asked, self.may_start = [], threading.Event()
        is_down = self.is_down = threading.Event()

        class Handler(SimpleHTTPRequestHandler):
            def send_head(self):
                if is_down.is_set():
                    return None
                asked.append(self.path)
                if "/engine/" in self.path:
                    may_start.wait()
                return super().send_head()

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.address = f"http://127.0.0.1:{self.server_port}/games/coins/"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.may_start.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def game(tmp_path):
    (tmp_path / "private/players").mkdir(parents=True)
    (tmp_path / "private/secretive").mkdir()
    (tmp_path / "private/base.yaml").write_text(BASE)
    (tmp_path / "private/players/ann.yaml").write_text("luck: 40\n")
    (game := tmp_path / "private/secretive/game.yaml").write_text(GAME)
    return game


@pytest.fixture
def host(tmp_path):
    yield (host := Host(tmp_path / "www"))
    host.close()


@pytest.fixture
def profile(browser, host):
    """Opens a fresh profile. A script error, or a request to another host, fails the test."""
    contexts, faults = [], []

    def note(request):
        if not request.url.startswith((host.address, "blob:", "data:", "file:")):
            faults.append(request.url)

    def profile():
        contexts.append(context := browser.new_context(viewport={"width": 1280, "height": 800}))
        context.on("request", note)
        context.on("weberror", lambda fault: faults.append(fault.error))
        return context.new_page()

    yield profile
    for context in contexts:
        context.close()
    assert faults == []


def contents(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        yield path.read_bytes()
        if path.name.endswith(("houserule.zip", "libraries.zip")):
            with ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())


def test_a_site_is_read_edited_played_shared_and_kept(game, cli, host, profile, tmp_path):
    built = cli(f"site {game} -o www/games/coins")
    assert "can read ../base.yaml, ../players/ann.yaml, game.yaml." in built.stdout
    assert "The chart of `gift` is left out" in built.stderr
    for data in contents(tmp_path / "www"):
        assert b"secretive" not in data and bytes(tmp_path) not in data

    # Before the engine has started
    page = profile()
    page.goto(host.address)
    odds, book = page.locator("#odds"), page.frame_locator("iframe")
    expect(book.locator("h1")).to_contain_text("Coins")
    expect(book.locator("img").first).to_have_attribute("src", re.compile("^data:image/svg"))
    expect(page).to_have_title(re.compile("^Coins"))
    expect(page.locator("#game")).not_to_contain_text("quad")
    press(page, "Odds")
    expect(odds.locator("svg")).to_contain_text("50.00%")
    expect(page.locator("#engine")).to_contain_text("Starting")
    host.may_start.set()

    append(page, " + 1")
    expect(odds).to_contain_text("33.33%")
    expect(odds).to_contain_text("Exact")
    press(page, "Save")
    expect(page.locator("#game option:checked")).to_have_text("game.yaml")
    append(page, " + 1  # <b>bold</b>")
    expect(odds).to_contain_text("16.67%")
    press(page, "Share")
    link = page.locator("#link").input_value()
    press(page, "Cancel")
    press(page, "Revert")

    press(page, "Play")
    press(page, "Bet")
    press(page, "Begin")
    page.get_by_role("group", name="Options").get_by_role("button", name="2").click()
    expect(page.locator(".view")).to_contain_text("42")
    assert not any("numpy" in path or "flint" in path for path in host.asked)

    guest = profile()
    guest.goto(link)
    expect(guest.locator("#odds")).to_contain_text("16.67%")
    expect(guest.locator(".cm-content")).to_contain_text("<b>bold</b>")
    press(guest, "Save")
    expect(guest.locator("#saved")).to_have_text("Saved")
    # Each start of the engine costs seconds, and the rest of this visit needs none.
    guest.context.add_init_script(NO_ENGINE)
    guest.goto(host.address + link[link.index("#") : -9])
    expect(guest.get_by_role("alert").first).to_contain_text("cut off")
    press(guest, "Odds")
    expect(guest.locator("#odds")).to_contain_text("50.00%")
    expect(guest.locator("#odds")).not_to_contain_text("16.67%")
    guest.close()

    # No network, and then no room
    page.wait_for_selector("[data-kept=true]", state="attached")
    host.is_down.set()
    page.reload()
    press(page, "Odds")
    expect(odds).to_contain_text("33.33%")
    page.evaluate("() => { IDBObjectStore.prototype.put = () => { throw new Error('Full.') } }")
    append(page, " + 1")
    press(page, "Save")
    expect(page.locator("#source")).to_contain_text("storage is full or blocked")
    expect(odds).to_contain_text("16.67%")

    # A new build
    published = tmp_path / "www/games/coins/site.json"
    game.write_text(GAME.replace("> 3", "> 1"))
    published.write_text(json.dumps(json.loads(published.read_text()) | game_folder(str(game))))
    host.is_down.clear()
    page.context.add_init_script(NO_ENGINE)
    page.reload()
    expect(page.locator("header")).to_contain_text("kept as game-yours.yaml")

    page.goto(published.with_name("index.html").as_uri())
    expect(page.locator("body")).to_contain_text("needs a web host", use_inner_text=True)
