"""The tags of a run, from the lines that readers give to a dictionary for each set.

In such a dictionary each document is one position, so it is merged and thinned as the words' is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import xxhash

from nwdindex.errors import InputError
from nwdindex.kernels.arrays import I32s, I64s, even_cuts, offsets_of
from nwdindex.kernels.grouping import grouped
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load8
from nwdindex.kernels.strings import PADDING, Strings
from nwdindex.segment import layout, slab
from nwdindex.segment.writer import TagSet
from nwdindex.text.table import TokenTable, number_of

MAX_TAG_BYTES = 1 << 16

_END_OF_DOCUMENT = b"\0"
_LINE_FEED = 10
_ANY_NUMBER = 1 << 27


@kernel
def _number_lines(text: bytes, size: int, table: int, progress: I64s, out: I32s) -> bool:
    """Fill `out` with rows of a line's number and its document. False if the table must grow."""
    base, at, count, document = address_of(text), progress[0], progress[1], progress[2]
    while at < size:
        end = at
        while load8(base, end) != _LINE_FEED and load8(base, end):
            end += 1
        if end > at:
            out[count, 0], out[count, 1] = number_of(table, base + at, end - at), document
            if not out[count, 0]:
                break
            count, progress[3] = count + 1, max(progress[3], end - at)
        at, document = end + 1, document + (load8(base, end) == 0)
    progress[0], progress[1], progress[2] = at, count, document
    return bool(at >= size)


class TagCollector:
    """Follows one set through the documents of a run."""

    def __init__(self) -> None:
        self.table = TokenTable(_ANY_NUMBER)
        self._rows = [np.empty((0, 2), np.int32)]
        self._documents = 0
        self.postings = 0

    def add(self, lines: Sequence[bytes], source: str) -> None:
        text = _END_OF_DOCUMENT.join([*lines, PADDING * 2])
        size = len(text) - 2 * len(PADDING)
        rows = np.empty((text.count(b"\n") + len(lines), 2), np.int32)
        progress = np.array([0, 0, self._documents, 0])
        self.table.reserve(size)
        while not _number_lines(text, size, self.table.state.ctypes.data, progress, rows):
            self.table.grow()
        if progress[3] > MAX_TAG_BYTES:
            raise InputError(f"{source}: a tag is longer than the limit of {MAX_TAG_BYTES:,} bytes")
        self._rows.append(rows[: progress[1]])
        self._documents += len(lines)
        self.postings += int(progress[1])

    def finish(self) -> TagSet:
        text = self.table.lines()
        ids, labels = Strings.from_lines(text), {}
        if b"\t" in text:
            parted = [line.partition(b"\t") for line in text.split(b"\n")[:-1]]
            labels = {id: label for id, _, label in parted if id and label}
            ids = replace(ids, sizes=np.array([len(id) for id, _, _ in parted], np.int64))
        rows = np.concatenate(self._rows)
        found = tag_set(ids, rows[:, 0].copy(), rows[:, 1].copy(), self._documents)
        return replace(found, labels=labels)


def tag_set(ids: Strings, numbers: I32s, holders: I32s, documents: int) -> TagSet:
    """From each tag's number among `ids`, and its document. Those ascend. Empty ids are no tags."""
    ids, ranks = ids.distinct()
    counts, holders = grouped(ranks[numbers], holders, len(ids))
    if len(ids) and not ids.sizes[0]:
        holders, counts[0] = holders[counts[0] :], 0
    ids, counts = ids.take(counts > 0), counts[counts > 0]

    digests = np.zeros(documents, np.uint64)
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, ids.tolist()), np.uint64)
    np.add.at(digests, holders, hashes.repeat(counts))

    def slabs() -> Iterator[slab.Slab]:
        bounds = offsets_of(counts)
        for cut in even_cuts(counts, layout.SLAB_POSITIONS):
            own = holders[bounds[cut.start] : bounds[cut.stop]]
            postings = slab.Postings(ids.take(cut), counts[cut], own, counts[cut], own)
            yield slab.encode(postings, documents, documents)

    return TagSet(slabs(), [digests], {})
