"""Cells as single bytes, for the learners that count."""

import numpy as np
from numpy.typing import NDArray

from tabsift.table import Table

#: Code 0 is a missing cell, and the last is shared by the rarest categories.
N_CODES = 256
_MOST_SORTED = 20_000


class ByteCodes:
    """Numbers by quantile and categories by frequency, learned from one table."""

    def __init__(self, table: Table) -> None:
        self._is_category = table.schema.is_category
        self._lookups = []
        for column, cells in zip(table.schema.columns, table.cells.T, strict=True):
            known = cells[~np.isnan(cells)]
            if column.is_category:  # The lookup's entries are for missing, unseen, then each category.
                counts = np.bincount(known.astype(np.intp) + 1, minlength=len(column.categories) + 1)
                ranks = np.argsort(np.argsort(-counts, kind="stable"))
                self._lookups.append(np.append(0, np.minimum(ranks + 1, N_CODES - 1)))
            else:
                ordered = np.sort(known[:: 1 + len(known) // _MOST_SORTED])
                edges = np.unique(ordered)
                if len(edges) > N_CODES - 2:
                    edges = np.unique(ordered[np.arange(1, N_CODES - 1) * len(ordered) // (N_CODES - 1)])
                self._lookups.append(edges)

    def codes(self, table: Table) -> NDArray[np.uint8]:
        """Rows by columns."""
        codes = np.empty(table.cells.shape, dtype=np.uint8)
        for index, (lookup, cells) in enumerate(zip(self._lookups, table.cells.T, strict=True)):
            if self._is_category[index]:
                codes[:, index] = lookup[np.where(np.isnan(cells), 0, cells + 2).astype(np.intp)]
            else:
                codes[:, index] = np.where(np.isnan(cells), 0, np.searchsorted(lookup, cells) + 1)
        return codes
