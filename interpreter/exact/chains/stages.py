"""Cut a round into stages, so that its chain has fewer edges."""

from __future__ import annotations

from collections.abc import Sequence

from houserule.ir.graph import Atom, Block, Statement, Temp


def stages_of(
    statements: list[Statement], state: Sequence[Temp], results: Sequence[Atom]
) -> list[list[Statement]]:
    """Cut a round where an old value of the state is no longer needed.

    If two fighters strike in turn, m and n blows then make m + n edges, instead of m * n.
    """
    stages = []
    while cut := _first_stage(statements, set(state), results):
        stage, statements = cut
        stages.append(stage)
        made = {*state, *(target for one in stage for target in one.targets)}
        state = [read for read in Block((), statements, results).reads() if read in made]
    return [*stages, statements]


def _first_stage(
    statements: list[Statement], state: set[Temp], results: Sequence[Atom]
) -> tuple[list[Statement], list[Statement]] | None:
    cones: dict[Temp, frozenset[Statement]] = {}  # the random statements behind each value
    meetings = []  # those behind each statement at which the dice meet the state
    for one in statements:
        cone = frozenset([one] * one.random).union(*(cones.get(read, ()) for read in one.reads))
        cones.update(dict.fromkeys(one.targets, cone))
        meetings += [cone] * any(read in state for read in one.reads)
    allowed: set[Statement] = set()
    for cone in sorted(filter(None, dict.fromkeys(meetings)), key=len):
        allowed |= cone
        now, later = [], []
        blocked: set[Temp] = set()
        for one in statements:
            if (one.random and one not in allowed) or not blocked.isdisjoint(one.reads):
                later.append(one)
                blocked.update(one.targets)
            else:
                now.append(one)
        if not state.issubset(Block((), later, results).reads()):
            if any(one.random for one in now) and any(one.random for one in later):
                return _put_off(now, later, state, results)
    return None


def _put_off(
    now: list[Statement], later: list[Statement], state: set[Temp], results: Sequence[Atom]
) -> tuple[list[Statement], list[Statement]]:
    """What follows from values that pass to the next stage anyway is worked out there, once for
    each state and not for each way of reaching it."""
    passing = set(Block((), later, results).reads())
    dropped = state - passing
    wanted: set[Temp] = set()
    staying = set()
    for one in now:
        if one.random or one.fails or not dropped.isdisjoint(one.reads):
            dropped.update(target for target in one.targets if target not in passing)
            staying.add(one)
    for one in reversed(now):
        if one in staying or not wanted.isdisjoint(one.targets):
            wanted.update(one.reads)
            staying.add(one)
    moved = [one for one in now if one not in staying]
    return [one for one in now if one in staying], moved + later
