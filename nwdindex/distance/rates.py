"""Occurrences per million tokens, and how far that could move had other documents been drawn."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from nwdindex.distance.nwd import Floats

MILLION = 1e6


class Moments(NamedTuple):
    """Sums over the documents of a group, so those of two groups add up. The fields broadcast."""

    tokens: Floats
    tokens_squared: Floats
    hits: Floats
    hits_squared: Floats
    hits_by_tokens: Floats


def per_million(hits: np.ndarray, tokens: np.ndarray | int) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(tokens > 0, hits * MILLION / tokens, np.nan)


def rate_interval(sums: Moments, level: float) -> Floats:
    """The lows and the highs of Poisson's score interval, widened for words that come in bursts.

    The variance between documents says how many hits count as one independent event.
    """
    z = NormalDist().inv_cdf((1 + level) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Where some documents are far longer than the others, they are in effect fewer.
        documents = sums.tokens**2 / sums.tokens_squared
        rate, freedom = sums.hits / sums.tokens, np.maximum(documents - 1, 1)
        spread = sums.hits_squared - 2 * rate * sums.hits_by_tokens + rate**2 * sums.tokens_squared
        # Student's quantile over the normal one, by the first terms of its series.
        student = 1 + (z**2 + 1) / (4 * freedom) + (5 * z**4 + 16 * z**2 + 3) / (96 * freedom**2)
        burst = np.fmax(1, student**2 * spread * documents / freedom / sums.hits)
        events = sums.hits / burst
        middle, reach = events + z**2 / 2, z * np.sqrt(events + z**2 / 4)
        return per_million(
            np.array([events**2 / (middle + reach), middle + reach]) * burst, sums.tokens
        )


def share_interval(held: np.ndarray, documents: np.ndarray, level: float) -> Floats:
    """The lows and the highs of Wilson's interval for a share of some documents."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    with np.errstate(invalid="ignore"):
        reach = z * np.sqrt(held * (documents - held) / documents + z**2 / 4)
    ends: Floats = (held + z**2 / 2 + np.array([-reach, reach])) / (documents + z**2)
    return ends.clip(0, 1)
