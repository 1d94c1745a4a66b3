"""A *batch* is some edges on their way from one situation to the next, with a column of codes for
each live value."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from houserule.ir.graph import Temp

from ..graphs.numbering import Array, Codebook, Growing, RowNumbers


class Batch(NamedTuple):
    edges: Array
    columns: dict[Temp, Array]

    def at(self, rows: Array, live: Sequence[Temp]) -> Batch:
        return Batch(self.edges.take(rows), {one: self.columns[one].take(rows) for one in live})


class Cases:
    """The rows of some temporaries that have been met, and what a stage makes of each."""

    def __init__(self, reads: Sequence[Temp], books: dict[Temp, Codebook], outputs: int) -> None:
        self.reads, self.numbers = reads, RowNumbers([books[read] for read in reads])
        self.outputs = [Growing() for _ in range(outputs)]
        self.table_of: Callable[..., Any] | None = None
        self.has_cut = self.has_repeats = False

    def number(self, batch: Batch) -> tuple[Array, int | None]:
        """The number of each row, and the first of those that are new, if any is."""
        before, columns = self.numbers.size, [batch.columns[read] for read in self.reads]
        numbers, new = self.numbers.number(columns, len(batch.edges))
        self.has_repeats |= len(new) < len(numbers)
        return numbers, before if len(new) else None


def joined(batches: list[Batch], live: Sequence[Temp]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    columns = {temp: np.concatenate([one.columns[temp] for one in batches]) for temp in live}
    return Batch(np.concatenate([one.edges for one in batches]), columns)
