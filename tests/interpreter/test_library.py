"""The library as a bot author meets it."""

import json
import re
from fractions import Fraction
from pathlib import Path
from threading import Event

import pytest

import houserule

DUEL = {"a": "bob", "b": "max"}
# More than it takes for a rule to be compiled.
MANY_ROLLS = 30


@pytest.fixture(scope="module")
def quad():
    return houserule.load("quad")


def echo(type):
    return houserule.loads(f"""
scales:
  Risk: [minor, very_grave]
sheets:
  Hero:
    fields:
      grit: 1..5
      hp: int = 3 * grit
rules:
  echo:
    inputs:
      given: {type}
    steps:
      same: given
""")


# Inputs


@pytest.mark.parametrize(
    ("type", "value", "spellings"),
    [
        ("int", -3, ["-3", " -3 ", "−3", -3.0, Fraction(-3)]),
        ("int", 10**30, [str(10**30)]),
        ("0..3", 3, ["3", "+3", "03"]),
        ("number", Fraction(11, 10), ["1.1", "11/10", 1.1]),
        ("bool", True, ["true", "Yes", "ON"]),
        ("bool", False, ["false", "no"]),
        ("text", "no: [1d6] {é}", ["no: [1d6] {e\u0301}"]),
        ("Risk", "very_grave", ["Very Grave", "very-grave"]),
        ("list of int", [1, 2], [(1, 2), range(1, 3), ["1", "2"], "1,2", "[1, 2]"]),
        ("list of int", [], ["[]"]),
        ("list of Risk", ["minor"], ["Minor"]),
        ("map of int", {"Climb": 2}, ["{Climb: 2}", "Climb: 2"]),
        ("map of Risk to bool", {"minor": False}, ["{MINOR: no}"]),
        ("Hero", {"grit": 2, "hp": 6}, [{"grit": 2}, {"GRIT": "2"}, "{grit: 2}", "grit: 2"]),
        ("list of Hero", [{"grit": 1, "hp": 3}], ["[{grit: 1}]"]),
    ],
)
def test_inputs_come_as_python_values_or_as_text(type, value, spellings):
    game = echo(type)
    for spelling in [value, *spellings] * MANY_ROLLS:
        assert repr(game.roll("echo", {"given": spelling}).value) == repr(value)


@pytest.mark.parametrize(
    ("type", "good", "bad"),
    [
        ("int", 1, [True, 1.5, "1d6", "", None, [1], float("nan"), object()]),
        ("0..3", 0, [-1, 4, "4"]),
        ("number", 1, ["1/0", "1,5", float("inf")]),
        ("bool", True, [2, "1", "maybe"]),
        ("text", "a", [1, b"a"]),
        ("Risk", "minor", [0, "grave"]),
        ("list of int", [1], [1, ["a"], {"a": 1}]),
        ("map of int", {}, [[1], {"a": "b"}, {1: 1}, {"a": 1, "A": 2}]),
        ("Hero", {"grit": 1}, [{}, 3, [1]]),
    ],
)
def test_a_wrong_input_is_named_even_after_good_ones(type, good, bad):
    game = echo(type)
    for value in bad:
        with pytest.raises(houserule.Error, match="`given`"):
            game.roll("echo", {"given": value})
        game.roll("echo", {"given": good})


@pytest.mark.parametrize(
    ("rule", "inputs", "said"),
    [
        ("chek", {}, "Did you mean `check`"),
        ("check", {}, "needs `?skill"),
        ("check", {"skil": 9}, "Did you mean `skill`"),
        ("check", [9], "mapping"),
        ("heal", {"patient": "bobb"}, "Did you mean `bob`"),
        ("heal", {"patient": {"body": 7, "mind": 6, "armour": 1}}, "Did you mean `armor`"),
        ("heal", {"patient": {"body": 7, "mind": 6, "max_hp": 1}}, "worked out by the ruleset"),
    ],
)
def test_a_slip_in_a_request_gives_the_mend(quad, rule, inputs, said):
    with pytest.raises(houserule.Error, match=said):
        quad.roll(rule, inputs)


def test_a_pool_goes_in_as_its_faces_and_comes_out_as_its_total():
    game = echo("pool")
    for faces in ([2, 6, 5], "2,5,6"):
        assert game.roll("echo", {"given": faces}).value == 13
        assert game.odds("echo", {"given": faces}, of="die for die in given") == {(6, 5, 2): 1}


def test_text_never_opens_a_file(quad, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wolf.yaml").write_text("body: 8\nmind: 3\n")
    Path("base.yaml").write_text("extends: quad\n")
    assert quad.character(Path("wolf.yaml"))["body"] == 8
    assert "check" in houserule.loads("extends: base.yaml", path="mine.yaml").rules
    for attempt in (
        lambda: quad.character("wolf.yaml"),
        lambda: quad.roll("heal", {"patient": "wolf.yaml"}),
        lambda: quad.roll("initiative", {"characters": "wolf.yaml, bob"}),
        lambda: houserule.loads("extends: base.yaml"),
        lambda: houserule.loads("extends: base.yaml", path="mine.yaml", may_read=lambda _: False),
    ):
        with pytest.raises(houserule.Error, match=r"(wolf|base)\.yaml"):
            attempt()


def test_rules_are_listed_with_their_inputs(quad):
    attack = quad.rules["attack"]
    assert [(i.name, i.type, i.kind, i.required, i.default) for i in attack.inputs.values()] == [
        ("attacker", "Character", "sheet", True, None),
        ("target", "Character", "sheet", True, None),
        ("range", "Range", "word", False, "close"),
        ("difficulty", "Difficulty", "word", False, "routine"),
        ("attacks", "1..", "int", False, "1"),
    ]
    assert attack.inputs["range"].choices == ("close", "medium", "long", "far")
    assert (attack.inputs["attacks"].low, attack.inputs["attacks"].high) == (1, None)
    assert (attack.result, attack.updates, attack.rolls) == ("damage", ("target",), True)
    assert quad.rules["volley"].inputs["targets"].sheet == "Character"
    assert not quad.rules["skill_cost"].rolls


# Characters


def test_unknown_fields_ride_through_calls_and_rounds(quad):
    notes = {"owner": 1234, "pack": {"rope": [1, 2]}}
    wolf = {"body": 8, "mind": 3, "weapon": {"damage": 2, "colour": "white"}, **notes}
    for seed in range(MANY_ROLLS):
        sheet = quad.character(wolf) if seed % 2 else wolf
        after = quad.roll("duel", {"a": sheet, "b": "max"}, seed=seed).updates["a"]
        assert {name: after[name] for name in notes} == notes
        assert after["weapon"]["colour"] == "white"
    assert "hp" not in wolf


def test_a_character_is_out_of_reach_of_later_changes(quad):
    fields = {"body": 8, "mind": 3, "primary": {"Bite": 9}, "pack": ["rope"]}
    wolf = quad.character(fields)
    fields["primary"]["Bite"] = 1
    fields["pack"].clear()
    wolf["primary"].clear()
    quad.roll("heal", {"patient": wolf}).updates["patient"]["pack"].clear()
    assert (wolf["primary"], wolf["pack"]) == ({"Bite": 9}, ["rope"])


def test_updates_can_be_stored_as_json_and_played_on(quad):
    bear = "bear"
    for left in (9, 4, 0):
        shot = quad.roll("attack", {"attacker": "bob", "target": bear}, dice=[3, 4])
        bear = json.loads(json.dumps(shot.updates["target"]))
        assert bear["hp"] == left
    with pytest.raises(houserule.Refusal, match="cannot act"):
        quad.roll("attack", {"attacker": bear, "target": "bob"})


# Explanations


@pytest.mark.parametrize("style", ["text", "markdown"])
@pytest.mark.parametrize("limit", [60, 300, 2000])
def test_a_short_explanation_keeps_the_result(quad, style, limit):
    roll = quad.roll("duel", DUEL, seed=1)
    whole, short = (roll.explain(style, limit=most, full=True) for most in (None, limit))
    assert len(short) <= limit < len(whole)
    assert short.splitlines()[-1] == whole.splitlines()[-1]


def test_an_explanation_is_also_data(quad):
    tree = quad.roll("check", {"skill": 9}, dice=[3, 4]).explanation()
    assert json.loads(json.dumps(tree)) == tree
    assert [line["name"] for line in tree["lines"]] == ["target", "roll", "success", "degree"]


def test_an_update_names_the_entry_that_it_changes():
    rules = houserule.loads(
        "rules:\n  r:\n    inputs:\n      hp: 'map of int = {ann: 3, bo: 5}'\n    steps: {x: 1}\n"
        "    updates:\n      for name in hp:\n        hp[name]: hp[name] - x\n"
    )
    assert re.findall(r"(\S+) becomes", rules.roll("r").explain()) == ['hp["ann"]', 'hp["bo"]']


# Odds


def test_statistics_of_odds():
    odds = houserule.odds("2d6")
    assert list(odds) == list(range(2, 13))
    assert (odds[7], odds[13], odds.tail) == (Fraction(1, 6), 0, 0)
    assert 13 not in odds
    assert (odds.mean, odds.variance, odds.median) == (7, Fraction(35, 6), 7)
    assert odds.stdev == pytest.approx((35 / 6) ** 0.5)
    assert (odds.at_least(10), odds.at_most(3)) == (Fraction(1, 6), Fraction(1, 12))
    assert [odds.percentile(share) for share in (0, 25, 75, 100)] == [2, 5, 9, 12]
    assert houserule.odds("1d10").percentile(30) == 3


def test_endless_odds_tell_what_they_leave_out():
    odds = houserule.odds("1d6!")
    assert 0 < odds.tail <= 1e-12
    assert sum(odds.values()) + odds.tail == 1
    assert odds.mean_is_exact and odds.mean == Fraction(21, 5)
    bounded = houserule.odds("1d6! >= 8")
    assert (bounded[True], bounded.tail) == (Fraction(5, 36), 0)


def test_odds_of_words_are_in_their_scales_order_and_have_no_mean(quad):
    odds = quad.odds("contest", {"a": 9, "b": 12})
    assert list(odds) == ["nobody", "first", "second"]
    assert odds.at_most("first") == Fraction(3 + 105, 598)
    with pytest.raises(KeyError):
        odds["frist"]
    with pytest.raises(houserule.Error, match="no mean"):
        _ = odds.mean


def test_joint_and_conditional_odds(quad):
    odds = quad.odds("check", {"skill": 3}, of=["success", "degree"], given="roll <= 4")
    assert odds.labels == ("success", "degree")
    sixth = Fraction(1, 6)
    assert odds == {(False, 0): 3 * sixth, (True, 0): 2 * sixth, (True, 1): sixth}


@pytest.mark.parametrize(
    ("chance", "places", "text"),
    [
        (0, 2, "0%"),
        (1, 2, "100%"),
        (Fraction(5, 6), 2, "83.33%"),
        (Fraction(5, 6), 0, "83%"),
        (Fraction(1, 10**400), 2, "<0.01%"),
        (1 - Fraction(1, 10**400), 2, ">99.99%"),
        (0.999, 0, ">99%"),
    ],
)
def test_percent(chance, places, text):
    assert houserule.percent(chance, places) == text


def test_varied_inputs_fields_and_constants_equal_separate_questions(quad):
    shooter = {"body": 9, "mind": 8, "hp": 3, "weapon": {"kind": "firearm", "damage": 3}}
    varied = {"range": "close, far", "target.body": [1, 9], "wound_penalty": "0..2"}
    inputs = {"attacker": shooter, "target": "bear"}
    grid = quad.vary("attack", inputs, varied, of="target.hp")
    assert grid.axes == {
        "range": ("close", "far"),
        "target.body": (1, 9),
        "wound_penalty": (0, 1, 2),
    }
    assert len({tuple(odds.items()) for odds in grid.values()}) == 12
    for (range, body, penalty), odds in grid.items():
        game = houserule.loads(f"extends: quad\nconstants: {{wound_penalty: {penalty}}}")
        alone = {"attacker": shooter, "target": {"body": body, "mind": 3}, "range": range}
        assert odds == game.odds("attack", alone, of="target.hp")
    assert quad.constants["wound_penalty"] == 2


def test_a_varied_fight_and_dice_string_equal_separate_questions(quad):
    for armor, odds in quad.vary("duel", DUEL, {"a.armor": [0, 3]}).items():
        assert odds == quad.odds("duel", DUEL | {"a": {**quad.character("bob"), "armor": armor}})
    grid = houserule.vary("(n)d6kh2 + bonus", {"bonus": 1}, {"n": range(1, 5)})
    assert grid == {n: houserule.odds(f"{n}d6kh2 + 1") for n in range(1, 5)}


@pytest.mark.parametrize(
    "work",
    [
        lambda quad, stop: quad.odds("duel", DUEL, cancel=stop),
        lambda quad, stop: quad.vary("duel", DUEL, {"a.armor": "0..3"}, cancel=stop),
        lambda quad, stop: quad.check(cancel=stop),
        lambda _, stop: houserule.load("quad-skirmish").odds("skirmish", cancel=stop),
    ],
    ids=["odds", "vary", "check", "too large"],
)
def test_work_can_be_cancelled(quad, work):
    stop = Event()
    stop.set()
    with pytest.raises(houserule.Cancelled):
        work(quad, stop)


# Stacking


@pytest.mark.parametrize(
    ("phrase", "entries", "total"),
    [
        ("all", "3, 1, -4, -2", -2),
        ("highest", "3, 1, -4", 3),
        ("lowest", "3, 1, -4", -4),
        ("highest 2", "3, 1, 2", 5),
        ("lowest two", "3, 1, 2", 3),
        ("highest 5", "3, 1", 4),
        ("all positive", "3, 1, -4", 4),
        ("highest negative", "3, -4, -2", -4),
        ("lowest negative", "3, -4, -2", -2),
        ("highest negative", "3, 1", 0),
        ("highest negative plus one per extra", "-4, -2, -2, 0, 5", -6),
        ("highest 2 positive plus 2 per extra", "5, 4, 1, 1, -1", 13),
        ("highest positive and all negative", "3, 1, -4, -2", -3),
        ("all at most 3", "3, 1", 3),
        ("all at least -2 at most three", "-4, -2", -2),
        ("highest per kind", 'B(1, "item"), B(2, "Item"), B(3, "luck"), B(1), B(1)', 7),
        (
            "highest positive per kind and highest negative per kind",
            'B(2, "item"), B(-1, "item"), B(-3, "item"), B(-1, "none"), B(-1, "untyped")',
            -3,
        ),
    ],
)
def test_stacking_phrases(phrase, entries, total):
    game = houserule.loads(f"""
stacking:
  policy: {phrase}
sheets:
  B:
    fields:
      value: int
      kind: text = ""
rules:
  stack:
    inputs:
      nothing: list of int = []
    steps:
      empty: policy(nothing)
      total: policy([{entries}])
""")
    assert game.roll("stack").steps == {"empty": 0, "total": total}
    assert game.odds("stack") == {total: 1}
