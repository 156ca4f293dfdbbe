"""How often each branch of a tree comes back when the distances are measured on other data."""

from collections.abc import Iterable

import numpy as np

from nwdindex.kernels.arrays import Flags, Floats, I64s
from nwdindex.learn.trees.search import quick_tree
from nwdindex.learn.trees.shape import MIN_LEAVES, branches, capped


def branch_support(links: I64s, resampled: Iterable[Floats], seed: int) -> Floats:
    """For each node and slot, the share of the resamples whose tree has that branch.

    A leaf that a resample lacks is left out of the comparison, so that one rare term does not
    count against every branch. A branch with under two leaves left on a side is not found.
    """
    random = np.random.RandomState(seed % 2**32)
    sides = branches(links)
    found, resamples = np.zeros(links.size), 0
    for distances in resampled:
        resamples += 1
        # In a random order, or ties would be broken the same way each time and pass for evidence.
        leaves = random.permutation(np.flatnonzero(~np.isnan(distances.diagonal())))
        if len(leaves) < MIN_LEAVES:
            continue
        matrix = capped(distances[np.ix_(leaves, leaves)])
        np.fill_diagonal(matrix, 0.0)
        theirs = set(_splits(branches(quick_tree((matrix + matrix.T) / 2)))) - {None}
        found += [split in theirs for split in _splits(sides[:, :, leaves])]
    return (found / resamples).reshape(links.shape)


def _splits(sides: Flags) -> list[bytes | None]:
    """The leaves on one side of each branch, or None if either side has fewer than two."""
    rows = sides.reshape(-1, sides.shape[2])
    sizes = rows.sum(axis=1)
    inner = (np.minimum(sizes, rows.shape[1] - sizes) >= 2).tolist()
    return [
        row.tobytes() if own else None
        for row, own in zip(np.packbits(rows, axis=1), inner, strict=True)
    ]
