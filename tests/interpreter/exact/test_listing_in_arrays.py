"""Listing rolls in arrays, on pools that are too small to need it, held to the brute force."""

import random
from itertools import count

import pytest
from brute_force import hold_to_brute_force
from generated_rules import card_rule, cups_rule, deck_rule, pool_rule, sequence_rule, sizes_rule

from houserule.exact import kernels
from houserule.exact.lots import crossing
from houserule.exact.sweep import kernel, racing


def list_everything(monkeypatch, lanes):
    """Gives a counter of the parts that are gone through."""
    parts, add = count(), crossing.Crossing._add
    monkeypatch.setattr(crossing.Crossing, "_add", lambda *args: (next(parts), add(*args)))
    monkeypatch.setattr(crossing, "_FIRST_LANES", lanes)
    monkeypatch.setattr(kernel, "FEW_ROLLS", 0)
    monkeypatch.setattr(kernel, "_SECONDS_A_ROLL", 1)
    monkeypatch.setattr(kernels, "_FEW_ROWS", 10)
    monkeypatch.setattr(kernels, "_LEAST_CROSSING", 0)
    monkeypatch.setattr(kernels, "_SECONDS_A_ROW", 1)
    monkeypatch.setattr(racing.Race, "_sweep_until", lambda *_: None)
    return parts


@pytest.mark.parametrize(
    ("rule", "rules"),
    [
        (pool_rule, 40),
        (card_rule, 8),
        (deck_rule, 8),
        (cups_rule, 6),
        (sizes_rule, 8),
        (sequence_rule, 8),
    ],
)
def test_random_readings(monkeypatch, rule, rules):
    parts = list_everything(monkeypatch, lanes=7)
    for seed in range(rules):
        hold_to_brute_force(rule(random.Random(1000 + seed).choice))
    assert next(parts) > rules // 2
