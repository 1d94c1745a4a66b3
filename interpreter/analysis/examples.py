"""Run the `examples` of a ruleset, so that a rulebook's worked numbers and odds are tests."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from time import thread_time
from typing import Any, Generic, Literal

from attrs import frozen

from ..characters.reading import parse_value
from ..dsl.check.examples import examples_of
from ..dsl.check.program import Query
from ..dsl.core.types import BOOL, Sheet, Type
from ..dsl.source.document import Items, Node, Table, Text, formula_text
from ..dsl.source.errors import Cancelled, Error, LimitError, Place, Problem, Refusal
from ..play.player import P
from ..runtime.meter import Meter
from ..runtime.presenting import Result
from ..runtime.primitives import PRIMITIVES
from ..runtime.results import Distribution, Estimate, Odds, percent
from ..runtime.run import DiceError, TableDice
from ..runtime.values import exported, shown
from .answering import Answers
from .game import Game, Solving
from .measuring.figures import Effort, figure_of
from .measuring.measurer import Measurer
from .settings import reached_by

_FIGURE = re.compile(r"[-+]?\d{1,2000}(?:/[1-9]\d{0,2000}|\.(\d{1,100}))? *(%?)")
_RANGE = re.compile(r"([^.]*?(?:\.\d[^.]*?)?) *(?:\.\.| to |\u2013|(?<=[\d%]) ?- ?) *(.*)")
_FOR_A_RANGE = 1 / 4  # of the limit `seconds`, for each method
_FOR_ALL_RANGES = 4  # times that limit, which they may add to a check
_TRIALS = 5_000
_WIDER = 1.68  # a 99.9% interval, against a 95% one


@frozen
class ExampleResult(Result):
    """An inherited example that no longer holds in a variant is `changed`, not `failed`."""

    rule: str
    about: str
    place: Place
    status: Literal["passed", "failed", "changed"]
    problems: tuple[Problem, ...]


def run_examples(game: Game[P], meter: Meter, explain: Callable[[P], str]) -> list[ExampleResult]:
    """`explain` gives the words for a play that did not go as expected."""
    results, latest = [], meter.deadline + _FOR_ALL_RANGES * game.limits.seconds
    for rule in game.program.rules.values():
        for example in examples_of(rule.part):
            meter.site = rule.site
            meter.overspent()
            tried = _Claims(game, rule.name, example, meter, explain)
            problems, about = tried.problems(), str(example.find("about") or "")
            status: Any = (
                ("changed" if tried.meets_an_edit() else "failed") if problems else "passed"
            )
            meter.deadline = min(latest, meter.deadline)
            results.append(ExampleResult(rule.name, about, example.place, status, problems))
    return results


class _Claims(Generic[P]):
    """What one example says of its rule."""

    def __init__(
        self, game: Game[P], rule: str, parts: Table, meter: Meter, explain: Callable[[P], str]
    ) -> None:
        self.game, self.rule, self.parts = game, rule, parts
        self.meter, self.explain = meter, explain
        self.inputs: Any = parts.find("given") or {}
        self.is_inherited = not game.program.is_own(parts.place)
        self.dice: Any = parts.find("dice") or []

    def meets_an_edit(self) -> bool:
        """Whether it is inherited, and rests on anything that a later file changes."""
        game, program = self.game, self.game.program
        if not self.is_inherited:
            return False
        own = program.layer_at(self.parts.place).lineage
        later = [layer for layer in program.layers if layer.main not in own]
        # A second base is no variant, so what it replaces is not on record.
        if game.overrides or any(one.named("characters") or not one.is_variant for one in later):
            return True
        reached, _ = reached_by(game, self.rule, self.parts.place.text)
        rested = {("scales" if path[0] == "columns" else path[0], path[1]) for path in reached}
        return any(
            change.path[:2] in rested or change.action == "removed"
            for change in program.outline.changes
            if program.layer_at(change.part.key.place).main not in own
        )

    def problems(self) -> tuple[Problem, ...]:
        found: list[Problem] = []
        claims = {
            "refused": self._refused,
            "expect": self._expect,
            "odds": self._odds,
            "mean": self._mean,
        }
        for key, node in self.parts.items():
            try:
                found += claims[key](node) if key in claims else ()
            except (LimitError, Cancelled):
                raise
            except Error as error:
                if isinstance(error, DiceError) and self.is_inherited:
                    error = Error("It rolls other dice now.")
                found += [Problem(p.message, p.place or node.place, p.hint) for p in error.problems]
        return tuple(dict.fromkeys(found))

    def _claims(self, node: Node) -> Iterator[tuple[Text | None, Node]]:
        """Each formula and what is said of it. A bare value is said of the result."""
        yield from node.items() if isinstance(node, Table) else [(None, node)]

    def _solving(self) -> Solving:
        best, within = (self.parts.find(key) for key in ("best", "within"))
        assert isinstance(best, Text | None) and isinstance(within, Text | None)
        try:
            bound = None if within is None else float(within)
        except ValueError:
            raise Error(
                "`within` is a small number.", self.parts.place, "Write it like `1e-9`."
            ) from None
        truth = {None: False, "false": False, "true": True}.get(best and best.casefold())
        return Solving(
            best or False if truth is None else truth, self.parts.find("best_for"), bound
        )

    def _played(self) -> P:
        args, _ = self.game.case(self.rule, self.inputs)
        script: Any = self.parts.find("choices")
        return Answers(self.game, self.rule, args, self._solving(), script).play(
            TableDice(self.game.limits, self.dice)
        )

    def _refused(self, node: Node) -> Iterator[Problem]:
        try:
            self._played()
        except Refusal as refusal:
            said = refusal.problems[0].message
            if node != "true" and str(node).casefold() not in said.casefold():
                yield Problem(f"The rule refuses with other words: {said}", node.place)
        else:
            yield Problem("The rule does not refuse this.", node.place)

    def _expect(self, node: Node) -> Iterator[Problem]:
        game, roll = self.game, self._played()
        for formula, written in self._claims(node):
            query = game.question(self.rule, formula, None)
            player = game.player_class(query, game.library, game.limits, None)
            player = player.after(roll._player.picks)
            _, held = player.play_with(roll._args, roll.dice)._held
            fold = PRIMITIVES["fold"].function
            if fold(self.meter, held) != fold(self.meter, self._value(written, query.type)):
                got = f"`{formula or 'result'}` is {shown(held, query.type)}"
                hint = "\n".join(self.explain(roll).splitlines()[-25:])
                yield Problem(f"{got}, not {written.place.text}.", written.place, hint)

    def _value(self, written: Node, type: Type) -> Any:
        reader = self.game.cast.reader()
        if not (isinstance(type, Sheet) and not type.authored):
            return reader.read(written, type, "what is expected")
        parts = parse_value(written, reader.limits) if isinstance(written, Text) else written
        types = [slot.type for slot in type.fields.values() if slot.type]
        if not isinstance(parts, Items) or len(parts) != len(types):
            raise Error(f"This needs a list of {len(types)} values.", written.place)
        return tuple(map(self._value, parts, types))

    def _asked(self, formula: Text | None, claim: Node) -> tuple[Distribution, Query]:
        """Where only ranges are claimed, floats and simulation will do if counting does not."""
        game, assuming = self.game, self.parts.find("assuming")
        given = (assuming and formula_text(assuming)) or None
        query = game.question(self.rule, formula, given)
        figures = claim.values() if isinstance(claim, Table) else [claim]
        if all(isinstance(one, Text) and _RANGE.fullmatch(one) for one in figures):
            effort = Effort(self._solving(), _TRIALS, None, self.meter.cancel)
            measurer = Measurer(self.rule, formula, given, game.limits, effort, _FOR_A_RANGE)
            started = thread_time()
            [answer] = measurer.answers([(game, self.inputs)])
            self.meter.deadline += thread_time() - started
            if isinstance(answer, Error):
                raise answer
            return answer.odds, query
        case = game.case(self.rule, self.inputs)
        return next(game.answers(self.rule, query, [case], self.meter, self._solving())), query

    def _odds(self, node: Node) -> Iterator[Problem]:
        for formula, claim in self._claims(node):
            odds, query = self._asked(formula, claim)
            name = formula or "result"
            if isinstance(claim, Table):
                for outcome, written in claim.items():
                    value = exported(self._value(outcome, query.type), query.type, frozen=True)
                    what = f"The chance that `{name}` is {outcome}"
                    yield from _compared(what, *_chance(odds, value), written, odds)
            elif query.type == BOOL:
                yield from _compared(f"The chance of `{name}`", *_chance(odds, True), claim, odds)
            else:
                hint = (
                    f"Give a condition, or a chance for each outcome: `{name}: {{OUTCOME: 1/6}}`."
                )
                yield Problem(f"`{name}` is not true or false.", claim.place, hint)

    def _mean(self, node: Node) -> Iterator[Problem]:
        for formula, written in self._claims(node):
            odds, _ = self._asked(formula, written)
            mean = odds.mean
            error = figure_of(odds)[1] * _WIDER if isinstance(odds, Estimate) else odds.mean_error
            slack = Fraction(error)
            what = f"The mean of `{formula or 'result'}`"
            yield from _compared(what, mean, slack, written, odds)


def _chance(odds: Distribution, outcome: Any) -> tuple[Fraction, Fraction]:
    """A chance, and how far off it may be."""
    chance = odds.get(outcome, Fraction(0))
    if isinstance(odds, Odds):
        return chance, odds.tail + Fraction(odds.within)
    ends = odds.chance(outcome).interval
    return chance, Fraction(_WIDER * max(abs(end - float(chance)) for end in ends))


def _figure(text: object, whole: Node) -> re.Match[str]:
    if not isinstance(text, str) or not (figure := _FIGURE.fullmatch(text)):
        hint = "Write it like `5/6`, `83.3%` or `3.5`, or as a range: `60%..70%`."
        raise Error("This is not a figure.", whole.place, hint)
    return figure


def _in_range(
    what: str,
    found: Fraction,
    slack: Fraction,
    written: Text,
    ends: Sequence[Any],
    odds: Distribution,
) -> Iterator[Problem]:
    """Both ends belong to the range, and one may be left out. `60..70%` is in percent."""
    scale = 100 if written.rstrip(". ").endswith("%") else 1
    low, high = (
        Fraction(end.rstrip("% ")) / (100 if "%" in end else scale) if end else None for end in ends
    )
    if low is not None and high is not None and low > high:
        raise Error("This range is empty.", written.place, "Put the lower end first.")
    is_low, is_high = (
        low is not None and found + slack < low,
        high is not None and found - slack > high,
    )
    if is_low or is_high:
        figure = percent(found) if "%" in written else f"{float(found):.4g}"
        side, hint = "below" if is_low else "above", ""
        if isinstance(odds, Estimate):
            figure = f"about {figure}"
            hint = f"It is too large to count, so this is from {odds.trials:,} trials."
        yield Problem(f"{what} is {figure}, which is {side} `{written}`.", written.place, hint)


def _compared(
    what: str, found: Fraction, slack: Fraction, written: Node, odds: Distribution
) -> Iterator[Problem]:
    """A fraction must be exact. A decimal or a percentage is held to the precision written."""
    if isinstance(written, Text) and (ends := _RANGE.fullmatch(written)):
        for end in filter(None, ends.groups() if any(ends.groups()) else [written]):
            _figure(end, written)
        yield from _in_range(what, found, slack, written, ends.groups(), odds)
        return
    figure = _figure(written, written)
    decimals, sign = figure.groups("")
    scale = 100 if sign else 1
    wanted = Fraction(figure[0].rstrip("% ")) / scale
    if decimals or sign:
        slack += Fraction(1, 2 * scale * 10 ** len(decimals))
    is_never_said_of_what_happens = found != 0 == wanted and not (decimals or sign)
    if abs(found - wanted) > slack or is_never_said_of_what_happens:
        places = max(2, len(decimals))
        rounded = percent(found, places) if sign else f"{float(found):.{places + 2}f}"
        is_fit = not (decimals or sign) and max(abs(found.numerator), found.denominator) < 10**200
        yield Problem(f"{what} is {found if is_fit else rounded}, not {written}.", written.place)
