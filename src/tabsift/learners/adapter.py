"""One way to train and ask any classifier, in tables and label codes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from tabsift.estimators import TableClassifier, TableEstimator
from tabsift.estimators.classifier import class_order
from tabsift.learners.encoding import Encoder, decoded_frame
from tabsift.learners.named import resolve_classifier
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.errors import InputError
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Selection, Table

_PREDICTED_AT_ONCE = 20_000


@dataclass(frozen=True)
class Trained:
    """A fitted classifier that answers for tables with all the columns of the one it was trained from.

    Attributes
    ----------
    prepare
        Turns a table of the kept columns into the estimator's input; ``None`` for our own classifiers.
    codes
        The label code of each of the estimator's ``classes_``.
    """

    estimator: Any
    columns: Ints
    prepare: Callable[[Table], Any] | None
    codes: Ints

    def classify(self, table: Table, context: Context) -> Ints:
        """Each row's label code."""
        if self.prepare is None:
            return self.estimator.classify(table.take(columns=self.columns), context)
        return self.codes[np.searchsorted(self.estimator.classes_, self.ask("predict", table, context))]

    def probabilities(self, table: Table, context: Context) -> Floats:
        """Each row's probability of each label code. A classifier without any gives all to its prediction."""
        if self.prepare is None:
            return self.estimator.probabilities(table.take(columns=self.columns), context)
        if not hasattr(self.estimator, "predict_proba"):
            return np.eye(table.n_classes)[self.classify(table, context)]
        padded = np.zeros((table.n_rows, table.n_classes))
        padded[:, self.codes] = self.ask("predict_proba", table, context)
        return padded

    def ask(self, method: str, table: Table, context: Context) -> Any:
        """Call a method of another library's estimator, block by block."""
        assert self.prepare is not None
        answer, prepare = getattr(self.estimator, method), self.prepare

        def on_block(rows: slice) -> Any:
            with single_native_thread():
                return answer(prepare(table.take(rows, self.columns)))

        return np.concatenate(context.map(on_block, blocks(table.n_rows, _PREDICTED_AT_ONCE)))


def train(
    classifier: Any, table: Table, selection: Selection, context: Context, sample_weight: Floats | None = None
) -> Trained:
    """Fit a copy of the classifier on the selection.

    Our classifiers receive the table, a `Pipeline` or `SelectedClassifier` a data frame, and any other an
    `Encoder`'s matrix. It learns from all rows, since the selected ones are few and unrepresentative.
    `sample_weight` has one weight for each row of the table.
    """
    estimator = clone(resolve_classifier(classifier))
    projected = table.take(columns=selection.columns)
    kept = projected.take(selection.rows)
    weights = None if sample_weight is None else sample_weight[selection.rows]
    if weights is not None:
        require_weights(estimator)
    if isinstance(estimator, TableClassifier):
        estimator.check_parameters()
        return Trained(estimator.learn(kept, context), selection.columns, None, np.arange(table.n_classes))

    prepare: Callable[[Table], Any] = decoded_frame
    if not is_pipeline(estimator) and not isinstance(estimator, TableEstimator):
        prepare = Encoder(projected, keep_missing=get_tags(estimator).input_tags.allow_nan).transform
    with single_native_thread():
        estimator, codes = fit_on_features(estimator, prepare(kept), kept, weights)
    return Trained(estimator, selection.columns, prepare, codes)


def fit_on_features(estimator: Any, features: Any, kept: Table, weights: Floats | None) -> tuple[Any, Ints]:
    """Fit on features that stand for the rows of `kept`. Also gives the label code of each of ``classes_``.

    Most classifiers refuse a single class, so a constant one then stands in.
    """
    from sklearn.dummy import DummyClassifier

    codes = class_order(kept.schema)
    codes = codes[kept.class_counts[codes] > 0]
    if len(codes) == 1:
        estimator = DummyClassifier()
    weighting = {} if weights is None else {_weight_taker(estimator)[1]: weights}
    # The user's own labels, so that parameters such as class_weight mean what they say.
    estimator.fit(features, _plain_labels(kept), **weighting)
    return estimator, codes


def is_pipeline(estimator: Any) -> bool:
    from sklearn.pipeline import Pipeline  # Slow to import, and our own classifiers never get here.

    return isinstance(estimator, Pipeline)


def require_weights(estimator: Any) -> None:
    """Raise an `InputError` if the estimator would not use sample weights."""
    taker, _ = _weight_taker(estimator)
    if not has_fit_parameter(taker, "sample_weight"):
        raise InputError(f"{type(taker).__name__} does not take sample weights (sample_weight).")


def _weight_taker(estimator: Any) -> tuple[Any, str]:
    """The classifier at the end of any pipelines, and the argument of ``fit`` that reaches its weights."""
    if not is_pipeline(estimator):
        return estimator, "sample_weight"
    step, last = estimator.steps[-1]
    taker, argument = _weight_taker(last)
    return taker, argument if get_config()["enable_metadata_routing"] else f"{step}__{argument}"


def _plain_labels(table: Table) -> Any:
    classes = table.schema.classes
    if classes.dtype == object and not all(isinstance(label, str) for label in classes):
        return np.argsort(class_order(table.schema))[table.labels]
    return classes[table.labels]
