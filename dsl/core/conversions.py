"""When a value of one type may stand for another, and the core that makes it so."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import islice

from attrs import evolve

from ..source.errors import Broken, Error
from ..source.spelling import listed
from . import members, unrolled
from .dice import NO_KIND
from .nodes import NONE, Bindings, Const, Core, Each, Note, Op, Site, Typed, choose, fresh, item, op
from .types import (
    BOOL,
    DICE,
    INT,
    NOTHING,
    NUMBER,
    RESULT,
    TEXT,
    Die,
    ListOf,
    MapOf,
    Member,
    Outcome,
    Pool,
    Scale,
    Sheet,
    Skippable,
    Type,
    Whole,
    described,
    holds,
    loosened,
    parts_of,
    types_in,
)

MOST_POSSIBLE = 500
_LARGEST_TYPE = 2_000


def known(type: Type | None) -> Type:
    if type is None:
        raise Broken
    return type


def changed(value: Typed, type: Type, change: Callable[[Core], Core]) -> Typed:
    """Apply a change inside the value's hole, so that an explanation shows what was used."""
    core = value.core
    if isinstance(core, Note) and core.role == "hole":
        return Typed(evolve(core, value=change(core.value), type=type), type)
    return Typed(change(core), type)


def mapped(source: Core, site: Site, body: Callable[[Core], Core]) -> Core:
    element = fresh()
    result = body(element)
    return source if result is element else Each(element, source, None, result, site)


def settled(value: Typed) -> Typed:
    """A call stands for its result."""
    while isinstance(value.type, Outcome):
        value = changed(value, known(value.type.slots[RESULT].type), partial(_result, value.type))
    return value


def _result(outcome: Outcome, core: Core) -> Core:
    step = outcome.skippable
    if step is None or step.place is None:
        return item(core, 0)
    site = Site(step.place, f"the result of the rule `{outcome.rule}`")
    return present(Typed(item(core, 0), Skippable(NOTHING)), step.name, site).core


def present(value: Typed, name: str, site: Site) -> Typed:
    """Reading a step that may have been skipped."""
    if not isinstance(value.type, Skippable):
        return value
    message = Const(f"The step `{name}` was skipped, because none of its `when` rows held.")
    hint = Const("Give it an `otherwise`, or read it only under the same condition.")
    return Typed(op("present", value.core, message, hint, site=site), value.type.value)


def faces_of(pool: Core, site: Site) -> Core:
    if isinstance(pool, Op) and pool.name == "tag":
        return pool.args[0]
    return op("faces", pool, site=site)


def total_of(pool: Core, site: Site) -> Core:
    match pool:
        case Op("sort", (Op("concat", (left, right)),)):
            return op("add", total_of(left, site), total_of(right, site), site=site)
    faces = faces_of(pool, site)
    if isinstance(faces, Op) and faces.name == "sort":
        faces = faces.args[0]
    return op("sum", faces, site=site)


def simplest(value: Typed, site: Site) -> Typed:
    """A single value as it is compared or shown: a pool's total, a die's face, a call's result."""
    value = settled(value)
    match value.type:
        case Pool(Whole(), possible):
            return changed(value, Whole(possible=possible), lambda core: total_of(core, site))
        case Die(face):
            return changed(value, face, lambda core: op("face", core))
    return value


def reported(value: Typed, site: Site) -> Typed:
    """A value as a caller gets it: `simplest`, all the way down."""
    value = simplest(value, site)
    match value.type:
        case Pool(face):
            return Typed(faces_of(value.core, site), ListOf(face))
        case ListOf(inner):
            element = fresh()
            result = reported(Typed(element, inner), site)
            if result.core is not element:
                return Typed(
                    Each(element, value.core, None, result.core, site), ListOf(result.type)
                )
        case Skippable():
            return unless_skipped(value, lambda inner: reported(inner, site))
    return value


def unless_skipped(value: Typed, change: Callable[[Typed], Typed]) -> Typed:
    """A call is skipped if its result is."""
    if isinstance(value.type, Outcome) and value.type.skippable:
        value = Typed(item(value.core, 0), Skippable(known(value.type.slots[RESULT].type)))
    if not isinstance(value.type, Skippable):
        return change(value)
    names = Bindings()
    held = names.name(value.core)
    result = unless_skipped(Typed(held, value.type.value), change)
    if result.core is held:
        return value
    core = names.around(choose(op("missing", held), NONE, result.core))
    return Typed(
        core, result.type if isinstance(result.type, Skippable) else Skippable(result.type)
    )


def folded(value: Typed, site: Site) -> Core:
    """The value in the form in which it is compared: text ignores letter case."""
    if isinstance(value.type, Member):
        return members.identity(value)
    if members.has_members(value.type):
        each = members.rebuilt(
            value, lambda part: Typed(folded(part, site), NOTHING), members.each(site)
        )
        return op("fold", each.core, site=site) if isinstance(value.type, MapOf) else each.core
    if holds(value.type, lambda type: type == TEXT or isinstance(type, Sheet | MapOf)):
        return op("fold", value.core, site=site)
    return value.core


def sized(value: Typed, site: Site) -> Typed:
    """Lists of lists can grow exponentially by sharing, so measure them as they are built."""
    parts = parts_of(value.type)
    for part in (inner for one in parts for inner in types_in(one)):
        if isinstance(part, Outcome):
            part.is_listed = True
    if any(holds(part, lambda type: isinstance(type, ListOf | MapOf | Pool)) for part in parts):
        check_type_size(value.type, site)
        return Typed(op("sized", value.core, site=site), value.type)
    return value


def check_type_size(type: Type, site: Site) -> None:
    found = [type]
    for part in islice(found, _LARGEST_TYPE):
        if not isinstance(part, Outcome):
            found += parts_of(part)
    if len(found) > _LARGEST_TYPE:
        message = f"This holds more than {_LARGEST_TYPE:,} fields and lists inside one another."
        raise Error(message, site.place, "Split it up.")


def converted(value: Typed, target: Type, site: Site) -> Core | None:
    """The value as a `target`, or None if it cannot stand for one."""
    if value.type in (target, NOTHING):
        return value.core
    value = settled(value)
    source, core = value.type, value.core
    match source, target:
        case _ if source == target or _are_alike(source, target):
            return core
        case Member(sheet), Member(wanted) if sheet is wanted:
            return core
        case Member(sheet), _ if sheet is target:
            return members.whole(value, site).core
        case Whole(), Whole(low, high):
            if low is None:
                return core
            return op("within", core, Const(low), Const(high), site=site)
        case Whole(), _ if target == NUMBER:
            return core
        case Whole(), _ if target == DICE:
            return unrolled.flat(core)
        case _ if source == BOOL and (target in (NUMBER, DICE) or isinstance(target, Whole)):
            return converted(Typed(op("number", core), INT), target, site)
        case Pool(face), ListOf(wanted):
            if wanted == face:
                return faces_of(core, site)
            return converted(Typed(core, ListOf(Die(face))), target, site)
        case Pool(Whole()) | Die(), _ if not isinstance(target, Pool | Die):
            return converted(simplest(value, site), target, site)
        case ListOf(Die(face)), Pool(wanted) if face == wanted:
            return op("sort", core, site=site)
        case ListOf(), Pool(face):
            faces = converted(value, ListOf(face), site)
            return faces and op("tag", op("sort", faces, site=site), Const(NO_KIND), site=site)
        case ListOf(inner), ListOf(wanted):
            return _each_converted(core, inner, wanted, site)
        case MapOf(key, inner), MapOf(wanted_key, wanted) if key in (wanted_key, NOTHING):
            names = Bindings()
            held = names.name(core)
            values = _each_converted(item(held, 1), inner, wanted, site)
            return values and names.around(op("tuple", item(held, 0), values))
    return None


def _are_alike(left: Type, right: Type) -> bool:
    """Each call of a built-in such as `sets` makes its own record, but they are of one type."""
    if (
        not (isinstance(left, Sheet) and isinstance(right, Sheet))
        or left.authored
        or right.authored
    ):
        return False
    is_group = left.name == right.name and left.name in ("set", "run")
    return is_group and parts_of(left) == parts_of(right)


def _each_converted(items: Core, source: Type, target: Type, site: Site) -> Core | None:
    element = fresh()
    body = converted(Typed(element, source), target, site)
    return items if body is element else body and Each(element, items, None, body, site)


def convert(value: Typed, target: Type, site: Site, what: str = "") -> Core:
    core = converted(value, target, site)
    if core is None:
        raise mismatch(value, described(target), site, what, target)
    return core


def mismatch(
    value: Typed, wanted: str, site: Site, what: str = "", target: Type | None = None
) -> Error:
    written = " ".join(site.place.text.split())
    subject = f"`{written}`" if 0 < len(written) <= 50 else "This"
    source = settled(value).type
    found = "a number that may be a fraction" if source == NUMBER else described(source)
    message = f"{subject} is {found}, but {what or 'this place'} needs {wanted}."
    return Error(message, site.place, _mend(source, target, written[:50]))


def _mend(source: Type, target: Type | None, written: str) -> str:
    numeric = target == NUMBER or isinstance(target, Whole)
    match source:
        case Sheet(fields=fields) | Member(Sheet(fields=fields)) if fields:
            return f"Name one of its fields, as in `{written}.{next(iter(fields))}`."
        case Scale(columns=columns) if columns and numeric:
            return f"Name one of its columns, as in `{written}.{columns[0]}`."
        case Scale(words=words) if target == BOOL:
            return f"Compare it, as in `{written} == {words[0]}`."
        case Scale() if target == TEXT:
            return "A scale word is written without quotes."
        case Scale() if numeric:
            return f"`position({written})` counts along the scale from 1."
        case ListOf() | Pool(Scale()) if numeric:
            return "Use `sum`, `count` or `highest` on it."
        case ListOf() if target == BOOL:
            return "Use `any` or `all` on it."
        case Whole() | Pool() | Die() if target == BOOL:
            return f"Compare it, as in `{written} > 0`."
    if source == NUMBER and (isinstance(target, Whole) or target == DICE):
        return "Divide with `//` to round down, or use `floor`, `ceil` or `round`."
    if isinstance(target, Scale):
        return f"Its words are {listed(target.words)}, without quotes."
    if isinstance(target, ListOf):
        return f"For a list of one, write `[{written}]`."
    return ""


def as_number(value: Typed, site: Site, what: str = "") -> Typed:
    value = simplest(value, site)
    if isinstance(value.type, Whole) or value.type == NUMBER:
        return value
    if value.type in (BOOL, NOTHING):
        return Typed(convert(value, INT, site), INT)
    raise mismatch(value, "a number", site, what, NUMBER)


def as_list(value: Typed, site: Site, what: str = "") -> tuple[Core, Type]:
    """The items of a list, the dice of a pool or the keys of a map, and their type."""
    value = settled(value)
    match value.type:
        case ListOf(inner):
            return value.core, inner
        case Pool(face):
            return value.core, Die(face)
        case MapOf(key):
            return op("keys", item(value.core, 0)), key
    if value.type == NOTHING:
        return value.core, NOTHING
    raise mismatch(value, "a list or a pool", site, what, ListOf(NOTHING))


def possible_values(type: Type) -> frozenset[int] | None:
    match type:
        case Whole(int(low), int(high)) if high - low < MOST_POSSIBLE:
            return frozenset(range(low, high + 1))
        case Whole(possible=possible):
            return possible
    return None


def joined(left: Type, right: Type) -> Type | None:
    """The type that values of both can stand for."""
    match left, right:
        case Whole(), Whole():
            ours, theirs = possible_values(left), possible_values(right)
            return Whole(possible=ours | theirs if ours and theirs else None)
        case _ if NOTHING in (left, right):
            return right if left == NOTHING else left
        case _ if left == right or _are_alike(left, right):
            return loosened(left)
        case Member(), Member() if left.sheet is right.sheet:
            return evolve(left, owners=left.owners | right.owners)
        case Outcome(slots=slots), _:
            return joined(known(slots[RESULT].type), right)
        case _, Outcome():
            return joined(right, left)
        case ListOf(ours_), ListOf(theirs_):
            inner = joined(ours_, theirs_)
            return inner and ListOf(inner)
        case Pool(face), ListOf():
            return joined(ListOf(Die(face)), right)
        case ListOf(), Pool():
            return joined(right, left)
        case MapOf(), MapOf():
            key, value = joined(left.key, right.key), joined(left.value, right.value)
            return key and value and MapOf(key, value)
    left, right = _face(left), _face(right)
    if all(isinstance(type, Whole) or type in (BOOL, DICE) for type in (left, right)):
        return DICE if DICE in (left, right) else INT
    if all(isinstance(type, Whole) or type in (BOOL, NUMBER) for type in (left, right)):
        return NUMBER if NUMBER in (left, right) else INT
    return left if left == right else None


def _face(type: Type) -> Type:
    match type:
        case Die(face) | Pool(Whole() as face) | Member(face):
            return face
    return type
