"""Methods that give each term a vector, from the units that it shares with thousands of anchors.

The anchors are the commonest words. Their own rows fix, by SVD, the directions that matter. Any
other term, a phrase or an expression too, is then counted against them and projected, so a term's
vector never depends on which other terms were asked for.
"""

import itertools
import logging
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Operand, Scope, check_at_least, listed
from nwdindex.extras import require
from nwdindex.kernels.arrays import Bytes, Floats, I64s
from nwdindex.learn.methods.base import VectorMethod
from nwdindex.learn.methods.resampling import Resampling
from nwdindex.learn.repairs import NoEvidenceError
from nwdindex.machine import require_memory
from nwdindex.profiles.similarity import cosine_distance
from nwdindex.search.cache import Arrays, remembered

ANCHORS = 10_000
DIMENSIONS = 300
CANDIDATES = 30_000
_BLOCK_ROWS = 5_000
_SMOOTHING = 0.75


class UnitVectors(VectorMethod):
    singular_power: ClassVar[float]
    """Each direction is scaled by this power of its singular value."""

    @abstractmethod
    def _weigh(self, counts: I64s, f: I64s, anchor_f: I64s) -> Floats:
        """The rows that get projected, for terms that occur."""

    @abstractmethod
    def _row_scales(self, rows: Floats, anchor_f: I64s) -> Floats:
        """What each anchor's own row is multiplied by before the SVD."""

    def vectors(self, terms: Sequence[Operand]) -> Floats:
        terms = listed(terms)
        blocks = [np.empty((0, len(self._basis["values"])))]
        if self.ledger:
            self.ledger.bulk(self.scope, self._basis["f"])
        for first in range(0, len(terms), _BLOCK_ROWS):
            counts = self._counts(self.index, terms[first : first + _BLOCK_ROWS])
            if self.ledger:
                self.ledger.bulk(self.scope, counts)
            blocks.append(self._projected(counts))
        return np.vstack(blocks)

    def resampled(self, terms: Sequence[Operand], resampling: Resampling) -> Iterator[Floats]:
        for counts in resampling.sums(self.index, lambda lot: self._counts(lot, terms)):
            rows = self._projected(counts)
            yield cosine_distance(rows @ rows.T)

    @cached_property
    def anchors(self) -> list[str]:
        return _unpacked(self._basis["anchors"])

    @cached_property
    def _basis(self) -> Arrays:
        return self._remembered(f"{self.name} directions", self._fit)

    def _remembered(self, purpose: str, compute: Callable[[], Arrays]) -> Arrays:
        searcher, sizes = self.scope.searcher, (ANCHORS, DIMENSIONS, CANDIDATES)
        counted = [
            self.scope.unit,
            self.scope.n,
            searcher.selected,
            searcher.inflects and searcher.language,
        ]
        return remembered(searcher, purpose, [*counted, sizes, Path(__file__)], compute)

    def _fit(self) -> Arrays:
        extmath = require("sklearn.utils.extmath", "learn", f"The {self.name} method by a unit")
        common = self.index.terms(top=ANCHORS, unit=self.scope.unit)
        size = len(common.terms)
        if not size:
            raise NoEvidenceError("there are no documents to learn from")
        require_memory(20 * size**2, "The SVD", "use the nwd method")
        if size == ANCHORS:
            logging.getLogger("nwdindex").info(
                "Fitting %s vectors by %s. Later runs reuse them.", self.name, self.scope.unit
            )
        counts = self.index.count_matrix(common.terms, unit=self.scope.unit)
        f = counts.diagonal().copy()
        matrix = self._weigh(counts, f, f)
        del counts
        matrix *= self._row_scales(matrix, f)[:, None]
        _, values, directions = extmath.randomized_svd(
            matrix, min(DIMENSIONS, size), n_iter=3, random_state=0
        )
        real = values > 1e-9 * values[0]  # past the matrix's rank there is only noise
        if not real.any():
            raise NoEvidenceError(f"by {self.scope.unit}, no word tells anything about another")
        anchors = {"anchors": _packed(common.terms), "f": f}
        return {**anchors, "directions": directions[real].T, "values": values[real]}

    def _counts(self, index: Index, terms: Sequence[Operand]) -> I64s:
        """For each term its f, and then its joint count with each anchor."""
        counts = np.empty((len(terms), 1 + len(self.anchors)), np.int64)
        for unit, rows in self._by_unit(terms).items():
            own = [terms[row] for row in rows]
            counts[rows, 0] = Scope(index, unit).frequencies(own)
            counts[rows, 1:] = index.count_matrix(own, self.anchors, unit=unit)
        return counts

    def _projected(self, counts: I64s) -> Floats:
        basis = self._basis
        rows = self._weigh(counts[:, 1:], np.maximum(counts[:, 0], 1), basis["f"])
        vectors = rows @ (basis["directions"] * basis["values"] ** self.singular_power)
        with np.errstate(invalid="ignore"):
            return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def _by_unit(self, terms: Sequence[Operand]) -> dict[str, list[int]]:
        """A window grows by a phrase's extra tokens, so every term has as much room beside it."""
        unit = self.scope.unit
        rows: dict[str, list[int]] = {}
        for row, term in enumerate(terms):
            extra = len(self.index.analyze(term)) - 1 if unit.kind == "window" else 0
            own = f"window:{(unit.size or 0) + extra}" if extra else str(unit)
            rows.setdefault(own, []).append(row)
        return rows


def _packed(words: Sequence[str]) -> Bytes:
    """An array of strings would make every word as long as the longest."""
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def _unpacked(words: Bytes) -> list[str]:
    return words.tobytes().decode().split("\n")


class UnitProfiles(UnitVectors):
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
        check_at_least("top", top, 0)
        check_at_least("min_count", min_count, 1)
        vector = self.vectors([term])[0]
        if np.isnan(vector[0]):
            return []
        known = self._remembered(f"neighbours {self.singular_power}", self._candidates)
        words, distances = _unpacked(known["words"]), cosine_distance(known["vectors"] @ vector)
        own = set(self.scope.searcher.words_in(term))
        places = np.flatnonzero(np.isfinite(distances) & (known["f"] >= (min_count or 1)))
        best = places[np.argsort(distances[places], kind="stable")].tolist()
        others = (at for at in best if self.scope.searcher.word(words[at]) not in own)
        return [(words[at], float(distances[at])) for at in itertools.islice(others, top)]

    def _candidates(self) -> Arrays:
        common = self.index.terms(top=CANDIDATES, unit=self.scope.unit)
        if len(common.terms) == CANDIDATES:
            logging.getLogger("nwdindex").info("Profiling the vocabulary. Later runs reuse it.")
        vectors = self.vectors(common.terms).astype(np.float32)
        return {"words": _packed(common.terms), "f": common.f, "vectors": vectors}


class ClassifierUnitProfiles(UnitProfiles):
    """What kind of thing a term is shows in the first few directions."""

    singular_power = 0.0


class Lsa(UnitVectors):
    """Latent semantic analysis of the units × anchors matrix X: idf where a unit holds a word.

    X is never built. XᵀX is the count matrix scaled by idf, and has X's right singular vectors.
    """

    name, default_unit = "lsa", "passage:200"
    singular_power = -0.5  # the singular values of XᵀX are the squares of X's

    def _weigh(self, counts: I64s, f: I64s, anchor_f: I64s) -> Floats:
        return counts * self._idf(anchor_f)

    def _row_scales(self, rows: Floats, anchor_f: I64s) -> Floats:
        return self._idf(anchor_f)

    def _idf(self, anchor_f: I64s) -> Floats:
        return np.log(self.scope.n / anchor_f, dtype=np.float64)
