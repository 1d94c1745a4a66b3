"""Completion, types, definitions and mends in the workbench, without a browser."""

import threading

import pytest

from houserule.workbench.folder.workspace import Workspace
from houserule.workbench.messages import Request, answer

GAME = """\
extends: quad
include: more.yaml
rules:
  toss:
    inputs:
      who: Character
      how: Difficulty
    steps:
      attempt: check(who.body)
      total: 2d6 + luck + {}
    examples:
      - given: {{who: bob, how: hard}}
        mean: 8
"""
ELSEWHERE = {
    "nothing": "",
    "a formula": "  other:\n    result: 1 + nonesuch\n",
    "a bracket and a colon": "  other\n    steps:\n      a: [1, 2\n      b: 3\n",
    "a second document": "---\n  other:\n    result: 1\nstray: [\n",
    "a quote and a tab": '  other:\n\tabout: x\n    result: "open\n',
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    (folder / "mine.yaml").write_text(GAME.format(0))
    (folder / "more.yaml").write_text("constants:\n  luck: 1\n")
    workspace = Workspace("mine.yaml", folder)

    def ask(route, text):
        """The cursor is at the `|`."""
        lines = text.partition("|")[0].split("\n")
        body = {"game": "mine.yaml", "drafts": {"mine.yaml": text.replace("|", "")}}
        body |= {"file": "mine.yaml", "line": len(lines), "column": len(lines[-1]) + 1}
        return answer(route, Request(workspace, body, threading.Event()))

    return ask


def labels(ask, text):
    return {option["label"] for option in ask("editing/complete", text)["options"]}


@pytest.mark.parametrize("fault", ELSEWHERE.values(), ids=ELSEWHERE)
def test_names_are_known_whatever_is_wrong_elsewhere(ask, fault):
    assert labels(ask, GAME.format("who.weapon.|") + fault) == {"name", "kind", "damage", "skill"}
    text = GAME.format("who.|max_hp") + fault
    name = ask("editing/describe", text)["name"]
    assert (name["signature"], name["place"]["file"]) == ("max_hp: int", "bundled:quad")
    place = ask("editing/describe", GAME.format(0).replace("luck", "lu|ck") + fault)["name"][
        "place"
    ]
    assert place == {"file": "more.yaml", "line": 2, "column": 3, "length": 4}


@pytest.mark.parametrize(
    ("text", "offered", "not_offered"),
    [
        (GAME.format("|a"), "attempt who luck check max very_hard", "degree steps"),
        (GAME.format("max(1, attempt.|"), "degree success", "who"),
        (GAME.format("check(max(1, 2)).|"), "degree", "who"),
        (GAME.format("how.|"), "value", "hard"),
        (GAME.format("Range.|"), "close far", "hard"),
        (GAME.format(0) + "    |un", "until updates", "who rules"),
        (GAME.format(0) + "  |at", "attack", "steps"),
        (GAME.format(0) + "  check:\n    steps:\n      |ro", "roll degree", "attempt"),
        (GAME.format(0).replace("Difficulty", "|Di"), "Difficulty Weapon int", "check"),
        (GAME.format("0  # |a"), "", "attempt"),
        (GAME.format(0) + "    says: It is |to", "", "total"),
        (GAME.format(0) + "    says: It is {|to", "total", ""),
    ],
)
def test_completion_offers_what_fits_the_place(ask, text, offered, not_offered):
    found = labels(ask, text)
    assert set(offered.split()) <= found
    assert not set(not_offered.split()) & found


def test_a_built_in_is_described_and_a_comment_is_not(ask):
    assert ask("editing/describe", GAME.format("m|ax(1, 2)"))["name"]["kind"] == "built-in"
    assert ask("editing/describe", GAME.format("0 # lu|ck"))["name"] is None


def test_a_problem_comes_with_its_mend(ask):
    [problem] = ask("outline/rules", GAME.format("who.bdoy"))["problems"]
    [mend] = problem["mends"]
    assert (mend["line"], mend["column"], mend["end"]["column"], mend["text"]) == (
        10,
        31,
        35,
        "body",
    )


def test_a_failing_example_is_marked_at_its_line(ask):
    assert ask("editing/review", GAME.format(0))["failures"] == []
    [failure] = ask("editing/review", GAME.format(1))["failures"]
    assert (failure["file"], failure["line"]) == ("mine.yaml", 13)
