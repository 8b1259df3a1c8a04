"""Tables as narrow matrices, for the learners that multiply."""

import numpy as np

from tabsift.learners import Encoder
from tabsift.runtime.arrays import Floats
from tabsift.table import Table

_MOST_COLUMNS = 400
#: Standard deviations beyond which a number counts no further.
_FARTHEST = 4.0


class Matrix:
    """Standardised numbers and one-hot categories. A very wide table keeps its most important columns.

    Attributes
    ----------
    importance
        For each column of the matrix, that of the feature which it comes from.
    """

    def __init__(self, table: Table, importance: Floats) -> None:
        self._features = np.sort(np.argsort(-importance, kind="stable")[:_MOST_COLUMNS])
        self._encoder = Encoder(table.take(columns=self._features))
        encoded = importance[self._features][self._encoder.sources]
        self._kept = np.sort(np.argsort(-encoded, kind="stable")[:_MOST_COLUMNS])
        self.importance: Floats = encoded[self._kept]

    def of(self, table: Table) -> Floats:
        encoded = self._encoder.transform(table.take(columns=self._features))
        return encoded.clip(-_FARTHEST, _FARTHEST, out=encoded).astype(np.float32).take(self._kept, axis=1)
