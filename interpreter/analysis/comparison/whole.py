"""What a variant does to the odds of a whole game."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from time import thread_time
from typing import Any

from attrs import Factory, frozen

from ...dsl.source.errors import Cancelled, Error
from ...runtime.meter import stop_if_cancelled
from ...runtime.presenting import Result
from ..game import Game
from ..measuring.clocks import WorkClock
from ..measuring.figures import EXACT, Effort, Method
from .differences import Difference
from .edits import Edits
from .searching import RuleSearch

_FOR_ALL = 3  # times the limit `seconds`


@frozen
class CharacterChange:
    """A field or a derived value of a character, or a check's message (None if it passes)."""

    character: str
    name: str
    is_check: bool
    before: Any
    after: Any


@frozen
class Comparison(Result):
    """`moved` has each changed rule's largest difference, the largest first.

    `edited` names the rules whose own text differs; any other that moved did so `through` things
    that it names. Of the rules that are the `same` where tried, the `untouched` use nothing
    that differs, and so are the same on any inputs. `unknown` tells why a rule that does use
    something that differs was not compared. `methods` has the rules that were not counted exactly.
    """

    moved: tuple[Difference, ...]
    same: tuple[str, ...]
    untouched: tuple[str, ...]
    added: tuple[str, ...]
    removed: tuple[str, ...]
    edited: tuple[str, ...]
    through: Mapping[str, tuple[str, ...]]
    unknown: Mapping[str, str]
    characters: tuple[CharacterChange, ...]
    methods: Mapping[str, Method] = Factory(dict)

    @property
    def headline(self) -> str:
        """How many rules move, and how many may move unseen."""
        total = len(self.moved) + len(self.same) + len(self.unknown)
        told = f"the odds move in {len(self.moved)} of {total} rule{'s' * (total != 1)}"
        if not self.unknown:
            return told
        return f"{told}, and may move in {len(self.unknown)} that could not be compared"


def compared(before: Game[Any], after: Game[Any], effort: Effort) -> Comparison:
    """Its searches have budgets of work, and not of time, so that they always find the same."""
    progress = effort.progress  # it counts whole rules
    effort = effort._replace(progress=None, clock=WorkClock())
    old, new = before.program.rules, after.program.rules
    shared = [name for name in new if name in old]
    moved, same, untouched, unknown, methods = [], [], [], {}, {}
    edits = Edits(before, after)
    deadline = thread_time() + _FOR_ALL * after.limits.seconds
    for done, name in enumerate(shared, 1):
        stop_if_cancelled(effort.cancel)
        try:
            if not (edits.reached_from(("rules", name)) or edits.characters_of(name)):
                same.append(name)
                untouched.append(name)
            elif thread_time() > deadline:
                raise after.limits.passed("seconds")
            else:
                search = RuleSearch(edits, name, effort)
                if difference := search.largest():
                    moved.append(difference)
                else:
                    same.append(name)
                if (method := difference.method if difference else search.method).name != EXACT:
                    methods[name] = method
        except Cancelled:
            raise
        except Error as error:
            unknown[name] = error.problems[0].message
        if progress:
            progress(done, len(shared))
    return Comparison(
        moved=tuple(sorted(moved, key=lambda difference: -difference.distance)),
        same=tuple(same),
        untouched=tuple(untouched),
        added=tuple(name for name in new if name not in old),
        removed=tuple(name for name in old if name not in new),
        edited=tuple(filter(edits.in_rule, shared)),
        through={one.rule: edits.causes(one.rule) for one in moved},
        unknown=unknown,
        characters=tuple(_character_changes(before, after, edits.characters)),
        methods=methods,
    )


def _character_changes(
    before: Game[Any], after: Game[Any], edited: Iterable[str]
) -> Iterator[CharacterChange]:
    for name in before.cast.bundled():
        with suppress(Error):  # a variant may change a sheet past what its old characters fit
            old, new = before.cast.character(name, None), after.cast.character(name, None)
            fields = [dict(one) if name in edited else {} for one in (old, new)]
            sides = (
                (fields[0] | old.derived, fields[1] | new.derived),
                (old.failed_checks, new.failed_checks),
            )
            for is_check, (was, now) in enumerate(sides):
                for key in was | now if is_check else [key for key in now if key in was]:
                    if was.get(key) != now.get(key):
                        yield CharacterChange(name, key, bool(is_check), was.get(key), now.get(key))
