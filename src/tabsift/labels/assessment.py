"""How likely each label is to be wrong."""

from dataclasses import dataclass

import numpy as np

from tabsift.labels.panel import predict_unseen
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table


@dataclass(frozen=True, eq=False)
class Assessment:
    """The labels of a table, weighed against its features."""

    predicted: Floats
    prior: Floats
    posterior: Floats
    flips: Floats
    scores: Floats
    flagged: Mask
    suggested: Ints
    noise_rate: float
    importance: Floats


def assess(table: Table, context: Context, seed: int = 0) -> Assessment:
    """Weigh each label against out-of-sample predictions."""
    labels, counts, rows = table.labels, table.class_counts, np.arange(table.n_rows)
    given, identity = np.eye(table.n_classes)[labels], np.eye(table.n_classes)
    if table.n_rows < 6 or np.count_nonzero(counts) < 2:
        even = np.full(table.n_columns, 1 / table.n_columns)
        return Assessment(given, given, given, identity, np.zeros(len(rows)), rows < 0, labels, 0.0, even)
    with single_native_thread():
        predicted, importance = predict_unseen(table, context, seed)
        prior = ((predicted + 1e-3) * (counts > 0)) ** 3
        prior /= prior.sum(axis=1, keepdims=True)
        flips = 0.9 * identity + 0.1 / table.n_classes
        some = slice(None, None, 1 + len(rows) // 20_000)
        for _ in range(30):
            posterior = prior[some] * flips.T[labels[some]]
            moved = (posterior / posterior.sum(axis=1, keepdims=True)).T @ given[some]
            rate = 1 - moved.trace() / moved.sum()
            moved += 20 * np.where(identity, 1 - rate, rate / (table.n_classes - 1)) + 1e-6
            flips = moved / moved.sum(axis=1, keepdims=True)
    posterior = np.where(counts[labels, None] < 3, given, prior * flips.T[labels])
    posterior /= posterior.sum(axis=1, keepdims=True)
    scores = 1 - posterior[rows, labels]
    flagged = scores > 0.5
    for code in np.flatnonzero((np.bincount(labels[~flagged], minlength=len(counts)) == 0) & (counts > 0)):
        flagged[np.where(labels == code, scores, 2).argmin()] = False
    suggested = np.where(flagged, (posterior - given).argmax(axis=1), labels)
    return Assessment(predicted, prior, posterior, flips, scores, flagged, suggested, scores.mean(), importance)
