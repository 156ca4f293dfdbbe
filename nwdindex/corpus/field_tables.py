"""Tables that describe documents: telling them from a corpus, and reading their rows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import msgspec

from nwdindex.corpus.containers.stream import ByteStream
from nwdindex.corpus.fields import WHOLE_RECORDS, text_route
from nwdindex.corpus.formats import Format
from nwdindex.corpus.inputs import Input, Reading
from nwdindex.corpus.model import ReadOptions
from nwdindex.corpus.recognition import RECORDS
from nwdindex.errors import InputError, option

Record = dict[str, Any]

DESCRIBES = (
    f"it holds fields of other documents, for {option('keep_fields')} "
    f"({option('text_field')} would index a column)"
)
_LARGEST_UNASKED = 64 << 20
_SAMPLE_ROWS = 100
_META = re.compile(
    r"(?i)(?<![a-z])(?:meta_?(?:dat[a-z]+)?|docvars|(?:list)?persons?)(?![a-z])[^/]*$"
)
DOCUMENT_SUFFIX = (
    r"\.(?i:txt|md|html?|n?xml|tei|docx|odt|rtf|pdf|epub|srt|vtt|cha|eml|conllu|vrt|json)"
)
_FILE_NAME = re.compile(rf"(?!\w+://).*\S{DOCUMENT_SUFFIX}")
_FILE_IN_A_CELL = re.compile(rf'{DOCUMENT_SUFFIX}["\t,;|\r\n]'.encode())


def rows_of(format: Format, file: Input) -> Iterator[Record]:
    if format.name not in RECORDS and not (format.layout and format.layout.engine == "xml"):
        raise InputError(f"{file.name} is no table of fields: it is read as {format.name}")
    reading = Reading(ReadOptions(text_field=WHOLE_RECORDS), file.reading.jobs, file.reading.memory)
    for chunk in format.read(replace(file, reading=reading)):
        yield from map(msgspec.json.decode, chunk.parse().texts)


def is_metadata(name: str) -> bool:
    return _META.search(name) is not None


def describes_others(format: Format, file: Input) -> bool:
    """A table with no text does, if it is named like metadata or has a column of files' names."""
    if format.layout or format.name not in RECORDS:
        return bool(format.layout and format.layout.describes)
    is_named, is_delimited = is_metadata(file.label), format.name in ("csv", "tsv")
    if not (is_named or (is_delimited and _FILE_IN_A_CELL.search(file.stream.peek(4096)))):
        return False
    if file.options.format in ("csv", "tsv") and not file.listed:
        return False
    with suppress(InputError):  # Whoever reads it as a corpus reports its faults.
        if not format.is_binary:
            file = replace(
                file,
                stream=ByteStream([file.stream.peek(_LARGEST_UNASKED if is_named else 4 << 20)]),
            )
        rows = list(islice(rows_of(format, file), _SAMPLE_ROWS))
        has_text = any(text_route(list(row), file.options) for row in rows)
        return bool(rows and not has_text and (is_named or column_of_files(rows)))
    return False


def column_of_files(rows: list[Record]) -> str | None:
    for name in rows[0]:
        values = [str(row[name]) for row in rows[:_SAMPLE_ROWS] if row.get(name)]
        is_distinct = 2 * len(set(values)) > min(len(rows), _SAMPLE_ROWS)
        if is_distinct and all(map(_FILE_NAME.fullmatch, values)):
            return name
    return None
