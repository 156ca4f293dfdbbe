"""The dictionaries of several segments as one, a bounded range of terms at a time."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nwdindex.kernels.arrays import I64s, even_cuts
from nwdindex.kernels.strings import Strings
from nwdindex.segment import dictionary
from nwdindex.segment.reader import Dictionary

TermRange = tuple[bytes, bytes | None]

_RANGE_BYTES = 4 << 20
_BLOCK_COST = 1024  # what a block's entries weigh beside the bytes of its lists


@dataclass(frozen=True)
class Union:
    """Term i has the entries `runs[i] : runs[i + 1]`, in the order of the segments."""

    terms: Strings
    runs: I64s
    entries: I64s
    segment_of: I64s

    def totals(self, field: int) -> I64s:
        return np.add.reduceat(self.entries[:, field], self.runs[:-1])


def term_ranges(segments: Sequence[Dictionary]) -> list[TermRange]:
    """Ranges of about equal work that cover every term. They depend on the segments alone."""
    samples: list[tuple[bytes, int]] = []
    for segment in segments:
        lists_start = segment.array("blocks", np.int64)[2::3]
        weights = np.diff(lists_start, append=sum(segment.section("terms"))) + _BLOCK_COST
        for cut in even_cuts(weights, _RANGE_BYTES // (2 * len(segments))):
            samples.append((segment.first_term(cut.start), int(weights[cut].sum())))
    samples.sort()
    cuts = even_cuts(np.array([weight for _, weight in samples]), _RANGE_BYTES)
    lows = sorted({samples[cut.start][0] for cut in cuts})
    return list(itertools.zip_longest(lows, lows[1:]))


def read_union(segments: Sequence[Dictionary], terms_in: TermRange) -> Union:
    parts = [dictionary.read_range(segment, *terms_in) for segment in segments]
    terms = Strings.concatenate([terms for terms, _ in parts])
    order, runs = terms.sort()
    entries = np.concatenate([entries for _, entries in parts]).take(order, axis=0)
    segment_of = np.repeat(np.arange(len(parts)), [len(terms) for terms, _ in parts])[order]
    return Union(terms.take(order[runs[:-1]]), runs, entries, segment_of)
