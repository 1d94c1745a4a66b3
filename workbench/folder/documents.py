"""A file's bytes as an editor's text, and back."""

from __future__ import annotations

import codecs
import hashlib
import json
import re
from pathlib import Path

from attrs import frozen

from houserule import DEFAULT_LIMITS, Error

YAML = (".yaml", ".yml")
SUFFIXES = (*YAML, ".csv", ".tsv", ".md", ".markdown", ".json")


@frozen
class Document:
    """A file as the editor holds it. `version` is None if it is not on disk."""

    key: str
    text: str
    version: str | None


def version_of(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _limit(name: str) -> str:
    return "bytes" if name.lower().endswith((*YAML, ".json")) else "table_bytes"


def most_bytes(name: str) -> int:
    return int(getattr(DEFAULT_LIMITS, _limit(name)))


def sized(data: bytes, name: str) -> bytes:
    if len(data) > most_bytes(name):
        raise DEFAULT_LIMITS.passed(_limit(name))
    return data


def bytes_of(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return sized(file.read(most_bytes(path.name) + 1), path.name)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Error(f"Cannot read {path.name}: {error.strerror}.") from None


def _decoded(data: bytes, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        hint = "Choose Save As, and set the encoding to UTF-8. A spreadsheet calls that CSV UTF-8."
        raise Error(f"{name} is not saved as UTF-8.", hint=hint) from None


def text_of(data: bytes | None, name: str) -> str:
    return re.sub("\r\n?", "\n", _decoded(data or b"", name))


def encoded_like(text: str, old: bytes | None, name: str) -> bytes:
    """Keep the file's encoding and line ends."""
    if old is not None and text == text_of(old, name):
        return old
    old = old or b""
    if "\r\n" in _decoded(old, name):
        text = text.replace("\n", "\r\n")
    if old.startswith(codecs.BOM_UTF16_BE):
        return sized(codecs.BOM_UTF16_BE + text.encode("utf-16-be", "replace"), name)
    return sized(text.encode(json.detect_encoding(old), "replace"), name)
