"""Sets of units as plain bits, for unions and for sets that hold much of a segment.

A bitset lies in a list of `spans`, whose size is its number of members once `combine` has counted
them. It is a whole number of Roaring containers long.
"""

from nwdindex.kernels import roaring, spans
from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import (
    clear,
    load16,
    load64,
    popcount,
    store32,
    store64,
    trailing_zeros,
)
from nwdindex.kernels.roaring import ARRAY_LIMIT, BITMAP_BYTES, BITMAP_WORDS


@inline
def _words(units: int) -> int:
    return ((units >> 16) + 1) * BITMAP_WORDS


@helper
def empty(units: int) -> int:
    bits = spans.reserved(0, _words(units))
    clear(spans.items(bits), 8 * _words(units))
    return bits


@helper
def add_words(target: int, source: int, count: int) -> None:
    for i in range(count):
        store64(target, i, load64(target, i) | load64(source, i))


@inline
def add_bitset(bits: int, other: int, units: int) -> None:
    add_words(spans.items(bits), spans.items(other), _words(units))


@helper
def add_bitmap(bits: int, bitmap: int) -> None:
    for container in range(roaring.containers(bitmap)):
        target = spans.items(bits) + BITMAP_BYTES * roaring.key(bitmap, container)
        values, count = roaring.data(bitmap, container), roaring.cardinality(bitmap, container)
        if count > ARRAY_LIMIT:
            add_words(target, values, BITMAP_WORDS)
        else:
            for i in range(count):
                roaring.set_bit(target, load16(values, i))


@helper
def add_edges(bits: int, ranges: int) -> None:
    words = spans.items(bits)
    for i in range(spans.size(ranges)):
        first, end = spans.start(ranges, i), spans.end(ranges, i)
        word, mask = first >> 6, -1 << (first & 63)
        while word < end >> 6:
            store64(words, word, load64(words, word) | mask)
            word, mask = word + 1, -1
        store64(words, word, load64(words, word) | mask & ~(-1 << (end & 63)))


@helper
def combine(bits: int, within: int, negated: bool, units: int) -> None:
    """Keep the members of `within` that `bits` has, or those that it lacks. 0 is every unit."""
    words, flip, total = spans.items(bits), -1 if negated else 0, 0
    others, unless = (spans.items(within), 0) if within else (words, -1)
    last = units >> 6
    for i in range(last + 1):
        word = (load64(words, i) ^ flip) & (load64(others, i) | unless)
        store64(words, i, word)
        total += popcount(word)
    beyond = load64(words, last) & -1 << (units & 63)
    store64(words, last, load64(words, last) ^ beyond)
    spans.resize(bits, total - popcount(beyond))


@helper
def to_edges(bits: int, units: int) -> int:
    """The members, in a new list."""
    out = spans.reserved(0, spans.size(bits))
    count = carry = 0
    for i in range((units >> 6) + 1):
        word = load64(spans.items(bits), i)
        changes, carry = word ^ (word << 1 | carry), word >> 63 & 1
        while changes:
            store32(spans.items(out), count, (i << 6) + trailing_zeros(changes))
            changes &= changes - 1
            count += 1
    spans.resize(out, count >> 1)
    return out
