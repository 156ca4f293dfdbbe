"""A segment cut into units, which are numbered document by document."""

import copy
from typing import NamedTuple

import numpy as np

from nwdindex import machine
from nwdindex.kernels.arrays import Flags, I32s, offsets_of
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import address_of, load8, load32, store32
from nwdindex.kernels.pieces import Pieces, locate
from nwdindex.search.unit import Unit
from nwdindex.segment import layout, lists
from nwdindex.segment.reader import Segment


class GridView(NamedTuple):
    """A grid as kernels see it. A piece is a unit or, for windows, a document."""

    starts: int
    hints: int
    window: int
    """The size of a window, or 0 for units that do not overlap."""
    first_windows: int
    allowed: int
    """A byte for each piece, or 0 when all of them count."""
    pieces_are_documents: bool


class Grid:
    def __init__(self, segment: Segment, unit: Unit) -> None:
        self.segment = segment
        starts = documents = segment.document_starts()
        lengths = np.diff(documents)
        size = min(unit.size or 0, segment.positions)
        # Passages of one position are windows of one, which need no table of their starts.
        self.window = size if unit.kind == "window" or size == 1 else 0
        if self.window:
            firsts = offsets_of(np.maximum(lengths - (size - 1), 1))
        elif unit.kind == "passage":
            firsts = offsets_of((lengths - 1) // size + 1)
            machine.require_memory(24 * int(firsts[-1]), str(unit), "choose longer passages")
            offsets = np.repeat(documents[:-1] - size * firsts[:-1], np.diff(firsts))
            starts = np.append(size * np.arange(firsts[-1]) + offsets, documents[-1]).astype("i4")
        elif unit.kind in layout.BOUNDARIES:
            starts = np.append(lists.marked_positions(segment, unit.kind), documents[-1])
            firsts = np.searchsorted(starts, documents)
        else:
            firsts = np.arange(len(documents))
        self.first_units: I32s = firsts.astype(np.int32)
        """The first unit of each document, and then the number of units."""
        self.units = int(firsts[-1])
        self.documents: Flags | None = None
        """The documents that count, unless all do."""
        self._pieces = Pieces(starts)
        self._allowed: Flags | None = None
        self.view = GridView(
            *self._pieces.addresses,
            self.window,
            self.first_units.ctypes.data,
            0,
            starts is documents,
        )

    def restricted(self, documents: Flags) -> "Grid":
        grid = copy.copy(self)
        grid.documents = grid._allowed = documents
        if not self.view.pieces_are_documents:
            grid._allowed = np.repeat(documents, np.diff(self.first_units))
        grid.view = self.view._replace(allowed=grid._allowed.ctypes.data)
        return grid

    def everything(self) -> I32s:
        """The edges of all the units that count."""
        if self.documents is None:
            return np.array([0, self.units], np.int32)
        return self.first_units[
            np.flatnonzero(np.diff(self.documents, prepend=False, append=False))
        ]

    def holding(self, starts: I32s, ends: I32s | int) -> I32s:
        """The edges of the units that hold a whole span. `ends` may be the spans' common length."""
        out = np.empty(2 * len(starts), np.int32)
        if isinstance(ends, int):
            size = _holding(
                self.view, starts.ctypes.data, len(starts), starts.ctypes.data, ends, out
            )
        else:
            size = _holding(self.view, starts.ctypes.data, len(starts), ends.ctypes.data, 0, out)
        return out[:size]


@helper
def spans_to_edges(grid: GridView, starts: int, count: int, ends: int, extra: int, out: int) -> int:
    """Span i is from `starts[i]` to `ends[i] + extra`. Neither may ever step back."""
    size, reach = 0, -1
    for i in range(count):
        start, end = load32(starts, i), load32(ends, i) + extra
        low = piece = locate(grid.starts, grid.hints, start)
        if end > load32(grid.starts, piece + 1) or (
            grid.allowed and not load8(grid.allowed, piece)
        ):
            continue
        high = low + 1
        if grid.window:
            first = load32(grid.first_windows, piece)
            origin = load32(grid.starts, piece) - first
            low = max(end - origin - grid.window, first)
            high = min(start - origin + 1, load32(grid.first_windows, piece + 1))
            if low >= high:
                continue
        store32(out, size, low)
        size += 2 * (low > reach)
        store32(out, size - 1, high)
        reach = high
    return size


@kernel
def _holding(grid: GridView, starts: int, count: int, ends: int, extra: int, out: I32s) -> int:
    return spans_to_edges(grid, starts, count, ends, extra, address_of(out))
