"""What lists the things that a number counts. Each result makes these for its own numbers."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from nwdindex.query.expression import Exact, Expression, Operand, Term

if TYPE_CHECKING:
    from nwdindex.analysis.result import Result

Each = Literal["hit", "unit", "document"]


class Question(NamedTuple):
    """Arguments for `concordance`, in the sub-corpus and the unit of the result that made them."""

    terms: Sequence[Operand]
    """A string is the name of a term that was asked about. What a result found is an expression."""
    each: Each
    options: Mapping[str, Any] = {}
    """Its other arguments. In place of `only` and `rest` there is a `side` of the comparison."""


Questions = dict[str, Any]
"""By the key that some numbers have in `--json`, their questions in the same shape."""


def questions_of(result: "Result") -> Questions:
    return result._questions()


def row_terms(names: Sequence[str], chosen: Sequence[Operand] | None) -> list[Expression]:
    """A word of the vocabulary is counted as it stands, even if other terms have inflections."""
    if chosen is None:
        return list(map(Exact, names))
    return [Term(term) if isinstance(term, str) else term for term in chosen]
