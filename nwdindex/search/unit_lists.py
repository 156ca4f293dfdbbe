"""Many queries to their units in one segment, in the form that the batch kernels read.

That is a Roaring bitmap each, or edges if the units are windows. A word's documents are the
stored bitmap itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nwdindex import machine
from nwdindex.kernels import edges, roaring
from nwdindex.kernels.arrays import Bytes, I32s, I64s, even_cuts
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load8, load32, load64, store32
from nwdindex.kernels.pieces import distinct_pieces
from nwdindex.kernels.strings import Strings
from nwdindex.search.evaluate import units_with
from nwdindex.search.grid import Grid, GridView, spans_to_edges
from nwdindex.search.normal_form import Query, is_word, token_lines
from nwdindex.segment import dictionary, layout, lists

_TASK_POSTINGS = 1 << 20


class Batch:
    """Queries in normal form, with the single words set apart for the kernels."""

    def __init__(self, queries: Sequence[Query]) -> None:
        self.size = len(queries)
        flags = np.fromiter(map(is_word, queries), np.bool_, len(queries))
        self.word_places = np.flatnonzero(flags)
        self.others = [(place, queries[place]) for place in np.flatnonzero(~flags).tolist()]
        words = [queries[place] for place in self.word_places.tolist()] if self.others else queries
        self.words = Strings.from_lines(token_lines(words))  # type: ignore[arg-type]


@dataclass
class UnitLists:
    addresses: I64s
    sizes: I64s
    """The number of values in each bitmap, or of ranges in each list of edges."""
    counts: I64s
    """The number of units in each."""
    buffers: list[object] = field(default_factory=list)


@kernel
def _word_lists(
    segment: int, entries: I64s, grid: GridView, decoded: I32s, buffer: Bytes, out: I64s
) -> None:
    """A row of `out` is an address, a size and a count."""
    values, room = address_of(decoded), address_of(buffer)
    for i in range(len(entries)):
        entry = address_of(entries) + lists.ENTRY_SIZE * i
        count = load64(entry, layout.DOCUMENT_COUNT)
        out[i, 0] = room
        if grid.window:
            count = lists.decode_positions(segment, entry, 0, values)
            ranges = spans_to_edges(grid, values, count, values, 1, room) >> 1
            units = 0
            for j in range(ranges):
                units += load32(room, 2 * j + 1) - load32(room, 2 * j)
            out[i, 1], out[i, 2], room = ranges, units, room + 8 * ranges
            continue
        if not grid.pieces_are_documents:
            count = lists.decode_positions(segment, entry, 0, values)
            count = distinct_pieces(grid.starts, grid.hints, values, count, values)
        elif not grid.allowed and not lists.is_short(segment, entry):
            out[i, 0], out[i, 1], out[i, 2] = lists.document_list(segment, entry), count, count
            continue
        elif count:
            lists.decode_documents(segment, entry, 0, values)
        if grid.allowed:
            held, count = count, 0
            for j in range(held):
                store32(values, count, load32(values, j))
                count += load8(grid.allowed, load32(values, j))
        out[i, 1], out[i, 2] = count, count
        room += roaring.encode(values, count, room)


@kernel
def _encode(values: I32s, out: Bytes) -> None:
    roaring.encode(address_of(values), len(values), address_of(out))


def _bitmap_bound(values: I64s, units: int) -> I64s:
    keys = (units >> 16) + 1
    data = np.minimum(2 * values, roaring.BITMAP_BYTES * keys)
    bound: I64s = data + 8 * np.minimum(values, keys) + 8
    return bound


def bitmap_of(unit_edges: I32s, units: int) -> Bytes:
    values = edges.members(unit_edges)
    bitmap = np.empty(int(_bitmap_bound(np.array(len(values)), units)), np.uint8)
    _encode(values, bitmap)
    return bitmap


def unit_lists(grid: Grid, batch: Batch, keep: bool = True) -> UnitLists:
    """Without `keep`, only the counts of the result are valid, and memory stays small."""
    entries = dictionary.look_up(grid.segment, batch.words)
    work = entries[:, layout.OCCURRENCES]
    if grid.view.pieces_are_documents and not grid.window:
        work = entries[:, layout.DOCUMENT_COUNT]
        if grid.documents is None:
            work = work * (work <= layout.short_limit(grid.segment.documents))
    bounds = 8 * work + 8 if grid.window else _bitmap_bound(work, grid.units)
    if keep:
        machine.require_memory(
            int(bounds.sum()), "listing these terms' units", "count fewer at once"
        )
    table = np.empty((batch.size, 3), np.int64)

    def list_words(cut: slice) -> object:
        decoded, buffer = np.empty(work[cut].max(), np.int32), np.empty(bounds[cut].sum(), np.uint8)
        rows = np.empty((cut.stop - cut.start, 3), np.int64)
        _word_lists(grid.segment.handle, entries[cut], grid.view, decoded, buffer, rows)
        table[batch.word_places[cut]] = rows
        return buffer if keep else None

    def list_other(item: tuple[int, Query]) -> object:
        found = units_with(grid, item[1])
        count = edges.size(found)
        buffer = found.copy() if grid.window or not keep else bitmap_of(found, grid.units)
        table[item[0]] = buffer.ctypes.data, len(found) // 2 if grid.window else count, count
        return buffer if keep else None

    buffers = machine.on_threads(list_words, even_cuts(work + 16, _TASK_POSTINGS))
    buffers += machine.on_threads(list_other, batch.others)
    addresses, sizes, counts = table.T.copy()
    return UnitLists(addresses, sizes, counts, buffers)
