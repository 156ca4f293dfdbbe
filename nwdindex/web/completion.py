"""The words, tags and concepts that a half-typed term may become."""

import re
from bisect import bisect_right
from itertools import accumulate, islice
from typing import Any
from weakref import WeakKeyDictionary

from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.index import Index
from nwdindex.analysis.ranking import smallest
from nwdindex.errors import QueryError
from nwdindex.query.expression import Operand, Prefix, Term
from nwdindex.search.sets import Members

_WORDS, _MEMBERS = 7, 5
_TRIED_MEMBERS = 2000
_LARGEST_SET = 2_000_000

Offer = tuple[str, str | None, Operand]
"""A term as it is typed, its label, and what is counted for it."""

_catalogues: WeakKeyDictionary[Members, tuple[str, list[int]]] = WeakKeyDictionary()


def complete(index: Index, start: str) -> dict[str, Any]:
    """The commonest words, and then members of sets. After `SET:` there are only that set's."""
    searcher = searcher_of(index)
    name, colon, rest = start.partition(":")
    if colon and name in searcher.sets:
        members = _members(searcher.members(name), rest.lstrip('"'))
        return {"terms": _commonest(index, members, _WORDS + _MEMBERS)}
    sets = map(searcher.members, searcher.sets if len(start) > 2 else ())
    members = [offer for own in sets for offer in _members(own, start)]
    words = _commonest(index, _words(index, start), _WORDS)
    return {"terms": words + _commonest(index, members, _MEMBERS)}


def _commonest(index: Index, offers: list[Offer], top: int) -> list[dict[str, Any]]:
    f = index.frequencies([operand for _, _, operand in offers])
    best = (at for at in smallest(-f, top, f) if f[at])
    return [{"term": offers[at][0], "label": offers[at][1], "f": f[at]} for at in best]


def _words(index: Index, start: str) -> list[Offer]:
    before, space, last = start.rpartition(" ")
    try:
        prefix = index.analyze(Prefix(last))[0].removesuffix("*").encode()
    except QueryError:
        return []
    # Few of the common words will go on from the words before.
    most = _WORDS * (10 if before else 1)
    words = searcher_of(index).whole().tallies.starting_with(prefix, most)
    tried = smallest(-words.occurrences, most, words.occurrences)
    terms = (before + space + word for word in words.take(tried))
    return [(term, None, Term(term)) for term in terms]


def _members(members: Members, start: str) -> list[Offer]:
    """Those with a word, in their id or label, that begins so."""
    if sum(held.terms for held in members.dictionaries if held) > _LARGEST_SET:
        return []
    if members not in _catalogues:
        named = zip(members.ids, members.labels, strict=True)
        lines = [f" {id} {label or ''}\n".casefold() for id, label in named]
        _catalogues[members] = "".join(lines), list(accumulate(map(len, lines)))
    text, ends = _catalogues[members]
    found = islice(re.finditer(re.escape(f" {start.casefold()}"), text), _TRIED_MEMBERS)
    places = dict.fromkeys(bisect_right(ends, match.start()) for match in found)
    terms = members.terms
    return [(f"{members.name}:{terms[at].id}", members.labels[at], terms[at]) for at in places]
