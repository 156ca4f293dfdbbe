"""Complete A : B :: C : ?, rank pairs by how much they are related as A and B are, or take a test.

The patterns are the words that the text has between a pair, which is written X and Y.
"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from nwdindex.analysis.analogies import VOCABULARY, AnalogyTest
from nwdindex.cli import hints, options, views
from nwdindex.lists.analogies import read_analogies
from nwdindex.lists.files import read_pairs
from nwdindex.output.formats import for_people

EXAMPLE = """\
nwdindex analogy wiki.nwd France Paris Japan
nwdindex analogy wiki.nwd mason stone --choices pairs.tsv
nwdindex analogy wiki.nwd --questions questions-words.txt"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument(
        "terms", metavar="TERM", nargs="*", type=options.term, help="A, B and C, or just A and B"
    )
    files = parser.add_mutually_exclusive_group()
    files.add_argument("--choices", metavar="FILE", help="a pair a line, to rank against A and B")
    files.add_argument(
        "--questions",
        metavar="FILE",
        help="four words a line, the last the answer; a line ': name' starts a section",
    )
    options.add_number(parser, "--top K", "how many to list (default: 10 answers, or every choice)")
    options.add_number(
        parser, "--vocabulary V", "answers are among so many commonest words", VOCABULARY
    )
    options.add_query(parser)
    options.add_selection(parser)
    options.add_encoding(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    terms, choices = options.operands(args, args.terms), None
    index.frequencies(terms)  # so that a bad one is not blamed on the file
    with nullcontext() if args.choices is None else options.terms_from(args.choices):
        if args.choices is not None:
            pairs = read_pairs(args.choices, args.encoding, expressions=args.query)
            choices = [options.operands(args, pair) for pair in pairs]
        result = index.analogy(
            *terms,
            choices=choices,
            questions=args.questions and read_analogies(args.questions, args.encoding),
            top=args.top,
            vocabulary=args.vocabulary,
        )
    if isinstance(result, AnalogyTest):
        views.show(
            args,
            result,
            f"accuracy {for_people(result.accuracy)} on the {result.covered:,} of "
            f"{result.questions:,} questions within the {result.vocabulary:,} commonest words",
        )
    else:
        joined = "; ".join(result.asked_patterns) or "never close together"
        views.show(args, result, f"{result.asked[0]} : {result.asked[1]} are {joined}")
        hints.explain_unknown(index, result.unknown)
