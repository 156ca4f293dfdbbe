"""How far a score could move had other documents been drawn.

Documents are resampled, not units: the sentences or windows of one document share a subject, and
treating them as independent would make an interval far too narrow.
"""

import functools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nwdindex.distance.measures import Measure
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError
from nwdindex.kernels.arrays import U16s

_MAX_GROUPS = 5000
_RESAMPLES = 2000
_BATCH = 100
_FEW_DOCUMENTS = 32


class Interval(NamedTuple):
    """A percentile interval. It is `nan` for terms that never meet, as no resample could differ."""

    low: float
    high: float
    level: float
    seed: int
    documents: int
    """The documents with a joint count. Below ten or so, the interval is only a rough guide."""


def check_level(level: float) -> None:
    if not 0.5 <= level <= 0.999:
        raise UsageError(f"an interval's level is from 0.5 to 0.999, not {level}")


def bootstrap(
    units: NDArray[np.int64],
    f: list[NDArray[np.int64]],
    joint: NDArray[np.int64],
    measure: Measure,
    n: float,
    *,
    expected: float = math.nan,
    level: float = 0.95,
    seed: int = 0,
) -> Interval:
    """The interval of `measure`, from each document's units, count of each term and joint count.

    Documents without a unit are outside the sample. N follows a resample's number of units, and the
    joint count that is `expected` by chance follows each term's share of them.
    """
    check_level(level)
    if seed < 0:
        raise UsageError(f"a seed is a whole number from 0 up, not {seed}")
    together = int(np.count_nonzero(joint))
    if not together:
        return Interval(math.nan, math.nan, level, seed, 0)

    documents = int(np.count_nonzero(units))
    labels, weights = (_few_draws if documents <= _FEW_DOCUMENTS else _draws)(documents, seed)
    pooled = _pooled([units, joint, *f], labels)
    # These products are too small for BLAS's threads.
    sums = np.hstack([np.einsum("cg,gr->cr", pooled, batch) for batch in weights])
    size, fxy, counts = sums[0], sums[1], sums[2:]
    chance = expected * size / units.sum()
    # A resample that loses a term altogether counts as one in which the terms never meet.
    counts = np.maximum(counts, 1)
    for drawn, own in zip(counts, f, strict=True):
        chance *= drawn / own.sum() * units.sum() / size
    fx, fy = counts if len(f) == 2 else (counts.min(axis=0), counts.max(axis=0))
    total = np.maximum(size * (n / units.sum()), counts.max(axis=0))
    scores = np.sort(measure(fx, fy, fxy, total, np.minimum(chance, counts.min(axis=0))))
    scores /= 1 if measure.needs_expected else max(1, len(f) - 1)
    # Order statistics, since interpolating beside an infinite score gives nan.
    tail = round(_RESAMPLES * (1 - level) / 2)
    return Interval(float(scores[tail - 1]), float(scores[-tail]), level, seed, together)


def _draws(documents: int, seed: int) -> tuple[U16s, Iterable[Floats]]:
    """Each document's group, and batches of how often each group is drawn in each resample.

    The groups are equal and random, and a document each if those are few. Sums of independent
    documents are independent too, so drawing groups estimates the same spread at a cost that does
    not grow with the corpus.
    """
    random, groups = np.random.default_rng(seed), min(documents, _MAX_GROUPS)
    labels = np.resize(np.arange(groups, dtype=np.uint16), documents)
    random.shuffle(labels)

    def batches() -> Iterator[Floats]:
        for _ in range(_RESAMPLES // _BATCH):
            drawn = random.integers(groups, size=(_BATCH, groups))
            drawn += groups * np.arange(_BATCH)[:, None]
            yield np.bincount(drawn.ravel(), None, drawn.size).reshape(drawn.shape).T.astype(float)

    return labels, batches()


@functools.lru_cache(_FEW_DOCUMENTS)
def _few_draws(documents: int, seed: int) -> tuple[U16s, Iterable[Floats]]:
    """The many small groups of a breakdown share their draws."""
    labels, batches = _draws(documents, seed)
    return labels, [np.ascontiguousarray(np.hstack(list(batches)))]


def _pooled(columns: list[NDArray[np.int64]], labels: U16s) -> Floats:
    """The columns summed over the groups of documents."""
    groups = min(len(labels), _MAX_GROUPS)
    group_of = np.zeros(len(columns[0]), np.uint16)
    group_of[columns[0] > 0] = labels
    pooled = np.empty((len(columns), groups))
    for row, column in zip(pooled, columns, strict=True):
        held = column > 0
        row[:] = np.bincount(group_of[held], column[held], groups)
    return pooled
