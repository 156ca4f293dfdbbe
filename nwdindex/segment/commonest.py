"""A segment's commoner terms. They are stored, so that finding them reads no dictionary."""

import bisect
from collections.abc import Iterable, Iterator

import numpy as np

from nwdindex.kernels.arrays import I64s
from nwdindex.segment import dictionary, layout
from nwdindex.segment.reader import Dictionary
from nwdindex.segment.slab import Slab
from nwdindex.store.paged import PagedWriter

SECTION = "commonest"


def least_stored(positions: int) -> int:
    """The occurrences from which a term is listed."""
    return max(positions >> 22, 16)


class Collector:
    def __init__(self, positions: int) -> None:
        self._least = least_stored(positions)
        self._rows = [np.empty((0, 2), np.int64)]

    def watching(self, slabs: Iterable[Slab]) -> Iterator[Slab]:
        first = 0
        for slab in slabs:
            places = np.flatnonzero(slab.occurrences >= self._least)
            self._rows.append(np.column_stack([first + places, slab.occurrences[places]]))
            first += slab.terms
            yield slab

    def write(self, out: PagedWriter) -> None:
        rows = np.concatenate(self._rows)
        out.add(SECTION, rows[np.argsort(-rows[:, 1], kind="stable")].astype(np.int32))


def ordinals_from(segment: Dictionary, least: int) -> I64s:
    """The ascending ordinals of the terms that occur at least so often."""
    file, name = segment.file, segment.prefix + SECTION
    if name in file.sections and least >= least_stored(segment.positions):
        count = bisect.bisect_right(
            range(file.sections[name][1] // 8),
            -least,
            key=lambda row: -int(file.array(name, np.int32, 2 * row, 2 * row + 2)[1]),
        )
        return np.sort(file.array(name, np.int32, 0, 2 * count)[::2].astype(np.int64))
    enough = (own[:, layout.OCCURRENCES] >= least for _, own in dictionary.read_all(segment))
    return np.flatnonzero(np.concatenate(list(enough)))
