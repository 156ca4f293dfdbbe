"""Several segments to the contents of one, in bounded memory and on all cores."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nwdindex.kernels.arrays import I32s, I64s, even_cuts, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of
from nwdindex.machine import stream_on_threads
from nwdindex.segment import columns, layout, lists, slab
from nwdindex.segment.reader import Segment
from nwdindex.segment.union import TermRange, read_union, term_ranges
from nwdindex.segment.writer import Contents

_SLAB_POSITIONS = 1 << 20


@kernel
def _gather(inputs: I64s, input_of: I64s, entries: I64s, positions: I32s, documents: I32s) -> None:
    """Decode entries end to end. A row of `inputs` is a handle, first position, first document."""
    next_position, next_document = address_of(positions), address_of(documents)
    for i in range(len(entries)):
        entry, source = address_of(entries) + lists.ENTRY_SIZE * i, input_of[i]
        segment = inputs[source, 0]
        next_position += 4 * lists.decode_positions(
            segment, entry, inputs[source, 1], next_position
        )
        next_document += 4 * lists.decode_documents(
            segment, entry, inputs[source, 2], next_document
        )


def merged(
    segments: Sequence[Segment], stored: Sequence[str], jobs: int, advance: Callable[[int], object]
) -> Contents:
    """The segments' documents in turn, with the columns `stored`. `advance` is told positions."""
    first_position = offsets_of(np.array([segment.positions for segment in segments]))
    first_document = offsets_of(np.array([segment.documents for segment in segments]))
    handles = [segment.handle for segment in segments]
    inputs = np.column_stack([handles, first_position[:-1], first_document[:-1]])
    shifted = list(zip(segments, first_position.tolist(), strict=False))

    def encode_range(terms_in: TermRange) -> tuple[list[slab.Slab], int]:
        union = read_union(segments, terms_in)
        occurrences, held = union.totals(layout.OCCURRENCES), union.totals(layout.DOCUMENT_COUNT)
        slabs = []
        for cut in even_cuts(occurrences, _SLAB_POSITIONS):
            rows = slice(union.runs[cut.start], union.runs[cut.stop])
            places = np.empty(occurrences[cut].sum(), np.int32)
            docs = np.empty(held[cut].sum(), np.int32)
            _gather(inputs, union.segment_of[rows], union.entries[rows], places, docs)
            postings = slab.Postings(
                union.terms.take(cut), occurrences[cut], places, held[cut], docs
            )
            slabs.append(slab.encode(postings, int(first_document[-1]), int(first_position[-1])))
        return slabs, int(occurrences.sum())

    def all_slabs() -> Iterator[slab.Slab]:
        for slabs, done in stream_on_threads(encode_range, term_ranges(segments), jobs):
            yield from slabs
            advance(done)
        advance(sum(segment.marks[layout.GAPS] for segment in segments))

    def marks(name: str) -> I32s:
        bounds = offsets_of(np.array([segment.marks[name] for segment in segments]))
        marked = np.empty(bounds[-1], np.int32)
        for (segment, shift), (start, end) in zip(shifted, itertools.pairwise(bounds), strict=True):
            np.add(lists.marked_positions(segment, name), shift, out=marked[start:end])
        return marked

    def blocks(name: str) -> Iterator[columns.Block]:
        for segment in segments:
            if name in segment.columns:
                yield from segment.column(name).blocks()
            else:
                yield from columns.compress([b""] * segment.documents)

    starts = [segment.document_starts()[:-1] + shift for segment, shift in shifted]
    return Contents(
        np.concatenate([*starts, first_position[-1:]], dtype=np.int32),
        all_slabs(),
        marks,
        (segment.file.section("digests") for segment in segments),
        {name: blocks(name) for name in stored},
    )
