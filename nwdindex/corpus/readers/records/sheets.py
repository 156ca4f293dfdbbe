"""Excel and OpenDocument workbooks, through calamine. Each sheet with a text column is a table."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import python_calamine as calamine

from nwdindex.corpus.batches import as_text
from nwdindex.corpus.delimited import Row
from nwdindex.corpus.fields import WHOLE_RECORDS, unclear_text
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.records.headers import (
    find_header,
    first_rows,
    likeliest_names,
    read_rows,
)
from nwdindex.errors import InputError


def read(file: Input) -> Iterator[Chunk]:
    with (
        file.on_disk() as path,
        _reporting(file.name),
        path.open("rb") as stored,
        # Not by its path, whose suffix calamine would believe.
        calamine.CalamineWorkbook.from_filelike(stored) as workbook,
    ):
        yield from _read_sheets(file, workbook)


def _read_sheets(file: Input, workbook: Any) -> Iterator[Chunk]:
    sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    names: list[str] = []
    rows, has_table = 0, False
    for about in sheets:
        name = f"{file.name}, sheet {about.name!r}"
        if about.visible != calamine.SheetVisibleEnum.Visible:
            file.reading.skip(name, "hidden")
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        first = first_rows(Row(n, [as_text(c).strip() for c in row]) for n, row in _rows(sheet))
        if header := find_header(first, file.options):
            below = islice(_rows(sheet), header.line, None)
            has_table = True
            fields = {} if file.options.text_field == WHOLE_RECORDS else {"sheet": about.name}
            rows = yield from read_rows(name, header, below, file.options, fields, "row", rows)
        elif first:
            names += likeliest_names(first)
            file.reading.skip(name, "no column of text")
    if names and not has_table:
        raise unclear_text(file.name, dict.fromkeys(names), file.options, "column")


def _rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    """calamine starts at the first row, but at the first column that is in use."""
    if sheet.start and (margin := [""] * sheet.start[1]):
        return enumerate((margin + row for row in sheet.iter_rows()), 1)
    return enumerate(sheet.iter_rows(), 1)


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        raise InputError(f"{name}: the workbook has a password. Save it without one") from None
    except BaseException as error:
        # A panic in Rust is no `Exception`, and its class cannot be imported.
        is_panic = type(error).__name__ == "PanicException"
        faults = (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError)
        if not is_panic and not isinstance(error, faults):
            raise
        raise InputError(
            f"{name}: the workbook is damaged or truncated, or is no workbook ({error})"
        ) from None
