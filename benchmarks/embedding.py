"""What each of a thousand variants of one base costs a bot that keeps them all."""

from __future__ import annotations

import gc
import tracemalloc

from measuring import Report, timed

import houserule
from houserule.dsl.check import sharing
from houserule.dsl.source import files

EDITS = {
    "a constant": "constants: {wound_penalty: %d}",
    "a scale's value": "scales: {Difficulty: {hard: %d}}",
    "a new rule": "rules: {luck: {steps: {roll: 1d6 + %d}}}",
    "a step of `check`": "rules: {check: {steps: {target: original + %d}}}",
    "a step's type": "rules: {check: {steps: {roll: 2d6 + %d}}}",
    "a new step": "rules: {attack: {steps: {crit_%d: 1d20 == 20}}}",
    "a new input of `check`": "rules: {check: {inputs: {edge_%d: int = 0}}}",
    "a new field, which reaches most rules": "sheets: {Character: {fields: {luck_%d: int = 0}}}",
}
_WEIGHED = 10


def measure(edit: str, count: int, is_shared: bool) -> Report:
    """Time and memory for each variant. Unless `is_shared`, each reads and checks its own base."""

    def loaded(number: int) -> houserule.Ruleset:
        if not is_shared:
            files.readings.clear()
            sharing.bases.clear()
        return houserule.loads("extends: quad\n" + EDITS[edit] % number)

    houserule.load("quad")
    kept, report = timed(lambda: [loaded(number) for number in range(count)], count)
    tracemalloc.start()
    kept += [loaded(count + number) for number in range(_WEIGHED)]
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return report | {"kilobytes": held / _WEIGHED / 1000}
