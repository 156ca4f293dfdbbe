"""What two terms' joint count would be by chance, among units of like length."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nwdindex.distance.measures import MEASURES
from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.machine import on_threads

MORE, LESS, SAME = "more", "less", "same"
_PAIRS_AT_ONCE = 1 << 14

Places = NDArray[np.integer]


class Margins(NamedTuple):
    """Some terms' units in each stratum, a row for each term, and all the units of each stratum."""

    counts: I64s
    sizes: Floats

    @property
    def f(self) -> I64s:
        return np.asarray(self.counts.sum(axis=1, dtype=np.int64))

    def expected(self, x: Places, y: Places) -> Floats:
        """The mean joint count of the terms in some pairs of rows."""
        from nwdindex.distance.stratified import expected_counts

        return self._by_pair(expected_counts, [x, y])

    def log_p(self, x: Places, y: Places, joint: I64s, highest: float = 1.0) -> Floats:
        """ln of the chance that they meet so often. A p that is above `highest` may come as 1."""
        from nwdindex.distance.stratified import log_tails

        found = self._by_pair(log_tails, [x, y, joint], highest < 0.5)
        if len(self.sizes) == 1 and len(left := np.flatnonzero(np.isnan(found))):
            counts = self.counts[x[left], 0], self.counts[y[left], 0], joint[left]
            found[left] = MEASURES["fisher"].remoteness(*counts, self.sizes)
        return found

    def pooled(self, n: float) -> "Margins":
        """As if all units were one stratum of N, where the test is Fisher's."""
        return Margins(
            self.f[:, None].astype(self.counts.dtype if n < 1 << 31 else np.int64),
            np.array([n], np.float64),
        )

    def _by_pair(self, fill: Callable[..., None], columns: list[Places], *more: object) -> Floats:
        out = np.empty(len(columns[0]))

        def share(start: int) -> None:
            cut = slice(start, start + _PAIRS_AT_ONCE)
            own = (np.array(column[cut], np.int64) for column in columns)
            fill(self.counts, self.sizes, *own, *more, out[cut])

        on_threads(share, range(0, len(out), _PAIRS_AT_ONCE))
        return out


def expected_together(counts: Iterable[I64s], sizes: Floats | I64s) -> Floats:
    """Of all the terms along the first axis. The last axis is that of the strata."""
    first, *others = counts
    together = first.astype(np.float64)
    for own in others:
        together = together * own / np.maximum(sizes, 1)
    # In the order in which `Margins.expected` adds, so that a pair has one value everywhere.
    return np.cumsum(together, axis=-1)[..., -1] if together.shape[-1] else together.sum(axis=-1)


def chance_nwd(fx: ArrayLike, fy: ArrayLike, expected: ArrayLike, n: ArrayLike) -> Floats:
    """The NWD that a pair would have with its `expected` joint count."""
    return MEASURES["nwd"](fx, fy, expected, n)


def excess(joint: I64s | int, expected: Floats | float) -> Floats:
    """1 where terms meet more than by chance, −1 where less, and otherwise 0."""
    is_same = np.isclose(joint, expected, rtol=math.ulp(1 << 10), atol=0)
    return np.where(is_same, 0.0, np.sign(joint - expected))


def directions(joint: I64s | int, expected: Floats | float) -> Any:
    """The `excess` in words, as a list or for one pair. It is None where they could not meet."""
    sides = np.where(np.equal(expected, 0), 2, excess(joint, expected)).astype(np.int64)
    return np.array([SAME, MORE, None, LESS])[sides, ...].tolist()


def strengths(
    measure: str, fx: Any, fy: Any, joint: Any, n: Any, expected: Any
) -> tuple[Floats, Floats, str]:
    """For a picture of G² or Fisher's p: each pair's size, its side of chance, and a title.

    The score is that of one 2 × 2 table. Where lengths explain it, the side is 0.
    """
    chosen, by_table = MEASURES[measure], excess(joint, fx * (fy / np.where(n, n, 1)))
    sides = np.where(excess(joint, expected) == by_table, by_table, 0)
    if not chosen.is_test:
        return chosen(fx, fy, joint, n), sides, chosen.title
    more, less = chosen.remoteness(fx, fy, joint, n), chosen.remoteness(fx, n - fy, fx - joint, n)
    return np.abs(np.where(by_table < 0, less, more)) / np.log(10), sides, "−log₁₀ p"
