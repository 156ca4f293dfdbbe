"""Listening on a port."""

import asyncio
import ipaddress
import logging
import os
import re
import secrets
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from pathlib import Path
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from nwdindex.errors import NwdIndexError, UsageError, option
from nwdindex.web.app import application
from nwdindex.web.connection import Complaints, Connection, allow_many
from nwdindex.web.guard import LOOPBACK_NAMES
from nwdindex.web.work import REPORTS

USUAL_PORTS = range(8642, 8662)
TOKEN_VARIABLE = "NWDINDEX_TOKEN"
_BROWSER_SECONDS = 60


class Server(uvicorn.Server):
    """An application on a socket that already listens."""

    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        # R and Java keep a connection between calls, and do not all retry when it has been closed.
        config = uvicorn.Config(
            app,
            http=Connection,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=300,
        )
        super().__init__(config)
        self.listener = listener

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_exception_handler(Complaints())
        await super().startup(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Python would wait for every running kernel, and a reader has nothing to finish.
        os._exit(128 + sig)

    def answer(self) -> None:
        self.run([self.listener])


def listen(host: str, port: int | None) -> socket.socket:
    """Without a `port`, the first usual one that is free, so that bookmarks mostly hold."""
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, candidate), family=family)
        except OSError as error:
            cause = str(error.strerror).partition(" (while")[0]
        else:
            # Connections inherit it. Without it an answer's body waits 40 ms behind its head.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise NwdIndexError(
        f"cannot listen on {host}, port {candidate}: {cause}. {option('port', 0)} takes a free port"
    )


def admission(bound: str, token: bool) -> tuple[str, tuple[str, ...] | None, str | None]:
    """The name to print for an interface, the names that it answers to, and its token."""
    address = ipaddress.ip_address(bound)
    name = (
        socket.gethostname() if address.is_unspecified else f"[{bound}]" if ":" in bound else bound
    )
    hosts = tuple(dict.fromkeys([name, *LOOPBACK_NAMES])) if address.is_loopback else None
    if not token and hosts is None:
        raise UsageError(f"{option('token', False)} is for loopback only, and {bound} is not")
    return name, hosts, _secret() if token else None


def _secret() -> str:
    secret = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[\w.~-]+", secret, re.ASCII):  # It goes into an address and a cookie.
        raise UsageError(f"{TOKEN_VARIABLE} may hold only letters, digits and the signs - . _ ~")
    return secret


def open_server(
    path: str | os.PathLike[str],
    host: str = "127.0.0.1",
    port: int | None = None,
    token: bool = True,
) -> tuple[Server, str]:
    """A server that has yet to `answer`, and its address. That holds the token."""
    listener = listen(host, port)
    bound, port = listener.getsockname()[:2]
    try:
        name, hosts, secret = admission(bound, token)
        server = Server(application(path, hosts, secret), listener)
    except BaseException:
        listener.close()
        raise
    return server, f"http://{name}:{port}/" + (f"?token={secret}" if secret else "")


def open_in_browser(address: str) -> None:
    """By way of a private file, since other users can read a browser's command line."""

    def show() -> None:
        with tempfile.TemporaryDirectory(prefix="nwdindex-", ignore_cleanup_errors=True) as folder:
            page = Path(folder, "open.html")
            page.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', "utf-8")
            webbrowser.open(page.as_uri())
            time.sleep(_BROWSER_SECONDS)

    threading.Thread(target=show, daemon=True).start()


def take_over_process() -> None:
    """The settings of the whole interpreter that suit a server."""
    allow_many()
    logging.getLogger("nwdindex").addHandler(REPORTS)
    steps = logging.getLogger("nwdindex.progress")
    steps.addHandler(REPORTS)
    steps.setLevel(logging.DEBUG)
    steps.propagate = False
    # A quick answer needs the GIL several times, and waits this long each time for a slow one.
    sys.setswitchinterval(0.001)
