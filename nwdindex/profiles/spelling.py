"""Words as the runs of characters in them, which say something of a word that is seldom seen."""

from collections.abc import Iterator, Sequence

import numpy as np

from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.profiles.sparse import Rows

_MOST_CHARACTERS = 100
_MIX = np.uint64(0x9E3779B97F4A7C15)


def character_runs(words: Sequence[str], lengths: range, width: int) -> Rows:
    """A row of length 1 for each word: its runs of these lengths, hashed into `width` columns."""
    marked = [f"<{word[:_MOST_CHARACTERS].replace(' ', '><')}>" for word in words]
    codes = np.frombuffer("".join(marked).encode("utf-32-le"), "<u4").astype(np.uint64)
    owners = np.arange(len(words)).repeat([len(word) for word in marked])
    hashes, cells = codes * _MIX, []
    for length in range(2, lengths.stop):
        hashes = (hashes[:-1] + codes[length - 1 :]) * _MIX
        if length in lengths:
            inside = np.flatnonzero(owners[: len(hashes)] == owners[length - 1 :])
            cells.append(owners[inside] * width + (hashes[inside] >> 32).astype(np.int64) % width)
    rows, columns = np.divmod(np.unique(np.concatenate(cells)), width)
    bounds = np.searchsorted(rows, np.arange(len(words) + 1))
    ones = np.ones(len(rows), np.float32)
    return Rows(bounds, columns.astype(np.int32), ones, width).of_length_one()


class Lookalikes:
    """Finds the words of a list that are spelt most like another."""

    MOST, LEAST_COSINE = 5, 0.4
    _LENGTHS, _WIDTH = range(3, 6), 1 << 20

    def __init__(self, words: Sequence[str]) -> None:
        self._holders = character_runs(words, self._LENGTHS, self._WIDTH).transposed()

    def of(self, words: Sequence[str]) -> Iterator[tuple[I64s, Floats]]:
        """For each word, the places of its look-alikes and their cosines. It is not its own."""
        runs, holders = character_runs(words, self._LENGTHS, self._WIDTH), self._holders
        for row in range(len(runs)):
            own = runs.cells(np.array([row]))
            cells = holders.cells(runs.columns[own])
            places, which = np.unique(holders.columns[cells], return_inverse=True)
            cosines = (np.bincount(which, holders.values[cells]) / np.sqrt(len(own))).round(5)
            near = np.flatnonzero((cosines > self.LEAST_COSINE) & (cosines < 1))
            best = near[np.argsort(-cosines[near], kind="stable")[: self.MOST]]
            yield places[best].astype(np.int64), cosines[best]
