"""Pairs of a key and a value, as a list of distinct values for each key."""

import numpy as np

from nwdindex.kernels.arrays import I32s, I64s, offsets_of
from nwdindex.kernels.jit import kernel


@kernel
def _place(keys: I32s, values: I32s, cursors: I64s, last: I32s, out: I32s) -> None:
    """With an empty `out`, this only counts."""
    for i in range(len(keys)):
        key = keys[i]
        if last[key] != values[i]:
            last[key] = values[i]
            if len(out):
                out[cursors[key]] = values[i]
            cursors[key] += 1


def grouped(keys: I32s, values: I32s, size: int) -> tuple[I64s, I32s]:
    """How many values each of `size` keys has, and those end to end. A key's values must ascend."""
    counts = np.zeros(size, np.int64)
    _place(keys, values, counts, np.full(size, -1, np.int32), np.empty(0, np.int32))
    cursors = offsets_of(counts)
    out = np.empty(cursors[-1], np.int32)
    _place(keys, values, cursors, np.full(size, -1, np.int32), out)
    return counts, out
