"""Simulation answers the questions of `odds`, the same for any workers."""

import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from multiprocessing import get_context
from threading import Event
from time import sleep

import distributed
import pytest
from distributed import Client, LocalCluster

import houserule
from houserule.simulate.trials import _drop

DUEL = {"a": "bob", "b": "max"}
FAULTY = """
rules:
  divide:
    steps:
      share: 12 // (1d1000 - 1)
  balk:
    refuse:
      when roll == 1: Not on a {roll}.
    steps:
      roll: 1d1000
  spin:
    steps:
      roll: 1d6
    until: roll > 6
"""


@pytest.fixture(scope="module")
def quad():
    return houserule.load("quad")


@pytest.fixture(scope="module", params=["alone", "threads", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        )
        with cluster, Client(cluster, set_as_default=False) as client:
            yield client.get_executor()
    elif request.param == "processes":
        # As on Windows: a worker inherits nothing, and hashes text in its own way.
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            yield pool
    elif request.param == "threads":
        with ThreadPoolExecutor(3) as pool:
            yield pool
    else:
        yield None


@pytest.mark.parametrize(
    ("rule", "inputs", "question"),
    [
        ("duel", DUEL, {"of": ["winner", "round"], "given": "a_leads"}),
        ("heal", {"patient": {"body": 7, "mind": 6, "hp": 1, "owner": 5}}, {"of": "patient.hp"}),
        ("attack", {"attacker": "max", "target": "bob"}, {"of": "target"}),
    ],
)
def test_a_seed_gives_the_same_answer_for_any_workers(quad, executor, rule, inputs, question):
    alone = quad.simulate(rule, inputs, trials=13_001, seed=7, **question)
    shared = quad.simulate(rule, inputs, trials=13_001, seed=7, executor=executor, **question)
    assert list(shared.counts.items()) == list(alone.counts.items())


def test_a_long_run_of_a_dice_string_is_the_same_and_reports_its_progress(executor):
    trials, reports = 300_000, []
    shared = houserule.simulate(
        "3d6", trials=trials, seed="x", executor=executor, progress=lambda *at: reports.append(at)
    )
    assert shared.counts == houserule.simulate("3d6", trials=trials, seed="x").counts
    assert shared.trials == trials
    assert len(reports) > 1 and reports == sorted(set(reports))
    assert reports[-1] == (trials, trials)


@pytest.mark.parametrize(
    ("rule", "kind", "said"),
    [
        ("divide", houserule.Error, r"^<text>:5:\d+: .*(zero|0)"),
        ("balk", houserule.Refusal, "Not on a 1"),
        ("spin", houserule.LimitError, "`rounds`"),
    ],
)
def test_a_fault_in_a_trial_keeps_its_kind_and_place(executor, rule, kind, said):
    with pytest.raises(kind, match=said) as caught:
        houserule.loads(FAULTY).simulate(rule, trials=20_000, seed=1, executor=executor)
    assert caught.value.problems[0].place
    assert "one of the trials" in str(caught.value)
    if kind is houserule.LimitError:
        assert caught.value.limit == "rounds"


@pytest.mark.parametrize("executor", ["dask"], indirect=True)
def test_a_result_that_dask_is_handing_over_is_dropped_quietly(executor, caplog, monkeypatch):
    status, arriving = distributed.Future.status.fget, Event()

    def status_once_dropped(task):
        """Dask looks at this just before it hands a result over."""
        if sys._getframe(1).f_code.co_name == "_cascade_future":
            arriving.set()
            while not any(one.cancelled() for one in futures):
                sleep(0.001)
        return status(task)

    futures = []
    monkeypatch.setattr(distributed.Future, "status", property(status_once_dropped))
    futures.append(executor.submit(abs, -1))
    assert arriving.wait(30)
    _drop(futures[0])
    assert executor.submit(abs, -2).result() == 2
    assert "InvalidStateError" not in caplog.text


def test_cancelling_stops_a_run_and_leaves_the_workers_fit(executor):
    stop, reports = Event(), []

    def progress(done, _):
        reports.append(done)
        stop.set()

    with pytest.raises(houserule.Cancelled):
        houserule.simulate("2d6", trials=10**6, executor=executor, cancel=stop, progress=progress)
    assert len(reports) == 1
    assert houserule.simulate("2d6", trials=10, executor=executor).trials == 10


def test_each_seed_has_its_own_answer_and_an_unseeded_run_tells_its_seed():
    unseeded = houserule.simulate("1d100", trials=1000)
    assert houserule.simulate("1d100", trials=1000, seed=unseeded.seed) == unseeded
    assert houserule.simulate("1d100", trials=1000, seed=unseeded.seed + 1) != unseeded


@pytest.mark.parametrize(
    ("rule", "inputs", "question"),
    [
        ("duel", DUEL, {}),
        ("duel", DUEL, {"of": "a.hp", "given": "winner == first"}),
        ("contest", {"a": 9, "b": 12}, {}),
        ("dying", {"medic": 6}, {"of": ["survives", "round"]}),
        ("initiative", {"characters": "bob, max, bear"}, {}),
    ],
)
def test_estimates_agree_with_exact_odds(quad, rule, inputs, question):
    odds = quad.odds(rule, inputs, **question)
    estimate = quad.simulate(rule, inputs, trials=20_000, seed=1, **question)
    assert list(estimate) == list(odds)
    for outcome, chance in odds.items():
        error = (chance * (1 - chance) / estimate.trials) ** 0.5
        assert abs(estimate[outcome] - chance) < 4 * error


def test_intervals_hold_the_truth_about_95_times_in_100():
    chances = means = 0
    for seed in range(400):
        estimate = houserule.simulate("1d6", trials=300, seed=seed)
        low, high = estimate.interval(6)
        chances += low <= 1 / 6 <= high
        low, high = estimate.mean_interval
        means += low <= 3.5 <= high
    # Three standard deviations on either side of 380.
    assert 367 <= chances <= 393 and 367 <= means <= 393


def test_an_interval_does_not_claim_certainty():
    estimate = houserule.simulate("1d6 > 0", trials=100, seed=1)
    assert estimate.interval(True) == pytest.approx((0.9630, 1), abs=1e-4)
    assert estimate.interval(False) == pytest.approx((0, 0.0370), abs=1e-4)
    assert estimate.interval_around(Fraction(1, 2)) == pytest.approx((0.4038, 0.5962), abs=1e-4)


def test_only_trials_that_meet_the_condition_count():
    estimate = houserule.simulate("1d6", trials=6000, given="result > 4", seed=1)
    assert list(estimate) == [5, 6] and sum(estimate.values()) == 1
    assert 1850 < estimate.trials < 2150
    with pytest.raises(houserule.Error, match="never happened in 100 trials"):
        houserule.simulate("1d6", trials=100, given="result > 6")


@pytest.mark.parametrize("trials", [0, -1, 1e3, "10", True])
def test_trials_are_a_whole_number(trials):
    with pytest.raises(houserule.Error, match="whole number above 0"):
        houserule.simulate("1d6", trials=trials)


@pytest.mark.parametrize(
    ("limit", "text"), [("trials", "1d6"), ("rows", "1d1000"), ("dice", "200d6")]
)
def test_a_simulation_keeps_to_its_limits(limit, text):
    with pytest.raises(houserule.LimitError) as caught:
        houserule.simulate(text, trials=1000, seed=1, limits=houserule.Limits(**{limit: 100}))
    assert caught.value.limit == limit


def test_the_skirmish_is_too_large_for_odds_but_can_be_simulated():
    game = houserule.load("quad-skirmish")
    with pytest.raises(houserule.LimitError, match="Simulate it instead"):
        game.odds("skirmish")
    estimate = game.simulate("skirmish", trials=3000, seed=1)
    rolled = sum(game.roll("skirmish", seed=seed).value == "first" for seed in range(600)) / 600
    assert list(estimate) == ["first", "second"]
    assert abs(estimate["first"] - rolled) < 0.08
