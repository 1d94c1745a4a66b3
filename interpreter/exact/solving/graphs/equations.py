"""Solve x = b + P x in floats, for a sparse P. Whoever asks must check the answer.

Most unknowns need no matrix. One that reads a single other is a *link*, and chains of links are
followed by doubling. The rest are *hubs*, and only the *core* of those that are read is solved.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from houserule.runtime.meter import Meter

from .components import has_scipy
from .numbering import Array

Solver = Callable[[Array], Array]

_NEGLIGIBLE = 2.0**-60
_MOST_DOUBLINGS = 64
_SMALL_CORE = 96
_BLOCK = 64
_MOST_DENSE = 300
_SMALL_COMPONENT = 2_000
_SOLVES_AN_INVERSE = 3  # cost as much
_DENSE_STEPS_A_SECOND = 1e9
_NONE = np.zeros(0, np.intp)


class Equations:
    """Given the entries of P, and the `component` of each unknown, in runs. Arrays of unknowns
    have one more, the last, which stands for outside and is always 0."""

    def __init__(
        self, rows: Array, columns: Array, shares: Array, component: Array, meter: Meter
    ) -> None:
        self.rows, self.columns, self.shares = rows, columns, shares
        self.component, self.meter, self.size = component, meter, len(component) + 1

    @cached_property
    def readers(self) -> Array:
        return np.bincount(self.columns, minlength=self.size)

    @cached_property
    def _links(self) -> tuple[bool, Array, Array, Array]:
        """Whether there are hubs, and which. Each other unknown is a constant, plus its factor
        times the one that it reads."""
        is_hub = np.bincount(self.rows, minlength=self.size) > 1
        has_hubs, is_hub[-1] = bool(np.count_nonzero(is_hub)), True
        hubs, links = is_hub.nonzero()[0], np.flatnonzero((~is_hub).take(self.rows))
        reads, factor = np.full(self.size, -1), is_hub.astype(float)
        reads[hubs], linked = hubs, self.rows.take(links)
        reads[linked], factor[linked] = self.columns.take(links), self.shares.take(links)
        factor[-1] = 0
        return has_hubs, is_hub, reads, factor

    def step(self, values: Array, constants: Array) -> Array:
        """b + P x."""
        terms = values.take(self.columns)
        terms *= self.shares
        return constants + np.bincount(self.rows, terms, self.size)

    def solver(self, choosers: Array = _NONE, told: Array = _NONE) -> Solver:
        """A function from b to about x. It raises `RuntimeError` if there is no x. Each of the
        `choosers`, which have no entries, reads the unknown that it is `told` to."""
        has_hubs, is_hub, reads, factor = self._links
        meter, cost = self.meter, 500 + len(self.shares)
        reads, factor, jumps = reads.copy(), factor.copy(), list[tuple[Array, Array]]()
        reads[choosers], factor[choosers] = told, 1
        while np.count_nonzero((factor > _NEGLIGIBLE) > (has_hubs and is_hub.take(reads))):
            if len(jumps) == _MOST_DOUBLINGS:
                raise RuntimeError("a cycle has no way out")
            jumps.append((reads, factor))
            reads, factor = reads.take(reads), factor * factor.take(reads)

        def along_links(found: Array) -> Array:
            meter.spend(cost)
            for to, share in jumps:
                found = found + share * found.take(to)
            return found

        if not has_hubs:
            return along_links
        is_core: Array = self.readers > 0
        is_core[told] = True
        is_core &= is_hub
        is_core[-1] = False
        core, inner = is_core.nonzero()[0], is_core.take(self.rows).nonzero()[0]
        size, place = len(core), np.full(self.size, len(core))
        place[core] = np.arange(size)
        readers, read = place.take(self.rows.take(inner)), self.columns.take(inner)
        weights, ends = self.shares.take(inner), place.take(reads)
        entries = readers, ends.take(read), weights * factor.take(read)
        if size <= _SMALL_CORE:
            solve_core = _dense(*entries, size)
        else:
            kept = ((entries[1] < size) & (entries[2] > 0)).nonzero()[0]
            row, column, share = (part.take(kept) for part in entries)
            way = _sparse if has_scipy() else _in_blocks
            solve_core = way(row, column, share, self.component.take(core), meter)

        def solve(constants: Array) -> Array:
            found, solved = along_links(np.where(is_hub, 0, constants)), np.zeros(size + 1)
            known = np.bincount(readers, weights * found.take(read), size)
            solved[:-1] = solve_core(known + constants.take(core))
            found += factor * solved.take(ends)
            return np.where(is_hub, self.step(found, constants), found)

        return solve


def most_unknowns() -> int:
    return _SMALL_COMPONENT if has_scipy() else _MOST_DENSE


def solved(rows: Array, columns: Array, shares: Array, constants: Array, meter: Meter) -> Array:
    """The x for each column of `constants`, with at most `most_unknowns`. Entries in the column
    past the last are left out."""
    size = len(constants)
    if size > _MOST_DENSE:
        kept = (columns < size).nonzero()[0]
        entries = rows.take(kept), columns.take(kept), shares.take(kept)
        return _sparse(*entries, np.zeros(size), meter)(constants)
    # Block by block, which skips most zeros, and wakes no threads that would then spin.
    matrix = _matrix(rows, columns, shares, size, constants.shape[1])
    matrix[:, size:] = constants
    blocks = list(pairwise([*range(0, size, _BLOCK), size]))
    for low, high in blocks:
        own, below = matrix[low:high], high + matrix[high:, low:high].any(1).nonzero()[0]
        meter.spend(size * (_BLOCK + len(below)) // 16)
        right = high + own[:, high:].any(0).nonzero()[0]
        own[:, right] = _solution(own[:, low:high], own[:, right])
        if len(below):
            matrix[below, high:] -= np.einsum("ij,jk", matrix[below, low:high], own[:, high:])
    found = matrix[:, size:]
    for low, high in blocks[-2::-1]:
        found[low:high] -= matrix[low:high, high:size] @ found[high:]
    return found


def _matrix(rows: Array, columns: Array, shares: Array, size: int, more: int) -> Array:
    """I - P, with so many `more` columns for the entries that are past the last."""
    cells: Array = np.bincount(rows * (width := size + more) + columns, -shares, size * width)
    cells[:: width + 1] += 1
    return cells.reshape(size, width)


def _solution(matrix: Array, constants: Array) -> Array:
    try:
        return np.linalg.solve(matrix, constants)
    except np.linalg.LinAlgError as error:
        raise RuntimeError(error) from None


def _dense(rows: Array, columns: Array, shares: Array, size: int) -> Solver:
    matrix, uses = _matrix(rows, columns, shares, size, 1)[:, :-1], 0

    def solve(constants: Array) -> Array:
        nonlocal matrix, uses
        if (uses := uses + 1) == _SOLVES_AN_INVERSE:
            matrix = _solution(matrix, np.eye(size))
        return _solution(matrix, constants) if uses < _SOLVES_AN_INVERSE else matrix @ constants

    return solve


def _in_blocks(
    rows: Array, columns: Array, shares: Array, component: Array, meter: Meter
) -> Solver:
    """A dense matrix for each component, or for a few small ones together."""
    starts = np.flatnonzero(np.diff(component, prepend=-1))
    starts = starts[np.flatnonzero(np.diff(starts // (_SMALL_CORE // 2), prepend=-1))]
    cuts, by_row = [*starts.tolist(), len(component)], rows.argsort(kind="stable")
    sizes, blocks = np.diff(cuts).astype(float), []
    meter.expect(1, int(24 * (sizes**2).sum()))
    entries = np.split(by_row, rows.take(by_row).searchsorted(cuts[1:-1]))
    for (low, high), own in zip(pairwise(cuts), entries, strict=True):
        meter.afford((high - low) ** 3 / _DENSE_STEPS_A_SECOND)
        block = _dense(rows[own] - low, columns[own] - low, shares[own], high - low)
        blocks.append((block, slice(low, high)))

    def solve(constants: Array) -> Array:
        found = np.empty(len(constants))
        for block, part in blocks:
            meter.spend((part.stop - part.start) ** 2 // 16)
            found[part] = block(constants[part])
        return found

    return solve


def _sparse(rows: Array, columns: Array, shares: Array, component: Array, meter: Meter) -> Solver:
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import bicgstab, splu

    size = len(component)
    diagonal = np.arange(size)
    own, others = rows == columns, (rows != columns).nonzero()[0]  # the first are often many
    places = [size - 1 - np.concatenate([diagonal, one.take(others)]) for one in (rows, columns)]
    # Cycles come back to the nodes that were found first, so those are best eliminated last.
    cells = np.concatenate([1 - np.bincount(rows, shares * own, size), -shares.take(others)])
    matrix = csc_array((cells, (places[0], places[1])), shape=(size, size))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.intc), matrix.indptr.astype(np.intc)
    widest = int(np.bincount(np.diff(component, prepend=-1).astype(bool).cumsum()).max())
    factors: list[Any] = []

    def solve(constants: Array) -> Array:
        constants = constants[::-1]
        if widest > _SMALL_COMPONENT and not factors:
            # Factors can be dense where play mixes quickly, and there iteration does well.
            def tick(_: Array) -> None:
                meter.spend(len(shares) // 8)

            found, failure = bicgstab(matrix, constants, rtol=1e-15, maxiter=200, callback=tick)
            if not failure:
                return found[::-1]
            meter.afford(size * widest**0.5 / 5e7)
            meter.expect(1, 60 * size * widest.bit_length())
        if not factors:
            order: Any = "NATURAL" if widest <= _SMALL_COMPONENT else "COLAMD"
            factors.append(splu(matrix, order, diag_pivot_thresh=0, relax=1, panel_size=1))
        return factors[0].solve(constants)[::-1]

    return solve
