"""Hold sheets that pass through lists and loops as their fields.

The specialiser keeps a sheet apart until it goes into a list of unknown length, such as the targets
of a spell. This follows it from there. A *web* is all the sheets, and lists of them, that flow into
one another. Most of their fields follow from which of a few known sheets each began as, so a sheet
becomes that number and the fields that change, and a list of sheets a list of each of those.
A web that anything reads whole is left as it is.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from .graph import LOOPS, Atom, Block, Fixed, Statement, Temp, everything_in, prune, temps
from .shapes import UNREACHED, same

_FEWEST_FIELDS = 7
_SHEET, _LIST = 0, 1
_FOLLOWED = "tuple", "item", "put", "concat", "size", "sized", "branch", "each", *LOOPS


def _flows(one: Statement) -> Iterator[tuple[Atom, Atom, bool]]:
    """Pairs of values of one type. Or if the flag is set, the first holds the second."""
    args, targets = one.args, one.targets
    if one.op == "branch":
        for arm in one.blocks:
            yield from ((*pair, False) for pair in zip(targets, arm.results, strict=True))
    elif one.op == "each":
        pairs = zip(args + targets, one.blocks[0].params + one.blocks[0].results[1:], strict=True)
        yield from ((*pair, True) for pair in pairs)
    elif one.op in LOOPS:
        params, results = one.blocks[0].params, one.blocks[0].results[1:]
        pairs = zip(params + params + targets, args + results, strict=True)
        yield from ((*pair, False) for pair in pairs)
    elif one.op == "tuple":
        yield from ((targets[0], arg, True) for arg in args)
    elif one.op == "item":
        yield args[0], targets[0], True
    elif one.op == "put":
        yield from ((targets[0], args[0], False), (targets[0], args[2], True))
    elif one.op in ("concat", "sized"):
        yield from ((targets[0], arg, False) for arg in args)


class _Survey:
    def __init__(self, block: Block) -> None:
        self.inputs = set(block.params)
        self.makers: dict[Atom, Statement] = {}
        self.users: defaultdict[Atom, list[Statement]] = defaultdict(list)
        # Each value's neighbours, with how many lists deeper they are.
        self.links: defaultdict[Atom, list[tuple[Atom, int]]] = defaultdict(list)
        self.whole: set[Atom] = {*block.params, *block.results}
        for one in everything_in(block.statements):
            self.makers.update(dict.fromkeys(one.targets, one))
            for arg in temps(one.args):
                self.users[arg].append(one)
            if one.op not in _FOLLOWED:
                self.whole.update(one.args, one.targets)
            for first, second, holds in _flows(one):
                self.links[first].append((second, -holds))
                self.links[second].append((first, +holds))

    def web(self, seed: Temp) -> tuple[dict[Atom, int], list[Any], bool]:
        """Whether each member is a sheet or a list, the known sheets, and if it can be split."""
        levels: dict[Atom, int] = {seed: _SHEET}
        known: list[Any] = []
        waiting, is_sound = [seed], True
        while waiting:
            level = levels[member := waiting.pop()]
            is_sound &= member not in self.whole
            for other, step in self.links[member]:
                if level + step < _SHEET or other is UNREACHED:
                    continue
                if level + step > _LIST:
                    is_sound = False
                elif isinstance(other, Fixed):
                    is_list = level + step == _LIST and type(other.value) is tuple
                    known += other.value if is_list else [other.value]
                    is_sound &= is_list or level + step == _SHEET
                elif other not in levels:
                    levels[other] = level + step
                    waiting.append(other)
                else:
                    is_sound &= levels[other] == level + step
        return levels, known, is_sound

    def choices(self, sheet: Statement) -> tuple[Atom, list[Sequence[Atom] | None]]:
        """What picks most of the fields, and for each field that follows from it, its options."""

        def is_known(atom: Atom) -> bool:
            return type(atom) is Fixed or atom in self.inputs

        picks = {
            arg: maker.args
            for arg in sheet.args
            if (maker := self.makers.get(arg)) and maker.op == "pick"
            if all(map(is_known, maker.args[1:]))
        }
        common = Counter((args[0], len(args) - 1) for args in picks.values()).most_common(1)
        selector, count = common[0][0] if common else (Fixed(0), 1)
        options = {
            arg: args[1:]
            for arg, args in picks.items()
            if args[0] is selector
            if len(args) - 1 == count
        }
        return selector, [[a] * count if is_known(a) else options.get(a) for a in sheet.args]


class _Web:
    """A sheet's *parts* are its number among the `rows`, and then its `changing` fields."""

    def __init__(self, size: int, changing: list[int]) -> None:
        self.changing = changing
        self.steady = [at for at in range(size) if at not in changing]
        self.rows: list[list[Atom]] = []

    def number(self, fields: Sequence[Atom]) -> Fixed:
        for number, row in enumerate(self.rows):
            if all(same(row[at], fields[at]) for at in self.steady):
                return Fixed(number)
        self.rows.append(list(fields))
        return Fixed(len(self.rows) - 1)

    def known(self, sheet: tuple[Any, ...]) -> list[Fixed]:
        fields = list(map(Fixed, sheet))
        return [self.number(fields), *(fields[at] for at in self.changing)]


class _Splitter:
    def __init__(self, block: Block) -> None:
        self.survey = survey = _Survey(block)
        self.webs: dict[Atom, tuple[_Web, int]] = {}
        self.origins: dict[Atom, list[Atom]] = {}  # the arguments of a pick of its number
        self.parts: dict[Atom, list[Atom]] = {}
        self.renamed: dict[Atom, Atom] = {}
        self.taken: dict[Atom, list[Atom]] = {}  # the list and place that an item came from
        self.made: list[Statement] = []
        seen: set[Atom] = set()
        for seed, maker in survey.makers.items():
            if maker.op == "tuple" and len(maker.args) >= _FEWEST_FIELDS and seed not in seen:
                levels, known, is_sound = survey.web(seed)  # type: ignore[arg-type]
                if is_sound and self.webs.keys().isdisjoint(levels):
                    self._admit(len(maker.args), levels, known)
                seen.update(member for member, level in levels.items() if level == _SHEET)

    def _admit(self, size: int, levels: dict[Atom, int], known: list[Any]) -> None:
        survey, changing, built = self.survey, set(), {}
        if any(type(sheet) is not tuple or len(sheet) != size for sheet in known):
            return
        for sheet in (member for member, level in levels.items() if level == _SHEET):
            if (maker := survey.makers.get(sheet)) and maker.op == "tuple":
                if len(maker.args) != size or any(arg in levels for arg in maker.args):
                    return
                built[sheet] = survey.choices(maker)
                changing |= {at for at, options in enumerate(built[sheet][1]) if not options}
            for user in survey.users[sheet]:
                if user.op in ("size", "concat", "each"):
                    return
                if user.op in ("item", "put") and user.args[0] is sheet:
                    if not isinstance(at := user.args[1], Fixed) or not 0 <= at.value < size:
                        return
                    changing |= {at.value} if user.op == "put" else set()
            if maker and maker.op in ("concat", "each", "size"):
                return
        web = _Web(size, sorted(changing))
        for value in known:
            web.known(value)
        for sheet, (selector, fields) in built.items():
            count = max(len(options or ()) for options in fields) or 1
            rows = zip(*(options or [UNREACHED] * count for options in fields), strict=True)
            self.origins[sheet] = [selector, *map(web.number, rows)]
        self.webs.update((member, (web, level)) for member, level in levels.items())

    def _read(self, atom: Atom, like: Atom | None = None, step: int = 0) -> list[Atom]:
        """Its parts if it is in a web, as it is if it flows with `like`, and otherwise itself."""
        if atom in self.parts:
            return self.parts[atom]
        if not isinstance(atom, Fixed) or like not in self.webs:
            return [self.renamed.get(atom, atom)]
        web, level = self.webs[like]
        count = 1 + len(web.changing)
        if atom is UNREACHED:
            return [atom] * count
        if level + step == _SHEET:
            return [*web.known(atom.value)]
        sheets = list(map(web.known, atom.value))
        return [Fixed(tuple(sheet[at].value for sheet in sheets)) for at in range(count)]

    def _all(self, atoms: Sequence[Atom], likes: Sequence[Atom], step: int = 0) -> list[Atom]:
        pairs = zip(atoms, likes, strict=True)
        return [part for atom, like in pairs for part in self._read(atom, like, step)]

    def _new(self, olds: Sequence[Temp]) -> list[Temp]:
        found: list[Temp] = []
        for old in olds:
            if old in self.webs:
                fresh = [Temp() for _ in range(1 + len(self.webs[old][0].changing))]
                self.parts[old] = [*fresh]
            found += fresh if old in self.webs else [old]
        return found

    def _emit(self, op: str, args: Sequence[Atom], like: Statement) -> Atom:
        if op == "tuple" and all(type(arg) is Fixed for arg in args) and UNREACHED not in args:
            return Fixed(tuple(arg.value for arg in args))  # type: ignore[union-attr]
        if op == "pick" and (type(args[0]) is Fixed or all(same(args[1], a) for a in args[2:])):
            return args[1 + (args[0].value or 0) if type(args[0]) is Fixed else 1]
        if op == "put" and self.taken.get(args[2]) == args[:2]:
            return args[0]
        self.made.append(Statement(op, args, [target := Temp()], like.site))
        if op == "item":
            self.taken[target] = list(args)
        return target

    def block(self, old: Block, params: list[Temp]) -> Block:
        """Without its results."""
        outer, self.made = self.made, []
        for one in old.statements:
            (self._compound if one.blocks else self._simple)(one)
        new, self.made = Block(params, self.made), outer
        new.cost = old.cost
        return new

    def _compound(self, one: Statement) -> None:
        if one.op == "branch":
            self._branch(one)
            return
        old, step = one.blocks[0], int(one.op == "each")
        args = self._all(one.args, old.params, step)
        new = self.block(old, self._new(old.params))
        likes = one.targets if step else old.params + one.targets
        new.results = self._read(old.results[0]) + self._all(old.results[1:], likes, -step)
        self.made.append(Statement(one.op, args, self._new(one.targets), one.site, [new]))

    def _branch(self, one: Statement) -> None:
        arms, kept = [self.block(arm, []) for arm in one.blocks], []
        for at, target in enumerate(one.targets):
            merged: list[Atom] = []
            found = (self._read(arm.results[at], target) for arm in one.blocks)
            for values in zip(*found, strict=True):
                if target in self.webs and all(value is values[0] for value in values):
                    merged.append(values[0])
                    continue
                kept.append(Temp() if target in self.webs else target)
                merged.append(kept[-1])
                for arm, value in zip(arms, values, strict=True):
                    arm.results.append(value)
            if target in self.webs:
                self.parts[target] = merged
        self.made.append(Statement("branch", self._read(one.args[0]), kept, one.site, arms))

    def _simple(self, one: Statement) -> None:
        op, args, (target,) = one.op, one.args, one.targets
        if target not in self.webs and not any(arg in self.webs for arg in args):
            self.made.append(Statement(op, self._all(args, args), [target], one.site))
        elif op == "size":
            self.renamed[target] = self._emit(op, self.parts[args[0]][:1], one)
        elif target in self.origins:
            selector, *numbers = self.origins[target]
            number = self._emit("pick", [*self._read(selector), *numbers], one)
            fields = [args[at] for at in self.webs[target][0].changing]
            self.parts[target] = [number, *self._all(fields, fields)]
        elif op == "item" and target not in self.webs:
            self.renamed[target] = self._field(one)
        elif op == "put" and self.webs[target][1] == _SHEET:
            self.parts[target] = parts = list(self._read(args[0], target))
            at = self.webs[target][0].changing.index(args[1].value)  # type: ignore[union-attr]
            (parts[1 + at],) = self._read(args[2])
        else:
            self.parts[target] = [self._emit(op, list(own), one) for own in self._by_part(one)]

    def _field(self, one: Statement) -> Atom:
        sheet, at = one.args[0], one.args[1].value  # type: ignore[union-attr]
        web, (number, *fields) = self.webs[sheet][0], self.parts[sheet]
        if at in web.changing:
            return fields[web.changing.index(at)]
        return self._emit("pick", [number, *(row[at] for row in web.rows)], one)

    def _by_part(self, one: Statement) -> Iterator[tuple[Atom, ...]]:
        """The arguments with which the statement is done to each part."""
        target = one.targets[0]
        steps = {"item": [1, None], "put": [0, None, -1]}.get(one.op)
        steps = steps or [-(one.op == "tuple")] * len(one.args)
        count = 1 + len(self.webs[target][0].changing)
        columns = [
            self._read(arg) * count if step is None else self._read(arg, target, step)
            for arg, step in zip(one.args, steps, strict=True)
        ]
        return zip(*columns, strict=True)


def in_fields(block: Block) -> Block:
    splitter = _Splitter(block)
    if not splitter.webs:
        return block
    new = splitter.block(block, block.params)
    new.results = [splitter.renamed.get(result, result) for result in block.results]
    prune(new, keep_dice=False)
    return new
