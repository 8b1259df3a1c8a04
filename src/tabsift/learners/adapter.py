"""One way to train and ask any learner, in tables and label codes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn import get_config
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from tabsift.estimators import TableEstimator, TableLearner
from tabsift.estimators.classifier import class_order
from tabsift.learners.boosters import NativeFrame, configure, threads_to_fit
from tabsift.learners.encoding import Encoder, decoded_frame, frame_as_given
from tabsift.learners.named import (
    booster_library,
    final_estimator,
    has_probabilities,
    is_pipeline,
    is_regressor,
    resolve_learner,
    unfitted,
)
from tabsift.learners.predictions import Predictions
from tabsift.learners.references import column_transformers, narrow
from tabsift.learners.support_vectors import method_of
from tabsift.learners.text import TextExpansion
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Selection, Table

_PREDICTED_AT_ONCE = 20_000
#: Encodings are learned from about so many rows at most.
ENCODING_ROWS = 20_000
#: In these modules, ``predict`` is the likeliest class, so asking for both would do the work twice.
_LIKELIEST = ("sklearn.ensemble", "sklearn.linear_model", "lightgbm", "xgboost", "catboost")


@dataclass(frozen=True)
class Trained:
    """A fitted learner that answers for tables with all the columns of the one it was trained from.

    Attributes
    ----------
    prepare
        Turns a table of the kept columns into the estimator's input; ``None`` for our own learners.
    codes
        The label code of each of the estimator's ``classes_``.
    """

    estimator: Any
    columns: Ints
    prepare: Callable[[Table], Any] | None
    codes: Ints

    def predict(self, table: Table, context: Context) -> Predictions:
        """Each row's answer and, for classes, its probabilities."""
        if not table.is_numeric:
            probabilities = self.probabilities(table, context)
            if self._answers_likeliest or (self.prepare is None and not has_probabilities(self.estimator)):
                return Predictions(self.codes[probabilities[:, self.codes].argmax(axis=1)], probabilities)
            return Predictions(self.classify(table, context), probabilities)
        if self.prepare is None:
            return Predictions(self.estimator.estimate(table.take(columns=self.columns), context))
        return Predictions(np.ravel(self.ask("predict", table, context)).astype(float))

    def classify(self, table: Table, context: Context) -> Ints:
        """Each row's label code."""
        if self.prepare is None:
            return self.estimator.classify(table.take(columns=self.columns), context)
        answers = np.ravel(self.ask("predict", table, context))
        return self.codes[np.searchsorted(self.estimator.classes_, answers)]

    def probabilities(self, table: Table, context: Context) -> Floats:
        """Each row's probability of each label code, as `Predictions` describes them."""
        if self.prepare is None:
            return self.estimator.probabilities(table.take(columns=self.columns), context)
        padded = np.zeros((table.n_rows, table.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            padded[:, self.codes] = self.ask("predict_proba", table, context)
        elif hasattr(self.estimator, "decision_function") and not self._scores_pairs:
            scores = self.ask("decision_function", table, context)
            padded[:, self.codes] = softmax(np.c_[-scores, scores] if scores.ndim == 1 else scores, axis=1)
        else:
            padded[np.arange(table.n_rows), self.classify(table, context)] = 1
        return padded

    def ask(self, method: str, table: Table, context: Context) -> Any:
        """Call a method of another library's estimator, block by block."""
        assert self.prepare is not None
        answer, prepare = method_of(self.estimator, method), self.prepare

        def on_block(rows: slice) -> Any:
            with single_native_thread():
                return answer(prepare(table.take(rows, self.columns)))

        return np.concatenate(context.map(on_block, blocks(table.n_rows, _PREDICTED_AT_ONCE)))

    @property
    def _scores_pairs(self) -> bool:
        return getattr(self.estimator, "decision_function_shape", None) == "ovo" and len(self.codes) > 2

    @property
    def _answers_likeliest(self) -> bool:
        if hasattr(self.estimator, "predict_proba"):
            return type(self.estimator).__module__.startswith(_LIKELIEST)
        return len(self.codes) == 2


def train(learner: Any, table: Table, selection: Selection, context: Context, **arguments: Any) -> Trained:
    """Fit a copy of the learner on the selection, with the rows' weights if it takes any.

    Our learners receive the table; boosted trees, categories and gaps as they are; a `Pipeline` or
    `SelectedClassifier`, a data frame; and any other, an `Encoder`'s matrix. Encodings are learned from
    rows of the whole table, since the selected ones are few and unrepresentative.
    `arguments` go to the ``fit`` of another library's estimator.
    """
    estimator = unfitted(resolve_learner(learner, table.is_numeric))
    check_suits(estimator, table)
    columns = selection.columns
    if isinstance(estimator, TableLearner):
        estimator.check_parameters()
        if table.schema.is_text[columns].any():
            table.take(slice(0), columns).without_text()  # Refuses if nothing else is left.
            columns = columns[~table.schema.is_text[columns]]
        learned = estimator.learn(table.take(selection.rows, columns), context)
        return Trained(learned, columns, None, np.arange(table.n_classes))

    kept = table.take(selection.rows, columns)
    with single_native_thread():
        prepare, needed = _preparation(estimator, table, columns, kept)
        with threads_to_fit(estimator, kept, context):
            estimator, codes = fit_on_features(estimator, prepare(kept), kept, **needed, **arguments)
    return Trained(estimator, columns, prepare, codes)


def check_suits(learner: Any, table: Table) -> None:
    """Raise an `InputError` for a classifier with a numeric target, or the reverse."""
    if is_regressor(learner) not in (None, table.is_numeric):
        other = "classes" if table.is_numeric else "numbers"
        raise InputError(
            f"{type(learner).__name__} predicts {other}, but the target holds {table.schema.target.task}. "
            f"If that is misread, give the task as {other!r}."
        )


def _preparation(
    estimator: Any, table: Table, columns: Ints, kept: Table
) -> tuple[Callable[[Table], Any], dict[str, Any]]:
    """What turns a table of the kept columns into the estimator's input, and further arguments of ``fit``."""
    if column_transformers(estimator):
        narrow(estimator, kept.schema.columns, kept.schema.n_given)
        return frame_as_given, {}
    if reads_frames(estimator):
        return decoded_frame, {}

    def sample() -> Table:
        return table.take(slice(None, None, 1 + table.n_rows // ENCODING_ROWS), columns)

    expand: Callable[[Table], Table] = replace
    if kept.schema.is_text.any():
        expand = TextExpansion(sample()).transform
    encoder: NativeFrame | Encoder
    if library := booster_library(estimator):
        encoder = NativeFrame(expand(kept), estimator, library)
        arguments = configure(estimator, library, encoder, kept)
    else:
        encoder = Encoder(expand(sample()), keep_missing=get_tags(estimator).input_tags.allow_nan)
        arguments = {}
    return _Composed(expand, encoder.transform), arguments


@dataclass(frozen=True)
class _Composed:
    """Unlike a closure, this can be pickled with the estimator that holds it."""

    first: Callable[[Table], Table]
    then: Callable[[Table], Any]

    def __call__(self, table: Table) -> Any:
        return self.then(self.first(table))


def fit_on_features(estimator: Any, features: Any, kept: Table, **arguments: Any) -> tuple[Any, Ints]:
    """Fit on features that stand for the rows of `kept`. Also gives the label code of each of ``classes_``.

    Most classifiers refuse a single class, so a constant one then stands in.
    """
    from sklearn.dummy import DummyClassifier

    codes: Ints = np.empty(0, np.intp)
    target = kept.y
    if not kept.is_numeric:
        codes = class_order(kept.schema)
        codes = codes[kept.class_counts[codes] > 0]
        if len(codes) == 1:
            estimator, arguments = DummyClassifier(), {}
        target = _labels_for(estimator, kept, codes)
    if kept.rows.weights is not None and kept.rows.weights.any() and takes_weights(estimator):
        arguments[_weight_argument(estimator)] = kept.rows.weights
    try:
        estimator.fit(features, target, **arguments)
    except Exception as error:
        error.add_note(
            f"tabsift was training {type(estimator).__name__} on {counted(kept.n_rows, 'row')} of "
            f"{listing(kept.schema.names)}. If it needs every column or row, select only the other (only=)."
        )
        raise
    return estimator, codes


def reads_frames(estimator: Any) -> bool:
    """Whether the estimator does its own encoding."""
    return (
        is_pipeline(estimator)
        or isinstance(estimator, TableEstimator)
        or bool(column_transformers(estimator))
    )


def takes_weights(estimator: Any) -> bool:
    """Whether the estimator would use sample weights."""
    return has_fit_parameter(final_estimator(estimator), "sample_weight")


def _weight_argument(estimator: Any) -> str:
    """The argument of ``fit`` that reaches the weights of the learner at the end of any pipelines."""
    if not is_pipeline(estimator) or get_config()["enable_metadata_routing"]:
        return "sample_weight"
    step, last = estimator.steps[-1]
    return f"{step}__{_weight_argument(last)}"


def _labels_for(estimator: Any, table: Table, codes: Ints) -> Values:
    """The user's own labels where the estimator takes them, so that a class_weight means what it says."""
    classes = table.schema.classes
    is_mixed = classes.dtype == object and not all(isinstance(label, str) for label in classes)
    if not is_mixed and booster_library(final_estimator(estimator)) not in ("xgboost", "catboost"):
        return classes[table.labels]
    ranks = np.zeros(table.n_classes, np.intp)
    ranks[codes] = np.arange(len(codes))
    return ranks[table.labels]
