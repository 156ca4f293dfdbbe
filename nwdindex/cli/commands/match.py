"""Pair the terms of two lists, such as words and their translations.

The two sides are compared on the words that both indexes spell alike, and on any known pairs.
The status is 1 if no pairing has a positive correlation.
"""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.methods.registry import MATCHING
from nwdindex.cli import console, learning, options
from nwdindex.learn.matching import match
from nwdindex.lists.files import read_pairs

EXAMPLE = """\
nwdindex match en.nwd es.nwd --left english.txt --right spanish.txt
nwdindex match wiki.nwd --known known.tsv --left a.txt --right b.txt --method nwd"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("index", metavar="INDEX_A", help="the index of the left terms")
    parser.add_argument(
        "second", metavar="INDEX_B", nargs="?", help="that of the right terms (default: the same)"
    )
    parser.add_argument(
        "--known",
        metavar="PAIRS",
        help="a left and a right term a line; every method but context needs them",
    )
    for side in ("left", "right"):
        parser.add_argument(f"--{side}", metavar="FILE", required=True, help="one term a line")
    learning.add_method(parser, MATCHING)
    options.add_query(parser)
    options.add_encoding(parser)
    options.add_output(parser)


def run(args: Namespace) -> int:
    learning.one_standard_input(args.known, args.left, args.right)
    a = options.open_index(args)
    b = a if args.second is None else options.open_index(args, args.second)
    known = read_pairs(args.known, args.encoding, expressions=args.query) if args.known else []
    firsts = learning.checked(args, a, args.known, [x for x, _ in known])
    seconds = learning.checked(args, b, args.known, [y for _, y in known])
    result = match(
        a,
        b,
        zip(firsts, seconds, strict=True),
        learning.terms_in(args, a, args.left),
        learning.terms_in(args, b, args.right),
        **learning.method_options(args),
    )
    learning.show(args, result)
    if not result.pairs and (args.json or args.tsv):
        console.note(result.summary())
    return 0 if result.pairs else 1
