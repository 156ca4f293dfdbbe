"""Calling functions on a Dask cluster whose workers share the file system."""

import contextlib
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from nwdindex import extras
from nwdindex.errors import NwdIndexError, StorageError, UsageError, option
from nwdindex.version import __version__

R = TypeVar("R")

CONNECT_SECONDS = 10


class Cluster:
    """Dask repeats a call whose worker died, so a call must do no harm when it runs twice."""

    def __init__(self, client: Any, folder: Path) -> None:
        self._client = client
        self._folder = folder.resolve()
        self._futures: set[Any] = set()

    @property
    def threads(self) -> int:
        """How many calls can run at once just now, but at least one."""
        with _failures():
            return max(sum(self._client.nthreads().values()), 1)

    def submit(self, function: Callable[..., object], *arguments: object) -> Any:
        """A future. As an argument of a later call, also within a list, it becomes its result."""
        call = (__version__, self._folder, function, *arguments)
        with _failures():
            future = self._client.submit(on_worker, *call, pure=False)
        self._futures.add(future)
        return future

    def result(self, future: Any) -> Any:
        with _failures():
            result = future.result()
        self._futures.discard(future)  # workers keep a result for as long as we keep its future
        return result

    def map(self, function: Callable[..., R], calls: Iterable[Iterable[object]]) -> Iterator[R]:
        """The results, in order, of a call with each row of arguments."""
        futures = deque(self.submit(function, *arguments) for arguments in calls)
        while futures:
            yield self.result(futures.popleft())

    def cancel(self) -> None:
        with contextlib.suppress(Exception):  # the scheduler may be what failed
            self._client.cancel(list(self._futures))


def on_worker(version: str, folder: Path, function: Callable[..., R], *arguments: object) -> R:
    if version != __version__:
        raise NwdIndexError(f"a worker has nwdindex {__version__}, and the client has {version}")
    if not folder.is_dir():
        raise StorageError(
            f"a worker cannot see {folder}: the index must be on a shared file system"
        )
    return function(*arguments)


@contextlib.contextmanager
def connected(scheduler: Any, folder: Path) -> Iterator[Cluster | None]:
    """The cluster at an address, or of a client, which stays open. It is to work in `folder`."""
    if scheduler is None:
        yield None
        return
    distributed = extras.require("distributed", "dask", "Working on a cluster")
    with contextlib.ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, distributed.Client):
            client = stack.enter_context(_client(distributed, scheduler))
        with _failures():
            if not client.nthreads():
                logging.getLogger("nwdindex").warning("Waiting for the cluster's first worker.")
        cluster = Cluster(client, folder)
        stack.callback(cluster.cancel)
        yield cluster


def _client(distributed: Any, address: object) -> Any:
    try:
        if not isinstance(address, str):
            raise ValueError("in Python, it may also be a distributed.Client")
        distributed.comm.get_address_host_port(address, strict=False)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"{option('scheduler')} takes an address such as tcp://HOST:8786, "
            f"not {address!r} ({error})"
        ) from None
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, ValueError, TypeError) as error:
        raise NwdIndexError(f"no Dask scheduler answers at {address}: {error}") from error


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
            f"worker need nwdindex {__version__}. A build goes on from its finished work"
        ) from error
