"""The token rules for documents: one pass over UTF-8 that writes a u32 for each position.

The u32 is the token's number, 0 for a gap, plus a flag for each kind of unit that it starts.
"""

import string

import numpy as np

from nwdindex.kernels.arrays import Bytes, I32s, I64s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import (
    LANES,
    address_of,
    byte_matcher,
    copy,
    load8,
    load16,
    load32,
    store32,
    trailing_zeros,
)
from nwdindex.kernels.utf8 import PAST_ASCII
from nwdindex.text import characters as ch
from nwdindex.text import sentences
from nwdindex.text.analyzer import MAX_TOKEN_BYTES
from nwdindex.text.table import number_of

NEW_SENTENCE, NEW_LINE, NEW_PARAGRAPH = 1 << 28, 1 << 29, 1 << 30
NUMBER_MASK = NEW_SENTENCE - 1
END_OF_DOCUMENT = b"\xff"  # never part of UTF-8
TOKEN_TOO_LONG = -1

_END = 0xFF
_ALL_NEW = NEW_SENTENCE | NEW_LINE | NEW_PARAGRAPH
# What the text between two tokens held, besides the breaks above.
_VISIBLE, _OBJECT, _OPEN_STOP, _SPACED_STOP, _BLANK_SO_FAR = 1, 2, 4, 8, 16

_POINT_SPACE = 0x202E  # and, but for one bit, a comma and a space
_PLUS_PLUS = 0x2B2B
_CURLY_APOSTROPHE = 0x9980E2
# The bytes at which a token of ASCII letters may go on.
_MAY_CONTINUE = np.array([byte >= 0x80 or chr(byte) in "0123456789'+#" for byte in range(256)])
_letters_among = byte_matcher(string.ascii_letters.encode())
_foreign_among = byte_matcher(PAST_ASCII)


@inline
def _character(classes: int, at: int) -> tuple[int, int]:
    """The class and the size of the character at an address."""
    word = load32(at, 0)
    lead = word & 0xFF
    if lead < 0x80:
        return load8(classes, lead), 1
    if lead == _END:
        return ch.OTHER, 1
    code = (lead & 0x1F) << 6 | word >> 8 & 0x3F
    if lead < 0xE0:
        return load8(classes, code), 2
    code = (code & 0x3FF) << 6 | word >> 16 & 0x3F
    if lead < 0xF0:
        return load8(classes, code), 3
    return load8(classes, (code & 0x7FFF) << 6 | word >> 24 & 0x3F), 4


@inline
def _ascii_letters(at: int) -> int:
    """How many of the next `LANES` bytes in a row are ASCII letters. It takes no branch."""
    return trailing_zeros(~_letters_among(at))


@kernel
def drop_ignored(text: Bytes, size: int, class_table: Bytes) -> None:
    """Close the text up, in place, over the characters that count as not being there."""
    classes, at = address_of(class_table), address_of(text)
    end = at + size
    out = kept_from = at
    while at < end:
        foreign = _foreign_among(at)
        if not foreign:
            at += LANES
            continue
        at += trailing_zeros(foreign)
        kind, width = _character(classes, at)
        if kind == ch.IGNORED:
            out += copy(out, kept_from, at - kept_from)
            kept_from = at + width
        at += width
    if out != kept_from:
        copy(out, kept_from, end - kept_from)


@helper
def _token_end(classes: int, at: int, first: int) -> int:
    """Where the token ends that starts at `at` with a character of class `first`."""
    last = first
    at += _character(classes, at)[1]
    while True:
        kind, width = _character(classes, at)
        if kind == ch.MARK or (kind <= ch.NUMERAL and first != ch.UNSPACED):
            last = kind
        elif not (
            last == ch.DIGIT
            and load8(at, 0) | 2 == 46  # a comma or a point
            and _character(classes, at + 1)[0] == ch.DIGIT
        ):
            break
        at += width
    if first == ch.UNSPACED:
        return at
    apostrophe = load8(at, 0) == 39 or load32(at, 0) & 0xFFFFFF == _CURLY_APOSTROPHE
    if apostrophe and load8(at, -1) | 32 == 110 and load8(at, width) | 32 == 116:  # n't
        after = _character(classes, at + width + 1)[0]
        if after > ch.NUMERAL and after != ch.MARK:
            at += width + 1
    suffix = 1 if load8(at, 0) == 35 else 2 if load16(at, 0) == _PLUS_PLUS else 0
    after_letter = last <= ch.LETTER or last == ch.MARK
    if suffix and after_letter and _character(classes, at + suffix)[0] > ch.UNSPACED:
        at += suffix
    return at


@helper
def _separator(classes: int, at: int) -> tuple[int, int]:
    """Where the next token or the document's end is, and what lay before it."""
    seen = 0
    while load8(at, 0) != _END:
        kind, width = _character(classes, at)
        if kind <= ch.UNSPACED:
            break
        if ch.SPACE <= kind <= ch.CARRIAGE_RETURN:
            if seen & _OPEN_STOP:
                seen |= _SPACED_STOP
            if kind == ch.LINE_FEED or (kind == ch.CARRIAGE_RETURN and load8(at, 1) != 10):
                seen |= _ALL_NEW if seen & _BLANK_SO_FAR else NEW_LINE | _BLANK_SO_FAR
        else:
            seen &= ~_BLANK_SO_FAR
            if kind != ch.ZERO_WIDTH_SPACE:
                seen |= _VISIBLE
            if kind == ch.OBJECT:
                seen |= _OBJECT
            elif kind == ch.STOP:
                seen |= _OPEN_STOP
            elif kind == ch.HARD_STOP:
                seen |= NEW_SENTENCE
            elif kind == ch.COMMA:
                seen &= ~_OPEN_STOP
        at += width
    return at, seen


@helper
def _abbreviated(
    classes: int, start: int, end: int, number: int, kind: int, following: int
) -> bool:
    """Whether a token with a stop after it is an abbreviation, given the next class and number."""
    if load8(end, 0) != 46:
        return False
    if number <= sentences.LAST_NEVER_LAST:
        return True
    first, width = _character(classes, start)
    if first <= ch.UPPER and start + width == end:
        return not sentences.LAST_BEFORE_A_NUMBER < following <= sentences.LAST_OPENER
    return number <= sentences.LAST_BEFORE_A_NUMBER and kind == ch.DIGIT


@kernel
def scan(
    text: Bytes, class_table: Bytes, table: int, out: I32s, lengths: I64s, progress: I64s
) -> bool:
    """Scan documents, and note the number of positions of each in `lengths`.

    Returns False if the table must grow. `progress` holds the scan's state for the next call.
    """
    classes, stream = address_of(class_table), address_of(out)
    at = address_of(text) + progress[0]
    document, size, document_start = progress[1], progress[2], progress[3]
    last_start, last_number, last_kind, opening = progress[4], progress[5], progress[6], progress[7]
    while document < len(lengths):
        last_end = at
        # Nearly every token is ASCII letters after one space; those skip the general rules.
        letters = _ascii_letters(at + 1)
        if load8(at, 0) == 32 and letters:
            start, seen = at + 1, 0
        elif load16(at, 0) | 2 == _POINT_SPACE and 97 <= load8(at, 2) | 32 <= 122:
            start, seen = at + 2, _VISIBLE | (_OPEN_STOP | _SPACED_STOP) * (load8(at, 0) >> 1 & 1)
            letters = _ascii_letters(start)
        else:
            start, seen = _separator(classes, at)
            letters = _ascii_letters(start)
        if load8(start, 0) == _END:
            if lengths[document] == TOKEN_TOO_LONG:
                size = document_start
            else:
                lengths[document] = size - document_start
            at, document, document_start = start + 1, document + 1, size
            continue
        kind = _character(classes, start)[0]
        at = start + letters
        while letters == LANES:
            letters = _ascii_letters(at)
            at += letters
        if (at == start) | load8(address_of(_MAY_CONTINUE), load8(at, 0)):
            at = _token_end(classes, start, kind)
        if at - start > MAX_TOKEN_BYTES:
            lengths[document] = TOKEN_TOO_LONG
            continue
        number = number_of(table, start, at - start)
        if number == 0:
            progress[0] = last_end - address_of(text)
            progress[1], progress[2], progress[3] = document, size, document_start
            progress[4], progress[5] = last_start, last_number
            progress[6], progress[7] = last_kind, opening
            return False

        if size == document_start:
            seen = _ALL_NEW
        if seen:
            unspaced = ch.UNSPACED in (kind, last_kind)
            if not seen & NEW_PARAGRAPH and seen & (_VISIBLE if unspaced else _OBJECT):
                store32(stream, size, 0)
                size += 1
            if last_kind == ch.UNSPACED and seen & _OPEN_STOP and load8(last_end, 0) in (33, 63):
                seen |= NEW_SENTENCE  # ! or ?, where no space would follow
            # A small letter continues a sentence, unless the text does without capitals.
            if (
                seen & _SPACED_STOP
                and not seen & NEW_SENTENCE
                and (kind != ch.LOWER or opening == ch.LOWER)
                and not _abbreviated(classes, last_start, last_end, last_number, kind, number)
            ):
                seen |= NEW_SENTENCE
            if seen & NEW_SENTENCE:
                opening = kind
        store32(stream, size, number | seen & _ALL_NEW)
        size += 1
        last_start, last_number, last_kind = start, number, kind
    return True
