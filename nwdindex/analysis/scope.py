"""Where a question is asked: in which documents, by which unit, and against which N."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nwdindex.analysis.result import caption
from nwdindex.errors import UsageError
from nwdindex.search.expression import Expression
from nwdindex.search.expression import Operand as Operand
from nwdindex.search.searcher import Searcher
from nwdindex.search.unit import Unit

Total = float | Literal["postings"] | None
Ints = NDArray[np.int64]


class Scope:
    def __init__(self, searcher: Searcher, unit: str | Unit, n: Total = None) -> None:
        self.searcher = searcher
        self.unit = Unit.parse(unit)
        self.n = self._total(n)

    def _total(self, n: Total) -> int | float:
        if n is None:
            return self.searcher.total(unit=self.unit)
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

    @property
    def caption(self) -> str:
        return caption(self.unit, self.n, self.searcher.fingerprint)

    def provenance(self) -> dict[str, Any]:
        """The fields that every `Result` has."""
        return {"unit": str(self.unit), "n": self.n, "fingerprint": self.searcher.fingerprint}


def listed(terms: Iterable[Operand]) -> list[Operand]:
    """`terms` as a list. A lone string would otherwise be taken letter by letter."""
    if isinstance(terms, str | Expression):
        raise UsageError(f"a list of terms is needed here: write [{str(terms)!r}]")
    return list(terms)


def check_at_least(name: str, value: int | None, minimum: int) -> None:
    if value is not None and not (isinstance(value, Integral) and value >= minimum):
        raise UsageError(f"{name} is a whole number from {minimum} up, not {value!r}")
