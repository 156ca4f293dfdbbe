"""Pairs of operands as pairs of numbers, which is most of the cost of counting small lists."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized

import numpy as np

from nwdindex.errors import UsageError
from nwdindex.kernels.arrays import I64s
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import load64, unsigned_shift
from nwdindex.query.expression import Operand

_SLOT_BITS = 16
_MULTIPLIER = 0x2545F4914F6CDD1D


@kernel
def _number_objects(pointers: int, slots: I64s, firsts: I64s, numbers: I64s) -> int:
    """Number objects by their identity. Returns how many differ, or -1 if `firsts` is too short."""
    distinct = 0
    for i in range(len(numbers)):
        slot = unsigned_shift(load64(pointers, i) * _MULTIPLIER, 64 - _SLOT_BITS)
        while slots[slot] and load64(pointers, firsts[slots[slot] - 1]) != load64(pointers, i):
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            if distinct == len(firsts):
                return -1
            firsts[distinct], slots[slot] = i, distinct + 1
            distinct += 1
        numbers[i] = slots[slot] - 1
    return distinct


def _holds_terms(kind: type) -> bool:
    """A string of two letters, numpy's too, would otherwise pass for a pair."""
    return issubclass(kind, Sized) and not issubclass(kind, str)


def numbered(pairs: Iterable[Sequence[Operand]]) -> tuple[list[Operand], I64s]:
    """The distinct operands, and a row for each pair with the places of its two."""
    pairs = pairs if isinstance(pairs, list) else list(pairs)
    if not (all(map(_holds_terms, set(map(type, pairs)))) and set(map(len, pairs)) <= {2}):
        odd = next(pair for pair in pairs if not _holds_terms(type(pair)) or len(pair) != 2)
        raise UsageError(f"a pair is two terms, and {odd!r:.60} is not")

    # Pairs that a program has made repeat the very same objects, which need be hashed only once.
    objects = np.fromiter(itertools.chain.from_iterable(pairs), object, 2 * len(pairs))
    numbers = np.empty(len(objects), np.int64)
    slots, firsts = np.zeros(1 << _SLOT_BITS, np.int64), np.empty(1 << _SLOT_BITS - 1, np.int64)
    distinct = _number_objects(objects.ctypes.data, slots, firsts, numbers)
    flat = (objects[firsts[:distinct]] if distinct >= 0 else objects).tolist()
    known: dict[Operand, int] = defaultdict(itertools.count().__next__)
    places = np.fromiter(map(known.__getitem__, flat), np.int64, len(flat))
    return list(known), (places[numbers] if distinct >= 0 else places).reshape(-1, 2)
