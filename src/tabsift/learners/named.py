"""The classifiers that can be asked for by name."""

import sys
from importlib import import_module
from typing import Any

from tabsift.estimators.constraints import NONE, having, one_of
from tabsift.neighbors import KNNClassifier

_NAMED: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    "1nn": ("1-NN", "tabsift.neighbors", "KNNClassifier", {}),
    "logistic": ("logistic regression", "sklearn.linear_model", "LogisticRegression", {"max_iter": 1000}),
    "forest": ("a random forest", "sklearn.ensemble", "RandomForestClassifier", {"random_state": 0}),
    "boosting": (
        "gradient boosting",
        "sklearn.ensemble",
        "HistGradientBoostingClassifier",
        {"random_state": 0},
    ),
    "svm": ("an SVM", "sklearn.svm", "SVC", {}),
}

#: What a ``classifier`` parameter may be. ``None`` means 1-NN.
CLASSIFIER = one_of(*_NAMED) | having("predict", "a scikit-learn classifier") | NONE


def resolve_classifier(classifier: Any) -> Any:
    """The estimator that a name, or ``None``, stands for. An estimator is returned as it is."""
    CLASSIFIER.check("The classifier", classifier)
    if classifier is None or isinstance(classifier, str):
        _, module, name, parameters = _NAMED[classifier or "1nn"]
        return getattr(import_module(module), name)(**parameters)
    return classifier


def describe_classifier(classifier: Any) -> str:
    """The classifier as a sentence would name it."""
    if classifier is None or isinstance(classifier, str):
        return _NAMED[classifier or "1nn"][0]
    return "1-NN" if is_one_nn(classifier) else type(classifier).__name__


def is_one_nn(classifier: Any) -> bool:
    """Whether this is unweighted HEOM 1-NN, for which methods have exact shortcuts."""
    estimator = resolve_classifier(classifier)
    return (
        type(estimator) is KNNClassifier and estimator.n_neighbors == 1 and estimator.column_weights is None
    )


def most_training_rows(classifier: Any) -> int:
    """How many rows a validation can train this classifier on in good time."""
    if is_one_nn(classifier):
        return sys.maxsize
    return 10_000 if hasattr(resolve_classifier(classifier), "kernel") else 50_000
