"""What the checker learns about each name: where it is defined, its type, and what uses it.

A name is known by its path in the ruleset, such as ("rules", "attack", "steps", "damage").
A scale's column, which is written across all of its words, is ("columns", scale, column).
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

from attrs import frozen

from ..source.document import spelling_of
from ..source.errors import Place
from ..source.outline import NAMED, SECTIONS, NamePath, Part
from .types import Type, spelled

_NO_MEANING = ("title", "about", "examples")
_FILED_UNDER = {"columns": "scales", "says": "rules"}

Unit = tuple[str, str]  # a section, and one name in it


@frozen
class Use:
    """The definition `user` names `name` at `place`. A name that uses itself reads `original`."""

    name: NamePath
    user: NamePath
    place: Place


@frozen
class Name:
    """`type` is None where there is no value, as for a scale, or where the definition is faulty."""

    path: NamePath
    place: Place
    type: str | None
    uses: tuple[Use, ...]


class Index(Mapping[NamePath, Name]):
    """It holds whatever could be checked, even if other parts of the ruleset are faulty.

    A variant's leaves to its `base` what is known of all but the `stale` units.
    """

    def __init__(self, root: Part, base: Index | None = None, stale: Collection[Unit] = ()) -> None:
        self.root, self._base, self._stale = root, base, stale
        self._types: dict[NamePath, Type] = {}
        self._uses: dict[NamePath, dict[Use, None]] = {}
        self._made_by: dict[NamePath, dict[Use, None]] = {}

    def note_type(self, path: NamePath, type: Type | None) -> None:
        if type:
            self._types[path] = type

    def note_use(self, use: Use) -> None:
        self._uses.setdefault(use.name, {})[use] = None
        self._made_by.setdefault(use.user, {})[use] = None

    def _holder(self, path: NamePath) -> Index:
        return self if self._base is None or unit_of(path) in self._stale else self._base

    def _uses_of(self, path: NamePath) -> list[Use]:
        inherited = () if self._base is None else self._base._uses.get(path, ())
        kept = [use for use in inherited if unit_of(use.user) not in self._stale]
        return [*kept, *self._uses.get(path, ())]

    def _made(self, user: NamePath) -> Collection[Use]:
        return self._holder(user)._made_by.get(user, ())

    def own_uses(self) -> Iterator[Use]:
        """Those that were noted here, and not in a base."""
        return (use for uses in self._made_by.values() for use in uses)

    @cached_property
    def _parts(self) -> dict[NamePath, list[Part]]:
        """The one part that defines each name, or the cells of a column."""
        found: dict[NamePath, list[Part]] = {}
        unread = [self.root]
        for part in unread:
            if len(part.path) == 4 and part.path[0] == "scales":
                found.setdefault(named_by(part.path), []).append(part)
            elif len(part.path) > 1 and not _is_section(part):
                found[part.path] = [part]
            unread += _meaningful(part)
        return found

    def __getitem__(self, path: NamePath) -> Name:
        place, type = self._parts[path][0].key.place, self._holder(path)._types.get(path)
        uses = sorted(self._uses_of(path), key=_as_written)
        return Name(path, place, spelled(type) if type else None, tuple(uses))

    def __iter__(self) -> Iterator[NamePath]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def about(self, path: NamePath) -> str:
        """What a rule or a sheet says of itself."""
        is_described = len(path) == 2 and path[0] in ("rules", "sheets")
        return self._parts[path][0].prose("about") if is_described else ""

    @staticmethod
    def sections(path: NamePath) -> list[str]:
        """Those that may stand directly under this path, such as a rule's `steps`."""
        shape: Any = SECTIONS
        for key in path:
            shape = shape.get(key, shape.get(NAMED)) if isinstance(shape, dict) else None
        return [key for key in shape if key != NAMED] if isinstance(shape, dict) else []

    def is_used(self, path: NamePath) -> bool:
        return any(use.user != path for use in self._uses_of(path))

    def is_written_at(self, path: NamePath, place: Place) -> bool:
        spans = (part.node.place for part in self._parts[path])
        return any(s.source is place.source and s.start <= place.start < s.end for s in spans)

    def uses_within(self, path: NamePath = ()) -> list[Use]:
        """What this definition, and each one inside it, names."""
        users = self._made_by if self._base is None else self._base._made_by | self._made_by
        within = (user for user in users if user[: len(path)] == path)
        return sorted((use for user in within for use in self._made(user)), key=_as_written)

    def reads_original(self, part: Part) -> bool:
        """Whether this definition builds on the one that it replaces."""
        uses, source = self._uses_of(part.path), part.key.place.source
        return any(use.user == use.name and use.place.source is source for use in uses)

    def reached(self, path: NamePath) -> list[NamePath]:
        """This name and everything on which its meaning rests, the nearest first."""
        found, seen = [path], {path}
        for current in found:
            used = [use.name for use in self._made(current)]
            for other in (*self._members(current), *used):
                if other not in seen and other in self._parts:
                    seen.add(other)
                    found.append(other)
        return found

    def _members(self, path: NamePath) -> Iterator[NamePath]:
        """A rule is all of its parts and a sheet its fields. A word or a cell needs its scale."""
        part = self._parts[path][0]
        if path[0] in ("scales", "columns"):
            yield "scales", path[1]
        elif path[2:3] == ("do",):
            yield from (row.path for row in part.children.values())
        elif len(path) == 2:
            for section in _meaningful(part):
                if path[0] == "rules" or section.key == "fields":
                    inside = section.children.values() if _is_section(section) else [section]
                    yield from (one.path for one in inside)

    def written(self, path: NamePath) -> Any:
        """Equal for two definitions that say the same, whatever their layout and comments."""
        part = self._parts[path][0]
        if (path[0] in ("scales", "rules", "sheets") and len(path) == 2) or part.children:
            if path[0] == "scales" and len(path) > 2:
                return None
            return list(part.children) if path[0] == "scales" else list(self._members(path))
        return [spelling_of(one.node) for part in self._parts[path] for one in self._in_force(part)]

    def _in_force(self, part: Part) -> Iterator[Part]:
        """A replaced definition still counts only through `original`."""
        for layer in part.layers():
            yield layer
            if not self.reads_original(layer):
                return


def _as_written(use: Use) -> tuple[Any, ...]:
    return use.place.file, use.place.start, use.user, use.name


def unit_of(path: NamePath) -> Unit:
    return _FILED_UNDER.get(path[0], path[0]), path[1]


def named_by(path: NamePath) -> NamePath:
    """The name that an entry of a ruleset defines, or helps to: a cell belongs to its column."""
    return ("columns", path[1], path[3]) if path[0] == "scales" and len(path) == 4 else path


def _is_section(part: Part) -> bool:
    is_inner = len(part.path) == 3 and part.path[0] in ("rules", "sheets")
    return is_inner and part.key not in ("until", "result", "goal", "against")


def _meaningful(part: Part) -> list[Part]:
    has_sections = not part.path or (len(part.path) == 2 and part.path[0] != "scales")
    return [one for key, one in part.children.items() if not (has_sections and key in _NO_MEANING)]
