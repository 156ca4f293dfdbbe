"""A segment cut into units, which are numbered document by document."""

import copy
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nwdindex import machine
from nwdindex.kernels import range_sets, spans
from nwdindex.kernels.arrays import Flags, I32s, I64s, offsets_of
from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import load8, load32, load64, store32
from nwdindex.kernels.pieces import Pieces, gallop, locate
from nwdindex.search.unit import Unit
from nwdindex.segment import dictionary, layout, lists
from nwdindex.segment.reader import Segment
from nwdindex.store.trust import trust

if TYPE_CHECKING:
    from nwdindex.search.layers.atoms import Patterns

# The fields of a grid's handle. A piece is a unit or, for windows, a document.
(
    SEGMENT,
    SETS,  # the address of the handles of the dictionaries of sets, each 0 if it is absent
    UNITS,
    BY_DOCUMENT,
    UNIT_COLUMN,  # the unit's place in the segment's `counted_units`, or -1
    WINDOW,  # the size of a window, or 0 for units that do not overlap
    STARTS,  # of the pieces
    HINTS,  # 0 for documents, which are asked for too seldom to pay for them
    FIRST_UNITS,
    SELECTED_EDGES,  # a list of the units that count, or 0 when all do
    SELECTED_PIECES,  # the same as a byte for each piece
    _FIELDS,
) = range(12)


class Grid:
    def __init__(
        self, segment: Segment, unit: Unit, sets: I64s, patterns: "Callable[[], Patterns]"
    ) -> None:
        self.segment, self.unit, self.patterns = segment, unit, patterns
        self.by_document = unit.kind == "document"
        size = min(unit.size or 0, segment.positions)
        # Passages of one position are windows of one, which need no table of their starts.
        self.window = size if unit.kind == "window" or size == 1 else 0
        self.units = segment.documents
        self.documents: Flags | None = None
        """The documents that count, unless all do."""
        self._edges: I32s | None = None
        self._pointed_at: list[object] = []
        self._fields = np.zeros(_FIELDS, np.int64)
        self._sets, self._fields[SETS] = sets, sets.ctypes.data
        if self.by_document:
            self._fields[STARTS] = segment.address("documents")
        else:
            self._cut(unit, size)
        counted = segment.counted_units
        self._unit_column = counted.index(str(unit)) if str(unit) in counted else -1
        self._fields[[SEGMENT, UNITS, BY_DOCUMENT, UNIT_COLUMN, WINDOW]] = (
            segment.handle,
            self.units,
            self.by_document,
            self._unit_column,
            self.window,
        )

    def _cut(self, unit: Unit, size: int) -> None:
        starts = documents = self.segment.document_starts()
        if self.window:
            firsts = offsets_of(np.maximum(np.diff(documents) - (size - 1), 1))
        elif unit.kind == "passage":
            firsts = offsets_of((np.diff(documents) - 1) // size + 1)
            machine.require_memory(24 * int(firsts[-1]), str(unit), "choose longer passages")
            offsets = np.repeat(documents[:-1] - size * firsts[:-1], np.diff(firsts))
            starts = np.append(size * np.arange(firsts[-1]) + offsets, documents[-1]).astype("i4")
        else:
            starts = np.append(lists.marked_positions(self.segment, unit.kind), documents[-1])
            firsts = np.searchsorted(starts, documents)
        self.starts, self.first_units = starts, firsts.astype(np.int32)
        self.units = int(firsts[-1])
        self._pieces = Pieces(starts)
        self._fields[[STARTS, HINTS]] = self._pieces.addresses
        self._fields[FIRST_UNITS] = self.first_units.ctypes.data

    @cached_property
    def starts(self) -> I32s:
        """The first position of each piece, and then the number of positions."""
        return self.segment.document_starts()

    @cached_property
    def first_units(self) -> I32s:
        """The first unit of each document, and then the number of units."""
        return np.arange(self.units + 1, dtype=np.int32)

    @property
    def handle(self) -> int:
        """What kernels know this grid by. It is valid only while this object lives."""
        return self._fields.ctypes.data

    def restricted(self, documents: Flags) -> "Grid":
        """The grid of a sub-corpus."""
        changes = np.flatnonzero(np.diff(documents, prepend=False, append=False))
        grid = self.within(self.first_units[changes])
        grid.documents = pieces = documents
        if not (self.by_document or self.window):
            pieces = np.repeat(documents, np.diff(self.first_units))
        grid._fields[SELECTED_PIECES] = pieces.ctypes.data
        grid._pointed_at.append(pieces)
        return grid

    def within(self, units: I32s) -> "Grid":
        """A grid on which the evaluator looks at these units alone."""
        grid = copy.copy(self)
        listed = spans.laid_out(units)
        grid._edges, grid._pointed_at = units, [*self._pointed_at, listed]
        grid._fields = self._fields.copy()
        grid._fields[SELECTED_EDGES] = listed.ctypes.data
        return grid

    def everything(self) -> I32s:
        """The edges of all the units that count."""
        return np.array([0, self.units], np.int32) if self._edges is None else self._edges

    def spans(self, units: I32s) -> I64s:
        """A row for each of some units, with its first position and the one after its last."""
        if not self.window:
            return self.starts[np.add.outer(units, [0, 1])].astype(np.int64)
        documents = np.searchsorted(self.first_units, units, "right") - 1
        starts = units.astype(np.int64) - self.first_units[documents] + self.starts[documents]
        ends = np.minimum(starts + self.window, self.starts[documents + 1])
        return np.column_stack([starts, ends])

    def stored_counts(self, entries: I64s) -> I64s | None:
        """The f of some terms, if the dictionary has it."""
        if self.documents is None and self.by_document:
            return entries[:, layout.DOCUMENT_COUNT]
        if self.documents is None and self._unit_column >= 0:
            return dictionary.unit_counts(entries)[:, self._unit_column]
        return None


class Grids(list[Grid]):
    """A grid for each segment of an index."""

    def __init__(self, grids: Iterable[Grid]) -> None:
        super().__init__(grids)
        self._handles = np.array([grid.handle for grid in self], np.int64)
        self.handles: int = self._handles.ctypes.data

    @cached_property
    def total(self) -> int:
        """The number of units that count."""
        return sum(range_sets.size(grid.everything()) for grid in self)


@inline
def _checked_starts(grid: int) -> int:
    starts = load64(grid, STARTS)
    if load64(grid, BY_DOCUMENT):
        trust(load64(grid, SEGMENT), starts, 4 * load64(grid, UNITS) + 4)
    return starts


@helper
def spans_to_edges(
    grid: int, starts: int, count: int, step: int, ends: int, extra: int, out: int
) -> int:
    """Write the selected units that hold a whole span, and return the number of edges.

    Span i is from `starts[step * i]` to `ends[step * i] + extra`. Neither may ever step back.
    """
    if not count:
        return 0
    pieces, hints, window = _checked_starts(grid), load64(grid, HINTS), load64(grid, WINDOW)
    first_units, selected = load64(grid, FIRST_UNITS), load64(grid, SELECTED_PIECES)
    size, reach, piece, units = 0, -1, 0, load64(grid, UNITS)
    for i in range(count):
        start, end = load32(starts, step * i), load32(ends, step * i) + extra
        low = piece = locate(pieces, hints, start) if hints else gallop(pieces, units, piece, start)
        if end > load32(pieces, piece + 1) or (selected and not load8(selected, piece)):
            continue
        high = low + 1
        if window:
            first = load32(first_units, piece)
            origin = load32(pieces, piece) - first
            low = max(end - origin - window, first)
            high = min(start - origin + 1, load32(first_units, piece + 1))
            if low >= high:
                continue
        store32(out, size, low)
        size += 2 * (low > reach)
        store32(out, size - 1, high)
        reach = high
    return size


@helper
def cover(grid: int, ranges: int) -> None:
    """Turn a list of edges of units into that of the positions in them."""
    pieces, window, firsts = _checked_starts(grid), load64(grid, WINDOW), load64(grid, FIRST_UNITS)
    documents, document = load64(load64(grid, SEGMENT), layout.DOCUMENTS), 0
    for i in range(spans.size(ranges)):
        low, high = spans.start(ranges, i), spans.end(ranges, i)
        if window:
            document = gallop(firsts, documents, document, low)
            start = load32(pieces, document) + low - load32(firsts, document)
            document = gallop(firsts, documents, document, high - 1)
            last = load32(pieces, document) + high - 1 - load32(firsts, document)
            spans.put(ranges, i, start, min(last + window, load32(pieces, document + 1)))
        else:
            spans.put(ranges, i, load32(pieces, low), load32(pieces, high))
    spans.coalesce(ranges)
