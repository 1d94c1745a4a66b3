"""Dice strings: formulas on their own, outside any ruleset."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .analysis.answering import played
from .analysis.game import Of, as_asked, as_text
from .characters.reading import Reader, snapshot
from .dsl.check.program import Query, dice_string
from .dsl.core.types import INT, Type
from .dsl.source.document import Text
from .dsl.source.errors import Error
from .dsl.source.limits import DEFAULT_LIMITS, Limits, check_limits
from .dsl.syntax import parser as syntax
from .dsl.syntax.offers import vetted
from .play import forms
from .rolls import Roll, Roller
from .runtime.foreign import native
from .runtime.library import NO_LIBRARY
from .runtime.meter import Cancel, Meter, Progress
from .runtime.results import Estimate, Odds
from .runtime.run import Face, Replay, Rng, Run, random_source, unseeded
from .runtime.watching import run_for

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from .analysis.varying import Grid
    from .ir import Case

_MOST_REMEMBERED = 512
_LONGEST_REMEMBERED = 200
_MARKED_NAME = re.compile(r"(?:@\{?|\?\{)(\w+)")
_players: dict[Any, Roller] = {}
_rolled_once: set[str] = set()


def _names(inputs: Mapping[str, Any] | None) -> tuple[str, ...]:
    return tuple(native(inputs) or ())


def _args(inputs: Mapping[str, Any] | None, limits: Limits) -> list[int]:
    check_limits(limits)
    if not isinstance(inputs := native(inputs), Mapping | None):
        raise Error("The inputs of a dice string are a mapping from name to whole number.")
    reader = Reader(NO_LIBRARY, limits, lambda name, _: name)
    return [reader.read(value, INT, f"`{name}`") for name, value in (inputs or {}).items()]


def _pasted(text: Text, names: Sequence[str], limits: Limits, asking: Any = None) -> Query:
    def load(formula: Text, names: Sequence[str], asking: Any = None) -> Query:
        query = dice_string(formula, names, limits, asking)
        if syntax.TIGHT_COMMA.search(formula):
            syntax.check_commas(formula, loads)
        return query

    def loads(formula: str) -> bool:
        with suppress(Error):
            return bool(dice_string(Text.alone(formula, ""), names, limits))
        return False

    try:
        return load(text, names, asking)
    except Error as error:
        # A rewrite may use the names that the string marks as inputs, and a question `result`.
        inputs = [*names, *_MARKED_NAME.findall(text), *["result"] * bool(asking)]
        error.problems = tuple(vetted(error.problems, lambda rewrite: load(rewrite, inputs)))
        raise


class _Parsed(Roller):
    """It is pickled as its text."""

    __slots__ = ("names", "text")
    text: str
    names: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        limits = () if self.limits is DEFAULT_LIMITS else (self.limits,)
        return _player, (self.text, self.names, *limits)


def _player(text: str, names: tuple[str, ...], limits: Limits = DEFAULT_LIMITS) -> Roller:
    key = text if limits is DEFAULT_LIMITS and not names else (text, names, limits)
    text = as_text(text, "<dice>")
    if known := _players.get(key):
        return known
    player = _Parsed(_pasted(text, names, limits), NO_LIBRARY, limits, None)
    player.text, player.names = str(text), names
    if len(text) <= _LONGEST_REMEMBERED:
        if len(_players) >= _MOST_REMEMBERED:
            _players.clear()
        _players[key] = player
    return player


def roll(
    text: str,
    inputs: Mapping[str, int] | None = None,
    *,
    seed: int | str | None = None,
    dice: Iterable[Face | None] | None = None,
    rng: Rng | None = None,
    limits: Limits = DEFAULT_LIMITS,
    cancel: Cancel | None = None,
) -> Roll:
    """Roll a dice string, such as `4d6kh3 + 2`. `inputs` gives whole numbers to names in it.

    The dice come from `dice`, and then from `seed` or `rng` (anything with `random()`).
    """
    if dice is not None or cancel is not None:
        args, run = _args(inputs, limits), run_for(limits, seed, rng, dice, cancel)
        return played(_player(text, _names(inputs), limits), args, run)
    is_unseeded = seed is None and rng is None
    random = unseeded if is_unseeded else random_source(seed, rng)
    if inputs is None and limits is DEFAULT_LIMITS and type(text) is str:
        player = _players.get(text)
        return player.play((), random) if player else _first_roll(text, random)
    args = _args(inputs, limits)
    return _player(text, _names(inputs), limits).play(args, random)


def _first_roll(text: str, random: Callable[[], float]) -> Roll:
    run = Run(DEFAULT_LIMITS, random)
    is_new = text not in _rolled_once and len(text) <= _LONGEST_REMEMBERED
    if is_new and (found := forms.rolled(text, run)):
        if len(_rolled_once) >= _MOST_REMEMBERED:
            _rolled_once.clear()
        _rolled_once.add(text)
        return Roll(_Unparsed(text, found[1]), (), found[0], run.faces)
    return _player(text, (), DEFAULT_LIMITS).walk((), Replay(DEFAULT_LIMITS, run.faces, random))


class _Unparsed(Roller):
    """Stands in for the player of a first roll, which is parsed only if it is to be explained."""

    __slots__ = ("text",)
    library, limits, rule, picks = NO_LIBRARY, DEFAULT_LIMITS, None, None

    def __init__(self, text: str, type: Type) -> None:
        self.text, self.type = text, type

    def __reduce__(self) -> tuple[Any, ...]:
        return _player, (self.text, ())

    @property
    def query(self) -> Query:  # type: ignore[override]
        return _player(self.text, (), DEFAULT_LIMITS).query


def _question(text: str, names: Iterable[str], of: Of, given: str | None, limits: Limits) -> Query:
    check_limits(limits)
    return _pasted(as_text(text, "<dice>"), list(names), limits, as_asked(of, given))


def odds(
    text: str,
    inputs: Mapping[str, int] | None = None,
    *,
    of: Of = None,
    given: str | None = None,
    within: float | None = None,
    limits: Limits = DEFAULT_LIMITS,
    cancel: Cancel | None = None,
    progress: Progress | None = None,
) -> Odds:
    """The exact odds of a dice string. In `of` and `given`, its value is called `result`."""
    from . import exact

    query = _question(text, _names(inputs), of, given, limits)
    cases = [(_args(inputs, limits), NO_LIBRARY)]
    return next(exact.odds(query, cases, Meter(limits, cancel, progress), within=within))


def vary(
    text: str,
    inputs: Mapping[str, int] | None,
    varied: Mapping[str, Iterable[Any]],
    *,
    of: Of = None,
    given: str | None = None,
    within: float | None = None,
    limits: Limits = DEFAULT_LIMITS,
    cancel: Cancel | None = None,
    progress: Progress | None = None,
) -> Grid:
    """The odds of a dice string for each combination of values of the `varied` names."""
    from . import exact
    from .analysis.varying import combinations

    check_limits(limits)
    axes, cells = combinations(snapshot(varied), limits)
    filled = [{**(native(inputs) or {}), **dict(zip(axes, cell, strict=True))} for cell in cells]
    query = _question(text, filled[0], of, given, limits)
    cases: list[Case] = [(_args(one, limits), NO_LIBRARY) for one in filled]
    meter = Meter(limits, cancel, progress)
    from .analysis.measuring import despite_faults

    answers = despite_faults(lambda some: exact.odds(query, some, meter, within=within), cases)
    from .analysis.varying import tabulated

    return tabulated(axes, cells, answers)


def simulate(
    text: str,
    inputs: Mapping[str, int] | None = None,
    *,
    trials: int | None = None,
    precision: float | None = None,
    seconds: float | None = None,
    of: Of = None,
    given: str | None = None,
    seed: int | str | None = None,
    executor: Executor | None = None,
    limits: Limits = DEFAULT_LIMITS,
    cancel: Cancel | None = None,
    progress: Progress | None = None,
) -> Estimate:
    """Estimate the odds of a dice string by rolling it many times."""
    from .executors import prepared
    from .simulate import trials as sampling

    query = _question(text, _names(inputs), of, given, limits)
    case = _args(inputs, limits), NO_LIBRARY
    return sampling.simulate(
        query,
        case,
        limits,
        native(trials),
        seed,
        prepared(executor),
        cancel,
        progress,
        Roller,
        precision,
        seconds,
    )
