"""Topic coherence, as Röder, Both and Hinneburg (2015) define it.

Each formula takes a topic's matrix of joint shares: `p[a, b]` is the share of units that hold
words a and b, with each word's own share, above 0, on the diagonal. Words are in rank order.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError, option

EPSILON = 1e-12
UNMET = ("penalty", "zero")


def _mean_over_pairs(scores: Floats) -> float:
    """The mean of `scores[a, b]` over each word a and every b ranked before it."""
    return float(scores[np.tri(len(scores), k=-1, dtype=bool)].mean())


class CoherenceMeasure(NamedTuple):
    name: str
    unit: str
    """The unit that the measure is defined with."""
    of_pairs: Callable[[Floats], Floats]
    floor: float
    """The least that a pair of words can score."""
    of_topic: Callable[[Floats], float] = _mean_over_pairs
    unmet: str = "penalty"
    """Or "zero", by which a pair that never meets scores 0, as in Lau and others (2014)."""

    def treating(self, unmet: str) -> "CoherenceMeasure":
        if unmet not in UNMET:
            raise UsageError(f"{option('unmet')} is {' or '.join(UNMET)}, not {unmet!r:.60}")
        if unmet == "zero" and self.of_pairs is _umass:
            raise UsageError(f"0 is the best that umass can give: drop {option('unmet')}")
        return self._replace(unmet=unmet)

    def score(self, p: Floats, words: int) -> float:
        """The score of a topic of `words` words, of which `p` has those that occur.

        Each pair with a word that does not occur scores the floor, or else 0. Leaving such words
        out would give a topic of junk the score of its two real words.
        """
        if words < 2:
            return math.nan
        share, is_zero = math.comb(len(p), 2) / math.comb(words, 2), self.unmet == "zero"
        floor = 0.0 if is_zero else self.floor
        if not share:
            return floor
        pairs = np.where((p == 0) & is_zero, 0.0, self.of_pairs(p))
        return share * self.of_topic(pairs) + (1 - share) * floor


def unmet_share(p: np.ndarray, words: int) -> float:
    """The share of a topic's pairs that never meet, with those of the words that `p` lacks."""
    met = np.count_nonzero(np.tril(p, -1))
    return 1 - int(met) / math.comb(words, 2) if words > 1 else math.nan


def _pmi(p: Floats) -> Floats:
    return np.log((p + EPSILON) / np.outer(p.diagonal(), p.diagonal()))


def _npmi(p: Floats) -> Floats:
    # For words in every unit, ε alone would decide the sign, and make it negative.
    return np.where(p == 1, 1.0, _pmi(p) / -np.log(p + EPSILON))


def _umass(p: Floats) -> Floats:
    return np.log((p + EPSILON) / p.diagonal())


def _mean_cosine(vectors: Floats) -> float:
    topic = vectors.sum(axis=0)
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(topic)
    return float(np.mean(vectors @ topic / lengths))


def _c_p(p: Floats) -> Floats:
    a, b = p.diagonal()[:, None], p.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        given, without = p / b, (a - p) / (1 - b)
        # A word that is in every unit says nothing about another.
        return np.where(b == 1, 0.0, (given - without) / (given + without))


COHERENCES = {
    measure.name: measure
    for measure in (
        CoherenceMeasure("npmi", "window:10", _npmi, -1.0),
        CoherenceMeasure("uci", "window:10", _pmi, math.log(EPSILON)),
        CoherenceMeasure("umass", "document", _umass, math.log(EPSILON)),
        CoherenceMeasure("c_v", "window:110", _npmi, -1.0, _mean_cosine),
        CoherenceMeasure("c_p", "window:70", _c_p, -1.0),
    )
}
_SPELLINGS = {"c_npmi": "npmi", "c_uci": "uci", "u_mass": "umass", "cv": "c_v", "cp": "c_p"}


def coherence_named(name: str) -> CoherenceMeasure:
    """A measure by its name here or in gensim."""
    key = str(name).lower()
    try:
        return COHERENCES[_SPELLINGS.get(key, key)]
    except KeyError:
        raise UsageError(
            f"{name!r} is not a coherence measure: choose {', '.join(COHERENCES)}"
        ) from None
