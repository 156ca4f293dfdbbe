"""All the pairs of many Roaring bitmaps, one container key (65,536 units) at a time.

Two dense terms meet by AND and popcount. A sparse term goes through the units that hold it, in
a transposed copy of the chunk, and so touches only the pairs that do meet.
"""

from typing import NamedTuple

import numpy as np

from nwdindex.kernels import roaring
from nwdindex.kernels.arrays import Flags, I32s, I64s
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load32, load64, popcount, store32, store64

CHUNK_UNITS = 1 << 16
_DENSE_ONE_IN = 48


class _Containers(NamedTuple):
    """Some terms' containers of one key."""

    terms: I64s
    addresses: I64s
    counts: I64s

    def take(self, which: I64s | Flags) -> "_Containers":
        return _Containers(self.terms[which], self.addresses[which], self.counts[which])


class _Transposed(NamedTuple):
    """Unit u holds the terms `members[bounds[u] : bounds[u + 1]]`."""

    bounds: I32s
    members: I32s


@kernel
def _find_containers(bitmaps: I64s, key: int, addresses: I64s, counts: I64s) -> None:
    for term in range(len(bitmaps)):
        found = roaring.find(bitmaps[term], key)
        if found >= 0:
            addresses[term] = roaring.data(bitmaps[term], found)
            counts[term] = roaring.cardinality(bitmaps[term], found)


@kernel
def _expand(dense: _Containers, bits: I64s) -> None:
    size = 8 * bits.shape[1]
    for i in range(len(bits)):
        roaring.expand(dense.addresses[i], dense.counts[i], address_of(bits) + size * i, size)


@kernel
def _transpose(containers: _Containers, decoded: I32s, out: _Transposed) -> None:
    units, ends, members = address_of(decoded), address_of(out.bounds) + 4, address_of(out.members)
    for i in range(len(containers.terms)):
        roaring.decode_container(containers.addresses[i], containers.counts[i], 0, units)
        for j in range(containers.counts[i]):
            store32(ends, load32(units, j), load32(ends, load32(units, j)) + 1)
    total = 0
    for unit in range(len(out.bounds) - 1):
        held = load32(ends, unit)
        store32(ends, unit, total)
        total += held
    for i in range(len(containers.terms)):
        term = containers.terms[i]
        roaring.decode_container(containers.addresses[i], containers.counts[i], 0, units)
        for j in range(containers.counts[i]):
            at = load32(ends, load32(units, j))
            store32(members, at, term)
            store32(ends, load32(units, j), at + 1)


@kernel
def _scatter(
    rows: _Containers, columns: _Transposed, triangle: bool, decoded: I32s, out: I64s
) -> None:
    """In a triangle, a row meets only the terms that come before it in each unit."""
    units, bounds = address_of(decoded), address_of(columns.bounds)
    members = address_of(columns.members)
    for i in range(len(rows.terms)):
        term = rows.terms[i]
        row = address_of(out) + 8 * out.shape[1] * term
        stop = term if triangle else -1
        roaring.decode_container(rows.addresses[i], rows.counts[i], 0, units)
        for j in range(rows.counts[i]):
            unit = load32(units, j)
            for at in range(load32(bounds, unit), load32(bounds, unit + 1)):
                column = load32(members, at)
                if column == stop:
                    break
                store64(row, column, load64(row, column) + 1)


@kernel
def dense_pairs(
    rows: I64s, row_terms: I64s, row_bits: I64s, terms: I64s, bits: I64s, triangle: bool, out: I64s
) -> None:
    """Four rows at a time stay in the first-level cache while the columns stream past."""
    words, last = bits.shape[1], len(rows) - 1
    base = address_of(row_bits)
    for first in range(0, len(rows), 4):
        a, b = base + 8 * words * rows[first], base + 8 * words * rows[min(first + 1, last)]
        c = base + 8 * words * rows[min(first + 2, last)]
        d = base + 8 * words * rows[min(first + 3, last)]
        for column in range(rows[min(first + 3, last)] if triangle else len(terms)):
            other = address_of(bits) + 8 * words * column
            with_a = with_b = with_c = with_d = 0
            for i in range(words):
                word = load64(other, i)
                with_a += popcount(load64(a, i) & word)
                with_b += popcount(load64(b, i) & word)
                with_c += popcount(load64(c, i) & word)
                with_d += popcount(load64(d, i) & word)
            totals = (with_a, with_b, with_c, with_d)
            for i in range(min(4, len(rows) - first)):
                if not triangle or column < rows[first + i]:
                    out[row_terms[rows[first + i]], terms[column]] += totals[i]


class _Side:
    """The rows or the columns of a chunk."""

    def __init__(self, bitmaps: I64s, key: int, units: int) -> None:
        found = _Containers(np.arange(len(bitmaps)), np.zeros_like(bitmaps), np.zeros_like(bitmaps))
        _find_containers(bitmaps, key, found.addresses, found.counts)
        is_dense = found.counts * _DENSE_ONE_IN > units
        self.dense = found.take(is_dense)
        self.sparse = found.take(~is_dense & (found.counts > 0))
        self.both = found.take(np.concatenate([self.dense.terms, self.sparse.terms]))
        self.bits = np.empty((len(self.dense.terms), -(-units // 64)), np.int64)
        _expand(self.dense, self.bits)


def _transposed(containers: _Containers, units: int) -> _Transposed:
    out = _Transposed(np.zeros(units + 1, np.int32), np.empty(containers.counts.sum(), np.int32))
    _transpose(containers, np.empty(units, np.int32), out)
    return out


class BitmapChunk:
    """One key's containers, laid out for counting. Without `columns` the matrix is symmetric."""

    def __init__(self, rows: I64s, columns: I64s | None, key: int, segment_units: int) -> None:
        self._units = units = min(CHUNK_UNITS, segment_units - key * CHUNK_UNITS)
        self._triangle = columns is None
        self._rows = _Side(rows, key, units)
        self._columns = self._rows if columns is None else _Side(columns, key, units)
        passes = [(self._rows.sparse, self._columns.both)]
        if not self._triangle:
            passes.append((self._rows.dense, self._columns.sparse))
        self._scatters = [
            (walking, _transposed(met, units))
            for walking, met in passes
            if len(walking.terms) and len(met.terms)
        ]

    def add_to(self, out: I64s, share: int, shares: int) -> None:
        """Add the counts of every `shares`-th row. In a triangle, each pair goes to one side."""
        rows, columns = self._rows, self._columns
        dense = np.flatnonzero(rows.dense.terms % shares == share)
        dense_pairs(
            dense,
            rows.dense.terms,
            rows.bits,
            columns.dense.terms,
            columns.bits,
            self._triangle,
            out,
        )
        decoded = np.empty(self._units, np.int32)
        for walking, met in self._scatters:
            _scatter(
                walking.take(walking.terms % shares == share), met, self._triangle, decoded, out
            )


_TILE = 32


@kernel
def fold_triangles(out: I64s, share: int, shares: int) -> None:
    """Replace each entry off the diagonal by its sum with its mirror image."""
    size, base = len(out), address_of(out)
    for top in range(share * _TILE, size, shares * _TILE):
        for left in range(0, top + 1, _TILE):
            for row in range(top, min(top + _TILE, size)):
                for column in range(left, min(left + _TILE, row)):
                    total = load64(base, row * size + column) + load64(base, column * size + row)
                    store64(base, row * size + column, total)
                    store64(base, column * size + row, total)
