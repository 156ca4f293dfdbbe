"""Label terms with a support vector machine that learns from labelled terms."""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Operand
from nwdindex.cli import learning, options
from nwdindex.learn.classification import classify
from nwdindex.learn.repairs import some_of
from nwdindex.lists.columns import LABELLED, read_columns
from nwdindex.lists.files import read_terms
from nwdindex.lists.rows import Sheet

EXAMPLE = """\
nwdindex classify wiki.nwd --train train.tsv --test test.tsv --anchors anchors.txt
nwdindex classify wiki.nwd --train train.tsv --test new-terms.txt --method profile --tsv"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("--train", metavar="FILE", required=True, help="a term and a label a line")
    parser.add_argument(
        "--test",
        metavar="FILE",
        required=True,
        help="the terms to label; with their labels, the accuracy is reported",
    )
    parser.add_argument(
        "--anchors", metavar="FILE", help="one anchor a line (default: chosen from the examples)"
    )
    learning.add_method(parser, classifying=True)
    options.add_query(parser)
    options.add_seed(parser)
    options.add_encoding(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    learning.one_standard_input(args.train, args.test, args.anchors)
    index = options.open_index(args)
    result = classify(
        index,
        _labelled(args, index, Sheet(args.train, args.encoding)),
        _test_terms(args, index),
        anchors=None if args.anchors is None else learning.terms_in(args, index, args.anchors),
        seed=args.seed,
        **learning.method_options(args),
    )
    svm = result.svm
    lines = [f"cost {svm.cost:g} and gamma {svm.gamma:.4g}, by {svm.folds}-fold cross-validation"]
    if result.anchors:
        lines.append(f"anchors: {some_of(result.anchors)}")
    learning.show(args, result, *lines)


def _labelled(args: Namespace, index: Index, sheet: Sheet) -> list[tuple[Operand, str]]:
    rows = [row.cells for row in read_columns(sheet, LABELLED, args.query)]
    terms = learning.checked(args, index, sheet.name, [term for term, _ in rows])
    return list(zip(terms, (label for _, label in rows), strict=True))


def _test_terms(args: Namespace, index: Index) -> list[tuple[Operand, str]] | list[Operand]:
    sheet = Sheet(args.test, args.encoding)
    delimiter = sheet.delimiter(2)
    widths = [len(row.filled) for row in sheet.rows(delimiter)] if delimiter else []
    # A stray comma, as in `1,000`, does not make a list of terms a table.
    if delimiter == "\t" or 2 * sum(width > 1 for width in widths) > len(widths):
        return _labelled(args, index, sheet)
    if args.test == "-":  # which cannot be read again
        texts = [line.strip() for _, line in sheet.lines]
    else:
        texts = read_terms(args.test, args.encoding, expressions=args.query)
    return learning.checked(args, index, args.test, texts)
