"""Out-of-sample probabilities from the user's own classifier, or given outright."""

from typing import Any

import numpy as np

from tabsift.estimators.classifier import class_order
from tabsift.evaluation import Fold, Folds, partition
from tabsift.learners import describe_learner, most_training_rows, train
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, listing
from tabsift.table import Selection, Table
from tabsift.table.cells import category_text
from tabsift.table.frames import as_pandas, is_frame
from tabsift.table.sampling import stratified_sample

_FOLDS = 5


def cross_validated(table: Table, classifier: Any, context: Context, seed: int) -> Floats:
    """Each row's probabilities from a copy of the classifier that was trained without its unit."""
    folds = Folds(table, partition(table, _FOLDS, np.random.default_rng(seed)))
    most_rows = most_training_rows(classifier)
    if max(len(split.train) for split in folds.splits) > most_rows:
        name = describe_learner(classifier)
        context.note(f"The audit trained {name} on samples of {most_rows:,} rows, and scored every row.")

    def predict(fold: Fold) -> Floats:
        rows = stratified_sample(fold.train.labels, most_rows, np.random.default_rng([seed, fold.number]))
        sample = Selection(rows, np.arange(table.n_columns))
        return train(classifier, fold.train, sample, context).probabilities(fold.test, context)

    return folds.in_table_order(np.concatenate(folds.map(predict, context, "Predicting held-out rows")))


def by_label_code(table: Table, probabilities: Any) -> Floats:
    """Check the user's probabilities, whose columns are named by class or else sorted by class."""
    frame = as_pandas(probabilities)
    if frame.shape != (table.n_rows, table.n_classes):
        raise InputError(
            f"probabilities needs a row for each of {table.n_rows:,} rows and a column for each of "
            f"{table.n_classes:,} classes, but its shape is {frame.shape}."
        )
    try:
        values = frame.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"probabilities must hold numbers: {error}.") from error
    sound = (values >= 0).all(axis=1) & (np.abs(values.sum(axis=1) - 1) <= 0.02)
    if not sound.all():
        raise InputError(
            "Each row of probabilities must hold shares from 0 to 1 that sum to 1, "
            f"unlike row {listing(np.flatnonzero(~sound).tolist())} (counted from 0)."
        )
    names = [category_text(name) for name in frame.columns] if is_frame(probabilities) else []
    classes = [category_text(label) for label in table.schema.classes]
    if set(names) == set(classes):
        order = [names.index(name) for name in classes]
    else:
        order = np.argsort(class_order(table.schema)).tolist()
    return values[:, order] / values.sum(axis=1, keepdims=True)
