"""A simulation stops at a precision, or after so many seconds."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from click.testing import CliRunner

import houserule
from houserule.cli.commands.simulate import simulate as command
from houserule.simulate import stopping


@pytest.fixture
def clock(monkeypatch):
    """Each look at it takes a second."""
    monkeypatch.setattr(stopping, "monotonic", count().__next__)


@pytest.mark.parametrize(
    ("text", "given"), [("1d2", None), ("1d50 == 1", None), ("3d6", "result > 12")]
)
def test_it_runs_until_the_interval_is_narrow_and_not_much_longer(text, given):
    estimate = houserule.simulate(text, given=given, precision=0.005, seed=1)
    chances = [*estimate.values(), *map(estimate.at_least, estimate)]
    widest = max(high - low for low, high in map(estimate.interval_around, chances))
    assert 0.0033 < widest <= 0.005
    with ThreadPoolExecutor(3) as pool:
        shared = houserule.simulate(text, given=given, precision=0.005, seed=1, executor=pool)
    assert shared.counts == estimate.counts


def test_the_first_of_trials_and_precision_stops_it():
    assert houserule.simulate("1d6", trials=500, precision=0.001).trials == 500
    assert houserule.simulate("1d6", trials=10**7, precision=0.1).trials < 5000


def test_a_precision_out_of_reach_is_refused_at_once():
    reports = []
    with pytest.raises(houserule.LimitError, match="`trials`"):
        houserule.simulate("1d6", precision=1e-6, progress=lambda done, _: reports.append(done))
    assert max(reports, default=0) < 5000


def test_seconds_give_the_trials_so_far(clock):
    estimate = houserule.simulate("1d6", seconds=3, seed=1)
    assert estimate.is_timed and 1000 < estimate.trials < 10_000
    assert not houserule.simulate("1d6", seconds=30, trials=2000).is_timed


@pytest.mark.parametrize(
    ("asked", "is_capped"),
    [
        ({"seconds": 60}, True),
        ({"seconds": 60, "precision": 0.001}, True),
        ({"seconds": 60, "precision": 0.1}, False),
        ({"seconds": 60, "trials": 3000}, False),
        ({}, False),
    ],
)
def test_it_tells_when_the_limit_of_trials_cut_it_short(asked, is_capped):
    estimate = houserule.simulate("1d6", limits=houserule.Limits(trials=3000), **asked)
    assert estimate.is_capped == is_capped


def test_a_precision_alone_keeps_to_the_limit_of_seconds(clock):
    with pytest.raises(houserule.LimitError, match=r"(?s)`seconds`.*still .*% wide"):
        houserule.simulate("1d6", precision=0.001, limits=houserule.Limits(seconds=3))


@pytest.mark.parametrize("value", [0, -1, "1%", True, float("nan"), float("inf")])
@pytest.mark.parametrize("name", ["precision", "seconds"])
def test_each_must_be_a_sensible_number(name, value):
    with pytest.raises(houserule.Error, match=name):
        houserule.simulate("1d6", **{name: value})


def test_the_command_line_takes_both():
    def run(*words):
        return CliRunner().invoke(command, ["1d2", "--jobs", "1", "--seed", "1", *words]).output

    assert "2,064 trials. --seed 1" in run("--precision", "5%")
    assert "with its sign" in run("--precision", "0.1")
    assert "The clock stopped it" in run("--seconds", "0.01")
    assert "The limit `trials` stopped it" in run("--seconds", "60", "--limit", "trials=3000")
