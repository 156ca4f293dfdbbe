"""The term dictionary: blocks of up to 16 sorted terms, found by binary search on their keys.

    u24 size of the block, u8 number of terms
    for each term, as varints:
        bytes shared with the term before, bytes that follow (and then those bytes),
        documents, occurrences - documents, and the size of its bitmap unless its list is short

The sizes of the lists follow from these, so an entry needs no offsets.
"""

import numpy as np

from nwdindex.kernels import elias_fano
from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, copy, load8, load32, load64, store64
from nwdindex.kernels.strings import PADDING, Strings, common_prefix, compare, sort_key
from nwdindex.segment import layout
from nwdindex.segment.reader import Segment
from nwdindex.store.paged import BASE
from nwdindex.store.trust import trust


@inline
def _varint(at: int) -> tuple[int, int]:
    """A value, and the address after it."""
    value = shift = 0
    while load8(at, 0) >= 0x80:
        value |= (load8(at, 0) & 0x7F) << shift
        shift += 7
        at += 1
    return value | load8(at, 0) << shift, at + 1


@helper
def _open_block(segment: int, block: int) -> tuple[int, int, int, int]:
    """A block's checked entries, their number, and its first document and position lists."""
    base = load64(segment, BASE)
    row = trust(segment, load64(segment, layout.BLOCKS) + 24 * block, 24)
    start = trust(segment, base + load64(row, 0), 4)
    trust(segment, start, load32(start, 0) & 0xFFFFFF)
    return start + 4, load8(start, 3), base + load64(row, 1), base + load64(row, 2)


@inline
def _read_counts(segment: int, at: int) -> tuple[int, int, int, int]:
    """An entry's documents, occurrences and document list's size, and the address after it."""
    documents, at = _varint(at)
    repeats, at = _varint(at)
    size = 4 * documents
    if documents > load64(segment, layout.SHORT_LIMIT):
        size, at = _varint(at)
    return documents, documents + repeats, size, at


@inline
def _store_entry(entry: int, documents: int, occurrences: int, docs: int, positions: int) -> None:
    store64(entry, layout.DOCUMENT_COUNT, documents)
    store64(entry, layout.OCCURRENCES, occurrences)
    store64(entry, layout.DOCUMENT_LIST, docs)
    store64(entry, layout.POSITION_LIST, positions)


@helper
def _find_block(segment: int, term: int, size: int) -> int:
    """The last block that does not start after the term, or else the first."""
    key, keys = sort_key(term, size), load64(segment, layout.KEYS)
    block, span = 0, load64(segment, layout.BLOCK_COUNT)
    while span > 1:
        half = span >> 1
        order = load64(trust(segment, keys + 8 * (block + half), 8), 0) - key
        if order == 0:
            first_size, first = _varint(_open_block(segment, block + half)[0] + 1)
            order = compare(first, first_size, term, size)
        block += half if order <= 0 else 0
        span -= half
    return block


@helper
def find(segment: int, term: int, size: int, entry: int) -> None:
    """Fill in a term's entry, with zeros if the segment lacks it. The empty term is the gap."""
    if size == 0:
        gaps = load64(segment, layout.GAP_COUNT)
        _store_entry(entry, 0, gaps, 0, load64(segment, layout.GAP_LIST))
        return
    _store_entry(entry, 0, 0, 0, 0)
    at, terms, docs, positions = _open_block(segment, _find_block(segment, term, size))
    matched = 0  # what the term before has in common with the one sought
    for _ in range(terms):
        shared, at = _varint(at)
        rest, suffix = _varint(at)
        documents, occurrences, docs_size, at = _read_counts(segment, suffix + rest)
        if shared < matched:
            return
        if shared == matched:
            matched += common_prefix(suffix, term + shared, min(rest, size - shared))
            if matched == size == shared + rest:
                _store_entry(entry, documents, occurrences, docs, positions)
                return
        docs += docs_size
        positions += elias_fano.encoded_size(occurrences, load64(segment, layout.POSITIONS))


@kernel
def _find_all(segment: int, data: Bytes, starts: I64s, sizes: I64s, entries: I64s) -> None:
    for i in range(len(starts)):
        entry = address_of(entries) + 8 * layout.ENTRY_FIELDS * i
        find(segment, address_of(data) + starts[i], sizes[i], entry)


def look_up(segment: Segment, terms: Strings) -> I64s:
    """The entry of each term."""
    entries = np.empty((len(terms), layout.ENTRY_FIELDS), np.int64)
    _find_all(segment.handle, terms.data, terms.starts, terms.sizes, entries)
    return entries


@kernel
def _read_blocks(
    segment: int, first: int, end: int, data: Bytes, offsets: I64s, entries: I64s
) -> tuple[int, int]:
    """Return the number of terms and of their bytes; those that fit are written to `data`."""
    count = used = previous = 0
    text = address_of(data)
    for block in range(first, end):
        at, terms, docs, positions = _open_block(segment, block)
        for _ in range(terms):
            shared, at = _varint(at)
            rest, suffix = _varint(at)
            documents, occurrences, docs_size, at = _read_counts(segment, suffix + rest)
            if used + shared + rest <= len(data):
                copy(text + used, text + previous, shared)
                copy(text + used + shared, suffix, rest)
            entry = address_of(entries) + 8 * layout.ENTRY_FIELDS * count
            _store_entry(entry, documents, occurrences, docs, positions)
            store64(address_of(offsets), count, used)
            previous, used, count = used, used + shared + rest, count + 1
            docs += docs_size
            positions += elias_fano.encoded_size(occurrences, load64(segment, layout.POSITIONS))
    store64(address_of(offsets), count, used)
    return count, used


def read_blocks(segment: Segment, first: int, end: int) -> tuple[Strings, I64s]:
    """The terms of some blocks, and their entries."""
    most = layout.BLOCK_TERMS * (end - first)
    offsets = np.empty(most + 1, np.int64)
    entries = np.empty((most, layout.ENTRY_FIELDS), np.int64)
    data = np.empty(16 * most + len(PADDING), np.uint8)
    count, size = _read_blocks(segment.handle, first, end, data, offsets, entries)
    if size + len(PADDING) > len(data):
        data = np.empty(size + len(PADDING), np.uint8)
        _read_blocks(segment.handle, first, end, data, offsets, entries)
    terms = Strings(data[: size + len(PADDING)], offsets[:count], np.diff(offsets[: count + 1]))
    return terms, entries[:count]


@kernel
def _block_of(segment: int, term: bytes, size: int) -> int:
    return _find_block(segment, address_of(term), size)


def read_range(segment: Segment, low: bytes, high: bytes | None) -> tuple[Strings, I64s]:
    """The terms from `low` up to but without `high`, and their entries."""
    first, last = (
        segment.block_count - 1
        if term is None
        else _block_of(segment.handle, term + PADDING, len(term))
        for term in (low, high)
    )
    terms, entries = read_blocks(segment, first, last + 1)
    inside = slice(terms.bisect(low), None if high is None else terms.bisect(high))
    return terms.take(inside), entries[inside]
