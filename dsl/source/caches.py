"""The user's cache folder, which makes later starts quicker. Nothing depends on it."""

from __future__ import annotations

import json
import zlib
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from .errors import Source


def cache_file(name: str) -> Path | None:
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError):  # the latter with no home directory
        # With no home, some versions of platformdirs name a folder `~` in the current one.
        if (folder := user_cache_path("houserule")).is_absolute():
            folder.mkdir(parents=True, exist_ok=True)
            return folder / name
    return None


def _copy_of(source: Source, kind: str) -> Path | None:
    return cache_file("-".join(PurePath(source.name).parts[-2:]) + f".{kind}")


def keep(source: Source, kind: str, version: object, data: object) -> None:
    """Save what was made of a bundled file, in the form that `version` names."""
    with suppress(OSError):
        if file := _copy_of(source, kind):
            file.write_bytes(zlib.compress(json.dumps([version, source.text, data]).encode()))


def kept(source: Source, kind: str, version: object) -> Any:
    """Or None. A copy holds the text that it is for, and zlib's checksum tells if it is whole."""
    with suppress(OSError, ValueError, TypeError, zlib.error):
        if file := _copy_of(source, kind):
            *made_for, data = json.loads(zlib.decompress(file.read_bytes()))
            return data if made_for == [version, source.text] else None
    return None
