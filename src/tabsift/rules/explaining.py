"""What rules and prototypes share: they give reasons, and need only the columns that they read."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from tabsift.estimators import TableClassifier, TableLearner
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table


class Explaining(TableLearner):
    """A learner that names the rule or prototype behind each answer."""

    @abstractmethod
    def columns_read(self) -> Ints:
        """The sorted positions of the features on which some answer depends."""

    @abstractmethod
    def reasons(self, table: Table, context: Context) -> pd.DataFrame:
        """`explain` for rows that are already encoded."""

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's prediction, with what is behind it.

        Returns
        -------
        pandas.DataFrame
            ``prediction``, for classes its ``probability``, and ``reason``, in words. Rules add ``rule``,
            numbered from 1 as printed and missing where none had a say, and ``match``: ``full``,
            ``partial`` or ``none``.
            Prototypes add the nearest ``prototype`` of the class predicted, and the ``distance`` to it.
        """
        explained = self.reasons(self._encode(X), self._context())
        return explained.set_axis(X.index) if isinstance(X, pd.DataFrame) else explained

    def widened(self, table: Table) -> Table:
        """From a table of the `columns_read` to one of all features, in which the others are missing."""
        cells = np.full((table.n_rows, len(self.schema_.columns)), np.nan)
        cells[:, self.columns_read()] = table.cells
        return Table(self.schema_, cells, table.y, table.rows)

    def _encode(self, X: Any, columns: Ints | None = None) -> Table:
        check_is_fitted(self, "schema_")
        return self.widened(super()._encode(X, self.columns_read())).take(columns=columns)


class ExplainingClassifier(Explaining, TableClassifier):
    """An explaining learner of classes."""
