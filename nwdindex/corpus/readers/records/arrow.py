"""Arrow's streams and files, in which Hugging Face saves data sets, and what Parquet shares."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as arrow

from nwdindex.corpus.fields import SAMPLE_RECORDS
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import CHUNK_BYTES, Chunk
from nwdindex.corpus.readers.records.columns import RecordTable, Utf8
from nwdindex.errors import InputError, NwdIndexError

MOST_ROWS = 8192
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


def read(file: Input) -> Iterator[Chunk]:
    with file.on_disk() as path, reporting(path, file.name, "Arrow"), path.open("rb") as stored:
        size, is_stream = path.stat().st_size, stored.read(6) != b"ARROW1"
        stored.seek(max(size - len(_END_OF_STREAM), 0))
        if is_stream and stored.read() != _END_OF_STREAM:
            raise ValueError("its end mark is missing")  # pyarrow stops quietly between batches
        with arrow.OSFile(str(path)) as source:
            reader = arrow.ipc.open_stream(source) if is_stream else arrow.ipc.open_file(source)
            table = table_of(file, reader.schema.names)
            batches = (
                reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
            )
            for batch in batches:
                batch.validate()  # Even asking for the size of a damaged batch can crash.
                yield from chunks_of(table, batch)
                file.advance(source.tell() / size)


@contextmanager
def reporting(path: Path, name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except NwdIndexError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).strip().partition("\n")[0].replace(str(path), name)
        raise InputError(f"{name}: the {kind} file is damaged or truncated ({cause})") from None


def table_of(file: Input, names: Sequence[str]) -> RecordTable:
    """Folders such as `year=2020`, into which Hive and Spark divide a table, are its fields too."""
    above = reversed(file.path.parent.parts if file.path else ())
    folders = [*reversed(list(takewhile(lambda name: "=" in name, above))), *file.label.split("/")]
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders[:-1] if "=" in folder)
    fields = {key: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}
    return RecordTable(file.name, names, file.options, fields)


def chunks_of(
    table: RecordTable, batch: Any, whole: Callable[[], Any] | None = None
) -> Iterator[Chunk]:
    """`whole` gives the batch's first rows with all their columns, if it has only some."""
    used = batch.select(table.used)
    rows = max(1, min(MOST_ROWS, used.num_rows * CHUNK_BYTES // (used.get_total_buffer_size() + 1)))
    sample = partial(_strings_of, whole or (lambda: batch))
    for start in range(0, used.num_rows, rows):
        part = used.slice(start, rows)
        yield table.chunk({name: _values(part[name]) for name in table.used}, sample)


def _strings_of(whole: Callable[[], Any]) -> list[dict[str, Any]]:
    batch = whole().slice(0, SAMPLE_RECORDS)
    columns = {field.name: _values(batch[field.name]) for field in batch.schema if _is_text(field)}
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [{k: v.decode() if isinstance(v, bytes) else v for k, v in row.items()} for row in rows]


def _is_text(column: Any) -> bool:
    return column.type in (arrow.string(), arrow.large_string(), arrow.string_view())


def _values(column: Any) -> list[Any]:
    if not _is_text(column):
        column.validate(full=True)
        return list(column.to_pylist())
    # A view costs nothing, where a cast would load all of pyarrow's functions.
    binary = {"string": "binary", "large_string": "large_binary", "string_view": "binary_view"}
    as_bytes = column.view(getattr(arrow, binary[str(column.type)])())
    try:
        column.validate(full=True)
    except arrow.ArrowInvalid:
        # Decoded here, a value that is not UTF-8 fails by itself and not with its whole batch.
        as_bytes.validate(full=True)
        return [value and value.decode(errors="surrogateescape") for value in as_bytes.to_pylist()]
    values = as_bytes.to_pylist()
    return Utf8([value or b"" for value in values] if column.null_count else values)
