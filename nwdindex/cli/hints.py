"""Messages that explain a result which may surprise."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from nwdindex.cli import console
from nwdindex.errors import QueryError
from nwdindex.output.text import shorten

if TYPE_CHECKING:
    from nwdindex.analysis.index import Index
    from nwdindex.analysis.scope import Operand

_MOST_EXPLAINED = 5


def absent(operands: Iterable["Operand"], f: Iterable[int]) -> list["Operand"]:
    return [operand for operand, count in zip(operands, f, strict=True) if not count]


def explain_among(index: "Index", among: "str | list[Operand] | None") -> None:
    """Name the terms of a file that do not occur."""
    if isinstance(among, list):
        explain_unknown(index, absent(among, index.frequencies(among)))


def explain_unknown(index: "Index", unknown: Iterable["Operand"]) -> None:
    """Name the terms that no unit holds, each with the spellings that the index does know."""
    terms = list(dict.fromkeys(unknown))
    for term in terms[:_MOST_EXPLAINED]:
        try:
            close = index.suggest(term)
        except QueryError:  # a topic's word without a token
            close = []
        hint = f": did you mean {' or '.join(map(repr, close[:3]))}?" if close else ""
        console.note(f"{shorten(str(term), 60)!r} does not occur{hint}")
    if rest := terms[_MOST_EXPLAINED:]:
        console.note(f"nor do {len(rest):,} more: {shorten(', '.join(map(str, rest)), 200)}")
