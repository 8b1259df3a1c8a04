"""The learners that can be asked for by name, and what is known about any learner."""

import sys
from importlib import import_module
from typing import Any, NamedTuple

from tabsift.estimators.constraints import NONE, having, one_of
from tabsift.neighbors import KNNClassifier
from tabsift.runtime.errors import InputError


class _Recipe(NamedTuple):
    words: str
    module: str
    class_name: str
    parameters: dict[str, Any]


_SEEDED = {"random_state": 0}
#: For classes, then for numbers.
_NAMED: dict[str, tuple[_Recipe, _Recipe | None]] = {
    "1nn": (_Recipe("1-NN", "tabsift.neighbors", "KNNClassifier", {}), None),
    "logistic": (
        _Recipe("logistic regression", "sklearn.linear_model", "LogisticRegression", {"max_iter": 1000}),
        _Recipe("ridge regression", "sklearn.linear_model", "Ridge", {}),
    ),
    "svm": (
        _Recipe("an SVM", "sklearn.svm", "SVC", {}),
        _Recipe("an SVM", "tabsift.learners.standardised", "StandardisedSVR", {}),
    ),
} | {
    name: (
        _Recipe(words, module, f"{stem}Classifier", parameters),
        _Recipe(words, module, f"{stem}Regressor", parameters),
    )
    for name, words, module, stem, parameters in (
        ("forest", "a random forest", "sklearn.ensemble", "RandomForest", _SEEDED),
        ("boosting", "gradient boosting", "sklearn.ensemble", "HistGradientBoosting", _SEEDED),
        ("lightgbm", "LightGBM", "lightgbm", "LGBM", _SEEDED | {"verbose": -1}),
        ("xgboost", "XGBoost", "xgboost", "XGB", _SEEDED),
        ("catboost", "CatBoost", "catboost", "CatBoost", _SEEDED),
    )
}

#: What a ``classifier`` parameter may be.
LEARNER = one_of(*_NAMED) | having("predict", "a scikit-learn estimator") | NONE


def resolve_learner(learner: Any, numeric: bool = False) -> Any:
    """The estimator that a name stands for, given the kind of target. ``None`` is 1-NN."""
    LEARNER.check("The classifier", learner)
    if learner is not None and not isinstance(learner, str):
        return learner
    recipe = _recipe(learner, numeric)
    try:
        module = import_module(recipe.module)
    except ImportError as error:
        raise InputError(f"{recipe.words} is not installed. Run: pip install {recipe.module}") from error
    return getattr(module, recipe.class_name)(**recipe.parameters)


def unfitted(estimator: Any) -> Any:
    """A fresh copy. scikit-learn's ``clone`` refuses a CatBoost that was given a list or a dictionary."""
    from sklearn.base import clone

    if booster_library(estimator) == "catboost":
        return type(estimator)(**estimator.get_params())
    return clone(estimator)


def _recipe(name: str | None, numeric: bool) -> _Recipe:
    if (recipe := _NAMED[name or "1nn"][numeric]) is None:
        raise InputError("1-NN is for classes, and this target holds numbers. Choose boosting, for instance.")
    return recipe


def describe_learner(learner: Any, numeric: bool = False) -> str:
    """The learner as a sentence would name it."""
    if learner is None or isinstance(learner, str):
        return _recipe(learner, numeric).words
    return "1-NN" if is_one_nn(learner) else type(learner).__name__


def is_one_nn(learner: Any) -> bool:
    """Whether this is unweighted HEOM 1-NN, for which methods have exact shortcuts."""
    if learner is None or isinstance(learner, str):
        return (learner or "1nn") == "1nn"
    return type(learner) is KNNClassifier and learner.n_neighbors == 1 and learner.column_weights is None


def has_probabilities(learner: Any) -> bool:
    """Whether a classifier's probabilities say more than its answer does."""
    estimator = resolve_learner(learner)
    return hasattr(estimator, "predict_proba") and getattr(estimator, "n_neighbors", None) != 1


def is_regressor(learner: Any) -> bool | None:
    """Whether an estimator predicts numbers; ``None`` for a name, which serves either kind of target."""
    from sklearn import base

    if learner is None or isinstance(learner, str):
        return None
    return base.is_regressor(learner)


def is_pipeline(estimator: Any) -> bool:
    from sklearn.pipeline import Pipeline  # Slow to import, and our own learners never get here.

    return isinstance(estimator, Pipeline)


def final_estimator(estimator: Any) -> Any:
    """The learner at the end of any pipelines."""
    return final_estimator(estimator.steps[-1][1]) if is_pipeline(estimator) else estimator


def booster_library(estimator: Any) -> str | None:
    """For boosted trees that take categories and missing cells as they are, their library."""
    for ancestor in type(estimator).__mro__:
        library = ancestor.__module__.partition(".")[0]
        if library in ("lightgbm", "xgboost", "catboost"):
            return library
        if ancestor.__name__ == "BaseHistGradientBoosting":
            return None if estimator.categorical_features is None else library
    return None


def most_training_rows(learner: Any) -> int:
    """How many rows a validation can train this learner on in good time."""
    if is_one_nn(learner):
        return sys.maxsize
    estimator = final_estimator(resolve_learner(learner))
    if booster_library(estimator) or type(estimator).__module__.startswith(
        ("sklearn.linear_model", "tabsift.r")
    ):
        return 1_000_000
    return 10_000 if hasattr(estimator, "kernel") else 50_000
