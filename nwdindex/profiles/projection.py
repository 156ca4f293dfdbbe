"""Rows of PMI reduced to a few hundred directions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nwdindex.kernels.arrays import F32s
from nwdindex.profiles import dense
from nwdindex.profiles.sparse import Rows, leading_subspace

FITTED_ROWS = 25_000
STEPS = 4
"""How often a fit reports progress."""

F16s = NDArray[np.float16]


class Projection(NamedTuple):
    """Half precision moves a cosine by some millionths, and halves the file that is loaded."""

    directions: F16s
    centre: F32s
    vectors: F16s
    """Those of the rows that were given to `fit`."""

    @classmethod
    def fit(cls, rows: Rows, dimensions: int, tick: Callable[[], object]) -> "Projection":
        """The first rows, which are those of the commonest terms, fix the directions."""
        subspace = leading_subspace(rows.head(FITTED_ROWS), dimensions, tick)
        inside = rows @ subspace
        # Or the first few directions, which tell little, would drown the others.
        flattening = dense.flattening(inside[:FITTED_ROWS])
        directions = dense.product(subspace, flattening).astype(np.float16)
        del subspace
        inside = dense.product(inside, flattening)
        centre = inside[:FITTED_ROWS].sum(axis=0) / max(1, min(len(rows), FITTED_ROWS))
        tick()
        return cls(directions, centre, _finished(inside, centre, rows).astype(np.float16))

    def project(self, rows: Rows) -> F32s:
        """A vector of length 1 for each row, or of zeros for an empty one."""
        return _finished(rows @ self.directions, self.centre, rows)


def _finished(projected: F32s, centre: F32s, rows: Rows) -> F32s:
    projected -= centre
    projected[rows.sizes == 0] = 0
    return of_length_one(projected)


def of_length_one(vectors: NDArray[Any]) -> NDArray[Any]:
    """Rows of zeros stay so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
