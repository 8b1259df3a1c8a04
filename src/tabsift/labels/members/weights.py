"""Row weights, as the learners count them."""

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

#: A row of no weight still gets a prediction, so its weight must be one to divide by.
_LEAST_WEIGHT = 1e-6


def row_weights(table: Table) -> Floats:
    """Weights that sum to the effective number of rows (Kish, 1965), so that their unit does not matter."""
    given = table.rows.weights
    if given is None or not given.any():
        return np.ones(table.n_rows)
    shares = given / given.sum()
    return np.maximum(shares / (shares @ shares), _LEAST_WEIGHT)


def drawn(rows: Ints, weights: Floats, size: int, rng: np.random.Generator) -> Ints:
    """A systematic sample by weight, in random order. Under equal weights no row repeats before it must."""
    order = rng.permutation(rows)
    ends = np.cumsum(weights[order])
    return order[np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size)]
