"""The weighted similarity between rows, F1 of Filiberto et al. (2011)."""

import numpy as np

from tabsift.roughsets.similarity_kernel import fill_similarities
from tabsift.runtime.arrays import Floats
from tabsift.table import Schema

#: A similarity this little below a threshold still reaches it.
SLACK = 1e-12


def similarities(schema: Schema, weights: Floats, cells: Floats, prototypes: Floats) -> Floats:
    """The similarity, from 0 to 1, of each row of `cells` to each of `prototypes`.

    A column's likeness is ``max(0, 1 - abs(a - b) / span)`` for numbers, and 1 or 0 for categories. The
    similarity is ``sum(weight * likeness) / sum(weight)`` over the columns known in both rows, or 0 if there
    are none. Both sums run in column order in float64, so SQL can give the same bits.
    """
    result = np.empty((len(cells), len(prototypes)))
    fill_similarities(
        schema.is_category,
        schema.spans,
        np.require(weights, float, ["C", "W"]),
        np.require(cells, float, ["C", "W"]),
        np.require(np.transpose(prototypes), float, ["C", "W"]),
        np.empty(len(prototypes)),
        result,
    )
    return result
