"""Each reader of tables beside its bare library, on files written from real text.

Our side also takes the SHA-256 of each file, for the manifest.
"""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet
from python_calamine import CalamineWorkbook

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same
from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import ReadOptions

_LONGEST_CELL = 32_000
_LARGEST_WORKBOOK = 30 * 10**6
"""Writing a larger one takes minutes, so there are more of them instead."""


def _frame(corpora: Corpora, size: int) -> pd.DataFrame:
    rows = []
    for article in itertools.cycle(corpora.articles()):
        text = " ".join(article["text"][:_LONGEST_CELL].split())
        rows.append((len(rows), article["title"], text, 2000 + len(rows) % 4))
        if (size := size - len(text)) <= 0:
            break
    return pd.DataFrame(rows, columns=["id", "title", "text", "year"])


def _write_arrow(frame: pd.DataFrame, path: Path) -> None:
    """In batches of a thousand rows, as Hugging Face does."""
    table = pa.Table.from_pandas(frame)
    with pa.ipc.new_stream(str(path), table.schema) as out:
        out.write_table(table, max_chunksize=1000)


def _bare_arrow(path: Path) -> list[str]:
    with pa.ipc.open_stream(pa.OSFile(str(path))) as batches:
        return [text for batch in batches for text in batch.to_pydict()["text"]]


def _bare_hive(path: Path) -> list[str]:
    batches = pyarrow.dataset.dataset(path, partitioning="hive").to_batches(use_threads=False)
    return [text for batch in batches for text in batch.to_pydict()["text"]]


def _bare_sheet(path: Path) -> list[str]:
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    return [row[2] for row in sheet.iter_rows()][1:]


def _write_sheet(frame: pd.DataFrame, path: Path) -> None:
    frame.to_excel(str(path), index=False)


def _write_hive(frame: pd.DataFrame, path: Path) -> None:
    frame.to_parquet(path, partition_cols=["year"])


_FORMATS: dict[str, tuple[Callable, str, Callable]] = {
    "xlsx": (_write_sheet, "python-calamine", _bare_sheet),
    "ods": (_write_sheet, "python-calamine", _bare_sheet),
    "arrow": (_write_arrow, "pyarrow's to_pydict", _bare_arrow),
    "hive": (_write_hive, "pyarrow.dataset's to_pydict", _bare_hive),
}


def _ours(path: Path) -> list[bytes]:
    sources = discover(path, ReadOptions(keep_fields=("year",))).sources
    chunks = (chunk for source in sources for chunk in source.chunks(1, lambda _: None, 2 << 30))
    return [text for chunk in chunks for text in chunk.parse().texts]


def _each(read: Callable[[Path], list], paths: list[Path]) -> int:
    return sum(len(read(path)) for path in paths)


def readers(corpora: Corpora, timer: Timer) -> list[Row]:
    return [row for megabytes in (5, 200) for row in _rows(corpora, timer, megabytes)]


def _rows(corpora: Corpora, timer: Timer, megabytes: int) -> list[Row]:
    rows = []
    for suffix, (write, peer, bare) in _FORMATS.items():
        copies = -(-megabytes * 10**6 // _LARGEST_WORKBOOK) if write is _write_sheet else 1
        path = corpora.work / f"table-{megabytes}.{suffix}"
        if not path.exists():
            unfinished = path.with_stem("unfinished")
            write(_frame(corpora, megabytes * 10**6 // copies), unfinished)
            unfinished.rename(path)
        sides = {"ours": _ours, "theirs": bare}
        for read in sides.values():  # Neither side is timed on its imports.
            read(path)
        times, counts, note = timer.interleave(
            {side: partial(_each, read, [path] * copies) for side, read in sides.items()}
        )
        same(f".{suffix}: {counts} rows", counts["ours"] == counts["theirs"])
        work = f"read {megabytes} MB of text in {'Hive partitions' if suffix == 'hive' else suffix}"
        rows.append(
            Row(work, peer, times["ours"], times["theirs"], 1 / 1.5, note=note, is_bound=True)
        )
    return rows
