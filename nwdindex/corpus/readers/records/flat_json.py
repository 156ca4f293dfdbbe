"""JSON Lines whose records are flat and have the same keys, cut into columns without the GIL.

A JSON library holds the GIL and makes a string that must be encoded again, which caps a build at
about two cores. This kernel takes only the plainest valid lines; the library gets all others.
"""

import itertools
from collections.abc import Collection, Sequence

import msgspec
import numpy as np

from nwdindex.corpus.texts import Plain, has_markup
from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import (
    LANES,
    address_of,
    copy,
    load8,
    load16,
    load32,
    store8,
    store32,
)
from nwdindex.kernels.strings import Strings, common_prefix
from nwdindex.kernels.utf8 import plain_copier, utf8_size

_UNUSUAL = 0
_SLACK = 2 * LANES
# What is done with a key's value.
_SKIP, _KEEP, _KEEP_STRING = range(3)

_QUOTE, _BACKSLASH, _LINE_FEED, _RETURN, _OPEN, _CLOSE, _COMMA, _COLON, _POINT = b'"\\\n\r{},:.'
_NULL, _TRUE, _FALS, _SLASH_U = (
    int.from_bytes(w, "little") for w in (b"null", b"true", b"fals", b"\\u")
)
_ESCAPES = np.zeros(256, np.uint8)
_ESCAPES[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_HEX = np.full(256, 0xFF, np.uint8)
_HEX[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]
_copy_plain = plain_copier(b'"\\')


@helper
def _hex(at: int) -> int:
    value = 0
    for i in range(4):
        digit = load8(address_of(_HEX), load8(at, i))
        if digit > 15:
            return -1
        value = value << 4 | digit
    return value


@helper
def _code_point(at: int, out: int) -> tuple[int, int]:
    """Write a \\u escape, or a surrogate pair of them, as UTF-8."""
    code, at = _hex(at + 2), at + 6
    if code >> 10 == 0x36 and load16(at, 0) == _SLASH_U and _hex(at + 2) >> 10 == 0x37:
        code, at = 0x10000 + ((code & 0x3FF) << 10 | _hex(at + 2) & 0x3FF), at + 6
    if code < 0 or code >> 11 == 0x1B:
        return _UNUSUAL, out
    trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    spelt = 0
    for _ in range(trailing):
        spelt, code = (spelt | 0x80 | code & 0x3F) << 8, code >> 6
    store32(out, 0, spelt | code | (0xF0E0C000 >> 8 * trailing & 0xFF))
    return at, out + trailing + 1


@helper
def _string(at: int, out: int) -> tuple[int, int]:
    """Unescape up to the closing quote, and return the addresses after it and after the text."""
    while at != _UNUSUAL:
        at, out = _copy_plain(at, out)
        if load8(at, 0) == _QUOTE:
            return at + 1, out
        if load16(at, 0) == _SLASH_U:
            at, out = _code_point(at, out)
        elif load8(at, 0) == _BACKSLASH:
            meant = store8(out, 0, load8(address_of(_ESCAPES), load8(at, 1)))
            at, out = at + 2 if meant else _UNUSUAL, out + 1
        else:
            size = utf8_size(store32(out, 0, load32(at, 0)))
            at, out = at + size if size else _UNUSUAL, out + size
    return at, out


@helper
def _digits_end(at: int) -> int:
    while 48 <= load8(at, 0) <= 57:
        at += 1
    return at


@helper
def _value(at: int, out: int, use: int) -> tuple[int, int]:
    if load8(at, 0) == _QUOTE:
        return _string(at + 1, out)
    end = _digits_end(at)
    if use == _KEEP_STRING or end - at > 18 or (end - at > 1 and load8(at, 0) == 48):
        return _UNUSUAL, out
    if end > at and use == _SKIP and load8(end, 0) == _POINT and _digits_end(end + 1) > end + 1:
        return _digits_end(end + 1), out
    if end > at:
        return end, out + copy(out, at, end - at)
    if load32(at, 0) == _NULL or (use == _SKIP and load32(at, 0) == _TRUE):
        return at + 4, out
    return at + 5 if use == _SKIP and load32(at, 0) == _FALS and load8(
        at, 4
    ) == 101 else _UNUSUAL, out


@helper
def _after(at: int, mark: int) -> int:
    """The address after a punctuation mark and the one space that may follow it."""
    if at == _UNUSUAL or load8(at, 0) != mark:
        return _UNUSUAL
    return at + 1 + (load8(at, 1) == 32)


@kernel
def _cut(data: bytes, padded: Bytes, keys: I64s, out: Bytes, ends: I64s) -> int:
    """Write the kept values and where each ends; return their number, or -1 for an unusual line.

    A row of `keys` is the address and size of a quoted key, and the use of its value.
    """
    at, text, values = address_of(padded), address_of(out), 0
    last = at + copy(at, address_of(data), len(data))
    store8(last, 0, _LINE_FEED)
    while at < last:
        for key in range(len(keys)):
            at, size = _after(at, _COMMA if key else _OPEN), keys[key, 1]
            if at == _UNUSUAL or common_prefix(at, keys[key, 0], size) < size:
                return -1
            at = _after(at + size, _COLON)
            if at == _UNUSUAL:
                return -1
            at, end = _value(at, text, keys[key, 2])
            if keys[key, 2] != _SKIP:
                text, values = end, values + 1
                ends[values] = end - address_of(out)
        at = _after(at, _CLOSE)
        if at == _UNUSUAL or load8(at, load8(at, 0) == _RETURN) != _LINE_FEED:
            return -1
        at += 1 + (load8(at, 0) == _RETURN)
    return values


def flat_columns(
    data: bytes, keys: Sequence[str], wanted: Collection[str], text: str
) -> dict[str, list[bytes]] | None:
    """The wanted columns, if every line has just these keys, in order, and `text` is a string."""
    quoted = Strings.from_lines(b"".join(msgspec.json.encode(key) + b"\n" for key in keys))
    uses = [(key in wanted) + (key == text) for key in keys]
    table = np.column_stack([quoted.starts + quoted.data.ctypes.data, quoted.sizes, uses])
    padded, out = np.empty(len(data) + _SLACK, np.uint8), np.empty(len(data) + _SLACK, np.uint8)
    padded[-_SLACK:] = 0
    ends = np.empty(len(data) // 4 + 2, np.int64)  # a value and its key take four bytes or more
    ends[0] = 0
    count = _cut(data, padded, table, out, ends)
    if count < 0:
        return None
    joined = out[: ends[count]].tobytes()
    values = [joined[start:end] for start, end in itertools.pairwise(ends[: count + 1].tolist())]
    kept = [key for key in keys if key in wanted]
    column = list if has_markup(joined) else Plain  # one look spares one at each value
    return {key: column(values[place :: len(kept)]) for place, key in enumerate(kept)}
