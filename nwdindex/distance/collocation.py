"""Scores over tokens: of a word in the spans around a term, and of a word in two sets of texts."""

import numpy as np

from nwdindex.distance.measures import MEASURES
from nwdindex.distance.nwd import Floats
from nwdindex.distance.rates import per_million
from nwdindex.errors import UsageError
from nwdindex.kernels.arrays import I64s

TITLES = {"logdice": "logDice", "mi": "MI", "tscore": "t-score", "g2": "G²"}
_OTHER_NAMES = {"t": "tscore", "pmi": "mi"}


def score_named(name: str) -> str:
    plain = str(name).lower().replace("-", "").replace("_", "")
    if (known := _OTHER_NAMES.get(plain, plain)) not in TITLES:
        raise UsageError(f"{name!r} is not a measure of collocates: choose {', '.join(TITLES)}")
    return known


def signed_g2(inside: I64s, size: I64s | int, occurrences: I64s, tokens: int) -> Floats:
    """Of words that are `inside` a part of some `size` so often: negative if that is rarely."""
    return -MEASURES["g2"].remoteness(size, occurrences, inside, tokens) + 0.0


def collocation_scores(
    totals: I64s, occurrences: I64s, hits: int, span_tokens: int, tokens: int
) -> dict[str, Floats]:
    expected = occurrences * (span_tokens / max(tokens, 1))
    # A token in two hits' spans counts twice, which could leave a cell of the table below 0.
    inside = np.minimum(totals, occurrences)
    size = np.minimum(span_tokens, tokens - occurrences + inside)
    return {
        "logdice": MEASURES["logdice"](hits, occurrences, totals, tokens),
        "mi": np.log2(totals / expected),
        "tscore": (totals - expected) / np.sqrt(totals),
        "g2": signed_g2(inside, size, occurrences, tokens),
    }


def simple_maths(
    target: I64s, reference: I64s, target_tokens: int, reference_tokens: int, constant: float
) -> Floats:
    """Kilgarriff's (2009) ratio of two rates per million, to each of which a constant is added."""
    rates = per_million(target, target_tokens), per_million(reference, reference_tokens)
    return (rates[0] + constant) / (rates[1] + constant)


def log_ratio(target: I64s, reference: I64s, target_tokens: int, reference_tokens: int) -> Floats:
    """log₂ of the ratio of two rates, in which a count of 0 is taken as a half."""
    ratios: Floats = np.maximum(target, 0.5) / np.maximum(reference, 0.5)
    return np.log2(ratios * reference_tokens / target_tokens)
