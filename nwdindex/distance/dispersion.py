"""How evenly hits are spread over the parts of a corpus: range, and Gries's (2008) DP."""

import math
from typing import NamedTuple

import numpy as np

from nwdindex.kernels.arrays import Floats, I32s, I64s
from nwdindex.kernels.jit import inline, kernel


class Tallies(NamedTuple):
    """Row i has `counts[k]` hits at `places[k]`, for k from `starts[i]` up to `ends[i]`."""

    starts: I64s
    ends: I64s
    places: I32s
    counts: I32s


class Division(NamedTuple):
    """Place p is in the parts `homes[firsts[p] : firsts[p + 1]]`. Without homes, it is a part."""

    sizes: I64s
    firsts: I64s = np.empty(0, np.int64)
    homes: I32s = np.empty(0, np.int32)


def range_and_dp(tallies: Tallies, division: Division, totals: I64s) -> tuple[I64s, Floats]:
    """Of each row, whose parts have the size `totals` together. Without a hit, DP is `nan`."""
    ranges, dp = np.empty(len(totals), np.int64), np.empty(len(totals))
    parts = len(division.sizes)
    room = np.zeros(parts, np.int64), np.empty(parts + 1, np.int32)
    _disperse(tallies, division, totals, *room, ranges, dp)
    return ranges, dp


@inline
def _add(hits: I64s, held: I32s, size: int, part: int, count: int) -> int:
    held[size] = part
    size += int(hits[part] == 0)
    hits[part] += count
    return size


@kernel
def _disperse(
    tallies: Tallies,
    division: Division,
    totals: I64s,
    hits: I64s,
    held: I32s,
    ranges: I64s,
    dp: Floats,
) -> None:
    (starts, ends, places, counts), (sizes, firsts, homes) = tallies, division
    for row in range(len(totals)):
        size = f = 0
        for k in range(starts[row], ends[row]):
            if not len(homes):
                size, f = _add(hits, held, size, places[k], counts[k]), f + counts[k]
                continue
            for at in range(firsts[places[k]], firsts[places[k] + 1]):
                size, f = _add(hits, held, size, homes[at], counts[k]), f + counts[k]
        # Both kinds of share add up to 1, so half the differences lie in the parts that have more
        # than their share. Only parts with a hit can, and whole numbers add up in any order.
        their_hits = their_size = 0
        for k in range(size):
            part = held[k]
            is_over = float(hits[part]) * totals[row] > float(sizes[part]) * f
            their_hits += is_over * hits[part]
            their_size += is_over * sizes[part]
            hits[part] = 0
        ranges[row], dp[row] = size, their_hits / f - their_size / totals[row] if f else math.nan
