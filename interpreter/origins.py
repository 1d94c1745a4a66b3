"""What a game was loaded from. That is all of it that goes into a pickle."""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from attrs import asdict

from .analysis.game import Game
from .dsl.check.program import Program, check_program
from .dsl.source.document import source_of
from .dsl.source.errors import Cancelled, Place
from .dsl.source.files import Layers
from .dsl.source.limits import DEFAULT_LIMITS, Limits, Stop, check_limits
from .dsl.source.shelf import Shelf
from .dsl.source.stores import DISK, AsItWas, Store, Texts
from .rolls import Roll, Roller
from .runtime.meter import Cancel, check_watchers

# A worker is sent the same few games again and again, and sends back rolls that belong to them.
_unpickled: Shelf[Game[Roll]] = Shelf(16)


class Origin(NamedTuple):
    """A bundled `name` or a path, or else a `text` that goes by that name."""

    name: str | Path | None
    text: str | None = None
    store: Store = DISK
    may_read: Callable[[Path], bool] | None = None

    def checked(self, limits: Limits, cancel: Cancel | None, whole: bool = True) -> Program:
        check_limits(limits)
        check_watchers(cancel)
        watched: list[Layers] = []

        def gather(found: Layers) -> None:
            watched.append(found)
            found.allowance.is_stopped = cancel.is_set if cancel else None
            self._gather(found)

        try:
            return check_program(gather, limits, whole)
        except Stop:
            raise Cancelled("The work was cancelled.") from None
        finally:
            for found in watched:
                found.allowance.is_stopped = None

    def _gather(self, found: Layers) -> None:
        name, text, store, may_read = self
        found.may_read = may_read or found.may_read
        if text is None:
            if isinstance(name, Path):
                return found.add_path(name, None, store)
            return found.add_named(str(name), Path(), None, store)
        shown, most = "<text>" if name is None else str(name), found.allowance.limits.bytes
        size = len(text) if len(text) > most else len(text.encode("utf-8", "replace"))
        found.allowance.spend("bytes", size, Place(source_of("", shown), 0, 0))
        return found.add_source(source_of(text, shown), None if name is None else Path(name), store)

    def loaded(self, limits: Limits, cancel: Cancel | None = None) -> Game[Roll]:
        game = Game(self.checked(limits, cancel), Roller, reduced=self.reduced)
        if isinstance(self.store, Texts):
            self.store.let_go()
        return game

    def reduced(self, game: Game[Any]) -> tuple[Any, ...]:
        """Bundled files go by name. Others go whole, since they may be changed or gone."""
        layers, store = game.program.layers, self.store
        files = {
            one.path: one.source.data
            for one in layers
            if one.path and one.source.data is not None and not one.folder.shown
        }
        files |= store.files if isinstance(store, AsItWas) else {}
        characters = sorted({one.path for one in game.cast.members.values() if not one.game})
        defaults = asdict(DEFAULT_LIMITS)
        limits = {name: n for name, n in asdict(game.limits).items() if n != defaults[name]}
        kept = (store.used, None) if isinstance(store, Texts) else (None, (files, characters))
        recipe = self.name, self.text, *kept, bool(self.may_read), limits, game.as_given
        packed = zlib.compress(pickle.dumps(recipe))
        if _unpickled.get(packed) is None:
            _unpickled.put(packed, game)
        return _unpacked, (packed,)


def _unpacked(packed: bytes) -> Game[Roll]:
    if game := _unpickled.get(packed):
        return game
    name, text, texts, on_disk, is_guarded, limits, constants = pickle.loads(
        zlib.decompress(packed)
    )
    files: Mapping[Path, bytes]
    files, characters = on_disk or ({}, ())
    store = AsItWas(files) if texts is None else Texts(texts)
    may_read = {*files, *characters}.__contains__ if is_guarded and texts is None else None
    game = Origin(name, text, store, may_read).loaded(Limits(**limits))
    return _unpickled.put(packed, game.with_constants(constants) if constants else game)
