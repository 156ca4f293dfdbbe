"""Steps for copying UTF-8 a word at a time while checking it."""

from nwdindex.kernels.jit import inline
from nwdindex.kernels.memory import trailing_zeros

EACH_BYTE = 0x0101010101010101
TOP_BITS = ~0x7F7F7F7F7F7F7F7F


@inline
def plain_bytes(word: int, a: int, b: int, c: int) -> int:
    """How many bytes come before `a`, `b`, `c`, a control character or a byte past ASCII."""
    stops = ((word ^ a * EACH_BYTE) - EACH_BYTE) | ((word ^ b * EACH_BYTE) - EACH_BYTE)
    stops |= ((word ^ c * EACH_BYTE) - EACH_BYTE) | (word - 0x20 * EACH_BYTE) | word
    return trailing_zeros(stops & TOP_BITS) >> 3


@inline
def utf8_size(word: int) -> int:
    """The size of the well-formed character past ASCII that a word starts with, or 0."""
    if word & 0xC0E0 == 0x80C0:
        return 2 if word & 0x1E else 0
    if word & 0xC0C0F0 == 0x8080E0:
        return 0 if word & 0x200F == 0 or word & 0x200F == 0x200D else 3  # too long; a surrogate
    plane = (word & 7) << 2 | word >> 12 & 3
    return 4 if word & 0xC0C0C0F8 == 0x808080F0 and 1 <= plane <= 16 else 0
