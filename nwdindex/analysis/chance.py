"""The chance level of a scope's joint counts, and the columns in which results show it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nwdindex.analysis.scope import Ints, Operand, Scope
from nwdindex.distance.chance import Margins, chance_nwd, directions
from nwdindex.distance.measures import MEASURES
from nwdindex.distance.nwd import Floats
from nwdindex.search.program import Query
from nwdindex.search.strata import Strata


class Chance:
    """Counts terms by stratum, in one scope."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.strata = Strata(scope.searcher, scope.unit)
        self.has_lengths = scope.searcher._snapshot.manifest["tokens"] > 0
        """An index of postings has no text. The documents that only N counts are like its own."""
        sizes = self.strata.sizes
        self._sizes = np.array(sizes if self.has_lengths else [scope.n] * len(sizes), np.float64)

    def margins(self, counts: Ints) -> Margins:
        return Margins(counts, self._sizes)

    def of(self, operands: Sequence[Operand], f: ArrayLike) -> Margins:
        return self.of_queries(self._scope.searcher._queries(operands), f)

    def of_queries(self, queries: Sequence[Query], f: ArrayLike) -> Margins:
        return self.margins(self.strata.counts(queries, np.asarray(f, np.int64)))

    def with_pairs(
        self, operands: Sequence[Operand], places: Ints, queries: list[Query] | None = None
    ) -> tuple[Margins, Ints]:
        """With the joint counts of the pairs at some `places`. No f may exceed N."""
        queries = queries or self._scope.searcher._queries(operands)
        counts, joint = self.strata.with_pairs(queries, places)
        margins = self.margins(counts)
        if len(f := margins.f):
            self._scope.check(operands[int(f.argmax())], int(f.max()))
        return margins, joint


def chance_columns(
    measure: str, fx: ArrayLike, fy: ArrayLike, joint: Ints, expected: Floats, n: ArrayLike
) -> dict[str, Any]:
    columns = {"expected": expected, "chance": chance_nwd(fx, fy, expected, n)}
    return columns | direction_column(measure, joint, expected)


def direction_column(measure: str, joint: Any, expected: Any) -> dict[str, Any]:
    """For a measure whose score does not say on which side of chance a pair is."""
    is_unsigned = measure in MEASURES and MEASURES[measure].needs_independence
    return {"meets": directions(joint, expected)} if is_unsigned else {}
