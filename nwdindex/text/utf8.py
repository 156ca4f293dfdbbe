"""The class of a character of UTF-8, for kernels."""

from nwdindex.kernels.jit import inline
from nwdindex.kernels.memory import load8, load32
from nwdindex.text import characters as ch

END = 0xFF
"""Follows each document, and is never part of UTF-8."""


@inline
def character_at(classes: int, at: int) -> tuple[int, int]:
    """The class and the size of the character at an address."""
    word = load32(at, 0)
    lead = word & 0xFF
    if lead < 0x80:
        return load8(classes, lead), 1
    if lead == END:
        return ch.OTHER, 1
    code = (lead & 0x1F) << 6 | word >> 8 & 0x3F
    if lead < 0xE0:
        return load8(classes, code), 2
    code = (code & 0x3FF) << 6 | word >> 16 & 0x3F
    if lead < 0xF0:
        return load8(classes, code), 3
    return load8(classes, (code & 0x7FFF) << 6 | word >> 24 & 0x3F), 4


@inline
def character_before(classes: int, at: int) -> tuple[int, int]:
    """The class and the address of the character that ends at an address."""
    at -= 1
    while load8(at, 0) & 0xC0 == 0x80:
        at -= 1
    return character_at(classes, at)[0], at
