"""Questions on threads, so that a long one holds up no other. The kernels release the GIL."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from nwdindex.progress import checkpoint
from nwdindex.web import limits
from nwdindex.web.replies import failure

# Slow questions have threads of their own, so that no number of them can take all.
_THREADS = {"slow": 4, "quick": 8}
_PATIENCE = 0.25

T = TypeVar("T")


class Work(NamedTuple):
    """A question that has been read."""

    is_heavy: bool
    answer: Callable[[], Response]


@dataclass(eq=False)
class _Job:
    command: str
    since: float = field(default_factory=time.monotonic)
    running: bool = False
    abandoned: bool = False
    message: str | None = None
    share: float | None = None

    def check(self) -> None:
        if self.abandoned:
            raise ClientDisconnect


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

    async def run(self, request: Request, command: str, prepare: Callable[[], Work]) -> Response:
        """A question is read on a quick thread, and stays there unless it turns out to be heavy."""
        if len(self._jobs) >= limits.QUESTIONS:
            return failure(503, f"{limits.QUESTIONS} questions are under way: ask again later")

        def begin() -> Work | Response:
            work = prepare()
            return work if work.is_heavy else work.answer()

        found = await self._in_lane("quick", request, _Job(command), begin)
        if isinstance(found, Work):
            return await self._in_lane("slow", request, _Job(command), found.answer)
        return found

    async def _in_lane(self, lane: str, request: Request, job: _Job, task: Callable[[], T]) -> T:
        """If its asker leaves, a job is dropped, or stops after the step that it is in."""

        def work() -> T:
            job.running = True
            _job.set(job)
            checkpoint.set(job.check)
            return task()

        self._jobs.add(job)
        future = self._pools[lane].submit(work)
        future.add_done_callback(lambda _: self._jobs.discard(job))
        waiting = asyncio.wrap_future(future)
        while not (await asyncio.wait([waiting], timeout=_PATIENCE))[0]:
            if await request.is_disconnected():
                job.abandoned = True
                waiting.cancel()
                raise ClientDisconnect
        return waiting.result()
