"""Play a ruleset for its book: examples, charts and what a variant moves. Then write the book."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen
from jinja2 import Environment, FileSystemLoader, StrictUndefined

import houserule
from houserule import (
    Cancel,
    Cancelled,
    Difference,
    Distribution,
    Error,
    Example,
    ExampleResult,
    Refusal,
    Roll,
    RuleInfo,
    Ruleset,
)
from houserule.report import charts, tables
from houserule.report.book import (
    MARKDOWN_SIGNATURE,
    Book,
    Findings,
    Picture,
    Played,
    StatBlock,
    Variant,
    Worked,
    compose,
    markdown,
)
from houserule.report.charts import Look
from houserule.report.differences import movement
from houserule.report.figures import caveats
from houserule.report.words import result_name, spoken

from .asking.questions import Question, answer
from .forms import span, typed, typical_example
from .variants import short_name

T = TypeVar("T")
# From a chart's description to the address of its picture.
Draw = Callable[[dict[str, Any]], str]
_HTML_SIGNATURE = '<meta name="generator" content="houserule">'
SIGNATURES = {".html": _HTML_SIGNATURE, ".htm": _HTML_SIGNATURE, ".md": MARKDOWN_SIGNATURE}
_LOOK = Look(6.6, 2.2)


@frozen
class Rulebook:
    """`warnings` tell the author what had to be left out."""

    book: Book
    warnings: tuple[str, ...]

    @property
    def html(self) -> str:
        templates = Environment(
            loader=FileSystemLoader(Path(__file__).with_name("templates")),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters["kind"] = lambda block: type(block).__name__
        return houserule.printable(templates.get_template("book.html").render(book=self.book))

    @property
    def markdown(self) -> str:
        return houserule.printable(markdown(self.book))


def rulebook(
    ruleset: Ruleset,
    cancel: Cancel | None = None,
    progress: Callable[[int, int], None] | None = None,
    formulas: bool = False,
    draw: Draw | None = None,
) -> Rulebook:
    player, rules = _Player(ruleset, cancel, draw or charts.svg_address), {}
    for rule in ruleset.rules.values():
        rules[rule.name] = player.played(rule)
        if progress:
            progress(len(rules), len(ruleset.rules))
    characters = list(player.characters())
    findings = Findings(
        player.title, rules, characters, ruleset.rulings, player.variant(), player.odds
    )
    book = compose(ruleset.index, findings, formulas)
    return Rulebook(book, tuple(dict.fromkeys([*player.warnings, *book.left_out])))


def _typical(rule: RuleInfo) -> Mapping[str, Any] | None:
    """Inputs to ask about, unless the rule needs some and no example gives them."""
    if example := typical_example(rule):
        return example.given
    return None if any(input.required for input in rule.inputs.values()) else {}


class _Player:
    def __init__(self, ruleset: Ruleset, cancel: Cancel | None, draw: Draw) -> None:
        self.ruleset, self.cancel, self.draw = ruleset, cancel, draw
        self.warnings: list[str] = []
        first, *variants = (file for file in ruleset.files if not file.part_of)
        own = ruleset.files[-1]
        self.title = ruleset.title or short_name(own)
        # Players know the game itself, so a variant of a variant is marked against that.
        self.base: Ruleset | None = None
        self.base_title = short_name(first)
        self.moved: dict[str, Difference] = {}
        if variants:
            with suppress(Error):  # A base need not be whole.
                self.base = houserule.load(first.bundled or first.path or "", limits=ruleset.limits)
        if self.base:
            self.base_title = self.base.title or self.base_title
            compare = partial(houserule.compare, self.base, ruleset, cancel=cancel)
            if comparison := self._tried("The list of what moves", compare):
                self.moved = {one.rule: one for one in comparison.moved}
                for rule in comparison.unknown:
                    self._leave_out(f"What moves in `{rule}`", "Its odds could not be compared.")
        if self.title == self.base_title and variants:
            self.title += f" ({short_name(own)})"
        results = self._tried("Every example", partial(ruleset.check, cancel=cancel)) or []
        self.results: dict[Any, ExampleResult] = {(one.rule, one.place): one for one in results}

    def _leave_out(self, what: str, why: str) -> None:
        self.warnings.append(f"{what} is left out. {why}")

    def _tried(self, what: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Cancelled:
            raise
        except Error as error:
            self._leave_out(what, error.problems[0].message)
            return None

    def variant(self) -> Variant:
        ruleset = self.ruleset
        mains = [file.name for file in ruleset.files if not file.part_of]
        new = [
            (section, name)
            for section in ("rules", "sheets", "scales") * bool(self.base)
            for name in sorted(set(getattr(ruleset, section)) - set(getattr(self.base, section)))
        ]
        return Variant(
            self.base_title,
            [
                (one.action, one.path, one.definition.place)
                for one in ruleset.changes
                if one.path[::2] != ("rules", "says")
            ],
            new,
            {
                rule: (one.inputs, spoken(movement(one, ruleset.rules[rule].result)))
                for rule, one in self.moved.items()
            },
            {file.name: mains.index(file.part_of or file.name) for file in ruleset.files},
        )

    def characters(self) -> Iterator[StatBlock]:
        def block(name: str, file: Path) -> StatBlock:
            one = self.ruleset.character(name)
            return StatBlock(name, "" if one.path else file.stem, one.sheet, {**one, **one.derived})

        for name, file in self.ruleset.characters.items():
            houserule.stop_if_cancelled(self.cancel)
            if found := self._tried(f"The character `{name}`", partial(block, name, file)):
                yield found

    def odds(self, rule: str | None, formula: str) -> Distribution | None:
        ask: Callable[[], Distribution]
        if rule is None:
            ask = partial(
                houserule.odds, str(formula), limits=self.ruleset.limits, cancel=self.cancel
            )
        elif (
            self.ruleset.rules[rule].rolls
            and (inputs := _typical(self.ruleset.rules[rule])) is not None
        ):
            ask = partial(self.ruleset.odds, rule, inputs, of=str(formula), cancel=self.cancel)
        else:
            return None
        return self._tried(f"The chance of each row in `{rule or formula}`", ask)

    def played(self, rule: RuleInfo) -> Played:
        examples = list(self._examples(rule))
        return Played(rule.updates, rule.result, _typical(rule) or {}, examples, self._chart(rule))

    def _examples(self, rule: RuleInfo) -> Iterator[Worked]:
        """What an example says is shown only if it holds, so that the book says nothing false."""
        for example in rule.examples:
            result, where = self.results.get((rule.name, example.place)), example.place
            if result is None:
                continue
            if result.status == "failed":
                self.warnings.append(f"{where}: This example fails, so it is left out.")
            elif result.status == "changed" and not {"expect", "refused"} & set(example.parts):
                self._leave_out(f"{where}: This example", "The variant changes its odds.")
            else:
                work = partial(self._worked, rule, example, result.status == "passed")
                yield from filter(None, [self._tried(f"{where}: This example", work)])

    def _worked(self, rule: RuleInfo, example: Example, holds: bool) -> Worked:
        dice: Sequence[Any] = ()
        play = ""
        if {"expect", "refused"} & set(example.parts):
            try:
                roll = self._roll(rule, example)
                dice, play = roll.dice, roll.narrate(limit=1400)
            except Refusal as refusal:
                play = f"Not allowed: {refusal.problems[0].message}"
        if not holds:
            if example.about:
                self._leave_out(
                    f"{example.place}: The `about` of this example",
                    "The variant plays it differently.",
                )
            return Worked(example.place, "", example.given, dice, play)
        claims = list(_claims(example.parts))
        return Worked(example.place, example.about, example.given, dice, play, claims)

    def _roll(self, rule: RuleInfo, example: Example) -> Roll:
        """With the example's dice, or afresh if they do not fit. The seed keeps the book still."""
        parts = example.parts
        best = {"true": True, "false": False}.get(best := parts.get("best", "false"), best)
        roll = partial(
            self.ruleset.roll, rule.name, example.given, best=best, best_for=parts.get("best_for")
        )
        try:
            return roll(dice=parts.get("dice") or [], choices=parts.get("choices"))
        except Refusal:
            raise
        except Error:
            return roll(seed=f"{rule.name} {example.place.line}")

    def _chart(self, rule: RuleInfo) -> tuple[Picture, Mapping[str, Any]] | None:
        what, inputs = f"The chart of `{rule.name}`", _typical(rule)
        if not rule.rolls:
            return None
        if inputs is None:
            self._leave_out(what, "It needs an example, whose inputs can be drawn.")
            return None
        return self._tried(what, partial(self._drawn, rule, inputs))

    def _drawn(
        self, rule: RuleInfo, inputs: Mapping[str, Any]
    ) -> tuple[Picture, Mapping[str, Any]]:
        sides, of, difference = {self.title: self.ruleset}, "", self.moved.get(rule.name)
        if self.base and difference and not isinstance(difference.after, Error):
            inputs, of = difference.inputs, str(difference.of or "")
            if not isinstance(difference.before, Error):
                sides = {self.base_title: self.base, **sides}

        def ask(varied: Mapping[str, Sequence[int]]) -> dict[str, Any]:
            question = Question(rule.name, inputs, of or None, None, varied)
            return {name: answer(side, question, self.cancel) for name, side in sides.items()}

        series, title = ask({}), spoken(of or result_name(rule.result))
        title = title if title.replace(" ", "").isalnum() else "result" if not of else title
        own = series[self.title]
        summary = ", ".join(" ".join(pair) for pair in tables.headlines(own))
        # One chance makes a poor chart: show how it follows the rule's first number instead.
        numbers = [one for one in rule.inputs.values() if one.kind == "int" and one.name in inputs]
        if numbers and set(own) <= {True, False} and not caveats(series.values()):
            with suppress(Error):
                name = numbers[0].name
                series = ask({name: span(numbers[0], typed(inputs[name]))})
                inputs = {key: value for key, value in inputs.items() if key != name}
                title, summary = f"{title}, by {spoken(name)}", "a line chart"
        address = self.draw(charts.chart(series, title, _LOOK))
        return Picture(address, f"Odds of {title}: {summary}"), inputs


def _claims(parts: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    def about(said: Any) -> Any:
        """A bare value is said of the result."""
        return (said if isinstance(said, Mapping) else {"result": said}).items()

    if "assuming" in parts:
        yield "Suppose that {}.{}", typed(parts["assuming"]), ""
    if parts.get("best", "false") != "false" or "best_for" in parts:
        yield "Play is at its best.", "", ""
    for formula, claim in about(parts.get("odds", {})):
        if isinstance(claim, Mapping):
            each = ", ".join(f"{odds} for {spoken(outcome)}" for outcome, odds in claim.items())
            yield "The odds of {} are {}.", formula, each
        else:
            lead = "of" if formula.isidentifier() else "that"
            yield f"The chance {lead} {{}} is {{}}.", formula, claim
    for formula, mean in about(parts.get("mean", {})):
        yield "On average, {} is {}.", formula, mean
