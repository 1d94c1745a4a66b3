"""A game of several files in the workbench."""

import pickle
import threading

import pytest

from houserule.workbench.folder.workspace import Workspace
from houserule.workbench.messages import Request, answer
from houserule.workbench.opened import OpenGame

GAME = "include: [combat.yaml]\ncharacters: [party, monsters.csv]\n"
FILES = {
    "game.yaml": GAME,
    "keen.yaml": "extends: game.yaml\n",
    "combat.yaml": "sheets:\n  Body:\n    fields: {hp: int}\n"
    "rules:\n  hit:\n    inputs: {at: Body}\n    result: at.hp - 1d1\n",
    "party/ann.yaml": "hp: 9\n",
    "monsters.csv": "Name,HP\nImp,5\nCave Troll,14\n",
    "accounts.csv": "Name,HP\nhunter2,5\n",
    ".private/hunter2.yaml": "hp: 1\n",
    "../outside.csv": "Name,HP\nhunter2,5\n",
}
PARTS = ["combat.yaml", "party/ann.yaml", "monsters.csv"]


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "game" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "game" / name).write_text(text)
    return tmp_path / "game"


def asking(workspace):
    return lambda route, **body: answer(route, Request(workspace, body, threading.Event()))


def hit(ruleset, name):
    return ruleset.roll("hit", {"at": name}).value


@pytest.mark.parametrize("ruleset", ["game.yaml", "keen.yaml", None])
def test_it_opens_with_its_parts_and_characters(folder, ruleset):
    ask = asking(workspace := Workspace(ruleset, folder))
    assert sorted(ask("files/list")["own"]) == ["game.yaml", "keen.yaml"]
    assert ask("files/game", game="keen.yaml")["own"] == ["keen.yaml", "game.yaml", *PARTS]
    assert [ask("files/read", key=key)["text"] for key in PARTS] == [FILES[key] for key in PARTS]
    (folder / "party" / "bo.yaml").write_text("hp: 2\n")
    assert hit(OpenGame(workspace, workspace.first, {}).ruleset, "bo") == 1


@pytest.mark.parametrize("game", ["game.yaml", "keen.yaml"])
def test_a_draft_of_any_file_counts(folder, game):
    drafts = {
        "game.yaml": GAME.replace("party,", "party, new,"),
        "combat.yaml": FILES["combat.yaml"].replace("- 1d1", "+ 100"),
        "party/ann.yaml": "hp: 1\n",
        "monsters.csv": "Name,HP\nImp,2\n",
        "new/cy.yaml": "hp: 3\n",
    }
    opened = OpenGame(Workspace(None, folder), game, drafts)
    for ruleset in (opened.ruleset, pickle.loads(pickle.dumps(opened.ruleset))):
        assert [hit(ruleset, name) for name in ("ann", "imp", "cy")] == [101, 102, 103]
    compared = next(iter(opened.sides().values()))
    assert hit(compared, "ann") == (8 if game == "game.yaml" else 101)


def test_a_fault_is_placed_in_its_own_file(folder):
    ask = asking(Workspace(None, folder))
    for game, key, wrong in [
        ("keen.yaml", "combat.yaml", "rules:\n  a: {result: nonesuch}\n"),
        ("bundled:delve", "bundled:delve/magic.yaml", "rules:\n  a: {result: [}\n"),
    ]:
        [problem] = ask("outline/rules", game=game, drafts={key: wrong})["problems"]
        assert (problem["file"], problem["line"]) == (key, 2)


def test_a_file_that_is_newly_named_needs_no_restart(folder):
    ask = asking(Workspace("game.yaml", folder))
    source = {"game": "game.yaml", "drafts": {"game.yaml": "include: data/omen.csv\n"}}
    assert ask("files/game", **source)["missing"] == ["data/omen.csv"]
    stamp = ask("files/list")["stamp"]
    (folder / "data").mkdir()
    (folder / "data/omen.csv").write_text("d2,Omen\n1,Owl\n2,Crow\n")
    assert ask("files/list")["stamp"] != stamp
    assert [rule["name"] for rule in ask("outline/rules", **source)["rules"]] == ["omen"]


@pytest.mark.parametrize(
    "name", [".private", ".private/hunter2.yaml", "../outside.csv", "gone.csv"]
)
def test_hidden_outside_and_unnamed_files_stay_out_of_reach(folder, name):
    ask = asking(Workspace("game.yaml", folder))
    drafts = {"game.yaml": f"include: combat.yaml\ncharacters: {name}\n"}
    reply = ask("outline/rules", game="game.yaml", drafts=drafts)
    assert list(reply) == ["problems"]
    assert "hunter2" in name or "hunter2" not in str(reply)
    for key in ("accounts.csv", ".private/hunter2.yaml", "../outside.csv"):
        assert list(ask("files/read", key=key)) == ["problems"]
