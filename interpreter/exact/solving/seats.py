"""Who makes a game's choices. A seat can be worked out in play, so only exploring may tell."""

from __future__ import annotations

from typing import Any

import numpy as np

from houserule.dsl.source.errors import Cancelled, Error
from houserule.ir.graph import Block, Fixed, everything_in, temps
from houserule.runtime.meter import Meter

from ..endless.ranges import has_endless
from .policy import block_of_goal, explorer_of

_MOST_SITUATIONS = 100_000
_MOST_ROUNDS = 200


def seats_without(wanted: Any, whole: Block, meter: Meter) -> set[Any] | None:
    """Every seat that can choose in a block with no habits. None if the `wanted` is among them,
    or if the game is too large, too faulty or too endless to be sure that it is not."""
    block = block_of_goal(whole)
    written = [one.args[1] for one in everything_in(block.statements) if one.op == "decide"]
    seats = {seat.value for seat in written if isinstance(seat, Fixed)}
    if wanted in seats or not temps(written):
        return None if wanted in seats else seats
    explorer = explorer_of(block, meter, is_exact=False)[0]
    explorer.most = min(explorer.most, _MOST_SITUATIONS)
    try:
        for _ in range(_MOST_ROUNDS):
            goes_on = explorer.advance()
            for stage, known in explorer.situations.items():
                for seat in temps(stage.args[1:2]) if stage.kind == "decide" else ():
                    at = stage.live.index(seat)
                    seats.update(known.books[at].decode(np.unique(known.columns[at].array)))
            if wanted in seats or explorer.cut_node is not None or has_endless(tuple(seats)):
                return None
            if not goes_on:
                return seats
    except Cancelled:
        raise
    except Error:  # which solving will report, if habits lead there too
        pass
    return None
