"""How often each of many words occurs in each document, without a list of all its hits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nwdindex.kernels import elias_fano, spans
from nwdindex.kernels.arrays import Flags, I32s, I64s, even_cuts, offsets_of
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import address_of, load8, load32, load64, store32
from nwdindex.kernels.pieces import gallop
from nwdindex.kernels.strings import Strings
from nwdindex.search.grid import Grid, Grids
from nwdindex.segment import dictionary, layout, lists

_DOCUMENTS_AT_ONCE = 1 << 22
_STRETCH = 1 << 18
"""A long list is decoded for so many positions at a time."""


class Runs(NamedTuple):
    """Word i is `counts[k]` times in `documents[k]`, for k from `starts[i]` up to `ends[i]`."""

    starts: I64s
    ends: I64s
    documents: I32s
    counts: I32s


def runs_of(grids: Grids, words: Strings) -> Iterator[Runs]:
    """In the selected documents, for some of the words at a time."""
    entries = [dictionary.look_up(grid.segment, words) for grid in grids]
    readers = list(map(_Reader, grids))
    room = np.zeros(len(words), np.int64)
    for own, reader in zip(entries, readers, strict=True):
        room += np.minimum(own[:, layout.DOCUMENT_COUNT], reader.documents)
    for cut in even_cuts(room + 1, _DOCUMENTS_AT_ONCE):
        starts, first = offsets_of(room[cut]), 0
        out = Runs(starts[:-1], starts[:-1].copy(), *np.empty((2, starts[-1]), np.int32))
        for grid, own, reader in zip(grids, entries, readers, strict=True):
            reader.append(own[cut], first, out)
            first += grid.segment.documents
        yield out


class _Reader:
    def __init__(self, grid: Grid) -> None:
        self._grid, edges = grid, grid.everything()
        self.documents = int(np.diff(edges)[::2].sum())
        edges = grid.starts[edges]
        cuts = np.arange(0, grid.segment.positions, _STRETCH, dtype=np.int32)
        inside = cuts[np.searchsorted(edges, cuts, "right") % 2 == 1]
        ranges = np.sort(np.concatenate([edges, inside, inside])).reshape(-1, 2)
        ranges = ranges[ranges[:, 0] < ranges[:, 1]]
        self._ranges = spans.laid_out(ranges.ravel())
        self._firsts = np.append(np.searchsorted(ranges[:, 0], cuts), len(ranges))
        # A list that is shorter than this is decoded whole: seeking each range would cost more.
        self._least_sought = min(4 * len(ranges), 1 << 22) + (_STRETCH >> 4)

    def append(self, entries: I64s, first: int, out: Runs) -> None:
        grid, room = self._grid, np.empty(max(_STRETCH, self._least_sought) + 1, np.int64)
        selected = np.empty(0, np.bool_) if grid.documents is None else grid.documents
        ranges = self._ranges.ctypes.data, self._firsts, self._least_sought
        starts = grid.starts.ctypes.data
        _append(grid.segment.handle, entries, starts, selected, *ranges, first, room, out)


@helper
def _count(
    found: int, size: int, starts: int, documents: int, selected: int, document: int
) -> tuple[int, int]:
    """Write the documents of some spans, each with its count, over them. Returns how many, and
    the last document, from which the next search starts.
    """
    runs = i = 0
    while i < size:
        document = gallop(starts, documents, document, load32(found, 2 * i))
        end, first = load32(starts, document + 1), i
        while i < size and load32(found, 2 * i) < end:
            i += 1
        store32(found, 2 * runs, document)
        store32(found, 2 * runs + 1, i - first)
        runs += not selected or load8(selected, document) != 0
    return runs, document


@kernel
def _append(
    segment: int,
    entries: I64s,
    starts: int,
    selected: Flags,
    ranges: int,
    firsts: I64s,
    least_sought: int,
    first_document: int,
    room: I64s,
    out: Runs,
) -> None:
    """`firsts` has the first of the `ranges` in each stretch, and then their number."""
    universe, documents = load64(segment, layout.POSITIONS), load64(segment, layout.DOCUMENTS)
    found, flags = address_of(room), address_of(selected) if len(selected) else 0
    for word in range(len(entries)):
        count, encoded = entries[word, layout.OCCURRENCES], entries[word, layout.POSITION_LIST]
        is_sought, end, document, last = count >= least_sought, out.ends[word], 0, -1
        if is_sought:
            lists.checked_around(segment, encoded, count, ranges, 0)
        for stretch in range(len(firsts) - 1 if is_sought else min(count, 1)):
            size = count
            if is_sought:
                own, held = spans.items(ranges) + 8 * firsts[stretch], firsts[stretch + 1]
                held -= firsts[stretch]
                size = elias_fano.decode_within(encoded, count, universe, own, held, 1, found)
            else:
                lists.checked_positions(segment, encoded, count)
                elias_fano.decode_spans(encoded, count, universe, 1, found)
            runs, document = _count(found, size, starts, documents, flags, document)
            for run in range(runs):
                if load32(found, 2 * run) != last:  # a document may go on in the next stretch
                    last = load32(found, 2 * run)
                    out.documents[end], out.counts[end] = first_document + last, 0
                    end += 1
                out.counts[end - 1] += load32(found, 2 * run + 1)
        out.ends[word] = end
