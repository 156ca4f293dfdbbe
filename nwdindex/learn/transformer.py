"""Terms as features in a scikit-learn pipeline."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import VectorMethod
from nwdindex.analysis.methods.registry import CLASSIFYING, method_for
from nwdindex.analysis.scope import Operand, Total, listed
from nwdindex.errors import UsageError
from nwdindex.extras import require
from nwdindex.kernels.arrays import Floats
from nwdindex.learn.features import AnchorChoice, finite_features, raw_features

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted

    _BASES: tuple[type, ...] = (TransformerMixin, BaseEstimator)
except ImportError:  # `import *` and `help` touch this class, and must work without the extra
    _BASES = ()


class TermVectorizer(*_BASES):  # type: ignore[misc]
    """Turns terms into their distances to anchors or, by profile and lsa, into their vectors.

    `index` is an open index or its path. Without `anchors`, `fit` chooses them from the labels,
    so cross-validation chooses them afresh in each fold. A distance that is not finite becomes
    1, and an unknown term's vector is 0.
    """

    def __init__(
        self,
        index: Index | str | os.PathLike[str],
        anchors: Iterable[Operand] | None = None,
        *,
        method: str = "nwd",
        unit: str | None = None,
        n: Total = None,
    ) -> None:
        require("sklearn", "learn", "TermVectorizer")
        self.index = index
        self.anchors = anchors
        self.method = method
        self.unit = unit
        self.n = n

    def fit(self, X: Any, y: Any = None) -> Self:
        index = self.index if isinstance(self.index, Index) else Index(self.index)
        method = method_for(index, self.method, self.unit, self.n, job=CLASSIFYING)
        self.anchors_: list[Operand]
        if isinstance(method, VectorMethod):
            self.anchors_ = []
            width = method.vectors([]).shape[1]
            names = [f"{method.name}{column}" for column in range(width)]
        else:
            if self.anchors is not None:
                self.anchors_ = listed(self.anchors)
            elif y is not None:
                self.anchors_ = AnchorChoice(method, _terms(X)).anchors(np.ravel(y).tolist())
            else:
                raise UsageError("give anchors, or fit with labels to choose them from")
            names = [str(anchor) for anchor in self.anchors_]
        self.method_, self.names_ = method, names
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return finite_features(self.method_, raw_features(self.method_, _terms(X), self.anchors_))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.names_, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _terms(X: Any) -> list[Operand]:
    """A list, an array, a series or a frame of one column."""
    column = np.asarray(X, object)
    if column.ndim == 0 or column.size != len(column):
        raise UsageError(f"X is one column of terms, not an array of shape {column.shape}")
    return list(column.ravel())
