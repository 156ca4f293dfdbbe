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

from nwdindex.extras import require
from nwdindex.index.scope import Operand, Scope, listed
from nwdindex.kernels.arrays import Flags, Floats, I64s
from nwdindex.learn.cache import Arrays, remembered
from nwdindex.learn.finite import NoEvidenceError
from nwdindex.learn.method import Method, Pair
from nwdindex.machine import require_memory

ANCHORS = 10_000
DIMENSIONS = 300
_BLOCK_ROWS = 2_500
# Far above the noise of a matrix product, which differs from one machine to the next.
_DECIMALS = 9


class VectorMethod(Method):
    """The distance is 1 minus the cosine of two vectors."""

    singular_power: ClassVar[float]

    @abstractmethod
    def _weigh(self, counts: I64s, f: I64s, anchor_f: I64s, n: float) -> Floats:
        """The rows that get projected, for terms that occur."""

    def _fitted_rows(self, rows: Floats, anchor_f: I64s) -> Floats:
        """The matrix to decompose, from the anchors' own rows, which it may overwrite."""
        return rows

    def vectors(self, terms: Sequence[Operand]) -> Floats:
        """A row of length 1 for each term, or of `nan` for one that has no context."""
        terms = listed(terms)
        places = {term: place for place, term in enumerate(dict.fromkeys(terms))}
        projection = self._basis["projection"]
        vectors = np.zeros((len(places), projection.shape[1]))
        for block, rows in self._rows(list(places), self.anchors, record=True):
            vectors[[places[term] for term in block]] = rows @ projection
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
        anchors: list[str] = self._basis["anchors"].tolist()
        return anchors

    @cached_property
    def _basis(self) -> Arrays:
        return remembered(self.scope, self.name, self._fit)

    def _fit(self) -> Arrays:
        extmath = require("sklearn.utils.extmath", "learn", f"The {self.name} method")
        common = self.index.terms(top=ANCHORS, unit=self.scope.unit)
        size = len(common.terms)
        if not size:
            raise NoEvidenceError("there are no documents to learn from")
        require_memory(8 * size * (size + 4 * _BLOCK_ROWS), "The SVD", "use the nwd method")
        if size == ANCHORS:
            logging.getLogger("nwdindex").info(
                "Fitting %s vectors by %s. Later runs reuse them.", self.name, self.scope.unit
            )
        places = {word: place for place, word in enumerate(common.terms)}
        matrix = np.zeros((size, size))
        for block, rows in self._rows(common.terms, common.terms, record=False):
            matrix[[places[str(word)] for word in block]] = rows
        _, values, directions = extmath.randomized_svd(
            self._fitted_rows(matrix, common.f), min(DIMENSIONS, size), n_iter=3, random_state=0
        )
        real = values > 1e-9 * values[0]  # past the matrix's rank there is only noise
        if not real.any():
            raise NoEvidenceError(f"by {self.scope.unit}, no word tells anything about another")
        projection = directions[real].T * values[real] ** self.singular_power
        return {"anchors": np.array(common.terms), "projection": projection}

    def _rows(
        self, terms: Sequence[Operand], anchors: list[str], record: bool
    ) -> Iterator[tuple[list[Operand], Floats]]:
        """Blocks of the terms that occur, with their weighted rows."""
        for scope, group in self._by_scope(terms):
            f = self._frequencies(scope, group) if record else scope.frequencies(group)
            occurring = np.flatnonzero(f)
            anchor_f = self.index.frequencies(anchors, unit=scope.unit)
            for start in range(0, len(occurring), _BLOCK_ROWS):
                chosen = occurring[start : start + _BLOCK_ROWS]
                block = [group[place] for place in chosen]
                counts = self.index.count_matrix(block, anchors, unit=scope.unit)
                if record and self.ledger:
                    self.ledger.bulk(scope, counts)
                yield block, self._weigh(counts, f[chosen], anchor_f, scope.n)

    def _by_scope(self, terms: Sequence[Operand]) -> list[tuple[Scope, list[Operand]]]:
        """A window grows by a phrase's extra tokens, or a long one would have no context."""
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

    def _weigh(self, counts: I64s, f: I64s, anchor_f: I64s, n: float) -> Floats:
        return np.asarray(counts * np.log(n / anchor_f))

    def _fitted_rows(self, rows: Floats, anchor_f: I64s) -> Floats:
        rows *= np.log(self.scope.n / anchor_f)[:, None]
        return rows
