"""Several files as one download, and the files in an upload."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from houserule import DEFAULT_LIMITS, Error

from .documents import SUFFIXES, most_bytes, sized

_MOST_BYTES = 5_000_000  # of one upload, unpacked


def zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(held := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return held.getvalue()


def unzipped(name: str, data: bytes) -> dict[str, bytes]:
    """A zip's files of a game's kinds, without hidden ones. Any other file is just itself."""
    if not name.lower().endswith(".zip"):
        return {name: sized(data, name)}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = [
                one
                for one in archive.infolist()
                if one.filename.lower().endswith(SUFFIXES)
                and not any(part[0] == "." for part in PurePosixPath(one.filename).parts)
            ]
            if len(entries) > DEFAULT_LIMITS.files:
                raise DEFAULT_LIMITS.passed("files")
            if sum(one.file_size for one in entries) > _MOST_BYTES:
                raise Error(f"{name} holds more than 5 MB.")
            files = {
                one.filename: sized(
                    archive.open(one).read(most_bytes(one.filename) + 1), one.filename
                )
                for one in entries
            }
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        hint = "Unpack it, and open the files in it."
        raise Error(f"{name} cannot be read as a zip.", hint=hint) from None
    if not files:
        raise Error(f"There is no ruleset, table or character in {name}.")
    return files
