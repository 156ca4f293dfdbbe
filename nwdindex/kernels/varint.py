"""Integers of seven bits a byte, the lowest first, with the top bit set on all but the last."""

from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import load8, store8


@inline
def get(at: int) -> tuple[int, int]:
    """A value, and the address after it."""
    value = shift = 0
    while load8(at, 0) >= 0x80:
        value |= (load8(at, 0) & 0x7F) << shift
        shift += 7
        at += 1
    return value | load8(at, 0) << shift, at + 1


@helper
def put(at: int, value: int) -> int:
    """Write a value, and return the address after it."""
    while value >= 0x80:
        store8(at, 0, value | 0x80)
        value >>= 7
        at += 1
    store8(at, 0, value)
    return at + 1
