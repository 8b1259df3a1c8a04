"""Where the target is a weighted sum of columns, the sum says what each number should be."""

from dataclasses import dataclass

import numpy as np

from tabsift.labels.numbers.forecasting import Forecast
from tabsift.labels.numbers.warp import Warp
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table
from tabsift.table.leaks.formulas import formula_leaks


@dataclass(frozen=True, eq=False)
class Formula:
    """A forecaster with no doubts. The last of its `weights` is the constant, and a missing term is 0."""

    columns: Ints
    weights: Floats
    warp: Warp

    def forecast(self, table: Table) -> Forecast:
        nothing = np.zeros(table.n_rows)
        return Forecast(self.warp(_terms(table, self.columns) @ self.weights), nothing, nothing)

    def gains(self, n_columns: int) -> Floats:
        return np.bincount(self.columns, minlength=n_columns) * 1.0


def find_formula(table: Table, warp: Warp, rng: np.random.Generator) -> Formula | None:
    shuffled = table.take(rng.permutation(table.n_rows)[:2_000])
    if not (leaks := formula_leaks(shuffled, shuffled, np.flatnonzero(~table.schema.is_text))):
        return None
    columns = np.array([leak.column for leak in leaks])
    obeying = shuffled.take(np.delete(np.arange(shuffled.n_rows), leaks[0].exceptions))
    terms, weights = _terms(obeying, columns), np.ones(obeying.n_rows)
    for _ in range(10):  # Least absolute errors, since a small mistake passes for rounding.
        fitted = np.linalg.lstsq(terms * weights[:, None], obeying.y * weights)[0]
        weights = (np.abs(terms @ fitted - obeying.y) + 1e-9 * obeying.y.std()) ** -0.5
    return Formula(columns, fitted, warp)


def _terms(table: Table, columns: Ints) -> Floats:
    return np.column_stack([np.nan_to_num(table.cells[:, columns]), np.ones(table.n_rows)])
