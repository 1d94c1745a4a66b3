"""Check a variant by taking from its base, checked once, whatever its edits do not reach.

An edited unit, such as a rule, is *stale*: it is checked again. What uses it is too, unless all
that its check can see is the same: see `faces`. At any doubt or fault the sharing is given up, and
the variant is checked whole.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar, final

import attrs

from ..core.choices import PLAY
from ..core.index import Index, Unit, unit_of
from ..core.scope import Rule
from ..core.types import Sheet, Slot, loosened
from ..source.document import Table
from ..source.errors import Error
from ..source.files import Layer
from ..source.limits import Allowance
from ..source.outline import Outline, Part
from ..source.shelf import Shelf
from ..source.spelling import NAME, nearest
from .definitions import Checker
from .faces import Faces, Relinker
from .units import SECTIONS, is_same, names_of, needs_of, reached_from, shape_of, units_of, words_of

T = TypeVar("T")
Check = Callable[[list[Layer], Outline, Checker], T]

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


@final
class Base:
    """It is checked when a second variant needs it, so that a lone one pays nothing."""

    def __init__(self, layers: list[Layer]) -> None:
        self.layers = layers
        self.is_tried = False
        self.checked: _Checked | None = None

    def untouched(self, layers: list[Layer]) -> dict[Unit, Part]:
        """Its parts that no variant names, and which so need no merging. A scale with a
        spreadsheet or defaults is merged all the same, as that counts against the limits."""
        if not self.checked:
            return {}
        roots = (one.root for one in layers if one.is_variant and isinstance(one.root, Table))
        sections = (one for root in roots for one in root.values() if isinstance(one, Table))
        named = {name for section in sections for name in section}
        if not all(map(NAME.fullmatch, named)):  # a faulty name is read as its mended form
            return {}
        return {
            unit: part
            for unit, part in self.checked.parts.items()
            if unit[1] not in named and not (part.is_data or part.defaults)
        }

    def variant(self, layers: list[Layer], outline: Outline, check: Check[T]) -> T | None:
        """None if it must be checked whole."""
        return self.checked and _Variant(self.checked, layers, outline).checked(check)


@final
class _Checked:
    def __init__(self, definitions: Checker) -> None:
        self.definitions, self.parts = definitions, units_of(definitions.index.root)
        self.needs = needs_of(definitions.index, self.parts)
        self.words = {unit: set(words_of(part)) for unit, part in self.parts.items()}
        self.rules = {name: definitions.rule(name) for name in definitions.rule_parts}
        self.characters = [
            (key, ("sheets", key.partition(" ")[0]), unit_of(user))
            for key, user in definitions.character_users
        ]
        self.owners = {name: self._owner(name) for name in definitions.functions}
        self.callees: dict[Unit, set[str]] = {}
        for use in definitions.index.own_uses():
            if use.user[0] == use.name[0] == "rules" and use.user[1] != use.name[1]:
                self.callees.setdefault(unit_of(use.user), set()).add(use.name[1])
        self.faces = Faces(self.rules.values())

    @cached_property
    def users(self) -> dict[Unit, set[Unit]]:
        """By the index, and by mere mention, which covers what was only tried."""
        named: dict[str, list[Unit]] = {}
        for unit, part in self.parts.items():
            for name in [f"{unit[1]}("] if unit[0] == "rules" else names_of(unit, part):
                named.setdefault(name, []).append(unit)
        found: dict[Unit, set[Unit]] = {unit: set() for unit in self.parts}
        for unit, words in self.words.items():
            mentioned = (one for word in words & named.keys() for one in named[word])
            for other in (*self.needs[unit], *mentioned):
                found[other].add(unit)
        for _, sheet, user in self.characters:
            found[sheet].add(user)
        return found

    def _owner(self, function: str) -> Unit | None:
        """The rule `attack`, of `attack`, `the default attack.range` and `what attack says`."""
        name = function.removesuffix(" says").rpartition(" ")[2].partition(".")[0]
        units = [(section, name) for section in SECTIONS[1:] if (section, name) in self.parts]
        return units[0] if len(units) == 1 and units[0][0] in ("rules", "scales") else None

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
        self.parts = units_of(outline.root)
        for unit, part in self.parts.items():
            if is_same(part, base.parts.get(unit)):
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
            further = {user for one in stale for user in self._affected_by(definitions, one)}
            if further <= stale:
                is_sound = self._is_in_order(definitions.index, stale)
                return program if is_sound and self._is_shallow(definitions) else None
            # Only a rule can turn stale during a check. For anything else, the check starts again.
            stale |= further if is_first else reached_from(further - stale, self.base.users)
            is_first = False

    def _stale_at_first(self) -> set[Unit]:
        """A name that comes or goes can change what a word means anywhere."""
        base, renamed = self.base, set()
        reshaped = {one for one in self.edited if one[0] == "stacking"}
        for unit in self.edited:
            old, new = base.parts.get(unit), self.parts.get(unit)
            if not (old and new) or (unit[0] == "scales" and shape_of(old) != shape_of(new)):
                renamed.add(unit)
        names = {
            name
            for parts in (base.parts, self.parts)
            for unit in renamed & parts.keys()
            for name in names_of(unit, parts[unit])
        }
        if constants := [name for section, name in renamed if section == "constants"]:
            is_many = len(constants) > _MOST_NEW_CONSTANTS
            names |= {word for word in self.old.guessed_at if is_many or nearest(word, constants)}
        reshaped |= renamed | base.mentioning(names)
        if any(section == "scales" for section, _ in renamed):
            reshaped |= {unit for unit, part in base.parts.items() if part.is_data}
        return self.edited | reached_from(reshaped, base.users) | base.mentioning({_READS_BODIES})

    def _never_kept(self, stale: set[Unit]) -> set[Unit]:
        """Constants, columns and characters are worked out in order, so none may stay ahead of
        what it reads. A character is put in its place by the check of whatever names it. And only
        a rule can be relinked to a new sheet."""
        users, reached = self.base.users, reached_from(stale, self.base.users)
        found = {one for one in reached if one[0] in _VALUES}
        found |= {user for _, sheet, user in self.base.characters if sheet in reached}
        sheets = (one for one in stale if one[0] == "sheets")
        return found | {one for one in reached_from(sheets, users) if one[0] != "rules"}

    def _begun(self, stale: set[Unit]) -> Checker:
        """Definitions in which all but the stale units are settled."""
        old, budget = self.old, self.outline.allowance.copy()
        # At most so many terms are in what is kept. If that is too many, a whole check will tell.
        budget.spent["terms"] = budget.spent.get("terms", 0) + old.allowance.spent.get("terms", 0)
        new = Checker(self.outline.root, budget, [])
        new.index = Index(self.outline.root, old.index, stale)
        new.kept = kept = self.base.parts.keys() - stale
        for name in old.scales.keys() & new.scales.keys():
            if attrs.astuple(old.scales[name]) == attrs.astuple(new.scales[name]):
                new.scales[name] = old.scales[name]
        reached = reached_from(stale, self.base.users)
        for (owner, name), value in old.settled.items():
            unit = _SETTLED_AS.get(owner, "") if isinstance(owner, str) else "", name.split(".")[0]
            is_relinked = owner == "rule" and unit in reached
            if isinstance(owner, Sheet | Slot) or (unit in new.kept and not is_relinked):
                new.settled[owner, name] = value
        new.functions |= {
            name: body
            for name, body in old.functions.items()
            if self.base.owners[name] not in stale
        }
        named = {key for key, _, user in self.base.characters if user in new.kept}
        new.characters |= {key: one for key, one in old.characters.items() if key in named}
        new.constants |= {
            name: value
            for name, value in old.constants.items()
            if name == PLAY or name in named or _unit_of_constant(name) in new.kept
        }
        new.oddities.update({p: one for p, one in old.oddities.items() if unit_of(p) in new.kept})
        relinker, affected, unjudged = Relinker(self.base.rules, new), set[Unit](), set(stale)

        def relinked(name: str) -> Rule | None:
            """None if what has been checked so far shows that the rule is stale after all."""
            unit, rule = ("rules", name), self.base.rules[name]
            for callee in sorted(self.base.callees.get(unit, ())):
                new.rule(callee)
            for one in [one for one in unjudged if _is_checked(new, one)]:
                unjudged.remove(one)
                affected.update(self._affected_by(new, one))
            if unit not in affected:
                under = reached_from([unit], self.base.needs) & stale if rule.choices else ()
                return relinker.rule(rule, [one for kind, one in under if kind == "rules"])
            kept.remove(unit)
            stale.add(unit)
            unjudged.add(unit)
            for function in [one for one, owner in self.base.owners.items() if owner == unit]:
                del new.functions[function]
            return None

        new.relinked = relinked
        return new

    def _affected_by(self, new: Checker, unit: Unit) -> Iterator[Unit]:
        """Those whose check can see a change in this unit."""
        (section, name), base, old = unit, self.base, self.old
        if not self._has_same_face(new, unit):
            yield from base.users.get(unit, ())
        if section in ("rules", "sheets") and unit in self.parts and unit in base.parts:
            types = (
                one.sheet(name) if section == "sheets" else one.rule(name).outcome
                for one in (old, new)
            )
            for part, path in base.faces.changed_parts(*types):
                if path in old.index:
                    yield from (unit_of(use.user) for use in old.index[path].uses)
                else:  # `round`, or a new step, which may hide a field of the result
                    yield from base.mentioning({part}) & reached_from([unit], base.users)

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
        needs = self.base.needs | needs_of(index, checked)
        for unit in checked:
            behind = reached_from(reached_from([unit], needs) - stale, needs)
            if unit in behind or (unit[0] in _VALUES and not behind.isdisjoint(stale)):
                return False
        return True


def _unit_of_constant(name: str) -> Unit:
    scale, dot, _ = name.partition(".")
    return ("scales", scale) if dot else ("constants", name)


def _is_checked(definitions: Checker, unit: Unit) -> bool:
    """Whether it has come through its check, so that its face can be read."""
    (section, name), settled = unit, definitions.settled
    if section == "scales" and name in definitions.scales:
        return all(settled.get(("column", f"{name}.{c}")) for c in definitions.scales[name].columns)
    return bool(settled.get((section.removesuffix("s"), name)))
