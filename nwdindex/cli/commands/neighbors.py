"""The words that are nearest to a term."""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.grouped import Grouped
from nwdindex.analysis.index import Index
from nwdindex.analysis.likeness import check_method
from nwdindex.analysis.scope import Operand, Scope
from nwdindex.analysis.vocabulary import Neighbors, ranked_elsewhere
from nwdindex.cli import hints, options, studying

EXAMPLE = """\
nwdindex neighbors wiki.nwd violin
nwdindex neighbors wiki.nwd "black hole" --unit sentence --measure logdice --top 10
nwdindex neighbors wiki.nwd violin --method nwd
nwdindex neighbors pubmed.nwd insulin --among mesh --measure fisher --fdr 0.01 --evidence 3"""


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
        choices=["blend", "profile", "nwd"],
        help="profile: words used like the term; nwd: words that occur with it; blend: both "
        "(default: blend, or nwd with --min-count, --unit, --n, --measure, --fdr, --among, "
        "--evidence or --by)",
    )
    options.add_unit(parser, None, "document for nwd, passage:200 for blend")
    options.add_query(parser)
    options.add_selection(parser)
    options.add_n(parser)
    options.add_measure(parser)
    parser.set_defaults(measure=None)
    studying.add_fdr(parser, "words")
    studying.add_among(parser)
    options.add_encoding(parser)
    studying.add_evidence(parser)
    studying.add_by(parser, "a listing")
    studying.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    (term,) = options.operands(args, [args.term])
    among = studying.among(args, index)
    result: Neighbors | Grouped[Neighbors]
    if args.method == "profile" and args.unit:
        result = _by_unit_profiles(args, index, term)
    else:
        names = ("top", "method", "min_count", "unit", "n", "measure", "fdr", "evidence", "by")
        asked = {name: getattr(args, name) for name in names}
        result = index.neighbors(term, among=among, **asked)
    if isinstance(result, Grouped):
        studying.show(args, result)
        hints.explain_unknown(index, hints.absent([term], [index.count(term)]))
    else:
        bound = f"; joint counts from {result.min_count:,} up" if result.min_count else ""
        tested = "words" if among is None else "terms"
        bound += f"; q over {result.candidates:,} {tested}" if result.candidates else ""
        studying.show(args, result, f"f({result.labelled(result.term)}) = {result.term_f:,}{bound}")
        hints.explain_unknown(index, hints.absent([term], [result.term_f]))
    hints.explain_among(index, among)


def _by_unit_profiles(args: Namespace, index: Index, term: Operand) -> Neighbors:
    from nwdindex.analysis.methods.profiles import Profiles

    of_counts = {name: getattr(args, name) or None for name in ("by", "among", "evidence")}
    check_method(args.method, None, args.measure, fdr=args.fdr, **of_counts)
    ranked = Profiles(index, args.unit).neighbors(term, top=args.top, min_count=args.min_count)
    return ranked_elsewhere(Scope(index, args.unit, args.n), term, args.method, ranked)
