"""The strong components of a graph in arrays, by SciPy where that is worth its import."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec

import numpy as np

from houserule.exact.chains.absorption import strong_components
from houserule.runtime.meter import Meter

from .numbering import Array

_FEW_EDGES = 50_000  # are gone through in far less time than it takes to import SciPy
_VERY_FEW_EDGES = 500  # are gone through in less time than it takes to call it


@cache
def has_scipy() -> bool:
    """A browser has none."""
    return find_spec("scipy") is not None


def components_of(first: Array, target: Array, meter: Meter) -> Array:
    """A number for each node. Its edges are those from its `first` to the next node's."""
    size = len(first) - 1
    few = _VERY_FEW_EDGES if "scipy.sparse.csgraph" in sys.modules else _FEW_EDGES
    if len(target) > few and has_scipy():
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        entries = np.ones(len(target), bool), target.copy(), first.astype(np.int32)
        matrix = csr_array(entries, shape=(size, size))
        matrix.sum_duplicates()
        matrix.data = np.broadcast_to(1.0, matrix.nnz)  # or a float is made for every edge
        return connected_components(matrix, connection="strong")[1]
    meter.expect(1, 200 * size)
    found, component = strong_components(_Rooted(first, target, meter))[1:], np.empty(size, np.intp)
    members = [member - 1 for some in found for member in some]
    component[members] = np.arange(len(found)).repeat(list(map(len, found)))
    return component


class _Rooted(Sequence[Iterable[int]]):
    """Each node's targets. One more node comes first, and leads to all."""

    def __init__(self, first: Array, target: Array, meter: Meter) -> None:
        self.first, self.target, self.meter = first.data, (target + 1).data, meter

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, node: int) -> Iterable[int]:  # type: ignore[override]
        if not node:
            return range(1, len(self))
        targets: Sequence[int] = self.target[self.first[node - 1] : self.first[node]]
        self.meter.spend(4 + len(targets))
        return targets
