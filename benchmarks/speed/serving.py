"""`nwdindex serve` on the real corpus, asked from this process over loopback.

Run as a module, this is the peer: a Starlette application whose one route does nothing.
"""

import asyncio
import http.client
import itertools
import json
import os
import random
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same

CLIENTS = 32
COUNTS = 20_000
DISTANCES = 3_000
SECONDS = 60
TOKEN = secrets.token_urlsafe()


@contextmanager
def _running(*arguments: object) -> Iterator[tuple[int, psutil.Process]]:
    command = [sys.executable, "-m", *map(str, arguments)]
    variables = os.environ | {"NWDINDEX_TOKEN": TOKEN}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as server:
        try:
            yield urlsplit(server.stdout.readline().strip()).port, psutil.Process(server.pid)
        finally:
            server.terminate()


def _request(command: str, **arguments: object) -> bytes:
    body = json.dumps(arguments)
    head = f"POST /api/{command} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    return f"{head}\r\nAuthorization: Bearer {TOKEN}\r\n\r\n{body}".encode()


def _load(port: int, requests: Iterator[bytes]) -> int:
    """The number of answers. An HTTP library would be slower than the servers that it times."""

    async def client() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        answered = 0
        for request in requests:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            if not head.startswith(b"HTTP/1.1 200"):
                sys.exit(f"{request!r:.300} failed: {body!r}")
            answered += 1
        writer.close()
        return answered

    async def clients() -> int:
        return sum(await asyncio.gather(*(client() for _ in range(CLIENTS))))

    return asyncio.run(clients())


def _mixed(words: Sequence[str], seconds: float) -> Iterator[bytes]:
    """What a room full of people at the page would ask."""
    chance, end = random.Random(0), time.monotonic() + seconds
    kinds: list[Callable[[list[str], str], bytes]] = [
        lambda terms, unit: _request("count", terms=terms[:2]),
        lambda terms, unit: _request("distance", terms=terms[:2], unit=unit, interval=True),
        lambda terms, unit: _request("show", terms=terms[:1], unit=unit),
        lambda terms, unit: _request("count", terms=terms[:2], unit=unit, within=f'"{terms[2]}"'),
        lambda terms, unit: _request("neighbors", term=terms[0], unit=unit),
        lambda terms, unit: _request("matrix", terms=terms, unit=unit),
        lambda terms, unit: _request("complete", start=terms[0][:3]),
    ]
    while time.monotonic() < end:
        unit = chance.choice(["document", "sentence", "passage:200"])
        yield chance.choice(kinds)(chance.sample(words, 12), unit)


def serving(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    index = corpora.index(large=False)
    words = [word for word in index.terms(top=10_000).terms[100:] if word.isalnum()]
    chance = random.Random(0)
    pairs = [chance.sample(words, 2) for _ in range(COUNTS)]
    counts = [_request("count", terms=pair) for pair in pairs]
    with (
        _running("nwdindex", "serve", index.path, "--port", 0) as (port, server),
        _running(__name__) as (empty, _),
    ):
        _load(port, itertools.islice(_mixed(words, SECONDS), 200))
        times, _, _ = timer.interleave(
            {
                "serve": lambda: _load(port, iter(counts)),
                "empty": lambda: _load(empty, iter(counts)),
            }
        )
        each = (times[side] / COUNTS for side in ("serve", "empty"))
        work = f"a count over HTTP, {CLIENTS} clients"
        yield Row(work, "an empty Starlette route", *each, 1 / 2, is_bound=True)

        connection = http.client.HTTPConnection("127.0.0.1", port)
        body = json.dumps({"pairs": pairs[:DISTANCES]}).encode()

        def posted() -> bytes:
            connection.request("POST", "/api/pairs", body, {"Authorization": f"Bearer {TOKEN}"})
            return connection.getresponse().read()

        sides = {"serve": posted, "library": lambda: index.pairs(pairs[:DISTANCES])}
        for side in sides.values():
            side()
        times, answers, _ = timer.interleave(sides)
        same("the distances", answers["serve"].decode() == answers["library"].to_json())
        work = f"{DISTANCES:,} distances in one request"
        yield Row(work, "`Index.pairs`", times["serve"], times["library"], 1 / 3, is_bound=True)

        # The pages of the mapped index are the system's to drop, and are left out.
        answered, sizes, questions = 0, [], _mixed(words, SECONDS)
        while done := _load(port, _for(SECONDS / 6, questions)):
            memory = server.memory_info()
            sizes.append((memory.rss - getattr(memory, "shared", 0)) / 1e6)
            answered += done
        print({"MB": [round(size) for size in sizes]}, flush=True)
        work = f"memory after {CLIENTS} clients for {SECONDS} s"
        note = f"{answered:,} mixed questions, no error"
        yield Row(work, f"after {SECONDS // 6} s", sizes[-1], sizes[0], 1 / 1.2, "MB", note, True)


def _for(seconds: float, requests: Iterator[bytes]) -> Iterator[bytes]:
    end = time.monotonic() + seconds
    return itertools.takewhile(lambda _: time.monotonic() < end, requests)


if __name__ == "__main__":
    from starlette.applications import Starlette
    from starlette.responses import Response
    from starlette.routing import Route

    from nwdindex.web.server import Server, listen

    async def nothing(request: object) -> Response:
        return Response()

    listener = listen("127.0.0.1", 0)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    Server(Starlette(routes=[Route("/api/count", nothing, methods=["POST"])]), listener).answer()
