"""The base of tabsift's own classifiers and regressors."""

from abc import ABC, abstractmethod
from typing import Any, Self

from sklearn.base import RegressorMixin

from tabsift.estimators.base import Reads, TableEstimator
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.table import Table, Task


class TableLearner(TableEstimator, ABC):
    """A predictor that works on tables. Subclasses write `_learn`."""

    @abstractmethod
    def _learn(self, table: Table, context: Context) -> None: ...

    def learn(self, table: Table, context: Context) -> Self:
        """Fit on a table that is already encoded."""
        self.schema_, self.findings_ = table.schema, context.findings
        self._learn(table, context)
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from a raw table and its target."""
        return self.learn(*self._begin_fit(X, y))


class TableRegressor(RegressorMixin, TableLearner):
    """Predicts numbers. Subclasses write `_learn` and `estimate`."""

    @abstractmethod
    def estimate(self, table: Table, context: Context) -> Floats:
        """Each row's number."""

    def predict(self, X: Any) -> Floats:
        """The number of each row."""
        return self.estimate(self._encode(X), self._context())

    def reads(self) -> Reads:
        return Reads(Task.NUMBERS)
