"""Store a lexicon in an index, so that each concept is counted as SET:ID. Without FILE, list sets.

A line of FILE is an id and then its names, between tabs or |. A wiki's dump gives its titles with
their redirects. A name in capitals alone, such as WHO, matches only capitals.
"""

from argparse import ArgumentParser, Namespace

from nwdindex.analysis.changes import StoredConcepts
from nwdindex.cli import building, console, options, views
from nwdindex.output.formats import table_lines

EXAMPLE = """\
nwdindex concepts pubmed.nwd genes.tsv --name gene
nwdindex concepts pubmed.nwd
nwdindex concepts pubmed.nwd --remove gene"""

_MOST_SHOWN = 20


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    parser.add_argument("file", metavar="FILE", nargs="?", help="the lexicon; - is standard input")
    parser.add_argument(
        "--name",
        metavar="SET",
        help="what to call the set, which replaces any of that name (default: as the file)",
    )
    parser.add_argument(
        "--ignore-case", action="store_true", help="let names in capitals match small letters too"
    )
    parser.add_argument("--remove", metavar="SET", help="remove a set of concepts or of tags")
    options.add_encoding(parser)
    building.add_resources(parser)
    building.add_scheduler(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    result = options.open_index(args).concepts(
        args.file,
        name=args.name,
        ignore_case=args.ignore_case,
        remove=args.remove,
        encoding=args.encoding,
        scheduler=args.scheduler,
        **building.resources(args),
    )
    if args.json or args.tsv or not isinstance(result, StoredConcepts):
        views.show(args, result)
        return
    console.say(
        f"{result.name}: {result.members:,} concepts with {result.names:,} names. "
        f"{result.found:,} of them occur, with {result.hits:,} hits."
    )
    if rows := list(result.rows()):
        console.say("", "These names supply most of a concept's hits. Check that they mean it:", "")
        console.write(table_lines(result.header(), rows[:_MOST_SHOWN]))
    if rows[_MOST_SHOWN:]:
        console.say(f"--tsv lists the first {len(rows):,}")
    console.say("", *views.closing(result))
