"""The forward stream: the terms and the text at any positions of a segment, read from its sheets.

Positions are asked for as ranges: start, end, start, end... in any order, and they may overlap.
"""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nwdindex.kernels.arrays import Bytes, Flags, I32s, I64s, U32s, offsets_of
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, copy, load8, load32, load64, store32, trailing_zeros
from nwdindex.segment import layout, sheet
from nwdindex.segment.reader import Segment
from nwdindex.segment.sheet import BLOCK_MASK, BLOCK_SHIFT, Sheet
from nwdindex.store.paged import BASE, PagedWriter
from nwdindex.store.trust import trust

# A row of the table of sheets has the offset of each part, and then these.
_TERMS, _END, _FIRST_POSITION = range(len(sheet.PARTS), len(sheet.PARTS) + 3)
_ROW_FIELDS = _FIRST_POSITION + 1
_ROW_SIZE = 8 * _ROW_FIELDS
_SPACE = 32
_LONG_RANGE = 1 << 13
"""So many positions need most pages of a sheet's terms, which are then checked at once."""


class Text(NamedTuple):
    """Some ranges' text, end to end. A range takes in the separator after its last word."""

    text: str
    bounds: I64s
    """Where each range starts in `text`, and then where the last one ends."""
    words: I64s
    """For each position of each range, where its word starts and ends. A gap's is empty."""


class Symbols(NamedTuple):
    """Those of one sheet."""

    text: Bytes
    starts: U32s
    flagged: I32s
    """Their terms, as `Forward.flagged_terms` gives them."""


def write_sheets(out: PagedWriter, sheets: Iterable[Sheet]) -> None:
    table, first = [], 0
    with out.section("stream"):
        for one in sheets:
            row = []
            for pieces in one.parts:
                row.append(out.size)
                for piece in pieces:
                    out.append(piece)
            row.append(out.append((one.terms + 1 << 1 | one.capitals).astype(np.int32)))
            table.append([*row, out.size, first])
            first += one.positions
    out.add("sheets", np.array(table, np.int64))


@inline
def _part(segment: int, row: int, part: int) -> int:
    return load64(segment, BASE) + load64(row, part)


@inline
def _item(segment: int, row: int, part: int, first: int, end: int) -> tuple[int, int]:
    """Where some items of a part start and end, by the table that follows it. Both are checked."""
    starts = _part(segment, row, part + 1)
    start = load32(trust(segment, starts + 4 * first, 4), 0)
    size = load32(trust(segment, starts + 4 * end, 4), 0) - start
    start = trust(segment, _part(segment, row, part) + start, size)
    return start, start + size


@helper
def _sheet_at(segment: int, position: int) -> tuple[int, int, int]:
    """The row of a position's sheet, its first position, and a limit for the others."""
    size = load64(segment, layout.SHEET_BYTES)
    row = trust(segment, load64(segment, layout.SHEETS), size)
    last, rows = row + size - _ROW_SIZE, size // _ROW_SIZE
    while rows > 1:
        half = rows >> 1
        row += (
            half * _ROW_SIZE if load64(row + half * _ROW_SIZE, _FIRST_POSITION) <= position else 0
        )
        rows -= half
    end = load64(row + _ROW_SIZE, _FIRST_POSITION) if row < last else 1 << 31
    return row, load64(row, _FIRST_POSITION), end


@helper
def _read_symbols(segment: int, row: int, start: int, end: int, out: int) -> None:
    """Write the symbols between two positions of one sheet."""
    at, _ = _item(segment, row, sheet.CODES, start >> BLOCK_SHIFT, end + BLOCK_MASK >> BLOCK_SHIFT)
    for _ in range(start & BLOCK_MASK):
        at += trailing_zeros(load8(at, 0)) + 1
    for i in range(end - start):
        at = _put_code(at, out, i)


@helper
def in_capitals(segment: int, start: int, end: int, room: int) -> bool:
    """Whether a range of one document is free of small letters. `room` takes its symbols."""
    row, first, _ = _sheet_at(segment, start)
    _read_symbols(segment, row, start - first, end - first, room)
    terms, found = _part(segment, row, _TERMS), 1
    for i in range(end - start):
        found &= load32(trust(segment, terms + 4 * load32(room, i), 4), 0)
    return found != 0


@helper
def _read_blocks(segment: int, row: int, first: int, end: int, out: int) -> None:
    """As `_read_symbols`, for whole blocks in fours: each code has to wait for the one before."""
    _item(segment, row, sheet.CODES, first, end)
    codes, size = _part(segment, row, sheet.CODES), BLOCK_MASK + 1
    starts = trust(segment, _part(segment, row, sheet.CODES + 1) + 4 * first, 4 * (end - first))
    for block in range(0, end - first, 4):
        a, b = codes + load32(starts, block), codes + load32(starts, block + 1)
        c, d = codes + load32(starts, block + 2), codes + load32(starts, block + 3)
        for i in range(block * size, (block + 1) * size):
            a, b = _put_code(a, out, i), _put_code(b, out, i + size)
            c, d = _put_code(c, out, i + 2 * size), _put_code(d, out, i + 3 * size)


@inline
def _put_code(at: int, out: int, i: int) -> int:
    symbol, at = sheet.read_code(at)
    store32(out, i, symbol)
    return at


@kernel
def _read_terms(segment: int, ranges: I32s, stored: I32s) -> None:
    out, i = address_of(stored), 0
    while i < len(ranges):
        start = load32(address_of(ranges), i)
        while i + 2 < len(ranges) and ranges[i + 1] == ranges[i + 2]:
            i += 2
        while start < ranges[i + 1]:
            row, first, limit = _sheet_at(segment, start)
            end, terms = min(ranges[i + 1], limit), _part(segment, row, _TERMS)
            if end - start >= _LONG_RANGE and not start - first & BLOCK_MASK:
                end -= (end - start) % (4 << BLOCK_SHIFT)
                _read_blocks(
                    segment, row, start - first >> BLOCK_SHIFT, end - first >> BLOCK_SHIFT, out
                )
                trust(segment, terms, _part(segment, row, _END) - terms)
                for j in range(end - start):
                    store32(out, j, load32(terms, load32(out, j)))
            else:
                if end - start >= _LONG_RANGE:
                    end = first + (start - first | BLOCK_MASK) + 1
                _read_symbols(segment, row, start - first, end - first, out)
                for j in range(end - start):
                    store32(out, j, load32(trust(segment, terms + 4 * load32(out, j), 4), 0))
            out, start = out + 4 * (end - start), end
        i += 2


@kernel
def _read_numbered(segment: int, ranges: I32s, firsts: I64s, symbols: I32s) -> None:
    out = address_of(symbols)
    for i in range(0, len(ranges), 2):
        row, first, _ = _sheet_at(segment, load32(address_of(ranges), i))
        _read_symbols(segment, row, ranges[i] - first, ranges[i + 1] - first, out)
        shift = firsts[(row - load64(segment, layout.SHEETS)) // _ROW_SIZE]
        for _ in range(ranges[i + 1] - ranges[i]):
            store32(out, 0, load32(out, 0) + shift)
            out += 4


@helper
def _append(text: Bytes, size: int, start: int, end: int) -> int:
    if size + end - start <= len(text):
        copy(address_of(text) + size, start, end - start)
    return size + end - start


@kernel
def _read_text(segment: int, ranges: I32s, text: Bytes, bounds: I64s, words: I64s) -> int:
    """Returns the size of the text, which is whole only if it fits."""
    symbols = np.empty(BLOCK_MASK + 1, np.int32)
    size = word = 0
    for i in range(len(bounds) - 1):
        bounds[i], position = size, load32(address_of(ranges), 2 * i)
        while position < ranges[2 * i + 1]:
            row, first, limit = _sheet_at(segment, position)
            start = position - first
            count = min(min(ranges[2 * i + 1], limit) - first, (start | BLOCK_MASK) + 1) - start
            _read_symbols(segment, row, start, start + count, address_of(symbols))
            block = start >> BLOCK_SHIFT
            note, notes_end = _item(segment, row, sheet.NOTES, block, block + 1)
            for j in range(count):
                slot = (start + j) & BLOCK_MASK
                lead, after = _item(segment, row, sheet.SYMBOLS, symbols[j], symbols[j] + 1)
                begin = lead
                end = separator = after - (after > lead and load8(after, -1) == _SPACE)
                while note < notes_end and load8(note, 0) & BLOCK_MASK <= slot:
                    own, is_word = (
                        load8(note, 0) & BLOCK_MASK == slot,
                        load8(note, 0) >> BLOCK_SHIFT == sheet.WORD,
                    )
                    noted, middle, note = sheet.read_note(note)
                    if own and is_word:
                        lead, begin, end = noted, middle, note
                    elif own:
                        separator, after = noted, note
                words[word, 0] = size + begin - lead
                size = words[word, 1] = _append(text, size, lead, end)
                size = _append(text, size, separator, after)
                word += 1
            position += count
    bounds[-1] = size
    return size


class Forward:
    def __init__(self, segment: Segment) -> None:
        self._segment = segment
        self._table = segment.file.array("sheets", np.int64).reshape(-1, _ROW_FIELDS)

    def flagged_terms(self, ranges: I32s) -> I32s:
        """Twice the sum of one and `terms`, plus one where a token has no small letter."""
        stored = np.empty((ranges[1::2] - ranges[::2]).sum(), np.int32)
        _read_terms(self._segment.handle, ranges, stored)
        return stored

    def terms(self, ranges: I32s) -> I32s:
        """The term at each position, by its place in the segment's dictionary; -1 for a gap."""
        stored = self.flagged_terms(ranges)
        stored >>= 1
        stored -= 1
        return stored

    def capitals(self, ranges: I32s) -> Flags:
        """Whether the token at each position is written without a small letter."""
        return (self.flagged_terms(ranges) & 1).astype(np.bool_)

    def symbols(self, ranges: I32s, firsts: I64s) -> I32s:
        """Those of ranges within documents. `firsts` numbers each sheet's first symbol."""
        symbols = np.empty((ranges[1::2] - ranges[::2]).sum(), np.int32)
        _read_numbered(self._segment.handle, ranges, firsts, symbols)
        return symbols

    def symbol_tables(self) -> list[Symbols]:
        return [
            Symbols(
                np.frombuffer(self._read(row, sheet.SYMBOLS), np.uint8),
                np.frombuffer(self._read(row, sheet.SYMBOL_STARTS), np.uint32),
                np.frombuffer(self._read(row, _TERMS), np.int32),
            )
            for row in self._table.tolist()
        ]

    def utf8(self, ranges: I32s) -> tuple[bytes, I64s, I64s]:
        """As `text`, but in bytes."""
        words = np.empty(((ranges[1::2] - ranges[::2]).sum(), 2), np.int64)
        bounds = np.empty(len(ranges) // 2 + 1, np.int64)
        text, size = np.empty(0, np.uint8), 16 * len(words)
        while size > len(text):
            text = np.empty(size, np.uint8)
            size = _read_text(self._segment.handle, ranges, text, bounds, words)
        return text[:size].tobytes(), bounds if len(words) else np.zeros_like(bounds), words

    def text(self, ranges: I32s) -> Text:
        """A document's positions give its title and a blank line, if it has one, and its text."""
        encoded, bounds, words = self.utf8(ranges)
        if not encoded.isascii():
            characters = offsets_of(np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80)
            bounds, words = characters[bounds], characters[words]
        return Text(encoded.decode(), bounds, words)

    def spellings(self, ordinals: I64s) -> Iterator[tuple[int, bytes, int]]:
        """The ways in which some terms are spelt in each sheet, with the term and a count."""
        wanted = np.zeros(self._segment.terms + 1, np.bool_)
        wanted[ordinals + 1] = True
        for row in self._table.tolist():
            terms = np.frombuffer(self._read(row, _TERMS), np.int32) >> 1
            symbols = np.flatnonzero(wanted[terms])
            counts = np.frombuffer(self._read(row, sheet.COUNTS), np.uint32)
            counts = counts[::2][np.searchsorted(np.cumsum(counts[1::2]), symbols, "right")]
            starts = np.frombuffer(self._read(row, sheet.SYMBOL_STARTS), np.uint32)
            text = self._read(row, sheet.SYMBOLS)
            columns = (terms[symbols] - 1, starts[symbols], starts[symbols + 1], counts)
            for term, start, end, count in zip(
                *(column.tolist() for column in columns), strict=True
            ):
                yield term, bytes(text[start:end]).rstrip(b" "), count

    def _read(self, row: list[int], part: int) -> memoryview:
        return self._segment.file.read(row[part], row[part + 1] - row[part])

    def sheets(self) -> Iterator[Sheet]:
        ends = [*self._table[1:, _FIRST_POSITION].tolist(), self._segment.positions]
        for row, end in zip(self._table.tolist(), ends, strict=True):
            *parts, terms = ([self._read(row, part)] for part in range(_END))
            stored = np.frombuffer(terms[0], np.int32)
            yield Sheet(end - row[_FIRST_POSITION], parts, (stored >> 1) - 1, stored & 1 == 1)


def stored_texts(segment: Segment, documents: I64s, titles: Iterable[bytes]) -> Iterator[bytes]:
    """The texts of some ascending documents, whose titles were indexed as given."""
    if not segment.has_stream:
        yield from segment.values("text", documents)
        return
    ranges = segment.document_starts()[np.add.outer(documents, [0, 1]).ravel()]
    whole, bounds, _ = Forward(segment).utf8(ranges)
    for (start, end), title in zip(itertools.pairwise(bounds.tolist()), titles, strict=True):
        yield whole[start + len(title and title + b"\n\n") : end]
