"""Check every byte of an index against its checksums."""

from argparse import ArgumentParser, Namespace

from nwdindex import api
from nwdindex.cli import console, options
from nwdindex.machine import format_size

EXAMPLE = "nwdindex verify wiki.nwd"


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    checked = api.verify(args.index, progress=console.interactive())
    if args.json or args.tsv:
        console.report(args, checked, list(checked), [list(checked.values())])
    else:
        console.say(
            f"{args.index} is intact: {checked['files']:,} files, {format_size(checked['bytes'])}",
            f"fingerprint {checked['fingerprint']}",
        )
