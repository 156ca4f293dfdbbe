"""The Normalized Web Distance of a pair or a set of terms.

It is 0 for terms that always occur together, and about 1 for unrelated ones.
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from nwdindex.analysis.breakdown import Breakdown
from nwdindex.analysis.distances import Distance
from nwdindex.cli import console, hints, options, studying, views
from nwdindex.distance.measures import MEASURES
from nwdindex.distance.nwd import NEVER_TOGETHER, UNKNOWN_TERM
from nwdindex.errors import UsageError
from nwdindex.output.formats import for_people

EXAMPLE = """\
nwdindex distance wiki.nwd "abraham lincoln" "civil war"
nwdindex distance wiki.nwd horse rider --unit passage:200 --interval
nwdindex distance news.nwd climate crisis --measure npmi --by year
nwdindex distance news.nwd climate crisis --by date:month --smooth 2 --interval -o trend.png"""

_REASONS = {UNKNOWN_TERM: " (a term does not occur)", NEVER_TOGETHER: " (never together)"}
_FEW_DOCUMENTS = 10


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_terms(parser)
    options.add_counting(parser)
    options.add_n(parser)
    options.add_measure(parser, "all")
    studying.add_by(parser, "a row")
    studying.add_smooth(parser)
    parser.add_argument(
        "--interval", action="store_true", help="add a 95%% interval, from resampled documents"
    )
    options.add_seed(parser)
    studying.add_output(parser)


def run(args: Namespace) -> None:
    if len(args.terms) < 2:
        raise UsageError("a distance needs two or more terms")
    if args.measure == "all" and (len(args.terms) > 2 or args.by or args.interval):
        raise UsageError("--measure all takes two terms, and neither --by nor --interval")
    if args.by is None and (args.smooth or args.output):
        raise UsageError("--smooth and -o are for a trend: add --by")
    index = options.open_index(args)
    terms = options.operands(args, args.terms)
    asked: dict[str, Any] = {"unit": args.unit, "n": args.n}
    if args.measure == "all":
        every = index.measures(*terms, **asked)
        lines = [views.score(MEASURES[name].title, value) for name, value in every.scores.items()]
        views.show_counts(args, every, *lines)
        f = every.f
    else:
        asked.update(measure=args.measure, interval=args.interval, seed=args.seed)
        if args.by is None:
            result = index.distance(*terms, **asked)
            views.show_counts(args, result, *_verdict(result))
        else:
            breakdown = index.distance_by(args.by, *terms, smooth=args.smooth, **asked)
            _show_breakdown(args, breakdown)
            result = breakdown.overall
        f = result.f
    hints.explain_unknown(index, hints.absent(terms, f))


def _verdict(result: Distance) -> list[str]:
    line = views.score(MEASURES[result.measure].title, result.value)
    interval = result.interval
    if not interval or not interval.documents:
        return [line + _REASONS.get(result.status, "")]
    lines = [f"{line}, 95% interval {for_people(interval.low)} to {for_people(interval.high)}"]
    if interval.documents < _FEW_DOCUMENTS:
        lines.append(f"a rough interval: the terms meet in under {_FEW_DOCUMENTS} documents")
    return lines


def _show_breakdown(args: Namespace, breakdown: Breakdown) -> None:
    if studying.for_programs(args):
        studying.show(args, breakdown)
        return
    # The terms are the same in every row, so people get them once, in the header.
    terms, names, first = breakdown.overall.terms, breakdown.header(), len(args.by)
    header = [*names[:first], *(f"f({term})" for term in terms), *names[first + 2 * len(terms) :]]
    rows = (
        [
            *(breakdown.labelled(label) or "(none)" for label in row[:first]),
            *row[first + len(terms) :],
        ]
        for row in breakdown.rows()
    )
    overall = f"overall {_verdict(breakdown.overall)[0]}"
    console.report(args, {}, header, rows, overall, *views.closing(breakdown))
