"""How often words occur in some of the documents."""

from collections.abc import Sequence

import numpy as np

from nwdindex import machine
from nwdindex.kernels.arrays import Flags, I32s, I64s, even_cuts
from nwdindex.kernels.jit import kernel
from nwdindex.search.words import Words
from nwdindex.segment import layout
from nwdindex.segment.forward import Forward
from nwdindex.segment.layer_stream import LayerStream
from nwdindex.segment.reader import Segment
from nwdindex.segment.recovered import Recovered

_POSITIONS_AT_ONCE = 1 << 18
_RECOVERED_AT_ONCE = 1 << 25


def occurrences_in(
    segments: Sequence[Segment],
    readers: Sequence[Forward | LayerStream | Recovered],
    selected: Sequence[Flags],
    words: Words,
) -> I64s:
    """Of each segment, the selected documents are read or else the others, if those are shorter."""

    def counts(number: int) -> I64s:
        entries, ordinals, _ = words.members[number]
        segment, flags = segments[number], selected[number]
        starts = segment.document_starts()
        is_most = 2 * np.diff(starts)[flags].sum() > segment.positions
        ranges = starts[np.add.outer(np.flatnonzero(flags != is_most), [0, 1])]
        read = _tally(segment, readers[number], ranges)[ordinals + 1].astype(np.int64)
        return entries[:, layout.OCCURRENCES] - read if is_most else read

    return words.summed(map(counts, range(len(segments))))


def _tally(segment: Segment, reader: Forward | LayerStream | Recovered, ranges: I32s) -> I32s:
    """The count of the gap, and then those of the segment's terms."""
    size = _POSITIONS_AT_ONCE if segment.has_stream else _RECOVERED_AT_ONCE
    cuts = even_cuts(ranges[:, 1] - ranges[:, 0], size)
    jobs = max(1, min(machine.cores(), len(cuts)))

    def share(job: int) -> I32s:
        counts = np.zeros(segment.terms + 1, np.int32)
        for cut in cuts[job::jobs]:
            _add(reader.terms(ranges[cut].ravel()), counts)
        return counts

    first, *others = machine.on_threads(share, range(jobs))
    return sum(others, first)


@kernel
def _add(terms: I32s, counts: I32s) -> None:
    for term in terms:
        counts[term + 1] += 1
