"""One sweep of Hart's rule over a block of rows."""

import numpy as np

from tabsift.neighbors import Metric
from tabsift.rows.distances import measure_from
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import kernel


@kernel
def absorb_misclassified(
    metric: Metric, columns: Floats, rows: Ints, labels: Ints, nearest: Ints, squared: Floats, added: Mask
) -> None:
    """Add each misclassified row in turn, offering it at once to the whole block.

    `labels` covers the table; `columns`, `nearest`, `squared` and `added` cover only `rows`.
    """
    gaps = np.empty(len(rows))
    for i in range(len(rows)):
        row = rows[i]
        if labels[nearest[i]] != labels[row]:
            added[i] = True
            measure_from(metric, columns, i, gaps)
            for j in range(len(rows)):
                nearer = (gaps[j] < squared[j]) | ((gaps[j] == squared[j]) & (row < nearest[j]))
                nearest[j] = row if nearer else nearest[j]
                squared[j] = min(gaps[j], squared[j])
