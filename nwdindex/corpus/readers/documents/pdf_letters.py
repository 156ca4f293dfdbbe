"""A page of PDFium's text as pieces of lines, with the letters mended that it gives in parts."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from pypdfium2 import raw

from nwdindex.corpus.readers.documents.prose import RAISED, on_level
from nwdindex.corpus.readers.documents.symbols import as_drawn

DIVIDED = "\ufffe"
"""PDFium's stand-in for a hyphen at the end of a line, and for the line break after it."""
LEAST_RISE = 1.5  # points

_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_FIRST_NUMBER, _LAST_NUMBER = re.compile(r"\d{1,5} "), re.compile(r" \d{1,5}\Z")
_ATTACHED_NUMBER = re.compile(r"\d(?<=[^\s\d]\d)\d{0,2}(?:[,–-]\d{1,3})*+(?!\w)")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_MARKS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_MARKS))}]")
_DOTTED = {"ı": "i", "ȷ": "j"}
_ALEF_LAM = re.compile("[آأإا]ل")
_PRIVATE = re.compile("[\uf020-\uf0ff]")
_FONT_NAME = re.compile(r"(?:[A-Z]{6}\+)?([^,-]*)")
_ACCENT_REACH = 80
"""PDFium may put an accent at the end of the words that were drawn with its letter."""


class Piece(NamedTuple):
    """A line or a part of one. Places are in points, as seen with the text upright."""

    text: str
    height: float
    left: float
    right: float
    direction: int
    """In degrees, to the nearest right angle."""


class Letters:
    def __init__(self, layer: Any) -> None:
        whole = layer.get_text_range()
        # PDFium counts in UTF-16, where some letters take two places.
        self._wide = [letter.start() for letter in _ASTRAL.finditer(whole)]
        self._text, self._handle = _CONTROL.sub(" ", whole), layer.raw
        self._is_whole = len(whole) + len(self._wide) == layer.count_chars()
        """Whether the text has every character of the page, so that their numbers agree."""
        self._spelt = list(self._text)
        """What each place of the text becomes."""
        self._unbroken: list[tuple[int, int]] = []
        """Where PDFium has a space or a line break inside a word."""
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()
        self._cos, self._sin = 1.0, 0.0
        """The direction of the line at hand."""

    def pieces(self) -> Iterator[Piece]:
        """A number at either end of a line is a piece of its own, since it may be the line's."""
        for sign in _PRIVATE.finditer(self._text):
            self._spelt[sign.start()] = as_drawn(sign[0], self._font_at(sign.start()))
        for pair in _ALEF_LAM.finditer(self._text):
            # One glyph for both. PDFium turns a line round letter by letter, and these two with it.
            if self._origin(pair.start()) == self._origin(pair.start() + 1):
                self._spelt[pair.start() : pair.end()] = reversed(pair[0])
        for accent in _ACCENT.finditer(self._text):
            self._attach(accent.start())
        if self._unbroken:
            letters = list(self._text)
            for start, end in self._unbroken:
                letters[start:end] = "_" * (end - start)
            self._text = "".join(letters)
        for line in _LINE.finditer(self._text):
            direction = self._turn_to(line.start())
            for start, end in self._spans(*line.span()):
                self._mark_raised_numbers(start, end)
                if text := "".join(self._spelt[start:end]).strip():
                    (first, height), last = self._origin(start), self._origin(end - 1)[0]
                    yield Piece(text, height, min(first, last), max(first, last), direction)

    def _spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        if number := _FIRST_NUMBER.match(self._text, start, end):
            yield start, number.end() - 1
            start = number.end()
        if number := _LAST_NUMBER.search(self._text, max(start, end - 6), end):
            yield start, number.start()
            start = number.start() + 1
        yield start, end

    def _mark_raised_numbers(self, start: int, end: int) -> None:
        for number in _ATTACHED_NUMBER.finditer(self._text, start + 1, end):
            first, after = number.span()
            if self._origin(first)[1] - self._origin(first - 1)[1] > LEAST_RISE:
                self._spelt[first:after] = [
                    on_level(number[0], RAISED),
                    *[""] * (after - first - 1),
                ]

    def _attach(self, place: int) -> None:
        """TeX draws an accent and then steps back to draw the letter under it."""
        self._turn_to(place)
        left, right = self._extent(place)
        height, text = self._origin(place)[1], self._text
        for step in range(1, _ACCENT_REACH):
            for other in (place + step, place - step):
                if not (0 <= other < len(text) and text[other].isalpha()) or text[other] in _MARKS:
                    continue
                start, end = self._extent(other)
                is_level = -1 < height - self._origin(other)[1] < max(end - start, right - left)
                if start < (left + right) / 2 < end and is_level:
                    letter = _DOTTED.get(self._spelt[other], self._spelt[other])
                    self._spelt[other] = unicodedata.normalize("NFC", letter + _MARKS[text[place]])
                    self._remove(place)
                    return

    def _remove(self, place: int) -> None:
        """With the spaces that PDFium took the steps to and from it for."""
        self._spelt[place] = ""
        start, end = place, place + 1
        while start > 0 and self._text[start - 1].isspace():
            start -= 1
        while end < len(self._text) and self._text[end].isspace():
            end += 1
        if start > 0 and end < len(self._text):
            left, right = self._extent(start - 1)
            gap = self._extent(end)[0] - right
            if abs(gap) < 0.2 * (right - left):
                self._spelt[start:end] = [""] * (end - start)
                self._unbroken.append((start, end))

    def _index(self, place: int) -> int:
        place += bisect_left(self._wide, place)
        if self._is_whole:
            return place
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._handle, place))

    def _turn_to(self, place: int) -> int:
        raw.FPDFText_GetMatrix(self._handle, self._index(place), self._matrix)
        angle = math.atan2(self._matrix.b, self._matrix.a)
        self._cos, self._sin = math.cos(angle), math.sin(angle)
        return round(math.degrees(angle) / 90) * 90 % 360

    def _origin(self, place: int) -> tuple[float, float]:
        """Along the line, and across it."""
        raw.FPDFText_GetCharOrigin(self._handle, self._index(place), self._x, self._y)
        x, y = self._x.value, self._y.value
        return x * self._cos + y * self._sin, y * self._cos - x * self._sin

    def _extent(self, place: int) -> tuple[float, float]:
        """Along the line."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, self._index(place), box)
        corners = [
            x * self._cos + y * self._sin
            for x in (box.left, box.right)
            for y in (box.top, box.bottom)
        ]
        return min(corners), max(corners)

    def _font_at(self, place: int) -> str:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._handle, self._index(place), name, len(name), None)
        found = _FONT_NAME.match(name.value.decode("latin-1"))
        return found[1] if found else ""
