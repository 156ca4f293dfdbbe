"""The lines of a vertical file as rows of a table of tokens, up to each that needs more care."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from nwdindex.corpus.tokens import MARK
from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import inline, kernel
from nwdindex.kernels.memory import LANES, address_of, copy, equal8, load8, store8, trailing_zeros
from nwdindex.kernels.strings import head

_LINE_FEED, _SPACE, _OPEN, _CLOSE, _SLASH, _HASH, _HYPHEN = b"\n <>/#-"
_RESERVED = b"\0\1\2"
_LONGEST_NAME = 8
_UNKNOWN = -1


class Stretch(NamedTuple):
    before: int
    rows: str
    after: int
    """With `before`, the flags of the tags around the rows."""
    stop: str
    """The line that follows, which may be a tag or a comment. It is empty at the end."""
    line: int


@inline
def _line_end(at: int) -> int:
    while not equal8(at, _LINE_FEED):
        at += LANES
    return at + trailing_zeros(equal8(at, _LINE_FEED))


@inline
def _flags_of(start: int, end: int, names: I64s) -> int:
    """Of a line that is blank or starts with <, if it is known."""
    name, size = start + 1 + (load8(start, 1) == _SLASH), 0
    if start < end:
        while name + size < end and load8(name, size) not in (_SPACE, _CLOSE, _SLASH):
            size += 1
        if not 0 < size <= _LONGEST_NAME or load8(end, -1) != _CLOSE:
            return _UNKNOWN
    for i in range(len(names)):
        if names[i, 0] == (head(name, size) if size else 0):
            return int(names[i, 1])
    return _UNKNOWN


@kernel
def _copy_rows(
    text: bytes, at: int, size: int, names: I64s, out: Bytes
) -> tuple[int, int, int, int, int]:
    """Returns where it stopped, the lines read, the bytes written, and the flags at both ends."""
    base, lines, written, before, flags = address_of(text), 0, 0, 0, 0
    while at < size:
        start, end, first = base + at, _line_end(base + at), load8(base, at)
        if first in (_OPEN, _LINE_FEED):
            own = _flags_of(start, end, names)
            if own == _UNKNOWN:
                break
            flags |= own
        elif first <= _SPACE or (first in (_HASH, _HYPHEN) and load8(start, 1) >= _SPACE):
            break
        else:
            if not written:
                before = flags
            elif flags:
                out[written], out[written + 1] = MARK, 64 + flags
                store8(address_of(out), written + 2, _LINE_FEED)
                written += 3
            copy(address_of(out) + written, start, end + 1 - start)
            written, flags = written + end + 1 - start, 0
        at, lines = end + 1 - base, lines + 1
    return at, lines, written, before, flags


def stretches(piece: bytes, line: int, parts: Mapping[str, int]) -> Iterator[Stretch]:
    """`parts` has the flags of the tags that only part tokens, and under "" a blank line's."""
    if any(byte in piece for byte in _RESERVED):
        piece = piece.translate(None, _RESERVED)
    text = b"".join([piece, b"" if piece.endswith(b"\n") else b"\n", bytes(LANES)])
    known = [
        (int.from_bytes(name.encode(), "little"), flags)
        for name, flags in parts.items()
        if len(name) <= _LONGEST_NAME
    ]
    names, size = np.array(known, np.int64).reshape(-1, 2), len(text) - LANES
    out, at = np.empty(2 * size + 3, np.uint8), 0
    while at < size:
        start, lines, written, before, after = _copy_rows(text, at, size, names, out)
        at, line = text.find(b"\n", start) + 1 or size, line + lines + 1
        rows, stop = (
            str(own, "utf-8", "surrogateescape") for own in (out.data[:written], text[start:at])
        )
        yield Stretch(before, rows, after, stop, line - 1)
