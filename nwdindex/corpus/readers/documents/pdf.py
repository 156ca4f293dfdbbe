"""PDF with a text layer, through PDFium.

A PDF has only letters at places. PDFium finds the words and lines; paragraphs, running heads and
the numbers of footnotes are told here, from where the lines and digits stand.
"""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median_low

import pypdfium2 as pdfium

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.hyphens import dehyphenated
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, NoTextError, one_document
from nwdindex.corpus.readers.documents.pdf_letters import DIVIDED, LEAST_RISE, Letters, Piece
from nwdindex.corpus.readers.documents.pdf_margins import (
    SAME_LINE,
    Page,
    leading,
    without_line_numbers,
    without_running_heads,
)
from nwdindex.corpus.readers.documents.prose import LEVEL, PARAGRAPH, RAISED, finished

_PDFIUM = threading.Lock()
"""No two threads may be in PDFium at once, even for different files."""

_LEADING_NUMBER = re.compile(r"\d{1,3}(?:[,–-]\d{1,3})*+(?!\w)")
_STOPS = tuple('.!?:”"。')
_PARAGRAPH_GAP = 1.3  # times the usual distance between lines
_SCANNED = 0.9  # of the pages
_TAIL_BYTES = 1 << 16


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _document)


def _document(file: Input) -> Content:
    pages = [_lines(pieces) for pieces in without_line_numbers(_pages(file))]
    bare = pages.count([])
    if bare >= _SCANNED * len(pages):  # A library puts its own cover before a scan.
        where = f" on {bare:,} of its {len(pages):,} pages" if any(pages) else ""
        raise NoTextError(f"a PDF with no text{where}, such as a scan: run OCR on it first")
    parts = []
    for lines in filter(None, without_running_heads(pages)):
        text = PARAGRAPH.join(_paragraphs(lines))
        parts += [text, PARAGRAPH if text.endswith(_STOPS) else "\n"]
    text = finished("".join(parts).replace(DIVIDED, "-"))
    if file.options.dehyphenate is not False:
        text = dehyphenated(text)
    return Content("", text, skipped={"page of a PDF without text": bare} if bare else {})


def _pages(file: Input) -> list[Page]:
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
                    pages.append(list(Letters(layer).pieces()))
                    size += layer.count_chars()
                file.reading.check_unfinished(size, file.name)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise BadRecordError("the PDF has a password: save it without one") from None
        raise BadRecordError(f"the PDF is damaged or truncated ({error})") from None
    return pages


def _lines(pieces: Iterable[Piece]) -> Page:
    """PDFium often breaks a line where a superscript starts or ends."""
    lines: Page = []
    for piece in pieces:
        if not lines or abs(rise := piece.height - lines[-1].height) >= SAME_LINE:
            lines.append(piece)
            continue
        words = piece.text
        if rise > LEAST_RISE and (number := _LEADING_NUMBER.match(words)):
            words = f"{RAISED}{number[0]}{LEVEL}{words[number.end() :]}"
        space = "" if words.startswith((RAISED, ",", ".", ";", ")")) else " "
        lines[-1] = lines[-1]._replace(text=lines[-1].text + space + words)
    return lines


def _paragraphs(lines: Page) -> list[str]:
    """A paragraph ends at a wide gap, or with a short line that ends a sentence."""
    gaps = [above.height - below.height for above, below in pairwise(lines)]
    wide = _PARAGRAPH_GAP * leading(lines)
    short = 0.75 * median_low([len(line.text) for line in lines])
    paragraphs = [[lines[0].text]]
    for gap, (above, line) in zip(gaps, pairwise(lines), strict=True):
        is_apart = abs(gap) > wide and (gap > 0 or len(paragraphs[-1]) == 1)
        if is_apart or (len(above.text) < short and above.text.endswith(_STOPS)):
            paragraphs.append([])
        paragraphs[-1].append(line.text)
    return ["\n".join(paragraph) for paragraph in paragraphs]
