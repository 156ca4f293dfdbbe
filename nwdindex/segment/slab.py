"""Encoding: some consecutive terms, with their lists, become a slab of the terms section."""

from dataclasses import dataclass

import numpy as np

from nwdindex.kernels import elias_fano, roaring, varint
from nwdindex.kernels.arrays import Bytes, I32s, I64s
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, copy, store32
from nwdindex.kernels.strings import Strings, common_prefix, sort_key
from nwdindex.segment import layout

_ENTRY_BOUND = 9 * 5 + 4  # nine varints, and a block's header


@dataclass(frozen=True)
class Slab:
    parts: tuple[Bytes, Bytes, Bytes]
    """Dictionary blocks, document lists and position lists."""
    keys: I64s
    blocks: I64s
    """Where each block starts in each of the parts."""
    occurrences: I64s
    """Of each term."""
    has_unit_counts: bool

    @property
    def terms(self) -> int:
        return len(self.occurrences)


@dataclass(frozen=True)
class Postings:
    """The positions and the documents of each term, end to end, and how many it has of each."""

    terms: Strings
    occurrences: I64s
    positions: I32s
    document_counts: I64s
    documents: I32s
    unit_counts: I64s | None = None
    """A row for each term, with its f in each of the `COUNTED_UNITS`."""


@kernel
def _encode(
    text: Bytes,
    starts: I64s,
    sizes: I64s,
    occurrences: I64s,
    positions: int,
    document_counts: I64s,
    documents: int,
    unit_counts: I64s,
    universe: int,
    short_limit: int,
    parts: tuple[int, int, int],
    keys: I64s,
    blocks: I64s,
) -> tuple[int, int, int]:
    """Fill the three parts, and return their sizes."""
    entries, docs, encoded = parts
    previous = previous_size = header = 0
    for i in range(len(starts)):
        term, size, count = address_of(text) + starts[i], sizes[i], occurrences[i]
        block, place = i // layout.BLOCK_TERMS, i % layout.BLOCK_TERMS
        if place == 0:
            keys[block] = sort_key(term, size)
            blocks[block, 0], blocks[block, 1] = entries - parts[0], docs - parts[1]
            blocks[block, 2] = encoded - parts[2]
            header, entries, previous_size = entries, entries + 4, 0
        shared = common_prefix(previous, term, min(previous_size, size))
        entries = varint.put(varint.put(entries, shared), size - shared)
        entries += copy(entries, term + shared, size - shared)

        encoded += elias_fano.encode(positions, count, universe, encoded)
        held = document_counts[i]
        entries = varint.put(varint.put(entries, held), count - held)
        if held <= short_limit:
            docs += copy(docs, documents, 4 * held)
        else:
            bitmap_size = roaring.encode(documents, held, docs)
            docs += bitmap_size
            entries = varint.put(entries, bitmap_size)
        for column in range(unit_counts.shape[1] if count > held else 0):
            entries = varint.put(entries, count - unit_counts[i, column])
        store32(header, 0, (place + 1) << 24 | entries - header)
        previous, previous_size = term, size
        positions += 4 * count
        documents += 4 * held
    return entries - parts[0], docs - parts[1], encoded - parts[2]


def encode(postings: Postings, documents: int, positions: int) -> Slab:
    """Encode postings for a segment of that many documents and positions."""
    terms = postings.terms
    entries = np.empty(terms.sizes.sum() + _ENTRY_BOUND * len(terms), np.uint8)
    docs = np.empty(4 * len(postings.documents), np.uint8)
    encoded = np.zeros(elias_fano.size_bound(len(postings.positions), len(terms)), np.uint8)
    keys = np.empty(-(-len(terms) // layout.BLOCK_TERMS), np.int64)
    blocks = np.empty((len(keys), 3), np.int64)
    counted = postings.unit_counts is not None
    sizes = _encode(
        terms.data,
        terms.starts,
        terms.sizes,
        postings.occurrences,
        postings.positions.ctypes.data,
        postings.document_counts,
        postings.documents.ctypes.data,
        np.empty((0, 0), np.int64) if postings.unit_counts is None else postings.unit_counts,
        positions,
        layout.short_limit(documents),
        (entries.ctypes.data, docs.ctypes.data, encoded.ctypes.data),
        keys,
        blocks,
    )
    parts = (entries[: sizes[0]], docs[: sizes[1]], encoded[: sizes[2]])
    return Slab(parts, keys, blocks, postings.occurrences, counted)
