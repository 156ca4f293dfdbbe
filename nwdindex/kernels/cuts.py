"""Ascending lists of numbers, less some ranges and closed up behind them."""

import numpy as np

from nwdindex.kernels.arrays import I32s, I64s, offsets_of
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of, load32
from nwdindex.kernels.pieces import gallop


@kernel
def _sift(
    bounds: I32s, shifts: I64s, values: I32s, counts: I64s, lost: I32s, losses: I64s
) -> tuple[int, int]:
    """The odd pieces between `bounds` go. Returns how many values are kept and how many lost."""
    at = kept = gone = 0
    for i in range(len(counts)):
        piece, before = 0, gone
        for j in range(at, at + counts[i]):
            value = load32(address_of(values), j)
            if value >= bounds[piece + 1]:
                piece = gallop(address_of(bounds), len(bounds) - 1, piece, value)
            if piece & 1:
                lost[gone] = value
                gone += 1
            else:
                values[kept] = value - shifts[piece >> 1]
                kept += 1
        at, losses[i] = at + counts[i], gone - before
    return kept, gone


class Cuts:
    def __init__(self, edges: I32s, total: int) -> None:
        """`edges` has the start and the end of each range that goes, of the numbers to `total`."""
        self.edges = edges
        self._bounds = np.concatenate([[0], edges, [total]], dtype=np.int32)
        self._shifts = offsets_of(edges[1::2] - edges[::2])
        self.remaining = total - int(self._shifts[-1])

    def sift(self, values: I32s, counts: I64s | None = None) -> tuple[I32s, I32s, I64s]:
        """Of lists end to end, which are overwritten: what stays, what goes, and each's loss."""
        counts = np.array([len(values)]) if counts is None else np.array(counts)
        lost, losses = np.empty_like(values), np.empty_like(counts)
        kept, gone = _sift(self._bounds, self._shifts, values, counts, lost, losses)
        return values[:kept], lost[:gone], losses


@kernel
def _count_pieces(starts: I32s, values: I32s, counts: I64s, out: I64s) -> None:
    at = 0
    for i in range(len(counts)):
        piece = 0
        for j in range(at, at + counts[i]):
            value = load32(address_of(values), j)
            found = gallop(address_of(starts), len(starts) - 1, piece, value)
            out[i] += j == at or found != piece
            piece = found
        at += counts[i]


def count_pieces(starts: I32s, values: I32s, counts: I64s) -> I64s:
    """How many pieces each of some lists has a value in. `starts` ends with a limit for them."""
    out = np.zeros_like(counts)
    _count_pieces(starts, values, counts, out)
    return out
