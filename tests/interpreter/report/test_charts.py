import json
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

import houserule
from houserule.report.charts import distribution_chart, grid_chart
from houserule.report.drawing import rendered

QUAD = houserule.load("quad")


def words(figure):
    tree = ElementTree.fromstring(rendered(figure, "svg"))
    return [one.text for one in tree.iter() if one.tag.endswith(("}text", "}tspan")) and one.text]


def figures(chart, *fields):
    return [tuple(one[field] for field in fields) for one in chart["data"]["values"]]


def dice_chart(dice):
    return distribution_chart({dice: houserule.odds(dice)}, dice)


def test_each_bar_is_as_tall_as_its_chance():
    bars = figures(dice_chart("2d4"), "place", "chance")
    assert bars == [(total, (4 - abs(total - 5)) / 16) for total in range(2, 9)]


@pytest.mark.parametrize("dice", ["40d100", "1d20 / 1d6", "3d20 - 40"])
def test_a_long_distribution_keeps_its_whole_chance(dice):
    assert 0.9998 <= sum(one for (one,) in figures(dice_chart(dice), "chance")) <= 1.000001


@pytest.mark.parametrize(
    ("dice", "said"),
    [
        ("1d6!", "A tail with a chance of"),
        ("40d100", "grouped in ranges of 5"),
        ("1d6 >= 2", "83.33%"),
        ("1d2 * 1000000", "2000000"),
        ("1d2 * 1" + "0" * 200, "about 2.00e+200"),
        ("[1d6, 1d6]", "the 20 likeliest of 36 outcomes"),
        ("7", "100%"),
    ],
)
def test_a_chart_says_what_it_shows(dice, said):
    assert said in " ".join(words(dice_chart(dice)))


def test_an_estimate_is_labelled_and_has_intervals():
    estimate = houserule.simulate("1d4", trials=500, seed=1)
    figure = distribution_chart({"exact": houserule.odds("1d4"), "played": estimate}, "1d4")
    assert {"exact", "played (estimate)", "This is an estimate from 500 trials."} <= {
        *words(figure)
    }
    drawn = [(one["low"], one["high"]) for one in figure["data"]["values"] if "low" in one]
    assert drawn == [estimate.interval(face) for face in (1, 2, 3, 4)]


def test_words_keep_their_scales_order_and_joint_outcomes_their_names():
    winners = words(distribution_chart({"": QUAD.odds("contest", {"a": 8, "b": 9})}, ""))
    assert winners[:3] == ["nobody", "first", "second"]
    joint = QUAD.odds("check", {"skill": 4}, of=["success", "degree"])
    assert {"true, 2", "Each row is: success, degree."} <= {
        *words(distribution_chart({"": joint}, ""))
    }


def test_series_of_different_kinds_are_not_confused():
    series = {"truth": houserule.odds("1d4 > 1"), "number": houserule.odds("1d2")}
    assert words(distribution_chart(series, ""))[:4] == ["no", "yes", "1", "2"]


def test_authors_text_stays_text():
    odds = houserule.odds("1d2")
    title, name = r"$5 <b>or</b> $\frac{ 火", "_first $x^$"
    assert {title, name} <= {*words(distribution_chart({name: odds, "b\x07": odds}, title))}


@pytest.mark.parametrize(
    ("rule", "inputs", "varied", "of", "measure"),
    [
        ("check", {}, "skill", None, [lambda odds: odds[True]]),
        ("check", {}, "skill", "degree", [lambda odds: odds.mean]),
        (
            "contest",
            {"b": 7},
            "a",
            None,
            [lambda odds, word=word: odds[word] for word in ("nobody", "first", "second")],
        ),
    ],
)
def test_lines_follow_the_grid(rule, inputs, varied, of, measure):
    grid = QUAD.vary(rule, inputs, {varied: [3, 9, 5]}, of=of)
    assert figures(grid_chart({"quad": grid}, rule), "series", "place", "value") == [
        (line, x, float(one(grid[x]))) for line, one in enumerate(measure) for x in (3, 5, 9)
    ]


def test_a_heat_map_has_the_first_name_across():
    grid = QUAD.vary("check", {}, {"skill": "6..8", "difficulty": "routine, hard"})
    (plot,) = grid_chart({"quad": grid}, "check")["concat"]
    assert [plot["encoding"][side]["axis"]["title"] for side in "xy"] == ["skill", "difficulty"]
    assert (2, 1, float(grid[8, "hard"][True])) in figures(plot, "x", "y", "value")


@pytest.mark.parametrize("axes", [{"skill": (5, 6)}, {"skill": (5, 6), "modifier": (0,)}])
def test_a_grid_of_estimates_is_labelled(axes):
    cells = [(skill, 0)[: len(axes)] for skill in (5, 6)]
    played = [QUAD.simulate("check", {"skill": n}, trials=200, seed=1) for n in (5, 6)]
    said = " ".join(words(grid_chart({"": houserule.Grid(axes, cells, played)}, "check")))
    assert "check (estimate)" in said
    assert "95%" in said


def test_three_varied_names_are_refused():
    grid = QUAD.vary("check", {}, {"skill": [5], "modifier": [0], "difficulty": ["hard"]})
    with pytest.raises(houserule.Error, match="one or two"):
        grid_chart({"": grid}, "")


def test_threads_draw_the_same_chart():
    with ThreadPoolExecutor(4) as pool:
        pictures = set(pool.map(lambda _: rendered(dice_chart("2d4"), "svg"), range(6)))
    assert len(pictures) == 1


def test_a_description_is_json_and_needs_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    chart = dice_chart("2d4")
    assert json.loads(json.dumps(chart)) == chart
    with pytest.raises(houserule.Error, match="`web` extra"):
        rendered(chart, "svg")


def test_outcomes_that_read_alike_keep_a_bar_each():
    long = "x" * 80
    said = words(distribution_chart({"": houserule.odds(f'draw(["{long}a", "{long}b"])')}, ""))
    assert said.count("50.00%") == 2
