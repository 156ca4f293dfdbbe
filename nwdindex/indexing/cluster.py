"""The same tasks on a Dask cluster whose workers share the file system."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nwdindex import extras
from nwdindex.corpus.model import Source, SourceRecord, Split
from nwdindex.errors import NwdIndexError, StorageError
from nwdindex.indexing.local import run_locally
from nwdindex.indexing.progress import Advance
from nwdindex.indexing.recipe import Budget, Recipe
from nwdindex.indexing.task import Receipt
from nwdindex.version import __version__

SPLIT_BYTES = 64 << 20


@contextlib.contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address, or the client given, which then stays open."""
    distributed = extras.require("distributed", "dask", "Building on a cluster")
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        client = distributed.Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NwdIndexError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        yield client


def _run_split(
    version: str, part: tuple[int, str, Split], recipe: Recipe, budget: Budget, work: Path
) -> list[Receipt]:
    if version != __version__:
        raise NwdIndexError(f"a worker has nwdindex {__version__}, and the client has {version}")
    if not work.is_dir():
        raise StorageError(f"a worker cannot see {work}: the index must be on a shared file system")
    return run_locally([part], recipe, replace(budget, jobs=1), work, lambda amount: None)


def run_on_cluster(
    client: Any,
    sources: Sequence[Source],
    recipe: Recipe,
    budget: Budget,
    work: Path,
    advance: Advance,
) -> tuple[list[Receipt], list[SourceRecord]]:
    distributed = extras.require("distributed", "dask", "Building on a cluster")
    work = work.resolve()
    futures = [
        [
            client.submit(
                _run_split,
                __version__,
                (number, source.name, split),
                recipe,
                budget,
                work,
                pure=False,
            )
            for split in source.splits(SPLIT_BYTES)
        ]
        for number, source in enumerate(sources)
    ]
    receipts: list[Receipt] = []
    records = []
    try:
        for number, (source, parts) in enumerate(zip(sources, futures, strict=True)):
            if not parts:  # standard input or an iterable, which only this process has
                receipts += run_locally(
                    [(number, source.name, source)], recipe, budget, work, advance
                )
            records.append(source.digest() if parts else source.record())
            for part in parts:
                receipts += part.result()
                advance(records[-1].bytes // len(parts))
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise NwdIndexError(
            f"the cluster failed: {error}. The same command goes on from the finished work"
        ) from error
    finally:
        with contextlib.suppress(Exception):  # the scheduler may be what failed
            client.cancel([part for parts in futures for part in parts])
    return receipts, records
