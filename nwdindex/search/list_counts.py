"""Counting many words in all of a segment's units and in some of them, by reading their lists."""

import numpy as np

from nwdindex import machine
from nwdindex.kernels import intersect, range_sets, roaring
from nwdindex.kernels.arrays import Bytes, I32s, I64s, even_cuts
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, load32, load64
from nwdindex.kernels.pieces import Pieces, locate
from nwdindex.search.grid import Grid, spans_to_edges
from nwdindex.search.unit_lists import bitmap_of
from nwdindex.segment import layout, lists


def list_counts(grid: Grid, target: I32s, entries: I64s) -> I64s:
    """Two rows: the f of each entry, and how many of the target's units hold it."""
    out = np.zeros((2, len(entries)), np.int64)
    stored = grid.stored_counts(entries) if range_sets.size(target) == grid.units else None
    if stored is not None:
        out[:] = stored
    elif len(entries):
        weights = entries[:, layout.DOCUMENT_COUNT] + 8
        cuts = even_cuts(weights, max(int(weights.sum()) // (8 * machine.cores()), 1 << 18))
        (_by_document if grid.by_document else _by_position)(grid, target, entries, cuts, out)
    return out


@kernel
def _spread(bitmap: Bytes, table: I64s, room: Bytes) -> None:
    intersect.spread(address_of(bitmap), address_of(table), len(table), address_of(room))


@inline
def _documents_in(segment: int, entry: int, table: int) -> int:
    documents = lists.document_list(segment, entry)
    if not lists.is_short(segment, entry):
        return intersect.count_in_spread(documents, table)
    total = 0
    for i in range(load64(entry, layout.DOCUMENT_COUNT)):
        document = load32(documents, i)
        bits = load64(table, document >> 16)
        total += roaring.has_bit(bits, document & 0xFFFF) if bits else 0
    return total


@kernel
def _count_documents(
    segment: int, entries: I64s, scope: int, target: int, f: I64s, joint: I64s
) -> None:
    for i in range(len(entries)):
        entry = address_of(entries) + lists.ENTRY_SIZE * i
        f[i] = _documents_in(segment, entry, scope) if scope else entries[i, layout.DOCUMENT_COUNT]
        joint[i] = _documents_in(segment, entry, target)


def _by_document(grid: Grid, target: I32s, entries: I64s, cuts: list[slice], out: I64s) -> None:
    keys = (grid.units >> 16) + 1
    sets = [target] if grid.documents is None else [target, grid.everything()]
    bitmaps = [bitmap_of(documents, grid.units) for documents in sets]
    tables = np.empty((len(sets), keys), np.int64)
    rooms = np.empty((len(sets), keys * roaring.BITMAP_BYTES), np.uint8)
    for bitmap, table, room in zip(bitmaps, tables, rooms, strict=True):
        _spread(bitmap, table, room)
    scope = 0 if grid.documents is None else tables[1].ctypes.data
    machine.on_threads(
        lambda cut: _count_documents(
            grid.segment.handle, entries[cut], scope, tables.ctypes.data, *out[:, cut]
        ),
        cuts,
    )


@helper
def _rank(target: tuple[int, int, int], unit: int) -> int:
    """How many of the target's units lie below this one. Its odd pieces are the members."""
    starts, hints, before = target
    if not starts:
        return load32(before, unit)
    piece = locate(starts, hints, unit)
    return load32(before, piece) + (piece & 1) * (unit - load32(starts, piece))


@kernel
def _count_units(
    segment: int,
    entries: I64s,
    grid: int,
    target: tuple[int, int, int],
    scratch: I32s,
    f: I64s,
    joint: I64s,
) -> None:
    positions = address_of(scratch)
    for i in range(len(entries)):
        entry = address_of(entries) + lists.ENTRY_SIZE * i
        count = lists.decode_positions(segment, entry, 0, positions)
        found = positions + 4 * count
        units = shared = 0
        for j in range(0, spans_to_edges(grid, positions, count, 1, positions, 1, found), 2):
            low, high = load32(found, j), load32(found, j + 1)
            units += high - low
            shared += _rank(target, high) - _rank(target, low)
        f[i], joint[i] = units, shared


def _by_position(grid: Grid, target: I32s, entries: I64s, cuts: list[slice], out: I64s) -> None:
    if grid.window:  # too many for a table of every rank
        pieces = Pieces(np.concatenate([[0], target, [grid.units + 1]], dtype=np.int32))
        before = range_sets.ranks(target, pieces.starts).astype(np.int32)
        ranking = (*pieces.addresses, before.ctypes.data)
    else:
        before = np.zeros(grid.units + 1, np.int32)
        before[1:][range_sets.members(target)] = 1
        ranking = (0, 0, np.cumsum(before, out=before).ctypes.data)
    grid.expect(int(entries[:, layout.OCCURRENCES].sum()))

    def count(cut: slice) -> None:
        scratch = np.empty(3 * entries[cut, layout.OCCURRENCES].max(), np.int32)
        _count_units(grid.segment.handle, entries[cut], grid.handle, ranking, scratch, *out[:, cut])

    machine.on_threads(count, cuts)
