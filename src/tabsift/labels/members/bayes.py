"""Naive Bayes with smoothed histograms, and its exact leave-one-out."""

import numpy as np

from tabsift.labels.members.bins import N_CODES
from tabsift.labels.members.softmax import softmax
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

#: The width of the smoothing kernel, as a share of the rows.
_BANDWIDTH = 0.1
#: Each class's histogram is shrunk toward the whole table's by this many rows.
_SHRINKAGE = 3.0
#: Columns are never independent, so each counts for less than in the plain model.
_TEMPERING = 0.5


def bayes_unseen(table: Table, codes: Ints) -> Floats:
    """Each row's probabilities with its own counts taken out."""
    labels, sizes = table.labels, table.class_counts
    scores = np.repeat(np.log(sizes + 0.5)[:, None], table.n_rows, axis=1)
    own = np.log(sizes[labels] - 0.5)
    for is_category, column in zip(table.schema.is_category, codes.T, strict=True):
        with_row, without_row = log_likelihoods(column, is_category, labels, table.n_classes)
        scores += _TEMPERING * with_row[:, column]
        own += _TEMPERING * without_row[labels, column]
    scores[labels, np.arange(table.n_rows)] = own
    return softmax(scores).T


def log_likelihoods(column: Ints, is_category: bool, labels: Ints, n_classes: int) -> Floats:
    """Two tables of classes by codes: how usual a code is in a class, and the same with one such row less.

    A missing cell, or a code that no row reaches, says nothing.
    """
    n_codes = int(column.max()) + 1
    counts = np.bincount(labels * n_codes + column, minlength=n_classes * n_codes).reshape(-1, n_codes)[:, 1:]
    sizes, n_known = counts.sum(axis=1, keepdims=True), max(1, counts.sum())
    if not is_category:
        ranks = (np.cumsum(counts.sum(axis=0)) - counts.sum(axis=0) / 2) / n_known
        counts = counts @ np.exp(-0.5 * ((ranks[:, None] - ranks) / _BANDWIDTH) ** 2)
    shrunk = counts + _SHRINKAGE * (counts.sum(axis=0) + 0.01) / n_known
    tables = np.zeros((2, n_classes, N_CODES))
    for taken in (0, 1):
        tables[taken, :, 1:n_codes] = np.log(np.maximum(shrunk - taken, 1e-12) / (sizes - taken + _SHRINKAGE))
    return tables
