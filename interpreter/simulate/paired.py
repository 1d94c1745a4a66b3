"""Play several cases of a question with common random numbers, so that luck cancels between them.

Trial 7 of every case rolls the same first d20, the same second d20, and so on for each kind of
die. The cases are lanes of one batch, and each lane counts its own draws.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from random import Random
from typing import Any

import numpy as np

from ..dsl.check.program import Query
from ..dsl.source.limits import Limits
from ..ir.builder import TooBig
from ..ir.columns import Column, Evaluator, Numbers, for_columns
from ..ir.columns.distinct import distinct
from ..ir.columns.kinds import Array, coded, width
from ..ir.columns.lanes import Form, Lanes
from ..ir.flatten import Case, ForSimulation, flatten_question
from ..ir.graph import Block, Fixed
from ..runtime.run import Fault, Run
from .dice import DICE_FORMS
from .randomness import Randomness
from .sampler import MakePlayer, price


class _Common(Randomness):
    """A word for each lane is a hash of its trial, its kind of die, and how many it has drawn.
    Words for only some lanes, as when a die explodes, are drawn afresh."""

    def __init__(self, seed: str, trials: int, size: int) -> None:
        super().__init__(seed)
        self.seed, self.trial = seed, (np.arange(size, dtype=np.uint64) % np.uint64(trials)) << 32
        self.drawn: defaultdict[int, Array] = defaultdict(self.trial.copy)
        self.lanes: Lanes | None = None
        self.sides = 0

    def below(self, bound: int, size: int) -> Array:
        """A number that was made ahead, or that shares a word, would not be its lane's own."""
        return self._by_words(bound, size) if bound > 1 else super().below(bound, size)

    def words(self, size: int, octets: int) -> Array:
        if (lanes := self.lanes) is None or size != lanes.size:
            return super().words(size, octets)
        counts = self.drawn[self.sides]
        word = counts[lanes.ids]
        counts[lanes.ids] = word + np.asarray(lanes.live, np.uint64)
        # The mixing of SplitMix64.
        word = word * np.uint64(0x9E3779B97F4A7C15)
        word += np.uint64(Random(f"{self.seed}/{self.sides}").getrandbits(64))
        word = (word ^ (word >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        word = (word ^ (word >> 27)) * np.uint64(0x94D049BB133111EB)
        return ((word ^ (word >> 31)) >> (64 - 8 * octets)).astype(f"u{octets}")


def _in_common(form: Form, lanes: Lanes, *args: Column) -> Column | None:
    """A `die` is known by its sides. All other dice share one count."""
    chance, kind = lanes.batch.chance, args[0]
    chance.lanes = lanes
    chance.sides = kind.value.sides if len(args) == 1 and type(kind) is Fixed else 0
    try:
        return form(lanes, *args)
    finally:
        chance.lanes = None


_FORMS = {name: partial(_in_common, form) for name, form in DICE_FORMS.items()}


class Paired:
    """A `block` that gives (given, value), as one for best play does, stands for the one case."""

    def __init__(
        self,
        query: Query,
        cases: Sequence[Case],
        limits: Limits,
        player: MakePlayer,
        block: Block | None = None,
    ) -> None:
        self.query, self.cases, self.limits, self.player = query, cases, limits, player
        self.rows: list[tuple[Any, ...]] = [()]
        self.evaluator: Evaluator | None = None
        with suppress(TooBig, RecursionError):
            if block is None:
                block, self.rows = flatten_question(query, cases, ForSimulation(Run(limits)))
            price(block)
            self.evaluator = Evaluator(for_columns(block), limits, _FORMS)

    def only(self, places: Sequence[int]) -> Paired:
        """The same, for some of its cases."""
        fewer = copy(self)
        fewer.cases = [self.cases[at] for at in places]
        fewer.rows = [self.rows[at] for at in places] if self.evaluator else self.rows
        return fewer

    def play(self, seed: str, trials: int, check: Callable[[], None]) -> list[list[Any]]:
        """For each case, the (given, value) of each trial."""
        if self.evaluator is None:
            return [self._walked(case, seed, trials, check) for case in self.cases]
        count = len(self.cases)
        size = count * trials
        case = Numbers(np.arange(count, dtype=width(0, count)).repeat(trials), 0, count - 1)
        args = [coded(case, values) for values in zip(*self.rows, strict=True)]
        try:
            results = self.evaluator.run(args, size, partial(_Common, seed, trials, size), check)
        except Fault as fault:
            raise fault.error(self.limits, "This happened in one of the trials.") from None
        codes, rows = distinct(results, size, None)
        played = np.broadcast_to(codes.array, size).reshape(count, trials).tolist()
        return [[rows[code] for code in own] for own in played]

    def _walked(self, case: Case, seed: str, trials: int, check: Callable[[], None]) -> list[Any]:
        player, played = self.player(self.query, case[1], self.limits, None), []
        for trial in range(trials):
            check()
            run = Run(self.limits, Random(f"{seed}/{trial}").random)
            played.append(player.walk(case[0], run)._held)
        return played
