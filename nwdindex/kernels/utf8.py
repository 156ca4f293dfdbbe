"""Checking UTF-8 inside a kernel."""

from nwdindex.kernels.jit import inline

CONTROLS, PAST_ASCII = bytes(range(0x20)), bytes(range(0x80, 0x100))


@inline
def utf8_size(word: int) -> int:
    """The size of the well-formed character past ASCII that a word starts with, or 0."""
    if word & 0xC0E0 == 0x80C0:
        return 2 if word & 0x1E else 0
    if word & 0xC0C0F0 == 0x8080E0:
        return 0 if word & 0x200F == 0 or word & 0x200F == 0x200D else 3  # too long; a surrogate
    plane = (word & 7) << 2 | word >> 12 & 3
    return 4 if word & 0xC0C0C0F8 == 0x808080F0 and 1 <= plane <= 16 else 0
