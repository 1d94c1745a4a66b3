"""Where a ruleset's files are kept: on the disk, or as texts that a program holds."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from .document import decoded, read_source, source_of
from .errors import Error, Place, Source
from .limits import Allowance


class Store:
    """The disk."""

    def is_file(self, path: Path) -> bool:
        return path.is_file()

    def is_folder(self, path: Path) -> bool:
        return path.is_dir()

    def listing(self, folder: Path) -> list[Path]:
        return list(folder.glob("*"))

    def resolved(self, path: Path) -> Path:
        return path.resolve()

    def name_of(self, path: Path) -> str:
        return str(path)

    def read(self, path: Path, name: str, allowance: Allowance, limit: str) -> Source:
        return read_source(path, name, allowance, limit)


DISK = Store()


class AsItWas(Store):
    """The disk, except that some files hold other bytes: those first read, or unsaved ones."""

    def __init__(self, files: Mapping[Path, bytes]) -> None:
        self.files = {_absolute(path): data for path, data in files.items()}

    def is_file(self, path: Path) -> bool:
        return _absolute(path) in self.files or path.is_file()

    def is_folder(self, path: Path) -> bool:
        return path.is_dir() or any(_absolute(path) in one.parents for one in self.files)

    def listing(self, folder: Path) -> list[Path]:
        held = (folder / one.name for one in self.files if one.parent == _absolute(folder))
        return list(dict.fromkeys([*folder.glob("*"), *held]))

    def read(self, path: Path, name: str, allowance: Allowance, limit: str) -> Source:
        if (data := self.files.get(_absolute(path))) is not None:
            return held_source(data, name, allowance, limit)
        return read_source(path, name, allowance, limit)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


class Texts(Store):
    """Texts by name, with `/` between folders. No file is opened. `used` has those that were read.

    The mapping is listed only for a folder or a mistake, so it can stand for a large database.
    """

    def __init__(self, texts: Mapping[str, str | bytes]) -> None:
        if not isinstance(texts, Mapping):
            raise Error(f"`sources` is a mapping from name to text, not {texts!r:.40}.")
        self.texts = texts
        self.used: dict[str, str | bytes] = {}

    def let_go(self) -> None:
        """Keep only what was read, so that later changes to the mapping reach nothing."""
        self.texts = self.used

    def is_file(self, path: Path) -> bool:
        return path.as_posix() in self.texts

    def is_folder(self, path: Path) -> bool:
        return not self.is_file(path) and any(path in Path(str(one)).parents for one in self.texts)

    def listing(self, folder: Path) -> list[Path]:
        return [path for one in self.texts if (path := Path(str(one))).parent == folder]

    def resolved(self, path: Path) -> Path:
        return path

    def name_of(self, path: Path) -> str:
        return path.as_posix()

    def read(self, path: Path, name: str, allowance: Allowance, limit: str) -> Source:
        text = self.used[path.as_posix()] = self.texts[path.as_posix()]
        if not isinstance(text, str | bytes):
            raise Error(f"The source `{name}` must be text or bytes, not {text!r:.40}.")
        return held_source(text, name, allowance, limit)


def held_source(text: str | bytes, name: str, allowance: Allowance, limit: str) -> Source:
    nowhere = Place(Source(name, ""), 0, 0)
    allowance.spend(limit, len(text), nowhere)
    if isinstance(text, bytes):
        return decoded(text, name)
    data = text.encode("utf-8", "replace")
    allowance.spend(limit, len(data) - len(text), nowhere)
    return source_of(text, name, data)
