"""What `predict` says about its answers, as sums that the blocks of a table add up to."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from tabsift.io import Source
from tabsift.runtime.arrays import Ints
from tabsift.table import UNSEEN


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts over some predicted rows.

    Attributes
    ----------
    target
        The column of labels in these rows, or empty.
    decisions
        The reader's notable decisions, as sentences.
    ends
        The lowest and the highest number predicted in each block.
    losses
        Over the labelled rows: the wrong classes, or the sum of squared errors.
    n_known, n_unseen, n_far
        By column: the cells that are not missing, unseen categories, and numbers far outside the range.
    """

    target: str
    decisions: list[str]
    n_rows: int
    n_labelled: int
    predicted: Counter[Any]
    ends: list[float]
    losses: float
    n_known: Ints
    n_unseen: Ints
    n_far: Ints

    @classmethod
    def of(cls, predictions: pd.Series, source: Source) -> "Tally":
        table, schema, cells = source.table, source.table.schema, source.table.cells
        if table.is_numeric:
            losses = float(((predictions - table.y) ** 2).sum())
        else:
            is_right = (schema.classes[table.y] == predictions.to_numpy()) & (table.y >= 0)
            losses = source.n_labelled - int(is_right.sum())
        return cls(
            source.target,
            [decision.sentence for decision in source.decisions if decision.notable],
            source.n_rows,
            source.n_labelled,
            Counter({} if table.is_numeric else predictions.value_counts().to_dict()),
            [predictions.min(), predictions.max()] if table.is_numeric else [],
            losses,
            (~np.isnan(cells)).sum(axis=0),
            np.count_nonzero(cells == UNSEEN, axis=0) * schema.is_category,
            (np.abs(cells - schema.lows - schema.spans / 2) > 1.5 * schema.spans).sum(axis=0),
        )

    def __add__(self, other: "Tally") -> "Tally":
        sums = (getattr(self, field.name) + getattr(other, field.name) for field in fields(self)[2:])
        return Tally(self.target, list(dict.fromkeys(self.decisions + other.decisions)), *sums)
