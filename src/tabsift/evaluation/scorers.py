"""Any scikit-learn scorer as a metric, with influences from a jackknife over blocks of units."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from tabsift.estimators.classifier import sorted_order
from tabsift.evaluation.measurement import Measurement, Truth
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.errors import InputError
from tabsift.table import Task

_BLOCKS = 30


class _StoredNumbers(RegressorMixin, BaseEstimator):
    """Answers with predictions already made. Its X is their positions."""

    def __init__(self, predicted: Predictions) -> None:
        self.predicted = predicted

    def predict(self, rows: Ints) -> Values:
        return self.predicted.values[rows]


class _StoredClasses(ClassifierMixin, BaseEstimator):
    def __init__(self, predicted: Predictions, classes: Values) -> None:
        self.predicted, self.classes = predicted, classes
        self.classes_ = classes[sorted_order(classes)]

    def predict(self, rows: Ints) -> Values:
        return self.classes[self.predicted.values[rows]]

    def predict_proba(self, rows: Ints) -> Floats:
        assert self.predicted.probabilities is not None
        return self.predicted.probabilities[rows][:, sorted_order(self.classes)]


def by_scorer(scorer: Any, truth: Truth, predicted: Predictions) -> Measurement:
    classes, is_numeric = truth.target.classes, truth.target.task is Task.NUMBERS
    stored = _StoredNumbers(predicted) if is_numeric else _StoredClasses(predicted, classes)
    y, is_weighted = truth.y if is_numeric else classes[truth.y], np.ptp(truth.weights) > 0

    def score(rows: Ints) -> float:
        weighting = {"sample_weight": truth.weights[rows] * len(y)} if is_weighted else {}
        return float(scorer(stored, rows, y[rows], **weighting))

    try:
        value = score(np.arange(len(y)))
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"The scoring {scorer!r} does not apply to this target: {error}") from error
    n_blocks = min(_BLOCKS, int(truth.units.max()) + 1)
    blocks = np.random.default_rng(0).permutation(truth.units.max() + 1)[truth.units] % n_blocks
    without = np.full(n_blocks, value)
    for block in range(n_blocks):
        try:
            without[block] = score(np.flatnonzero(blocks != block))
        except ValueError:  # The block held all of a class.
            continue
    return Measurement(value, (without.mean() - without) * (n_blocks - 1) / n_blocks)
