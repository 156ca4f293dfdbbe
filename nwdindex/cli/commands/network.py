"""The network of the terms in a file, or of a set: each one's nearest, or all pairs past a bound.

Without --top, --threshold, --min-count or --fdr, it lists the nearest 10 of each.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nwdindex.analysis.network import Network
from nwdindex.analysis.saving import GRAPHS
from nwdindex.analysis.scope import Operand
from nwdindex.cli import building, hints, options, studying
from nwdindex.errors import UsageError

EXAMPLE = """\
nwdindex network wiki.nwd terms.txt --top 3 -o network.png
nwdindex network pubmed.nwd --among mesh --top 50 --min-count 3 -o nearest.parquet
nwdindex network pubmed.nwd --among chemical --fdr 0.01 --evidence 3 -o chemicals.gexf"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument(
        "file", metavar="FILE", nargs="?", help="a term a line; - is standard input"
    )
    studying.add_among(parser, "link")
    options.add_number(parser, "--top K", "keep the nearest K of each term")
    parser.add_argument(
        "--threshold",
        metavar="T",
        type=float,
        help="keep the pairs that score at most T by nwd or fisher, or at least T by the others",
    )
    options.add_number(parser, "--min-count C", "keep the pairs that share at least C units")
    studying.add_fdr(parser, "pairs")
    studying.add_evidence(parser)
    studying.add_by(parser, "a network")
    options.add_counting(parser)
    options.add_n(parser)
    options.add_measure(parser)
    options.add_encoding(parser)
    building.add_scheduler(parser)
    studying.add_output(parser, more=GRAPHS)


def run(args: Namespace) -> None:
    if (args.file is None) == (args.among is None):
        raise UsageError("give either a FILE of terms or --among SET")
    index = options.open_index(args)
    if args.file is not None and Path(args.file).exists():
        among: str | list[Operand] | None = studying.terms_in(args, index, args.file)
    else:
        args.among = args.file if args.among is None else args.among
        among = studying.among(args, index)
    names = ("top", "threshold", "min_count", "fdr", "evidence", "by", "unit", "n", "measure")
    asked = {name: getattr(args, name) for name in (*names, "scheduler")}
    result = index.network(among=among, **asked)
    footer = []
    if isinstance(result, Network):
        tested = f"; q over {result.candidates:,} pairs" if result.candidates else ""
        footer = [f"{result.summary}: {result.method}{tested}"]
    studying.show(args, result, *footer)
    hints.explain_among(index, among)
