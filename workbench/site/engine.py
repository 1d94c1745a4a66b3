"""Pack houserule and its libraries for Pyodide, compiled ahead so that they start quickly."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Iterator
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from ..bundle import STATIC
from . import runtime

# These are pure Python, so a site has the very versions that are installed here.
_LIBRARIES = (
    "attrs",
    "jinja2",
    "lark",
    "markdown-it-py",
    "markupsafe",
    "mdurl",
    "platformdirs",
    "ruamel.yaml",
)
# In an editable install, each is a folder of its own.
_PACKAGES = ("houserule", "houserule.dsl", "houserule.rulesets", "houserule.workbench")
_DATA = (".py", ".lark", ".yaml", ".csv", ".md", ".html", ".css")
_LEFT_OUT = ("cli/", "workbench/page/", "workbench/static/", "workbench/site/")
_ENGINES_KEPT = 3
_HERE = Path(__file__).parent


def _library_files() -> Iterator[tuple[str, bytes]]:
    for library in _LIBRARIES:
        for file in metadata.files(library) or ():
            if file.suffix in _DATA and file.parts[0] != "..":
                yield file.as_posix(), file.read_binary()


def _own_files() -> Iterator[tuple[str, bytes]]:
    for package in _PACKAGES:
        folder = Path(import_module(package).__path__[0])
        for path in folder.rglob("*"):
            name = Path(*package.split(".")[1:], path.relative_to(folder)).as_posix()
            if path.suffix in _DATA and not name.startswith(_LEFT_OUT):
                yield f"houserule/{name}", path.read_bytes()
    beside_the_language = Path(import_module("houserule.dsl").__path__[0]).with_name("grammar.lark")
    yield "houserule/grammar.lark", beside_the_language.read_bytes()
    yield "boot.py", (_HERE / "boot.py").read_bytes()


def _compile(sources: dict[str, bytes], pyodide: Path, say: runtime.Say, folder: Path) -> None:
    say("Compiling houserule for browsers.")
    earlier = sorted(runtime.cache_folder().glob("engine-*"), key=os.path.getmtime)
    for one in earlier[:-_ENGINES_KEPT]:
        shutil.rmtree(one, ignore_errors=True)
    with TemporaryDirectory(prefix="houserule-") as scratch:
        for name, data in sources.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(data)
        runtime.run_node(STATIC / "ahead.mjs", "compile", pyodide, scratch, folder)


def engine_files(say: runtime.Say) -> dict[str, Path]:
    """What the worker loads, by the names that it knows them by."""
    pyodide = runtime.pyodide(say)
    packages = {f"{name}.zip": runtime.package(name, say) for name in runtime.WHEELS}
    sources = {
        **{f"libraries/{name}": data for name, data in _library_files()},
        **{f"own/{name}": data for name, data in _own_files()},
        "compiling.py": (_HERE / "compiling.py").read_bytes(),
    }
    digest = hashlib.sha256(repr([pyodide.name, *sorted(sources.items())]).encode()).hexdigest()
    compiled = runtime.cached(f"engine-{digest[:12]}", partial(_compile, sources, pyodide, say))
    return {
        "loader.js": pyodide / "pyodide.mjs",
        "pyodide.js": pyodide / "pyodide.asm.mjs",
        "lock.json": pyodide / "pyodide-lock.json",
        "pyodide.bin": pyodide / "pyodide.bin",
        "libraries.zip": compiled / "libraries.zip",
        "houserule.zip": compiled / "houserule.zip",
        **packages,
    }


def notices() -> str:
    """The licences of what the engine is made of."""
    parts = [
        f"Pyodide {runtime.PYODIDE} is under the Mozilla Public License 2.0, "
        "https://mozilla.org/MPL/2.0/. Its source is at https://github.com/pyodide/pyodide. It "
        "holds Python, whose licence is at https://docs.python.org/3.14/license.html.",
        "NumPy and python-flint have their licences in their zip files, beside this file. Those "
        "of FLINT, GMP and MPFR are among them. Sources: https://github.com/numpy/numpy and "
        "https://github.com/flintlib/python-flint.",
    ]
    for library in _LIBRARIES:
        licences = (one for one in metadata.files(library) or () if "LICENSE" in one.name)
        heading = f"{library} {metadata.version(library)}"
        parts += [f"{heading}\n\n{one.read_text('utf-8').strip()}" for one in licences]
    return f"\n\n{'-' * 80}\n\n".join(parts) + "\n"
