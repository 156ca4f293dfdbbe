"""Print the documents that `build` would index, as JSON Lines of id, title and text."""

from argparse import ArgumentParser, Namespace

from nwdindex import api
from nwdindex.cli import building, console
from nwdindex.output.formats import json_line

EXAMPLE = """\
nwdindex extract simplewiki.xml.bz2 | head -1
nwdindex extract simplewiki.xml.bz2 > simplewiki.jsonl"""


def configure(parser: ArgumentParser) -> None:
    building.add_sources(parser)
    building.add_resources(parser)
    parser.add_argument("--json", action="store_true", help="no effect: the output is always JSON")


def run(args: Namespace) -> None:
    reading = building.reading(args)
    for document in api.extract(args.sources, jobs=args.jobs, memory=args.memory, **reading):
        record = {"id": document.id, "title": document.title, "text": document.text}
        # Kept fields stand beside these, where `build --keep-field` looks for them.
        console.write([json_line({**record, **document.fields, **record})])
