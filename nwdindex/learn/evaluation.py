"""How well a method's distances agree with people's ratings of word pairs."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np

from nwdindex.analysis.frames import File, Names, rated_pairs
from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Learned, Method
from nwdindex.analysis.methods.registry import method_for
from nwdindex.analysis.repairs import Repairs
from nwdindex.analysis.scope import Operand, Total, read
from nwdindex.errors import InputError
from nwdindex.kernels.arrays import Floats
from nwdindex.search.unit import Unit

_RULE = (
    "No pair is dropped. Those that never meet tie behind all that do, and those with an unknown "
    "term tie for last."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation(Learned):
    """`spearman` is 1 if the higher rated of any two pairs is always the nearer."""

    spearman: float
    x: list[str]
    y: list[str]
    ratings: Floats
    distances: Floats

    @property
    def pairs(self) -> int:
        return len(self.ratings)

    @property
    def covered(self) -> int:
        """The pairs whose terms both occur."""
        return int((~np.isnan(self.distances)).sum())

    def summary(self) -> str:
        return f"Spearman {self.spearman:.4f} over {self.pairs:,} pairs, {self.covered:,} covered"

    @property
    def values(self) -> Floats:
        return self.distances

    def table(self) -> Iterable[str]:
        return ()

    def header(self) -> list[str]:
        return ["x", "y", "rating", "distance"]

    def rows(self) -> Iterator[Sequence[Any]]:
        return zip(self.x, self.y, self.ratings.tolist(), self.distances.tolist(), strict=True)

    def _content(self) -> dict[str, Any]:
        totals = {"spearman": self.spearman, "pairs": self.pairs, "covered": self.covered}
        return {**totals, "scores": self._records()}


def evaluate(
    index: Index,
    rated: Iterable[tuple[Operand, Operand, float]] | File,
    *,
    columns: Names = (),
    method: str | Method | None = None,
    unit: str | Unit | None = None,
    n: Total = None,
) -> Evaluation:
    """Compare a method's distances with people's ratings of pairs, by Spearman's correlation.

    No pair is dropped: those with an unknown term rank last. The method is blend, or nwd if `unit`
    or `n` is given.
    """
    triples = read(rated_pairs(rated, columns))
    pairs = [(x, y) for x, y, _ in triples]
    chosen = method_for(index, method, unit, n, terms=chain(*pairs))
    ratings = np.array([rating for _, _, rating in triples], np.float64)
    if not np.isfinite(ratings).all() or len(set(ratings.tolist())) < 2:
        raise InputError("a correlation needs finite ratings, at least two of them different")
    distances = chosen.pair_distances(pairs)
    doubtful = list(dict.fromkeys(t for pair in compress(pairs, np.isnan(distances)) for t in pair))
    return Evaluation(
        spearman=spearman(-ratings, distances),
        x=[str(x) for x, _ in pairs],
        y=[str(y) for _, y in pairs],
        ratings=ratings,
        distances=distances,
        repairs=Repairs(
            _RULE,
            [str(term) for term in compress(doubtful, ~chosen.knows(doubtful))],
            [(str(x), str(y)) for x, y in compress(pairs, np.isinf(distances))],
        ),
        **chosen.provenance(),
    )


def spearman(a: Floats, b: Floats) -> float:
    """Rank correlation in which `nan` is the largest value. It is `nan` if either is constant."""
    ranks = [_ranks(a), _ranks(b)]
    return float(np.ravel(np.corrcoef(ranks))[1]) if all(map(np.ptp, ranks)) else math.nan


def _ranks(values: Floats) -> Floats:
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(np.cumsum(sizes) - (sizes - 1) / 2)[tie]
