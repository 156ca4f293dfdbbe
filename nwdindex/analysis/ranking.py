"""Ranking candidates against one term by a measure, with control of false discoveries."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nwdindex.analysis.scope import Ints, Scope, check_at_least
from nwdindex.distance import fisher
from nwdindex.distance.measures import MEASURES, Measure
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError, option


class Ranking(NamedTuple):
    places: NDArray[np.intp]
    """Of the chosen candidates, the nearest first. The other arrays are in this order."""
    values: Floats
    log10_p: Floats | None = None
    q: Floats | None = None

    def take(self, rows: list[int]) -> "Ranking":
        columns: list[Any] = [None if column is None else column[rows] for column in self]
        return Ranking(*columns)


@dataclass(frozen=True)
class Ranker:
    scope: Scope
    measure: Measure
    fdr: float | None = None
    """The highest q to keep."""

    def __post_init__(self) -> None:
        if self.fdr is not None and not (isinstance(self.fdr, Real) and 0 < self.fdr <= 1):
            raise UsageError(f"{option('fdr')} is above 0 and at most 1, not {self.fdr!r}")
        self.scope.check_measure(MEASURES["fisher"] if self.tests else self.measure)

    @property
    def tests(self) -> bool:
        """Whether there is a q. `rank` then needs all candidates, even those that never meet."""
        return self.measure.is_test or self.fdr is not None

    def rank(self, fx: int, f: Ints, joint: Ints, top: int, min_count: int = 1) -> Ranking:
        """The `top` candidates that have the joint count. Ties go to more of it, then by place."""
        check_at_least("top", top, 0)
        n, eligible = self.scope.n, joint >= min_count
        if self.tests:
            log_p = MEASURES["fisher"].remoteness(fx, f, joint, n)
            q = np.exp(fisher.log_q(log_p))
            if self.fdr is not None:
                eligible &= q <= self.fdr
        places = np.flatnonzero(eligible)
        if self.measure.is_test:
            keys = log_p[places]
        else:
            keys = self.measure.remoteness(fx, f[places], joint[places], n)
        best = places[smallest(keys, top, joint[places])]
        values = self.measure(fx, f[best], joint[best], n)
        if not self.tests:
            return Ranking(best, values)
        return Ranking(best, values, log_p[best] / math.log(10), q[best])


def smallest(keys: NDArray[Any], count: int, support: Ints) -> NDArray[np.intp]:
    """The places of the `count` smallest keys, in order. Ties go by support, then by place."""
    places = np.arange(len(keys))
    if count < len(keys):
        bound = np.partition(keys, count)[count]
        places = np.flatnonzero(~(keys > bound))  # which, unlike <=, survives a nan
    return places[np.lexsort((-support[places], keys[places]))[:count]]
