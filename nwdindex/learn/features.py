"""Terms as rows of numbers: their vectors, or their distances to anchor words."""

from collections.abc import Hashable, Sequence

import numpy as np

from nwdindex.analysis.scope import Operand
from nwdindex.kernels.arrays import Floats
from nwdindex.learn.methods.base import INDEPENDENT, Method
from nwdindex.learn.methods.vectors import VectorMethod
from nwdindex.learn.repairs import NoEvidenceError, some_of

ANCHORS_PER_CLASS = 10
_CANDIDATES = 5_000
_BLOCK_ROWS = 1_000


def raw_features(method: Method, terms: Sequence[Operand], anchors: Sequence[Operand]) -> Floats:
    """Rows that may hold `nan` and `inf`. A method with vectors has no use for the anchors."""
    if isinstance(method, VectorMethod):
        return method.vectors(terms)
    return method.distances(terms, anchors)


def finite_features(method: Method, raw: Floats) -> Floats:
    """What is not known is taken to be unrelated."""
    unrelated = 0.0 if isinstance(method, VectorMethod) else INDEPENDENT
    return np.where(np.isfinite(raw), raw, unrelated)


def usable_anchors(method: Method, anchors: Sequence[Operand]) -> list[Operand]:
    usable = [anchor for anchor, known in zip(anchors, method.knows(anchors), strict=True) if known]
    if not usable:
        raise NoEvidenceError(f"none of the anchors occurs: {some_of(list(map(str, anchors)))}")
    return usable


def choose_anchors(
    method: Method, terms: Sequence[Operand], labels: Sequence[Hashable]
) -> list[Operand]:
    """For each class, the common words that are nearer to it than to the rest by the most.

    No training term is an anchor: its distance of 0 to itself would never recur in a test.
    """
    index = method.index
    own = {tuple(index.analyze(term)) for term in terms}
    common = index.terms(top=_CANDIDATES, unit=method.scope.unit).terms
    candidates = [word for word in common if (word,) not in own]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    classes = np.array([numbers[label] for label in labels])
    if not candidates or len(numbers) < 2:
        raise NoEvidenceError("choosing anchors takes two classes, and other words than theirs")

    sums = np.zeros((len(numbers), len(candidates)))
    for start in range(0, len(terms), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        distances = np.fmin(method.distances(terms[rows], candidates), INDEPENDENT)
        np.add.at(sums, classes[rows], distances)
    sizes = np.bincount(classes)[:, None]
    lead = (sums.sum(axis=0) - sums) / (len(terms) - sizes) - sums / sizes
    best = np.argsort(-lead.round(9), axis=1, kind="stable")[:, :ANCHORS_PER_CLASS]
    return list(dict.fromkeys(candidates[place] for place in best.ravel()))
