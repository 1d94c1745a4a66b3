"""The 30 questions of exact odds, as they are put to houserule."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from measuring import Report, digest, timed

if TYPE_CHECKING:
    from houserule import Grid, Odds, Ruleset

RULES = Path(__file__).with_name("workloads.yaml")
# What the peers answer, so that tests need no peers.
DIGESTS: dict[str, str] = json.loads(RULES.with_name("digests.json").read_bytes())


@dataclass(frozen=True)
class Workload:
    rule: str
    inputs: Mapping[str, Any] = field(default_factory=dict)
    of: str | list[str] | None = None
    varied: Mapping[str, range] | None = None

    def ask(self, rules: Ruleset) -> Odds | Grid:
        if self.varied:
            return rules.vary(self.rule, self.inputs, self.varied, of=self.of)
        return rules.odds(self.rule, self.inputs, of=self.of)

    def chances(self, answer: Mapping[Any, Any]) -> dict[Any, Fraction]:
        """The chance of each outcome or, in a sweep, of success in each cell."""
        if self.varied:
            return {cell: odds[True] for cell, odds in answer.items()}
        return dict(answer)


_POOLS = range(1, 21)

WORKLOADS = {
    "sum_3d6": Workload("total", {"dice": 3, "sides": 6}),
    "sum_100d6": Workload("total", {"dice": 100, "sides": 6}),
    "sum_1000d6": Workload("total", {"dice": 1000, "sides": 6}),
    "sum_200d100": Workload("total", {"dice": 200, "sides": 100}),
    "keep_4d6kh3": Workload("keep_highest", {"dice": 4, "sides": 6, "keep": 3}),
    "keep_20d10kh5": Workload("keep_highest", {"dice": 20, "sides": 10, "keep": 5}),
    "keep_100d20kh10": Workload("keep_highest", {"dice": 100, "sides": 20, "keep": 10}),
    "middle_15d20": Workload("keep_middle"),
    "mixed_keep2": Workload("mixed_pool", {"sizes": [6, 6, 6, 8, 8, 10, 12], "keep": 2}),
    "mixed_keep5": Workload("mixed_pool", {"sizes": [4, 6, 8, 10, 12] * 4, "keep": 5}),
    "explode_20d6": Workload("exploding_total"),
    "l5r_10k5_depth4": Workload("roll_and_keep", {"dice": 10, "depth": 4}),
    "l5r_10k5_depth9": Workload("roll_and_keep", {"dice": 10, "depth": 9}),
    "cancel_20d10": Workload("ones_cancel", {"dice": 20}),
    "vampire5": Workload("hunger_roll", of=["successes", "messy", "skull"]),
    "ore_10d10": Workload("best_set", {"dice": 10}, ["width", "height"]),
    "ore_100d10": Workload("best_set", {"dice": 100}, ["width", "height"]),
    "straight_20d20": Workload("straight"),
    "risk_3v2": Workload("battle", {"attackers": 3, "defenders": 2}),
    "risk_10v10": Workload("battle", {"attackers": 10, "defenders": 10}),
    "ability_highest": Workload("abilities", of="best"),
    "ability_sorted": Workload("abilities", of="in_order"),
    "sweep_success": Workload(
        "ones_cancel", of="successes > 0", varied={"dice": _POOLS, "difficulty": range(2, 12)}
    ),
    "sweep_keep": Workload(
        "roll_and_keep", of="success", varied={"dice": _POOLS, "target": range(5, 55, 5)}
    ),
    "reroll_tie": Workload("no_ties"),
    "duel_12": Workload("duel", {"full_hp": 12}),
    "duel_30": Workload("duel", {"full_hp": 30}),
    "duel_60": Workload("duel", {"full_hp": 60}),
    "duel_regen_20": Workload("duel", {"full_hp": 20, "b_heals": 2}),
    "duel_heal_12": Workload("duel", {"full_hp": 12, "a_heals": 1, "b_heals": 1}),
}


def measure(name: str) -> Report:
    """Time the first question put to a freshly loaded ruleset, with any imports that it causes."""
    import houserule.analysis.varying
    import houserule.exact  # importing is not timed, on either side

    workload, rules = WORKLOADS[name], houserule.load(RULES)
    answer, report = timed(lambda: workload.ask(rules))
    return report | {"answer": digest(workload.chances(answer))}
