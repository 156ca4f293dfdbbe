"""Profiles: a term described by the company it keeps, so terms that never meet have a distance."""

import logging
from collections.abc import Sequence

import numpy as np

from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Operand, Total, check_at_least
from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.learn.methods.base import INDEPENDENT, Ledger, Method, Nwd, Pair
from nwdindex.learn.methods.cache import Arrays, remembered
from nwdindex.learn.methods.vectors import VectorMethod, cosine_distance
from nwdindex.search.unit import Unit

CANDIDATES = 30_000
_SMOOTHING = 0.75


class Profiles(VectorMethod):
    """Positive PMI with each anchor, reduced by SVD."""

    name, default_unit = "profile", "window:10"
    singular_power = -0.5  # or the first few directions, which tell little, drown the others

    def _weigh(self, counts: I64s, f: I64s, anchor_f: I64s) -> Floats:
        # PMI overrates rare anchors. Flattening their distribution takes that back.
        flattened = anchor_f**_SMOOTHING
        expected = flattened * (anchor_f.sum() / flattened.sum() / self.scope.n)
        ratios: Floats = counts / f[:, None]
        ratios /= expected
        return np.log(np.maximum(ratios, 1.0, out=ratios), out=ratios)

    def _row_scales(self, rows: Floats, anchor_f: I64s) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", rows, rows).clip(1e-24) ** -0.5)

    def neighbors(
        self, term: Operand, *, top: int = 20, min_count: int | None = None
    ) -> list[tuple[str, float]]:
        """The nearest of the commonest words that occur in `min_count` units or more."""
        check_at_least("top", top, 0)
        check_at_least("min_count", min_count, 1)
        vector = self.vectors([term])[0]
        if np.isnan(vector[0]):
            return []
        known = remembered(self.scope, f"neighbours {self.singular_power}", self._candidates)
        distances = cosine_distance(known["vectors"] @ vector)
        own = self.index.analyze(term)
        allowed = np.isfinite(distances) & (known["f"] >= (min_count or 1))
        places = np.flatnonzero(allowed & ~np.isin(known["words"], own))
        best = places[np.argsort(distances[places], kind="stable")[:top]]
        return list(zip(known["words"][best].tolist(), distances[best].tolist(), strict=True))

    def _candidates(self) -> Arrays:
        common = self.index.terms(top=CANDIDATES, unit=self.scope.unit)
        if len(common.terms) == CANDIDATES:
            logging.getLogger("nwdindex").info("Profiling the vocabulary. Later runs reuse it.")
        vectors = self.vectors(common.terms).astype(np.float32)
        return {"words": np.array(common.terms), "f": common.f, "vectors": vectors}


class ClassifierProfiles(Profiles):
    """What kind of thing a term is shows in its nearest words, and in the first few directions."""

    default_unit = "window:3"
    singular_power = 0.0


def profile_neighbors(
    index: Index,
    term: Operand,
    *,
    top: int = 20,
    min_count: int | None = None,
    unit: str | Unit | None = None,
) -> list[tuple[str, float]]:
    """The words used most like `term`, nearest first, each with its distance."""
    return Profiles(index, unit).neighbors(term, top=top, min_count=min_count)


class Blend(Method):
    """The mean of the profile distance and of NWD capped at 1. The unit is NWD's.

    The first finds terms that are alike, the second terms that go together.
    """

    name, default_unit = "blend", "passage:200"

    def __init__(
        self,
        index: Index,
        unit: str | Unit | None = None,
        n: Total = None,
        ledger: Ledger | None = None,
    ) -> None:
        super().__init__(index, unit, n, ledger)
        self._nwd = Nwd(index, self.scope.unit, n, ledger)
        self._profiles = Profiles(index, ledger=ledger)

    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        return _mean(self._nwd.distances(terms, columns), self._profiles.distances(terms, columns))

    def pair_distances(self, pairs: Sequence[Pair]) -> Floats:
        return _mean(self._nwd.pair_distances(pairs), self._profiles.pair_distances(pairs))


def _mean(nwd: Floats, cosine: Floats) -> Floats:
    # Which terms are known is for NWD to say. One without context is like no other.
    return np.asarray((np.minimum(nwd, INDEPENDENT) + np.nan_to_num(cosine, nan=1.0)) / 2)
