"""The workbench's forms and table, without a browser."""

import json
import threading

import pytest

import houserule
from houserule.workbench.folder.workspace import Workspace
from houserule.workbench.messages import Request, answer

ANN = "# Ann\nname: Ann\nbody: 7  # strong\nmind: 6\nowner: 12345678901234567890\n"
CAMP = """
sheets:
  Pet: {fields: {name: text = "", hp: int = 3}}
rules:
  muster:
    inputs: {pets: list of Pet, food: int = 5}
    updates:
      pets: >-
        [Pet(name="Cub")] +
        (Pet(one, hp=one.hp - 1) for one in sorted(pets, by=hp) if one.hp < 9)
      food: food - 1
    result: food
"""


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "ann.yaml").write_text(ANN)
    (tmp_path / "camp.yaml").write_text(CAMP)
    workspace = Workspace(None, tmp_path)

    def ask(route, game="bundled:quad", **body):
        request = Request(
            workspace, json.loads(json.dumps({"game": game, **body})), threading.Event()
        )
        return json.loads(json.dumps(answer(route, request)))

    return ask


def onward(ask, reply, game="bundled:quad", **body):
    return ask("play/answer", game, sheets=reply["sheets"], pause=reply["pause"], **body)


def variables(ask, rule, game="bundled:quad", **inputs):
    reply = ask("outline/variables", game, rule=rule, inputs=inputs)
    return reply.get("problems") or {one["name"]: one for one in reply["variables"]}


@pytest.mark.parametrize(
    "text",
    [
        "body: 7\nmind: 6\nweapon:\n  damage: 2",
        "body: 7, mind: 6, weapon: {damage: 2}",
        "body: 7, mind: 6,\nweapon: {damage: 2}",
        "body: 7,\n\nmind: 6,\nweapon: {damage: 2}\n",
        '{"body":"7","mind":"6","weapon":{"damage":"2"}}',
    ],
)
def test_fields_may_be_typed_in_any_way(ask, text):
    found = variables(ask, "attack", attacker=text, target="bear")
    assert (found["attacker.body"]["value"], found["attacker.weapon.damage"]["value"]) == ("7", "2")


def test_what_the_forms_offer_is_taken(ask):
    assert (
        variables(
            ask, "volley", attacker="bob", targets='["ann.yaml",{"body":"4","mind":"4"},"bear"]'
        )["targets[1].hp"]["value"]
        == "10"
    )
    assert "red[1].hp" in variables(ask, "skirmish", "bundled:quad-skirmish", red="trappers")
    assert "`2-`" in variables(ask, "check", skill="9", modifier="2-")[0]["message"]
    assert ask("outline/rules")["characters"] == {"Character": ["ann.yaml", "bear", "bob", "max"]}
    assert ask("outline/rules", "camp.yaml")["characters"] == {}


def test_values_to_try_are_around_the_real_one(ask):
    found = variables(ask, "attack", attacker="bob", target="bear")
    tried = {name: (one["values"], one.get("low"), one.get("high")) for name, one in found.items()}
    assert tried["attacker.weapon.damage"] == ("1..3", 1, 3)
    assert tried["attacker.primary.Rifle"] == ("5..12", 0, 18)
    assert "attacker.xp" not in tried
    quad, inputs = houserule.load("quad"), {"attacker": "bob", "target": "bear"}
    for name, (values, *_) in tried.items():
        refused = quad.vary("attack", inputs, {name: values}).refused.values()
        assert all(isinstance(one, houserule.Refusal) for one in refused)


@pytest.mark.parametrize("game", ["quad", "pdq", "delve", "homebrew"])
def test_each_rule_plays_as_its_form_starts(ask, game):
    for rule in ask("outline/rules", f"bundled:{game}")["rules"]:
        inputs = {one["name"]: one["suggested"] for one in rule["inputs"]}
        reply = ask("play/begin", f"bundled:{game}", rule=rule["name"], inputs=inputs)
        assert "entry" in reply or "pause" in reply, (rule["name"], reply)


def test_real_dice_are_asked_for_and_the_wound_is_written_in_place(ask):
    inputs = {"attacker": "bob", "target": "ann.yaml"}
    reply = ask("play/begin", rule="attack", inputs=inputs, realDice=True)
    assert reply["files"]["bob"] is None and reply["files"]["ann.yaml"]["text"] == ANN
    assert reply["pause"]["wanted"]["prompt"] == "Roll 2d6."
    assert "problems" in onward(ask, reply, faces=["7"])
    done = onward(ask, onward(ask, reply, faces=["3"]), faces=["4"])
    assert done["entry"]["headline"] == "Bob hits Ann for 5."
    assert done["sheets"]["ann.yaml"]["text"] == ANN + "hp: 5\n"


def test_several_of_one_monster_are_told_apart_and_habits_finish(ask):
    game, inputs = "bundled:delve", {"party": "hesk", "enemies": "cellar_rat, cellar_rat"}
    reply = ask("play/begin", game, rule="fight", inputs=inputs, realDice=True)
    assert reply["inputs"]["enemies"] == '["cellar_rat", "cellar_rat 2"]'
    reply = onward(ask, reply, game, faces=[20, 1, 1])
    options = [(one["label"], one["note"]) for one in reply["pause"]["choice"]["options"]]
    assert options == [("Cellar Rat", "hp 3"), ("Cellar Rat 2", "hp 3")]
    assert reply["pause"]["choice"]["habit"] == "Cellar Rat"
    reply = onward(ask, onward(ask, reply, game, option=["Cellar Rat 2"]), game, faces=[19, 8])
    assert "Cellar Rat 2" in reply["pause"]["story"]
    reply = onward(ask, reply, game, finish=True)
    cards = ask("play/cards", game, sheets=reply["sheets"])["cards"]
    assert cards["cellar_rat 2"]["vital"] == ["hp", "0"]
    assert all("#" not in card["fields"] for card in cards.values())


@pytest.mark.parametrize("rule", ["fight", "duel"])
def test_a_paused_fight_shows_its_wounds_and_whose_roll_it_is(ask, rule):
    names = houserule.load("quad").rules[rule].inputs
    inputs = dict(zip(names, ["bob", "ann.yaml"], strict=True))
    reply = ask("play/begin", rule=rule, inputs=inputs, realDice=True)
    if rule == "duel":  # whose blows are struck two rules down
        reply = onward(ask, reply, faces=[6, 1])
    reply = onward(ask, reply, faces=[3, 4])
    assert reply["pause"]["texts"]["ann.yaml"] == ANN + "hp: 5\n"
    assert reply["sheets"]["ann.yaml"]["text"] == ANN
    assert reply["pause"]["wanted"]["cast"] == "attacker: Ann \u00b7 target: Bob"


def test_a_choice_of_one_is_not_told(ask):
    game, inputs = "bundled:delve", {"party": "hesk", "enemies": "cellar_rat"}
    reply = ask("play/begin", game, rule="fight", inputs=inputs, realDice=True)
    story = onward(ask, reply, game, faces=[20, 1, 19, 8])["entry"]["story"]
    assert "Hesk hits Cellar Rat" in story and "chooses" not in story


def test_updates_follow_sheets_through_a_list_that_changes(ask):
    pets = "[{name: Rex, hp: 5}, {name: Old, hp: 9}, {name: Tom, hp: 2}]"
    reply = ask("play/begin", "camp.yaml", rule="muster", inputs={"pets": pets})
    assert reply["inputs"] == {"pets": '["Cub", "Tom", "Rex"]', "food": "4"}
    cards = ask("play/cards", "camp.yaml", sheets=reply["sheets"])["cards"]
    points = {id: dict(card["shown"]).get("hp") for id, card in cards.items()}
    assert points == {"Rex": "4", "Old": "9", "Tom": "1", "Cub": "3"}


def test_hints_are_for_the_side_that_chooses(ask):
    inputs = {"attacker": "bob", "foes": "bear"}
    reply = ask("play/begin", rule="combat_turn", inputs=inputs)
    worths = ask("play/worths", pause=reply["pause"])["options"]
    play = houserule.load("quad").begin("combat_turn", inputs)
    assert [one["worth"] for one in worths] == [f"{one:.4g}" for one in play.choice.worths()]
    assert [one["isBest"] for one in worths] == [True, False, False, False]


def test_an_edit_keeps_comments_and_notes_and_shows_what_follows(ask, tmp_path):
    seated = ask("play/bring", id="ann.yaml")
    sheets, version = seated["sheets"], seated["files"]["ann.yaml"]["version"]
    fields = ask("play/cards", sheets=sheets)["cards"]["ann.yaml"]["fields"] | {"body": "12"}
    reply = ask("play/edit", sheets=sheets, id="ann.yaml", fields=fields)
    assert reply["sheets"]["ann.yaml"]["text"] == ANN.replace("7  #", "12  #")
    assert "weapon" in dict(reply["card"]["shown"])  # though only a default gives it
    assert ["max_hp", "15"] in reply["card"]["derived"] and len(reply["card"]["checks"]) == 1
    assert ask("play/cards", versions={"ann.yaml": version})["newer"] == {}
    (tmp_path / "ann.yaml").write_text(ANN + "xp: 1\n")
    assert list(ask("play/cards", versions={"ann.yaml": version})["newer"]) == ["ann.yaml"]
