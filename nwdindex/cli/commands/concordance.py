"""Every hit of a term, on a line with the words before and after it.

With several terms, or with --unit, there is a line for each unit that `count` counts.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from nwdindex.analysis.study.concordance import Concordance
from nwdindex.cli import console, hints, options, studying, views
from nwdindex.output.text import printable, shorten, width

EXAMPLE = """\
nwdindex concordance speeches.nwd freedom --sort R1,R2
nwdindex concordance speeches.nwd "united states" --sample 50 --seed 1 -o lines.csv
nwdindex concordance speeches.nwd war peace --unit sentence"""

_WIDEST_ID, _WIDEST_LEFT, _WIDEST_MATCH = 24, 72, 24


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_terms(parser)
    options.add_number(parser, "--context K", "tokens either side of a match", 7, least=0)
    parser.add_argument(
        "--sort",
        metavar="KEYS",
        help="order the lines by words and fields, as in R1,L1: L1, L2... to the left, R1, R2... "
        "to the right, match, or a kept field (default: the order of the index)",
    )
    options.add_number(parser, "--sample N", "list this many, drawn at random", least=0)
    options.add_seed(parser)
    options.add_number(parser, "--limit K", "list only the first lines (default: all)", least=0)
    options.add_unit(parser, None, "hits for one term, and documents for several")
    options.add_query(parser)
    options.add_selection(parser)
    studying.add_output(parser, pictures=False)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    terms = options.operands(args, args.terms)
    asked = {name: getattr(args, name) for name in ("context", "sort", "sample", "seed", "limit")}
    result = index.concordance(*terms, unit=args.unit, **asked)
    if studying.for_programs(args):
        studying.show(args, result)
    else:
        console.write(_aligned(result))
        total = f"{result.counted}: {result.total:,}"
        console.say(*([""] if result.ids else []), total, *views.closing(result))
    if not result.total:
        hints.explain_unknown(index, hints.absent(terms, index.frequencies(terms)))


def _aligned(result: Concordance) -> Iterator[str]:
    """The matches one below the other."""
    ids = [shorten(printable(label), _WIDEST_ID) for label in result.ids]
    widest = (_WIDEST_ID, _WIDEST_LEFT, _WIDEST_MATCH)
    columns = ids, result.left, result.match
    sizes = [min(max(map(width, c), default=0), w) for c, w in zip(columns, widest, strict=True)]
    for *cells, right in zip(*columns, result.right, strict=True):
        label, left, match = cells
        pads = [" " * (size - width(cell)) for cell, size in zip(cells, sizes, strict=True)]
        yield f"{label}{pads[0]}  {pads[1]}{left}  «{match}»{pads[2]}  {right}".rstrip() + "\n"
