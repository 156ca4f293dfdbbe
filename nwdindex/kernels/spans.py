"""Lists of spans on the heap: what an evaluation works in, since it cannot know their sizes ahead.

A span is a u32 start and a u32 end, of positions or of units. A list is known by its address, and
has its size and its capacity before its items. Whoever is handed a list frees it.
"""

import numpy as np

from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import I32s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import (
    address_of,
    copy,
    free,
    load32,
    load64,
    reallocate,
    store32,
    store64,
)

_HEADER = 16


@inline
def size(spans: int) -> int:
    return load64(spans, 0)


@inline
def resize(spans: int, count: int) -> None:
    store64(spans, 0, count)


@inline
def items(spans: int) -> int:
    return spans + _HEADER


@inline
def start(spans: int, i: int) -> int:
    return load32(items(spans), 2 * i)


@inline
def end(spans: int, i: int) -> int:
    return load32(items(spans), 2 * i + 1)


@inline
def put(spans: int, i: int, first: int, after: int) -> None:
    store64(items(spans), i, after << 32 | first)


@helper
def reserved(spans: int, more: int) -> int:
    """The list, or a new one for 0, with room for `more` items of eight bytes. It may move."""
    count = size(spans) if spans else 0
    if spans and count + more <= load64(spans, 1):
        return spans
    capacity = 2 * count + more
    spans = reallocate(spans, _HEADER + 8 * capacity + 8)
    if not spans:
        raise MemoryError
    resize(spans, count)
    store64(spans, 1, capacity)
    return spans


@helper
def joined(spans: int, others: int) -> int:
    """One list after the other, which is freed. The first may be 0."""
    if not spans:
        return others
    spans = reserved(spans, size(others))
    copy(items(spans) + 8 * size(spans), items(others), 8 * size(others))
    resize(spans, size(spans) + size(others))
    free(others)
    return spans


@inline
def _run_end(spans: int, first: int, count: int) -> int:
    first += 1
    while first < count and start(spans, first - 1) <= start(spans, first):
        first += 1
    return min(first, count)


@helper
def ordered(spans: int) -> int:
    """Sorted by start, stably. It merges runs, so k sorted lists end to end take log k passes."""
    count, other = size(spans), 0
    while _run_end(spans, 0, count) < count:
        other = other or reserved(0, count)
        left = 0
        while left < count:
            middle = right = _run_end(spans, left, count)
            last = _run_end(spans, middle, count)
            for out in range(left, last):
                takes_right = (left == middle) | (right < last) & (
                    start(spans, right) < start(spans, left)
                )
                store64(items(other), out, load64(items(spans), right if takes_right else left))
                right, left = right + takes_right, left + 1 - takes_right
            left = last
        resize(other, count)
        spans, other = other, spans
    free(other)
    return spans


@helper
def keep_minimal(spans: int) -> None:
    """Drop the ordered spans that hold another. The ends of the rest ascend too."""
    kept = 0
    for i in range(size(spans)):
        first, after = start(spans, i), end(spans, i)
        while kept and end(spans, kept - 1) >= after:
            kept -= 1
        if not kept or start(spans, kept - 1) < first:
            put(spans, kept, first, after)
            kept += 1
    resize(spans, kept)


@helper
def coalesce(spans: int) -> None:
    """Fuse the ordered spans that touch, which makes them edges."""
    kept, reach = 0, -1
    for i in range(size(spans)):
        first, after = start(spans, i), end(spans, i)
        store32(items(spans), 2 * kept, first)
        kept += first > reach
        reach = max(reach, after)
        store32(items(spans), 2 * kept - 1, reach)
    resize(spans, kept)


@helper
def complement(ranges: int, limit: int) -> int:
    """What edges leave out below `limit`, in a new list."""
    out, count, done = reserved(0, size(ranges) + 1), 0, 0
    for i in range(size(ranges)):
        put(out, count, done, start(ranges, i))
        count += done < start(ranges, i)
        done = end(ranges, i)
    put(out, count, done, limit)
    resize(out, count + (done < limit))
    return out


@helper
def intersection(a: int, b: int) -> int:
    """Of two lists of edges, in a new one."""
    if size(a) > size(b):
        a, b = b, a
    out = reserved(0, size(a) + size(b))
    resize(out, range_sets.intersect(items(a), size(a), items(b), size(b), items(out)) >> 1)
    return out


@helper
def length(spans: int) -> int:
    total = 0
    for i in range(size(spans)):
        total += end(spans, i) - start(spans, i)
    return total


@kernel
def to_array(spans: int) -> I32s:
    """A list as start, end, start, end... It is freed."""
    array = np.empty(2 * size(spans), np.int32)
    copy(address_of(array), items(spans), 8 * size(spans))
    free(spans)
    return array


def laid_out(ranges: I32s) -> I32s:
    """An array that kernels can read as a list, but must not free."""
    return np.concatenate([np.full(2, len(ranges) // 2, np.int64).view(np.int32), ranges])
