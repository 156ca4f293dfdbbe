"""What stands in the margins of a PDF's pages: line numbers, running heads and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from nwdindex.corpus.readers.documents.pdf_letters import Piece

Page = list[Piece]

SAME_LINE = 5.5  # points
_APART = 1.15  # times the usual distance between lines
_FEWEST_LINES, _FEWEST_REPEATS = 5, 3
_MOST_ROWS = 2  # of a running head
_LONGEST_HEAD = 250
_STEPS = (1, 5, 10)  # between line numbers
_MARGIN_GAP = 8  # points from the start of a number's last digit to the text
_NUMBER = re.compile(r"\d{1,9}")
_ROMAN = re.compile(r"[ivxlc]+")


class _Mark(NamedTuple):
    """What a running head may share with those of other pages."""

    row: int
    words: str | None
    numbers: tuple[str, ...] = ()
    offset: int | None = None
    """From the page's number, of one more."""


def leading(lines: Page) -> float:
    """The usual distance between lines."""
    gaps = [above.height - below.height for above, below in pairwise(lines)]
    return median_low([gap for gap in gaps if gap > 0] or [float("inf")])


def _upright(page: Page) -> Page:
    """Without such as the labels of an axis, whose places are measured another way."""
    if len({piece.direction for piece in page}) < 2:
        return page
    letters = Counter[int]()
    for piece in page:
        letters[piece.direction] += len(piece.text)
    usual = max(letters, key=letters.__getitem__)
    return [piece for piece in page if piece.direction == usual]


def without_line_numbers(pages: list[Page]) -> list[Page]:
    """A file has them if half of its pages do, and they count from the start, unlike years."""
    found = [list(_line_numbers(_upright(page))) for page in pages]
    numbered = [column for column in found if column]
    if 2 * len(numbered) < sum(map(bool, pages)) or not numbered:
        return pages
    if min(int(number.text) for column in numbered for number in column) > max(_STEPS):
        return pages
    return [
        [piece for piece in page if piece not in numbers]
        for page, numbers in zip(pages, map(set, found), strict=True)
    ]


def _line_numbers(page: Page) -> Iterator[Piece]:
    """Numbers that count on down a margin, beside prose."""
    numbers = [piece for piece in page if _NUMBER.fullmatch(piece.text)]
    if len(numbers) < _FEWEST_REPEATS:
        return
    words = [piece for piece in page if not piece.text.isdecimal()]
    prose = "".join(piece.text for piece in words)
    if 2 * sum(map(str.isalpha, prose)) <= len(prose):
        return
    # A running head may reach into the margin.
    heights = [piece.height for piece in page]
    top, foot = max(heights) - SAME_LINE, min(heights) + SAME_LINE
    body = [piece for piece in words if foot < piece.height < top] or words
    left, right = min(piece.left for piece in body), max(piece.right for piece in body)
    for column in (
        [number for number in numbers if number.right < left - _MARGIN_GAP],
        [number for number in numbers if number.left > right + _MARGIN_GAP],
    ):
        values = [int(number.text) for number in sorted(column, key=lambda piece: -piece.height)]
        steps = Counter(second - first for first, second in pairwise(values))
        if max(steps[step] for step in _STEPS) >= max(0.8 * steps.total(), _FEWEST_REPEATS - 1):
            yield from column


def without_running_heads(pages: list[Page]) -> list[Page]:
    """Drop the rows at the top and foot of pages that recur there, in whatever order drawn."""
    if not (full := [page for page in pages if len(page) >= _FEWEST_LINES]):
        return pages
    apart = _APART * median_low(map(leading, full))
    most = max(_FEWEST_REPEATS, len(full) / 2)
    for _ in range(_MOST_ROWS):
        found = [list(_candidates(page, n, apart)) for n, page in enumerate(pages)]
        repeats = Counter(
            mark
            for page, candidates in zip(pages, found, strict=True)
            if len(page) >= _FEWEST_LINES
            for mark in {mark for _, mark, _ in candidates}
        )
        heads = (
            {
                line
                for line, mark, is_sure in own
                if repeats[mark] >= (_FEWEST_REPEATS if is_sure else most)
            }
            for own in found
        )
        pages = [
            [line for line in page if line not in own]
            for page, own in zip(pages, heads, strict=True)
        ]
    return pages


def _candidates(page: Page, number: int, apart: float) -> Iterator[tuple[Piece, _Mark, bool]]:
    """Each with whether a few pages are proof enough, as for the same words at the very edge."""
    upright = _upright(page)
    heights = sorted(line.height for line in upright)
    edges = [
        edge
        for edge in heights[:1] + heights[-1:]
        if not any(SAME_LINE <= abs(height - edge) <= apart for height in heights)
    ]
    outer = {height for edge in edges for height in heights if abs(height - edge) < SAME_LINE}
    for line in page:
        is_sideways = line.direction != upright[0].direction
        is_at_edge = not is_sideways and line.height in outer
        is_number = _NUMBER.fullmatch(line.text)
        if (is_at_edge or is_sideways or is_number) and len(line.text) <= _LONGEST_HEAD:
            for mark in _marks(line, number):
                if is_at_edge or is_sideways or mark.offset is not None:
                    yield line, mark, is_at_edge and mark.words is not None


def _marks(line: Piece, page: int) -> Iterator[_Mark]:
    """One of a head's numbers may go up with the page's, which that of `Chapter 2` does not."""
    text = "i" if _ROMAN.fullmatch(line.text) else line.text
    words, numbers = " ".join(_NUMBER.sub(" ", text).split()), tuple(_NUMBER.findall(text))
    row = round(line.height / SAME_LINE / 2)
    for near in (row, row + 1):  # Scanned pages differ a little.
        yield _Mark(near, words, numbers)
        for n, number in enumerate(numbers):
            yield _Mark(near, words, numbers[:n] + numbers[n + 1 :], int(number) - page)
        # Beside the page's number may stand the title of each section in turn.
        for end in (text.partition(" ")[0], text.rpartition(" ")[2]):
            if _NUMBER.fullmatch(end):
                yield _Mark(near, None, offset=int(end) - page)
