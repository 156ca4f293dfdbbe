"""Score the topics of a topic model by how often their words occur together."""

from argparse import ArgumentParser, Namespace

from nwdindex.cli import console, hints, options, views
from nwdindex.distance.coherence import COHERENCES, coherence_named
from nwdindex.lists.topics import read_topics
from nwdindex.output.formats import for_people
from nwdindex.output.text import shorten

EXAMPLE = """\
nwdindex coherence wiki.nwd topics.txt
nwdindex coherence wiki.nwd topics.txt --measure c_v --top 10 --tsv"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_file(parser, "one topic a line, its words split by spaces, or by tabs or commas")
    parser.add_argument(
        "--measure",
        metavar="M",
        default="npmi",
        help=f"one of {', '.join(COHERENCES)} (default: npmi)",
    )
    options.add_number(parser, "--top K", "use the first K words of each topic", least=2)
    options.add_unit(parser, None, "the one that the measure is defined with")
    options.add_query(parser)
    options.add_selection(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    measure = coherence_named(args.measure).name
    index = options.open_index(args)
    with options.terms_from(args.file):
        rows = read_topics(args.file, args.encoding, expressions=args.query)
        topics = [options.operands(args, words) for words in rows]
        result = index.coherence(topics, measure, unit=args.unit, top=args.top)
    if args.json or args.tsv:
        views.show(args, result)
    else:
        brief = ([number, score, shorten(words, 70)] for number, score, words, _ in result.rows())
        footer = f"mean {measure} = {for_people(result.mean)}", result.caption
        console.report(args, {}, result.header()[:3], brief, *footer)
    hints.explain_unknown(index, result.unknown)
    if result.unknown:
        console.note("each pair with a word that does not occur has the lowest score")
