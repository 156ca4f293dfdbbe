"""Rows of PMI reduced to a few hundred directions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nwdindex.profiles.sparse import F32s, Rows, leading_subspace, principal_axes

FITTED_ROWS = 25_000
STEPS = 4
"""How often a fit reports progress."""

F16s = NDArray[np.float16]


class Projection(NamedTuple):
    """Half precision moves a cosine by some millionths, and halves the file that is loaded."""

    directions: F16s
    centre: F32s
    scales: F32s
    vectors: F16s
    """Those of the rows that were given to `fit`."""

    @classmethod
    def fit(cls, rows: Rows, dimensions: int, tick: Callable[[], object]) -> "Projection":
        """The first rows, which are those of the commonest terms, fix the directions."""
        subspace = leading_subspace(rows.head(FITTED_ROWS), dimensions, tick)
        inside = rows @ subspace
        values, axes = principal_axes(inside[:FITTED_ROWS])
        projected = (inside @ axes).astype(np.float32)
        view = cls(
            (subspace @ axes).astype(np.float16),
            projected[:FITTED_ROWS].sum(axis=0) / max(1, min(len(rows), FITTED_ROWS)),
            # Or the first few directions, which tell little, would drown the others.
            (values**-0.5).astype(np.float32),
            np.empty(0, np.float16),
        )
        tick()
        return view._replace(vectors=view._finished(projected, rows).astype(np.float16))

    def project(self, rows: Rows) -> F32s:
        """A vector of length 1 for each row, or of zeros for an empty one."""
        return self._finished(rows @ self.directions, rows)

    def _finished(self, projected: F32s, rows: Rows) -> F32s:
        return of_length_one((projected - self.centre) * self.scales * (rows.sizes > 0)[:, None])


def of_length_one(vectors: NDArray[Any]) -> NDArray[Any]:
    """Rows of zeros stay so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
