"""The odds engine, compiled play and the explanation, all held to a brute force of the roller."""

from fractions import Fraction

import pytest
from brute_force import FAULT, TooMany, about_how_many, brute_force, frozen
from generated_rules import Writer
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

import houserule
from houserule.play.player import _WALKS_BEFORE_COMPILING


def hold_to_brute_force(text, asked, most_sequences=1_500, most_dice=40):
    """False if the ruleset has too many ways to fall for a brute force."""
    rules = houserule.loads(text)

    def read(roll):
        return [roll[name] for name in asked]

    if about_how_many(rules, "main", most_dice) > most_sequences:
        return False
    try:
        wanted, unfinished = brute_force(rules, "main", read, most_sequences, most_dice)
    except TooMany:
        return False
    if FAULT in wanted:
        with pytest.raises(houserule.Error):
            rules.odds("main", of=asked)
        return True
    try:
        odds = rules.odds("main", of=asked)
    except houserule.Error:
        assert unfinished
        return False
    found = {frozen(key if len(asked) > 1 else [key]): chance for key, chance in odds.items()}
    assert sum(found.values()) + odds.tail == 1
    assert odds.tail <= (Fraction(1, 10**12) if "!" in text or unfinished else 0)
    for outcome in {*found, *wanted}:
        assert -odds.tail <= found.get(outcome, 0) - wanted.get(outcome, 0) <= unfinished, outcome
    # A rule is compiled once it is played often, while given dice are always walked.
    for seed in range(_WALKS_BEFORE_COMPILING + 15):
        roll = rules.roll("main", seed=seed)
        again = rules.roll("main", dice=roll.dice)
        assert repr((roll.steps, roll.updates)) == repr((again.steps, again.updates))
    assert roll.explain().endswith(f"= {roll.value}")
    estimate = rules.simulate("main", of=asked, trials=20, seed=1)
    assert set(estimate) <= set(odds)
    return True


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_odds_equal_a_brute_force_of_the_roller(data):
    text, asked = Writer(lambda options: data.draw(st.sampled_from(options))).ruleset()
    if not hold_to_brute_force(text, asked):
        reject()


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_endless_odds_lie_within_what_the_brute_force_leaves_open(data):
    writer = Writer(lambda options: data.draw(st.sampled_from(options)), endless=True)
    text, asked = writer.ruleset()
    if not hold_to_brute_force(text, asked, most_dice=8):
        reject()
