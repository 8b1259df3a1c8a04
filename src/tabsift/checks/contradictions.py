"""Cells that the rest of their row contradicts: against a rule between codes, or a fit between numbers."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import blocks
from tabsift.table import Table

_MOST_COLUMNS, _MOST_LEVELS, _FITTED_ROWS = 100, 60, 20_000
_MOST_INDICATORS, _ROWS_PER_TERM, _MOST_GAPS = 150, 10, 0.2
#: A value implies another if at least so many rows have it, and at most this share of them disagree.
_LEAST_SUPPORT, _MOST_EXCEPTIONS = 50, 0.02
#: Without the rule, so many times more rows would disagree: if it covers most values, or only a few.
_LEAST_LIFT, _LEAST_LIFT_OF_A_FEW = 25, 1_000
#: The other columns must fix a number to within this share of its own range, in nearly all rows.
_MOST_SCATTER = 0.3
#: A contradiction misses by so many times what nearly all rows do, and by more than the column's spread.
_TIMES_THE_USUAL, _NEARLY_ALL = 3.0, 0.97


class Contradiction(NamedTuple):
    """Rows in which a column disagrees with its `witnesses`, and what they expect in each."""

    column: int
    witnesses: list[int]
    rows: Ints
    expected: Floats


def contradictions(table: Table) -> list[Contradiction]:
    """No row is in two of them, since one wrong cell upsets every relation that it is part of."""
    found, free = [], np.ones(table.n_rows, bool)
    n_values = np.array([len(pd.unique(cells[:_FITTED_ROWS])) for cells in table.cells.T])
    n_values[table.schema.is_text] = 0
    coded = np.flatnonzero((n_values > 1) & (n_values <= _MOST_LEVELS))[:_MOST_COLUMNS]
    measured = np.flatnonzero(~table.schema.is_category & (n_values > 2))[:_MOST_COLUMNS]
    categories = coded[table.schema.is_category[coded]]
    for broken in (*_against_rules(table, coded), *_against_fits(table, measured, categories)):
        if (new := free[broken.rows]).any():
            found.append(broken._replace(rows=broken.rows[new], expected=broken.expected[new]))
            free[broken.rows] = False
    return found


def _against_rules(table: Table, columns: Ints) -> list[Contradiction]:
    coded = {int(index): pd.factorize(table.cells[:, index], use_na_sentinel=False) for index in columns}
    found = []
    for index, (codes, values) in coded.items():
        known = ~np.isnan(values)
        shares = np.bincount(codes) * known / np.bincount(codes)[known].sum()
        for witness, (given, levels) in coded.items():
            if witness == index:
                continue
            counts = np.bincount(given * len(values) + codes, minlength=len(levels) * len(values))
            counts = counts.reshape(len(levels), -1) * known
            support, usual = counts.sum(axis=1), counts.argmax(axis=1)
            against, by_chance = support - counts.max(axis=1), support * (1 - shares[usual])
            holds = (support >= _LEAST_SUPPORT) & (against <= _MOST_EXCEPTIONS * support) & ~np.isnan(levels)
            holds &= by_chance >= _LEAST_LIFT * np.maximum(against, 1)
            # A rule for a few values of many is a tendency, unless it is nearly perfect.
            if support[holds].sum() < 0.9 * support.sum():
                holds &= by_chance >= _LEAST_LIFT_OF_A_FEW * against
            if against[holds].any():
                rows = np.flatnonzero(holds[given] & (codes != usual[given]) & known[codes])
                found.append(Contradiction(index, [witness], rows, values[usual[given[rows]]]))
    return sorted(found, key=lambda broken: -len(broken.rows))


def _against_fits(table: Table, numbers: Ints, categories: Ints) -> list[Contradiction]:
    """Each number is regressed on the other columns, as it is and in logarithms, which make products sums."""
    numbers = numbers[np.isnan(table.cells[:, numbers]).mean(axis=0) < _MOST_GAPS]
    complete = np.flatnonzero(~np.isnan(table.cells[:, numbers]).any(axis=1))
    if not len(numbers) or len(complete) < max(_LEAST_SUPPORT, _ROWS_PER_TERM * len(numbers)):
        return []
    cells = table.cells[np.ix_(complete, numbers)]
    room = min(_MOST_INDICATORS, len(complete) // _ROWS_PER_TERM - len(numbers))
    indicators, owners = _indicators(table, complete, categories, room)
    is_positive = cells.min(axis=0) > 0
    plain = _Fit.of(cells, indicators)
    logged = _Fit.of(np.log(cells, out=cells.copy(), where=is_positive), indicators)
    logs_fit = logged.scatter < plain.scatter
    strength = np.where(logs_fit, logged.strength, plain.strength)
    # A curve or a long tail misleads one of the fits, but a wrong cell shows in both.
    strength[np.minimum(np.abs(plain.misses), np.abs(logged.misses)) < 1] = 0
    blamed, odd, found = strength.argmax(axis=1), strength.max(axis=1) > _TIMES_THE_USUAL, []
    for at in np.unique(blamed[odd]):
        rows, fit = np.flatnonzero(odd & (blamed == at)), logged if logs_fit[at] else plain
        miss, given = fit.misses[rows, at] * fit.spreads[at], cells[rows, at]
        expected = given / np.exp(miss) if logs_fit[at] and is_positive[at] else given - miss
        weights = pd.Series(np.abs(fit.weights[:, at])).groupby([*numbers, *owners]).max().drop(numbers[at])
        witnesses = weights[weights >= weights.max() / 3].nlargest(3).index.tolist()
        found.append(Contradiction(int(numbers[at]), witnesses, complete[rows], expected))
    return found


def _indicators(table: Table, rows: Ints, categories: Ints, room: int) -> tuple[Mask, list[int]]:
    """One column for each value of the categories, as far as there is room, and the category of each."""
    marks = [np.empty((len(rows), 0), bool)]
    owners: list[int] = []
    for index in categories:
        codes, values = pd.factorize(table.cells[rows, index], use_na_sentinel=False)
        if len(owners) + len(values) <= room:
            marks.append(codes[:, None] == np.arange(1, len(values)))
            owners += [int(index)] * (len(values) - 1)
    return np.hstack(marks), owners


class _Fit(NamedTuple):
    """Every number's regression on all else, from one inverse of the correlations.

    Attributes
    ----------
    misses
        In units of each number's `spreads`.
    scatter
        What nearly all rows miss by, or infinity for a number that the rest do not fix.
    """

    weights: Floats
    spreads: Floats
    misses: Floats
    scatter: Floats

    @classmethod
    def of(cls, cells: Floats, indicators: Mask) -> "_Fit":
        rows, n = np.random.default_rng(0).permutation(len(cells))[:_FITTED_ROWS], cells.shape[1]
        sample, kept = np.hstack([cells[rows], indicators[rows]]), np.ones(len(rows), bool)
        for _ in range(2):  # The second fit does without the rows that the first missed most.
            centres, spreads = sample[kept].mean(axis=0), sample[kept].std(axis=0)
            spreads[spreads == 0] = 1
            scaled = (sample - centres) / spreads
            part = scaled[kept]
            precision = np.linalg.inv(part.T @ part / len(part) + 1e-6 * np.eye(len(spreads)))
            weights = (precision / np.diag(precision))[:, :n]
            misses = np.abs(scaled @ weights)
            scatter = np.quantile(misses, _NEARLY_ALL, axis=0) + 1e-9
            unaided = np.quantile(
                np.abs(scaled[:, :n] - np.median(scaled[:, :n], axis=0)), _NEARLY_ALL, axis=0
            )
            scatter[scatter > _MOST_SCATTER * unaided] = np.inf
            worst = (misses / scatter).max(axis=1)
            kept = worst <= max(_TIMES_THE_USUAL, np.quantile(worst, 0.9))
        raw = weights / spreads[:, None]
        parts = (np.hstack([cells[b], indicators[b]]) - centres for b in blocks(len(cells), _FITTED_ROWS))
        return cls(weights, spreads, np.vstack([part @ raw for part in parts]), scatter)

    @property
    def strength(self) -> Floats:
        return np.abs(self.misses) / self.scatter
