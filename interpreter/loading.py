"""From a name, a path or a text to a `Ruleset`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from .dsl.core.index import Index
from .dsl.source.errors import Error
from .dsl.source.files import bundled_rulesets
from .dsl.source.limits import DEFAULT_LIMITS, Limits
from .dsl.source.stores import DISK, AsItWas, Texts
from .origins import Origin
from .ruleset import Ruleset
from .runtime.meter import Cancel

Sources = Mapping[str, str | bytes]


def load(
    name: str | os.PathLike[str],
    *,
    limits: Limits = DEFAULT_LIMITS,
    sources: Sources | None = None,
    cancel: Cancel | None = None,
) -> Ruleset:
    """Load a bundled ruleset by its name, or a file by its path.

    With `sources`, the name is one of those or a bundled one, and no file of yours is opened.
    """
    if not isinstance(name, str | os.PathLike):
        raise Error(f"`load` takes a name or a path, not {name!r:.40}.")
    if isinstance(name, str) and "\n" in name:
        raise Error("`load` takes a name or a path.", hint="For a ruleset's text, use `loads`.")
    if sources is not None:
        origin = Origin(os.fspath(name), None, Texts(sources))
    else:
        origin = Origin(name if isinstance(name, str) else Path(name))
    return Ruleset(origin.loaded(limits, cancel))


def loads(
    text: str,
    *,
    limits: Limits = DEFAULT_LIMITS,
    sources: Sources | None = None,
    path: str | os.PathLike[str] | None = None,
    may_read: Callable[[Path], bool] | None = None,
    unsaved: Mapping[Path, str] | None = None,
    cancel: Cancel | None = None,
) -> Ruleset:
    """Load a ruleset from text. It opens no file of yours, so it is safe for strangers'.

    It may extend bundled rulesets, and name any of the `sources`, which are texts by name.
    With `path` and no `sources`, the text stands in for that file, and may name files as that file
    could: all of them, or those that `may_read` allows. Each `unsaved` text stands in for its file.
    """
    return Ruleset(_origin(text, sources, path, may_read, unsaved).loaded(limits, cancel))


def index(
    text: str,
    *,
    limits: Limits = DEFAULT_LIMITS,
    sources: Sources | None = None,
    path: str | os.PathLike[str] | None = None,
    may_read: Callable[[Path], bool] | None = None,
    unsaved: Mapping[Path, str] | None = None,
    cancel: Cancel | None = None,
) -> Index:
    """The index of a ruleset that may have faulty formulas. It takes what `loads` does."""
    origin = _origin(text, sources, path, may_read, unsaved)
    return origin.checked(limits, cancel, whole=False).definitions.index


def _origin(
    text: str,
    sources: Sources | None,
    path: str | os.PathLike[str] | None,
    may_read: Callable[[Path], bool] | None,
    unsaved: Mapping[Path, str] | None,
) -> Origin:
    if not isinstance(text, str):
        raise Error("`loads` takes text.", hint='Decode bytes first: `data.decode("utf-8")`.')
    name = None if path is None else os.fspath(path)
    if sources is None:
        files = {one: held.encode("utf-8", "replace") for one, held in (unsaved or {}).items()}
        return Origin(name, text, AsItWas(files) if files else DISK, may_read)
    if unsaved:
        raise Error("With `sources` no file is opened, so put the `unsaved` texts among them.")
    if may_read or (name and Path(name).anchor):
        raise Error("With `sources` no file is opened, so give no `may_read` or absolute `path`.")
    return Origin(name, text, Texts(sources))


def bundled() -> dict[str, Path]:
    """The name and file of each ruleset that ships with houserule."""
    return dict(bundled_rulesets())
