"""Results laid out for people."""

from argparse import Namespace
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from nwdindex.cli import console
from nwdindex.output.formats import (
    aligned_lines,
    delimited_blocks,
    delimited_lines,
    for_people,
    table_lines,
)

if TYPE_CHECKING:
    from nwdindex.analysis.distances import Counts
    from nwdindex.analysis.result import Result


def show(args: Namespace, result: "Result", *footer: str) -> None:
    """Print a result's rows or, for `--json`, its dict."""
    from nwdindex.analysis.result import Table

    if args.json:
        console.write([result.to_json()])
    elif args.tsv and isinstance(result, Table):
        console.write(delimited_blocks(result.blocks()))
    elif args.tsv:
        console.write(delimited_lines(chain([result.header()], result.rows())))
    else:
        if result.member_labels:
            header, *rows = (
                [*map(result.labelled, row)] for row in chain([result.header()], result.rows())
            )
            console.write(table_lines(header, rows))
        elif isinstance(result, Table):
            console.write(aligned_lines(result.header(), result.named_columns().values()))
        else:
            console.write(table_lines(result.header(), result.rows()))
        console.say("", *footer, *closing(result))
    if args.tsv:
        for note in result.notes:
            console.note(note)


def closing(result: "Result") -> list[str]:
    """The last lines of any table."""
    return [*result.notes, result.caption]


def show_counts(args: Namespace, result: "Counts", *footer: str) -> None:
    """For people, a row for each term rather than one long row."""
    if args.json or args.tsv:
        show(args, result)
        return
    spelt = list(map(_counted_as, result.terms, result.tokens))
    columns: list[tuple[str, Sequence[object], object]] = [
        ("term", list(map(result.labelled, result.terms)), "(together)"),
        ("f", result.f, result.joint),
        *([("occurrences", result.occurrences, None)] if result.occurrences else []),
        ("counted as" if any(spelt) else "", spelt, ""),
    ]
    cells = [[*own, together] if len(own) > 1 else own for _, own, together in columns]
    console.write(aligned_lines([name for name, _, _ in columns], cells))
    console.say("", *footer, *closing(result))


def _counted_as(term: str, tokens: list[str]) -> str:
    """The tokens, if they are more than the term in lower case."""
    text = " ".join(tokens)
    return "" if {text, "".join(tokens)} & {term, term.lower()} else text.replace("\ufffc", "(gap)")


def score(title: str, value: float) -> str:
    return f"{title} = {for_people(value)}"
