"""Naive Bayes with smoothed histograms, counted for all folds at once."""

import numpy as np

from tabsift.evaluation.splits import fold_numbers
from tabsift.labels.members.softmax import softmax
from tabsift.labels.members.weights import row_weights
from tabsift.learners.bins import N_CODES
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

_FOLDS = 20
#: The width of the smoothing kernel, as a share of the rows.
_BANDWIDTH = 0.1
#: Each class's histogram is shrunk toward the whole table's by this many rows.
_SHRINKAGE = 3.0
#: Columns are never independent, so each counts for less than in the plain model.
_TEMPERING = 0.5


def bayes_out_of_fold(table: Table, codes: Ints, rng: np.random.Generator) -> Floats:
    """Each row's probabilities with the counts of its fold taken out."""
    folds, weights = fold_numbers(table, _FOLDS, rng), row_weights(table)

    def other_folds(column: Ints) -> Floats:
        counts = histograms(column, folds * table.n_classes + table.labels, _FOLDS * table.n_classes, weights)
        by_fold = counts.reshape(_FOLDS, table.n_classes, -1)
        return by_fold.sum(axis=0) - by_fold

    scores = np.log(other_folds(np.zeros_like(folds)) + 0.5)[folds, :, 0]
    for is_category, column in zip(table.schema.is_category, codes.T, strict=True):
        scores += _TEMPERING * log_likelihoods(other_folds(column), is_category)[folds, :, column]
    return softmax(scores.T).T


def histograms(column: Ints, labels: Ints, n_classes: int, weights: Floats | None = None) -> Floats:
    """Classes by codes, up to the highest that occurs."""
    n_codes = int(column.max()) + 1
    counts = np.bincount(labels * n_codes + column, weights, n_classes * n_codes)
    return counts.reshape(-1, n_codes).astype(float, copy=False)


def log_likelihoods(counts: Floats, is_category: bool) -> Floats:
    """How usual each code is in each class, from histograms whose last axes are classes and codes.

    A missing cell, or a code beyond the histograms, says nothing.
    """
    counts, n_codes = counts[..., 1:], counts.shape[-1]
    sizes = counts.sum(axis=-1, keepdims=True)
    n_known = np.maximum(1, sizes.sum(axis=-2, keepdims=True))
    if not is_category:
        totals = counts.sum(axis=tuple(range(counts.ndim - 1)))
        ranks = (np.cumsum(totals) - totals / 2) / max(1, totals.sum())
        counts = np.tensordot(counts, np.exp(-0.5 * ((ranks[:, None] - ranks) / _BANDWIDTH) ** 2), 1)
    shrunk = counts + _SHRINKAGE * (counts.sum(axis=-2, keepdims=True) + 0.01) / n_known
    logs = np.zeros((*counts.shape[:-1], N_CODES))
    logs[..., 1:n_codes] = np.log(shrunk / (sizes + _SHRINKAGE))
    return logs
