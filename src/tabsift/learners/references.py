"""The columns that a user's estimator names, restated for the columns that it is given."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tabsift.estimators import TableEstimator
from tabsift.table.schema import Column, SetAside

Given = Sequence[Column | SetAside]


def column_transformers(estimator: Any) -> list[Any]:
    """Those that read the estimator's own input: at the head of a pipeline, however it is wrapped."""
    if hasattr(estimator, "transformers") and hasattr(estimator, "remainder"):
        return [estimator]
    if hasattr(estimator, "steps"):
        return column_transformers(estimator.steps[0][1])
    if isinstance(estimator, TableEstimator) or not hasattr(estimator, "get_params"):
        return []
    inner = [getattr(estimator, name, None) for name in ("estimator", "regressor")]
    inner += [member for _, member in getattr(estimator, "estimators", ())]
    return [found for member in inner for found in column_transformers(member)]


def narrow(estimator: Any, given: Given, n_columns: int) -> Any:
    """Change a copy of an estimator that was written for `n_columns`, so that it asks only for `given`."""
    for transformer in column_transformers(estimator):
        transformer.transformers = [
            (name, step, _restated(columns, given, n_columns))
            for name, step, columns in transformer.transformers
        ]
    return estimator


def places(columns: Any, given: Given, n_columns: int) -> list[int]:
    """Where in `given` these columns are, if at all. They are names, positions, a mask or a slice."""
    if isinstance(columns, slice) or np.asarray(columns).dtype == bool:
        columns = np.arange(n_columns)[columns]
    place_of: dict[Any, int] = {}
    for place, column in enumerate(given):
        place_of |= dict.fromkeys([column.name, column.position, column.position - n_columns], place)
    return [place_of[column] for column in columns if column in place_of]


def by_place(values: Any, given: Given) -> list[Any]:
    """A setting for each of `given`, from one for each of the user's columns or a mapping. The rest get 0."""
    if isinstance(values, str):
        values = [int(value) for value in values.strip("()[] ").split(",") if value.strip()]
    value_of = values if isinstance(values, Mapping) else dict(enumerate(values))
    return [value_of.get(column.name, value_of.get(column.position, 0)) for column in given]


def _restated(columns: Any, given: Given, n_columns: int) -> Any:
    if callable(columns) or (isinstance(columns, slice) and str in map(type, (columns.start, columns.stop))):
        return columns
    listed = [columns] if np.isscalar(columns) else columns
    found = places(listed, given, n_columns)
    are_names = not isinstance(listed, slice) and any(isinstance(column, str) for column in listed)
    restated = [given[place].name for place in found] if are_names else found
    # A lone name gives its step a series, as a text vectoriser needs.
    return restated[0] if restated and np.isscalar(columns) else restated
