"""Answer multiple-choice synonym questions by PMI-IR."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from nwdindex.analysis.index import Index
from nwdindex.cli import learning, options
from nwdindex.errors import UsageError
from nwdindex.learn.pmi_ir import Question, choose
from nwdindex.lists.files import read_questions

EXAMPLE = """\
nwdindex choose wiki.nwd physician lawyer doctor farmer sailor
nwdindex choose wiki.nwd --questions test.tsv --score and --unit sentence"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument(
        "terms", metavar="TERM", nargs="*", type=options.term, help="the problem, then its choices"
    )
    parser.add_argument(
        "--questions",
        metavar="FILE",
        help="a problem and its choices a line; a * before a choice marks the right answer",
    )
    learning.add_score(parser)
    options.add_encoding(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    if len(args.terms) < 3 if args.questions is None else args.terms:
        raise UsageError("give a problem and at least two choices, or else --questions FILE")
    index = options.open_index(args)
    if args.questions is None:
        problem, *choices = options.operands(args, args.terms)
        questions = [Question(problem, choices)]
    else:
        questions = list(_questions(args, index))
    learning.show(args, choose(index, questions, **learning.score_options(args)))


def _questions(args: Namespace, index: Index) -> Iterator[Question]:
    for place, texts, right in read_questions(
        args.questions, args.encoding, expressions=args.query
    ):
        terms = learning.checked(args, index, place, texts)
        yield Question(terms[0], terms[1:], None if right is None else terms[right])
