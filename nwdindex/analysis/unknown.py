"""What to tell someone who asked for words or members that the index does not have."""

from collections.abc import Iterable

from nwdindex.errors import QueryError
from nwdindex.output.text import shorten
from nwdindex.query.expression import Expression, Operand, Term
from nwdindex.search.searcher import Searcher

_MOST_EXPLAINED = 5


def unknown_parts(searcher: Searcher, asked: Iterable[Operand]) -> list[str]:
    """Name the parts of some expressions that are in no document of the whole index."""
    wholes = (term for term in asked if isinstance(term, Expression) and term.operands)
    parts = list(dict.fromkeys(part for whole in wholes for part in whole.walk() if not part.depth))
    f = searcher.whole().frequencies(parts).tolist() if parts else []
    return unknown_notes(searcher, [p for p, count in zip(parts, f, strict=True) if not count])


def unknown_notes(searcher: Searcher, absent: Iterable[Operand]) -> list[str]:
    terms = {term.text if isinstance(term, Term) else str(term): term for term in absent}
    notes = []
    for text, term in list(terms.items())[:_MOST_EXPLAINED]:
        try:
            close = searcher.suggest(term)
        except QueryError:  # a topic's word without a token
            close = []
        hint = f": did you mean {' or '.join(map(repr, close))}?" if close else ""
        notes.append(f"{shorten(text, 60)!r} does not occur{hint}")
    if rest := list(terms)[_MOST_EXPLAINED:]:
        notes.append(f"nor do {len(rest):,} more: {shorten(', '.join(rest), 200)}")
    return notes
