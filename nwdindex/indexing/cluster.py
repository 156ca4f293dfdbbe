"""The same tasks on a Dask cluster whose workers share the file system."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from nwdindex import extras
from nwdindex.corpus.model import Source, SourceRecord, Split
from nwdindex.errors import NwdIndexError, StorageError, UsageError, option
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.local import run_locally
from nwdindex.indexing.progress import Advance
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.task import Receipt
from nwdindex.indexing.warm_up import warm_up
from nwdindex.version import __version__

SPLIT_BYTES = 64 << 20
CONNECT_SECONDS = 10


@contextlib.contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address, or the client given, which then stays open."""
    distributed = extras.require("distributed", "dask", "Building on a cluster")
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    try:
        if not isinstance(scheduler, str):
            raise ValueError("in Python, it may also be a distributed.Client")
        distributed.comm.get_address_host_port(scheduler, strict=False)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"{option('scheduler')} takes an address such as tcp://HOST:8786, "
            f"not {scheduler!r} ({error})"
        ) from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, ValueError, TypeError) as error:
        raise NwdIndexError(f"no Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        yield client


@contextlib.contextmanager
def _failures() -> Iterator[None]:
    """Dask raises many kinds of error: for a lost scheduler, a lost worker, a missing package."""
    try:
        yield
    except NwdIndexError:
        raise
    except Exception as error:
        raise NwdIndexError(
            f"the cluster failed with {type(error).__name__}: {error}\nThe scheduler and each "
            f"worker need nwdindex {__version__}. The same command goes on from the finished work"
        ) from error


def index_split(
    version: str, part: tuple[int, str, Split], recipe: Recipe, budget: Budget, work: Path
) -> list[Receipt]:
    """What a worker runs. Running it again, even at the same time, writes the same files."""
    if version != __version__:
        raise NwdIndexError(f"a worker has nwdindex {__version__}, and the client has {version}")
    if not work.is_dir():
        raise StorageError(f"a worker cannot see {work}: the index must be on a shared file system")
    return run_locally(
        [part], recipe, Budget(budget.memory, 1).on_this_machine(), work, lambda amount: None
    )


def run_on_cluster(
    client: Any,
    sources: Sequence[Source],
    recipe: Recipe,
    budget: Budget,
    work: Path,
    advance: Advance,
) -> tuple[list[Receipt], list[SourceRecord]]:
    work = work.resolve()
    splits = [source.splits(SPLIT_BYTES) for source in sources]
    warm_up()  # numba's cache has no lock, and workers often share it with the client
    futures: list[list[Any]] = [[] for _ in sources]
    receipts: list[Receipt] = []
    records = []
    try:
        with _failures():
            if not client.nthreads():
                logging.getLogger("nwdindex").warning("Waiting for the cluster's first worker.")
            for number, source in enumerate(sources):
                for split in splits[number]:
                    arguments = (__version__, (number, source.name, split), recipe, budget, work)
                    futures[number].append(client.submit(index_split, *arguments, pure=False))
        for number, (source, parts) in enumerate(zip(sources, futures, strict=True)):
            if not parts:  # standard input or an iterable, which only this process has
                whole = (number, source.name, source)
                receipts += run_locally([whole], recipe, budget, work, advance)
            records.append(source.digest() if parts else source.record())
            for part in parts:
                with _failures():
                    receipts += part.result()
                advance(records[-1].bytes // len(parts))
    finally:
        with contextlib.suppress(Exception):  # the scheduler may be what failed
            client.cancel([part for parts in futures for part in parts])
    return receipts, records
