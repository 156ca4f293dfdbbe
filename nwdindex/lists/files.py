"""Files of terms, pairs, labels, ratings and questions. `-` is standard input."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from nwdindex.corpus.delimited import MOST_TITLE_ROWS, sniff
from nwdindex.lists.aliases import folded
from nwdindex.lists.columns import LABELLED, PAIRS, RATED, find_columns, read_columns
from nwdindex.lists.lexicons import unquoted
from nwdindex.lists.rows import (
    DELIMITERS,
    ListFile,
    ListPath,
    Row,
    cells_of,
    is_numbering,
    number_in,
    text_of,
)

_TERM_NAMES = ("term", "terms", "word", "words", "phrase", "phrases", "keyword", "keywords")

logger = logging.getLogger("nwdindex")


def read_terms(
    path: ListPath, encoding: str | None = None, *, expressions: bool = False
) -> list[str]:
    """A term a line, commas and all; or the terms' column of a table."""
    return _terms(ListFile(path, encoding), expressions)


def _terms(file: ListFile, expressions: bool) -> list[str]:
    delimiter = file.delimiter(2, DELIMITERS if file.is_table else "\t")
    if delimiter and (terms := _term_column(file, file.rows(delimiter, expressions), delimiter)):
        return terms
    terms = [line.strip().strip(DELIMITERS + " ") for _, line in file.lines]
    if file.is_table or (not expressions and all(term.startswith('"') for term in terms)):
        terms = [cells_of(term, "\0", expressions)[0] for term in terms]
    return terms[_rows_above_terms(file, terms) :]


def _rows_above_terms(file: ListFile, terms: list[str]) -> int:
    """Any word or phrase can be a term, so a header needs more evidence than its name."""
    has_title = len(terms) > 2 and " " in terms[0] and folded(terms[1]) in _TERM_NAMES
    is_set_apart = len(terms) > 2 and file.lines[1][0] > file.lines[0][0] + 1
    at = int(has_title and (is_set_apart or file.is_table))
    if folded(terms[at]) in _TERM_NAMES and len(terms) > 1:
        stands_out = terms[at][0].isupper() and "".join(terms[at + 1 :]).islower()
        is_usual = file.is_table and folded(terms[at]) in ("term", "terms")
        is_header = stands_out or is_usual or (at == 1 and is_set_apart)
        verdict = "a header" if is_header else "a term, not a header"
        logger.warning("%s: %r is taken for %s", file.name, terms[at], verdict)
        return at + 1 if is_header else 0
    if is_set_apart and len(terms[0].split()) > 2:
        logger.warning("%s: %r is taken for a term; start a title with '# '", file.name, terms[0])
    return 0


def _term_column(file: ListFile, rows: list[Row], delimiter: str) -> list[str] | None:
    wide = next(at for at, row in enumerate(rows) if len(row.filled) > 1)
    named = [n for n, cell in enumerate(rows[wide].cells) if folded(cell) in _TERM_NAMES]
    is_header = wide < 5 and all(number_in(cell) is None for cell in rows[wide].cells)
    if named and is_header and rows[wide + 1 :]:
        rows, column = rows[wide + 1 :], named[0]
    elif delimiter == "\t" and all(len(row.filled) > 1 for row in rows):
        column = int(is_numbering([row.cells[0] for row in rows]))
        logger.warning("%s has several columns: using column %d", file.name, column + 1)
    elif delimiter == "\t" or all(len(row.filled) > 1 for row in rows):
        raise file.error(rows[wide].line, "expected one term a line, or a column headed 'term'")
    else:
        return None
    for row in rows:
        if not "".join(row.cells[column : column + 1]):
            raise file.error(row.line, f"column {column + 1} holds no term")
    return [row.cells[column] for row in rows]


def read_ids(path: ListPath, encoding: str | None = None) -> list[str]:
    """An id a line, which may hold any character, so no line is a comment; or a table's ids."""
    lines = re.split(r"[\r\n]+", text_of(path, encoding))
    if str(path).lower().endswith((".csv", ".tsv")) and any(map(str.strip, lines)):
        delimiter = sniff(lines, DELIMITERS, 2) or "\t"
        rows = [cells_of(line, delimiter) for line in lines]
        for at, row in enumerate(rows[:MOST_TITLE_ROWS]):
            if "id" in (names := [cell.lower() for cell in row]):
                column = names.index("id")
                return [id for cells in rows[at + 1 :] for id in cells[column : column + 1] if id]
    return [id for line in lines if (id := unquoted(line))]


def read_pair_table(
    path: ListPath,
    encoding: str | None = None,
    *,
    expressions: bool = False,
    columns: Sequence[str] = (),
) -> tuple[list[tuple[str, str]], dict[str, list[str]], list[str]]:
    """The pairs, the other columns by their names, and the names of the pairs' own columns.

    Another column that has no name is `column3`, say.
    """
    header, rows, (x, y) = find_columns(ListFile(path, encoding), PAIRS, expressions, columns)
    table = zip_longest(header.cells if header else (), *(row.cells for row in rows), fillvalue="")
    others: dict[str, list[str]] = {}
    for at, (name, *cells) in enumerate(table):
        if at not in (x, y) and (name or any(cells)):
            others[name if name and name not in others else f"column{at + 1}"] = cells
    names = ["".join(header.cells[at : at + 1]) if header else "" for at in (x, y)]
    return [(row.cells[x], row.cells[y]) for row in rows], others, names


def read_labelled(
    path: ListPath, encoding: str | None = None, *, expressions: bool = False, needed: bool = True
) -> tuple[list[str], list[str] | None]:
    """Terms and their labels. If these are not `needed`, the file may have terms alone."""
    file = ListFile(path, encoding)
    if not needed and (delimiter := file.delimiter(2)) != "\t":
        widths = [len(row.filled) for row in file.rows(delimiter or "\t")]
        # A stray comma, as in `1,000`, does not make a list of terms a table.
        if 2 * sum(width > 1 for width in widths) <= len(widths):
            return _terms(file, expressions), None
    rows = [row.cells for row in read_columns(file, LABELLED, expressions)]
    return [term for term, _ in rows], [label for _, label in rows]


def read_rated(
    path: ListPath, encoding: str | None = None, *, columns: Sequence[str] = ()
) -> list[tuple[str, str, float]]:
    file = ListFile(path, encoding)
    rated = []
    for line, (x, y, cell) in read_columns(file, RATED, chosen=columns):
        rating = number_in(cell)
        if rating is None or not math.isfinite(rating):
            raise file.error(line, f"the rating {cell[:40]!r} is not a number")
        rated.append((x, y, rating))
    return rated


def read_questions(
    path: ListPath, encoding: str | None = None, *, expressions: bool = False
) -> Iterator[tuple[str, list[str], int | None]]:
    """Each question's place, its problem and choices, and which of those is marked with `*`."""
    file = ListFile(path, encoding)
    rows = file.rows(file.delimiter(3) or "\t", expressions)
    # A header starts `problem, choice 1`. Whatever stands above it is a title.
    starts = [folded("".join(row.filled)).startswith("problemchoice") for row in rows]
    for row in rows[starts.index(True) + 1 if any(starts) else 0 :]:
        if len(row.filled) < 3 or not row.cells[0]:
            cause = "expected a problem and at least two choices, separated by tabs or commas"
            raise file.error(row.line, cause)
        marked = [at for at, cell in enumerate(row.filled) if at and cell[0] == "*"]
        if len(marked) > 1:
            raise file.error(row.line, "more than one choice is marked with *")
        terms = [cell.removeprefix("*").strip() for cell in row.filled]
        yield f"{file.name}, line {row.line}", terms, next(iter(marked), None)
