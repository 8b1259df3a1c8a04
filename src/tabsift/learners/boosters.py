"""Boosted trees, which take categories and missing cells as they are."""

from typing import Any

import numpy as np
import pandas as pd

from tabsift.table import Table


class NativeFrame:
    """Numbers with their gaps, and categories as pandas categories, learned from one table.

    A category that training never saw is a missing cell. CatBoost, which has none, gets a code for it.
    """

    def __init__(self, table: Table, estimator: Any, library: str) -> None:
        most = estimator.max_bins if library == "sklearn" else table.n_rows
        self._library = library
        # scikit-learn cannot bin a column without a single value.
        self._columns = np.flatnonzero(~np.isnan(table.cells).all(axis=0)).tolist()
        self._recodings = {}
        for index in np.flatnonzero(table.schema.is_category).tolist():
            cells = table.cells[:, index]
            n_categories = len(table.schema.columns[index].categories)
            counts = np.bincount(cells[cells >= 0].astype(np.intp), minlength=n_categories)
            commonest = np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))])
            recoding = np.full(n_categories + 1, -1)
            recoding[commonest] = np.arange(len(commonest))
            self._recodings[index] = recoding, pd.CategoricalDtype(np.arange(len(commonest)))

    @property
    def category_positions(self) -> list[int]:
        return [position for position, index in enumerate(self._columns) if index in self._recodings]

    def transform(self, table: Table) -> Any:
        """A plain matrix where there is no category, since every library reads that faster."""
        if not self._columns:
            return np.zeros((table.n_rows, 1))
        if not self.category_positions:
            return table.cells if len(self._columns) == table.n_columns else table.cells[:, self._columns]
        # The libraries refuse various characters in names.
        return pd.DataFrame({f"x{index}": self._column(table, index) for index in self._columns}, copy=False)

    def _column(self, table: Table, index: int) -> Any:
        cells = table.cells[:, index]
        if index not in self._recodings:
            return cells
        recoding, dtype = self._recodings[index]
        codes = recoding[np.nan_to_num(cells, nan=-1).astype(np.intp)]
        return (
            codes
            if self._library == "catboost"
            else pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
        )


def configure(estimator: Any, library: str, frame: NativeFrame, table: Table) -> dict[str, Any]:
    """Set the library up to read the frame, quietly and on one thread. Gives arguments for ``fit``."""
    given = estimator.get_params()
    if library == "catboost":
        quiet = (
            {}
            if given.keys() & {"verbose", "silent", "logging_level", "verbose_eval"}
            else {"verbose": False}
        )
        wanted = {"thread_count": 1, "allow_writing_files": False} | quiet
        estimator.set_params(**{name: value for name, value in wanted.items() if name not in given})
        return {"cat_features": frame.category_positions}
    if library == "sklearn":
        # Its early stopping holds out a tenth of each class, which a class of one row cannot give.
        if given["early_stopping"] == "auto" and not table.is_numeric and (table.class_counts == 1).any():
            estimator.set_params(early_stopping=False)
        return {}
    if given["n_jobs"] is None:
        estimator.set_params(n_jobs=1)
    if library == "xgboost":
        estimator.set_params(enable_categorical=True)
    elif not given.keys() & {"verbose", "verbosity"}:
        estimator.set_params(verbose=-1)
    return {}
