"""Byte streams: the stored bytes of a source, and look-ahead over what they decode to."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import IO

from nwdindex.corpus.model import Progress

BLOCK_BYTES = 1 << 20


class ByteStream:
    """Exact reads and look-ahead over blocks of any size, so no reader sees how they came."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = iter(blocks)
        self.buffer = bytearray()

    def fill(self, size: int) -> bool:
        """Buffer `size` bytes; false if the stream ends first."""
        while len(self.buffer) < size:
            block = next(self._blocks, None)
            if block is None:
                return False
            self.buffer += block
        return True

    def peek(self, size: int) -> bytes:
        self.fill(size)
        if size >= len(self.buffer):
            return bytes(self.buffer)
        with memoryview(self.buffer) as view:
            return bytes(view[:size])

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        del self.buffer[:size]
        return data

    def unread(self, data: bytes) -> None:
        self.buffer[:0] = data

    def blocks(self) -> Iterator[bytes]:
        """All that is left."""
        if self.buffer:
            yield self.read(len(self.buffer))
        yield from self._blocks


class StoredBytes:
    """A file as it is stored, hashed and reported as it is consumed."""

    def __init__(self, file: IO[bytes], size: int, progress: Progress) -> None:
        self._file = file
        self._size = size
        self._progress = progress
        self.sha256 = hashlib.sha256()
        self.consumed = 0
        self._has_ended = False

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        if self._has_ended:
            return b""
        # Asking for a byte more than should be left finds a small file's end in one call.
        if (left := self._size - self.consumed) > 0:
            size = min(size, left + 1)
        block = self._file.read(size)
        self._has_ended = len(block) == max(left, 0) < size
        if block:
            self.sha256.update(block)
            self.consumed += len(block)
            self._progress(len(block))
        return block

    def blocks(self) -> Iterator[bytes]:
        return iter(self.read, b"")

    def advance(self, share: float) -> None:
        """Keep up with a library that reads the file by itself and has done `share` of it."""
        while self.consumed < share * self._size and self.read():
            pass

    def finish(self) -> None:
        while self.read():
            pass


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def count_lines(data: bytes) -> int:
    """The line breaks in `data`: LF, CRLF or CR."""
    if b"\r" in data:
        return data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
    if len(data) < 1 << 16:
        return data.count(b"\n")
    # Several times faster than bytes.count, and without the GIL.
    import numpy as np

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))
