"""JSON Lines: a record a line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import filterfalse
from operator import itemgetter
from typing import Any

import orjson

from nwdindex.corpus.batches import BadRecordError, as_text
from nwdindex.corpus.fields import (
    SAMPLE_RECORDS,
    Layout,
    RecordBuilder,
    Route,
    check_names,
    value_at,
)
from nwdindex.corpus.inputs import LINE_END, Input
from nwdindex.corpus.model import MAX_DOCUMENT_BYTES, Batch, Chunk, ReadOptions


def read(
    file: Input,
    builder: type[RecordBuilder] = RecordBuilder,
    boundary: re.Pattern[bytes] = LINE_END,
) -> Iterator[Chunk]:
    """Formats with records of their own kind pass a `builder` that knows them."""
    record = 1
    for line, data in file.pieces(boundary):
        lines = split_lines(data)
        if line == 1 and builder is RecordBuilder:
            _check_fields(file, lines)
        yield JsonLines(builder, file.name, file.options, data, line, record)
        record += len(lines) - sum(map(bytes.isspace, lines))


def split_lines(data: bytes) -> list[bytes]:
    # readlines finds LF with memchr, where splitlines looks at each byte.
    return data.splitlines(keepends=True) if b"\r" in data else BytesIO(data).readlines()


def _check_fields(file: Input, lines: list[bytes]) -> None:
    layouts: dict[tuple[str, ...], None] = {}
    for line in lines[:SAMPLE_RECORDS]:
        with suppress(BadRecordError):
            if isinstance(record := parse_line(line), dict):
                layouts[tuple(record)] = None
    if layouts:
        check_names(file.name, list(layouts), file.options, "field")


def parse_line(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        pass
    # Python writes NaN and lone surrogates, which orjson refuses even in fields that go unused;
    # and joined files leave byte order marks at the start of lines.
    try:
        return json.loads(line.decode("utf-8-sig").rstrip("\r\n"))
    except UnicodeDecodeError as error:
        raise BadRecordError(f"byte 0x{error.object[error.start]:02X} is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise BadRecordError(f"{syntax_fault(error)} at column {error.colno}") from None
    except (RecursionError, ValueError):
        raise BadRecordError("the JSON is nested too deeply, or has too long a number") from None


def syntax_fault(error: json.JSONDecodeError) -> str:
    return f"malformed JSON: {error.msg[0].lower()}{re.sub('( starting)? at$', '', error.msg[1:])}"


def _column(records: list[Any], route: Route) -> list[bytes]:
    if not route:
        return [b""] * len(records)
    if len(route) > 1:
        return [as_text(value_at(record, route)).encode() for record in records]
    values = list(map(itemgetter(route[0]), records))
    is_plain = set(map(type, values)) <= {str, int}
    return list(map(str.encode, map(str if is_plain else as_text, values)))


@dataclass(frozen=True)
class JsonLines:
    builder: type[RecordBuilder]
    name: str
    options: ReadOptions
    data: bytes
    first_line: int
    first_record: int

    @property
    def size(self) -> int:
        return len(self.data)

    def parse(self) -> Batch:
        lines = split_lines(self.data)
        if self.builder is RecordBuilder and self.size <= MAX_DOCUMENT_BYTES:
            # Whatever is unusual raises, and is then read line by line.
            with suppress(BadRecordError, LookupError, TypeError, ValueError):
                return self._parse_alike(lines)
        return self._parse_each(lines)

    def _parse_alike(self, lines: list[bytes]) -> Batch:
        """Column by column, which is twice as fast, for records that all have the same fields."""
        records = list(map(orjson.loads, filterfalse(bytes.isspace, lines)))
        (names,) = set(map(tuple, map(dict.keys, records)))
        layout = Layout.of(names, self.options)
        (text,) = layout.text
        ids = _column(records, layout.id)
        if not all(ids):
            ids = [id or b"%d" % number for number, id in enumerate(ids, self.first_record)]
        return Batch(
            ids=ids,
            titles=_column(records, layout.title),
            texts=list(map(str.encode, map(itemgetter(text), records))),
            fields={name: _column(records, route) for name, route in layout.kept.items()},
        )

    def _parse_each(self, lines: list[bytes]) -> Batch:
        builder = self.builder(self.name, self.options)
        record = self.first_record
        for number, line in enumerate(lines, self.first_line):
            if line.isspace():
                continue
            try:
                builder.add_record(parse_line(line), record)
            except BadRecordError as error:
                builder.reject(f"line {number}", error)
            record += 1
        try:
            builder.end()
        except BadRecordError as error:
            builder.reject(f"line {self.first_line + len(lines) - 1}", error)
        return builder.batch
