"""Questions on threads, so that a long one holds up no other. The kernels release the GIL."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from nwdindex.web import limits
from nwdindex.web.replies import failure

# Slow commands have threads of their own, so that no number of them can take all.
_THREADS = {"slow": 4, "quick": 8}
_PATIENCE = 0.25


@dataclass(eq=False)
class _Job:
    command: str
    since: float = field(default_factory=time.monotonic)
    running: bool = False
    message: str | None = None
    share: float | None = None


_job: ContextVar[_Job | None] = ContextVar("job", default=None)


class _Reports(logging.Handler):
    """What the library logs while it works is that job's progress."""

    def emit(self, record: logging.LogRecord) -> None:
        if job := _job.get():
            job.message, job.share = record.getMessage(), getattr(record, "share", None)


REPORTS = _Reports()


class Workers:
    def __init__(self) -> None:
        self._pools = {lane: ThreadPoolExecutor(size, lane) for lane, size in _THREADS.items()}
        self._jobs: set[_Job] = set()

    def progress(self) -> list[dict[str, Any]]:
        """The questions that are under way, the oldest first. Their terms are their askers' own."""
        now = time.monotonic()
        shown = ("command", "running", "message", "share")
        jobs = sorted(self._jobs.copy(), key=lambda job: job.since)
        return [{**{k: getattr(job, k) for k in shown}, "seconds": now - job.since} for job in jobs]

    async def run(
        self, request: Request, command: str, slow: bool, answer: Callable[[], Response]
    ) -> Response:
        """A question whose asker leaves is dropped, unless it has begun: a kernel cannot stop."""
        if len(self._jobs) >= limits.QUESTIONS:
            return failure(503, f"{limits.QUESTIONS} questions are under way: ask again later")
        job = _Job(command)

        def work() -> Response:
            job.running = True
            _job.set(job)
            return answer()

        self._jobs.add(job)
        future = self._pools["slow" if slow else "quick"].submit(work)
        future.add_done_callback(lambda _: self._jobs.discard(job))
        waiting = asyncio.wrap_future(future)
        while not (await asyncio.wait([waiting], timeout=_PATIENCE))[0]:
            if await request.is_disconnected():
                waiting.cancel()
                raise ClientDisconnect
        return waiting.result()
