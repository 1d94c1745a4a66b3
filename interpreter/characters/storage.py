"""Change several files at once: all of them or none, whatever stops the process.

A save locks each folder that it writes in. For several files it then leaves a journal in each
folder, and a spare of each file's old bytes. Removing the first folder's journal is the moment at
which the save counts. Whoever next takes the locks and still finds that journal puts the spares
back, so a fault and a kill are mended by the same code. A file that was saved and then edited by
hand cannot go back: its spare is kept beside it, and that is reported.
"""

from __future__ import annotations

import json
import os
import stat
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..dsl.source.errors import Error
from ..dsl.source.files import bundled_folder

UNTOUCHED = "No file was changed."
_LOCK, _JOURNAL, _STAGED = ".houserule.lock", ".houserule.journal", ".houserule-{}.tmp"
_SECONDS_TO_WAIT = 10


class _Journal(NamedTuple):
    """`files` has each file of one save, with the digest of its new bytes and if it is new."""

    id: int
    files: list[tuple[Path, str, bool]]

    @property
    def folders(self) -> list[Path]:
        return _distinct(target.parent for target, _, _ in self.files)

    def spare(self, at: int) -> Path:
        return self.files[at][0].with_name(_STAGED.format(f"{self.id:x}-{at}"))

    def fresh(self, at: int) -> Path:
        """Where the new bytes wait. Once they have gone from there, the file has had them."""
        return self.files[at][0].with_name(_STAGED.format(f"{self.id:x}-{at}-new"))


def replace_files(contents: Mapping[Path, bytes], expected: Mapping[Path, bytes | None]) -> None:
    """Give each file its new contents, or raise `Error` and leave every file as it was.

    `expected` is what each file must hold now, or None if it must not exist yet. The owner and
    permissions stay, and a symbolic link is followed. A file that ships with houserule is refused.
    """
    targets: dict[Path, Path] = {}
    for path in contents:
        with _writing(path):
            target = Path(os.path.realpath(path))
            if targets.setdefault(target, path) is not path:
                raise Error(f"{path} would be written twice.", hint=UNTOUCHED)
            if is_bundled(target):
                message = f"{path} is part of houserule itself, so it cannot be changed."
                raise Error(message, hint="Keep your own copy in another folder.")
    with _writing(*contents), _settled(target.parent for target in targets):
        for target, path in targets.items():
            _check(path, target, expected[path])
        targets = {t: path for t, path in targets.items() if contents[path] != expected[path]}
        files = [(t, _digest(contents[p]), expected[p] is None) for t, p in targets.items()]
        journal = _Journal(int.from_bytes(os.urandom(6)), files)
        folders = journal.folders if len(files) > 1 else []  # one rename needs no journal
        for folder in folders:
            _write_journal(folder, journal)
        fresh = {target: journal.fresh(at) for at, target in enumerate(targets)}
        for at, (target, path) in enumerate(targets.items()):
            _stage(fresh[target], contents[path], target)
            # The old bytes are staged too, so that going back needs no room on the disk.
            if folders and (old := expected[path]) is not None:
                _stage(journal.spare(at), old, target)
        _flush(folders)
        for target, path in targets.items():
            _check(path, target, expected[path])  # an editor takes no lock
            with _writing(path):
                os.replace(fresh[target], target)
        _flush(journal.folders)
        if folders:
            os.unlink(folders[0] / _JOURNAL)
            _flush(folders[:1])


def await_saves(path: Path) -> None:
    """Before a file is read: wait for a save in its folder, or undo one that was cut short."""
    try:
        folder = Path(os.path.realpath(path)).parent
    except ValueError:
        return  # no file has this name, as reading it will say
    if os.path.exists(folder / _LOCK) or os.path.exists(folder / _JOURNAL):
        try:
            with _settled([folder]):
                pass
        except OSError as error:
            if _read_journal(folder):
                raise Error(
                    f"A save in the folder of {path} is not finished: {_reason(error)}.",
                    hint="Try again, as a user who may write in that folder.",
                ) from None


def _reason(error: Exception) -> object:
    if isinstance(error, TimeoutError):
        return "another program is still saving there"
    return getattr(error, "strerror", None) or error


@contextmanager
def _writing(*paths: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        named = " and ".join(map(str, paths))
        raise Error(f"Cannot write {named}: {_reason(error)}.", hint=UNTOUCHED) from None


def _check(path: Path, target: Path, expected: bytes | None) -> None:
    if expected is None and target.exists():
        raise Error(f"{path} already exists.", hint="It was left as it is. Choose another name.")
    if expected is None:
        return
    if not target.is_file() or target.read_bytes() != expected:
        hint = f"{UNTOUCHED} Try again, to start from what it holds now."
        raise Error(f"{path} has changed since it was read.", hint=hint)
    if not os.access(target, os.W_OK) or not target.stat().st_mode & 0o222:
        raise Error(f"{path} is read-only.", hint=UNTOUCHED)
    if target.stat().st_nlink > 1:
        raise Error(
            f"{path} has another name, a hard link, which would keep the old values.",
            hint=f"{UNTOUCHED} Make the other name a symbolic link, or a copy.",
        )


def is_bundled(path: Path) -> bool:
    folder = Path(os.path.realpath(path)).parent
    # In an editable install the folder holds links, so each file is resolved.
    return any(file.resolve().parent == folder for file in bundled_folder().rglob("*.yaml"))


def _digest(data: bytes) -> str:
    from hashlib import sha256

    return sha256(data).hexdigest()


def _stage(staged: Path, data: bytes, like: Path | None = None) -> None:
    """Write beside the target, since only a rename within one disk is atomic."""
    from shutil import copystat

    with staged.open("xb") as file:
        if like and like.exists():
            if os.name == "posix":
                old = like.stat()
                # Only root may give a file away, but others may still keep its group.
                for owner in (-1, old.st_uid):
                    with suppress(OSError):
                        os.fchown(file.fileno(), owner, old.st_gid)
            copystat(like, staged)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _flush(folders: Iterable[Path]) -> None:
    """Keep the order of steps through a power cut, on systems that can flush a folder."""
    for folder in folders:
        with suppress(OSError), ExitStack() as closing:
            closing.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            os.fsync(descriptor)


def _write_journal(folder: Path, journal: _Journal) -> None:
    """Paths are relative where they can be, so that a copy of the folder is mended in itself."""
    files = [
        (os.path.relpath(target, folder) if target.drive == folder.drive else str(target), *rest)
        for target, *rest in journal.files
    ]
    _stage(folder / _JOURNAL, json.dumps([journal.id, files]).encode())


def _read_journal(folder: Path) -> _Journal | None:
    """One that was not written to its end stands for nothing, as no file has changed by then."""
    path = folder / _JOURNAL
    if not path.is_file():
        return None
    # Where people cannot replace each other's files, a journal must not do that for them.
    if folder.stat().st_mode & stat.S_ISVTX and path.lstat().st_uid not in (0, os.geteuid()):
        return None
    try:
        id, files = json.loads(path.read_bytes())
        found = [
            (Path(os.path.normpath(folder / name)), digest, new) for name, digest, new in files
        ]
        return _Journal(int(id), found) if found else None
    except (FileNotFoundError, TypeError, ValueError):
        return None


def _distinct(folders: Iterable[Path]) -> list[Path]:
    """Those that exist, each under one of its names."""
    found: dict[tuple[int, int], Path] = {}
    for folder in filter(Path.is_dir, folders):
        found.setdefault(_identity(folder), folder)
    return list(found.values())


def _identity(folder: Path) -> tuple[int, int]:
    status = folder.stat()
    return status.st_dev, status.st_ino


@contextmanager
def _settled(wanted: Iterable[Path]) -> Iterator[None]:
    """Hold the folders' locks, with no unfinished save in them on the way in or out."""
    folders = _distinct(wanted)
    while True:
        with _interrupts_held(), ExitStack() as locks:
            # Everyone takes them in one order, so nobody waits in a circle.
            for folder in sorted(folders, key=_identity):
                locks.enter_context(_locked(folder))
            journals = filter(None, map(_read_journal, folders))
            involved = _distinct([*folders, *(one for j in journals for one in j.folders)])
            if involved == folders:
                _tidy(folders)
                try:
                    yield
                finally:
                    # What cannot be tidied now keeps its journal, for the next reader.
                    with suppress(OSError):
                        _tidy(folders)
                return
        folders = involved


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if sys.platform == "emscripten":  # In a browser, nothing else has these files.
        yield
        return
    from filelock import FileLock

    with FileLock(folder / _LOCK, _SECONDS_TO_WAIT, mode=0o666, poll_interval=0.005):
        try:
            yield
        finally:
            # Whoever waits on the removed file notices, and locks a new one.
            with suppress(OSError):
                os.unlink(folder / _LOCK)


def _tidy(folders: list[Path]) -> None:
    """Undo what does not count yet, and clear up. It can be cut short and run again."""
    edited: dict[Path, Path] = {}
    for folder in folders:
        journal = _read_journal(folder)
        if journal and _is_open(journal, journal.files[0][0].parent):
            edited |= _undo(journal)
    for folder in folders:
        for left in (*folder.glob(_JOURNAL), *folder.glob(_STAGED.format("*"))):
            with suppress(PermissionError):  # another user's, in a folder that all share
                os.unlink(left)
    if edited:
        raise Error(
            f"A save was cut short. It is undone, except in {' and '.join(map(str, edited))}, "
            "where there are later edits.",
            hint=f"What was there before the save is in {' and '.join(map(str, edited.values()))}."
            " Copy back the values that you want, and try again.",
        )


def _is_open(journal: _Journal, folder: Path) -> bool:
    found = _read_journal(folder)
    return found is not None and found.id == journal.id


def _undo(journal: _Journal) -> dict[Path, Path]:
    """Returns each file that was edited after it was saved, and where its old bytes are kept."""
    edited = {}
    for at, (target, digest, is_new) in enumerate(journal.files):
        if not (_is_open(journal, target.parent) and target.is_file()):
            continue
        held, spare = target.read_bytes(), journal.spare(at)
        kept = target.with_name(f"{target.name}.before-{journal.id:x}")
        if _digest(held) == digest:
            if is_new:
                os.unlink(target)
            elif spare.exists():
                os.replace(spare, target)
        elif spare.exists() and not journal.fresh(at).exists() and spare.read_bytes() != held:
            os.replace(spare, kept)
        if kept.exists():
            edited[target] = kept
    _flush(journal.folders)
    return edited


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C or a request to stop takes effect afterwards. Only the main thread gets signals."""
    import signal

    def release(held: list[int]) -> None:
        for number in held[:1]:
            signal.raise_signal(number)

    with ExitStack() as restore:
        held: list[int] = []
        restore.callback(release, held)
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
                number = getattr(signal, name, None)
                if number and (handler := signal.getsignal(number)) is not None:
                    restore.callback(signal.signal, number, handler)
                    signal.signal(number, lambda caught, _: held.append(caught))
        yield
