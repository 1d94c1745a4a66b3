"""Odds by feeding every sequence of dice to the walker.

It runs nothing in `ir/` or `exact/`, which are what it checks. `Ruleset.roll` would not do: that
compiles a rule through `ir/` once it is played often.
"""

from collections import Counter
from fractions import Fraction
from itertools import islice
from random import Random
from statistics import mean

import pytest

import houserule
from houserule.runtime.run import Run

FAULT = "fault"


class TooMany(Exception):
    pass


class Odometer:
    """An `rng` that counts through every sequence. The roller multiplies what `random()` gives by
    the die's sides, which is how it learns them. Every sequence begins with `start`."""

    def __init__(self, most_dice, start=()):
        self.most_dice, self.start = most_dice, start
        self.wheels = []
        self.first_face = lambda sides: 0
        self.at = -len(start)

    def random(self):
        return self

    def __mul__(self, sides):
        if self.at < 0:
            self.at += 1
            return self.start[self.at - 1]
        if self.at == len(self.wheels):
            if self.at == self.most_dice:
                raise TooMany
            self.wheels.append([self.first_face(int(sides)), int(sides)])
        self.at += 1
        return self.wheels[self.at - 1][0]

    def chance(self):
        ways = 1
        for _, sides in self.wheels:
            ways *= sides
        return Fraction(1, ways)

    def advance(self):
        self.at = -len(self.start)
        while self.wheels and self.wheels[-1][0] + 1 == self.wheels[-1][1]:
            self.wheels.pop()
        if self.wheels:
            self.wheels[-1][0] += 1
        return bool(self.wheels)


class Sampler(Odometer):
    """Takes sequences at random. On average, one over a sequence's chance is how many there are."""

    def __init__(self, most_dice):
        super().__init__(most_dice)
        self.first_face = Random(0).randrange

    def advance(self):
        self.wheels, self.at = [], 0
        return True


def frozen(value):
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def falls(rules, rule, read, odometer):
    """Each sequence, with its chance and `read(roll)`, or None if it is too long to follow."""
    player, binder = rules._game.player(rule)
    args = binder.bind(None)
    while True:
        try:
            outcome = frozen(read(player.walk(args, Run(rules.limits, odometer.random))))
        except houserule.Error:
            outcome = FAULT
        except TooMany:
            outcome = None
        yield [face for face, _ in odometer.wheels], odometer.chance(), outcome
        if not odometer.advance():
            return


def about_how_many(rules, rule, most_dice):
    sampled = islice(falls(rules, rule, bool, Sampler(most_dice)), 10)
    return mean(1 / chance for _, chance, _ in sampled)


def brute_force(
    rules, rule, read=lambda roll: roll.value, most_sequences=5_000, most_dice=40, start=()
):
    """The chance of each value of `read(roll)`, and of sequences too long to follow."""
    chances = Counter()
    for done, (_, chance, outcome) in enumerate(
        falls(rules, rule, read, Odometer(most_dice, start))
    ):
        if done == most_sequences:
            raise TooMany
        chances[outcome] += chance
    unfinished = chances.pop(None, Fraction(0))
    return dict(chances), unfinished


def hold_to_brute_force(text):
    rules = houserule.loads(text)
    try:
        wanted, _ = brute_force(rules, "main", most_sequences=800)
    except TooMany:
        return
    if FAULT in wanted:
        with pytest.raises(houserule.Error, match=r"chance of|always") as raised:
            rules.odds("main")
        assert not isinstance(raised.value, houserule.LimitError)
    else:
        found = {frozen(key): chance for key, chance in rules.odds("main").items()}
        assert sorted(map(repr, found.items())) == sorted(map(repr, wanted.items())), text
