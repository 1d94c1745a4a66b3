"""The user's cache folder, which makes later starts quicker. Nothing depends on it."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path


def cache_file(name: str) -> Path | None:
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError):  # the latter with no home directory
        # With no home, some versions of platformdirs name a folder `~` in the current one.
        if (folder := user_cache_path("houserule")).is_absolute():
            folder.mkdir(parents=True, exist_ok=True)
            return folder / name
    return None
