"""Operands as programs, the text in which kernels take them. It needs no numba.

    conjunction   & clause... )       the units that every clause admits
    clause        + atom... )         admits the units that hold any of the atoms
                  - atom... )         admits all the others
    atom          leaf, phrase, near, capitals or conjunction
    phrase        " choice... )       a choice of leaves for each position
    near          ~ distance : choice choice )
    capitals      ^ choice )          where it is written without a small letter
    choice        | atom... )         of leaves, phrases and capitals
    leaf          w token LF          the empty token is the gap
                  p prefix LF
                  t set : id LF       a tag, in the dictionary of a grid's set of that number
                  c set : id LF       a concept: the key id LENGTH_MARK n has its names of n tokens

There is no white space. Tokens are as counted, so operands that mean the same have one program.
"""

import copy
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, Self

from nwdindex.errors import QueryError, option, unknown_set
from nwdindex.query.expression import (
    And,
    Concept,
    Expression,
    Near,
    Not,
    Operand,
    Or,
    Phrase,
    Prefix,
    Tag,
    Term,
    alternatives,
    as_expression,
    literal,
    operands_of,
)
from nwdindex.segment.layout import MAX_POSITIONS
from nwdindex.text.analyzer import GAP, analyze, prefix_token
from nwdindex.text.normalizer import Normalizer

Query = str
"""An operand's clauses. Several, end to end, ask for the units that hold them all."""

EXACT = "_"
"""After a token of the index, it stands for that very token, which is not normalised again."""
_NOT_IN_IDS = re.compile("[\0-\x1f\ud800-\udfff]")
_PADDING = "\0" * 8


class KnownSet(Protocol):
    @property
    def number(self) -> int: ...

    @property
    def digest(self) -> str | None:
        """Of concepts. Tags have none."""

    def __contains__(self, id: str) -> bool: ...


class Translator:
    def __init__(
        self,
        normalizer: Normalizer,
        is_token: Callable[[str], bool],
        sets: Mapping[str, KnownSet],
        has_capitals: bool,
    ) -> None:
        self._normalizer = normalizer
        self._is_token = is_token
        self._sets = {name: (known, known.number, known.digest) for name, known in sets.items()}
        self._has_capitals = has_capitals
        self._used: dict[str, str] | None = None

    def noting(self, used: dict[str, str]) -> Self:
        """A translator that enters in `used` the digest of each set of concepts that it meets."""
        twin = copy.copy(self)
        twin._used = used
        return twin

    def member(self, operand: Operand) -> Tag | None:
        """The member of a set that an operand stands for, whether or not the set has that id."""
        if isinstance(operand, str) and ":" not in operand:
            return None
        if isinstance(operand, Tag):
            if operand.set not in self._sets:
                raise unknown_set(operand.set, self._sets)
            return operand
        text = operand.text if isinstance(operand, Term) else operand
        found = self._split(text) if isinstance(text, str) else None
        return Tag(*found) if found else None

    def _split(self, text: str) -> tuple[str, str] | None:
        """A set's name may have a colon too, as in dc:subject."""
        colon = text.find(":") if self._sets else -1
        while colon >= 0 and text[:colon] not in self._sets:
            colon = text.find(":", colon + 1)
        if not 0 <= colon < len(text) - 1:
            return None
        name, id = text[:colon], text[colon + 1 :]
        if id[0] == '"' == id[-1] and len(id) > 2 and id not in self._sets[name][0]:
            id = id[1:-1].replace('""', '"')
        return name, id

    def _member(self, name: str, id: str) -> str:
        _, number, digest = self._sets[name]
        if digest and self._used is not None:
            self._used[name] = digest
        return member_atom(
            number, bool(digest), id if id.isprintable() else _NOT_IN_IDS.sub(" ", id)
        )

    def is_placeless(self, operand: Operand) -> bool:
        """Whether it is a tag, which a document has as a whole."""
        member = self.member(operand)
        return member is not None and not self._sets[member.set][2]

    def has_hits(self, operand: Operand) -> bool:
        """Whether any of it has a place in the text, as neither a tag nor `NOT horse` has."""
        if isinstance(operand, And | Or):
            return any(map(self.has_hits, operand.operands))
        return not isinstance(operand, Not) and not self.is_placeless(operand)

    def tokens(self, term: str) -> list[str]:
        """The tokens and gaps of a word or a phrase, as counted."""
        if EXACT not in term:
            return analyze(term, self._normalizer)
        for pieces in ([term], term.split()):
            exact = [piece.endswith(EXACT) and self._is_token(piece[:-1]) for piece in pieces]
            if any(exact):
                return [
                    token
                    for piece, is_exact in zip(pieces, exact, strict=True)
                    if is_exact or any(map(str.isalnum, piece)) or piece == GAP
                    for token in ([piece[:-1]] if is_exact else self._piece(piece))
                ]
        return analyze(term, self._normalizer)

    def _piece(self, piece: str) -> list[str]:
        return [GAP] if piece == GAP else analyze(piece, self._normalizer)

    def prefix(self, text: str) -> str:
        return self._normalizer.fold(prefix_token(text, self._normalizer.rules))

    def normalized(
        self, expression: Expression, spell: Callable[[list[str]], list[str]]
    ) -> Expression:
        """An expression with its tokens as counted."""
        if (member := self.member(expression)) is not None:
            return member
        match expression:
            case Concept(_, names, ignore_case):
                forms = {
                    " ".join(spell(self.tokens(name))).upper()
                    if name.isupper() and not ignore_case
                    else " ".join(spell(self.tokens(name)))
                    for name in names
                }
                return Or(*map(Term, sorted(forms)))
            case Term() | Prefix():
                return self._normalized_part(expression, spell)
            case Near(left, right, distance):
                return Near(self.normalized(left, spell), self.normalized(right, spell), distance)
            case Phrase(pieces):
                return Phrase(*(self._normalized_part(part, spell) for part in pieces))
            case And() | Or() | Not():
                parts: list[Any] = [self.normalized(one, spell) for one in operands_of(expression)]
                return type(expression)(*parts)
        return expression

    def _normalized_part(
        self, part: Term | Prefix, spell: Callable[[list[str]], list[str]]
    ) -> Term | Prefix:
        if isinstance(part, Prefix):
            return Prefix(self.prefix(part.text))
        return Term(" ".join(spell(self.tokens(part.text))))

    def query(self, operand: Operand) -> Query:
        if isinstance(operand, str):
            if ":" in operand and (found := self._split(operand)):
                return f"+{self._member(*found)})"
            return f"+{self._term(literal(operand))})"
        if isinstance(operand, And):
            return "".join(map(self.query, operand.operands))
        if isinstance(operand, Not):
            return f"-{self.atoms(operand.operand)})"
        return f"+{self.atoms(operand)})"

    def atoms(self, operand: Operand) -> str:
        if type(operand) is Term and ":" not in operand.text:
            return self._term(operand.text)
        if isinstance(operand, Near):
            left, right = self.places(operand.left), self.places(operand.right)
            return f"~{min(operand.distance, MAX_POSITIONS)}:|{left})|{right}))"
        if (member := self.member(operand)) is not None:
            return self._member(member.set, member.id)
        match as_expression(operand):
            case Concept(_, names, ignore_case):
                return "".join(sorted({self._name(name, ignore_case) for name in names}))
            case Term(text):
                return self._term(text)
            case Or(operands):
                return "".join(map(self.atoms, operands))
            case Prefix(text):
                return f"p{self.prefix(text)}\n"
            case Phrase(parts):
                return _phrase([leaves for part in parts for leaves in self._positions(part)])
            case And() | Not():
                return f"&{self.query(operand)})"
        raise TypeError(f"{type(operand).__name__} is not a kind of expression")

    def places(self, operand: Operand) -> str:
        """The atoms of an operand that is to be found in the text."""
        for one in alternatives(as_expression(operand)) if self._sets else ():
            if self.is_placeless(one):
                raise QueryError(
                    f"{one} is a tag of whole documents, and has no place in their text: "
                    f"join it with AND, or select by it with {option('within')}"
                )
        return self.atoms(operand)

    def _name(self, name: str, ignore_case: bool) -> str:
        if ignore_case or not name.isupper() or self._normalizer.keep_case:
            return self._term(name)
        if not self._has_capitals:
            raise QueryError(
                f"{name!r} would match only capitals, which this index does not know: write it in "
                "small letters, or else the index must store text, in format version 2 "
                "(`merge` upgrades version 1)"
            )
        return f"^|{self._term(name)}))"

    def _term(self, text: str) -> str:
        tokens = self.tokens(text)
        if len(tokens) == 1:
            return self._leaves(tokens[0])
        return _phrase([*map(self._leaves, tokens)])

    def _positions(self, part: Term | Prefix) -> list[str]:
        """The leaves for each position of a part of a phrase."""
        if isinstance(part, Prefix):
            return [self.atoms(part)]
        return list(map(self._leaves, self.tokens(part.text)))

    def _leaves(self, token: str) -> str:
        return "w\n" if token == GAP else f"w{token}\n"


def _phrase(positions: list[str]) -> str:
    return positions[0] if len(positions) == 1 else f'"|{")|".join(positions)}))'


def member_atom(number: int, is_concept: bool, id: str) -> str:
    return f"{'tc'[is_concept]}{number}:{id}\n"


def word_atom(token: str) -> str:
    return f"w{token}\n"


def word_query(token: str) -> Query:
    return f"+{word_atom(token)})"


def word_of(query: Query) -> str | None:
    """The token of a query that is just one word."""
    return query[2:-2] if query.startswith("+w") and query.count("\n") == 1 else None


def member_of(query: Query) -> tuple[int, str] | None:
    """The set's number and the id, of a query that is just one tag or stored concept."""
    if not query.startswith(("+t", "+c")) or query.count("\n") > 1:
        return None
    number, _, id = query[2:-2].partition(":")
    return int(number), id


def for_units(queries: Iterable[Query]) -> bytes:
    """A program with a conjunction for each of some queries."""
    return f"&{')&'.join(queries)}){_PADDING}".encode()


def for_spans(atoms: Iterable[str]) -> bytes:
    """A program with a choice for each of some operands that have places in the text."""
    return f"|{')|'.join(atoms)}){_PADDING}".encode()
