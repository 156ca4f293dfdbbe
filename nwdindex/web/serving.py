"""The command that starts the server. It needs no extra until it runs."""

import gc
import logging
from collections.abc import Iterator

from nwdindex.errors import UsageError, option
from nwdindex.extras import require


def serve(
    path: str,
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    token: bool = True,
    open: bool = False,
) -> Iterator[str]:
    """Explore an index in the browser, and answer its commands over HTTP. Ctrl-C stops it.

    It prints its address once it listens.
    """
    if (port or 0) >= 1 << 16:
        raise UsageError(f"{option('port')} is at most 65535, not {port}")
    for library in ("starlette", "uvicorn"):
        require(library, "web", "Serving")
    from nwdindex.web.server import open_in_browser, open_server, take_over_process

    # What is loaded by now stays. Requests' garbage is collected as usual, to keep memory flat.
    gc.freeze()
    gc.set_threshold(2000)
    server, address = open_server(path, host, port, token)
    take_over_process()
    yield address + "\n"
    logging.getLogger("nwdindex").info(
        "Serving %s. Open that address in a browser; Ctrl-C stops.", path
    )
    if open:
        open_in_browser(address)
    server.answer()
