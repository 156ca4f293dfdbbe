"""The words that stand near a term more often than chance would have it."""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.study.collocates import Collocates, position_names
from nwdindex.cli import hints, options, studying
from nwdindex.distance.collocation import TITLES

EXAMPLE = """\
nwdindex collocates speeches.nwd freedom --stop-words english
nwdindex collocates speeches.nwd economy --left 1 --right 0 --measure g2
nwdindex collocates speeches.nwd war --by year:50 --top 5"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("term", metavar="TERM", type=options.term, help="a word or a phrase")
    options.add_number(parser, "--left L", "positions before a match", 5, least=0)
    options.add_number(parser, "--right R", "positions after a match", 5, least=0)
    studying.add_ranking(parser, list(TITLES), "the least total (default: 1, and 3 for mi)")
    parser.add_argument(
        "--positions",
        action="store_true",
        help="show the count at each position, which JSON and files always have",
    )
    studying.add_among(parser)
    studying.add_by(parser, "a listing")
    studying.add_hit_options(parser)
    studying.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    (term,) = options.operands(args, [args.term])
    result = index.collocates(
        term,
        left=args.left,
        right=args.right,
        among=studying.among(args, index),
        by=args.by,
        unit=args.unit,
        **studying.ranking(args),
    )
    footer = [f"spans of {args.left} to the left and {args.right} to the right"]
    if isinstance(result, Collocates):
        bound = f" with a total from {result.min_count:,} up" * (result.min_count > 1)
        footer = [
            f"{result.labelled(result.term)}: {result.hits:,} hits, with {footer[0]}",
            f"the first {len(result.terms):,} of {result.candidates:,} collocates{bound}, "
            f"by {TITLES[result.measure]}",
        ]
    hidden = [] if args.positions else position_names(args.left, args.right)
    studying.show(args, result, *footer, hidden=hidden)
    hints.explain_unknown(index, hints.absent([term], index.frequencies([term])))
