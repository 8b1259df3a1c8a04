"""SOFSA: unite pieces in order of their columns' weights."""

import numpy as np

from tabsift.joint.fusion.compact import CompactSetFusion
from tabsift.joint.fusion.pieces import Recipe
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Selection


class SOFSA(CompactSetFusion):
    """Simultaneous object and feature selection (Villuendas-Rey et al., 2006), reconstructed.

    A column's weight is the mean of two figures: the share of typical testors that have it, and the
    mean of 1 / length over those. Testors are taken by decreasing sum of weights, `CSE` condenses the
    table on each, and the results are united until their leave-one-out 1-NN accuracy reaches the whole
    table's. Wrong labels are not filtered. Tables of more than 20,000 rows are refused.

    Parameters
    ----------
    candidates
        A selector that gives the sets of columns. ``None`` is `TypicalTestors`, with at most 100 sets.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> small_X, small_y = SOFSA().fit_select(X, y)
    >>> small_X.size < X.size, small_y.nunique()
    (True, 3)
    """

    def _unite(self, column_sets: list[Ints], recipe: Recipe, baseline: float, context: Context) -> Selection:
        solution = Selection.of([], [])
        with context.progress("Uniting pieces", len(column_sets)) as advance:
            for columns in by_weight(column_sets):
                before, solution = solution, solution | recipe.condense(columns, context)
                advance()
                if solution.size != before.size and recipe.scorer.judge(solution, context).score >= baseline:
                    break
        return solution


def by_weight(column_sets: list[Ints]) -> list[Ints]:
    """The heaviest set first. Equally heavy ones keep their order."""
    members = np.concatenate(column_sets)
    lengths = np.array([len(columns) for columns in column_sets])
    uses = np.bincount(members)
    brevity = np.bincount(members, weights=np.repeat(1 / lengths, lengths)) / np.maximum(uses, 1)
    weights = (uses / len(column_sets) + brevity) / 2
    return sorted(column_sets, key=lambda columns: -round(weights[columns].sum(), 12))
