"""CSV and TSV: a header, perhaps under title rows, then a record a row."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.fields import RecordBuilder, check_names, text_route, unclear_text
from nwdindex.corpus.inputs import LINE_END, Input
from nwdindex.corpus.model import MAX_DOCUMENT_BYTES, Chunk, ReadOptions
from nwdindex.errors import InputError

_HEAD_BYTES = 1 << 16
_DELIMITERS = "\t;,|"
_NO_DELIMITER = "\x1f"
_MOST_TITLE_ROWS = 20
_LONGEST_NAME = 200
_CONVINCING_ROWS = 100


class _Header(NamedTuple):
    delimiter: str
    names: list[str]
    lines: int
    """Up to its end."""
    title_rows: int


def table_format(head: bytes, options: ReadOptions) -> str | None:
    """The format of a file with no telling name, if it starts like a table with a text column."""
    header = _find_header(head, options)
    if header is None:
        return None
    if not options.text_field:
        lines = _lines_of(head)
        below = next(filter(None, _rows(lines[header.lines :], header.delimiter)), [])
        is_prose = header.delimiter != "\t" and f"{header.delimiter} " in lines[header.lines - 1]
        if is_prose or len(header.names) < 2 or len(below) != len(header.names):
            return None
    return "tsv" if header.delimiter == "\t" else "csv"


def _lines_of(data: bytes) -> list[str]:
    # Bytes that are not UTF-8 make their own record bad, when it is encoded again.
    return [line.decode(errors="surrogateescape") for line in data.splitlines(keepends=True)]


def _rows(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    with suppress(csv.Error):
        yield from csv.reader(lines, delimiter=delimiter)


def _first_rows(head: bytes, delimiter: str) -> Iterator[_Header]:
    reader = csv.reader(_lines_of(head), delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        filled = (row for row in reader if any(cell.strip(" \t\xa0,;") for cell in row))
        for above, row in enumerate(islice(filled, _MOST_TITLE_ROWS)):
            yield _Header(delimiter, [cell.strip() for cell in row], reader.line_num, above)


def _width(header: _Header) -> int:
    return sum(map(bool, header.names))


def _find_header(head: bytes, options: ReadOptions) -> _Header | None:
    """The first row that names a text column and is wider than all above it."""
    found = []
    for delimiter in _DELIMITERS:
        widest, last = 0, 0
        for row in _first_rows(head, delimiter):
            # A title may hold commas, but then a blank row sets it apart.
            is_clear = _width(row) > widest or (row.lines > last + 1 and row.title_rows <= 3)
            is_short = max(map(len, row.names)) <= _LONGEST_NAME
            if is_clear and is_short and text_route(row.names, options):
                found.append(row)
                if _width(row) > 1:
                    break
            widest, last = max(widest, _width(row)), row.lines
    best = max(found, key=lambda row: (_width(row), len(row.names), -row.lines), default=None)
    return best._replace(delimiter=_NO_DELIMITER) if best and len(best.names) == 1 else best


def _header_of(file: Input, head: bytes) -> _Header:
    header = _find_header(head, file.options)
    if header is None:
        firsts = [row for mark in _DELIMITERS for row in islice(_first_rows(head, mark), 3)]
        likeliest = max(firsts, key=lambda row: (min(_width(row), 2), -row.lines, _width(row)))
        raise unclear_text(file.name, filter(None, likeliest.names), file.options, "column")
    check_names(file.name, [header.names], file.options, "column")
    text = text_route(header.names, file.options)[0]
    if header.names.count(text) > 1:
        raise InputError(f"{file.name}, line {header.lines}: two columns are named {text!r}")
    return header


def read(file: Input) -> Iterator[Chunk]:
    head = file.stream.peek(_HEAD_BYTES)
    if not head.strip(b' \t\r\n,;"'):
        return
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_DOCUMENT_BYTES))
    header = _header_of(file, head)
    names, text = header.names, header.names.index(text_route(header.names, file.options)[0])
    builder = RecordBuilder(file.name, file.options)
    if header.title_rows:
        builder.batch.skipped["row above the header"] = header.title_rows
    number = 0
    for line, cells in _Rows(file, header):
        if cells is not None and not any(cell and not cell.isspace() for cell in cells):
            continue
        number += 1
        try:
            if cells is None:
                raise BadRecordError("a quoted cell is not closed, or text follows its last quote")
            if len(cells) != len(names):
                if len(cells) <= text or any(cell.strip() for cell in cells[len(names) :]):
                    raise BadRecordError(f"the row has {len(cells)} cells, the header {len(names)}")
                cells = (cells + [""] * len(names))[: len(names)]
            cells = [cell if n == text else cell.strip() for n, cell in enumerate(cells)]
            cells[text] = cells[text].replace("\r\n", "\n")
            builder.add_record(dict(zip(names, cells, strict=True)), number)
        except BadRecordError as error:
            builder.reject(f"line {line}", error)
        if builder.full:
            yield builder.take()
    if builder.size:
        yield builder.take()


class _Rows:
    """Each row's line and cells; None for cells whose quotes are wrong, which costs one line."""

    def __init__(self, file: Input, header: _Header) -> None:
        self._file = file
        self._header = header
        self._pieces = (data for _, data in file.pieces(LINE_END))
        self._ahead: deque[bytes] = deque()
        self._lines: deque[str] = deque()
        self._line = header.lines + 1
        self._quotes: bool | None = None
        """Whether TSV quotes its cells, once a row has shown it. Much TSV quotes nothing."""
        for _ in range(header.lines):
            self._next()

    def _next(self) -> str | None:
        if not self._lines:
            piece = self._ahead.popleft() if self._ahead else next(self._pieces, b"")
            self._lines += _lines_of(piece)
        return self._lines.popleft() if self._lines else None

    def __iter__(self) -> Iterator[tuple[int, list[str] | None]]:
        delimiter = self._header.delimiter
        while (line := self._next()) is not None:
            taken = [line]
            cells = self._quoted_cells(taken) if '"' in line else None
            if cells is None:
                self._lines.extendleft(reversed(taken[1:]))
                del taken[1:]
                if '"' not in line or (delimiter == "\t" and not self._quotes):
                    cells = line.rstrip("\r\n").split(delimiter)
            yield self._line, cells
            self._line += len(taken)

    def _quoted_cells(self, taken: list[str]) -> list[str] | None:
        """The row that starts in `taken`, to which its further lines are added."""
        lines, delimiter = self._feed(taken), self._header.delimiter
        try:
            cells = next(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
        except csv.Error:
            self._quotes = self._quotes or False
            return None
        if delimiter != "\t" or len(taken) == 1:
            return cells
        if self._are_rows(taken):
            if self._quotes is None and not all(line.split("\t")[0].isdigit() for line in taken):
                self._settle_by_format()
            if not self._quotes:
                return None
        elif len(cells) == len(self._header.names):
            self._quotes = True
        return cells

    def _settle_by_format(self) -> None:
        if self._file.options.format is None:
            raise InputError(
                f"{self._file.name}, line {self._line}: a quote either opens a cell of several "
                "lines, or is part of the text. Pass --format csv for the first, "
                "--format tsv for the second"
            )
        self._quotes = self._file.options.format == "csv"

    def _feed(self, taken: list[str]) -> Iterator[str]:
        """The lines of one row, for as long as the parser asks."""
        size = len(taken[0])
        yield taken[0]
        while (self._lines or self._has_quote_ahead(size)) and (line := self._next()):
            taken.append(line)
            size += len(line)
            if len(taken) == _CONVINCING_ROWS and not self._quotes and self._are_rows(taken):
                return
            yield line

    def _has_quote_ahead(self, size: int) -> bool:
        """Whether an open cell can still close. Pieces are cheaper to hold than their lines."""
        place = f"{self._file.name}, line {self._line}"
        self._file.reading.check_unfinished(size, place)
        if self._ahead and b'"' in self._ahead[-1]:
            return True
        size += sum(map(len, self._ahead))
        for piece in self._pieces:
            self._ahead.append(piece)
            if b'"' in piece:
                return True
            size += len(piece)
            self._file.reading.check_unfinished(size, place)
        return False

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether what looks like one quoted cell could be several whole rows of TSV."""
        tabs = len(self._header.names) - 1
        return self._header.delimiter == "\t" and all(
            line.count("\t") == tabs and line[0] != "\t" for line in lines
        )
