"""The bytes that the three passes leave for each other, and the classes of all others.

XML cannot carry control characters, so they are free to serve as marks. The first pass turns any
that it meets into a space.
"""

import string

import numpy as np

from nwdindex.kernels.arrays import Bytes
from nwdindex.kernels.utf8 import CONTROLS

END = 0  # follows every page, so that looking ahead needs no bounds check
JOIN = 1  # nothing to see, but what stands on its two sides cannot combine into markup
LINK = 2  # a JOIN where a link began
GAP = 3  # inline text was left out
# Separators, weakest first. Where several meet, the strongest counts.
WORD_END = 4
BLANK = 5
LINE = 6
PARAGRAPH = 7

NEWLINE, RETURN, SPACE = b"\n\r "
AMPERSAND, APOSTROPHE, BANG, COLON, DASH, DOT, EQUALS, HASH = b"&'!:-.=#"
PIPE, PLUS, QUOTE, SEMICOLON, SLASH, STAR, UNDERSCORE, COMMA = b'|+";/*_,'
LESS, GREATER, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET = b"<>{}[]"
OPEN_PAREN, CLOSE_PAREN, ZERO, LOWER_A, LOWER_X = b"()0ax"
NON_ASCII = 0x80
INLINE_SIGNS = b"<&'[:_"

_MARKUP = b"&|:'!-=_<>{}[]"
_FIRST_STAND_IN = 14


def _translation(before: bytes, after: bytes) -> Bytes:
    return np.frombuffer(bytes.maketrans(before, after), np.uint8)


def _hiding(characters: bytes) -> Bytes:
    return _translation(characters, bytes(_FIRST_STAND_IN + _MARKUP.index(c) for c in characters))


# A character that must not act as markup travels as a stand-in, which the last pass shows again.
HIDE = _hiding(_MARKUP)
HIDE_BUT_ENTITIES = _hiding(_MARKUP.removeprefix(b"&"))
HIDE_PIPES = _hiding(b"|")
HIDE_NOTHING = _hiding(b"")
JOIN_LINES = _translation(b"\n", b" ")
SHOW = _translation(bytes(HIDE[list(_MARKUP)]), _MARKUP)
FOLD = _translation(f"{string.ascii_uppercase}_".encode(), f"{string.ascii_lowercase} ".encode())

_DIGITS = string.digits.encode()
_MEMBERS = (
    _DIGITS,
    _DIGITS + string.ascii_letters.encode(),
    _DIGITS + b" .x_",
    b" ",
    bytes([SPACE, NEWLINE, LINE]),
    bytes([SPACE, JOIN, GAP, WORD_END, LINE, PARAGRAPH]),
    b" *#:;",
    bytes([LINK, NEWLINE, PARAGRAPH]) + b"<>[]{}",
    bytes([END, JOIN, LINK, WORD_END, LINE, PARAGRAPH]) + b'\n <>[]"',
    b".,;:!?)",
    CONTROLS + INLINE_SIGNS,
)
(
    DIGIT,
    ALPHANUMERIC,
    NUMERIC,
    INDENT,
    WHITE,
    UNSEEN,
    BULLET,
    NOT_IN_TITLE,
    NOT_IN_URL,
    CLOSING_PUNCTUATION,
    INLINE_MARKUP,
) = (1 << bit for bit in range(len(_MEMBERS)))
CLASSES = np.array(
    [sum(1 << bit for bit, members in enumerate(_MEMBERS) if c in members) for c in range(256)],
    np.uint16,
)
