"""Boosted trees, which take categories and missing cells as they are."""

import threading
from contextlib import AbstractContextManager, nullcontext
from multiprocessing import parent_process
from typing import Any

import numpy as np
import pandas as pd

from tabsift.estimators.classifier import class_order
from tabsift.learners.named import booster_library, unfitted
from tabsift.learners.references import by_place, places
from tabsift.runtime.context import Context
from tabsift.runtime.native_threads import native_threads
from tabsift.table import Table

#: The parameters by which the libraries call columns categories, and give them a direction.
_CATEGORICAL = ("categorical_features", "categorical_feature", "cat_features")
_MONOTONIC = ("monotonic_cst", "monotone_constraints")
_BINS, _FEW_BINS = {"sklearn": "max_bins", "lightgbm": "max_bin", "xgboost": "max_bin"}, 63
#: A fit of scikit-learn's boosting is mostly Python up to the first, and gains from threads from the second.
_FEW_CELLS, _MANY_CELLS = 100_000, 1_000_000
_one_at_a_time = threading.RLock()


class NativeFrame:
    """Numbers with their gaps, and categories as pandas categories, learned from one table.

    A column that the estimator calls categorical is a category too. A category that training never saw is
    a missing cell. CatBoost, which has none, gets a code for it.
    """

    def __init__(self, table: Table, estimator: Any, library: str) -> None:
        most = estimator.max_bins if library == "sklearn" else table.n_rows
        self._library, schema = library, table.schema
        # scikit-learn cannot bin a column without a single value.
        self._columns = np.flatnonzero(~np.isnan(table.cells).all(axis=0)).tolist()
        self.features = schema.take(np.array(self._columns, np.intp)).columns
        is_category = schema.is_category.copy()
        for named in _settings(estimator, _CATEGORICAL).values():
            if not isinstance(named, str):
                is_category[places(named, schema.columns, schema.n_given)] = True
        self._recodings = {}
        for index in np.flatnonzero(is_category).tolist():
            cells = table.cells[:, index]
            codes, values = pd.factorize(cells[cells >= 0] if schema.is_category[index] else cells, sort=True)
            commonest = np.sort(np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:most])
            self._recodings[index] = pd.Index(values[commonest]), pd.CategoricalDtype(range(len(commonest)))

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
        values, dtype = self._recodings[index]
        codes = values.get_indexer(cells)
        return (
            codes
            if self._library == "catboost"
            else pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
        )


def configure(estimator: Any, library: str, frame: NativeFrame, table: Table) -> dict[str, Any]:
    """Set the library up to read the frame, quietly and on one thread. Gives arguments for ``fit``."""
    given = estimator.get_params()
    for name, directions in _settings(estimator, _MONOTONIC).items():
        restated = by_place(directions, frame.features) or [0]
        estimator.set_params(**{name: tuple(restated) if library == "xgboost" else restated})
    if library == "catboost":
        quiet = (
            {}
            if given.keys() & {"verbose", "silent", "logging_level", "verbose_eval"}
            else {"verbose": False}
        )
        wanted = {"thread_count": 1, "allow_writing_files": False} | quiet
        estimator.set_params(**{name: value for name, value in wanted.items() if name not in given})
        if "cat_features" in given:
            estimator.set_params(cat_features=frame.category_positions)
        if isinstance(weights := given.get("class_weights"), dict):
            labels = table.schema.classes[class_order(table.schema)].tolist()
            weights = [weights.get(label, 1) for label in labels]
        if weights is not None:
            is_present = table.class_counts[class_order(table.schema)] > 0
            estimator.set_params(class_weights=np.array(weights)[is_present].tolist())
        return {"cat_features": frame.category_positions}
    if library == "sklearn":
        estimator.set_params(categorical_features="from_dtype")
        # Its early stopping holds out a tenth of each class, which a class of one row cannot give.
        if given["early_stopping"] == "auto" and not table.is_numeric and (table.class_counts == 1).any():
            estimator.set_params(early_stopping=False)
        return {}
    if given["n_jobs"] is None:
        estimator.set_params(n_jobs=1)
    if library == "xgboost":
        estimator.set_params(enable_categorical=True)
        return {}
    if not given.keys() & {"verbose", "verbosity"}:
        estimator.set_params(verbose=-1)
    estimator.set_params(**dict.fromkeys(_settings(estimator, _CATEGORICAL)))
    return {}


def with_few_bins(estimator: Any, table: Table) -> Any:
    """A copy of boosted trees that cut numbers into fewer bins, which is much quicker on many columns."""
    library = booster_library(estimator)
    if library not in _BINS or (given := estimator.get_params().get(_BINS[library]) or 255) <= _FEW_BINS:
        return estimator
    # scikit-learn's bins hold the categories too.
    needed = max(len(column.categories) for column in table.schema.columns) if library == "sklearn" else 0
    return unfitted(estimator).set_params(**{_BINS[library]: min(given, max(_FEW_BINS, needed))})


def threads_to_fit(estimator: Any, table: Table, context: Context) -> AbstractContextManager[Any]:
    """Small fits of scikit-learn's boosting take turns, or they would lose time interrupting each other."""
    if fits_on_threads(estimator, table):
        return native_threads("openmp", context.threads)
    is_small = table.cells.size < _FEW_CELLS and not table.schema.is_text.any()
    return _one_at_a_time if is_small and booster_library(estimator) == "sklearn" else nullcontext()


def fits_on_threads(estimator: Any, table: Table) -> bool:
    """A large fit of scikit-learn's boosting does, since its trees are the same on any number of them.

    A child process keeps to one, because OpenMP hangs after a fork.
    """
    is_large = table.cells.size >= _MANY_CELLS
    return is_large and booster_library(estimator) == "sklearn" and parent_process() is None


def _settings(estimator: Any, names: tuple[str, ...]) -> dict[str, Any]:
    given = estimator.get_params()
    return {name: given[name] for name in names if given.get(name) is not None}
