"""The Python end of a site's Web Worker. It runs in Pyodide, where it is imported first."""

from __future__ import annotations

import base64
import gc
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

# A worker has one thread, and no clock of processor time.
time.thread_time = time.perf_counter
os.environ["XDG_CACHE_HOME"] = str(Path(__file__).with_name("cache"))  # filled as a site is built


class _Wanted(BaseException):
    """Unwinds a question, which is asked again once the worker has fetched this package."""


class _Awaited:
    """An import finder for the packages that are fetched when they are first needed."""

    def __init__(self, names: list[str]) -> None:
        self.names = set(names)

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.names:
            raise _Wanted(name)


class Engine:
    """Everything that crosses to JavaScript is JSON, with a file's bytes in base 64."""

    def __init__(self, site: str) -> None:
        self._site = json.loads(site)
        self._folder = Path(self._site["folder"])
        self._held: dict[str, str] = {}
        self._awaited = _Awaited(self._site["packages"])
        sys.meta_path.insert(0, self._awaited)
        gc.set_threshold(50_000)

        from houserule.workbench.folder.workspace import Workspace

        for folder in (self._folder, *map(self._folder.joinpath, self._site["folders"])):
            folder.mkdir(parents=True, exist_ok=True)
        self.hold("{}")
        self._workspace = Workspace(self._site["game"], self._folder)

    def hold(self, own: str) -> None:
        """Make the folder hold the site's files, with the visitor's own in front of them."""
        files = self._site["files"] | json.loads(own)
        for key in self._held.keys() - files.keys():
            (self._folder / key).unlink()
        for key, data in files.items() - self._held.items():
            (path := self._folder / key).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(data))
        self._held = files

    def written(self) -> str:
        """The files that have changed since it was last asked, or since `hold`."""
        found = {
            os.path.relpath(path, self._folder): base64.b64encode(path.read_bytes()).decode()
            for path in Path(*self._folder.parts[:2]).rglob("*")
            if path.is_file()
        }
        changed, self._held = dict(found.items() - self._held.items()), found
        return json.dumps(changed)

    def admit(self, package: str) -> None:
        """Import it here, so that this does not count against a question's time."""
        self._awaited.names.discard(package)
        __import__(package)

    def answer(self, route: str, body: str, is_cancelled: Callable[[], bool]) -> str:
        from houserule.workbench.messages import Malformed, Request, answer

        cancel = SimpleNamespace(is_set=is_cancelled)
        try:
            reply = answer(route, Request(self._workspace, json.loads(body), cancel))
        except _Wanted as wanted:
            return json.dumps({"wanted": str(wanted)})
        except Malformed as error:
            reply = {"problems": [{"message": str(error)}]}
        except ModuleNotFoundError as error:
            message = f"This question needs `{error.name}`, which does not run in a browser."
            hint = "Download the game, and ask it of houserule on your computer."
            reply = {"problems": [{"message": message, "hint": hint}]}
        return json.dumps({"reply": reply})
