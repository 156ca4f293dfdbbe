"""Every token of an index, and the counts of all of them at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nwdindex import machine
from nwdindex.kernels import intersect, range_sets, roaring
from nwdindex.kernels.arrays import Bytes, Flags, I32s, I64s, even_cuts, offsets_of
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, load32, load64
from nwdindex.kernels.pieces import Pieces, locate
from nwdindex.kernels.strings import Strings
from nwdindex.search.grid import Grid, spans_to_edges
from nwdindex.search.unit_lists import bitmap_of
from nwdindex.search.words import Spell, Words
from nwdindex.segment import dictionary, layout, lists
from nwdindex.segment.reader import Segment
from nwdindex.segment.union import read_union, term_ranges


class Vocabulary(Words):
    def __init__(self, segments: Sequence[Segment], spell: Spell) -> None:
        size = 140 * sum(segment.terms for segment in segments)
        machine.require_memory(size, "the vocabulary of this index", "close other programs")
        if len(segments) == 1:
            terms, entries = dictionary.read_blocks(segments[0], 0, segments[0].block_count)
            ordinals = np.arange(len(terms))
            super().__init__(terms, [(entries, ordinals, ordinals)], spell)
            return
        unions = machine.on_threads(lambda span: read_union(segments, span), term_ranges(segments))
        firsts = offsets_of(np.array([len(union.terms) for union in unions]))
        tokens = [
            np.repeat(first + np.arange(len(union.terms)), np.diff(union.runs))
            for union, first in zip(unions, firsts, strict=False)
        ]
        members = []
        for number in range(len(segments)):
            rows = [union.segment_of == number for union in unions]
            entries = np.concatenate([u.entries[own] for u, own in zip(unions, rows, strict=True)])
            numbers = np.concatenate([t[own] for t, own in zip(tokens, rows, strict=True)])
            members.append((entries, np.arange(len(numbers)), numbers))
        super().__init__(Strings.concatenate([union.terms for union in unions]), members, spell)

    @cached_property
    def _shares(self) -> list["_Shares"]:
        shares = []
        for entries, _, numbers in self.members:
            weights = entries[:, layout.DOCUMENT_COUNT] + 8
            cuts = even_cuts(weights, max(int(weights.sum()) // (8 * machine.cores()), 1 << 18))
            shares.append((entries, numbers, cuts))
        return shares

    def counts(
        self, grids: Sequence[Grid], targets: Sequence[I32s], min_count: int
    ) -> tuple[I64s, I64s, I64s]:
        """The tokens that are in `min_count` of the targets' units, their f, and that count."""
        # An occurrence lies in one unit, or in at most K windows, so rarer tokens cannot qualify.
        wanted = self.occurrences >= -(-min_count // max(max(grid.window for grid in grids), 1))
        totals = np.zeros((2, len(self)), np.int64)
        for grid, target, shares in zip(grids, targets, self._shares, strict=True):
            stored = (
                grid.stored_counts(shares[0]) if range_sets.size(target) == grid.units else None
            )
            if stored is not None:
                totals[:, shares[1]] += stored
            else:
                add = _add_by_document if grid.by_document else _add_by_position
                add(grid, target, shares, wanted, totals)
        chosen = np.flatnonzero(totals[1] >= min_count)
        return chosen, totals[0, chosen], totals[1, chosen]


_Shares = tuple[I64s, I64s, list[slice]]
"""A segment's entries, the number of each in the vocabulary, and even shares of them."""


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
    segment: int, entries: I64s, tokens: I64s, wanted: Flags, scope: int, target: int, out: I64s
) -> None:
    for i in range(len(tokens)):
        if wanted[tokens[i]]:
            entry = address_of(entries) + lists.ENTRY_SIZE * i
            held = load64(entry, layout.DOCUMENT_COUNT)
            out[0, tokens[i]] += _documents_in(segment, entry, scope) if scope else held
            out[1, tokens[i]] += _documents_in(segment, entry, target)


def _add_by_document(grid: Grid, target: I32s, shares: _Shares, wanted: Flags, out: I64s) -> None:
    keys = (grid.units >> 16) + 1
    sets = [target] if grid.documents is None else [target, grid.everything()]
    bitmaps = [bitmap_of(documents, grid.units) for documents in sets]
    tables = np.empty((len(sets), keys), np.int64)
    rooms = np.empty((len(sets), keys * roaring.BITMAP_BYTES), np.uint8)
    for bitmap, table, room in zip(bitmaps, tables, rooms, strict=True):
        _spread(bitmap, table, room)
    scope = 0 if grid.documents is None else tables[1].ctypes.data
    entries, tokens, cuts = shares
    machine.on_threads(
        lambda cut: _count_documents(
            grid.segment.handle, entries[cut], tokens[cut], wanted, scope, tables.ctypes.data, out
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
    tokens: I64s,
    wanted: Flags,
    grid: int,
    target: tuple[int, int, int],
    scratch: I32s,
    out: I64s,
) -> None:
    positions = address_of(scratch)
    for i in range(len(tokens)):
        if wanted[tokens[i]]:
            count = lists.decode_positions(
                segment, address_of(entries) + lists.ENTRY_SIZE * i, 0, positions
            )
            found = positions + 4 * count
            units = joint = 0
            for j in range(0, spans_to_edges(grid, positions, count, 1, positions, 1, found), 2):
                low, high = load32(found, j), load32(found, j + 1)
                units += high - low
                joint += _rank(target, high) - _rank(target, low)
            out[0, tokens[i]] += units
            out[1, tokens[i]] += joint


def _add_by_position(grid: Grid, target: I32s, shares: _Shares, wanted: Flags, out: I64s) -> None:
    if grid.window:  # too many for a table of every rank
        pieces = Pieces(np.concatenate([[0], target, [grid.units + 1]], dtype=np.int32))
        before = range_sets.ranks(target, pieces.starts).astype(np.int32)
        ranking = (*pieces.addresses, before.ctypes.data)
    else:
        before = np.zeros(grid.units + 1, np.int32)
        before[1:][range_sets.members(target)] = 1
        ranking = (0, 0, np.cumsum(before, out=before).ctypes.data)
    entries, tokens, cuts = shares

    def count(cut: slice) -> None:
        scratch = np.empty(3 * entries[cut, layout.OCCURRENCES].max(), np.int32)
        _count_units(
            grid.segment.handle,
            entries[cut],
            tokens[cut],
            wanted,
            grid.handle,
            ranking,
            scratch,
            out,
        )

    machine.on_threads(count, cuts)
