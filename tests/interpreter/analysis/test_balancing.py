"""A designer's questions: tune, weigh, wider tables, ranges, and what can never happen."""

import json
import pickle
from fractions import Fraction
from threading import Event

import pytest

import houserule
from houserule import Limits
from houserule.report.balancing import weighing_notes

GAME = """
constants: {edge: 1, unused: 2}
scales:
  Range: {near: 0, far: 2}
  Blade: {knife: {cut: 1d4}, sword: {cut: 1d8}}
sheets:
  Hero:
    fields: {magic: 0..3 = 1, luck: int = 0}
rules:
  check:
    inputs: {bonus: int = 0, goal: int = 11, range: Range = near}
    refuse: {when bonus == 99: Too good.}
    steps: {hit: 1d20 + bonus + edge - range.value >= goal}
  wave:
    inputs: {n: int}
    steps: {hit: 1d20 <= n % 17}
  strike:
    inputs: {blade: Blade = knife, extra: dice = 0}
    steps: {harm: blade.cut + extra}
  spell:
    inputs: {party: "list of Hero = [Hero(), Hero(magic=3)]"}
    steps: {power: sum(party.magic) + 1d2}
  race:
    inputs: {lead: int = 0}
    start: {run: 0}
    updates: {run: run + 1d6}
    until: run + lead >= 30
    result: round <= 8
"""
game = houserule.loads(GAME)
small = houserule.loads(GAME, limits=Limits(states=5, rows=5))


def test_a_wide_range_is_searched_without_visiting_it():
    found = game.tune("check", adjust={"goal": "-50000..50000"}, to="65%")
    assert (found[0].values, found[0].figure) == ({"goal": 9}, Fraction(13, 20))
    assert found.tried < 100


def test_a_figure_that_rises_and_falls_is_tried_everywhere():
    found = game.tune("wave", adjust={"n": range(20, 700)}, to=0.65)
    assert (found.tried, found[0].values, found[0].miss) == (680, {"n": 30}, 0)


@pytest.mark.parametrize("to", ["0%", "33%", "65%", "100%"])
def test_a_table_agrees_with_trying_every_value(to):
    adjust = {"goal": range(-5, 30)}
    for row in game.tune("check", adjust=adjust, to=to, vary={"bonus": "0 to 2"}):
        best = game.tune("check", row.at, adjust=adjust, to=to)[0]
        assert (row.values, row.figure) == (best.values, best.figure)


@pytest.mark.parametrize(
    ("rule", "adjust", "to", "winner"),
    [
        ("strike", {"extra": "1d8,1d10,2d6"}, 8, "1d10"),
        ("strike", {"Blade.knife.cut": "1d8,1d10,2d6"}, 7, "2d6"),
        ("check", {"Range.near": "0-5"}, "40%", 3),
        ("check", {"edge": "0..5"}, "70%", 4),
        ("spell", {"party[2].magic": "0..9"}, 4.5, 2),
    ],
)
def test_the_winner_is_saved_as_a_variant_with_its_odds(rule, adjust, to, winner, tmp_path):
    (tmp_path / "base.yaml").write_text(GAME)
    base = houserule.load(tmp_path / "base.yaml")
    best = base.tune(rule, adjust=adjust, to=to)[0]
    assert ([*best.values.values()], best.miss) == ([winner], 0)
    for path, data in base.variant_files(rule, {}, best.values, tmp_path / "new.yaml").items():
        path.write_bytes(data)
    assert houserule.load(tmp_path / "new.yaml").odds(rule).mean == best.figure


@pytest.mark.parametrize(
    ("adjust", "to", "said"),
    [
        ({"goal": "9..2"}, "65%", "empty range"),
        ({"goal": "1..9"}, "165%", "can never be"),
        ({"goal": "1..9"}, 65, "write 65%"),
        ({"unused": "1..9"}, "65%", "never reads `unused`"),
        ({"gaol": "1..9"}, "65%", "Did you mean `goal`"),
    ],
)
def test_a_hopeless_question_is_refused(adjust, to, said):
    with pytest.raises(houserule.Error, match=said):
        game.tune("check", adjust=adjust, to=to)


def test_weigh_ranks_what_is_read():
    rows = {row.name: (row.down, row.up) for row in game.weigh("check")}
    step = Fraction(1, 20)
    assert next(iter(rows)) == "range" and "unused" not in rows
    assert (rows["range"], rows["edge"]) == ((None, -2 * step), (-step, step))
    assert {row.name: row.up for row in game.weigh("spell")} == {
        "party[1].magic": 1,
        "party[2].magic": None,
    }


CELLS = """
scales:
  Range: {near: 0, far: 2, gone: 5}
  Blade: {knife: {cut: 1d4, keen: true}, hook: {cut: "max(1d6, 2)", keen: false}}
rules:
  strike:
    inputs: {left: Blade = hook, right: Blade = knife, range: Range = near}
    steps:
      harm: left.cut + right.cut + shift(range, 1).value + (if right.keen then 2 else 0)
"""


def test_weigh_moves_every_kind_of_cell():
    found = houserule.loads(CELLS).weigh("strike")
    assert {r.name: (r.value, r.down, r.up) for r in found if "." in r.name and r.effect} == {
        "Blade.knife.keen": (True, -2, None),
        "Blade.knife.cut": ("1d4", -1, 1),
        "Blade.hook.cut": ("max(1d6, 2)", -1, 1),
        "Range.far": (2, -1, 1),
    }
    assert "Range.gone" not in [row.name for row in found] and not found.left_out


def test_weigh_names_the_cells_that_it_leaves_out():
    found = houserule.loads(f"{CELLS}    until: harm > 9\n").weigh("strike")
    assert found.left_out == ("Range.far", "Range.gone")
    assert any("Not weighed: 2 cells of `Range`" in note for note in weighing_notes(found))


def test_simulated_changes_share_their_dice_and_hold_the_true_ones():
    [exact], [rough] = game.weigh("race"), (found := small.weigh("race", trials=3000))
    assert found.method.name == "simulation"
    low, high = rough.up_interval
    assert 0 < low < exact.up < high < low + 0.04  # apart, the interval would be 0.08 wide


def test_noise_is_not_a_change():
    flipped = houserule.loads(GAME.replace("run + 1d6", "run + 7 - 1d6"), limits=small.limits)
    for seed in range(3):
        found = houserule.compare_rule(small, flipped, "race", trials=500, seed=seed)
        assert (found.method.name, found.distance) == ("simulation", 0)


def test_compare_reaches_a_cell_that_no_example_does():
    found = houserule.compare(game, houserule.loads(GAME.replace("far: 2", "far: 5")))
    [moved] = found.moved
    assert (moved.inputs, moved.distance) == ({"range": "far"}, Fraction(3, 20))


def test_compare_names_the_part_that_it_sets():
    edited = GAME.replace("sum(party.magic)", "sum(party.magic) + min(party.luck)")
    [moved] = houserule.compare(game, houserule.loads(edited)).moved
    [(name, luck)] = moved.typed.items()
    assert name in ("party[1].luck", "party[2].luck") and luck < 0


def test_results_are_data():
    other = game.with_constants({"edge": 2})
    tuned = game.tune("check", adjust={"goal": "1..3"}, to=0.5, vary={"range": "Range"})
    for found in tuned, game.weigh("strike"), houserule.compare_rule(game, other, "check"):
        assert json.dumps([found.as_data(), found.records()])
        assert pickle.loads(pickle.dumps(found)).as_data() == found.as_data()
    assert not tuned.is_near


def test_cancelling():
    stop = Event()
    with pytest.raises(houserule.Cancelled):
        game.weigh("check", cancel=stop, progress=lambda *_: stop.set())


def test_a_refused_cell_leaves_the_others():
    grid = game.vary("check", {}, {"bonus": [0, 99, "x", 1]})
    assert ([*grid], [*grid.refused]) == ([0, 1], [99, "x"])
    assert grid[1][True] == Fraction(3, 5)


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("odds: {result > 2: 60%..70%}", "passed"),
        ("odds: {result > 2: 60..66%}", "failed"),
        ("mean: 3..3.5", "passed"),
        ("mean: 3.6..", "failed"),
        ("mean: 5..3", "failed"),
    ],
)
def test_an_example_can_state_a_range(claim, status):
    text = f"rules:\n  r:\n    steps: {{n: 1d6}}\n    examples:\n      - {claim}\n"
    assert [one.status for one in houserule.loads(text).check()] == [status]


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("3d6k12", "This keeps 12 dice, but rolls only 3."),
        ("{lookup: roll, 2-12: 0, 13+: 1}", "The row `13+` can never happen."),
        ("{when roll > 12: 1, otherwise: 0}", "The row `when roll > 12` can never happen."),
        (
            "{when n >= 7: 1, when n >= 10: 2, otherwise: 0}",
            "The row `when n >= 10` can never happen.",
        ),
        ("roll > 12", "This can never be true."),
        ("{when n >= 10: 1, when n >= 7: 2, otherwise: 0}", None),
        ("{when 1d6 > 3: 1, when 1d6 > 4: 2, otherwise: 0}", None),
        ("{when n / 2 >= 2: 1, when n / 2 > 1: 2, otherwise: 0}", None),
        ("{lookup: roll + n, 12-: 0, 13+: 1}", None),
    ],
)
def test_what_can_never_happen_is_a_warning(step, said):
    text = f"rules:\n  r:\n    inputs: {{n: int}}\n    steps:\n      roll: 2d6\n      x: {step}\n"
    assert [one.message for one in houserule.loads(text).warnings] == [said] * bool(said)


@pytest.mark.parametrize(("edit", "status"), [("other: 5", "failed"), ("size: 5", "changed")])
def test_an_inherited_example_is_changed_only_by_what_it_rests_on(edit, status, tmp_path):
    (tmp_path / "base.yaml").write_text(
        "constants: {size: 1, other: 1}\n"
        "rules: {r: {steps: {n: size}, examples: [{expect: {n: 2}}]}}\n"
    )
    variant = houserule.loads(
        f"extends: base.yaml\nconstants: {{{edit}}}", path=tmp_path / "v.yaml"
    )
    assert [one.status for one in variant.check()] == [status]


def test_a_variant_cannot_change_one_side_of_a_mirror_match(tmp_path):
    quad, mirror = houserule.load("quad"), {"a": "bob", "b": "bob"}
    with pytest.raises(houserule.Error, match="`bob` is given more than once"):
        quad.variant_files("duel", mirror, {"a.armor": 1}, tmp_path / "new.yaml")
    both = quad.variant_files("duel", mirror, {"a.armor": 1, "b.armor": 1}, tmp_path / "new.yaml")
    assert b"armor: 1" in both[tmp_path / "new/bob.yaml"]


def test_a_variant_holds_no_copy_of_an_unchanged_character(tmp_path):
    quad, values = houserule.load("quad"), {"a.armor": 0, "b.armor": 2}
    files = quad.variant_files("duel", {"a": "bob", "b": "max"}, values, tmp_path / "new.yaml")
    assert [path.name for path in files] == ["new.yaml", "max.yaml"]


def test_a_word_is_refused_before_any_work():
    quad, pair, seen = houserule.load("quad"), {"a": "bob", "b": "max"}, []
    with pytest.raises(houserule.Error, match="Its words are nobody, first"):
        quad.weigh("duel", pair, progress=lambda *told: seen.append(told))
    with pytest.raises(houserule.Error, match='"winner == tie"'):
        quad.tune("duel", pair, adjust={"a.hp": "1..9"}, to="50%", of="winner")
    assert not seen


def test_a_changed_character_file_is_read_again_for_other_constants(tmp_path):
    (tmp_path / "ann.yaml").write_text("luck: 1")
    own = houserule.loads(f"characters: [ann.yaml]\n{GAME}", path=tmp_path / "game.yaml")
    assert own.character("ann")["luck"] == 1
    (tmp_path / "ann.yaml").write_text("luck: 2")
    assert own.with_constants({"edge": 2}).character("ann")["luck"] == 2
