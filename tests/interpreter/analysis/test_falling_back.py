"""Questions that are too large to count, or that have too many settings to try."""

import sys
from fractions import Fraction
from itertools import accumulate, count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import houserule
from houserule import Limits
from houserule.analysis.measuring.measurer import Measurer
from houserule.analysis.narrowing import Search, closest
from houserule.report.balancing import tuning_notes

ROWS = ", ".join(f"{face}: 1d{face} + 1d2 + edge" for face in range(1, 21))
GAME = f"""
constants: {{edge: 0}}
rules:
  wide:
    steps:
      harm: {{lookup: 1d20, {ROWS}}}
    examples:
      - mean: 6..8
  race:
    inputs: {{lead: int = 0, pace: int = 1}}
    start: {{run: 0}}
    updates: {{run: run + 1d6 // pace}}
    until: run + lead >= 30
    result: round <= 8
  wave:
    inputs: {{n: int}}
    steps: {{hit: 1d1000 <= n // 1000 % 5000}}
"""
uncounted = houserule.loads(GAME, limits=Limits(states=5, rows=5))


def test_a_rule_too_large_to_write_out_is_simulated():
    game = houserule.loads(GAME, limits=Limits(work=80))
    with pytest.raises(houserule.LimitError, match="`work`"):
        game.odds("wide")
    change = houserule.compare_rule(game, game.with_constants({"edge": 1}), "wide", trials=200)
    assert (change.method.name, change.mean_change.rise) == ("simulation", 1)
    assert [row.up for row in game.weigh("wide", trials=200)] == [1]
    assert game.tune("wide", adjust={"edge": [0, 9]}, to=16, trials=200)[0].values == {"edge": 9}
    assert [one.status for one in game.check()] == ["passed"]


def test_a_faulty_setting_leaves_the_others_their_trials():
    found = uncounted.tune("race", adjust={"pace": [1, 0, 2, 3]}, to="50%", trials=300)
    assert (len(found), found.method.trials) == (3, 300)
    assert [at for at, _ in found.refused] == [{"pace": 0}]


def test_an_estimate_is_far_only_if_all_of_its_interval_is():
    def tuned(to):
        return uncounted.tune("race", adjust={"lead": [0]}, to=to, trials=300)

    [best] = tuned(0)
    edge = best.figure + Fraction(1, 20) + Fraction(best.error)
    near, far = (tuned(round(edge + side, 4)) for side in (-0.001, 0.001))
    assert abs(near[0].miss) > 0.05 and near.is_near and not far.is_near
    assert ["No setting comes near" in tuning_notes(one)[0] for one in (near, far)] == [False, True]


def test_a_range_too_long_to_try_gives_the_closest_found():
    game = houserule.loads(GAME, limits=Limits(seconds=2))
    found = game.tune("wave", adjust={"n": range(1, 10**9)}, to="65%")
    assert (found[0].values, found[0].miss, found.is_proven) == ({"n": 650_000}, 0, False)
    assert "One may be closer" in tuning_notes(found)[0]


def test_a_long_range_is_searched_by_simulation():
    [best, *_] = found = uncounted.tune("race", adjust={"lead": "-5000..5000"}, to=0.9, trials=1000)
    assert (best.values, found.method.name, found.tried < 30) == ({"lead": 8}, "simulation", True)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=30), st.booleans(), st.data())
def test_a_search_finds_the_first_closest_from_any_guess(steps, rises, data):
    figures, last = [*accumulate(step if rises else -step for step in steps)], len(steps) - 1
    target = Fraction(data.draw(st.integers(2 * min(figures) - 2, 2 * max(figures) + 2)), 2)
    found = closest(
        dict(enumerate(figures)).get, rises, target, data.draw(st.integers(0, last)), last
    )
    assert found == min(range(last + 1), key=lambda at: abs(figures[at] - target))


def test_a_whole_comparison_tries_the_same_however_the_clock_runs(monkeypatch):
    text = "rules: {r: {inputs: {a: int, b: int, c: int}, steps: {n: %s + a + b + c}}}"
    sides = [houserule.loads(text % die, limits=Limits(seconds=1)) for die in ("1d6", "7 - 1d6")]
    answers, tried = Measurer.answers, []
    monkeypatch.setattr(Measurer, "answers", lambda *a: tried[-1].append(len(a[1])) or answers(*a))
    for pace in 0, 0.001:
        for module in [*sys.modules.values()]:
            if module.__name__.startswith("houserule.") and "thread_time" in vars(module):
                monkeypatch.setattr(module, "thread_time", count(0, pace).__next__)
        tried.append([])
        assert houserule.compare(*sides).same == ("r",)
    assert tried[0] == tried[1] and 50 < sum(tried[0]) < 500  # so its budget did stop it


def test_a_table_that_runs_out_of_time_keeps_its_cells(monkeypatch):
    monkeypatch.setattr("houserule.analysis.narrowing.thread_time", count(0, 3).__next__)
    found = uncounted.tune(
        "race", adjust={"lead": "0..999"}, to=0.9, vary={"pace": "1..3"}, trials=50
    )
    kept, late = [one.at for one in found], [at for at, why in found.refused if "`seconds`" in why]
    assert kept and late and kept + late == [{"pace": 1}, {"pace": 2}, {"pace": 3}]


def test_the_runners_up_of_a_counted_winner_are_counted(monkeypatch):
    try_runners_up = Search._try_runners_up

    def late(search, keys):
        search.measurer.deadline = 0
        try_runners_up(search, keys)

    monkeypatch.setattr(Search, "_tried_all", lambda *_: False)
    monkeypatch.setattr(Search, "_try_runners_up", late)
    found = houserule.loads(GAME).tune("race", adjust={"lead": "0..9999"}, to=0.9)
    assert found.method.name == "exact"
    assert {one.values["lead"] for one in found} >= set(range(4, 13))


def test_a_failed_range_says_that_it_was_simulated():
    text = GAME.replace("<= 8\n", "<= 8\n    examples: [{odds: 80%..}]\n")
    results = houserule.loads(text, limits=uncounted.limits).check()
    [problem] = next(one for one in results if one.rule == "race").problems
    assert "is about" in problem.message and "trials" in problem.hint
