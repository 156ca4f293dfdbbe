"""One open file as a reader sees it, and its cutting into pieces that end where records do."""

import logging
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nwdindex.corpus.containers.stream import BLOCK_BYTES, ByteStream, count_lines
from nwdindex.corpus.model import CHUNK_BYTES, MAX_DOCUMENT_BYTES, ReadingMemoryError, ReadOptions
from nwdindex.errors import LimitError, option
from nwdindex.machine import format_size

LINE_END = re.compile(rb"\n|\r(?=[^\n])")

_COPIES = 4
"""A record is held as a chunk, as a parser's copy, as a parsed value and as a document."""
_LONGEST_BOUNDARY = 256


@dataclass(frozen=True)
class Reading:
    """What all the files of one source are read with."""

    options: ReadOptions
    jobs: int
    memory: int
    skip: Callable[[str, str], None] = lambda name, reason: None
    """Takes the name of a file that is left out, and the reason."""
    note: Callable[[str], None] = logging.getLogger("nwdindex").warning

    @property
    def largest_record(self) -> int:
        return min(MAX_DOCUMENT_BYTES, max(self.memory // _COPIES, CHUNK_BYTES))

    def check_size(self, size: int, place: str) -> None:
        if size > MAX_DOCUMENT_BYTES:
            raise too_large(place)
        if size > self.largest_record:
            self.require(_COPIES * size, f"{place}: a record of {format_size(size)}", size)

    def check_unfinished(self, size: int, place: str) -> None:
        """For a record whose end is not in sight, ask for enough to read the largest."""
        if size > MAX_DOCUMENT_BYTES:
            raise too_large(place)
        if size > self.largest_record:
            purpose = f"{place}: a record of over {format_size(self.largest_record)}"
            self.require(_COPIES * MAX_DOCUMENT_BYTES, purpose, MAX_DOCUMENT_BYTES)

    def require(self, size: int, purpose: str, record: int = 0) -> None:
        if size > self.memory:
            raise ReadingMemoryError(purpose, size, self.memory, record)


def too_large(place: str) -> LimitError:
    return LimitError(
        f"{place}: one document may have {format_size(MAX_DOCUMENT_BYTES)} and this one has "
        f"more. Divide it; a text file can be read with {option('split', 'line')} or "
        f"{option('split', 'paragraph')}"
    )


@dataclass
class Input:
    name: str
    """For messages: the source's name, and the way through any archives."""
    label: str
    """The path below its folder or archive: the id of a file that is one document."""
    stream: ByteStream
    reading: Reading
    listed: bool = False
    """Found in a folder or an archive, not named by the user."""
    path: Path | None = None
    """A regular file with exactly the stream's bytes, if there is one."""
    advance: Callable[[float], None] = lambda share: None
    """Takes the share of `path` that a reader has done."""
    format: str = "skipped"
    """Set once it is recognised."""
    unpacked: str = ""
    """If it is compressed, the XXH3-128 of what it holds. Set once that is read to its end."""

    @property
    def options(self) -> ReadOptions:
        return self.reading.options

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A file for the formats that cannot be read from front to back."""
        if self.path:
            yield self.path
            return
        # In a folder, since Windows cannot open a temporary file a second time.
        with tempfile.TemporaryDirectory(prefix="nwdindex-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "copy")
            with path.open("wb") as copy:
                copy.writelines(self.stream.blocks())
            yield path

    def whole(self) -> bytes:
        """All the bytes, as one record."""
        if self.stream.fill(self.reading.largest_record + 1):
            size = self._measure(None, len(self.stream.buffer))
            self.reading.check_size(size, self.name)
        return self.stream.read(len(self.stream.buffer))

    def pieces(self, boundary: re.Pattern[bytes]) -> Iterator[tuple[int, bytes]]:
        """Each piece with the number of its first line."""
        line = 1
        while data := self.piece(boundary, line):
            yield line, data
            line += count_lines(data)

    def piece(self, boundary: re.Pattern[bytes], line: int) -> bytes:
        """The bytes up to the end of the first `boundary` past `CHUNK_BYTES`, or all the rest."""
        stream, start = self.stream, CHUNK_BYTES
        while True:
            more = stream.fill(start + 2 * _LONGEST_BOUNDARY)
            settled = len(stream.buffer) - _LONGEST_BOUNDARY
            match = boundary.search(stream.buffer, start)
            if match and (match.start() < settled or not more):
                return stream.read(match.end())
            if not more:
                return stream.read(len(stream.buffer))
            start = settled
            if start - CHUNK_BYTES > self.reading.largest_record:
                place = f"{self.name}, line {line + count_lines(stream.peek(CHUNK_BYTES))}"
                self.reading.check_size(self._measure(boundary, start), place)

    def _measure(self, boundary: re.Pattern[bytes] | None, start: int) -> int:
        """How far it is to the end of a record that will be refused, keeping none of it."""
        stream, size = self.stream, start
        del stream.buffer[:start]
        while size <= MAX_DOCUMENT_BYTES and (block := stream.read(BLOCK_BYTES)):
            if boundary and (match := boundary.search(block + stream.peek(_LONGEST_BOUNDARY))):
                return size + match.end()
            size += len(block)
        return size
