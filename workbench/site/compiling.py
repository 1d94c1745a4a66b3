"""Runs in Pyodide as a site is built, since only that Python writes the bytecode that it reads.

It turns the sources in /sources into two zips in /compiled. `libraries.zip` stands in for the
standard library, and `houserule.zip` is unpacked at the start.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source
from marshal import dumps
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_LIBRARIES, _OWN = Path("/sources/libraries"), Path("/sources/own")
_UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # a header that names no source


def _files(folder: Path) -> dict[str, Path]:
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): path for path in found}


def _bytecode(name: str, path: Path) -> bytes:
    if (left_by_import := Path(cache_from_source(str(path)))).exists():
        return _UNCHECKED + left_by_import.read_bytes()[len(_UNCHECKED) :]
    return _UNCHECKED + dumps(compile(path.read_bytes(), name, "exec", dont_inherit=True))


def _pack(target: str, files: dict[str, Path], compiled: set[str]) -> None:
    with ZipFile(f"/compiled/{target}", "w") as archive:
        for folder in sorted({one for name in files for one in Path(name).parents[:-1]}):
            archive.writestr(ZipInfo(f"{folder}/"), b"")  # A namespace package needs its entry.
        for name, path in sorted(files.items()):
            if name.endswith(".py") and str(path) in compiled:
                archive.writestr(ZipInfo(name + "c"), _bytecode(name, path), ZIP_DEFLATED)
            else:
                archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)


def main() -> None:
    """Of the libraries, only what houserule imports is compiled: the rest stays as its source."""
    standard = next(one for one in sys.path if one.endswith(".zip"))
    with ZipFile(standard) as archive:
        archive.extractall(_LIBRARIES)
    sys.path[:0] = [str(_OWN), str(_LIBRARIES)]
    sys.dont_write_bytecode = False
    import_module("boot")
    own = _files(_OWN)
    for name in (one for one in own if one.endswith(".py")):
        with suppress(ImportError):  # It needs NumPy, say, or a server.
            import_module(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
    houserule = import_module("houserule")
    houserule.load(next(iter(houserule.bundled())))  # which leaves the parser's tables in the cache
    own |= {f"cache/{name}": path for name, path in _files(_OWN / "cache").items()}
    paths = (str(getattr(module, "__file__", "")) for module in list(sys.modules.values()))
    imported = {path.replace(standard, str(_LIBRARIES)) for path in paths}
    _pack("libraries.zip", _files(_LIBRARIES), imported)
    _pack("houserule.zip", own, set(map(str, own.values())))


if __name__ == "__main__":
    main()
