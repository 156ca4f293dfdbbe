"""Label terms with a support vector machine that learns from labelled terms."""

from argparse import ArgumentParser, Namespace
from typing import Any

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.registry import CLASSIFYING
from nwdindex.analysis.repairs import some_of
from nwdindex.cli import learning, options
from nwdindex.learn.classification import classify
from nwdindex.lists.files import read_labelled

EXAMPLE = """\
nwdindex classify wiki.nwd --train train.tsv --test test.tsv
nwdindex classify wiki.nwd --train train.tsv --test new-terms.txt --anchors anchors.txt --tsv"""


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
        "--anchors",
        metavar="FILE",
        help="one anchor a line, for nwd or blend (default: chosen from the examples)",
    )
    learning.add_method(parser, CLASSIFYING)
    options.add_query(parser)
    options.add_seed(parser)
    options.add_encoding(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    learning.one_standard_input(args.train, args.test, args.anchors)
    index = options.open_index(args)
    result = classify(
        index,
        _examples(args, index, args.train, labelled=True),
        _examples(args, index, args.test, labelled=False),
        anchors=None if args.anchors is None else learning.terms_in(args, index, args.anchors),
        seed=args.seed,
        **learning.method_options(args),
    )
    svm = result.svm
    kernel = "a linear kernel" if svm.gamma is None else f"gamma {svm.gamma:.4g}"
    lines = [
        f"cost {svm.cost:.3g} and {kernel}; accuracy {svm.validation_accuracy:.4f} "
        f"in {svm.folds}-fold cross-validation"
    ]
    if result.anchors:
        lines.append(f"anchors: {some_of(result.anchors)}")
    learning.show(args, result, *lines)


def _examples(args: Namespace, index: Index, path: str, labelled: bool) -> list[Any]:
    """Terms with their labels, or without if the file has none and need not be `labelled`."""
    texts, labels = read_labelled(path, args.encoding, expressions=args.query, needed=labelled)
    terms = learning.checked(args, index, "standard input" if path == "-" else path, texts)
    return terms if labels is None else list(zip(terms, labels, strict=True))
