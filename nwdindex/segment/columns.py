"""One byte string for each document (its id, title or a kept field), compressed in blocks.

column:NAME     zstandard frames, each of: u32 size of each value, then the values
blocks:NAME     i64[2] for each frame and then for the end: first document, offset in the column
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import zstandard

from nwdindex.kernels.arrays import I64s, even_cuts, offsets_of
from nwdindex.store.paged import PagedFile, PagedWriter

ID, TITLE, TEXT = "id", "title", "text"
"""The text is a column in format version 1, and in the forward stream since."""

_BLOCK_BYTES = 128 << 10
_BLOCKS_A_WRITE = 64
_LEVEL = 1


class Block(NamedTuple):
    documents: int
    frame: bytes | memoryview


def field_column(name: str) -> str:
    return "field:" + name


def compress(values: Sequence[bytes]) -> list[Block]:
    compressor = zstandard.ZstdCompressor(_LEVEL)
    sizes = np.fromiter(map(len, values), np.uint32, len(values))
    return [
        Block(cut.stop - cut.start, compressor.compress(b"".join([sizes[cut].data, *values[cut]])))
        for cut in even_cuts(sizes + 4, _BLOCK_BYTES)
    ]


def write_column(out: PagedWriter, name: str, blocks: Iterable[Block]) -> None:
    table = [(0, 0)]
    with out.section("column:" + name):
        blocks = iter(blocks)
        while some := list(itertools.islice(blocks, _BLOCKS_A_WRITE)):
            out.append(b"".join(block.frame for block in some))
            for block in some:
                table.append((table[-1][0] + block.documents, table[-1][1] + len(block.frame)))
    out.add("blocks:" + name, np.array(table, np.int64))


def values_of(block: Block, places: slice | I64s) -> list[bytes]:
    data = zstandard.decompress(block.frame)
    bounds = offsets_of(np.frombuffer(data, np.uint32, block.documents)) + 4 * block.documents
    return list(
        map(data.__getitem__, map(slice, bounds[:-1][places].tolist(), bounds[1:][places].tolist()))
    )


class Column:
    def __init__(self, file: PagedFile, name: str) -> None:
        self._file = file
        self._start = file.sections["column:" + name][0]
        self._table = file.array("blocks:" + name, np.int64).reshape(-1, 2)

    def _block(self, number: int) -> Block:
        (first, start), (end, stop) = self._table[number : number + 2].tolist()
        return Block(end - first, self._file.read(self._start + start, stop - start))

    def __len__(self) -> int:
        return int(self._table[-1, 0])

    def blocks(self) -> Iterator[Block]:
        return map(self._block, range(len(self._table) - 1))

    def __iter__(self) -> Iterator[bytes]:
        return itertools.chain.from_iterable(
            values_of(block, slice(None)) for block in self.blocks()
        )

    def take(self, documents: I64s) -> Iterator[bytes]:
        """The values of some documents. In ascending order, each block is unpacked once."""
        numbers = np.searchsorted(self._table[:, 0], documents, "right") - 1
        within = documents - self._table[numbers, 0]
        changes = np.flatnonzero(np.diff(numbers, prepend=-1, append=-1)).tolist()
        for first, end in itertools.pairwise(changes):
            yield from values_of(self._block(numbers[first]), within[first:end])
