"""Where a question is asked: in which documents, by which unit, and against which N."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nwdindex.analysis.base import IndexBase, searcher_of
from nwdindex.analysis.result import caption
from nwdindex.distance.measures import Measure
from nwdindex.errors import UsageError, option
from nwdindex.query.expression import Expression
from nwdindex.query.expression import Operand as Operand
from nwdindex.query.terms import TermReader, with_concepts
from nwdindex.search.unit import Unit
from nwdindex.version import __version__

ALL = 1 << 40
"""A `top` that no listing reaches."""
Total = float | Literal["postings"] | None
Ints = NDArray[np.int64]


class Scope:
    """What an analysis works with: `searcher` counts, and `provenance` goes into its result."""

    def __init__(self, index: IndexBase, unit: str | Unit, n: Total = None) -> None:
        self.searcher = searcher_of(index).noting()
        self.index = (
            index if self.searcher is searcher_of(index) else index._over(self.searcher, [])
        )
        self.unit = Unit.parse(unit)
        self.n = self._total(n)

    def _total(self, n: Total) -> int | float:
        if n is None:
            return self.searcher.total(unit=self.unit) + self.searcher.unlisted
        if n == "postings":
            return self.searcher.postings(unit=self.unit)
        if not isinstance(n, Real) or not 0 < n < math.inf:
            raise UsageError(f"N is a number above 0 or 'postings', not {n!r}")
        return int(n) if isinstance(n, Integral) else float(n)

    def frequencies(self, operands: list[Operand]) -> Ints:
        """f of each operand, none of which may exceed N."""
        f = self.searcher.frequencies(operands, unit=self.unit)
        if len(f):
            self.check(operands[int(f.argmax())], int(f.max()))
        return f

    def check(self, operand: Operand, f: int) -> None:
        if f > self.n:
            raise UsageError(
                f"N = {self.n:,} is below f({operand}) = {f:,}: N must be at least every f"
            )

    def allows(self, measure: Measure) -> bool:
        return not (measure.needs_independence and self.unit.kind == "window")

    def check_measure(self, measure: Measure) -> None:
        if not self.allows(measure):
            raise UsageError(
                f"{measure.title} would overstate the evidence by window, since windows overlap: "
                f"use collocates, or take {option('unit', f'passage:{self.unit.size}')}"
            )

    @property
    def caption(self) -> str:
        return caption(self.provenance())

    def provenance(self, terms: Iterable[Operand] = ()) -> dict[str, Any]:
        """The fields that every `Result` has, with the labels of any members among `terms`."""
        labels = self.searcher.labels(terms)
        return {
            **({"member_labels": labels} if labels else {}),
            "n": self.n,
            "unit": str(self.unit),
            "fingerprint": self.index.fingerprint,
            "selection": self.index.selection,
            "concepts": dict(self.searcher.concepts or {}),
            "inflections": self.searcher.language if self.searcher.inflects else None,
            "lemmatizer": self.searcher.lemmatizer if self.searcher.inflects else None,
            "layer": self.searcher.layer,
            "version": __version__,
        }


def read(typed: Any) -> Any:
    """A term, or any nesting of them, as the shell would read it without `--query`."""
    return TermReader().read(typed)


def listed(terms: Iterable[Operand]) -> list[Operand]:
    """`terms` as a list. A lone string would otherwise be taken letter by letter."""
    if isinstance(terms, str | Expression):
        raise UsageError(f"a list of terms is needed here: write [{str(terms)!r}]")
    return with_concepts(list(terms))


def check_at_least(name: str, value: int | None, minimum: int) -> None:
    if value is not None and not (isinstance(value, Integral) and value >= minimum):
        raise UsageError(f"{name} is a whole number from {minimum} up, not {value!r}")
