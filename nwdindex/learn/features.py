"""Terms as rows of numbers: their vectors, or their distances to anchor words."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from nwdindex.analysis.methods.base import INDEPENDENT, Method, VectorMethod
from nwdindex.analysis.methods.profiles import ClassifierProfiles
from nwdindex.analysis.repairs import NoEvidenceError, some_of
from nwdindex.analysis.scope import Operand
from nwdindex.analysis.vocabulary import commonest
from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.learn.svm import Machine, train_linear, train_rbf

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


def trainer(method: Method) -> Callable[[Floats, I64s, int], Machine]:
    """Profiles have thousands of features, in which a linear machine does as well as any."""
    return train_linear if isinstance(method, ClassifierProfiles) else train_rbf


def usable_anchors(method: Method, anchors: Sequence[Operand]) -> list[Operand]:
    usable = [anchor for anchor, known in zip(anchors, method.knows(anchors), strict=True) if known]
    if not usable:
        raise NoEvidenceError(f"none of the anchors occurs: {some_of(list(map(str, anchors)))}")
    return usable


class AnchorChoice:
    """The distances from some training terms to the common words that could be their anchors.

    No training term is an anchor: its distance of 0 to itself would never recur in a test.
    """

    def __init__(self, method: Method, terms: Sequence[Operand]) -> None:
        index = method.index
        own = {tuple(index.analyze(term)) for term in terms}
        common = commonest(method.scope, _CANDIDATES, 1).terms
        self.words = [word for word in common if tuple(index.analyze(word)) not in own]
        if not self.words:
            raise NoEvidenceError("choosing anchors takes other words than the training terms")
        blocks = (terms[at : at + _BLOCK_ROWS] for at in range(0, len(terms), _BLOCK_ROWS))
        self.features = np.vstack(
            [finite_features(method, method.distances(block, self.words)) for block in blocks]
        )

    def columns(self, rows: I64s, labels: Sequence[Hashable]) -> list[int]:
        """For each class among `rows`, the words nearer to it than to the rest by the most."""
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        if len(numbers) < 2:
            raise NoEvidenceError("choosing anchors takes two classes")
        classes = np.array([numbers[label] for label in labels])
        capped = (
            np.minimum(self.features[rows[classes == c]], INDEPENDENT) for c in range(len(numbers))
        )
        sums = np.array([distances.sum(axis=0) for distances in capped])
        sizes = np.bincount(classes)[:, None]
        lead = (sums.sum(axis=0) - sums) / (len(rows) - sizes) - sums / sizes
        best = np.argsort(-lead.round(9), axis=1, kind="stable")[:, :ANCHORS_PER_CLASS]
        return list(dict.fromkeys(best.ravel().tolist()))

    def anchors(self, labels: Sequence[Hashable]) -> list[Operand]:
        """Those that all the terms choose."""
        return [self.words[at] for at in self.columns(np.arange(len(labels)), labels)]
