"""An RBF support vector machine whose width and cost come from cross-validation."""

import itertools
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from nwdindex.extras import require
from nwdindex.kernels.arrays import Floats, I64s

FOLDS = 5
# Each list starts from the middle, and the earlier setting wins a tie. Few examples tie often.
COSTS = (2.0, 16.0, 0.5, 128.0)
# Multiples of 1 over the examples' variance, which makes them fit features of any scale.
WIDTHS = (0.5, 0.125, 2.0)


@dataclass(frozen=True)
class Svm:
    model: Any
    cost: float
    gamma: float
    folds: int
    validation_accuracy: float


def train_svm(features: Floats, classes: I64s, seed: int) -> Svm:
    """Each class needs two examples. With fewer than five there are as many folds."""
    sklearn = require("sklearn", "learn", "Classifying")
    machine = require("sklearn.svm", "learn", "Classifying").SVC
    selection = require("sklearn.model_selection", "learn", "Classifying")
    folds = min(FOLDS, int(np.bincount(classes).min()))
    splitter = selection.StratifiedKFold(
        folds, shuffle=True, random_state=Random(seed).getrandbits(32)
    )
    splits = list(splitter.split(features, classes))
    variance = float(features.var(axis=0).sum()) or 1.0

    def right(setting: tuple[float, float]) -> int:
        model = machine(C=setting[0], gamma=setting[1])
        return sum(
            int((model.fit(features[a], classes[a]).predict(features[b]) == classes[b]).sum())
            for a, b in splits
        )

    settings = itertools.product(COSTS, [width / variance for width in WIDTHS])
    # Checking the arguments of each of these small fits would take longer than the fits.
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        scores = {setting: right(setting) for setting in settings}
    cost, gamma = max(scores, key=scores.__getitem__)
    model = machine(C=cost, gamma=gamma).fit(features, classes)
    return Svm(model, cost, gamma, folds, scores[cost, gamma] / len(classes))
