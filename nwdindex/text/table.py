"""The open-addressing table that numbers the distinct tokens of a run.

A slot is two words: a token's first eight bytes, and `size << 32 | number`. Those settle most
look-ups in one cache line; a longer token is compared in full, because a collision would be a
wrong count. The tokens themselves lie in an arena, each followed by a line feed.
"""

import numpy as np

from nwdindex.kernels.arrays import I64s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import (
    address_of,
    copy,
    load32,
    load64,
    store8,
    store32,
    store64,
    unsigned_shift,
)
from nwdindex.kernels.strings import PADDING, common_prefix, head

# The fields of the state that kernels see.
_SLOTS, _SHIFT, _ARENA, _STARTS, _COUNT, _MAX_COUNT = range(6)
_MULTIPLIER = 0x2545F4914F6CDD1D
_FIRST_BITS = 12


class TokenTable:
    """Number 0 is reserved, and stands for the empty string."""

    def __init__(self, max_count: int) -> None:
        self._slots = np.zeros(2 << _FIRST_BITS, np.int64)
        self._arena = np.full(1, ord("\n"), np.uint8)
        self._starts = np.array([0, 1], np.int32)
        self.state = np.array([self._slots.ctypes.data, 64 - _FIRST_BITS, 0, 0, 1, max_count])

    def __len__(self) -> int:
        return int(self.state[_COUNT])

    def lines(self) -> bytes:
        return self._arena[: self._starts[len(self)]].tobytes()

    def reserve(self, text_size: int) -> None:
        """Make room for any tokens of that much text. Untouched room costs no memory."""
        used = int(self._starts[len(self)])
        if len(self._arena) < used + 2 * text_size + len(PADDING):
            arena = np.empty(2 * used + 3 * text_size + len(PADDING), np.uint8)
            arena[:used] = self._arena[:used]
            self._arena = arena
        if len(self._starts) <= len(self) + text_size:
            starts = np.empty(2 * (len(self) + text_size), np.int32)
            starts[: len(self) + 1] = self._starts[: len(self) + 1]
            self._starts = starts
        self.state[_ARENA], self.state[_STARTS] = self._arena.ctypes.data, self._starts.ctypes.data

    def grow(self) -> None:
        old, self._slots = self._slots, np.zeros(4 * len(self._slots), np.int64)
        self.state[_SLOTS] = self._slots.ctypes.data
        self.state[_SHIFT] -= 2
        _rehash(self.state.ctypes.data, old)


@inline
def _hash(token: int, size: int) -> int:
    mixed = head(token, size) * _MULTIPLIER
    for done in range(8, size, 8):
        mixed = (mixed ^ unsigned_shift(mixed, 29) ^ head(token + done, size - done)) * _MULTIPLIER
    return mixed


@inline
def _spelling(table: int, number: int) -> int:
    return load64(table, _ARENA) + load32(load64(table, _STARTS), number)


@inline
def number_of(table: int, token: int, size: int) -> int:
    """The token's number, which is new if the token is; or 0 if the table is full."""
    slots, shift = load64(table, _SLOTS), load64(table, _SHIFT)
    first = head(token, size)
    slot = unsigned_shift(_hash(token, size), shift)
    while True:
        tag = load64(slots, 2 * slot + 1)
        if load64(slots, 2 * slot) == first and tag >> 32 == size:
            number = tag & 0xFFFFFFFF
            if size <= 8 or common_prefix(token, _spelling(table, number), size) == size:
                return number
        elif tag == 0:
            return _insert(table, slot, token, size)
        slot = (slot + 1) & unsigned_shift(-1, shift)


@helper
def _insert(table: int, slot: int, token: int, size: int) -> int:
    number = load64(table, _COUNT)
    if number >= min(load64(table, _MAX_COUNT), 1 << 63 - load64(table, _SHIFT)):
        return 0
    slots, starts, spelling = (
        load64(table, _SLOTS),
        load64(table, _STARTS),
        _spelling(table, number),
    )
    copy(spelling, token, size)
    store8(spelling, size, 10)
    store32(starts, number + 1, load32(starts, number) + size + 1)
    store64(slots, 2 * slot, head(token, size))
    store64(slots, 2 * slot + 1, size << 32 | number)
    store64(table, _COUNT, number + 1)
    return number


@kernel
def _rehash(table: int, old_slots: I64s) -> None:
    old, slots, shift = address_of(old_slots), load64(table, _SLOTS), load64(table, _SHIFT)
    for i in range(0, len(old_slots), 2):
        tag = load64(old, i + 1)
        if tag:
            slot = unsigned_shift(_hash(_spelling(table, tag & 0xFFFFFFFF), tag >> 32), shift)
            while load64(slots, 2 * slot + 1):
                slot = (slot + 1) & unsigned_shift(-1, shift)
            store64(slots, 2 * slot, load64(old, i))
            store64(slots, 2 * slot + 1, tag)
