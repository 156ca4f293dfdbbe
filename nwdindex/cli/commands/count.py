"""Count the units that hold each term, and those that hold them all."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import console, options

EXAMPLE = """\
nwdindex count wiki.nwd aristotle plato
nwdindex count wiki.nwd "civil war" lincoln --unit sentence
nwdindex count wiki.nwd --query 'horse* NEAR/5 rider'"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument(
        "terms", metavar="TERM", nargs="+", type=options.term, help="a word or a phrase"
    )
    options.add_counting(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    result = index.counts(*options.operands(args, args.terms), unit=args.unit)
    console.report(args, result.to_dict(), result.header(), result.rows())
