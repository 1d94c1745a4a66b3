"""What a bot, a database, a process pool and a notebook need of the library."""

import copyreg
import doctest
import json
import logging
import os
import pickle
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import partial
from inspect import signature
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from places import ROOT

import houserule
from houserule import origins
from houserule.cli import main
from houserule.simulate import trials

GAME = """
constants: {edge: 1}
sheets:
  Hero:
    fields: {hp: int = 5, purse: number = 0, spells: "map of int to text = {}"}
    derived: {share: 1 / hp}
rules:
  hit:
    inputs: {hero: Hero}
    steps: {harm: 1d6 + edge}
    updates: {hero.hp: hero.hp - harm}
  bet:
    steps:
      seen: 1d6
      call: {choose: [true, false], habit: seen < 4}
      won: call == (1d6 > seen)
  add:
    inputs: {a: int, b: "list of int = []", c: bool = false}
    steps: {total: a + sum(b) + (if c then 100 else 0)}
"""


@pytest.fixture(scope="module")
def game():
    return houserule.loads(GAME)


@pytest.fixture(scope="module")
def quad():
    return houserule.load("quad")


def elsewhere(thing, most=2_000):
    """As a process that has never seen its ruleset would get it."""
    data = pickle.dumps(thing)
    assert len(data) < most
    origins._unpickled.clear()
    return pickle.loads(data)


def test_rolls_pickle_before_and_after_they_are_compiled(quad):
    for seed in range(14):
        rolls = houserule.roll("2d6 + 11", seed=seed), quad.roll("check", {"skill": 9}, seed=seed)
        for roll in (*rolls, houserule.roll("1d6 + n", {"n": 2})):
            again = elsewhere(roll, 600)
            assert again.as_data() == roll.as_data() and {again, roll} == {roll}


def test_rolls_differ_by_their_rule_inputs_dice_or_choices(game):
    rolls = [
        *(houserule.roll(text, dice=[face]) for text in ("1d6", "1d8") for face in (1, 2)),
        *(game.roll("add", {"a": a, "b": [1 - a]}) for a in (0, 1)),
        *(game.roll("bet", dice=[3, 3], choices=[call]) for call in (True, False)),
    ]
    assert len(set(rolls)) == len(rolls)
    assert game.roll("bet", dice=[3, 3]) == rolls[-2]


def test_a_ruleset_pickles_with_its_constants_and_limits():
    changed = houserule.loads(GAME, limits=houserule.Limits(dice=7)).with_constants({"edge": 3})
    again = elsewhere(changed)
    assert (again.constants, again.limits.dice) == ({"edge": 3}, 7)


def test_a_ruleset_pickles_as_it_was_loaded(tmp_path):
    (tmp_path / "base.yaml").write_text(GAME)
    (tmp_path / "mine.yaml").write_text("extends: base.yaml\nconstants: {edge: 4}")
    mine = houserule.load(tmp_path / "mine.yaml")
    (tmp_path / "mine.yaml").write_text("extends: base.yaml\nconstants: {edge: 9}")
    (tmp_path / "base.yaml").unlink()
    assert elsewhere(mine).constants == {"edge": 4}


def test_a_pickled_character_can_be_saved(game, tmp_path):
    (path := tmp_path / "ann.yaml").write_text("hp: 9  # hale\n")
    inputs = {"hero": game.character(path)}
    houserule.save(*elsewhere((game, game.roll("hit", inputs, dice=[2]), inputs), 3_000))
    assert path.read_text() == "hp: 6  # hale\n"


def test_plays_pickle(game):
    play = game.begin("bet")
    assert elsewhere(play).choice.explain() == play.choice.explain()
    assert elsewhere(play.choice, 6_000).options == [True, False]
    assert elsewhere(game.begin("bet", rng=random.SystemRandom())).choose(True).roll.choices
    assert list(elsewhere(game.rules, 9_000)) == list(game.rules)
    roll = play.choose(False).roll
    assert (elsewhere(roll).choices, elsewhere(roll).explain()) == ([False], roll.explain())


def results_of(game):
    other = game.with_constants({"edge": 2})
    hero = {"hero": {"hp": 3}}
    return [
        game.odds("hit", hero, of=["harm", "harm / 2"]),
        houserule.odds("1d6!"),
        game.simulate("bet", trials=50, seed=1),
        game.vary("hit", hero, {"edge": [1, 2]}),
        game.strategy("bet", best="most won"),
        houserule.compare_rule(game, other, "hit", hero),
        houserule.compare(game, other),
        game.roll("hit", hero, seed=1),
        game.character({"hp": 2}),
    ]


def test_every_result_is_data_rows_html_and_a_pickle(game):
    for result in results_of(game):
        data = result.as_data()
        assert json.loads(json.dumps(data)) == data == elsewhere(result, 4_000).as_data()
        assert result.records() and result._repr_html_().startswith(("<table><tr><th>", "<pre>"))


def test_a_grid_has_a_row_for_each_outcome_of_each_cell():
    rows = houserule.vary("1d2 + value", {}, {"value": np.arange(2)}).records()
    assert [(row["value_"], row["value"], row["probability"]) for row in rows] == [
        (0, 1, 0.5),
        (0, 2, 0.5),
        (1, 2, 0.5),
        (1, 3, 0.5),
    ]


def test_an_authors_text_stays_text_in_html():
    game = houserule.loads("rules: {r: {steps: {t: '\"<script>\"'}}}")
    for result in (game.odds("r"), game.roll("r")):
        assert "&lt;script" in result._repr_html_() and "<script" not in result._repr_html_()


def test_json_on_the_command_line_is_as_data(quad):
    def printed(line):
        data = json.loads(CliRunner().invoke(main, [*line.split(), "--json"]).output)
        return {key: value for key, value in data.items() if key != "question"}

    assert printed("odds 1d6!") == houserule.odds("1d6!").as_data()
    assert printed("odds n+1d6 --vary n=1..2") == (
        houserule.vary("n+1d6", {}, {"n": [1, 2]}).as_data()
    )
    assert printed("sheet quad bob") == quad.character("bob").as_data()
    roll = quad.roll("check", {"skill": 9}, seed=1)
    assert printed("roll quad check skill=9 --seed 1") == roll.as_data()


def test_errors_pickle_with_only_their_own_lines(quad, monkeypatch):
    # Importing Dask makes every exception pickle with its traceback.
    for kind in [one for one in copyreg.dispatch_table if issubclass(one, BaseException)]:
        monkeypatch.delitem(copyreg.dispatch_table, kind)
    with pytest.raises(houserule.LimitError) as raised:
        houserule.load("quad", limits=houserule.Limits(dice=1)).roll("check", {"skill": 9})
    again = elsewhere(raised.value, 1_000)
    assert type(again) is houserule.LimitError and again.as_data() == raised.value.as_data()
    assert json.loads(json.dumps(again.as_data()))["limit"] == "dice"


def test_a_character_survives_json(game):
    notes = {
        "owner": 2**60,
        "code": "007",
        "id": UUID(int=7),
        "played": timedelta(days=-400, microseconds=1),
        "since": [date(2020, 1, 2), datetime(2020, 1, 2, 3)],
        "odd": {1: (Fraction(1, 3), Decimal("1.10")), "1": {None, b"\xff"}, "dict": 1.5},
        7: float("inf"),
    }
    hero = game.character({"hp": 0, "purse": Fraction(3, 2), "spells": {2: "x", 1: "y"}} | notes)
    data = json.loads(json.dumps(hero.as_data(), allow_nan=False, sort_keys=True))
    again = game.character(data)
    assert again == hero and repr(again["odd"][1]) == repr(notes["odd"][1])
    assert list(again["spells"]) == [2, 1]
    assert game.roll("hit", {"hero": data}, dice=[1]).updates["hero"] == {**hero, "hp": -2}
    paused = json.loads(json.dumps(game.begin("hit", {"hero": hero}, dice=[]).as_data()))
    assert game.resume(paused).rolled([1]).roll.updates["hero"] == {**hero, "hp": -2}
    with pytest.raises(houserule.Error, match=r"`pet\.bowl` holds .* object, which cannot"):
        game.character({"pet": {"bowl": [object()]}}).as_data()
    with pytest.raises(houserule.Error, match="damaged"):
        game.character(data | {"typed": [["x", {"what": 1}]]})


SOURCES = {
    "core": GAME,
    "quad": "extends: quad\ntitle: Ours",
    "lib/gear.yaml": "extends: ../core\ninclude: omens.md\nscales: {Gear: gear.csv}",
    "lib/gear.csv": b"Name,Cost\nRope,2\n",
    "lib/omens.md": "# Omens\n\n| d2 | Sign |\n|--|--|\n| 1 | Crow |\n| 2 | Dove |\n",
    "party/ann.yaml": "hp: 7",
    "broken": "rules:\n  r:\n    steps: {n: nope + 1}",
}


def test_sources_stand_in_for_every_kind_of_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources = dict(SOURCES)
    game = houserule.loads("extends: lib/gear.yaml\ncharacters: party", sources=sources)
    sources.clear()
    for one in (game, elsewhere(game)):
        assert one.scales["Gear"] == {"rope": {"cost": "2"}}
        assert one.roll("omens", dice=[2]).value == "Dove"
        roll = one.roll("hit", {"hero": "ann"}, dice=[1])
        assert roll.updates["hero"]["hp"] == 5
        assert houserule.save(one, roll, {"hero": "ann"})[0].path is None
    assert list(tmp_path.iterdir()) == []
    assert houserule.load("quad", sources=SOURCES).title == "Ours"


def test_errors_name_sources_and_no_file_is_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("secret.yaml").write_text(GAME)
    with pytest.raises(houserule.Error, match=r"^broken:3:16"):
        houserule.loads("extends: broken", sources=SOURCES)
    for name in ("secret.yaml", "secret.yml", str(tmp_path / "secret.yaml")):
        for section in ("extends", "include", "characters"):
            with pytest.raises(houserule.Error, match=r"There is no|outside") as raised:
                houserule.loads(f"{section}: {name}", sources=SOURCES)
            assert "secret" not in raised.value.problems[0].hint
    with pytest.raises(houserule.Error, match="extending itself"):
        houserule.load("a", sources={"a": "extends: b", "b": "extends: a"})
    with pytest.raises(houserule.LimitError, match="bytes"):
        houserule.load("core", sources=SOURCES, limits=houserule.Limits(bytes=100))


def test_some_dice_are_kept_and_the_rest_rolled(quad):
    rest = houserule.roll("2d6", seed=5).dice
    assert houserule.roll("4d6", dice=[6, 1], seed=5).dice == [6, 1, *rest]
    assert houserule.roll("3d6", dice=[None, 4], rng=random.Random(5)).dice == [rest[0], 4, rest[1]]
    assert quad.roll("check", {"skill": 9}, dice=[2], seed=5).dice == [2, rest[0]]
    for dice, seed in (([7], 1), ([1, 1, 1], 1), ([None], None)):
        with pytest.raises(houserule.DiceError):
            houserule.roll("2d6", dice=dice, seed=seed)


def test_numpy_values_are_inputs(game):
    inputs = {"a": np.int64(7), "b": np.array([1, 2]), "c": np.True_}
    assert game.roll("add", inputs).value == 110
    assert houserule.roll("1d6 + n", {"n": np.uint8(2)}, dice=np.array([3])).value == 5
    assert houserule.roll("9d6", seed=np.int64(1)).dice == houserule.roll("9d6", seed=1).dice
    assert houserule.simulate("1d6", trials=np.int64(10)).trials == 10


def test_pandas_rows_are_inputs_and_characters(game):
    pandas = pytest.importorskip("pandas")
    heroes = pandas.DataFrame({"hp": [3, None], "purse": [0.5, 2], "owner": ["ann", "bo"]})
    for rows in ([row for _, row in heroes.iterrows()], list(heroes.itertuples())):
        assert [game.character(row)["hp"] for row in rows] == [3, 5]
        after = game.roll("hit", {"hero": rows[0]}, dice=[1]).updates["hero"]
        assert after == {"hp": 1, "purse": Fraction(1, 2), "spells": {}, "owner": "ann"}
    row = pandas.DataFrame({"a": [4]}).iloc[0]
    assert game.roll("add", row).value == houserule.odds("a", row).mean == 4
    assert game.roll("add", {"a": 0, "b": pandas.Series([1, 2])}).value == 3
    grid = game.vary("hit", {"hero": {}}, {"hero.hp": [1, 2]})
    assert pandas.DataFrame(grid).to_dict("records") == grid.records()
    assert list(pandas.Series(grid).index) == list(grid) == [1, 2]


def test_odds_take_numpy_outcomes_and_fill_a_frame(game):
    pandas = pytest.importorskip("pandas")
    odds = houserule.odds("2d6")
    assert odds.at_least(np.int64(11)) == odds.at_most(np.int8(3)) == Fraction(1, 12)
    assert odds[np.int64(13)] == 0 and game.odds("bet").chance(np.True_).weight
    for result in odds, houserule.simulate("2d6", trials=9):
        assert pandas.DataFrame(result).to_dict("records") == result.records()
    assert pandas.Series(odds).to_dict() == dict(odds)
    assert houserule.roll("2d6", dice=pandas.Series([5, None]), seed=1).dice == [5, 1]


def test_a_databases_rows_and_values_are_inputs(game):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        inputs = database.execute("SELECT 7 a, NULL b, TRUE c").fetchone()
        hero = database.execute("SELECT 3 hp, 'ann' owner").fetchone()
    assert game.roll("add", inputs).value == 107
    assert game.character(hero) == game.character({"hp": 3, "owner": "ann"})
    assert game.character({"purse": Decimal("1.500")})["purse"] == Fraction(3, 2)
    for wrong in {"a": 1, "c": 2}, {"a": Decimal("NaN")}, {"a": Decimal("1e999999")}:
        with pytest.raises(houserule.Error):
            game.roll("add", wrong)


def test_enums_and_time_zones_survive_json(game):
    red = Enum("Team", {"RED": "red"}, type=str).RED
    late = datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris"))
    hero = game.character({"spells": {1: red}, "team": red, "teams": (red,), "seen": late})
    again = game.character(json.loads(json.dumps(hero.as_data())))
    assert (again["spells"], again["team"], again["teams"]) == ({1: "red"}, "red", ("red",))
    assert repr(again["seen"]) == repr(late)


def test_a_field_that_holds_itself_is_refused(game):
    (notes := []).append(notes)
    with pytest.raises(houserule.LimitError, match="depth"):
        game.character({"notes": notes})
    with pytest.raises(houserule.LimitError, match="depth"):
        game.roll("hit", {"hero": {"notes": notes}})


def test_text_that_was_not_read_first_is_told_where_it_goes(game):
    stored = json.dumps(game.character({"hp": 2}).as_data())
    for call in game.character, game.parse_character, game.resume:
        with pytest.raises(houserule.Error, match=r"json\.loads"):
            call(stored)
    with pytest.raises(houserule.Error, match="use `loads`") as raised:
        houserule.load(GAME)
    assert repr(houserule.Error.of(raised.value.problems)) == repr(raised.value)


@pytest.mark.parametrize("name", ["limits", "rng", "cancel", "progress", "executor"])
def test_an_argument_of_the_wrong_kind_is_named(game, name):
    calls = [partial(call, "1d6") for call in (houserule.roll, houserule.odds, houserule.simulate)]
    calls += [partial(call, "bet") for call in (game.roll, game.begin, game.odds, game.simulate)]
    calls += [partial(call, GAME) for call in (houserule.loads, houserule.index)]
    calls.append(partial(houserule.vary, "n", {}, {"n": [1]}))
    for call in (one for one in calls if name in signature(one).parameters):
        with pytest.raises(houserule.Error, match=f"`{name}` takes"):
            call(**{name: {"dice": 5}})


class After:
    """Is set once it has been looked at so many times."""

    def __init__(self, looks):
        self.looks = looks

    def is_set(self):
        self.looks -= 1
        return self.looks < 0


def test_a_load_is_cancelled_wherever_it_has_got_to():
    houserule.loads(GAME, cancel=(counted := After(10**6)))
    for looks in (0, 30, 10**6 - counted.looks - 1):
        with pytest.raises(houserule.Cancelled):
            houserule.loads(GAME, cancel=After(looks))


def test_each_part_of_a_paused_play_can_be_cancelled():
    game = houserule.loads(
        "rules: {bet: {steps: {seen: 1d6, on: {choose: [1, 2]}, got: on + 1d6}}}"
    )
    stop = threading.Event()
    play = game.begin("bet", seed=1, cancel=stop)
    assert play.choose(2, cancel=stop).roll.value == game.roll("bet", seed=1, choices=[2]).value
    stop.set()
    for call, given in (game.begin, "bet"), (play.choose, 2), (game.resume, play.as_data()):
        with pytest.raises(houserule.Cancelled):
            call(given, cancel=stop)


def test_a_roll_is_cancelled_and_otherwise_the_same(quad):
    long, fighters = "sum(1d6 for n in 1..5000)", {"a": "bob", "b": "max"}
    with pytest.raises(houserule.Cancelled):
        houserule.roll(long, cancel=After(3))
    never = threading.Event()
    watched = quad.roll("duel", fighters, seed=1, cancel=never)
    assert watched.as_data() == quad.roll("duel", fighters, seed=1).as_data()
    with pytest.raises(houserule.LimitError, match="work"):
        houserule.roll(long, cancel=never, limits=houserule.Limits(work=5_000))


def test_errors_and_titles_are_safe_for_a_chat():
    with pytest.raises(houserule.Error) as raised:
        houserule.roll("``` @everyone <@12> " + "x" * 500)
    for limit in (2000, 60):
        text = raised.value.for_chat(limit)
        assert text.count("`") == 6 and "@e" not in text and "@1" not in text and len(text) <= limit
    assert houserule.chat_safe("**@here**\n[a](b)") == "\\*\\*@\u200bhere\\*\\* \\[a\\](b)"


def run(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="only there is the cap kept to")
def test_odds_are_refused_before_a_cap_on_memory_ends_the_process():
    capped = "import resource as r; r.setrlimit(r.RLIMIT_AS, (300 << 20,) * 2)"
    done = run("-c", f"{capped}; import houserule; houserule.odds('2000d6 + 2000d8')")
    assert done.returncode == 1 and "cap on this process's memory" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only there is the cap kept to")
def test_a_simulation_keeps_within_a_cap_on_memory():
    capped = "import resource as r; r.setrlimit(r.RLIMIT_AS, (300 << 20,) * 2)"
    program = f"{capped}; import houserule; houserule.simulate('1d1000000000', trials=900_000)"
    done = run("-c", program, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert "LimitError" in done.stderr and "`megabytes`" in done.stderr


def test_dask_is_quiet_only_about_our_own_cancelled_tasks(caplog):
    distributed = pytest.importorskip("distributed")
    with ThreadPoolExecutor(1) as pool:
        houserule.simulate("1d6", trials=9, executor=pool)
    for key in repr(object.__new__(trials._Job)), "theirs":
        error = distributed.client.FutureCancelledError(key, "unknown")
        logging.getLogger("tornado.application").error(key, exc_info=error)
    assert caplog.messages == ["theirs"]


def test_a_roll_imports_neither_odds_nor_simulation():
    roll = "import sys, houserule; houserule.load('quad').roll('check', {'skill': 9})"
    loaded = run("-c", f"{roll}; print(*sys.modules)").stdout.split()
    assert "houserule.rolls" in loaded
    assert not {"houserule.exact", "houserule.ir", "houserule.analysis.comparison", "numpy"} & set(
        loaded
    )


def test_the_manuals_programs_have_the_right_types(tmp_path):
    pytest.importorskip("mypy")
    # Unless houserule's own types are found, this is ignored for nothing, which is an error.
    programs = {"canary.py": "import houserule\nhouserule.roll(1)  # type: ignore[arg-type]\n"}
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        session = ""
        for block in MarkdownIt().parse(page.read_text("utf-8")):
            if titled := re.fullmatch(r'python title="(.+)"', block.info):
                programs[titled[1]] = block.content
            elif block.info == "python":
                session += block.content
            elif block.info == "pycon":
                examples = doctest.DocTestParser().get_examples(block.content)
                session += "".join(one.source for one in examples)
        programs[f"page_{page.stem.replace('-', '_')}.py"] = session
    for name, text in programs.items():
        (tmp_path / name).write_text(text, "utf-8")
    shutil.copytree(ROOT / "interpreter", tmp_path / "houserule")
    shutil.copytree(ROOT / "dsl", tmp_path / "houserule" / "dsl")
    quiet = "--follow-imports=silent", "--ignore-missing-imports"
    # Sessions show values that may be None, and use their names again.
    loose = "--no-strict-optional", "--allow-redefinition"
    done = run("-m", "mypy", "--strict", *quiet, *loose, *programs, cwd=tmp_path)
    assert done.returncode == 0, done.stdout


def test_a_result_that_comes_after_a_simulation_has_failed_is_dropped():
    class Late(Executor):
        """Settles its futures even once they are cancelled, as Dask does."""

        def submit(self, *_):
            futures.append(Future())
            if len(futures) == 1:
                futures[0].set_exception(houserule.Error("It failed."))
            return futures[-1]

    futures = []
    with pytest.raises(houserule.Error, match="It failed"):
        houserule.simulate("1d6", trials=50_000_000, executor=Late())
    futures[1].set_result({})
    assert futures[1].cancelled()
