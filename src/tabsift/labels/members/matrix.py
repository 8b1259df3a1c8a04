"""Tables as narrow matrices, for the learners that multiply."""

import numpy as np

from tabsift.learners import Encoder
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import blocks
from tabsift.table import Table

MOST_COLUMNS = 400
#: Standard deviations beyond which a number counts no further.
_FARTHEST = 4.0
_ENCODED_AT_ONCE = 4_096


class Matrix:
    """Standardised numbers and one-hot categories. A very wide table keeps its most important columns."""

    def __init__(self, table: Table, importance: Floats, width: int = MOST_COLUMNS) -> None:
        self._features = np.sort(np.argsort(-importance, kind="stable")[:width])
        self._encoder = Encoder(table.take(columns=self._features))
        sources = self._features[self._encoder.sources]
        self._kept = np.sort(np.argsort(-importance[sources], kind="stable")[:width])
        self._importance = importance[sources[self._kept]]
        self._is_category = table.schema.is_category[sources[self._kept]]

    def of(self, table: Table) -> Floats:
        points = np.empty((table.n_rows, len(self._kept)), np.float32)
        for rows in blocks(table.n_rows, _ENCODED_AT_ONCE):
            encoded = self._encoder.transform(table.take(rows, self._features))
            points[rows] = encoded.take(self._kept, axis=1).clip(-_FARTHEST, _FARTHEST)
        return points

    def scales(self, points: Floats, focus: float) -> Floats:
        """Column factors in proportion to importance to the power `focus`, for a total variance of 1."""
        factors = (self._importance + 0.1 * self._importance.mean()) ** focus
        factors[~self._is_category] /= 2  # A standardised number varies more than an indicator.
        return (factors / (np.sqrt(points.var(axis=0) @ factors**2) + 1e-3)).astype(np.float32)
