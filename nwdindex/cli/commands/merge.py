"""Join indexes with the same token settings into one, or compact a single index."""

import time
from argparse import ArgumentParser, Namespace

from nwdindex import api
from nwdindex.cli import building, options, summary

EXAMPLE = "nwdindex merge 2024.nwd 2025.nwd -o news.nwd"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("indexes", metavar="INDEX", nargs="+", help="the indexes, in order")
    building.add_target(parser)
    building.add_resources(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    started = time.monotonic()
    index = api.merge(args.indexes, args.output, force=args.force, **building.resources(args))
    summary.written(args, index, started)
