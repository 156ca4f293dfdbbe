"""The open-addressing table that numbers the distinct tokens of a run.

A slot is a token's first twelve bytes, padded with zeros, and its u32 number. That settles nearly
every look-up in one cache line; a longer token is compared in full, because a collision would be a
wrong count. The tokens themselves lie in an arena, each followed by a line feed.
"""

from collections.abc import Iterator

import numpy as np

from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import (
    copy,
    load32,
    load64,
    store8,
    store32,
    store64,
    unsigned_shift,
)
from nwdindex.kernels.strings import compare, head

# The fields of the state that kernels see.
_SLOTS, _SHIFT, _ARENA, _STARTS, _COUNT, _MAX_COUNT = range(6)
_MULTIPLIER = 0x2545F4914F6CDD1D
_FIRST_BITS = 12
_KEY_BYTES = 12


class TokenTable:
    """Number 0 is reserved, and stands for the empty string."""

    def __init__(self, max_count: int) -> None:
        self._slots = np.zeros(2 << _FIRST_BITS, np.int64)
        self._arena = np.full(1, ord("\n"), np.uint8)
        self._starts = np.array([0, 1], np.int32)
        self.state = np.array([self._slots.ctypes.data, 64 - _FIRST_BITS, 0, 0, 1, max_count])

    def __len__(self) -> int:
        return int(self.state[_COUNT])

    @property
    def used(self) -> int:
        return int(self._starts[len(self)])

    @property
    def addresses(self) -> tuple[int, int]:
        """Of the arena, and of where each token starts in it. `reserve` moves them."""
        return self._arena.ctypes.data, self._starts.ctypes.data

    def lines(self) -> bytes:
        return self._arena[: self._starts[len(self)]].tobytes()

    def longer_than(self, size: int, first: int) -> Iterator[tuple[int, bytes]]:
        """The long tokens from number `first` on, each after its number."""
        starts = self._starts[first : len(self) + 1]
        for i in np.flatnonzero(np.diff(starts) > size).tolist():
            yield first + i, self._arena[starts[i] : starts[i + 1] - 1].tobytes()

    def reserve(self, text_size: int) -> None:
        """Make room for any tokens of that much text. Untouched room costs no memory."""
        used = int(self._starts[len(self)])
        if len(self._arena) < used + 2 * text_size + _KEY_BYTES:
            arena = np.empty(2 * used + 3 * text_size + _KEY_BYTES, np.uint8)
            arena[:used] = self._arena[:used]
            self._arena = arena
        if len(self._starts) <= len(self) + text_size:
            starts = np.empty(2 * (len(self) + text_size), np.int32)
            starts[: len(self) + 1] = self._starts[: len(self) + 1]
            self._starts = starts
        self.state[_ARENA], self.state[_STARTS] = self._arena.ctypes.data, self._starts.ctypes.data

    def grow(self) -> None:
        self._slots = np.zeros(4 * len(self._slots), np.int64)
        self.state[_SLOTS] = self._slots.ctypes.data
        self.state[_SHIFT] -= 2
        _rehash(self.state.ctypes.data)


@inline
def _key(token: int, size: int) -> tuple[int, int]:
    """Bytes 0 to 7 and bytes 8 to 11, without a branch on the size."""
    return head(token, size), load32(token, 2) & (1 << 8 * min(max(size - 8, 0), 4)) - 1


@inline
def _hash(token: int, size: int) -> int:
    first, second = _key(token, size)
    mixed = (first ^ second * _MULTIPLIER) * _MULTIPLIER
    for done in range(_KEY_BYTES, size, 8):
        mixed = (mixed ^ unsigned_shift(mixed, 29) ^ head(token + done, size - done)) * _MULTIPLIER
    return mixed


@inline
def _spelling(table: int, number: int) -> int:
    return load64(table, _ARENA) + load32(load64(table, _STARTS), number)


@inline
def _size(table: int, number: int) -> int:
    return _spelling(table, number + 1) - _spelling(table, number) - 1


@inline
def number_of(table: int, token: int, size: int) -> int:
    """The token's number, which is new if the token is; or 0 if the table is full."""
    slots, shift = load64(table, _SLOTS), load64(table, _SHIFT)
    first, second = _key(token, size)
    place = unsigned_shift(_hash(token, size), shift)
    while True:
        slot = slots + 16 * place
        number = load32(slot, 3)
        if (load64(slot, 0) ^ first) | (load32(slot, 2) ^ second) == 0:
            if size < _KEY_BYTES or not compare(
                token, size, _spelling(table, number), _size(table, number)
            ):
                return number
        elif number == 0:
            return _insert(table, slot, token, size)
        place = (place + 1) & unsigned_shift(-1, shift)


@helper
def _insert(table: int, slot: int, token: int, size: int) -> int:
    number = load64(table, _COUNT)
    if number >= min(load64(table, _MAX_COUNT), 1 << 63 - load64(table, _SHIFT)):
        return 0
    starts, spelling = load64(table, _STARTS), _spelling(table, number)
    copy(spelling, token, size)
    store8(spelling, size, 10)
    store32(starts, number + 1, load32(starts, number) + size + 1)
    first, second = _key(token, size)
    store64(slot, 0, first)
    store64(slot, 1, number << 32 | second)
    store64(table, _COUNT, number + 1)
    return number


@kernel
def _rehash(table: int) -> None:
    """In the order of the numbers, which reads the arena once and puts common tokens first."""
    slots, shift = load64(table, _SLOTS), load64(table, _SHIFT)
    for number in range(1, load64(table, _COUNT)):
        token, size = _spelling(table, number), _size(table, number)
        place = unsigned_shift(_hash(token, size), shift)
        while load64(slots, 2 * place + 1):
            place = (place + 1) & unsigned_shift(-1, shift)
        first, second = _key(token, size)
        store64(slots, 2 * place, first)
        store64(slots, 2 * place + 1, number << 32 | second)
