"""Which piece (document, paragraph, passage...) of a segment a position lies in."""

import numpy as np

from nwdindex.kernels.arrays import I32s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import address_of, load32, store32

_CELL_SHIFT = 6


class Pieces:
    """Consecutive ranges of positions, with the piece of every 64th position at hand."""

    def __init__(self, starts: I32s) -> None:
        """`starts` ascends from 0, and ends with the number of positions."""
        self.starts = starts
        self.hints = np.empty((int(starts[-1]) >> _CELL_SHIFT) + 1, np.int32)
        _fill_hints(starts.ctypes.data, len(self), self.hints)
        self.addresses: tuple[int, int] = (starts.ctypes.data, self.hints.ctypes.data)

    def __len__(self) -> int:
        return len(self.starts) - 1


@kernel
def _fill_hints(starts: int, pieces: int, hints: I32s) -> None:
    cell = 0
    for piece in range(pieces):
        while cell << _CELL_SHIFT < load32(starts, piece + 1):
            store32(address_of(hints), cell, piece)
            cell += 1


@inline
def locate(starts: int, hints: int, position: int) -> int:
    piece = load32(hints, position >> _CELL_SHIFT)
    # One step is common and cannot be predicted, so it is taken without a branch.
    piece += load32(starts, piece + 1) <= position
    while load32(starts, piece + 1) <= position:
        piece += 1
    return piece


@inline
def gallop(starts: int, pieces: int, piece: int, position: int) -> int:
    """As `locate`, but without hints, from a piece that does not start after the position."""
    step = 1
    while piece + step < pieces and load32(starts, piece + step) <= position:
        piece += step
        step *= 4
    while step > 1:
        step >>= 1
        piece += step if load32(starts, min(piece + step, pieces)) <= position else 0
    return piece


@helper
def distinct_pieces(starts: int, hints: int, positions: int, count: int, out: int) -> int:
    """Write the pieces that ascending positions lie in, each once. `out` may be `positions`."""
    size, previous = 0, -1
    for i in range(count):
        piece = locate(starts, hints, load32(positions, i))
        store32(out, size, piece)
        size += piece != previous
        previous = piece
    return size
