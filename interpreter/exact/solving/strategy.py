"""Boil best play down to tables: only the names that matter, and runs of like values merged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from houserule.dsl.check.goals import Manner
from houserule.dsl.check.program import Query
from houserule.dsl.core.nodes import ChoicePoint
from houserule.dsl.core.scope import Rule
from houserule.dsl.core.types import BOOL, NUMBER, ListOf, MapOf, Pool, Scale, Sheet, Whole
from houserule.dsl.source.errors import Cancelled, Error, LimitError
from houserule.ir.flatten import Case
from houserule.ir.graph import Atom, Block, Fixed, Statement, Temp, everything_in, temps
from houserule.runtime.meter import Meter
from houserule.runtime.strategies import HabitLoss, Strategy, StrategyRow, StrategyTable
from houserule.runtime.values import exported, shown

from ..endless.ranges import has_endless
from ..tables import Row
from .exploring.stages import Stage
from .in_order import flatten_in_order, written_in_order
from .naming import Name, Naming, keeping
from .policy import Policy

Makers = dict[Temp, Statement]
Plays = dict[Row, frozenset[str]]  # the options that are taken where the names have these values


def strategy_of(
    query: Query,
    case: Case,
    meter: Meter,
    manner: Manner,
    within: float | None,
    rules: Iterable[Rule],
) -> Strategy:
    assert manner.goal
    whole, naming = written_in_order(query, case, meter, 3, partial(Naming, rules=rules))
    makers = {made: one for one in everything_in(whole.statements) for made in one.targets}
    policy = Policy(whole, manner, within, meter)
    places = _places(policy, naming, makers)
    if any(len(t) > 1 for found in places.values() for _, plays in found for t in plays.values()):
        # What decides has no name of its own, as when a roll was only read to list the options.
        named, meter.held = _finite(policy, naming, makers), 0
        del policy
        policy = Policy(whole, manner, within, meter, named)
        places = _places(policy, naming, makers)
    tables = [table for point, found in places.items() for table in _tables(point, found, meter)]
    best, bound = policy.solution.mean, policy.solution.bound
    del policy
    losses = []
    for point in places:
        for is_against in (False, True)[: bool(point.habit) * (1 + (manner.against is not None))]:
            meter.held = 0
            writer = keeping(point, manner.against, is_against)
            block = flatten_in_order(query, case, meter, 3, writer)
            side = "" if manner.against is None else "against" if is_against else "for"
            try:
                mean, error = Policy(block, manner, within, meter).solution[:2]
            except (LimitError, Cancelled):
                raise
            except Error:
                losses.append(HabitLoss(point.name, side, None, None))
            else:
                loss = best - mean if manner.goal.is_most != is_against else mean - best
                bound = max(bound, error)
                losses.append(HabitLoss(point.name, side, mean, loss))
    return Strategy(manner.words, str(manner.goal), best, bound, tuple(tables), tuple(losses))


def _places(
    policy: Policy, naming: Naming, makers: Makers
) -> dict[ChoicePoint, list[tuple[list[Name], Plays]]]:
    """For each choice, its play in each place where it is written out and has several options."""
    places = defaultdict(list)
    for target, stage in policy.choices.items():
        is_real = (policy.graph.sizes[policy.nodes_of(stage)] > 1).any()
        if isinstance(point := stage.args[2], Fixed) and is_real:
            names, members = naming.named[target], naming.members[target]
            places[point.value].append(_plays(policy, stage, names, members, makers))
    return places


def _finite(policy: Policy, naming: Naming, makers: Makers) -> set[Temp]:
    """The named values that follow from what the goal depends on anyway."""
    stages = policy.explorer.stages
    used = {temp for stage in stages for one in stage.statements for temp in one.targets}
    used.update(temp for stage in stages for temp in stage.targets)
    follows = _deriver(used - policy.carriers, makers, [])
    return set(temps(n.atom for names in naming.named.values() for n in names if follows(n.atom)))


def _deriver(
    known: Iterable[Temp], makers: Makers, statements: list[Statement]
) -> Callable[[Atom], bool]:
    """A test of whether a value follows from those known, which adds the statements it takes."""
    is_known: dict[Atom, bool] = dict.fromkeys(known, True)

    def follows(atom: Atom) -> bool:
        if isinstance(atom, Temp) and atom not in is_known:
            maker = makers.get(atom)
            is_known[atom] = False
            if maker and not maker.random and all(map(follows, maker.reads)):
                statements.append(maker)
                is_known.update(dict.fromkeys(maker.targets, True))
        return is_known.get(atom, True)

    return follows


def _plays(
    policy: Policy, stage: Stage, names: list[Name], members: list[str], makers: Makers
) -> tuple[list[Name], Plays]:
    """The names that a situation settles, and what is taken for each row of them."""
    key, statements = policy.key(stage), list[Statement]()
    follows = _deriver(key, makers, statements)
    offer, *others = names
    assert isinstance(offer.type, ListOf)
    type, is_shown = offer.type.item, not members and follows(offer.atom)
    kept = [name for name in others if follows(name.atom)]
    results = [offer.atom if is_shown else stage.args[0], *(name.atom for name in kept)]
    work = policy.explorer.context.compile(Block(key, statements, results))
    positions = policy.solution.worths.positions[policy.nodes_of(stage)].tolist()
    plays: Plays = {}
    texts: dict[Any, frozenset[str]] = {}
    situations = list(zip(policy.rows_of(stage, key), positions, strict=True))
    for situation, at in policy.explorer.meter.paced(situations, 10):
        if policy.explorer.context.overrides and has_endless(situation):
            continue
        options, *row = work(*situation)
        if (option := options[at] if is_shown or members else at) not in texts:
            text = members[option] if members else f"option {at + 1}"
            if is_shown:
                text = shown(option, type, not isinstance(type, ListOf | Pool))
            texts[option] = frozenset([text or "nothing"])
        known = plays.setdefault(tuple(row), texts[option])
        if known != texts[option]:
            plays[tuple(row)] = known | texts[option]
    return kept, plays


def _tables(
    point: ChoicePoint, found: list[tuple[list[Name], Plays]], meter: Meter
) -> Iterator[StrategyTable]:
    """A choice that is written out in several places has one table, if names tell them apart."""
    found = _together(found, meter) or found
    for number, (names, plays) in enumerate(found, 1):
        names, plays = _in_leaves(names, plays, meter)
        meter.spend(len(plays) * len(names) // 4)
        columns = range(len(names))
        counts = {name.label: len(set(map(itemgetter(at), plays))) for at, name in enumerate(names)}
        names, plays = _only([at for at in columns if counts[names[at].label] > 1], names, plays)
        for at in reversed(range(len(names))):
            meter.spend(2 * len(plays))
            if (fewer := _without(plays, at)) is not None:
                names, plays = [*names[:at], *names[at + 1 :]], fewer
        order = sorted(range(len(names)), key=lambda at: counts[names[at].label])
        names, plays = _only(order, names, plays)
        rows = (StrategyRow(when, tuple(sorted(take))) for when, take in _runs(names, plays, meter))
        title = point.name + f" ({number} of {len(found)} in play)" * (len(found) > 1)
        yield StrategyTable(title, point.site.place, tuple(n.label for n in names), tuple(rows))


def _in_leaves(names: list[Name], plays: Plays, meter: Meter) -> tuple[list[Name], Plays]:
    """Take apart the sheets and maps that the flat form holds in one piece."""

    def leaves(name: Name, values: Sequence[Any]) -> Iterator[tuple[Name, Sequence[Any]]]:
        meter.spend(len(values))
        label, type, atom = name
        if isinstance(type, Sheet) and None not in values:
            parts = [(f".{slot.name}", slot.type) for slot in type.fields.values()]
        elif isinstance(type, MapOf) and len({value[0] for value in values}) == 1:
            parts = [(f".{shown(key, type.key, True)}", type.value) for key in values[0][0].written]
            values = [value[1] for value in values]
        elif (
            isinstance(type, ListOf)
            and isinstance(type.item, Sheet)
            and len({*map(len, values)}) == 1
        ):
            parts = [(f"[{at + 1}]", type.item) for at in range(len(values[0]))]
        else:
            yield name, values
            return
        for at, (part, inner) in enumerate(parts):
            if inner:
                yield from leaves(Name(label + part, inner, atom), [value[at] for value in values])

    columns = zip(names, zip(*plays, strict=True), strict=False)
    found = {
        one.label: (one, part) for name, values in columns for one, part in leaves(name, values)
    }
    if not found:
        return names, plays
    rows = zip(*(values for _, values in found.values()), strict=True)
    return [name for name, _ in found.values()], dict(zip(rows, plays.values(), strict=True))


def _only(columns: list[int], names: list[Name], plays: Plays) -> tuple[list[Name], Plays]:
    rows = (tuple([row[at] for at in columns]) for row in plays)
    return [names[at] for at in columns], dict(zip(rows, plays.values(), strict=True))


def _together(
    found: list[tuple[list[Name], Plays]], meter: Meter
) -> list[tuple[list[Name], Plays]]:
    """All in one, under the names that they share. Empty if two of them then disagree."""
    places = [{name.label: at for at, name in enumerate(names)} for names, _ in found]
    shared = [name for name in found[0][0] if all(name.label in place for place in places)]
    merged: Plays = {}
    for place, (_, plays) in zip(places, found, strict=True):
        columns = [place[name.label] for name in shared]
        for row, take in meter.paced(plays.items(), 2 + len(shared)):
            if merged.setdefault(tuple([row[at] for at in columns]), take) != take:
                return []
    return [(shared, merged)]


def _without(plays: Plays, at: int) -> Plays | None:
    """The same without one name, unless that name matters."""
    fewer: Plays = {}
    for row, take in plays.items():
        if fewer.setdefault(row[:at] + row[at + 1 :], take) != take:
            return None
    return fewer


def _runs(
    names: Sequence[Name], plays: Plays, meter: Meter
) -> Iterator[tuple[dict[str, tuple[Any, Any]], frozenset[str]]]:
    """Neighbouring values of the first name share their rows for as long as no play differs."""
    meter.spend(4 * len(plays))
    if len(taken := set(plays.values())) < 2:
        yield from (({}, take) for take in taken)
        return
    (label, type, _), groups = names[0], defaultdict[Any, Plays](dict)
    for row, take in plays.items():
        groups[row[0]][row[1:]] = take
    is_ranked = isinstance(type, Whole) or type == NUMBER
    is_sorted = is_ranked or isinstance(type, Scale) or type == BOOL
    runs: list[tuple[list[Any], Plays]] = []
    for value in sorted(groups, key=None if is_sorted else _in_order):
        group = groups[value]
        if runs and is_ranked and all(runs[-1][1].get(r, t) == t for r, t in group.items()):
            runs[-1][0].append(value)
            runs[-1][1].update(group)
        else:
            runs.append(([value], group))
    for at, (values, group) in enumerate(runs):
        low, high = exported(values[0], type), exported(values[-1], type)
        if len(values) > 1:
            low, high = None if at == 0 else low, None if at == len(runs) - 1 else high
        for when, take in _runs(names[1:], group, meter):
            yield ({label: (low, high)} if len(runs) > 1 else {}) | when, take


def _in_order(value: Any) -> Any:
    if type(value) is tuple:
        return 0, len(value), tuple(map(_in_order, value))
    return (1, value, ()) if isinstance(value, int) else (2, str(value), ())
