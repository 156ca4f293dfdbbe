"""Roaring bitmaps in the portable format, without run containers, read in place.

u32 12346, u32 containers
for each container: u16 key (the top half of its values), u16 cardinality - 1
for each container: u32 offset of its data
data: the sorted u16 bottom halves, or 8,192 bytes of bits if there are more than 4,096
"""

from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import (
    clear,
    copy,
    load8,
    load16,
    load32,
    load64,
    store8,
    store16,
    store32,
    trailing_zeros,
)

ARRAY_LIMIT = 4096
BITMAP_BYTES = 8192
BITMAP_WORDS = 1024
_COOKIE = 12346


@inline
def containers(bitmap: int) -> int:
    return load32(bitmap, 1)


@inline
def key(bitmap: int, container: int) -> int:
    return load16(bitmap + 8, 2 * container)


@inline
def cardinality(bitmap: int, container: int) -> int:
    return load16(bitmap + 10, 2 * container) + 1


@inline
def data(bitmap: int, container: int) -> int:
    return bitmap + load32(bitmap + 8, containers(bitmap) + container)


@helper
def find(bitmap: int, wanted: int) -> int:
    """The container with this key, or -1."""
    first, size = 0, containers(bitmap)
    if wanted < size and key(bitmap, wanted) == wanted:
        return wanted  # a common term has every container
    while size > 1:
        half = size >> 1
        first += half if key(bitmap, first + half) <= wanted else 0
        size -= half
    return first if size == 1 and key(bitmap, first) == wanted else -1


@inline
def has_bit(bits: int, value: int) -> int:
    return load32(bits, value >> 5) >> (value & 31) & 1


@inline
def set_bit(bits: int, value: int) -> None:
    store8(bits, value >> 3, load8(bits, value >> 3) | 1 << (value & 7))


@helper
def expand(values: int, count: int, out: int, size: int) -> None:
    """Write a container of either kind as `size` bytes of bits."""
    if count > ARRAY_LIMIT:
        copy(out, values, size)
        return
    clear(out, size)
    for i in range(count):
        set_bit(out, load16(values, i))


@inline
def decode_container(values: int, count: int, shift: int, out: int) -> None:
    """Write each value of a container, plus `shift`, to `out` as 32 bits."""
    decode_values(values, count, count > ARRAY_LIMIT, shift, out)


@helper
def decode_values(values: int, count: int, is_bitmap: bool, shift: int, out: int) -> None:
    if not is_bitmap:
        for i in range(count):
            store32(out, i, load16(values, i) + shift)
        return
    word_index = 0
    word = load64(values, 0)
    for i in range(count):
        while word == 0:
            word_index += 1
            word = load64(values, word_index)
        store32(out, i, (word_index << 6) + trailing_zeros(word) + shift)
        word &= word - 1


@helper
def decode(bitmap: int, shift: int, out: int) -> None:
    for container in range(containers(bitmap)):
        count = cardinality(bitmap, container)
        decode_container(
            data(bitmap, container), count, (key(bitmap, container) << 16) + shift, out
        )
        out += 4 * count


@helper
def _container_end(values: int, first: int, count: int) -> int:
    top = load32(values, first) >> 16
    size = min(count - first, 65536)
    while size > 1:
        half = size >> 1
        first += half if load32(values, first + half) >> 16 == top else 0
        size -= half
    return first + 1


@helper
def encode(values: int, count: int, out: int) -> int:
    """Write ascending u32 values as a bitmap, and return its size.

    That is at most 8 bytes, plus 8 for each container, plus 2 for each value.
    """
    total = first = 0
    while first < count:
        first = _container_end(values, first, count)
        total += 1
    store32(out, 0, _COOKIE)
    store32(out, 1, total)
    size = 8 + 8 * total
    first = 0
    for container in range(total):
        held = _container_end(values, first, count) - first
        store16(out + 8, 2 * container, load32(values, first) >> 16)
        store16(out + 10, 2 * container, held - 1)
        store32(out + 8, total + container, size)
        source, target = values + 4 * first, out + size
        if held > ARRAY_LIMIT:
            size += clear(target, BITMAP_BYTES)
            for i in range(held):
                set_bit(target, load32(source, i) & 0xFFFF)
        else:
            size += 2 * held
            for i in range(held):
                store16(target, i, load32(source, i))
        first += held
    return size
