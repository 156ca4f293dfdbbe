"""Fisher's exact test as a logarithm, which cannot underflow, and false-discovery rates."""

import math

import numpy as np

from nwdindex.distance.nwd import Floats

_HALF_LOG_TAU = math.log(math.tau) / 2
_SERIES_FROM = 16
_NEGLIGIBLE = 1e-17
_CELLS = 1 << 16


def log_p(fx: Floats, fy: Floats, fxy: Floats, n: Floats) -> Floats:
    """ln of the chance that independent terms meet `fxy` times or more; `nan` for no table."""
    x, y, xy, total = np.broadcast_arrays(np.minimum(fx, fy), np.maximum(fx, fy), fxy, n)
    neither = total - x - y + xy
    result = np.where((xy > x) | (neither < 0), np.nan, 0.0)
    # With an empty corner, the terms could not have met less often.
    open_ = (xy > 0) & (neither > 0) & (xy <= x)
    counts = [count[open_] for count in (x, y, xy, total)]
    parts = [
        _log_tail(*(count[start : start + _CELLS] for count in counts))
        for start in range(0, len(counts[0]), _CELLS)
    ]
    result[open_] = np.concatenate([[], *parts])
    return result


def _log_tail(x: Floats, y: Floats, xy: Floats, n: Floats) -> Floats:
    # Terms are summed away from the mean, where they fall. Below it, p is 1 less the chance that
    # x meets the absence of y more often than it did.
    low = xy * n < x * y
    y, xy = np.where(low, n - y, y), np.where(low, x - xy + 1, xy)
    tail = _log_chance(x, y, xy, n) + np.log(_sum_of_ratios(xy, x - xy, y - xy, n - x - y + xy))
    tail = np.minimum(tail, 0.0)
    return np.where(low, np.log1p(-np.exp(np.where(low, tail, -np.inf))), tail)


def _sum_of_ratios(both: Floats, only_x: Floats, only_y: Floats, neither: Floats) -> Floats:
    """The chance of this table and all more extreme ones, as a multiple of its own."""
    total, last = np.ones(len(both)), np.ones(len(both))
    going, done = np.arange(len(both)), 0
    while len(going):
        # Most sums end within a few terms. The few long ones then take wide strides.
        steps = np.arange(done, done + max(2, min(done, _CELLS // len(going))))[:, None]
        above = np.maximum(only_x[going] - steps, 0) * np.maximum(only_y[going] - steps, 0)
        terms = last * np.cumprod(
            above / ((both[going] + steps + 1) * (neither[going] + steps + 1)), 0
        )
        total[going] += terms.sum(axis=0)
        unfinished = terms[-1] > _NEGLIGIBLE * total[going]
        going, last, done = going[unfinished], terms[-1][unfinished], done + len(steps)
    return total


def _log_chance(x: Floats, y: Floats, xy: Floats, n: Floats) -> Floats:
    """ln of the hypergeometric probability, in the saddle-point form of Loader (2000).

    A difference of log-factorials would lose five digits when N is in the billions.
    """
    result = sum(map(_stirling_rest, (x, n - x, y, n - y))) - _stirling_rest(n)
    excess = xy - x * y / n
    for seen, margins, off in (
        (xy, x * y, excess),
        (x - xy, x * (n - y), -excess),
        (y - xy, (n - x) * y, -excess),
        (n - x - y + xy, (n - x) * (n - y), excess),
    ):
        surprise = seen * np.log1p(np.where(seen > 0, off * n / margins, 0.0))
        result = result - surprise - _stirling_rest(seen)
    return np.asarray(result)


def _stirling_rest(k: Floats) -> Floats:
    """ln k! − (k ln k − k)."""
    large = np.maximum(k, _SERIES_FROM)
    s = 1 / (large * large)
    series = (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * (1 / 1680 - s / 1188)))) / large
    rest: Floats = _HALF_LOG_TAU + np.log(large) / 2 + series
    small = k < _SERIES_FROM
    values, places = np.unique(k[small], return_inverse=True)
    exact = [math.lgamma(v + 1) - v * math.log(v) + v if v else 0.0 for v in values.tolist()]
    rest[small] = np.array(exact)[places]
    return rest


def log_q(log_ps: Floats, tests: int | None = None) -> Floats:
    """ln of Benjamini and Hochberg's q. Of a family of more `tests`, the others have a p of 1."""
    # A p of 1 has a q of 1, and most candidates have it, so only the others are sorted.
    below = np.flatnonzero(log_ps < 0)
    order = below[np.argsort(log_ps[below])]
    scaled = log_ps[order] + np.log((tests or len(log_ps)) / np.arange(1, len(order) + 1))
    result = log_ps.copy()
    result[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 0.0)
    return result
