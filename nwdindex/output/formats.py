"""Rows and objects as text: aligned tables, TSV, CSV and strict JSON."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from nwdindex.errors import InputError
from nwdindex.output.text import UNSAFE, printable, width

Row = Sequence[Any]
Columns = Mapping[str, Any]
"""Lists or arrays of one length, by their names."""

_WIDEST = 40  # A longer cell sticks out, rather than push every other row off the screen.
_FORMULA = re.compile(r"\s*(?![-+]?[\d.,]+$)[-+=@]")


def rows_of(columns: Columns) -> Iterator[Row]:
    plain = (cells.tolist() if hasattr(cells, "tolist") else cells for cells in columns.values())
    return zip(*plain, strict=True)


def table_lines(header: Row, rows: Iterable[Row]) -> Iterator[str]:
    """A table for people: text to the left, numbers to the right. The header may be empty."""
    rows = list(rows)
    cells = [[for_people(value) for value in row] for row in ([header, *rows] if header else rows)]
    widths = [min(max(map(width, column)), _WIDEST) for column in zip(*cells, strict=True)]
    numeric = [
        bool(rows) and not any(isinstance(row[column], str) for row in rows)
        for column in range(len(widths))
    ]
    for row in cells:
        padded = (
            " " * (size - width(cell)) + cell if right else cell + " " * (size - width(cell))
            for cell, size, right in zip(row, widths, numeric, strict=True)
        )
        yield "  ".join(padded).rstrip() + "\n"


def for_people(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        return f"{float(value):,.4f}"
    return printable(str(value))


class _Echo:
    """Makes `writerow` return its line."""

    def write(self, line: str) -> str:
        return line


def delimited_lines(rows: Iterable[Row], delimiter: str = "\t") -> Iterator[str]:
    """TSV or CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    # Where a spreadsheet splits at semicolons, only quotes keep `a;=b` in one cell.
    quoting: Any = csv.QUOTE_MINIMAL if delimiter == "\t" else csv.QUOTE_NONNUMERIC
    writer = csv.writer(_Echo(), delimiter=delimiter, lineterminator="\n", quoting=quoting)
    for row in rows:
        yield writer.writerow([_as_text(cell) if isinstance(cell, str) else cell for cell in row])


def _as_text(cell: str) -> str:
    cell = printable(cell)
    return "'" + cell if _FORMULA.match(cell) else cell


def json_line(data: object) -> str:
    """Strict JSON: `nan` and `inf` are null, and every control character is escaped."""
    import orjson

    try:
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
        text = orjson.dumps(data, default=_plain, option=options).decode()
    except orjson.JSONEncodeError as error:
        raise InputError(f"the result cannot be written as JSON: {error}") from error
    return UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def _plain(value: Any) -> object:
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)
