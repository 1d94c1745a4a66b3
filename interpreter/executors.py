"""A caller's executor, made ready for a simulation."""

from __future__ import annotations

import logging
import sys
from typing import TYPE_CHECKING

from .dsl.source.errors import check_argument

if TYPE_CHECKING:
    from concurrent.futures import Executor


def prepared(executor: Executor | None) -> Executor | None:
    check_argument("executor", executor, "submit", "a `concurrent.futures.Executor`")
    if executor and "distributed" in sys.modules:
        logging.getLogger("tornado.application").addFilter(_is_news)
    return executor


def _is_news(record: logging.LogRecord) -> bool:
    """Dask logs a traceback if a task is cancelled while its result is being fetched, as ours
    are when a simulation stops early."""
    error = record.exc_info[1] if record.exc_info else None
    is_cancelled = type(error).__name__ == "FutureCancelledError"
    return not (is_cancelled and "houserule.simulate" in str(error))
