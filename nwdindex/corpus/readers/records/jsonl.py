"""JSON Lines: a record a line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import chain
from operator import itemgetter
from typing import Any

import msgspec

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.fields import (
    SAMPLE_RECORDS,
    FieldMap,
    RecordBuilder,
    Route,
    encoded,
    settled_by,
    value_at,
)
from nwdindex.corpus.inputs import LINE_END, Input
from nwdindex.corpus.layout import Layout
from nwdindex.corpus.model import CHUNK_BYTES, MAX_DOCUMENT_BYTES, Batch, Chunk, ReadOptions
from nwdindex.corpus.readers.engines.records import is_idle
from nwdindex.corpus.readers.records.json_shapes import (
    Wrapping,
    check_cost,
    read_records,
)

_Columns = dict[Route, list[bytes]]
_ESCAPE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f][\da-f]{2}))", re.IGNORECASE)
_decode = msgspec.json.decode


def read(
    file: Input,
    builder: type[RecordBuilder] = RecordBuilder,
    boundary: re.Pattern[bytes] = LINE_END,
) -> Iterator[Chunk]:
    """Formats with records of their own kind pass a `builder` that knows them."""
    record, pieces, options = 1, _pieces(file, boundary), file.options
    layout = None
    for line, data in pieces:
        if line == 1 and builder is RecordBuilder:
            wrapping = Wrapping(sample := _first_values(data), options)
            if not wrapping.is_plain:
                yield from read_records(file, _values(chain([(line, data)], pieces)))
                return
            layout = wrapping.layout
            options = settled_by(file.name, sample, options, layout)
        yield JsonLines(builder, file.name, options, data, line, record, layout)
        record += _count_records(data)


def _pieces(file: Input, boundary: re.Pattern[bytes]) -> Iterator[tuple[int, bytes]]:
    for line, data in file.pieces(boundary):
        if len(data) > 2 * CHUNK_BYTES:
            start = max(data.rfind(b"\n", 0, CHUNK_BYTES), 0)
            check_cost(file, data, line + data.count(b"\n", 0, start + 1))
        yield line, data


def _first_values(data: bytes) -> list[Any]:
    sample = []
    for line in split_lines(data)[:SAMPLE_RECORDS]:
        with suppress(BadRecordError):
            sample.append(parse_line(line))
    return sample


def _values(pieces: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, int, object]]:
    for first, data in pieces:
        for number, line in enumerate(split_lines(data), first):
            try:
                if not line.isspace():
                    yield number, len(line), parse_line(line)
            except BadRecordError as error:
                yield number, len(line), error


def _count_records(data: bytes) -> int:
    import numpy as np  # which a confined reader starts without

    if b"\r" not in data:  # numpy leaves the GIL to the workers
        text = np.frombuffer(data, np.uint8)
        firsts = text[np.append(0, np.flatnonzero(text[:-1] == ord("\n")) + 1)]
        if (firsts > ord(" ")).all():
            return len(firsts)
    return sum(not line.isspace() for line in split_lines(data))


def split_lines(data: bytes) -> list[bytes]:
    # readlines finds LF with memchr, where splitlines looks at each byte.
    return data.splitlines(keepends=True) if b"\r" in data else BytesIO(data).readlines()


def parse_line(line: bytes) -> Any:
    with suppress(ValueError, RecursionError):
        return _decode(line)
    # Python writes NaN, and joined files leave byte order marks at the start of lines.
    try:
        return json.loads(without_halves(line.decode("utf-8-sig").rstrip("\r\n")))
    except UnicodeDecodeError as error:
        raise BadRecordError(f"byte 0x{error.object[error.start]:02X} is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise BadRecordError(f"{syntax_fault(error)} at column {error.colno}") from None
    except (RecursionError, ValueError):
        raise BadRecordError("the JSON is nested too deeply, or has too long a number") from None


def without_halves(source: str) -> str:
    """JSON with U+FFFD for each half of a surrogate pair, as is left where an emoji was cut."""
    if "\\ud" not in source and "\\uD" not in source:
        return source
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape["half"] else escape[0], source)


def syntax_fault(error: json.JSONDecodeError) -> str:
    return f"malformed JSON: {error.msg[0].lower()}{re.sub('( starting)? at$', '', error.msg[1:])}"


def _column(records: list[Any], route: Route) -> list[bytes]:
    if len(route) > 1:
        return encoded([value_at(record, route) for record in records])
    return encoded(list(map(itemgetter(route[0]), records)))


def _any_columns(data: bytes, names: tuple[str, ...], routes: set[Route], text: str) -> _Columns:
    records = [_decode(line) for line in split_lines(data) if not line.isspace()]
    if set(map(tuple, map(dict.keys, records))) != {names}:
        raise LookupError
    columns = {route: _column(records, route) for route in routes - {(text,)}}
    return columns | {(text,): list(map(str.encode, map(itemgetter(text), records)))}


def _flat_columns(data: bytes, names: tuple[str, ...], routes: set[Route], text: str) -> _Columns:
    """Empty unless the kernel can take every line. It needs room for three copies of the data."""
    if len(data) > 2 * CHUNK_BYTES or any(len(route) > 1 for route in routes):
        return {}
    from nwdindex.corpus.readers.records.flat_json import flat_columns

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
    layout: Layout | None = None

    @property
    def size(self) -> int:
        return len(self.data)

    def parse(self) -> Batch:
        if self.builder is RecordBuilder and self.size <= MAX_DOCUMENT_BYTES:
            # Whatever is unusual raises, and is then read line by line.
            with suppress(BadRecordError, LookupError, RecursionError, TypeError, ValueError):
                return self._parse_alike()
        return self._parse_each(split_lines(self.data))

    def _parse_alike(self) -> Batch:
        """Column by column, which is far faster, for records that all have the same fields."""
        names = tuple(dict.keys(_decode(BytesIO(self.data).readline())))
        if self.layout and not is_idle(self.layout, names, self.options):
            raise LookupError
        places = FieldMap.of(names, self.options)
        (text,) = places.text
        columns = _flat_columns(self.data, names, places.routes, text)
        columns = columns or _any_columns(self.data, names, places.routes, text)
        batch = places.batch(columns, self.first_record, self.options)
        if self.layout:
            batch.notes[self.layout.note(True)] += len(batch.ids)
        return batch

    def _parse_each(self, lines: list[bytes]) -> Batch:
        builder = self.builder(self.name, self.options, self.layout)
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
