"""Choices in play: scripted, asked for, and stored between answers."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest
from places import TESTS

import houserule
from houserule import HABIT

PATH = TESTS / "cases/choices.yaml"
GAME = houserule.load(PATH)
TWINS = {"pack": [{"hp": 5}, {"hp": 5}]}
RULES = [("press", {}), ("every_kind", {}), ("hunt", TWINS), ("spread", TWINS), ("twice", {})]


def variant(text):
    return houserule.loads(f"extends: choices.yaml\nrules: {text}", path=PATH.with_name("x.yaml"))


def last(choice):
    return choice.options[-1]


def test_the_examples_pass():
    assert [str(problem) for one in GAME.check() for problem in one.problems] == []


def test_outside_a_rule_choose_is_a_key():
    assert GAME.constants == {"menu": {"choose": 1, "habit": 2}}


def test_steps_may_have_the_names_of_a_choice():
    game = houserule.loads("rules: {go: {steps: {choose: 1, habit: 2, goal: choose + habit}}}")
    assert game.roll("go").value == 3


@pytest.mark.parametrize(("rule", "inputs"), RULES)
@pytest.mark.parametrize("chooser", [None, last])
def test_dice_and_choices_play_a_roll_again(rule, inputs, chooser):
    for seed in range(15):  # enough for the rule to be compiled
        roll = GAME.roll(rule, inputs, seed=seed, chooser=chooser)
        again = GAME.roll(rule, inputs, dice=roll.dice, choices=roll.choices)
        assert (again.steps, again.updates) == (roll.steps, roll.updates)
        assert again.explain().splitlines()[-1] == roll.explain().splitlines()[-1]


@pytest.mark.parametrize(("rule", "inputs"), RULES)
@pytest.mark.parametrize("seed", [None, 3, "ferry"])
def test_a_play_that_is_stored_at_each_choice_ends_as_a_roll_does(rule, inputs, seed):
    play = GAME.begin(rule, inputs, seed=seed)
    while play.choice:
        resumed = GAME.resume(json.loads(json.dumps(play.as_data(), sort_keys=True)))
        assert resumed.roll is None and resumed.choice.explain() == play.choice.explain()
        play = resumed.choose(last(resumed.choice))
    dice = {"dice": play.roll.dice} if seed is None else {"seed": seed}
    assert play.roll.explain() == GAME.roll(rule, inputs, chooser=last, **dice).explain()
    assert GAME.resume(play.as_data()).roll.steps == play.roll.steps


def test_a_play_resumes_in_another_process():
    play = GAME.begin("hunt", {"pack": [{"name": "Ash", "owner": {7: "x"}}, {"name": "Birch"}]})
    play = play.choose("ash")
    code = (
        "import houserule, json, sys\n"
        "print(houserule.load(sys.argv[1]).resume(json.loads(sys.argv[2])).choice.options)"
    )
    line = [sys.executable, "-c", code, str(PATH), json.dumps(play.as_data())]
    assert subprocess.check_output(line, text=True).strip() == str(play.choice.options)
    assert play.choice.options[0]["owner"] == {7: "x"}


def test_without_a_seed_later_dice_are_fresh():
    data = GAME.begin("whim").as_data()
    assert data["dice"] == []
    assert len({GAME.resume(data).choose(1).roll.dice[0] for _ in range(60)}) > 1


def test_data_that_is_damaged_or_foreign_is_refused():
    data = GAME.begin("press", seed=0).choose(True).as_data()
    slips = [data | {key: [1]} for key in data]
    for slip in slips + [{key: data[key] for key in data if key != lost} for lost in data]:
        with pytest.raises(houserule.Error, match="damaged"):
            GAME.resume(slip)
    other = variant("{press: {steps: {roll: 1d8}}}")
    for game in other, GAME.with_constants({"menu": {"choose": 3}}):
        with pytest.raises(houserule.Error, match="another ruleset"):
            game.resume(data)


def test_a_choice_tells_what_is_asked_and_of_whom():
    play = GAME.begin("press", seed=0)
    choice = play.choice
    assert (choice.name, choice.by, choice.options) == ("again", "first", [True, False])
    assert choice.prompt == "You have 6. Roll again?" and "roll = 1d6 = [6]" in choice.explain()
    with pytest.raises(houserule.Error, match="not on offer"):
        play.choose("perhaps")
    assert play.choose(HABIT).choice.prompt == play.choose("yes").choice.prompt != choice.prompt
    with pytest.raises(houserule.Error, match="over"):
        play.choose(False).choose(False)


def test_a_prompt_is_worked_out_only_when_somebody_is_asked():
    choice = "{choose: [1, 2], prompt: '{1 // 0}', habit: 1}"
    game = houserule.loads(f"rules:\n  go:\n    steps:\n      n: {choice}")
    assert game.roll("go").value == game.roll("go", choices=[1]).value == game.odds("go").mean == 1
    for ask in lambda: game.begin("go"), lambda: game.roll("go", chooser=last):
        with pytest.raises(houserule.Error, match="divides by zero"):
            ask()


def test_twins_have_labels_that_replay_through_json():
    assert GAME.begin("hunt", TWINS, seed=1).choice.labels == ["wolf 1", "wolf 2"]
    roll = GAME.roll("hunt", TWINS, dice=[1, 2], chooser=last)
    stored = json.loads(json.dumps(roll.choices))
    assert stored[0] == "wolf 2"
    assert GAME.roll("hunt", TWINS, dice=roll.dice, choices=stored).value == [5, 2]


def test_a_waiting_choice_narrates_the_play_so_far():
    play = houserule.load("delve").begin("fight", seed=1)
    told = play.choose("tunnel hound 2").choice.narrate()
    assert "Pim misses Tunnel Hound 2 with Hunting Bow. Rolled d20 1." in told
    assert "No Spell" not in told  # which was its only option


def test_equal_sheets_are_still_two_targets():
    assert GAME.roll("hunt", TWINS, dice=[1, 2], chooser=last).value == [5, 2]
    with pytest.raises(houserule.Error, match=r"could be `wolf 1` or `wolf 2`"):
        GAME.roll("hunt", {"pack": [{"hp": 5}, {"hp": 3}]}, choices=["wolf"])


def test_a_chosen_target_is_saved(tmp_path):
    paths = [tmp_path / "ash.yaml", tmp_path / "birch.yaml"]
    for path in paths:
        path.write_text(f"name: {path.stem}\nhp: 5\n")
    inputs = {"pack": [GAME.character(path) for path in paths]}
    houserule.save(GAME, GAME.roll("hunt", inputs, dice=[1, 2], choices=["birch", "ash"]), inputs)
    assert [GAME.character(path)["hp"] for path in paths] == [3, 4]


def test_the_explanation_marks_what_was_chosen():
    assert "guess = 1d4 = [2] = 2  (chosen by habit)" in GAME.roll("whim", dice=[2, 1]).explain()
    assert "guess = 3  (chosen)" in GAME.roll("whim", dice=[1], choices=[3]).explain()
    assert "again = false (chosen)" in GAME.roll("press", dice=[4], choices=[False]).explain()
    assert "kept = [6, 3]  (chosen" in GAME.roll("every_kind", dice=[2, 6, 3]).explain().replace(
        "highest(pool, 2) = highest([6, 3, 2], 2) = ", ""
    )


def test_picks_are_replayed_past_the_end_of_a_cut_explanation():
    game = houserule.load(PATH, limits=houserule.Limits(explanation=100))
    roll = game.roll("press", dice=[2] * 8, choices=[True] * 7 + [False])
    assert roll.explain().endswith("16")


@pytest.mark.parametrize(
    ("change", "mean"),
    [
        ("{press: {steps: {again: {habit: false}}}}", Fraction(10, 3)),
        ("{press: {steps: {again: {habit: original and gained < 3}}}}", Fraction(23, 6)),
        ("{press: {steps: {again: false}}}", Fraction(10, 3)),
        (
            "{press: {steps: {again: false, roll: {choose: 1..6, habit: original}}}}",
            Fraction(10, 3),
        ),
    ],
)
def test_a_variant_changes_habits_and_makes_choices(change, mean):
    assert variant(change).odds("press").mean == mean


def test_a_variant_removes_a_habit_or_rewords_a_prompt():
    game = variant("{press: {steps: {again: {habit: removed, prompt: 'More than {gained}?'}}}}")
    choice = game.begin("press", seed=0).choice
    assert (choice.prompt, choice.has_habit) == ("More than 6?", False)


def test_simulation_follows_habits():
    low, high = GAME.simulate("press", trials=5000, seed=1).mean_interval
    assert low < GAME.odds("press").mean < high


DUEL = houserule.loads("""
scales:
  Side: [first, second]
rules:
  match:
    steps:
      seen: 1d6
      mine: {choose: 1..3, by: first, habit: 1d2}
      theirs: {choose: 1..3, by: second, habit: 3}
      score: if mine == theirs then 0 else mine + seen
    goal: most score
    against: second
    examples:
      - {best: true, mean: 0}
      - {best_for: first, mean: 11/2}
      - {best_for: first, best: least score, mean: 0, within: 1e-9}
      - {best: true, dice: [4], expect: {theirs: 1}}
  echo:
    steps:
      seen: 1d6
      guess: {choose: 1..6}
    goal: most guess == seen
""")


def test_examples_ask_for_best_play():
    assert [str(problem) for one in DUEL.check() for problem in one.problems] == []


def test_a_choice_with_no_habit_is_played_for_the_goal():
    assert [DUEL.roll("echo", dice=[face]).value for face in range(1, 7)] == [1, 2, 3, 4, 5, 6]


SEATS = """
rules:
  match:
    start: {{mover: {first}, total: 0}}
    steps:
      mine: {{choose: 1..2, by: {by}, habit: 1}}
    updates: {{mover: {second}, total: total + mine}}
    until: total >= 3
    result: total
    goal: most result
"""


@pytest.mark.parametrize("ask", ["odds", "roll", "strategy", "simulate"])
@pytest.mark.parametrize(
    ("first", "second", "by", "right", "wrong", "hint"),
    [
        (1, 1, 4, 4, 1, "The seats are `4`."),
        (1, "5 - mover", "mover", 4, 2, "The seats are `1` and `4`."),
        ("'\"Ann\"'", "'\"Bill\"'", "mover", "BILL", "bil", "Did you mean `bill`?"),
        ("'\"Ann\"'", "'\"Bill\"'", "mover", "Ann", "", "The seats are `ann` and `bill`."),
    ],
)
def test_best_play_is_only_for_a_seat_that_chooses(ask, first, second, by, right, wrong, hint):
    rules = houserule.loads(SEATS.format(first=first, second=second, by=by))
    with pytest.raises(houserule.Error, match=f"There is no seat `{wrong}`") as caught:
        getattr(rules, ask)("match", best_for=wrong)
    assert hint in str(caught.value)
    assert rules.odds("match", best_for=right).mean >= 3


@pytest.mark.parametrize("by", ["roll", "if roll > 900 then 101 else 1"])
def test_a_seat_past_the_cut_of_an_endless_roll_is_not_refused(by):
    steps = f"{{roll: 1d2!, mine: {{choose: 1..2, by: {by}, habit: 1}}}}"
    rules = houserule.loads(f"rules: {{far: {{steps: {steps}, result: mine, goal: most result}}}}")
    assert rules.roll("far", dice=[1], best_for=101).choices == [1]


def test_best_play_answers_a_habit_or_a_player():
    assert DUEL.roll("match", dice=[4, 2], best_for="second").choices == [HABIT, 2]
    assert DUEL.roll("match", dice=[4], best_for="second", chooser=last).choices == [3, 3]
    follow = DUEL.roll("match", dice=[4, 2], best_for="second", chooser=lambda _: HABIT)
    assert follow["theirs"] == 2


def test_a_choice_tells_what_each_option_is_worth():
    play = DUEL.begin("match", seed=0).choose(HABIT)
    seen, mine = play.choose(1).roll.dice
    worths = [0 if theirs == mine else mine + seen for theirs in (1, 2, 3)]
    assert play.choice.worths() == pytest.approx(worths)


def test_best_play_that_is_out_of_reach_offers_the_mends():
    game = houserule.load(PATH, limits=houserule.Limits(states=2))
    with pytest.raises(houserule.LimitError, match="Give the choices with the roll"):
        game.roll("press", seed=0, best=True)


def test_each_question_takes_best_play():
    bolder = variant("{press: {steps: {again: {habit: gained < 20}}}}")
    best = GAME.odds("press", best=True)
    assert best.mean == bolder.odds("press").mean and best.play == "best play for most gained"
    assert GAME.vary("press", {}, {"menu": ["{choose: 1}"]}, best=True)["{choose: 1}"] == best
    assert houserule.compare_rule(GAME, bolder, "press").distance > 0
    assert houserule.compare_rule(GAME, bolder, "press", best=True).distance == 0
    assert "press" in houserule.compare(GAME, bolder, best=True).same


def test_a_round_tells_what_was_chosen_inside_a_call():
    game = variant("{again: {steps: {tried: whim()}, until: tried}}")
    assert "guess = 3 (chosen), tried = true" in game.roll("again", dice=[3], choices=[3]).explain()


def test_a_field_that_the_ruleset_does_not_know_must_fit_too():
    inputs = {"pack": [{"owner": 1}, {"owner": 2}]}
    assert GAME.roll("hunt", inputs, dice=[1, 1], choices=[{"owner": 2}] * 2).value == [5, 3]
    for answer in {"hp": 5, "nmae": "Ash"}, [10**5000], None, {}:
        with pytest.raises(houserule.Error, match="not on offer"):
            GAME.roll("hunt", inputs, choices=[answer])


@pytest.mark.parametrize("trials", [300, 60_000])
def test_simulation_follows_best_play(trials):
    estimate = GAME.simulate("press", trials=trials, seed=1, best=True)
    best = GAME.odds("press", best=True)
    low, high = estimate.mean_interval
    assert low < best.mean < high and estimate.play == best.play
    assert not estimate.keys() & range(1, 20)
    assert DUEL.simulate("echo", trials=trials, of="guess == seen") == {True: 1}


def test_a_report_says_which_way_a_seat_plays():
    assert "by first for most score" in DUEL.odds("match", best_for="first").play
    assert "by second against most score" in DUEL.odds("match", best_for="second").play


ONLY_OPTIONS = houserule.loads("""
rules:
  trip:
    steps:
      first: {choose: [3, 3]}
      seen: 1d6
      second: {choose: 1..seen}
      third: {choose: "[second]"}
      total: first + third + 1d4
""")


@pytest.mark.parametrize(("seen", "answers"), [(1, []), (4, [2])])
def test_a_play_takes_an_only_option_by_itself_and_a_script_lists_it(seen, answers):
    def stored(play):
        return ONLY_OPTIONS.resume(json.loads(json.dumps(play.as_data())))

    play = stored(ONLY_OPTIONS.begin("trip", dice=[]))
    assert "first" in play.wanted.explain()
    play = stored(play.rolled([seen]))
    for answer in answers:
        assert play.choice.name == "second"
        play = stored(play.choose(answer))
    roll = stored(play.rolled([1])).roll
    assert roll.choices == [3, *(answers or [1]) * 2]
    assert ONLY_OPTIONS.roll("trip", dice=roll.dice, choices=roll.choices).value == roll.value
