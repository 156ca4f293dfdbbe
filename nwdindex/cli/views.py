"""Results laid out for people."""

from argparse import Namespace
from typing import TYPE_CHECKING

from nwdindex.cli import console
from nwdindex.output.formats import for_people, table_lines

if TYPE_CHECKING:
    from nwdindex.analysis.distances import Counts
    from nwdindex.analysis.result import Result


def show(args: Namespace, result: "Result", *footer: str) -> None:
    """Print a result's rows or, for `--json`, its dict."""
    data = result.to_dict() if args.json else {}
    console.report(args, data, result.header(), result.rows(), *footer, result.caption)


def show_counts(args: Namespace, result: "Counts", *footer: str) -> None:
    """For people, a row for each term rather than one long row."""
    if args.json or args.tsv:
        show(args, result)
        return
    rows = [
        [term, f, _counted_as(term, tokens)]
        for term, f, tokens in zip(result.terms, result.f, result.tokens, strict=True)
    ]
    if len(rows) > 1:
        rows.append(["(together)", result.joint, ""])
    header = ["term", "f", "counted as" if any(row[2] for row in rows) else ""]
    console.write(table_lines(header, rows))
    console.say("", *footer, result.caption)


def _counted_as(term: str, tokens: list[str]) -> str:
    """The tokens, if they are more than the term in lower case."""
    text = " ".join(tokens)
    return "" if {text, "".join(tokens)} & {term, term.lower()} else text.replace("\ufffc", "(gap)")


def score(title: str, value: float) -> str:
    return f"{title} = {for_people(value)}"
