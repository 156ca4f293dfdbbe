"""Answer multiple-choice synonym questions by PMI-IR."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from nwdindex.analysis.index import Index
from nwdindex.cli import learning, options
from nwdindex.errors import UsageError
from nwdindex.learn.pmi_ir import Question, choose
from nwdindex.lists.columns import folded
from nwdindex.lists.rows import Sheet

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
    sheet = Sheet(args.questions, args.encoding)
    rows = sheet.rows(sheet.delimiter(3) or "\t", args.query)
    # A header starts `problem, choice 1`. Whatever stands above it is a title.
    headers = (
        at for at, row in enumerate(rows) if folded("".join(row.filled)).startswith("problemchoice")
    )
    for row in rows[next(headers, -1) + 1 :]:
        if len(row.filled) < 3 or not row.cells[0]:
            cause = "expected a problem and at least two choices, separated by tabs or commas"
            raise sheet.error(row.line, cause)
        texts = [cell.removeprefix("*").strip() for cell in row.filled]
        problem, *choices = learning.checked(args, index, f"{sheet.name}, line {row.line}", texts)
        marked = [c for c, cell in zip(choices, row.filled[1:], strict=True) if cell[0] == "*"]
        if len(marked) > 1:
            raise sheet.error(row.line, "more than one choice is marked with *")
        yield Question(problem, choices, *marked)
