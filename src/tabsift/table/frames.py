"""Users' containers: pandas, Polars and Arrow tables, NumPy arrays and lists."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Ints, Values
from tabsift.runtime.errors import InputError


def is_frame(X: Any) -> bool:
    return nw.dependencies.is_into_dataframe(X)


def as_pandas(X: Any) -> pd.DataFrame:
    """The features as a pandas frame, to be read and never changed. An array's columns become x0, x1, ..."""
    if isinstance(X, pd.DataFrame):
        return X
    if is_frame(X):
        return nw.from_native(X, eager_only=True).to_pandas()
    if hasattr(X, "collect"):
        raise InputError("X is a lazy frame. Call its collect() first.")
    if hasattr(X, "toarray"):
        raise InputError("Sparse input is not supported. Call its toarray() first.")
    array = _as_array(X)
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    if array.ndim != 2:
        raise InputError(
            f"Expected a 2D table of rows and columns, but X has shape {array.shape}. "
            "Reshape your data, with reshape(-1, 1) for one column or reshape(1, -1) for one row."
        )
    names = [f"x{position}" for position in range(array.shape[1])]
    return pd.DataFrame(array, columns=names, dtype=object if array.dtype.kind in "OUS" else None, copy=False)


def as_series(y: Any) -> pd.Series:
    """The labels as a pandas series, from any one-column container."""
    if isinstance(y, pd.Series):
        return y
    if nw.dependencies.is_into_series(y):
        return nw.from_native(y, series_only=True).to_pandas()
    if is_frame(y) and (frame := as_pandas(y)).shape[1] == 1:
        return frame.iloc[:, 0]
    if isinstance(y, pd.api.extensions.ExtensionArray):
        return pd.Series(y)
    array = _as_array(y)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError(f"y should be a 1d array of labels, but it has shape {array.shape}.")
    return pd.Series(array.ravel()).infer_objects()


def take(container: Any, rows: Ints | None = None, columns: Ints | None = None) -> Any:
    """Rows and columns by position, in the container's own kind, with its cells, types and index."""
    if not isinstance(container, pd.DataFrame | pd.Series):
        if is_frame(container) or nw.dependencies.is_into_series(container):
            wrapped = nw.from_native(container, eager_only=True, allow_series=True)
            wrapped = wrapped if rows is None else wrapped[rows]
            return (wrapped if columns is None else wrapped[:, columns.tolist()]).to_native()
        container = _as_array(container)
    container = container if rows is None else container.take(rows, axis=0)
    return container if columns is None else container.take(columns, axis=1)


def _as_array(values: Any) -> Values:
    if np.ma.is_masked(values):
        return pd.DataFrame(values).to_numpy().reshape(values.shape)
    if not isinstance(values, list | tuple):
        return np.asarray(values)
    # Plain conversion would turn a mixed list's NaN into the text "nan".
    objects = np.asarray(values, dtype=object)
    return np.asarray(values) if pd.api.types.infer_dtype(objects.ravel()) in _NUMERIC else objects


_NUMERIC = {"integer", "floating", "mixed-integer-float", "boolean"}
