"""Match a call's arguments to their names, and read those of a built-in."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..core import operators
from ..core.conversions import as_list, as_number, convert, known, reported, settled, simplest
from ..core.fields import fields_of, read_field, rolled_if_dice
from ..core.nodes import Bindings, Core, Each, Op, Operand, Typed, fresh, op, unmarked
from ..core.scope import Scope
from ..core.types import AS_HELD, DICE, INT, Die, ListOf, MapOf, Pool, Type
from ..source.errors import Error
from ..source.spelling import listed, suggestion
from ..syntax.parser import Syntax
from .table import BUILTINS


def match_arguments(
    scope: Scope, call: Syntax, parts: Sequence[Syntax], names: Sequence[str]
) -> dict[str, Syntax]:
    """Each argument by its name, in the order written."""
    callee = call.children[0]
    matched: dict[str, Syntax] = {}
    for position, part in enumerate(parts):
        if part.data == "named":
            name, value = str(part.children[0]), part.parts[0]
            if name not in names:
                hint = suggestion(name, names, "It takes")
                raise scope.error(part.children[0], f"`{callee}` takes no `{name}`.", hint)
        elif position >= len(names):
            hint = f"It takes {listed(names)}." if names else "It takes none."
            raise scope.error(part, f"This is one value too many for `{callee}`.", hint)
        elif position and parts[position - 1].data == "named":
            hint = f"Give it its name, as in `{names[position]}={scope.written(part)}`."
            raise scope.error(part, "After a value with a name, every value needs one.", hint)
        else:
            name, value = names[position], part
        if name in matched:
            raise scope.error(part, f"`{name}` is given twice.", "Remove one of the two.")
        matched[name] = value
    return matched


class Arguments:
    """The arguments of one call of a built-in.

    A signature reads like `name(items, count?, by=)`: `?` marks what may be left out, `=` what may
    be left out and must be named, and `...` any number of further values.
    """

    def __init__(self, scope: Scope, node: Syntax, signature: str, expected: Type | None) -> None:
        self.scope, self.node, self.signature, self.expected = scope, node, signature, expected
        self.site = scope.site(node)
        self.name = f"`{node.children[0]}`"
        self.held = Bindings()
        wanted = signature.partition("(")[2].rstrip(")").split(", ")
        unnamed = [part for part in node.parts if part.data != "named"]
        names = [name.rstrip("?=") for name in wanted if name != "..."]
        if "..." in wanted:
            names += [f"value {n}" for n in range(len(names) + 1, len(unnamed) + 1)]
        elif len(unnamed) > sum(not name.endswith("=") for name in wanted):
            raise self.misused(f"This is too many values for {self.name}.")
        self.given = match_arguments(scope, node, node.parts, names)
        for name in wanted:
            if name.isidentifier() and name not in self.given:
                raise self.misused(f"{self.name} also needs `{name}`.")

    @property
    def expected_rolled(self) -> Type | None:
        """What is expected of a value that this built-in reads, and so rolls."""
        return None if self.expected == DICE else self.expected

    def misused(self, message: str) -> Error:
        return self.scope.error(self.node, message, f"It is written `{self.signature}`.")

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def operand(self, name: str, expected: Type | None = None) -> Operand:
        part = self.given[name]
        value, site = self.scope.operand(part, expected)
        return settled(value), site

    def value(self, name: str, type: Type) -> Core:
        value, site = self.operand(name, type)
        return self.held.name(convert(value, type, site, self.name))

    def whole(self, name: str) -> Core:
        return self.value(name, INT)

    def number(self, name: str) -> Typed:
        return as_number(*self.operand(name), self.name)

    def collection(self, name: str, as_held: bool = False) -> Typed:
        """A list or a pool, worked out now, before the arguments that follow it.

        With `as_held`, any `dice` in it stay unrolled.
        """
        expected = self.expected if isinstance(self.expected, ListOf) else None
        value, site = self.operand(name, expected or (AS_HELD if as_held else None))
        items, inner = as_list(value, site, self.name)
        is_pool = isinstance(value.type, Pool)
        return Typed(self.held.name(items), value.type if is_pool else ListOf(inner))

    def plain(self, collection: Typed) -> tuple[Core, Type]:
        """The items as they are compared: faces for dice, totals for pools, results for calls."""
        value = reported(Typed(collection.core, ListOf(item_type(collection))), self.site)
        assert isinstance(value.type, ListOf)
        core = value.core
        if isinstance(item_type(collection), Die):
            core = self.op("faces", collection.core)
        return core, value.type.item

    def op(self, name: str, *args: Core) -> Op:
        return op(name, *args, site=self.site)

    def done(self, core: Core, type: Type) -> Typed:
        return Typed(self.held.around(core), type)

    def each(self, collection: Typed, body: Callable[[Typed], Core]) -> Each:
        element = fresh()
        core = body(Typed(element, item_type(collection)))
        return Each(element, collection.core, None, core, self.site)

    def test(self, name: str, type: Type) -> Callable[[Typed], Core]:
        """`>= 4`, `in 1..2`, a value to equal, or a condition on `it`."""
        part, scope = self.given[name], self.scope
        if part.data not in ("test", "name") and _uses_it(part):
            return lambda it: scope.with_names({"it": it}).condition(part)
        signs = [str(token) for token in part.tokens("COMPARE", "NOT", "IN")]
        signs, part = (signs, part.parts[0]) if part.data == "test" else (["=="], part)
        face = simplest(Typed(fresh(), type), self.site).type
        value, site = scope.operand(part, ListOf(face) if "in" in signs else face)
        value = unmarked(value)
        if isinstance(value.core, Op) and value.core.name == "range":
            core: Core = op("range", *map(self.held.name, value.core.args), site=site)
        else:
            core = self.held.name(value.core)
        other = Typed(core, value.type), site
        if "in" not in signs:
            return lambda it: operators.compare(signs[0], (it, self.site), other, self.site)

        def is_member(it: Typed) -> Core:
            found = operators.contains((it, self.site), other, self.site)
            return op("not", found) if "not" in signs else found

        return is_member

    def key(self, name: str, it: Typed) -> Core:
        """`by=speed`, a field of each item, or any formula on `it`."""
        part = self.given[name]
        if part.data == "name" and part.children[0] in fields_of(it.type):
            value = read_field(self.scope, it, part.children[0], self.site)
            value = rolled_if_dice(self.scope, part, value)
        elif _uses_it(part) or part.data == "dice" or any(part.within("dice")):
            value = self.scope.with_names({"it": it}).check(part)
        else:
            fields = fields_of(it.type)
            hint = suggestion(self.scope.written(part), fields, "Its fields are")
            message = "`by` takes a field of each item, or a formula on `it`."
            raise self.scope.error(part, message, hint or "Write it like `by=abs(it)`.")
        return operators.comparable(value, self.scope.site(part)).core


def _uses_it(node: Syntax) -> bool:
    """Whether it names an `it` that is not that of a test or a `by=` inside it."""
    if node.data == "name":
        return bool(node.children[0] == "it")
    parts = node.parts
    if node.data == "named" and node.children[0] in ("by", "on", "test"):
        return False
    builtin = BUILTINS.get(node.children[0]) if node.data == "call" else None
    if builtin and builtin.takes_test:
        parts = parts[:1] + [part for part in parts[1:] if part.data in ("test", "name")]
    return any(map(_uses_it, parts))


def item_type(collection: Typed) -> Type:
    match collection.type:
        case Pool(face):
            return Die(face)
        case ListOf(inner) | MapOf(inner):
            return inner
    return known(None)
