"""Simulation beside the same rules written by hand in NumPy, and whole fights on their own.

`python benchmarks/columns.py [NAME ...]` prints the figures. Compiling a rule is timed.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from math import sqrt
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from measuring import Report, timed

import houserule

Array = Any
TRIALS, _BATCH = 2_000_000, 50_000
_HERE = Path(__file__).parent
_generator = np.random.default_rng(1)


def _d(sides: Any, *shape: int) -> Array:
    return _generator.integers(1, sides + 1, shape or None, dtype=np.int16)


def _exploded(sides: int, count: int) -> Array:
    totals = _d(sides, count)
    going = np.flatnonzero(totals == sides)
    while going.size:
        again = _d(sides, going.size)
        totals[going] += again
        going = going[again == sides]
    return totals


def advantage(n: int) -> Array:
    die = np.maximum(_d(20, n), _d(20, n))
    is_critical = die == 20
    is_hit = is_critical | (die + _d(4, n) >= 11)
    return is_hit * (_d(6, n) + _d(6, n) + 4) + is_critical * (_d(6, n) + _d(6, n))


def roll_and_keep(n: int) -> Array:
    return np.sort(_exploded(10, 7 * n).reshape(n, 7))[:, 3:].sum(1)


def wild_die(n: int) -> Array:
    return np.maximum(_exploded(8, n), _exploded(6, n)) // 4


def opposed_pools(n: int) -> Array:
    return (_d(6, 9, n) >= 5).sum(0) - (_d(6, 7, n) >= 5).sum(0)


def dice_of_dice(n: int) -> Array:
    return (_d(6, 8, n) * (np.arange(8)[:, None] < _d(4, n) + _d(4, n))).sum(0)


def six_scores(n: int) -> Array:
    dice = _d(6, 4, n, 6)
    return np.sort(dice.sum(0, np.int16) - dice.min(0))[:, 4:].sum(1)


def hand(n: int) -> Array:
    cards, ranks = _d(52, 5, n), np.empty(n, np.int16)
    left = np.arange(n)
    while left.size:
        pairs = [(a, b) for a in range(5) for b in range(a)]
        repeats = np.any([cards[a] == cards[b] for a, b in pairs], 0)
        faces = cards % 13
        ranks[left] = 1 + sum((faces[:a] != faces[a]).all(0) for a in range(1, 5))
        left = left[repeats]
        cards = _d(52, 5, left.size)
    return ranks


def _played(turn: Callable[..., tuple[Array, ...]], n: int, *start: int) -> Array:
    """`turn` gives which trials are over, their results, and the next state."""
    state, results = [np.full(n, value, np.int16) for value in start], []
    while state[0].size:
        is_over, result, *state = turn(state[0].size, *state)
        results.append(result[is_over])
        going = np.flatnonzero(~is_over)
        state = [part[going] for part in state]
    return np.concatenate(results)


def death_saves(n: int) -> Array:
    def turn(n: int, passed: Array, failed: Array) -> tuple[Array, ...]:
        die = _d(20, n)
        passed = passed + (die >= 10) + (die == 20) * np.int16(2)
        failed = failed + (die < 10) + (die == 1)
        return (passed >= 3) | (failed >= 3), passed >= 3, passed, failed

    return _played(turn, n, 0, 0)


def siege(n: int) -> Array:
    def turn(n: int, ours: Array, theirs: Array) -> tuple[Array, ...]:
        a, b, c = _d(6, n), _d(6, n) * (ours > 1), _d(6, n) * (ours > 2)
        x, y = _d(6, n), _d(6, n) * (theirs > 1)
        top = np.maximum(np.maximum(a, b), c)
        middle = a + b + c - top - np.minimum(np.minimum(a, b), c)
        has_second = (ours > 1) & (theirs > 1)
        wins = (top > np.maximum(x, y)).astype(np.int16) + has_second * (middle > np.minimum(x, y))
        ours, theirs = ours - 1 - has_second + wins, theirs - wins
        return (ours == 0) | (theirs == 0), ours, ours, theirs

    return _played(turn, n, 12, 10)


def dwindling(n: int) -> Array:
    def turn(n: int, sides: Array, rounds: Array) -> tuple[Array, ...]:
        sides = sides - np.int16(2) * (_generator.random(n, np.float32) * sides < 2)
        return sides < 4, rounds, sides, rounds + 1

    return _played(turn, n, 12, 1)


def wounded_duel(n: int) -> Array:
    def turn(n: int, a: Array, b: Array) -> tuple[Array, ...]:
        b = b - (_d(20, n) + np.int16(3) * (a > 20) >= 11) * (_d(6, n) + _d(6, n) + 2)
        a = a - (_d(20, n) + np.int16(3) * (b > 20) >= 11) * (_d(12, n) + 3)
        return (a <= 0) | (b <= 0), b <= 0, a, b

    return _played(turn, n, 40, 40)


BY_HAND = {
    program.__name__: program
    for program in (
        *(advantage, roll_and_keep, wild_die, opposed_pools, dice_of_dice, six_scores, hand),
        *(death_saves, siege, dwindling, wounded_duel),
    )
}
# The ruleset, its rule, the inputs, and how many trials.
FIGHTS: dict[str, tuple[Any, str, dict[str, int], int]] = {
    "three against three": (_HERE / "turns.yaml", "melee", {"good": 3, "bad": 3}, 1_000_000),
    "quad's skirmish": ("quad-skirmish", "skirmish", {}, 1_000_000),
    "delve's party fight": ("delve", "fight", {}, 1_000_000),
    "delve's party fight, a short run": ("delve", "fight", {}, 250_000),
}


def by_hand(rule: str) -> Report:
    def mean() -> float:
        return sum(int(BY_HAND[rule](_BATCH).sum()) for _ in range(TRIALS // _BATCH)) / TRIALS

    answer, report = timed(mean)
    return report | {"answer": answer}


def simulated(name: str) -> Report:
    source, rule, inputs, trials = FIGHTS.get(name) or (_HERE / "columns.yaml", name, {}, TRIALS)
    rules = houserule.load(source)
    estimate, report = timed(lambda: rules.simulate(rule, inputs, trials=trials, seed=1))
    if name in FIGHTS:
        return report | {"trials": trials}
    error = estimate.stdev / sqrt(trials)
    return report | {"answer": float(estimate.mean), "error": error, "trials": trials}


def agree(ours: Report, theirs: Report) -> bool:
    return bool(abs(ours["answer"] - theirs["answer"]) < 4.5 * sqrt(2) * ours["error"])


def main(names: list[str]) -> None:
    ratios = []
    for name in names or [*BY_HAND, *FIGHTS]:
        ours = simulated(name)
        line = f"{name:34}{ours['trials'] / ours['cpu']:14,.0f} a second"
        if name in BY_HAND:
            theirs = by_hand(name)
            ratios.append(theirs["cpu"] / ours["cpu"])
            line += f"{ratios[-1]:8.2f}x NumPy" + ", WHICH DISAGREES" * (not agree(ours, theirs))
        print(line, flush=True)
    if ratios:
        print(f"geometric mean {geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main(sys.argv[1:])
