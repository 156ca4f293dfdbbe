"""List the vocabulary with its counts, the commonest words first."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import options, views

EXAMPLE = """\
nwdindex terms wiki.nwd --top 20
nwdindex terms wiki.nwd --min-count 5 --tsv > vocabulary.tsv"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_number(parser, "--top K", "how many words to list (default: all)")
    options.add_number(parser, "--min-count C", "leave out words with a lower count", 1)
    options.add_unit(parser)
    options.add_selection(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    views.show(args, index.terms(top=args.top, min_count=args.min_count, unit=args.unit))
