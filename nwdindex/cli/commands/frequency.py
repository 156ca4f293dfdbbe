"""How often terms occur: in all, per million tokens, and over time or by any kept field."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import hints, options, studying

EXAMPLE = """\
nwdindex frequency speeches.nwd freedom liberty
nwdindex frequency speeches.nwd freedom --by year:10 --by party
nwdindex frequency speeches.nwd --query 'immigra*' --by year --smooth 2 --interval -o trend.png"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_terms(parser)
    studying.add_by(parser, "rows")
    studying.add_smooth(parser)
    parser.add_argument(
        "--interval", action="store_true", help="add a 95%% interval to each rate per million"
    )
    studying.add_hit_options(parser)
    studying.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    terms = options.operands(args, args.terms)
    result = index.frequency(
        *terms, by=args.by, smooth=args.smooth, interval=args.interval, unit=args.unit
    )
    studying.show(args, result)
    hints.explain_unknown(index, hints.absent(terms, result.occurrences.sum(axis=1)))
