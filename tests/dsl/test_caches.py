"""The cache folder changes no result, whatever it holds."""

import pytest

import houserule
from houserule.dsl.source import events
from houserule.dsl.source.errors import Source

SOURCE = Source("game.yaml", "a: &x [1, 'é']\nb: *x\n")


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(events, "cache_file", lambda name: tmp_path / name)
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


def test_a_users_text_is_not_cached(file):
    houserule.loads("include: part.yaml", sources={"part.yaml": "constants: {secret: 1}"})
    assert list(file.parent.iterdir()) == []
