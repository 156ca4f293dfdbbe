"""Methods that give each term a vector, from its joint counts with thousands of anchor words.

The anchors are the commonest words. Their own rows fix, by SVD, the directions that matter. Any
other term, a phrase or an expression too, is then counted against them and projected, so a term's
vector never depends on which other terms were asked for.
"""

import logging
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from nwdindex.analysis.scope import Operand, Scope, listed
from nwdindex.extras import require
from nwdindex.kernels.arrays import Flags, Floats, I64s
from nwdindex.learn.methods.base import Method, Pair
from nwdindex.learn.methods.cache import Arrays, remembered
from nwdindex.learn.repairs import NoEvidenceError
from nwdindex.machine import require_memory

ANCHORS = 10_000
DIMENSIONS = 300
_BLOCK_ROWS = 5_000
# Far above the noise of a matrix product, which differs from one machine to the next.
_DECIMALS = 9


class VectorMethod(Method):
    """The distance is 1 minus the cosine of two vectors."""

    singular_power: ClassVar[float]
    """Each direction is scaled by this power of its singular value."""

    @abstractmethod
    def _weigh(self, counts: I64s, f: I64s, anchor_f: I64s) -> Floats:
        """The rows that get projected, for terms that occur."""

    @abstractmethod
    def _row_scales(self, rows: Floats, anchor_f: I64s) -> Floats:
        """What each anchor's own row is multiplied by before the SVD."""

    def vectors(self, terms: Sequence[Operand]) -> Floats:
        """A row of length 1 for each term, or of `nan` for one that has no context."""
        terms = listed(terms)
        places = {term: place for place, term in enumerate(dict.fromkeys(terms))}
        projection = self._basis["directions"] * self._basis["values"] ** self.singular_power
        anchor_f = self._basis["f"]
        if self.ledger:
            self.ledger.bulk(self.scope, anchor_f)
        vectors = np.zeros((len(places), projection.shape[1]))
        for block, f, counts in self._counted(list(places)):
            vectors[[places[term] for term in block]] = (
                self._weigh(counts, f, anchor_f) @ projection
            )
        with np.errstate(invalid="ignore"):
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors[[places[term] for term in terms]]

    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        rows = self.vectors(terms)
        return cosine_distance(rows @ (rows if columns is None else self.vectors(columns)).T)

    def pair_distances(self, pairs: Sequence[Pair]) -> Floats:
        both = self.vectors([term for pair in pairs for term in pair])
        return cosine_distance((both[::2] * both[1::2]).sum(axis=1))

    def knows(self, terms: Sequence[Operand]) -> Flags:
        return ~np.isnan(self.vectors(terms)[:, 0])

    @cached_property
    def anchors(self) -> list[str]:
        return list(self._basis["anchors"].tolist())

    @cached_property
    def _basis(self) -> Arrays:
        return remembered(self.scope, self.name, self._fit)

    def _fit(self) -> Arrays:
        extmath = require("sklearn.utils.extmath", "learn", f"The {self.name} method")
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
        matrix = self._weigh(counts, common.f, common.f)
        del counts
        matrix *= self._row_scales(matrix, common.f)[:, None]
        _, values, directions = extmath.randomized_svd(
            matrix, min(DIMENSIONS, size), n_iter=3, random_state=0
        )
        real = values > 1e-9 * values[0]  # past the matrix's rank there is only noise
        if not real.any():
            raise NoEvidenceError(f"by {self.scope.unit}, no word tells anything about another")
        anchors = {"anchors": np.array(common.terms), "f": common.f}
        return {**anchors, "directions": directions[real].T, "values": values[real]}

    def _counted(self, terms: Sequence[Operand]) -> Iterator[tuple[list[Operand], I64s, I64s]]:
        """Blocks of the terms that occur, with their f and their joint counts with the anchors."""
        for scope, group in self._by_scope(terms):
            f = self._frequencies(scope, group)
            occurring = np.flatnonzero(f)
            for start in range(0, len(occurring), _BLOCK_ROWS):
                chosen = occurring[start : start + _BLOCK_ROWS]
                block = [group[place] for place in chosen]
                counts = self.index.count_matrix(block, self.anchors, unit=scope.unit)
                if self.ledger:
                    self.ledger.bulk(scope, counts)
                yield block, f[chosen], counts

    def _by_scope(self, terms: Sequence[Operand]) -> list[tuple[Scope, list[Operand]]]:
        """A window grows by a phrase's extra tokens, so every term has as much room beside it."""
        if self.scope.unit.kind != "window" or self.scope.unit.size is None:
            return [(self.scope, list(terms))]
        groups: dict[int, list[Operand]] = {}
        for term in terms:
            size = self.scope.unit.size + len(self.index.analyze(term)) - 1
            groups.setdefault(size, []).append(term)
        return [(Scope(self.index, f"window:{size}"), groups[size]) for size in sorted(groups)]


def cosine_distance(cosines: Floats) -> Floats:
    return np.abs(1.0 - cosines).round(_DECIMALS)


class Lsa(VectorMethod):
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
