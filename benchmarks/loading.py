"""Games kept in several files: the time to load one, and to read a row of its bestiary."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import Report, digest, timed

import houserule.exact  # importing is not timed, on either side

COLUMNS, RULES_IN_A_PART = 30, 10
_ROLLS = 2000
_HARMS = ("Blade", "Blunt", "Fire", "Frost")
_GAME = """\
include: [{parts}]
scales:
  Harm: [blade, blunt, fire, frost]
  Monster: bestiary.csv
rules:
  bite:
    inputs:
      biter: Monster
    steps:
      harm: if 1d20 + biter.c0 >= 15 then biter.c3 else 0
"""
_RULE = """\
  move_{n}:
    inputs:
      foe: Monster
    steps:
      roll: 2d6 + foe.c0 - {n}
      harm:
        when roll >= 10: 0
        otherwise: foe.c3 + {n}
"""


def _cell(column: int, rng: random.Random) -> str:
    """Of each ten columns, one holds dice, one words, one yes and no, and two text."""
    match column % 10:
        case 3:
            return f"{rng.randint(1, 8)}d{rng.choice((4, 6, 8, 10, 12))} + {rng.randint(0, 9)}"
        case 4:
            return rng.choice(_HARMS)
        case 5:
            return rng.choice(("yes", "no"))
        case 6 | 7:
            return f'"Seen in cave {rng.randint(1, 99_999)}, after dark"'
    return str(rng.randint(0, 12 if column == 0 else 400))


@contextmanager
def _game(rows: int, parts: int) -> Iterator[Path]:
    houserule.loads("rules: {warm: {steps: {up: 1d6 + 1}}}")  # loads the grammar
    rng, columns = random.Random(1), range(COLUMNS - 1)
    lines = [["Name", *(f"C{column}" for column in columns)]]
    lines += [[f"Beast {n}", *(_cell(column, rng) for column in columns)] for n in range(rows)]
    files = {"bestiary.csv": "\n".join(map(",".join, lines))}
    for part in range(parts):
        numbers = range(part * RULES_IN_A_PART, (part + 1) * RULES_IN_A_PART)
        files[f"part{part}.yaml"] = "rules:\n" + "".join(_RULE.format(n=n) for n in numbers)
    files["game.yaml"] = _GAME.format(parts=", ".join(list(files)[1:]))
    with TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, "utf-8")
        yield Path(folder, "game.yaml")


def load(rows: int, parts: int) -> Report:
    with _game(rows, parts) as path:
        game, report = timed(lambda: houserule.load(path))
    return report | {"answer": len(game.scales["Monster"])}


def read_a_row(rows: int, question: str) -> Report:
    """The first odds of a rule that reads one row, or the time of one roll of it."""
    with _game(rows, 0) as path:
        game, given = houserule.load(path), {"biter": f"Beast {rows - 1}"}
    odds, report = timed(lambda: game.odds("bite", given))
    if question == "roll":
        _, report = timed(lambda: [game.roll("bite", given) for _ in range(_ROLLS)], _ROLLS)
    return report | {"answer": str(odds.mean)}


def fight(rule: str) -> Report:
    """The first odds of one of the fights that are written both with `do` and without."""
    game = houserule.load(Path(__file__).with_name("turns.yaml"))
    given = {"good": 2, "bad": 2} if game.rules[rule].inputs.keys() == {"good", "bad"} else {}
    odds, report = timed(lambda: game.odds(rule, given))
    return report | {"answer": digest(odds)}
