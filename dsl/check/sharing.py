"""Check a variant by taking from its base, checked once, whatever its edits do not reach.

A unit is one constant, scale, stacking, sheet or rule. An edited unit is checked again. What uses
it is too, unless all that its check can see of it is the same: see `faces`. At
any doubt or fault the sharing is given up, and the variant is checked whole.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar, final

import attrs

from ..core.choices import PLAY
from ..core.index import Index, Unit, unit_of
from ..core.scope import Rule
from ..core.types import Sheet, Slot, loosened
from ..source.document import Node, Table, Text
from ..source.errors import Error
from ..source.files import Layer
from ..source.limits import Allowance
from ..source.outline import Outline, Part
from ..source.shelf import Shelf
from ..source.spelling import NAME, nearest
from .definitions import Checker
from .faces import Faces, Relinker

T = TypeVar("T")
Check = Callable[[list[Layer], Outline, Checker], T]
Graph = Mapping[Unit, Iterable[Unit]]

_SECTIONS = ("constants", "scales", "stacking", "sheets", "rules")
_VALUES = ("constants", "scales")  # what is worked out at loading, in order
_SETTLED_AS = {
    "constant": "constants",
    "column": "scales",
    "unrolled column": "scales",
    "stacking": "stacking",
    "sheet": "sheets",
    "rule": "rules",
}
_READS_BODIES = "different"  # the built-in that looks past the faces of the rules that it calls
_MOST_NEW_CONSTANTS = 50
_WORD = re.compile(rf"({NAME.pattern})(\s*[(（])?")


@final
class Base:
    """It is checked when a second variant needs it, so that a lone one pays nothing."""

    def __init__(self, layers: list[Layer]) -> None:
        self.layers = layers
        self.is_tried = False
        self.checked: _Checked | None = None

    def variant(self, layers: list[Layer], outline: Outline, check: Check[T]) -> T | None:
        """None if it must be checked whole."""
        return self.checked and _Variant(self.checked, layers, outline).checked(check)


@final
class _Checked:
    def __init__(self, definitions: Checker) -> None:
        self.definitions, self.parts = definitions, _units(definitions.index.root)
        self.needs = _needs(definitions.index, self.parts)
        self.words = {unit: set(_words(part)) for unit, part in self.parts.items()}
        self.rules = {name: definitions.rule(name) for name in definitions.rule_parts}
        self.characters = [
            (key, ("sheets", key.partition(" ")[0]), unit_of(user))
            for key, user in definitions.character_users
        ]
        self.faces = Faces(self.rules.values())

    @cached_property
    def users(self) -> dict[Unit, set[Unit]]:
        """By the index, and by mere mention, which covers what was only tried."""
        named: dict[str, list[Unit]] = {}
        for unit, part in self.parts.items():
            for name in [f"{unit[1]}("] if unit[0] == "rules" else _names(unit, part):
                named.setdefault(name, []).append(unit)
        found: dict[Unit, set[Unit]] = {unit: set() for unit in self.parts}
        for unit, words in self.words.items():
            mentioned = (one for word in words & named.keys() for one in named[word])
            for other in (*self.needs[unit], *mentioned):
                found[other].add(unit)
        for _, sheet, user in self.characters:
            found[sheet].add(user)
        return found

    def mentioning(self, names: set[str]) -> set[Unit]:
        return {unit for unit, words in self.words.items() if not words.isdisjoint(names)}


bases: Shelf[Base] = Shelf(4)


def base_of(layers: list[Layer], allowance: Allowance, check: Check[Any]) -> Base | None:
    inherited = [one for one in layers if one.main is not layers[-1].main]
    if not inherited:
        return None
    key = allowance.limits, *((one.source, one.main, one.lineage) for one in inherited)
    if (base := bases.get(key)) is None:
        # Its layers keep their files on the shelf, but nothing of the first variant's store.
        return bases.put(key, Base([one.detached() for one in inherited]))
    if not base.is_tried:
        budget = Allowance(allowance.limits, allowance.is_stopped)
        try:
            outline = Outline(base.layers, budget, problems := [])  # type: ignore[var-annotated]
            check(base.layers, outline, definitions := Checker(outline.root, budget, problems))
            if not problems:
                base.checked = _Checked(definitions)
        except (Error, RecursionError):
            pass  # a base need not be whole by itself
        finally:
            budget.is_stopped = None
        base.is_tried = True
    return base


class _Variant:
    def __init__(self, base: _Checked, layers: list[Layer], outline: Outline) -> None:
        self.base, self.old, self.layers, self.outline = base, base.definitions, layers, outline
        self.parts = _units(outline.root)
        for unit, part in self.parts.items():
            if _is_same(part, base.parts.get(unit)):
                self.parts[unit] = outline.root.section(unit[0])[unit[1]] = base.parts[unit]
        units = self.parts.keys() | base.parts.keys()
        self.edited = {one for one in units if self.parts.get(one) is not base.parts.get(one)}

    def checked(self, check: Check[T]) -> T | None:
        if self.old.may_name_characters != any(one.named("characters") for one in self.layers):
            return None
        stale, is_first = self._stale_at_first(), True
        while True:
            stale |= self._never_kept(stale)
            definitions = self._begun(stale)
            try:
                program = check(self.layers, self.outline, definitions)
            except (Error, RecursionError):
                return None
            finally:
                definitions.allowance.is_stopped = definitions.relinked = None
            if definitions.problems:
                return None
            changed = [one for one in stale if not self._has_same_face(definitions, one)]
            users = self.base.users
            further = {user for one in changed for user in users.get(one, ())}
            further.update(self._readers_of_changed_parts(definitions, stale))
            if further <= stale:
                is_sound = self._is_in_order(definitions.index, stale)
                return program if is_sound and self._is_shallow(definitions) else None
            # A change seldom goes past its first users. One that does is taken to go all the way.
            stale |= further if is_first else _reached(further - stale, users)
            is_first = False

    def _stale_at_first(self) -> set[Unit]:
        """A name that comes or goes can change what a word means anywhere."""
        base, renamed = self.base, set()
        reshaped = {one for one in self.edited if one[0] == "stacking"}
        for unit in self.edited:
            old, new = base.parts.get(unit), self.parts.get(unit)
            if not (old and new) or (unit[0] == "scales" and _shape(old) != _shape(new)):
                renamed.add(unit)
        names = {
            name
            for parts in (base.parts, self.parts)
            for unit in renamed & parts.keys()
            for name in _names(unit, parts[unit])
        }
        if constants := [name for section, name in renamed if section == "constants"]:
            is_many = len(constants) > _MOST_NEW_CONSTANTS
            names |= {word for word in self.old.guessed_at if is_many or nearest(word, constants)}
        reshaped |= renamed | base.mentioning(names)
        if any(section == "scales" for section, _ in renamed):
            reshaped |= {unit for unit, part in base.parts.items() if part.is_data}
        return self.edited | _reached(reshaped, base.users) | base.mentioning({_READS_BODIES})

    def _never_kept(self, stale: set[Unit]) -> set[Unit]:
        """Constants, columns and characters are worked out in order, so none may stay ahead of
        what it reads. A character is put in its place by the check of whatever names it. And only
        a rule can be relinked to a new sheet."""
        users, reached = self.base.users, _reached(stale, self.base.users)
        found = {one for one in reached if one[0] in _VALUES}
        found |= {user for _, sheet, user in self.base.characters if sheet in reached}
        sheets = (one for one in stale if one[0] == "sheets")
        return found | {one for one in _reached(sheets, users) if one[0] != "rules"}

    def _begun(self, stale: set[Unit]) -> Checker:
        """Definitions in which all but the stale units are settled."""
        old, budget = self.old, self.outline.allowance.copy()
        # At most so many terms are in what is kept. If that is too many, a whole check will tell.
        budget.spent["terms"] = budget.spent.get("terms", 0) + old.allowance.spent.get("terms", 0)
        new = Checker(self.outline.root, budget, [])
        new.index = Index(self.outline.root, old.index, frozenset(stale))
        new.kept = self.base.parts.keys() - stale
        for name in old.scales.keys() & new.scales.keys():
            if attrs.astuple(old.scales[name]) == attrs.astuple(new.scales[name]):
                new.scales[name] = old.scales[name]
        reached = _reached(stale, self.base.users)
        for (owner, name), value in old.settled.items():
            unit = _SETTLED_AS.get(owner, "") if isinstance(owner, str) else "", name.split(".")[0]
            is_relinked = owner == "rule" and unit in reached
            if isinstance(owner, Sheet | Slot) or (unit in new.kept and not is_relinked):
                new.settled[owner, name] = value
        new.functions |= {
            name: body
            for name, body in old.functions.items()
            if not any((section, _owner(name)) in stale for section in ("rules", "scales"))
            or not self._is_only_one_called(_owner(name))
        }
        named = {key for key, _, user in self.base.characters if user in new.kept}
        new.characters |= {key: one for key, one in old.characters.items() if key in named}
        new.constants |= {
            name: value
            for name, value in old.constants.items()
            if name == PLAY or name in named or _unit_of_constant(name) in new.kept
        }
        new.oddities.update({p: one for p, one in old.oddities.items() if unit_of(p) in new.kept})
        relinker = Relinker(self.base.rules, new)

        def relinked(name: str) -> Rule:
            rule = self.base.rules[name]
            under = _reached([("rules", name)], self.base.needs) if rule.choices else set()
            return relinker.rule(rule, [one for kind, one in under & stale if kind == "rules"])

        new.relinked = relinked
        return new

    def _is_only_one_called(self, name: str) -> bool:
        return sum((section, name) in self.base.parts for section in _SECTIONS[1:]) == 1

    def _has_same_face(self, new: Checker, unit: Unit) -> bool:
        (section, name), old, face = unit, self.old, self.base.faces.of
        if unit not in self.parts or unit not in self.base.parts:
            return False
        if section == "constants":
            types = (loosened(one.constants[name].type) for one in (old, new))
            return face(next(types)) == face(next(types))
        if section == "scales":
            columns = [f"{name}.{column}" for column in old.scales[name].columns]
            return new.scales[name] is old.scales[name] and all(
                key in old.constants
                and ("unrolled column", key) not in old.settled
                and face(old.settled["column", key]) == face(new.settled["column", key])
                for key in columns
            )
        if section == "rules":
            of_rule = self.base.faces.of_rule
            return of_rule(old.rule(name)) == of_rule(new.rule(name))
        return section == "sheets" and face(old.sheet(name)) == face(new.sheet(name))

    def _readers_of_changed_parts(self, new: Checker, stale: set[Unit]) -> Iterator[Unit]:
        base, old = self.base, self.old
        for section, name in stale & self.parts.keys() & base.parts.keys():
            if section not in ("rules", "sheets"):
                continue
            types = (
                one.sheet(name) if section == "sheets" else one.rule(name).outcome
                for one in (old, new)
            )
            for part, path in base.faces.changed_parts(*types):
                if path in old.index:
                    yield from (unit_of(use.user) for use in old.index[path].uses)
                else:  # `round`, or a new step, which may hide a field of the result
                    yield from base.mentioning({part}) & _reached([(section, name)], base.users)

    def _is_shallow(self, new: Checker) -> bool:
        """Kept rules do not know if the chains of calls under them have grown."""
        old, chains = self.base.rules, {name: new.rule(name).calls for name in new.rule_parts}
        grown = sum(
            calls for name, calls in chains.items() if name in old and calls > old[name].calls
        )
        return not grown or max(chains.values()) + grown <= new.limits.calls

    def _is_in_order(self, index: Index, stale: set[Unit]) -> bool:
        """What was kept is not gone through again, so no circle or order may run through it."""
        checked = stale & self.parts.keys()
        needs = self.base.needs | _needs(index, checked)
        for unit in checked:
            behind = _reached(_reached([unit], needs) - stale, needs)
            if unit in behind or (unit[0] in _VALUES and not behind.isdisjoint(stale)):
                return False
        return True


def _units(root: Part) -> dict[Unit, Part]:
    return {(kind, name): one for kind in _SECTIONS for name, one in root.section(kind).items()}


def _unit_of_constant(name: str) -> Unit:
    scale, dot, _ = name.partition(".")
    return ("scales", scale) if dot else ("constants", name)


def _owner(function: str) -> str:
    """`attack`, of `attack`, `the default attack.range` and `what attack says`."""
    return function.removesuffix(" says").rpartition(" ")[2].partition(".")[0]


def _needs(index: Index, units: Iterable[Unit]) -> dict[Unit, set[Unit]]:
    found: dict[Unit, set[Unit]] = {unit: set() for unit in units}
    for use in index.own_uses():
        if (user := unit_of(use.user)) in found and (used := unit_of(use.name)) != user:
            found[user].add(used)
    return found


def _reached(start: Iterable[Unit], graph: Graph) -> set[Unit]:
    found = list(start)
    seen = set(found)
    for unit in found:
        found += (new := set(graph.get(unit, ())) - seen)
        seen |= new
    return seen


def _names(unit: Unit, part: Part) -> list[str]:
    return [unit[1], *(part.children if unit[0] == "scales" else ())]


def _shape(scale: Part) -> Any:
    words = scale.children.items()
    columns = {name: None for _, word in words for name in word.children}
    return [(name, word.printed) for name, word in words], list(columns)


def _words(part: Part) -> Iterator[str]:
    """One that is called is given again, with its bracket."""
    for layer in part.layers():
        if not layer.key.isidentifier():  # a row's condition, call or target
            yield from _words_in(layer.key)
        if not layer.children:
            yield from _words_in(layer.node)
    for name, inner in part.children.items():
        if len(part.path) > 2 or part.path[0] == "scales" or name not in ("about", "examples"):
            yield from _words(inner)


def _words_in(node: Node) -> Iterator[str]:
    if isinstance(node, Text):
        for word, bracket in _WORD.findall(node):
            yield from (word, f"{word}(") if bracket else (word,)
        return
    for inner in (*node, *node.values()) if isinstance(node, Table) else node:
        yield from _words_in(inner)


def _is_same(one: Part | None, other: Part | None) -> bool:
    """Whether they were made of the same spans of the same files."""
    if one is None or other is None:
        return one is other
    return (
        (one.node is other.node or (one.node.place, one.node) == (other.node.place, other.node))
        and (one.key.place is other.key.place or one.key.place == other.key.place)
        and (one.printed, one.is_data) == (other.printed, other.is_data)
        and list(one.children) == list(other.children)
        and _is_same(one.previous, other.previous)
        and _is_same(one.defaults, other.defaults)
        and all(map(_is_same, one.children.values(), other.children.values()))
    )
