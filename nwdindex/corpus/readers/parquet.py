"""Parquet, through pyarrow. Only the columns in use are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.stream import BLOCK_BYTES
from nwdindex.corpus.fields import Layout, RecordBuilder, check_names
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import CHUNK_BYTES, Chunk
from nwdindex.errors import InputError, NwdIndexError
from nwdindex.extras import require

_MOST_ROWS = 1024


@contextmanager
def open_table(path: Path, name: str) -> Iterator[Any]:
    arrow = require("pyarrow", "parquet", f"Reading {name}")
    parquet = require("pyarrow.parquet", "parquet", f"Reading {name}")
    try:
        with parquet.ParquetFile(
            path, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True
        ) as table:
            yield table
    except NwdIndexError:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).strip().partition("\n")[0].replace(str(path), name)
        raise InputError(f"{name}: the Parquet file is damaged or truncated ({cause})") from None


def read(file: Input, groups: range | None = None) -> Iterator[Chunk]:
    """All row groups, or those of one split."""
    with file.on_disk() as path, open_table(path, file.name) as table:
        names, metadata = table.schema_arrow.names, table.metadata
        check_names(file.name, [names], file.options, "column")
        used = Layout.of(names, file.options).names
        columns = [name for name in names if name in used]
        groups = range(metadata.num_row_groups) if groups is None else groups
        number = sum(metadata.row_group(group).num_rows for group in range(groups.start))
        builder = RecordBuilder(file.name, file.options)
        for group in groups:
            rows = _rows_at_once(file, metadata.row_group(group))
            for batch in table.iter_batches(rows, [group], columns, use_threads=False):
                for record in _records(batch):
                    number += 1
                    try:
                        builder.add_record(record, number)
                    except BadRecordError as error:
                        builder.reject(f"row {number}", error)
                    if builder.full:
                        file.advance(number / max(metadata.num_rows, 1))
                        yield builder.take()
        if builder.size:
            yield builder.take()


def _rows_at_once(file: Input, group: Any) -> int:
    # Of all columns: asking pyarrow about one aborts the process if its metadata is damaged.
    row_bytes: int = max(group.total_byte_size, 0) // max(group.num_rows, 1)
    file.reading.check_size(row_bytes, file.name)
    return max(1, min(_MOST_ROWS, CHUNK_BYTES // (row_bytes + 1)))


def _records(batch: Any) -> Iterator[dict[str, object]]:
    import pyarrow as arrow

    def values(column: Any) -> Any:
        # As bytes, a value that is not UTF-8 fails by itself and not with its whole batch.
        if arrow.types.is_string(column.type) or arrow.types.is_large_string(column.type):
            column = column.cast(arrow.large_binary())
        return column.to_pylist()

    names = batch.schema.names
    for row in zip(*map(values, batch.columns), strict=True):
        yield dict(zip(names, row, strict=True))
