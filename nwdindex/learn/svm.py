"""Support vector machines, and the cross-validation that tunes and tests them."""

import itertools
from collections.abc import Callable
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
LINEAR_COST = 1 / 3

Split = tuple[I64s, I64s]
"""The examples that are learnt from, and those that are held out."""


@dataclass(frozen=True)
class Machine:
    model: Any
    cost: float
    gamma: float | None
    """None if the kernel is linear."""


@dataclass(frozen=True)
class Svm(Machine):
    """A machine, and how its whole training did on examples that were held out of it."""

    folds: int
    validation_accuracy: float


def train_rbf(features: Floats, classes: I64s, seed: int) -> Machine:
    """A machine whose width and cost come from cross-validation."""
    sklearn = require("sklearn", "learn", "Classifying")
    machine = require("sklearn.svm", "learn", "Classifying").SVC
    splits = _splits(classes, seed)
    variance = float(features.var(axis=0).sum()) or 1.0

    def right(setting: tuple[float, float]) -> int:
        model = machine(C=setting[0], gamma=setting[1])
        return _right(
            lambda a, b: model.fit(features[a], classes[a]).predict(features[b]), classes, splits
        )

    settings = itertools.product(COSTS, [width / variance for width in WIDTHS])
    # Checking the arguments of each of these small fits would take longer than the fits.
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        cost, gamma = max(settings, key=right)
    return Machine(machine(C=cost, gamma=gamma).fit(features, classes), cost, gamma)


def train_linear(features: Floats, classes: I64s, seed: int) -> Machine:
    """A least-squares machine. Each class weighs the same, or the largest would take every term."""
    ridge = require("sklearn.linear_model", "learn", "Classifying").RidgeClassifier
    model = ridge(alpha=1 / LINEAR_COST, class_weight="balanced", solver="cholesky")
    return Machine(model.fit(features, classes), LINEAR_COST, None)


def validated(
    machine: Machine, predict: Callable[[I64s, I64s], I64s], classes: I64s, seed: int
) -> Svm:
    """`predict` redoes every choice that looks at labels, from the first of a split alone."""
    splits = _splits(classes, seed)
    accuracy = _right(predict, classes, splits) / len(classes)
    return Svm(**vars(machine), folds=len(splits), validation_accuracy=accuracy)


def _splits(classes: I64s, seed: int) -> list[Split]:
    """As many as the smallest class has examples, up to `FOLDS`. None if it has but one."""
    folds = min(FOLDS, int(np.bincount(classes).min()))
    if folds < 2:
        return []
    splitter = require("sklearn.model_selection", "learn", "Classifying").StratifiedKFold(
        folds, shuffle=True, random_state=Random(seed).getrandbits(32)
    )
    return list(splitter.split(classes, classes))


def _right(predict: Callable[[I64s, I64s], I64s], classes: I64s, splits: list[Split]) -> int:
    return sum(int((predict(kept, held) == classes[held]).sum()) for kept, held in splits)
