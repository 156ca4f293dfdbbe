"""Lifts the wikitext out of a chunk of a dump, which leaves the XML parser a twentieth of it.

Only text as MediaWiki writes it is taken: with anything else the whole chunk goes to the parser.
"""

import itertools
from typing import NamedTuple

import numpy as np

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import (
    LANES,
    address_of,
    copy,
    load8,
    load32,
    load64,
    store8,
    store32,
)
from nwdindex.kernels.utf8 import plain_copier, utf8_size

_UNUSUAL = 0
_SLACK = 2 * LANES
_DIGITS = 7
_LESS, _GREATER, _AMPERSAND, _QUOTE, _SLASH, _SPACE, _BANG, _QUESTION, _COLON = b'<>&"/ !?:'
_LT, _GT, _AMP, _QUOT, _TEXT, _END_TEXT = (
    int.from_bytes(word, "little")
    for word in (b"&lt;", b"&gt;", b"&amp;", b"&quot;", b"<text", b"</text>")
)
_copy_plain = plain_copier(b"<>&")


class Lifted(NamedTuple):
    frame: bytes
    """The XML, with a number in place of each `<text>` element's content."""
    texts: list[bytes]


@helper
def _unescape(at: int, out: int) -> tuple[int, int]:
    """Copy up to `</text>`, and return its address and that after the text."""
    while True:
        at, out = _copy_plain(at, out)
        word = load64(at, 0)
        if word & 0xFF in (9, 10):
            size, meant = 1, word
        elif word & 0xFFFFFFFF in (_LT, _GT):
            size, meant = 4, _LESS if word & 0xFFFFFFFF == _LT else _GREATER
        elif word & 0xFFFFFFFFFFFF == _QUOT:
            size, meant = 6, _QUOTE
        elif word & 0xFFFFFFFFFF == _AMP:
            size, meant = 5, _AMPERSAND
        else:
            size = utf8_size(store32(out, 0, load32(at, 0)))
            if size == 0 or word & 0xFEFFFF == 0xBEBFEF:  # XML bars U+FFFE and U+FFFF
                return at if word & 0xFFFFFFFFFFFFFF == _END_TEXT else _UNUSUAL, out
            at, out = at + size, out + size
            continue
        store8(out, 0, meant)
        at, out = at + size, out + 1


@kernel
def _lift(data: bytes, padded: Bytes, frame: Bytes, texts: Bytes, ends: I64s) -> tuple[int, int]:
    """Return the number of texts, or -1, and the size of the frame."""
    at, kept, text = address_of(padded), address_of(frame), address_of(texts)
    last = at + copy(at, address_of(data), len(data))
    count = tag = quotes = 0  # `tag` is where the tag starts that is open
    while at < last:
        byte = store8(kept, 0, load8(at, 0))
        at, kept = at + 1, kept + 1
        quotes += byte == _QUOTE
        if byte == _LESS:
            tag, quotes = at - 1, 0
            if load8(at, 0) in (_BANG, _QUESTION):
                return -1, 0  # a comment or CDATA may hold what only looks like a tag
        elif tag and (byte == 39 or (byte == _COLON and load64(at, 0) & 0xFFFFFFFF == _TEXT >> 8)):
            if quotes & 1 == 0:
                return -1, 0  # single quotes, or a text element under a prefix
        elif byte == _GREATER and tag and quotes & 1 == 0:
            name_ends = load8(tag, 5) <= _SPACE or tag + 6 == at
            named = load64(tag, 0) & 0xFFFFFFFFFF == _TEXT and name_ends
            tag = 0
            if named and load8(at, -2) != _SLASH and load64(at, 0) & 0xFFFFFFFFFFFFFF != _END_TEXT:
                at, text = _unescape(at, text)
                if at == _UNUSUAL:
                    return -1, 0
                number = count
                for digit in range(_DIGITS):
                    store8(kept, _DIGITS - 1 - digit, 48 + number % 10)
                    number //= 10
                count, kept = count + 1, kept + _DIGITS
                ends[count] = text - address_of(texts)
    return count, kept - address_of(frame)


def lift_texts(data: bytes) -> Lifted | None:
    """`data` may have some megabytes: a text's number has seven digits."""
    padded, frame, texts = (np.empty(size * len(data) + _SLACK, np.uint8) for size in (1, 2, 1))
    padded[-_SLACK:] = 0
    ends = np.empty(len(data) // len("<text></text>") + 2, np.int64)
    ends[0] = 0
    count, size = _lift(data, padded, frame, texts, ends)
    if count < 0:
        return None
    bounds = itertools.pairwise(ends[: count + 1].tolist())
    return Lifted(frame[:size].tobytes(), [texts[start:end].tobytes() for start, end in bounds])
