"""A file with the topics of a topic model."""

import logging
import re

from nwdindex.lists.columns import folded
from nwdindex.lists.rows import DELIMITERS, ListPath, Row, Sheet, cells_of, is_numbering, number_in

_TOPIC_NAMES = ("words", "terms", "topwords", "topterms", "keywords", "topic", "topics")

logger = logging.getLogger("nwdindex")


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
