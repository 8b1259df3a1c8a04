"""The few far values of a numeric target, which must not steer the search.

Under squared error, one misplaced decimal point can outweigh all the other rows, and the list is then spent
on fencing it in with whichever rows lie beside it.
"""

import numpy as np

from tabsift.rules.lists.likelihood import NumberLikelihood
from tabsift.rules.rates import independent_weights
from tabsift.runtime.arrays import Floats, Mask
from tabsift.runtime.errors import counted, listing
from tabsift.table import Table

#: In a small table, the rows that a rule needs would be much of the table and no longer its ends.
_MOST_AT_AN_END = 0.05


def far_rows(table: Table) -> Mask:
    """Whether each row's target is a number that would by itself more than double the usual range.

    That range leaves out, at each end, only values that are too few to have a rule of their own.
    """
    if not table.is_numeric:
        return np.zeros(table.n_rows, dtype=bool)
    y, weights, order = table.y, independent_weights(table), np.argsort(table.y, kind="stable")
    enough = min(NumberLikelihood.least_rows, _MOST_AT_AN_END * weights.sum()) * (1 - 1e-9)
    low, high = (y[rows[np.searchsorted(np.cumsum(weights[rows]), enough)]] for rows in (order, order[::-1]))
    # If the usual value is just one, the few others are all that there is to explain.
    return (np.abs(y - y.clip(low, high)) > high - low) & (high > low) & (weights > 0)


def far_rows_note(values: Floats) -> str:
    shown = listing([f"{value:.10g}" for value in np.unique(values)], 4)
    return (
        f"The rules were chosen without {counted(len(values), 'row')} whose target lies far from the rest: "
        f"{shown}. Such a value still counts in its own rule's mean and in the scores, so correct it if it "
        "is wrong. `tabsift audit` looks for wrong numbers."
    )
