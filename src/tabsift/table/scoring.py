"""Scores of predictions against labels."""

import numpy as np

from tabsift.runtime.arrays import Floats, Ints


def error(truth: Ints, predicted: Ints) -> float:
    """The share of rows predicted wrongly."""
    return float(np.mean(truth != predicted))


def balanced_error(truth: Ints, predicted: Ints) -> float:
    """The mean error of the classes that occur in `truth`."""
    return float(balancing_weights(truth) @ (truth != predicted))


def balancing_weights(truth: Ints) -> Floats:
    """Row weights that sum to 1, and to the same for each class."""
    counts = np.bincount(truth)
    return 1 / (counts[truth] * np.count_nonzero(counts))


def mean_and_standard_error(outcomes: Floats, weights: Floats) -> tuple[float, float]:
    """Of an outcome for each row, with weights that sum to 1."""
    mean = float(weights @ outcomes)
    return mean, float(np.linalg.norm(weights * (outcomes - mean)))
