"""PDF with a text layer, through PDFium.

A PDF has only letters at places. PDFium finds the words and lines; paragraphs, running heads and
the numbers of footnotes are told here, from where the lines and digits stand.
"""

import ctypes
import re
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

import pypdfium2 as pdfium

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.hyphens import dehyphenated
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, NoTextError, one_document
from nwdindex.corpus.readers.documents.prose import LEVEL, PARAGRAPH, RAISED, finished

_PDFIUM = threading.Lock()
"""No two threads may be in PDFium at once, even for different files."""

_DIVIDED = "\ufffe"
"""PDFium's stand-in for a hyphen at the end of a line, and for the line break after it."""
_LINE = re.compile(r"[^\r\n\ufffe]++\ufffe?")
_ATTACHED_NUMBER = re.compile(r"\d(?<=[^\s\d]\d)\d{0,2}(?:[,–-]\d{1,3})*+(?!\w)")
_LEADING_NUMBER = re.compile(r"\d{1,3}(?:[,–-]\d{1,3})*+(?!\w)")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_NUMBER = re.compile(r"\d+|^[ivxlc]+$")
_STOPS = tuple('.!?:”"。')
_PARAGRAPH_GAP = 1.3  # times the usual distance between lines
_LEAST_RISE, _SAME_LINE = 1.5, 5.5  # points
_FEWEST_LINES, _FEWEST_REPEATS = 5, 3
_SCANNED = 0.9  # of the pages
_TAIL_BYTES = 1 << 16


class _Line(NamedTuple):
    text: str
    height: float


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _document)


def _document(file: Input) -> Content:
    pages = [_paragraphs(lines) for lines in _pages(file)]
    bare = pages.count([])
    if bare >= _SCANNED * len(pages):  # A library puts its own cover before a scan.
        where = f" on {bare:,} of its {len(pages):,} pages" if any(pages) else ""
        raise NoTextError(f"a PDF with no text{where}, such as a scan: run OCR on it first")
    parts = []
    for paragraphs in filter(None, _without_running_heads(pages)):
        text = PARAGRAPH.join(paragraphs)
        parts += [text, PARAGRAPH if text.endswith(_STOPS) else "\n"]
    text = finished("".join(parts).replace(_DIVIDED, "-"))
    if file.options.dehyphenate is not False:
        text = dehyphenated(text)
    return Content("", text, skipped={"page of a PDF without text": bare} if bare else {})


def _pages(file: Input) -> list[list[_Line]]:
    assert file.path
    pages, size = [], 0
    with file.path.open("rb") as handle:
        handle.seek(max(file.path.stat().st_size - _TAIL_BYTES, 0))
        # PDFium would show what it can of a cut file, and say nothing.
        if b"endobj" in (end := handle.read().rpartition(b"%%EOF"))[2] or not end[1]:
            raise BadRecordError("the PDF is damaged or truncated: it does not end as a PDF does")
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(file.path)) as document:
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as layer:
                    pages.append(_lines(layer))
                    size += layer.count_chars()
                file.reading.check_unfinished(size, file.name)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise BadRecordError("the PDF has a password: save it without one") from None
        raise BadRecordError(f"the PDF is damaged or truncated ({error})") from None
    return pages


def _lines(layer: Any) -> list[_Line]:
    whole = layer.get_text_range()
    # PDFium counts in UTF-16, where some letters take two places.
    wide = [letter.start() for letter in _ASTRAL.finditer(whole)]
    text, handle = _CONTROL.sub(" ", whole), layer.raw
    x, y = ctypes.c_double(), ctypes.c_double()

    def height_at(place: int) -> float:
        place += bisect_left(wide, place)
        index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(handle, place)
        pdfium.raw.FPDFText_GetCharOrigin(handle, index, x, y)
        return y.value

    def marked(number: re.Match[str]) -> str:
        place = start + number.start()
        is_raised = height_at(place) - height_at(place - 1) > _LEAST_RISE
        return f"{RAISED}{number[0]}{LEVEL}" if is_raised else number[0]

    lines: list[_Line] = []
    for line in _LINE.finditer(text):
        start = line.start()
        if not (words := _ATTACHED_NUMBER.sub(marked, line[0]).strip()):
            continue
        height = height_at(start)
        if lines and abs(rise := height - lines[-1].height) < _SAME_LINE:
            # PDFium often breaks a line where a superscript starts or ends.
            if rise > _LEAST_RISE and (number := _LEADING_NUMBER.match(words)):
                words = f"{RAISED}{number[0]}{LEVEL}{words[number.end() :]}"
            space = "" if words.startswith((RAISED, ",", ".", ";", ")")) else " "
            lines[-1] = _Line(lines[-1].text + space + words, lines[-1].height)
        else:
            lines.append(_Line(words, height))
    return lines


def _paragraphs(lines: list[_Line]) -> list[str]:
    """A paragraph ends at a wide gap, or with a short line that ends a sentence."""
    if not lines:
        return []
    gaps = [above.height - below.height for above, below in pairwise(lines)]
    wide = _PARAGRAPH_GAP * median_low([gap for gap in gaps if gap > 0] or [float("inf")])
    short = 0.75 * median_low([len(line.text) for line in lines])
    paragraphs = [[lines[0].text]]
    for gap, (above, line) in zip(gaps, pairwise(lines), strict=True):
        is_apart = abs(gap) > wide and (gap > 0 or len(paragraphs[-1]) == 1)
        if is_apart or (len(above.text) < short and above.text.endswith(_STOPS)):
            paragraphs.append([])
        paragraphs[-1].append(line.text)
    return ["\n".join(paragraph) for paragraph in paragraphs]


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Drop the lone lines at the top and foot of full pages that recur, but for their numbers."""

    def edges(page: list[str]) -> dict[int, str]:
        if len(page) < 2 or sum(text.count("\n") + 1 for text in page) < _FEWEST_LINES:
            return {}
        ends = (0, len(page) - 1)
        return {at: _NUMBER.sub("0", page[at]) for at in ends if "\n" not in page[at]}

    found = [edges(page) for page in pages]
    repeats = Counter(shape for page in found for shape in set(page.values()))
    return [
        [text for at, text in enumerate(page) if repeats[shapes.get(at, "")] < _FEWEST_REPEATS]
        for page, shapes in zip(pages, found, strict=True)
    ]
