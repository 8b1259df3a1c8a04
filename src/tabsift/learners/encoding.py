"""Tables in the forms that other libraries' classifiers take."""

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import UNSEEN, Table

#: Rarer categories get no column of their own, which keeps the matrix narrow.
MOST_CATEGORIES = 64


class Encoder:
    """One-hot categories and standardised numbers, learned from one table.

    A missing number becomes the median and sets an indicator column, unless `keep_missing` leaves
    it NaN. A missing category is one more category, and an unseen one sets no column.

    Attributes
    ----------
    sources
        For each encoded column, the feature that it comes from.
    """

    def __init__(self, table: Table, keep_missing: bool = False) -> None:
        self._numbers = np.flatnonzero(~table.schema.is_category)
        self._centres, self._scales, self._fills = np.zeros((3, len(self._numbers)))
        # An indicator is a feature and the cell that sets it, with -2 for missing.
        indicators: list[tuple[int, float]] = []
        for index, feature in enumerate(self._numbers.tolist()):
            cells = table.cells[:, feature]
            known = cells[~np.isnan(cells)]
            if len(known):
                self._centres[index], self._scales[index] = known.mean(), known.std()
            self._fills[index] = np.nan if keep_missing else np.median(known) if len(known) else 0.0
            if len(known) < len(cells) and not keep_missing:
                indicators.append((feature, -2.0))
        self._scales[self._scales == 0] = 1.0
        for feature in np.flatnonzero(table.schema.is_category).tolist():
            counts = np.bincount(np.nan_to_num(table.cells[:, feature], nan=-2.0).astype(np.intp) + 2)
            commonest = np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES])
            indicators += [(feature, slot - 2.0) for slot in commonest if counts[slot] and slot - 2 != UNSEEN]
        self._flagged = np.array([feature for feature, _ in indicators], dtype=np.intp)
        self._flag_cells = np.array([cell for _, cell in indicators])
        self.sources: Ints = np.concatenate([self._numbers, self._flagged])
        self._on_numbers = ~table.schema.is_category[self._flagged]

    def transform(self, table: Table) -> Floats:
        """The encoded matrix: the numbers first, then the indicators."""
        numbers, flagged = table.cells[:, self._numbers], table.cells[:, self._flagged]
        encoded = np.empty((table.n_rows, len(self.sources)))
        filled = np.where(np.isnan(numbers), self._fills, numbers)
        encoded[:, : len(self._numbers)] = (filled - self._centres) / self._scales
        matches = (flagged == self._flag_cells) & ~self._on_numbers
        encoded[:, len(self._numbers) :] = matches | (np.isnan(flagged) & (self._flag_cells == -2))
        return encoded


def frame_as_given(table: Table) -> pd.DataFrame:
    """`decoded_frame` with categories as plain values, unless the user's own were pandas categories."""
    frame = decoded_frame(table)
    for column in table.schema.columns:
        if column.is_category and not column.declared:
            frame[column.name] = frame[column.name].astype(object).infer_objects()
    return frame


def decoded_frame(table: Table) -> pd.DataFrame:
    """The features under their own names: numbers and dates as floats, categories as categories."""
    return pd.DataFrame(
        {
            column.name: pd.Categorical.from_codes(
                np.nan_to_num(cells, nan=-1).astype(int), column.categories
            )
            if column.is_category
            else table.texts(index)
            if column.is_text
            else cells
            for index, (column, cells) in enumerate(zip(table.schema.columns, table.cells.T, strict=True))
        }
    )
