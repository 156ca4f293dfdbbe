"""Association measures, each a function of f(x), f(y), f(x, y) and N.

All are `nan` where a term never occurs. Nothing is smoothed: terms that never meet get the
formula's limit.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nwdindex.distance.fisher import log_p
from nwdindex.distance.nwd import Floats, checked_counts, nwd
from nwdindex.errors import UsageError

Formula = Callable[[Floats, Floats, Floats, Floats], Floats]


class Measure(NamedTuple):
    name: str
    title: str
    formula: Formula
    is_distance: bool = False
    """Whether related terms score low."""
    is_test: bool = False
    """Whether it is a p-value."""
    order: Formula | None = None
    """What ranks related terms first, where the score itself would not."""

    @property
    def needs_independence(self) -> bool:
        """Whether it weighs evidence, which units that overlap would multiply.

        Such a score does not show by itself whether the terms meet more or less than by chance.
        """
        return self.is_test or self.formula is _log_likelihood

    @property
    def needs_expected(self) -> bool:
        """Whether its formula takes the joint count that chance would give, in place of N."""
        return self.formula is _relative

    def __call__(
        self,
        fx: ArrayLike,
        fy: ArrayLike,
        fxy: ArrayLike,
        n: ArrayLike,
        expected: ArrayLike | None = None,
    ) -> Floats:
        """The scores of sound counts, which broadcast."""
        return _applied(self.formula, fx, fy, fxy, self._scale(n, expected))

    def remoteness(
        self,
        fx: ArrayLike,
        fy: ArrayLike,
        fxy: ArrayLike,
        n: ArrayLike,
        expected: ArrayLike | None = None,
    ) -> Floats:
        """A key to sort by, lowest for the most related terms."""
        keys = _applied(self.order or self.formula, fx, fy, fxy, self._scale(n, expected))
        return keys if self.order or self.is_distance else -keys

    def _scale(self, n: ArrayLike, expected: ArrayLike | None) -> ArrayLike:
        if not self.needs_expected:
            return n
        assert expected is not None
        return expected


def _applied(formula: Formula, *counts: ArrayLike) -> Floats:
    x, y, xy, total = (np.asarray(count, np.float64) for count in counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((x == 0) | (y == 0), np.nan, formula(x, y, xy, total))


def _relative(fx: Floats, fy: Floats, fxy: Floats, expected: Floats) -> Floats:
    """NWD over the NWD of chance. N cancels."""
    commoner = np.maximum(fx, fy)
    ratio = np.log(commoner / fxy) / np.log(commoner / expected)
    return np.where(fxy == 0, np.inf, np.where(fxy == expected, 1.0, ratio))


def _pmi(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    return np.log2(fxy * n / (fx * fy))


def _npmi(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    ratio = _pmi(fx, fy, fxy, n) / np.log2(n / fxy)
    return np.where(fxy == 0, -1.0, np.where(fxy == n, 1.0, ratio))


def _jaccard(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    return fxy / (fx + fy - fxy)


def _dice(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    return 2 * fxy / (fx + fy)


def _log_dice(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    return 14 + np.log2(_dice(fx, fy, fxy, n))


def _log_likelihood(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    """Dunning's G² over the 2 × 2 table; `nan` if N is too small to hold that table."""
    # Every cell is off its expected count by the same amount, so log1p keeps its digits when
    # N is in the billions.
    excess = fxy - fx * fy / n
    cells = (
        (fxy, fx * fy, excess),
        (fx - fxy, fx * (n - fy), -excess),
        (fy - fxy, (n - fx) * fy, -excess),
        (n - fx - fy + fxy, (n - fx) * (n - fy), excess),
    )
    total = sum(
        np.where(seen == 0, 0.0, seen * np.log1p(off * n / margins)) for seen, margins, off in cells
    )
    return np.where(n < fx + fy - fxy, np.nan, np.maximum(2 * total, 0.0))


def _avoidance(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    """G² is as high for terms that avoid each other as for those that attract."""
    return np.where(fxy < fy / n * fx, 1, -1) * _log_likelihood(fx, fy, fxy, n)


def _fisher(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    return np.exp(log_p(fx, fy, fxy, n))


def _conditional(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    return fxy / fx


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("nwd", "NWD", nwd, is_distance=True),
        Measure("pmi", "PMI", _pmi),
        Measure("npmi", "NPMI", _npmi),
        Measure("jaccard", "Jaccard", _jaccard),
        Measure("dice", "Dice", _dice),
        Measure("logdice", "logDice", _log_dice),
        Measure("g2", "G²", _log_likelihood, order=_avoidance),
        Measure("conditional", "P(y|x)", _conditional),
        Measure("fisher", "Fisher's p", _fisher, is_distance=True, is_test=True, order=log_p),
        Measure("relative", "relative NWD", _relative, is_distance=True),
    )
}


def title_of(name: str) -> str:
    """A measure's name for people. That of a method stays as it is."""
    return MEASURES[name].title if name in MEASURES else name


def measure_named(name: str) -> Measure:
    try:
        return MEASURES[str(name).lower()]
    except KeyError:
        raise UsageError(f"{name!r} is not a measure: choose {', '.join(MEASURES)}") from None


def measure_from_counts(
    measure: str,
    fx: ArrayLike,
    fy: ArrayLike,
    fxy: ArrayLike,
    n: ArrayLike,
    expected: ArrayLike | None = None,
) -> Any:
    """Any measure from counts made anywhere. Scalars give a float; arrays broadcast.

    `relative` takes the `expected` joint count, which by default is that of units of one length.
    """
    x, y, xy, total = checked_counts(fx, fy, fxy, n)
    by_chance = x * y / np.maximum(total, 1) if expected is None else expected
    result = measure_named(measure)(x, y, xy, total, checked_counts(x, y, by_chance, total)[2])
    return result if result.ndim else float(result)
