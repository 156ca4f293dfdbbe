"""The words that are commoner in some documents than in the rest, or than in another index."""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.index import Index
from nwdindex.analysis.study.keywords import TITLES, Keywords
from nwdindex.cli import options, studying
from nwdindex.query.parser import parse_query
from nwdindex.search.fields import parse_where

EXAMPLE = """\
nwdindex keywords speeches.nwd --target party=Democratic --reference party=Republican
nwdindex keywords speeches.nwd --by year:50 --top 5 --stop-words english
nwdindex keywords speeches.nwd --reference-index wiki.nwd"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    for name, purpose in (
        ("--target", "the documents to describe, chosen as by --where"),
        ("--reference", "the documents to compare them with (default: the rest)"),
    ):
        parser.add_argument(
            name, metavar="FIELD=VALUES", type=options.term, action="append", help=purpose
        )
    parser.add_argument(
        "--target-within",
        metavar="EXPRESSION",
        type=options.term,
        help="the target is the documents that match this expression",
    )
    parser.add_argument(
        "--reference-index", metavar="INDEX", help="take the reference from another index"
    )
    studying.add_by(parser, "the keywords of")
    studying.add_ranking(parser, list(TITLES), "the least count, on both sides together")
    parser.add_argument(
        "--rarer", action="store_true", help="start from the words that the target avoids most"
    )
    studying.add_among(parser)
    options.add_query(parser)
    options.add_selection(parser)
    studying.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    target, reference = args.target, args.reference
    if args.target_within is not None:
        target = index.select(parse_query(args.target_within), parse_where(target or []))
    if args.reference_index is not None:
        reference = Index(args.reference_index).select(where=parse_where(reference or []))
    result = index.keywords(
        target,
        reference,
        by=args.by,
        rarer=args.rarer,
        among=studying.among(args, index),
        **studying.ranking(args),
    )
    footer = []
    if isinstance(result, Keywords):
        listed = f"the first {len(result.terms):,} of {result.candidates:,}"
        footer = [*result.sides(), f"{listed}, by {TITLES[result.measure]}"]
    studying.show(args, result, *footer)
