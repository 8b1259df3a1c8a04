"""Whether a target holds classes or numbers. Only whole numbers leave any doubt."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api import types

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table.cells import encode_cells
from tabsift.table.given import Given
from tabsift.table.kinds import infer_kind, is_named
from tabsift.table.schema import Column, Kind, Task

MAX_CLASSES = 1_000
#: So few whole numbers are always grades or codes. Up to the second number, they are unless shown not to be.
_FEW, _MOST_GRADES = 10, 30
_NAMES_CODES = re.compile(
    r"(^| )(class|classes|category|code|id|type|kind|cluster|topic|intent|species|genre|digit|letter|zip)$"
)
_NAMES_AN_AMOUNT = re.compile(
    r"^(n|num|number of|total) |(^| )(count|cnt|price|cost|amount|total|quantity|qty|sales|revenue|salary|age"
    r"|duration|seconds|minutes|hours|days|years|weight|height|length|distance)$"
)
_MOST_ROWS, _MOST_COLUMNS, _MOST_INDICATORS = 10_000, 50, 5
#: Standard errors that a pattern must reach. Many columns are tried, so it is more than the usual two.
_BEYOND_CHANCE = 4.0


def infer_task(series: pd.Series, features: pd.DataFrame | None = None) -> Task:
    """Prices and counts are numbers. Words, a few grades, and codes are classes.

    Codes are told from counts by the target's name, then by the `features`, then by how often each occurs.
    """
    name, numbers = str(series.name or ""), _as_numbers(series)
    if numbers is None:
        return Task.CLASSES
    known = np.flatnonzero(np.isfinite(numbers))
    values, codes, counts = np.unique(numbers[known], return_inverse=True, return_counts=True)
    if (values % 1 != 0).any() or len(values) > MAX_CLASSES:
        return Task.NUMBERS
    if len(values) <= _FEW or is_named(name, _NAMES_CODES):
        return Task.CLASSES
    if is_named(name, _NAMES_AN_AMOUNT) or len(values) > len(known) / 2:
        return Task.NUMBERS

    some = np.random.default_rng(0).permutation(len(known))[:_MOST_ROWS]
    in_order = None if features is None else _follows_order(features.iloc[known[some]], codes[some])
    thins_out = _thins_out(counts)
    if len(values) <= _MOST_GRADES:
        return Task.NUMBERS if in_order and thins_out else Task.CLASSES
    if in_order is None:
        is_run = values[0] in (0, 1) and np.ptp(values) <= 1.1 * len(values)
        in_order = thins_out or not is_run
    return Task.NUMBERS if in_order else Task.CLASSES


def _as_numbers(series: pd.Series) -> Floats | None:
    series = series.infer_objects()
    if types.is_bool_dtype(series) or types.is_complex_dtype(series) or series.dtype == "category":
        return None
    if types.is_numeric_dtype(series):
        return series.to_numpy(dtype=float, na_value=np.nan)
    # A few numbers that were stored as text are meant as labels.
    if series.nunique() <= _MOST_GRADES or infer_kind(Given.of("y", series)) is not Kind.NUMBER:
        return None
    return encode_cells(Column(str(series.name or "y"), Kind.NUMBER, 0), series)


def _thins_out(counts: Ints) -> bool:
    """Whether values get steadily rarer away from the commonest, as counts do."""
    away = np.abs(np.arange(len(counts)) - counts.argmax())
    return bool(counts.min() < counts.max() / 10 and np.corrcoef(away, np.log(counts))[0, 1] < -0.6)


def _follows_order(features: pd.DataFrame, codes: Ints) -> bool | None:
    """Whether rows with neighbouring values are alike; or ``None`` if no column tells any values apart."""
    codes = np.unique(codes, return_inverse=True)[1]
    counts, differ = np.bincount(codes), False
    for cells in _profiles(features):
        # Without any relation to the column, these would be independent and standard normal.
        means = np.bincount(codes, cells - cells.mean()) / (cells.std() * np.sqrt(counts))
        power, shared = np.mean(means**2), np.mean(means[1:] * means[:-1])
        error = 1 / np.sqrt(len(means))
        if power > 1 + _BEYOND_CHANCE * np.sqrt(2) * error:
            if shared > min(0.6, _BEYOND_CHANCE * error) * power:
                return True
            differ |= power > 3
    return False if differ else None


def _profiles(features: pd.DataFrame) -> Iterator[Floats]:
    """The ranks of each numeric column, and indicators of the common values of any other."""
    for position in range(0, features.shape[1], 1 + features.shape[1] // _MOST_COLUMNS):
        series = features.iloc[:, position]
        if types.is_numeric_dtype(series) or series.dtype.kind in "mM":
            found = [series.rank().to_numpy(dtype=float, na_value=0.0)]
        else:
            slots = pd.factorize(series.astype(str), use_na_sentinel=False)[0]
            counts = np.bincount(slots)
            commonest = np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]
            found = [(slots == slot) * 1.0 for slot in commonest if counts[slot] >= len(slots) / 50]
        yield from (cells for cells in found if np.ptp(cells))
