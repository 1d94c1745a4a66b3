"""tune, weigh and wider tables at the command line."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import houserule
from houserule.cli import main

BOTH = "compare old.yaml new.yaml"
TUNE = "tune quad attack attacker=bob target=bear --adjust target.armor=0-3 --to 2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_a_tuned_character_is_saved_with_the_variant():
    best = json.loads(run(f"{TUNE} --json"))["settings"][0]
    run(f"{TUNE} --save tough.yaml")
    odds = houserule.load("tough.yaml").odds("attack", {"attacker": "bob", "target": "bear"})
    assert float(odds.mean) == best["figure"]


def test_another_file_is_not_replaced():
    Path("mine.yaml").write_text("title: Mine\n")
    assert "already exists" in run(f"{TUNE} --save mine.yaml", 1)
    assert Path("mine.yaml").read_text() == "title: Mine\n"


def test_weigh_as_csv():
    assert run("weigh quad check skill=7 --csv").startswith("name,value,down,up,")


@pytest.mark.parametrize(
    "command", ["odds quad", "simulate -n 50 quad", "compare quad quad-strict"]
)
def test_a_spreadsheet_is_varied_and_a_bad_row_is_marked(command):
    Path("foes.csv").write_text("name,body,mind\nWolf,5,2\nOgre,x,1\nRat,1,1\n")
    printed = run(f"{command} attack attacker=bob --vary target=foes.csv --of hit")
    assert "Wolf" in printed and "Rat" in printed and "n/a with target=Ogre" in printed


def test_the_inputs_that_compare_shows_can_be_pasted():
    rule = "rules: {r: {inputs: {who: Hero, call: text}, steps: {n: 1d6 + %s}, examples: [%s]}}"
    sheets = "characters: [ann.yaml]\nsheets: {Hero: {fields: {luck: int = 0}}}\n"
    example = "{given: {who: ann, call: heads or tails}, mean: 3.5}"
    Path("ann.yaml").write_text("luck: 0")
    Path("old.yaml").write_text(sheets + rule % ("who.luck", example))
    Path("new.yaml").write_text(sheets + rule % ("2 * who.luck", example))
    shown = re.search(r'with (who=ann who.luck=-?\d+ "call=heads or tails")', run(BOTH))
    assert shown and "The odds move by" in run(f"{BOTH} r {shown[1]}")


def test_a_goal_that_is_a_condition_is_told_as_a_chance():
    step = "{choose: [4, 6], habit: 4}"
    Path("pick.yaml").write_text(
        f"rules: {{r: {{steps: {{n: {step}, won: 1d8 <= n}}, goal: most won}}}}"
    )
    told = run("strategy pick.yaml")
    assert "The chance of `won` is 75.00%." in told
    assert "loses 25.00%: the chance is then 50.00%." in told
