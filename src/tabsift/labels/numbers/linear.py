"""A robust ridge regression, which follows a smooth trend from few rows and past the last of them."""

import numpy as np

from tabsift.labels.numbers.boosting import robust_weights
from tabsift.runtime.arrays import Floats

_MOST_ROWS, _MOST_COLUMNS, _REFITS = 10_000, 200, 3
#: Standard deviations beyond which a cell counts no further.
_FARTHEST = 6.0


class Linear:
    """Fitted by reweighted least squares on the columns of highest `gains`. A missing cell is the median."""

    def __init__(self, cells: Floats, y: Floats, weights: Floats, gains: Floats) -> None:
        self._columns = np.sort(np.argsort(-gains, kind="stable")[:_MOST_COLUMNS])
        rows = slice(None, None, 1 + len(y) // _MOST_ROWS)
        known = cells[rows][:, self._columns]
        known[:, np.isnan(known).all(axis=0)] = 0
        low, self._centres, high = np.nanquantile(known, [0.005, 0.5, 0.995], axis=0)
        self._scales = np.nanstd(known.clip(low, high), axis=0)
        self._scales[self._scales == 0] = np.inf
        design, y, weights = self._design(cells[rows]), y[rows], weights[rows]
        residuals: Floats = y - np.median(y)
        penalty = np.diag(np.append(np.ones(len(self._columns)), 1e-9))
        for _ in range(_REFITS):
            weighted = design.T * (weights * robust_weights(residuals))
            self._slopes = np.linalg.solve(weighted @ design + penalty, weighted @ y)
            residuals = y - design @ self._slopes

    def predict(self, cells: Floats) -> Floats:
        return self._design(cells) @ self._slopes

    def _design(self, cells: Floats) -> Floats:
        standard = np.nan_to_num((cells[:, self._columns] - self._centres) / self._scales)
        return np.column_stack([standard.clip(-_FARTHEST, _FARTHEST), np.ones(len(cells))])
