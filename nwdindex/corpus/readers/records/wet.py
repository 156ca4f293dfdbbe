"""Common Crawl's WET files, through warcio: each `conversion` record is a page's text."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from nwdindex.corpus.batches import BadRecordError, BatchBuilder
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.owners import PlaceId
from nwdindex.errors import InputError
from nwdindex.extras import require

_FIELDS = {
    "url": "WARC-Target-URI",
    "date": "WARC-Date",
    "language": "WARC-Identified-Content-Language",
}
_LONGEST_HEADER = 1 << 16


def read(file: Input) -> Iterator[Chunk]:
    builder = BatchBuilder(file.name, file.options)
    for number, headers, content in _records(file):
        kind = headers.get_header("WARC-Type")
        if kind == "conversion":
            fields = {name: headers.get_header(header) for name, header in _FIELDS.items()}
            text = content.decode(errors="surrogateescape")
            try:
                builder.add(fields["url"] or PlaceId(number), None, text, fields)
            except BadRecordError as error:
                builder.reject(f"record {number}", error)
        elif kind != "warcinfo":
            builder.batch.skipped["WARC record that is no extracted text"] += 1
        if builder.full:
            yield builder.take()
    yield builder.take()


def _records(file: Input) -> Iterator[tuple[int, Any, bytes]]:
    """warcio's own iterator passes over a record that is cut short, so it only reads headers."""
    warc = require("warcio.statusandheaders", "warc", f"Reading {file.name}")
    parser = warc.StatusAndHeadersParser(["WARC/1.1", "WARC/1.0", "WARC/0.18", "WARC/0.17"])
    stream, number = file.stream, 0
    while stream.fill(_LONGEST_HEADER) or stream.buffer.strip():
        number += 1
        place = f"{file.name}, record {number}"
        end = stream.buffer.find(b"\r\n\r\n", 0, _LONGEST_HEADER)
        try:
            headers = parser.parse(BytesIO(stream.read(end + 4) if end >= 0 else b""))
            size = int(headers.get_header("Content-Length"))
        except (warc.StatusAndHeadersParserException, EOFError, TypeError, ValueError):
            raise InputError(f"{place}: the WARC header is damaged or truncated") from None
        file.reading.check_size(size, place)
        content = stream.read(max(size, 0))
        if stream.read(4) != b"\r\n\r\n":
            raise InputError(f"{place}: the record is truncated, or not as long as it says")
        while stream.peek(2) == b"\r\n":
            stream.read(2)
        yield number, headers, content
