"""Odds by feeding every sequence of dice to the walker.

It runs nothing in `ir/` or `exact/`, which are what it checks. `Ruleset.roll` would not do: that
compiles a rule through `ir/` once it is played often.
"""

from collections import Counter
from fractions import Fraction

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
            self.wheels.append([0, int(sides)])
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


def frozen(value):
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def falls(rules, rule, read, most_sequences=5_000, most_dice=40, start=()):
    """Each sequence, with its chance and `read(roll)`, or None if it is too long to follow."""
    player, binder = rules._game.player(rule)
    args = binder.bind(None)
    odometer = Odometer(most_dice, start)
    for _ in range(most_sequences):
        try:
            outcome = frozen(read(player.walk(args, Run(rules.limits, odometer.random))))
        except houserule.Error:
            outcome = FAULT
        except TooMany:
            outcome = None
        yield [face for face, _ in odometer.wheels], odometer.chance(), outcome
        if not odometer.advance():
            return
    raise TooMany


def brute_force(rules, rule, read=lambda roll: roll.value, *bounds, **more):
    """The chance of each value of `read(roll)`, and of sequences too long to follow."""
    chances = Counter()
    for _, chance, outcome in falls(rules, rule, read, *bounds, **more):
        chances[outcome] += chance
    unfinished = chances.pop(None, Fraction(0))
    return dict(chances), unfinished
