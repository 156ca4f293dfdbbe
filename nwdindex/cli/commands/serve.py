"""Explore an index in the browser, and answer its commands over HTTP. Ctrl-C stops it."""

import gc
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from nwdindex.cli import console, options
from nwdindex.errors import UsageError
from nwdindex.extras import require

EXAMPLE = """\
nwdindex serve wiki.nwd --open
curl "127.0.0.1:8642/api/count?token=$NWDINDEX_TOKEN" -d '{"terms": ["horse", "rider"]}'"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_number(
        parser, "--port P", "0 takes any free port (default: the first free from 8642)", least=0
    )
    parser.add_argument(
        "--host",
        metavar="ADDRESS",
        default="127.0.0.1",
        help="the interface to listen on (default: 127.0.0.1)",
    )
    parser.add_argument(
        "--token",
        action=BooleanOptionalAction,
        default=True,
        help="ask for the token, which NWDINDEX_TOKEN can fix; without it, every user of this "
        "machine can read the corpus",
    )
    parser.add_argument("--open", action="store_true", help="open the page in a browser")


def run(args: Namespace) -> None:
    if (args.port or 0) >= 1 << 16:
        raise UsageError(f"--port is at most 65535, not {args.port}")
    for library in ("starlette", "uvicorn"):
        require(library, "web", "Serving")
    from nwdindex.web.server import open_in_browser, open_server, take_over_process

    # What is loaded by now stays. Requests' garbage is collected as usual, to keep memory flat.
    gc.freeze()
    gc.set_threshold(2000)
    server, address = open_server(args.index, args.host, args.port, args.token)
    take_over_process()
    console.say(address)
    console.flush()
    console.note(f"Serving {args.index}. Open that address in a browser; Ctrl-C stops.")
    if args.open:
        open_in_browser(address)
    server.answer()
