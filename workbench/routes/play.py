"""Play at the table. The page keeps the sheets and any paused play, and sends them each time."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from time import monotonic
from typing import Any

import houserule
from houserule import (
    HABIT,
    Choice,
    DiceError,
    Error,
    LimitError,
    Playthrough,
    Refusal,
    Roll,
    RuleInfo,
)
from houserule.report.words import shortened, shown, spoken

from ..forms import as_text, as_tree
from ..messages import Malformed, Reply, Request, Routes
from ..table import Table

_LONGEST_STORY = 20_000
_MOST_DICE = 24
_MOST_FACES = 20
_SECONDS_BETWEEN_NEWS = 1


def _seat_of(table: Table) -> str:
    if (id := table.request.get("id", str)) not in table.sheets:
        raise Malformed("Nobody has that seat.")
    return id


def _sheets(table: Table, **more: Any) -> Reply:
    return {"sheets": table.sheets, "files": table.files, **more}


def cards(request: Request) -> Reply:
    """Each sheet as it stands, and each of their `files` that has changed on disk."""
    table, newer = Table(request), {}
    for key, version in request.get("versions", dict, {}).items():
        with suppress(Error):
            if (file := request.workspace.read(key)).version != version:
                newer[key] = {"key": key, "version": file.version, "text": file.text}
    changing = table.changing_fields()
    found = {id: table.card(id, changing) | seat for id, seat in table.sheets.items()}
    return {"cards": found, "newer": newer}


def bring(request: Request) -> Reply:
    """Seat a character, or another of its kind if it is there already."""
    table, name = Table(request), request.get("id", str)
    return _sheets(
        table, id=table.another(name) if name in table.sheets else table.seat(name, None)
    )


def reset(request: Request) -> Reply:
    table = Table(request)
    table.reset(id := _seat_of(table), table.sheets[id]["sheet"])
    return _sheets(table)


def edit(request: Request) -> Reply:
    """A sheet with the `fields` of a form. With no `id` it is a new one, of the kind `sheet`."""
    table, fields = Table(request), request.get("fields", dict)
    if request.get("id", str, ""):
        table.edit(id := _seat_of(table), fields)
    else:
        id = table.add(fields, sheet := request.get("sheet", str), sheet)
    return _sheets(table, id=id, card=table.card(id, []))


def _entry(roll: Roll, title: str, headline: str, story: str) -> Reply:
    return {
        "title": title,
        "headline": headline,
        "story": story,
        "dice": list(map(str, roll.dice)) if len(roll.dice) <= _MOST_DICE else [],
    }


def dice(request: Request) -> Reply:
    text = request.get("text", str)
    roll = houserule.roll(text, limits=request.game.ruleset.limits)
    return {"entry": _entry(roll, text, shown(roll.value), roll.explain(limit=2000))}


def begin(request: Request) -> Reply:
    table, rule = Table(request), request.get("rule", str)
    seats, inputs = table.cast(rule, request.texts("inputs"))
    faces: list[Any] | None = [] if request.get("realDice", bool, False) else None
    try:
        play = table.ruleset.begin(rule, inputs, dice=faces, cancel=request.cancel)
    except Refusal as refusal:  # It is the game's answer to a player, and no fault in its text.
        hint = (
            "Characters stay as play left them, until you Reset them."
            if request.get("sheets", dict, {})
            else ""
        )
        return {"problems": [{"message": refusal.problems[0].message, "hint": hint}]}
    return _onward(table, play, rule, as_tree(seats))


def _resumed(request: Request) -> tuple[Playthrough, Request]:
    pause = request.within("pause")
    return request.game.ruleset.resume(pause.get("play", dict), cancel=request.cancel), pause


def answer(request: Request) -> Reply:
    """Go on with an `option`, the `habit` or some `faces` (a null is rolled here), or `finish`."""
    table, (play, pause) = Table(request), _resumed(request)
    if request.get("finish", bool, False):
        play = play.finish(cancel=request.cancel)
    elif request.get("habit", bool, False):
        play = play.choose(HABIT, cancel=request.cancel)
    elif faces := request.get("faces", list, []):
        try:
            play = play.rolled(faces, cancel=request.cancel)
        except DiceError as slip:  # It is the player's, so no line of the game is blamed.
            message = re.sub(r"^Die \d+ was given", "A die was given", slip.problems[0].message)
            return {
                "problems": [{"message": message, "hint": "Give each die's face, not a total."}]
            }
    elif (option := request.get("option", list, [])) != []:
        play = play.choose(option[0], cancel=request.cancel)
    return _onward(table, play, pause.get("rule", str), pause.get("seats", dict))


def _onward(table: Table, play: Playthrough, rule: str, seats: Mapping[str, Any]) -> Reply:
    """The seats in `byHabit` are not asked. A long run of theirs comes back `unfinished`."""
    request, deadline = table.request, monotonic() + _SECONDS_BETWEEN_NEWS

    def is_unasked(choice: Choice | None) -> bool:
        return bool(
            choice and choice.has_habit and _seat(choice) in request.get("byHabit", list, [])
        )

    while is_unasked(play.choice) and monotonic() < deadline:
        play = play.choose(HABIT, cancel=request.cancel)
    named = {name: as_text(value) for name, value in seats.items()}
    inputs = {name: text for name, text in named.items() if name in _with_sheets(table, rule)}
    if play.roll:
        inputs |= table.apply(rule, play.roll, seats)
        headline, _, story = play.roll.narrate(limit=_LONGEST_STORY).partition("\n")
        entry = _entry(play.roll, spoken(rule), headline, re.sub(r"(?m)^  ", "", story))
        entry["inputs"] = _told(table, seats)
        return _sheets(table, rule=rule, inputs=inputs, entry=entry)
    calls = play.under_way()
    pause = {"play": play.as_data(), "rule": rule, "seats": seats, "texts": table.standing(calls)}
    if play.choice:
        pause |= {"choice": _choice(table, rule, play.choice), "story": play.choice.narrate()}
    elif wanted := play.wanted:
        faces = list(map(str, wanted.faces)) if len(wanted.faces) <= _MOST_FACES else []
        asked = {"prompt": wanted.prompt, "purpose": wanted.purpose, "count": wanted.count}
        asked |= {"faces": faces, "cast": _told(table, table.concerned(calls))}
        pause |= {"wanted": asked, "story": wanted.narrate()}
    pause["story"] = str(pause["story"])[-_LONGEST_STORY:]
    return _sheets(table, rule=rule, inputs=inputs, pause=pause, unfinished=is_unasked(play.choice))


def _told(table: Table, inputs: Mapping[str, Any]) -> str:
    told = (f"{spoken(name)}: {table.called(value)}" for name, value in inputs.items())
    return shortened(" \u00b7 ".join(told), 200)


def _with_sheets(table: Table, rule: str) -> list[str]:
    return [name for name, one in table.request.game.rule(rule).inputs.items() if one.sheet]


def _seat(choice: Choice) -> str:
    return "" if choice.by is None else spoken(shown(choice.by))


def _choice(table: Table, rule: str, choice: Choice) -> Reply:
    """A sheet on offer is shown with what the play can have changed on it."""
    changing = table.changing_fields(rule)

    def note(option: Any) -> str:
        fields = option if isinstance(option, dict) else {}
        told = [(name, fields[name]) for name in changing if name in fields]
        plain = [(n, v) for n, v in told if type(v) is int or (v and isinstance(v, dict))]
        return ", ".join(f"{spoken(name)} {shown(value)}" for name, value in plain[:2])[:60]

    def face(label: str, option: Any) -> str:
        if isinstance(option, bool):
            return "Yes" if option else "No"
        return spoken(label) if isinstance(option, str) else label

    return {
        "prompt": choice.prompt,
        "by": _seat(choice),
        "hasHabit": choice.has_habit,
        "habit": choice.habit,
        "options": [
            {"label": label, "face": face(label, option), "note": note(option)}
            for label, option in zip(choice.labels, choice.options, strict=True)
        ],
    }


def _is_condition(rule: RuleInfo, aim: str) -> bool:
    type = rule.result_type if aim == "result" else rule.steps.get(aim)
    return type == "bool" or bool(re.fullmatch(r"[\w.]+ *([=!<>]=|[<>]) *[\w.]+", aim))


def worths(request: Request) -> Reply:
    """What each option is worth if all then play their best, and which are best for the chooser."""
    play, pause = _resumed(request)
    rule = request.game.rule(pause.get("rule", str))
    if not play.choice:
        raise Malformed("Nothing is to be chosen.")
    try:
        found = play.choice.worths(cancel=request.cancel)
    except LimitError:
        return {"options": [], "note": "This play has too many turns to work out its best play."}
    way, _, aim = rule.sections["goal"][0].text.partition(" ")
    against = [spoken(one.text.strip('"')) for one in rule.sections.get("against", ())]
    known = [worth for worth in found if worth is not None]
    pick = max if (way == "most") != (_seat(play.choice) in against) else min
    is_chance = _is_condition(rule, aim.strip())

    def told(worth: float | None) -> Reply:
        if worth is None:
            return {"worth": "may never end", "isBest": False}
        text = f"{worth:.1%}" if is_chance else f"{worth:.4g}"
        return {"worth": text, "isBest": abs(worth - pick(known)) < 1e-9}

    figure = "chance" if is_chance else "mean"
    aim = rule.result if aim == "result" else aim
    wish = "high" if pick is max else "low"
    note = f"The {figure} of `{aim}` if all then play their best. This side wants it {wish}."
    return {"options": list(map(told, found)), "note": note}


ROUTES: Routes = {
    "cards": cards,
    "bring": bring,
    "reset": reset,
    "edit": edit,
    "dice": dice,
    "begin": begin,
    "answer": answer,
    "worths": worths,
}
