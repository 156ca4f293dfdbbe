"""Run an experiment file, and write results.json and report.html.

With --check nothing is written, and the status is 1 if a result differs from the stored one.
"""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import console, learning, options
from nwdindex.experiments.runner import REPORT, RESULTS, check_experiment, run_experiment

EXAMPLE = """\
nwdindex run data/experiments/colours-and-numbers.toml --index wiki.nwd -o out/colours
nwdindex run data/experiments/colours-and-numbers.toml --index wiki.nwd -o out/colours --check
nwdindex run data/experiments/english-and-spanish.toml --index en.nwd --index es.nwd -o out/es"""

_MOST_DIFFERENCES = 30


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("experiment", metavar="EXPERIMENT", help="a TOML file")
    parser.add_argument(
        "--index",
        action="append",
        required=True,
        help="the index; repeat it for an experiment that matches across two",
    )
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the results' folder")
    parser.add_argument("--check", action="store_true", help="rerun, and name what differs")
    parser.add_argument(
        "--data",
        metavar="FOLDER",
        help="where the files that the experiment names are (default: beside it)",
    )
    learning.add_wordnet(parser)
    options.add_unit(parser, None, "as the experiment says")
    parser.add_argument(
        "--seed", type=options.at_least(0), help="another seed than the experiment's"
    )
    options.add_output(parser)


def run(args: Namespace) -> int:
    indexes = [options.open_index(args, path) for path in args.index]
    inputs = {"data": args.data, "wordnet": args.wordnet, "unit": args.unit, "seed": args.seed}
    if args.check:
        differences = check_experiment(args.experiment, indexes, args.output, **inputs)
        _show_differences(args, differences)
        return int(bool(differences))
    results = run_experiment(args.experiment, indexes, args.output, **inputs)
    rows = [
        [step["title"], found["label"], found["summary"]]
        for step in results["steps"]
        for found in step["findings"]
    ]
    console.report(args, results, ["step", "method", "result"], rows)
    console.note(f"wrote {RESULTS} and {REPORT} in {args.output}")
    return 0


def _show_differences(args: Namespace, differences: list[str]) -> None:
    if args.json or args.tsv:
        data = {"same": not differences, "differences": differences}
        console.report(args, data, ["difference"], ([line] for line in differences))
    elif differences:
        more = len(differences) - _MOST_DIFFERENCES
        console.say(*differences[:_MOST_DIFFERENCES], *([f"and {more:,} more"] * (more > 0)))
    else:
        console.say("The rerun equals the stored results.")
