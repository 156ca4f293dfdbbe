"""Parts of one large file to be read side by side: bzip2 streams, or Parquet row groups."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO

from nwdindex.corpus import hyphens
from nwdindex.corpus.containers.compression import (
    bzip2_blocks,
    bzip2_streams,
    checked,
    compression_of,
    plain_name,
)
from nwdindex.corpus.containers.stream import BLOCK_BYTES, ByteStream, blocks_of
from nwdindex.corpus.greedy import read_confined
from nwdindex.corpus.inputs import Input, Reading
from nwdindex.corpus.model import Chunk, Progress, ReadOptions, Split
from nwdindex.corpus.origins import from_file
from nwdindex.corpus.readers.records import parquet
from nwdindex.corpus.readers.wiki import mediawiki
from nwdindex.corpus.readers.wiki.pages import Site
from nwdindex.errors import InputError

_STREAM_START = re.compile(rb"BZh[1-9]1AY&SY")
_PAGE_END = b"</page>"
_LONGEST_STREAM = 256 << 20
_LONGEST_FIRST_STREAM = 16 << 20


class SeveralDumpsError(InputError):
    """Only the first dump's header is known to a split, so the file has to be read whole."""


def parts_of(path: Path, name: str, options: ReadOptions, target_bytes: int) -> list[Split]:
    """Empty for a file that can only be read from its start."""
    with _opened(path, name) as file:
        head = file.read(10)
        if head.startswith(b"PAR1"):
            return _row_groups(path, name, options, target_bytes)
        is_plain = options.format in (None, "mediawiki") and options.encoding is None
        if compression_of(head) == "bzip2" and is_plain:
            return _stream_ranges(file, path, name, options, target_bytes)
    return []


@contextmanager
def _opened(path: Path, name: str) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


def _input(name: str, blocks: Iterator[bytes], reading: Reading) -> Input:
    return Input(name, plain_name(name), ByteStream(blocks), reading)


def _reading(options: ReadOptions, jobs: int = 1, memory: int = sys.maxsize) -> Reading:
    return Reading(options, jobs, memory)


def _row_groups(path: Path, name: str, options: ReadOptions, target_bytes: int) -> list[Split]:
    with parquet.open_table(path, name) as table:
        metadata = table.metadata
        unpacked = [metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups)]
    stored_share = path.stat().st_size / max(sum(unpacked), 1)
    sizes = [round(size * stored_share) for size in unpacked]
    splits: list[Split] = []
    start = 0
    for stop in range(1, len(sizes) + 1):
        size = sum(sizes[start:stop])
        if size >= target_bytes or stop == len(sizes):
            splits.append(RowGroups(path, name, options, range(start, stop), size))
            start = stop
    return splits


@dataclass(frozen=True)
class RowGroups:
    path: Path
    name: str
    options: ReadOptions
    groups: range
    size: int

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        file = _input(self.name, iter(()), _reading(self.options, jobs, memory))
        chunks = read_confined(
            partial(parquet.read, groups=self.groups), replace(file, path=self.path)
        )
        yield from hyphens.as_asked(from_file(chunks, self.name), self.options)
        progress(self.size)


def _stream_ranges(
    file: IO[bytes], path: Path, name: str, options: ReadOptions, target_bytes: int
) -> list[Split]:
    if _next_stream(file, 1, _LONGEST_FIRST_STREAM) is None:
        return []
    dump = _input(name, _decoded_from(file, 0, name), _reading(options))
    if not re.match(rb"\s*(<\?xml[^>]*>\s*)?<mediawiki\b", dump.stream.peek(1024)):
        return []
    site, _ = mediawiki.read_header(dump)
    size, starts = path.stat().st_size, [0]
    while (start := _next_stream(file, starts[-1] + max(target_bytes, 1))) is not None:
        starts.append(start)
    ranges = list(pairwise([*starts, size]))
    if len(ranges) == 1 or any(stop - start > _LONGEST_STREAM for start, stop in ranges):
        return []
    return [Streams(path, name, options, site, start, stop) for start, stop in ranges]


def _next_stream(file: IO[bytes], start: int, within: int = _LONGEST_STREAM) -> int | None:
    """Found by its first ten bytes. Should chance make them, the split before fails to decode."""
    for offset in range(start, start + within, BLOCK_BYTES):
        file.seek(offset)
        block = file.read(BLOCK_BYTES + 9)
        if match := _STREAM_START.search(block):
            return offset + match.start()
        if not block:
            break
    return None


def _decoded_from(file: IO[bytes], start: int, name: str) -> Iterator[bytes]:
    file.seek(start)
    yield from checked(bzip2_streams(ByteStream(blocks_of(file))), name, "bzip2")


@dataclass(frozen=True)
class Streams:
    """A range of a multistream dump.

    Streams need not end where pages do. So the border between two splits is the end of the first
    `</page>` that lies wholly in the later one's streams or after them.
    """

    path: Path
    name: str
    options: ReadOptions
    site: Site
    start: int
    stop: int

    def chunks(self, jobs: int, progress: Progress, memory: int) -> Iterator[Chunk]:
        # Without decoding all that comes before, lines can only be counted from here.
        name = f"{self.name}, after byte {self.start:,}" if self.start else self.name
        reading = _reading(self.options, jobs, memory)
        with _opened(self.path, self.name) as file:
            stored = range(self.start, self.stop)
            own = checked(bzip2_blocks(self.path, reading, lambda _: None, stored), name, "bzip2")
            text = _SplitText(own, _decoded_from(file, self.stop, name), is_first=not self.start)
            dump = _input(name, text.blocks(), reading)
            line = 1 if self.start else mediawiki.read_header(dump)[1]
            chunks = mediawiki.read_pages(dump, self.site, line, lambda: text.has_end)
            yield from hyphens.as_asked(from_file(chunks, self.name), self.options)
            if dump.stream.fill(1):
                raise SeveralDumpsError(f"{name}: a cluster cannot split several dumps in one file")
        progress(self.stop - self.start)


class _SplitText:
    """The XML between two borders."""

    def __init__(self, own: Iterator[bytes], following: Iterator[bytes], is_first: bool) -> None:
        self._own, self._following, self._is_first = own, following, is_first
        self.has_end = False
        """Whether it runs to the end of the file."""

    def blocks(self) -> Iterator[bytes]:
        following = ByteStream(self._following)
        own = ByteStream(self._own)
        if not self._is_first:
            while (at := own.buffer.find(_PAGE_END)) < 0:
                del own.buffer[: -len(_PAGE_END)]
                if not own.fill(len(own.buffer) + 1):
                    tail = own.peek(len(_PAGE_END))
                    across = tail + following.peek(len(_PAGE_END) - 1)
                    if (at := across.find(_PAGE_END)) < 0:
                        return
                    # The border is a tag that starts here and ends in the next split's streams.
                    following.read(at + len(_PAGE_END) - len(tail))
                    own.buffer.clear()
                    break
            del own.buffer[: at + len(_PAGE_END)]
        yield from own.blocks()
        while (at := following.buffer.find(_PAGE_END)) < 0:
            yield following.read(max(len(following.buffer) - len(_PAGE_END), 0))
            if not following.fill(len(following.buffer) + 1):
                self.has_end = True
                yield from following.blocks()
                return
        yield following.read(at + len(_PAGE_END))
