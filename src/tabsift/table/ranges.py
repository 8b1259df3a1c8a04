"""What distances need to know of each number: its range, and any stretch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tabsift.runtime.arrays import Floats
from tabsift.table.given import batches
from tabsift.table.schema import Column
from tabsift.table.spacing import learn_stretches


def with_ranges(columns: Sequence[Column], cells: Floats) -> tuple[Column, ...]:
    """The columns, with the range of each numeric one learned from its cells. An empty one gets 0 to 0."""
    learned = list(columns)
    numeric = [index for index, column in enumerate(columns) if not (column.is_category or column.is_text)]
    for batch in batches(numeric, len(cells)):
        ordered = np.ascontiguousarray(cells.T[batch], float) if len(cells) else np.zeros((len(batch), 1))
        ordered.sort()
        counts = np.array([row.searchsorted(np.nan) for row in ordered])
        lows, highs = (np.where(counts, ordered[np.arange(len(batch)), at], 0.0) for at in (0, counts - 1))
        found = zip(batch, lows.tolist(), highs.tolist(), learn_stretches(ordered, counts), strict=True)
        for index, low, high, stretch in found:
            learned[index] = replace(columns[index], low=low, high=high, stretch=stretch)
    return tuple(learned)
