"""The user's columns, before anything is decided about them.

In a wide table, pandas' overhead for each column outweighs the work on its cells. So a column's series is
made only when asked for, and columns of NumPy numbers are handled many at a time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats

_CELLS_AT_ONCE = 1 << 19


class Known(NamedTuple):
    """The distinct values that are not missing, in order of first appearance, and how many cells have one."""

    distinct: pd.Series
    n_cells: int


@dataclass(eq=False)
class Given:
    """One column of a frame."""

    frame: pd.DataFrame
    position: int
    name: str
    dtype: Any

    @classmethod
    def all_of(cls, frame: pd.DataFrame) -> list["Given"]:
        headings = zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
        return [cls(frame, position, str(name), dtype) for position, (name, dtype) in enumerate(headings)]

    @classmethod
    def of(cls, name: str, series: pd.Series) -> "Given":
        return cls(series.to_frame(name), 0, name, series.dtype)

    @property
    def holds_numpy_numbers(self) -> bool:
        return isinstance(self.dtype, np.dtype) and self.dtype.kind in "iuf"

    @cached_property
    def series(self) -> pd.Series:
        return self.frame.iloc[:, self.position]

    @cached_property
    def known(self) -> Known:
        """Several decisions rest on it, and in a long column of identifiers it is the dearest step."""
        if isinstance(self.dtype, pd.CategoricalDtype):
            codes = self.series.array.codes
            codes = codes[codes >= 0]
            return Known(pd.Series(self.dtype.categories.take(pd.unique(codes))), len(codes))
        if self.holds_numpy_numbers:
            cells = self.series.to_numpy()
            cells = cells[~np.isnan(cells)]
            return Known(pd.Series(pd.unique(cells), copy=False), len(cells))
        present = self.series.dropna()
        distinct = pd.Series(present.unique())
        # pandas' own Arrow types take the NaN of a failed conversion for a value.
        if isinstance(self.dtype, pd.ArrowDtype):
            distinct = pd.Series(distinct.tolist())
        return Known(distinct, len(present))


def batches(items: Sequence[int], n_rows: int) -> Iterator[list[int]]:
    """Columns in runs of a few megabytes, or else one at a time."""
    size = max(1, _CELLS_AT_ONCE // max(1, n_rows))
    return (list(items[start : start + size]) for start in range(0, len(items), size))


def numbers_at(frame: pd.DataFrame, positions: list[int]) -> Floats:
    """These columns of NumPy numbers, as floats to be read and never changed."""
    return frame.iloc[:, positions].to_numpy(float)
