"""The `do` of a rule: rows that run in order, each seeing the effects of those before it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from attrs import Factory, define, evolve

from ..core.conversions import convert, joined, mismatch
from ..core.index import Index
from ..core.nodes import FALSE, NONE, Core, Note, Site, Typed, Var, choose, fresh
from ..core.scope import Scope, Uses
from ..core.types import BOOL, Skippable, Type, described, loosened
from ..formulas import clauses, expressions
from ..source.errors import Broken, Error
from ..source.outline import Part, is_block
from ..source.spelling import IF_NEW, did_you_mean, nearest
from .flow_back import flowing_back
from .rosters import Arrival
from .variables import Steps, Widen, block, none_of, repeated
from .writes import Writes


@define
class Named:
    """A named row. Several `when`s may each give it a value. It has no type if it is faulty."""

    part: Part
    variable: Var = Factory(fresh)
    type: Type | None = None


@define
class Frame:
    """The named rows of a round, or of one turn of a `for`. The `sure` ones have run by now."""

    named: dict[str, Named] = Factory(dict)
    sure: set[str] = Factory(set)

    def type_of(self, name: str) -> Type | None:
        type = self.named[name].type
        is_sure = type is None or name in self.sure or isinstance(type, Skippable)
        return type if is_sure or type is None else Skippable(type)


class Rows:
    def __init__(
        self, writes: Writes, widened: Mapping[object, Type], absorb: Callable[[Scope], None]
    ) -> None:
        self.writes, self.widened, self.absorb = writes, widened, absorb
        self.variables, self.rosters = writes.variables, writes.rosters
        self.every: list[Named] = []

    def lower(self, scope: Scope, parts: Iterable[Part]) -> tuple[Steps, Frame]:
        frame = Frame()
        steps = self._block(
            evolve(scope, after_call=partial(flowing_back, self.writes)), parts, frame
        )
        unsure = [one.variable for one in frame.named.values() if one.variable.changes]
        return [*((variable, NONE) for variable in unsure), *steps], frame

    def _seeing(self, scope: Scope, frame: Frame, part: Part) -> Scope:
        def reading(name: str, type: Type | None, _: Scope) -> Typed:
            if type is None:
                raise Broken
            return Typed(frame.named[name].variable, type)

        names = {name: partial(reading, name, frame.type_of(name)) for name in frame.named}
        paths = {name: one.part.path for name, one in frame.named.items()}
        return evolve(
            scope,
            owner=f"the row `{part.key:.60}`{scope.owner[scope.owner.rindex(' of the rule') :]}",
            text=part.key,
            names={**scope.names, **names},
            paths={**scope.paths, **paths},
            uses=Uses(part.path),
        )

    def _block(
        self, outer: Scope, parts: Iterable[Part], frame: Frame, guarded: bool = False
    ) -> Steps:
        steps: Steps = []
        tests: list[Core] = []  # of the `when` rows just above
        in_each: list[set[str]] = []

        def lower(scope: Scope, part: Part) -> Steps:
            if part.key.startswith("for "):
                return self._for(scope, part)
            if not is_block(part.key):
                return self._plain(scope, part, frame, guarded)
            test = scope.definitions.attempt(self._test, scope, part, tests)
            before, frame.sure = frame.sure, set(frame.sure)
            body = self._block(outer, self._under(part), frame, guarded=True)
            in_each.append(frame.sure)
            frame.sure = set.intersection(*in_each) if part.key == "otherwise" else before
            tests.append(holds := fresh())
            return [(holds, test or FALSE), (fresh(), choose(holds, block(body), NONE))]

        for part in parts:
            scope = self._seeing(outer, frame, part)
            steps += scope.definitions.attempt(lower, scope, part) or []
            self.absorb(scope)
            if not clauses.is_when(part.key):
                del tests[:], in_each[:]
        return steps

    def _under(self, part: Part) -> Iterable[Part]:
        if not part.children and part.node == "":
            hint = "Write them on the next lines, indented."
            raise Error(f"`{part.key}` has no rows under it.", part.key.place, hint)
        return part.children.values()

    def _test(self, scope: Scope, part: Part, above: list[Core]) -> Core:
        if part.key != "otherwise":
            return Note("when", clauses.when_condition(scope, part.key), BOOL, part.key)
        if not above:
            raise Error("`otherwise` has no `when` above it.", part.key.place, "Add one.")
        return none_of(above)

    def _for(self, scope: Scope, part: Part) -> Steps:
        loop, site = scope.parse(part.key, "repetition").parts[0], Site(part.key.place, scope.owner)
        joining = partial(self.rosters.joined, arrival=Arrival.IS_NAMED)
        element, source, inner = expressions.enter_loop(scope, loop, joining)
        inner.repeated = False  # each turn has lines of its own
        with self.variables.watching() as changed:
            filters = [inner.condition(test) for test in loop.parts[1:]]
            steps, _ = self.lower(inner, self._under(part))
        values = {str(name): inner.names[name](inner) for name in loop.tokens("NAME")}
        turn = Note("turn", block(steps), label=part.key)
        turn.keys = tuple((name, value.core, value.type) for name, value in values.items())
        body = choose(filters[0], turn, NONE) if filters else turn
        return repeated(element, source, body, changed, site)

    def _plain(self, scope: Scope, part: Part, frame: Frame, guarded: bool) -> Steps:
        key = part.key
        if key.partition(" ")[0] in ("if", "elif", "else") or key == "when":
            clauses.when_condition(scope, key)
        node = scope.parse(key).parts[0]
        if part.node == "":
            if node.data != "call" or node.children[0] not in scope.definitions.rule_parts:
                hint = (
                    f"Write `{key}: FORMULA`."
                    if node.data != "call"
                    else f"Name it: `name: {key}`."
                )
                raise scope.error(node, "A row with no value is a call of a rule.", hint)
            return [(fresh(), scope.check(node).core)]
        is_new = key not in scope.names or (key in frame.named and key not in frame.sure)
        if node.data == "name" and is_new:
            return self._named(scope, part, frame, guarded)
        return self.writes.write(scope, part)

    def _named(self, scope: Scope, part: Part, frame: Frame, guarded: bool) -> Steps:
        name, site = str(part.key), Site(part.node.place, scope.owner)
        is_first = name not in frame.named
        named = frame.named.setdefault(name, Named(part))
        frame.sure.add(name)
        self.every += [named] * is_first
        wide = self.widened.get(named.part)
        value = clauses.check_part(scope, part, wide or named.type)
        value = Typed(Note("step", value.core, value.type, name), value.type)
        value = self.rosters.joined(value, Arrival.IS_NAMED)
        if not is_first and named.type and not (wide and joined(wide, value.type) == wide):
            both = joined(named.type, value.type)
            if both is None:
                raise mismatch(value, f"{described(named.type)}, as above", site, f"`{name}`")
            raise Widen(named.part, loosened(both))
        named.type = wide or value.type
        named.variable.changes |= guarded
        scope.definitions.index.note_type(part.path, named.type)
        return [(named.variable, convert(value, named.type, site) if wide else value.core)]

    def check_all_are_meant(self, index: Index) -> None:
        """A misspelt input would make a new step, and change nothing."""
        for named in self.every:
            key = named.part.key
            if not index.is_used(named.part.path):
                if meant := nearest(key, self.writes.values):
                    hint = did_you_mean(key, meant, IF_NEW)
                    raise Error(
                        f"Nothing reads `{key}`, so this row changes nothing.", key.place, hint
                    )
