"""A file with a square matrix of distances."""

import numpy as np
from numpy.typing import NDArray

from nwdindex.errors import InputError
from nwdindex.lists.rows import ListFile, ListPath, Row, number_in


def read_matrix(
    path: ListPath, encoding: str | None = None
) -> tuple[list[str], NDArray[np.float64]]:
    """A square matrix, with names above it, to its left, both or neither (then 1, 2, 3, …)."""
    file = ListFile(path, encoding)
    delimiter = file.delimiter(2) or " "
    rows = file.rows(delimiter)
    while len(rows) > 1 and _is_matrix_title(rows[0], rows[1], len(rows[-1].cells)):
        del rows[0]
    if delimiter == " " and all(number_in(row.cells[-1]) is not None for row in rows):
        size = len(rows)  # Here a name may have spaces.
        if any(len(row.cells) > size + 1 for row in rows):
            rows = [Row(line, [" ".join(cells[:-size]), *cells[-size:]]) for line, cells in rows]
    width, top = len(rows[-1].cells), rows[0].cells
    has_header = len(rows) == width + 1 or (
        len(rows) == width and (len(top) < width or number_in(top[0]) is None)
    )
    if has_header and len(rows) == width and top[0] and _is_labelled_row(top, rows[1:]):
        has_header = False
    body = rows[has_header:]
    size = len(body)
    if width not in (size, size + 1) or (width == size and number_in(body[-1].cells[0]) is None):
        raise InputError(
            f"{file.name} is not a square matrix: it has {len(rows)} rows, and line "
            f"{rows[-1].line} has {width} cells"
        )
    values = np.empty((size, size))
    for row, target in zip(body, values, strict=True):
        if len(row.cells) != width:
            raise file.error(row.line, f"expected {width} cells, found {len(row.cells)}")
        numbers = [number_in(cell) for cell in row.cells[-size:]]
        if None in numbers:
            column = width - size + numbers.index(None)
            cell = row.cells[column][:40]
            raise file.error(row.line, f"{cell!r} in column {column + 1} is not a number")
        target[:] = numbers
    above = top[-size:] if has_header else None
    if width == size:
        return above or [str(number + 1) for number in range(size)], values
    names = [row.cells[0] for row in body]
    if above is None or [n.casefold() for n in above] == [n.casefold() for n in names]:
        return names, values
    if sorted(above) != sorted(set(names)):
        top_name, row_name = next((a, b) for a, b in zip(above, names, strict=True) if a != b)
        raise file.error(rows[0].line, f"column {top_name!r} does not match row {row_name!r}")
    return names, values[:, [above.index(name) for name in names]]


def _is_matrix_title(row: Row, following: Row, width: int) -> bool:
    short = len(row.filled) < width - 1
    worded = len(row.filled) == 1 or any(number_in(cell) is None for cell in row.filled[1:])
    return short and (worded or following.line > row.line + 1)


def _is_labelled_row(top: list[str], below: list[Row]) -> bool:
    """Whether `top` is a name and its numbers, not a header of terms that are numbers."""
    names = [row.cells[0] for row in below]
    return (
        all(number_in(cell) is not None for cell in top[1:])
        and top[1 - len(top) :] != names
        and len(top) > len(below)
    )
