"""Add sources to an index. The result is that of one build of all the sources, in order."""

import time
from argparse import ArgumentParser, Namespace

from nwdindex import api
from nwdindex.cli import building, options, summary

EXAMPLE = "nwdindex add news.nwd news-2025.csv --text-field body"


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    building.add_sources(parser)
    parser.add_argument(
        "--replace",
        action="store_true",
        help="first delete the documents with the same ids, and apply PubMed's deletions",
    )
    building.add_resources(parser)
    building.add_scheduler(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    started = time.monotonic()
    index = api.add(
        args.index,
        args.sources,
        replace=args.replace,
        scheduler=args.scheduler,
        **building.resources(args),
        **building.reading(args),
    )
    summary.written(args, index, started)
