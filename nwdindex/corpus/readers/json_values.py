"""A JSON array of records, or JSON objects that span lines. One record is in memory at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.stream import BLOCK_BYTES
from nwdindex.corpus.fields import SAMPLE_RECORDS, RecordBuilder, check_names, text_route
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import CHUNK_BYTES, Chunk
from nwdindex.corpus.readers.jsonl import syntax_fault
from nwdindex.errors import InputError

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_LONGEST_TOKEN = 32
"""A failure this close to the end of the text at hand may only mean that more is needed."""


def read(file: Input) -> Iterator[Chunk]:
    records = _Scanner(file).records()
    first, size = [], 0
    for line, record in records:
        first.append((line, record))
        size += len(str(record))
        if size > CHUNK_BYTES or len(first) == SAMPLE_RECORDS:
            break
    if layouts := [list(record) for _, record in first if isinstance(record, dict)]:
        check_names(file.name, layouts, file.options, "field")
    builder = RecordBuilder(file.name, file.options)
    for number, (line, record) in enumerate(chain(first, records), 1):
        try:
            builder.add_record(record, number)
        except BadRecordError as error:
            builder.reject(f"line {line}, record {number}", error)
        if builder.full:
            yield builder.take()
    if builder.size:
        yield builder.take()


class _Scanner:
    """Steps through the outer structure itself, and leaves each record to `json`."""

    def __init__(self, file: Input) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._json = json.JSONDecoder()
        self._text, self._at, self._line = "", 0, 1

    def records(self) -> Iterator[tuple[int, Any]]:
        """Each with its line."""
        while start := self._peek():
            if start == "[":
                yield from self._items()
                continue
            line, value = self._line, self._value()
            for record in self._unwrapped(value):
                yield line, record

    def _unwrapped(self, value: Any) -> list[Any]:
        """The records of `{"data": [...]}`, which is how services and pandas wrap them."""
        options = self._file.options
        if not isinstance(value, dict) or text_route(list(value), options):
            return [value]
        lists = [
            member
            for member in value.values()
            if isinstance(member, list) and member and isinstance(member[0], dict)
        ]
        return lists[0] if len(lists) == 1 else [value]

    def _items(self) -> Iterator[tuple[int, Any]]:
        self._move(self._at + 1)
        while (start := self._peek()) != "]":
            if not start:
                raise self._error(self._line, "the file is truncated: the array is not closed")
            yield self._line, self._value()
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

    def _value(self) -> Any:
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
                self._move(end)
                return value

    def _grow(self) -> bool:
        """Double the text of an unfinished record, so that trying again stays linear."""
        size, reading = len(self._text) - self._at, self._file.reading
        reading.check_unfinished(size, f"{self._file.name}, line {self._line}")
        return self._extend(max(BLOCK_BYTES, min(size, reading.largest_record + 1 - size)))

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
