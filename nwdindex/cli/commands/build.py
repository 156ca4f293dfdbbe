"""Index a corpus: Wikipedia dumps, JSON Lines, CSV, Parquet, text, HTML and more.

If a build is interrupted, the same command goes on from where it stopped.
"""

import time
from argparse import ArgumentParser, Namespace

from nwdindex import api
from nwdindex.cli import building, options, summary
from nwdindex.text.rules import RULES_VERSION

EXAMPLE = """\
nwdindex build simplewiki.xml.bz2 -o wiki.nwd
nwdindex build news.csv --text-field body --keep-field year -o news.nwd
nwdindex build letters/ --stem english -o letters.nwd"""


def configure(parser: ArgumentParser) -> None:
    building.add_sources(parser)
    building.add_target(parser)
    building.add_resources(parser)
    building.add_scheduler(parser)
    parser.add_argument(
        "--no-text", action="store_true", help="store no text: smaller, but `show` has no snippets"
    )
    parser.add_argument(
        "--no-title", action="store_true", help="show titles, but do not count their words"
    )
    group = parser.add_argument_group("tokens (stored in the index, and applied to every query)")
    group.add_argument("--keep-case", action="store_true", help="tell Apple from apple")
    group.add_argument("--fold-accents", action="store_true", help="count café as cafe")
    group.add_argument("--stem", metavar="LANGUAGE", help="count horses as horse, with Snowball")
    options.add_number(group, "--token-rules N", "the version of the rules", RULES_VERSION)
    options.add_output(parser)


def run(args: Namespace) -> None:
    started = time.monotonic()
    index = api.build(
        args.sources,
        args.output,
        text=not args.no_text,
        title=not args.no_title,
        force=args.force,
        keep_case=args.keep_case,
        fold_accents=args.fold_accents,
        token_rules=args.token_rules,
        stem=args.stem,
        scheduler=args.scheduler,
        **building.resources(args),
        **building.reading(args),
    )
    summary.written(args, index, started)
