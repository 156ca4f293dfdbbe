"""Operands as programs, the text in which kernels take them. It needs no numba.

    conjunction   & clause... )       the units that every clause admits
    clause        + atom... )         admits the units that hold any of the atoms
                  - atom... )         admits all the others
    atom          leaf, phrase, near or conjunction
    phrase        " choice... )       a choice of leaves for each position
    near          ~ distance : choice choice )
    choice        | atom... )         of leaves and phrases
    leaf          w token LF          the empty token is the gap
                  p prefix LF
                  t set : id LF       a tag, in the dictionary of a grid's set of that number
                  c set : id LF       a concept: the key id LENGTH_MARK n has its names of n tokens

There is no white space. Tokens are as counted, so operands that mean the same have one program.
"""

from collections.abc import Callable, Iterable

from nwdindex.search.expression import (
    And,
    Expression,
    Near,
    Not,
    Operand,
    Or,
    Prefix,
    Term,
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
LENGTH_MARK = 1
_PADDING = "\0" * 8


class Translator:
    def __init__(self, normalizer: Normalizer, is_token: Callable[[str], bool]) -> None:
        self._normalizer = normalizer
        self._is_token = is_token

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
        match expression:
            case Term(text):
                return Term(" ".join(spell(self.tokens(text))))
            case Prefix(text):
                return Prefix(self.prefix(text))
            case Near(left, right, distance):
                return Near(self.normalized(left, spell), self.normalized(right, spell), distance)
            case And() | Or() | Not():
                return type(expression)(
                    *(self.normalized(one, spell) for one in operands_of(expression))
                )
        return expression

    def query(self, operand: Operand) -> Query:
        if isinstance(operand, str):
            return f"+{self._term(literal(operand))})"
        if isinstance(operand, And):
            return "".join(map(self.query, operand.operands))
        if isinstance(operand, Not):
            return f"-{self.atoms(operand.operand)})"
        return f"+{self.atoms(operand)})"

    def atoms(self, operand: Operand) -> str:
        match as_expression(operand):
            case Term(text):
                return self._term(text)
            case Or(operands):
                return "".join(map(self.atoms, operands))
            case Prefix(text):
                return f"p{self.prefix(text)}\n"
            case Near(left, right, distance):
                return f"~{min(distance, MAX_POSITIONS)}:|{self.atoms(left)})|{self.atoms(right)}))"
            case And() | Not():
                return f"&{self.query(operand)})"
        raise TypeError(f"{type(operand).__name__} is not a kind of expression")

    def _term(self, text: str) -> str:
        tokens = self.tokens(text)
        if len(tokens) == 1:
            return f"w{tokens[0]}\n"
        return '"|w' + "\n)|w".join(tokens).replace(GAP, "") + "\n))"


def word_query(token: str) -> Query:
    return f"+w{token}\n)"


def word_of(query: Query) -> str | None:
    """The token of a query that is just one word."""
    return query[2:-2] if query.startswith("+w") and query.count("\n") == 1 else None


def for_units(queries: Iterable[Query]) -> bytes:
    """A program with a conjunction for each of some queries."""
    return f"&{')&'.join(queries)}){_PADDING}".encode()


def for_spans(atoms: Iterable[str]) -> bytes:
    """A program with a choice for each of some operands that have places in the text."""
    return f"|{')|'.join(atoms)}){_PADDING}".encode()
