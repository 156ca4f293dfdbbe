"""A JSON array of records, or JSON objects that span lines. One record is in memory at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from nwdindex.corpus.containers.stream import BLOCK_BYTES
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.records.json_shapes import (
    check_cost,
    read_records,
    rows_in,
)
from nwdindex.corpus.readers.records.jsonl import syntax_fault, without_halves
from nwdindex.errors import InputError

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_LONGEST_TOKEN = 32
"""A failure this close to the end of the text at hand may only mean that more is needed."""


def read(file: Input) -> Iterator[Chunk]:
    return read_records(file, _Scanner(file).records())


class _Scanner:
    """Steps through the outer structure itself, and leaves each record to `json`."""

    def __init__(self, file: Input) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._json = json.JSONDecoder()
        self._text, self._at, self._line = "", 0, 1

    def records(self) -> Iterator[tuple[int, int, Any]]:
        """Each with its line and about its size."""
        options, is_first = self._file.options, True
        while start := self._peek():
            values = self._items() if start == "[" else [(self._line, *self._value())]
            for line, size, value in values:
                is_alone = is_first and start != "[" and not self._peek()
                records = (is_alone and rows_in(value, options)) or [value]
                yield from ((line, size // len(records), record) for record in records)
            is_first = False

    def _items(self) -> Iterator[tuple[int, int, Any]]:
        self._move(self._at + 1)
        while (start := self._peek()) != "]":
            if not start:
                raise self._error(self._line, "the file is truncated: the array is not closed")
            yield self._line, *self._value()
            if self._peek() == ",":
                self._move(self._at + 1)
            elif self._peek() not in ("]", ""):
                raise self._error(self._line, "malformed JSON: expecting ',' or ']'")
        self._move(self._at + 1)

    def _peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            self._move(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._extend(BLOCK_BYTES):
                return self._text[self._at : self._at + 1]

    def _value(self) -> tuple[int, Any]:
        """The next value, after its size."""
        while True:
            try:
                value, end = self._json.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                near_end = error.pos > len(self._text) - _LONGEST_TOKEN
                if (near_end or error.msg.startswith("Unterminated")) and self._grow():
                    continue
                line = self._line + self._text.count("\n", self._at, error.pos)
                raise self._error(line, syntax_fault(error)) from None
            except (RecursionError, ValueError):
                raise self._error(self._line, "the JSON is nested too deeply") from None
            if end < len(self._text) or not self._extend(BLOCK_BYTES):
                source = self._text[self._at : end]
                if (whole := without_halves(source)) != source:
                    value = self._json.decode(whole)
                self._move(end)
                return len(source), value

    def _grow(self) -> bool:
        """Double the text of an unfinished record, so that trying again stays linear."""
        size, reading = len(self._text) - self._at, self._file.reading
        reading.check_unfinished(size, f"{self._file.name}, line {self._line}")
        grew = self._extend(max(BLOCK_BYTES, min(size, reading.largest_record + 1 - size)))
        if grew and size > BLOCK_BYTES:
            check_cost(self._file, self._text.encode(errors="surrogateescape"), self._line)
        return grew

    def _extend(self, size: int) -> bool:
        data = self._file.stream.read(size)
        if more := self._decoder.decode(data, final=not data):
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(data or more)

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._file.name}, line {line}: {cause}")
