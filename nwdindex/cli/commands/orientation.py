"""The semantic orientation of terms: above 0 they lean to the positive anchors."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import learning, options
from nwdindex.learn.pmi_ir import orientation

EXAMPLE = """\
nwdindex orientation wiki.nwd terms.txt --positive good excellent --negative bad poor
echo 'ice cream' | nwdindex orientation wiki.nwd - --positive hot --negative cold"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_file(parser, "one term a line")
    for side in ("positive", "negative"):
        parser.add_argument(
            f"--{side}",
            metavar="TERM",
            nargs="+",
            action="extend",
            type=options.term,
            required=True,
            help=f"the {side} anchors",
        )
    learning.add_score(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    result = orientation(
        index,
        learning.terms_in(args, index, args.file),
        options.operands(args, args.positive),
        options.operands(args, args.negative),
        **learning.score_options(args),
    )
    learning.show(args, result)
