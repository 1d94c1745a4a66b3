"""A variant that takes what it can from a shared base gives what a load from nothing gives."""

import re

import attrs
import pytest

import houserule
from houserule.dsl.check import sharing
from houserule.dsl.core.nodes import Var
from houserule.dsl.core.types import RESULT, Member, Outcome, Scale, Sheet, spelled, types_in
from houserule.dsl.source import files
from houserule.dsl.source.errors import Place

BASE = """
constants: {edge: 1, twice: edge * 2, greeting: 'Hello'}
scales:
  Size: {small: 1, large: edge + 2}
  Weapon: {knife: {damage: 1d4}, axe: {damage: 1d8}}
sheets:
  Hero:
    fields: {size: Size = small, hp: int = 5 + twice}
    derived: {reach: size.value + edge}
    checks:
      alive:
        when hp < 1: Dead.
rules:
  die:
    inputs: {bonus: int = edge}
    steps: {roll: 1d3, total: roll + bonus}
    says: "It shows {roll}."
  omen:
    steps:
      sign: {lookup: die().roll, 1: 'Crow', 2: 'Dove', 3: 'Owl'}
  pair:
    steps:
      both: different(omen(), 2)
  swing:
    inputs: {hero: Hero = Hero(), weapon: Weapon = axe}
    steps: {aim: die(hero.reach), harm: weapon.damage + aim.total, best: "max(harm, 3)"}
  either:
    steps: {first: swing().aim, second: die(), one: if 1d2 == 1 then first else second}
  lone:
    steps:
      mood: {lookup: 1d2, 1: 'Luck', 2: 'Doom'}
  many:
    steps: {tries: lone() for n in 1..2}
  wound:
    inputs: {hero: Hero}
    steps: {cut: {choose: [1, 2], habit: 1}}
    updates: {hero.hp: hero.hp - cut}
  brawl:
    inputs: {hero: Hero = Hero()}
    do: {blow: wound(hero), left: hero.hp + hero.reach, deep: swing().aim.roll}
    goal: most left
"""
EDITS = [
    "title: Only a name",
    "constants: {edge: 4}",
    "constants: {edge: 0.5}",
    "constants: {edge: 'Text'}",
    "constants: {edge: twice}",
    "constants: {twice: removed}",
    "constants: {Luck: 3}",
    "constants: {lucky: 3, other: lucky}",
    "constants: {first_of_all: 2, edge: first_of_all}",
    "constants: {edge: steady()}\nrules: {steady: {steps: {n: 7}}}",
    "constants: {twice: Hero(hp=1).reach}",
    "constants: {edge: Hero().hp}",
    "scales: {Size: {small: 7}}",
    "scales: {Size: {small: 1d2}}",
    "scales: {Size: [large, small]}",
    "scales: {Size: {huge: 9}}",
    "scales: {Bird: [Crow, Dove, Owl]}",
    "scales: {Weapon: {axe: {damage: 2d8}}}",
    "sheets: {Hero: {fields: {hp: int = 0}}}",
    "sheets: {Hero: {derived: {reach: 9}}}",
    "sheets: {Hero: {derived: {reach: hp, up: 1}}}\nrules: {m: {steps: {n: brawl().hero.up}}}",
    "sheets: {Hero: {fields: {hp: int = size.value}}}",
    "rules: {die: {steps: {total: original + 1}}}",
    "rules: {die: {steps: {roll: 2d3kh1}}}",
    "rules: {die: {steps: {roll: 1d4}}}",
    "rules: {die: {steps: {roll: 1d2, total: 1d6 + bonus}}, either: {steps: {x: 1}}}",
    "rules: {die: {steps: {roll: 1d2 + 1}}, m: {steps: {n: {lookup: die().roll, 2-3: 'A'}}}}",
    "rules: {die: {steps: {roll: 2}}}",
    "rules: {die: {steps: {total: roll > 1}}}",
    "rules: {die: {steps: {total: swing()}}}",
    "rules: {die: {steps: {extra: 1d6}}}",
    "rules: {die: {inputs: {bonus: int = 5}}}",
    "rules: {die: {inputs: {bonus: int}}}",
    "rules: {die: {says: removed}}",
    "rules: {die: {steps: {roll: {choose: [1, 2, 3], habit: 2}}}}",
    "rules: {die: removed}",
    "rules: {dye: {steps: {roll: 1d4}}}",
    "rulse: {die: {steps: {roll: 1d4}}}",
    "rules: {'die!': {steps: {roll: 1d4}}}",
    "rules: {omen: {steps: {sign: {lookup: die().roll, 1-3: 'Crow'}}}}",
    "rules: {swing: {steps: {best: original + 1}}}",
    "rules: {max: {inputs: {a: int, b: int}, steps: {c: a * b}}}",
    "rules: {mine: {steps: {n: swing() + die()}}}",
    "rules: {die: {steps: {total: original + luck, luck: 1d2}}, m: {steps: {n: swing().aim.luck}}}",
    "rules: {die: {inputs: {more: int = 1}, steps: {total: original + more}}}",
    "rules: {swing: {steps: {aim: 2, harm: 3}}}",
    "rules: {lone: {steps: {held: '[1, 2]'}}}",
    "rules: {wound: {updates: {hero.size: large}}}",
    "rules: {wound: {steps: {cut: {choose: [1, 2, 3], habit: 3}}}}",
]


def lowered(thing, names):
    """Checked code as plain data, with its variables numbered as they come."""
    if isinstance(thing, Place):
        return str(thing), thing.end
    if isinstance(thing, Var):
        return names.setdefault(thing.id, len(names))
    if isinstance(thing, Scale | Sheet):
        return thing.name
    if isinstance(thing, Member):
        return thing.sheet.name, names.setdefault(thing.roster, len(names)), thing.owners
    if isinstance(thing, Outcome):  # kept code reads only the result from it
        return thing.rule, spelled(thing.slots[RESULT].type)
    if attrs.has(type(thing)):
        if id(thing) in names.setdefault("open", set()):
            return "circle"
        names["open"].add(id(thing))
        parts = lowered(attrs.astuple(thing, recurse=False), names)
        names["open"].remove(id(thing))
        return type(thing).__name__, parts
    if isinstance(thing, dict):
        return lowered(list(thing.items()), names)
    return [lowered(one, names) for one in thing] if isinstance(thing, list | tuple) else thing


def steps_within(outcome):
    calls = (one for one in types_in(outcome) if isinstance(one, Outcome))
    return {(one.rule, *((n, spelled(s.type)) for n, s in one.slots.items())) for one in calls}


def all_about(text, sources):
    try:
        game = houserule.loads(text, sources=sources)
    except houserule.Error as error:
        return str(error), None
    found = {"constants": game.constants, "index": lowered(list(game.index.values()), {})}
    found["rules"] = [(one.steps, one.result_type, one.updates) for one in game.rules.values()]
    found["changes"] = [(one.action, one.path) for one in game.changes]
    found["warnings"] = list(map(str, game.warnings))
    for name in game.rules:
        checked = game._game.rule(name)
        found[name, "types"] = steps_within(checked.outcome), lowered(checked.choices, {})
        sheets = [one for one in types_in(checked.outcome) if isinstance(one, Sheet)]
        assert all(one is game._game.program.sheets[one.name] for one in sheets if one.authored)
        if sources:
            found[name, "code"] = lowered(game._game.definitions.functions[name], {})
        if name in ("either", "brawl", "mine", "m", "lead", "stat_points"):
            try:
                roll = game.roll(name, seed=1)
                found[name] = roll.steps, roll.explain(), roll.narrate()
            except houserule.Error as error:
                found[name] = str(error)
    kept = game._game.definitions.kept
    return found, {name for name in game.rules if ("rules", name) not in kept} if kept else None


def both_ways(text, monkeypatch, sources=None):
    """The rules that were checked again, or None if nothing was kept."""
    for _ in range(2):
        houserule.loads(re.match("extends: .*", text)[0], sources=sources)
    shared, checked = all_about(text, sources)
    with monkeypatch.context() as patch:
        patch.setattr(sharing, "base_of", lambda *_: None)
        if sources:
            patch.setattr(files.readings, "get", lambda _: None)
        fresh, none_kept = all_about(text, sources)
    assert shared == fresh and none_kept is None
    return checked


@pytest.mark.parametrize("edit", EDITS)
def test_a_variant_is_the_same_either_way(edit, monkeypatch):
    both_ways(f"extends: base\n{edit}", monkeypatch, {"base": BASE})


@pytest.mark.parametrize(
    ("edit", "checked"),
    [
        ("die: {steps: {total: original + 1}}", "die"),
        ("swing: {steps: {harm: 2d6, luck: 1d2}}", "swing"),
        ("die: {steps: {roll: 1d3 + 0}}", "die omen brawl"),
        ("wound: {steps: {cut: {choose: [2, 1], habit: 1}}}", "wound"),
    ],
)
def test_what_an_edit_cannot_reach_is_kept(edit, checked, monkeypatch):
    text = f"extends: base\nrules: {{{edit}}}"
    # `pair` looks inside the rules that it calls.
    assert both_ways(text, monkeypatch, {"base": BASE}) == {"pair", *checked.split()}


def test_a_variant_of_a_variant_is_the_same_either_way(monkeypatch):
    middle = "extends: base\nconstants: {edge: 2}\nrules: {many: removed, new: {steps: {n: 1}}}"
    text = "extends: middle\nrules: {lone: {steps: {held: 1}}}"
    assert both_ways(text, monkeypatch, {"base": BASE, "middle": middle})


def test_a_new_formula_on_a_sheet_keeps_its_users(monkeypatch):
    text = "extends: base\nsheets: {Hero: {derived: {reach: original + 1}, fields: {hp: int = 3}}}"
    assert both_ways(text, monkeypatch, {"base": BASE}) == {"pair"}


def test_a_chain_of_calls_that_grows_through_kept_rules_is_too_long():
    limits, sources = houserule.Limits(calls=3), {"base": BASE}
    for _ in range(3):
        houserule.loads("extends: base", sources=sources, limits=limits)
    text = "extends: base\nrules: {die: {steps: {total: original + n()}}, n: {steps: {n: 1}}}"
    with pytest.raises(houserule.LimitError, match="calls"):
        houserule.loads(text, sources=sources, limits=limits)


def test_a_bundled_variant_is_the_same_either_way(monkeypatch):
    text = houserule.bundled()["quad-strict"].read_text("utf-8")
    both_ways("extends: quad\n" + text.replace("extends: quad\n", ""), monkeypatch)


@pytest.mark.parametrize(
    ("edit", "checked", "power"),
    [
        ("rules: {die: {steps: {n: 2}}}", {"die"}, 2),
        ("constants: {edge: 5}", {"lead"}, 6),
        ("rules: {lead: {inputs: {hero: Hero = Hero(hp=7)}}}", {"lead"}, 7),
    ],
)
def test_a_base_that_names_characters_is_shared(edit, checked, power, monkeypatch):
    base = """
    characters: party
    constants: {edge: 1}
    sheets: {Hero: {fields: {hp: int = edge + 1}}}
    rules:
      die: {steps: {n: 1}}
      lead: {inputs: {hero: Hero = ann}, steps: {power: hero.hp}}
    """
    text, sources = f"extends: base\n{edit}", {"base": base, "party/ann.yaml": "name: Ann"}
    assert both_ways(text, monkeypatch, sources) == checked
    assert houserule.loads(text, sources=sources).roll("lead").value == power


def test_a_shared_base_still_counts_against_the_limits():
    limits = houserule.Limits(terms=400)
    for _ in range(3):
        houserule.loads("extends: base", sources={"base": BASE}, limits=limits)
    long = "extends: base\nconstants: {a: [" + "1, " * 150 + "1]}"
    with pytest.raises(houserule.LimitError, match="terms"):
        houserule.loads(long, sources={"base": BASE}, limits=limits)
