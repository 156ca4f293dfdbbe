"""What the page calls terms, and what it has to say about those that were typed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.index import Index
from nwdindex.errors import QueryError
from nwdindex.query.expression import And, Concept, Exact, Expression, Operand, Tag, Term, written
from nwdindex.query.parser import parse_query
from nwdindex.search.searcher import Searcher
from nwdindex.web.typed import Typed, as_typed, named, read, read_one

Json = dict[str, Any]

_MOST_HINTS = 5
_MOST_WORDS_APART = 6


def described(searcher: Searcher, terms: Sequence[Typed]) -> list[Json]:
    """Each term's `text`, its `name` for people, and its `id` if that is not its name."""
    leaves = [leaf for term in terms for leaf in _leaves(term.operand)]
    members = {m: None for leaf in leaves if (m := _member(searcher, leaf)) is not None}
    labels = searcher.labels(members)
    words = (_spelt(leaf).casefold() for leaf in leaves if _member(searcher, leaf) is None)
    uses = Counter([*map(str.casefold, labels.values()), *words])

    def label(member: Tag) -> str | None:
        own = labels.get(str(member))
        return own and own + f" ({member.set})" * (uses[own.casefold()] > 1)

    found = []
    for text, operand, _ in terms:
        if (member := _member(searcher, operand)) is not None and (name := label(member)):
            found.append({"text": text, "name": name, "id": str(member)})
            continue
        name = _spelt(operand)
        for leaf in _leaves(operand):
            if (member := _member(searcher, leaf)) is not None and (own := label(member)):
                name = name.replace(written(member), own)
        found.append({"text": text, "name": name})
    return found


def _leaves(operand: Operand) -> list[Operand]:
    return [operand] if isinstance(operand, str) else [o for o in operand.walk() if not o.depth]


def _member(searcher: Searcher, operand: Operand) -> Tag | None:
    return searcher.member(operand) if isinstance(operand, str | Term | Tag) else None


def _spelt(operand: Operand) -> str:
    return operand.text if isinstance(operand, Term) else str(operand)


def listed(searcher: Searcher, term: Expression) -> Typed:
    """A term that a result found, as one would go on to ask about it."""
    text = as_typed(searcher, term)
    if isinstance(term, Exact):
        term = Term(term.text)
        text = text if ":" in text else as_typed(searcher, term)
    return Typed(text, term)


def reading(
    index: Index,
    typed: str = "",
    *,
    narrowed_by: str = "",
    names_in: str = "",
    unit: str = "document",
) -> Json:
    """The terms that were typed, and hints about those that may not be what was meant."""
    searcher = searcher_of(index)
    if names_in:
        name = searcher.members(names_in).name
        lines = (line.strip() for line in typed.splitlines() if line.strip())
        typed = "\n".join(
            line if _member(searcher, line) is not None else written(Tag(name, line))
            for line in lines
        )
    terms = read(searcher, typed)
    found = described(searcher, terms)
    for term, entry in zip(terms, found, strict=True):
        entry |= {"has_hits": searcher.has_hits(term.operand), "apart": _apart(searcher, term)}
    hints = [*_absent(searcher, terms, unit), *_members_meant(searcher, typed, terms)]
    outer = [read_one(searcher, narrowed_by)] if narrowed_by else []
    for hint in (*_absent(searcher, outer, "document"), *_members_meant(searcher, "", outer)):
        offers = [own | {"within": " AND ".join(own.pop("terms"))} for own in hint["offers"]]
        hints.append(hint | {"offers": offers, "of_scope": True})
    can_join = terms and not any(isinstance(term.operand, Concept) for term in terms)
    return {
        "terms": found,
        "together": written(And(*(parse_query(t.query) for t in terms))) if can_join else None,
        "narrowed_by": next(iter(described(searcher, outer)), None),
        "hints": hints,
    }


def _apart(searcher: Searcher, term: Typed) -> list[str] | None:
    """The words of a phrase, in case a comma was forgotten."""
    is_phrase = isinstance(term.operand, str) and _member(searcher, term.operand) is None
    words = term.text.split() if is_phrase and term.text == term.operand else []
    try:
        if 1 < len(words) <= _MOST_WORDS_APART and searcher.frequencies(words).all():
            return words
    except QueryError:  # such as a dash between spaces
        pass
    return None


def _absent(searcher: Searcher, terms: list[Typed], unit: str) -> Iterator[Json]:
    """Terms that are not in these documents, and parts of expressions that are in none at all."""
    counts = searcher.frequencies([term.operand for term in terms], unit=unit) if terms else ()
    absent: list[tuple[int, Operand]] = []
    for at, (term, f) in enumerate(zip(terms, counts, strict=True)):
        parts = _leaves(term.operand) if getattr(term.operand, "depth", 0) else []
        lacking = [part for part in parts if not searcher.whole().count(part)]
        absent += [(at, part) for part in lacking or [term.operand] * (not f)]
    place = "the corpus" if searcher.flags is None else "this sub-corpus"
    names = [own["name"] for own in described(searcher, [Typed("", part) for _, part in absent])]
    texts = [term.text for term in terms]
    for (at, part), name in zip(absent[:_MOST_HINTS], names, strict=False):
        close = [listed(searcher, Term(word)) for word in searcher.suggest(part)]
        offers = []
        for other, offer in zip(close, described(searcher, close), strict=True):
            text = other.text
            if part is not terms[at].operand and isinstance(part, Expression):
                text = texts[at].replace(written(part), written(Term(_spelt(other.operand))))
            offers.append(offer | {"terms": [*texts[:at], text, *texts[at + 1 :]]})
        if len(terms) < _MOST_WORDS_APART and (words := _apart(searcher, terms[at])):
            mended = [*texts[:at], *words, *texts[at + 1 :]]
            offers.insert(0, {"name": ", ".join(words), "terms": mended})
        yield {"about": [name], "says": f"does not occur in {place}.", "offers": offers}
    if rest := names[_MOST_HINTS:]:
        yield {"about": rest, "says": "cannot be found either.", "offers": []}


def _members_meant(searcher: Searcher, typed: str, terms: list[Typed]) -> Iterator[Json]:
    """Terms are words unless they name their set, though some may be labels too."""
    for name in searcher.sets if terms else ():
        if len(terms) > 1 and (whole := named(searcher, typed, [name])):
            (offer,) = described(searcher, [listed(searcher, whole[0])])
            offers = [offer | {"terms": [offer["text"]]}]
            yield {"about": [typed], "says": f"is taken as {len(terms)} terms.", "offers": offers}
            continue
        texts, about = [term.text for term in terms], []
        for at, (_, operand, _) in enumerate(terms):
            is_words = isinstance(operand, str | Term) and _member(searcher, operand) is None
            if is_words and len(meant := named(searcher, _spelt(operand), [name])) == 1:
                texts[at] = as_typed(searcher, meant[0])
                about.append(_spelt(operand))
        if about:
            verb, whose = ("are", "the members") if about[1:] else ("is", "the member")
            offers = [{"name": f"{whose} of {name} that {verb} called so", "terms": texts}]
            yield {"about": about, "says": f"{verb} looked for in the text.", "offers": offers}
