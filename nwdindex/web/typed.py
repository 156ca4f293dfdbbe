"""Terms as the page has them: the text that one would type for each."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from nwdindex.commands.command import Arguments, Command
from nwdindex.errors import QueryError
from nwdindex.query.cql import WORD
from nwdindex.query.expression import (
    Concept,
    Exact,
    Expression,
    Operand,
    Tag,
    Term,
    has_bracket,
    written,
)
from nwdindex.query.parser import parse_query
from nwdindex.query.patterns import Fitting
from nwdindex.query.terms import TermReader, has_operators, items_in
from nwdindex.search.searcher import Searcher
from nwdindex.search.sets import Members
from nwdindex.text.analyzer import has_token

_MOST_LABELS = 500_000

_by_label: WeakKeyDictionary[Members, dict[str, list[str]]] = WeakKeyDictionary()


class Typed(NamedTuple):
    text: str
    """It means the same whether it stands alone, or between commas with other terms."""
    operand: Operand
    by_ids: str = ""
    """The text again, if it has labels in place of the ids of members."""

    @property
    def query(self) -> str:
        """As `query=True` reads it."""
        if not isinstance(self.operand, str):
            return self.by_ids or self.text
        # A layer's value may be punctuation.
        text = str((Term if has_token(self.operand) else Exact)(self.operand))
        return f'"{text}"' if ":" in text and not text.endswith('"') else text


def read(searcher: Searcher, typed: str) -> list[Typed]:
    found = []
    for text, operand in TermReader().line(typed):
        by_ids = ""
        if isinstance(operand, Concept):
            names = " | ".join(operand.names) + " |" * (len(operand.names) == 1)
            text = text if "|" in text else f"{operand.label}: {names}"
            text = " ".join(item[0].strip() for item in items_in(text))
        elif (by_ids := _with_ids(searcher, text, operand)) != text:
            operand = parse_query(by_ids)
        if isinstance(operand, str | Tag):
            text = as_typed(searcher, Term(operand) if isinstance(operand, str) else operand)
        found.append(Typed(text, operand, by_ids))
    return found


def read_one(searcher: Searcher, typed: str) -> Typed:
    """In a box for one term, a comma can only be part of a member's name."""
    if len(items_in(typed)) > 1:
        prefix, _, label = typed.partition(":")
        own = [prefix] if prefix in searcher.sets else searcher.sets
        for member in named(searcher, label if prefix in searcher.sets else typed, own):
            return Typed(as_typed(searcher, member), member, written(member))
    terms = read(searcher, typed)
    if len(terms) != 1:
        raise QueryError(f"{typed!r:.60} is not one term: join several with AND or with OR")
    return terms[0]


def as_typed(searcher: Searcher, term: Expression) -> str:
    """The plainest text that is read as this term."""
    if isinstance(term, Fitting):
        return _fitting_text(searcher, term)
    if not isinstance(term, Term | Exact | Tag):
        return written(term)
    if (member := searcher.member(term)) is not None:
        return _member_text(searcher, member)
    assert not isinstance(term, Tag)
    text = term.text
    is_plain = not has_operators(text) and [item[0] for item in items_in(text)] == [text]
    if isinstance(term, Exact) and (searcher.inflects or not is_plain or ":" in text):
        return str(term)
    if is_plain and ": " not in text:
        return text
    is_quotable = has_token(text) and not (searcher.layer and re.search(r'["“”„*]', text))
    return str(term if is_quotable else Exact(text))


def _fitting_text(searcher: Searcher, term: Fitting) -> str:
    """The bracket, with the word as one more condition."""
    folding, bracket = searcher.normalizer, term.bracket.text.strip()
    if not (bracket.startswith("[") and bracket.endswith("]")):
        raise QueryError(f"write the words to choose from as one bracket, not as {bracket!r:.60}")
    flags = "" if searcher.layer else "c" * (not folding.keep_case) + "d" * folding.fold_accents
    value = re.sub(r'["\\]', r"\\\g<0>", term.word)
    return f'[{searcher.layer or WORD}="{value}"%l{flags} & ({bracket[1:-1]})]'


def _member_text(searcher: Searcher, member: Tag) -> str:
    """By its label, if that names no other."""
    name, label = member.id, searcher.labels([member]).get(str(member))
    is_own = label and named(searcher, label, [member.set]) == [member]
    if label and is_own and label not in searcher.members(member.set):
        name = label
    quoted = name if re.fullmatch(r"[\w.-]+", name) else '"' + name.replace('"', '""') + '"'
    return f"{member.set}:{quoted}"


def named(searcher: Searcher, name: str, sets: Iterable[str]) -> list[Tag]:
    """The members of some sets that have this label, in any case."""
    key, found = name.strip().casefold(), []
    for members in map(searcher.members, sets):
        if members not in _by_label:
            ids: dict[str, list[str]] = {}
            size = sum(held.terms for held in members.dictionaries if held)
            if size <= _MOST_LABELS and members.has_labels:
                for id, label in zip(members.ids, members.labels, strict=True):
                    ids.setdefault((label or id).casefold(), []).append(id)
            _by_label[members] = ids
        found += [Tag(members.name, id) for id in _by_label[members].get(key, ())]
    return found


def _with_ids(searcher: Searcher, text: str, operand: Operand) -> str:
    """A member may be typed by its label, as in mesh:Hypertension."""
    for leaf in [operand] if isinstance(operand, str) else operand.walk():
        member = searcher.member(leaf) if isinstance(leaf, str | Term | Tag) else None
        if member is None or member.id in searcher.members(member.set):
            continue
        if len(meant := named(searcher, member.id, [member.set])) == 1:
            quoted = member.set + ':"' + member.id.replace('"', '""') + '"'
            forms = map(re.escape, (quoted, f'"{member}"', str(member)))
            found = re.search(rf"(?:{'|'.join(forms)})(?![^\s)])", text)
            if found:
                text = text[: found.start()] + written(meant[0]) + text[found.end() :]
    return text


def plain_arguments(
    searcher: Searcher, command: Command, given: Arguments
) -> tuple[Arguments, dict[str, list[Typed]]]:
    """What the page asks, as any other interface would; and the terms of each argument."""
    plain, terms = dict(given), dict[str, list[Typed]]()
    for name, value in given.items():
        kind = command.slots[name].row.kind
        if name == "pattern":  # whose stars are slots
            plain |= {"cql": True} if has_bracket(value) else {}
        elif kind == "expression":
            one = read_one(searcher, value)
            if isinstance(one.operand, Concept):
                raise QueryError("to narrow by several names, join them with OR")
            plain[name] = one.query
        elif kind == "term":
            terms[name] = [read_one(searcher, value)]
        elif name == "terms":
            terms[name] = read(searcher, value if isinstance(value, str) else "\n".join(value))
    is_query = any(not isinstance(t.operand, str) for own in terms.values() for t in own)
    for name, own in terms.items():
        texts = [term.query if is_query else str(term.operand) for term in own]
        plain[name] = texts[0] if command.slots[name].row.kind == "term" else texts
    return plain | ({"query": True} if is_query else {}), terms
