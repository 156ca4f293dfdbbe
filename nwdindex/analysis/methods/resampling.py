"""Other corpora that this one might have been: its documents, drawn with replacement."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nwdindex.analysis.base import IndexBase
from nwdindex.kernels.arrays import I64s

LOTS = 20


class Resampling:
    """Documents are dealt into lots, and a resample draws lots.

    Counts add up over documents, so counting each lot once serves any number of resamples.
    """

    def __init__(self, index: IndexBase, resamples: int, seed: int) -> None:
        random = np.random.RandomState(seed % 2**32)  # unlike Generator's, its stream is frozen
        self._documents = np.array(index.documents().to_array(), np.int64)
        lots = min(LOTS, len(self._documents))
        self._lot_of = random.permutation(len(self._documents)) % lots
        self._draws = random.multinomial(lots, np.full(lots, 1 / lots), resamples)

    def sums(self, index: IndexBase, count: Callable[[IndexBase], I64s]) -> Iterator[NDArray[Any]]:
        """What `count` gives in each resample."""
        lots = (self._documents[self._lot_of == lot] for lot in range(self._draws.shape[1]))
        counts = np.array([count(index.select(documents=lot)) for lot in lots], np.float64)
        return (np.tensordot(draw, counts, 1) for draw in self._draws)

    def copies(self, documents: I64s) -> Iterator[I64s]:
        """How often each resample has each of these documents."""
        lots = self._lot_of[np.searchsorted(self._documents, documents)]
        return (draw[lots] for draw in self._draws)
