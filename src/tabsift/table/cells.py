"""Turn one of the user's columns into cells."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from tabsift.runtime.arrays import Floats
from tabsift.runtime.errors import InputError, listing
from tabsift.table.durations import read_durations
from tabsift.table.kinds import is_missing_marker, known_values
from tabsift.table.schema import SECONDS_PER_DAY, UNSEEN, Column, Kind

#: Beyond this, squares and ranges overflow.
LARGEST_NUMBER = 1e150

_TRUTHS = {"TRUE", "FALSE", "true", "false"}


def category_text(value: Any) -> str:
    """The text by which categories match, so that 3, 3.0 and "3" are one."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def distinct_values(series: pd.Series) -> tuple[Any, ...]:
    """The categories of a series, as plain Python values, in order of first appearance."""
    by_text: dict[str, Any] = {}
    for value in known_values(series)[0].tolist():
        plain = value.item() if isinstance(value, np.generic) else value
        by_text.setdefault(category_text(plain), plain if isinstance(plain, int | float) else str(plain))
    return tuple(by_text.values())


def declared_values(series: pd.Series) -> tuple[Any, ...]:
    return tuple(series.cat.categories.tolist()) if isinstance(series.dtype, pd.CategoricalDtype) else ()


def encode_cells(column: Column, series: pd.Series) -> Floats:
    """The series as cells of this column."""
    if column.is_category:
        code_of = {category_text(value): code for code, value in enumerate(column.categories)}
        # pandas reads a file's TRUE or true as True.
        code_of = {text.title(): code_of[text] for text in code_of.keys() & _TRUTHS} | code_of
        # True turns into 1.0 as soon as a gap or a join makes its column numeric.
        code_of = {str(int(v)): code for code, v in enumerate(column.categories) if type(v) is bool} | code_of
        if isinstance(series.dtype, pd.CategoricalDtype) and len(series.dtype.categories) <= len(series):
            codes, values = series.array.codes, series.dtype.categories
        else:
            codes, values = pd.factorize(series)
        return np.array([*(code_of.get(category_text(value), UNSEEN) for value in values), np.nan])[codes]
    cells = _days(series) if column.kind is Kind.DATE else _numbers(series)
    if column.kind is Kind.DATE or not types.is_numeric_dtype(series):
        suspects = series[np.isnan(cells) & series.notna().to_numpy()]
        if len(unread := suspects[~is_missing_marker(suspects)]):
            raise InputError(
                f"Column {column.name!r} should hold {column.kind}s, but has {unread.iloc[0]!r}."
            )
    if len(rows := np.flatnonzero(np.abs(cells) > LARGEST_NUMBER)):
        raise InputError(
            f"Column {column.name!r} has an infinite or overlarge number in row {listing(rows.tolist())} "
            "(counted from 0). Correct or empty those cells."
        )
    return cells


def _numbers(series: pd.Series) -> Floats:
    if types.is_complex_dtype(series):
        raise InputError("Complex data not supported.")
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    elif not types.is_numeric_dtype(series):
        known = (series.notna() & ~is_missing_marker(series)).to_numpy(dtype=bool)
        if (seconds := read_durations(series[known])) is not None:
            cells = np.full(len(series), np.nan)
            cells[known] = seconds
            return cells
        series = pd.to_numeric(series.astype(object), errors="coerce")
    return series.to_numpy(dtype=float, na_value=np.nan)


def _days(series: pd.Series) -> Floats:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    moments = pd.to_datetime(series, utc=True, errors="coerce", format="ISO8601").dt.tz_localize(None)
    return (moments.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(
        SECONDS_PER_DAY, "s"
    )
