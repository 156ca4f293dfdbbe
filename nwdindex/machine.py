"""The cores and memory that work may use."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from nwdindex.errors import LimitError, UsageError

T = TypeVar("T")
R = TypeVar("R")

_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])i?)?b?", re.IGNORECASE)


def cores() -> int:
    """The cores this process may run on, which under SLURM or taskset is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def on_threads(task: Callable[[T], R], items: Sequence[T], jobs: int | None = None) -> list[R]:
    """Map `task`, which should release the GIL, over `items`.

    No pool outlives the call: a forked child would inherit it without its threads.
    """
    jobs = min(jobs or cores(), len(items))
    if jobs <= 1:
        return [task(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(task, items))


def stream_on_threads(
    task: Callable[[T], R],
    items: Iterable[T],
    jobs: int,
    alone: Callable[[T], bool] = lambda item: False,
) -> Iterator[R]:
    """Map lazily and in order, with at most `jobs + 1` items in hand besides the one being read.

    An item for which `alone` holds runs while no other does.
    """
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(jobs)
    try:
        for item in items:
            inline = jobs == 1 or alone(item)
            while len(pending) > (0 if inline else jobs):
                yield pending.popleft().result()
            if inline:
                yield task(item)
            else:
                pending.append(pool.submit(task, item))
            del item
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def parse_size(size: int | str) -> int:
    """Bytes in a size such as `2G` or `512 MB`."""
    if isinstance(size, int):
        return size
    match = _SIZE.fullmatch(size.strip())
    if not match:
        raise UsageError(f"{size!r} is not a size: write it like 512M or 2G")
    return int(float(match[1]) * 1024 ** " kmgt".index((match[2] or " ").lower()))


def format_size(size: float) -> str:
    """A size that `parse_size` reads back."""
    for suffix in ("B", "KB", "MB", "GB"):
        if size < 1024:
            return f"{size:.4g} {suffix}"
        size /= 1024
    return f"{size:.4g} TB"


def require_memory(size: int, purpose: str, advice: str) -> None:
    """Refuse at once what would otherwise end in swapping or a killed process."""
    if size < 64 << 20:
        return
    import psutil

    available = psutil.virtual_memory().available
    if size > available:
        raise LimitError(
            f"{purpose} needs {format_size(size)} of memory and "
            f"{format_size(available)} is free: {advice}"
        )
