"""Names for the array types that kernels take, and ways to cut arrays up."""

import itertools

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
U16s = NDArray[np.uint16]
I32s = NDArray[np.int32]
U32s = NDArray[np.uint32]
I64s = NDArray[np.int64]
Floats = NDArray[np.float64]
F32s = NDArray[np.float32]
Flags = NDArray[np.bool_]


def offsets_of(sizes: NDArray[np.integer]) -> I64s:
    """Where each item starts when they are laid end to end, and then where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def even_cuts(weights: NDArray[np.integer], target: int) -> list[slice]:
    """Consecutive slices that weigh about `target` each, or more by their last item."""
    if weights.sum() < target:
        return [slice(0, len(weights))] if len(weights) else []
    before = offsets_of(weights)
    cuts = np.unique(np.searchsorted(before, np.arange(0, before[-1] + 1, max(target, 1))))
    bounds = [*cuts[cuts < len(weights)].tolist(), len(weights)]
    return [slice(*pair) for pair in itertools.pairwise(bounds)]
