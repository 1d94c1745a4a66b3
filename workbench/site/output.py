"""Write a site as a folder or a zip. It replaces only what an earlier build wrote."""

from __future__ import annotations

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from houserule import Error

from .runtime import write_zip

_LIST = "houserule-site.txt"
_SIGNATURE = "Made by `houserule site`, whose next build replaces these files:"


def _is_zip(target: Path) -> bool:
    return target.suffix.lower() == ".zip"


def _listed(target: Path) -> list[str]:
    """The lines of the list that a build leaves."""
    with suppress(OSError, KeyError, BadZipFile, UnicodeError):
        if not _is_zip(target):
            return (target / _LIST).read_text("utf-8").splitlines()
        with ZipFile(target) as archive:
            return archive.read(_LIST).decode().splitlines()
    return []


def check_replaceable(target: Path) -> None:
    if not os.path.lexists(target) or _listed(target)[:1] == [_SIGNATURE]:
        return
    if not _is_zip(target) and target.is_dir() and not any(target.iterdir()):
        return
    raise Error(
        f"{target} already exists, and is not a site that houserule made.",
        hint="It was left as it is. Choose another name.",
    )


def _swap(target: Path, staged: Path, names: list[str], aside: Path) -> None:
    """All or none. What the author added to the folder, such as .git or CNAME, stays."""
    present = {path.relative_to(target).as_posix() for path in target.glob("*/*")}
    present |= set(os.listdir(target))
    old = present & {*_listed(target)[1:], _LIST}
    if taken := sorted(present.intersection(names) - old):
        message = f"{target / taken[0]} already exists, and houserule did not make it."
        raise Error(message, hint="The folder was left as it is. Move that file away.")
    with ExitStack() as undo:
        moves = [(target / name, aside / name) for name in old]
        for source, place in moves + [(staged / name, target / name) for name in names]:
            place.parent.mkdir(parents=True, exist_ok=True)
            source.rename(place)
            undo.callback(place.rename, source)
        undo.pop_all()


def write(target: Path, files: dict[str, bytes]) -> None:
    check_replaceable(target)
    # With .nojekyll, GitHub Pages serves the files as they are.
    files = files | {".nojekyll": b""}
    files[_LIST] = "\n".join([_SIGNATURE, *sorted(files), ""]).encode()
    beside = target if target.is_dir() else target.parent
    beside.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".houserule-", dir=beside) as scratch:
        staged = Path(scratch, "new")
        if _is_zip(target):
            write_zip(staged, files)
        else:
            for name, data in files.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(data)
        if target.is_dir():
            _swap(target, staged, list(files), Path(scratch, "old"))
        else:
            staged.replace(target)
