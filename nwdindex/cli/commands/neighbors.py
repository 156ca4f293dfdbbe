"""The words of the whole vocabulary that are nearest to a term."""

from argparse import ArgumentParser, Namespace
from typing import Any

from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Operand, Scope
from nwdindex.analysis.vocabulary import Neighbors, ranked_elsewhere
from nwdindex.cli import hints, options, studying
from nwdindex.errors import UsageError

EXAMPLE = """\
nwdindex neighbors wiki.nwd violin
nwdindex neighbors wiki.nwd "black hole" --unit sentence --measure logdice --top 10
nwdindex neighbors wiki.nwd violin --method profile"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("term", metavar="TERM", type=options.term, help="a word or a phrase")
    options.add_number(parser, "--top K", "how many words to list", 20)
    options.add_number(
        parser,
        "--min-count C",
        "the least joint count of a neighbour (default: grows with the term's count); "
        "for profiles, its least f",
    )
    parser.add_argument(
        "--method",
        choices=["nwd", "profile"],
        default="nwd",
        help="nwd: words that occur with the term (default); profile: words used like it",
    )
    options.add_unit(parser, None, "document, or a narrow window for profiles")
    options.add_query(parser)
    options.add_selection(parser)
    options.add_n(parser)
    options.add_measure(parser)
    parser.add_argument(
        "--fdr",
        metavar="Q",
        type=float,
        help="keep the words whose q, from Fisher's test, is at most this false-discovery rate",
    )
    studying.add_by(parser, "a listing")
    studying.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    (term,) = options.operands(args, [args.term])
    if args.by:
        if args.method == "profile":
            raise UsageError("--by ranks by counts, and takes no --method profile")
        groups = index.neighbors(term, by=args.by, **_asked(args))
        studying.show(args, groups)
        hints.explain_unknown(index, hints.absent([term], [index.count(term)]))
        return
    result = (_by_profile if args.method == "profile" else _by_counts)(args, index, term)
    bound = f"; joint counts from {result.min_count:,} up" if result.min_count else ""
    bound += f"; q over {result.candidates:,} words" if result.candidates else ""
    studying.show(args, result, f"f({result.term}) = {result.term_f:,}{bound}")
    hints.explain_unknown(index, hints.absent([term], [result.term_f]))


def _by_counts(args: Namespace, index: Index, term: Operand) -> Neighbors:
    return index.neighbors(term, by=None, **_asked(args))


def _asked(args: Namespace) -> dict[str, Any]:
    asked = {name: getattr(args, name) for name in ("top", "min_count", "n", "measure", "fdr")}
    return {**asked, "unit": args.unit or "document"}


def _by_profile(args: Namespace, index: Index, term: Operand) -> Neighbors:
    from nwdindex.learn.methods.profiles import Profiles, profile_neighbors

    if args.measure != "nwd" or args.fdr is not None:
        raise UsageError("profiles have a distance of their own, and take no --measure or --fdr")
    scope = Scope(index, args.unit or Profiles.default_unit, args.n)
    ranked = profile_neighbors(index, term, top=args.top, min_count=args.min_count, unit=scope.unit)
    return ranked_elsewhere(scope, term, "profile", ranked)
