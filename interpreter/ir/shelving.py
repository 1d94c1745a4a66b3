"""Keep what a loop reads and changes by position on a *shelf*, instead of in its state.

In a fight of nine, a blow picks one of nine hit points and then makes nine new ones, and each
branch around it merges all nine. With a shelf it is one `load` and one `store`, and nothing merges.
The rewrite goes through the statements in order, knowing which value each place on a shelf holds.
Every value also stays to be had in the usual way, and what is then not needed is pruned.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .graph import LOOPS, Atom, Block, Fixed, Statement, Temp, everything_in, prune

_FEWEST_PLACES, _FEWEST_IN_ALL = 4, 12  # fewer are as quick to pick from and merge


class Shelf:
    """Compiled code finds the shelf of the trial that it plays in `row`."""

    def __init__(self, size: int) -> None:
        self.size, self.row = size, list[Any]([None] * size)

    def load(self, at: int) -> Any:
        return self.row[at]

    def store(self, at: int, value: Any) -> None:
        if 0 <= at < self.size:
            self.row[at] = value


Place = tuple[Shelf, int]
Held = dict[Place, Atom]


def _places(block: Block) -> dict[Atom, Place]:
    """A place for each part of a random loop's state that is picked from among others."""
    origins: dict[Atom, Atom] = {}  # the part of the outermost state that a value stands for
    loops: dict[Atom, Statement] = {}
    places: dict[Atom, Place] = {}

    def inherit(target: Atom, sources: Iterable[Atom]) -> None:
        if origin := next((origins[source] for source in sources if source in origins), None):
            origins[target] = origin

    def visit(block: Block) -> None:
        for one in block.statements:
            if one.op in LOOPS and one.random:
                for param, arg in zip(one.blocks[0].params, one.args, strict=True):
                    origins[param], loops[param] = origins.get(arg, param), one
            for inner in one.blocks:
                visit(inner)
            if one.op == "branch" or one.op in LOOPS:
                for at, target in enumerate(reversed(one.targets), 1):
                    inherit(target, (inner.results[-at] for inner in one.blocks))
            elif one.op == "pick" and len(one.args) == 3:
                inherit(one.targets[0], one.args[1:2])
            elif one.op == "pick" and all(arg in origins for arg in one.args[1:]):
                parts = dict.fromkeys(origins[arg] for arg in one.args[1:])
                if len(parts) == len(one.args) - 1 >= _FEWEST_PLACES:
                    if len({loops[p] for p in parts}) == 1 and places.keys().isdisjoint(parts):
                        shelf = Shelf(len(parts))
                        places.update((part, (shelf, at)) for at, part in enumerate(parts))

    visit(block)
    return places


class _Facts(NamedTuple):
    places: dict[Atom, Place]
    tests: dict[Any, list[Atom]]  # the two sides of each `eq`


class _Writer:
    """Writes one block again. `held` is what the shelves hold at the point that it has reached."""

    def __init__(self, facts: _Facts, held: Held, old: Block) -> None:
        self.facts, self.held, self.old = facts, dict(held), old
        self.made: list[Statement] = []
        self.loaded: dict[Atom, Atom] = {}
        self.where = {atom: place for place, atom in held.items()}
        # Each "`new` if `at` is this position, else `old`", by `at` and `new` and the position.
        self.changes: dict[tuple[Atom, Any], dict[Any, Statement]] = {}
        for one in old.statements:
            if change := self._change(one):
                self.changes.setdefault(change[:2], {})[change[2]] = one

    def _change(self, one: Statement) -> tuple[Atom, Any, Any] | None:
        if one.op == "pick" and len(one.args) == 3 and (test := self.facts.tests.get(one.args[0])):
            if type(test[1]) is Fixed and type(test[1].value) is int:
                return test[0], one.args[2], test[1].value
        return None

    def place_of(self, atom: Atom) -> Place | None:
        place = self.where.get(atom) if type(atom) is Temp else None
        return place if place and self.held.get(place) is atom else None

    def hold(self, place: Place, atom: Atom) -> None:
        self.held[place], self.where[atom] = atom, place

    def define(self, place: Place, temp: Temp) -> None:
        """The place holds the value, which nothing else makes."""
        self.hold(place, temp)
        self.made.append(Statement("load", map(Fixed, place), [temp]))

    def read(self, atom: Atom) -> Atom:
        """It is loaded where it is used, since that may be an arm which few trials take."""
        if atom not in self.loaded and (place := self.place_of(atom)):
            self.loaded[atom] = fresh = Temp()
            self.made.append(Statement("load", map(Fixed, place), [fresh]))
        return self.loaded.get(atom, atom)

    def settle(self, wanted: Held) -> None:
        """Make the shelves hold these."""
        stale = {place: atom for place, atom in wanted.items() if self.held.get(place) is not atom}
        for place, value in [(place, self.read(atom)) for place, atom in stale.items()]:
            self.made.append(Statement("store", [*map(Fixed, place), value], [Temp()]))
            self.hold(place, stale[place])

    def _shelf_of(self, values: Sequence[Atom]) -> Shelf | None:
        """If a shelf holds most of these in their order, it is made to hold them all."""
        places = enumerate(map(self.place_of, values))
        found = [place[0] for at, place in places if place and place[1] == at]
        if not found or found[0].size != len(values) or 2 * found.count(found[0]) <= len(values):
            return None
        self.settle({(found[0], at): value for at, value in enumerate(values)})
        return found[0]

    def write(self) -> _Writer:
        for one in self.old.statements:
            if one.op == "branch" and self._is_touched(one):
                self._branch(one)
            elif one.blocks and self._is_touched(one):
                self._loop(one)
            elif one.blocks:
                self._copy(one)
            elif one.op == "pick" and (shelf := self._shelf_of(one.args[1:])):
                at = self.read(one.args[0])
                self.made.append(Statement("load", [Fixed(shelf), at], one.targets))
            else:
                self._simple(one)
        return self

    def _is_touched(self, one: Statement) -> bool:
        return one.random or any(map(self.place_of, one.reads))

    def _copy(self, one: Statement) -> None:
        blocks = [_Writer(self.facts, {}, inner).write() for inner in one.blocks]
        copies = [own.block(own.old.params, own.old.results) for own in blocks]
        self.made.append(Statement(one.op, one.args, one.targets, one.site, copies))

    def _simple(self, one: Statement) -> None:
        args = list(map(self.read, one.args))
        self.made.append(Statement(one.op, args, one.targets, one.site))
        if change := self._change(one):
            picks = self.changes[change[:2]]
            if one is next(reversed(picks.values())) and sorted(picks) == [*range(len(picks))]:
                if shelf := self._shelf_of([picks[at].args[1] for at in sorted(picks)]):
                    args = [Fixed(shelf), *map(self.read, change[:2])]
                    self.made.append(Statement("store", args, [Temp()]))
                    for at, pick in picks.items():
                        self.hold((shelf, at), pick.targets[0])

    def block(self, params: Iterable[Temp], results: Iterable[Atom]) -> Block:
        results = list(results)
        new = Block(params, self.made, results)
        new.cost = self.old.cost
        return new

    def _branch(self, one: Statement) -> None:
        selector = self.read(one.args[0])
        arms = [_Writer(self.facts, self.held, arm).write() for arm in one.blocks]
        shelved: dict[Place, int] = {}
        for at in range(len(one.targets)):
            places = {arm.place_of(arm.old.results[at]) for arm in arms} - {None}
            if len(places) == 1 and (place := places.pop()):
                if any(arm.held.get(place) is not self.held.get(place) for arm in arms):
                    shelved.setdefault(place, at)
        kept = [at for at in range(len(one.targets)) if at not in shelved.values()]
        blocks = []
        for arm in arms:
            results = [arm.read(arm.old.results[at]) for at in kept]
            arm.settle({place: arm.old.results[at] for place, at in shelved.items()})
            blocks.append(arm.block((), results))
        targets = [one.targets[at] for at in kept]
        self.made.append(Statement("branch", [selector], targets, one.site, blocks))
        self._keep_common(arms)
        for place, at in shelved.items():
            self.define(place, one.targets[at])

    def _keep_common(self, others: Sequence[_Writer]) -> None:
        held = self.held.items()
        self.held = {p: atom for p, atom in held if all(o.held.get(p) is atom for o in others)}

    def _loop(self, one: Statement) -> None:
        old, shelved = one.blocks[0], dict[Place, int]()
        for at, (param, arg) in enumerate(zip(old.params, one.args, strict=True)):
            if one.op in LOOPS and (place := self.facts.places.get(param) or self.place_of(arg)):
                shelved.setdefault(place, at)
        kept = [at for at in range(len(old.params)) if at not in shelved.values()]
        args = [self.read(one.args[at]) for at in kept]
        self.settle({place: one.args[at] for place, at in shelved.items()})
        body = _Writer(self.facts, self.held, old)
        for place, at in shelved.items():
            body.define(place, old.params[at])
        body.write()
        size = 1 + len(old.params) * (one.op in LOOPS)
        following = {place: old.results[1 + at] for place, at in shelved.items()}
        left = {atom: place for place, atom in following.items() if type(atom) is Temp}
        outcomes = dict(zip(one.targets, old.results[size:], strict=True))
        targets = [target for target, atom in outcomes.items() if atom not in left]
        results = [old.results[0], *(old.results[1 + at] for at in kept if one.op in LOOPS)]
        results = [*map(body.read, results + [outcomes[target] for target in targets])]
        body.settle(self.held | following)
        block = body.block([old.params[at] for at in kept], results)
        self.made.append(Statement(one.op, args, targets, one.site, [block]))
        self.held = {place: atom for place, atom in self.held.items() if place not in shelved}
        for target, atom in outcomes.items():
            if atom in left:
                self.define(left[atom], target)


def with_shelves(block: Block) -> Block | None:
    """None if nothing is worth shelving. The block itself is left as it is."""
    if len(places := _places(block)) < _FEWEST_IN_ALL:
        return None
    tests = {one.targets[0]: one.args for one in everything_in(block.statements) if one.op == "eq"}
    writer = _Writer(_Facts(places, tests), {}, block).write()
    new = writer.block(block.params, map(writer.read, block.results))
    prune(new, keep_dice=False)
    return new


def shelves_in(statement: Statement) -> set[Shelf]:
    inside = everything_in([statement])
    return {one.args[0].value for one in inside if one.op in ("load", "store")}  # type: ignore[union-attr]
