"""Many byte strings in one buffer, and their order."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from nwdindex.kernels.arrays import Bytes, Flags, I32s, I64s, offsets_of
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import (
    address_of,
    byte_swap,
    copy,
    load8,
    load64,
    store8,
    trailing_zeros,
    unsigned_shift,
)

PADDING = bytes(8)


@dataclass(frozen=True)
class Strings:
    """String i is `data[starts[i] : starts[i] + sizes[i]]`. None holds a zero byte.

    `data` ends with `PADDING`, because strings are read eight bytes at a time.
    """

    data: Bytes
    starts: I64s
    sizes: I64s

    @classmethod
    def from_lines(cls, lines: bytes) -> Self:
        """From strings that each end with a line feed."""
        data = np.frombuffer(bytearray(lines + PADDING), np.uint8)
        ends = np.flatnonzero(data == ord("\n"))
        sizes = np.diff(ends, prepend=-1) - 1
        return cls(data, ends - sizes, sizes)

    @classmethod
    def of(cls, strings: Sequence[bytes]) -> Self:
        sizes = np.fromiter(map(len, strings), np.int64, len(strings))
        data = np.frombuffer(bytearray().join([*strings, PADDING]), np.uint8)
        return cls(data, offsets_of(sizes)[:-1], sizes)

    @classmethod
    def concatenate(cls, parts: Sequence["Strings"]) -> Self:
        bases = offsets_of(np.array([len(part.data) for part in parts]))
        return cls(
            np.concatenate([part.data for part in parts]),
            np.concatenate([part.starts + base for part, base in zip(parts, bases, strict=False)]),
            np.concatenate([part.sizes for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, i: int) -> bytes:
        return self.data[self.starts[i] : self.starts[i] + self.sizes[i]].tobytes()

    def lines(self) -> bytes:
        """The strings, each with a line feed after it."""
        lines = np.empty(self.sizes.sum() + len(self), np.uint8)
        starts, sizes = (np.array(own, np.int64) for own in (self.starts, self.sizes))
        _put_lines(self.data.ctypes.data, starts, sizes, lines)
        return lines.tobytes()

    def tolist(self) -> list[bytes]:
        """None may hold a line feed."""
        return self.lines().split(b"\n")[:-1]

    def decode(self) -> list[str]:
        """Each string as text. None may hold a line feed."""
        return self.lines().decode().split("\n")[:-1]

    def bisect(self, string: bytes) -> int:
        """How many of these strings, which are sorted, are less than the one given."""
        return bisect.bisect_left(self, string)

    def find(self, string: bytes) -> int:
        """The place of a string among these, which are sorted and distinct; or -1."""
        return _find(self.data, self.starts, self.sizes, string + PADDING, len(string))

    def find_all(self, strings: "Strings") -> I64s:
        """`find` for each of some strings."""
        places = np.empty(len(strings), np.int64)
        wanted = strings.data, strings.starts, strings.sizes
        _find_all(self.data, self.starts, self.sizes, wanted, places)
        return places

    def take(self, which: I64s | Flags | slice) -> "Strings":
        return Strings(self.data, self.starts[which], self.sizes[which])

    def distinct(self) -> tuple["Strings", I32s]:
        """The different strings in order, and the place of each of these among them."""
        order, runs = self.sort()
        places = np.empty(len(self), np.int32)
        places[order] = np.repeat(np.arange(len(runs) - 1, dtype=np.int32), np.diff(runs))
        return self.take(order[runs[:-1]]), places

    def sort(self) -> tuple[I64s, I64s]:
        """The stable order by bytes, and where each run of equals starts in it (then its end)."""
        keys = np.empty(len(self), np.int64)
        _fill_keys(self.data, self.starts, self.sizes, keys)
        order = np.argsort(keys)
        runs = np.empty(len(self) + 1, np.int64)
        distinct = _order_ties(self.data, self.starts, self.sizes, keys[order], order, runs)
        return order, runs[: distinct + 1]


@inline
def head(string: int, size: int) -> int:
    """The first eight bytes of a string that is not empty, padded with zeros."""
    return load64(string, 0) & unsigned_shift(-1, 64 - 8 * min(size, 8))


@inline
def sort_key(string: int, size: int) -> int:
    """The first 63 bits of a string: a smaller key means a smaller string."""
    return unsigned_shift(byte_swap(head(string, size)), 1) if size else 0


@inline
def common_prefix(a: int, b: int, limit: int) -> int:
    shared = 0
    while shared < limit:
        difference = load64(a + shared, 0) ^ load64(b + shared, 0)
        if difference:
            return min(shared + (trailing_zeros(difference) >> 3), limit)
        shared += 8
    return limit


@helper
def compare(a: int, a_size: int, b: int, b_size: int) -> int:
    shared = common_prefix(a, b, min(a_size, b_size))
    if shared == min(a_size, b_size):
        return a_size - b_size
    return load8(a, shared) - load8(b, shared)


@helper
def place_of(data: Bytes, starts: I64s, sizes: I64s, string: int, size: int) -> int:
    """`Strings.find`, for kernels."""
    low, high = 0, len(starts)
    while low < high:
        middle = low + high >> 1
        order = compare(address_of(data) + starts[middle], sizes[middle], string, size)
        if not order:
            return middle
        low, high = (middle + 1, high) if order < 0 else (low, middle)
    return -1


@kernel
def _find(data: Bytes, starts: I64s, sizes: I64s, string: bytes, size: int) -> int:
    return place_of(data, starts, sizes, address_of(string), size)


@kernel
def _find_all(
    data: Bytes, starts: I64s, sizes: I64s, wanted: tuple[Bytes, I64s, I64s], places: I64s
) -> None:
    for i in range(len(places)):
        places[i] = place_of(
            data, starts, sizes, address_of(wanted[0]) + wanted[1][i], wanted[2][i]
        )


@kernel
def _put_lines(data: int, starts: I64s, sizes: I64s, lines: Bytes) -> None:
    at = address_of(lines)
    for i in range(len(starts)):
        at += copy(at, data + starts[i], sizes[i]) + 1
        store8(at, -1, 10)


@kernel
def _fill_keys(data: Bytes, starts: I64s, sizes: I64s, keys: I64s) -> None:
    for i in range(len(keys)):
        keys[i] = sort_key(address_of(data) + starts[i], sizes[i])


@kernel
def _order_ties(data: Bytes, starts: I64s, sizes: I64s, keys: I64s, order: I64s, runs: I64s) -> int:
    """Shell-sort each stretch of equal keys, and note where the strings change."""
    base = address_of(data)
    distinct = first = 0
    while first < len(order):
        end = first + 1
        while end < len(order) and keys[end] == keys[first]:
            end += 1
        step = 1
        while step * 4 < end - first:
            step = step * 9 // 4 + 1
        while step:
            for i in range(first + step, end):
                moving = order[i]
                string, size = base + starts[moving], sizes[moving]
                while i - step >= first:
                    other = order[i - step]
                    sign = compare(base + starts[other], sizes[other], string, size)
                    if sign < 0 or (sign == 0 and other < moving):
                        break
                    order[i] = other
                    i -= step
                order[i] = moving
            step = step * 4 // 9 if step > 2 else step - 1
        for i in range(first, end):
            a, b = order[max(i - 1, first)], order[i]
            if i == first or compare(base + starts[a], sizes[a], base + starts[b], sizes[b]):
                runs[distinct] = i
                distinct += 1
        first = end
    runs[distinct] = len(order)
    return distinct
