"""The base of tabsift's own classifiers."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from tabsift.estimators.base import TableEstimator
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.context import Context
from tabsift.table import Schema, Table


def class_order(schema: Schema) -> Ints:
    """The label codes in scikit-learn's order, which is sorted by label."""
    try:
        return np.argsort(schema.classes, kind="stable")
    except TypeError:  # Numbers and text mixed.
        return np.argsort(schema.classes.astype(str), kind="stable")


class TableClassifier(ClassifierMixin, TableEstimator, ABC):
    """A classifier that works on tables and label codes. Subclasses write `_learn` and `probabilities`."""

    @abstractmethod
    def _learn(self, table: Table, context: Context) -> None: ...

    @abstractmethod
    def probabilities(self, table: Table, context: Context) -> Floats:
        """Each row's probability of each label code."""

    def classify(self, table: Table, context: Context) -> Ints:
        """Each row's label code."""
        return self.probabilities(table, context).argmax(axis=1)

    def learn(self, table: Table, context: Context) -> Self:
        """Fit on a table that is already encoded."""
        self.schema_, self.findings_ = table.schema, context.findings
        self._learn(table, context)
        return self

    @property
    def classes_(self) -> Values:
        return self.schema_.classes[class_order(self.schema_)]

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a raw table and its labels."""
        return self.learn(*self._begin_fit(X, y))

    def predict(self, X: Any) -> Values:
        """The label of each row."""
        codes = self.classify(self._encode(X), self._context())
        return self.schema_.classes[codes]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of ``classes_``."""
        return self.probabilities(self._encode(X), self._context())[:, class_order(self.schema_)]
