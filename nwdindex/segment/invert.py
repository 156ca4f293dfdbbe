"""A stream of tokens to the contents of a segment, and back."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from nwdindex.kernels.arrays import Flags, I32s, I64s, even_cuts, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load32, store32
from nwdindex.kernels.pieces import Pieces, distinct_pieces
from nwdindex.kernels.strings import Strings
from nwdindex.segment import columns, dictionary, layout, lists, slab
from nwdindex.segment.reader import Segment
from nwdindex.segment.writer import Contents
from nwdindex.text.scan import NEW_LINE, NEW_PARAGRAPH, NEW_SENTENCE, NUMBER_MASK

_FLAGS = {"paragraph": NEW_PARAGRAPH, "line": NEW_LINE, "sentence": NEW_SENTENCE}
_SLAB_POSITIONS = 1 << 20


@kernel
def _count_terms(stream: I32s, term_of: I32s, counts: I32s) -> None:
    """Also replaces each token's number by its term's."""
    for i in range(len(stream)):
        token = load32(address_of(stream), i)
        term = load32(address_of(term_of), token & NUMBER_MASK)
        store32(address_of(stream), i, token & ~NUMBER_MASK | term)
        store32(address_of(counts), term, load32(address_of(counts), term) + 1)


@kernel
def _distribute(stream: I32s, first: int, cursors: I32s, positions: I32s) -> None:
    for i in range(len(stream)):
        term = load32(address_of(stream), i) & NUMBER_MASK
        cursor = load32(address_of(cursors), term)
        store32(address_of(positions), cursor, first + i)
        store32(address_of(cursors), term, cursor + 1)


@kernel
def _list_documents(
    documents: tuple[int, int], positions: I32s, occurrences: I64s, counts: I64s, out: I32s
) -> int:
    source, size = address_of(positions), 0
    for term in range(len(occurrences)):
        target = address_of(out) + 4 * size
        counts[term] = distinct_pieces(
            documents[0], documents[1], source, occurrences[term], target
        )
        size += counts[term]
        source += 4 * occurrences[term]
    return size


def invert(
    streams: list[I32s],
    terms: Strings,
    term_of: I32s,
    lengths: I64s,
    digests: Sequence[bytes],
    stored: Mapping[str, list[columns.Block]],
) -> Contents:
    """Counting-sort the positions by term, of which 0 is the gap. Empties `streams`."""
    counts = np.zeros(len(terms), np.int32)
    for stream in streams:
        _count_terms(stream, term_of, counts)
    bounds = offsets_of(counts)
    cursors = bounds.astype(np.int32)
    positions = np.empty(bounds[-1], np.int32)
    marks: dict[str, list[I32s]] = {name: [] for name in _FLAGS}
    first = 0
    while streams:
        stream = streams.pop(0)
        _distribute(stream, first, cursors, positions)
        flagged = np.flatnonzero(stream > NUMBER_MASK).astype(np.int32)
        for name, flag in _FLAGS.items():
            marks[name].append(flagged[stream[flagged] & flag != 0] + first)
        first += len(stream)
    marks[layout.GAPS] = [positions[: counts[0]]]
    documents = Pieces(offsets_of(lengths).astype(np.int32))

    def slabs() -> Iterator[slab.Slab]:
        used = np.flatnonzero(counts[1:]) + 1
        for cut in even_cuts(counts[used], _SLAB_POSITIONS):
            chosen = used[cut]
            occurrences = counts[chosen].astype(np.int64)
            places = positions[bounds[chosen[0]] : bounds[chosen[-1] + 1]]
            held, docs = np.empty_like(occurrences), np.empty_like(places)
            size = _list_documents(documents.addresses, places, occurrences, held, docs)
            postings = slab.Postings(terms.take(chosen), occurrences, places, held, docs[:size])
            yield slab.encode(postings, len(documents), len(positions))

    return Contents(
        documents.starts, slabs(), lambda name: np.concatenate(marks[name]), digests, stored
    )


def without(segment: Segment, dropped: Flags) -> Contents:
    """A run less some of its documents. Its own lists give the stream back: no source is read."""
    terms, entries = dictionary.read_blocks(segment, 0, segment.block_count)
    numbers = np.arange(len(terms) + 1, dtype=np.int32)
    stream = np.zeros(segment.positions, np.int32)
    stream[lists.positions_of(segment, entries)] = numbers[1:].repeat(
        entries[:, layout.OCCURRENCES]
    )
    for name, flag in _FLAGS.items():
        stream[lists.marked_positions(segment, name)] |= flag
    lengths = np.diff(segment.document_starts()).astype(np.int64)
    kept = np.flatnonzero(~dropped)
    digests = segment.file.array("digests", np.uint8).reshape(-1, layout.DIGEST_SIZE)
    return invert(
        [stream[np.repeat(~dropped, lengths)]],
        Strings.concatenate([Strings.from_lines(b"\n"), terms]),
        numbers,
        lengths[kept],
        [digests[kept].tobytes()],
        {name: columns.compress(list(segment.column(name).take(kept))) for name in segment.columns},
    )
