"""The workbench's answers and guards, without a browser."""

import codecs
import socket

import pytest
from click.testing import CliRunner

import houserule
from houserule.cli import main
from houserule.workbench.folder.workspace import Workspace
from houserule.workbench.opened import OpenGame
from houserule.workbench.server import create_app

GAME = "title: Café\nrules:\n  toss:\n    steps:\n      roll: 1d6\n"
SECRET = "title: hunter2\nrules:\n  hunter2:\n    steps:\n      x: 1\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games" / "mine.yaml").write_text(GAME, "utf-8")
    (tmp_path / "secret.yaml").write_text(SECRET)
    return tmp_path / "games"


def client_of(folder, ruleset="mine.yaml"):
    return create_app(Workspace(ruleset, folder), "sesame").test_client()


def opened(folder, ruleset="mine.yaml"):
    client = client_of(folder, ruleset)
    return lambda route, **body: client.post(f"/api/{route}?token=sesame", json=body).json


def complaint(reply):
    return " ".join(problem["message"] for problem in reply["problems"])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:8266", "Origin": "http://127.0.0.1:8266"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost.example", "Origin": "http://localhost.example"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_only_its_own_page_is_answered(folder, headers, status):
    client = client_of(folder)
    saving = client.post(
        "/api/files/save?token=sesame", json={"texts": {"new.yaml": GAME}}, headers=headers
    )
    page = client.get("/?token=sesame", headers=headers)
    assert (page.status_code, saving.status_code) == (400 if status == 400 else 200, status)
    assert (folder / "new.yaml").exists() == (status == 200)


@pytest.mark.parametrize("query", ["", "?token=", "?token=sesam", "?token=sesame2", "?token=é"])
def test_nothing_is_read_or_written_without_the_secret(folder, query):
    client = client_of(folder)
    assert "Set-Cookie" not in client.get("/?token=sesame").headers
    routes = ["/api/files/list", "/api/files/save"]
    body = {"texts": {"new.yaml": GAME}}
    replies = [client.get(f"/{query}"), *(client.post(one + query, json=body) for one in routes)]
    assert {reply.status_code for reply in replies} == {403}
    assert all("whole address" in one.text and "mine" not in one.text for one in replies)
    assert not (folder / "new.yaml").exists()


def test_a_plain_form_cannot_post(folder):
    body = '{"texts": {"new.yaml": "x"}}'
    reply = client_of(folder).post(
        "/api/files/save?token=sesame", data=body, content_type="text/plain"
    )
    assert reply.status_code == 415


@pytest.mark.parametrize("body", [[], {}, {"game": 1}, {"game": "mine.yaml", "drafts": {"a": []}}])
def test_a_malformed_request_is_refused(folder, body):
    assert client_of(folder).post("/api/files/game?token=sesame", json=body).status_code == 400


@pytest.mark.parametrize(
    "key",
    [
        *("../secret.yaml", "..\\secret.yaml", "{secret}", "bundled:../secret", "sub/other.yaml"),
        *(
            "notes.txt",
            "sub/../../new.yaml",
            ".git/a.yaml",
            ".hidden.yaml",
            "NUL.yaml",
            "a:b.yaml",
            "a\0.yaml",
            "",
        ),
    ],
)
def test_other_files_are_neither_read_nor_written(folder, key):
    (folder / "sub").mkdir()
    (folder / "sub/other.yaml").write_text(SECRET)
    key = key.format(secret=folder.parent / "secret.yaml")
    before, ask = {*folder.parent.rglob("*")}, opened(folder)
    assert [*ask("files/read", key=key)] == [*ask("files/save", texts={key: "x"})] == ["problems"]
    assert {*folder.parent.rglob("*")} == before
    assert (folder / "sub/other.yaml").read_text() == SECRET


@pytest.mark.parametrize("base", ["../secret.yaml", "{secret}", "link.yaml", "hop.yaml"])
def test_extends_cannot_leave_the_folder(folder, base):
    secret = folder.parent / "secret.yaml"
    (folder / "hop.yaml").write_text("extends: ../secret.yaml\n")
    if base == "link.yaml":
        try:
            (folder / base).symlink_to(secret)
        except OSError:
            pytest.skip("This account cannot make links.")
    text = f"extends: '{base.format(secret=secret)}'\n"
    reply = opened(folder)("outline/rules", game="mine.yaml", drafts={"mine.yaml": text})
    assert "may be read" in complaint(reply)
    assert "hunter2" not in str(reply)


def test_the_bases_that_it_was_opened_on_are_its_own(folder):
    (folder / "mine.yaml").write_text(text := "extends: ../secret.yaml\n")
    ask = opened(folder)
    assert ask("files/list")["own"] == ["mine.yaml", "../secret.yaml"]
    assert ask("outline/rules", game="mine.yaml", drafts={"mine.yaml": text})["title"] == "hunter2"


def test_with_no_ruleset_it_offers_those_in_the_folder(folder):
    (folder / "ann.yaml").write_text("body: 7\n")
    assert opened(folder, None)("files/list")["own"] == ["mine.yaml"]
    assert Workspace(None, folder).first == "mine.yaml"


def test_games_come_and_go_with_their_files_whatever_their_faults(folder):
    ask = opened(folder, None)
    stamp = ask("files/list")["stamp"]
    assert ask("files/list", stamp=stamp) == {"stamp": stamp}
    (folder / "mine.yaml").rename(folder / "ours.yaml")
    (folder / "typo.yaml").write_text("Rules:\n  a: {result: 1}\n")
    assert ask("files/list", stamp=stamp)["own"] == ["ours.yaml", "typo.yaml"]
    (folder / "ours.yaml").write_text("rlues")
    assert ask("files/list")["own"] == ["ours.yaml", "typo.yaml"]


def test_characters_come_from_the_folder_only_and_with_their_drafts(folder):
    for path in (folder / "ann.yaml", folder.parent / "far.yaml"):
        path.write_text("body: 7\nmind: 6\n")
    workspace = Workspace(None, folder)
    game = OpenGame(workspace, "bundled:quad", {})
    assert (list(game.character_files()), game.character("ann.yaml")["body"]) == (["ann.yaml"], 7)
    with pytest.raises(houserule.Error, match="no character file"):
        game.character("../far.yaml")
    edited = OpenGame(workspace, "bundled:quad", {"ann.yaml": "body: 9\nmind: 6\n"})
    assert edited.character("ann.yaml")["body"] == 9


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    ],
)
def test_saving_keeps_the_encoding_and_line_ends(folder, saved_as):
    (folder / "mine.yaml").write_bytes(saved_as(GAME))
    ask, edited = opened(folder), GAME.replace("1d6", "1d8")
    document = ask("files/read", key="mine.yaml")
    assert document["text"] == GAME
    ask("files/save", texts={"mine.yaml": edited}, versions={"mine.yaml": document["version"]})
    assert (folder / "mine.yaml").read_bytes() == saved_as(edited)


def test_saving_never_replaces_a_newer_file(folder):
    ask = opened(folder)
    version = ask("files/read", key="mine.yaml")["version"]
    (folder / "mine.yaml").write_text("newer")
    assert "has changed" in complaint(
        ask("files/save", texts={"mine.yaml": "x"}, versions={"mine.yaml": version})
    )
    assert "already" in complaint(ask("files/save", texts={"mine.yaml": "x"}))
    assert (folder / "mine.yaml").read_text() == "newer"


def test_several_files_are_saved_together_or_not_at_all(folder):
    reply = opened(folder)("files/save", texts={"new.yaml": GAME, "mine.yaml": "x"})
    assert "already" in complaint(reply)
    assert not (folder / "new.yaml").exists()


def test_a_deleted_file_can_be_saved_again(folder):
    (folder.parent / "it's mine.yaml").write_text(GAME, "utf-8")
    ask = opened(folder.parent, "it's mine.yaml")
    (folder.parent / "it's mine.yaml").unlink()
    ask("files/save", texts={"it's mine.yaml": GAME})
    assert (folder.parent / "it's mine.yaml").read_text("utf-8") == GAME


def test_saving_never_replaces_a_bundled_file(folder):
    ask = opened(folder)
    key, text, version = ask("files/read", key="bundled:quad").values()
    # The text is unchanged, so that even a broken guard would do no harm.
    assert "part of houserule" in complaint(
        ask("files/save", texts={key: text}, versions={key: version})
    )


@pytest.mark.parametrize(
    ("game", "rule"),
    [("quad", "check"), ("quad", "fight"), ("quad-strict", "attack"), ("pdq-heroic", "effort")],
)
def test_a_new_house_rule_changes_nothing_yet(folder, game, rule):
    ask = opened(folder)
    text = ask("files/variant", game=f"bundled:{game}", name="new.yaml", rule=rule)["text"]
    variant = houserule.loads(text)
    assert variant.changes[-1].path[:3] == ("rules", rule, "do" if rule == "fight" else "steps")
    assert (": original" in text) == (
        game == "pdq-heroic"
    )  # Repeating that step would apply it twice.
    inputs = variant.rules[rule].examples[0].given
    assert variant.odds(rule, inputs) == houserule.load(game).odds(rule, inputs)
    assert not (folder / "new.yaml").exists()


def test_serve_names_a_missing_file_and_a_busy_port(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert "mine.yaml" in CliRunner().invoke(main, ["serve", "mien.yaml"]).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--no-browser", "--port", port])
    assert result.exit_code == 1
    assert f"Cannot use port {port}" in result.stderr
