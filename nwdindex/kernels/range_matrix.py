"""All the pairs of many sets of windows, one stretch of windows at a time.

Two ranges overlap when one starts inside the other. With one side's ranges sorted by start, those
that start inside a given range are a slice, so only the pairs that do meet are touched.
"""

from typing import NamedTuple

import numpy as np

from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import address_of, load32, load64, store32, store64

STRETCH_WINDOWS = 1 << 21


class _Ranges(NamedTuple):
    """Each term's ranges that reach into the stretch from `low` to `high`."""

    addresses: I64s
    counts: I64s
    low: int
    high: int


class _Sorted(NamedTuple):
    """The ranges that start at `low + w` are rows `bounds[w] : bounds[w + 1]`: term, start, end."""

    bounds: I32s
    rows: I32s


@helper
def _edges_up_to(edges: int, size: int, unit: int) -> int:
    first = 0
    while size:
        half = size >> 1
        if load32(edges, first + half) <= unit:
            first, size = first + half + 1, size - half - 1
        else:
            size = half
    return first


@kernel
def _clip(ranges: _Ranges) -> None:
    for term in range(len(ranges.counts)):
        edges, size = ranges.addresses[term], 2 * ranges.counts[term]
        first = _edges_up_to(edges, size, ranges.low) >> 1
        ranges.counts[term] = ((_edges_up_to(edges, size, ranges.high - 1) + 1) >> 1) - first
        ranges.addresses[term] = edges + 8 * first


@kernel
def _sort(ranges: _Ranges, out: _Sorted) -> None:
    low, ends, rows = ranges.low, address_of(out.bounds) + 4, address_of(out.rows)
    for term in range(len(ranges.counts)):
        for i in range(ranges.counts[term]):
            start = max(load32(ranges.addresses[term], 2 * i) - low, 0)
            store32(ends, start, load32(ends, start) + 1)
    total = 0
    for start in range(ranges.high - low):
        held = load32(ends, start)
        store32(ends, start, total)
        total += held
    for term in range(len(ranges.counts)):
        edges = ranges.addresses[term]
        for i in range(ranges.counts[term]):
            start = max(load32(edges, 2 * i) - low, 0)
            at = load32(ends, start)
            store32(ends, start, at + 1)
            store32(rows, 3 * at, term)
            store32(rows, 3 * at + 1, start)
            store32(rows, 3 * at + 2, load32(edges, 2 * i + 1) - low)


@kernel
def _scatter(
    ranges: _Ranges, terms: I64s, others: _Sorted, ties_below: I64s, out: int, strides: I64s
) -> None:
    """Of two ranges with one start, a term takes only those of the terms below `ties_below`."""
    low, bounds, rows = ranges.low, address_of(others.bounds), address_of(others.rows)
    step = strides[1]
    for term in terms:
        edges, row, limit = ranges.addresses[term], out + 8 * strides[0] * term, ties_below[term]
        for i in range(ranges.counts[term]):
            start = max(load32(edges, 2 * i) - low, 0)
            end = min(load32(edges, 2 * i + 1), ranges.high) - low
            for at in range(load32(bounds, start), load32(bounds, end)):
                other, its_start = load32(rows, 3 * at), load32(rows, 3 * at + 1)
                shared = min(end, load32(rows, 3 * at + 2)) - its_start
                counted = (its_start > start) | (other < limit)
                store64(row, step * other, load64(row, step * other) + shared * counted)


class EdgeChunk:
    """One stretch of two lists of terms. Without `columns` the matrix is symmetric."""

    def __init__(
        self, rows: tuple[I64s, I64s], columns: tuple[I64s, I64s] | None, number: int, windows: int
    ) -> None:
        low, high = number * STRETCH_WINDOWS, min((number + 1) * STRETCH_WINDOWS, windows)
        sides = [_Ranges(a.copy(), c.copy(), low, high) for a, c in filter(None, (rows, columns))]
        self._sides = []
        for side in sides:
            _clip(side)
            ordered = _Sorted(
                np.zeros(high - low + 1, np.int32), np.empty(3 * side.counts.sum(), "i4")
            )
            if side.counts.any():
                _sort(side, ordered)
            self._sides.append((side, ordered))

    def add_to(self, out: I64s, share: int, shares: int) -> None:
        """Add the overlaps that start in a range of every `shares`-th row."""
        (rows, _), (_, columns) = self._sides[0], self._sides[-1]
        height, width = out.shape
        ties = np.arange(height) if len(self._sides) == 1 else np.full(height, width)
        _scatter(
            rows,
            np.arange(share, height, shares),
            columns,
            ties,
            out.ctypes.data,
            np.array([width, 1]),
        )

    def add_mirrored_to(self, out: I64s, share: int, shares: int) -> None:
        """Add the rest of a rectangle: the overlaps of rows that start later than their column."""
        (_, rows), (columns, _) = self._sides
        width = out.shape[1]
        # Neighbouring columns share a cache line, so each share takes a block of them.
        terms = np.arange(share * width // shares, (share + 1) * width // shares)
        _scatter(
            columns, terms, rows, np.zeros(width, np.int64), out.ctypes.data, np.array([1, width])
        )
