"""Games that the workbench starts, copies, downloads and opens."""

import threading
from base64 import b64decode, b64encode

import pytest
from click.testing import CliRunner

import houserule
from houserule.cli import main
from houserule.workbench.folder.archives import zipped
from houserule.workbench.folder.workspace import Workspace
from houserule.workbench.messages import Request, answer


def opened(folder):
    folder.mkdir(exist_ok=True)
    workspace = Workspace(None, folder)

    def ask(route, **body):
        body = {"game": "bundled:quad", **body}
        return answer(f"files/{route}", Request(workspace, body, threading.Event()))

    return ask


def made(folder, route, **body):
    ask = opened(folder)
    reply = ask(route, **body)
    ask("save", texts=reply["texts"])
    assert ask("list")["own"] == [reply["key"]]
    return houserule.load(folder / reply["key"])


@pytest.mark.parametrize("starter", ["d20", "dice-pool", "roll-under", "three-outcomes"])
def test_a_template_has_a_fight_whose_choice_matters(tmp_path, starter):
    game = made(tmp_path, "start", name="Bob's rules, #2.yaml", starter=starter)
    assert game.title == "Bob's rules, #2"
    assert {result.status for result in game.check()} == {"passed"}
    assert not game.warnings
    sides = game.rules["fight"].examples[0].given
    assert set(sides.values()) == set(game.characters)
    assert 0.5 < game.odds("fight", sides)[True] < game.odds("fight", sides, best=True)[True] < 0.8


def test_the_command_line_writes_the_same_template(tmp_path):
    CliRunner().invoke(main, ["new", str(tmp_path / "cli" / "mine"), "--template", "d20"])
    texts = opened(tmp_path / "page")("start", name="mine.yaml", starter="d20")["texts"]
    assert {name: (tmp_path / "cli" / name).read_text("utf-8") for name in texts} == texts


@pytest.mark.parametrize(
    "table",
    [
        "d6\tSky\n1-4\tMist, thin\n5-6\tRain",
        "d6,Sky\n1-4,Mist\n5-6,Rain\n",
        "| d6 | Sky |\n|---|---|\n| 1-4 | Mist |\n| 5-6 | Rain |",
        "1. Mist\n2. Sun\n3. Rain",
        "- Mist\n- Sun\n- Rain",
        "Mist\nSun\nRain",
        "d6 Sky\n1-4 Mist, thin\n5–6 Rain",
        "1-4 Mist\n5-6 Rain",
        "1-4\tMist\n5-6\tRain",
        "1-4: Mist\n5-6: Rain",
    ],
)
def test_a_pasted_table_is_a_rule(tmp_path, table):
    game = made(tmp_path, "start", name="sky.yaml", starter="table", table=table)
    assert game.odds("sky")["Rain"] * 3 == 1


def test_a_pasted_table_with_a_gap_is_refused(tmp_path):
    reply = opened(tmp_path)("start", name="a.yaml", starter="table", table="d6,X\n1-2,A\n4-6,B")
    assert "3" in reply["problems"][0]["message"]


def test_a_copy_keeps_its_parts_its_characters_and_their_edits(tmp_path):
    quad = made(tmp_path / "one", "copy", name="mine.yaml")
    assert set(quad.characters) == {"bear", "bob", "max"}
    assert not quad.character("bob").bundled

    key = "bundled:delve/party/pim.yaml"
    drafts = {key: opened(tmp_path)("read", key=key)["text"].replace("Pim", "Pom")}
    delve = made(tmp_path / "two", "copy", game="bundled:delve", drafts=drafts, name="mine.yaml")
    assert delve.character("pim")["name"].startswith("Pom")
    assert set(delve.characters) == set(houserule.load("delve").characters)


def test_a_download_opens_elsewhere_as_the_same_game(tmp_path):
    game = made(tmp_path / "here", "start", name="mine.yaml", starter="d20")
    ask, elsewhere = opened(tmp_path / "here"), opened(tmp_path / "there")
    keys = ask("game", game="mine.yaml")["own"]
    one = ask("pack", game="mine.yaml", keys=keys[:1])
    assert b64decode(one["data"]) == (tmp_path / "here" / "mine.yaml").read_bytes()
    whole = ask("pack", game="mine.yaml", keys=keys)
    found = elsewhere("unpack", uploads={whole["name"]: whole["data"]})
    assert (found["game"], found["fresh"]) == ("mine.yaml", keys)
    elsewhere("save", texts=found["texts"])
    assert houserule.load(tmp_path / "there/mine.yaml").character("ash") == game.character("ash")

    again = ask("unpack", game="mine.yaml", uploads={"ash.yaml": b64encode(b"hp: 1").decode()})
    assert (again["differing"], again["game"]) == (["mine-characters/ash.yaml"], None)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.zip", b"not a zip"),
        ("a.zip", zipped({"../a.yaml": b""})),
        ("a.zip", zipped({"/a.yaml": b""})),
        ("a.zip", zipped({"a.csv": b"0" * 6_000_000})),
        ("a.exe", b""),
        ("a.csv", b"caf\xe9"),
    ],
    ids=["no zip", "above", "absolute", "large", "kind", "encoding"],
)
def test_a_bad_upload_is_refused(tmp_path, name, data):
    assert list(opened(tmp_path)("unpack", uploads={name: b64encode(data).decode()})) == [
        "problems"
    ]
