"""Turn the user's columns into cells."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.errors import InputError, listing
from tabsift.table.given import Given, batches, numbers_at
from tabsift.table.kinds import is_missing_marker, spelled_unit
from tabsift.table.schema import SECONDS_PER_DAY, UNSEEN, Column, Conventions, Kind, Notation
from tabsift.table.text import encode_text
from tabsift.table.values.dates import LAYOUT_SAMPLE, date_layout, read_dates
from tabsift.table.values.durations import are_times_of_day, read_durations
from tabsift.table.values.numbers import read_numbers
from tabsift.table.values.spellings import match_spellings
from tabsift.table.written import PLAINLY, noted_columns, writing_of

#: Beyond this, squares and ranges overflow.
LARGEST_NUMBER = 1e150

_TRUTHS = {"TRUE", "FALSE", "true", "false"}
_NO_CONVENTIONS = Conventions()


def category_text(value: Any) -> str:
    """The text by which categories match, so that 3, 3.0 and "3" are one."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def _categories(distinct: pd.Series) -> tuple[Any, ...]:
    """As plain Python values, one for each text."""
    by_text: dict[str, Any] = {}
    for value in map(_plain, distinct.tolist()):
        by_text.setdefault(category_text(value), value)
    return tuple(by_text.values())


def declared_values(series: pd.Series) -> tuple[Any, ...]:
    return tuple(series.cat.categories.tolist()) if isinstance(series.dtype, pd.CategoricalDtype) else ()


def learn_column(given: Given, kind: Kind, conventions: Conventions) -> Column:
    """A feature's values and the way that they are written. A number's range is left to its cells."""
    written = writing_of(given.series) if given.name in noted_columns(given.frame) else PLAINLY
    learned: dict[str, Any] = {} if written is PLAINLY else asdict(written)
    if kind is Kind.CATEGORY:
        learned |= {
            "categories": _categories(given.known.distinct),
            "declared": declared_values(given.series),
        }
    elif kind is Kind.ORDERED:
        learned["levels"] = tuple(map(_plain, declared_values(given.series)))
    elif kind is Kind.NUMBER and not (given.holds_numpy_numbers or types.is_numeric_dtype(given.dtype)):
        known = given.known.distinct[~is_missing_marker(given.known.distinct)]
        learned |= {"notation": _notation(known), "unit": spelled_unit(known)}
    elif kind is Kind.DATE and not written.layout and types.is_string_dtype(given.dtype):
        spellings = given.series.dropna().head(LAYOUT_SAMPLE).astype(str).str.strip()
        learned["layout"] = date_layout(spellings, conventions.date_order)
    return Column(given.name, kind, given.position, **learned)


def encode_columns(
    frame: pd.DataFrame, columns: Sequence[Column], sources: Sequence[Given], conventions: Conventions
) -> tuple[list[Column], Floats]:
    """The matrix of cells that each column gets from its source, and the columns with these rows' texts."""
    cells, is_done = np.empty((len(frame), len(columns))), np.zeros(len(columns), dtype=bool)
    noted = noted_columns(frame)
    bare = [
        index
        for index, (column, given) in enumerate(zip(columns, sources, strict=True))
        if column.kind is Kind.NUMBER and given.holds_numpy_numbers
        if not (column.unit or given.name in noted or conventions.missing)
    ]
    for batch in batches(bare, len(frame)):  # With no unit or marker to heed, these need only be copied.
        numbers = numbers_at(frame, [sources[index].position for index in batch])
        is_unbroken = batch[-1] - batch[0] == len(batch) - 1  # A slice is written far sooner than a list.
        cells[:, slice(batch[0], batch[-1] + 1) if is_unbroken else batch] = numbers
        is_done[batch] = not _are_overlarge(numbers).any()
    columns = list(columns)
    for index in np.flatnonzero(~is_done).tolist():
        if columns[index].is_text:
            columns[index], cells[:, index] = encode_text(columns[index], sources[index].series)
        else:
            cells[:, index] = encode_cells(columns[index], sources[index].series, conventions)
    return columns, cells


def encode_cells(column: Column, series: pd.Series, conventions: Conventions = _NO_CONVENTIONS) -> Floats:
    """The series as cells of this column. Text is read as it would be in a file."""
    if column.kind in (Kind.CATEGORY, Kind.ORDERED):
        return _codes(column, series, conventions)
    if series.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    cells = (
        _days(column, series, conventions)
        if column.kind is Kind.DATE
        else _numbers(column, series, conventions)
    )
    if len(rows := np.flatnonzero(_are_overlarge(cells))):
        raise InputError(
            f"Column {column.name!r} has an infinite or overlarge number in row {listing(rows.tolist())} "
            "(counted from 0). Correct or empty those cells."
        )
    return cells


def _are_overlarge(cells: Floats) -> Mask:
    return np.abs(cells) > LARGEST_NUMBER


def _plain(value: Any) -> Any:
    plain = value.item() if isinstance(value, np.generic) else value
    return plain if isinstance(plain, int | float) else str(plain)


def _notation(known: pd.Series) -> Notation:
    if types.infer_dtype(known).startswith("timedelta"):
        return Notation.DURATION
    if (seconds := read_durations(known)) is None:
        return Notation.PLAIN
    return Notation.CLOCK if are_times_of_day(known, seconds) else Notation.DURATION


def _are_gaps(values: pd.Series, conventions: Conventions) -> Mask:
    if conventions.missing is None:
        return is_missing_marker(values).to_numpy(dtype=bool)
    return (
        values.astype(str).str.strip().isin(["", *map(str.strip, conventions.missing)]).to_numpy(dtype=bool)
    )


def _factorized(column: Column, series: pd.Series) -> tuple[Ints, pd.Index]:
    try:
        return pd.factorize(series)
    except TypeError as error:
        raise InputError(
            f"Column {column.name!r} should hold single values, not lists or records."
        ) from error


def _codes(column: Column, series: pd.Series, conventions: Conventions) -> Floats:
    known = column.categories or column.levels
    code_of: dict[str, float] = {category_text(value): code for code, value in enumerate(known)}
    if isinstance(series.dtype, pd.CategoricalDtype) and len(series.dtype.categories) <= len(series):
        codes, values = series.array.codes, series.dtype.categories
    else:
        codes, values = _factorized(column, series)
    texts = [category_text(value) for value in values]
    if values.dtype.kind in "iuf":
        code_of |= _codes_of_numbers(column, values)
    if others := [text for text in texts if text not in code_of]:
        meant = match_spellings(others, list(code_of), conventions.keep_case)
        # pandas reads a file's TRUE or true as True.
        code_of = {text.title(): code_of[text] for text in code_of.keys() & _TRUTHS} | code_of
        # True turns into 1.0 as soon as a gap or a join makes its column numeric.
        code_of = {str(int(v)): code for code, v in enumerate(known) if type(v) is bool} | code_of
        gaps = _are_gaps(pd.Series(others), conventions) | (not column.is_category)
        for text, category, is_gap in zip(others, meant, gaps, strict=True):
            code_of[text] = code_of.get(category, np.nan if is_gap else UNSEEN)
    return np.array([*(code_of[text] for text in texts), np.nan])[codes]


def _codes_of_numbers(column: Column, values: pd.Index) -> dict[str, int]:
    """The codes that a reader made numbers of, losing their zeros or, as floats, their last digits."""
    is_float, known = values.dtype.kind == "f", column.categories or column.levels
    meanings = defaultdict(list)
    for code, category in enumerate(known):
        if isinstance(category, str) or (is_float and type(category) is int):
            with suppress(ValueError):
                meanings[float(category) if is_float else int(category)].append(code)
    found = {category_text(value): meanings[value] for value in values.tolist() if value in meanings}
    if unclear := next((codes for codes in found.values() if len(codes) > 1), None):
        raise InputError(
            f"Column {column.name!r} holds numbers, which cannot tell its categories {known[unclear[0]]!r} "
            f"and {known[unclear[1]]!r} apart. Read it as text (dtype=str), or with tabsift.read_table."
        )
    return {text: codes[0] for text, codes in found.items()}


def _numbers(column: Column, series: pd.Series, conventions: Conventions) -> Floats:
    if series.dtype == object and types.infer_dtype(series) == "timedelta":
        series = pd.to_timedelta(series)
    if series.dtype.kind == "m":
        return series.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
    if types.is_numeric_dtype(series.dtype):
        cells = series.to_numpy() if series.dtype == np.float64 else series.to_numpy(float, na_value=np.nan)
        unit = writing_of(series).unit
    else:
        codes, found = _factorized(column, series)
        values = pd.Series(np.asarray(found, dtype=object))
        known = ~_are_gaps(values, conventions)
        numbers = np.full(len(values) + 1, np.nan)
        numbers[:-1][known], unit = _spelled_numbers(column, values[known], conventions)
        cells = numbers[codes]
    if conventions.missing:
        sentinels = pd.to_numeric(pd.Series(conventions.missing), errors="coerce")
        cells = np.where(np.isin(cells, sentinels), np.nan, cells)
    if unit != column.unit:
        _check_unit(column, unit, cells[~np.isnan(cells)])
    return cells


def _spelled_numbers(column: Column, values: pd.Series, conventions: Conventions) -> tuple[Floats, str]:
    if (seconds := read_durations(values)) is not None:
        return seconds, ""
    is_text = np.array([isinstance(value, str) for value in values], dtype=bool)
    numbers = np.array(pd.to_numeric(values.mask(is_text), errors="coerce"), dtype=float)
    readings = read_numbers(pa.array([text.strip() for text in values[is_text]], pa.string()))
    if readings.fault:
        raise InputError(f"Column {column.name!r} {readings.fault}.")
    numbers[is_text] = readings.values(readings.evident or conventions.decimal or ".")
    _check_read(column, values, numbers)
    return numbers, readings.unit


def _check_unit(column: Column, unit: str, known: Floats) -> None:
    """Refuse another unit. A bare number passes for any, unless it is plainly off by 100 times."""

    def share_in_range(numbers: Floats) -> float:
        return float(np.mean((column.low <= numbers) & (numbers <= column.high)))

    if not len(known):
        return
    rescaled = known * 100 if unit == "%" else known / 100 if column.is_percentage else known
    if (unit and column.unit) or share_in_range(known) < 0.5 < share_in_range(rescaled):
        now, then = (f"in {name}" if name else "without a unit" for name in (unit, column.unit))
        raise InputError(
            f"Column {column.name!r} is written {now}, but was written {then} in training. Convert it first."
        )


def _days(column: Column, series: pd.Series, conventions: Conventions) -> Floats:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    moments = pd.to_datetime(series, utc=True, errors="coerce", format="ISO8601").dt.tz_localize(None)
    millis = (moments.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "ms")
    others = np.flatnonzero(np.isnan(millis) & series.notna().to_numpy())
    if len(others) and len(others := others[~_are_gaps(series.iloc[others], conventions)]):
        millis[others] = _spelled_dates(column, series.iloc[others], conventions.date_order)
    return millis / (1000 * SECONDS_PER_DAY)


def _spelled_dates(column: Column, values: pd.Series, trained: str | None) -> Floats:
    text = pa.array([str(value).strip() for value in values], pa.string())
    readings = read_dates(text, trained)
    if trained == "ymd" and not readings.readable.all():
        readings = read_dates(text)
    order = readings.evident or (trained if trained in readings.fitting else readings.usual)
    if order is None and readings.ambiguous.any():
        raise InputError(
            f"Column {column.name!r} has {values.iloc[readings.ambiguous.argmax()]!r}, which can be read "
            "in two ways. Convert it to dates, or give date_order to tabsift.read_table."
        )
    _check_read(column, values, readings.values(order))
    return readings.values(order)


def _check_read(column: Column, values: pd.Series, read: Floats) -> None:
    if np.isnan(read).any():
        unread = values.iloc[np.isnan(read).argmax()]
        raise InputError(f"Column {column.name!r} should hold {column.kind}s, but has {unread!r}.")
