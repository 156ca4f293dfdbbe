"""The counts and the distance of each pair of terms in a file."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import building, hints, options, studying, views
from nwdindex.lists.files import read_pairs

EXAMPLE = """\
nwdindex pairs wiki.nwd pairs.csv
nwdindex pairs wiki.nwd pairs.tsv --unit sentence --measure pmi --tsv > scores.tsv"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_file(parser, "two terms a line, split by a tab or a comma")
    options.add_columns(parser, "X,Y")
    options.add_counting(parser)
    options.add_n(parser)
    options.add_measure(parser)
    studying.add_evidence(parser)
    building.add_scheduler(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    with options.terms_from(args.file):
        rows = read_pairs(args.file, args.encoding, expressions=args.query, columns=args.columns)
        pairs = [options.operands(args, row) for row in rows]
        result = index.pairs(
            pairs,
            unit=args.unit,
            n=args.n,
            measure=args.measure,
            evidence=args.evidence,
            scheduler=args.scheduler,
        )
    views.show(args, result)
    hints.explain_unknown(index, result.unknown)
