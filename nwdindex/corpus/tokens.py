"""A tagged document as a table of its tokens, from which its text follows.

    NAME TAB NAME ...       the layers. The one after a * is written, and an empty name is left out
    VALUE TAB VALUE ...     a token. It may have fewer values, or more
    MARK flags              how the next token is parted from the last, if not by a space
    FORM count text         what is written for the next tokens, as `del` is for `de` and `el`

The flags are one character, `@` plus their bits. A count is `0` plus the number.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nwdindex.corpus.batches import BadRecordError
from nwdindex.kernels.arrays import Bytes, I32s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, copy, load8, store8
from nwdindex.kernels.strings import PADDING, common_prefix
from nwdindex.store.breaks import DOCUMENT, GLUED, LINE, PARAGRAPH

MAX_ROW_BYTES = 64 << 10
MAX_PARTS = 64
"""The tokens of one written form."""

MARK, _FORM = 1, 2
_TAB, _LINE_FEED, _SPACE, _ZERO = b"\t\n 0"
_RESERVED = re.compile("[\0-\2]")
_NOT_IN_VALUES = re.compile("[\0-\2\t\n\r]")


def header(layers: Sequence[str], written: int = 0) -> str:
    return "\t".join("*" * (at == written) + name for at, name in enumerate(layers)) + "\n"


def columns_of(header: bytes) -> tuple[list[str], int]:
    """The names of a table's columns, and which of them is written."""
    names = header.decode().split("\t")
    written = next(at for at, name in enumerate(names) if name.startswith("*"))
    return [name.removeprefix("*") for name in names], written


def mark(flags: int) -> str:
    return f"{MARK:c}{64 + flags:c}\n"


def form(text: str, tokens: int) -> str:
    if not 0 < tokens <= MAX_PARTS:
        raise BadRecordError(f"a written word has from 1 to {MAX_PARTS} parts, not {tokens}")
    return f"{_FORM:c}{_ZERO + tokens:c}{row([text])}"


def row(values: Sequence[str]) -> str:
    return "\t".join([_NOT_IN_VALUES.sub(" ", value) for value in values]) + "\n"


def as_rows(lines: str) -> str:
    """Lines of values between tabs, without what a table would take for its own."""
    return _RESERVED.sub("", lines) if "\0" in lines or "\1" in lines or "\2" in lines else lines


class Laid(NamedTuple):
    """Tables as text. The arrays have an item for each token."""

    text: Bytes
    rows: I32s
    """Where its values start among the tables."""
    spans: I32s
    """Where it starts and ends in the text of its document."""
    breaks: Bytes
    """The flags of `store.breaks`, as the tables gave them."""


@inline
def cell(at: int, column: int) -> tuple[int, int]:
    """Where a value of a row starts and ends, less any spaces. Both are 0 if the row lacks it."""
    for _ in range(column):
        while load8(at, 0) != _TAB:
            if load8(at, 0) == _LINE_FEED:
                return 0, 0
            at += 1
        at += 1
    while load8(at, 0) == _SPACE:
        at += 1
    end = at
    while load8(end, 0) != _TAB and load8(end, 0) != _LINE_FEED:
        end += 1
    while end > at and load8(end, -1) == _SPACE:
        end -= 1
    return at, end


@inline
def _is_not(start: int, end: int) -> bool:
    """Whether it is the n't that taggers cut from its word."""
    size, apostrophe = end - start, load8(start, 1)
    is_marked = (size == 3 and apostrophe == 39) or (size == 5 and load8(start, 3) == 0x99)
    return is_marked and load8(start, 0) | 32 == 110 and load8(end, -1) | 32 == 116


@helper
def _put(out: int, flags: int, start: int, end: int) -> int:
    """Write what parts a token from the last, and then the token. Returns where that ends."""
    if flags & (PARAGRAPH | LINE) and not flags & DOCUMENT:
        store8(out, 0, _LINE_FEED)
        store8(out, 1, _LINE_FEED)
        out += 2 if flags & PARAGRAPH else 1
    elif not flags & (GLUED | DOCUMENT):
        store8(out, 0, _SPACE)
        out += 1
    return out + copy(out, start, end - start)


@kernel
def _lay_out(
    tables: bytes, size: int, written: int, text: Bytes, rows: I32s, spans: I32s, breaks: Bytes
) -> tuple[int, int]:
    """The number of tokens and the size of the text; or -1 and where a bad row starts."""
    base = at = address_of(tables)
    origin = out = address_of(text)
    count = parts = form_start = form_end = rest = 0
    flags = DOCUMENT
    while at < base + size:
        line, kind = at, load8(at, 0)
        while load8(at, 0) != _LINE_FEED:
            at += 1
        at += 1
        if kind == MARK:
            flags |= load8(line, 1) & 63
            continue
        if kind == _FORM:
            form_start, form_end = cell(line + 2, 0)
            parts, rest = load8(line, 1) - _ZERO if form_end > form_start else 0, 0
            continue
        start, end = cell(line, written)
        if at - line > MAX_ROW_BYTES or (not start and kind != _LINE_FEED):
            return -1, line - base
        if start == end:
            parts -= parts > 0
            continue
        if flags & DOCUMENT:
            origin = out
        elif _is_not(start, end) and 97 <= load8(out, -1) | 32 <= 122:
            flags |= GLUED
        if not parts:
            out = _put(out, flags, start, end)
            first, last = out - (end - start), out
        else:
            if not rest:
                out = _put(out, flags, form_start, form_end)
                first = rest = out - (form_end - form_start)
            # A part has a stretch of its own as long as the parts spell the form.
            is_spelt = (
                end - start <= out - rest and common_prefix(rest, start, end - start) == end - start
            )
            if is_spelt:
                flags |= GLUED if rest > first else 0
                first = rest
            parts -= 1
            last = rest = rest + end - start if is_spelt and parts else out
        rows[count], breaks[count] = line - base, flags
        spans[count, 0], spans[count, 1] = first - origin, last - origin
        count, flags = count + 1, 0
    return count, out - address_of(text)


def lay_out(tables: bytes, size: int, written: int) -> Laid:
    """Of `size` bytes of rows, with `PADDING` after. A `mark` of `DOCUMENT` parts the tables."""
    most = tables.count(b"\n")
    text = np.empty(len(tables) + 2 * most, np.uint8)
    rows, spans = np.empty(most, np.int32), np.empty((most, 2), np.int32)
    breaks = np.empty(most, np.uint8)
    count, size = _lay_out(tables, size, written, text, rows, spans, breaks)
    if count < 0:
        bad = tables[size : tables.index(b"\n", size)]
        shown = repr(bad[:60].decode(errors="replace"))
        raise BadRecordError(
            f"the token {shown} has over {MAX_ROW_BYTES:,} bytes"
            if len(bad) >= MAX_ROW_BYTES
            else f"the line {shown} lacks the column of words"
        )
    return Laid(text[:size], rows[:count], spans[:count], breaks[:count])


def text_of(table: bytes) -> bytes:
    head, _, rows = table.partition(b"\n")
    return lay_out(rows + PADDING, len(rows), columns_of(head)[1]).text.tobytes()
