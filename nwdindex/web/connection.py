"""Connections that never finish their request must not keep others out."""

import asyncio
import errno
import logging
import sys
from contextlib import suppress
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from nwdindex.web import limits

_OPEN_FILES = 4096


class Connection(H11Protocol):
    """It is closed if a request comes too slowly. Uvicorn times only the pauses between them."""

    _timer: asyncio.TimerHandle | None = None
    _deadline = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait(0)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self._wait(len(data))
        else:
            self._stop_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _wait(self, received: int) -> None:
        if self._timer is None:
            self._deadline = self.loop.time() + limits.REQUEST_SECONDS
        self._stop_waiting()
        self._deadline += received / limits.SLOWEST_BYTES_A_SECOND
        self._timer = self.loop.call_at(self._deadline, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None


def allow_many() -> None:
    """macOS starts a process with leave to open only 256 files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class Complaints:
    """For the event loop, which would print a traceback for each connection that has to wait."""

    _has_told = False

    def __call__(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if getattr(context.get("exception"), "errno", None) not in (errno.EMFILE, errno.ENFILE):
            loop.default_exception_handler(context)
        elif not self._has_told:
            self._has_told = True
            logging.getLogger("nwdindex").warning("too many connections are open: new ones wait")
