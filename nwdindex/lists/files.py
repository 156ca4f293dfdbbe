"""Files of terms, pairs, labels, ratings, topics and distances. `-` is standard input."""

import logging
import math
import re
from typing import TYPE_CHECKING

from nwdindex.errors import InputError
from nwdindex.lists.columns import LABELLED, PAIRS, RATED, folded, read_columns
from nwdindex.lists.rows import DELIMITERS, ListPath, Row, Sheet, cells_of, is_numbering, number_in

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_TERM_NAMES = ("term", "terms", "word", "words", "phrase", "phrases", "keyword", "keywords")
_TOPIC_NAMES = ("words", "terms", "topwords", "topterms", "keywords", "topic", "topics")

logger = logging.getLogger("nwdindex")


def read_rows(path: ListPath, encoding: str | None = None) -> list[tuple[int, list[str]]]:
    """Each row's line number and cells. No row is taken for a header."""
    sheet = Sheet(path, encoding)
    return [(row.line, row.cells) for row in sheet.rows(sheet.delimiter(2) or "\t")]


def read_terms(
    path: ListPath, encoding: str | None = None, *, expressions: bool = False
) -> list[str]:
    """A term a line, commas and all; or the terms' column of a table."""
    sheet = Sheet(path, encoding)
    delimiter = sheet.delimiter(2, DELIMITERS if sheet.is_table else "\t")
    if delimiter and (terms := _term_column(sheet, sheet.rows(delimiter, expressions), delimiter)):
        return terms
    terms = [line.strip().strip(DELIMITERS + " ") for _, line in sheet.lines]
    if sheet.is_table or (not expressions and all(term.startswith('"') for term in terms)):
        terms = [cells_of(term, "\0", expressions)[0] for term in terms]
    return terms[_rows_above_terms(sheet, terms) :]


def _rows_above_terms(sheet: Sheet, terms: list[str]) -> int:
    """Any word or phrase can be a term, so a header needs more evidence than its name."""
    has_title = len(terms) > 2 and " " in terms[0] and folded(terms[1]) in _TERM_NAMES
    is_set_apart = len(terms) > 2 and sheet.lines[1][0] > sheet.lines[0][0] + 1
    at = int(has_title and (is_set_apart or sheet.is_table))
    if folded(terms[at]) in _TERM_NAMES and len(terms) > 1:
        stands_out = terms[at][0].isupper() and "".join(terms[at + 1 :]).islower()
        is_usual = sheet.is_table and folded(terms[at]) in ("term", "terms")
        is_header = stands_out or is_usual or (at == 1 and is_set_apart)
        verdict = "a header" if is_header else "a term, not a header"
        logger.warning("%s: %r is taken for %s", sheet.name, terms[at], verdict)
        return at + 1 if is_header else 0
    if is_set_apart and len(terms[0].split()) > 2:
        logger.warning("%s: %r is taken for a term; start a title with '# '", sheet.name, terms[0])
    return 0


def _term_column(sheet: Sheet, rows: list[Row], delimiter: str) -> list[str] | None:
    wide = next(at for at, row in enumerate(rows) if len(row.filled) > 1)
    named = [n for n, cell in enumerate(rows[wide].cells) if folded(cell) in _TERM_NAMES]
    is_header = wide < 5 and all(number_in(cell) is None for cell in rows[wide].cells)
    if named and is_header and rows[wide + 1 :]:
        rows, column = rows[wide + 1 :], named[0]
    elif delimiter == "\t" and all(len(row.filled) > 1 for row in rows):
        column = int(is_numbering([row.cells[0] for row in rows]))
        logger.warning("%s has several columns: using column %d", sheet.name, column + 1)
    elif delimiter == "\t" or all(len(row.filled) > 1 for row in rows):
        raise sheet.error(rows[wide].line, "expected one term a line, or a column headed 'term'")
    else:
        return None
    for row in rows:
        if not "".join(row.cells[column : column + 1]):
            raise sheet.error(row.line, f"column {column + 1} holds no term")
    return [row.cells[column] for row in rows]


def read_pairs(
    path: ListPath, encoding: str | None = None, *, expressions: bool = False
) -> list[tuple[str, str]]:
    return [(x, y) for _, (x, y) in read_columns(Sheet(path, encoding), PAIRS, expressions)]


def read_labelled(path: ListPath, encoding: str | None = None) -> list[tuple[str, str]]:
    sheet = Sheet(path, encoding)
    rows = read_columns(sheet, LABELLED)
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(row.cells[1] for row in rows):
        if (other := spellings.setdefault(label.casefold().rstrip("."), label)) != label:
            logger.warning("%s: %r and %r are two labels", sheet.name, other, label)
    return [(term, label) for _, (term, label) in rows]


def read_rated(path: ListPath, encoding: str | None = None) -> list[tuple[str, str, float]]:
    sheet = Sheet(path, encoding)
    rated = []
    for line, (x, y, cell) in read_columns(sheet, RATED):
        rating = number_in(cell)
        if rating is None or not math.isfinite(rating):
            raise sheet.error(line, f"the rating {cell[:40]!r} is not a number")
        rated.append((x, y, rating))
    return rated


def read_topics(
    path: ListPath, encoding: str | None = None, *, expressions: bool = False
) -> list[list[str]]:
    """A topic a line: terms between tabs, commas or semicolons, or else words between spaces."""
    sheet = Sheet(path, encoding)
    sheet.lines = [
        (number, re.sub(r"(?i)^\s*topic[ _#]*\d+\s*:\s*", "", line)) for number, line in sheet.lines
    ]
    # The comma of `1,000` says nothing about how terms are separated.
    separated = [line for _, line in sheet.lines if re.search(r"[\t;]|\D,|,\D", line)]
    delimiter = sheet.delimiter(2) if 2 * len(separated) >= len(sheet.lines) else None
    if delimiter is None:
        if expressions:
            return [re.findall(r'"[^"]*"|\S+', line) for _, line in sheet.lines if line.strip()]
        return [_words(line) for _, line in sheet.lines if line.strip()]
    rows = [row for row in sheet.rows(delimiter, expressions) if row.filled]
    while len(rows) > 1 and len(rows[0].filled) == 1 and rows[1].line > rows[0].line + 1:
        logger.warning("%s, line %d is taken for a title", sheet.name, rows.pop(0).line)
    names = [folded(cell) for cell in rows[0].cells]
    numbered = sum(bool(re.fullmatch(r"(word|term|w|top)\d+", name)) for name in names) > 1
    if rows[1:] and (column := _topic_column(names, rows[1:])) is not None:
        return [_words(row.cells[column]) for row in rows[1:]]
    if numbered and rows[1:]:
        rows = rows[1:]
    topics = [row.filled for row in rows]
    if is_numbering([re.sub(r"(?i)^topic[ _#]*", "", topic[0]) for topic in topics]):
        topics = [topic[1:] for topic in topics]
        # MALLET's keys are a number, a weight and then the words in one cell.
        if all(topic and all(number_in(c) is not None for c in topic[:-1]) for topic in topics):
            topics = [_words(topic[-1]) for topic in topics]
    for row, topic in zip(rows, topics, strict=True):
        if not topic:
            raise sheet.error(row.line, "the topic has no terms")
        if len(row.filled) == 1 and len(row.filled[0].split()) > 1:
            raise sheet.error(row.line, f"other lines separate their terms with {delimiter!r}")
    return topics


def _topic_column(names: list[str], rows: list[Row]) -> int | None:
    """The column that a header names, and in which each cell holds a whole topic."""
    for name in _TOPIC_NAMES:
        if name in names:
            n = names.index(name)
            if all(len(_words("".join(row.cells[n : n + 1]))) > 2 for row in rows):
                return n
    return None


def _words(text: str) -> list[str]:
    text = text.strip().strip(DELIMITERS)
    by_commas = text.count(", ") >= text.count(" ") / 2 > 0
    return [cell for cell in cells_of(text, "," if by_commas else " ") if cell]


def read_matrix(
    path: ListPath, encoding: str | None = None
) -> tuple[list[str], "NDArray[np.float64]"]:
    """A square matrix, with names above it, to its left, both or neither (then 1, 2, 3, …)."""
    import numpy as np

    sheet = Sheet(path, encoding)
    delimiter = sheet.delimiter(2) or " "
    rows = sheet.rows(delimiter)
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
            f"{sheet.name} is not a square matrix: it has {len(rows)} rows, and line "
            f"{rows[-1].line} has {width} cells"
        )
    values = np.empty((size, size))
    for row, target in zip(body, values, strict=True):
        if len(row.cells) != width:
            raise sheet.error(row.line, f"expected {width} cells, found {len(row.cells)}")
        numbers = [number_in(cell) for cell in row.cells[-size:]]
        if None in numbers:
            column = width - size + numbers.index(None)
            cell = row.cells[column][:40]
            raise sheet.error(row.line, f"{cell!r} in column {column + 1} is not a number")
        target[:] = numbers
    above = top[-size:] if has_header else None
    if width == size:
        return above or [str(number + 1) for number in range(size)], values
    names = [row.cells[0] for row in body]
    if above is None or [n.casefold() for n in above] == [n.casefold() for n in names]:
        return names, values
    if sorted(above) != sorted(set(names)):
        top_name, row_name = next((a, b) for a, b in zip(above, names, strict=True) if a != b)
        raise sheet.error(rows[0].line, f"column {top_name!r} does not match row {row_name!r}")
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
