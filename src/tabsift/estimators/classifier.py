"""The base of tabsift's own classifiers."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from tabsift.estimators.learner import TableLearner
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.table import Schema, Table
from tabsift.table.cells import category_text
from tabsift.table.frames import as_series


def class_order(schema: Schema) -> Ints:
    """The label codes in scikit-learn's order, which is sorted by label."""
    return sorted_order(schema.classes)


def sorted_order(classes: Values) -> Ints:
    try:
        return np.argsort(classes, kind="stable")
    except TypeError:  # Numbers and text mixed.
        return np.argsort(classes.astype(str), kind="stable")


class AccuracyMixin(ClassifierMixin):
    """Scores any labels that ``fit`` takes, among them numbers and text in one column."""

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose label is predicted."""
        given, predicted = (
            labels.astype(object).map(category_text).to_numpy()
            for labels in (as_series(y), as_series(self.predict(X)))
        )
        if len(given) != len(predicted):
            raise InputError(f"X has {len(predicted):,} rows but y has {len(given):,} labels.")
        return float(np.average(given == predicted, weights=sample_weight))


class TableClassifier(AccuracyMixin, TableLearner):
    """A classifier that works on tables and label codes. Subclasses write `_learn` and `probabilities`."""

    @abstractmethod
    def probabilities(self, table: Table, context: Context) -> Floats:
        """Each row's probability of each label code."""

    def classify(self, table: Table, context: Context) -> Ints:
        """Each row's label code."""
        return self.probabilities(table, context).argmax(axis=1)

    @property
    def classes_(self) -> Values:
        return self.schema_.classes[class_order(self.schema_)]

    def predict(self, X: Any) -> Values:
        """The label of each row."""
        codes = self.classify(self._encode(X), self._context())
        return self.schema_.classes[codes]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of ``classes_``."""
        return self.probabilities(self._encode(X), self._context())[:, class_order(self.schema_)]
