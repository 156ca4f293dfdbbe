"""Delete documents from an index. The result is that of a build of the others, in their order.

A document goes if it meets all the conditions that are given. Nothing of it stays in the index.
"""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.index import Index
from nwdindex.cli import building, options, views
from nwdindex.query.parser import parse_query
from nwdindex.search.fields import parse_where

EXAMPLE = """\
nwdindex delete news.nwd --ids retracted.txt
nwdindex delete news.nwd --where year=..1999"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("--ids", metavar="FILE", help="one id a line; - is standard input")
    parser.add_argument(
        "--where",
        metavar="FIELD=VALUES",
        type=options.term,
        action="append",
        help="the documents with such a kept field or tag: year=2020 or year=2000..2010",
    )
    parser.add_argument(
        "--within",
        metavar="EXPRESSION",
        type=options.term,
        help="the documents that match this expression",
    )
    options.add_encoding(parser)
    building.add_resources(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    result = Index(args.index).delete(
        args.ids,
        where=parse_where(args.where or []),
        within=None if args.within is None else parse_query(args.within),
        encoding=args.encoding,
        **building.resources(args),
    )
    views.show(args, result)
