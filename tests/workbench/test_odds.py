"""The workbench's odds and balance, without a browser."""

import json
import threading

import pytest

import houserule
from houserule.workbench.asking import sharpening
from houserule.workbench.folder.workspace import Workspace
from houserule.workbench.messages import Request, answer

WALK = """rules:
  walk:
    inputs: {goal: int}
    refuse: {when goal == 7: Not seven.}
    start: {at: 0}
    steps: {move: 1d3}
    updates: {at: at + move}
    until: at >= goal
    result: at - goal
"""
DUEL = {"rule": "duel", "inputs": {"a": "bob", "b": "max"}}


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: quad\n")
    workspace = Workspace("mine.yaml", tmp_path)

    def ask(route, text=None, **body):
        game = {"game": "mine.yaml", "drafts": {"mine.yaml": text}} if text else {}
        body = {"game": "bundled:quad", **game, **body}
        return json.loads(json.dumps(answer(route, Request(workspace, body, threading.Event()))))

    return ask


@pytest.fixture
def uncountable(monkeypatch):
    monkeypatch.setattr(sharpening, "counted", lambda *_: None)


def stages(ask, text, **body):
    replies = [ask("odds/chart", text, **body)]
    while replies[-1]["next"]:
        replies.append(ask("odds/chart", text, **body, next=replies[-1]["next"]))
    return replies


def told(reply):
    return " ".join(f"{one['message']} {one['hint']}" for one in reply["problems"])


def test_an_estimate_sharpens_until_it_is_near_the_exact_odds(ask, uncountable):
    replies = stages(ask, WALK, rule="walk", inputs={"goal": "30"}, compare=False)
    assert {reply["standing"] for reply in replies} == {"estimate"}
    first, *_, last = (reply["chart"]["data"]["values"][0] for reply in replies)
    assert last["high"] - last["low"] < (first["high"] - first["low"]) / 4
    assert last["low"] < houserule.loads(WALK).odds("walk", {"goal": 30})[0] < last["high"]


def test_a_slow_count_is_estimated_first_and_exact_in_the_end(ask, monkeypatch):
    monkeypatch.setattr(sharpening, "_SECONDS_TO_COUNT_AT_FIRST", -1)
    replies = stages(ask, None, **DUEL)
    assert [reply["standing"] for reply in replies] == ["estimate", "estimate", "exact"]
    assert replies[-1]["table"][1] == ["first", "36.45%"]


def test_a_rare_condition_gets_the_trials_that_it_needs(ask, uncountable):
    text = "rules: {rare: {steps: {roll: 1d30000, coin: 1d2}}}"
    assert ask("odds/chart", text, rule="rare", given="roll == 1")["standing"] == "estimate"


@pytest.mark.parametrize("is_counted", [True, False])
def test_an_impossible_value_is_named_and_the_rest_drawn(ask, request, is_counted):
    if not is_counted:
        request.getfixturevalue("uncountable")
    odds = ask("odds/chart", WALK, rule="walk", varied={"goal": "6..8"}, compare=False)
    assert [point["place"] for point in odds["chart"]["data"]["values"]] == [6, 8]
    assert odds["notes"] == ["Not drawn: goal 7. Not seven."]
    assert "Not seven." in told(ask("odds/chart", WALK, rule="walk", varied={"goal": "7"}))


def test_a_chance_is_not_called_that_of_true(ask):
    for varied in ({}, {"skill": "5..8"}, {"skill": "5..8", "difficulty": "Difficulty"}):
        odds = ask("odds/chart", rule="check", inputs={"skill": "9"}, varied=varied)
        assert odds["title"] == "check: success"
        assert "of true" not in json.dumps(odds) and '"true"' not in json.dumps(odds["chart"])


@pytest.mark.parametrize(
    ("asked", "control"),
    [
        ({"given": "roll > 12"}, "“Only when” can never happen"),
        ({"given": "roll"}, "“Only when” needs true or false"),
        ({"given": "roll >"}, "In “Only when”"),
        ({"of": "sucess"}, "In “Odds of”"),
        ({"best": True, "goal": "success"}, "In “Goal”"),
    ],
)
def test_messages_name_the_controls(ask, asked, control):
    message = told(ask("odds/chart", rule="check", inputs={"skill": "9"}, **asked))
    assert control in message and "`given`" not in message


def test_sliders_set_fields_and_constants(ask):
    quad = houserule.load("quad").with_constants({"wound_penalty": 4})
    inputs = {"a": {**quad.character("bob"), "hp": 3}, "b": "max"}
    odds = ask("odds/chart", **DUEL, settings={"wound_penalty": "4", "a.hp": "3"})
    assert odds["table"][1][1] == houserule.percent(quad.odds("duel", inputs)["first"])


def test_best_play_and_its_strategy(ask):
    text = """rules:
      turn:
        steps:
          first: 1d6
          again: {choose: [true, false], habit: false}
        result: if again then 1d6 else first
        goal: most result
    """
    means = [
        ask("odds/chart", text, rule="turn", best=best, goal=goal)["headlines"][-1][1][0][1]
        for best, goal in ((False, ""), (True, ""), (True, "least result"))
    ]
    assert means == ["3.5", "4.25", "2.75"]
    found = ask("odds/strategy", text, rule="turn", best=True)
    assert found["tables"][0]["rows"][1:] == [["3 or less", "true"], ["4 or more", "false"]]
    assert "loses 0.75" in found["notes"][1]


def test_a_result_in_words_is_balanced_by_the_chance_of_each(ask):
    first, second = ask("balancing/measures", **DUEL)["measures"]
    assert second["label"] == "the chance that winner is second"
    assert ask("balancing/weigh", **DUEL, of=first["of"])["figure"] == "36.45%"
    text = 'rules: {omen: {result: \'if 1d4 == 1 then "a {{bad}} sign" else "none"\'}}'
    bad = ask("balancing/measures", text, rule="omen")["measures"][0]
    assert ask("balancing/weigh", text, rule="omen", of=bad["of"])["figure"] == "25.00%"


def test_a_tuned_setting_is_kept_as_a_house_rule(ask, tmp_path):
    (tmp_path / "balanced.yaml").write_text("taken")
    aim = {**DUEL, "of": "winner == first"}
    found = ask("balancing/tune", **aim, adjust={"a.armor": "0..3"}, to="50%")
    kept = ask("balancing/keep", **aim, settings=found["settings"][0])
    assert [*kept["texts"]] == ["balanced-2.yaml", "balanced-2/bob.yaml"]
    assert not (tmp_path / kept["game"]).exists()
    variant = houserule.load(kept["game"], sources=kept["texts"])
    assert houserule.percent(variant.odds("duel", DUEL["inputs"])["first"]) == found["table"][1][1]
