"""Numbers and dates that stand in for a missing cell, such as -999."""

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table.schema import Column, Kind

_NINES = [10.0**digits - 1 for digits in range(2, 11)] + [99.9, 999.9, 9999.9, 999.25, 888, 8888]
_NUMBERS = [0, -1, -9, *_NINES, *(-n for n in _NINES), 2**16 - 1, -(2**15), 2**31 - 1, -(2**31)]
_DAYS = ["0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01", "2099-12-31", "9999-12-31"]
_DATES = np.array(_DAYS, "datetime64[D]").astype(float).tolist()
#: How many neighbouring values show what is usual around a suspect.
_NEIGHBOURS = 10
_TIMES_AS_COMMON, _TIMES_AS_FAR = 10, 3


def placeholders(column: Column, cells: Floats) -> list[float]:
    """The usual placeholders that stand apart from the column's other values, or pile up among them."""
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    is_date = column.kind is Kind.DATE
    is_usual = np.isin(values, _DATES if is_date else _NUMBERS)
    suspects = np.flatnonzero(is_usual) if len(values) > 2 and not is_usual.all() else ()
    return [
        float(values[at])
        for at in suspects
        if _stands_in(values[at], counts[at], np.delete(values, at), np.delete(counts, at), is_date)
    ]


def _stands_in(value: float, count: int, rest: Floats, counts: Ints, is_date: bool) -> bool:
    nearest = np.argsort(np.abs(rest - value), kind="stable")[:_NEIGHBOURS]
    distance, outside = abs(rest[nearest[0]] - value), not rest[0] < value < rest[-1]
    apart = outside and distance > _TIMES_AS_FAR * np.median(np.diff(np.sort(rest[nearest])))
    if value == 0 and not is_date:
        # None of something is an ordinary amount, unless it is rare and all other amounts are far from it.
        median = rest[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
        return bool(
            apart
            and len(rest) > 2
            and distance > abs(median) / 4
            and distance != 1
            and count < counts.sum() / 10
        )
    if value in (-1, -9):
        return bool(rest[0] >= 0 and len(rest) >= _NEIGHBOURS and count > 1)
    if value < 0 <= rest[0] and not is_date:
        return True
    if apart and distance > np.ptp(rest) / (5 if count > 1 else 1):
        return True
    is_price = value > 0 and np.average(rest % 10 == 9, weights=counts) > 0.2
    return bool(not is_price and value != 99 and count >= _TIMES_AS_COMMON * (counts[nearest].mean() + 0.5))
