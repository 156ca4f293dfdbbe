"""How far a score could move had other documents been drawn.

Documents are resampled, not units: the sentences or windows of one document share a subject, and
treating them as independent would make an interval far too narrow.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nwdindex.distance.measures import Measure
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError

_MAX_GROUPS = 5000
_RESAMPLES = 2000
_BATCH = 100


class Interval(NamedTuple):
    """A percentile interval. It is `nan` for terms that never meet, as no resample could differ."""

    low: float
    high: float
    level: float
    seed: int
    documents: int
    """The documents with a joint count. Below ten or so, the interval is only a rough guide."""


def bootstrap(
    units: NDArray[np.int64],
    f: list[NDArray[np.int64]],
    joint: NDArray[np.int64],
    measure: Measure,
    n: float,
    *,
    level: float = 0.95,
    seed: int = 0,
) -> Interval:
    """The interval of `measure`, from each document's units, count of each term and joint count.

    Documents without a unit are outside the sample. N follows a resample's number of units.
    """
    if not 0.5 <= level <= 0.999:
        raise UsageError(f"an interval's level is from 0.5 to 0.999, not {level}")
    if seed < 0:
        raise UsageError(f"a seed is a whole number from 0 up, not {seed}")
    together = int(np.count_nonzero(joint))
    if not together:
        return Interval(math.nan, math.nan, level, seed, 0)

    random = np.random.default_rng(seed)
    sums = _resampled_sums(_pooled([units, joint, *f], random), random)
    size, fxy, counts = sums[0], sums[1], sums[2:]
    # A resample that loses a term altogether counts as one in which the terms never meet.
    counts = np.maximum(counts, 1)
    fx, fy = counts if len(f) == 2 else (counts.min(axis=0), counts.max(axis=0))
    total = np.maximum(size * (n / units.sum()), counts.max(axis=0))
    scores = np.sort(measure(fx, fy, fxy, total)) / max(1, len(f) - 1)
    # Order statistics, since interpolating beside an infinite score gives nan.
    tail = round(_RESAMPLES * (1 - level) / 2)
    return Interval(float(scores[tail - 1]), float(scores[-tail]), level, seed, together)


def _pooled(columns: list[NDArray[np.int64]], random: np.random.Generator) -> Floats:
    """The columns summed over equal random groups of documents, one each if they are few.

    Sums of independent documents are independent too, so drawing groups estimates the same
    spread at a cost that does not grow with the corpus.
    """
    inside = columns[0] > 0
    documents = int(np.count_nonzero(inside))
    groups = min(documents, _MAX_GROUPS)
    labels = np.resize(np.arange(groups, dtype=np.uint16), documents)
    random.shuffle(labels)
    group_of = np.zeros(len(inside), np.uint16)
    group_of[inside] = labels
    pooled = np.empty((len(columns), groups))
    for row, column in zip(pooled, columns, strict=True):
        held = column > 0
        row[:] = np.bincount(group_of[held], column[held], groups)
    return pooled


def _resampled_sums(pooled: Floats, random: np.random.Generator) -> Floats:
    groups = pooled.shape[1]
    batches = []
    for _ in range(_RESAMPLES // _BATCH):
        drawn = random.integers(groups, size=(_BATCH, groups))
        weights = np.array([np.bincount(row, minlength=groups) for row in drawn], float)
        batches.append(np.einsum("cg,rg->cr", pooled, weights))  # too small for BLAS's threads
    return np.hstack(batches)
