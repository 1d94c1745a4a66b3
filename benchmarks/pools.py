"""The pools of pools.yaml. `peer_pools` has their twins."""

from __future__ import annotations

from pathlib import Path

from measuring import Report, digest, timed

import houserule
import houserule.exact.plan.listing  # as with the peer, importing is not timed

RULES = Path(__file__).with_suffix(".yaml")
# The dice or cards on a side.
SIZES = {
    "first_difference": 12,
    "by_position": 15,
    "pairs_and_sixes": 15,
    "with_a_leader": 15,
    "widest": 100,
    "longest_run": 20,
    "cancel": 15,
    "face_to_face": 10,
    "triples": 40,
    "flush_or_set": 7,
    "singles": 20,
    "cancel_total": 10,
    "best_five_paired": 15,
    "two_best_sets": 10,
    "two_hands": 7,
}


def measure(rule: str, size: int) -> Report:
    rules = houserule.load(RULES, limits=houserule.Limits(seconds=60))
    odds, report = timed(lambda: rules.odds(rule, {"n": size}))
    return report | {"answer": digest(dict(odds))}
