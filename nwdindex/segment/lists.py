"""A dictionary entry's documents and positions, checked before they are read."""

import numpy as np

from nwdindex.kernels import elias_fano, roaring, spans
from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, load32, load64, store32
from nwdindex.segment import layout
from nwdindex.segment.reader import Dictionary, Segment
from nwdindex.store.paged import PAGE_SIZE
from nwdindex.store.trust import trust

ENTRY_SIZE = 8 * layout.ENTRY_FIELDS


@inline
def is_short(segment: int, entry: int) -> bool:
    return load64(entry, layout.DOCUMENT_COUNT) <= load64(segment, layout.SHORT_LIMIT)


@helper
def document_list(segment: int, entry: int) -> int:
    """The address of an entry's documents: u32 numbers if `is_short`, else a Roaring bitmap."""
    start = load64(entry, layout.DOCUMENT_LIST)
    if is_short(segment, entry):
        return trust(segment, start, 4 * load64(entry, layout.DOCUMENT_COUNT))
    last = roaring.containers(trust(segment, start, 8)) - 1
    trust(segment, start, 16 + 8 * last)
    last_size = min(2 * roaring.cardinality(start, last), roaring.BITMAP_BYTES)
    return trust(segment, start, roaring.data(start, last) + last_size - start)


@helper
def checked_positions(segment: int, start: int, count: int) -> int:
    return trust(segment, start, elias_fano.encoded_size(count, load64(segment, layout.POSITIONS)))


@helper
def checked_around(segment: int, start: int, count: int, ranges: int, shift: int) -> int:
    """As `checked_positions`, for a reader of a list of `spans` only, each moved by `shift`."""
    universe = load64(segment, layout.POSITIONS)
    end = start + elias_fano.encoded_size(count, universe)
    if end - start <= 2 * PAGE_SIZE * spans.size(ranges):
        return trust(segment, start, end - start)
    for i in range(spans.size(ranges)):
        low, high = spans.start(ranges, i) + shift, spans.end(ranges, i) + shift
        first, last = elias_fano.skips_for(start, count, universe, low, high)
        trust(segment, first, min(last, end) - first)
        first, last, low, high = elias_fano.bits_for(start, count, universe, low, high)
        trust(segment, first, min(last, end) - first)
        trust(segment, low, min(high, end) - low)
    return start


@helper
def decode_positions(segment: int, entry: int, shift: int, out: int) -> int:
    """Write an entry's positions, plus `shift`, and return their number."""
    count = load64(entry, layout.OCCURRENCES)
    if count:
        encoded = checked_positions(segment, load64(entry, layout.POSITION_LIST), count)
        elias_fano.decode(encoded, count, load64(segment, layout.POSITIONS), shift, out)
    return count


@helper
def decode_documents(segment: int, entry: int, shift: int, out: int) -> int:
    """Write an entry's documents, plus `shift`, and return their number."""
    count, start = load64(entry, layout.DOCUMENT_COUNT), document_list(segment, entry)
    if is_short(segment, entry):
        for i in range(count):
            store32(out, i, load32(start, i) + shift)
    else:
        roaring.decode(start, shift, out)
    return count


@kernel
def _decode_all(segment: int, entries: I64s, as_documents: bool, out: I32s) -> None:
    at = address_of(out)
    for i in range(len(entries)):
        entry = address_of(entries) + ENTRY_SIZE * i
        if as_documents and load64(entry, layout.DOCUMENT_COUNT):
            at += 4 * decode_documents(segment, entry, 0, at)
        else:
            at += 4 * decode_positions(segment, entry, 0, at)


def positions_of(segment: Dictionary, entries: I64s) -> I32s:
    """The positions of each entry, end to end."""
    out = np.empty(entries[:, layout.OCCURRENCES].sum(), np.int32)
    _decode_all(segment.handle, entries, False, out)
    return out


def documents_of(segment: Dictionary, entries: I64s) -> I32s:
    """The documents of each entry, end to end."""
    out = np.empty(entries[:, layout.DOCUMENT_COUNT].sum(), np.int32)
    _decode_all(segment.handle, entries, True, out)
    return out


def marked_positions(segment: Segment, name: str) -> I32s:
    """The starts of one of the `BOUNDARIES`, or the `GAPS`."""
    entry = np.zeros((1, layout.ENTRY_FIELDS), np.int64)
    entry[0, layout.OCCURRENCES] = segment.marks[name]
    entry[0, layout.POSITION_LIST] = segment.address(name)
    return positions_of(segment, entry)
