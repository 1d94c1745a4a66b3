"""The cache folder changes no result, whatever it holds."""

import subprocess
import sys
import zlib

import pytest

import houserule
from houserule.dsl.source import caches, events
from houserule.dsl.source.errors import Source
from houserule.dsl.syntax import kept_trees, parser

SOURCE = Source("game.yaml", "a: &x [1, 'é']\nb: *x\n")


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(caches, "cache_file", lambda name: tmp_path / name)
    return tmp_path / "game.yaml.events"


def test_a_text_is_scanned_once(file, monkeypatch):
    first = events.cached(SOURCE)
    assert first == list(events.scanned(SOURCE))
    monkeypatch.delattr(events, "scanned")
    assert events.cached(SOURCE) == first


def test_an_outdated_damaged_or_unwritable_copy_is_passed_over(file):
    expected = list(events.scanned(SOURCE))
    events.cached(Source("game.yaml", "a: 2"))
    assert events.cached(SOURCE) == expected
    file.write_bytes(file.read_bytes()[:-9])
    assert events.cached(SOURCE) == expected
    file.unlink()
    file.mkdir()
    assert events.cached(SOURCE) == expected


def test_kept_trees_are_those_that_were_parsed_and_hold_nothing_of_a_users(file, monkeypatch):
    def loaded():
        monkeypatch.setattr(parser, "trees", {})
        monkeypatch.setattr(parser, "_characters_held", 0)
        kept_trees._seen.clear()
        game = houserule.loads("extends: quad\nconstants: {secret: 987 + 1}", limits=next(unshared))
        trees = {key: one and kept_trees._as_lists(one) for key, one in parser.trees.items()}
        return trees, game.roll("duel", {"a": "bob", "b": "max"}, seed=1).as_data()

    unshared = (houserule.Limits(dice=987_000 + n) for n in range(2))
    (parsed, roll), (kept, same_roll) = loaded(), loaded()
    assert (kept, same_roll) == (parsed, roll)
    (copy,) = file.parent.glob("*.trees")
    assert b"987 + 1" not in zlib.decompress(copy.read_bytes())


def test_a_bundled_game_needs_no_parser_once_it_is_cached(tmp_path):
    program = (
        "import sys, pathlib, houserule; from houserule.dsl.source import caches;"
        f"caches.cache_file = pathlib.Path({str(tmp_path)!r}).joinpath;"
        "houserule.load('quad').roll('check', {'skill': 9}).narrate(); print('lark' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", program]).strip() for _ in range(2)]
    assert runs == [b"True", b"False"]


def test_a_users_text_is_not_cached(file):
    houserule.loads("include: part.yaml", sources={"part.yaml": "constants: {secret: 1}"})
    assert list(file.parent.iterdir()) == []
