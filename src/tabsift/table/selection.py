"""A choice of rows and columns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tabsift.runtime.arrays import Ints


class Size(NamedTuple):
    """How many rows and columns."""

    rows: int
    columns: int


@dataclass(frozen=True, eq=False)
class Selection:
    """Sorted positions of rows and of feature columns in one table."""

    rows: Ints
    columns: Ints

    @classmethod
    def of(cls, rows: ArrayLike, columns: ArrayLike) -> Selection:
        """From positions in any order, with repeats."""
        return cls(np.unique(np.asarray(rows, dtype=np.intp)), np.unique(np.asarray(columns, dtype=np.intp)))

    @property
    def size(self) -> Size:
        return Size(len(self.rows), len(self.columns))

    def __or__(self, other: Selection) -> Selection:
        """The united rows on the united columns."""
        return Selection(np.union1d(self.rows, other.rows), np.union1d(self.columns, other.columns))

    def narrowed(self, inner: Selection) -> Selection:
        """What remains after `inner` selects from this selection's own table."""
        return Selection(self.rows[inner.rows], self.columns[inner.columns])
