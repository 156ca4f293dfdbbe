"""Operands with their tokens as counted, so that equal ones are recognised and evaluated once."""

from collections.abc import Iterable

from nwdindex.search.expression import (
    And,
    Near,
    Not,
    Operand,
    Or,
    Prefix,
    Term,
    as_expression,
    literal,
)
from nwdindex.text.analyzer import GAP, analyze, prefix_token
from nwdindex.text.normalizer import Normalizer

Query = str | Prefix | And | Or | Not | Near
"""A string is the tokens of a term, joined by line feeds; so is the text of a `Term` inside."""


def normalize(operand: Operand, normalizer: Normalizer) -> Query:
    if isinstance(operand, str):
        return "\n".join(analyze(literal(operand), normalizer))
    match as_expression(operand):
        case Term(text):
            return "\n".join(analyze(text, normalizer))
        case Prefix(text):
            return Prefix(normalizer.fold(prefix_token(text)))
        case Not(inner):
            return Not(normalize(inner, normalizer))
        case Near(left, right, distance):
            return Near(normalize(left, normalizer), normalize(right, normalizer), distance)
        case And(operands):
            return And(*(normalize(inner, normalizer) for inner in operands))
        case Or(operands):
            return Or(*(normalize(inner, normalizer) for inner in operands))
    raise TypeError(f"{type(operand).__name__} is not a kind of expression")


def is_word(query: Query) -> bool:
    return isinstance(query, str) and "\n" not in query


def token_lines(terms: Iterable[str]) -> bytes:
    """The tokens of terms as the dictionary spells them, each followed by a line feed."""
    return "\n".join([*terms, ""]).replace(GAP, "").encode()
