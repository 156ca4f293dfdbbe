"""Character classes, pinned to one Unicode version so that every Python finds the same tokens.

Each line of characters.txt gives the code point at which a class starts. The file is the output
of tools/make_character_table.py.
"""

import bisect
import functools
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from nwdindex.kernels.arrays import Bytes

UNICODE_VERSION = "14.0.0"

# The order matters: up to NUMERAL a class starts a word, up to UNSPACED a token.
LOWER, UPPER, LETTER, DIGIT, NUMERAL, UNSPACED, MARK = range(7)
SPACE, LINE_FEED, CARRIAGE_RETURN, ZERO_WIDTH_SPACE = range(7, 11)
OBJECT, STOP, HARD_STOP, COMMA, OTHER, IGNORED = range(11, 17)
# Only a version of the rules gives these.
APOSTROPHE, SUPERSCRIPT, SUBSCRIPT, MIDDLE_DOT, GERSHAYIM, WIDE_POINT = range(17, 23)


@functools.cache
def _ranges() -> tuple[list[int], list[int]]:
    cells = Path(__file__).with_suffix(".txt").read_text("ascii").split()
    return [int(start, 16) for start in cells[::2]], [globals()[name] for name in cells[1::2]]


def class_of(code_point: int) -> int:
    starts, classes = _ranges()
    return classes[bisect.bisect_right(starts, code_point) - 1]


def ranges_of(wanted: int) -> list[tuple[int, int]]:
    """The first and last code point of each stretch of a class."""
    starts, classes = _ranges()
    stretches = zip(starts, [*starts[1:], sys.maxunicode + 1], classes, strict=True)
    return [(start, end - 1) for start, end, kind in stretches if kind == wanted]


def class_table(exceptions: Mapping[int, str]) -> Bytes:
    """The class of every number that four bytes of UTF-8 can spell."""
    starts, classes = _ranges()
    table = np.repeat(np.array(classes, np.uint8), np.diff(starts, append=1 << 21))
    for kind, members in exceptions.items():
        table[list(map(ord, members))] = kind
    return table
