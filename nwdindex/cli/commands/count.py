"""Count the units that hold each term, and those that hold them all."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import hints, options, views

EXAMPLE = """\
nwdindex count wiki.nwd aristotle plato
nwdindex count wiki.nwd "civil war" lincoln --unit sentence
nwdindex count wiki.nwd --query 'horse* NEAR/5 rider'"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_terms(parser)
    options.add_counting(parser)
    options.add_n(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    terms = options.operands(args, args.terms)
    result = index.counts(*terms, unit=args.unit, n=args.n)
    views.show_counts(args, result)
    hints.explain_unknown(index, hints.absent(terms, result.f))
