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
from nwdindex.query.expression import Operand, Prefix, Term, has_bracket, written
from nwdindex.query.terms import has_operators, items_in
from nwdindex.search.sets import Members
from nwdindex.web.lookups import values
from nwdindex.web.typed import as_typed

_WORDS, _MEMBERS = 7, 5
_MOST_PARTS = 4
_QUOTES = '"“”„'
_BEFORE_A_TERM = re.compile(r"[(|]|(?<![^\s()])(?:AND|OR|NOT|NEAR/\d+)\s")
_OPEN_PHRASE = re.compile(rf"(?:(?<![^\s(])[^\s({_QUOTES}]+:)?[{_QUOTES}][^{_QUOTES}]*$")
_TRIED_MEMBERS = 2000
_LARGEST_SET = 2_000_000

Offer = tuple[str, str | None, Operand]
"""A term as it is typed, its label, and what is counted for it."""

_catalogues: WeakKeyDictionary[Members, tuple[str, list[int]]] = WeakKeyDictionary()


def complete(index: Index, start: str) -> dict[str, Any]:
    """The commonest words, and then members of sets, each with the `line` that it would make."""
    searcher, items = searcher_of(index), items_in(start)
    if not items or items[-1].end() < len(start) or has_bracket(items[-1][0]):
        return {"terms": []}
    found: dict[str, dict[str, Any]] = {}
    # A member's name may have commas, so that it began some items ago.
    for item in items[-_MOST_PARTS:]:
        text = start[item.start() :].lstrip()
        piece = _unfinished(text)
        if not piece or (item is not items[-1] and piece != text and not _is_open(text)):
            continue
        before = start[: len(start) - len(piece)]
        for offer in _offers(index, piece.lstrip(_QUOTES), item is items[-1]):
            member = searcher.member(offer["term"])
            if member is not None and "|" in text:  # The names of a concept are words.
                continue
            term = Term(offer["term"]) if member is None else member
            typed = (
                as_typed(searcher, term) if piece == text or member is not None else written(term)
            )
            found.setdefault(offer["term"], offer | {"line": before + typed})
        if _is_open(text):
            break
    return {"terms": list(found.values())[: _WORDS + _MEMBERS]}


def _is_open(text: str) -> bool:
    return sum(map(text.count, _QUOTES)) % 2 == 1


def _unfinished(text: str) -> str:
    """The end of an expression that is a term in the making, or nothing."""
    if _is_open(text):
        found = _OPEN_PHRASE.search(text)
        return found[0] if found else ""
    piece = _BEFORE_A_TERM.split(text)[-1].lstrip() if has_operators(text) else text
    return "" if has_operators(piece) or (piece != text and ")" in piece) else piece


def _offers(index: Index, start: str, with_words: bool) -> list[dict[str, Any]]:
    """After `SET:` there are only that set's members."""
    searcher = searcher_of(index)
    name, colon, rest = start.partition(":")
    if colon and name in searcher.sets:
        members = _members(searcher.members(name), rest.lstrip(_QUOTES))
        return _commonest(index, members, _WORDS + _MEMBERS)
    sets = map(searcher.members, searcher.sets if len(start) > 2 else ())
    members = [offer for own in sets for offer in _members(own, start)]
    words = _commonest(index, _words(index, start), _WORDS) if with_words else []
    return words + _commonest(index, members, _MEMBERS)


def complete_values(index: Index, field: str, start: str = "") -> dict[str, Any]:
    """The values that may come next in a list of them, each with the `line` that it would make."""
    before, comma, last = start.rpartition(",")
    head, chosen = before + comma + " " * last.startswith(" "), {*map(str.strip, before.split(","))}
    # A value may have commas of its own.
    whole = {value: value for value in values(index, field, start)["values"]} if comma else {}
    own = values(index, field, last.strip())["values"]
    lines = {value: head + value for value in own if value not in chosen} | whole
    offers = [{"term": value, "label": None, "line": line} for value, line in lines.items()]
    return {"terms": offers[: _WORDS + _MEMBERS]}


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
