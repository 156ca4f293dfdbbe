"""Parquet, through pyarrow. Only the columns in use are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from nwdindex.corpus.containers.stream import BLOCK_BYTES
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import CHUNK_BYTES, Chunk
from nwdindex.extras import require


@contextmanager
def open_table(path: Path, name: str) -> Iterator[Any]:
    parquet = require("pyarrow.parquet", "parquet", f"Reading {name}")
    from nwdindex.corpus.readers.records.arrow import reporting

    with (
        reporting(path, name, "Parquet"),
        parquet.ParquetFile(
            path, buffer_size=BLOCK_BYTES, pre_buffer=False, page_checksum_verification=True
        ) as stored,
    ):
        yield stored


def read(file: Input, groups: range | None = None) -> Iterator[Chunk]:
    """All row groups, or those of one split."""
    with file.on_disk() as path, open_table(path, file.name) as stored:
        from nwdindex.corpus.readers.records.arrow import MOST_ROWS, chunks_of, table_of

        metadata, table = stored.metadata, table_of(file, stored.schema_arrow.names)
        groups = range(metadata.num_row_groups) if groups is None else groups
        if groups.start:  # The file's first rows say how all are read.
            rows = min(MOST_ROWS, _rows_at_once(file, metadata.row_group(0)))
            for batch in islice(stored.iter_batches(rows, [0], table.used, use_threads=False), 1):
                next(chunks_of(table, batch, partial(_first_batch, path, file, rows, 0)), None)
        table.rows = sum(metadata.row_group(group).num_rows for group in range(groups.start))
        for group in groups:
            rows = min(MOST_ROWS, _rows_at_once(file, metadata.row_group(group)))
            batches = partial(stored.iter_batches, rows, [group], use_threads=False)
            for batch in batches(table.used):
                yield from chunks_of(table, batch, partial(_first_batch, path, file, rows, group))
                file.advance(table.rows / max(metadata.num_rows, 1))


def _first_batch(path: Path, file: Input, rows: int, group: int) -> Any:
    with open_table(path, file.name) as stored:
        return next(stored.iter_batches(rows, [group], use_threads=False))


def _rows_at_once(file: Input, group: Any) -> int:
    # Of all columns: asking pyarrow about one aborts the process if its metadata is damaged.
    row_bytes: int = max(group.total_byte_size, 0) // max(group.num_rows, 1)
    file.reading.check_size(row_bytes, file.name)
    return max(1, CHUNK_BYTES // (row_bytes + 1))
