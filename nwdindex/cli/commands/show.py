"""The documents behind a count, with the matches marked in their context."""

import os
import sys
from argparse import ArgumentParser, Namespace

from nwdindex.analysis.evidence import Evidence
from nwdindex.cli import console, hints, options, views

EXAMPLE = """\
nwdindex show wiki.nwd horse rider --unit sentence --limit 5
nwdindex show wiki.nwd --query 'bank NEAR/5 river'"""


def configure(parser: ArgumentParser) -> None:
    options.add_index(parser)
    options.add_terms(parser)
    options.add_number(parser, "--limit K", "how many documents to list", 10, least=0)
    options.add_number(parser, "--context C", "characters either side of a match", 60, least=0)
    options.add_counting(parser)
    options.add_output(parser)


def run(args: Namespace) -> None:
    index = options.open_index(args)
    terms = options.operands(args, args.terms)
    result = index.show(*terms, unit=args.unit, limit=args.limit, context=args.context)
    if args.json or args.tsv:
        views.show(args, result)
    else:
        _for_people(result)
    if not result.joint:
        hints.explain_unknown(index, hints.absent(terms, index.counts(*terms, unit=args.unit).f))


def _for_people(result: Evidence) -> None:
    bold = sys.stdout is not None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for hit in result.hits:
        console.say(f"{hit.title} ({hit.id})" if hit.title else hit.id)
        if hit.text:
            snippet = hit.marked("\x1b[1m«{}»\x1b[0m".format) if bold else hit.snippet
            console.write([f"    {snippet}\n"])
    console.say(
        *([""] if result.hits else []),
        f"joint count {result.joint:,}; documents shown: {len(result.hits):,} of "
        f"{result.documents:,}",
        result.caption,
    )
