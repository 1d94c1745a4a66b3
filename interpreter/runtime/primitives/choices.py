"""Primitives for choices. See `dsl.core.choices`."""

from __future__ import annotations

from typing import Any

from houserule.dsl.core.nodes import ChoicePoint
from houserule.dsl.core.types import ListOf, Type
from houserule.dsl.source.spelling import shortened

from ..run import Run
from ..values import shown
from .bounds import from_to, up_to_length
from .table import FAILS, RANDOM, Items, primitive


@primitive(RANDOM, FAILS, bound=up_to_length)
def _decide(run: Run, options: Items, seat: Any, point: ChoicePoint, *known: Any) -> int:
    return run.decide(options, seat, point)


@primitive(bound=from_to(0, 0))
def _not_on_offer(pick: Any, type: Type) -> str:
    return f"The habit picks {shortened(shown(pick, type), 80)}, which is not on offer."


@primitive(bound=from_to(0, 0))
def on_offer(options: Items, type: Type) -> str:
    lead = "The only option is" if len(options) == 1 else "The options are"
    return f"{lead} {shortened(shown(options, ListOf(type))[1:-1], 300)}."
