"""Compare a method's distances with people's ratings of pairs, by Spearman's correlation.

No pair is dropped: those with an unknown term rank last.
"""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.methods.registry import COMPARING
from nwdindex.cli import console, learning, options
from nwdindex.learn.evaluation import evaluate
from nwdindex.lists.files import read_rated

EXAMPLE = """\
nwdindex evaluate wiki.nwd wordsim353.txt
nwdindex evaluate wiki.nwd simlex999.txt --method nwd --tsv > distances.tsv"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_file(parser, "two terms and a rating a line, high for alike")
    options.add_columns(parser, "X,Y,RATING")
    learning.add_method(parser, COMPARING)
    options.add_inflections(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    with options.terms_from(args.file):
        rated = read_rated(args.file, args.encoding, columns=args.columns)
        result = evaluate(index, rated, **learning.method_options(args))
    if args.json or args.tsv:
        learning.show(args, result)
    else:
        console.say(result.summary(), result.caption)
        learning.explain(result.repairs)
