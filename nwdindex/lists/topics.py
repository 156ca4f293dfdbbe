"""The topics of a topic model, as people type them and as gensim, MALLET, R and BERTopic save them.

Topics' numbers and words' weights are no words, whatever the layout.
"""

import ast
import logging
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from nwdindex.errors import InputError
from nwdindex.lists.aliases import folded
from nwdindex.lists.rows import (
    DELIMITERS,
    ListFile,
    ListPath,
    Row,
    cells_of,
    is_numbering,
    number_in,
)

Topics = list[list[str]]

_WHOLE_TOPIC_NAMES = ("representation", "words", "terms", "topwords", "topterms", "keywords")
_TOPIC_NAME = re.compile(r"topics?(id|no|num|number)?")
_TERM_NAME = re.compile(r"(term|word|token|feature|keyword)s?")
_WEIGHT_NAME = re.compile(r"beta|phi|weights?|prob(ability)?|score|value|c?tfidf")
_TOPIC_HEADING = re.compile(r"topic\d+(words|terms)?")
_LABEL = re.compile(r"\s*topic[ _#.:]*-?\d+\s*(?::|\s-\s|$|(?=\s))\s*", re.IGNORECASE)
_NUMBER = re.compile(
    r'\s*"?(?:topic[ _#.]*|#)?(-?\d+)"?([:.)](?!\d)\s*|[\s;]+|,(?!\d{3}\b)\s*)', re.I
)
_WEIGHTED = re.compile(r"""(\+\W*?)?-?\d*\.\d+(?:e-?\d+)?\*(?:\\?"+([^"]+?)\\?"|([^\s"',)+]+))""")
_WEIGHT = re.compile(r"(?:\s*[:(]\s*|\s+|(?<=[,;]))-?0?\.\d+(?:e-\d+)?\)?(?![\w.])")
_NUMPY = re.compile(r"\b(?:np\.\w+|array)(?=\()")
_LONGEST_LITERAL = 4 << 20
_MOST_TOPICS = 1000

logger = logging.getLogger("nwdindex")


def read_topics(
    path: ListPath, encoding: str | None = None, *, expressions: bool = False
) -> Topics:
    file = ListFile(path, encoding)
    layouts = () if expressions else (_from_formulas, _from_table, _from_literals)
    topics = next(filter(None, (layout(file) for layout in layouts)), None)
    if topics and not all(topics):
        raise InputError(f"{file.name}: topic {topics.index([]) + 1} has no terms")
    return topics or _from_lines(file, expressions)


def _from_formulas(file: ListFile) -> Topics:
    """gensim's `0.031*"horse" + 0.020*"rider"`, which may run over several lines."""
    topics: Topics = []
    for plus, quoted, bare in _WEIGHTED.findall(" ".join(line for _, line in file.lines)):
        if not plus or not topics:
            topics.append([])
        topics[-1].append(quoted or bare)
    return topics


def _from_literals(file: ListFile) -> Topics:
    """Lists as Python or JSON spell them, in one value or one a line."""
    lines = [line.strip().strip(";\t") for _, line in file.lines]
    if lines[0][0] in "[{(" and (topics := _literal("\n".join(lines))):
        return topics
    found = [(n, _literal(line[line.find("[") : line.rfind("]") + 1])) for n, line in file.lines]
    for (number, topics), line in zip(found, lines, strict=True):
        if not topics and re.search(r"""\[\(?['"]""", line):
            raise file.error(number, "the list of words cannot be read")
    return [topic for _, topics in found for topic in topics]


def _literal(source: str) -> Topics:
    if not source.startswith(("[", "{", "(")) or len(source) > _LONGEST_LITERAL:
        return []
    source = re.sub(r"(?<=')\s+(?=')", ", ", _NUMPY.sub("", source))  # numpy leaves out commas
    faults = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        return list(_topics_in(ast.literal_eval(source)))
    return []


def _topics_in(value: Any) -> Iterator[list[str]]:
    if isinstance(value, dict):
        is_weights = all(isinstance(weight, int | float) for weight in value.values())
        named = [words for key, words in value.items() if folded(str(key)) in _WHOLE_TOPIC_NAMES]
        value = list(value.items()) if is_weights else named[:1] or list(value.values())
        if all(isinstance(words, str) for words in value):
            value = list(map(_words, value))
    if isinstance(value, list | tuple) and value:
        words = [_word_in(item) for item in value]
        if None not in words:
            yield [word for word in words if word]
        else:
            for item in value:
                yield from _topics_in(item)


def _word_in(item: object) -> str | None:
    """A word, alone or paired with its weight."""
    if isinstance(item, list | tuple) and len(item) == 2:
        words = [part for part in item if not isinstance(part, int | float)]
        item = words[0] if len(words) == 1 else None
    return item if isinstance(item, str) else None


def _from_table(file: ListFile) -> Topics:
    """A table whose header says where the words are."""
    is_printed = re.match(r"\s*\[\d+,\]", file.lines[-1][1])  # as R prints a matrix
    delimiter = " " if is_printed else file.delimiter(2) or " "
    if delimiter == " ":
        lines = [re.sub(r"(?i)(topic) (?=\d)", r"\1", line) for _, line in file.lines]
        rows = [Row(n, cells_of(line, " ")) for (n, _), line in zip(file.lines, lines, strict=True)]
    else:
        rows = file.rows(delimiter)
    for at, header in enumerate(rows[:-1][:5]):
        names, below = [folded(cell) for cell in header.cells], rows[at + 1 :]
        topics = _by_column(names, below) or _word_a_row(file, names, below)
        if topics := topics or _topic_a_cell(names, below):
            return topics
        is_header = not at and delimiter != " " and _has_numbered_columns(names)
        if is_header and not _LABEL.match(below[0].cells[0]):
            raise file.error(
                header.line,
                "the topics could be the rows or the columns. Head the columns Topic 1, Topic 2, … "
                "if they are topics, or word1, word2, … if they are not",
            )
    return []


def _has_numbered_columns(names: list[str]) -> bool:
    numbers = [re.sub("^[vx]", "", name) for name in names[1 if not names[0] else 0 :]]
    return is_numbering(numbers)


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _by_column(names: list[str], rows: list[Row]) -> Topics:
    columns = [n for n, name in enumerate(names) if _TOPIC_HEADING.fullmatch(name)]
    # R leaves out the header's cell above the names of the rows.
    shift = max(len(row.cells) for row in rows) - len(names)
    shift -= shift > 0 and is_numbering([row.cells[-1] for row in rows])
    if not columns or shift not in (0, 1) or (len(columns) == 1 and names[columns[0] + 1 :]):
        return []
    if len(columns) == 1 and not all(row.cells[0].strip("[,]").isdigit() for row in rows):
        return []
    return [[word for row in rows if (word := _cell(row, n + shift))] for n in columns]


def _word_a_row(file: ListFile, names: list[str], rows: list[Row]) -> Topics:
    """As tidytext has them. Where there are weights, the heaviest word comes first."""
    names = [""] * (len(rows[0].cells) == len(names) + 1) + names
    topic, term, weight = (
        next((n for n, name in enumerate(names) if pattern.fullmatch(name)), None)
        for pattern in (_TOPIC_NAME, _TERM_NAME, _WEIGHT_NAME)
    )
    if topic is None or term is None or len({_cell(row, topic) for row in rows}) == len(rows):
        return []
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not _cell(row, term) or (weight is not None and number_in(_cell(row, weight)) is None):
            raise file.error(row.line, "a word, or the number that is its weight, is missing")
        groups[_cell(row, topic)].append(row)
    if weight is not None:
        for group in groups.values():
            group.sort(key=lambda row: -(number_in(_cell(row, weight)) or 0))
    order = sorted(groups, key=lambda name: number_in(name) or 0)
    return [[row.cells[term] for row in groups[name]] for name in order]


def _topic_a_cell(names: list[str], rows: list[Row]) -> Topics:
    for name in (*_WHOLE_TOPIC_NAMES, "topic", "topics"):
        if name in names:
            cells = [_cell(row, names.index(name)) for row in rows]
            topics = [(_literal(cell) or [_words(cell)])[0] for cell in cells]
            # Without a number to each, two words in a cell may be a phrase in a topic.
            is_numbered = all(number_in(row.cells[0]) is not None for row in rows)
            if all(len(topic) > (1 if is_numbered else 2) for topic in topics):
                return topics
    return []


def _from_lines(file: ListFile, expressions: bool) -> Topics:
    """A topic a line: terms between tabs, commas or semicolons, or else words between spaces."""
    while len(file.lines) > 2 and _is_title(file):
        logger.warning("%s, line %d is taken for a title", file.name, file.lines.pop(0)[0])
    names = [folded(cell) for cell in re.split(r"[\t;,]", file.lines[0][1])]
    is_header = sum(bool(re.fullmatch(r"(word|term|w|top)\d+", name)) for name in names) > 1
    if file.lines[1:] and (is_header or _has_numbered_columns(names)):
        del file.lines[0]
    file.lines = _unnumbered(_joined_blocks(file.lines))
    if all(len(_WEIGHT.findall(line)) > 1 for _, line in file.lines):
        file.lines = [(number, _WEIGHT.sub("", line)) for number, line in file.lines]
    # The comma of `1,000` says nothing about how terms are separated.
    separated = [line for _, line in file.lines if re.search(r"[\t;]|\D,|,\D", line)]
    delimiter = file.delimiter(2) if 2 * len(separated) >= len(file.lines) else None
    if delimiter is None and expressions:
        rows = [Row(n, re.findall(r'"[^"]*"|\S+', line)) for n, line in file.lines]
    elif delimiter is None:
        rows = [Row(number, _words(line)) for number, line in file.lines]
    else:
        rows = file.rows(delimiter, expressions)
    for row in rows:
        if not row.filled:
            raise file.error(row.line, "the topic has no terms")
        if delimiter and len(row.filled) == 1 and len(row.filled[0].split()) > 1:
            raise file.error(row.line, f"other lines separate their terms with {delimiter!r}")
    return [row.filled for row in rows]


def _is_title(file: ListFile) -> bool:
    """A line that is set apart, and is not numbered or separated as the next two are."""
    (first, title), (second, line), (_, other) = file.lines[:3]
    if _LABEL.match(title) or _NUMBER.match(title):
        return False
    if all(_LABEL.match(below) or _NUMBER.match(below) for below in (line, other)):
        return second > first + 1 or not re.search(r"[\t;,]", title.strip(DELIMITERS))
    is_separated = [bool(re.search(r"[\t;,]", text.strip(DELIMITERS))) for text in (title, line)]
    return second > first + 1 and (is_separated == [False, True] or _LABEL.match(line) is not None)


def _joined_blocks(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Where `Topic 1:` has a line to itself, the lines below it are one topic."""
    starts = [at for at, (_, line) in enumerate(lines) if _LABEL.fullmatch(line.strip(DELIMITERS))]
    if not starts or starts[0]:
        return lines
    return [
        (lines[start][0], "\t".join(line.strip() for _, line in lines[start + 1 : stop]))
        for start, stop in pairwise([*starts, len(lines)])
    ]


def _unnumbered(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A number may be a word, so it is dropped only if every line has one of its own."""
    lines = [(n, line[m.end() :] if (m := _LABEL.match(line)) else line) for n, line in lines]
    found = [match for _, line in lines if (match := _NUMBER.match(line))]
    numbers = {int(match[1][:9]) for match in found}
    is_marked = all(match[2][0] in ":.)" or "topic" in match[0].lower() for match in found)
    is_small = all(-1 <= number < (_MOST_TOPICS if lines[1:] else 2) for number in numbers)
    if len(found) < len(lines) or not (is_marked or (is_small and len(numbers) == len(lines))):
        return lines
    rests = [match.string[match.end() :] for match in found]
    # MALLET has the topic's weight next.
    weights = [re.match(r"\d*[.,]\d+(E-\d+)?\s+|\d+\t", rest) for rest in rests]
    if all(weights):
        rests = [weight.string[weight.end() :] for weight in filter(None, weights)]
    return [(number, rest) for (number, _), rest in zip(lines, rests, strict=True)]


def _words(text: str) -> list[str]:
    text = text.strip().strip(DELIMITERS)
    by_commas = text.count(", ") >= text.count(" ") / 2 > 0 or re.fullmatch(r"\S+\D,\D\S+", text)
    return [cell for cell in cells_of(text, "," if by_commas else " ") if cell]
