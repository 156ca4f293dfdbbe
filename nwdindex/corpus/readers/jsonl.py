"""JSON Lines: a record a line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from operator import itemgetter
from typing import Any

import numpy as np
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
from nwdindex.corpus.model import CHUNK_BYTES, MAX_DOCUMENT_BYTES, Batch, Chunk, ReadOptions

_Columns = dict[Route, list[bytes]]


def read(
    file: Input,
    builder: type[RecordBuilder] = RecordBuilder,
    boundary: re.Pattern[bytes] = LINE_END,
) -> Iterator[Chunk]:
    """Formats with records of their own kind pass a `builder` that knows them."""
    record = 1
    for line, data in file.pieces(boundary):
        if line == 1 and builder is RecordBuilder:
            _check_fields(file, split_lines(data))
        yield JsonLines(builder, file.name, file.options, data, line, record)
        record += _count_records(data)


def _count_records(data: bytes) -> int:
    if b"\r" not in data:  # numpy leaves the GIL to the workers
        text = np.frombuffer(data, np.uint8)
        firsts = text[np.append(0, np.flatnonzero(text[:-1] == ord("\n")) + 1)]
        if (firsts > ord(" ")).all():
            return len(firsts)
    return sum(not line.isspace() for line in split_lines(data))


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
    if len(route) > 1:
        return [as_text(value_at(record, route)).encode() for record in records]
    values = list(map(itemgetter(route[0]), records))
    is_plain = set(map(type, values)) <= {str, int}
    return list(map(str.encode, map(str if is_plain else as_text, values)))


def _any_columns(data: bytes, names: tuple[str, ...], routes: set[Route], text: str) -> _Columns:
    records = [orjson.loads(line) for line in split_lines(data) if not line.isspace()]
    if set(map(tuple, map(dict.keys, records))) != {names}:
        raise LookupError
    columns = {route: _column(records, route) for route in routes - {(text,)}}
    return columns | {(text,): list(map(str.encode, map(itemgetter(text), records)))}


def _flat_columns(data: bytes, names: tuple[str, ...], routes: set[Route], text: str) -> _Columns:
    """Empty unless the kernel can take every line. It needs room for three copies of the data."""
    if len(data) > 2 * CHUNK_BYTES or any(len(route) > 1 for route in routes):
        return {}
    from nwdindex.corpus.readers.flat_json import flat_columns

    columns = flat_columns(data, names, [name for (name,) in routes], text) or {}
    return {(name,): column for name, column in columns.items()}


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
        if self.builder is RecordBuilder and self.size <= MAX_DOCUMENT_BYTES:
            # Whatever is unusual raises, and is then read line by line.
            with suppress(BadRecordError, LookupError, TypeError, ValueError):
                return self._parse_alike()
        return self._parse_each(split_lines(self.data))

    def _parse_alike(self) -> Batch:
        """Column by column, which is far faster, for records that all have the same fields."""
        names = tuple(dict.keys(orjson.loads(BytesIO(self.data).readline())))
        layout = Layout.of(names, self.options)
        (text,) = layout.text
        routes = {layout.id, layout.title, layout.text, *layout.kept.values()} - {()}
        columns = _flat_columns(self.data, names, routes, text)
        columns = columns or _any_columns(self.data, names, routes, text)
        columns[()] = [b""] * len(columns[layout.text])
        ids = columns[layout.id]
        if not all(ids):
            ids = [id or b"%d" % number for number, id in enumerate(ids, self.first_record)]
        # Copies, since one column may serve twice and a batch is edited in place.
        return Batch(
            ids=ids[:],
            titles=columns[layout.title][:],
            texts=columns[layout.text][:],
            fields={name: columns[route][:] for name, route in layout.kept.items()},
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
