"""Each metric's value, and each row's influence on it."""

from collections.abc import Callable

import numpy as np

from tabsift.evaluation.measurement import Measurement, Truth
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.table import Target

#: scikit-learn's floor under a probability.
_LEAST_PROBABILITY = np.finfo(float).eps


def accuracy(truth: Truth, predicted: Predictions) -> Measurement:
    return truth.mean(predicted.values == truth.y, is_share=True)


def recalls(truth: Truth, predicted: Predictions, classes: Ints) -> Measurement:
    """The mean recall of these classes."""
    right, shares = predicted.values == truth.y, truth.class_shares
    by_class = np.bincount(truth.y, truth.weights * right, len(shares)).astype(float)
    scale = np.zeros(len(shares))
    scale[classes] = 1 / shares[classes]
    by_class *= scale
    influences = truth.weights * scale[truth.y] * (right - by_class[truth.y]) / len(classes)
    return truth.measurement(by_class[classes].mean(), influences, _resolution(truth, classes))


def balanced_accuracy(truth: Truth, predicted: Predictions) -> Measurement:
    return recalls(truth, predicted, np.flatnonzero(truth.class_shares))


def log_loss(truth: Truth, predicted: Predictions) -> Measurement:
    assert predicted.probabilities is not None
    own = predicted.probabilities[np.arange(len(truth.y)), truth.y]
    return truth.mean(-np.log(np.maximum(own, _LEAST_PROBABILITY)))


def f1(truth: Truth, predicted: Predictions) -> Measurement:
    """Of the positive class of two, or else the mean over classes."""
    classes = judged_classes(truth)
    values, influences = [], np.zeros(len(truth.y))
    for code in classes:
        hits, named = (truth.y == code) & (predicted.values == code), predicted.values == code
        counted = (truth.y == code).astype(float) + named
        total = truth.weights @ counted or 1.0
        values.append(2 * truth.weights @ hits / total)
        influences += truth.weights * (2 * hits - values[-1] * counted) / total
    return truth.measurement(np.mean(values), influences / len(classes), _resolution(truth, classes))


def auc(truth: Truth, predicted: Predictions) -> Measurement:
    """With more than two classes, the mean of each against the rest."""
    return _ranking(truth, predicted, _auc, otherwise=0.5)


def auc_by_rows(truth: Truth, predicted: Predictions) -> Measurement:
    """`auc` with each class counted by its share of the rows, so that a stray label cannot blur it."""
    return _ranking(truth, predicted, _auc, otherwise=0.5, by_rows=True)


def average_precision(truth: Truth, predicted: Predictions) -> Measurement:
    return _ranking(truth, predicted, _average_precision, otherwise=np.nan)


def rmse(truth: Truth, predicted: Predictions) -> Measurement:
    squared = truth.mean(np.square(predicted.values - truth.y))
    root = squared.value**0.5
    return Measurement(root, squared.influences / (2 * root or 1))


def mae(truth: Truth, predicted: Predictions) -> Measurement:
    return truth.mean(np.abs(predicted.values - truth.y))


def r2(truth: Truth, predicted: Predictions) -> Measurement:
    missed = truth.mean(np.square(predicted.values - truth.y))
    spread = truth.mean(np.square(truth.y - truth.weights @ truth.y))
    if not spread.value:
        return Measurement(float(missed.value == 0), spread.influences)
    share = missed.value / spread.value
    return Measurement(1 - share, (share * spread.influences - missed.influences) / spread.value)


def positive_class(target: Target, shares: Floats) -> int:
    """Of two classes, the one that is 1 or true, as in scikit-learn; or else the rarer."""
    spelled = [str(label).casefold() for label in target.classes.tolist()]
    ones = [code for code, label in enumerate(spelled) if label in ("1", "1.0", "true")]
    return ones[0] if ones else int(shares.argmin())


def judged_classes(truth: Truth) -> Ints:
    if len(truth.target.classes) == 2:
        return np.array([positive_class(truth.target, truth.class_shares)])
    return np.flatnonzero(truth.class_shares)


def _resolution(truth: Truth, classes: Ints, parts: Floats | None = None) -> float:
    parts = np.ones(len(classes)) if parts is None else parts
    return float(np.linalg.norm(parts / np.maximum(truth.class_units[classes], 1)) / parts.sum())


def _ranking(
    truth: Truth,
    predicted: Predictions,
    formula: Callable[[Ints, Mask, Floats], tuple[float, Floats]],
    otherwise: float,
    by_rows: bool = False,
) -> Measurement:
    """The mean over folds and classes. Scores from different folds' models are never ranked together."""
    assert predicted.probabilities is not None
    classes, folds = judged_classes(truth), [np.flatnonzero(truth.folds == f) for f in np.unique(truth.folds)]
    parts = truth.class_shares[classes] if by_rows and len(classes) > 1 else np.ones(len(classes))
    value, counted, influences = 0.0, 0.0, np.zeros(len(truth.y))
    for code, part in zip(classes, parts, strict=True):
        usable = [
            rows for rows in folds if len(np.unique(truth.y[rows][truth.weights[rows] > 0] == code)) == 2
        ]
        total = sum(truth.weights[rows].sum() for rows in usable)
        for rows in usable:
            ranks = np.unique(predicted.probabilities[rows, code], return_inverse=True)[1]
            share = part * truth.weights[rows].sum() / total
            in_fold, moved = formula(ranks, truth.y[rows] == code, truth.weights[rows])
            value += share * in_fold
            influences[rows] += share * moved
        counted += part * bool(usable)
    if not counted:
        return truth.measurement(otherwise, influences, 1.0)
    return truth.measurement(value / counted, influences / counted, _resolution(truth, classes, parts) / 2)


def _auc(ranks: Ints, positive: Mask, weights: Floats) -> tuple[float, Floats]:
    """By the placements of DeLong et al. (1988): the share of the other class that each row beats."""
    shares = weights / np.where(positive, weights[positive].sum(), weights[~positive].sum())
    positives, negatives = (np.bincount(ranks, shares * side) for side in (positive, ~positive))
    above, below = 1 - np.cumsum(positives) + positives / 2, np.cumsum(negatives) - negatives / 2
    value = float(positives @ below)
    return value, shares * (np.where(positive, below[ranks], above[ranks]) - value)


def _average_precision(ranks: Ints, positive: Mask, weights: Floats) -> tuple[float, Floats]:
    positives = np.bincount(ranks, weights * positive)
    listed = np.maximum(np.cumsum(np.bincount(ranks, weights)[::-1])[::-1], np.finfo(float).tiny)
    precision, recall_steps = np.cumsum(positives[::-1])[::-1] / listed, positives / positives.sum()
    value = recall_steps @ precision
    # A row enters the precision of every positive that it ties or outranks.
    entering = (
        positive * np.cumsum(recall_steps / listed)[ranks]
        - np.cumsum(recall_steps * precision / listed)[ranks]
    )
    return value, weights * (positive * (precision[ranks] - value) / positives.sum() + entering)
