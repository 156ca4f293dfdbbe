"""The commonest phrases, the most cohesive ones, or those that fill a pattern."""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.study.phrases import COHESIONS, OCCURRENCES
from nwdindex.cli import options, studying

EXAMPLE = """\
nwdindex phrases speeches.nwd --size 3 --stop-words english
nwdindex phrases speeches.nwd --measure npmi --min-count 20
nwdindex phrases speeches.nwd --pattern "free* of *\""""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("--size", help="how many words, such as 3 (default: 2..4)")
    parser.add_argument(
        "--pattern", type=options.term, help="words, prefixes (free*) and slots for one word (*)"
    )
    studying.add_ranking(
        parser, [OCCURRENCES, *COHESIONS], "the least count (default: 1, and 5 for cohesion)"
    )
    parser.add_argument(
        "--query", action="store_true", help="read what stands between slots as an expression"
    )
    options.add_selection(parser)
    studying.add_output(parser)


def run(args: Namespace) -> None:
    result = options.open_index(args).phrases(
        size=args.size, pattern=args.pattern, query=args.query, **studying.ranking(args)
    )
    footer = [f"occurrences from {result.min_count:,} up"] * (result.min_count > 1)
    if result.total is not None:
        footer.append(
            f"these are {result.occurrences.sum():,} of the pattern's {result.total:,} hits"
        )
    studying.show(args, result, *footer)
