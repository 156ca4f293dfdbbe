"""Sparse matrices, and the few leading directions of one.

scipy's product with a dense matrix runs on one core without vector instructions, and would be
most of the time of a fit.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nwdindex.kernels import tiles
from nwdindex.kernels.arrays import F32s, I32s, I64s, even_cuts, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load32, prefetch
from nwdindex.machine import on_threads
from nwdindex.profiles.dense import orthonormal

# So many columns and rows of the dense side are multiplied at once, for them to stay in the cache.
_TILE, _BAND = tiles.WIDTH, 2048
_TASK_CELLS = 1 << 21


@kernel
def _multiply(bounds: I64s, columns: I32s, values: F32s, tile: F32s, out: F32s) -> None:
    """Each sum is taken in one order, so the bits are the same on any processor."""
    cursors = bounds[:-1].copy()
    for limit in range(_BAND, len(tile) + _BAND, _BAND):
        for row in range(len(cursors)):
            first, stop = cursors[row], bounds[row + 1]
            # A row's cells in one band are too few for the processor to see them coming.
            ahead = 4 * cursors[min(row + 2, len(cursors) - 1)]
            for line in range(0, 256, 64):
                prefetch(address_of(columns) + ahead + line)
                prefetch(address_of(values) + ahead + line)
            cell = first
            while cell + 4 <= stop and load32(address_of(columns), cell) < limit:
                cell += 4
            tiles.add_fours(
                address_of(out) + 4 * _TILE * row,
                address_of(tile),
                address_of(columns) + 4 * first,
                address_of(values) + 4 * first,
                cell - first >> 2,
            )
            cursors[row] = cell
    for row in range(len(cursors)):
        for rest in range(cursors[row], bounds[row + 1]):
            for i in range(_TILE):
                out[row, i] += values[rest] * tile[columns[rest], i]


@kernel
def _transpose(
    bounds: I64s, columns: I32s, values: F32s, cursors: I64s, rows: I32s, out: F32s
) -> None:
    for row in range(len(bounds) - 1):
        for cell in range(bounds[row], bounds[row + 1]):
            place = cursors[columns[cell]]
            rows[place], out[place] = row, values[cell]
            cursors[columns[cell]] = place + 1


@dataclass(frozen=True)
class Rows:
    """Row i has `values[bounds[i] : bounds[i + 1]]`, in those `columns` out of `width`."""

    bounds: I64s
    columns: I32s
    values: F32s
    width: int

    @classmethod
    def stacked(cls, parts: Iterable["Rows"]) -> Self:
        """Each part is copied as it comes, so that the cells are never held twice."""
        columns, values = np.empty(0, np.int32), np.empty(0, np.float32)
        sizes, filled, width = [], 0, 0
        for part in parts:
            end, width = filled + len(part.columns), part.width
            for whole, own in ((columns, part.columns), (values, part.values)):
                if end > len(whole):
                    whole.resize(end + end // 8, refcheck=False)
                whole[filled:end] = own
            sizes.append(part.sizes)
            filled = end
        for whole in (columns, values):
            whole.resize(filled, refcheck=False)
        return cls(offsets_of(np.concatenate(sizes)), columns, values, width)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def sizes(self) -> I64s:
        return np.diff(self.bounds)

    def head(self, count: int) -> Self:
        bounds = self.bounds[: count + 1]
        return type(self)(bounds, self.columns[: bounds[-1]], self.values[: bounds[-1]], self.width)

    def cells(self, rows: I64s | I32s) -> I64s:
        """The places in `columns` and `values` of these rows, end to end."""
        starts, stops = self.bounds[:-1][rows], self.bounds[1:][rows]
        before = offsets_of(stops - starts)
        return np.asarray(np.arange(before[-1]) + (starts - before[:-1]).repeat(stops - starts))

    def take(self, rows: I64s) -> Self:
        cells = self.cells(rows)
        return type(self)(
            offsets_of(self.sizes[rows]), self.columns[cells], self.values[cells], self.width
        )

    def sums(self) -> F32s:
        sums, filled = np.zeros(len(self), np.float32), self.sizes > 0
        sums[filled] = np.add.reduceat(self.values, self.bounds[:-1][filled], dtype=np.float64)
        return sums

    def times(self, other: "Rows") -> Self:
        """The product, cell by cell, with a matrix of the same shape."""
        ours, others = (
            np.arange(len(m)).repeat(m.sizes) * m.width + m.columns for m in (self, other)
        )
        _, mine, theirs = np.intersect1d(ours, others, assume_unique=True, return_indices=True)
        return replace(self.only(mine), values=self.values[mine] * other.values[theirs])

    def only(self, cells: I64s) -> Self:
        """With none but these cells, which are given in order."""
        bounds = np.searchsorted(cells, self.bounds)
        return type(self)(bounds, self.columns[cells], self.values[cells], self.width)

    def of_length_one(self) -> Self:
        lengths = np.sqrt(replace(self, values=self.values**2).sums())
        return replace(self, values=np.divide(self.values, lengths.repeat(self.sizes)))

    def dense(self) -> F32s:
        matrix = np.zeros((len(self), self.width), np.float32)
        matrix[np.arange(len(self)).repeat(self.sizes), self.columns] = self.values
        return matrix

    def products(self, other: "Rows") -> F32s:
        """The dot product of each row with each of another matrix's."""
        cuts = np.array_split(np.arange(len(other)), len(other) // (4 * _TILE) + 1)
        return np.hstack([self @ other.take(cut).dense().T for cut in cuts])

    def transposed(self) -> Self:
        bounds = offsets_of(np.bincount(self.columns, minlength=self.width))
        rows, values = np.empty_like(self.columns), np.empty_like(self.values)
        _transpose(self.bounds, self.columns, self.values, bounds.copy(), rows, values)
        return type(self)(bounds, rows, values, len(self))

    def __matmul__(self, matrix: NDArray[Any]) -> F32s:
        product = np.empty((len(self), matrix.shape[1]), np.float32)
        cuts = even_cuts(self.sizes + 1, _TASK_CELLS)
        for first in range(0, matrix.shape[1], _TILE):
            part = matrix[:, first : first + _TILE]
            tile = tiles.zeros(self.width)
            tile[:, : part.shape[1]] = part
            product[:, first : first + _TILE] = self._times_tile(tile, cuts)[:, : part.shape[1]]
        return product

    def _times_tile(self, tile: F32s, cuts: list[slice]) -> F32s:
        out = tiles.zeros(len(self))

        def multiply(cut: slice) -> None:
            bounds = self.bounds[cut.start : cut.stop + 1]
            _multiply(bounds, self.columns, self.values, tile, out[cut])

        on_threads(multiply, cuts)
        return out


def leading_subspace(rows: Rows, size: int, tick: Callable[[], object]) -> F32s:
    """Orthonormal columns that nearly span the first right singular vectors of `rows`.

    This is one round of Halko, Martinsson and Tropp's subspace iteration. There are fewer than
    `size` columns if the rank is lower. `tick` is called after each of the three products.
    """
    transposed = rows.transposed()
    random = np.random.RandomState(0)  # unlike Generator's, its stream is frozen
    basis = transposed @ (2 * random.randint(2, size=(len(rows), size), dtype=np.int8) - 1)
    tick()
    image = rows @ basis
    del basis
    tick()
    basis = transposed @ image
    del transposed, image
    tick()
    return orthonormal(basis)
