"""List the vocabulary with its counts, the commonest words first."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import hints, options, studying

EXAMPLE = """\
nwdindex terms wiki.nwd --top 20
nwdindex terms wiki.nwd --min-count 5 --tsv > vocabulary.tsv
nwdindex terms pubmed.nwd --among mesh --top 20"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_number(parser, "--top K", "how many words to list (default: all)")
    options.add_number(parser, "--min-count C", "leave out words with a lower count", 1)
    studying.add_among(parser, "list")
    options.add_encoding(parser)
    options.add_counting(parser)
    studying.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    among = studying.among(args, index)
    result = index.terms(top=args.top, min_count=args.min_count, unit=args.unit, among=among)
    studying.show(args, result)
    hints.explain_among(index, among)
