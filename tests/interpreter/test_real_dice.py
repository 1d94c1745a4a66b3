"""A play that stops to ask for the faces of dice on a table."""

import json
import pickle

import pytest

import houserule

GAME = houserule.loads("""
rules:
  bet:
    steps:
      seen: 2d6!
      call: {choose: [true, false], habit: seen < 8}
      won: call == (1d20 > seen)
  look_up:
    steps: {row: 2d66, fate: 2dF}
""")


def examples():
    for name in ("quad", "pdq"):
        game = houserule.load(name)
        for rule in game.rules.values():
            for example in rule.examples[:1]:
                yield game, rule.name, example.given


def test_dice_given_as_they_are_wanted_make_the_same_roll():
    asked = 0
    for game, rule, inputs in examples():
        try:
            rolled = game.roll(rule, inputs, seed=3, chooser=lambda choice: choice.labels[0])
        except houserule.Refusal:
            continue
        play, faces = game.begin(rule, inputs, dice=[]), rolled.dice
        while play.roll is None:
            if wanted := play.wanted:
                assert faces[0] in wanted.faces
                assert "None" not in wanted.narrate() + wanted.explain()
                play, faces = play.rolled(faces[: wanted.count]), faces[wanted.count :]
                asked += 1
            else:
                play = play.choose(play.choice.labels[0])
        assert play.roll.narrate() == rolled.narrate()
    assert asked > 20


def test_it_asks_for_what_is_lacking_and_survives_storage():
    play, prompts = GAME.begin("bet", dice=[]), []
    for answer in ([6], ["2"], [3], "yes", [12]):
        prompts.append((play.wanted or play.choice).prompt)
        play = play.rolled(answer) if play.wanted else play.choose(answer)
        play = pickle.loads(pickle.dumps(GAME.resume(json.loads(json.dumps(play.as_data())))))
    assert prompts == ["Roll 2d6.", "Roll a d6.", "Roll a d6.", "Choose `call`.", "Roll a d20."]
    assert (play.roll.dice, play.roll.value) == ([6, 2, 3, 12], True)


def test_other_dice_and_the_story_so_far():
    play = GAME.begin("look_up", dice=[])
    assert play.wanted.prompt == "Roll 2d66."
    assert play.rolled([3]).wanted.prompt == "Roll a d6."
    wanted = play.rolled([3]).rolled([4, 51]).wanted
    assert (wanted.count, list(wanted.faces)) == (2, [-1, 0, 1])
    assert "(34, 51)" in wanted.narrate() and "[34, 51]" in wanted.explain()


def test_a_die_left_to_the_program_is_rolled_once():
    play = GAME.begin("look_up", dice=[None, None])
    assert len({tuple(play.rolled([0, 0]).roll.dice) for _ in range(5)}) == 1


def test_habits_and_random_dice_finish_a_play():
    roll = GAME.begin("bet", dice=[1]).rolled([2]).finish().roll
    assert (roll.dice[:2], len(roll.dice), roll.choices) == ([1, 2], 3, [True])


def test_given_faces_wait_past_a_choice_and_a_seed_rolls_the_rest():
    assert GAME.begin("bet", dice=[1, 2, 9]).choose(True).roll.dice == [1, 2, 9]
    play = GAME.resume(GAME.begin("bet", dice=[1], seed=4).as_data())
    assert play.choose(True).roll.dice == GAME.roll("bet", dice=[1], seed=4, choices=[True]).dice


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda play: play.rolled([7, 1]), "not on a d6"),
        (lambda play: play.rolled("3 4"), "list of faces"),
        (lambda play: play.rolled([1, 2, 3]), "Left over: 3"),
        (lambda play: play.rolled([1, 2]).choose(True).rolled([3, 4]), "Left over: 4"),
        (lambda play: play.choose(True), "waits for dice"),
        (lambda _: GAME.begin("bet", dice=[1, 2, 1.5]), "not 1.5"),
        (lambda play: play.rolled([1, 2]).rolled([3]), "waits for a choice"),
    ],
)
def test_wrong_answers(act, message):
    with pytest.raises(houserule.Error, match=message):
        act(GAME.begin("bet", dice=[]))
