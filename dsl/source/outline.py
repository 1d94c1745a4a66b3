"""The sections of a ruleset, and how a variant's are laid over its base's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import Factory, define, evolve, frozen

from .clashes import clashes
from .document import Items, Node, Table, Text
from .errors import MOST_PROBLEMS, Error, Problem
from .files import Layer
from .limits import Allowance
from .scales import BLANKS, BY_DEFAULT, FROM_FILE, names_of, spreadsheet_of
from .spelling import GUESS_COST, IF_NEW, NAME, did_you_mean, nearest, suggestion
from .tables.grid import Grid, name_of

# A shape is FORMULA, PROSE or one of the others below, or a dict from key to shape.
# The key NAMED stands for any name that the author chooses.
NAMED, FORMULA, PROSE, CLAUSES, SCALE, EXAMPLES = (
    "*",
    "formula",
    "prose",
    "clauses",
    "scale",
    "list",
)
ROWS, FILES = "rows", "files"
_FORMULAS = {NAMED: FORMULA}
_SHEET = {"about": PROSE, "fields": _FORMULAS, "derived": _FORMULAS, "checks": _FORMULAS}
_RULE = {
    "about": PROSE,
    "inputs": _FORMULAS,
    "refuse": CLAUSES,
    "start": _FORMULAS,
    "steps": _FORMULAS,
    "do": ROWS,
    "updates": CLAUSES,
    "until": FORMULA,
    "result": FORMULA,
    "goal": FORMULA,
    "against": FORMULA,
    "says": FORMULA,
    "examples": EXAMPLES,
}
SECTIONS = {
    "title": PROSE,
    "about": PROSE,
    "extends": FILES,
    "include": FILES,
    "characters": FILES,
    "constants": _FORMULAS,
    "scales": {NAMED: SCALE},
    "stacking": _FORMULAS,
    "sheets": {NAMED: _SHEET},
    "rules": {NAMED: _RULE},
}

_CALL = re.compile(r"(?!when\b)(\w+) ?\(.*\)")
_DICE_LIKE = re.compile(r"d(\d|f)[a-z0-9]*", re.IGNORECASE)
_RESERVED = frozenset(
    ["if", "then", "else", "for", "in", "and", "or", "not", "true", "false", "original", "removed"]
)
_SECTIONS_NO_STEP_IS_CALLED = ("inputs", "refuse", "updates", "until", "examples")
_LONGEST_NAME = 80

NamePath = tuple[str, ...]


@define(eq=False)
class Part:
    """A named thing or a section. `previous` is what a variant replaced with it."""

    key: Text
    node: Node
    previous: Part | None = None
    children: dict[str, Part] = Factory(dict)
    path: NamePath = ()
    is_data: bool = False  # a spreadsheet's row or cell, which is no formula
    printed: str = ""  # a row's name as the spreadsheet has it
    defaults: Part | None = None  # a scale's `by default`

    def layers(self) -> Iterator[Part]:
        """This, and then each definition that it replaced."""
        part: Part | None = self
        while part:
            yield part
            part = part.previous

    @property
    def oldest(self) -> Part:
        return self.previous.oldest if self.previous else self

    def over(self, base: Part) -> Part:
        """As if the oldest definition had replaced `base`."""
        return evolve(self, previous=self.previous.over(base) if self.previous else base)

    def section(self, name: str) -> dict[str, Part]:
        return self.children[name].children if name in self.children else {}

    def prose(self, name: str) -> str:
        return str(self.children[name].node).strip() if name in self.children else ""


@frozen
class Change:
    """What one variant does to one thing: `added`, `replaced` or `removed`."""

    action: str
    path: tuple[str, ...]
    part: Part


class Outline:
    """All the layers of a ruleset, merged. What is `ready` is taken as it is, by its path."""

    def __init__(
        self,
        layers: list[Layer],
        allowance: Allowance,
        problems: list[Problem],
        ready: Mapping[Any, Part] | None = None,
    ) -> None:
        self.allowance, self.problems, self._ready = allowance, problems, ready or {}
        self.root = Part(Text.at("", layers[-1].root.place), layers[-1].root)
        self.changes: list[Change] = []
        self._layers = {layer.source: layer for layer in layers}
        mains = [layer.source for layer in layers if layer.is_main]
        self._first = mains[0]
        for layer in sorted(layers, key=lambda one: (mains.index(one.main), not one.is_main)):
            if not isinstance(layer.root, Table) and (layer.is_main or layer.root != ""):
                raise Error(
                    "A ruleset is made of sections, such as `rules:`, each on its own line.",
                    layer.root.place,
                    "`houserule new mine.yaml` writes one to start from.",
                )
            self._layer = layer
            self._merge(self.root, layer.root, SECTIONS, ())
        for scale in self.root.section("scales").values():
            self._fill(scale)
        problems += clashes(layers) if len(mains) > 2 else ()

    def _is_inherited(self, part: Part) -> bool:
        return self._layers[part.key.place.source].main is not self._layer.main

    def _complain(self, message: str, node: Node, hint: str = "") -> None:
        self.problems.append(Problem(message, node.place, hint))
        if len(self.problems) > MOST_PROBLEMS:
            raise Error.of(self.problems)

    def _merge(self, part: Part, node: Node, shape: Any, path: tuple[str, ...]) -> None:
        if node == "":
            return
        if not isinstance(node, Table):
            raise Error.of([*self.problems, _not_a_table(part.key, node, shape)])
        inherited = []
        if self._layer.main is not self._first:
            inherited = [name for name, one in part.children.items() if self._is_inherited(one)]
        for key, value in node.items():
            if shape == CLAUSES:
                name, inner = " ".join(key.split()), FORMULA
            elif NAMED in shape:
                if key.endswith(")") and value == "" and any("(" in one for one in node.values()):
                    continue  # the rest of a call that YAML cut at its comma, as its start will say
                name, inner = self._checked_name(key), shape[NAMED]
                if path[-1] == "steps" and len(path) == 3 and key in _SECTIONS_NO_STEP_IS_CALLED:
                    hint = "Move it left, in line with `steps:`."
                    self._complain(f"`{key}` is a section of a rule, not a step.", key, hint)
                    continue
                if name not in part.children and value != "removed":
                    self._check_is_meant(key, value, inherited)
            elif section := self._section_meant(key, shape, path):
                # Where the base keeps its named steps in `do`, a variant's steps are rows too.
                has_rows = "do" in inherited and "steps" not in inherited
                name = "do" if section == "steps" and has_rows else section
                inner = shape[name]
            else:
                continue
            self._set(part, Text.at(name, key.place), value, inner, (*path, str(name)))

    def _set(self, owner: Part, key: Text, node: Node, shape: Any, path: tuple[str, ...]) -> None:
        if shape == FILES or (shape == PROSE and owner is self.root and not self._layer.is_main):
            return
        if path in self._ready:
            owner.children[str(key)] = self._ready[path]
            return
        old = owner.children.get(key)
        is_elsewhere = old and old.key.place.source is not key.place.source
        if old and is_elsewhere and len(path) > 1 and not self._is_inherited(old):
            # Two parts of a variant may each change something else within an inherited thing.
            if len(path) == 2 or shape == FORMULA:
                message = f"`{key}` is defined twice: here, and at {old.key.place}."
                self._complain(message, key, "Rename or remove one of the two.")
                return
        # With nothing to take out of the base, `map[key]: removed` takes an entry out of the map.
        if node == "removed" and (old or not key.endswith("]")):
            if old is None:
                hint = suggestion(key, owner.children)
                self._complain(f"There is no `{key}` to remove.", key, hint)
            else:
                del owner.children[key]
                self._record("removed", path, Part(key, node, old))
        elif shape == PROSE and not isinstance(node, Text):
            self._complain(f"`{key}` takes text.", node, "Put quotes around it.")
        elif shape in (FORMULA, PROSE, EXAMPLES):
            part = owner.children[str(key)] = Part(key, node, old, path=path)
            if shape == FORMULA:
                self._record("replaced" if old else "added", path, part)
        else:
            part = owner.children.setdefault(str(key), Part(key, node, path=path))
            if shape == ROWS:
                self._merge_rows(owner, part, node)
            elif shape == SCALE:
                self._merge_scale(part, node, path)
            else:
                self._merge(part, node, shape, path)

    def _merge_rows(self, rule: Part, block: Part, node: Node) -> None:
        """A variant's row replaces the one with its key, or else is added at the end."""
        seen: Counter[str] = Counter()
        for written, value in _rows_in(node):
            key = Text.at(" ".join(written.split()), written.place)
            if call := _CALL.fullmatch(key):  # a call is known by the rule that it calls
                key = Text.at(f"{call[1]}(...)", key.place)
            seen[key] += 1
            name = key if seen[key] == 1 else Text.at(f"{key} ({seen[key]})", key.place)
            if is_block(key) and value != "removed":
                path = (*block.path, str(name))
                inner = block.children.setdefault(str(name), Part(key, value, path=path))
                self._merge_rows(rule, inner, value)
                continue
            if NAME.fullmatch(key):
                self._checked_name(key)
            is_step = key.isidentifier() and key not in rule.section("inputs") | rule.section(
                "start"
            )
            holders = [
                one
                for one in (_guarded(block) if is_step and name not in block.children else ())
                if name in one.children and one.children[name].key.place.source != key.place.source
            ]
            for holder in holders or [block]:
                self._set(holder, name, value, FORMULA, (*holder.path, str(name)))
                if name in holder.children:
                    holder.children[name].key = written

    def _record(self, action: str, path: tuple[str, ...], part: Part) -> None:
        if self._layer.is_variant:
            self.changes.append(Change(action, path, part))

    def _merge_scale(self, scale: Part, node: Node, path: tuple[str, ...]) -> None:
        """Bring the ways to write a scale to one: words, each with its columns."""
        if file := spreadsheet_of(node):
            self._merge_grid(scale, self._layer.grids[file.place])
            if node is file:
                return
        if isinstance(node, Text) or not all(isinstance(word, Text) for word in node):
            hint = "Write it like `[low, middle, high]`, or with values: `{low: 1, high: 3}`."
            problem = Problem(f"The scale `{scale.key}` needs its words.", node.place, hint)
            raise Error.of([*self.problems, problem])
        words = Table()
        for word in node:
            assert isinstance(word, Text)
            written = word
            if word == FROM_FILE and file:
                continue
            if word not in scale.children and name_of(word) in scale.children and scale.is_data:
                word = Text.at(name_of(word), word.place)
            if word in words:
                self._complain(f"`{word}` is written twice here.", word, "Remove one of the two.")
            cells = node[written] if isinstance(node, Table) else Text.at("", word.place)
            if not isinstance(cells, Table) and cells not in ("", "removed"):
                cells = Table({Text.at("value", word.place): cells})
                cells.place = word.place
            if word == BY_DEFAULT:
                defaults = scale.defaults = scale.defaults or Part(word, cells)
                if cells == "removed":
                    defaults.children = {}
                else:
                    self._merge(defaults, cells, _FORMULAS, (*path, BY_DEFAULT))
                continue
            if cells == "" and word not in scale.children:
                self._record("added", (*path, word), Part(word, cells))
            words[word] = cells
        words.place = node.place
        self._merge(scale, words, {NAMED: _FORMULAS}, path)
        # Naming every word sets their order, so a variant can put a new one in the middle.
        if isinstance(node, Items) or all(word in words for word in scale.children):
            for name, dropped in scale.children.items():
                if name not in words:
                    self._record("removed", (*path, name), Part(scale.key, node, dropped))
            scale.children = {str(w): scale.children[w] for w in words if w in scale.children}

    def _merge_grid(self, scale: Part, grid: Grid) -> None:
        """Over a base's words, a variant's spreadsheet changes only the cells that it fills."""
        scale.is_data = True
        columns = [
            (str(self._checked_name(key)), key) for key in names_of(grid.header[1:], "column")
        ]
        for key, row in zip(names_of([row[0] for row in grid.rows], "row"), grid.rows, strict=True):
            name = str(self._checked_name(key))
            path = (*scale.path, name)
            word = scale.children.setdefault(name, Part(key, row[0], path=path, is_data=True))
            word.printed, is_new = str(row[0]), word.key is key
            if is_new:
                self._record("added", path, word)
            for (column, heading), cell in zip(columns, row[1:], strict=True):
                old = word.children.get(column)
                if old is None or cell not in ("", old.node):
                    part = word.children[column] = Part(
                        heading, cell, None, {}, (*path, column), True
                    )
                    if not is_new:
                        change = evolve(part, key=Text.at(column, cell.place), previous=old)
                        self._record("replaced" if old else "added", part.path, change)

    def _fill(self, scale: Part) -> None:
        """Give the defaults to each word without its own, and to a variant as its `original`."""
        defaults = scale.defaults.children if scale.defaults else {}
        rows = (word for word in scale.children.values() if word.is_data)
        headings = {
            name: one.key for row in rows for name, one in row.children.items() if one.is_data
        }
        for name, default in defaults.items():
            self.allowance.spend("terms", min(GUESS_COST, len(headings)), default.key.place)
            if name not in headings and len(name) > 3 and (meant := nearest(name, headings)):
                hint = did_you_mean(name, meant, IF_NEW)
                self._complain(f"The spreadsheet has no column `{name}`.", default.key, hint)
        for word in scale.children.values():
            for name in [name for name in headings if name not in word.children]:
                self.allowance.spend("table_cells", 1, word.key.place)
                blank, path = Text.at("", word.key.place), (*word.path, name)
                word.children[name] = Part(headings[name], blank, path=path, is_data=True)
            for name, default in defaults.items():
                cell = word.children.get(name)
                if cell is None:
                    self.allowance.spend(
                        "table_cells" if word.is_data else "nodes", 1, word.key.place
                    )
                if cell is None or _is_blank(cell):
                    word.children[name] = evolve(default, path=(*word.path, name))
                elif not cell.is_data and _is_blank(cell.oldest):
                    word.children[name] = _without_oldest(cell, default)
                elif not cell.is_data and cell.oldest.key.place.source is not word.key.place.source:
                    word.children[name] = cell if cell.oldest.is_data else cell.over(default)

    def _section_meant(self, key: Text, shape: dict[str, Any], path: tuple[str, ...]) -> str | None:
        """Report an unknown section, and read it as the one meant so that nothing cascades."""
        if key in shape:
            return key
        meant = nearest(key, shape)
        owner = f"`{path[-1]}`" if path else "A ruleset"
        *others, last = (f"`{name}`" for name in shape)
        sections = f"Its sections are {', '.join(others)} and {last}."
        hint = did_you_mean(key, meant) if meant else sections
        if not meant:
            inside = {0: "rules", 2: "steps" if path[:1] == ("rules",) else "fields"}[len(path)]
            hint += f"\nIf `{key}` is one of the {inside}, indent it under `{inside}:`."
        self._complain(f"{owner} has no section called `{key}`.", key, hint)
        if meant in (None, "extends", "include"):
            raise Error.of(self.problems)
        return meant

    def _checked_name(self, key: Text) -> str:
        if key in _RESERVED:
            self._complain(f"`{key}` is a word of the language.", key, "Choose another name.")
        elif _DICE_LIKE.fullmatch(key):
            hint = f"Choose another, such as `{key}_die`."
            self._complain(f"The name `{key}` would be read as dice.", key, hint)
        elif len(key) > _LONGEST_NAME:
            self._complain(f"A name has at most {_LONGEST_NAME} letters.", key, "Shorten it.")
        elif not NAME.fullmatch(key):
            mended = "_".join(re.findall(r"\w+", key))
            hint = f"Write `{mended}`." if NAME.fullmatch(mended) else "Start it with a letter."
            if key.startswith("when ") or key == "otherwise":
                hint = "A `when` row goes under the name of a step, indented further."
            self._complain("A name has only letters, figures and underscores.", key, hint)
            return mended
        return key

    def _check_is_meant(self, key: Text, node: Node, inherited: list[str]) -> None:
        """A variant's misspelt name would add something unused, and change nothing."""
        if not inherited or (self._layer.is_variant and self._layer.words[key] > 1):
            return
        is_whole = isinstance(node, Table) and any(name in node for name in ("about", "inputs"))
        self.allowance.spend("terms", min(GUESS_COST, len(inherited)), key.place)
        meant = nearest(key, inherited)
        if meant and not is_whole and not re.search(r"\d", key + meant):
            is_extension = key.startswith(f"{meant}_") or key.endswith(f"_{meant}")
            if not is_extension and len(key) > 2:
                self._complain(
                    f"The base has no `{key}` here, and nothing uses it.",
                    key,
                    did_you_mean(key, meant, IF_NEW),
                )
                raise Error.of(self.problems)


def _is_blank(cell: Part) -> bool:
    return cell.node in BLANKS if cell.is_data else cell.node == ""


def _without_oldest(part: Part, instead: Part) -> Part:
    return (
        evolve(part, previous=_without_oldest(part.previous, instead)) if part.previous else instead
    )


def is_block(key: str) -> bool:
    """Whether a row of `do` or `updates` has more rows under it."""
    return key.startswith(("when ", "when(", "for ")) or key == "otherwise"


def _rows_in(node: Node) -> Iterator[tuple[Text, Node]]:
    """A row that is only a call has an empty value."""
    if isinstance(node, Table):
        yield from node.items()
    elif isinstance(node, Items):
        for row in node:
            yield from _rows_in(row)
    elif node:
        yield node, Text.at("", node.place)


def _guarded(block: Part) -> Iterator[Part]:
    """The `when` and `otherwise` rows within a block, but not within a `for`."""
    for row in block.children.values():
        if is_block(row.key) and not row.key.startswith("for "):
            yield row
            yield from _guarded(row)


def _not_a_table(key: Text, node: Node, shape: Any) -> Problem:
    if isinstance(node, Items):
        hint = "Remove the dashes or brackets, and write one `name: ...` on each line."
    elif shape is _RULE:
        hint = f"Put `steps:` on the next line, and under it `roll: {node}`."
    elif shape == CLAUSES and key == "refuse":
        hint = "Write `when CONDITION: message` on the next line, indented."
    elif isinstance(node, Text) and ":" in node:
        hint = "A colon needs a space after it."
    else:
        hint = "Write one `name: ...` on each line below it, indented."
    return Problem(f"`{key}` holds named entries.", node.place, hint)
