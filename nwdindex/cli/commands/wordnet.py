"""Learn random WordNet categories from 50 words each, and test on 20 more."""

from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from nwdindex.analysis.methods.registry import CLASSIFYING
from nwdindex.cli import console, learning, options
from nwdindex.learn.trial import wordnet_trial
from nwdindex.output.files import format_of, replacing
from nwdindex.plot.canvas import FORMATS

EXAMPLE = """\
nwdindex wordnet wiki.nwd --wordnet /usr/share/wordnet
nwdindex wordnet wiki.nwd --method nwd --seed 7 -o histogram.png"""

_BAR_COLUMNS = 40


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    learning.add_wordnet(parser)
    parser.add_argument(
        "--trials", type=options.at_least(1), default=100, help="how many categories (default: 100)"
    )
    parser.add_argument(
        "--min-documents",
        metavar="D",
        type=options.at_least(1),
        default=10,
        help="draw only words that occur in this many documents (default: 10)",
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="draw the histogram, as .png or .svg")
    learning.add_method(parser, CLASSIFYING)
    options.add_inflections(parser)
    options.add_seed(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    if args.output is not None:
        format_of(args.output, FORMATS, "a picture")
    index = options.open_index(args)
    quiet = not console.interactive()
    with tqdm(total=args.trials, unit="trial", leave=False, disable=quiet) as bar:
        result = wordnet_trial(
            index,
            args.wordnet,
            trials=args.trials,
            min_documents=args.min_documents,
            seed=args.seed,
            progress=bar.update,
            **learning.method_options(args),
        )
    if args.json or args.tsv:
        learning.show(args, result)
    else:
        scale = min(1.0, _BAR_COLUMNS / max(result.histogram.values()))
        bars = [
            [f"{accuracy:.2f}", count, "█" * round(count * scale)]
            for accuracy, count in result.histogram.items()
        ]
        footer = result.summary(), result.protocol, result.caption
        console.report(args, {}, ["accuracy", "categories", ""], bars, *footer)
        learning.explain(result.repairs)
    if args.output is not None:
        with replacing(args.output) as stream:
            stream.write(result.picture(format_of(args.output, FORMATS, "a picture")))
