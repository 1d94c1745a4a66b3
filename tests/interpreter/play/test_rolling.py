"""Dice are fair, a seed repeats them, and each way of playing gives the same roll."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import houserule

DUEL = {"a": "bob", "b": "max"}
# More than it takes for a rule to be compiled.
MANY_ROLLS = 30


@pytest.fixture(scope="module")
def quad():
    return houserule.load("quad")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ({"dice": [3]}, "Too few dice"),
        ({"dice": []}, "Too few dice"),
        ({"dice": [3, 4, 5]}, "Too many dice"),
        ({"dice": [3, 7]}, "Die 2 was given as 7, which is not on a d6"),
        ({"dice": [0, 1]}, "Die 1 was given as 0"),
        ({"dice": [True, 1]}, "Die 1"),
        ({"dice": "34"}, "list of faces"),
        ({"rng": random.Random(), "seed": 1}, "only one of"),
        ({"seed": 1.5}, "whole number or text"),
    ],
)
def test_dice_that_cannot_be_played_are_refused(quad, source, said):
    with pytest.raises(houserule.Error, match=said):
        quad.roll("check", {"skill": 9}, **source)
    with pytest.raises(houserule.Error, match=said):
        houserule.roll("2d6", **source)


def record(roll):
    return roll.value, roll.dice, roll.steps, roll.updates, roll.explain()


def test_a_seed_a_generator_and_the_recorded_dice_play_the_same_roll(quad):
    for seed in range(MANY_ROLLS):
        roll = quad.roll("duel", DUEL, seed=seed)
        assert record(quad.roll("duel", DUEL, dice=roll.dice)) == record(roll)
        assert record(quad.roll("duel", DUEL, rng=random.Random(seed))) == record(roll)


def test_the_random_module_is_neither_read_nor_disturbed(quad):
    before, seen = random.getstate(), set()
    for _ in range(2):
        random.setstate(before)
        seen.add(tuple(houserule.roll("50d6").dice))
        seen.add(tuple(quad.roll("experience", {"players": 50}).dice))
        seen.add(tuple(houserule.simulate("1d1000", trials=50)))
        quad.roll("duel", DUEL, seed=1).explain()
        assert random.getstate() == before
    assert len(seen) == 6


def test_eight_threads_on_one_ruleset_each_get_their_seeds_result(quad):
    shared, start = houserule.load("quad"), Barrier(8)

    def play(game, thread):
        rolls = (game.roll("duel", DUEL, seed=f"{thread}/{n}") for n in range(MANY_ROLLS))
        return [*map(record, rolls), dict(game.odds("check", {"skill": 3 + thread}))]

    def race(thread):
        start.wait()
        return play(shared, thread)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(race, range(8))) == [play(quad, thread) for thread in range(8)]


def assert_fair(counts, chances):
    """Pearson's test, at a level that fair dice pass 9,999 times in 10,000."""
    assert set(counts) == set(chances)
    total, freedom = sum(counts.values()), len(chances) - 1
    statistic = sum((counts[key] - total * p) ** 2 / (total * p) for key, p in chances.items())
    spread = 2 / (9 * freedom)
    assert statistic < freedom * (1 - spread + 3.72 * spread**0.5) ** 3  # Wilson and Hilferty


def uniform(faces):
    return dict.fromkeys(faces, 1 / len(faces))


FAIR = {
    "1d20": uniform(range(1, 21)),
    "1d7": uniform(range(1, 8)),
    "1d100": uniform(range(1, 101)),
    "1d{1,1,2}": {1: 2 / 3, 2: 1 / 3},
    "1d6 * 6 + 1d6": uniform(range(7, 43)),
    "2d6": {total: (6 - abs(total - 7)) / 36 for total in range(2, 13)},
    "2d20kh1": {face: (2 * face - 1) / 400 for face in range(1, 21)},
}


def test_the_test_of_fairness_catches_a_loaded_die():
    with pytest.raises(AssertionError):
        assert_fair({1: 3200, 2: 3200, 3: 3200, 4: 3200, 5: 3200, 6: 3600}, uniform(range(1, 7)))


@pytest.mark.parametrize("text", FAIR)
def test_dice_are_fair_after_many_rolls_and_in_simulation(text):
    rng = random.Random(1)
    assert_fair(Counter(houserule.roll(text, rng=rng).value for _ in range(20_000)), FAIR[text])
    assert_fair(houserule.simulate(text, trials=100_000, seed=1).counts, FAIR[text])


def test_dice_are_fair_on_a_first_roll_and_over_consecutive_seeds():
    plain = Counter(houserule.roll(f"1d20 + {n}", seed=n).value - n for n in range(10_000))
    assert_fair(plain, FAIR["1d20"])
    fresh = houserule.loads("rules: {throw: {steps: {faces: 20000d20}}}")
    assert_fair(Counter(fresh.roll("throw", seed=1).dice), FAIR["1d20"])


def test_a_comment_on_a_first_roll_ends_with_its_line():
    text = "7 # a week\n + 2"
    assert houserule.roll(text).value == houserule.roll(text, dice=[]).value


@pytest.mark.parametrize("outer", ["a", "[a[1] + 0, a[2] + 0]"])
@pytest.mark.parametrize(
    "inner", ["y for x in X if x > 1 for y in a if y > 1", "a + 1d2 for x in X if x > 1"]
)
def test_dice_that_are_made_only_for_some_items(outer, inner):
    text = f"rules:\n  main:\n    steps:\n      a: 3d3\n      r: {inner.replace('X', outer)}\n"
    often = houserule.loads(text)
    for seed in range(25):
        assert (
            often.roll("main", seed=seed).value
            == houserule.loads(text).roll("main", seed=seed).value
        )
