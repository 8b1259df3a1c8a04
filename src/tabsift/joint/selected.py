"""Selection as a step of training, so that cross-validation never lets it see test rows."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import MetaEstimatorMixin, RegressorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from tabsift.estimators import Reads, RowSelector, Selector, TableEstimator, TableLearner
from tabsift.estimators.classifier import AccuracyMixin, class_order
from tabsift.estimators.constraints import Constraint, having, one_of
from tabsift.joint.routing import by_signature, router
from tabsift.learners import LEARNER, check_suits, resolve_learner, train
from tabsift.learners.adapter import fit_on_features
from tabsift.learners.named import is_pipeline, unfitted
from tabsift.learners.references import column_transformers, narrow
from tabsift.runtime.arrays import Floats, Values
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.table import Column, Kind, Roles, Schema, Selection, Task
from tabsift.table.frames import take
from tabsift.table.schema import SetAside

#: The decision score of a class that selection left out: below any other, yet finite in float32.
_RULED_OUT = -1e30


class _Selected(MetaEstimatorMixin, TableEstimator):
    """What the classifier and the regressor share."""

    constraints: ClassVar[dict[str, Constraint]] = {
        "selector": Constraint("a tabsift selector, such as Sift()", lambda v: isinstance(v, Selector)),
        "estimator": LEARNER,
        "encode": one_of("auto", "passthrough") | having("transform", "a transformer"),
    }
    _task: ClassVar[Task]
    _default_learner: ClassVar[str]
    # Lets the wrapper itself ask for weights, which `fit` does not name.
    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": None}

    def __init__(self, selector: Any, estimator: Any = None, encode: Any = "auto") -> None:
        self.selector = selector
        self.estimator = estimator
        self.encode = encode

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Select, then train.

        ``groups``, ``time`` and ``sample_weight`` reach a selector that takes them, and the kept rows'
        weights reach the estimator. With scikit-learn's metadata routing, each gets what it requests.
        As in a ``Pipeline`` they are not named parameters, because scikit-learn takes that as a promise
        that a weight equals so many repeats of its row.
        """
        self.check_parameters()
        selector, estimator = self._selector(), self._learner()
        if self._task is Task.NUMBERS and selector.reads().task is Task.CLASSES:
            raise InputError(f"{selector!r} is for classes only. For numbers, use Sift() or ColumnSift().")
        for_selector, arguments = self._route(selector, estimator, fit_params)
        weights = None if is_pipeline(estimator) and self._routes else arguments.pop("sample_weight", None)
        roles = Roles(fit_params.get("groups"), None, weights)
        table, _ = self._begin_fit(X, y, roles=roles._replace(copies=False))
        check_suits(estimator, table)

        if for_selector or not _role_positions(table.schema):
            self.selector_ = selector.fit(X, y, **for_selector)
        else:
            self.selector_ = selector.fit_with_roles(X, y, roles)
        self._given = self._given_columns(table.schema)
        self.findings_ += [found for found in self.selector_.findings_ if found not in self.findings_]
        self.encoder_ = self._trained = None
        rows = self.selector_.sample_indices_
        arguments = {
            name: take(v, rows) if np.shape(v)[:1] == (table.n_rows,) else v for name, v in arguments.items()
        }
        if self.encode == "auto" and not (is_pipeline(estimator) or column_transformers(estimator)):
            # Trained on the kept columns alone, so that predicting need not encode the others.
            self._columns = np.flatnonzero(np.isin(table.schema.positions, [c.position for c in self._given]))
            kept = Selection(rows, np.arange(len(self._columns)))
            self._trained = train(
                estimator, table.take(columns=self._columns), kept, self._context(), **arguments
            )
            self.estimator_, self._codes = self._trained.estimator, self._trained.codes
        else:
            estimator = unfitted(estimator)
            reader = estimator if isinstance(self.encode, str) else clone(self.encode)
            narrow(reader, self._given, table.schema.n_given)
            if reader is not estimator:
                target = table.y if table.is_numeric else table.schema.classes[table.labels]
                self.encoder_ = reader.fit(self._narrowed(X), target)
            features = self._features(take(X, rows))
            self.estimator_, self._codes = fit_on_features(estimator, features, table.take(rows), **arguments)
        return self

    def get_metadata_routing(self) -> Any:
        """The requests of the selector and the estimator, unless the wrapper has made its own."""
        own = super().get_metadata_routing()
        if own.fit.requests.get("sample_weight") is not None:
            return own
        is_named = self.estimator is None or isinstance(self.estimator, str)
        routing = router(self, self.selector, self._learner(), is_named)
        if own.score.requests.get("sample_weight") is not None:
            del own.fit.requests["sample_weight"]
            routing.add_self_request(own)
        return routing

    @property
    def _routes(self) -> bool:
        return get_config()["enable_metadata_routing"] and hasattr(self.get_metadata_routing(), "add")

    def _route(
        self, selector: Any, estimator: Any, given: dict[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if self._routes:
            routed = process_routing(self, "fit", **given)
            return dict(routed.selector.fit), dict(routed.estimator.fit)
        for_selector, arguments = by_signature(
            selector, estimator, {n: v for n, v in given.items() if v is not None}
        )
        if given.get("sample_weight") is not None and "sample_weight" not in for_selector | arguments:
            raise InputError(f"{type(estimator).__name__} does not take sample weights (sample_weight).")
        return for_selector, arguments

    def _learner(self) -> Any:
        given = self._default_learner if self.estimator is None else self.estimator
        return resolve_learner(given, self._task is Task.NUMBERS)

    def _selector(self) -> Any:
        """A copy, which chooses for the estimator unless it names a learner of its own."""
        selector = clone(self.selector)
        if selector.adopts_learner and selector.classifier is None:
            selector.set_params(classifier=self._learner())
        return selector

    def reads(self) -> Reads:
        return self._selector().reads()._replace(task=self._task)

    def _given_columns(self, schema: Schema) -> list[Column | SetAside]:
        """The kept columns, less groups and weights. A row selector keeps all, as in ``fit_resample``."""
        is_kept = self.selector_.support_ | isinstance(self.selector_, RowSelector)
        is_kept[_role_positions(schema) + _role_positions(self.selector_.schema_)] = False
        every: list[Column | SetAside] = [*schema.columns, *schema.set_aside]
        return sorted((c for c in every if is_kept[c.position]), key=lambda column: column.position)

    def _narrowed(self, X: Any) -> Any:
        """The kept columns in the user's container."""
        return take(X, columns=np.array([column.position for column in self._given]))

    def _features(self, X: Any) -> Any:
        return self._narrowed(X) if self.encoder_ is None else self.encoder_.transform(self._narrowed(X))

    def _ask(self, method: str, X: Any) -> Any:
        if self._trained is not None:
            return self._trained.ask(method, self._encode(X, self._columns), self._context())
        self._match_columns(X, reset=False)
        return getattr(self.estimator_, method)(self._features(X))

    def _context(self, client: Any = None) -> Context:
        """Our learners run on the threads that they were given; others manage their own."""
        return Context(
            getattr(self.estimator, "n_jobs", None) if isinstance(self.estimator, TableLearner) else None
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.encode == "passthrough":
            tags.input_tags.allow_nan = get_tags(self._learner()).input_tags.allow_nan
        return tags


def _role_positions(schema: Schema) -> list[int]:
    return [column.position for column in schema.set_aside if column.kind in (Kind.GROUP, Kind.WEIGHT)]


def _estimator_has(method: str) -> Callable[["SelectedClassifier"], bool]:
    return lambda wrapper: LEARNER.allows(wrapper.estimator) and hasattr(wrapper._learner(), method)


class SelectedClassifier(AccuracyMixin, _Selected):
    """Select inside ``fit``, train on what is kept, and predict every row.

    Use it as a pipeline's last step, or in ``GridSearchCV`` and ``cross_val_score``: the selector sees
    training rows only. Prediction drops columns, never rows.

    Parameters
    ----------
    selector
        Any tabsift selector: of rows, of columns or of both. ``Sift()`` chooses for the estimator.
    estimator
        Any scikit-learn classifier, or a name such as ``"logistic"``. ``None`` is HEOM 1-NN.
    encode
        What the estimator receives of the kept rows and columns. With ``"auto"``, tabsift's classifiers get
        them as they are; so does a ``Pipeline``, in your container and with your data types; boosted trees
        get categories and gaps; any other gets one-hot categories and standardised numbers, with gaps
        filled unless it accepts them. ``"passthrough"`` gives them as they are, and a transformer gives its
        output. Encoding is learned from all training rows, since the kept ones are few and
        unrepresentative.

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

    _task, _default_learner = Task.CLASSES, "1nn"

    @property
    def classes_(self) -> Values:
        return self.schema_.classes[class_order(self.schema_)]

    def predict(self, X: Any) -> Values:
        """The label of each row."""
        check_is_fitted(self, "estimator_")
        if self._trained is not None:
            labels = self._trained.classify(self._encode(X, self._columns), self._context())
            return self.schema_.classes[labels]
        answers = np.searchsorted(self.estimator_.classes_, self._ask("predict", X))
        return self.schema_.classes[self._codes[answers]]

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of ``classes_``."""
        check_is_fitted(self, "estimator_")
        if self._trained is not None:
            by_code = self._trained.probabilities(self._encode(X, self._columns), self._context())
            return by_code[:, class_order(self.schema_)]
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

    def _padded(self, answers: Floats, absent: float) -> Floats:
        """From a column for each of the estimator's classes to one for each of ours."""
        padded = np.full((len(answers), len(self.classes_)), absent)
        padded[:, self._codes] = answers
        return padded[:, class_order(self.schema_)]


class SelectedRegressor(RegressorMixin, _Selected):
    """`SelectedClassifier` for a numeric target.

    Parameters
    ----------
    selector
        ``Sift()`` or ``ColumnSift()``, which then choose for the estimator.
    estimator
        Any scikit-learn regressor, or a name such as ``"forest"``. ``None`` is ``"boosting"``.
    encode
        As in `SelectedClassifier`.

    Attributes
    ----------
    selector_, estimator_
        The fitted copies.

    Examples
    --------
    >>> from sklearn.datasets import make_regression
    >>> from sklearn.linear_model import Ridge
    >>> from tabsift import ColumnSift
    >>> X, y = make_regression(300, n_features=8, n_informative=2, noise=1, random_state=0)
    >>> model = SelectedRegressor(ColumnSift(), Ridge()).fit(X[:200], y[:200])
    >>> bool(model.score(X[200:], y[200:]) > 0.9)
    True
    """

    _task, _default_learner = Task.NUMBERS, "boosting"

    def predict(self, X: Any) -> Floats:
        """The number of each row."""
        check_is_fitted(self, "estimator_")
        if self._trained is None:
            return self._ask("predict", X)
        return self._trained.predict(self._encode(X, self._columns), self._context()).values
