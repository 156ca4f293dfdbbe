"""Arrange terms, or the rows of any distance matrix, in the tree of least quartet cost."""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.methods.registry import CLUSTERING
from nwdindex.analysis.result import caption
from nwdindex.cli import console, learning, options
from nwdindex.errors import InputError, UsageError
from nwdindex.learn.clustering import RESAMPLES, cluster
from nwdindex.learn.trees.tree import FORMATS, Tree, quartet_tree
from nwdindex.lists.matrices import read_matrix
from nwdindex.output.files import format_of

EXAMPLE = """\
nwdindex cluster wiki.nwd terms.txt
nwdindex cluster wiki.nwd terms.txt --method nwd -o tree.png -o tree.nwk
nwdindex ncd books/*.txt --tsv | nwdindex cluster --distances -"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("index", metavar="INDEX", nargs="?", help="an index")
    parser.add_argument("file", metavar="FILE", nargs="?", help="one term a line")
    parser.add_argument(
        "--distances", metavar="MATRIX", help="a square TSV or CSV table, instead of INDEX and FILE"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        action="append",
        default=[],
        help="also write a .nwk, .nhx, .dot, .svg, .png or .txt file (may be repeated)",
    )
    learning.add_method(parser, CLUSTERING)
    options.add_query(parser)
    options.add_number(
        parser,
        "--resamples R",
        f"how many resamples of the documents give each branch's support (default: {RESAMPLES})",
        least=0,
    )
    options.add_seed(parser)
    options.add_encoding(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    for path in args.output:
        format_of(path, FORMATS, "a tree's file")
    tree = _of_terms(args) if args.distances is None else _of_matrix(args)
    if args.json or args.tsv:
        ring = zip((tree.labels[leaf] for leaf in tree.ring), tree.ring_distances, strict=True)
        console.report(args, tree.to_dict(), ["term", "distance to next"], ring)
    else:
        console.say(*str(tree).split("\n"), "", tree.summary())
        if args.distances is None:
            console.say(f"{tree.provenance['method']} {caption(tree.provenance)}")
    learning.explain(tree.repairs)
    for path in args.output:
        tree.save(path)
        console.note(f"wrote {path}")


def _of_terms(args: Namespace) -> Tree:
    if args.file is None:
        raise UsageError("give an INDEX and a FILE of terms, or --distances MATRIX")
    index = options.open_index(args)
    terms = learning.terms_in(args, index, args.file)
    resamples = RESAMPLES if args.resamples is None else args.resamples
    return cluster(
        index, terms, seed=args.seed, resamples=resamples, **learning.method_options(args)
    )


def _of_matrix(args: Namespace) -> Tree:
    counting = (args.index, args.unit, args.n, args.within, args.where, args.query)
    if (
        any(counting)
        or args.method not in (None, "nwd")
        or args.inflections
        or args.language
        or args.resamples
    ):
        raise UsageError("--distances takes no index, and no option that says how to count")
    labels, distances = read_matrix(args.distances, args.encoding)
    try:
        return quartet_tree(distances, labels, seed=args.seed)
    except InputError as error:
        raise InputError(f"{args.distances}: {error}") from error
