"""Steps over the bytes `text[start:end]`."""

import numpy as np

from nwdindex.kernels.arrays import Bytes
from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import LANES, address_of, equal8, trailing_zeros
from nwdindex.wikitext.alphabet import CLASSES, WHITE

# No step of a pass writes more than this many bytes beyond those it reads, unless through `copy`.
SLACK = 16 + LANES
FULL = -1  # what a pass returns when its output might not fit


@inline
def at(text: Bytes, index: int) -> int:
    """`text[index]`, without the test for a negative index."""
    return np.int64(text[np.uint64(index)])  # type: ignore[return-value]


@inline
def lanes_at(text: Bytes, start: int) -> int:
    """The address of `text[start : start + LANES]`."""
    at(text, start + LANES - 1)  # compiles to nothing, unless the fuzzer has bounds checked
    return address_of(text) + start


@inline
def is_a(byte: int, classes: int) -> bool:
    return CLASSES[np.uint64(byte)] & classes != 0  # type: ignore[no-any-return]


@helper
def find(text: Bytes, start: int, end: int, byte: int) -> int:
    """The first place of `byte`, or `end`."""
    last = min(end, len(text)) - LANES
    while start <= last:
        found = equal8(lanes_at(text, start), byte)
        if found:
            return start + trailing_zeros(found)
        start += LANES
    while start < end and at(text, start) != byte:
        start += 1
    return start


@helper
def find_last(text: Bytes, start: int, end: int, byte: int) -> int:
    """The last place of `byte`, or `start - 1`."""
    while end > start and at(text, end - 1) != byte:
        end -= 1
    return end - 1


@helper
def find_any(text: Bytes, start: int, end: int, classes: int) -> int:
    while start < end and not is_a(at(text, start), classes):
        start += 1
    return start


@helper
def skip(text: Bytes, start: int, end: int, classes: int) -> int:
    while start < end and is_a(at(text, start), classes):
        start += 1
    return start


@helper
def skip_back(text: Bytes, start: int, end: int, classes: int) -> int:
    while end > start and is_a(at(text, end - 1), classes):
        end -= 1
    return end


@helper
def run_end(text: Bytes, start: int) -> int:
    """Where the repeats of the byte at `start` stop. That byte must not be END."""
    end = start + 1
    while at(text, end) == at(text, start):
        end += 1
    return end


@helper
def trim(text: Bytes, start: int, end: int) -> tuple[int, int]:
    start = skip(text, start, end, WHITE)
    return start, skip_back(text, start, end, WHITE)


@helper
def fill(text: Bytes, start: int, end: int, byte: int) -> None:
    while start < end:
        text[np.uint64(start)] = byte
        start += 1


@helper
def copy(source: Bytes, start: int, end: int, table: Bytes, text: Bytes, size: int) -> int:
    """Append through a translation table, and return the new size: `len(text)` once it is full.

    It may also move bytes towards the start of one array.
    """
    while start < end and size < len(text):
        text[np.uint64(size)] = at(table, at(source, start))
        start += 1
        size += 1
    return size
