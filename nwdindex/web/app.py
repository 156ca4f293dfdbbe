"""The routes: the page's files, `POST /api/COMMAND`, and the page's own `POST /page/COMMAND`."""

import os
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.index import Index
from nwdindex.analysis.tabular import Tabular
from nwdindex.commands.command import Arguments
from nwdindex.errors import NwdIndexError, StorageError, UsageError, warnings_collected
from nwdindex.machine import format_size
from nwdindex.web import limits, routes
from nwdindex.web.cost import is_heavy
from nwdindex.web.guard import Guard
from nwdindex.web.page_answers import PageAnswer, labelled
from nwdindex.web.replies import FORMATS, failure, success
from nwdindex.web.served import Served
from nwdindex.web.typed import Typed, plain_arguments
from nwdindex.web.work import Work, Workers

# Not from `mimetypes`, which on Windows may call a script plain text.
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PAGE = Path(__file__).with_name("page")


def _work(route: routes.Route, index: Index, given: Arguments, format: str, typed: bool) -> Work:
    """The page's terms are `typed`, and its answers have more than the command prints."""
    plain, terms = given, dict[str, list[Typed]]()
    with warnings_collected() as earlier:
        if typed:
            reader = index.in_layer(given["layer"]) if "layer" in given else index
            plain, terms = plain_arguments(searcher_of(reader), route.command, given)
            limits.check_arguments(route.command, plain)
        call = route.call(index, plain)

    def answer() -> Response:
        with warnings_collected() as warnings:
            limits.check_answer(call)
            result = call.run()
            if typed and isinstance(result, Tabular):
                limits.check_rows(len(result))
                page = PageAnswer(call, given, plain, terms)
                result = page.json(result) if format == "json" else labelled(result)
            return success(result, format, [*earlier, *warnings])

    return Work(not routes.is_instant(route.command.name, given) and is_heavy(call), answer)


async def _body(request: Request) -> bytes:
    body, more = bytearray(), True
    announced = int(request.headers.get("content-length", 0))
    while more and max(announced, len(body)) <= limits.REQUEST_BYTES:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(announced, len(body)) > limits.REQUEST_BYTES:
        raise HTTPException(413, f"a request has at most {format_size(limits.REQUEST_BYTES)}")
    return bytes(body)


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return failure(error.status_code, error.detail)
    if isinstance(error, ClientDisconnect):
        return failure(400, "the request was broken off")
    if isinstance(error, NwdIndexError):
        return failure(500 if isinstance(error, StorageError) else 400, str(error))
    if isinstance(error, MemoryError):
        return failure(503, "out of memory")
    return failure(500, "this is a bug in nwdindex: the server's terminal has the details")


def application(
    path: str | os.PathLike[str], hosts: tuple[str, ...] | None, token: str | None = None
) -> ASGIApp:
    served, workers = Served(path), Workers()
    files = {
        file.relative_to(_PAGE).as_posix(): (file.read_bytes(), _MEDIA[file.suffix])
        for file in _PAGE.rglob("*")
        if file.suffix in _MEDIA
    }

    async def ask(request: Request) -> Response:
        name = request.path_params["command"]
        if name not in routes.ROUTES:
            raise HTTPException(404, f"{name!r:.60} is not one of {', '.join(routes.ROUTES)}")
        if request.method != "POST":
            raise HTTPException(405, "a command is asked by POST, with its arguments as JSON")
        format = request.query_params.get("format", "json") if request["query_string"] else "json"
        if format not in FORMATS:
            raise UsageError(f"format is one of {', '.join(FORMATS)}")
        route = routes.ROUTES[name]
        arguments, index = route.read(await _body(request)), served.current()
        typed = request.scope["path"].startswith("/page/")
        if index is served.warm and not typed and routes.is_instant(name, arguments):
            return _work(route, index, arguments, format, typed).answer()
        return await workers.run(
            request, name, partial(_work, route, index, arguments, format, typed)
        )

    async def progress(request: Request) -> Response:
        return success({"questions": workers.progress()}, "json")

    async def page(request: Request) -> Response:
        if (file := files.get(request.path_params["name"] or "index.html")) is None:
            raise HTTPException(404, "there is no such page")
        return Response(file[0], media_type=file[1])

    paths = [
        Route("/api/{command}", ask, methods=["GET", "POST"]),
        Route("/page/{command}", ask, methods=["POST"]),
        Route("/progress", progress),
        Route("/{name:path}", page),
    ]
    failures = (HTTPException, ClientDisconnect, NwdIndexError, MemoryError, Exception)
    app = Starlette(routes=paths, exception_handlers=dict.fromkeys(failures, _failed))
    return Guard(app, hosts, token)
