"""The three shapes of selector. Each has only the methods that are safe for it in a pipeline."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from tabsift.estimators.base import TableEstimator
from tabsift.estimators.display import Displayed
from tabsift.runtime.arrays import Ints, Mask, Values
from tabsift.runtime.context import Context
from tabsift.table import Roles, Selection, Size, Table
from tabsift.table.frames import as_pandas, is_frame, take
from tabsift.table.roles import NO_ROLES


class Selector(Displayed, TableEstimator, ABC):
    """Chooses rows, columns or both. Subclasses write `select`, through which methods also compose.

    Attributes
    ----------
    sample_indices_
        Positions of the kept rows, in order.
    support_
        A mask over the columns of X.
    n_samples_in_
        The rows of X.
    class_counts_
        The rows of each of ``schema_.classes``: before selection, and in a second row after it.
    """

    #: Whether a ``classifier`` of ``None`` means the estimator that `SelectedClassifier` wraps.
    adopts_learner: ClassVar[bool] = False

    sample_indices_: Ints
    support_: Mask
    n_samples_in_: int
    class_counts_: Ints

    @abstractmethod
    def select(self, table: Table, context: Context) -> Selection:
        """Choose from an encoded table."""

    def repeat(self, table: Table, context: Context, size: Size) -> Selection:
        """Choose again in a verdict's fold. A method that picks its own size should pick this one."""
        return self.select(table, context)

    def fit(self, X: Any, y: Any, *, client: Any = None) -> Self:
        """Choose from a raw table and its labels. A Dask `client` takes the work that can be spread."""
        return self.fit_with_roles(X, y, NO_ROLES, client)

    def fit_with_roles(self, X: Any, y: Any, roles: Roles, client: Any = None) -> Self:
        """`fit`, told the rows' groups, times and weights."""
        table, context = self._begin_fit(X, y, client, roles)
        selection = self._fit_table(table, context)
        self.sample_indices_ = selection.rows
        self.support_ = np.zeros(self.n_features_in_, dtype=bool)
        self.support_[table.schema.positions[selection.columns]] = True
        self.n_samples_in_ = table.n_rows
        if not table.is_numeric:
            kept = np.bincount(table.labels[selection.rows], minlength=table.n_classes)
            self.class_counts_ = np.array([table.class_counts, kept])
        return self

    def _fit_table(self, table: Table, context: Context) -> Selection:
        """Override to keep more fitted attributes than the selection; `select` itself stores nothing."""
        return self.select(table, context)

    def _repr_html_(self) -> str:
        """In a notebook: what was kept, or before fitting, scikit-learn's diagram."""
        return super()._repr_html_() if hasattr(self, "support_") else estimator_html_repr(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


class _ChoosesColumns(Selector):
    def get_support(self, indices: bool = False) -> Values:
        """The kept columns, as a mask or as positions."""
        check_is_fitted(self, "support_")
        return np.flatnonzero(self.support_) if indices else self.support_

    def get_feature_names_out(self, input_features: Any = None) -> Values:
        """The names of the kept columns."""
        return OneToOneFeatureMixin.get_feature_names_out(self, input_features)[self.support_]


class RowSelector(Selector):
    """Chooses rows. Subclasses write `select_rows`."""

    #: imbalanced-learn's ensembles read this, and then leave the sampler's settings alone.
    _sampling_type = "bypass"

    @abstractmethod
    def select_rows(self, table: Table, context: Context) -> Ints:
        """Positions of the rows to keep."""

    def select(self, table: Table, context: Context) -> Selection:
        return Selection.of(self.select_rows(table, context), np.arange(table.n_columns))

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The kept rows of X and y, in their own containers, with every column."""
        rows = self.fit(X, y).sample_indices_
        return take(X, rows), take(y, rows)


class ColumnSelector(TransformerMixin, _ChoosesColumns):
    """Chooses columns. Subclasses write `select`, keeping every row."""

    def transform(self, X: Any) -> Any:
        """The kept columns of X, in its own container.

        A selector fitted without column names gives an array for a frame that has them, since they
        would contradict `get_feature_names_out`.
        """
        columns = self.get_support(indices=True)
        self._match_columns(X, reset=False)
        kept = take(X, columns=columns)
        if is_frame(X) and not hasattr(self, "feature_names_in_"):
            frame = as_pandas(kept)
            return frame.to_numpy() if isinstance(frame.columns[0], str) else kept
        return kept


class JointSelector(_ChoosesColumns):
    """Chooses rows and columns together. In a pipeline, wrap it in `SelectedClassifier`."""

    def fit_select(self, X: Any, y: Any, *, client: Any = None) -> tuple[Any, Any]:
        """The kept rows and columns of X, and the kept labels, in their own containers."""
        self.fit(X, y, client=client)
        return take(X, self.sample_indices_, self.get_support(indices=True)), take(y, self.sample_indices_)
