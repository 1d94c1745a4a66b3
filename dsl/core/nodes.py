"""The small language to which every ruleset is lowered.

Values carry no types here. A variable is a number that is unique in its program, so nothing an
author typed is ever an identifier. Operands are worked out from left to right.
"""

from __future__ import annotations

from itertools import count
from typing import Any, TypeAlias

from attrs import define

from ..source.document import Text
from ..source.errors import Place
from .types import Outcome, Type

_variables = count()


@define(eq=False)
class Site:
    """Where an operation was written: its place, and the like of "step `x` of `rule`"."""

    place: Place
    owner: str


@define(eq=False)
class Const:
    value: Any


@define(eq=False)
class Var:
    """One that `changes` is bound again inside branches, and keeps that value after them."""

    id: int
    changes: bool = False


@define(eq=False)
class Constant:
    """One of the ruleset's constants, which a question may vary."""

    name: str


@define(eq=False)
class Op:
    """A primitive operation, by its name in the interpreter's table."""

    name: str
    args: tuple[Core, ...]
    site: Site | None = None


@define(eq=False)
class Branch:
    """Works out only the arm that `selector` numbers. False is 0 and true is 1."""

    selector: Core
    arms: tuple[Core, ...]


@define(eq=False)
class Let:
    bindings: tuple[tuple[Var, Core], ...]
    body: Core


@define(eq=False)
class Once:
    """Works out `value` only if `cell` is still None, and keeps it there."""

    cell: Var
    value: Core


@define(eq=False)
class Each:
    """The list of `body` for each `item` of `source` for which `keep` holds.

    If it is `pooled`, each item rolls its own dice, and odds may treat the results as a pool.
    If it `is_sorted` straight afterwards, it may go through the items in any order.
    """

    item: Var
    source: Core
    keep: Core | None
    body: Core
    site: Site
    pooled: bool = False
    is_sorted: bool = False


@define(eq=False)
class Loop:
    """`body` gives (done, next state, outcome) from `state`, until done.

    A loop that `plays` rounds holds the round first in its state. Any other has a length that is
    known before it starts.
    """

    state: Var
    start: Core
    body: Core
    site: Site
    plays: bool


@define(eq=False)
class Call:
    function: str
    args: tuple[Core, ...]
    site: Site


@define(eq=False)
class Note:
    """Tells an explanation what `value` was written as. It changes no result.

    Its role is one of: `step`, `update`, `call` or `round` (a line named `label`), `formula` (the
    text of that line), `row` (the row chosen, `label`), `hole` (a span of `text` to fill in),
    `dice` (likewise, with its dice), `rolled` and `kept` (those dice), `remark`, `silent`,
    `roll` (the total of the unrolled dice `before`), `cases` (a `Let` of one value, whose body is
    best written out for each thing that the value may be),
    `when` and `turn` (the test of a row of `do`, and one turn of its `for`), `new` (a sheet), and
    `choice` (at its `point`, where play may ask someone instead).
    """

    role: str
    value: Core
    type: Type | None = None
    label: str = ""
    text: Text | None = None
    start: int = 0
    end: int = 0
    before: Core | None = None  # the whole value of which an update replaces a part, or all
    path: tuple[tuple[str, Core], ...] = ()  # to that part: a `field`, `list` or `map`, and a key
    keys: tuple[tuple[str, Core, Type], ...] = ()  # names in the `[...]` of an update's label
    point: ChoicePoint | None = None


Core: TypeAlias = Const | Var | Constant | Op | Branch | Let | Once | Each | Loop | Call | Note


@define(eq=False)
class Body:
    """A function: a rule, a derived field, a default, a check or a stacking policy.

    A rule's has its `outcome`, of which a call in a variant may hold the base's, and its `inputs`,
    which read them as they stand at any time while it runs.
    """

    params: tuple[Var, ...]
    core: Core
    rolls: bool = False
    outcome: Outcome | None = None
    inputs: tuple[tuple[str, Typed], ...] = ()


TRUE, FALSE, NONE = Const(True), Const(False), Const(None)


def fresh() -> Var:
    return Var(next(_variables))


def op(name: str, *args: Core, site: Site | None = None) -> Op:
    return Op(name, args, site)


def item(core: Core, index: int) -> Core:
    return Op("item", (core, Const(index)))


def choose(condition: Core, then: Core, otherwise: Core) -> Core:
    return Branch(condition, (otherwise, then))


class Bindings:
    """Names values that are needed twice, in order, and then wraps a body in them."""

    def __init__(self) -> None:
        self.pairs: list[tuple[Var, Core]] = []

    def name(self, core: Core) -> Core:
        if isinstance(core, Const | Var):
            return core
        variable = fresh()
        self.pairs.append((variable, core))
        return variable

    def around(self, body: Core) -> Core:
        return Let(tuple(self.pairs), body) if self.pairs else body


@define
class Typed:
    """What checking a formula gives."""

    core: Core
    type: Type


@define(eq=False)
class ChoicePoint:
    """A `choose` as it is written: the step's name, and the type of one option.

    The rest is core that can be worked out where the choice stands. `shown` is the `options` with
    each member as its sheet, and `habit` gives one of the options. What the chooser has `known`
    by name is for tables of strategy, and is given to the `decision` as further arguments.
    """

    name: str
    site: Site
    type: Type
    options: Core
    shown: Typed
    seat: Typed | None = None
    prompt: Core | None = None
    habit: Core | None = None
    decision: Op | None = None
    known: tuple[tuple[str, Typed], ...] = ()


Operand: TypeAlias = tuple[Typed, Site]


def unmarked(value: Typed) -> Typed:
    """The value without its hole, because something larger is filled in instead."""
    core = value.core
    if isinstance(core, Note) and core.role == "hole":
        return Typed(core.value, value.type)
    return value
