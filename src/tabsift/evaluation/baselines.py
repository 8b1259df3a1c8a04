"""What a result is compared with, beside the untouched table: a guess, and chance."""

import numpy as np

from tabsift.evaluation.folds import Folds
from tabsift.evaluation.formulas import positive_class
from tabsift.evaluation.metrics import Metric
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Floats
from tabsift.table import Selection, Table
from tabsift.table.sampling import stratified_sample


def guess(folds: Folds, metric: Metric) -> Predictions:
    """The best that can be said on this metric from each fold's training labels, with no column."""
    table, parts = folds.table, []
    for train_rows, test_rows in folds.splits:
        y, n_rows = table.y[train_rows], len(test_rows)
        weights: Floats = np.ones(len(y))
        if table.rows.weights is not None and table.rows.weights[train_rows].any():
            weights = table.rows.weights[train_rows]
        if table.is_numeric:
            if metric.name == "mae":
                middle = np.quantile(y, 0.5, weights=weights, method="inverted_cdf")
            else:
                middle = np.average(y, weights=weights)
            parts.append(Predictions(np.full(n_rows, middle)))
            continue
        # Half a row more of each class, or one that training lacks would make the guess easy to beat.
        shares = np.bincount(y, weights / weights.mean(), table.n_classes) + 0.5
        is_f1 = metric.name == "f1" and table.n_classes == 2
        answer = positive_class(table.schema.target, folds.truth.class_shares) if is_f1 else shares.argmax()
        parts.append(Predictions(np.full(n_rows, answer), np.tile(shares / shares.sum(), (n_rows, 1))))
    return Predictions.joined(parts)


def random_selection(table: Table, n_rows: int, n_columns: int, rng: np.random.Generator) -> Selection:
    """So many rows, stratified, on so many columns, all by chance."""
    columns = rng.choice(table.n_columns, n_columns, replace=False)
    return Selection.of(stratified_sample(table.strata, n_rows, rng), columns)


def random_like(table: Table, result: Selection, rng: np.random.Generator) -> Selection:
    """What a result must beat: as many random rows on its columns or, if it keeps every row, random columns.

    Nobody would draw both at random, and a result would be flattered beside that.
    """
    if len(result.rows) >= table.n_rows:
        return random_selection(table, *result.size, rng)
    return random_rows(table, result, rng)


def random_rows(table: Table, like: Selection, rng: np.random.Generator) -> Selection:
    """As many stratified rows, on the same columns. They have weight, if enough rows do."""
    rows = table.weighty_rows if len(like.rows) <= len(table.weighty_rows) else table.everything.rows
    return Selection(rows[stratified_sample(table.strata[rows], len(like.rows), rng)], like.columns)
