"""Selection as a step of training, so that cross-validation never lets it see test rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from tabsift.estimators import RowSelector, Selector, TableClassifier, TableEstimator
from tabsift.estimators.classifier import class_order
from tabsift.estimators.constraints import Constraint, having, one_of
from tabsift.learners import LEARNER, resolve_learner, train
from tabsift.learners.adapter import fit_on_features, is_pipeline, takes_weights
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted
from tabsift.table import Selection, Table
from tabsift.table.frames import take

#: The decision score of a class that selection left out: below any other, yet finite in float32.
_RULED_OUT = -1e30


def _estimator_has(method: str) -> Callable[["SelectedClassifier"], bool]:
    return lambda wrapper: (
        LEARNER.allows(wrapper.estimator) and hasattr(resolve_learner(wrapper.estimator), method)
    )


class SelectedClassifier(ClassifierMixin, MetaEstimatorMixin, TableEstimator):
    """Select inside ``fit``, train on what is kept, and predict every row.

    Use it as a pipeline's last step, or in ``GridSearchCV`` and ``cross_val_score``: the selector sees
    training rows only. Prediction drops columns, never rows.

    Parameters
    ----------
    selector
        Any tabsift selector: of rows, of columns or of both.
    estimator
        Any scikit-learn classifier, or a name such as ``"logistic"``. ``None`` is HEOM 1-NN.
    encode
        What the estimator receives of the kept rows and columns. With ``"auto"``, tabsift's classifiers get
        them as they are; so does a ``Pipeline``, in your container and with your data types; any other gets
        one-hot categories and standardised numbers, with gaps filled unless it accepts them.
        ``"passthrough"`` gives them as they are, and a transformer gives its output. Encoding is learned
        from all training rows, since the kept ones are few and unrepresentative.

    Attributes
    ----------
    selector_, estimator_
        The fitted copies. If only one class is kept, a constant classifier stands in for another library's.
    encoder_
        The fitted copy of `encode` if that is a transformer, otherwise ``None``.
    classes_
        All training labels. One that selection left out has probability 0.

    Examples
    --------
    >>> from tabsift import ENN, make_loans
    >>> loans = make_loans(300)
    >>> model = SelectedClassifier(ENN(), "logistic").fit(loans.X, loans.y)
    >>> len(model.selector_.sample_indices_) < 300, len(model.predict(loans.X))
    (True, 300)
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "selector": Constraint("a tabsift selector, such as Sift()", lambda v: isinstance(v, Selector)),
        "estimator": LEARNER,
        "encode": one_of("auto", "passthrough") | having("transform", "a transformer"),
    }
    # Lets scikit-learn's metadata routing send weights, which `fit` does not name.
    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": None}

    def __init__(self, selector: Any, estimator: Any = None, encode: Any = "auto") -> None:
        self.selector = selector
        self.estimator = estimator
        self.encode = encode

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Select, then train.

        The one keyword is ``sample_weight``: the kept rows' weights reach the estimator, and do not affect
        selection. As in a ``Pipeline`` it is not a named parameter, because scikit-learn takes that as
        a promise that a weight equals so many repeats of its row.
        """
        sample_weight = fit_params.pop("sample_weight", None)
        if fit_params:
            raise TypeError(f"fit() got an unexpected keyword argument {next(iter(fit_params))!r}")
        table, _ = self._begin_fit(X, y)
        estimator = resolve_learner(self.estimator)
        weights = None if sample_weight is None else _checked_weights(sample_weight, estimator, table.n_rows)
        table = replace(table, rows=replace(table.rows, weights=weights))

        self.selector_ = clone(self.selector).fit(X, y)
        self.findings_ += [found for found in self.selector_.findings_ if found not in self.findings_]
        self.classes_ = table.schema.classes[class_order(table.schema)]
        self.encoder_ = self._trained = None
        rows = self.selector_.sample_indices_
        if self.encode == "auto" and not is_pipeline(estimator):
            # Trained on the kept columns alone, so that predicting need not encode the others.
            self._columns = np.flatnonzero(self.selector_.support_[table.schema.positions])
            narrow = table.take(columns=self._columns)
            kept = Selection(rows, np.arange(narrow.n_columns))
            self._trained = train(estimator, narrow, kept, self._context())
            self.estimator_, self._codes = self._trained.estimator, self._trained.codes
        else:
            self._train_on_users_cells(clone(estimator), X, table, rows)
        return self

    def predict(self, X: Any) -> Values:
        """The label of each row."""
        check_is_fitted(self, "estimator_")
        if self._trained is not None:
            return self.schema_.classes[
                self._trained.classify(self._encode(X, self._columns), self._context())
            ]
        answers = np.searchsorted(self.estimator_.classes_, self._ask("predict", X))
        return self.schema_.classes[self._codes[answers]]

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of ``classes_``."""
        check_is_fitted(self, "estimator_")
        if self._trained is not None:
            return self._trained.probabilities(self._encode(X, self._columns), self._context())[
                :, class_order(self.schema_)
            ]
        return self._padded(self._ask("predict_proba", X), 0.0)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: Any) -> Floats:
        """The estimator's score for each of ``classes_``, or for the second of two."""
        check_is_fitted(self, "estimator_")
        if len(self._codes) == 1:
            scores = self._padded(self._ask("predict_proba", X), -1.0)
            return scores[:, 1] if len(self.classes_) == 2 else scores
        scores = self._ask("decision_function", X)
        if len(self._codes) == len(self.classes_):
            return scores
        return self._padded(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores, _RULED_OUT)

    def _train_on_users_cells(self, estimator: Any, X: Any, table: Table, rows: Ints) -> None:
        if not isinstance(self.encode, str):
            self.encoder_ = clone(self.encode).fit(self._narrowed(X), table.schema.classes[table.labels])
        features = self._features(take(X, rows))
        self.estimator_, self._codes = fit_on_features(estimator, features, table.take(rows))

    def _narrowed(self, X: Any) -> Any:
        """The kept columns in the user's container. A row selector keeps all, as in ``fit_resample``."""
        if isinstance(self.selector_, RowSelector):
            return take(X)
        return take(X, columns=np.flatnonzero(self.selector_.support_))

    def _features(self, X: Any) -> Any:
        return self._narrowed(X) if self.encoder_ is None else self.encoder_.transform(self._narrowed(X))

    def _ask(self, method: str, X: Any) -> Any:
        if self._trained is not None:
            return self._trained.ask(method, self._encode(X, self._columns), self._context())
        self._match_columns(X, reset=False)
        return getattr(self.estimator_, method)(self._features(X))

    def _padded(self, answers: Floats, absent: float) -> Floats:
        """From a column for each of the estimator's classes to one for each of ours."""
        padded = np.full((len(answers), len(self.classes_)), absent)
        padded[:, self._codes] = answers
        return padded[:, class_order(self.schema_)]

    def _context(self, client: Any = None) -> Context:
        """Our classifiers run on the threads that they were given; others manage their own."""
        return Context(
            getattr(self.estimator, "n_jobs", None) if isinstance(self.estimator, TableClassifier) else None
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.encode == "passthrough":
            tags.input_tags.allow_nan = get_tags(resolve_learner(self.estimator)).input_tags.allow_nan
        return tags


def _checked_weights(given: Any, estimator: Any, n_rows: int) -> Floats:
    if not takes_weights(estimator):
        raise InputError(f"{type(estimator).__name__} does not take sample weights (sample_weight).")
    weights = np.asarray(given, dtype=float)
    if weights.shape != (n_rows,) or not np.isfinite(weights).all():
        raise InputError(f"sample_weight needs one finite number for each of {counted(n_rows, 'row')}.")
    return weights
