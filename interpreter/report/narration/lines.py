"""The line that tells one step of a rule, if the step is worth one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from ...dsl.core.types import BOOL, TEXT, ListOf, Outcome, Pool, Scale, Sheet, Whole, holds
from ...dsl.source.spelling import shortened
from ...play.witness import Event
from ...runtime.naming import Change, as_read, capital, origin_of, spaced
from .headlines import Played
from .mentions import Term, amount, is_number, is_routine
from .reading import dice_in, form, written
from .story import Story
from .sums import Phrasing

CHOICES = {"choice": "chosen", "habit": "by habit"}
_BECAUSE = ", because "
_LONGEST_VALUE = 400
_LONGEST_RECORDS = 100
_BY_A_NUMBER = re.compile(r"\d(?: \(.*\))? is (?!not)|is \d")


class Lines:
    """For one play of one rule."""

    def __init__(self, story: Story, played: Played) -> None:
        self.story, self.played, self.names = story, played, story.names
        actor = next(iter(played.cast(story.names)), "")
        self.phrasing = Phrasing(story.names, story.told, story.sources, actor)
        self.is_top = played is story.top
        self.has_rounds = any(one.kind == "round" for one in played.body.inside)

    @cached_property
    def needed(self) -> set[str]:
        """The steps on which the result, the dice, a test or a change turned out to rest."""
        played = self.played
        needed = {played.result, "result"}
        needed |= {step for rule, step in self.story.read if rule == played.outcome.rule}
        events = played.body.walk(past=("step", "update", "part", "when", "call"))
        for event in reversed([one for one in events if one.kind not in ("round", "turn")]):
            if event.kind != "step" or event.is_chancy or not self.story.top.body.is_chancy:
                needed.add(event.name)
            if event.name in needed:
                inside = (event, *event.walk(past=("body",)))
                needed.update(written(one) for one in inside if form(one) == "name")
        return needed

    def because(self) -> str:
        reasons = " and ".join(dict.fromkeys(self.phrasing.because))
        return reasons and _BECAUSE + reasons

    def label(self, step: Event, name: str | None = None) -> str:
        """The name of a step, or the path of an update with its keys filled in."""
        name = step.name if name is None else name
        for key, value, type in step.keys:
            name = name.replace(f"[{key}]", f" {self.names.told(value, type)}", 1)
        return spaced(re.sub(r"\[.*\]", "", name).replace(".", " "))

    def title(self, step: Event) -> str:
        """Its name and its value."""
        name, held = capital(self.label(step)), (step.value, step.type)
        value, type = held if self._is_pool(step) else as_read(*held)
        told = shortened(self.names.told(value, type), _LONGEST_VALUE)
        if type == BOOL:
            return f"{name}? {capital(told)}"
        if is_number(step) and not isinstance(type, Pool):
            return f"{name} {told}"
        is_made = type and holds(type, lambda one: isinstance(one, Sheet) and not one.authored)
        return name if is_made and len(told) > _LONGEST_RECORDS else f"{name}: {told}"

    def chosen(self, step: Event, choice: Event, who: str) -> str:
        if len(choice.given) == 1 and not any(dice_in(step)):
            return ""
        if who:
            return f"{who} chooses {self.label(step)}: {self.phrasing.value(step)}"
        title, how = self.title(step), CHOICES[choice.kind]
        if isinstance(step.type, Pool):
            title = f"{capital(self.label(step))}: {self.names.told(step.value, step.type)}"
        for _, seat, type in choice.keys:
            seat = f"{'seat ' * isinstance(type, Whole)}{self.names.told(seat, type)}"
            how = f"chosen by {seat}" + ", by habit" * (choice.kind == "habit")
        return f"{title} ({how})"

    def _is_result(self, step: Event) -> bool:
        return step.name in (self.played.result, "result")

    def _is_pool(self, step: Event) -> bool:
        """Whether it holds several dice, whose total nothing reads."""
        is_summed = step.name in self.story.summed or self._is_result(step)
        return isinstance(step.type, Pool) and len(step.value) != 1 and not is_summed

    def _is_bookkeeping(self, step: Event, is_chancy: bool) -> bool:
        if step.name == "until" or (step.name == "result" and self.has_rounds):
            return True
        if is_number(step) and not (amount(step) or is_chancy or self._is_result(step)):
            return step.name not in self.story.factors
        if step.type and not isinstance(step.type, Outcome):
            if holds(step.type, lambda one: isinstance(one, Sheet)):
                return True
        return step.name not in self.needed and not (is_chancy and self.is_top)

    def line(self, step: Event, part: Event | None, is_chancy: bool) -> str:
        """`part` is the formula that gave its value. It `is_chancy` if it rests on any dice."""
        if not step.is_chancy and self._is_bookkeeping(step, is_chancy):
            return ""
        phrasing, value, is_update = self.phrasing, amount(step), step.kind == "update"
        working, is_copy = "", part is not None and form(part) in ("name", "field")
        if part and isinstance(value, bool):
            matters = value or (is_chancy and not is_routine(part)) or self._is_result(step)
            if step.is_chancy or (matters and not is_update and not is_copy):
                working = phrasing.test(part)
        elif part and is_number(step):
            terms = phrasing.terms(part)
            if self._is_pool(step):
                return self._pool(step, terms) if is_chancy else ""
            if dice := self._only_dice(step, part, terms):
                return dice
            is_copy = len(terms) == 1 and not terms[0].dice and not terms[0].note
            is_call = is_copy and form(part) == "call" and phrasing.label(part)
            working = "" if is_call else self._working(step, terms, is_copy)
        elif part and form(part) == "conditional":
            phrasing.why_side(part)
        if not working and not self._is_news(step, part, is_chancy and not is_copy):
            return ""
        because = self.because()
        if self._is_result(step) and step.type == TEXT and self.is_top and because:
            return f"{capital(self.label(step))}: {because.removeprefix(_BECAUSE)}"
        title = self.title(step)
        return title + (", " if ":" in title else ": ") * bool(working) + working + because

    def _is_news(self, step: Event, part: Event | None, is_chancy: bool) -> bool:
        """Whether a step with no working is worth a line, for its value or its reason."""
        value, because = amount(step), self.because()
        if step.kind == "update":
            return False
        if self._is_result(step) or step.name in self.story.factors:
            return bool(because)
        if is_number(step) and not value:  # only the test that made it nothing is of interest
            is_set = part is not None and form(part) in ("number", "conditional")
            return is_set and bool(_BY_A_NUMBER.search(because))
        is_chancy = is_chancy and (self.is_top or not isinstance(step.type, ListOf))
        return bool(because) or (is_chancy and value not in (False, (), ""))

    def _pool(self, step: Event, terms: list[Term]) -> str:
        dice = ", ".join(term.words(True) for term in terms if term.dice)
        if dice and all(term.dice for term in terms):
            return f"{capital(self.label(step))}: {dice}{self.because()}"
        return self.title(step) + f"; rolled {dice}" * bool(dice) + self.because()

    def _only_dice(self, step: Event, part: Event, terms: list[Term]) -> str:
        """Such a line may yet move into the first sum that names it."""
        if len(terms) != 1 or not terms[0].dice or terms[0].is_minus or not step.is_chancy:
            return ""
        if step.kind == "update" or (
            terms[0].label not in ("", self.label(step)) and form(part) != "call"
        ):
            return ""
        if not self._is_result(step) and not self.phrasing.because:
            self.phrasing.bare[step.name] = terms[0]._replace(label="")
        return f"{self.title(step)}: {terms[0].dice}{self.because()}"

    def _working(self, step: Event, terms: list[Term], is_copy: bool) -> str:
        working = self.phrasing.in_words(terms)
        if is_copy and (step.name == "result" or working in map(spaced, self.played.outcome.slots)):
            return ""
        if step.kind == "update" and not step.is_chancy and not self.phrasing.because:
            if len(terms) < 3 and all(_is_plain_or_floored(term) for term in terms):
                return ""  # the change itself says as much
        return working

    def updated(self, update: Event) -> Iterator[Change]:
        """What an update changed, named as a change to a whole sheet would name it."""
        if not update.given:
            return
        *holders, old = update.given
        named = self.names.by_origin
        who = next((named[at] for at in map(origin_of, holders) if at in named), "")
        what = self.label(update, re.sub(r"^\w+(\[.*?\])?", "", update.name) if who else None)
        if who and update.name.endswith("]") and update.keys:
            _, key, type = update.keys[-1]
            if isinstance(type, Scale) or isinstance(update.type, Sheet):
                what = self.names.told(key, type)
        yield from self.names.changes(old, update.value, update.type, who, what)


def _is_plain_or_floored(term: Term) -> bool:
    return not term.note or bool(re.fullmatch(r"[^,(]*,[^,(]*, raised to 0", term.note))
