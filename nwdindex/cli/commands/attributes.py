"""The contexts that two terms share, and that make them alike.

The topic view has words that stand near both. The order view has words in the same place beside
both, with X for the term and * for any word.
"""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import hints, options, views

EXAMPLE = """\
nwdindex attributes wiki.nwd horse camel
nwdindex attributes wiki.nwd "Mona Lisa" "The Last Supper" --top 5"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument(
        "terms", metavar="TERM", nargs=2, type=options.term, help="a word or phrase"
    )
    options.add_number(parser, "--top K", "how many contexts of each view to list", 10)
    options.add_query(parser)
    options.add_selection(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    x, y = options.operands(args, args.terms)
    result = index.attributes(x, y, top=args.top)
    cosines = (views.score(f"{view} cosine", cosine) for view, cosine in result.cosines.items())
    views.show(args, result, "; ".join(cosines))
    hints.explain_unknown(index, hints.absent([x, y], result.f))
